/* SPDX-License-Identifier: BSD-3-Clause */

/* How a run ends: its JSON report, its "Result:" line and its exit status, which must agree. */

#ifndef TEST_MLDEV_OUTCOME_H
#define TEST_MLDEV_OUTCOME_H

#include <jansson.h>

/*
 * Call it before the test, after a bad option too. json_path is that of --json, or NULL. The
 * report is borrowed until outcome_finish(). Returns 0, or -1 after reporting the error.
 */
int outcome_begin(const char *json_path, json_t *report);

/* Writes the report and the last line, and returns the exit status. Any error means failure. */
int outcome_finish(void);

/* Returns 0 if all that was printed has been written, or -1 after reporting the error. */
int outcome_check_stdout(void);

#endif /* TEST_MLDEV_OUTCOME_H */
