/* SPDX-License-Identifier: BSD-3-Clause */

/* The choice of instruction set, for the features of real CPUs and for the CPU that runs this. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "simd_cpu.h"

#define HASWELL SIMD_FEATURE_X86_V3
#define ALDER_LAKE (HASWELL | SIMD_FEATURE_AVX_VNNI)
#define SKYLAKE_SP (HASWELL | SIMD_FEATURE_X86_V4)
#define CASCADE_LAKE (SKYLAKE_SP | SIMD_FEATURE_AVX512_VNNI)
#define ICE_LAKE (CASCADE_LAKE | SIMD_FEATURE_AVX512_VBMI2)
#define SAPPHIRE_RAPIDS (ICE_LAKE | SIMD_FEATURE_AVX_VNNI)

static const struct cpu {
	const char *name;
	unsigned int features;
	const char *by_default, *at_128, *at_256, *at_512;
} cpus[] = {
#if defined(__x86_64__)
	{"Nehalem, Denverton", 0, "generic", "generic", "generic", "generic"},
	{"Haswell, Zen 1 to 3", HASWELL, "avx2", "generic", "avx2", "avx2"},
	{"Alder Lake, Sierra Forest", ALDER_LAKE, "avxvnni", "generic", "avxvnni", "avxvnni"},
	{"Skylake-SP", SKYLAKE_SP, "avx2", "generic", "avx2", "avx512bw"},
	{"Cascade Lake", CASCADE_LAKE, "avx512vl", "generic", "avx512vl", "avx512"},
	{"Ice Lake, Zen 4", ICE_LAKE, "avx512", "generic", "avx512vl", "avx512"},
	{"Sapphire Rapids, Zen 5", SAPPHIRE_RAPIDS, "avx512", "generic", "avx512vl", "avx512"},
#else
	{"Cortex-A72", 0, "neon", "neon", "neon", "neon"},
	{"Neoverse N1", SIMD_FEATURE_ARM_DOTPROD, "neondot", "neondot", "neondot", "neondot"},
#endif
};

static void
assert_choice(const struct cpu *cpu, unsigned int bitwidth, const char *expected)
{
	const char *chosen = simd_isa_name(simd_isa_best_for(cpu->features, bitwidth));

	if (strcmp(chosen, expected) != 0)
		fail_msg("%s gets %s at %u bits, not %s", cpu->name, chosen, bitwidth, expected);
}

static void
test_real_cpus(void **state)
{
	(void)state;
	if (!HAS_ALL_ISAS) {
		print_message("Skipped: this build leaves out some instruction sets\n");
		skip();
	}
	for (const struct cpu *cpu = cpus; cpu < cpus + sizeof(cpus) / sizeof(*cpu); cpu++) {
		assert_choice(cpu, simd_isa_default_bitwidth_for(cpu->features), cpu->by_default);
		assert_choice(cpu, 64, "generic");
		assert_choice(cpu, 128, cpu->at_128);
		assert_choice(cpu, 256, cpu->at_256);
		assert_choice(cpu, 512, cpu->at_512);
	}
}

#define LIST_BITS(isa, ISA, bits) bits,

static void
test_best_isa_fits_the_cap(void **state)
{
	static const unsigned int bits[] = {SIMD_FOREACH_ISA(LIST_BITS)};

	(void)state;
	assert_int_equal(simd_isa_best(0), SIMD_ISA_GENERIC);
	for (unsigned int cap = 64; cap <= 1024; cap *= 2) {
		enum simd_isa best = simd_isa_best(cap);

		assert_true(simd_isa_is_supported(best) && bits[best] <= cap);
		for (int faster = (int)best + 1; faster < SIMD_ISA_COUNT; faster++)
			assert_true(!simd_isa_is_supported(faster) || bits[faster] > cap);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_real_cpus),
		cmocka_unit_test(test_best_isa_fits_the_cap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
