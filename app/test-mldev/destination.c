/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Delivers results in the way that suits what a path leads to.
 *
 * Only an ordinary file with a single name is replaced, by renaming a finished copy over it. The
 * same done to a link or to an open file would cut it off from its other names and its writers.
 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "destination.h"
#include "report.h"

#define MAX_LINKS_FOLLOWED 40 /* As in Linux. */
#define NEW_FILE_MODE 0666

struct bytes {
	char *data;
	size_t size;
};

static bool
is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool
writes_to(int descriptor, const char *path)
{
	struct stat opened, named;

	return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
	       is_same_inode(&opened, &named) &&
	       (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

/* A descriptor of this process that writes to the path's file, or -1. */
static int
find_descriptor(const char *path)
{
	DIR *folder = opendir("/proc/self/fd");
	const struct dirent *entry;
	int found = -1;

	if (folder == NULL)
		return -1;
	while (found < 0 && (entry = readdir(folder)) != NULL) {
		int descriptor = (int)strtol(entry->d_name, NULL, 10);

		if (entry->d_name[0] != '.' && writes_to(descriptor, path))
			found = descriptor;
	}
	closedir(folder);
	return found;
}

bool
destination_is_stream(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || find_descriptor(path) >= 0);
}

bool
destination_is_stdout(const char *path)
{
	struct stat status;

	/* A terminal or /dev/null keeps nothing that a second writer could spoil. */
	return writes_to(STDOUT_FILENO, path) && stat(path, &status) == 0 &&
	       !S_ISCHR(status.st_mode);
}

static bool
is_link(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && (S_ISLNK(status.st_mode) || status.st_nlink > 1);
}

/* The folder and the name under which writing to the path would create a file. */
static void
locate(const char *path, char folder[PATH_MAX], char name[PATH_MAX])
{
	char current[2 * PATH_MAX], copy[2 * PATH_MAX], target[PATH_MAX];

	snprintf(current, sizeof(current), "%s", path);
	for (unsigned int i = 0; i <= MAX_LINKS_FOLLOWED; i++) {
		ssize_t length = readlink(current, target, sizeof(target) - 1);

		snprintf(folder, PATH_MAX, "%s", dirname(memcpy(copy, current, sizeof(copy))));
		snprintf(name, PATH_MAX, "%s", basename(current));
		if (length < 0)
			return;
		target[length] = '\0';
		snprintf(current, sizeof(current), "%s/%s", target[0] == '/' ? "" : folder, target);
	}
}

bool
destination_is_same(const char *path, const char *other)
{
	char folders[2][PATH_MAX], names[2][PATH_MAX];
	struct stat a, b;

	if (stat(path, &a) == 0 && stat(other, &b) == 0)
		return is_same_inode(&a, &b) && !destination_is_stream(path);
	locate(path, folders[0], names[0]);
	locate(other, folders[1], names[1]);
	return strcmp(names[0], names[1]) == 0 && stat(folders[0], &a) == 0 &&
	       stat(folders[1], &b) == 0 && is_same_inode(&a, &b);
}

int
destination_check(const char *path)
{
	char folder[PATH_MAX], name[PATH_MAX];
	struct stat status;
	bool exists = stat(path, &status) == 0;
	bool needs_folder = !exists || !(destination_is_stream(path) || is_link(path));

	if (exists && S_ISDIR(status.st_mode))
		return FAIL("cannot write %s: it is a folder", path);
	if (find_descriptor(path) >= 0)
		return 0;
	locate(path, folder, name);
	if ((access(path, W_OK) < 0 && errno != ENOENT) ||
	    (needs_folder && access(folder, W_OK) < 0))
		return FAIL("cannot write %s: %m", path);
	return 0;
}

/* From here on, a function that fails returns -1 and leaves the reason in errno. */

static int
write_and_close(int descriptor, struct bytes bytes)
{
	FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
	bool complete;

	if (file == NULL)
		return -1;
	complete = fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
	return fclose(file) == 0 && complete ? 0 : -1;
}

/* Opening the path anew would lose the descriptor's position, and so overwrite a log. */
static int
write_stream(const char *path, struct bytes bytes)
{
	int descriptor = find_descriptor(path);

	return write_and_close(descriptor >= 0 ? dup(descriptor) : open(path, O_WRONLY), bytes);
}

/* Reserves the space first, so that a full disk leaves the old content whole. */
static int
overwrite(const char *path, struct bytes bytes)
{
	int descriptor = open(path, O_WRONLY | O_CREAT, NEW_FILE_MODE), error;
	off_t old_size, size = (off_t)bytes.size;

	if (descriptor < 0)
		return -1;
	old_size = lseek(descriptor, 0, SEEK_END);
	error = size > old_size ? posix_fallocate(descriptor, old_size, size - old_size) : 0;
	if (ftruncate(descriptor, error == 0 ? size : old_size) < 0 && error == 0)
		error = errno;
	if (error != 0) {
		close(descriptor);
		errno = error;
		return -1;
	}
	lseek(descriptor, 0, SEEK_SET);
	return write_and_close(descriptor, bytes);
}

static int
replace(const char *path, struct bytes bytes)
{
	char partial[PATH_MAX + 32];
	int descriptor, error;
	struct stat old;

	snprintf(partial, sizeof(partial), "%s.%d.part", path, getpid());
	descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL, NEW_FILE_MODE);
	if (descriptor < 0)
		return -1;
	if (stat(path, &old) == 0)
		fchmod(descriptor, old.st_mode);
	if (write_and_close(descriptor, bytes) == 0 && rename(partial, path) == 0)
		return 0;
	error = errno;
	unlink(partial);
	errno = error;
	return -1;
}

static int
deliver(const char *path, struct bytes bytes)
{
	if (destination_is_stream(path))
		return write_stream(path, bytes);
	return is_link(path) ? overwrite(path, bytes) : replace(path, bytes);
}

int
destination_write(const char *path, void (*print)(FILE *file, const void *content),
		  const void *content)
{
	struct bytes bytes = {0};
	FILE *memory = open_memstream(&bytes.data, &bytes.size);
	bool printed;
	int ret = 0;

	if (memory == NULL)
		return FAIL("cannot write %s: %m", path);
	print(memory, content);
	printed = !ferror(memory);
	if (fclose(memory) != 0 || !printed || deliver(path, bytes) < 0)
		ret = FAIL("cannot write %s: %m", path);
	free(bytes.data);
	return ret;
}
