/* SPDX-License-Identifier: BSD-3-Clause */

/* The kernels of each instruction set, and those that the public functions use. Not installed. */

#ifndef QDEV_IO_KERNELS_H
#define QDEV_IO_KERNELS_H

#include <stdatomic.h>

#include "qdev_io_converter.h"
#include "qdev_io_type.h"

#define QDEV_IO_CACHE_LINE 64

struct qdev_io_kernels {
	const char *isa_name;
	struct qdev_io_kernel by_type[QDEV_IO_TYPE_COUNT][QDEV_IO_TO_FLOAT32 + 1];
};

SIMD_DECLARE_TABLE(qdev_io_kernels);

/* Relaxed order suffices: every table is constant, and all give the same results. */
extern const struct qdev_io_kernels *_Atomic qdev_io_chosen_kernels
	__attribute__((visibility("hidden")));

static inline const struct qdev_io_kernels *
qdev_io_public_kernels(void)
{
	return atomic_load_explicit(&qdev_io_chosen_kernels, memory_order_relaxed);
}

const struct qdev_io_kernels *qdev_io_kernels_for(enum simd_isa isa);

/* What convert_alone does for a call that needs the floating-point state set, or that streams. */
int qdev_io_enter_and_convert(const void *in, void *out, size_t count, float scale,
			      int64_t zero_point, const struct qdev_io_format *format,
			      const struct qdev_io_kernel *kernel);

/* Whether the enumerators are known ones and the type can have the scale and zero point. */
bool qdev_io_conversion_is_valid(enum qdev_io_direction direction,
				 const struct qdev_io_format *format);

#endif /* QDEV_IO_KERNELS_H */
