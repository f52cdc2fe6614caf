/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The vector operations that only type conversions need. As with vec.h, there is a header per
 * instruction set, and vec_convert_generic.h documents what they offer.
 */

#ifndef SIMD_VEC_CONVERT_H
#define SIMD_VEC_CONVERT_H

#include "vec.h"

#define VEC_F32_MANTISSA_BITS 23
#define VEC_F32_BIAS 127
#define VEC_F32_INFINITY 0x7f800000
#define VEC_F32_QUIET_BIT 0x00400000

/* Half as many lanes as a vec_f32, so they come in pairs: the first lanes, then the last. */
typedef int64_t vec_i64 __attribute__((vector_size(VEC_BYTES)));
typedef uint64_t vec_u64 __attribute__((vector_size(VEC_BYTES)));

VEC_INLINE vec_u64
vec_u64_select(vec_i64 mask, vec_u64 if_set, vec_u64 if_clear)
{
	return (vec_u64)vec_i32_select((vec_i32)mask, (vec_i32)if_set, (vec_i32)if_clear);
}

/*
 * A number of at most 53 bits that rounds to the same float. Rounding to a double on the way could
 * make a tie, so in a large number the 11 lowest bits only leave a trace in the next.
 */
VEC_INLINE vec_u64
vec_u64_fit_double(vec_u64 x)
{
	vec_u64 low_bits = (vec_u64)((vec_i64)(x >> 53) > 0) & 0x7ff;

	return (x | ((x & low_bits) + low_bits)) & ~low_bits;
}

/* By the bits, so that a signalling NaN raises no exception. */
VEC_INLINE vec_i32
vec_f32_is_nan(vec_f32 x)
{
	return (vec_i32)vec_f32_abs(x) > VEC_F32_INFINITY;
}

/* Drops low bits, rounding to nearest. A copy of the lowest kept bit tips a tie toward even. */
VEC_INLINE vec_u32
vec_u32_shift_to_even(vec_u32 x, int bits)
{
	return ((x | ((x >> bits) & 1)) + ((1u << (bits - 1)) - 1)) >> bits;
}

/*
 * A minifloat has subnormals and fewer exponent and mantissa bits than a float. These two leave
 * its sign, infinity and NaN to the caller: codes just keep growing beyond the largest number.
 */
VEC_INLINE vec_i32
vec_minifloat_encode(vec_f32 magnitude, int bias, int mantissa_bits)
{
	int dropped = VEC_F32_MANTISSA_BITS - mantissa_bits;
	int32_t min_normal = (VEC_F32_BIAS + 1 - bias) << VEC_F32_MANTISSA_BITS;
	/* The last place of this float is worth the smallest subnormal, so adding it rounds. */
	vec_i32 rounder = vec_i32_splat(min_normal + (dropped << VEC_F32_MANTISSA_BITS));
	vec_i32 subnormal = (vec_i32)(magnitude + (vec_f32)rounder) - rounder;
	vec_i32 normal = (vec_i32)vec_u32_shift_to_even((vec_u32)magnitude, dropped) -
			 ((VEC_F32_BIAS - bias) << mantissa_bits);

	/* Counting in subnormal steps overshoots for a normal number. */
	return vec_i32_min(subnormal, vec_i32_max(normal, vec_i32_splat(1 << mantissa_bits)));
}

VEC_INLINE vec_f32
vec_minifloat_decode(vec_i32 code, int bias, int mantissa_bits)
{
	vec_f32 normal = (vec_f32)((code + ((VEC_F32_BIAS - bias) << mantissa_bits))
				   << (VEC_F32_MANTISSA_BITS - mantissa_bits));
	/* Doubled and less its leading one, a subnormal gets smaller and all others larger. */
	vec_f32 subnormal =
		vec_f32_fma(normal, vec_f32_splat(2), vec_f32_splat(-2.0f / (float)(1 << bias)));

	return vec_f32_min(subnormal, normal);
}

#if defined(VEC_ON_X86)
#include "vec_convert_x86.h"
#elif defined(VEC_ON_NEON)
#include "vec_convert_neon.h"
#else
#include "vec_convert_generic.h"
#endif

/*
 * Where VEC_HAS_STATELESS is 1, the stateless operations round to nearest and raise nothing in any
 * floating-point state, given no subnormals. Elsewhere they are the ordinary ones.
 */
#if !defined(VEC_HAS_STATELESS)
#define VEC_HAS_STATELESS 0

VEC_INLINE vec_f32
vec_f32_mul_stateless(vec_f32 a, vec_f32 b)
{
	return a * b;
}

VEC_INLINE vec_f32
vec_f32_fma_stateless(vec_f32 a, vec_f32 b, vec_f32 c)
{
	return vec_f32_fma(a, b, c);
}

VEC_INLINE vec_f32
vec_f32_div_stateless(vec_f32 a, vec_f32 b)
{
	return a / b;
}

VEC_INLINE vec_f32
vec_f32_clamp_stateless(vec_f32 x, vec_f32 low, vec_f32 high)
{
	return vec_f32_clamp(x, low, high);
}

VEC_INLINE vec_i32
vec_f32_round_to_i32_stateless(vec_f32 x)
{
	return vec_f32_round_to_i32(x);
}

VEC_INLINE vec_i32
vec_f32_truncate_to_i32_stateless(vec_f32 x)
{
	return __builtin_convertvector(x, vec_i32);
}
#endif

#endif /* SIMD_VEC_CONVERT_H */
