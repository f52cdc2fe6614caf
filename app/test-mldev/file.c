/* SPDX-License-Identifier: BSD-3-Clause */

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static int
fill_and_close(FILE *file, void (*write)(FILE *file, const void *content), const void *content)
{
	bool failed;

	if (file == NULL)
		return -1;
	write(file, content);
	failed = ferror(file);
	return fclose(file) != 0 || failed ? -1 : 0;
}

/* A link stays a link: the file that it leads to is the one replaced. */
static void
resolve(const char *path, char target[PATH_MAX])
{
	if (realpath(path, target) == NULL)
		snprintf(target, PATH_MAX, "%s", path);
}

int
file_write(const char *path, void (*write)(FILE *file, const void *content), const void *content)
{
	char target[PATH_MAX], partial[PATH_MAX + 32];
	struct stat old;
	FILE *file;

	if (file_is_stream(path)) {
		if (fill_and_close(fopen(path, "wb"), write, content) < 0)
			return FAIL("cannot write %s: %m", path);
		return 0;
	}

	resolve(path, target);
	snprintf(partial, sizeof(partial), "%s.%d.part", target, getpid());
	file = fopen(partial, "wbx");
	if (file == NULL)
		return FAIL("cannot write %s: %m", path);
	if (stat(target, &old) == 0)
		fchmod(fileno(file), old.st_mode);
	if (fill_and_close(file, write, content) < 0 || rename(partial, target) < 0) {
		report_error("cannot write %s: %m", path);
		unlink(partial);
		return -1;
	}
	return 0;
}

int
file_check_writable(const char *path)
{
	char target[PATH_MAX];
	struct stat status;

	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return FAIL("cannot write %s: it is a folder", path);
	resolve(path, target);
	if ((access(path, W_OK) < 0 && errno != ENOENT) ||
	    (!file_is_stream(path) && access(dirname(target), W_OK) < 0))
		return FAIL("cannot write %s: %m", path);
	return 0;
}

bool
file_is_stream(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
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
