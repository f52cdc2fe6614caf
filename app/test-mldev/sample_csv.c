/* SPDX-License-Identifier: BSD-3-Clause */

/* Tells the CSV reader which columns a model needs, and writes results with a header. */

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "csv_table.h"
#include "names.h"
#include "report.h"
#include "sample_csv.h"

/* Enough for a float32 to be read back unchanged. */
#define FLOAT32_DIGITS 9

struct filling {
	struct samples *samples;
	size_t row_width;
	const struct tensor *tensor; /* That of the value before. */
};

static const char *
store_value(void *context, size_t row, size_t field, long double value)
{
	struct filling *filling = context;
	const struct tensors *tensors = filling->samples->tensors;
	size_t position = row * filling->row_width + field;
	size_t element = position % tensors->nb_elements;

	if (element == 0)
		filling->tensor = tensors->list;
	while (element >= filling->tensor->first_element + filling->tensor->info.nb_elements)
		filling->tensor++;
	if (samples_set(filling->samples, position / tensors->nb_elements, filling->tensor,
			element - filling->tensor->first_element, value))
		return NULL;
	return filling->tensor->type_name;
}

static void
describe_fields(const struct tensors *tensors, const json_t *names, struct csv_field *fields)
{
	for (size_t i = 0; i < tensors->nb_elements; i++) {
		const json_t *categories;

		fields[i].name = json_string_value(json_array_get(names, i));
		categories = json_object_get(tensors->categories, fields[i].name);
		fields[i].categories = json_is_array(categories) ? categories : NULL;
	}
	for (unsigned int t = 0; t < tensors->count; t++) {
		if (tensor_is_label(&tensors->list[t]) && tensors->list[t].classes != NULL)
			fields[tensors->list[t].first_element].categories =
				tensors->list[t].classes;
	}
}

/* A model with a fixed batch size may also take a row for each item of its batch. */
static int
open_table(const char *path, struct file_data file, const struct tensors *tensors,
	   struct csv_request *request, struct csv_table *table)
{
	const struct rte_ml_io_info *info = &tensors->list[0].info;
	size_t batch_size = tensors->count == 1 && info->nb_dims > 1 ? info->shape[0] : 1;
	char error[CSV_ERROR_SIZE];

	if (csv_table_open(table, file.bytes, file.size, request) == 0)
		return 0;
	memcpy(error, table->error, sizeof(error));
	if (batch_size <= 1)
		return FAIL("%s: %s", path, error);
	csv_table_close(table);
	request->nb_fields /= batch_size;
	request->nb_rows *= batch_size;
	if (csv_table_open(table, file.bytes, file.size, request) < 0)
		return FAIL("%s: %s", path, error);
	if (table->nb_rows % batch_size != 0)
		return FAIL(
			"%s: expected a multiple of %zu rows, the model's batch size, found %zu",
			path, batch_size, table->nb_rows);
	return 0;
}

/* Says what was decided about the file, so that the user can see a wrong decision. */
static void
describe_table(const char *path, const struct csv_table *table)
{
	const char *in_order =
		table->structure.header_line != 0 ? "in order, whatever their names" : "in order";

	report_line("%s: %zu row%s from line %zu on, %zu of %zu columns taken %s", path,
		    table->nb_rows, table->nb_rows == 1 ? "" : "s", table->first_line,
		    table->request->nb_fields, table->structure.width,
		    table->structure.is_by_name ? "by name" : in_order);
	if (table->nb_unknown_categories > 0)
		report_line("%s: %zu cells with a category that the model lacks count as missing",
			    path, table->nb_unknown_categories);
}

static int
fill_samples(const char *path, struct csv_table *table, const struct tensors *tensors,
	     bool quantized, struct samples *samples)
{
	struct filling filling = {.samples = samples, .row_width = table->request->nb_fields};

	if (samples_alloc(samples, tensors,
			  table->nb_rows * filling.row_width / tensors->nb_elements,
			  quantized ? VERBATIM_INTEGERS : VERBATIM_WIDE_INTEGERS) < 0)
		return -1;
	if (csv_table_read(table, store_value, &filling) < 0)
		return FAIL("%s: %s", path, table->error);
	samples->is_by_name = table->structure.is_by_name;
	describe_table(path, table);
	return 0;
}

int
sample_csv_read(const char *path, struct file_data file, const struct tensors *tensors,
		bool quantized, size_t expected_count, struct samples *samples)
{
	struct csv_request request = {
		.nb_fields = tensors->nb_elements,
		.needs_names = names_are_chosen(tensors),
		.nb_rows = expected_count,
	};
	struct csv_field *fields;
	struct csv_table table;
	json_t *names;
	int ret;

	if (json_array_size(tensors->categories) > 0)
		return FAIL("%s: the model has categories, but does not say for which columns: "
			    "save their codes as .npy",
			    path);
	request.fields = fields = checked_calloc(tensors->nb_elements, sizeof(*fields));
	if (fields == NULL)
		return -1;
	names = names_of_values(tensors);
	describe_fields(tensors, names, fields);
	ret = open_table(path, file, tensors, &request, &table);
	if (ret == 0)
		ret = fill_samples(path, &table, tensors, quantized, samples);
	csv_table_close(&table);
	json_decref(names);
	free(fields);
	return ret;
}

/* Even in quotes, a spreadsheet takes "=..." for a formula and "1-2" for a date. */
static void
print_name(FILE *file, const char *name)
{
	char cell[2 * RTE_ML_STR_MAX * sizeof("\\xNN")];
	bool is_plain = isalpha((unsigned char)*name) || *name == '_';

	snprintf(cell, sizeof(cell), "%s%s", is_plain ? "" : "'", name);
	csv_fwrite(file, cell, strlen(cell));
}

static void
print_value(FILE *file, const struct samples *samples, size_t sample, const struct tensor *tensor,
	    size_t index)
{
	long double value = samples_value(samples, sample, tensor, index);

	if (samples_are_integers(samples, tensor))
		fprintf(file, "%.0Lf", value);
	else if (isnan(value))
		fputs("NaN", file);
	else if (isinf(value))
		fputs(value > 0 ? "Infinity" : "-Infinity", file);
	else
		fprintf(file, "%.*g", FLOAT32_DIGITS, (double)value);
}

static void
print_samples(FILE *file, const struct samples *samples, char delimiter)
{
	const struct tensors *tensors = samples->tensors;
	json_t *names = names_of_values(tensors);

	for (size_t i = 0; i < tensors->nb_elements; i++) {
		print_name(file, json_string_value(json_array_get(names, i)));
		fputc(i + 1 < tensors->nb_elements ? delimiter : '\n', file);
	}
	json_decref(names);
	for (size_t sample = 0; sample < samples->count; sample++) {
		size_t nb_left = tensors->nb_elements;

		for (unsigned int t = 0; t < tensors->count; t++) {
			for (size_t i = 0; i < tensors->list[t].info.nb_elements; i++) {
				print_value(file, samples, sample, &tensors->list[t], i);
				fputc(--nb_left > 0 ? delimiter : '\n', file);
			}
		}
	}
}

void
sample_csv_print_commas(FILE *file, const void *samples)
{
	print_samples(file, samples, ',');
}

void
sample_csv_print_tabs(FILE *file, const void *samples)
{
	print_samples(file, samples, '\t');
}
