/* SPDX-License-Identifier: BSD-3-Clause */

/* Elementwise arithmetic. */

#include <math.h>

#include "onnx/operator.h"

enum rounding {
	ROUND_DOWN,
	ROUND_UP,
	ROUND_NEAREST
};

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
read_abs(struct onnx_call *call)
{
	return qnn_onnx_abs(call->graph, call->inputs[0]);
}

static struct qnn_node *
read_sign(struct onnx_call *call)
{
	return qnn_onnx_sign(call->graph, call->inputs[0]);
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
	return qnn_build_remainder(call->graph, call->inputs[0], call->inputs[1],
				   qnn_onnx_int(call, "fmod", 0) == 0);
}

/* For shape arithmetic. */
static struct qnn_node *
read_rounding(struct onnx_call *call)
{
	static double (*const functions[])(double) = {
		[ROUND_DOWN] = floor, [ROUND_UP] = ceil, [ROUND_NEAREST] = nearbyint};
	const struct qnn_node *x = qnn_onnx_constant_input(call, 0, "X");
	struct qnn_graph *graph = call->graph;
	double *values;

	values = x != NULL ? qnn_graph_alloc(graph, qnn_node_elements(x), sizeof(*values)) : NULL;
	if (values == NULL)
		return NULL;
	for (size_t i = 0; i < qnn_node_elements(x); i++)
		values[i] = functions[call->variant](qnn_constant_real(x, i));
	return qnn_build_convert(graph,
				 qnn_build_constant(graph, QDEV_IO_TYPE_FLOAT64, &x->shape, values),
				 x->type, NULL);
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
	{"Abs", read_abs, 1, 0, 0},
	{"Sign", read_sign, 1, 0, 0},
	{"Neg", read_neg, 1, 0, 0},
	{"Reciprocal", read_reciprocal, 1, 0, 0},
	{"Pow", read_pow, 2, ONNX_WIDENS, 0},
	{"Mod", read_mod, 2, 0, 0},
	{"Floor", read_rounding, 1, 0, ROUND_DOWN},
	{"Ceil", read_rounding, 1, 0, ROUND_UP},
	{"Round", read_rounding, 1, 0, ROUND_NEAREST},
	{0},
};
