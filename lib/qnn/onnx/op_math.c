/* SPDX-License-Identifier: BSD-3-Clause */

/* Elementwise arithmetic. */

#include "onnx/operator.h"

/* Before operator set 7, an attribute could say where the second operand's axes start. */
static struct qnn_node *
second_operand(const struct onnx_call *call)
{
	uint32_t rank = call->inputs[0]->shape.rank;
	struct qnn_node *b = call->inputs[1];
	uint32_t end;

	if (call->opset >= 7 || ONNX_ATTRIBUTE(call, "axis", INT) == NULL)
		return b;
	end = qnn_onnx_axis(call, 0, rank) + b->shape.rank;
	return qnn_build_add_axes(call->graph, b, 0, rank - QNN_MIN(end, rank));
}

static struct qnn_node *
read_binary(struct onnx_call *call)
{
	return qnn_build_binary(call->graph, call->variant, call->inputs[0], second_operand(call));
}

static struct qnn_node *
read_variadic(struct onnx_call *call)
{
	struct qnn_node *result = call->inputs[0];

	for (uint32_t i = 1; i < call->nb_inputs; i++) {
		if (call->inputs[i] != NULL)
			result = qnn_build_binary(call->graph, call->variant, result,
						  call->inputs[i]);
	}
	return result;
}

static struct qnn_node *
read_mean(struct onnx_call *call)
{
	return ONNX_WITH(call->graph, DIV, read_variadic(call), (float)call->nb_inputs);
}

static struct qnn_node *
read_unary(struct onnx_call *call)
{
	return qnn_build_unary(call->graph, call->variant, call->inputs[0]);
}

static struct qnn_node *
read_neg(struct onnx_call *call)
{
	return ONNX_WITH(call->graph, MUL, call->inputs[0], -1);
}

static struct qnn_node *
read_reciprocal(struct onnx_call *call)
{
	return qnn_build_reciprocal(call->graph, call->inputs[0]);
}

static struct qnn_node *
read_pow(struct onnx_call *call)
{
	return qnn_build_power(call->graph, call->inputs[0], second_operand(call));
}

static struct qnn_node *
read_mod(struct onnx_call *call)
{
	const bool truncates = qnn_onnx_int(call, "fmod", 0) != 0;

	return qnn_build_binary(call->graph,
				truncates ? QNN_BINARY_REMAINDER : QNN_BINARY_FLOOR_MOD,
				call->inputs[0], call->inputs[1]);
}

const struct onnx_operator qnn_onnx_math_operators[] = {
	{"Add", read_binary, 2, 0, QNN_BINARY_ADD},
	{"Sub", read_binary, 2, 0, QNN_BINARY_SUB},
	{"Mul", read_binary, 2, 0, QNN_BINARY_MUL},
	{"Div", read_binary, 2, 0, QNN_BINARY_DIV},
	{"Sum", read_variadic, 1, ONNX_WIDENS, QNN_BINARY_ADD},
	{"Max", read_variadic, 1, 0, QNN_BINARY_MAX},
	{"Min", read_variadic, 1, 0, QNN_BINARY_MIN},
	{"Mean", read_mean, 1, ONNX_WIDENS, QNN_BINARY_ADD},
	{"Exp", read_unary, 1, 0, QNN_UNARY_EXP},
	{"Log", read_unary, 1, 0, QNN_UNARY_LOG},
	{"Erf", read_unary, 1, 0, QNN_UNARY_ERF},
	{"Sqrt", read_unary, 1, 0, QNN_UNARY_SQRT},
	{"Sigmoid", read_unary, 1, 0, QNN_UNARY_SIGMOID},
	{"Tanh", read_unary, 1, 0, QNN_UNARY_TANH},
	{"HardSwish", read_unary, 1, 0, QNN_UNARY_HARD_SWISH},
	{"Softplus", read_unary, 1, 0, QNN_UNARY_SOFTPLUS},
	{"Abs", read_unary, 1, 0, QNN_UNARY_ABS},
	{"Sign", read_unary, 1, 0, QNN_UNARY_SIGN},
	{"Neg", read_neg, 1, 0, 0},
	{"Reciprocal", read_reciprocal, 1, 0, 0},
	{"Pow", read_pow, 2, ONNX_WIDENS, 0},
	{"Mod", read_mod, 2, 0, 0},
	{"Floor", read_unary, 1, 0, QNN_UNARY_FLOOR},
	{"Ceil", read_unary, 1, 0, QNN_UNARY_CEIL},
	{"Round", read_unary, 1, 0, QNN_UNARY_ROUND},
	{0},
};
