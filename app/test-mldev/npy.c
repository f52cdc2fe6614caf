/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Parses and writes the header of an .npy file, and finds the elements after it.
 *
 * A file is the magic, two version bytes, the header's length (2 bytes in version 1, then 4),
 * the header and the data. The header is a Python literal:
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (8, 16), }
 */

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "npy.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE (sizeof(MAGIC) - 1)
#define LENGTH_OFFSET (MAGIC_SIZE + 2)
#define DATA_ALIGNMENT 64
#define WORD_SIZE 32

enum {
	HAS_DESCR = 1,
	HAS_ORDER = 2,
	HAS_SHAPE = 4,
	HAS_ALL = 7
};

struct parser {
	const uint8_t *next;
	const uint8_t *end;
	char *error;
};

static const char kind_letters[] = {
	[SCALAR_SIGNED] = 'i',
	[SCALAR_UNSIGNED] = 'u',
	[SCALAR_FLOAT] = 'f',
	[SCALAR_BFLOAT] = '\0',
};

__attribute__((format(printf, 2, 3))) static int
refuse(struct parser *parser, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(parser->error, NPY_ERROR_SIZE, format, arguments);
	va_end(arguments);
	return -1;
}

static int
malformed(struct parser *parser, const char *expected)
{
	return refuse(parser, "malformed .npy header: expected %s", expected);
}

static void
skip_spaces(struct parser *parser)
{
	while (parser->next < parser->end && isspace(*parser->next))
		parser->next++;
}

static bool
take(struct parser *parser, const char *token)
{
	size_t length = strlen(token);

	skip_spaces(parser);
	if ((size_t)(parser->end - parser->next) < length ||
	    memcmp(parser->next, token, length) != 0)
		return false;
	parser->next += length;
	return true;
}

static bool
take_string(struct parser *parser, char word[WORD_SIZE])
{
	const uint8_t *close;

	if (!take(parser, "'") && !take(parser, "\""))
		return false;
	close = memchr(parser->next, parser->next[-1], parser->end - parser->next);
	if (close == NULL || close - parser->next >= WORD_SIZE)
		return false;
	memcpy(word, parser->next, close - parser->next);
	word[close - parser->next] = '\0';
	parser->next = close + 1;
	return true;
}

static bool
take_number(struct parser *parser, uint64_t *number)
{
	const uint8_t *start;

	skip_spaces(parser);
	start = parser->next;
	for (*number = 0; parser->next < parser->end && isdigit(*parser->next); parser->next++) {
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, *parser->next - '0', number))
			return false;
	}
	if (parser->next == start)
		return false;
	take(parser, "L"); /* As Python 2 wrote it. */
	return true;
}

static bool
decode_type(const char *code, struct scalar_type *type)
{
	const char *letter;

	if (strcmp(code, "b1") == 0)
		code = "u1";
	if (strlen(code) != 2 || strchr("1248", code[1]) == NULL || strcmp(code, "f1") == 0)
		return false;
	letter = strchr(kind_letters, code[0]);
	if (letter == NULL)
		return false;
	type->kind = letter - kind_letters;
	type->size = code[1] - '0';
	return true;
}

static int
parse_descr(struct parser *parser, struct npy_array *array)
{
	char descr[WORD_SIZE];

	if (take(parser, "["))
		return refuse(parser, "expected an array of numbers, found one with named fields");
	if (!take_string(parser, descr))
		return malformed(parser, "a type after 'descr'");
	array->big_endian = descr[0] == '>';
	if (!decode_type(descr + strspn(descr, "<>|="), &array->type))
		return refuse(parser,
			      "expected integers or floats of up to 64 bits, found dtype '%s'",
			      descr);
	return 0;
}

static int
parse_order(struct parser *parser, struct npy_array *array)
{
	array->fortran_order = take(parser, "True");
	if (!array->fortran_order && !take(parser, "False"))
		return malformed(parser, "True or False after 'fortran_order'");
	return 0;
}

static int
parse_shape(struct parser *parser, struct npy_shape *shape)
{
	bool more = take(parser, "(");

	if (!more)
		return malformed(parser, "a tuple after 'shape'");
	for (shape->nb_dims = 0; !take(parser, ")"); more = take(parser, ",")) {
		if (shape->nb_dims == NPY_MAX_DIMS)
			return refuse(parser, "the array has over %d dimensions", NPY_MAX_DIMS);
		if (!more || !take_number(parser, &shape->dims[shape->nb_dims++]))
			return malformed(parser, "a dimension or ')'");
	}
	return 0;
}

static int
parse_entry(struct parser *parser, struct npy_array *array, unsigned int *found)
{
	char key[WORD_SIZE];

	if (!take_string(parser, key) || !take(parser, ":"))
		return malformed(parser, "a key");
	if (strcmp(key, "descr") == 0) {
		*found |= HAS_DESCR;
		return parse_descr(parser, array);
	}
	if (strcmp(key, "fortran_order") == 0) {
		*found |= HAS_ORDER;
		return parse_order(parser, array);
	}
	if (strcmp(key, "shape") == 0) {
		*found |= HAS_SHAPE;
		return parse_shape(parser, &array->shape);
	}
	return refuse(parser, "malformed .npy header: unknown key '%s'", key);
}

static int
parse_header(struct parser *parser, struct npy_array *array)
{
	bool more = take(parser, "{");
	unsigned int found = 0;

	if (!more)
		return malformed(parser, "'{'");
	for (; !take(parser, "}"); more = take(parser, ",")) {
		if (!more)
			return malformed(parser, "',' or '}'");
		if (parse_entry(parser, array, &found) < 0)
			return -1;
	}
	return found == HAS_ALL ? 0 : malformed(parser, "'descr', 'fortran_order' and 'shape'");
}

static int
locate_header(struct parser *parser, const uint8_t *file, size_t size)
{
	struct scalar_type length_type = {SCALAR_UNSIGNED, 4};
	size_t start, length;

	if (!npy_has_magic(file, size))
		return refuse(parser, "not a .npy file: it does not start with \\x93NUMPY");
	if (size < LENGTH_OFFSET + length_type.size)
		return refuse(parser, "the .npy header is cut short");
	if (file[MAGIC_SIZE] < 1 || file[MAGIC_SIZE] > 3)
		return refuse(parser, "expected .npy version 1 to 3, found %u", file[MAGIC_SIZE]);
	if (file[MAGIC_SIZE] == 1)
		length_type.size = 2;
	start = LENGTH_OFFSET + length_type.size;
	length = (size_t)scalar_read(length_type, file + LENGTH_OFFSET, false);
	if (length > size - start)
		return refuse(parser, "the .npy header is cut short");
	parser->next = file + start;
	parser->end = parser->next + length;
	return 0;
}

static int
locate_data(struct parser *parser, size_t available, struct npy_array *array)
{
	uint64_t needed = array->type.size;

	for (unsigned int d = 0; d < array->shape.nb_dims; d++) {
		if (__builtin_mul_overflow(needed, array->shape.dims[d], &needed))
			return refuse(parser, "the .npy shape is too large");
	}
	if (needed != available)
		return refuse(parser,
			      "the .npy header announces %" PRIu64 " bytes of data, found %zu",
			      needed, available);
	array->nb_elements = needed / array->type.size;
	array->data = parser->end;
	return 0;
}

bool
npy_has_magic(const uint8_t *file, size_t size)
{
	return size >= MAGIC_SIZE && memcmp(file, MAGIC, MAGIC_SIZE) == 0;
}

int
npy_parse(const uint8_t *file, size_t size, struct npy_array *array, char error[NPY_ERROR_SIZE])
{
	struct parser parser = {.error = error};

	*array = (struct npy_array){0};
	if (locate_header(&parser, file, size) < 0 || parse_header(&parser, array) < 0)
		return -1;
	return locate_data(&parser, file + size - parser.end, array);
}

static uint64_t
column_major_index(const struct npy_shape *shape, uint64_t index)
{
	uint64_t position = 0;

	for (unsigned int d = shape->nb_dims; d-- > 0; index /= shape->dims[d])
		position = position * shape->dims[d] + index % shape->dims[d];
	return position;
}

long double
npy_element(const struct npy_array *array, uint64_t index)
{
	if (array->fortran_order)
		index = column_major_index(&array->shape, index);
	return scalar_read(array->type, array->data + index * array->type.size, array->big_endian);
}

void
npy_write_header(FILE *file, struct scalar_type type, const struct npy_shape *shape)
{
	char text[DATA_ALIGNMENT + NPY_MAX_DIMS * sizeof("18446744073709551615, ")];
	int length, padded;

	length = sprintf(text, "{'descr': '<%c%u', 'fortran_order': False, 'shape': (",
			 kind_letters[type.kind], type.size);
	for (unsigned int d = 0; d < shape->nb_dims; d++)
		length += sprintf(text + length, "%" PRIu64 ", ", shape->dims[d]);
	length += sprintf(text + length, ")}");

	/* Spaces and a newline end the header where the data is aligned. */
	padded =
		((length + (int)LENGTH_OFFSET + 2) | (DATA_ALIGNMENT - 1)) - (int)LENGTH_OFFSET - 1;
	fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, padded & 0xff, padded >> 8, padded - 1, text);
}
