/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The operations that x86 spells alike at 256 and 512 bits. The including header defines
 * VEC_X86(name) to add the width's prefix, and vec_x86 as the width's integer type.
 */

#ifndef SIMD_VEC_X86_H
#define SIMD_VEC_X86_H

#define VEC_FUSES_MULTIPLY_ADD true

#define VEC_X86_BINARY(vector, name, instruction) \
	VEC_INLINE vector vector##_##name(vector a, vector b) \
	{ \
		return (vector)VEC_X86(instruction)((vec_x86)a, (vec_x86)b); \
	}

VEC_X86_BINARY(vec_i32, min, min_epi32)
VEC_X86_BINARY(vec_i32, max, max_epi32)
VEC_X86_BINARY(vec_i8, min, min_epi8)
VEC_X86_BINARY(vec_i8, max, max_epi8)
VEC_X86_BINARY(vec_u16, min, min_epu16)

VEC_INLINE vec_f32
vec_f32_fma(vec_f32 a, vec_f32 b, vec_f32 c)
{
	return VEC_X86(fmadd_ps)(a, b, c);
}

VEC_INLINE vec_f32
vec_f32_min(vec_f32 a, vec_f32 b)
{
	return VEC_X86(min_ps)(a, b);
}

VEC_INLINE vec_f32
vec_f32_max(vec_f32 a, vec_f32 b)
{
	return VEC_X86(max_ps)(a, b);
}

VEC_INLINE vec_f32
vec_f32_sqrt(vec_f32 x)
{
	return VEC_X86(sqrt_ps)(x);
}

VEC_INLINE vec_i32
vec_f32_round_to_i32(vec_f32 x)
{
	return (vec_i32)VEC_X86(cvtps_epi32)(x);
}

VEC_INLINE vec_i8
vec_i8_lookup(const int8_t *table, vec_i8 index)
{
	vec_i8 low = index & INT8_MAX, halves[2] = {{0}, {0}};

	/*
	 * A shuffle picks from 16 bytes, and gives 0 for a negative index. So each row up to the
	 * wanted one adds its difference from the row before, in both halves of the table.
	 */
	VEC_UNROLL
	for (int first = 0; first < 128; first += 16, low -= 16) {
		VEC_UNROLL
		for (int half = 0; half < 2; half++) {
			const int8_t *row = table + 128 * half + first;
			vec_x86 change = vec_x86_broadcast_128(row);

			if (first > 0)
				change ^= vec_x86_broadcast_128(row - 16);
			halves[half] ^= (vec_i8)VEC_X86(shuffle_epi8)(change, (vec_x86)low);
		}
	}
	return (vec_i8)vec_i32_select((vec_i32)(index < 0), (vec_i32)halves[1], (vec_i32)halves[0]);
}

/* Packing works inside each 128 bits; this puts its groups of four bytes back in order. */
VEC_INLINE vec_i32
vec_x86_order_packed(vec_x86 packed)
{
	vec_i32 lane = vec_i32_lane_index();

	return vec_i32_permute((vec_i32)packed,
			       lane % (VEC_LANES / 4) * 4 + lane / (VEC_LANES / 4));
}

VEC_INLINE vec_i8
vec_i8_pack(vec_i32 a, vec_i32 b, vec_i32 c, vec_i32 d)
{
	return (vec_i8)vec_x86_order_packed(
		VEC_X86(packs_epi16)(VEC_X86(packs_epi32)((vec_x86)a, (vec_x86)b),
				     VEC_X86(packs_epi32)((vec_x86)c, (vec_x86)d)));
}

VEC_INLINE vec_u8
vec_u8_pack(vec_i32 a, vec_i32 b, vec_i32 c, vec_i32 d)
{
	return (vec_u8)vec_x86_order_packed(
		VEC_X86(packus_epi16)(VEC_X86(packs_epi32)((vec_x86)a, (vec_x86)b),
				      VEC_X86(packs_epi32)((vec_x86)c, (vec_x86)d)));
}

typedef uint64_t vec_x86_u64 __attribute__((vector_size(VEC_BYTES)));

/* The 64-bit products of the even lanes, or of the odd ones, plus 2^30. */
VEC_INLINE vec_x86_u64
vec_x86_mul_even(vec_i32 a, vec_i32 b)
{
	return (vec_x86_u64)VEC_X86(mul_epi32)((vec_x86)a, (vec_x86)b) + (1 << 30);
}

VEC_INLINE vec_x86_u64
vec_x86_mul_odd(vec_i32 a, vec_i32 b)
{
	return vec_x86_mul_even((vec_i32)((vec_x86_u64)a >> 32), (vec_i32)((vec_x86_u64)b >> 32));
}

VEC_INLINE vec_i32
vec_i32_mul_q31(vec_i32 a, vec_i32 b)
{
	return vec_x86_high_halves((vec_x86)(vec_x86_mul_even(a, b) << 1),
				   (vec_x86)(vec_x86_mul_odd(a, b) << 1));
}

/* Interleaves the high halves of two vectors' 32-bit lanes. */
VEC_INLINE vec_x86
vec_x86_high_words(vec_i32 even, vec_i32 odd)
{
#if !defined(VEC_ON_AVX512)
	return _mm256_blend_epi16((vec_x86)odd, (vec_x86)((vec_u32)even >> 16), 0x55);
#else
	return VEC_X86(mask_shuffle_epi8)((vec_x86)odd, UINT64_MAX / 5 >> (64 - VEC_BYTES),
					  (vec_x86)even,
					  (vec_x86)(vec_i32_lane_index() % 4 * 0x0404 + 0x0302));
#endif
}

VEC_INLINE vec_i8
vec_i8_pack_high(const vec_i32 x[4])
{
	/* Each 128 bits come out with their first two vectors interleaved, then their last two. */
	static const int8_t apart[] = {0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15};
	vec_x86 packed = VEC_X86(packs_epi16)(vec_x86_high_words(x[0], x[1]),
					      vec_x86_high_words(x[2], x[3]));

	return (vec_i8)vec_x86_order_packed(
		VEC_X86(shuffle_epi8)(packed, vec_x86_broadcast_128(apart)));
}

#if defined(VEC_ON_AVX512)

#define VEC_REGISTERS 32

VEC_INLINE uint64_t
vec_x86_byte_mask(size_t size)
{
	return _bzhi_u64(UINT64_MAX, size);
}

VEC_INLINE vec_i8
vec_i8_load_partial(const void *from, size_t size)
{
	return (vec_i8)VEC_X86(maskz_loadu_epi8)(vec_x86_byte_mask(size), from);
}

VEC_INLINE void
vec_i8_store_partial(void *to, vec_i8 value, size_t size)
{
	VEC_X86(mask_storeu_epi8)(to, vec_x86_byte_mask(size), (vec_x86)value);
}

VEC_INLINE void
vec_copy_partial(void *to, const void *from, size_t size)
{
	vec_i8_store_partial(to, vec_i8_load_partial(from, size), size);
}

#else

#define VEC_REGISTERS 16

#include "vec_partial.h"

#endif

#if defined(VEC_ON_VNNI)

#define VEC_DOT_GROUP 4
#define VEC_DOT_BIAS 128 /* VNNI multiplies unsigned by signed bytes. */

VEC_INLINE vec_i32
vec_dot(vec_i32 sum, vec_i32 activations, vec_i32 weights)
{
	return (vec_i32)VEC_X86(dpbusd_epi32)((vec_x86)sum, (vec_x86)activations, (vec_x86)weights);
}

VEC_INLINE void
vec_dot_stage(void *to, const int8_t *from)
{
	vec_i8_store(to, vec_i8_load(from) ^ INT8_MIN);
}

VEC_INLINE void
vec_dot_interleave(void *to, const int8_t *const rows[VEC_DOT_GROUP], size_t at)
{
	/* Unpacking works inside each 128 bits, so spread the groups of four bytes first. */
	vec_i32 lane = vec_i32_lane_index();
	vec_i32 spread = lane % 4 * (VEC_LANES / 4) + lane / 4;
	vec_x86 row[VEC_DOT_GROUP];
	vec_i32 *words = to;

	VEC_UNROLL
	for (int i = 0; i < VEC_DOT_GROUP; i++)
		row[i] = (vec_x86)vec_i32_permute((vec_i32)(vec_i8_load(rows[i] + at) ^ INT8_MIN),
						  spread);

	vec_x86 low01 = VEC_X86(unpacklo_epi8)(row[0], row[1]);
	vec_x86 high01 = VEC_X86(unpackhi_epi8)(row[0], row[1]);
	vec_x86 low23 = VEC_X86(unpacklo_epi8)(row[2], row[3]);
	vec_x86 high23 = VEC_X86(unpackhi_epi8)(row[2], row[3]);

	vec_i32_store(words, (vec_i32)VEC_X86(unpacklo_epi16)(low01, low23));
	vec_i32_store(words + 1, (vec_i32)VEC_X86(unpackhi_epi16)(low01, low23));
	vec_i32_store(words + 2, (vec_i32)VEC_X86(unpacklo_epi16)(high01, high23));
	vec_i32_store(words + 3, (vec_i32)VEC_X86(unpackhi_epi16)(high01, high23));
}

#else

/* Without VNNI the multiply-add of bytes saturates at 16 bits, so operands are widened instead. */
#define VEC_DOT_GROUP 2
#define VEC_DOT_BIAS 0

VEC_INLINE vec_i32
vec_dot(vec_i32 sum, vec_i32 activations, vec_i32 weights)
{
	return vec_i32_add(sum,
			   (vec_i32)VEC_X86(madd_epi16)((vec_x86)activations, (vec_x86)weights));
}

VEC_INLINE void
vec_x86_store_widened(void *to, size_t index, vec_x86_half bytes)
{
	vec_i8_store((char *)to + index * VEC_BYTES, (vec_i8)VEC_X86(cvtepi8_epi16)(bytes));
}

VEC_INLINE void
vec_dot_stage(void *to, const int8_t *from)
{
	vec_x86_store_widened(to, 0, VEC_X86_LOAD_HALF((const void *)from));
	vec_x86_store_widened(to, 1, VEC_X86_LOAD_HALF((const void *)(from + VEC_BYTES / 2)));
}

VEC_INLINE void
vec_dot_interleave(void *to, const int8_t *const rows[VEC_DOT_GROUP], size_t at)
{
	VEC_UNROLL
	for (size_t i = 0; i < 4; i++, at += VEC_LANES)
		vec_x86_store_widened(to, i, vec_x86_zip_bytes(rows[0] + at, rows[1] + at));
}

#endif

#endif /* SIMD_VEC_X86_H */
