/* SPDX-License-Identifier: BSD-3-Clause */

/* What the tool tells its user: errors, and text that is safe on a terminal and in JSON. */

#ifndef TEST_MLDEV_REPORT_H
#define TEST_MLDEV_REPORT_H

#include <stdbool.h>
#include <stddef.h>

#include <jansson.h>

/* Prints an error, unless an earlier one has already caused the failure. Thread-safe. */
__attribute__((format(printf, 1, 2))) void report_error(const char *format, ...);

/* For "return FAIL(...)". */
#define FAIL(...) (report_error(__VA_ARGS__), -1)

/* Fails the test too, but the test goes on, so later errors and findings are still printed. */
__attribute__((format(printf, 1, 2))) void report_finding(const char *format, ...);

/* The first error or finding, or NULL. */
const char *report_first_error(void);

/* Like printf() with a newline added, but bytes that would steer a terminal appear as \xNN. */
__attribute__((format(printf, 1, 2))) void report_line(const char *format, ...);

bool report_is_utf8(const char *text, size_t size);

/* A JSON string. If the text is not UTF-8, its bytes outside ASCII appear as \xNN. */
json_t *report_text(const char *text);

/* A JSON number, or the string "nan", "inf" or "-inf", which JSON cannot express. */
json_t *report_number(double value);

/* A JSON integer, or its digits as a string if it is beyond Jansson's 63 bits. */
json_t *report_integer(long double value);

/* Appends to the array named key, creating it if need be. Returns the item, now borrowed. */
json_t *report_append(json_t *object, const char *key, json_t *item);

/* Prints an array of flat objects as a table under their keys. */
void report_table(const json_t *rows);

/* Like calloc(), but reports a failure. */
void *checked_calloc(size_t count, size_t size);

#endif /* TEST_MLDEV_REPORT_H */
