/* SPDX-License-Identifier: BSD-3-Clause */

/* Parses JSON text with jansson, and picks values out of the result. */

#include "boosters/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "boosters/text.h"
#include "graph/check.h"
#include "graph/metadata.h"

/* More digits may overflow jansson's integers, so such a number gets a decimal point. */
#define MAX_INTEGER_DIGITS 18
/* "NaN" becomes "null", and nothing grows more than that. */
#define MAX_GROWTH(size) ((size) / 3)

/* A copy of the text that jansson accepts, and what parsing that will take. */
struct survey {
	char *text;
	size_t length;
	uint64_t cost;
	uint32_t depth, line;
};

static void
put(struct survey *survey, const char *text, size_t length)
{
	memcpy(survey->text + survey->length, text, length);
	survey->length += length;
}

static void
move(struct survey *survey, struct qnn_text *text, size_t length)
{
	put(survey, text->at, length);
	text->at += length;
	text->length -= length;
}

/* The length of the string that starts the text, with both quotes. */
static size_t
string_length(struct qnn_text text)
{
	size_t at = 1;

	while (at < text.length && text.at[at] != '"')
		at += text.at[at] == '\\' ? 2 : 1;
	return QNN_MIN(at + 1, text.length);
}

/* Copies the number that starts the text, without its sign. */
static void
survey_number(struct survey *survey, struct qnn_text *text)
{
	bool is_integer = true;
	size_t length = 0;

	for (; length < text->length; length++) {
		char next = text->at[length];

		if (next == '.' || next == 'e' || next == 'E')
			is_integer = false;
		else if ((next < '0' || next > '9') && next != '-' && next != '+')
			break;
	}
	move(survey, text, length);
	if (is_integer && length > MAX_INTEGER_DIGITS)
		put(survey, ".0", strlen(".0"));
}

static void
survey_token(struct survey *survey, struct qnn_text *text)
{
	char first = text->at[0];

	if (first >= '0' && first <= '9') {
		survey_number(survey, text);
		return;
	}
	if (first == 'N' && qnn_text_skip(text, "NaN")) {
		put(survey, "null", strlen("null"));
		return;
	}
	if (first == 'I' && qnn_text_skip(text, "Infinity")) {
		put(survey, "1e39", strlen("1e39"));
		return;
	}
	if (first == '[' || first == '{') {
		survey->depth++;
		survey->cost += QNN_JSON_CONTAINER_COST;
	} else if ((first == ']' || first == '}') && survey->depth > 0) {
		survey->depth--;
	} else if (first == ',' || first == '"') {
		survey->cost += QNN_JSON_VALUE_COST;
	}
	survey->line += first == '\n';
	move(survey, text, first == '"' ? string_length(*text) : 1);
}

json_t *
qnn_json_parse(struct qnn_graph *graph, const char *text, size_t size)
{
	struct qnn_text rest = qnn_text_of_file(text, size);
	struct survey survey = {
		.text = qnn_graph_alloc(graph, size + MAX_GROWTH(size) + 1, 1),
		.line = 1,
	};
	json_error_t error;
	json_t *root;

	while (rest.length > 0 && graph->status == 0 &&
	       QNN_VALID(graph, survey.depth <= QNN_MAX_JSON_DEPTH,
			 "line %u: the nesting is deeper than the limit of %d", survey.line,
			 QNN_MAX_JSON_DEPTH))
		survey_token(&survey, &rest);
	if (!qnn_graph_spend(graph, survey.cost))
		return NULL;
	root = json_loadb(survey.text, survey.length, 0, &error);
	if (root == NULL)
		qnn_graph_fail(graph,
			       json_error_code(&error) == json_error_out_of_memory ? -ENOMEM :
										     -EINVAL,
			       "line %d, column %d: %s", error.line, error.column, error.text);
	return root;
}

json_t *
qnn_json_member(struct qnn_graph *graph, const json_t *object, const char *key, json_type type)
{
	json_t *member = json_object_get(object, key);

	if (member == NULL)
		return qnn_graph_fail(graph, -EINVAL, "the key '%s' is missing", key);
	if (json_typeof(member) != type)
		return qnn_graph_fail(graph, -EINVAL, "'%s' holds the wrong kind of value", key);
	return member;
}

struct qnn_numbers
qnn_json_numbers(struct qnn_graph *graph, const json_t *object, const char *key)
{
	const json_t *list = json_object_get(object, key);
	struct qnn_numbers numbers = {.graph = graph, .key = key};

	if (list != NULL && !qnn_ubjson_unpack(list, &numbers)) {
		numbers.array = qnn_json_member(graph, object, key, JSON_ARRAY);
		numbers.count = json_array_size(numbers.array);
	}
	return numbers;
}

double
qnn_numbers_real(const struct qnn_numbers *numbers, size_t index)
{
	if (!QNN_VALID(numbers->graph, index < numbers->count, "'%s' has only %zu values",
		       numbers->key, numbers->count))
		return 0;
	if (numbers->array == NULL)
		return qnn_ubjson_element(numbers, index);

	const json_t *value = json_array_get(numbers->array, index);

	if (json_is_number(value))
		return json_number_value(value);
	if (json_is_null(value))
		return NAN;
	return QNN_VALID(numbers->graph, json_is_boolean(value),
			 "value %zu of '%s' is not a number", index, numbers->key) &&
	       json_is_true(value);
}

int32_t
qnn_numbers_integer(const struct qnn_numbers *numbers, size_t index)
{
	double value = qnn_numbers_real(numbers, index);

	if (!QNN_VALID(numbers->graph, fabs(value) <= INT32_MAX && value == (int32_t)value,
		       "value %zu of '%s' is %g, not an index", index, numbers->key, value))
		return 0;
	return (int32_t)value;
}

void
qnn_json_set_metadata(struct qnn_graph *graph, const char *key, const json_t *value)
{
	if (json_array_size(value) == 0 && json_object_size(value) == 0)
		return;

	char *text = json_dumps(value, 0);

	if (text == NULL)
		qnn_graph_fail(graph, -ENOMEM, "out of memory");
	else
		qnn_graph_set_metadata(graph, key, text, strlen(text));
	free(text);
}

const int64_t *
qnn_json_labels(struct qnn_graph *graph, const json_t *list, size_t count)
{
	int64_t *labels = json_array_size(list) == count ?
				  qnn_graph_alloc(graph, count, sizeof(*labels)) :
				  NULL;

	for (size_t i = 0; labels != NULL && i < count; i++) {
		const json_t *label = json_array_get(list, i);
		double real = json_number_value(label);

		if (json_is_integer(label))
			labels[i] = json_integer_value(label);
		else if (json_is_real(label) && fabs(real) < 0x1p63 && real == trunc(real))
			labels[i] = (int64_t)real;
		else
			return NULL;
	}
	return labels;
}
