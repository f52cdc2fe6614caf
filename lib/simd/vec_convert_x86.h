/* SPDX-License-Identifier: BSD-3-Clause */

/* The conversions on 256 and 512 bits. Include vec_convert.h instead. */

#ifndef SIMD_VEC_CONVERT_X86_H
#define SIMD_VEC_CONVERT_X86_H

#define VEC_X86_NEAREST (_MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)

#if VEC_BYTES == 64
#define VEC_X86_LOAD_QUARTER _mm_loadu_si128
#define VEC_X86_STORE_HALF _mm256_storeu_si256
#define VEC_X86_HALF(x, half) \
	((half) == 0 ? _mm512_castps512_ps256(x) : _mm512_extractf32x8_ps(x, 1))
#define VEC_X86_JOIN(first, last) _mm512_insertf32x8(_mm512_castps256_ps512(first), last, 1)
#define VEC_X86_FROM_U64(x) _mm512_cvt_roundepu64_ps((vec_x86)(x), VEC_X86_NEAREST)
#define VEC_X86_ROUND _mm512_roundscale_ps
#define VEC_X86_STREAM _mm512_stream_si512

/* Only instructions on 512 bits can carry their own rounding mode. */
#define VEC_HAS_STATELESS 1

VEC_INLINE vec_f32
vec_f32_mul_stateless(vec_f32 a, vec_f32 b)
{
	return _mm512_mul_round_ps(a, b, VEC_X86_NEAREST);
}

VEC_INLINE vec_f32
vec_f32_fma_stateless(vec_f32 a, vec_f32 b, vec_f32 c)
{
	return _mm512_fmadd_round_ps(a, b, c, VEC_X86_NEAREST);
}

VEC_INLINE vec_f32
vec_f32_div_stateless(vec_f32 a, vec_f32 b)
{
	return _mm512_div_round_ps(a, b, VEC_X86_NEAREST);
}

VEC_INLINE vec_f32
vec_f32_clamp_stateless(vec_f32 x, vec_f32 low, vec_f32 high)
{
	return _mm512_min_round_ps(high, _mm512_max_round_ps(low, x, _MM_FROUND_NO_EXC),
				   _MM_FROUND_NO_EXC);
}

VEC_INLINE vec_i32
vec_f32_round_to_i32_stateless(vec_f32 x)
{
	return (vec_i32)_mm512_cvt_roundps_epi32(x, VEC_X86_NEAREST);
}

VEC_INLINE vec_i32
vec_f32_truncate_to_i32_stateless(vec_f32 x)
{
	return (vec_i32)_mm512_cvtt_roundps_epi32(x, _MM_FROUND_NO_EXC);
}
#else
#define VEC_X86_LOAD_QUARTER _mm_loadu_si64
#define VEC_X86_STORE_HALF _mm_storeu_si128
#define VEC_X86_HALF(x, half) \
	((half) == 0 ? _mm256_castps256_ps128(x) : _mm256_extractf128_ps(x, 1))
#define VEC_X86_JOIN(first, last) _mm256_set_m128(last, first)
#define VEC_X86_FROM_U64(x) _mm256_cvtepu64_ps((vec_x86)(x))
#define VEC_X86_ROUND _mm256_round_ps
#define VEC_X86_STREAM _mm256_stream_si256
#endif

typedef double vec_x86_f64 __attribute__((vector_size(VEC_BYTES)));

VEC_INLINE vec_i64
vec_i64_widen(vec_i32 x, int half)
{
	return (vec_i64)VEC_X86(cvtepi32_epi64)((vec_x86_half)VEC_X86_HALF((vec_f32)x, half));
}

VEC_INLINE vec_f32
vec_x86_narrow_f64(vec_x86_f64 first, vec_x86_f64 last)
{
	return VEC_X86_JOIN(VEC_X86(cvtpd_ps)(first), VEC_X86(cvtpd_ps)(last));
}

#if !defined(VEC_ON_AVX512)

/* With the mantissa at the top of a lane, the exponent tells how far to shift it down. */
VEC_INLINE vec_u32
vec_u32_from_f32(vec_f32 magnitude)
{
	vec_u32 mantissa = (vec_u32)magnitude << 8 | UINT32_C(1) << 31;
	vec_i32 shift = VEC_F32_BIAS + 31 - ((vec_i32)magnitude >> VEC_F32_MANTISSA_BITS);

	return (vec_u32)_mm256_srlv_epi32((vec_x86)mantissa, (vec_x86)shift) | (vec_u32)(shift < 0);
}

VEC_INLINE vec_u64
vec_u64_from_f32(vec_f32 magnitude, int half)
{
	vec_u64 bits = (vec_u64)vec_i64_widen((vec_i32)magnitude, half);
	vec_u64 mantissa = bits << 40 | UINT64_C(1) << 63;
	vec_i64 shift = VEC_F32_BIAS + 63 - (vec_i64)(bits >> VEC_F32_MANTISSA_BITS);

	return (vec_u64)_mm256_srlv_epi64((vec_x86)mantissa, (vec_x86)shift) | (vec_u64)(shift < 0);
}

/* An integer below 2^52, times a power of two, by way of a double's mantissa. */
VEC_INLINE vec_x86_f64
vec_x86_f64_from_u52(vec_u64 x, double unit)
{
	vec_x86_f64 base = _mm256_set1_pd(0x1p52 * unit);

	return (vec_x86_f64)(x | (vec_u64)base) - base;
}

VEC_INLINE vec_x86_f64
vec_x86_f64_from_u64(vec_u64 x)
{
	x = vec_u64_fit_double(x);
	return vec_x86_f64_from_u52(x >> 32, 0x1p32) + vec_x86_f64_from_u52(x & UINT32_MAX, 1);
}

VEC_INLINE vec_f32
vec_f32_from_u64(vec_u64 first, vec_u64 last)
{
	if (_mm256_testz_si256((vec_x86)(first | last), _mm256_set1_epi64x(-(INT64_C(1) << 52))))
		return vec_x86_narrow_f64(vec_x86_f64_from_u52(first, 1),
					  vec_x86_f64_from_u52(last, 1));
	return vec_x86_narrow_f64(vec_x86_f64_from_u64(first), vec_x86_f64_from_u64(last));
}

#else

/* These instructions give all ones for a number that does not fit. */
VEC_INLINE vec_u32
vec_u32_from_f32(vec_f32 magnitude)
{
	return (vec_u32)VEC_X86(cvttps_epu32)(magnitude);
}

VEC_INLINE vec_u64
vec_u64_from_f32(vec_f32 magnitude, int half)
{
	return (vec_u64)VEC_X86(cvttps_epu64)(VEC_X86_HALF(magnitude, half));
}

VEC_INLINE vec_f32
vec_f32_from_u64(vec_u64 first, vec_u64 last)
{
	return VEC_X86_JOIN(VEC_X86_FROM_U64(first), VEC_X86_FROM_U64(last));
}

#endif

VEC_X86_BINARY(vec_u32, min, min_epu32)

VEC_INLINE vec_i32
vec_i32_load_u8(const void *from)
{
	return (vec_i32)VEC_X86(cvtepu8_epi32)(VEC_X86_LOAD_QUARTER(from));
}

VEC_INLINE vec_i32
vec_i32_load_i16(const void *from)
{
	return (vec_i32)VEC_X86(cvtepi16_epi32)(VEC_X86_LOAD_HALF(from));
}

VEC_INLINE vec_i32
vec_i32_load_u16(const void *from)
{
	return (vec_i32)VEC_X86(cvtepu16_epi32)(VEC_X86_LOAD_HALF(from));
}

/* Packing works inside each 128 bits; this puts its groups of eight bytes back in order. */
VEC_INLINE vec_i32
vec_x86_order_pairs(vec_x86 packed)
{
	vec_i32 lane = vec_i32_lane_index();

	return vec_i32_permute((vec_i32)packed, lane / 2 % (VEC_LANES / 4) * 4 +
							lane / (VEC_LANES / 2) * 2 + lane % 2);
}

VEC_INLINE vec_i8
vec_i16_pack(vec_i32 a, vec_i32 b)
{
	return (vec_i8)vec_x86_order_pairs(VEC_X86(packs_epi32)((vec_x86)a, (vec_x86)b));
}

VEC_INLINE vec_i8
vec_u16_pack(vec_i32 a, vec_i32 b)
{
	return (vec_i8)vec_x86_order_pairs(VEC_X86(packus_epi32)((vec_x86)a, (vec_x86)b));
}

VEC_INLINE vec_i32
vec_i32_narrow_masks(vec_i64 first, vec_i64 last)
{
	return (vec_i32)vec_i16_pack((vec_i32)first, (vec_i32)last);
}

VEC_INLINE vec_f32
vec_f32_rint(vec_f32 magnitude)
{
	return VEC_X86_ROUND(magnitude, VEC_X86_NEAREST);
}

VEC_INLINE vec_f32
vec_f32_load_f16(const void *from)
{
	return VEC_X86(cvtph_ps)(VEC_X86_LOAD_HALF(from));
}

VEC_INLINE void
vec_f32_store_f16(void *to, vec_f32 x)
{
	VEC_X86_STORE_HALF(to, VEC_X86(cvtps_ph)(x, _MM_FROUND_TO_NEAREST_INT));
}

VEC_INLINE vec_f32
vec_f32_load_f64(const void *from)
{
	return vec_x86_narrow_f64((vec_x86_f64)vec_i8_load(from),
				  (vec_x86_f64)vec_i8_load((const char *)from + VEC_BYTES));
}

VEC_INLINE void
vec_f32_store_f64(void *to, vec_f32 x)
{
	vec_i8_store(to, (vec_i8)VEC_X86(cvtps_pd)(VEC_X86_HALF(x, 0)));
	vec_i8_store((char *)to + VEC_BYTES, (vec_i8)VEC_X86(cvtps_pd)(VEC_X86_HALF(x, 1)));
}

VEC_INLINE void
vec_i8_stream(void *to, vec_i8 value)
{
	VEC_X86_STREAM(to, (vec_x86)value);
}

#endif /* SIMD_VEC_CONVERT_X86_H */
