/* SPDX-License-Identifier: BSD-3-Clause */

/* Turns a data frame's categories into the codes that its model was trained on. */

#include <math.h>
#include <stdio.h>

#include "csv_categories.h"

#define KEY_SIZE 32

/* One spelling for each number, so that the cell "443.0" finds the category 443. */
static const char *
number_key(double number, char key[KEY_SIZE])
{
	snprintf(key, KEY_SIZE, "%.17g", number);
	return key;
}

void
csv_categories_init(struct csv_categories *categories, const json_t *values)
{
	*categories = (struct csv_categories){json_object(), .count = json_array_size(values)};
	for (size_t code = 0; code < categories->count; code++) {
		const json_t *value = json_array_get(values, code);
		double number = json_is_true(value) ? 1 : json_number_value(value);
		char key[KEY_SIZE];

		json_object_set_new(categories->codes,
				    json_is_string(value) ? json_string_value(value) :
							    number_key(number, key),
				    json_integer((json_int_t)code));
	}
}

void
csv_categories_free(struct csv_categories *categories)
{
	json_decref(categories->codes);
}

double
csv_categories_code(const struct csv_categories *categories, const char *cell, double number)
{
	const json_t *code = json_object_get(categories->codes, cell);
	char key[KEY_SIZE];

	if (code == NULL && !isnan(number))
		code = json_object_get(categories->codes, number_key(number, key));
	return code != NULL ? json_number_value(code) : NAN;
}

void
csv_categories_observe(struct csv_categories *categories, const char *cell, double number,
		       size_t line)
{
	bool is_code = number >= 0 && number < (double)categories->count && number == trunc(number);
	double code = csv_categories_code(categories, cell, number);
	bool is_value = !isnan(code);

	categories->has_values |= is_value && !is_code;
	categories->has_codes |= is_code && !is_value;
	if (is_value && is_code && code != number && categories->doubtful_line == 0)
		categories->doubtful_line = line;
}
