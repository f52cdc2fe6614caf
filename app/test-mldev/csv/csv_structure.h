/* SPDX-License-Identifier: BSD-3-Clause */

/* The structure of a CSV file: its delimiter, its header, and which cell holds which value. */

#ifndef TEST_MLDEV_CSV_STRUCTURE_H
#define TEST_MLDEV_CSV_STRUCTURE_H

#include <jansson.h>

#include "csv_rows.h"

/* One of the values that each row must supply. */
struct csv_field {
	const char *name;
	const json_t *categories; /* NULL, or an array of what the codes 0, 1... stand for. */
};

struct csv_request {
	const struct csv_field *fields;
	size_t nb_fields;
	bool needs_names; /* A header with other names is an error, even if its width is right. */
	size_t nb_rows;	  /* How many there should be, or 0 if that is not known. */
};

struct csv_structure {
	struct csv_text data; /* From the first row of values on. */
	size_t *columns;      /* For each field, the index of its cell. */
	size_t width;	      /* A row has this many cells, and any more are empty. */
	bool is_by_name;

	size_t header_line; /* 0 without a header. */
	char *header;	    /* Its cells, as in csv_rows::cells. */
	size_t header_size;
	/* If the header reads 0, 1, 2... and so may be a row of values: the text from there on. */
	struct csv_text with_doubtful_header;
};

/* Returns 0, or -1 with the reason in error. Call csv_structure_free() after a failure too. */
int csv_structure_find(struct csv_structure *structure, const char *text, size_t size,
		       const struct csv_request *request, char *error);
void csv_structure_free(struct csv_structure *structure);

#endif /* TEST_MLDEV_CSV_STRUCTURE_H */
