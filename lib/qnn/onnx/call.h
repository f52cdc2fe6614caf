/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * One ONNX node on its way into the graph: its operands and attributes.
 *
 * Errors are sticky, as in graph.h. A getter that fails returns its default or an empty list.
 */

#ifndef QNN_ONNX_CALL_H
#define QNN_ONNX_CALL_H

#include "onnx/decode.h"

/* For a list that is only ever an attribute. */
#define ONNX_NO_INPUT UINT32_MAX

struct onnx_scope;

struct onnx_call {
	struct qnn_graph *graph;
	const Onnx__NodeProto *proto;
	const struct onnx_scope *scope; /* Whose names a subgraph of the node sees. */
	int64_t opset;			/* Of the default domain. */
	int variant;			/* From the operator's row. */
	uint32_t nb_inputs;
	struct qnn_node **inputs;  /* NULL where an optional one is left out. */
	struct qnn_node **outputs; /* As many as the node has, for those after the first. */
	bool is_text;		   /* The first output holds the indices of strings. */
};

struct onnx_ints {
	bool is_set;
	size_t count;
	const int64_t *values;
};

/* NULL if it is left out. */
struct qnn_node *qnn_onnx_input(const struct onnx_call *call, uint32_t index);

/* Stores an output after the first, if the node has that many. */
void qnn_onnx_set_output(const struct onnx_call *call, uint32_t index, struct qnn_node *node);

/* NULL if it is left out. Fails the graph unless it is a constant. */
struct qnn_node *qnn_onnx_constant_input(const struct onnx_call *call, uint32_t index,
					 const char *what);

/* NULL if it is left out. Fails the graph if it has another type. */
const Onnx__AttributeProto *qnn_onnx_attribute(const struct onnx_call *call, const char *name,
					       Onnx__AttributeProto__AttributeType type);

#define ONNX_ATTRIBUTE(call, name, type) \
	qnn_onnx_attribute(call, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__##type)

int64_t qnn_onnx_int(const struct onnx_call *call, const char *name, int64_t fallback);
float qnn_onnx_float(const struct onnx_call *call, const char *name, float fallback);

/* The attribute "axis", mapped to [0, rank). */
uint32_t qnn_onnx_axis(const struct onnx_call *call, int64_t fallback, uint32_t rank);

/* The position of a string in a list that ends with NULL. Fails the graph if it is not there. */
int qnn_onnx_match(struct qnn_graph *graph, const char *what, const ProtobufCBinaryData *text,
		   const char *const *choices);

/* The same for a string attribute, whose default is the first choice. */
int qnn_onnx_choice(const struct onnx_call *call, const char *name, const char *const *choices);

/* An attribute or, as later operator sets have it, a constant input. */
struct onnx_ints qnn_onnx_ints(const struct onnx_call *call, const char *name, uint32_t index);

/* A list of axes as a mask. */
uint32_t qnn_onnx_axes(struct qnn_graph *graph, struct onnx_ints axes, uint32_t rank);

/* A tensor attribute as a constant, or NULL if it is left out. */
struct qnn_node *qnn_onnx_tensor_attribute(const struct onnx_call *call, const char *name);

/* The list of floats, or the tensor "NAME_as_tensor", as a constant. NULL if there is neither. */
struct qnn_node *qnn_onnx_floats(const struct onnx_call *call, const char *name);

#endif /* QNN_ONNX_CALL_H */
