/* SPDX-License-Identifier: BSD-3-Clause */

/* Asks the CPU for its features. */

#include "simd_cpu.h"

#if defined(__x86_64__)

#include <cpuid.h>
#include <stdatomic.h>

#define CPUID_AVX_VNNI (1 << 4) /* In EAX of leaf 7, subleaf 1. */
#define NOT_ASKED (~0u)

/*
 * __builtin_cpu_supports() also checks that the operating system saves the wide registers. Clang 14
 * has no names in it for the features that are read from CPUID here.
 */
static unsigned int
ask_cpu(void)
{
	unsigned int unused, basic = 0, extended = 0, recent = 0;
	unsigned int features = SIMD_FEATURE_X86_V3;

	__builtin_cpu_init();
	__get_cpuid(1, &unused, &unused, &basic, &unused);
	__get_cpuid(0x80000001, &unused, &unused, &extended, &unused);
	__get_cpuid_count(7, 1, &recent, &unused, &unused, &unused);

	if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
	      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
	      (basic & bit_F16C) && (basic & bit_MOVBE) && (extended & bit_LZCNT)))
		return 0;
	if (recent & CPUID_AVX_VNNI)
		features |= SIMD_FEATURE_AVX_VNNI;
	if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
	    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd"))
		features |= SIMD_FEATURE_X86_V4;
	if (__builtin_cpu_supports("avx512vnni"))
		features |= SIMD_FEATURE_AVX512_VNNI;
	if (__builtin_cpu_supports("avx512vbmi2"))
		features |= SIMD_FEATURE_AVX512_VBMI2;
	return features;
}

/* In a virtual machine each CPUID traps to the host, so the answer is kept. */
unsigned int
simd_cpu_features(void)
{
	static atomic_uint features = NOT_ASKED;

	if (features == NOT_ASKED)
		features = ask_cpu();
	return features;
}

#else

#include <sys/auxv.h>

unsigned int
simd_cpu_features(void)
{
	return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? SIMD_FEATURE_ARM_DOTPROD : 0;
}

#endif
