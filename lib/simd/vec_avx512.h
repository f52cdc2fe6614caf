/* SPDX-License-Identifier: BSD-3-Clause */

/* The vector operations on 512 bits. Include vec.h instead. */

#ifndef SIMD_VEC_AVX512_H
#define SIMD_VEC_AVX512_H

#include <immintrin.h>

#define VEC_X86(name) _mm512_##name
#define VEC_X86_LOAD_HALF _mm256_loadu_si256
typedef __m512i vec_x86;
typedef __m256i vec_x86_half;

VEC_INLINE bool
vec_i32_any(vec_i32 mask)
{
	return _mm512_movepi32_mask((vec_x86)mask) != 0;
}

VEC_INLINE vec_i32
vec_i32_permute(vec_i32 x, vec_i32 index)
{
	return (vec_i32)_mm512_permutexvar_epi32((vec_x86)index, (vec_x86)x);
}

VEC_INLINE vec_i32
vec_i32_load_i8(const void *from)
{
	return (vec_i32)_mm512_cvtepi8_epi32(_mm_loadu_si128(from));
}

VEC_INLINE void
vec_i8_store_part(void *to, vec_i8 value, int part, int nb_parts)
{
	vec_x86 bits = (vec_x86)value;

	if (nb_parts == 1)
		vec_i8_store(to, value);
	else if (nb_parts == 2)
		_mm256_storeu_si256(to, part == 0 ? _mm512_castsi512_si256(bits) :
						    _mm512_extracti64x4_epi64(bits, 1));
	else
		_mm_storeu_si128(to, part == 0 ? _mm512_castsi512_si128(bits) :
				     part == 1 ? _mm512_extracti32x4_epi32(bits, 1) :
				     part == 2 ? _mm512_extracti32x4_epi32(bits, 2) :
						 _mm512_extracti32x4_epi32(bits, 3));
}

VEC_INLINE vec_x86
vec_x86_broadcast_128(const void *from)
{
	return _mm512_broadcast_i32x4(_mm_loadu_si128(from));
}

VEC_INLINE vec_x86
vec_x86_broadcast_256(const void *from)
{
	return _mm512_broadcast_i64x4(_mm256_loadu_si256(from));
}

/* Interleaves the high halves of two vectors' 64-bit lanes. */
VEC_INLINE vec_i32
vec_x86_high_halves(vec_x86 even, vec_x86 odd)
{
	return (vec_i32)_mm512_mask_shuffle_epi32(odd, 0x5555, even, 0xf5);
}

/* Takes VEC_LANES bytes from each of two addresses in turn. */
VEC_INLINE vec_x86_half
vec_x86_zip_bytes(const int8_t *first, const int8_t *second)
{
	__m128i a = _mm_loadu_si128((const void *)first), b = _mm_loadu_si128((const void *)second);

	return _mm256_set_m128i(_mm_unpackhi_epi8(a, b), _mm_unpacklo_epi8(a, b));
}

#include "vec_x86.h"

#endif /* SIMD_VEC_AVX512_H */
