/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * JSON and UBJSON as the tree frameworks write them, read into jansson's values within the graph's
 * budget. Errors are sticky, as in graph.h.
 *
 * jansson holds only finite numbers. So NaN becomes null, and an infinity becomes a number too
 * large for float32.
 */

#ifndef QNN_BOOSTERS_JSON_H
#define QNN_BOOSTERS_JSON_H

#include <jansson.h>

#include "graph/graph.h"

#define QNN_MAX_JSON_DEPTH 32
#define QNN_JSON_INFINITY 1e39

/* Upper bounds on the bytes that jansson takes for a value, and on top of that for a container. */
#define QNN_JSON_VALUE_COST 64
#define QNN_JSON_CONTAINER_COST 256

/* The caller frees the result with json_decref(). The text may start with a byte order mark. */
json_t *qnn_json_parse(struct qnn_graph *graph, const char *text, size_t size);

/* The same. An array of one type stays in the file, and only qnn_json_numbers() can read it. */
json_t *qnn_ubjson_parse(struct qnn_graph *graph, const uint8_t *bytes, size_t size);

/* The member of an object. Fails the graph unless it is there and of that type. */
json_t *qnn_json_member(struct qnn_graph *graph, const json_t *object, const char *key,
			json_type type);

/* A list of numbers or truth values, in either format. */
struct qnn_numbers {
	struct qnn_graph *graph;
	const char *key;
	size_t count;
	const json_t *array; /* Or else: */
	const uint8_t *bytes;
	char type; /* UBJSON's letter. */
};

/* The list under a key of an object; empty if there is none. */
struct qnn_numbers qnn_json_numbers(struct qnn_graph *graph, const json_t *object, const char *key);

/* These fail the graph, and return 0, if there is no such element or it is of another kind. */
double qnn_numbers_real(const struct qnn_numbers *numbers, size_t index);
int32_t qnn_numbers_integer(const struct qnn_numbers *numbers, size_t index);

/* For qnn_json_numbers(): whether a value stands for a UBJSON array of one type, and its parts. */
bool qnn_ubjson_unpack(const json_t *value, struct qnn_numbers *numbers);
double qnn_ubjson_element(const struct qnn_numbers *numbers, size_t index);

/* Stores a list or an object, unless it is empty, in the model's metadata. */
void qnn_json_set_metadata(struct qnn_graph *graph, const char *key, const json_t *value);

/* The list as int64 labels, or NULL unless it holds just that many whole numbers. */
const int64_t *qnn_json_labels(struct qnn_graph *graph, const json_t *list, size_t count);

#endif /* QNN_BOOSTERS_JSON_H */
