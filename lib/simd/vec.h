/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The vector layer. A kernel source includes this header and is compiled once per instruction set.
 *
 * Vectors are the compiler's own vector types, so C's operators work on them lane by lane, a
 * comparison gives 0 or -1 in each lane of a vec_i32, and a cast between two of them keeps the
 * bits. What C cannot say comes from one header per instruction set. vec_generic.h is the one that
 * documents those operations; the others give the same results unless it says otherwise.
 */

#ifndef SIMD_VEC_H
#define SIMD_VEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "simd_isa.h"

/*
 * What a build has. Other headers test these macros and VEC_BYTES, never a build's name.
 *
 *   VEC_ON_X86      AVX2 or later, on 32 or 64 bytes.
 *   VEC_ON_AVX512   Mask registers, 32 vector registers and the rest of x86-64-v4, at either width.
 *   VEC_ON_VNNI     x86's dot product of bytes, at either width.
 *   VEC_ON_NEON     AArch64's vectors.
 */
#if defined(SIMD_TARGET_AVX512) || defined(SIMD_TARGET_AVX512BW)
#define VEC_BYTES 64
#elif defined(SIMD_TARGET_AVX2) || defined(SIMD_TARGET_AVXVNNI) || defined(SIMD_TARGET_AVX512VL)
#define VEC_BYTES 32
#else
#define VEC_BYTES 16
#endif
#if VEC_BYTES > 16
#define VEC_ON_X86
#endif
#if VEC_BYTES == 64 || defined(SIMD_TARGET_AVX512VL)
#define VEC_ON_AVX512
#endif
#if defined(SIMD_TARGET_AVX512) || defined(SIMD_TARGET_AVX512VL) || defined(SIMD_TARGET_AVXVNNI)
#define VEC_ON_VNNI
#endif
#if defined(SIMD_TARGET_NEON) || defined(SIMD_TARGET_NEONDOT)
#define VEC_ON_NEON
#endif

#define VEC_LANES (VEC_BYTES / 4)

/*
 * Inlining gives a kernel one copy for each set of constant arguments. Under a sanitizer or an
 * emulation those copies take minutes to compile, and test nothing more.
 */
#if defined(SIMD_KEEP_LOOPS)
#define VEC_INLINE static inline __attribute__((unused))
#else
#define VEC_INLINE static inline __attribute__((always_inline))
#endif

/* Goes before a loop with a constant count, so that arrays of vectors stay in registers. */
#if defined(SIMD_KEEP_LOOPS)
#define VEC_UNROLL
#elif defined(__clang__)
#define VEC_UNROLL _Pragma("unroll")
#else
#define VEC_UNROLL _Pragma("GCC unroll 32")
#endif

typedef float vec_f32 __attribute__((vector_size(VEC_BYTES)));
typedef int32_t vec_i32 __attribute__((vector_size(VEC_BYTES)));
typedef uint32_t vec_u32 __attribute__((vector_size(VEC_BYTES)));
typedef uint16_t vec_u16 __attribute__((vector_size(VEC_BYTES)));
typedef int8_t vec_i8 __attribute__((vector_size(VEC_BYTES)));
typedef uint8_t vec_u8 __attribute__((vector_size(VEC_BYTES)));

/* Loads and stores take any alignment. Subtracting zero fills the lanes and keeps a -0.0. */
#define VEC_DEFINE_BASICS(vector, scalar) \
	VEC_INLINE vector vector##_load(const void *from) \
	{ \
		vector value; \
		memcpy(&value, from, sizeof(value)); \
		return value; \
	} \
	VEC_INLINE void vector##_store(void *to, vector value) \
	{ \
		memcpy(to, &value, sizeof(value)); \
	} \
	VEC_INLINE vector vector##_splat(scalar value) \
	{ \
		return value - (vector){0}; \
	}

VEC_DEFINE_BASICS(vec_f32, float)
VEC_DEFINE_BASICS(vec_i32, int32_t)
VEC_DEFINE_BASICS(vec_i8, int8_t)

/* The four bytes at an address, in every lane. */
VEC_INLINE vec_i32
vec_i32_broadcast(const void *from)
{
	int32_t word;

	memcpy(&word, from, sizeof(word));
	return vec_i32_splat(word);
}

#if VEC_LANES == 4
#define VEC_FOR_LANES(F) F(0), F(1), F(2), F(3)
#elif VEC_LANES == 8
#define VEC_FOR_LANES(F) F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7)
#else
#define VEC_FOR_LANES(F) \
	F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7), F(8), F(9), F(10), F(11), F(12), F(13), \
		F(14), F(15)
#endif
#define VEC_LANE(i) (i)
#define VEC_EVEN_LANE(i) (2 * (i))
#define VEC_ODD_LANE(i) (2 * (i) + 1)

/* 0, 1, 2, ... */
VEC_INLINE vec_i32
vec_i32_lane_index(void)
{
	return (vec_i32){VEC_FOR_LANES(VEC_LANE)};
}

/* Every other lane of a, then of b. */
VEC_INLINE vec_i32
vec_i32_even_lanes(vec_i32 a, vec_i32 b)
{
	return __builtin_shufflevector(a, b, VEC_FOR_LANES(VEC_EVEN_LANE));
}

VEC_INLINE vec_i32
vec_i32_odd_lanes(vec_i32 a, vec_i32 b)
{
	return __builtin_shufflevector(a, b, VEC_FOR_LANES(VEC_ODD_LANE));
}

VEC_INLINE vec_i32
vec_i32_select(vec_i32 mask, vec_i32 if_set, vec_i32 if_clear)
{
	return (mask & if_set) | (~mask & if_clear);
}

VEC_INLINE vec_f32
vec_f32_select(vec_i32 mask, vec_f32 if_set, vec_f32 if_clear)
{
	return (vec_f32)vec_i32_select(mask, (vec_i32)if_set, (vec_i32)if_clear);
}

VEC_INLINE vec_f32
vec_f32_abs(vec_f32 x)
{
	return (vec_f32)((vec_i32)x & INT32_MAX);
}

VEC_INLINE vec_f32
vec_f32_from_i32(vec_i32 x)
{
	return __builtin_convertvector(x, vec_f32);
}

/* Wraps on overflow, which the operator on signed lanes may not. */
VEC_INLINE vec_i32
vec_i32_add(vec_i32 a, vec_i32 b)
{
	return (vec_i32)((vec_u32)a + (vec_u32)b);
}

#if VEC_BYTES == 64
#include "vec_avx512.h"
#elif VEC_BYTES == 32
#include "vec_avx2.h"
#elif defined(VEC_ON_NEON)
#include "vec_neon.h"
#else
#include "vec_generic.h"
#endif

/* Reads a power of two of words, up to a vector, and repeats them. The count must be a constant. */
VEC_INLINE vec_i32
vec_i32_broadcast_words(const void *from, int count)
{
	typedef int64_t vec_i64 __attribute__((vector_size(VEC_BYTES)));
	int64_t pair;

	if (count == 1)
		return vec_i32_broadcast(from);
#if VEC_LANES > 4
	if (count == 4)
		return (vec_i32)vec_x86_broadcast_128(from);
#endif
#if VEC_LANES > 8
	if (count == 8)
		return (vec_i32)vec_x86_broadcast_256(from);
#endif
	if (count == VEC_LANES)
		return vec_i32_load(from);
	memcpy(&pair, from, sizeof(pair));
	return (vec_i32)(pair + (vec_i64){0});
}

/* A NaN stays a NaN. */
VEC_INLINE vec_f32
vec_f32_clamp(vec_f32 x, vec_f32 low, vec_f32 high)
{
	return vec_f32_min(high, vec_f32_max(low, x));
}

#endif /* SIMD_VEC_H */
