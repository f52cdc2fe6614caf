/* SPDX-License-Identifier: BSD-3-Clause */

/* Vectors of doubles, and rounding to whole numbers in both floating types. */

#ifndef SIMD_VEC_REAL_H
#define SIMD_VEC_REAL_H

#include <math.h>

#include "vec_resize.h"

#define VEC_F64_LANES (VEC_BYTES / 8)

typedef double vec_f64 __attribute__((vector_size(VEC_BYTES)));

VEC_DEFINE_BASICS(vec_f64, double)

VEC_INLINE vec_f64
vec_f64_select(vec_i64 mask, vec_f64 if_set, vec_f64 if_clear)
{
	return (vec_f64)vec_i32_select((vec_i32)mask, (vec_i32)if_set, (vec_i32)if_clear);
}

VEC_INLINE vec_f64
vec_f64_abs(vec_f64 x)
{
	return (vec_f64)((vec_i64)x & INT64_MAX);
}

/* A NaN in either operand gives b. */
VEC_INLINE vec_f64
vec_f64_min(vec_f64 a, vec_f64 b)
{
#if defined(VEC_ON_X86)
	return VEC_X86(min_pd)(a, b);
#else
	return vec_f64_select(a < b, a, b);
#endif
}

VEC_INLINE vec_f64
vec_f64_max(vec_f64 a, vec_f64 b)
{
#if defined(VEC_ON_X86)
	return VEC_X86(max_pd)(a, b);
#else
	return vec_f64_select(a > b, a, b);
#endif
}

/* A NaN stays a NaN. */
VEC_INLINE vec_f64
vec_f64_clamp(vec_f64 x, double low, double high)
{
	return vec_f64_min(vec_f64_splat(high), vec_f64_max(vec_f64_splat(low), x));
}

/* a * b + c, rounded once or twice. */
VEC_INLINE vec_f64
vec_f64_fma(vec_f64 a, vec_f64 b, vec_f64 c)
{
#if defined(VEC_ON_X86)
	return VEC_X86(fmadd_pd)(a, b, c);
#else
	return a * b + c;
#endif
}

/* 1 / sqrt(x) to at least 11 bits, for a positive and normal x. */
VEC_INLINE vec_f32
vec_f32_rsqrt_estimate(vec_f32 x)
{
#if VEC_BYTES == 64
	return _mm512_rsqrt14_ps(x);
#elif VEC_BYTES == 32
	return _mm256_rsqrt_ps(x);
#else
	return 1 / vec_f32_sqrt(x);
#endif
}

/* The numbers are those of x86's instructions. */
enum vec_rounding {
	VEC_TO_NEAREST, /* Ties go to the even number. */
	VEC_DOWN,
	VEC_UP,
	VEC_TOWARD_ZERO,
};

#if defined(VEC_ON_X86)

#if VEC_BYTES == 64
#define VEC_X86_ROUND(suffix) _mm512_roundscale_##suffix
#else
#define VEC_X86_ROUND(suffix) _mm256_round_##suffix
#endif

#define VEC_DEFINE_ROUND(vector, suffix, ...) \
	VEC_INLINE vector vector##_round(vector x, enum vec_rounding rounding) \
	{ \
		if (rounding == VEC_TO_NEAREST) \
			return VEC_X86_ROUND(suffix)(x, _MM_FROUND_TO_NEAREST_INT); \
		if (rounding == VEC_DOWN) \
			return VEC_X86_ROUND(suffix)(x, _MM_FROUND_TO_NEG_INF); \
		if (rounding == VEC_UP) \
			return VEC_X86_ROUND(suffix)(x, _MM_FROUND_TO_POS_INF); \
		return VEC_X86_ROUND(suffix)(x, _MM_FROUND_TO_ZERO); \
	}

#else

/* From first_whole up a number has no fraction, so adding that does the rounding. */
#define VEC_DEFINE_ROUND(vector, suffix, first_whole) \
	VEC_INLINE vector vector##_round(vector x, enum vec_rounding rounding) \
	{ \
		const vector size = vector##_abs(x); \
		const vec_i32 sign = (vec_i32)x ^ (vec_i32)size; \
		vector whole = vector##_select(size < (first_whole), \
					       size + (first_whole) - (first_whole), size); \
		if (rounding == VEC_TOWARD_ZERO) \
			whole = vector##_select(whole > size, whole - 1, whole); \
		whole = (vector)((vec_i32)whole | sign); \
		if (rounding == VEC_DOWN) \
			whole = vector##_select(whole > x, whole - 1, whole); \
		if (rounding == VEC_UP) \
			whole = vector##_select(whole < x, whole + 1, whole); \
		return (vector)((vec_i32)whole | sign); \
	}

#endif

VEC_DEFINE_ROUND(vec_f32, ps, 0x1p23f)
VEC_DEFINE_ROUND(vec_f64, pd, 0x1p52)

VEC_INLINE vec_f64
vec_f64_sqrt(vec_f64 x)
{
#if defined(VEC_ON_X86)
	return VEC_X86(sqrt_pd)(x);
#else
	return (vec_f64){sqrt(x[0]), sqrt(x[1])};
#endif
}

/* From the floats in the first half of a vector, and back. The other half is left undefined. */
VEC_INLINE vec_f64
vec_f64_from_f32(vec_f32 x)
{
#if VEC_BYTES == 64
	return _mm512_cvtps_pd(_mm512_castps512_ps256(x));
#elif VEC_BYTES == 32
	return _mm256_cvtps_pd(_mm256_castps256_ps128(x));
#else
	return (vec_f64){x[0], x[1]};
#endif
}

VEC_INLINE vec_f32
vec_f32_from_f64(vec_f64 x)
{
#if VEC_BYTES == 64
	return _mm512_castps256_ps512(_mm512_cvtpd_ps(x));
#elif VEC_BYTES == 32
	return _mm256_castps128_ps256(_mm256_cvtpd_ps(x));
#else
	return (vec_f32){(float)x[0], (float)x[1]};
#endif
}

/* The last place of this double is worth 1, so an integer that is added lands in its low bits. */
#define VEC_F64_ROUNDER 0x1.8p52

/* Both are for whole numbers below 2^51 in size. */
VEC_INLINE vec_f64
vec_f64_from_small_i64(vec_i64 x)
{
	return (vec_f64)((vec_u64)x + (vec_u64)vec_f64_splat(VEC_F64_ROUNDER)) - VEC_F64_ROUNDER;
}

VEC_INLINE vec_i64
vec_i64_from_small_f64(vec_f64 x)
{
	return (vec_i64)((vec_u64)(x + VEC_F64_ROUNDER) - (vec_u64)vec_f64_splat(VEC_F64_ROUNDER));
}

/* Both halves of a number convert exactly, so only their sum is rounded. */
VEC_INLINE vec_f64
vec_f64_from_64_bits(vec_u64 x, bool is_signed)
{
	const int64_t bias = is_signed ? INT64_C(1) << 31 : 0;
	const vec_i64 high = ((vec_i64)(x >> 32) ^ bias) - bias;

	return vec_f64_from_small_i64(high) * 0x1p32 +
	       vec_f64_from_small_i64((vec_i64)(x & UINT32_MAX));
}

/* The low 64 bits of a whole number below 2^64 in size. */
VEC_INLINE vec_u64
vec_u64_from_whole_f64(vec_f64 x)
{
	const vec_f64 high = x * 0x1p-32 + VEC_F64_ROUNDER - VEC_F64_ROUNDER;

	return ((vec_u64)vec_i64_from_small_f64(high) << 32) +
	       (vec_u64)vec_i64_from_small_f64(x - high * 0x1p32);
}

#endif /* SIMD_VEC_REAL_H */
