/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The features of a CPU that decide which kernels it gets. The choice takes them as an argument,
 * so that tests can try it for CPUs that they do not run on.
 */

#ifndef SIMD_CPU_H
#define SIMD_CPU_H

#include "simd_isa.h"

enum simd_feature {
	SIMD_FEATURE_X86_V3 = 1 << 0, /* AVX2, FMA, BMI1, BMI2, F16C, LZCNT and MOVBE. */
	SIMD_FEATURE_X86_V4 = 1 << 1, /* AVX-512's F, BW, CD, DQ and VL. */
	SIMD_FEATURE_AVX_VNNI = 1 << 2,
	SIMD_FEATURE_AVX512_VNNI = 1 << 3,
	SIMD_FEATURE_AVX512_VBMI2 = 1 << 4,
	SIMD_FEATURE_ARM_DOTPROD = 1 << 5,
};

/* The features that this CPU has and its operating system allows. */
unsigned int simd_cpu_features(void);

/* As simd_isa_best() and simd_isa_default_bitwidth(), for a CPU with these features. */
enum simd_isa simd_isa_best_for(unsigned int features, unsigned int max_bitwidth);
unsigned int simd_isa_default_bitwidth_for(unsigned int features);

#endif /* SIMD_CPU_H */
