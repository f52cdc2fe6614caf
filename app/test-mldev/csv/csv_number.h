/* SPDX-License-Identifier: BSD-3-Clause */

/* Numbers as programs and spreadsheets spell them in a cell. */

#ifndef TEST_MLDEV_CSV_NUMBER_H
#define TEST_MLDEV_CSV_NUMBER_H

#include <stdbool.h>

struct csv_number {
	long double value; /* NaN for a cell that is empty or says "missing". */
	char mark;	   /* The '.' or ',' that was taken as the decimal mark, or 0. */
	bool may_group;	   /* That mark could also separate thousands, as in "1,234". */
};

/* Returns false if the cell is other text. */
bool csv_number_parse(const char *cell, struct csv_number *number);

/* The same, but faster, as it may leave out the value. */
bool csv_number_check(const char *cell, struct csv_number *number);

#endif /* TEST_MLDEV_CSV_NUMBER_H */
