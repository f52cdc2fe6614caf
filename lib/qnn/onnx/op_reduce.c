/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that work along an axis: reductions, running sums, top-k and softmax. */

#include <errno.h>
#include <float.h>

#include "onnx/operator.h"
#include "onnx/tensor.h"

/* They continue enum qnn_reduce. */
enum composed_reduce {
	REDUCE_L1 = QNN_REDUCE_COUNT,
	REDUCE_SUM_SQUARE,
	REDUCE_LOG_SUM,
	REDUCE_LOG_SUM_EXP,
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
	const double largest = x->type == QDEV_IO_TYPE_FLOAT64 ? DBL_MAX : FLT_MAX;

	/* A finite shift, so that a row of infinities does not turn into NaN. */
	max = ONNX_WITH(graph, MIN, ONNX_WITH(graph, MAX, max, -largest), largest);
	x = ONNX_BINARY(graph, SUB, x, max);

	struct qnn_node *exps = ONNX_UNARY(graph, EXP, x), *total = sum(graph, exps, axes);
	struct qnn_node *lesser = qnn_build_where(graph, ONNX_WITH(graph, LESS, x, 0), exps,
						  qnn_build_like(graph, x, 0));
	/*
	 * The largest element adds 1 to the total. If the others are tiny, that sum loses their
	 * digits, so log(1 + rest) is computed as softplus(log(rest)).
	 */
	struct qnn_node *near_one =
		ONNX_UNARY(graph, SOFTPLUS, ONNX_UNARY(graph, LOG, sum(graph, lesser, axes)));
	struct qnn_node *is_near_one = ONNX_WITH(
		graph, LESS, ONNX_UNARY(graph, ABS, ONNX_WITH(graph, SUB, total, 1)), 0.5);

	return ONNX_BINARY(
		graph, ADD,
		qnn_build_where(graph, is_near_one, near_one, ONNX_UNARY(graph, LOG, total)), max);
}

static struct qnn_node *
reduce(struct qnn_graph *graph, int kind, struct qnn_node *x, uint32_t axes)
{
	switch (kind) {
	case REDUCE_L1:
		return sum(graph, ONNX_UNARY(graph, ABS, x), axes);
	case QNN_REDUCE_L2:
		return axes != 0 ? qnn_onnx_reduce(graph, kind, x, axes) :
				   ONNX_UNARY(graph, ABS, x);
	case REDUCE_SUM_SQUARE:
		return sum(graph, qnn_onnx_square(graph, x), axes);
	case REDUCE_LOG_SUM:
		return ONNX_UNARY(graph, LOG, sum(graph, x, axes));
	case REDUCE_LOG_SUM_EXP:
		return log_sum_exp(graph, x, axes);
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

static struct qnn_node *
read_top_k(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0], *values, *indices;
	const uint32_t axis = qnn_onnx_axis(call, -1, x->shape.rank), last = x->shape.rank - 1;
	const struct qnn_node *count = qnn_onnx_constant_input(call, 1, "K");
	int64_t k = qnn_onnx_int(call, "k", -1);

	if (count != NULL && qnn_node_is_integer(count) && qnn_node_elements(count) == 1)
		k = qnn_constant_integer(count, 0);
	indices =
		qnn_build_top_k(graph, qnn_build_move_axis(graph, x, axis, last), k,
				qnn_onnx_int(call, "largest", 1) == 0, QDEV_IO_TYPE_INT64, &values);
	qnn_onnx_set_output(call, 1, qnn_build_move_axis(graph, indices, last, axis));
	return qnn_build_move_axis(graph, values, last, axis);
}

static struct qnn_node *
read_cumsum(struct onnx_call *call)
{
	const struct qnn_node *axis = qnn_onnx_constant_input(call, 1, "axis");
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];

	if (axis == NULL || !qnn_node_is_integer(axis) || qnn_node_elements(axis) != 1)
		return qnn_graph_fail(graph, -EINVAL, "its axis must be one integer");
	return qnn_build_cumsum(
		graph, x, qnn_build_axis(graph, qnn_constant_integer(axis, 0), x->shape.rank),
		qnn_onnx_int(call, "exclusive", 0) != 0, qnn_onnx_int(call, "reverse", 0) != 0);
}

enum row_function {
	SOFTMAX,
	LOG_SOFTMAX,
	HARDMAX,
};

static struct qnn_node *
apply_to_rows(struct qnn_graph *graph, enum row_function function, struct qnn_node *x)
{
	if (x == NULL || function != HARDMAX)
		return qnn_onnx_softmax(graph, x, function == LOG_SOFTMAX);

	const uint32_t last = x->shape.rank - 1;
	struct qnn_node *best = qnn_build_reduce(graph, QNN_REDUCE_ARGMAX, x, 1U << last, false,
						 QDEV_IO_TYPE_INT32, NULL);

	return qnn_build_one_hot(graph, best, x->shape.dim[last], last, qnn_build_like(graph, x, 1),
				 qnn_build_like(graph, x, 0));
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
		return qnn_build_reshape(graph, apply_to_rows(graph, call->variant, rows),
					 &x->shape);
	}
	rows = qnn_build_move_axis(graph, x, axis, last);
	return qnn_build_move_axis(graph, apply_to_rows(graph, call->variant, rows), last, axis);
}

const struct onnx_operator qnn_onnx_reduce_operators[] = {
	{"Softmax", read_softmax, 1, 0, SOFTMAX},
	{"LogSoftmax", read_softmax, 1, 0, LOG_SOFTMAX},
	{"Hardmax", read_softmax, 1, 0, HARDMAX},
	{"TopK", read_top_k, 1, 0, 0},
	{"CumSum", read_cumsum, 2, 0, 0},
	{"GlobalAveragePool", read_global_pool, 1, 0, QNN_REDUCE_MEAN},
	{"GlobalMaxPool", read_global_pool, 1, 0, QNN_REDUCE_MAX},
	{"ArgMax", read_arg_extreme, 1, 0, QNN_REDUCE_ARGMAX},
	{"ArgMin", read_arg_extreme, 1, 0, QNN_REDUCE_ARGMIN},
	{"ReduceSum", read_reduce, 1, 0, QNN_REDUCE_SUM},
	{"ReduceMean", read_reduce, 1, 0, QNN_REDUCE_MEAN},
	{"ReduceMax", read_reduce, 1, 0, QNN_REDUCE_MAX},
	{"ReduceMin", read_reduce, 1, 0, QNN_REDUCE_MIN},
	{"ReduceL1", read_reduce, 1, ONNX_WIDENS, REDUCE_L1},
	{"ReduceL2", read_reduce, 1, 0, QNN_REDUCE_L2},
	{"ReduceSumSquare", read_reduce, 1, ONNX_WIDENS, REDUCE_SUM_SQUARE},
	{"ReduceLogSum", read_reduce, 1, ONNX_WIDENS, REDUCE_LOG_SUM},
	{"ReduceLogSumExp", read_reduce, 1, ONNX_WIDENS, REDUCE_LOG_SUM_EXP},
	{"ReduceProd", read_reduce, 1, 0, QNN_REDUCE_PRODUCT},
	{0},
};
