/* SPDX-License-Identifier: BSD-3-Clause */

/* Comparisons, booleans and casts. A boolean is 0 or 1 in a uint8. */

#include <errno.h>

#include "onnx/operator.h"
#include "onnx/tensor.h"

enum comparison {
	SWAPPED = 1,
	OR_EQUAL = 2
};

static struct qnn_node *
negate(struct qnn_graph *graph, struct qnn_node *x)
{
	return ONNX_WITH(graph, EQUAL, x, 0);
}

static struct qnn_node *
read_binary(struct onnx_call *call)
{
	if (qnn_onnx_int(call, "axis", -1) != -1)
		return qnn_graph_fail(call->graph, -ENOTSUP, "export with operator set 7 or later");
	return qnn_build_binary(call->graph, call->variant, call->inputs[0], call->inputs[1]);
}

/* "Or equal" is not the negation of the other order, because of NaN. */
static struct qnn_node *
read_order(struct onnx_call *call)
{
	bool is_swapped = (call->variant & SWAPPED) != 0;
	struct qnn_node *operands[] = {call->inputs[is_swapped], call->inputs[!is_swapped]};
	struct onnx_call ordered = *call;
	struct qnn_node *less;

	ordered.inputs = operands;
	ordered.variant = QNN_BINARY_LESS;
	less = read_binary(&ordered);
	if ((call->variant & OR_EQUAL) == 0)
		return less;
	ordered.variant = QNN_BINARY_EQUAL;
	return ONNX_BINARY(call->graph, MAX, less, read_binary(&ordered));
}

static struct qnn_node *
read_not(struct onnx_call *call)
{
	return negate(call->graph, call->inputs[0]);
}

static struct qnn_node *
read_xor(struct onnx_call *call)
{
	return negate(call->graph, read_binary(call));
}

static struct qnn_node *
read_is_nan(struct onnx_call *call)
{
	return negate(call->graph,
		      ONNX_BINARY(call->graph, EQUAL, call->inputs[0], call->inputs[0]));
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
		return negate(graph, negate(graph, qnn_onnx_plain(graph, call->inputs[0])));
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
	{"Equal", read_binary, 2, 0, QNN_BINARY_EQUAL},
	{"Less", read_order, 2, 0, 0},
	{"Greater", read_order, 2, 0, SWAPPED},
	{"LessOrEqual", read_order, 2, 0, OR_EQUAL},
	{"GreaterOrEqual", read_order, 2, 0, SWAPPED | OR_EQUAL},
	{"And", read_binary, 2, 0, QNN_BINARY_MIN},
	{"Or", read_binary, 2, 0, QNN_BINARY_MAX},
	{"Xor", read_xor, 2, 0, QNN_BINARY_EQUAL},
	{"Not", read_not, 1, 0, 0},
	{"IsNaN", read_is_nan, 1, 0, 0},
	{"Where", read_where, 3, 0, 0},
	{0},
};
