/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds a model's names among the cells of a header. */

#ifndef TEST_MLDEV_CSV_NAMES_H
#define TEST_MLDEV_CSV_NAMES_H

#include <stdint.h>

#include "csv_structure.h"

#define CSV_NAME_MISSING SIZE_MAX
#define CSV_NAME_REPEATED (SIZE_MAX - 1)

/*
 * Gives each field the index of the row's cell that has its name, or one of the two values above.
 * Returns how many of the names occur.
 */
size_t csv_names_match(const struct csv_rows *row, const struct csv_request *request,
		       size_t *columns);

#endif /* TEST_MLDEV_CSV_NAMES_H */
