/* SPDX-License-Identifier: BSD-3-Clause */

/* Comparisons, booleans and casts. A boolean is 0 or 1 in a uint8. */

#include <errno.h>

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
	{"Where", read_where, 3, 0, 0},
	{0},
};
