/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A conversion that is checked and chosen once and then run many times: how the driver and
 * lib/qnn use this library on their fast paths. Not installed.
 */

#ifndef QDEV_IO_CONVERTER_H
#define QDEV_IO_CONVERTER_H

#include "qdev_io.h"
#include "simd_isa.h"

enum qdev_io_direction {
	QDEV_IO_FROM_FLOAT32,
	QDEV_IO_TO_FLOAT32,
};

/* The side of a conversion that is not float32. Floating types ignore all but the type. */
struct qdev_io_format {
	enum qdev_io_type type;
	enum qdev_io_rounding rounding;
	float scale;
	int64_t zero_point;
};

struct qdev_io_converter {
	void (*kernel)(const struct qdev_io_converter *converter, const void *in, void *out,
		       size_t count);
	struct qdev_io_format format;
};

/* Returns -EINVAL for an unknown type, or a scale or zero point that the type cannot have. */
int qdev_io_converter_init(struct qdev_io_converter *converter, enum qdev_io_direction direction,
			   const struct qdev_io_format *format, enum simd_isa isa);

/* Any count and alignment. The caller's floating-point state is left as it was. */
static inline void
qdev_io_converter_run(const struct qdev_io_converter *converter, const void *in, void *out,
		      size_t count)
{
	converter->kernel(converter, in, out, count);
}

#endif /* QDEV_IO_CONVERTER_H */
