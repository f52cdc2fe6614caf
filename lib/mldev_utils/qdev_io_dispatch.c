/* SPDX-License-Identifier: BSD-3-Clause */

/* The choice of instruction set. */

#include "qdev_io_kernels.h"

const struct qdev_io_kernels *_Atomic qdev_io_chosen_kernels = &qdev_io_kernels_generic;

const struct qdev_io_kernels *
qdev_io_kernels_for(enum simd_isa isa)
{
	return SIMD_TABLE(qdev_io_kernels, isa);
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

/* The priority puts this before any constructor of the application's that sets a limit. */
__attribute__((constructor(102))) static void
choose_best_kernels(void)
{
	qdev_io_set_max_simd_bitwidth(simd_isa_default_bitwidth());
}
