/* SPDX-License-Identifier: BSD-3-Clause */

/* The vector operations in portable C, which is also their definition. Include vec.h instead. */

#ifndef SIMD_VEC_GENERIC_H
#define SIMD_VEC_GENERIC_H

#include <math.h>

#include "vec_partial.h"

#define VEC_REGISTERS 16
#define VEC_FUSES_MULTIPLY_ADD false

/*
 * The int8 dot product takes VEC_DOT_GROUP operands from each 32-bit lane: four bytes, or two
 * 16-bit integers. An activation's operand is its value plus VEC_DOT_BIAS; a weight's is its value.
 */
#define VEC_DOT_GROUP 2
#define VEC_DOT_BIAS 0

#define VEC_FOREACH_LANE(lane) for (int(lane) = 0; (lane) < VEC_LANES; (lane)++)

/* a * b + c, rounded once where the instruction set can, and here twice. */
VEC_INLINE vec_f32
vec_f32_fma(vec_f32 a, vec_f32 b, vec_f32 c)
{
	return a * b + c;
}

/* In min and max, a NaN in b gives NaN. A NaN in a alone gives either NaN or b. */
VEC_INLINE vec_f32
vec_f32_min(vec_f32 a, vec_f32 b)
{
	return vec_f32_select(a < b, a, b);
}

VEC_INLINE vec_f32
vec_f32_max(vec_f32 a, vec_f32 b)
{
	return vec_f32_select(a > b, a, b);
}

VEC_INLINE vec_f32
vec_f32_sqrt(vec_f32 x)
{
	VEC_FOREACH_LANE(lane)
		x[lane] = sqrtf(x[lane]);
	return x;
}

/* To nearest, ties to even. A result that does not fit is unspecified. */
VEC_INLINE vec_i32
vec_f32_round_to_i32(vec_f32 x)
{
	/* From 2^23 up a float has no fraction, so the addition does the rounding. */
	vec_f32 shift = (vec_f32)(((vec_i32)x & INT32_MIN) | (vec_i32)vec_f32_splat(0x1p23f));
	vec_f32 whole = vec_f32_select(vec_f32_abs(x) < 0x1p23f, x + shift - shift, x);
	vec_i32 fits = (whole >= -0x1p31f) & (whole < 0x1p31f);

	return __builtin_convertvector((vec_f32)((vec_i32)whole & fits), vec_i32);
}

VEC_INLINE vec_i32
vec_i32_min(vec_i32 a, vec_i32 b)
{
	return vec_i32_select(a < b, a, b);
}

VEC_INLINE vec_i32
vec_i32_max(vec_i32 a, vec_i32 b)
{
	return vec_i32_select(a > b, a, b);
}

VEC_INLINE vec_i8
vec_i8_min(vec_i8 a, vec_i8 b)
{
	return (vec_i8)vec_i32_select((vec_i32)(a < b), (vec_i32)a, (vec_i32)b);
}

VEC_INLINE vec_i8
vec_i8_max(vec_i8 a, vec_i8 b)
{
	return (vec_i8)vec_i32_select((vec_i32)(a > b), (vec_i32)a, (vec_i32)b);
}

VEC_INLINE vec_u16
vec_u16_min(vec_u16 a, vec_u16 b)
{
	return (vec_u16)vec_i32_select((vec_i32)(a < b), (vec_i32)a, (vec_i32)b);
}

/* Whether any lane is negative, as one that a comparison has set is. */
VEC_INLINE bool
vec_i32_any(vec_i32 mask)
{
	return (mask[0] | mask[1] | mask[2] | mask[3]) < 0;
}

/* Lane i of the result is x[index[i] % VEC_LANES]. */
VEC_INLINE vec_i32
vec_i32_permute(vec_i32 x, vec_i32 index)
{
	VEC_FOREACH_LANE(lane)
		index[lane] = x[index[lane] & (VEC_LANES - 1)];
	return index;
}

/* Each byte of the index, taken as unsigned, picks one of a table's 256. */
VEC_INLINE vec_i8
vec_i8_lookup(const int8_t *table, vec_i8 index)
{
	for (int i = 0; i < VEC_BYTES; i++)
		index[i] = table[(uint8_t)index[i]];
	return index;
}

/* Reads VEC_LANES signed bytes. */
VEC_INLINE vec_i32
vec_i32_load_i8(const void *from)
{
	const int8_t *bytes = from;

	return (vec_i32){bytes[0], bytes[1], bytes[2], bytes[3]};
}

VEC_INLINE vec_i8
vec_pack_clamped(const vec_i32 x[4], int32_t low, int32_t high)
{
	vec_u8 bytes = {0};

	for (int part = 0; part < 4; part++) {
		vec_i32 clamped =
			vec_i32_min(vec_i32_max(x[part], vec_i32_splat(low)), vec_i32_splat(high));

		VEC_FOREACH_LANE(lane)
			bytes[part * VEC_LANES + lane] = (uint8_t)clamped[lane];
	}
	return (vec_i8)bytes;
}

/* The lanes of a, then b, c and d, saturated. */
VEC_INLINE vec_i8
vec_i8_pack(vec_i32 a, vec_i32 b, vec_i32 c, vec_i32 d)
{
	return vec_pack_clamped((vec_i32[]){a, b, c, d}, INT8_MIN, INT8_MAX);
}

VEC_INLINE vec_u8
vec_u8_pack(vec_i32 a, vec_i32 b, vec_i32 c, vec_i32 d)
{
	return (vec_u8)vec_pack_clamped((vec_i32[]){a, b, c, d}, 0, UINT8_MAX);
}

/* Stores one of a vector's 1, 2 or 4 equal parts. Both numbers must be constants. */
VEC_INLINE void
vec_i8_store_part(void *to, vec_i8 value, int part, int nb_parts)
{
	memcpy(to, (char *)&value + part * (VEC_BYTES / nb_parts), VEC_BYTES / nb_parts);
}

/* (a * b + 2^30) >> 31, the product of two Q0.31 numbers. Not both may be INT32_MIN. */
VEC_INLINE vec_i32
vec_i32_mul_q31(vec_i32 a, vec_i32 b)
{
	VEC_FOREACH_LANE(lane)
		a[lane] = (int32_t)(((int64_t)a[lane] * b[lane] + (1 << 30)) >> 31);
	return a;
}

/* As vec_i8_pack(), of the lanes' high 16 bits. */
VEC_INLINE vec_i8
vec_i8_pack_high(const vec_i32 x[4])
{
	return vec_i8_pack(x[0] >> 16, x[1] >> 16, x[2] >> 16, x[3] >> 16);
}

/* Adds to each lane the products of its activations and weights. Never saturates. */
VEC_INLINE vec_i32
vec_dot(vec_i32 sum, vec_i32 activations, vec_i32 weights)
{
	/* Each product fits 16 bits, but spare lanes hold anything and so may wrap. */
	vec_i32 pair = (vec_i32)((vec_u16)activations * (vec_u16)weights);

	return vec_i32_add(sum, (pair >> 16) + ((vec_i32)((vec_u32)pair << 16) >> 16));
}

/* Turns VEC_BYTES int8 activations into as many operands. */
VEC_INLINE void
vec_dot_stage(void *to, const int8_t *from)
{
	int16_t operands[VEC_BYTES];

	for (int i = 0; i < VEC_BYTES; i++)
		operands[i] = from[i];
	memcpy(to, operands, sizeof(operands));
}

/* Writes VEC_BYTES words. Word i holds the operands of element at + i of each row. */
VEC_INLINE void
vec_dot_interleave(void *to, const int8_t *const rows[VEC_DOT_GROUP], size_t at)
{
	int16_t operands[VEC_BYTES][VEC_DOT_GROUP];

	for (int i = 0; i < VEC_BYTES; i++) {
		operands[i][0] = rows[0][at + i];
		operands[i][1] = rows[1][at + i];
	}
	memcpy(to, operands, sizeof(operands));
}

#endif /* SIMD_VEC_GENERIC_H */
