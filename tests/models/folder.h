/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads the files of a model folder, which models/README.md describes. Needs only the C library. */

#ifndef FOLDER_H
#define FOLDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct blob {
	uint8_t *bytes; /* From odd_buffer_new(). */
	size_t size;
};

/* Reads the first file whose name fits a pattern such as "model.*". False if there is none. */
bool folder_read(const char *folder, const char *pattern, struct blob *blob);

/* The number in the file "tolerance", or 0. */
double folder_tolerance(const char *folder);

#endif /* FOLDER_H */
