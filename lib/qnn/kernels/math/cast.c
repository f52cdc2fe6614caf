/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Casts between plain integers, which wrap; from an int32 to a float and any integer to a double;
 * and from a real number to an integer, which truncates and saturates and makes a NaN 0.
 * <qdev_io.h> has the others to float32.
 */

#include "kernels/math/map.h"

enum {
	CAST,
	QUANTIZE,
};

VEC_INLINE double
lowest_of(enum qdev_io_type type)
{
	return is_signed(type) ? -(double)(UINT64_C(1) << (8 * size_of(type) - 1)) : 0;
}

/* One more than the highest value. */
VEC_INLINE double
end_of(enum qdev_io_type type)
{
	return (double)(UINT64_C(1) << (8 * size_of(type) - 1)) * (is_signed(type) ? 1 : 2);
}

VEC_INLINE vec_i32
truncate_floats(enum qdev_io_type type, vec_f32 x)
{
	/* A float holds the highest value of the smaller types. */
	if (size_of(type) < 4)
		return __builtin_convertvector(
			vec_f32_clamp((vec_f32)((vec_i32)x & (x >= -INFINITY)),
				      vec_f32_splat((float)lowest_of(type)),
				      vec_f32_splat((float)end_of(type) - 1)),
			vec_i32);

	const vec_i32 is_high = x >= (float)end_of(type);
	const vec_f32 inside = vec_f32_max(vec_f32_splat((float)lowest_of(type)),
					   (vec_f32)((vec_i32)x & (x < (float)end_of(type))));

	return __builtin_convertvector(inside, vec_i32) | (is_high & (int32_t)(end_of(type) - 1));
}

VEC_INLINE vec_i32
truncate_doubles(enum qdev_io_type type, vec_f64 x)
{
	if (type == I64 && !vec_i32_any((vec_i32) ~(vec_f64_abs(x) < 0x1p51)))
		return (vec_i32)vec_i64_from_small_f64(vec_f64_round(x, VEC_TOWARD_ZERO));

	const vec_i64 is_high = x >= end_of(type);
	const vec_f64 inside = vec_f64_clamp((vec_f64)((vec_i64)x & (x < end_of(type))),
					     lowest_of(type), INFINITY);
	const vec_f64 whole = vec_f64_round(inside, VEC_TOWARD_ZERO);

	return (size_of(type) == 8 ? (vec_i32)vec_u64_from_whole_f64(whole) :
				     (vec_i32)vec_i64_from_small_f64(whole)) |
	       ((vec_i32)is_high & splat(type, INFINITY));
}

VEC_INLINE vec_i32
compute(struct recipe recipe, const struct qnn_elementwise *how, vec_i32 a, vec_i32 b, vec_i32 c)
{
	const enum qdev_io_type from = recipe.first;

	(void)how;
	if (recipe.kind == QUANTIZE)
		return truncate_floats(recipe.result,
				       vec_f32_round((vec_f32)a / (vec_f32)b, VEC_TO_NEAREST) +
					       (vec_f32)c);
	if (is_real(from))
		return recipe.lane_size == 4 ? truncate_floats(recipe.result, (vec_f32)a) :
					       truncate_doubles(recipe.result, (vec_f64)a);
	if (recipe.result == F32)
		return (vec_i32)vec_f32_from_i32(a);
	if (recipe.result != F64)
		return a;
	return (vec_i32)(size_of(from) == 8 ? vec_f64_from_64_bits((vec_u64)a, is_signed(from)) :
					      vec_f64_from_small_i64((vec_i64)a));
}

/* Lanes hold both types, and a float32 must become a double to reach all values of a uint32. */
VEC_INLINE int
lane_size_of(enum qdev_io_type from, enum qdev_io_type to)
{
	return from == F32 && to == U32 ? 8 : QNN_MAX(size_of(from), size_of(to));
}

/* Between integers, the result's sign never matters, and the operand's only if it is widened. */
/* clang-format off */
#define FROM_INTEGERS(X) \
	X(I8, I16) X(I8, I32) X(I8, I64) X(I8, F64) X(U8, I16) X(U8, I32) X(U8, I64) X(U8, F64) \
	X(I16, I8) X(I16, I32) X(I16, I64) X(I16, F64) X(U16, I32) X(U16, I64) X(U16, F64) \
	X(I32, I8) X(I32, I16) X(I32, I64) X(I32, F32) X(I32, F64) X(U32, I64) X(U32, F64) \
	X(I64, I8) X(I64, I16) X(I64, I32) X(I64, F64) X(U64, F64)
#define FROM_REAL(X, T) \
	X(T, I8) X(T, U8) X(T, I16) X(T, U16) X(T, I32) X(T, U32) X(T, I64) X(T, U64)
#define FOR_EACH_CAST(X) FROM_INTEGERS(X) FROM_REAL(X, F32) FROM_REAL(X, F64)
/* clang-format on */

#define DEFINE(from, to) \
	DEFINE_MAP(from##_to_##to, CAST, lane_size_of(from, to), \
		   !is_real(from) || lane_size_of(from, to) == 4, to, from)
#define ENTRY(from, to) [from][to] = from##_to_##to,

FOR_EACH_CAST(DEFINE)
DEFINE_MAP(quantize_u8, QUANTIZE, 4, true, U8, F32, F32, F32)

const struct qnn_cast_kernels SIMD_NAME(qnn_cast_kernels) = {
	.of = {FOR_EACH_CAST(ENTRY)},
	.quantize_u8 = quantize_u8,
};
