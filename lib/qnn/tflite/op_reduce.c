/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that work along an axis: reductions, running sums, top-k and normalization. */

#include "tflite/operator.h"

/* The options of most of these operators have one field, which is their first. */
#define OPTION 0
#define CUMSUM_EXCLUSIVE 0
#define CUMSUM_REVERSE 1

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
	return qnn_tflite_to_output(call,
				    qnn_build_normalize(call->graph, qnn_tflite_real_input(call, 0),
							QNN_NORM_L2, 1e-6F));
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
read_cumsum(const struct tflite_call *call)
{
	struct qnn_node *x = call->inputs[0];
	const int64_t axis = qnn_tflite_ints_of(call, 1, 1).values[0];

	return qnn_build_cumsum(call->graph, x, qnn_build_axis(call->graph, axis, x->shape.rank),
				qnn_fb_u8(call->options, CUMSUM_EXCLUSIVE),
				qnn_fb_u8(call->options, CUMSUM_REVERSE));
}

static struct qnn_node *
read_top_k(const struct tflite_call *call)
{
	struct qnn_node *stored = qnn_build_relabel(call->graph, call->inputs[0], NULL), *values;

	qnn_tflite_set_output(call, 1,
			      qnn_build_top_k(call->graph, stored,
					      qnn_tflite_ints_of(call, 1, 1).values[0], false,
					      QDEV_IO_TYPE_INT32, &values));
	return qnn_build_relabel(call->graph, values, &call->out.quant);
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
	[TFLITE_OP_REDUCE_PROD] = {read_reduce, 2, TFLITE_OPTIONS_REDUCER,
				   .variant = QNN_REDUCE_PRODUCT},
	[TFLITE_OP_CUMSUM] = {read_cumsum, 2, .options = TFLITE_OPTIONS_CUMSUM},
	[TFLITE_OP_TOPK_V2] = {read_top_k, 2, .has_many_outputs = true},
};
