/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Quotients, remainders and powers. All but the float32 quotient work in lanes of 8 bytes: doubles
 * divide integers below 2^51 exactly, and several times faster than the CPU's integer division.
 * Larger numbers are rare, and go lane by lane.
 */

#include "kernels/math/functions_f64.h"
#include "kernels/math/map.h"

VEC_INLINE bool
any_64(vec_i64 mask)
{
	return vec_i32_any((vec_i32)mask);
}

/* Rounded toward zero, and 0 where b is 0. */
VEC_INLINE vec_i64
integer_quotient(enum qdev_io_type type, vec_i64 a, vec_i64 b)
{
	const uint64_t limit = UINT64_C(1) << 50;

	if (type == I64 && any_64((((vec_u64)a + limit) | ((vec_u64)b + limit)) >> 51 != 0)) {
		for (int lane = 0; lane < VEC_F64_LANES; lane++)
			a[lane] = b[lane] == 0	? 0 :
				  b[lane] == -1 ? (int64_t)(0 - (uint64_t)a[lane]) :
						  a[lane] / b[lane];
		return a;
	}

	const vec_f64 quotient = vec_f64_from_small_i64(a) / vec_f64_from_small_i64(b);

	return vec_i64_from_small_f64(vec_f64_round(quotient, VEC_TOWARD_ZERO)) & (b != 0);
}

VEC_INLINE vec_i64
integer_division(enum qdev_io_type type, enum qnn_binary kind, vec_i64 a, vec_i64 b)
{
	const vec_i64 quotient = integer_quotient(type, a, b);
	const vec_i64 rest = (vec_i64)((vec_u64)a - (vec_u64)quotient * (vec_u64)b);
	const vec_i64 was_rounded_up = (rest != 0) & (b != 0) & ((rest ^ b) < 0);

	if (kind == QNN_BINARY_FLOOR_DIV)
		return quotient + was_rounded_up;
	if (kind == QNN_BINARY_FLOOR_MOD)
		return rest + (b & was_rounded_up);
	return kind == QNN_BINARY_DIV ? quotient : rest;
}

/* By repeated squaring. A negative exponent gives 0, unless the base is 1 or -1. */
VEC_INLINE vec_i32
integer_power(enum qdev_io_type type, vec_i32 base, vec_i32 exponent)
{
	const vec_i32 zero = {0}, one = splat(type, 1), is_negative = less(type, exponent, zero);
	const vec_i32 is_unit = equal(type, base, one) | equal(type, base, splat(type, -1));
	vec_i32 result = one & (is_unit | ~is_negative);

	exponent &= ~is_negative | one;
	while (vec_i32_any(exponent != 0)) {
		result = vec_i32_select(equal(type, exponent & one, one),
					multiply(type, result, base), result);
		base = multiply(type, base, base);
		exponent = type == I32 ? exponent >> 1 : (vec_i32)((vec_u64)exponent >> 1);
	}
	return result;
}

VEC_INLINE vec_f64
lane_by_lane(double (*function)(double, double), vec_f64 a, vec_f64 b)
{
	for (int lane = 0; lane < VEC_F64_LANES; lane++)
		a[lane] = function(a[lane], b[lane]);
	return a;
}

/* As fmod(). A double holds the product of a float32 and a quotient below 2^29 exactly. */
VEC_INLINE vec_f64
real_remainder(enum qdev_io_type type, vec_f64 a, vec_f64 b)
{
	const vec_f64 quotient = vec_f64_round(a / b, VEC_TOWARD_ZERO);

	if (type == F64 || any_64(~(vec_f64_abs(quotient) < 0x1p29) | (vec_f64_abs(b) == INFINITY)))
		return lane_by_lane(fmod, a, b);
	return (vec_f64)((vec_i64)vec_f64_abs(a - quotient * b) | ((vec_i64)a & INT64_MIN));
}

/* For a positive, finite base. Nine digits cover what the exponential magnifies. */
VEC_INLINE vec_f64
power_of_positive(vec_f64 base, vec_f64 exponent)
{
	const vec_f64 logarithm = log_of_normal_f64(base, (vec_i64){0}, 4) * exponent;
	vec_f64 n;
	const vec_f64 fraction = exp_split_f64(vec_f64_clamp(logarithm, -200, 200), 6, &n);

	return vec_f64_fma(fraction, power_of_two_f64(n), power_of_two_f64(n));
}

/* As pow(), for float32 operands. */
VEC_INLINE vec_f64
power_of_floats(vec_f64 base, vec_f64 exponent)
{
	const vec_f64 size = vec_f64_abs(base), half = exponent * 0.5;
	const vec_i64 is_finite = size + vec_f64_abs(exponent) < INFINITY;
	vec_f64 power = power_of_positive(size, exponent);

	if (__builtin_expect(!any_64(~(is_finite & (base > 0))), 1))
		return power;

	const vec_i64 is_whole = vec_f64_round(exponent, VEC_TO_NEAREST) == exponent;
	const vec_i64 is_odd = is_whole & (vec_f64_round(half, VEC_TO_NEAREST) != half);

	/* The general functions know what zeros, infinities and NaNs give. */
	power = vec_f64_select(is_finite & (size > 0), power, exp_f64(log_f64(size) * exponent));
	power = vec_f64_select((size == 1) | (exponent == 0), vec_f64_splat(1), power);
	return vec_f64_select((base < 0) & (size < INFINITY) & ~is_whole, vec_f64_splat(NAN),
			      (vec_f64)((vec_i64)power | ((vec_i64)base & is_odd & INT64_MIN)));
}

VEC_INLINE vec_f64
compute_in_doubles(enum qdev_io_type type, enum qnn_binary kind, vec_f64 a, vec_f64 b)
{
	if (kind == QNN_BINARY_POWER)
		return type == F32 ? power_of_floats(a, b) : lane_by_lane(pow, a, b);
	if (kind == QNN_BINARY_DIV || kind == QNN_BINARY_FLOOR_DIV)
		return kind == QNN_BINARY_DIV ? a / b : vec_f64_round(a / b, VEC_DOWN);

	const vec_f64 rest = real_remainder(type, a, b);

	if (kind == QNN_BINARY_REMAINDER)
		return rest;
	return vec_f64_select((rest != 0) & ((rest < 0) ^ (b < 0)), rest + b, rest);
}

VEC_INLINE vec_i32
compute(struct recipe recipe, const struct qnn_elementwise *how, vec_i32 a, vec_i32 b, vec_i32 c)
{
	const enum qdev_io_type type = recipe.result;

	(void)c;
	if (!is_real(type) && recipe.kind == QNN_BINARY_POWER)
		return integer_power(type, a, b);
	if (!is_real(type))
		return (vec_i32)integer_division(type, recipe.kind, (vec_i64)a, (vec_i64)b);
	if (recipe.lane_size == 8)
		return within_range(
			recipe, how,
			(vec_i32)compute_in_doubles(type, recipe.kind, (vec_f64)a, (vec_f64)b));

	const vec_f32 quotient = (vec_f32)a / (vec_f32)b;

	return within_range(recipe, how,
			    (vec_i32)(recipe.kind == QNN_BINARY_DIV ?
					      quotient :
					      vec_f32_round(quotient, VEC_DOWN)));
}

/* Each with the size of its lanes for int32 and for float32. */
#define FOR_EACH_KIND(X) \
	X(DIV, 8, 4) X(FLOOR_DIV, 8, 4) X(FLOOR_MOD, 8, 8) X(REMAINDER, 8, 8) X(POWER, 4, 8)

#define DEFINE(KIND, i32_lane_size, f32_lane_size) \
	DEFINE_MAP(KIND##_i32, QNN_BINARY_##KIND, i32_lane_size, false, I32, I32, I32) \
	DEFINE_MAP(KIND##_i64, QNN_BINARY_##KIND, 8, false, I64, I64, I64) \
	DEFINE_MAP(KIND##_f32, QNN_BINARY_##KIND, f32_lane_size, (f32_lane_size) == 4, F32, F32, \
		   F32) \
	DEFINE_MAP(KIND##_f64, QNN_BINARY_##KIND, 8, false, F64, F64, F64)
#define ENTRY(KIND, ...) \
	[QNN_BINARY_##KIND] = { \
		[I32] = KIND##_i32, [I64] = KIND##_i64, [F32] = KIND##_f32, [F64] = KIND##_f64},

FOR_EACH_KIND(DEFINE)

const struct qnn_divide_kernels SIMD_NAME(qnn_divide_kernels) = {{FOR_EACH_KIND(ENTRY)}};
