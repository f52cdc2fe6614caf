/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * How TFLite's reference kernels turn scales into fixed point. Which products are rounded to
 * float32 on the way differs between operators, and changes results.
 */

#include "tflite/arithmetic.h"

#include <math.h>
#include <stdlib.h>

#include "graph/eval.h"
#include "graph/fixed_point.h"

static float
scale_of(const struct qnn_node *node)
{
	return node->quant.scale[0];
}

static struct qnn_multiplier
product_multiplier(const struct qnn_node *node, uint32_t channel)
{
	const struct qnn_node *x = node->inputs[0];
	const struct qnn_quant *weights = &node->inputs[1]->quant;
	const float input = scale_of(x), weight = weights->scale[channel];
	const bool rounds_product =
		weights->count == 1 && (node->op != QNN_OP_CONV || x->type == QDEV_IO_TYPE_UINT8);

	return qnn_fixed_multiplier((rounds_product ? input * weight : (double)input * weight) /
				    scale_of(node));
}

static struct qnn_multiplier
binary_multiplier(const struct qnn_node *node, struct qnn_multiplier operands[2])
{
	const float a = scale_of(node->inputs[0]), b = scale_of(node->inputs[1]);
	const double common = 2.0 * fmaxf(a, b);

	if (node->binary == QNN_BINARY_MUL)
		return qnn_fixed_multiplier(a * b / scale_of(node));
	operands[0] = qnn_fixed_multiplier(a / common);
	operands[1] = qnn_fixed_multiplier(b / common);
	return qnn_fixed_multiplier(
		node->binary == QNN_BINARY_SQUARED_DIFFERENCE ?
			common * common / ldexp(scale_of(node), 2 * QNN_FIXED_SQUARE_SHIFT) :
			common / ldexp(scale_of(node), QNN_FIXED_ADD_SHIFT));
}

static struct qnn_multiplier
sum_multiplier(const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	struct qnn_multiplier ratio = qnn_fixed_multiplier((double)scale_of(x) / scale_of(node));
	uint32_t count = node->reduce.kind == QNN_REDUCE_MEAN ? x->shape.dim[node->reduce.axis] : 1;
	int32_t exponent = ratio.left_shift - ratio.right_shift;
	int32_t shift = QNN_MIN(31 - __builtin_clz(count), 31 + exponent);

	return qnn_fixed_with_exponent((int32_t)(((int64_t)ratio.value << shift) / count),
				       exponent - shift);
}

/* 1 / sqrt(x) for x below 2^29, by five Newton steps in Q3.28 from a guess of 1. */
static struct qnn_multiplier
fixed_inverse_root(int32_t x)
{
	if (x <= 1)
		return (struct qnn_multiplier){.value = INT32_MAX};

	/* Powers of 4 bring x to [2^27, 2^29). */
	const int pairs = (__builtin_clz(x) - 1) / 2 - 1, shift = 11 - pairs;
	const int32_t half = qnn_fixed_shift_right((x << (2 * pairs)) >> 1, 1);
	int32_t y = 1 << 28;

	for (int i = 0; i < 5; i++) {
		int32_t cube = qnn_fixed_shift_left_saturating(
			qnn_fixed_multiply(qnn_fixed_multiply(y, y), y), 6);

		y = qnn_fixed_shift_left_saturating(
			qnn_fixed_multiply(3 << 27, y) - qnn_fixed_multiply(half, cube), 3);
	}
	y = qnn_fixed_multiply(y, (int32_t)lround(ldexp(M_SQRT1_2, 31)));
	return qnn_fixed_with_exponent(y << QNN_MAX(-shift, 0), QNN_MIN(-shift, 0));
}

/* The top 16 bits of a multiplier, rounded. */
static int32_t
narrow_multiplier(struct qnn_multiplier multiplier)
{
	return (int32_t)QNN_MIN(((int64_t)multiplier.value + (1 << 15)) >> 16, INT16_MAX);
}

static int32_t
saturate_16(int64_t x)
{
	return (int32_t)QNN_MAX(QNN_MIN(x, INT16_MAX), INT16_MIN);
}

/* In 16 bits throughout: x, at the output's scale, times a gate that goes from 0 to 1. */
static int32_t
hard_swish(int32_t x, float input_scale, float output_scale)
{
	const float fine_scale = input_scale / 128;
	const struct qnn_multiplier to_output = qnn_fixed_multiplier(fine_scale / output_scale);
	const struct qnn_multiplier to_gate = qnn_fixed_multiplier(fine_scale / (3.0f / 32768));
	const int32_t fine = x * 128;
	int32_t scaled = (fine * narrow_multiplier(to_output) + (1 << 14)) >> 15;
	int32_t gate = fine;

	if (to_gate.left_shift > 0)
		gate = saturate_16(gate * (INT64_C(1) << (to_gate.left_shift - 1)));
	gate = (gate * narrow_multiplier(to_gate) + (1 << 14)) >> 15;
	if (to_gate.left_shift > 0)
		gate = saturate_16(gate * INT64_C(2));
	gate = (qnn_fixed_shift_right(gate, to_gate.right_shift) + (1 << 15)) >> 1;
	return qnn_fixed_shift_right(
		qnn_fixed_shift_left_saturating(gate * scaled / (1 << 15), to_output.left_shift),
		to_output.right_shift);
}

/* TFLite has the inverse root of the stored value to 20 fractional bits before it rescales. */
static int32_t
inverse_root(int32_t x, float input_scale, float output_scale)
{
	const int bits = 20;

	if (x <= 0)
		return INT16_MAX;
	return qnn_fixed_apply(
		qnn_fixed_apply(1 << bits, fixed_inverse_root(x)),
		qnn_fixed_multiplier(ldexp(1.0 / (sqrtf(input_scale) * output_scale), -bits)));
}

/* For the functions that are tables in TFLite too, which it fills in float32. */
static int32_t
round_float(float real, float output_scale)
{
	return isnan(real) ?
		       INT16_MIN :
		       (int32_t)qnn_clamp(roundf(real * (1 / output_scale)), INT16_MIN, INT16_MAX);
}

static int32_t
map_unary(const struct qnn_node *node, int32_t x, float input, float output)
{
	const float alpha = node->unary.alpha, real = input * (float)x;

	switch (node->unary.kind) {
	case QNN_UNARY_CLIP:
		return qnn_fixed_apply(x, qnn_fixed_multiplier(input / output));
	case QNN_UNARY_ABS:
		return qnn_fixed_apply(abs(x), qnn_fixed_multiplier(input / output));
	case QNN_UNARY_LEAKY_RELU:
		return qnn_fixed_apply(
			x, qnn_fixed_multiplier((x < 0 ? input * alpha : input) / output));
	case QNN_UNARY_HARD_SWISH:
		return hard_swish(x, input, output);
	case QNN_UNARY_RSQRT:
		return inverse_root(x, input, output);
	case QNN_UNARY_SIGMOID:
		return round_float(1 / (1 + expf(-real)), output);
	case QNN_UNARY_TANH:
		return round_float(tanhf(real), output);
	default:
		return round_float((float)qnn_eval_unary(node->unary.kind, alpha, real), output);
	}
}

static const int16_t *
unary_table(struct qnn_graph *graph, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	const int32_t lowest = (int32_t)qnn_type_limits(x->type).min - x->quant.zero_point[0];
	int16_t *table = qnn_graph_alloc(graph, UINT8_MAX + 1, sizeof(*table));

	for (int32_t i = 0; table != NULL && i <= UINT8_MAX; i++)
		table[i] = (int16_t)saturate_16(
			map_unary(node, lowest + i, scale_of(x), scale_of(node)));
	return table;
}

/* The operators that TFLite computes in fixed point, given 8-bit operands. */
static bool
has_fixed_point(const struct qnn_node *node)
{
	if (node->nb_inputs == 0 || !qnn_is_8bit(node) || !qnn_is_8bit(node->inputs[0]))
		return false;
	if (qnn_is_layer(node) || node->op == QNN_OP_MATMUL)
		return qnn_node_is_quantized(node->inputs[1]);
	if (node->op == QNN_OP_BINARY)
		return qnn_is_8bit(node->inputs[1]) &&
		       (node->binary <= QNN_BINARY_MUL ||
			node->binary == QNN_BINARY_SQUARED_DIFFERENCE);
	if (node->op == QNN_OP_POOL)
		return node->pool.kind == QNN_POOL_AVERAGE;
	return node->op == QNN_OP_REDUCE || node->op == QNN_OP_SOFTMAX || node->op == QNN_OP_UNARY;
}

static const struct qnn_fixed_point *
fixed_point_of(struct qnn_graph *graph, const struct qnn_node *node)
{
	if (!has_fixed_point(node))
		return NULL;

	const struct qnn_node *x = node->inputs[0];
	const bool is_product = qnn_is_layer(node) || node->op == QNN_OP_MATMUL;
	const uint32_t count = is_product ? node->inputs[1]->quant.count : 1;
	struct qnn_multiplier *multipliers = qnn_graph_alloc(graph, count, sizeof(*multipliers));
	struct qnn_fixed_point *fixed = qnn_graph_alloc(graph, 1, sizeof(*fixed));

	if (fixed == NULL)
		return NULL;
	fixed->nb_multipliers = count;
	fixed->multipliers = multipliers;
	if (is_product)
		for (uint32_t channel = 0; channel < count; channel++)
			multipliers[channel] = product_multiplier(node, channel);
	else if (node->op == QNN_OP_BINARY)
		*multipliers = binary_multiplier(node, fixed->operands);
	else if (node->op == QNN_OP_REDUCE)
		*multipliers = sum_multiplier(node);
	else if (node->op == QNN_OP_SOFTMAX)
		*multipliers = qnn_fixed_multiplier(
			ldexp((double)node->softmax.beta * scale_of(x), QNN_FIXED_SOFTMAX_BITS));
	else if (node->op == QNN_OP_UNARY)
		fixed->table = unary_table(graph, node);
	else /* An average rounds the stored values, not the real ones. */
		fixed->tie_origin = -x->quant.zero_point[0];
	return fixed;
}

void
qnn_tflite_use_arithmetic(struct qnn_graph *graph)
{
	graph->arithmetic = (struct qnn_arithmetic){
		.rounding = QDEV_IO_ROUND_TIES_AWAY,
		.is_fixed_point = true,
		.fails_on_negative_index = true,
	};
	graph->fixed_point_of = fixed_point_of;
	graph->signature.rounding = graph->arithmetic.rounding;
}
