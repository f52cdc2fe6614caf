/* SPDX-License-Identifier: BSD-3-Clause */

/* The files that the tool reads. */

#ifndef TEST_MLDEV_FILE_H
#define TEST_MLDEV_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct file_data {
	uint8_t *bytes; /* The caller frees it, after a failure too. */
	size_t size;
};

/* Reads a whole file or pipe. Returns 0, or -1 after reporting the error. */
int file_read(const char *path, struct file_data *data);

/* Whether both paths lead to one regular file that exists. */
bool file_is_same(const char *path, const char *other);

bool file_has_extension(const char *path, const char *extension);

#endif /* TEST_MLDEV_FILE_H */
