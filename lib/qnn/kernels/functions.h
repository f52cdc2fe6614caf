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

/*
 * Splits e^x into 2^n * (1 + result), for |x| below 160. The low bits of *n get n + bias. A rough
 * split loses digits as |x| grows, and suits a caller to whom a small e^x hardly matters.
 */
VEC_INLINE vec_f32
exp_split(vec_f32 x, int bias, bool is_rough, vec_u32 *n)
{
	/* The closest fit to (e^r - 1 - r) / r^2, for |r| up to ln(2) / 2. */
	static const float series[] = {0.0013882526f, 0.00836654101f, 0.0416672006f, 0.166665435f,
				       0.49999997f};
	/* Adding this rounds to a whole number, which lands in the low bits. */
	const vec_f32 rounder = vec_f32_splat(0x1.8p23f + (float)bias);
	vec_f32 shifted = vec_f32_fma(x, vec_f32_splat((float)M_LOG2E), rounder);
	vec_f32 whole = shifted - rounder;
	vec_f32 r = vec_f32_fma(whole, vec_f32_splat(is_rough ? (float)-M_LN2 : -LN2_HIGH), x);

	if (!is_rough)
		r = vec_f32_fma(whole, vec_f32_splat(-LN2_LOW), r);
	*n = (vec_u32)shifted;
	return vec_f32_fma(polynomial(r, series, QNN_DIM(series)), r * r, r);
}

/*
 * e^x * 2^EXP_LIFT for x up to 0, which is a normal float even where e^x is subnormal. Far below
 * that it is exactly zero, so a masked element never makes the CPU work on a subnormal.
 */
#define EXP_LIFT 32
#define EXP_LIFT_FACTOR 0x1p32f

VEC_INLINE vec_f32
lifted_exp(vec_f32 x)
{
	const float first_zero = (float)(-(127 + EXP_LIFT) * M_LN2);
	vec_u32 n;
	vec_f32 fraction =
		exp_split(vec_f32_max(vec_f32_splat(first_zero), x), 127 + EXP_LIFT, false, &n);
	vec_f32 power = (vec_f32)(n << 23);

	return vec_f32_fma(fraction, power, power);
}

/* e^x for x up to 0. */
VEC_INLINE vec_f32
exp_nonpositive(vec_f32 x)
{
	return lifted_exp(x) * (1 / EXP_LIFT_FACTOR);
}

/* e^x - 1 for x up to 0, accurate near 0 too. */
VEC_INLINE vec_f32
expm1_nonpositive(vec_f32 x)
{
	vec_u32 n;
	vec_f32 fraction = exp_split(vec_f32_max(vec_f32_splat(-32), x), 127, true, &n);
	vec_f32 power = (vec_f32)(n << 23);

	return vec_f32_fma(fraction, power, power - 1);
}

VEC_INLINE vec_f32
vec_exp(vec_f32 x)
{
	vec_u32 n;
	vec_f32 fraction = exp_split(vec_f32_clamp(x, vec_f32_splat(-105), vec_f32_splat(89)),
				     2 * 127, false, &n);
	/* In two halves, the power reaches both infinity and the subnormals. */
	vec_f32 half = (vec_f32)(n >> 1 << 23);

	return vec_f32_fma(fraction, half, half) * (vec_f32)((n - (n >> 1)) << 23);
}

VEC_INLINE vec_f32
minus_abs(vec_f32 x)
{
	return (vec_f32)((vec_i32)x | INT32_MIN);
}

VEC_INLINE vec_f32
vec_sigmoid(vec_f32 x)
{
	const vec_f32 one = vec_f32_splat(EXP_LIFT_FACTOR), e = lifted_exp(minus_abs(x));

	return vec_f32_select(x < 0, e, one) / (one + e);
}

VEC_INLINE vec_f32
vec_tanh(vec_f32 x)
{
	vec_f32 e = expm1_nonpositive(minus_abs(x + x));

	return with_sign_of(vec_f32_abs(e / (e + 2)), x);
}

/* max(x, 0) + ln(1 + e) with e = e^-|x|. The logarithm is 2 atanh(e / (2 + e)), which keeps the
 * tail. */
VEC_INLINE vec_f32
vec_softplus(vec_f32 x)
{
	static const float series[] = {1.0f / 13, 1.0f / 11, 1.0f / 9, 1.0f / 7,
				       1.0f / 5,  1.0f / 3,  1};
	vec_f32 e = lifted_exp(minus_abs(x));
	vec_f32 twice = e / (EXP_LIFT_FACTOR + 0.5f * e);
	/* A smaller square would not count, and could be subnormal. */
	vec_f32 s = vec_f32_max(vec_f32_splat(0x1p-20f), 0.5f * twice);

	return vec_f32_fma(twice, polynomial(s * s, series, QNN_DIM(series)),
			   vec_f32_max(vec_f32_splat(0), x));
}

/* max(x, 0) less |x| times the normal distribution's tail beyond |x|, so that nothing cancels. */
VEC_INLINE vec_f32
vec_gelu(vec_f32 x)
{
	/* The closest fit to the tail over t e^(-x^2 / 2), with t = 2.5 / (|x| + 2.5). */
	static const float series[] = {-0.0370073728f, 0.188100785f, -0.34826532f, 0.222623527f,
				       0.00648470921f, 0.150786877f, 0.157604098f, 0.159672663f};
	vec_f32 below = vec_f32_max(vec_f32_splat(-16), minus_abs(x));
	vec_f32 t = 2.5f / (2.5f - below);
	vec_f32 tail = t * (1 / EXP_LIFT_FACTOR) * polynomial(t, series, QNN_DIM(series)) *
		       lifted_exp(-0.5f * below * below);

	return vec_f32_fma(below, tail, vec_f32_max(vec_f32_splat(0), x));
}

/* Whether any lane is zero, subnormal, negative, infinite or NaN. */
VEC_INLINE bool
any_is_unusual(vec_f32 x)
{
	const vec_u32 bits = (vec_u32)x, exponent_unit = (vec_u32)vec_f32_splat(FLT_MIN);

	return vec_i32_any((vec_i32)((bits - exponent_unit) | (bits + exponent_unit)));
}

/* The logarithm of x * 2^-shift, for a positive and normal x. */
VEC_INLINE vec_f32
log_of_normal(vec_f32 x, vec_i32 shift)
{
	/* ln(m) = 2 atanh(s) with s = (m - 1) / (m + 1), and m within a factor sqrt(2) of 1. */
	static const float series[] = {2.0f / 9, 2.0f / 7, 2.0f / 5, 2.0f / 3, 2};
	vec_i32 n = (vec_i32)((vec_u32)x - (vec_u32)vec_f32_splat((float)M_SQRT1_2)) >> 23;
	vec_f32 m = (vec_f32)((vec_u32)x - ((vec_u32)n << 23));
	vec_f32 s = (m - 1) / (m + 1);
	vec_f32 exponent = vec_f32_from_i32(n - shift);
	vec_f32 result = vec_f32_fma(exponent, vec_f32_splat(LN2_LOW),
				     s * polynomial(s * s, series, QNN_DIM(series)));

	return vec_f32_fma(exponent, vec_f32_splat(LN2_HIGH), result);
}

VEC_INLINE vec_f32
vec_log(vec_f32 x)
{
	if (__builtin_expect(!any_is_unusual(x), 1))
		return log_of_normal(x, (vec_i32){0});

	vec_i32 is_subnormal = x < FLT_MIN;
	vec_f32 result =
		log_of_normal(vec_f32_select(is_subnormal, x * 0x1p24f, x), is_subnormal & 24);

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
	static const float tail[] = {
		1.061405429f / EXP_LIFT_FACTOR, -1.453152027f / EXP_LIFT_FACTOR,
		1.421413741f / EXP_LIFT_FACTOR, -0.284496736f / EXP_LIFT_FACTOR,
		0.254829592f / EXP_LIFT_FACTOR};
	vec_f32 size = vec_f32_min(vec_f32_splat(4), vec_f32_abs(x));
	vec_f32 t = 1 / vec_f32_fma(size, vec_f32_splat(0.3275911f), vec_f32_splat(1));
	vec_f32 near = (float)M_2_SQRTPI * size * polynomial(size * size, series, QNN_DIM(series));
	vec_f32 far = vec_f32_fma(-t * polynomial(t, tail, QNN_DIM(tail)), lifted_exp(-size * size),
				  vec_f32_splat(1));

	return with_sign_of(vec_f32_select(size < 0.65f, near, far), x);
}

#endif /* QNN_FUNCTIONS_H */
