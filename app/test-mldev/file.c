/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads a file or a pipe into memory, and answers questions about paths. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "file.h"
#include "report.h"

/* Past this, a stream such as /dev/zero would only end by exhausting memory. */
#define MAX_STREAM_SIZE ((size_t)1 << 30)
#define FIRST_CAPACITY ((size_t)1 << 16)

static int
read_to_end(FILE *file, struct file_data *data)
{
	struct stat status;
	size_t capacity;

	if (fstat(fileno(file), &status) < 0)
		return -1;
	for (capacity = status.st_size + FIRST_CAPACITY;; capacity *= 2) {
		uint8_t *grown = realloc(data->bytes, capacity);

		if (grown == NULL)
			return -1;
		data->bytes = grown;
		data->size += fread(grown + data->size, 1, capacity - data->size, file);
		if (data->size < capacity)
			return ferror(file) ? -1 : 0;
		if (capacity >= MAX_STREAM_SIZE) {
			errno = EFBIG;
			return -1;
		}
	}
}

int
file_read(const char *path, struct file_data *data)
{
	FILE *file = fopen(path, "rb");
	int ret = 0;

	*data = (struct file_data){0};
	if (file == NULL || read_to_end(file, data) < 0)
		ret = FAIL("cannot read %s: %m", path);
	if (file != NULL)
		fclose(file);
	return ret;
}

bool
file_is_same(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool
file_has_extension(const char *path, const char *extension)
{
	const char *dot = strrchr(path, '.');

	return dot != NULL && strcasecmp(dot, extension) == 0;
}
