/* SPDX-License-Identifier: BSD-3-Clause */

/* A column of categories, which holds either their values, such as "tcp" or 443, or their codes. */

#ifndef TEST_MLDEV_CSV_CATEGORIES_H
#define TEST_MLDEV_CSV_CATEGORIES_H

#include <stdbool.h>

#include <jansson.h>

struct csv_categories {
	json_t *codes; /* From each value, as text, to its code. */
	size_t count;

	/* What the column's cells have shown. */
	bool has_values;      /* A cell is a value, and cannot be a code. */
	bool has_codes;	      /* The reverse. */
	size_t doubtful_line; /* A cell is one category's value and another's code. */
};

/* values is an array of what the codes 0, 1... stand for. */
void csv_categories_init(struct csv_categories *categories, const json_t *values);
void csv_categories_free(struct csv_categories *categories);

/* Learns from one cell. Here and below, number is the cell as a number, or NaN. */
void csv_categories_observe(struct csv_categories *categories, const char *cell, double number,
			    size_t line);

/* The code of the category that has this value, or NaN. */
double csv_categories_code(const struct csv_categories *categories, const char *cell,
			   double number);

#endif /* TEST_MLDEV_CSV_CATEGORIES_H */
