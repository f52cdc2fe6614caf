/* SPDX-License-Identifier: BSD-3-Clause */

/* Chooses an instruction set from a CPU's features and a limit on the width of vectors. */

#include "simd_isa.h"

#include "simd_cpu.h"

#define NEEDS_GENERIC 0
#define NEEDS_AVX2 SIMD_FEATURE_X86_V3
#define NEEDS_AVXVNNI (NEEDS_AVX2 | SIMD_FEATURE_AVX_VNNI)
#define NEEDS_AVX512BW (NEEDS_AVX2 | SIMD_FEATURE_X86_V4)
#define NEEDS_AVX512 (NEEDS_AVX512BW | SIMD_FEATURE_AVX512_VNNI)
#define NEEDS_AVX512VL NEEDS_AVX512
#define NEEDS_NEON 0
#define NEEDS_NEONDOT SIMD_FEATURE_ARM_DOTPROD

#define ISA_ROW(name, NAME, bits) {#name, bits, NEEDS_##NAME},
static const struct {
	const char *name;
	unsigned int bitwidth;
	unsigned int needs;
} isas[] = {SIMD_FOREACH_ISA(ISA_ROW)};

static bool
runs_with(unsigned int features, enum simd_isa isa)
{
	return (isas[isa].needs & ~features) == 0;
}

const char *
simd_isa_name(enum simd_isa isa)
{
	return isas[isa].name;
}

bool
simd_isa_is_supported(enum simd_isa isa)
{
	return runs_with(simd_cpu_features(), isa);
}

enum simd_isa
simd_isa_best_for(unsigned int features, unsigned int max_bitwidth)
{
	int isa = SIMD_ISA_COUNT - 1;

	while (isa > SIMD_ISA_GENERIC &&
	       (isas[isa].bitwidth > max_bitwidth || !runs_with(features, isa)))
		isa--;
	return isa;
}

enum simd_isa
simd_isa_best(unsigned int max_bitwidth)
{
	return simd_isa_best_for(simd_cpu_features(), max_bitwidth);
}

unsigned int
simd_isa_default_bitwidth_for(unsigned int features)
{
	return features & SIMD_FEATURE_AVX512_VBMI2 ? 512 : 256;
}

unsigned int
simd_isa_default_bitwidth(void)
{
	return simd_isa_default_bitwidth_for(simd_cpu_features());
}
