/* SPDX-License-Identifier: BSD-3-Clause */

/* Pieces of a text that has no terminating NUL, and the numbers in them. */

#ifndef QNN_BOOSTERS_TEXT_H
#define QNN_BOOSTERS_TEXT_H

#include <stdbool.h>
#include <stddef.h>

struct qnn_text {
	const char *at;
	size_t length;
};

/* A whole file, without the byte order mark that editors on Windows put first. */
struct qnn_text qnn_text_of_file(const void *file, size_t size);

bool qnn_text_is(struct qnn_text text, const char *string);

/* If the text starts with the prefix, removes that and returns true. */
bool qnn_text_skip(struct qnn_text *text, const char *prefix);

/* Removes and returns what comes before the first separator, or all. The separator goes too. */
struct qnn_text qnn_text_cut(struct qnn_text *text, char separator);

/* Reads a number that fills the text, whatever the locale. */
bool qnn_text_to_real(struct qnn_text text, double *value);

#endif /* QNN_BOOSTERS_TEXT_H */
