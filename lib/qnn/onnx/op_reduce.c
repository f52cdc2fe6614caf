/* SPDX-License-Identifier: BSD-3-Clause */

/* Reductions, and softmax. */

#include <errno.h>
#include <float.h>

#include "onnx/operator.h"
#include "onnx/tensor.h"

/* They continue enum qnn_reduce. */
enum composed_reduce {
	REDUCE_L1 = QNN_REDUCE_ARGMIN + 1,
	REDUCE_L2,
	REDUCE_SUM_SQUARE,
	REDUCE_LOG_SUM,
	REDUCE_LOG_SUM_EXP,
	REDUCE_PRODUCT,
};

static struct qnn_node *
sum(struct qnn_graph *graph, struct qnn_node *x, uint32_t axes)
{
	return qnn_onnx_reduce(graph, QNN_REDUCE_SUM, x, axes);
}

static struct qnn_node *
log_sum_exp(struct qnn_graph *graph, struct qnn_node *x, uint32_t axes)
{
	struct qnn_node *max = qnn_onnx_reduce(graph, QNN_REDUCE_MAX, x, axes);

	/* A finite shift, so that a row of infinities does not turn into NaN. */
	max = qnn_onnx_clip(graph, max, -FLT_MAX, FLT_MAX);
	x = sum(graph, ONNX_UNARY(graph, EXP, ONNX_BINARY(graph, SUB, x, max)), axes);
	return ONNX_BINARY(graph, ADD, ONNX_UNARY(graph, LOG, x), max);
}

static struct qnn_node *
reduce(struct qnn_graph *graph, int kind, struct qnn_node *x, uint32_t axes)
{
	switch (kind) {
	case REDUCE_L1:
		return sum(graph, qnn_onnx_abs(graph, x), axes);
	case REDUCE_L2:
		return ONNX_UNARY(graph, SQRT, sum(graph, qnn_onnx_square(graph, x), axes));
	case REDUCE_SUM_SQUARE:
		return sum(graph, qnn_onnx_square(graph, x), axes);
	case REDUCE_LOG_SUM:
		return ONNX_UNARY(graph, LOG, sum(graph, x, axes));
	case REDUCE_LOG_SUM_EXP:
		return log_sum_exp(graph, x, axes);
	case REDUCE_PRODUCT:
		return qnn_build_product(graph, x, axes);
	default:
		return qnn_onnx_reduce(graph, kind, x, axes);
	}
}

/* For a result that still has the reduced axes. */
static struct qnn_node *
apply_keepdims(const struct onnx_call *call, struct qnn_node *x, uint32_t axes)
{
	return qnn_onnx_int(call, "keepdims", 1) != 0 ? x :
							qnn_build_drop_axes(call->graph, x, axes);
}

static struct qnn_node *
read_reduce(struct onnx_call *call)
{
	struct qnn_node *x = call->inputs[0];
	uint32_t axes = qnn_onnx_axes(call->graph, qnn_onnx_ints(call, "axes", 1), x->shape.rank);

	if (qnn_node_elements(x) == 0)
		return qnn_graph_fail(call->graph, -ENOTSUP, "its input is empty");
	if (axes == 0 && qnn_onnx_int(call, "noop_with_empty_axes", 0) == 0)
		axes = onnx_axis_run(0, x->shape.rank);
	return apply_keepdims(call, reduce(call->graph, call->variant, x, axes), axes);
}

static struct qnn_node *
read_global_pool(struct onnx_call *call)
{
	struct qnn_node *x = call->inputs[0];

	if (x->shape.rank < 2)
		return qnn_graph_fail(call->graph, -EINVAL, "its input has no channels");
	return qnn_onnx_reduce(call->graph, call->variant, x, onnx_axis_run(2, x->shape.rank));
}

static struct qnn_node *
read_arg_extreme(struct onnx_call *call)
{
	bool takes_last = qnn_onnx_int(call, "select_last_index", 0) != 0;
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];
	uint32_t axis = qnn_onnx_axis(call, 0, x->shape.rank);
	struct qnn_node *index = qnn_build_reduce(
		graph, call->variant, takes_last ? qnn_build_reverse(graph, x, 1U << axis) : x,
		1U << axis, true, QDEV_IO_TYPE_INT64, NULL);

	if (takes_last) {
		int64_t last = (int64_t)x->shape.dim[axis] - 1;

		index = ONNX_BINARY(graph, SUB,
				    qnn_build_sequence(graph, &(struct qnn_shape){0}, last, 0),
				    index);
	}
	return apply_keepdims(call, index, 1U << axis);
}

/* Before operator set 13, the axis and all that follow it made up one row. */
static struct qnn_node *
read_softmax(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];
	uint32_t last = x->shape.rank - 1;
	uint32_t axis = qnn_onnx_axis(call, call->opset < 13 ? 1 : -1, x->shape.rank);
	struct qnn_node *rows;

	if (call->opset < 13 && axis != last) {
		rows = ONNX_RESHAPE(graph, x, qnn_shape_span(&x->shape, 0, axis), -1);
		return qnn_build_reshape(graph, qnn_onnx_softmax(graph, rows, call->variant),
					 &x->shape);
	}
	rows = qnn_build_move_axis(graph, x, axis, last);
	return qnn_build_move_axis(graph, qnn_onnx_softmax(graph, rows, call->variant), last, axis);
}

const struct onnx_operator qnn_onnx_reduce_operators[] = {
	{"Softmax", read_softmax, 1, 0, false},
	{"LogSoftmax", read_softmax, 1, 0, true},
	{"GlobalAveragePool", read_global_pool, 1, 0, QNN_REDUCE_MEAN},
	{"GlobalMaxPool", read_global_pool, 1, 0, QNN_REDUCE_MAX},
	{"ArgMax", read_arg_extreme, 1, 0, QNN_REDUCE_ARGMAX},
	{"ArgMin", read_arg_extreme, 1, 0, QNN_REDUCE_ARGMIN},
	{"ReduceSum", read_reduce, 1, 0, QNN_REDUCE_SUM},
	{"ReduceMean", read_reduce, 1, 0, QNN_REDUCE_MEAN},
	{"ReduceMax", read_reduce, 1, 0, QNN_REDUCE_MAX},
	{"ReduceMin", read_reduce, 1, 0, QNN_REDUCE_MIN},
	{"ReduceL1", read_reduce, 1, ONNX_WIDENS, REDUCE_L1},
	{"ReduceL2", read_reduce, 1, ONNX_WIDENS, REDUCE_L2},
	{"ReduceSumSquare", read_reduce, 1, ONNX_WIDENS, REDUCE_SUM_SQUARE},
	{"ReduceLogSum", read_reduce, 1, ONNX_WIDENS, REDUCE_LOG_SUM},
	{"ReduceLogSumExp", read_reduce, 1, ONNX_WIDENS, REDUCE_LOG_SUM_EXP},
	{"ReduceProd", read_reduce, 1, ONNX_WIDENS, REDUCE_PRODUCT},
	{0},
};
