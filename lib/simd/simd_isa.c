/* SPDX-License-Identifier: BSD-3-Clause */

#include "simd_isa.h"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

#define ISA_ROW(name, NAME, bits) {#name, bits},
static const struct {
	const char *name;
	unsigned int bitwidth;
} isas[] = {SIMD_FOREACH_ISA(ISA_ROW)};

#if defined(__x86_64__)
/* Clang 14 has no names for these members of x86-64-v3 in __builtin_cpu_supports(). */
static bool
has_f16c_movbe_lzcnt(void)
{
	unsigned int eax, ebx, edx, basic = 0, extended = 0;

	__get_cpuid(1, &eax, &ebx, &basic, &edx);
	__get_cpuid(0x80000001, &eax, &ebx, &extended, &edx);
	return (basic & bit_F16C) && (basic & bit_MOVBE) && (extended & bit_LZCNT);
}
#endif

const char *
simd_isa_name(enum simd_isa isa)
{
	return isas[isa].name;
}

bool
simd_isa_is_supported(enum simd_isa isa)
{
	switch (isa) {
#if defined(__x86_64__)
	case SIMD_ISA_AVX2:
		return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
		       __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
		       has_f16c_movbe_lzcnt();
	case SIMD_ISA_AVX512VL:
	case SIMD_ISA_AVX512:
		return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512vl") &&
		       __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
		       __builtin_cpu_supports("avx512cd");
#elif defined(__aarch64__)
	case SIMD_ISA_NEONDOT:
		return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#endif
	default:
		return true;
	}
}

enum simd_isa
simd_isa_best(unsigned int max_bitwidth)
{
	int isa = SIMD_ISA_COUNT - 1;

	while (isa > SIMD_ISA_GENERIC &&
	       (isas[isa].bitwidth > max_bitwidth || !simd_isa_is_supported(isa)))
		isa--;
	return isa;
}
