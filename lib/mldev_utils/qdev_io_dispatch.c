/* SPDX-License-Identifier: BSD-3-Clause */

/* The choice of instruction set. */

#include <limits.h>

#include "qdev_io_kernels.h"

#define KERNELS_ROW(name, NAME, bits) &qdev_io_kernels_##name,

const struct qdev_io_kernels *_Atomic qdev_io_chosen_kernels = &qdev_io_kernels_generic;

const struct qdev_io_kernels *
qdev_io_kernels_for(enum simd_isa isa)
{
	static const struct qdev_io_kernels *const by_isa[] = {SIMD_FOREACH_ISA(KERNELS_ROW)};

	return by_isa[isa];
}

void
qdev_io_set_max_simd_bitwidth(unsigned int bitwidth)
{
	qdev_io_chosen_kernels = qdev_io_kernels_for(simd_isa_best(bitwidth));
}

const char *
qdev_io_simd_name(void)
{
	return qdev_io_public_kernels()->isa_name;
}

/* After the compiler's CPU detection (101), and before any constructor that sets a limit. */
__attribute__((constructor(102))) static void
choose_best_kernels(void)
{
	qdev_io_set_max_simd_bitwidth(UINT_MAX);
}
