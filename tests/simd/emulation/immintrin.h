/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Stands in for the compiler's header, so that the AVX-512 and VNNI kernels build unchanged for a
 * CPU with AVX2. SIMDe emulates most intrinsics, and those that it lacks follow here. The real
 * header declares the rest, so one that nothing emulates fails to compile, with "target specific
 * option mismatch". To add one, write an EMULATE() line and a #define.
 */

#ifndef EMULATION_IMMINTRIN_H
#define EMULATION_IMMINTRIN_H

#include_next <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_INLINE
#include <simde/x86/avx512.h>
#include <simde/x86/f16c.h>

#include <math.h>

#include "fp_state.h"

#define LANES_OF(type, count) type __attribute__((vector_size((count) * sizeof(type))))

/* Defines a function whose result has the given expression of i in lane i. */
#define EMULATE(name, result_type, type, count, expression, ...) \
	static __attribute__((noinline, unused)) result_type name(__VA_ARGS__) \
	{ \
		LANES_OF(type, count) result = {0}; \
		for (int i = 0; i < (count); i++) \
			result[i] = (expression); \
		return (result_type)result; \
	}

EMULATE(from_i8, __m512i, int32_t, 16, ((__v16qs)x)[i], __m128i x)
EMULATE(from_u8, __m512i, int32_t, 16, ((__v16qu)x)[i], __m128i x)
EMULATE(from_i16, __m512i, int32_t, 16, ((__v16hi)x)[i], __m256i x)
EMULATE(from_u16, __m512i, int32_t, 16, ((__v16hu)x)[i], __m256i x)
EMULATE(i8_to_i64, __m512i, int64_t, 8, ((__v16qs)x)[i], __m128i x)
EMULATE(u8_to_i64, __m512i, int64_t, 8, ((__v16qu)x)[i], __m128i x)
EMULATE(u8_to_i16, __m512i, int16_t, 32, ((__v32qu)x)[i], __m256i x)
EMULATE(i16_to_i64, __m512i, int64_t, 8, ((__v8hi)x)[i], __m128i x)
EMULATE(u16_to_i64, __m512i, int64_t, 8, ((__v8hu)x)[i], __m128i x)
EMULATE(u32_to_i64, __m512i, int64_t, 8, ((__v8su)x)[i], __m256i x)
EMULATE(from_i32, __m512i, int64_t, 8, ((__v8si)x)[i], __m256i x)
EMULATE(from_u64, __m256, float, 8, (float)((__v8du)x)[i], __m512i x)
EMULATE(from_4_u64, __m128, float, 4, (float)((__v4du)x)[i], __m256i x)
EMULATE(from_f64, __m256, float, 8, (float)x[i], __m512d x)
EMULATE(to_f64, __m512d, double, 8, x[i], __m256 x)
EMULATE(to_i32, __m512i, int32_t, 16, fabsf(x[i]) < 0x1p31f ? (int32_t)rintf(x[i]) : INT32_MIN,
	__m512 x)
EMULATE(to_u32, __m512i, uint32_t, 16, x[i] > -1 && x[i] < 0x1p32f ? (uint32_t)x[i] : UINT32_MAX,
	__m512 x)
EMULATE(to_u64, __m512i, uint64_t, 8, x[i] > -1 && x[i] < 0x1p64f ? (uint64_t)x[i] : UINT64_MAX,
	__m256 x)
EMULATE(to_8_u32, __m256i, uint32_t, 8, x[i] > -1 && x[i] < 0x1p32f ? (uint32_t)x[i] : UINT32_MAX,
	__m256 x)
EMULATE(to_4_u64, __m256i, uint64_t, 4, x[i] > -1 && x[i] < 0x1p64f ? (uint64_t)x[i] : UINT64_MAX,
	__m128 x)
EMULATE(shuffle_words, __m512i, int32_t, 16, ((__v16si)x)[i / 4 * 4 + (order >> i % 4 * 2 & 3)],
	__m512i x, int order)
EMULATE(half_of, __m256, float, 8, x[8 * half + i], __m512 x, int half)
EMULATE(rough_rsqrt, __m512, float, 16, (1 + 0x1p-15f) / sqrtf(x[i]), __m512 x)
EMULATE(fused, __m512, float, 16, fmaf(a[i], b[i], c[i]), __m512 a, __m512 b, __m512 c)
EMULATE(masked_load, __m512i, char, 64, mask >> i & 1 ? from[i] : 0, uint64_t mask,
	const char *from)

static inline void
masked_store(char *to, uint64_t mask, __m512i x)
{
	for (int i = 0; i < 64; i++)
		if (mask >> i & 1)
			to[i] = ((__v64qi)x)[i];
}

/* As an instruction with its own rounding mode runs: to nearest, and raising nothing. */
#define STATELESS(call) \
	({ \
		simd_fp_state saved = simd_fp_enter(simd_fp_read() & SIMD_FP_FLUSH); \
		volatile __auto_type result = (call); \
		simd_fp_leave(saved); \
		result; \
	})

#undef _mm256_mask_shuffle_epi32
#undef _mm512_cvt_roundepu64_ps
#undef _mm512_cvt_roundps_epi32
#undef _mm512_cvtps_ph
#undef _mm512_cvtt_roundps_epi32
#undef _mm512_div_round_ps
#undef _mm512_extractf32x8_ps
#undef _mm512_fmadd_round_ps
#undef _mm512_madd_epi16
#undef _mm512_mask_shuffle_epi32
#undef _mm512_max_round_ps
#undef _mm512_min_round_ps
#undef _mm512_mul_round_ps

#define _bzhi_u64(x, bits) ((bits) < 64 ? (x) & ((UINT64_C(1) << (bits)) - 1) : (x))
#define _mm256_cmpgt_epi8_mask(a, b) ((uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(a, b)))
#define _mm256_cvtepu64_ps from_4_u64
#define _mm256_cvttps_epu32 to_8_u32
#define _mm256_cvttps_epu64 to_4_u64
#define _mm256_mask_cmpeq_epi8_mask(mask, a, b) \
	((mask) & (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b)))
#define _mm256_mask_shuffle_epi8(kept, mask, x, order) \
	_mm256_mask_mov_epi8(kept, mask, _mm256_shuffle_epi8(x, order))
#define _mm256_mask_shuffle_epi32(kept, mask, x, order) \
	_mm256_mask_mov_epi32(kept, mask, _mm256_shuffle_epi32(x, order))
#define _mm256_mask_storeu_epi8(to, mask, x) \
	masked_store(to, (uint32_t)(mask), _mm512_castsi256_si512(x))
#define _mm256_maskz_loadu_epi8(mask, from) \
	_mm512_castsi512_si256(masked_load((uint32_t)(mask), from))
#define _mm512_cvt_roundepu64_ps(x, rounding) STATELESS(from_u64(x))
#define _mm512_cvt_roundps_epi32(x, rounding) STATELESS(to_i32(x))
#define _mm512_cvtepi16_epi32 from_i16
#define _mm512_cvtepi32_epi64 from_i32
#define _mm512_cvtepi8_epi32 from_i8
#define _mm512_cvtepu16_epi32 from_u16
#define _mm512_cvtepu8_epi32 from_u8
#define _mm512_cvtepi16_epi64 i16_to_i64
#define _mm512_cvtepi8_epi64 i8_to_i64
#define _mm512_cvtepu16_epi64 u16_to_i64
#define _mm512_cvtepu32_epi64 u32_to_i64
#define _mm512_cvtepu8_epi16 u8_to_i16
#define _mm512_cvtepu8_epi64 u8_to_i64
#define _mm512_cvtpd_ps from_f64
#define _mm512_cvtph_ps(x) \
	_mm512_insertf32x8(_mm512_castps256_ps512(_mm256_cvtph_ps(_mm256_castsi256_si128(x))), \
			   _mm256_cvtph_ps(_mm256_extractf128_si256(x, 1)), 1)
#define _mm512_cvtps_epi32 to_i32
#define _mm512_cvtps_pd to_f64
#define _mm512_cvtps_ph(x, rounding) \
	_mm256_set_m128i(_mm256_cvtps_ph(half_of(x, 1), rounding), \
			 _mm256_cvtps_ph(half_of(x, 0), rounding))
#define _mm512_cvtt_roundps_epi32(x, rounding) \
	STATELESS(to_i32(_mm512_roundscale_ps(x, _MM_FROUND_TO_ZERO)))
#define _mm512_cvttps_epu32 to_u32
#define _mm512_cvttps_epu64 to_u64
#define _mm512_div_round_ps(a, b, rounding) STATELESS(_mm512_div_ps(a, b))
#define _mm512_extractf32x8_ps half_of
#define _mm512_fmadd_round_ps(a, b, c, rounding) STATELESS(fused(a, b, c))
#define _mm512_madd_epi16 simde_mm512_madd_epi16 /* SIMDe's alias has too many arguments. */
#define _mm512_mask_shuffle_epi32(kept, mask, x, order) \
	_mm512_mask_mov_epi32(kept, mask, shuffle_words(x, order))
#define _mm512_mask_storeu_epi8 masked_store
#define _mm512_maskz_loadu_epi8 masked_load
#define _mm512_max_round_ps(a, b, rounding) STATELESS(_mm512_max_ps(a, b))
#define _mm512_min_round_ps(a, b, rounding) STATELESS(_mm512_min_ps(a, b))
#define _mm512_mul_round_ps(a, b, rounding) STATELESS(_mm512_mul_ps(a, b))
#define _mm512_rsqrt14_ps rough_rsqrt
#define _mm512_stream_si512 _mm512_store_si512

#endif /* EMULATION_IMMINTRIN_H */
