/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that give or take booleans, which a graph holds as 0 or 1 in a uint8. */

#include <errno.h>

#include "tflite/operator.h"

#define ONE_HOT_AXIS 0

/* A comparison is true for some of these outcomes. */
enum outcome {
	IS_LESS = 1,
	IS_EQUAL = 2,
	IS_GREATER = 4,
};

static struct qnn_node *
is_zero(struct qnn_graph *graph, struct qnn_node *x)
{
	return qnn_build_binary(graph, QNN_BINARY_EQUAL, x, qnn_tflite_zero_like(graph, x));
}

static struct qnn_node *
build_compare(const struct qnn_tflite_op *op)
{
	struct qnn_graph *graph = op->graph;
	bool swap = op->variant & IS_GREATER;
	struct qnn_node *a = op->in[swap], *b = op->in[!swap], *less;

	if (op->variant == IS_EQUAL)
		return qnn_build_binary(graph, QNN_BINARY_EQUAL, a, b);
	less = qnn_build_binary(graph, QNN_BINARY_LESS, a, b);
	if ((op->variant & IS_EQUAL) == 0)
		return less;
	/* Not the negation of the opposite, which would be true for NaN. */
	return qnn_build_binary(graph, QNN_BINARY_MAX, less,
				qnn_build_binary(graph, QNN_BINARY_EQUAL, a, b));
}

static struct qnn_node *
build_not_equal(const struct qnn_tflite_op *op)
{
	return is_zero(op->graph,
		       qnn_build_binary(op->graph, QNN_BINARY_EQUAL, op->in[0], op->in[1]));
}

static struct qnn_node *
build_not(const struct qnn_tflite_op *op)
{
	return is_zero(op->graph, op->in[0]);
}

static struct qnn_node *
build_and_or(const struct qnn_tflite_op *op)
{
	return qnn_build_binary(op->graph, op->variant, op->in[0], op->in[1]);
}

/* A cast takes the stored value, also of a quantized tensor. */
static struct qnn_node *
build_cast(const struct qnn_tflite_op *op)
{
	struct qnn_node *x = qnn_build_relabel(op->graph, op->in[0], NULL);

	if (op->out.is_bool)
		return is_zero(op->graph, is_zero(op->graph, x));
	return qnn_build_convert(op->graph, x, op->out.type, NULL);
}

/* Among stored values, whatever their scales. */
static struct qnn_node *
choose(const struct qnn_tflite_op *op, struct qnn_node *condition, struct qnn_node *yes,
       struct qnn_node *no)
{
	yes = qnn_build_relabel(op->graph, yes, &op->out.quant);
	no = qnn_build_relabel(op->graph, no, &op->out.quant);
	return qnn_build_where(op->graph, condition, yes, no);
}

static struct qnn_node *
build_select(const struct qnn_tflite_op *op)
{
	struct qnn_node *condition = op->in[0];
	uint32_t rank = op->in[1]->shape.rank;
	bool is_first_version = op->variant;

	/* There, a vector chooses along the first axis instead of the last. */
	if (is_first_version && condition->shape.rank == 1 && rank > 1)
		condition = qnn_build_add_axes(op->graph, condition, 0, rank - 1);
	return choose(op, condition, op->in[1], op->in[2]);
}

static struct qnn_node *
build_one_hot(const struct qnn_tflite_op *op)
{
	struct qnn_graph *graph = op->graph;
	struct qnn_shape shape = op->in[0]->shape, classes = {0};
	uint32_t axis =
		qnn_build_axis(graph, qnn_fb_i32(op->options, ONE_HOT_AXIS, 0), shape.rank + 1);
	int64_t depth = qnn_tflite_ints_of(op, 1, 1).at[0];
	struct qnn_node *indices, *labels;

	qnn_tflite_insert_dim(graph, &shape, axis, 1);
	for (uint32_t i = axis; i < shape.rank; i++)
		qnn_tflite_insert_dim(graph, &classes, classes.rank, i == axis ? depth : 1);
	indices = qnn_build_reshape(graph, op->in[0], &shape);
	labels = qnn_build_convert(graph, qnn_build_sequence(graph, &classes, 0, 1),
				   op->in[0]->type, NULL);
	return choose(op, qnn_build_binary(graph, QNN_BINARY_EQUAL, indices, labels), op->in[2],
		      op->in[3]);
}

const struct qnn_tflite_rule qnn_tflite_logic_rules[TFLITE_OP_COUNT] = {
	[TFLITE_OP_EQUAL] = {build_compare, 2, .variant = IS_EQUAL},
	[TFLITE_OP_LESS] = {build_compare, 2, .variant = IS_LESS},
	[TFLITE_OP_LESS_EQUAL] = {build_compare, 2, .variant = IS_LESS | IS_EQUAL},
	[TFLITE_OP_GREATER] = {build_compare, 2, .variant = IS_GREATER},
	[TFLITE_OP_GREATER_EQUAL] = {build_compare, 2, .variant = IS_GREATER | IS_EQUAL},
	[TFLITE_OP_NOT_EQUAL] = {build_not_equal, .nb_inputs = 2},
	[TFLITE_OP_LOGICAL_NOT] = {build_not, .nb_inputs = 1},
	[TFLITE_OP_LOGICAL_AND] = {build_and_or, 2, .variant = QNN_BINARY_MIN},
	[TFLITE_OP_LOGICAL_OR] = {build_and_or, 2, .variant = QNN_BINARY_MAX},
	[TFLITE_OP_CAST] = {build_cast, .nb_inputs = 1},
	[TFLITE_OP_SELECT] = {build_select, 3, .variant = true},
	[TFLITE_OP_SELECT_V2] = {build_select, .nb_inputs = 3},
	[TFLITE_OP_ONE_HOT] = {build_one_hot, 4, .options = TFLITE_OPTIONS_ONE_HOT},
};
