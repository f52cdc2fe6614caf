/* SPDX-License-Identifier: BSD-3-Clause */

#include "ops/tflite_rules.h"

#include <stdlib.h>

#include "graph/eval.h"
#include "ops/quantized.h"
#include "ops/tflite_fixed.h"

struct qnn_multiplier
qnn_tflite_layer_multiplier(const struct qnn_node *node, uint32_t channel)
{
	const struct qnn_quant *weights = &node->inputs[1]->quant;
	const float input = qnn_scale(node->inputs[0]);
	const float weight = weights->scale[weights->count > 1 ? channel : 0];
	const bool rounds_product =
		weights->count == 1 && (node->op != QNN_OP_CONV || node->conv.was_unsigned);

	return qnn_fixed_multiplier((rounds_product ? input * weight : (double)input * weight) /
				    qnn_scale(node));
}

void
qnn_tflite_binary(const struct qnn_node *node, struct qnn_binary_s8 *binary)
{
	const float a = qnn_scale(node->inputs[0]), b = qnn_scale(node->inputs[1]);
	const double common = 2.0 * fmaxf(a, b);

	if (node->binary == QNN_BINARY_MUL) {
		binary->output_multiplier = qnn_fixed_multiplier(a * b / qnn_scale(node));
		return;
	}
	binary->multiplier[0] = qnn_fixed_multiplier(a / common);
	binary->multiplier[1] = qnn_fixed_multiplier(b / common);
	binary->output_multiplier = qnn_fixed_multiplier(
		node->binary == QNN_BINARY_SQUARED_DIFFERENCE ?
			common * common / ldexp(qnn_scale(node), 2 * QNN_TFLITE_SQUARE_SHIFT) :
			common / ldexp(qnn_scale(node), QNN_TFLITE_ADD_SHIFT));
}

void
qnn_tflite_sum_rule(const struct qnn_node *node, struct qnn_pooling *pooling)
{
	if (node->op == QNN_OP_POOL) {
		/* An average rounds the stored values, not the real ones. */
		pooling->rule = QNN_SUM_DIVIDE_ROUNDED;
		pooling->input_zero_point = node->pool.was_unsigned ? INT8_MIN : 0;
		return;
	}

	struct qnn_multiplier ratio =
		qnn_fixed_multiplier((double)qnn_scale(node->inputs[0]) / qnn_scale(node));
	uint32_t count = node->reduce.kind == QNN_REDUCE_MEAN ? pooling->width : 1;
	int32_t exponent = ratio.left_shift - ratio.right_shift;
	int32_t shift = QNN_MIN(31 - __builtin_clz(count), 31 + exponent);

	pooling->rule = QNN_SUM_MULTIPLIER;
	pooling->multiplier = qnn_fixed_with_exponent(
		(int32_t)(((int64_t)ratio.value << shift) / count), exponent - shift);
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
		qnn_fixed_apply(1 << bits, qnn_fixed_inverse_root(x)),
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

int32_t
qnn_tflite_map(const struct qnn_node *node, int32_t stored)
{
	const float input = qnn_scale(node->inputs[0]), output = qnn_scale(node);
	const int32_t x = stored - qnn_zero_point(node->inputs[0]);
	const int32_t result =
		node->op == QNN_OP_CONVERT ?
			qnn_fixed_apply(x, qnn_fixed_multiplier((double)input / output)) :
			map_unary(node, x, input, output);

	return saturate_16(result) + qnn_zero_point(node);
}
