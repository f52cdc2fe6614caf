/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads a case folder and its expectations. */

#include "case.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "odd_buffer.h"

#define DEFAULT_SCALED 1e-4

bool
case_fail(struct test_case *test, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(test->problem, sizeof(test->problem), format, arguments);
	va_end(arguments);
	return false;
}

static bool
parse_number(const char *text, double *number)
{
	char *end;

	*number = strtod(text, &end);
	return end != text && *end == '\0';
}

static bool
parse_dim(struct test_case *test, const char *text)
{
	const char *colon = strrchr(text, ':');

	if (colon == NULL || test->nb_dims == CASE_MAX_DIMS)
		return false;

	char *name = test->dim_names[test->nb_dims];

	snprintf(name, QNN_NAME_SIZE, "%.*s", (int)(colon - text), text);
	test->dims[test->nb_dims++] = (struct qnn_dim){name, strtoul(colon + 1, NULL, 10)};
	return true;
}

static void
append_line(char *lines, size_t size, const char *line)
{
	size_t used = strlen(lines);

	snprintf(lines + used, size - used, "%s\n", line);
}

static bool
parse_line(struct test_case *test, char *line)
{
	const char *key = strsep(&line, " ");
	const char *value = line != NULL ? line : "";

	if (strcmp(key, "absolute") == 0)
		return parse_number(value, &test->tolerance.absolute);
	if (strcmp(key, "relative") == 0)
		return parse_number(value, &test->tolerance.relative);
	if (strcmp(key, "scaled") == 0)
		return parse_number(value, &test->tolerance.scaled);
	if (strcmp(key, "lsb") == 0)
		return parse_number(value, &test->tolerance.lsb);
	if (strcmp(key, "dim") == 0)
		return parse_dim(test, value);
	if (strcmp(key, "precise") == 0) {
		test->precise = strcmp(value, "off") == 0 ? PRECISE_OFF : PRECISE_OWN_TOLERANCE;
		return test->precise == PRECISE_OFF || parse_number(value, &test->precise_slack);
	}
	if (strcmp(key, "invalid") == 0 || strcmp(key, "unsupported") == 0) {
		test->refusal = strcmp(key, "invalid") == 0 ? -EINVAL : -ENOTSUP;
		snprintf(test->message, sizeof(test->message), "%s", value);
	} else if (strcmp(key, "optional") == 0) {
		test->may_be_unsupported = true;
	} else if (strcmp(key, "fails") == 0) {
		test->failing_samples |= UINT64_C(1) << strtoul(value, NULL, 10) % QNN_MAX_BATCH;
	} else if (strcmp(key, "port") == 0) {
		append_line(test->ports, sizeof(test->ports), value);
	} else if (strcmp(key, "names") == 0) {
		snprintf(test->names, sizeof(test->names), "%s", value);
	} else if (strcmp(key, "metadata") == 0) {
		append_line(test->metadata, sizeof(test->metadata), value);
	} else {
		return key[0] == '\0';
	}
	return true;
}

static bool
parse_lines(struct test_case *test, const char *text, size_t length)
{
	char *copy = strndup(text, length), *rest = copy;
	bool is_sound = true;

	while (rest != NULL && is_sound) {
		char *line = strsep(&rest, "\n");

		is_sound = parse_line(test, line) || case_fail(test, "bad expectation '%s'", line);
	}
	free(copy);
	return is_sound;
}

bool
case_open(struct test_case *test, const char *folder, const char *extra)
{
	struct blob expect = {0};
	bool is_sound = true;

	*test = (struct test_case){.tolerance.scaled = DEFAULT_SCALED};
	test->tolerance.absolute = folder_tolerance(folder);
	if (!folder_read(folder, "model.*", &test->model))
		return case_fail(test, "there is no file model.*");
	folder_read(folder, "input.q.bin", &test->inputs);
	folder_read(folder, "output.q.bin", &test->outputs);
	if (folder_read(folder, "expect.txt", &expect))
		is_sound = parse_lines(test, (const char *)expect.bytes, expect.size);
	odd_buffer_free(expect.bytes);
	return is_sound && (extra == NULL || parse_lines(test, extra, strlen(extra)));
}

void
case_close(struct test_case *test)
{
	odd_buffer_free(test->model.bytes);
	odd_buffer_free(test->inputs.bytes);
	odd_buffer_free(test->outputs.bytes);
}
