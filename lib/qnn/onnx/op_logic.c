/* SPDX-License-Identifier: BSD-3-Clause */

/* Comparisons, booleans and casts. A boolean is 0 or 1 in a uint8. */

#include <errno.h>
#include <math.h>

#include "onnx/operator.h"
#include "onnx/tensor.h"

/* Before operator set 7, an attribute could say where the second operand's axes start. */
static bool
broadcasts_as_numpy(const struct onnx_call *call)
{
	if (qnn_onnx_int(call, "axis", -1) != -1)
		qnn_graph_fail(call->graph, -ENOTSUP, "export with operator set 7 or later");
	return call->graph->status == 0;
}

static struct qnn_node *
read_and_or(struct onnx_call *call)
{
	if (!broadcasts_as_numpy(call))
		return NULL;
	return qnn_build_binary(call->graph, call->variant, call->inputs[0], call->inputs[1]);
}

static struct qnn_node *
read_compare(struct onnx_call *call)
{
	if (!broadcasts_as_numpy(call))
		return NULL;
	return qnn_build_compare(call->graph, call->variant, call->inputs[0], call->inputs[1]);
}

static struct qnn_node *
read_not(struct onnx_call *call)
{
	return qnn_build_not(call->graph, call->inputs[0]);
}

static struct qnn_node *
read_is_nan(struct onnx_call *call)
{
	return qnn_build_compare(call->graph, QNN_COMPARE_NOT_EQUAL, call->inputs[0],
				 call->inputs[0]);
}

static struct qnn_node *
read_is_inf(struct onnx_call *call)
{
	const bool below = qnn_onnx_int(call, "detect_negative", 1) != 0;
	const bool above = qnn_onnx_int(call, "detect_positive", 1) != 0;
	struct qnn_node *x = call->inputs[0];

	if (below && above)
		x = ONNX_UNARY(call->graph, ABS, x);
	/* Nothing equals a NaN. */
	return ONNX_WITH(call->graph, EQUAL, x, above ? INFINITY : below ? -INFINITY : NAN);
}

/* A negative index counts from the end. */
static struct qnn_node *
read_one_hot(struct onnx_call *call)
{
	const struct qnn_node *depth_input = qnn_onnx_constant_input(call, 1, "depth");
	struct qnn_node *indices = call->inputs[0], *values = call->inputs[2], *off_and_on[2];
	const uint32_t axis = qnn_onnx_axis(call, -1, indices->shape.rank + 1);
	struct qnn_graph *graph = call->graph;

	if (graph->status != 0)
		return NULL;
	if (qnn_node_elements(depth_input) != 1 || qnn_node_elements(values) != 2)
		return qnn_graph_fail(graph, -EINVAL, "it needs one depth and two values");

	const double depth = trunc(fmin(fmax(qnn_constant_real(depth_input, 0), 0), 0x1p32));

	values = qnn_build_flatten(graph, values);
	for (uint32_t i = 0; i < QNN_DIM(off_and_on); i++)
		off_and_on[i] = qnn_build_reshape(graph, qnn_build_slice(graph, values, 0, i, 1),
						  &(struct qnn_shape){0});
	if (indices->type != QDEV_IO_TYPE_INT32)
		indices = qnn_build_convert(graph, indices, QDEV_IO_TYPE_INT64, NULL);

	struct qnn_node *is_negative = ONNX_WITH(graph, LESS, indices, 0);

	indices =
		qnn_build_where(graph, is_negative, ONNX_WITH(graph, ADD, indices, depth), indices);
	return qnn_build_one_hot(graph, indices, (int64_t)depth, axis, off_and_on[1],
				 off_and_on[0]);
}

static struct qnn_node *
read_where(struct onnx_call *call)
{
	return qnn_build_where(call->graph, call->inputs[0], call->inputs[1], call->inputs[2]);
}

static struct qnn_node *
cast(struct onnx_call *call, enum qdev_io_type type)
{
	struct qnn_node *x = call->inputs[0];

	if (x->type == type)
		return x;
	if (type == QDEV_IO_TYPE_FP8_E4M3 || type == QDEV_IO_TYPE_FP8_E5M2)
		return qnn_graph_fail(call->graph, -ENOTSUP, "a cast to float8 is not supported");
	return qnn_build_convert(call->graph, qnn_onnx_plain(call->graph, x), type, NULL);
}

static struct qnn_node *
read_cast(struct onnx_call *call)
{
	int64_t to = qnn_onnx_int(call, "to", 0);
	struct qnn_graph *graph = call->graph;

	if ((to == ONNX_STRING) != call->is_text)
		return qnn_graph_fail(graph, -ENOTSUP,
				      "a cast to or from strings is not supported");
	if (to == ONNX_BOOL)
		return qnn_build_to_bool(graph, qnn_onnx_plain(graph, call->inputs[0]));
	return cast(call, qnn_onnx_type(graph, to));
}

static struct qnn_node *
read_cast_like(struct onnx_call *call)
{
	enum qdev_io_type type = call->inputs[1]->type;

	if (type == QDEV_IO_TYPE_UINT8 && call->inputs[0]->type != type)
		return qnn_graph_fail(call->graph, -ENOTSUP, "use Cast for bool and uint8");
	return cast(call, type);
}

const struct onnx_operator qnn_onnx_logic_operators[] = {
	{"Cast", read_cast, 1, ONNX_MOVES, 0},
	{"CastLike", read_cast_like, 2, 0, 0},
	{"Equal", read_compare, 2, 0, QNN_COMPARE_EQUAL},
	{"Less", read_compare, 2, 0, QNN_COMPARE_LESS},
	{"Greater", read_compare, 2, 0, QNN_COMPARE_GREATER},
	{"LessOrEqual", read_compare, 2, 0, QNN_COMPARE_LESS_EQUAL},
	{"GreaterOrEqual", read_compare, 2, 0, QNN_COMPARE_GREATER_EQUAL},
	{"And", read_and_or, 2, 0, QNN_BINARY_MIN},
	{"Or", read_and_or, 2, 0, QNN_BINARY_MAX},
	{"Xor", read_compare, 2, 0, QNN_COMPARE_NOT_EQUAL},
	{"Not", read_not, 1, 0, 0},
	{"IsNaN", read_is_nan, 1, 0, 0},
	{"IsInf", read_is_inf, 1, 0, 0},
	{"OneHot", read_one_hot, 3, 0, 0},
	{"Where", read_where, 3, 0, 0},
	{0},
};
