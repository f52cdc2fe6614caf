/* SPDX-License-Identifier: BSD-3-Clause */

/* Keeps a run's results from overwriting its sources or each other. */

#ifndef TEST_MLDEV_RESULT_PATHS_H
#define TEST_MLDEV_RESULT_PATHS_H

#include "options.h"

/* Checks every path that the options name. Returns 0, or -1 after reporting the error. */
int result_paths_check(const struct options *options);

/* Likewise for the two files that --debug adds to an output, whose suffix is known only later. */
int result_paths_check_debug(const struct options *options, const char *output, const char *suffix);

#endif /* TEST_MLDEV_RESULT_PATHS_H */
