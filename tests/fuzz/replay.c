/* SPDX-License-Identifier: BSD-3-Clause */

/* Gives a fuzz target each file that the arguments name or match, with any compiler. */

#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fuzz.h"

static void
replay(const char *path)
{
	FILE *file = fopen(path, "rb");
	struct stat status;
	uint8_t *data;

	if (file == NULL || fstat(fileno(file), &status) != 0)
		err(EXIT_FAILURE, "%s", path);
	data = malloc((size_t)status.st_size);
	if (data == NULL)
		err(EXIT_FAILURE, "%s", path);
	printf("%s\n", path);
	fflush(stdout);
	LLVMFuzzerTestOneInput(data, fread(data, 1, (size_t)status.st_size, file));
	free(data);
	fclose(file);
}

int
main(int argc, char **argv)
{
	size_t count = 0;

	for (int i = 1; i < argc; i++) {
		glob_t paths = {0};

		glob(argv[i], 0, NULL, &paths);
		for (size_t k = 0; k < paths.gl_pathc; k++, count++)
			replay(paths.gl_pathv[k]);
		globfree(&paths);
	}
	if (count == 0)
		errx(EXIT_FAILURE, "no file to replay");
	return EXIT_SUCCESS;
}
