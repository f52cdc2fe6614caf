/* SPDX-License-Identifier: BSD-3-Clause */

/* Reductions, and the operators that normalize a row. */

#include "tflite/operator.h"

/* The options of each of these operators have one field, which is their first. */
#define OPTION 0

static struct qnn_node *
read_softmax(const struct tflite_call *call)
{
	struct qnn_node node = {.op = QNN_OP_SOFTMAX, QNN_INPUTS(call->inputs[0])};

	node.softmax.is_log = call->variant;
	node.softmax.beta = node.softmax.is_log ? 1 : qnn_fb_f32(call->options, OPTION);
	return qnn_tflite_compute(call, &node);
}

/* TFLite divides by at least 1e-6, so a row of nearly zeros stays small. */
static struct qnn_node *
read_l2_normalize(const struct tflite_call *call)
{
	struct qnn_graph *graph = call->graph;
	uint32_t axis = qnn_build_axis(graph, -1, call->inputs[0]->shape.rank);
	struct qnn_node *x = qnn_tflite_real_input(call, 0), *norm;

	norm = qnn_build_reduce(graph, QNN_REDUCE_SUM,
				qnn_build_binary(graph, QNN_BINARY_MUL, x, x), 1U << axis, true,
				QDEV_IO_TYPE_UNKNOWN, NULL);
	norm = qnn_build_with_scalar(graph, QNN_BINARY_MAX,
				     qnn_build_unary(graph, QNN_UNARY_SQRT, norm), 1e-6F);
	return qnn_tflite_to_output(call, qnn_build_binary(graph, QNN_BINARY_DIV, x, norm));
}

static struct qnn_node *
read_reduce(const struct tflite_call *call)
{
	struct qnn_node *x = call->inputs[0];
	struct tflite_ints list = qnn_tflite_ints(call, 1);
	uint32_t axes = x->shape.rank > 0 ? qnn_tflite_axes(call->graph, &list, x->shape.rank) : 0;

	if (call->variant == QNN_REDUCE_MAX || call->variant == QNN_REDUCE_MIN)
		x = qnn_build_relabel(call->graph, x, &call->out.quant);
	if (axes == 0)
		return qnn_tflite_to_output(call, x);
	return qnn_build_reduce(call->graph, call->variant, x, axes,
				qnn_fb_u8(call->options, OPTION), call->out.type,
				call->out.quant.count > 0 ? &call->out.quant : NULL);
}

static struct qnn_node *
read_arg_extreme(const struct tflite_call *call)
{
	struct tflite_ints axis = qnn_tflite_ints_of(call, 1, 1);
	uint32_t axes = qnn_tflite_axes(call->graph, &axis, call->inputs[0]->shape.rank);

	return qnn_build_reduce(call->graph, call->variant, call->inputs[0], axes, false,
				call->out.type, NULL);
}

static struct qnn_node *
read_product(const struct tflite_call *call)
{
	struct qnn_node *x = qnn_tflite_real_input(call, 0);
	struct tflite_ints list = qnn_tflite_ints(call, 1);
	uint32_t rank = call->inputs[0]->shape.rank;
	uint32_t axes = rank > 0 ? qnn_tflite_axes(call->graph, &list, rank) : 0;

	x = qnn_build_product(call->graph, x, axes);
	if (!qnn_fb_u8(call->options, OPTION))
		x = qnn_build_drop_axes(call->graph, x, axes);
	return qnn_tflite_to_output(call, x);
}

const struct tflite_operator qnn_tflite_reduce_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_SOFTMAX] = {read_softmax, 1, .options = TFLITE_OPTIONS_SOFTMAX},
	[TFLITE_OP_LOG_SOFTMAX] = {read_softmax, 1, .variant = true},
	[TFLITE_OP_L2_NORMALIZATION] = {read_l2_normalize, .nb_required = 1},
	[TFLITE_OP_MEAN] = {read_reduce, 2, TFLITE_OPTIONS_REDUCER, .variant = QNN_REDUCE_MEAN},
	[TFLITE_OP_SUM] = {read_reduce, 2, TFLITE_OPTIONS_REDUCER, .variant = QNN_REDUCE_SUM},
	[TFLITE_OP_REDUCE_MAX] = {read_reduce, 2, TFLITE_OPTIONS_REDUCER,
				  .variant = QNN_REDUCE_MAX},
	[TFLITE_OP_REDUCE_MIN] = {read_reduce, 2, TFLITE_OPTIONS_REDUCER,
				  .variant = QNN_REDUCE_MIN},
	[TFLITE_OP_REDUCE_ANY] = {read_reduce, 2, TFLITE_OPTIONS_REDUCER,
				  .variant = QNN_REDUCE_MAX},
	[TFLITE_OP_REDUCE_ALL] = {read_reduce, 2, TFLITE_OPTIONS_REDUCER,
				  .variant = QNN_REDUCE_MIN},
	[TFLITE_OP_ARG_MAX] = {read_arg_extreme, 2, .variant = QNN_REDUCE_ARGMAX},
	[TFLITE_OP_ARG_MIN] = {read_arg_extreme, 2, .variant = QNN_REDUCE_ARGMIN},
	[TFLITE_OP_REDUCE_PROD] = {read_product, 2, .options = TFLITE_OPTIONS_REDUCER},
};
