/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Vector operations for searching and for decisions in lanes of one byte. The portable form of each
 * is also its definition.
 */

#ifndef SIMD_VEC_BYTES_H
#define SIMD_VEC_BYTES_H

#include "vec.h"

/* Whether vec_i8_pick() is one instruction, and not a loop. */
#if defined(VEC_ON_X86) || defined(VEC_ON_NEON)
#define VEC_PICKS_FAST true
#else
#define VEC_PICKS_FAST false
#endif

#define VEC_PICK_SIZE 16

/* Each lane is table[index % VEC_PICK_SIZE], or 0 if the index is negative. */
VEC_INLINE vec_i8
vec_i8_pick(const void *table, vec_i8 index)
{
#if defined(VEC_ON_X86)
	return (vec_i8)VEC_X86(shuffle_epi8)(vec_x86_broadcast_128(table), (vec_x86)index);
#elif defined(VEC_ON_NEON)
	return vqtbl1q_s8(vec_i8_load(table), (uint8x16_t)index & 0x8f);
#else
	for (int i = 0; i < VEC_BYTES; i++)
		index[i] =
			(int8_t)(index[i] < 0 ? 0 :
						((const int8_t *)table)[index[i] % VEC_PICK_SIZE]);
	return index;
#endif
}

/* A lane of the state that equals from becomes to, if x is above the threshold there. */
VEC_INLINE vec_i8
vec_i8_move_if_above(vec_i8 state, vec_i8 from, vec_i8 to, vec_i8 x, vec_i8 threshold)
{
#if defined(VEC_ON_AVX512)
	return (vec_i8)VEC_X86(mask_mov_epi8)(
		(vec_x86)state,
		VEC_X86(mask_cmpeq_epi8_mask)(
			VEC_X86(cmpgt_epi8_mask)((vec_x86)x, (vec_x86)threshold), (vec_x86)state,
			(vec_x86)from),
		(vec_x86)to);
#elif defined(VEC_ON_X86)
	return (vec_i8)_mm256_blendv_epi8((vec_x86)state, (vec_x86)to,
					  (vec_x86)((x > threshold) & (state == from)));
#else
	return (vec_i8)vec_i32_select((vec_i32)((x > threshold) & (state == from)), (vec_i32)to,
				      (vec_i32)state);
#endif
}

/* How many of 8 or 16 floats are at most x. A NaN is not. The count must be a constant. */
VEC_INLINE size_t
vec_count_at_most(const float *values, int count, float x)
{
#if defined(VEC_ON_X86)
	__m256 first = _mm256_cmp_ps(_mm256_set1_ps(x), _mm256_loadu_ps(values), _CMP_GE_OQ);

	if (count == 8)
		return __builtin_popcountll((uint32_t)_mm256_movemask_ps(first));
#if VEC_BYTES == 64
	return __builtin_popcountll(
		_mm512_cmp_ps_mask(_mm512_set1_ps(x), _mm512_loadu_ps(values), _CMP_GE_OQ));
#else
	__m256 second = _mm256_cmp_ps(_mm256_set1_ps(x), _mm256_loadu_ps(values + 8), _CMP_GE_OQ);
	uint32_t two_bits_each =
		_mm256_movemask_epi8(_mm256_packs_epi32((__m256i)first, (__m256i)second));

	return (size_t)__builtin_popcountll(two_bits_each) / 2;
#endif
#else
	vec_i32 sum = {0};

	VEC_UNROLL
	for (int at = 0; at < count; at += VEC_LANES)
		sum -= vec_f32_load(values + at) <= x;
#if defined(VEC_ON_NEON)
	return vaddvq_s32(sum);
#else
	return sum[0] + sum[1] + sum[2] + sum[3];
#endif
#endif
}

#endif /* SIMD_VEC_BYTES_H */
