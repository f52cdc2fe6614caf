/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Universal Binary JSON, draft 12, which is XGBoost's default format. Each value starts with a
 * letter for its type, and numbers are big-endian.
 *
 * Nearly all of a model is arrays of one type. Such an array becomes a jansson string that holds a
 * struct packed_array, which costs nothing for each element.
 */

#include <math.h>
#include <string.h>

#include "boosters/json.h"
#include "graph/check.h"

#define NO_TYPE '\0'
#define NO_COUNT SIZE_MAX

struct packed_array {
	char nul; /* No other string may hold a NUL. */
	char type;
	size_t count;
	const uint8_t *bytes;
};

struct parser {
	struct qnn_graph *graph;
	const uint8_t *bytes;
	size_t size, at;
	const char *key; /* The last one read, for messages. */
};

static void *
fail(struct parser *parser, const char *problem)
{
	return qnn_graph_fail(parser->graph, -EINVAL, "byte %zu, after the key '%.60s': %s",
			      parser->at, parser->key, problem);
}

static const uint8_t *
take(struct parser *parser, size_t size)
{
	if (parser->graph->status != 0 || size > parser->size - parser->at)
		return fail(parser, "the file is cut short");
	parser->at += size;
	return parser->bytes + parser->at - size;
}

static char
take_letter(struct parser *parser)
{
	const uint8_t *letter = take(parser, 1);

	return (char)(letter != NULL ? *letter : 0);
}

static bool
skip_letter(struct parser *parser, char letter)
{
	bool is_next = parser->at < parser->size && parser->bytes[parser->at] == (uint8_t)letter;

	parser->at += is_next;
	return is_next;
}

/* 0 unless the type is a number's. */
static size_t
number_size(char type)
{
	switch (type) {
	case 'i':
	case 'U':
		return 1;
	case 'I':
		return 2;
	case 'l':
	case 'd':
		return 4;
	case 'L':
	case 'D':
		return 8;
	default:
		return 0;
	}
}

static bool
is_real(char type)
{
	return type == 'd' || type == 'D';
}

static int64_t
decode_integer(char type, const uint8_t *bytes)
{
	uint64_t bits = type != 'U' && bytes[0] > INT8_MAX ? UINT64_MAX : 0;

	for (size_t i = 0; i < number_size(type); i++)
		bits = bits << 8 | bytes[i];
	return (int64_t)bits;
}

static double
decode_real(char type, const uint8_t *bytes)
{
	union {
		int64_t integer;
		float single; /* The low half, as the CPU is little-endian. */
		double real;
	} bits = {.integer = decode_integer(type, bytes)};

	return type == 'd' ? bits.single : type == 'D' ? bits.real : (double)bits.integer;
}

/* A length or a count. Each thing counted takes at least a byte. */
static size_t
take_size(struct parser *parser)
{
	char type = take_letter(parser);
	const uint8_t *bytes = take(parser, number_size(type));

	if (bytes == NULL || number_size(type) == 0 || is_real(type)) {
		fail(parser, "a length is not an integer");
		return 0;
	}

	uint64_t size = decode_integer(type, bytes);

	if (size <= parser->size - parser->at)
		return size;
	fail(parser, "a length reaches past the end of the file");
	return 0;
}

static json_t *
take_text(struct parser *parser, size_t length)
{
	const char *text = (const char *)take(parser, length);
	json_t *string;

	if (text == NULL)
		return NULL;
	string = memchr(text, '\0', length) == NULL ? json_stringn(text, length) : NULL;
	return string != NULL ? string : fail(parser, "a string is not valid text");
}

static json_t *
take_number(struct parser *parser, char type)
{
	const uint8_t *bytes = take(parser, number_size(type));
	double real;

	if (bytes == NULL || number_size(type) == 0)
		return fail(parser, "a value has an unknown type");
	if (!is_real(type))
		return json_integer(decode_integer(type, bytes));
	real = decode_real(type, bytes);
	return isnan(real) ? json_null() :
			     json_real(isinf(real) ? copysign(QNN_JSON_INFINITY, real) : real);
}

static json_t *
take_packed_array(struct parser *parser, char type, size_t count)
{
	struct packed_array array;

	memset(&array, 0, sizeof(array));
	array.type = type;
	array.count = count;
	array.bytes = take(parser, count * number_size(type));
	if (count == 0)
		return json_array();
	return json_stringn_nocheck((const char *)&array, sizeof(array));
}

static json_t *take_value(struct parser *parser, char type, uint32_t depth);

static void
take_member(struct parser *parser, json_t *container, char type, uint32_t depth)
{
	json_t *key = json_is_object(container) ? take_text(parser, take_size(parser)) : NULL;
	json_t *value;
	int status;

	if (key != NULL)
		parser->key = qnn_graph_name(parser->graph, json_string_value(key),
					     json_string_length(key));
	if (type == NO_TYPE)
		type = take_letter(parser);
	value = take_value(parser, type, depth);
	status = key != NULL ? json_object_set_new(container, json_string_value(key), value) :
			       json_array_append_new(container, value);
	if (status != 0)
		qnn_graph_fail(parser->graph, -ENOMEM, "out of memory");
	json_decref(key);
}

/* A container may state one type for all members, and their count in place of a closing mark. */
static json_t *
take_container(struct parser *parser, bool is_object, uint32_t depth)
{
	char type = NO_TYPE;
	size_t count;
	json_t *container;

	if (skip_letter(parser, '$'))
		type = take_letter(parser);
	count = skip_letter(parser, '#') ? take_size(parser) : NO_COUNT;
	if (depth >= QNN_MAX_JSON_DEPTH)
		return fail(parser, "the nesting is deeper than the limit");
	if (type != NO_TYPE && count == NO_COUNT)
		return fail(parser, "a list has a type but no count");
	if (!is_object && number_size(type) != 0)
		return take_packed_array(parser, type, count);
	qnn_graph_spend(parser->graph, QNN_JSON_CONTAINER_COST);
	container = is_object ? json_object() : json_array();
	for (size_t i = 0; i < count && parser->graph->status == 0; i++) {
		if (count == NO_COUNT && skip_letter(parser, is_object ? '}' : ']'))
			break;
		take_member(parser, container, type, depth + 1);
	}
	return container;
}

static json_t *
take_value(struct parser *parser, char type, uint32_t depth)
{
	if (!qnn_graph_spend(parser->graph, QNN_JSON_VALUE_COST))
		return NULL;
	switch (type) {
	case '{':
	case '[':
		return take_container(parser, type == '{', depth);
	case 'S':
		return take_text(parser, take_size(parser));
	case 'C':
		return take_text(parser, 1);
	case 'T':
	case 'F':
		return json_boolean(type == 'T');
	case 'Z':
		return json_null();
	default:
		return take_number(parser, type);
	}
}

json_t *
qnn_ubjson_parse(struct qnn_graph *graph, const uint8_t *bytes, size_t size)
{
	struct parser parser = {.graph = graph, .bytes = bytes, .size = size, .key = ""};
	json_t *root = take_value(&parser, take_letter(&parser), 0);

	if (parser.at != size)
		fail(&parser, "more bytes follow the model");
	if (graph->status == 0)
		return root;
	json_decref(root);
	return NULL;
}

bool
qnn_ubjson_unpack(const json_t *value, struct qnn_numbers *numbers)
{
	struct packed_array array;

	if (json_string_length(value) != sizeof(array) || json_string_value(value)[0] != '\0')
		return false;
	memcpy(&array, json_string_value(value), sizeof(array));
	numbers->type = array.type;
	numbers->count = array.count;
	numbers->bytes = array.bytes;
	return true;
}

double
qnn_ubjson_element(const struct qnn_numbers *numbers, size_t index)
{
	return decode_real(numbers->type, numbers->bytes + index * number_size(numbers->type));
}
