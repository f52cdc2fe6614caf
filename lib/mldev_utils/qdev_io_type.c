/* SPDX-License-Identifier: BSD-3-Clause */

/* The name, size and range of each type. */

#include "qdev_io_type.h"

static const struct type_row {
	const char *name;
	size_t size;
	bool has_scale;
	int64_t min_zero_point;
	int64_t max_zero_point;
} types[QDEV_IO_TYPE_COUNT] = {
	[QDEV_IO_TYPE_UNKNOWN] = {.name = "unknown"},
	[QDEV_IO_TYPE_INT8] = {"int8", 1, true, INT8_MIN, INT8_MAX},
	[QDEV_IO_TYPE_UINT8] = {"uint8", 1, true, 0, UINT8_MAX},
	[QDEV_IO_TYPE_INT16] = {"int16", 2, true, INT16_MIN, INT16_MAX},
	[QDEV_IO_TYPE_UINT16] = {"uint16", 2, true, 0, UINT16_MAX},
	[QDEV_IO_TYPE_INT32] = {"int32", 4, true, INT32_MIN, INT32_MAX},
	[QDEV_IO_TYPE_UINT32] = {"uint32", 4, true, 0, UINT32_MAX},
	[QDEV_IO_TYPE_INT64] = {"int64", 8, true, INT64_MIN, INT64_MAX},
	/* Zero points from 2^63 on arrive as negative numbers. */
	[QDEV_IO_TYPE_UINT64] = {"uint64", 8, true, INT64_MIN, INT64_MAX},
	[QDEV_IO_TYPE_FP8_E4M3] = {"fp8_e4m3", 1, true, 0, 0},
	[QDEV_IO_TYPE_FP8_E5M2] = {"fp8_e5m2", 1, true, 0, 0},
	[QDEV_IO_TYPE_FLOAT16] = {"float16", 2, false, 0, 0},
	[QDEV_IO_TYPE_BFLOAT16] = {"bfloat16", 2, false, 0, 0},
	[QDEV_IO_TYPE_FLOAT32] = {"float32", 4, false, 0, 0},
	[QDEV_IO_TYPE_FLOAT64] = {"float64", 8, false, 0, 0},
};

static const struct type_row *
type_row(enum qdev_io_type type)
{
	return &types[(size_t)type < QDEV_IO_TYPE_COUNT ? type : QDEV_IO_TYPE_UNKNOWN];
}

size_t
qdev_io_type_size(enum qdev_io_type type)
{
	return type_row(type)->size;
}

const char *
qdev_io_type_name(enum qdev_io_type type)
{
	return type_row(type)->name;
}

bool
qdev_io_type_accepts(enum qdev_io_type type, float scale, int64_t zero_point)
{
	const struct type_row *row = type_row(type);

	if (zero_point < row->min_zero_point || zero_point > row->max_zero_point)
		return false;
	if (row->has_scale)
		return qdev_io_scale_is_valid(scale);
	return qdev_io_float_bits(scale) == qdev_io_float_bits(1.0f);
}
