/* SPDX-License-Identifier: BSD-3-Clause */

/* The most multiply-accumulates that a core can do. Compiled once per instruction set. */

#include "host.h"
#include "vec.h"

/* Enough independent sums to hide the latency, with registers left for the operands. */
#define SUMS (VEC_REGISTERS - 4)
#define STEPS 4096

/* Hides a vector's value from the compiler, which would otherwise reuse the product. */
#if defined(__x86_64__)
#define FORGET(vector) __asm__ volatile("" : "+v"(vector))
#else
#define FORGET(vector) __asm__ volatile("" : "+w"(vector))
#endif

#define DEFINE_PEAK(name, vector, macs_per_lane, accumulate) \
	uint64_t SIMD_NAME(name)(void) \
	{ \
		vector a = vector##_splat(1), b = a, sums[SUMS] = {0}; \
		FORGET(b); \
		for (int step = 0; step < STEPS; step++) { \
			VEC_UNROLL \
			for (int i = 0; i < SUMS; i++) { \
				FORGET(a); \
				sums[i] = (accumulate); \
			} \
		} \
		VEC_UNROLL \
		for (int i = 0; i < SUMS; i++) { \
			vector sum = sums[i]; \
			FORGET(sum); \
		} \
		return (uint64_t)STEPS * SUMS * VEC_LANES * (macs_per_lane); \
	}

DEFINE_PEAK(bench_peak_f32, vec_f32, 1, vec_f32_fma(a, b, sums[i]))
DEFINE_PEAK(bench_peak_int8, vec_i32, VEC_DOT_GROUP, vec_dot(sums[i], a, b))
