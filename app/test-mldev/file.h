/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef TEST_MLDEV_FILE_H
#define TEST_MLDEV_FILE_H

/* Whole files. Each function that returns int gives 0, or -1 after reporting the error. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct file_data {
	uint8_t *bytes; /* The caller frees it, after a failure too. */
	size_t size;
};

int file_read(const char *path, struct file_data *data);

/* Has write() fill the file. The path keeps its old content unless all of that succeeds. */
int file_write(const char *path, void (*write)(FILE *file, const void *content),
	       const void *content);

/* Finds out before a long run that its results would have nowhere to go. */
int file_check_writable(const char *path);

/* True for a device or a pipe, such as /dev/null. */
bool file_is_stream(const char *path);

bool file_is_same(const char *path, const char *other);

bool file_has_extension(const char *path, const char *extension);

#endif /* TEST_MLDEV_FILE_H */
