/* SPDX-License-Identifier: BSD-3-Clause */

/* Prints errors, lines and tables, escaping whatever a model or a path brings into them. */

#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

#define LINE_SIZE 8192
#define ESCAPED_SIZE (LINE_SIZE * sizeof("\\xNN"))
#define MAX_COLUMNS 12
#define CELL_SIZE 1024

static char first_error[LINE_SIZE];
static atomic_bool has_failed;
static atomic_bool has_error;

bool
report_is_utf8(const char *text, size_t size)
{
	json_t *string = json_stringn(text, size);
	bool valid = string != NULL;

	json_decref(string);
	return valid;
}

static const char *
escape(const char *text, char escaped[ESCAPED_SIZE])
{
	const unsigned char *in = (const unsigned char *)text;
	bool utf8 = report_is_utf8(text, strlen(text)), in_c1 = false;
	char *out = escaped;

	for (size_t i = 0; in[i] != '\0' && i < LINE_SIZE; i++) {
		/* U+0080 to U+009F are control codes too. */
		bool starts_c1 = in[i] == 0xc2 && in[i + 1] < 0xa0;

		if (in[i] < ' ' || in[i] == 0x7f || starts_c1 || in_c1 || (in[i] > 0x7f && !utf8))
			out += sprintf(out, "\\x%02x", in[i]);
		else
			*out++ = text[i];
		in_c1 = starts_c1;
	}
	*out = '\0';
	return escaped;
}

__attribute__((format(printf, 1, 0))) static void
fail(const char *format, va_list arguments)
{
	char line[LINE_SIZE], escaped[ESCAPED_SIZE];

	vsnprintf(line, sizeof(line), format, arguments);
	if (!atomic_exchange(&has_failed, true))
		memcpy(first_error, line, sizeof(line));
	fprintf(stderr, "error: %s\n", escape(line, escaped));
}

void
report_error(const char *format, ...)
{
	va_list arguments;

	if (atomic_exchange(&has_error, true))
		return;
	va_start(arguments, format);
	fail(format, arguments);
	va_end(arguments);
}

void
report_finding(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fail(format, arguments);
	va_end(arguments);
}

const char *
report_first_error(void)
{
	return atomic_load(&has_failed) ? first_error : NULL;
}

void
report_line(const char *format, ...)
{
	char line[LINE_SIZE], escaped[ESCAPED_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	puts(escape(line, escaped));
}

json_t *
report_text(const char *text)
{
	json_t *string = json_string(text);
	char escaped[ESCAPED_SIZE];

	return string != NULL ? string : json_string(escape(text, escaped));
}

json_t *
report_number(double value)
{
	if (isnan(value))
		return json_string("nan");
	if (isinf(value))
		return json_string(value > 0 ? "inf" : "-inf");
	return json_real(value);
}

json_t *
report_integer(long double value)
{
	return value > INT64_MAX ? json_sprintf("%.0Lf", value) : json_integer((json_int_t)value);
}

json_t *
report_append(json_t *object, const char *key, json_t *item)
{
	if (json_object_get(object, key) == NULL)
		json_object_set_new(object, key, json_array());
	return json_array_append_new(json_object_get(object, key), item) == 0 ? item : NULL;
}

static const char *
format_cell(const json_t *value, char cell[CELL_SIZE])
{
	char escaped[ESCAPED_SIZE];
	double real = json_real_value(value);
	size_t length;

	if (json_is_string(value)) {
		snprintf(cell, CELL_SIZE, "%.*s", CELL_SIZE - 1,
			 escape(json_string_value(value), escaped));
	} else if (json_is_real(value)) {
		snprintf(cell, CELL_SIZE, "%g", real);
	} else {
		length = json_dumpb(value, cell, CELL_SIZE - 1, JSON_ENCODE_ANY);
		cell[length < CELL_SIZE ? length : 0] = '\0';
	}
	return cell;
}

/* Numbers go to the right of their column. */
static void
print_row(json_t *first, json_t *row, const int *widths)
{
	unsigned int column = 0;
	char cell[CELL_SIZE];
	const char *key;
	json_t *value;

	json_object_foreach(first, key, value) {
		int text_width = column + 1 < json_object_size(first) ? -widths[column] : 0;

		printf("  %*s", json_is_number(value) ? widths[column] : text_width,
		       row == NULL ? key : format_cell(json_object_get(row, key), cell));
		column++;
	}
	putchar('\n');
}

void
report_table(const json_t *rows)
{
	json_t *first = json_array_get(rows, 0), *row, *value;
	int widths[MAX_COLUMNS] = {0};
	unsigned int column = 0;
	char cell[CELL_SIZE];
	const char *key;
	size_t i;

	if (first == NULL)
		return;
	json_object_foreach(first, key, value) {
		size_t width = strlen(key);

		json_array_foreach(rows, i, row) {
			size_t length = strlen(format_cell(json_object_get(row, key), cell));

			width = length > width ? length : width;
		}
		widths[column++] = (int)width;
	}
	print_row(first, NULL, widths);
	json_array_foreach(rows, i, row)
		print_row(first, row, widths);
}

void *
checked_calloc(size_t count, size_t size)
{
	void *memory = calloc(count > 0 ? count : 1, size > 0 ? size : 1);

	if (memory == NULL)
		report_error("no memory for %zu items of %zu bytes", count, size);
	return memory;
}
