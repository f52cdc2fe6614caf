/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Integer lanes of 1, 2, 4 or 8 bytes, and the ways from one size to another. A vec_i32 carries the
 * bits whatever the size of the lanes. All sizes are in bytes, and must be constants.
 */

#ifndef SIMD_VEC_RESIZE_H
#define SIMD_VEC_RESIZE_H

#include "vec.h"

typedef int16_t vec_i16 __attribute__((vector_size(VEC_BYTES)));
typedef int64_t vec_i64 __attribute__((vector_size(VEC_BYTES)));
typedef uint64_t vec_u64 __attribute__((vector_size(VEC_BYTES)));

/* The low bytes of a number, in every lane. */
VEC_INLINE vec_i32
vec_splat_sized(int64_t value, int lane_size)
{
	return lane_size == 1 ? (vec_i32)vec_i8_splat((int8_t)value) :
	       lane_size == 2 ? (vec_i32)((int16_t)value + (vec_i16){0}) :
	       lane_size == 4 ? vec_i32_splat((int32_t)value) :
				(vec_i32)(value + (vec_i64){0});
}

/* One integer from memory, at any alignment. */
VEC_INLINE int64_t
vec_read_integer(const void *from, int size, bool is_signed)
{
	uint16_t half;
	uint32_t word;
	int64_t whole;

	if (size == 1)
		return is_signed ? *(const int8_t *)from : *(const uint8_t *)from;
	if (size == 2) {
		memcpy(&half, from, sizeof(half));
		return is_signed ? (int16_t)half : half;
	}
	if (size == 4) {
		memcpy(&word, from, sizeof(word));
		return is_signed ? (int64_t)(int32_t)word : (int64_t)word;
	}
	memcpy(&whole, from, sizeof(whole));
	return whole;
}

#if defined(VEC_ON_X86)

VEC_INLINE __m128i
vec_x86_load_low(const void *from, int size)
{
	return size == 4 ? _mm_cvtsi32_si128((int)vec_read_integer(from, 4, true)) :
	       size == 8 ? _mm_loadu_si64(from) :
			   _mm_loadu_si128(from);
}

#define VEC_X86_WIDEN(from_bits, to_bits, narrow) \
	(is_signed ? (vec_i32)VEC_X86(cvtepi##from_bits##_epi##to_bits)(narrow) : \
		     (vec_i32)VEC_X86(cvtepu##from_bits##_epi##to_bits)(narrow))

/* Reads one integer of the given size for each lane, and no more. */
VEC_INLINE vec_i32
vec_load_widened(const void *from, int size, bool is_signed, int lane_size)
{
	if (lane_size == size)
		return vec_i32_load(from);
	if (lane_size == 2 * size) {
		const vec_x86_half half = VEC_X86_LOAD_HALF(from);

		return size == 1 ? VEC_X86_WIDEN(8, 16, half) :
		       size == 2 ? VEC_X86_WIDEN(16, 32, half) :
				   VEC_X86_WIDEN(32, 64, half);
	}

	const __m128i low = vec_x86_load_low(from, VEC_BYTES / lane_size * size);

	return size == 2      ? VEC_X86_WIDEN(16, 64, low) :
	       lane_size == 4 ? VEC_X86_WIDEN(8, 32, low) :
				VEC_X86_WIDEN(8, 64, low);
}

/* Moves the low bytes of all lanes to the start of the vector. */
VEC_INLINE vec_i32
vec_narrow(vec_i32 x, int lane_size, int size)
{
	static const int8_t orders[][16] = {
		{0, 2, 4, 6, 8, 10, 12, 14},
		{0, 4, 8, 12},
		{0, 1, 4, 5, 8, 9, 12, 13},
	};
	const vec_i32 lane = vec_i32_lane_index();

	if (lane_size == 8 && size < 8) {
		x = vec_i32_permute(x, lane * 2);
		lane_size = 4;
	}
	if (lane_size == size)
		return x;

	/* A shuffle of bytes stays inside each 128 bits, and leaves this many words there. */
	const int kept = 4 * size / lane_size;

	x = (vec_i32)VEC_X86(shuffle_epi8)(
		(vec_x86)x, vec_x86_broadcast_128(orders[lane_size == 2 ? 0 : size]));
	return vec_i32_permute(x, lane / kept * 4 + lane % kept);
}

/* The position of the first byte that a comparison has set, or VEC_BYTES. */
VEC_INLINE size_t
vec_first_set_byte(vec_i32 mask)
{
#if VEC_BYTES == 64
	const uint64_t bits = _mm512_movepi8_mask((vec_x86)mask);

	return bits != 0 ? __builtin_ctzll(bits) : VEC_BYTES;
#else
	return __builtin_ctzll((uint32_t)_mm256_movemask_epi8((vec_x86)mask) | UINT64_C(1) << 32);
#endif
}

#else

/* Doubles the size of the lanes in the first half of a vector. */
VEC_INLINE vec_i32
vec_widen_once(vec_i32 x, int size, bool is_signed)
{
	const vec_i32 sign = vec_i32_splat(-is_signed);

	if (size == 1)
		return (vec_i32)__builtin_shufflevector(
			(vec_i8)x, (vec_i8)((vec_i8)x < 0) & (vec_i8)sign, 0, 16, 1, 17, 2, 18, 3,
			19, 4, 20, 5, 21, 6, 22, 7, 23);
	if (size == 2)
		return (vec_i32)__builtin_shufflevector(
			(vec_i16)x, ((vec_i16)x < 0) & (vec_i16)sign, 0, 8, 1, 9, 2, 10, 3, 11);
	return __builtin_shufflevector(x, (x < 0) & sign, 0, 4, 1, 5);
}

VEC_INLINE vec_i32
vec_load_widened(const void *from, int size, bool is_signed, int lane_size)
{
	if (lane_size == size)
		return vec_i32_load(from);

	vec_i32 x = (vec_i32)(vec_i64){vec_read_integer(from, VEC_BYTES / lane_size * size, false)};

	VEC_UNROLL
	for (; size < lane_size; size *= 2)
		x = vec_widen_once(x, size, is_signed);
	return x;
}

VEC_INLINE vec_i32
vec_narrow(vec_i32 x, int lane_size, int size)
{
	if (lane_size > 4 && size <= 4)
		x = vec_i32_even_lanes(x, x);
	if (lane_size > 2 && size <= 2)
		x = (vec_i32)__builtin_shufflevector((vec_u16)x, (vec_u16)x, 0, 2, 4, 6, 8, 10, 12,
						     14);
	if (lane_size > 1 && size == 1)
		x = (vec_i32)__builtin_shufflevector((vec_u8)x, (vec_u8)x, 0, 2, 4, 6, 8, 10, 12,
						     14, 16, 18, 20, 22, 24, 26, 28, 30);
	return x;
}

VEC_INLINE size_t
vec_first_set_byte(vec_i32 mask)
{
	const vec_u64 halves = (vec_u64)mask;

	return halves[0] != 0 ? __builtin_ctzll(halves[0]) / 8 :
	       halves[1] != 0 ? __builtin_ctzll(halves[1]) / 8 + 8 :
				VEC_BYTES;
}

#endif

/* Writes the low bytes of each lane, and no more. */
VEC_INLINE void
vec_store_narrowed(void *to, vec_i32 x, int lane_size, int size)
{
	const int count = VEC_BYTES / lane_size * size;

	x = vec_narrow(x, lane_size, size);
	if (count >= VEC_BYTES / 4) {
		vec_i8_store_part(to, (vec_i8)x, 0, VEC_BYTES / count);
	} else {
		const int64_t first = ((vec_i64)x)[0];

		memcpy(to, &first, count);
	}
}

#endif /* SIMD_VEC_RESIZE_H */
