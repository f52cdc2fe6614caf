/* SPDX-License-Identifier: BSD-3-Clause */

/* Activations, arithmetic, reductions and changes of type. */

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

/* For the operators that take several nodes, so that nothing is quantized between them. */
static struct qnn_node *
real_input(const struct qnn_tflite_op *op, uint32_t input)
{
	struct qnn_node *x = op->in[input];

	if (!qnn_node_is_quantized(x))
		return x;
	return qnn_build_convert(op->graph, x, QDEV_IO_TYPE_FLOAT32, NULL);
}

static struct qnn_node *
multiply(struct qnn_graph *graph, struct qnn_node *a, struct qnn_node *b)
{
	return qnn_build_binary(graph, QNN_BINARY_MUL, a, b);
}

static struct qnn_node *
compute_binary(const struct qnn_tflite_op *op, enum qnn_binary kind, struct qnn_node *a,
	       struct qnn_node *b)
{
	struct qnn_node node = {.op = QNN_OP_BINARY, QNN_INPUTS(a, b), .binary = kind};

	if (op->graph->status == 0 && a->type != b->type)
		return qnn_graph_fail(op->graph, -EINVAL, "one input is %s and the other %s",
				      qdev_io_type_name(a->type), qdev_io_type_name(b->type));
	node.range = qnn_tflite_activation(op, OPTION);
	return qnn_tflite_compute(op, &node);
}

static struct qnn_node *
build_unary(const struct qnn_tflite_op *op)
{
	struct qnn_node node = {.op = QNN_OP_UNARY, QNN_INPUTS(op->in[0])};

	node.unary.kind = op->variant;
	node.unary.alpha = op->variant == QNN_UNARY_ELU ? 1 : qnn_fb_f32(op->options, OPTION);
	return qnn_tflite_compute(op, &node);
}

static struct qnn_node *
build_clip(const struct qnn_tflite_op *op)
{
	struct qnn_node node = {.op = QNN_OP_UNARY, QNN_INPUTS(op->in[0])};

	node.range = clips[op->variant];
	return qnn_tflite_compute(op, &node);
}

/* One of the two terms is always zero, so a quantized result is rounded once, as in TFLite. */
static struct qnn_node *
build_prelu(const struct qnn_tflite_op *op)
{
	struct qnn_node below = {.op = QNN_OP_UNARY, QNN_INPUTS(op->in[0])};
	struct qnn_node *scaled;

	below.range = (struct qnn_range){true, -INFINITY, 0};
	scaled = compute_binary(op, QNN_BINARY_MUL, qnn_graph_add(op->graph, &below), op->in[1]);
	return compute_binary(op, QNN_BINARY_ADD, build_clip(op), scaled);
}

static struct qnn_node *
build_gelu(const struct qnn_tflite_op *op)
{
	struct qnn_node node = {.op = QNN_OP_UNARY, QNN_INPUTS(op->in[0])};

	node.unary.kind = qnn_fb_u8(op->options, OPTION) ? QNN_UNARY_GELU_TANH : QNN_UNARY_GELU;
	return qnn_tflite_compute(op, &node);
}

static struct qnn_node *
build_negate(const struct qnn_tflite_op *op)
{
	return qnn_tflite_to_output(
		op, qnn_build_with_scalar(op->graph, QNN_BINARY_MUL, real_input(op, 0), -1));
}

/* The multiples of a half up to 4, which cover what layers and activations use. */
static struct qnn_node *
raise_to(const struct qnn_tflite_op *op, double exponent)
{
	struct qnn_graph *graph = op->graph;
	struct qnn_node *x = real_input(op, 0), *y = x;
	double halves = fabs(2 * exponent);

	if (!(halves >= 1 && halves <= 8) || halves != floor(halves))
		return qnn_graph_fail(graph, -ENOTSUP, "the exponent %g is not supported",
				      exponent);
	if ((int)halves % 2 != 0)
		y = qnn_build_unary(graph, QNN_UNARY_SQRT, x);
	for (int left = (int)halves; left > 2; left -= 2)
		y = multiply(graph, y, x);
	if (exponent < 0)
		y = qnn_build_binary(graph, QNN_BINARY_DIV, qnn_build_scalar(graph, 1), y);
	return qnn_tflite_to_output(op, y);
}

static struct qnn_node *
build_square(const struct qnn_tflite_op *op)
{
	return raise_to(op, 2);
}

static struct qnn_node *
build_power(const struct qnn_tflite_op *op)
{
	const struct qnn_node *exponent = op->in[1];

	if (!qnn_node_is_constant(exponent) || qnn_node_elements(exponent) != 1 ||
	    exponent->shape.rank > op->in[0]->shape.rank)
		return qnn_graph_fail(op->graph, -ENOTSUP, "the exponent must be one constant");
	return raise_to(op, qnn_constant_real(exponent, 0));
}

static struct qnn_node *
build_binary(const struct qnn_tflite_op *op)
{
	return compute_binary(op, op->variant, op->in[0], op->in[1]);
}

/* MAXIMUM and MINIMUM choose among stored values, whatever their scales. */
static struct qnn_node *
build_extreme(const struct qnn_tflite_op *op)
{
	struct qnn_node *a = qnn_build_relabel(op->graph, op->in[0], &op->out.quant);
	struct qnn_node *b = qnn_build_relabel(op->graph, op->in[1], &op->out.quant);

	return compute_binary(op, op->variant, a, b);
}

static struct qnn_node *
build_add_n(const struct qnn_tflite_op *op)
{
	struct qnn_node *sum = op->in[0];

	for (uint32_t i = 1; i < op->nb_inputs; i++)
		sum = compute_binary(op, QNN_BINARY_ADD, sum, op->in[i]);
	return sum;
}

static struct qnn_node *
build_softmax(const struct qnn_tflite_op *op)
{
	struct qnn_node node = {.op = QNN_OP_SOFTMAX, QNN_INPUTS(op->in[0])};

	node.softmax.is_log = op->variant;
	node.softmax.beta = node.softmax.is_log ? 1 : qnn_fb_f32(op->options, OPTION);
	return qnn_tflite_compute(op, &node);
}

/* TFLite divides by at least 1e-6, so a row of nearly zeros stays small. */
static struct qnn_node *
build_l2_normalize(const struct qnn_tflite_op *op)
{
	struct qnn_graph *graph = op->graph;
	uint32_t axis = qnn_build_axis(graph, -1, op->in[0]->shape.rank);
	struct qnn_node *x = real_input(op, 0), *norm;

	norm = qnn_build_reduce(graph, QNN_REDUCE_SUM, multiply(graph, x, x), 1U << axis, true,
				QDEV_IO_TYPE_UNKNOWN, NULL);
	norm = qnn_build_with_scalar(graph, QNN_BINARY_MAX,
				     qnn_build_unary(graph, QNN_UNARY_SQRT, norm), 1e-6F);
	return qnn_tflite_to_output(op, qnn_build_binary(graph, QNN_BINARY_DIV, x, norm));
}

static struct qnn_node *
build_reduce(const struct qnn_tflite_op *op)
{
	struct qnn_node *x = op->in[0];
	struct qnn_tflite_ints list = qnn_tflite_ints(op, 1);
	uint32_t axes = x->shape.rank > 0 ? qnn_tflite_axes(op->graph, &list, x->shape.rank) : 0;

	if (op->variant == QNN_REDUCE_MAX || op->variant == QNN_REDUCE_MIN)
		x = qnn_build_relabel(op->graph, x, &op->out.quant);
	if (axes == 0)
		return qnn_tflite_to_output(op, x);
	return qnn_build_reduce(op->graph, op->variant, x, axes, qnn_fb_u8(op->options, OPTION),
				op->out.type, op->out.quant.count > 0 ? &op->out.quant : NULL);
}

static struct qnn_node *
build_arg_extreme(const struct qnn_tflite_op *op)
{
	struct qnn_tflite_ints axis = qnn_tflite_ints_of(op, 1, 1);
	uint32_t axes = qnn_tflite_axes(op->graph, &axis, op->in[0]->shape.rank);

	return qnn_build_reduce(op->graph, op->variant, op->in[0], axes, false, op->out.type, NULL);
}

static struct qnn_node *
build_quantize(const struct qnn_tflite_op *op)
{
	if (op->out.quant.count == 0)
		return qnn_graph_fail(op->graph, -EINVAL, "the result '%s' has no scale",
				      op->out.name);
	return qnn_tflite_to_output(op, op->in[0]);
}

static struct qnn_node *
build_dequantize(const struct qnn_tflite_op *op)
{
	const struct qnn_node *x = op->in[0];

	if (x->type <= QDEV_IO_TYPE_UINT64 && !qnn_node_is_quantized(x))
		return qnn_graph_fail(op->graph, -EINVAL, "the %s input has no scale",
				      qdev_io_type_name(x->type));
	return qnn_tflite_to_output(op, op->in[0]);
}

const struct qnn_tflite_rule qnn_tflite_math_rules[TFLITE_OP_COUNT] = {
	[TFLITE_OP_RELU] = {build_clip, 1, .variant = CLIP_RELU},
	[TFLITE_OP_RELU6] = {build_clip, 1, .variant = CLIP_RELU6},
	[TFLITE_OP_RELU_N1_TO_1] = {build_clip, 1, .variant = CLIP_MINUS_ONE_TO_ONE},
	[TFLITE_OP_RELU_0_TO_1] = {build_clip, 1, .variant = CLIP_ZERO_TO_ONE},
	[TFLITE_OP_PRELU] = {build_prelu, 2, .variant = CLIP_RELU},
	[TFLITE_OP_LEAKY_RELU] = {build_unary, 1, TFLITE_OPTIONS_LEAKY_RELU,
				  .variant = QNN_UNARY_LEAKY_RELU},
	[TFLITE_OP_ELU] = {build_unary, 1, .variant = QNN_UNARY_ELU},
	[TFLITE_OP_HARD_SWISH] = {build_unary, 1, .variant = QNN_UNARY_HARD_SWISH},
	[TFLITE_OP_LOGISTIC] = {build_unary, 1, .variant = QNN_UNARY_SIGMOID},
	[TFLITE_OP_TANH] = {build_unary, 1, .variant = QNN_UNARY_TANH},
	[TFLITE_OP_EXP] = {build_unary, 1, .variant = QNN_UNARY_EXP},
	[TFLITE_OP_LOG] = {build_unary, 1, .variant = QNN_UNARY_LOG},
	[TFLITE_OP_SQRT] = {build_unary, 1, .variant = QNN_UNARY_SQRT},
	[TFLITE_OP_ABS] = {build_unary, 1, .variant = QNN_UNARY_ABS},
	[TFLITE_OP_GELU] = {build_gelu, 1, .options = TFLITE_OPTIONS_GELU},
	[TFLITE_OP_NEG] = {build_negate, .nb_inputs = 1},
	[TFLITE_OP_SQUARE] = {build_square, .nb_inputs = 1},
	[TFLITE_OP_RSQRT] = {build_unary, 1, .variant = QNN_UNARY_RSQRT},
	[TFLITE_OP_POW] = {build_power, .nb_inputs = 2},

	[TFLITE_OP_ADD] = {build_binary, 2, TFLITE_OPTIONS_ADD, .variant = QNN_BINARY_ADD},
	[TFLITE_OP_SUB] = {build_binary, 2, TFLITE_OPTIONS_SUB, .variant = QNN_BINARY_SUB},
	[TFLITE_OP_MUL] = {build_binary, 2, TFLITE_OPTIONS_MUL, .variant = QNN_BINARY_MUL},
	[TFLITE_OP_DIV] = {build_binary, 2, TFLITE_OPTIONS_DIV, .variant = QNN_BINARY_DIV},
	[TFLITE_OP_MAXIMUM] = {build_extreme, 2, .variant = QNN_BINARY_MAX},
	[TFLITE_OP_MINIMUM] = {build_extreme, 2, .variant = QNN_BINARY_MIN},
	[TFLITE_OP_ADD_N] = {build_add_n, .nb_inputs = QNN_TFLITE_ALL_INPUTS},
	[TFLITE_OP_SQUARED_DIFFERENCE] = {build_binary, 2,
					  .variant = QNN_BINARY_SQUARED_DIFFERENCE},

	[TFLITE_OP_SOFTMAX] = {build_softmax, 1, .options = TFLITE_OPTIONS_SOFTMAX},
	[TFLITE_OP_LOG_SOFTMAX] = {build_softmax, 1, .variant = true},
	[TFLITE_OP_L2_NORMALIZATION] = {build_l2_normalize, .nb_inputs = 1},
	[TFLITE_OP_MEAN] = {build_reduce, 2, TFLITE_OPTIONS_REDUCER, .variant = QNN_REDUCE_MEAN},
	[TFLITE_OP_SUM] = {build_reduce, 2, TFLITE_OPTIONS_REDUCER, .variant = QNN_REDUCE_SUM},
	[TFLITE_OP_REDUCE_MAX] = {build_reduce, 2, TFLITE_OPTIONS_REDUCER,
				  .variant = QNN_REDUCE_MAX},
	[TFLITE_OP_REDUCE_MIN] = {build_reduce, 2, TFLITE_OPTIONS_REDUCER,
				  .variant = QNN_REDUCE_MIN},
	[TFLITE_OP_REDUCE_ANY] = {build_reduce, 2, TFLITE_OPTIONS_REDUCER,
				  .variant = QNN_REDUCE_MAX},
	[TFLITE_OP_REDUCE_ALL] = {build_reduce, 2, TFLITE_OPTIONS_REDUCER,
				  .variant = QNN_REDUCE_MIN},
	[TFLITE_OP_ARG_MAX] = {build_arg_extreme, 2, .variant = QNN_REDUCE_ARGMAX},
	[TFLITE_OP_ARG_MIN] = {build_arg_extreme, 2, .variant = QNN_REDUCE_ARGMIN},

	[TFLITE_OP_QUANTIZE] = {build_quantize, .nb_inputs = 1},
	[TFLITE_OP_DEQUANTIZE] = {build_dequantize, .nb_inputs = 1},
};
