/* SPDX-License-Identifier: BSD-3-Clause */

/* The counterparts of DPDK's 20 rte_ml_io_* conversions. */

#include <errno.h>

#include "qdev_io_kernels.h"

static inline __attribute__((always_inline)) int
convert(enum qdev_io_type type, enum qdev_io_direction direction, const void *input, void *output,
	uint64_t nb_elements, float scale, int64_t zero_point)
{
	static const struct qdev_io_format ties_to_even = {.rounding = QDEV_IO_ROUND_TIES_EVEN};
	const struct qdev_io_kernel *kernel = &qdev_io_public_kernels()->by_type[type][direction];

	if (input == NULL || output == NULL || nb_elements == 0 || !qdev_io_scale_is_valid(scale))
		return -EINVAL;
	return kernel->convert_alone(input, output, nb_elements, scale, zero_point, &ties_to_even);
}

#define INTEGER_CONVERSION(function, type, direction, zero_point_type) \
	int function(const void *input, void *output, uint64_t nb_elements, float scale, \
		     zero_point_type zero_point) \
	{ \
		return convert(type, direction, input, output, nb_elements, scale, zero_point); \
	}

#define FLOAT_CONVERSION(function, type, direction) \
	int function(const void *input, void *output, uint64_t nb_elements) \
	{ \
		return convert(type, direction, input, output, nb_elements, 1, 0); \
	}

#define INTEGER_CONVERSIONS(name, type) \
	INTEGER_CONVERSION(qdev_io_float32_to_##name, type, QDEV_IO_FROM_FLOAT32, name##_t) \
	INTEGER_CONVERSION(qdev_io_##name##_to_float32, type, QDEV_IO_TO_FLOAT32, name##_t)

#define FLOAT_CONVERSIONS(name, type) \
	FLOAT_CONVERSION(qdev_io_float32_to_##name, type, QDEV_IO_FROM_FLOAT32) \
	FLOAT_CONVERSION(qdev_io_##name##_to_float32, type, QDEV_IO_TO_FLOAT32)

INTEGER_CONVERSIONS(int8, QDEV_IO_TYPE_INT8)
INTEGER_CONVERSIONS(uint8, QDEV_IO_TYPE_UINT8)
INTEGER_CONVERSIONS(int16, QDEV_IO_TYPE_INT16)
INTEGER_CONVERSIONS(uint16, QDEV_IO_TYPE_UINT16)
INTEGER_CONVERSIONS(int32, QDEV_IO_TYPE_INT32)
INTEGER_CONVERSIONS(uint32, QDEV_IO_TYPE_UINT32)
INTEGER_CONVERSIONS(int64, QDEV_IO_TYPE_INT64)
INTEGER_CONVERSIONS(uint64, QDEV_IO_TYPE_UINT64)
FLOAT_CONVERSIONS(float16, QDEV_IO_TYPE_FLOAT16)
FLOAT_CONVERSIONS(bfloat16, QDEV_IO_TYPE_BFLOAT16)
