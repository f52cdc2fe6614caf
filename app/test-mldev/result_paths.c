/* SPDX-License-Identifier: BSD-3-Clause */

/* Compares each path that a run will write with all others that it reads or writes. */

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "destination.h"
#include "file.h"
#include "report.h"
#include "result_paths.h"

static bool
is_source(const char *path, const char *source)
{
	return source != NULL && file_is_same(path, source);
}

static bool
has_json_file(const struct options *options)
{
	return options->json != NULL && strcmp(options->json, "-") != 0;
}

/* How many of the results that the options name go to this path's file. */
static unsigned int
count_writers(const struct options *options, const char *path)
{
	unsigned int count = has_json_file(options) && destination_is_same(path, options->json);
	char companion[PATH_MAX];

	for (unsigned int m = 0; m < options->nb_models; m++) {
		const char *output = options->files[m].output;

		if (output == NULL || destination_is_stream(output))
			continue;
		snprintf(companion, sizeof(companion), "%s.q", output);
		count += destination_is_same(path, output) + destination_is_same(path, companion);
	}
	return count;
}

/* is_named says that the path is itself one of those that count_writers() counts. */
static int
check_path(const struct options *options, const char *path, bool is_named)
{
	for (unsigned int m = 0; m < options->nb_models; m++) {
		const struct filelist *files = &options->files[m];

		if (is_source(path, files->model) || is_source(path, files->input) ||
		    is_source(path, files->reference) || is_source(path, options->ref_model))
			return FAIL(
				"writing results to %s would destroy a file that the test reads",
				path);
	}
	if (count_writers(options, path) > is_named)
		return FAIL("two results would be written to %s: give each its own file", path);
	return destination_check(path);
}

static int
check_output(const struct options *options, const char *output, const char *suffix)
{
	bool is_named = *suffix == '\0';
	char path[PATH_MAX];

	if (destination_is_stream(output))
		return check_path(options, output, is_named);
	snprintf(path, sizeof(path), "%s%s", output, suffix);
	if (check_path(options, path, is_named) < 0)
		return -1;
	snprintf(path, sizeof(path), "%s.q%s", output, suffix);
	return check_path(options, path, is_named);
}

/* A user who names /dev/stdout wants the samples there. One who wrote "OUTPUT > OUTPUT" erred. */
static bool
clashes_with_stdout(const struct options *options, const char *output)
{
	struct stat status;

	return destination_is_stdout(output) &&
	       ((options->json != NULL && !has_json_file(options)) ||
		(lstat(output, &status) == 0 && S_ISREG(status.st_mode)));
}

int
result_paths_check(const struct options *options)
{
	for (unsigned int m = 0; m < options->nb_models; m++) {
		const char *output = options->files[m].output;

		if (output == NULL)
			continue;
		if (clashes_with_stdout(options, output))
			return FAIL("two results would be written to %s, which is also standard "
				    "output",
				    output);
		if (check_output(options, output, "") < 0)
			return -1;
	}
	return has_json_file(options) ? check_path(options, options->json, true) : 0;
}

int
result_paths_check_debug(const struct options *options, const char *output, const char *suffix)
{
	return check_output(options, output, suffix);
}
