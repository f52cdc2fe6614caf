/* SPDX-License-Identifier: BSD-3-Clause */

/* Stands in for lib/simd/simd_cpu.c in a build that emulates what its CPU may lack. */

#include "simd_cpu.h"

unsigned int
simd_cpu_features(void)
{
	return SIMD_FEATURE_X86_V3 | SIMD_FEATURE_X86_V4 | SIMD_FEATURE_AVX_VNNI |
	       SIMD_FEATURE_AVX512_VNNI | SIMD_FEATURE_AVX512_VBMI2;
}
