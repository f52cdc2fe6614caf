/* SPDX-License-Identifier: BSD-3-Clause */

/* The vector operations on 256 bits. Include vec.h instead. */

#ifndef SIMD_VEC_AVX2_H
#define SIMD_VEC_AVX2_H

#include <immintrin.h>

#define VEC_X86(name) _mm256_##name
#define VEC_X86_LOAD_HALF _mm_loadu_si128
typedef __m256i vec_x86;
typedef __m128i vec_x86_half;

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
#if defined(VEC_ON_AVX512)
	return (vec_i32)_mm256_mask_shuffle_epi32(odd, 0x55, even, 0xf5);
#else
	return (vec_i32)_mm256_blend_epi32(odd, _mm256_shuffle_epi32(even, 0xf5), 0x55);
#endif
}

/* Takes VEC_LANES bytes from each of two addresses in turn. */
VEC_INLINE vec_x86_half
vec_x86_zip_bytes(const int8_t *first, const int8_t *second)
{
	return _mm_unpacklo_epi8(_mm_loadu_si64(first), _mm_loadu_si64(second));
}

#include "vec_x86.h"

#endif /* SIMD_VEC_AVX2_H */
