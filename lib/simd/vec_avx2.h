/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The vector operations on 256 bits. The avx512vl build adds byte masks, VNNI and 16 registers
 * while staying within DPDK's default width. Include vec.h instead.
 */

#ifndef SIMD_VEC_AVX2_H
#define SIMD_VEC_AVX2_H

#include <immintrin.h>

#define VEC_X86(name) _mm256_##name
typedef __m256i vec_x86;

VEC_INLINE bool
vec_i32_any(vec_i32 mask)
{
	return _mm256_movemask_ps((__m256)mask) != 0;
}

VEC_INLINE vec_i32
vec_i32_permute(vec_i32 x, vec_i32 index)
{
	return (vec_i32)_mm256_permutevar8x32_epi32((vec_x86)x, (vec_x86)index);
}

VEC_INLINE vec_i32
vec_i32_load_i8(const void *from)
{
	return (vec_i32)_mm256_cvtepi8_epi32(_mm_loadu_si64(from));
}

VEC_INLINE void
vec_i8_store_part(void *to, vec_i8 value, int part, int nb_parts)
{
	__m128i half = 2 * part < nb_parts ? _mm256_castsi256_si128((vec_x86)value) :
					     _mm256_extracti128_si256((vec_x86)value, 1);
	int64_t quarter = part % 2 == 0 ? half[0] : half[1];

	if (nb_parts == 1)
		vec_i8_store(to, value);
	else if (nb_parts == 2)
		_mm_storeu_si128(to, half);
	else
		memcpy(to, &quarter, sizeof(quarter));
}

VEC_INLINE vec_x86
vec_x86_broadcast_128(const void *from)
{
	return _mm256_broadcastsi128_si256(_mm_loadu_si128(from));
}

/* Interleaves the high halves of two vectors' 64-bit lanes. */
VEC_INLINE vec_i32
vec_x86_high_halves(vec_x86 even, vec_x86 odd)
{
#if defined(SIMD_TARGET_AVX512VL)
	return (vec_i32)_mm256_mask_shuffle_epi32(odd, 0x55, even, 0xf5);
#else
	return (vec_i32)_mm256_blend_epi32(odd, _mm256_shuffle_epi32(even, 0xf5), 0x55);
#endif
}

#include "vec_x86.h"

#if defined(SIMD_TARGET_AVX2)

#include "vec_partial.h"

#define VEC_REGISTERS 16
/* The multiply-add of bytes saturates at 16 bits, so operands are widened instead. */
#define VEC_DOT_GROUP 2
#define VEC_DOT_BIAS 0

VEC_INLINE vec_i32
vec_dot(vec_i32 sum, vec_i32 activations, vec_i32 weights)
{
	return vec_i32_add(sum, (vec_i32)_mm256_madd_epi16((vec_x86)activations, (vec_x86)weights));
}

VEC_INLINE void
vec_dot_stage(void *to, const int8_t *from)
{
	const __m128i_u *halves = (const void *)from;

	_mm256_storeu_si256(to, _mm256_cvtepi8_epi16(_mm_loadu_si128(halves)));
	_mm256_storeu_si256((__m256i_u *)to + 1, _mm256_cvtepi8_epi16(_mm_loadu_si128(halves + 1)));
}

VEC_INLINE void
vec_dot_interleave(void *to, const int8_t *const rows[VEC_DOT_GROUP], size_t at)
{
	__m256i_u *words = to;

	VEC_UNROLL
	for (size_t half = 0; half < 2; half++) {
		__m128i first = _mm_loadu_si128((const void *)(rows[0] + at + 16 * half));
		__m128i second = _mm_loadu_si128((const void *)(rows[1] + at + 16 * half));

		words[2 * half] = _mm256_cvtepi8_epi16(_mm_unpacklo_epi8(first, second));
		words[2 * half + 1] = _mm256_cvtepi8_epi16(_mm_unpackhi_epi8(first, second));
	}
}

#endif

#endif /* SIMD_VEC_AVX2_H */
