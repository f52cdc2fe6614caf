/* SPDX-License-Identifier: BSD-3-Clause */

/* The int8 softmax in fixed point. Qm.n has m integer and n fractional bits. */

#include "ops/math/fixed_softmax.h"
#include "graph/fixed_point.h"
#include "ops/quantized.h"

#define DIFFERENCE_BITS \
	QNN_FIXED_SOFTMAX_BITS /* Differences from the largest element are Q5.26, \
				*/
#define SUM_BITS 19	       /* and the sum of their exponentials Q12.19. */

static int32_t
to_fixed(double value, int fraction_bits)
{
	return (int32_t)lround(ldexp(value, fraction_bits));
}

/* From Q0.31 in [-1/4, 0) to Q0.31: four terms of the Taylor series around -1/8. */
static int32_t
exp_of_last_quarter(int32_t a)
{
	const int32_t centre = to_fixed(exp(-0.125), 31);
	int32_t x = a + (1 << 28);
	int32_t x2 = qnn_fixed_multiply(x, x);
	int32_t x3 = qnn_fixed_multiply(x2, x);
	int32_t x4 = qnn_fixed_multiply(x2, x2);
	int32_t higher = qnn_fixed_shift_right(
		qnn_fixed_multiply(qnn_fixed_shift_right(x4, 2) + x3, to_fixed(1.0 / 3, 31)) + x2,
		1);

	return centre + qnn_fixed_multiply(centre, x + higher);
}

/* From a Q5.26 below zero to Q0.31. factors[i] is e^(-2^i / 4). */
static int32_t
exp_of_negative(int32_t a, const int32_t factors[7])
{
	const int32_t quarter = 1 << (DIFFERENCE_BITS - 2);
	int32_t fraction = (a & (quarter - 1)) - quarter;
	int32_t result = exp_of_last_quarter(fraction * (1 << (31 - DIFFERENCE_BITS)));

	for (int32_t quarters = (fraction - a) / quarter; quarters != 0; quarters >>= 1, factors++)
		if (quarters & 1)
			result = qnn_fixed_multiply(result, *factors);
	return result;
}

void
qnn_fixed_softmax_table(struct qnn_multiplier scale, int32_t exps[256])
{
	/* A larger difference would not fit, and counts as minus infinity. */
	const int32_t radius = (31 << DIFFERENCE_BITS) >> scale.left_shift;
	int32_t factors[7];

	for (int i = 0; i < 7; i++)
		factors[i] = to_fixed(exp(-ldexp(1, i - 2)), 31);
	for (int32_t below = 0; below < 256; below++) {
		int32_t a = below <= radius ? qnn_fixed_apply(-below, scale) : 0;

		exps[below] = below > radius ? 0 : a >= 0 ? INT32_MAX : exp_of_negative(a, factors);
	}
}

/* From Q0.31 in [0, 1) to 1 / (1 + x) in Q0.31: three Newton steps in Q2.29. */
static int32_t
reciprocal_of_one_plus(int32_t x)
{
	const int32_t half = (int32_t)(((int64_t)x + INT32_MAX + 1) / 2);
	int32_t guess =
		to_fixed(48.0 / 17, 29) + qnn_fixed_multiply(half, to_fixed(-32.0 / 17, 29));

	for (int i = 0; i < 3; i++)
		guess += qnn_fixed_shift_left_saturating(
			qnn_fixed_multiply(guess, (1 << 29) - qnn_fixed_multiply(half, guess)), 2);
	return qnn_fixed_shift_left_saturating(guess, 1);
}

void
qnn_fixed_softmax_row(const int32_t exps[256], const int8_t *in, int8_t *out, size_t length)
{
	int max = INT8_MIN;
	uint64_t sum = 0;

	for (size_t i = 0; i < length; i++)
		max = QNN_MAX(max, in[i]);
	for (size_t i = 0; i < length; i++)
		sum += qnn_fixed_shift_right(exps[max - in[i]], 31 - SUM_BITS);

	/* The sum is 2^whole_bits * (1 + fraction), and the result has 8 fractional bits. */
	int headroom = __builtin_clzll(sum | 1);
	int whole_bits = 63 - headroom - SUM_BITS;
	int32_t factor = reciprocal_of_one_plus((int32_t)((sum << headroom >> 32) & INT32_MAX));

	for (size_t i = 0; i < length; i++) {
		int32_t steps = qnn_fixed_shift_right(qnn_fixed_multiply(factor, exps[max - in[i]]),
						      whole_bits + 31 - 8);

		out[i] = (int8_t)(QNN_MIN(steps, UINT8_MAX) + INT8_MIN);
	}
}
