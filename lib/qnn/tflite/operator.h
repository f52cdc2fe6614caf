/* SPDX-License-Identifier: BSD-3-Clause */

/* One TFLite operator as its rule sees it, and what the rules share. Errors are sticky. */

#ifndef QNN_TFLITE_OPERATOR_H
#define QNN_TFLITE_OPERATOR_H

#include "graph/compose.h"
#include "tflite/schema.h"
#include "tflite/tensor.h"

struct qnn_tflite_op {
	struct qnn_graph *graph;
	struct qnn_tflite_tensors *tensors;
	int variant; /* From the rule. */
	struct qnn_fb_table options;
	uint32_t nb_inputs;
	struct qnn_node **in; /* Only those past the rule's nb_inputs may be NULL. */
	struct qnn_fb_vector outputs;
	struct qnn_tflite_tensor out; /* The first of them. */
};

/* For a rule's nb_inputs: one or more, of which none may be left out. */
#define QNN_TFLITE_ALL_INPUTS UINT32_MAX

/* How one kind of operator becomes nodes. */
struct qnn_tflite_rule {
	/* Returns the value of the first output. Called only while the graph is sound. */
	struct qnn_node *(*build)(const struct qnn_tflite_op *op);
	uint32_t nb_inputs; /* That it cannot do without. */
	enum tflite_options options;
	int variant; /* Tells apart the operators that share a function. */
	bool has_many_outputs;
};

extern const struct qnn_tflite_rule qnn_tflite_layer_rules[TFLITE_OP_COUNT];
extern const struct qnn_tflite_rule qnn_tflite_math_rules[TFLITE_OP_COUNT];
extern const struct qnn_tflite_rule qnn_tflite_logic_rules[TFLITE_OP_COUNT];
extern const struct qnn_tflite_rule qnn_tflite_shape_rules[TFLITE_OP_COUNT];
extern const struct qnn_tflite_rule qnn_tflite_move_rules[TFLITE_OP_COUNT];
extern const struct qnn_tflite_rule qnn_tflite_index_rules[TFLITE_OP_COUNT];

/* A short list of dimensions, axes or bounds. The longest has two entries for each axis. */
struct qnn_tflite_ints {
	uint32_t count;
	int64_t at[2 * QNN_MAX_RANK];
};

/* An optional input, or NULL. */
struct qnn_node *qnn_tflite_optional(const struct qnn_tflite_op *op, uint32_t input);

/* An input that has to be a constant of integers. */
const struct qnn_node *qnn_tflite_integer_input(const struct qnn_tflite_op *op, uint32_t input);

/* The values of such an input. These all fit an int32, so sums and products of two are safe. */
struct qnn_tflite_ints qnn_tflite_ints(const struct qnn_tflite_op *op, uint32_t input);
struct qnn_tflite_ints qnn_tflite_ints_of(const struct qnn_tflite_op *op, uint32_t input,
					  uint32_t count);
struct qnn_tflite_ints qnn_tflite_option_ints(const struct qnn_tflite_op *op, uint32_t field);

/* A bit for each of the axes, which may count from the end. */
uint32_t qnn_tflite_axes(struct qnn_graph *graph, const struct qnn_tflite_ints *axes,
			 uint32_t rank);

/* Inserts a dimension before an axis, which may be the rank. */
void qnn_tflite_insert_dim(struct qnn_graph *graph, struct qnn_shape *shape, uint32_t axis,
			   int64_t dim);

/* The fused activation in a field of the options. */
struct qnn_range qnn_tflite_activation(const struct qnn_tflite_op *op, uint32_t field);

/* Adds an arithmetic node whose result has the type and quantization of the output. */
struct qnn_node *qnn_tflite_compute(const struct qnn_tflite_op *op, struct qnn_node *node);

/* The real values of x in the type and quantization of the output. */
struct qnn_node *qnn_tflite_to_output(const struct qnn_tflite_op *op, struct qnn_node *x);

/* A scalar whose real value is 0, in the type and quantization of x. */
struct qnn_node *qnn_tflite_zero_like(struct qnn_graph *graph, const struct qnn_node *x);

/* A constant of int32 zeros, for the caller to fill through *values. */
struct qnn_node *qnn_tflite_new_ints(struct qnn_graph *graph, const struct qnn_shape *shape,
				     int32_t **values);

#endif /* QNN_TFLITE_OPERATOR_H */
