/* SPDX-License-Identifier: BSD-3-Clause */

/* Sums, products, extremes and comparisons of two elements, in each type that arithmetic has. */

#include "kernels/math/map.h"

/* x * scale + offset, with two roundings as in the frameworks: a tree may compare the result. */
#define SCALE QNN_BINARY_COUNT

/* The one product that does not fit, of the lowest value with itself, saturates. */
VEC_INLINE vec_i32
fixed_multiply(vec_i32 a, vec_i32 b)
{
	const vec_i32 overflows = (a == INT32_MIN) & (b == INT32_MIN);

	return vec_i32_mul_q31(a, b - overflows);
}

/* Ties go away from zero. */
VEC_INLINE vec_i32
shift_right_rounding(vec_i32 x, vec_i32 shift)
{
	const vec_i32 dropped = (vec_i32)(((vec_u32)vec_i32_splat(1) << (vec_u32)shift) - 1);

	return (x >> shift) - ((x & dropped) > (dropped >> 1) - (x < 0));
}

VEC_INLINE vec_i32
arithmetic(enum qdev_io_type type, int kind, vec_i32 a, vec_i32 b, vec_i32 c)
{
	switch (kind) {
	case QNN_BINARY_ADD:
		return add(type, a, b);
	case QNN_BINARY_SUB:
		return subtract(type, a, b);
	case QNN_BINARY_MUL:
		return multiply(type, a, b);
	case QNN_BINARY_SQUARED_DIFFERENCE:
		return multiply(type, subtract(type, a, b), subtract(type, a, b));
	case QNN_BINARY_FIXED_MULTIPLY:
		return fixed_multiply(a, b);
	case QNN_BINARY_FIXED_SHIFT_RIGHT:
		return shift_right_rounding(a, b & 31);
	case QNN_BINARY_LEAKY:
		return vec_i32_select(less(type, a, (vec_i32){0}), multiply(type, a, b), a);
	case SCALE:
		return add(type, multiply(type, a, b), c);
	default:
		return extreme(type, kind == QNN_BINARY_MAX, a, b);
	}
}

VEC_INLINE vec_i32
compute(struct recipe recipe, const struct qnn_elementwise *how, vec_i32 a, vec_i32 b, vec_i32 c)
{
	const enum qdev_io_type type = recipe.first;

	if (recipe.kind >= QNN_BINARY_EQUAL && recipe.kind != SCALE)
		return compare(type, recipe.kind, a, b) & vec_splat_sized(1, recipe.lane_size);

	const vec_i32 y = arithmetic(type, recipe.kind, a, b, c);

	return is_real(type) ? within_range(recipe, how, y) : y;
}

/* clang-format off */
#define WITH_ORDER(X, T) \
	X(MAX, T, T) X(MIN, T, T) X(LESS, T, QDEV_IO_TYPE_UINT8) X(LESS_EQUAL, T, QDEV_IO_TYPE_UINT8)
#define WITHOUT_ORDER(X, T) \
	X(ADD, T, T) X(SUB, T, T) X(MUL, T, T) X(SQUARED_DIFFERENCE, T, T) \
	X(EQUAL, T, QDEV_IO_TYPE_UINT8) X(NOT_EQUAL, T, QDEV_IO_TYPE_UINT8)
#define FOR_EACH_KIND(X, T) WITH_ORDER(X, T) WITHOUT_ORDER(X, T)
#define FOR_EACH_KERNEL(X) \
	FOR_EACH_KIND(X, I8) WITH_ORDER(X, U8) FOR_EACH_KIND(X, I32) FOR_EACH_KIND(X, I64) \
	FOR_EACH_KIND(X, F32) FOR_EACH_KIND(X, F64) \
	X(LEAKY, I32, I32) X(LEAKY, I64, I64) X(LEAKY, F32, F32) X(LEAKY, F64, F64) \
	X(FIXED_MULTIPLY, I32, I32) X(FIXED_SHIFT_RIGHT, I32, I32)
/* clang-format on */

#define DEFINE(KIND, type, result) \
	DEFINE_MAP(KIND##_##type, QNN_BINARY_##KIND, size_of(type), true, result, type, type)
#define ENTRY(KIND, type, result) [QNN_BINARY_##KIND][type] = KIND##_##type,
/* Where no order is asked for, signed and unsigned bytes have one kernel. */
#define UNSIGNED_ENTRY(KIND, type, result) [QNN_BINARY_##KIND][U8] = KIND##_##type,

FOR_EACH_KERNEL(DEFINE)
DEFINE_MAP(scale_f32, SCALE, 4, true, F32, F32, F32, F32)

const struct qnn_binary_kernels SIMD_NAME(qnn_binary_kernels) = {
	.of = {FOR_EACH_KERNEL(ENTRY) WITHOUT_ORDER(UNSIGNED_ENTRY, I8)},
	.scale_f32 = scale_f32,
};
