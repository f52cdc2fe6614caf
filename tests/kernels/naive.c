/* SPDX-License-Identifier: BSD-3-Clause */

#include "naive.h"

#include <math.h>
#include <stdlib.h>

#define BIT(n) (INT64_C(1) << (n))

static int64_t
clamp(int64_t x, int64_t low, int64_t high)
{
	return x < low ? low : x > high ? high : x;
}

/* Ties go up. */
static int64_t
product_q31(int64_t a, int64_t b)
{
	return (a * b + BIT(30)) >> 31;
}

/* Ties go away from zero. */
static int64_t
divide_by_power(int64_t x, int exponent)
{
	int64_t size = (llabs(x) + BIT(exponent) / 2) >> exponent;

	return x < 0 ? -size : size;
}

/* Returns the Q0.31 mantissa. */
static int64_t
split(double multiplier, int *exponent)
{
	int64_t mantissa = llround(frexp(multiplier, exponent) * 0x1p31);

	if (mantissa == BIT(31)) {
		mantissa /= 2;
		++*exponent;
	}
	if (*exponent >= -31)
		return mantissa;
	*exponent = 0;
	return 0;
}

int64_t
naive_multiply(int64_t x, double multiplier)
{
	int exponent;
	int64_t mantissa = split(multiplier, &exponent);

	if (exponent > 0)
		return product_q31(x * BIT(exponent), mantissa);
	return divide_by_power(product_q31(x, mantissa), -exponent);
}

int8_t
naive_store(int64_t steps, float scale, int32_t zero_point, struct qnn_range range)
{
	if (range.is_set)
		steps = clamp(steps, lround(fmax(range.min / scale, -256)),
			      lround(fmin(range.max / scale, 256)));
	return (int8_t)clamp(steps + zero_point, INT8_MIN, INT8_MAX);
}

int64_t
naive_requantize(int64_t sum, const struct naive_scales *scales)
{
	const float product = scales->input * scales->weight;

	if (scales->format == QNN_FORMAT_ONNX)
		return llrintf((float)sum * (product / scales->output));
	if (scales->is_dense_with_one_scale)
		return naive_multiply(sum, (double)product / scales->output);
	return naive_multiply(sum, (double)scales->input * scales->weight / scales->output);
}

int64_t
naive_add(int32_t a, int sign, int32_t b, const float scales[3])
{
	const double twice_larger = 2.0 * fmaxf(scales[0], scales[1]);

	return naive_multiply(naive_multiply(a * BIT(20), scales[0] / twice_larger) +
				      sign * naive_multiply(b * BIT(20), scales[1] / twice_larger),
			      twice_larger / (0x1p20 * scales[2]));
}

/* e^-size for a size in Q5.26. The constants are gemmlowp's. */
static int64_t
exp_of_minus(int64_t size)
{
	/* e^(-1/4), e^(-1/2), e^-1 and so on. */
	static const int64_t factors[] = {1672461947, 1302514674, 790015084, 290630308,
					  39332535,   720401,	  242};
	const int64_t exp_of_minus_an_eighth = 1895147668, a_third = 715827883;

	if (size == 0)
		return INT32_MAX;

	/* Whole quarters come from the table. The rest, above 0 and up to 1/4, from a series. */
	const int64_t quarters = (size - 1) >> 24, rest = size - (quarters << 24);
	const int64_t x = BIT(28) - rest * 32, square = product_q31(x, x);
	const int64_t upper =
		divide_by_power(product_q31(square, square), 2) + product_q31(square, x);
	const int64_t series = x + divide_by_power(product_q31(upper, a_third) + square, 1);
	int64_t result = exp_of_minus_an_eighth + product_q31(exp_of_minus_an_eighth, series);

	for (size_t bit = 0; bit < QNN_DIM(factors); bit++) {
		if (quarters & BIT(bit))
			result = product_q31(result, factors[bit]);
	}
	return result;
}

void
naive_softmax_exps(double beta_times_scale, int64_t exps[256])
{
	const double multiplier = fmin(beta_times_scale * 0x1p26, INT32_MAX);
	int exponent;

	split(multiplier, &exponent);
	for (int below = 0; below < 256; below++)
		exps[below] = below <= floor(ldexp(31, 26 - exponent)) ?
				      exp_of_minus(-naive_multiply(-below, multiplier)) :
				      0;
}

/* 1 / (1 + x) in Q0.31, by Newton's method in Q2.29 from 48/17 - 32/17 * (1 + x) / 2. */
static int64_t
one_over_one_plus(int64_t x)
{
	const int64_t half = (x + BIT(31)) / 2;
	int64_t estimate = 1515870810 + product_q31(half, -1010580540);

	for (int step = 0; step < 3; step++)
		estimate += 4 * product_q31(estimate, BIT(29) - product_q31(half, estimate));
	return clamp(2 * estimate, INT32_MIN, INT32_MAX);
}

void
naive_softmax(const int64_t exps[256], const int8_t *in, int8_t *out, size_t length)
{
	int largest = INT8_MIN, doublings = 0;
	int64_t sum = 0; /* Q12.19 */

	for (size_t i = 0; i < length; i++)
		largest = QNN_MAX(largest, in[i]);
	for (size_t i = 0; i < length; i++)
		sum += divide_by_power(exps[largest - in[i]], 12);
	while (sum >= BIT(20 + doublings))
		doublings++;

	const int64_t factor = one_over_one_plus(sum * BIT(12 - doublings) - BIT(31));

	for (size_t i = 0; i < length; i++) {
		int64_t share = product_q31(factor, exps[largest - in[i]]);

		out[i] = (int8_t)clamp(divide_by_power(share, doublings + 23) - 128, -128, 127);
	}
}
