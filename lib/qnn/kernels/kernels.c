/* SPDX-License-Identifier: BSD-3-Clause */

#include "kernels/kernels.h"

#define CALL_INIT(file, isa) qnn_##file##_init_##isa(kernels);
#define INIT_IF_CHOSEN(name, NAME, bits) \
	if (isa == SIMD_ISA_##NAME) { \
		QNN_FOREACH_KERNEL_FILE(CALL_INIT, name) \
	}

void
qnn_kernels_init(struct qnn_kernels *kernels, enum simd_isa isa)
{
	SIMD_FOREACH_ISA(INIT_IF_CHOSEN)
}
