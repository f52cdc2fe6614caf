/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * One TFLite operator on its way into the graph: its operands, options and results.
 *
 * Errors are sticky, as in graph.h.
 */

#ifndef QNN_TFLITE_CALL_H
#define QNN_TFLITE_CALL_H

#include "graph/compose.h"
#include "graph/compose_math.h"
#include "tflite/schema.h"
#include "tflite/subgraph.h"

struct tflite_call {
	struct qnn_graph *graph;
	struct tflite_tensors *tensors;
	int variant; /* From the operator's row. */
	const struct tflite_subgraph *subgraph;
	struct qnn_fb_table table; /* The operator's own. */
	struct qnn_fb_table options;
	uint32_t nb_inputs;
	struct qnn_node **inputs; /* NULL where an optional one is left out. */
	struct qnn_fb_vector outputs;
	struct tflite_tensor out; /* The first of them. */
};

/* A short list of dimensions, axes or bounds. The longest has two entries for each axis. */
struct tflite_ints {
	uint32_t count;
	int64_t values[2 * QNN_MAX_RANK];
};

/* An optional input, or NULL. */
struct qnn_node *qnn_tflite_input(const struct tflite_call *call, uint32_t input);

/* Gives an output after the first its value. */
void qnn_tflite_set_output(const struct tflite_call *call, uint32_t index, struct qnn_node *node);

/* An input in float32 if it is quantized, for operators that take several nodes. */
struct qnn_node *qnn_tflite_real_input(const struct tflite_call *call, uint32_t input);

/* An input that has to be a constant of integers. */
const struct qnn_node *qnn_tflite_integer_input(const struct tflite_call *call, uint32_t input);

/* The values of such an input. These all fit an int32, so sums and products of two are safe. */
struct tflite_ints qnn_tflite_ints(const struct tflite_call *call, uint32_t input);
struct tflite_ints qnn_tflite_ints_of(const struct tflite_call *call, uint32_t input,
				      uint32_t count);
struct tflite_ints qnn_tflite_option_ints(const struct tflite_call *call, uint32_t field);

/* A bit for each of the axes, which may count from the end. */
uint32_t qnn_tflite_axes(struct qnn_graph *graph, const struct tflite_ints *axes, uint32_t rank);

/* Inserts a dimension before an axis, which may be the rank. */
void qnn_tflite_insert_dim(struct qnn_graph *graph, struct qnn_shape *shape, uint32_t axis,
			   int64_t dim);

/* The fused activation in a field of the options. */
struct qnn_range qnn_tflite_activation(const struct tflite_call *call, uint32_t field);

/* Adds an arithmetic node whose result has the type and quantization of the output. */
struct qnn_node *qnn_tflite_compute(const struct tflite_call *call, struct qnn_node *node);

/* The real values of x in the type and quantization of the output. */
struct qnn_node *qnn_tflite_to_output(const struct tflite_call *call, struct qnn_node *x);

/* A constant of int32 zeros, for the caller to fill through *values. */
struct qnn_node *qnn_tflite_new_ints(struct qnn_graph *graph, const struct qnn_shape *shape,
				     int32_t **values);

#endif /* QNN_TFLITE_CALL_H */
