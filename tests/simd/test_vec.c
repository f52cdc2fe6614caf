/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Usage: test_vec ISA
 *
 * Runs the vector layer's tests on one instruction set. This file is built for any CPU.
 */

#include <stdio.h>
#include <string.h>

#include "simd_isa.h"

#define EXIT_SKIPPED 77

#define DEFINE_RUN(isa, ISA, bits) \
	int test_vec_float_##isa(void), test_vec_integer_##isa(void), test_vec_memory_##isa(void); \
	static int run_##isa(void) \
	{ \
		return test_vec_float_##isa() + test_vec_integer_##isa() + \
		       test_vec_memory_##isa(); \
	}
SIMD_FOREACH_ISA(DEFINE_RUN)

#define LIST_RUN(isa, ISA, bits) run_##isa,
static int (*const runs[])(void) = {SIMD_FOREACH_ISA(LIST_RUN)};

int
main(int argc, char **argv)
{
	for (int isa = 0; argc == 2 && isa < SIMD_ISA_COUNT; isa++) {
		if (strcmp(argv[1], simd_isa_name(isa)) != 0)
			continue;
		if (simd_isa_is_supported(isa))
			return runs[isa]() != 0;
		printf("Skipped: this CPU lacks %s\n", argv[1]);
		return EXIT_SKIPPED;
	}
	fputs("usage: test_vec ISA\n", stderr);
	return 1;
}
