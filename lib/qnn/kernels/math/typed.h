/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Arithmetic on vectors whose element type is an argument, so that a kernel is written once for all
 * types. A vec_i32 carries the bits. The type must be a constant, and the compiler then keeps only
 * that type's instructions. Integers wrap.
 */

#ifndef QNN_KERNELS_MATH_TYPED_H
#define QNN_KERNELS_MATH_TYPED_H

#include "kernels/math/math.h"
#include "vec_real.h"

#define I8 QDEV_IO_TYPE_INT8
#define U8 QDEV_IO_TYPE_UINT8
#define I16 QDEV_IO_TYPE_INT16
#define U16 QDEV_IO_TYPE_UINT16
#define I32 QDEV_IO_TYPE_INT32
#define U32 QDEV_IO_TYPE_UINT32
#define I64 QDEV_IO_TYPE_INT64
#define U64 QDEV_IO_TYPE_UINT64
#define F32 QDEV_IO_TYPE_FLOAT32
#define F64 QDEV_IO_TYPE_FLOAT64

VEC_INLINE int
size_of(enum qdev_io_type type)
{
	return type <= U8 ? 1 : type <= U16 ? 2 : type <= U32 || type == F32 ? 4 : 8;
}

VEC_INLINE size_t
lanes_of(enum qdev_io_type type)
{
	return VEC_BYTES / size_of(type);
}

VEC_INLINE bool
is_real(enum qdev_io_type type)
{
	return type >= F32;
}

VEC_INLINE bool
is_signed(enum qdev_io_type type)
{
	return type == I8 || type == I16 || type == I32 || type == I64;
}

/* For the types that arithmetic has: I8, U8, I32, I64, F32 and F64. */
#define DEFINE_OPERATOR(name, operator, i8, i32, i64) \
	VEC_INLINE vec_i32 name(enum qdev_io_type type, vec_i32 a, vec_i32 b) \
	{ \
		return type == F32 ? (vec_i32)((vec_f32)a operator(vec_f32) b) : \
		       type == F64 ? (vec_i32)((vec_f64)a operator(vec_f64) b) : \
		       type == I32 ? (vec_i32)((i32)a operator(i32) b) : \
		       type == I64 ? (vec_i32)((i64)a operator(i64) b) : \
		       type == I8  ? (vec_i32)((i8)a operator(i8) b) : \
				     (vec_i32)((vec_u8)a operator(vec_u8) b); \
	}

DEFINE_OPERATOR(add, +, vec_u8, vec_u32, vec_u64)      /* NOLINT(bugprone-branch-clone) */
DEFINE_OPERATOR(subtract, -, vec_u8, vec_u32, vec_u64) /* NOLINT(bugprone-branch-clone) */
DEFINE_OPERATOR(multiply, *, vec_u8, vec_u32, vec_u64) /* NOLINT(bugprone-branch-clone) */
/* These set all bits of a lane, or none. */
DEFINE_OPERATOR(equal, ==, vec_i8, vec_i32, vec_i64)
DEFINE_OPERATOR(unequal, !=, vec_i8, vec_i32, vec_i64)
DEFINE_OPERATOR(less, <, vec_i8, vec_i32, vec_i64)
DEFINE_OPERATOR(less_or_equal, <=, vec_i8, vec_i32, vec_i64)

VEC_INLINE vec_i32
compare(enum qdev_io_type type, enum qnn_binary kind, vec_i32 a, vec_i32 b)
{
	return kind == QNN_BINARY_EQUAL	    ? equal(type, a, b) :
	       kind == QNN_BINARY_NOT_EQUAL ? unequal(type, a, b) :
	       kind == QNN_BINARY_LESS	    ? less(type, a, b) :
					      less_or_equal(type, a, b);
}

/* A number in every lane. For an integer type, an infinity stands for the last value on its side.
 */
VEC_INLINE vec_i32
splat(enum qdev_io_type type, double value)
{
	const int64_t highest = (int64_t)(UINT64_MAX >> (64 - 8 * size_of(type) + is_signed(type)));

	if (is_real(type))
		return type == F32 ? (vec_i32)vec_f32_splat((float)value) :
				     (vec_i32)vec_f64_splat(value);
	return vec_splat_sized(value == INFINITY  ? highest :
			       value == -INFINITY ? ~highest :
						    (int64_t)value,
			       size_of(type));
}

/* The larger or the smaller lane. If either is a NaN, it may be either. */
VEC_INLINE vec_i32
extreme_of_numbers(enum qdev_io_type type, bool wants_max, vec_i32 a, vec_i32 b)
{
	if (type == F32)
		return (vec_i32)(wants_max ? vec_f32_max((vec_f32)a, (vec_f32)b) :
					     vec_f32_min((vec_f32)a, (vec_f32)b));
	if (type == F64)
		return (vec_i32)(wants_max ? vec_f64_max((vec_f64)a, (vec_f64)b) :
					     vec_f64_min((vec_f64)a, (vec_f64)b));
	if (type == I32)
		return wants_max ? vec_i32_max(a, b) : vec_i32_min(a, b);
	if (type == I8)
		return (vec_i32)(wants_max ? vec_i8_max((vec_i8)a, (vec_i8)b) :
					     vec_i8_min((vec_i8)a, (vec_i8)b));
	return vec_i32_select(wants_max ? less(type, b, a) : less(type, a, b), a, b);
}

/* The same, but a NaN on either side wins. One in b always does, and all bits set are a NaN. */
VEC_INLINE vec_i32
extreme(enum qdev_io_type type, bool wants_max, vec_i32 a, vec_i32 b)
{
	return extreme_of_numbers(type, wants_max, a, b) | unequal(type, a, a);
}

/* One float32 or float64 from or to memory, at any alignment. */
VEC_INLINE double
read_real(enum qdev_io_type type, const void *from)
{
	float narrow;
	double wide;

	memcpy(type == F32 ? (void *)&narrow : &wide, from, size_of(type));
	return type == F32 ? narrow : wide;
}

VEC_INLINE void
write_real(enum qdev_io_type type, void *to, double wide)
{
	const float narrow = (float)wide;

	memcpy(to, type == F32 ? (const void *)&narrow : &wide, size_of(type));
}

VEC_INLINE void
write_index(void *indices, size_t at, bool is_wide, size_t index)
{
	if (is_wide)
		memcpy((char *)indices + at * sizeof(int64_t), &(int64_t){index}, sizeof(int64_t));
	else
		memcpy((char *)indices + at * sizeof(int32_t), &(int32_t){index}, sizeof(int32_t));
}

/* Stores up to a vector, and nothing beyond. */
VEC_INLINE void
store_bytes(void *to, vec_i32 x, size_t size)
{
	if (size == VEC_BYTES)
		vec_i32_store(to, x);
	else
		vec_i8_store_partial(to, (vec_i8)x, size);
}

/* One element from memory, in every lane. */
VEC_INLINE vec_i32
broadcast(enum qdev_io_type type, const void *from)
{
	return vec_splat_sized(vec_read_integer(from, size_of(type), true), size_of(type));
}

/* A vector's worth of elements, in lanes that are at least as wide. Floats become doubles. */
VEC_INLINE vec_i32
load_lanes(enum qdev_io_type type, const void *from, int lane_size)
{
	if (type == F32 && lane_size == 8)
		return (vec_i32)vec_f64_from_f32(
			(vec_f32)vec_i32_broadcast_words(from, VEC_F64_LANES));
	return vec_load_widened(from, size_of(type), is_signed(type), lane_size);
}

/* One element, in all such lanes. */
VEC_INLINE vec_i32
broadcast_lanes(enum qdev_io_type type, const void *from, int lane_size)
{
	if (type == F32 && lane_size == 8)
		return (vec_i32)vec_f64_from_f32((vec_f32)vec_i32_broadcast(from));
	return vec_splat_sized(vec_read_integer(from, size_of(type), is_signed(type)), lane_size);
}

VEC_INLINE void
store_lanes(enum qdev_io_type type, void *to, vec_i32 x, int lane_size)
{
	if (type == F32 && lane_size == 8)
		vec_i8_store_part(to, (vec_i8)vec_f32_from_f64((vec_f64)x), 0, 2);
	else
		vec_store_narrowed(to, x, lane_size, size_of(type));
}

#endif /* QNN_KERNELS_MATH_TYPED_H */
