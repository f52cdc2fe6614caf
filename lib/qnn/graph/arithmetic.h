/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * How a node rounds. Formats agree on what an operator means in real numbers, but not on the
 * integers that it gives. A reader states its format's rules on each node, so that later code can
 * give the format's exact results without knowing which format it was.
 */

#ifndef QNN_GRAPH_ARITHMETIC_H
#define QNN_GRAPH_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

#include "qdev_io.h"

/* A scale in fixed point: x is shifted left, multiplied in Q0.31 and shifted right, rounding. */
struct qnn_multiplier {
	int32_t left_shift;
	int32_t value;
	int32_t right_shift;
};

/* Before their multipliers apply, the operands of an ADD or SUB are widened by this many bits, */
#define QNN_FIXED_ADD_SHIFT 20
/* and those of a SQUARED_DIFFERENCE by this many. */
#define QNN_FIXED_SQUARE_SHIFT 7
/* A SOFTMAX's multiplier gives a number with this many fractional bits. */
#define QNN_FIXED_SOFTMAX_BITS 26

/*
 * The constants of one 8-bit node. All apply to values less their zero point, so they hold
 * unchanged when a pass turns uint8 into int8.
 */
struct qnn_fixed_point {
	/*
	 * Takes a sum or a product to the result's scale. A layer may have one for each output
	 * channel. A mean's includes the division. A SOFTMAX's scales its operand.
	 */
	uint32_t nb_multipliers;
	const struct qnn_multiplier *multipliers;
	/* ADD, SUB and SQUARED_DIFFERENCE: these take the two operands to a common scale. */
	struct qnn_multiplier operands[2];
	/* An average POOL: ties round away from this value. */
	int32_t tie_origin;
	/* UNARY: the result for each of the operand's 256 values, lowest first. */
	const int16_t *table;
};

struct qnn_arithmetic {
	enum qdev_io_rounding rounding; /* From a real value to a quantized one. */
	/*
	 * If false, a quantized operator means: dequantize, compute in float32, quantize. Three
	 * such nodes may then become one. If true, quantized operators have arithmetic of their
	 * own, and a CONVERT between 8-bit types uses the multiplier nearest to the ratio of its
	 * scales.
	 */
	bool is_fixed_point;
	bool fails_on_negative_index; /* If not, such an index counts from the end. */
	/* NULL for a node that rescales in float32, or needs no constants. */
	const struct qnn_fixed_point *fixed;
};

static inline struct qnn_multiplier
qnn_fixed_channel_multiplier(const struct qnn_fixed_point *fixed, uint32_t channel)
{
	return fixed->multipliers[fixed->nb_multipliers > 1 ? channel : 0];
}

#endif /* QNN_GRAPH_ARITHMETIC_H */
