/* SPDX-License-Identifier: BSD-3-Clause */

/* Activations and elementwise arithmetic. */

#include <errno.h>
#include <math.h>

#include "tflite/operator.h"

/* The options of each of these operators have one field that matters, which is their first. */
#define OPTION 0

enum clip {
	CLIP_RELU,
	CLIP_RELU6,
	CLIP_MINUS_ONE_TO_ONE,
	CLIP_ZERO_TO_ONE,
};

static const struct qnn_range clips[] = {
	[CLIP_RELU] = {true, 0, INFINITY},
	[CLIP_RELU6] = {true, 0, 6},
	[CLIP_MINUS_ONE_TO_ONE] = {true, -1, 1},
	[CLIP_ZERO_TO_ONE] = {true, 0, 1},
};

static struct qnn_node *
compute_binary(const struct tflite_call *call, enum qnn_binary kind, struct qnn_node *a,
	       struct qnn_node *b)
{
	struct qnn_node node = {.op = QNN_OP_BINARY, QNN_INPUTS(a, b), .binary = kind};

	if (call->graph->status == 0 && a->type != b->type)
		return qnn_graph_fail(call->graph, -EINVAL, "one input is %s and the other %s",
				      qdev_io_type_name(a->type), qdev_io_type_name(b->type));
	node.range = qnn_tflite_activation(call, OPTION);
	return qnn_tflite_compute(call, &node);
}

static struct qnn_node *
read_unary(const struct tflite_call *call)
{
	struct qnn_node node = {.op = QNN_OP_UNARY, QNN_INPUTS(call->inputs[0])};

	node.unary.kind = call->variant;
	node.unary.alpha = call->variant == QNN_UNARY_ELU ? 1 : qnn_fb_f32(call->options, OPTION);
	return qnn_tflite_compute(call, &node);
}

static struct qnn_node *
read_clip(const struct tflite_call *call)
{
	struct qnn_node node = {.op = QNN_OP_UNARY, QNN_INPUTS(call->inputs[0])};

	node.range = clips[call->variant];
	return qnn_tflite_compute(call, &node);
}

/* One of the two terms is always zero, so a quantized result is rounded once, as in TFLite. */
static struct qnn_node *
read_prelu(const struct tflite_call *call)
{
	struct qnn_node below = {.op = QNN_OP_UNARY, QNN_INPUTS(call->inputs[0])};
	struct qnn_node *scaled;

	if (call->inputs[0]->type == QDEV_IO_TYPE_FLOAT32)
		return compute_binary(call, QNN_BINARY_LEAKY, call->inputs[0], call->inputs[1]);
	below.range = (struct qnn_range){true, -INFINITY, 0};
	scaled = compute_binary(call, QNN_BINARY_MUL, qnn_graph_add(call->graph, &below),
				call->inputs[1]);
	return compute_binary(call, QNN_BINARY_ADD, read_clip(call), scaled);
}

static struct qnn_node *
read_gelu(const struct tflite_call *call)
{
	struct qnn_node node = {.op = QNN_OP_UNARY, QNN_INPUTS(call->inputs[0])};

	node.unary.kind = qnn_fb_u8(call->options, OPTION) ? QNN_UNARY_GELU_TANH : QNN_UNARY_GELU;
	return qnn_tflite_compute(call, &node);
}

static struct qnn_node *
read_negate(const struct tflite_call *call)
{
	return qnn_tflite_to_output(call,
				    qnn_build_with_scalar(call->graph, QNN_BINARY_MUL,
							  qnn_tflite_real_input(call, 0), -1));
}

static struct qnn_node *
read_square(const struct tflite_call *call)
{
	struct qnn_node *x = qnn_tflite_real_input(call, 0);

	return qnn_tflite_to_output(call, qnn_build_binary(call->graph, QNN_BINARY_MUL, x, x));
}

static struct qnn_node *
read_power(const struct tflite_call *call)
{
	struct qnn_node *x = qnn_tflite_real_input(call, 0);

	return qnn_tflite_to_output(
		call, qnn_build_power(call->graph, x, qnn_tflite_real_input(call, 1)));
}

static struct qnn_node *
read_binary(const struct tflite_call *call)
{
	return compute_binary(call, call->variant, call->inputs[0], call->inputs[1]);
}

/* MAXIMUM and MINIMUM choose among stored values, whatever their scales. */
static struct qnn_node *
read_extreme(const struct tflite_call *call)
{
	struct qnn_node *a = qnn_build_relabel(call->graph, call->inputs[0], &call->out.quant);
	struct qnn_node *b = qnn_build_relabel(call->graph, call->inputs[1], &call->out.quant);

	return compute_binary(call, call->variant, a, b);
}

static struct qnn_node *
read_add_n(const struct tflite_call *call)
{
	struct qnn_node *sum = call->inputs[0];

	for (uint32_t i = 1; i < call->nb_inputs; i++)
		sum = compute_binary(call, QNN_BINARY_ADD, sum, call->inputs[i]);
	return sum;
}

const struct tflite_operator qnn_tflite_math_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_RELU] = {read_clip, 1, .variant = CLIP_RELU},
	[TFLITE_OP_RELU6] = {read_clip, 1, .variant = CLIP_RELU6},
	[TFLITE_OP_RELU_N1_TO_1] = {read_clip, 1, .variant = CLIP_MINUS_ONE_TO_ONE},
	[TFLITE_OP_RELU_0_TO_1] = {read_clip, 1, .variant = CLIP_ZERO_TO_ONE},
	[TFLITE_OP_PRELU] = {read_prelu, 2, .variant = CLIP_RELU},
	[TFLITE_OP_LEAKY_RELU] = {read_unary, 1, TFLITE_OPTIONS_LEAKY_RELU,
				  .variant = QNN_UNARY_LEAKY_RELU},
	[TFLITE_OP_ELU] = {read_unary, 1, .variant = QNN_UNARY_ELU},
	[TFLITE_OP_HARD_SWISH] = {read_unary, 1, .variant = QNN_UNARY_HARD_SWISH},
	[TFLITE_OP_LOGISTIC] = {read_unary, 1, .variant = QNN_UNARY_SIGMOID},
	[TFLITE_OP_TANH] = {read_unary, 1, .variant = QNN_UNARY_TANH},
	[TFLITE_OP_EXP] = {read_unary, 1, .variant = QNN_UNARY_EXP},
	[TFLITE_OP_LOG] = {read_unary, 1, .variant = QNN_UNARY_LOG},
	[TFLITE_OP_SQRT] = {read_unary, 1, .variant = QNN_UNARY_SQRT},
	[TFLITE_OP_ABS] = {read_unary, 1, .variant = QNN_UNARY_ABS},
	[TFLITE_OP_GELU] = {read_gelu, 1, .options = TFLITE_OPTIONS_GELU},
	[TFLITE_OP_NEG] = {read_negate, .nb_required = 1},
	[TFLITE_OP_SQUARE] = {read_square, .nb_required = 1},
	[TFLITE_OP_RSQRT] = {read_unary, 1, .variant = QNN_UNARY_RSQRT},
	[TFLITE_OP_FLOOR] = {read_unary, 1, .variant = QNN_UNARY_FLOOR},
	[TFLITE_OP_CEIL] = {read_unary, 1, .variant = QNN_UNARY_CEIL},
	[TFLITE_OP_ROUND] = {read_unary, 1, .variant = QNN_UNARY_ROUND},
	[TFLITE_OP_SIGN] = {read_unary, 1, .variant = QNN_UNARY_SIGN},
	[TFLITE_OP_POW] = {read_power, .nb_required = 2},

	[TFLITE_OP_ADD] = {read_binary, 2, TFLITE_OPTIONS_ADD, .variant = QNN_BINARY_ADD},
	[TFLITE_OP_SUB] = {read_binary, 2, TFLITE_OPTIONS_SUB, .variant = QNN_BINARY_SUB},
	[TFLITE_OP_MUL] = {read_binary, 2, TFLITE_OPTIONS_MUL, .variant = QNN_BINARY_MUL},
	[TFLITE_OP_DIV] = {read_binary, 2, TFLITE_OPTIONS_DIV, .variant = QNN_BINARY_DIV},
	[TFLITE_OP_MAXIMUM] = {read_extreme, 2, .variant = QNN_BINARY_MAX},
	[TFLITE_OP_MINIMUM] = {read_extreme, 2, .variant = QNN_BINARY_MIN},
	[TFLITE_OP_ADD_N] = {read_add_n, .nb_required = TFLITE_ALL_INPUTS},
	[TFLITE_OP_SQUARED_DIFFERENCE] = {read_binary, 2, .variant = QNN_BINARY_SQUARED_DIFFERENCE},
	[TFLITE_OP_FLOOR_DIV] = {read_binary, 2, .variant = QNN_BINARY_FLOOR_DIV},
	[TFLITE_OP_FLOOR_MOD] = {read_binary, 2, .variant = QNN_BINARY_FLOOR_MOD},
};
