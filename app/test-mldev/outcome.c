/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Publishes a run's outcome. A run may be interrupted, be killed or crash, so its JSON file says
 * "failure" from the start, and "success" only once nothing more can go wrong.
 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "destination.h"
#include "outcome.h"
#include "report.h"

static struct {
	json_t *report;
	const char *json_path; /* NULL without a file for the JSON. */
	FILE *json_stdout;     /* The real standard output, under --json=-. */
} outcome;

static void
print_json(FILE *file, const void *report)
{
	json_dumpf(report, file, JSON_INDENT(2));
	fputc('\n', file);
}

static void
set_result(json_t *report, const char *error)
{
	json_object_set_new(report, "result", json_string(error == NULL ? "success" : "failure"));
	if (error != NULL)
		json_object_set_new(report, "error", report_text(error));
}

/* Whether a regular file has content that is not a report, and so may be the user's own data. */
static bool
holds_other_data(const char *path)
{
	struct stat status;
	bool is_report;
	json_t *old;

	if (stat(path, &status) < 0 || status.st_size == 0)
		return false;
	old = json_load_file(path, 0, NULL);
	is_report = json_is_string(json_object_get(old, "result"));
	json_decref(old);
	return !is_report;
}

static int
mark_unfinished(const char *path, json_t *report)
{
	json_t *unfinished = json_copy(report);
	int ret;

	set_result(unfinished, "the test did not finish");
	ret = destination_write(path, print_json, unfinished);
	json_decref(unfinished);
	/* On a full disk, an empty file is still truer than the last run's report. */
	if (ret < 0 && truncate(path, 0) < 0)
		return -1;
	return ret;
}

/* Returns whether the report may be written there at the end. */
static bool
claim_json_file(const char *path, json_t *report)
{
	if (destination_is_stream(path))
		return true;
	/* After a bad option, this may well be a file that the test was meant to read. */
	if (holds_other_data(path))
		return report_first_error() == NULL;
	return mark_unfinished(path, report) == 0;
}

int
outcome_begin(const char *json_path, json_t *report)
{
	/* If it were closed, the next file opened would take its number and receive our text. */
	if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
		report_error("cannot write to standard output: %m");
	outcome.report = report;
	if (json_path != NULL && strcmp(json_path, "-") == 0) {
		outcome.json_stdout = fdopen(dup(STDOUT_FILENO), "w");
		dup2(STDERR_FILENO, STDOUT_FILENO);
	} else if (json_path != NULL && claim_json_file(json_path, report)) {
		outcome.json_path = json_path;
	}
	return report_first_error() == NULL ? 0 : -1;
}

int
outcome_check_stdout(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		return FAIL("cannot write to standard output");
	return 0;
}

static void
write_report(void)
{
	set_result(outcome.report, report_first_error());
	if (outcome.json_path != NULL)
		destination_write(outcome.json_path, print_json, outcome.report);
	if (outcome.json_stdout != NULL) {
		print_json(outcome.json_stdout, outcome.report);
		if ((ferror(outcome.json_stdout) | fclose(outcome.json_stdout)) != 0)
			report_error("cannot write to standard output: %m");
		outcome.json_stdout = NULL;
	}
}

int
outcome_finish(void)
{
	bool passed;

	outcome_check_stdout();
	write_report();
	passed = report_first_error() == NULL;
	printf("Result: %s\n", passed ? "Success" : "Failed");
	/* This last line may be the first that fails, and then the report must be corrected. */
	if (passed && outcome_check_stdout() < 0)
		write_report();
	return report_first_error() == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
