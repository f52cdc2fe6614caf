/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Goes over a file's rows twice. The survey counts them, and settles what no single cell can tell:
 * the decimal mark, and whether a column holds categories or their codes. Only then are the values
 * delivered.
 */

#include <iconv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "csv_categories.h"
#include "csv_number.h"
#include "csv_table.h"

#define UTF8_BOM "\xef\xbb\xbf"
#define QUOTED_SIZE 41

/* A cell, kept for a message. */
struct place {
	size_t line; /* 0 for none. */
	size_t field;
	char cell[QUOTED_SIZE];
};

struct mark_use {
	struct place first;
	bool is_surely_decimal;
};

struct survey {
	struct mark_use point;
	struct mark_use comma;
};

struct delivery {
	csv_store *store;
	void *context;
};

/* Called for each field of each row. Returns 0, or -1 with the error set. */
typedef int visitor(struct csv_table *table, void *state, const struct csv_rows *row, size_t field);

static const char *
field_cell(const struct csv_table *table, const struct csv_rows *row, size_t field)
{
	return csv_rows_cell(row, table->structure.columns[field]);
}

static struct place
place_of(const struct csv_table *table, const struct csv_rows *row, size_t field)
{
	struct place place = {.line = row->line, .field = field};

	snprintf(place.cell, sizeof(place.cell), "%s", field_cell(table, row, field));
	return place;
}

static int
refuse_cell(struct csv_table *table, struct place place, const char *reason)
{
	return CSV_FAIL(table->error, "line %zu, column %zu (%s): \"%s\" %s", place.line,
			table->structure.columns[place.field] + 1,
			table->request->fields[place.field].name, place.cell, reason);
}

/* Files that were joined end to end repeat their header. */
static bool
repeats_header(const struct csv_structure *structure, const struct csv_rows *row)
{
	return row->cells_size == structure->header_size &&
	       memcmp(row->cells, structure->header, structure->header_size) == 0;
}

/* All rows must be as wide as the first, or a stray delimiter could shift values unseen. */
static int
check_width(struct csv_table *table, const struct csv_rows *row, size_t *first_width)
{
	size_t expected = *first_width != 0 ? *first_width : table->structure.width;
	size_t found = *first_width != 0 || row->nb_cells < expected ? row->nb_cells : expected;

	if (csv_rows_filled_width(row) > table->structure.width) {
		expected = table->structure.width;
		found = csv_rows_filled_width(row);
	}
	if (found != expected)
		return CSV_FAIL(table->error, "line %zu: expected %zu columns, found %zu%s",
				row->line, expected, found,
				found == 1 ? "; commas, semicolons or tabs separate them" : "");
	*first_width = row->nb_cells;
	return 0;
}

/* Counts the rows of values in table->nb_rows as it goes. */
static int
visit_fields(struct csv_table *table, visitor *visit, void *state)
{
	size_t first_width = 0, empty_line = 0;
	struct csv_rows row;
	int ret;

	table->nb_rows = 0;
	csv_rows_open(&row, table->structure.data, table->error);
	while ((ret = csv_rows_next(&row)) > 0) {
		if (repeats_header(&table->structure, &row))
			continue;
		/* Spreadsheets leave such rows at the end; pandas writes one for a row of NaN. */
		if (csv_rows_filled_width(&row) == 0 && table->structure.width > 1) {
			empty_line = empty_line != 0 ? empty_line : row.line;
			continue;
		}
		if (empty_line != 0)
			ret = CSV_FAIL(table->error,
				       "line %zu, column 1: a row of empty cells could be a gap or "
				       "a sample: delete it, or write NaN in it",
				       empty_line);
		else
			ret = check_width(table, &row, &first_width);
		for (size_t field = 0; field < table->request->nb_fields && ret == 0; field++)
			ret = visit(table, state, &row, field);
		if (ret < 0)
			break;
		if (table->nb_rows++ == 0)
			table->first_line = row.line;
	}
	csv_rows_close(&row);
	return ret;
}

static int
refuse_text(struct csv_table *table, const struct csv_rows *row, size_t field)
{
	const char *cell = field_cell(table, row, field);
	bool is_grouped =
		strpbrk(cell, ",. ") != NULL && cell[1 + strspn(cell + 1, "., 0123456789")] == '\0';

	if (table->request->fields[field].categories != NULL)
		return refuse_cell(table, place_of(table, row, field),
				   "is neither a number nor one of the model's names for it");
	return refuse_cell(table, place_of(table, row, field),
			   is_grouped ? "is not a number: does it have thousands separators?" :
					"is not a number");
}

static int
survey_field(struct csv_table *table, void *state, const struct csv_rows *row, size_t field)
{
	const char *cell = field_cell(table, row, field);
	struct survey *survey = state;
	struct csv_number number;

	if (table->request->fields[field].categories != NULL) {
		double value = csv_number_parse(cell, &number) ? (double)number.value : NAN;

		csv_categories_observe(&table->categories[field], cell, value, row->line);
		return 0;
	}
	if (!csv_number_check(cell, &number))
		return refuse_text(table, row, field);
	if (number.mark != '\0') {
		struct mark_use *use = number.mark == '.' ? &survey->point : &survey->comma;

		if (use->first.line == 0)
			use->first = place_of(table, row, field);
		use->is_surely_decimal |= !number.may_group;
	}
	return 0;
}

static int
check_decimal_mark(struct csv_table *table, const struct survey *survey)
{
	static const char doubt[] = "could have a decimal mark or a thousands separator: save "
				    "the file with commas between cells and no such separators";
	const struct mark_use *point = &survey->point, *comma = &survey->comma;
	char reason[CSV_ERROR_SIZE];

	if (point->first.line != 0 && comma->first.line != 0) {
		csv_explain(reason,
			    "has a comma, but \"%s\" in line %zu has a point: use one decimal "
			    "mark, and no thousands separators",
			    point->first.cell, point->first.line);
		return refuse_cell(table, comma->first, reason);
	}
	if (comma->first.line != 0 && !comma->is_surely_decimal)
		return refuse_cell(table, comma->first, doubt);
	/* Semicolons come from countries that write a thousand as 1.000. */
	if (point->first.line != 0 && !point->is_surely_decimal &&
	    table->structure.data.delimiter == ';')
		return refuse_cell(table, point->first, doubt);
	return 0;
}

static int
check_categories(struct csv_table *table)
{
	for (size_t field = 0; field < table->request->nb_fields; field++) {
		const struct csv_categories *seen = &table->categories[field];

		if (seen->doubtful_line != 0 && !seen->has_values && !seen->has_codes)
			return CSV_FAIL(table->error,
					"line %zu, column %zu (%s): these could be the categories "
					"or their codes: add rows, or save codes as .npy",
					seen->doubtful_line, table->structure.columns[field] + 1,
					table->request->fields[field].name);
	}
	return 0;
}

static int
survey_rows(struct csv_table *table)
{
	struct csv_structure *structure = &table->structure;
	struct survey survey = {0};

	if (visit_fields(table, survey_field, &survey) < 0)
		return -1;
	if (structure->with_doubtful_header.start != NULL &&
	    table->nb_rows + 1 == table->request->nb_rows) {
		structure->data = structure->with_doubtful_header;
		structure->header_line = 0;
		if (visit_fields(table, survey_field, &survey) < 0)
			return -1;
	}
	if (table->nb_rows == 0)
		return CSV_FAIL(table->error, "found text, but no rows of numbers with commas, "
					      "semicolons or tabs between them");
	return check_decimal_mark(table, &survey) < 0 ? -1 : check_categories(table);
}

static bool
starts_with(const void *file, size_t size, const char *prefix)
{
	return size >= strlen(prefix) && memcmp(file, prefix, strlen(prefix)) == 0;
}

static bool
is_utf16(const void *file, size_t size)
{
	return starts_with(file, size, "\xff\xfe") || starts_with(file, size, "\xfe\xff");
}

/* Excel's "Unicode Text" and PowerShell's ">" write UTF-16. */
static int
convert_utf16(struct csv_table *table, const char **text, size_t *size)
{
	/* Two bytes of UTF-16 become at most three of UTF-8. */
	size_t room = 2 * *size, converted;
	char *in = (char *)*text, *out = malloc(room);
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	*text = table->converted = out;
	if ((intptr_t)converter == -1)
		return CSV_FAIL(table->error, "cannot convert from UTF-16: %m");
	converted = out != NULL ? iconv(converter, &in, size, &out, &room) : SIZE_MAX;
	iconv_close(converter);
	if (converted == SIZE_MAX)
		return CSV_FAIL(table->error, "cannot convert from UTF-16: %m");
	*size = out - *text;
	return 0;
}

int
csv_table_open(struct csv_table *table, const void *file, size_t size,
	       const struct csv_request *request)
{
	const char *text = file;

	*table = (struct csv_table){.request = request};
	if (is_utf16(text, size) && convert_utf16(table, &text, &size) < 0)
		return -1;
	if (starts_with(text, size, UTF8_BOM)) {
		text += strlen(UTF8_BOM);
		size -= strlen(UTF8_BOM);
	}
	if (memchr(text, '\0', size) != NULL)
		return CSV_FAIL(table->error, "expected CSV text, found binary data");
	table->categories = calloc(request->nb_fields, sizeof(*table->categories));
	if (table->categories == NULL)
		return CSV_FAIL(table->error, "out of memory");
	for (size_t field = 0; field < request->nb_fields; field++) {
		if (request->fields[field].categories != NULL)
			csv_categories_init(&table->categories[field],
					    request->fields[field].categories);
	}
	if (csv_structure_find(&table->structure, text, size, request, table->error) < 0)
		return -1;
	return survey_rows(table);
}

static int
deliver_field(struct csv_table *table, void *state, const struct csv_rows *row, size_t field)
{
	const char *cell = field_cell(table, row, field), *expected;
	const struct delivery *delivery = state;
	char reason[CSV_ERROR_SIZE];
	struct csv_number number;
	bool is_number = csv_number_parse(cell, &number);

	if (table->categories[field].has_values) {
		bool is_missing = is_number && isnan(number.value);

		/* A category that training never saw counts as missing, as it does in pandas. */
		number.value = csv_categories_code(&table->categories[field], cell,
						   is_number ? (double)number.value : NAN);
		table->nb_unknown_categories += isnan(number.value) && !is_missing;
	} else if (!is_number) {
		return refuse_text(table, row, field);
	}
	expected = delivery->store(delivery->context, table->nb_rows, field, number.value);
	if (expected == NULL)
		return 0;
	csv_explain(reason, "is not a value of type %s", expected);
	return refuse_cell(table, place_of(table, row, field), reason);
}

int
csv_table_read(struct csv_table *table, csv_store *store, void *context)
{
	return visit_fields(table, deliver_field, &(struct delivery){store, context});
}

void
csv_table_close(struct csv_table *table)
{
	for (size_t field = 0; table->categories != NULL && field < table->request->nb_fields;
	     field++)
		csv_categories_free(&table->categories[field]);
	free(table->categories);
	free(table->converted);
	csv_structure_free(&table->structure);
}
