/* SPDX-License-Identifier: BSD-3-Clause */

/* Elementary functions on vectors, good to a few units in the last place. A NaN gives NaN. */

#ifndef QNN_FUNCTIONS_H
#define QNN_FUNCTIONS_H

#include <float.h>
#include <math.h>

#include "graph/graph.h"
#include "vec.h"

/* ln 2 in two parts. The first has few bits, so its product with an exponent is exact. */
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f

/* Coefficients come highest power first. */
VEC_INLINE vec_f32
polynomial(vec_f32 x, const float *coefficients, int count)
{
	vec_f32 sum = vec_f32_splat(coefficients[0]);

	VEC_UNROLL
	for (int i = 1; i < count; i++)
		sum = vec_f32_fma(sum, x, vec_f32_splat(coefficients[i]));
	return sum;
}

VEC_INLINE vec_f32
with_sign_of(vec_f32 magnitude, vec_f32 x)
{
	return (vec_f32)((vec_i32)magnitude | ((vec_i32)x & INT32_MIN));
}

/* 2^n for n from -126 to 127, and 0 for -127. */
VEC_INLINE vec_f32
power_of_two(vec_i32 n)
{
	return (vec_f32)(((vec_u32)n + 127) << 23);
}

/* Splits e^x into 2^n * (1 + result), for |x| below 128. */
VEC_INLINE vec_f32
exp_split(vec_f32 x, vec_i32 *n)
{
	/* The Taylor series of (e^r - 1 - r) / r^2, for |r| up to ln(2) / 2. */
	static const float series[] = {1.0f / 5040, 1.0f / 720, 1.0f / 120,
				       1.0f / 24,   1.0f / 6,	1.0f / 2};
	/* Adding this rounds to a whole number, which lands in the low bits. */
	const vec_f32 rounder = vec_f32_splat(0x1.8p23f);
	vec_f32 shifted = vec_f32_fma(x, vec_f32_splat((float)M_LOG2E), rounder);
	vec_f32 whole = shifted - rounder;
	vec_f32 r = vec_f32_fma(whole, vec_f32_splat(-LN2_HIGH), x);

	r = vec_f32_fma(whole, vec_f32_splat(-LN2_LOW), r);
	*n = (vec_i32)((vec_u32)shifted - (vec_u32)rounder);
	return vec_f32_fma(polynomial(r, series, QNN_DIM(series)), r * r, r);
}

/* e^x for x up to 0. Results below 2^-126 or so are zero. */
VEC_INLINE vec_f32
exp_nonpositive(vec_f32 x)
{
	vec_i32 n;
	vec_f32 fraction = exp_split(vec_f32_max(vec_f32_splat(-88), x), &n);

	return vec_f32_fma(fraction, power_of_two(n), power_of_two(n));
}

/* e^x - 1 for x up to 0, accurate near 0 too. */
VEC_INLINE vec_f32
expm1_nonpositive(vec_f32 x)
{
	vec_i32 n;
	vec_f32 fraction = exp_split(vec_f32_max(vec_f32_splat(-88), x), &n);

	return vec_f32_fma(fraction, power_of_two(n), power_of_two(n) - 1);
}

VEC_INLINE vec_f32
vec_exp(vec_f32 x)
{
	vec_i32 n;
	vec_f32 fraction = exp_split(vec_f32_clamp(x, vec_f32_splat(-105), vec_f32_splat(89)), &n);

	/* In two halves, the power reaches both infinity and the subnormals. */
	return (fraction + 1) * power_of_two(n >> 1) * power_of_two(n - (n >> 1));
}

VEC_INLINE vec_f32
vec_sigmoid(vec_f32 x)
{
	vec_f32 e = exp_nonpositive(-vec_f32_abs(x));

	return vec_f32_select(x < 0, e, vec_f32_splat(1)) / (1 + e);
}

VEC_INLINE vec_f32
vec_tanh(vec_f32 x)
{
	vec_f32 e = expm1_nonpositive(-2 * vec_f32_abs(x));

	return with_sign_of(vec_f32_abs(e / (e + 2)), x);
}

VEC_INLINE vec_f32
vec_log(vec_f32 x)
{
	/* ln(m) = 2 atanh(s) with s = (m - 1) / (m + 1), and m within a factor sqrt(2) of 1. */
	static const float series[] = {2.0f / 9, 2.0f / 7, 2.0f / 5, 2.0f / 3, 2};
	vec_i32 is_subnormal = x < FLT_MIN;
	vec_u32 bits = (vec_u32)vec_f32_select(is_subnormal, x * 0x1p24f, x);
	vec_i32 n = (vec_i32)(bits - (vec_u32)vec_f32_splat((float)M_SQRT1_2)) >> 23;
	vec_f32 m = (vec_f32)(bits - ((vec_u32)n << 23));
	vec_f32 s = (m - 1) / (m + 1);
	vec_f32 exponent = vec_f32_from_i32(n - (is_subnormal & 24));
	vec_f32 result = vec_f32_fma(exponent, vec_f32_splat(LN2_LOW),
				     s * polynomial(s * s, series, QNN_DIM(series)));

	result = vec_f32_fma(exponent, vec_f32_splat(LN2_HIGH), result);
	result = vec_f32_select(x < INFINITY, result, x);
	result = vec_f32_select(x == 0, vec_f32_splat(-INFINITY), result);
	return vec_f32_select(x < 0, vec_f32_splat(NAN), result);
}

VEC_INLINE vec_f32
vec_erf(vec_f32 x)
{
	/* Near 0 the Taylor series; elsewhere formula 7.1.26 of Abramowitz and Stegun. */
	static const float series[] = {1.0f / 9360, -1.0f / 1320, 1.0f / 216, -1.0f / 42,
				       1.0f / 10,   -1.0f / 3,	  1};
	static const float tail[] = {1.061405429f, -1.453152027f, 1.421413741f, -0.284496736f,
				     0.254829592f};
	vec_f32 size = vec_f32_abs(x);
	vec_f32 t = 1 / (1 + 0.3275911f * size);
	vec_f32 near = (float)M_2_SQRTPI * size * polynomial(x * x, series, QNN_DIM(series));
	vec_f32 far = 1 - t * polynomial(t, tail, QNN_DIM(tail)) * exp_nonpositive(-x * x);

	return with_sign_of(vec_f32_select(size < 0.65f, near, far), x);
}

#endif /* QNN_FUNCTIONS_H */
