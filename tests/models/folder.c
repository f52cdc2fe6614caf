/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads the files of a model folder. */

#include "folder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "odd_buffer.h"

static FILE *
open_match(const char *folder, const char *pattern)
{
	DIR *listing = opendir(folder);
	const struct dirent *entry;
	char path[PATH_MAX];
	FILE *file = NULL;

	if (listing == NULL)
		return NULL;
	while (file == NULL && (entry = readdir(listing)) != NULL) {
		if (fnmatch(pattern, entry->d_name, 0) != 0)
			continue;
		snprintf(path, sizeof(path), "%s/%s", folder, entry->d_name);
		file = fopen(path, "rb");
	}
	closedir(listing);
	return file;
}

bool
folder_read(const char *folder, const char *pattern, struct blob *blob)
{
	FILE *file = open_match(folder, pattern);
	struct stat status;

	if (file == NULL)
		return false;
	if (fstat(fileno(file), &status) != 0)
		abort();
	blob->bytes = odd_buffer_new((size_t)status.st_size);
	blob->size = fread(blob->bytes, 1, (size_t)status.st_size, file);
	fclose(file);
	return true;
}

double
folder_tolerance(const char *folder)
{
	FILE *file = open_match(folder, "tolerance");
	char line[64] = "";
	double tolerance = 0;

	if (file == NULL)
		return 0;
	if (fgets(line, sizeof(line), file) != NULL)
		tolerance = strtod(line, NULL);
	fclose(file);
	return tolerance;
}
