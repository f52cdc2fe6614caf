/* SPDX-License-Identifier: BSD-3-Clause */

/* The vector operations on AArch64, with or without dot products. Include vec.h instead. */

#ifndef SIMD_VEC_NEON_H
#define SIMD_VEC_NEON_H

#include <arm_neon.h>

#include "vec_partial.h"

#define VEC_REGISTERS 32
#define VEC_FUSES_MULTIPLY_ADD true
#define VEC_DOT_BIAS 0

#define VEC_NEON_BINARY(vector, name, instruction, native) \
	VEC_INLINE vector vector##_##name(vector a, vector b) \
	{ \
		return (vector)instruction((native)a, (native)b); \
	}

VEC_NEON_BINARY(vec_f32, min, vminq_f32, float32x4_t)
VEC_NEON_BINARY(vec_f32, max, vmaxq_f32, float32x4_t)
VEC_NEON_BINARY(vec_i32, min, vminq_s32, int32x4_t)
VEC_NEON_BINARY(vec_i32, max, vmaxq_s32, int32x4_t)
VEC_NEON_BINARY(vec_i32, mul_q31, vqrdmulhq_s32, int32x4_t)
VEC_NEON_BINARY(vec_i8, min, vminq_s8, int8x16_t)
VEC_NEON_BINARY(vec_i8, max, vmaxq_s8, int8x16_t)
VEC_NEON_BINARY(vec_u16, min, vminq_u16, uint16x8_t)

VEC_INLINE vec_f32
vec_f32_fma(vec_f32 a, vec_f32 b, vec_f32 c)
{
	return vfmaq_f32(c, a, b);
}

VEC_INLINE vec_f32
vec_f32_sqrt(vec_f32 x)
{
	return vsqrtq_f32(x);
}

VEC_INLINE vec_i32
vec_f32_round_to_i32(vec_f32 x)
{
	return vcvtnq_s32_f32(x);
}

VEC_INLINE bool
vec_i32_any(vec_i32 mask)
{
	return vminvq_s32(mask) < 0;
}

VEC_INLINE vec_i32
vec_i32_permute(vec_i32 x, vec_i32 index)
{
	vec_i32 bytes = (index & 3) * 0x04040404 + 0x03020100;

	return (vec_i32)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)bytes);
}

VEC_INLINE vec_i8
vec_i8_lookup(const int8_t *table, vec_i8 index)
{
	int8x16_t result = {0};

	VEC_UNROLL
	for (int first = 0; first < 256; first += 64)
		result = vqtbx4q_s8(result, vld1q_s8_x4(table + first),
				    (uint8x16_t)index - (uint8_t)first);
	return result;
}

VEC_INLINE vec_i32
vec_i32_load_i8(const void *from)
{
	return vmovl_s16(vget_low_s16(vmovl_s8(vget_low_s8((int8x16_t)vec_i32_broadcast(from)))));
}

VEC_INLINE int16x8_t
vec_neon_pack_i16(vec_i32 a, vec_i32 b)
{
	return vqmovn_high_s32(vqmovn_s32(a), b);
}

VEC_INLINE vec_i8
vec_i8_pack(vec_i32 a, vec_i32 b, vec_i32 c, vec_i32 d)
{
	return vqmovn_high_s16(vqmovn_s16(vec_neon_pack_i16(a, b)), vec_neon_pack_i16(c, d));
}

VEC_INLINE vec_u8
vec_u8_pack(vec_i32 a, vec_i32 b, vec_i32 c, vec_i32 d)
{
	return vqmovun_high_s16(vqmovun_s16(vec_neon_pack_i16(a, b)), vec_neon_pack_i16(c, d));
}

VEC_INLINE void
vec_i8_store_part(void *to, vec_i8 value, int part, int nb_parts)
{
	int64_t half = ((int64x2_t)value)[part % 2];
	int32_t quarter = ((vec_i32)value)[part];

	if (nb_parts == 1)
		vec_i8_store(to, value);
	else if (nb_parts == 2)
		memcpy(to, &half, sizeof(half));
	else
		memcpy(to, &quarter, sizeof(quarter));
}

VEC_INLINE vec_i8
vec_i8_pack_high(const vec_i32 x[4])
{
	return vqmovn_high_s16(vqmovn_s16(vuzp2q_s16((int16x8_t)x[0], (int16x8_t)x[1])),
			       vuzp2q_s16((int16x8_t)x[2], (int16x8_t)x[3]));
}

#if defined(SIMD_TARGET_NEONDOT)

#define VEC_DOT_GROUP 4

VEC_INLINE vec_i32
vec_dot(vec_i32 sum, vec_i32 activations, vec_i32 weights)
{
	return vdotq_s32(sum, (int8x16_t)activations, (int8x16_t)weights);
}

VEC_INLINE void
vec_dot_stage(void *to, const int8_t *from)
{
	memcpy(to, from, VEC_BYTES);
}

VEC_INLINE void
vec_dot_interleave(void *to, const int8_t *const rows[VEC_DOT_GROUP], size_t at)
{
	int8x16x4_t loaded = {{vld1q_s8(rows[0] + at), vld1q_s8(rows[1] + at),
			       vld1q_s8(rows[2] + at), vld1q_s8(rows[3] + at)}};

	vst4q_s8(to, loaded);
}

#else

#define VEC_DOT_GROUP 2

VEC_INLINE vec_i32
vec_dot(vec_i32 sum, vec_i32 activations, vec_i32 weights)
{
	return vpadalq_s16(sum, vmulq_s16((int16x8_t)activations, (int16x8_t)weights));
}

VEC_INLINE void
vec_dot_stage(void *to, const int8_t *from)
{
	int8x16_t bytes = vld1q_s8(from);

	vst1q_s16(to, vmovl_s8(vget_low_s8(bytes)));
	vst1q_s16((int16_t *)to + 8, vmovl_high_s8(bytes));
}

VEC_INLINE void
vec_dot_interleave(void *to, const int8_t *const rows[VEC_DOT_GROUP], size_t at)
{
	VEC_UNROLL
	for (size_t half = 0; half < 2; half++) {
		int16x8x2_t pair = {{vmovl_s8(vld1_s8(rows[0] + at + 8 * half)),
				     vmovl_s8(vld1_s8(rows[1] + at + 8 * half))}};

		vst2q_s16((int16_t *)to + 16 * half, pair);
	}
}

#endif

#endif /* SIMD_VEC_NEON_H */
