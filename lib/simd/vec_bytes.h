/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Vector operations for searching tables and for decisions in lanes of one byte. The portable form
 * of each is also its definition.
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

/* Reads four floats from each lane's address. Vector i gets float i of each. */
VEC_INLINE void
vec_f32_load_quads(const void *const from[VEC_LANES], size_t offset, vec_f32 out[4])
{
#define VEC_QUAD(lane) ((const float *)(const void *)((const char *)from[lane] + offset))
#define VEC_LOW_ONES(i) ((i) / 4 * 4 + (i) % 4 / 2 + (i) % 2 * VEC_LANES)
#define VEC_HIGH_ONES(i) (VEC_LOW_ONES(i) + 2)
#define VEC_LOW_TWOS(i) ((i) / 4 * 4 + (i) % 2 + (i) % 4 / 2 * VEC_LANES)
#define VEC_HIGH_TWOS(i) (VEC_LOW_TWOS(i) + 2)
	vec_f32 rows[4], pairs[4];

	/* Each 128 bits of the four vectors are then transposed by themselves. */
	VEC_UNROLL
	for (size_t i = 0; i < 4; i++) {
#if VEC_BYTES == 16
		rows[i] = vec_f32_load((const char *)from[i] + offset);
#else
		__m256 low = _mm256_loadu2_m128(VEC_QUAD(i + 4), VEC_QUAD(i));
#if VEC_BYTES == 32
		rows[i] = low;
#else
		rows[i] = _mm512_insertf32x8(_mm512_castps256_ps512(low),
					     _mm256_loadu2_m128(VEC_QUAD(i + 12), VEC_QUAD(i + 8)),
					     1);
#endif
#endif
	}
	VEC_UNROLL
	for (size_t i = 0; i < 4; i += 2) {
		pairs[i] =
			__builtin_shufflevector(rows[i], rows[i + 1], VEC_FOR_LANES(VEC_LOW_ONES));
		pairs[i + 1] =
			__builtin_shufflevector(rows[i], rows[i + 1], VEC_FOR_LANES(VEC_HIGH_ONES));
	}
	VEC_UNROLL
	for (size_t i = 0; i < 2; i++) {
		out[2 * i] = __builtin_shufflevector(pairs[i], pairs[i + 2],
						     VEC_FOR_LANES(VEC_LOW_TWOS));
		out[2 * i + 1] = __builtin_shufflevector(pairs[i], pairs[i + 2],
							 VEC_FOR_LANES(VEC_HIGH_TWOS));
	}
}

/* vec_f32_look_up() takes a table in parts of so many floats, and up to so many parts. */
#if VEC_BYTES == 64
#define VEC_TABLE_PART 32
#elif defined(VEC_ON_AVX512) || defined(VEC_ON_NEON)
#define VEC_TABLE_PART 16
#elif defined(VEC_ON_X86)
#define VEC_TABLE_PART 8
#else
#define VEC_TABLE_PART 128
#endif
#define VEC_MAX_TABLE 128

VEC_INLINE vec_f32
vec_f32_look_up_part(const float *part, vec_i32 index)
{
#if defined(VEC_ON_AVX512)
	return VEC_X86(permutex2var_ps)(vec_f32_load(part), (vec_x86)index,
					vec_f32_load(part + VEC_LANES));
#elif defined(VEC_ON_X86)
	return _mm256_permutevar8x32_ps(vec_f32_load(part), (vec_x86)index);
#elif defined(VEC_ON_NEON)
	vec_i32 bytes = (index & (VEC_TABLE_PART - 1)) * 0x04040404 + 0x03020100;

	return (vec_f32)vqtbl4q_u8(vld1q_u8_x4((const uint8_t *)part), (uint8x16_t)bytes);
#else
	return (vec_f32){part[index[0]], part[index[1]], part[index[2]], part[index[3]]};
#endif
}

/*
 * Each lane is table[index]. The table's size is a constant power of two up to VEC_MAX_TABLE, and
 * at least 32 floats of it must be readable.
 */
VEC_INLINE vec_f32
vec_f32_look_up(const float *table, size_t size, vec_i32 index)
{
	vec_f32 parts[VEC_MAX_TABLE / VEC_TABLE_PART] = {0};
	const size_t count = size > VEC_TABLE_PART ? size / VEC_TABLE_PART : 1;

	VEC_UNROLL
	for (size_t i = 0; i < count; i++) {
		size_t level = 0;
		vec_f32 picked = vec_f32_look_up_part(table + i * VEC_TABLE_PART, index);

		/* As in a binary counter, two results of one size join as soon as both are there.
		 */
		VEC_UNROLL
		for (; (i >> level & 1) != 0; level++) {
			vec_i32 bit = (vec_i32)((vec_u32)index
						<< (31 - __builtin_ctz(VEC_TABLE_PART) - level));

#if defined(VEC_ON_X86) && !defined(VEC_ON_AVX512)
			picked = _mm256_blendv_ps(parts[level], picked, (__m256)bit);
#else
			picked = vec_f32_select(bit < 0, picked, parts[level]);
#endif
		}
		parts[level] = picked;
	}
	return parts[__builtin_ctzll(count)];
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
