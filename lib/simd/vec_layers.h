/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The vector operations that only the kernels of layers need. Most of them work inside each quad:
 * four neighbouring lanes, which are 128 bits. Moving data there is cheap at any width.
 */

#ifndef SIMD_VEC_LAYERS_H
#define SIMD_VEC_LAYERS_H

#include "vec.h"

#define VEC_QUAD_BYTES 16
#define VEC_QUADS (VEC_BYTES / VEC_QUAD_BYTES)

/* Goes before a short loop that seldom runs, so that its code is there only once. */
#if defined(__clang__)
#define VEC_KEEP_LOOP _Pragma("nounroll")
#else
#define VEC_KEEP_LOOP _Pragma("GCC unroll 1")
#endif

typedef int16_t vec_s16 __attribute__((vector_size(VEC_BYTES)));

#if defined(VEC_ON_X86)

/* Interleaves the low or high halves of each quad of two vectors, in pieces of 1 to 8 bytes. */
VEC_INLINE vec_i32
vec_zip(vec_i32 first, vec_i32 second, int piece_size, bool is_high)
{
	const vec_x86 a = (vec_x86)first, b = (vec_x86)second;

#define VEC_ZIP(bits) \
	(vec_i32)(is_high ? VEC_X86(unpackhi_epi##bits)(a, b) : VEC_X86(unpacklo_epi##bits)(a, b))
	return piece_size == 1 ? VEC_ZIP(8) :
	       piece_size == 2 ? VEC_ZIP(16) :
	       piece_size == 4 ? VEC_ZIP(32) :
				 VEC_ZIP(64);
#undef VEC_ZIP
}

/* Quad q comes from rows[q * step] + at. */
VEC_INLINE vec_i32
vec_load_quads(const char *const *rows, size_t step, ptrdiff_t at)
{
#define VEC_QUAD(q) _mm_loadu_si128((const void *)(rows[(q)*step] + at))
#if VEC_QUADS == 2
	return (vec_i32)_mm256_set_m128i(VEC_QUAD(1), VEC_QUAD(0));
#else
	__m512i x = _mm512_inserti32x4(_mm512_castsi128_si512(VEC_QUAD(0)), VEC_QUAD(1), 1);

	return (vec_i32)_mm512_inserti32x4(_mm512_inserti32x4(x, VEC_QUAD(2), 2), VEC_QUAD(3), 3);
#endif
#undef VEC_QUAD
}

VEC_INLINE vec_s16
vec_s16_clamp(vec_s16 x, vec_s16 low, vec_s16 high)
{
	return (vec_s16)VEC_X86(min_epi16)(VEC_X86(max_epi16)((vec_x86)x, (vec_x86)low),
					   (vec_x86)high);
}

/* Reads 2 * VEC_LANES signed bytes. */
VEC_INLINE vec_s16
vec_s16_load_i8(const void *from)
{
	return (vec_s16)VEC_X86(cvtepi8_epi16)(VEC_X86_LOAD_HALF(from));
}

/*
 * Each 16-bit lane gets the sum of two products of an unsigned byte with a signed one. It is
 * unspecified if that sum does not fit.
 */
VEC_INLINE vec_u16
vec_multiply_pairs(vec_i32 unsigned_bytes, vec_i32 signed_bytes)
{
	return (vec_u16)VEC_X86(maddubs_epi16)((vec_x86)unsigned_bytes, (vec_x86)signed_bytes);
}

/* Bit i is set if lane i is negative. */
VEC_INLINE uint32_t
vec_i32_signs(vec_i32 x)
{
#if VEC_QUADS == 2
	return _mm256_movemask_ps((__m256)x);
#else
	return _mm512_movepi32_mask((vec_x86)x);
#endif
}

/* Each lane gets the high 16 bits of the same lane of a, and above them those of b. */
VEC_INLINE vec_s16
vec_s16_pair_high(vec_i32 a, vec_i32 b)
{
	return (vec_s16)vec_x86_high_words(a, b);
}

VEC_INLINE vec_i8
vec_x86_pack_high_in_quads(const vec_i32 x[4], const int8_t order[VEC_QUAD_BYTES])
{
	return (vec_i8)VEC_X86(shuffle_epi8)(VEC_X86(packs_epi16)(vec_x86_high_words(x[0], x[1]),
								  vec_x86_high_words(x[2], x[3])),
					     vec_x86_broadcast_128(order));
}

/* As vec_i8_pack_high(), but each quad gets the same quad of x[0], then of x[1], x[2] and x[3]. */
VEC_INLINE vec_i8
vec_i8_pack_high_by_quad(const vec_i32 x[4])
{
	static const int8_t order[] = {0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15};

	return vec_x86_pack_high_in_quads(x, order);
}

/* As vec_i8_pack_high(), but each lane gets the same lane of x[0], then of x[1], x[2] and x[3]. */
VEC_INLINE vec_i8
vec_i8_pack_high_by_lane(const vec_i32 x[4])
{
	static const int8_t order[] = {0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15};

	return vec_x86_pack_high_in_quads(x, order);
}

#else /* A vector is one quad. The operations are those above. */

VEC_INLINE vec_i32
vec_zip(vec_i32 a, vec_i32 b, int piece_size, bool is_high)
{
#define VEC_ZIP_2(n, i) (i), (i) + (n), (i) + 1, (i) + 1 + (n)
#define VEC_ZIP_4(n, i) VEC_ZIP_2(n, i), VEC_ZIP_2(n, (i) + 2)
#define VEC_ZIP_8(n, i) VEC_ZIP_4(n, i), VEC_ZIP_4(n, (i) + 4)
#define VEC_ZIP(type, low, high) \
	(vec_i32)(is_high ? __builtin_shufflevector((type)a, (type)b, high) : \
			    __builtin_shufflevector((type)a, (type)b, low))
	if (piece_size == 1)
		return VEC_ZIP(vec_i8, VEC_ZIP_8(16, 0), VEC_ZIP_8(16, 8));
	if (piece_size == 2)
		return VEC_ZIP(vec_u16, VEC_ZIP_4(8, 0), VEC_ZIP_4(8, 4));
	if (piece_size == 4)
		return VEC_ZIP(vec_i32, VEC_ZIP_2(4, 0), VEC_ZIP_2(4, 2));
	return is_high ? __builtin_shufflevector(a, b, 2, 3, 6, 7) :
			 __builtin_shufflevector(a, b, 0, 1, 4, 5);
#undef VEC_ZIP
}

VEC_INLINE vec_i32
vec_load_quads(const char *const *rows, size_t step, ptrdiff_t at)
{
	(void)step;
	return vec_i32_load(rows[0] + at);
}

VEC_INLINE vec_s16
vec_s16_clamp(vec_s16 x, vec_s16 low, vec_s16 high)
{
	x = (vec_s16)vec_i32_select((vec_i32)(x < low), (vec_i32)low, (vec_i32)x);
	return (vec_s16)vec_i32_select((vec_i32)(x > high), (vec_i32)high, (vec_i32)x);
}

VEC_INLINE vec_s16
vec_s16_load_i8(const void *from)
{
	const vec_i32 bytes = vec_i32_broadcast_words(from, 2);

	return (vec_s16)vec_zip(bytes, bytes, 1, false) >> 8;
}

VEC_INLINE vec_u16
vec_multiply_pairs(vec_i32 unsigned_bytes, vec_i32 signed_bytes)
{
	const vec_u16 a = (vec_u16)unsigned_bytes, b = (vec_u16)signed_bytes;

	return (a & UINT8_MAX) * (vec_u16)((vec_s16)(b << 8) >> 8) +
	       (a >> 8) * (vec_u16)((vec_s16)b >> 8);
}

VEC_INLINE uint32_t
vec_i32_signs(vec_i32 x)
{
	const vec_i32 bits = (x >> 31) & (vec_i32){1, 2, 4, 8};

	return bits[0] | bits[1] | bits[2] | bits[3];
}

VEC_INLINE vec_s16
vec_s16_pair_high(vec_i32 a, vec_i32 b)
{
	return (vec_s16)((vec_i32)((vec_u32)a >> 16) | (b & ~UINT16_MAX));
}

VEC_INLINE vec_i8
vec_i8_pack_high_by_quad(const vec_i32 x[4])
{
	return vec_i8_pack_high(x);
}

VEC_INLINE vec_i8
vec_i8_pack_high_by_lane(const vec_i32 x[4])
{
	const vec_i8 bytes = vec_i8_pack_high(x);

	return __builtin_shufflevector(bytes, bytes, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7,
				       11, 15);
}

#endif

/* Whether vec_dot() takes any 16-bit operands. Elsewhere their product must fit 16 bits. */
#if defined(VEC_ON_X86) && VEC_DOT_GROUP == 2
#define VEC_DOT_IS_WIDE true
#else
#define VEC_DOT_IS_WIDE false
#endif

/* The signed bytes of each quad's low half, or of its high half, as 16-bit integers. */
VEC_INLINE vec_i32
vec_widen(vec_i32 bytes, bool is_high)
{
	return (vec_i32)((vec_s16)vec_zip(bytes, bytes, 1, is_high) >> 8);
}

/* Inside each quad, lane j of x[i] and lane i of x[j] change places. */
VEC_INLINE void
vec_transpose_quads(vec_i32 x[4])
{
	const vec_i32 low01 = vec_zip(x[0], x[1], 4, false), high01 = vec_zip(x[0], x[1], 4, true);
	const vec_i32 low23 = vec_zip(x[2], x[3], 4, false), high23 = vec_zip(x[2], x[3], 4, true);

	x[0] = vec_zip(low01, low23, 8, false);
	x[1] = vec_zip(low01, low23, 8, true);
	x[2] = vec_zip(high01, high23, 8, false);
	x[3] = vec_zip(high01, high23, 8, true);
}

/*
 * Turns 16 bytes of each row into columns: lane r of vector i is word i of rows[r] + at. That gives
 * 4 vectors, or 8 if signed bytes are widened to 16 bits first. Flip is XORed into each.
 */
VEC_INLINE void
vec_turn_rows(const char *const rows[VEC_LANES], ptrdiff_t at, bool widens, vec_i32 flip, void *to)
{
	vec_i32 quads[4];

	VEC_UNROLL
	for (int i = 0; i < 4; i++)
		quads[i] = vec_load_quads(rows + i, 4, at);
	VEC_UNROLL
	for (int half = 0; half <= widens; half++) {
		vec_i32 words[4];

		VEC_UNROLL
		for (int i = 0; i < 4; i++)
			words[i] = widens ? vec_widen(quads[i], half) : quads[i];
		vec_transpose_quads(words);
		VEC_UNROLL
		for (int i = 0; i < 4; i++)
			vec_i32_store((char *)to + (half * 4 + i) * VEC_BYTES, words[i] ^ flip);
	}
}

/* A word whose every operand of vec_dot() stands for the activation. */
VEC_INLINE vec_i32
vec_dot_splat(int8_t value)
{
	if (VEC_DOT_GROUP == 4)
		return (vec_i32)vec_i8_splat((int8_t)(value + VEC_DOT_BIAS));
	return vec_i32_splat((int32_t)((uint16_t)value * 0x10001u));
}

#endif /* SIMD_VEC_LAYERS_H */
