/* SPDX-License-Identifier: BSD-3-Clause */

/* Feeds libcsv a line at a time, since it counts no lines itself, and gathers each row's cells. */

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "csv_rows.h"

/* Without strictness, one stray quote would silently swallow the rows after it. */
#define PARSER_OPTIONS (CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL)
/* libcsv grows its buffer by this much at a time, which must not be slow for a huge cell. */
#define PARSER_BLOCK_SIZE (16 << 10)

void
csv_explain(char *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error, CSV_ERROR_SIZE, format, arguments);
	va_end(arguments);
}

void
csv_rows_open(struct csv_rows *rows, struct csv_text text, char *error)
{
	*rows = (struct csv_rows){.rest = text, .error = error};
	csv_init(&rows->parser, PARSER_OPTIONS);
	csv_set_delim(&rows->parser, text.delimiter);
	csv_set_blk_size(&rows->parser, PARSER_BLOCK_SIZE);
}

void
csv_rows_close(struct csv_rows *rows)
{
	csv_free(&rows->parser);
	free(rows->cells);
	free(rows->offsets);
}

/* Returns the array, moved if need be. Without memory, it stays as it was. */
static void *
make_room(struct csv_rows *rows, void *array, size_t *capacity, size_t needed)
{
	void *grown;

	if (needed <= *capacity)
		return array;
	grown = realloc(array, 2 * needed);
	if (grown == NULL) {
		rows->lacks_memory = true;
		return array;
	}
	*capacity = 2 * needed;
	return grown;
}

static void
add_cell(void *content, size_t length, void *context)
{
	struct csv_rows *rows = context;
	const unsigned char *text = content;

	/* libcsv keeps the spaces inside quotes. */
	for (; length > 0 && isspace(*text); length--)
		text++;
	while (length > 0 && isspace(text[length - 1]))
		length--;
	rows->cells =
		make_room(rows, rows->cells, &rows->cells_capacity, rows->cells_size + length + 1);
	rows->offsets = make_room(rows, rows->offsets, &rows->offsets_capacity,
				  (rows->nb_cells + 1) * sizeof(*rows->offsets));
	if (rows->lacks_memory)
		return;
	rows->offsets[rows->nb_cells++] = rows->cells_size;
	*(char *)mempcpy(rows->cells + rows->cells_size, text, length) = '\0';
	rows->cells_size += length + 1;
}

static void
end_row(int terminator, void *context)
{
	struct csv_rows *rows = context;

	(void)terminator;
	rows->is_complete = true;
}

/* The length of the first line with its ending, which is LF, CRLF or CR. */
static size_t
line_length(struct csv_text text)
{
	const char *next = text.start;

	while (next < text.end && *next != '\n' && *next != '\r')
		next++;
	if (next + 1 < text.end && next[0] == '\r' && next[1] == '\n')
		next++;
	return next - text.start + (next < text.end);
}

static bool
is_blank(const char *line, size_t length)
{
	while (length > 0 && isspace((unsigned char)line[length - 1]))
		length--;
	return length == 0;
}

int
csv_rows_next(struct csv_rows *rows)
{
	struct csv_text *rest = &rows->rest;
	bool is_started = false;

	rows->nb_cells = rows->cells_size = 0;
	rows->is_complete = false;
	while (!rows->is_complete && rest->start < rest->end && csv_error(&rows->parser) == 0) {
		size_t length = line_length(*rest);

		if (!is_started)
			rows->line = rest->line;
		is_started |= !is_blank(rest->start, length);
		csv_parse(&rows->parser, rest->start, length, add_cell, end_row, rows);
		rest->start += length;
		rest->line++;
	}
	if (!rows->is_complete && csv_error(&rows->parser) == 0)
		csv_fini(&rows->parser, add_cell, end_row, rows);

	if (csv_error(&rows->parser) == CSV_EPARSE)
		return CSV_FAIL(rows->error,
				"line %zu, column %zu: a quote is not closed, or stands inside "
				"a cell without being doubled",
				rows->line, rows->nb_cells + 1);
	if (csv_error(&rows->parser) != 0 || rows->lacks_memory)
		return CSV_FAIL(rows->error, "line %zu: out of memory", rows->line);
	return rows->is_complete;
}

size_t
csv_rows_filled_width(const struct csv_rows *rows)
{
	size_t width = rows->nb_cells;

	while (width > 0 && *csv_rows_cell(rows, width - 1) == '\0')
		width--;
	return width;
}
