/* SPDX-License-Identifier: BSD-3-Clause */

/* Cuts text into pieces, and reads numbers. */

#include "boosters/text.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* Ample for the 17 digits of a double. */
#define MAX_NUMBER_LENGTH 63

struct qnn_text
qnn_text_of_file(const void *file, size_t size)
{
	struct qnn_text text = {file, size};

	qnn_text_skip(&text, "\xef\xbb\xbf");
	return text;
}

bool
qnn_text_is(struct qnn_text text, const char *string)
{
	return qnn_text_skip(&text, string) && text.length == 0;
}

bool
qnn_text_skip(struct qnn_text *text, const char *prefix)
{
	size_t length = strlen(prefix);

	if (text->length < length || memcmp(text->at, prefix, length) != 0)
		return false;
	text->at += length;
	text->length -= length;
	return true;
}

struct qnn_text
qnn_text_cut(struct qnn_text *text, char separator)
{
	struct qnn_text piece = *text;
	const char *end = text->length > 0 ? memchr(text->at, separator, text->length) : NULL;

	if (end == NULL) {
		text->length = 0;
		return piece;
	}
	piece.length = end - piece.at;
	text->at = end + 1;
	text->length -= piece.length + 1;
	return piece;
}

bool
qnn_text_to_real(struct qnn_text text, double *value)
{
	char digits[MAX_NUMBER_LENGTH + 1], *end = digits;

	if (text.length == 0 || text.length > MAX_NUMBER_LENGTH)
		return false;
	memcpy(digits, text.at, text.length);
	digits[text.length] = '\0';

	/* The application's locale may have a decimal comma. */
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);

	if (plain == (locale_t)0)
		return false;
	*value = strtod_l(digits, &end, plain);
	freelocale(plain);
	return end == digits + text.length;
}
