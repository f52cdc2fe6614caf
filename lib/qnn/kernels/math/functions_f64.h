/* SPDX-License-Identifier: BSD-3-Clause */

/* Elementary functions on vectors of doubles, good to a few units in the last place. */

#ifndef QNN_KERNELS_MATH_FUNCTIONS_F64_H
#define QNN_KERNELS_MATH_FUNCTIONS_F64_H

#include <float.h>

#include "graph/graph.h"
#include "vec_real.h"

/* ln 2 in two parts. The first has few bits, so its product with an exponent is exact. */
#define LN2_HIGH_F64 0x1.62e42feep-1
#define LN2_LOW_F64 0x1.a39ef35793c76p-33

/* Coefficients come highest power first. */
VEC_INLINE vec_f64
polynomial_f64(vec_f64 x, const double *coefficients, int count)
{
	vec_f64 sum = vec_f64_splat(coefficients[0]);

	VEC_UNROLL
	for (int i = 1; i < count; i++)
		sum = vec_f64_fma(sum, x, vec_f64_splat(coefficients[i]));
	return sum;
}

/* 2^n for a whole n from -1022 to 1023. */
VEC_INLINE vec_f64
power_of_two_f64(vec_f64 n)
{
	return (vec_f64)((vec_u64)(n + (VEC_F64_ROUNDER + 1023)) << 52);
}

/* Splits e^x into 2^n * (1 + result), by the Taylor series less its smallest terms. */
VEC_INLINE vec_f64
exp_split_f64(vec_f64 x, int nb_dropped, vec_f64 *n)
{
	static const double series[] = {
		1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800,
		1.0 / 362880,	  1.0 / 40320,	   1.0 / 5040,	   1.0 / 720,
		1.0 / 120,	  1.0 / 24,	   1.0 / 6,	   1.0 / 2,
	};

	*n = vec_f64_round(x * M_LOG2E, VEC_TO_NEAREST);

	const vec_f64 r = x - *n * LN2_HIGH_F64 - *n * LN2_LOW_F64;

	return polynomial_f64(r, series + nb_dropped, (int)QNN_DIM(series) - nb_dropped) * (r * r) +
	       r;
}

VEC_INLINE vec_f64
exp_f64(vec_f64 x)
{
	vec_f64 n;
	const vec_f64 fraction = exp_split_f64(vec_f64_clamp(x, -750, 710), 0, &n);
	/* In two halves, the power reaches both infinity and the subnormals. */
	const vec_f64 half = vec_f64_round(n * 0.5, VEC_TO_NEAREST);

	return (fraction + 1) * power_of_two_f64(half) * power_of_two_f64(n - half);
}

/* e^-|x| - 1, accurate near 0 too. */
VEC_INLINE vec_f64
expm1_minus_abs_f64(vec_f64 x)
{
	vec_f64 n;
	const vec_f64 fraction = exp_split_f64(vec_f64_clamp(-vec_f64_abs(x), -64, 0), 0, &n);

	return fraction * power_of_two_f64(n) + (power_of_two_f64(n) - 1);
}

/* The logarithm of x * 2^-shift for a positive and normal x, less the series' smallest terms. */
VEC_INLINE vec_f64
log_of_normal_f64(vec_f64 x, vec_i64 shift, int nb_dropped)
{
	/* ln(m) = 2 atanh(s) with s = (m - 1) / (m + 1), and m within a factor sqrt(2) of 1. */
	static const double series[] = {2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11,
					2.0 / 9,  2.0 / 7,  2.0 / 5,  2.0 / 3,	2};
	const vec_u64 bits = (vec_u64)x, one = (vec_u64)vec_f64_splat(1);
	const vec_u64 biased = (bits + (one - (vec_u64)vec_f64_splat(M_SQRT1_2))) >> 52;
	const vec_f64 m = (vec_f64)(bits - (biased << 52) + one), s = (m - 1) / (m + 1);
	const vec_f64 n = vec_f64_from_small_i64((vec_i64)biased - 1023 - shift);
	const vec_f64 sum =
		polynomial_f64(s * s, series + nb_dropped, (int)QNN_DIM(series) - nb_dropped);

	return vec_f64_fma(s, sum, n * LN2_LOW_F64) + n * LN2_HIGH_F64;
}

VEC_INLINE vec_f64
log_f64(vec_f64 x)
{
	const vec_i64 is_subnormal = x < DBL_MIN;
	vec_f64 result = log_of_normal_f64(vec_f64_select(is_subnormal, x * 0x1p54, x),
					   is_subnormal & 54, 0);

	result = vec_f64_select(x < INFINITY, result, x);
	result = vec_f64_select(x == 0, vec_f64_splat(-INFINITY), result);
	return vec_f64_select(x < 0, vec_f64_splat(NAN), result);
}

VEC_INLINE vec_f64
sigmoid_f64(vec_f64 x)
{
	const vec_f64 e = exp_f64(-vec_f64_abs(x));

	return vec_f64_select(x < 0, e, vec_f64_splat(1)) / (1 + e);
}

VEC_INLINE vec_f64
tanh_f64(vec_f64 x)
{
	const vec_f64 e = expm1_minus_abs_f64(x + x);

	return (vec_f64)((vec_i64)vec_f64_abs(e / (e + 2)) | ((vec_i64)x & INT64_MIN));
}

VEC_INLINE vec_f64
softplus_f64(vec_f64 x)
{
	const vec_f64 e = exp_f64(-vec_f64_abs(x)), sum = 1 + e;

	/* The last term gives back what rounding the sum has lost. */
	return vec_f64_clamp(x, 0, INFINITY) + (log_f64(sum) + (e - (sum - 1)) / sum);
}

#endif /* QNN_KERNELS_MATH_FUNCTIONS_F64_H */
