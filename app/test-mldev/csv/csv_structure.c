/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Works out a file's structure from its first rows, which are titles, a header and values, in that
 * order. Only the values must be there.
 */

#include <string.h>

#include "csv_names.h"
#include "csv_number.h"
#include "csv_structure.h"

#define LEADING_ROWS 64
/* In order of preference: "1,5;2,5" has two numbers whichever of the last two splits it. */
#define DELIMITERS "\t;,"
/* What pandas calls its index once the file has been read and saved again. */
#define PANDAS_INDEX "Unnamed: 0"

struct search {
	const struct csv_request *request;
	struct csv_structure *structure;
	char *error;
};

struct cell_counts {
	size_t values; /* Numbers, words such as "NaN", and the fields' categories. */
	size_t texts;
};

static bool
is_category(const json_t *categories, const char *cell)
{
	for (size_t i = 0; i < json_array_size(categories); i++) {
		const char *category = json_string_value(json_array_get(categories, i));

		if (category != NULL && strcmp(category, cell) == 0)
			return true;
	}
	return false;
}

static struct cell_counts
count_cells(const struct csv_rows *row, const struct csv_request *request)
{
	struct cell_counts counts = {0};
	struct csv_number number;

	for (size_t i = 0; i < row->nb_cells; i++) {
		const char *cell = csv_rows_cell(row, i);

		if (csv_number_parse(cell, &number))
			counts.values += *cell != '\0';
		else if (i < request->nb_fields && is_category(request->fields[i].categories, cell))
			counts.values++;
		else
			counts.texts++;
	}
	return counts;
}

/* The right delimiter is the one that yields the most values. */
static char
choose_delimiter(struct csv_text text, const struct csv_request *request)
{
	char best = DELIMITERS[0], ignored[CSV_ERROR_SIZE];
	size_t best_score = 0;

	for (const char *delimiter = DELIMITERS; *delimiter != '\0'; delimiter++) {
		size_t nb_values = 0, score;
		struct csv_rows rows;
		bool splits = false;

		text.delimiter = *delimiter;
		csv_rows_open(&rows, text, ignored);
		for (unsigned int i = 0; i < LEADING_ROWS && csv_rows_next(&rows) > 0; i++) {
			nb_values += count_cells(&rows, request).values;
			splits |= rows.nb_cells > 1;
		}
		csv_rows_close(&rows);
		score = 2 * nb_values + splits;
		if (score > best_score) {
			best_score = score;
			best = *delimiter;
		}
	}
	return best;
}

static bool
starts_with_index(const struct csv_rows *header)
{
	const char *first = csv_rows_cell(header, 0);

	return *first == '\0' || strcmp(first, PANDAS_INDEX) == 0;
}

/* Whether the row reads 0, 1, 2... as pandas heads columns that have no names. */
static bool
counts_columns(const struct csv_rows *row, size_t nb_fields)
{
	size_t first = starts_with_index(row);
	char number[sizeof("18446744073709551615")];

	if (row->nb_cells != first + nb_fields)
		return false;
	for (size_t f = 0; f < nb_fields; f++) {
		snprintf(number, sizeof(number), "%zu", f);
		if (strcmp(csv_rows_cell(row, first + f), number) != 0)
			return false;
	}
	return true;
}

/*
 * A row 0, 1, 2... could be a sample too, unless the file writes its values as 0.0, 1.0, 2.0. If
 * the number of rows is known, that decides later.
 */
static int
check_count_is_header(const struct search *search, const struct csv_rows *header)
{
	bool is_header;
	struct csv_rows next;

	if (starts_with_index(header) || search->request->nb_rows != 0)
		return 0;
	csv_rows_open(&next, header->rest, search->error);
	is_header = csv_rows_next(&next) > 0;
	for (size_t i = 0; i < next.nb_cells; i++) {
		const char *cell = csv_rows_cell(&next, i);

		is_header &= *cell == '\0' || cell[strspn(cell, "-0123456789")] != '\0';
	}
	csv_rows_close(&next);
	if (!is_header)
		return CSV_FAIL(search->error,
				"line %zu, column 1: 0, 1... could be a sample or the numbers of "
				"the columns: give the columns names",
				header->line);
	return 0;
}

/*
 * The header is the row with most of the fields' names, or else the widest row of nothing but text
 * above the values. Sets header->start to NULL if there is none. Skips titles in structure->data.
 */
static int
find_header(const struct search *search, struct csv_text *header)
{
	const struct csv_request *request = search->request;
	struct csv_structure *structure = search->structure;
	size_t most_names = 0, most_texts = request->nb_fields > 1;
	bool is_above_values = true;
	struct csv_rows rows;
	int ret = 0;

	*header = (struct csv_text){0};
	csv_rows_open(&rows, structure->data, search->error);
	for (unsigned int i = 0; i < LEADING_ROWS && most_names < request->nb_fields; i++) {
		struct csv_text here = rows.rest;
		struct cell_counts counts;
		size_t nb_names;

		ret = csv_rows_next(&rows);
		if (ret <= 0)
			break;
		if (header->start == NULL && is_above_values &&
		    counts_columns(&rows, request->nb_fields) &&
		    (rows.nb_cells > 1 || request->nb_rows != 0)) {
			*header = here;
			ret = check_count_is_header(search, &rows);
			break;
		}
		counts = count_cells(&rows, request);
		nb_names =
			counts.texts > 0 ? csv_names_match(&rows, request, structure->columns) : 0;
		is_above_values &= counts.values == 0;
		if (nb_names > most_names ||
		    (most_names == 0 && is_above_values && counts.texts > most_texts)) {
			*header = here;
			most_names = nb_names;
			most_texts = counts.texts;
		} else if (counts.values > counts.texts) {
			break;
		}
		if (is_above_values && (counts.texts > 0 || structure->data.line > 1))
			structure->data = rows.rest;
	}
	csv_rows_close(&rows);
	return ret < 0 ? -1 : 0;
}

static void
bind_in_order(const struct search *search, size_t first_column)
{
	for (size_t f = 0; f < search->request->nb_fields; f++)
		search->structure->columns[f] = first_column + f;
	search->structure->width = first_column + search->request->nb_fields;
}

/* Whether the columns can be taken in order, though not all have the model's names. */
static bool
fits_in_order(const struct search *search, const struct csv_rows *header)
{
	const struct csv_request *request = search->request;
	size_t first = starts_with_index(header);

	if (counts_columns(header, request->nb_fields))
		return true;
	for (size_t f = 0; f < request->nb_fields; f++) {
		size_t column = search->structure->columns[f];

		if (column < CSV_NAME_REPEATED && column != first + f)
			return false;
	}
	return !request->needs_names && csv_rows_filled_width(header) == first + request->nb_fields;
}

static int
bind_to_header(const struct search *search, const struct csv_rows *header)
{
	const struct csv_request *request = search->request;
	struct csv_structure *structure = search->structure;
	size_t nb_names = csv_names_match(header, request, structure->columns), f = 0;

	while (f < request->nb_fields && structure->columns[f] < CSV_NAME_REPEATED)
		f++;
	if (f == request->nb_fields) {
		structure->is_by_name = true;
		structure->width = csv_rows_filled_width(header);
		return 0;
	}
	if (fits_in_order(search, header)) {
		bind_in_order(search, starts_with_index(header));
		return 0;
	}
	if (structure->columns[f] == CSV_NAME_REPEATED)
		return CSV_FAIL(search->error, "line %zu: several columns are named \"%s\"",
				header->line, request->fields[f].name);
	if (nb_names > 0 || request->needs_names)
		return CSV_FAIL(search->error,
				"line %zu: no column is named \"%s\"; the header has %zu of the "
				"model's %zu names",
				header->line, request->fields[f].name, nb_names,
				request->nb_fields);
	return CSV_FAIL(search->error,
			"line %zu: expected %zu columns, found %zu, and the model has no names "
			"to choose them by: keep only those that it takes",
			header->line, request->nb_fields, csv_rows_filled_width(header));
}

static int
read_header(const struct search *search, struct csv_text text)
{
	struct csv_structure *structure = search->structure;
	struct csv_rows header;
	int ret;

	csv_rows_open(&header, text, search->error);
	ret = csv_rows_next(&header) < 0 ? -1 : bind_to_header(search, &header);
	structure->data = header.rest;
	structure->header_line = header.line;
	if (counts_columns(&header, search->request->nb_fields) && !starts_with_index(&header)) {
		structure->with_doubtful_header = text;
	} else {
		structure->header_size = header.cells_size;
		structure->header = header.cells;
		header.cells = NULL;
	}
	csv_rows_close(&header);
	return ret;
}

int
csv_structure_find(struct csv_structure *structure, const char *text, size_t size,
		   const struct csv_request *request, char *error)
{
	struct search search = {request, structure, error};
	struct csv_text header;

	*structure = (struct csv_structure){
		.data = {.start = text, .end = text + size, .line = 1},
		.columns = calloc(request->nb_fields, sizeof(*structure->columns)),
	};
	if (structure->columns == NULL)
		return CSV_FAIL(error, "out of memory");
	structure->data.delimiter = choose_delimiter(structure->data, request);
	if (find_header(&search, &header) < 0)
		return -1;
	if (header.start != NULL)
		return read_header(&search, header);
	bind_in_order(&search, 0);
	return 0;
}

void
csv_structure_free(struct csv_structure *structure)
{
	free(structure->columns);
	free(structure->header);
}
