/* SPDX-License-Identifier: BSD-3-Clause */

/* The instruction sets that kernels are built for, and the choice among them at run time. */

#ifndef SIMD_ISA_H
#define SIMD_ISA_H

#include <stdbool.h>

/* Calls X(name, NAME, bits) for each instruction set of this architecture, slowest first. */
#if defined(__x86_64__)
#define SIMD_FOREACH_ISA(X) \
	X(generic, GENERIC, 64) X(avx2, AVX2, 256) X(avx512vl, AVX512VL, 256) X(avx512, AVX512, 512)
#elif defined(__aarch64__)
#define SIMD_FOREACH_ISA(X) X(generic, GENERIC, 64) X(neon, NEON, 128) X(neondot, NEONDOT, 128)
#else
#error "qdev runs on x86-64 and AArch64"
#endif

#define SIMD_ISA_ENUMERATOR(name, NAME, bits) SIMD_ISA_##NAME,
enum simd_isa {
	SIMD_FOREACH_ISA(SIMD_ISA_ENUMERATOR) SIMD_ISA_COUNT
};

/* In a kernel source, SIMD_NAME(f) is f_avx2, f_neon and so on. */
#define SIMD_NAME(stem) SIMD_JOIN(stem, SIMD_TARGET)
#define SIMD_JOIN(stem, isa) SIMD_PASTE(stem, isa)
#define SIMD_PASTE(stem, isa) stem##_##isa

const char *simd_isa_name(enum simd_isa isa);

/* Whether this CPU and its operating system can run the instruction set. */
bool simd_isa_is_supported(enum simd_isa isa);

/* The fastest supported instruction set whose vectors fit the cap; 64 or less gives generic. */
enum simd_isa simd_isa_best(unsigned int max_bitwidth);

#endif /* SIMD_ISA_H */
