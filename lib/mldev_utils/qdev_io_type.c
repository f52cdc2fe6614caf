/* SPDX-License-Identifier: BSD-3-Clause */

#include "qdev_io.h"

static const struct type_row {
	const char *name;
	size_t size;
} types[] = {
	[QDEV_IO_TYPE_UNKNOWN] = {"unknown", 0},   [QDEV_IO_TYPE_INT8] = {"int8", 1},
	[QDEV_IO_TYPE_UINT8] = {"uint8", 1},	   [QDEV_IO_TYPE_INT16] = {"int16", 2},
	[QDEV_IO_TYPE_UINT16] = {"uint16", 2},	   [QDEV_IO_TYPE_INT32] = {"int32", 4},
	[QDEV_IO_TYPE_UINT32] = {"uint32", 4},	   [QDEV_IO_TYPE_INT64] = {"int64", 8},
	[QDEV_IO_TYPE_UINT64] = {"uint64", 8},	   [QDEV_IO_TYPE_FP8_E4M3] = {"fp8_e4m3", 1},
	[QDEV_IO_TYPE_FP8_E5M2] = {"fp8_e5m2", 1}, [QDEV_IO_TYPE_FLOAT16] = {"float16", 2},
	[QDEV_IO_TYPE_BFLOAT16] = {"bfloat16", 2}, [QDEV_IO_TYPE_FLOAT32] = {"float32", 4},
	[QDEV_IO_TYPE_FLOAT64] = {"float64", 8},
};

static const struct type_row *
type_row(enum qdev_io_type type)
{
	return &types[(size_t)type < sizeof(types) / sizeof(types[0]) ? type :
									QDEV_IO_TYPE_UNKNOWN];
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
