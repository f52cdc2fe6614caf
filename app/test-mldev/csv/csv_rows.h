/* SPDX-License-Identifier: BSD-3-Clause */

/* CSV text as one row of cells after another, each with the number of its line. */

#ifndef TEST_MLDEV_CSV_ROWS_H
#define TEST_MLDEV_CSV_ROWS_H

#include <stdbool.h>
#include <stddef.h>

#include <csv.h>

#define CSV_ERROR_SIZE 512

/* The text from the start of some line to the end of the file. */
struct csv_text {
	const char *start;
	const char *end;
	size_t line; /* The number of that line, from 1. */
	char delimiter;
};

struct csv_rows {
	struct csv_text rest; /* What follows the current row. */
	char *error;

	/* The current row. */
	size_t line;
	size_t nb_cells;
	char *cells; /* Back to back, each ending in a NUL. */
	size_t cells_size;
	size_t *offsets;

	struct csv_parser parser;
	size_t cells_capacity;
	size_t offsets_capacity;
	bool is_complete;
	bool lacks_memory;
};

/* Puts a message in error, which has CSV_ERROR_SIZE bytes. */
__attribute__((format(printf, 2, 3))) void csv_explain(char *error, const char *format, ...);

/* For "return CSV_FAIL(...)". */
#define CSV_FAIL(...) (csv_explain(__VA_ARGS__), -1)

void csv_rows_open(struct csv_rows *rows, struct csv_text text, char *error);
void csv_rows_close(struct csv_rows *rows);

/* Moves to the next row that is not a blank line. Returns 1, 0 at the end, or -1 with an error. */
int csv_rows_next(struct csv_rows *rows);

/* A cell without its quotes and the spaces around it. Empty past the row's end. */
static inline const char *
csv_rows_cell(const struct csv_rows *rows, size_t index)
{
	return index < rows->nb_cells ? rows->cells + rows->offsets[index] : "";
}

/* How many cells the row has up to its last one that is not empty. */
size_t csv_rows_filled_width(const struct csv_rows *rows);

#endif /* TEST_MLDEV_CSV_ROWS_H */
