/* SPDX-License-Identifier: BSD-3-Clause */

/* What quantization parameters each type may have. Not installed. */

#ifndef QDEV_IO_TYPE_H
#define QDEV_IO_TYPE_H

#include <float.h>
#include <stdbool.h>
#include <string.h>

#include "qdev_io.h"

#define QDEV_IO_TYPE_COUNT (QDEV_IO_TYPE_FLOAT64 + 1)

static inline bool
qdev_io_type_is_integer(enum qdev_io_type type)
{
	return type >= QDEV_IO_TYPE_INT8 && type <= QDEV_IO_TYPE_UINT64;
}

/* Whether the type can be quantized with this scale and zero point. */
bool qdev_io_type_accepts(enum qdev_io_type type, float scale, int64_t zero_point);

/* Checks work on bits, since comparing a NaN or subnormal scale would raise the caller's flags. */
static inline uint32_t
qdev_io_float_bits(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static inline bool
qdev_io_scale_is_valid(float scale)
{
	return qdev_io_float_bits(scale) >= qdev_io_float_bits(FLT_MIN) &&
	       qdev_io_float_bits(scale) <= qdev_io_float_bits(FLT_MAX);
}

#endif /* QDEV_IO_TYPE_H */
