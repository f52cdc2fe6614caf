/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads one cell as a number, with either decimal mark. The whole file decides if that is right. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "csv_number.h"

#define DIGITS "0123456789"
#define GROUP_DIGITS 3
#define MAX_LENGTH_WITH_COMMA 127

/* strtod() itself knows "nan", "inf" and "infinity", in any case. */
static const struct {
	const char *word;
	double value;
} words[] = {
	{"", NAN},     {"NA", NAN},   {"N/A", NAN}, {"#N/A", NAN}, {"<NA>", NAN},
	{"null", NAN}, {"None", NAN}, {"true", 1},  {"false", 0},
};

static bool
parse_word(const char *cell, long double *value)
{
	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++) {
		if (strcasecmp(cell, words[i].word) == 0) {
			*value = words[i].value;
			return true;
		}
	}
	return false;
}

/*
 * Fractions go through float64, as they do in pandas and NumPy, so that a model gets the very
 * float32 that it got there. Large integers need the 64 bits of a long double.
 */
static bool
parse_with_point(const char *cell, long double *value)
{
	char *end;
	double parsed = strtod(cell, &end);

	*value = fabs(parsed) >= 0x1p53 && cell[strspn(cell, "+-" DIGITS)] == '\0' ?
			 strtold(cell, NULL) :
			 parsed;
	return end != cell && *end == '\0';
}

static bool
may_group(const char *cell, const char *mark)
{
	const char *first = cell + (*cell == '-' || *cell == '+');

	return *first != '0' && mark > first && mark - first <= GROUP_DIGITS &&
	       strspn(mark + 1, DIGITS) == GROUP_DIGITS && mark[1 + GROUP_DIGITS] == '\0';
}

bool
csv_number_parse(const char *cell, struct csv_number *number)
{
	const char *mark = strpbrk(cell, ".,");
	char copy[MAX_LENGTH_WITH_COMMA + 1];

	*number = (struct csv_number){0};
	if (mark == NULL)
		return parse_with_point(cell, &number->value) || parse_word(cell, &number->value);
	number->mark = *mark;
	number->may_group = may_group(cell, mark);
	if (*mark == '.')
		return parse_with_point(cell, &number->value);
	if (strlen(cell) > MAX_LENGTH_WITH_COMMA)
		return false;
	memcpy(copy, cell, strlen(cell) + 1);
	copy[mark - cell] = '.';
	return parse_with_point(copy, &number->value);
}

bool
csv_number_check(const char *cell, struct csv_number *number)
{
	const char *digits = cell + (*cell == '-'), *mark = digits + strspn(digits, DIGITS);
	bool has_point = *mark == '.';

	if (mark == digits || mark[has_point + strspn(mark + has_point, DIGITS)] != '\0')
		return csv_number_parse(cell, number);
	*number =
		(struct csv_number){.mark = *mark, .may_group = has_point && may_group(cell, mark)};
	return true;
}
