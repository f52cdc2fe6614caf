/* SPDX-License-Identifier: BSD-3-Clause */

/* The instruction sets that kernels are built for, and the choice among them at run time. */

#ifndef SIMD_ISA_H
#define SIMD_ISA_H

#include <stdbool.h>

/*
 * Meson writes this header. Its SIMD_FOREACH_ISA_WITH(X, extra) calls X(extra, name, NAME, bits)
 * for each instruction set of the build, slowest first.
 */
#include "simd_isa_list.h"

#if !defined(__x86_64__) && !defined(__aarch64__)
#error "qdev runs on x86-64 and AArch64"
#endif

/* Calls X(name, NAME, bits) for each instruction set. */
#define SIMD_FOREACH_ISA(X) SIMD_FOREACH_ISA_WITH(SIMD_CALL, X)
#define SIMD_CALL(X, name, NAME, bits) X(name, NAME, bits)

#define SIMD_ISA_ENUMERATOR(name, NAME, bits) SIMD_ISA_##NAME,
enum simd_isa {
	SIMD_FOREACH_ISA(SIMD_ISA_ENUMERATOR) SIMD_ISA_COUNT
};

/* In a kernel source, SIMD_NAME(f) is f_avx2, f_neon and so on. */
#define SIMD_NAME(stem) SIMD_JOIN(stem, SIMD_TARGET)
#define SIMD_JOIN(stem, isa) SIMD_PASTE(stem, isa)
#define SIMD_PASTE(stem, isa) stem##_##isa

/*
 * A family of kernels has a table for each instruction set. Its source defines
 * "const struct f SIMD_NAME(f) = {...}", its header says SIMD_DECLARE_TABLE(f), and
 * SIMD_TABLE(f, isa) points to the table of one instruction set.
 */
#define SIMD_DECLARE_TABLE(table) SIMD_FOREACH_ISA_WITH(SIMD_TABLE_DECLARATION, table) struct table
#define SIMD_TABLE(table, isa) \
	((const struct table *const[]){SIMD_FOREACH_ISA_WITH(SIMD_TABLE_ADDRESS, table)}[isa])
#define SIMD_TABLE_DECLARATION(table, name, NAME, bits) extern const struct table table##_##name;
#define SIMD_TABLE_ADDRESS(table, name, NAME, bits) &table##_##name,

const char *simd_isa_name(enum simd_isa isa);

/* Whether this CPU and its operating system can run the instruction set. */
bool simd_isa_is_supported(enum simd_isa isa);

/* The fastest supported instruction set whose vectors fit the cap; 64 or less gives generic. */
enum simd_isa simd_isa_best(unsigned int max_bitwidth);

/*
 * The cap to use where the user has set none: 512 on a CPU with AVX512-VBMI2, and otherwise 256.
 * The AVX-512 cores from before VBMI2 lower their clock for 512 bits, which slows all other code.
 */
unsigned int simd_isa_default_bitwidth(void);

#endif /* SIMD_ISA_H */
