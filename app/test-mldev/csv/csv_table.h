/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads the values that a model needs from a CSV file, as people and programs save one. */

#ifndef TEST_MLDEV_CSV_TABLE_H
#define TEST_MLDEV_CSV_TABLE_H

#include "csv_structure.h"

struct csv_table {
	size_t nb_rows;
	size_t first_line;
	size_t nb_unknown_categories; /* Cells that csv_table_read() took as missing. */
	struct csv_structure structure;
	char error[CSV_ERROR_SIZE]; /* May quote bytes of the file. */

	const struct csv_request *request;
	struct csv_categories *categories; /* For each field. */
	char *converted;		   /* The file as UTF-8, if it was UTF-16. */
};

/* Takes one value. Returns NULL, or what it expected instead, such as "int64". */
typedef const char *csv_store(void *context, size_t row, size_t field, long double value);

/*
 * Finds the structure and counts the rows. The file and the request are borrowed. Both functions
 * return 0, or -1 with the reason in table->error. Close the table after a failure too.
 */
int csv_table_open(struct csv_table *table, const void *file, size_t size,
		   const struct csv_request *request);
int csv_table_read(struct csv_table *table, csv_store *store, void *context);
void csv_table_close(struct csv_table *table);

#endif /* TEST_MLDEV_CSV_TABLE_H */
