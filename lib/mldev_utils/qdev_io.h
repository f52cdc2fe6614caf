/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef QDEV_IO_H
#define QDEV_IO_H

/**
 * @file
 * Exact, vectorized type conversion and quantization.
 */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Element types. */
enum qdev_io_type {
	QDEV_IO_TYPE_UNKNOWN,
	QDEV_IO_TYPE_INT8,
	QDEV_IO_TYPE_UINT8,
	QDEV_IO_TYPE_INT16,
	QDEV_IO_TYPE_UINT16,
	QDEV_IO_TYPE_INT32,
	QDEV_IO_TYPE_UINT32,
	QDEV_IO_TYPE_INT64,
	QDEV_IO_TYPE_UINT64,
	QDEV_IO_TYPE_FP8_E4M3, /**< ONNX's FLOAT8E4M3FN. */
	QDEV_IO_TYPE_FP8_E5M2, /**< ONNX's FLOAT8E5M2. */
	QDEV_IO_TYPE_FLOAT16,
	QDEV_IO_TYPE_BFLOAT16,
	QDEV_IO_TYPE_FLOAT32,
	QDEV_IO_TYPE_FLOAT64,
};

/** Where a value halfway between two integers goes. */
enum qdev_io_rounding {
	QDEV_IO_ROUND_TIES_EVEN, /**< As ONNX quantizes. */
	QDEV_IO_ROUND_TIES_AWAY, /**< Away from zero, as TFLite quantizes. */
};

/** Bytes per element, or 0 for an unknown type. */
size_t qdev_io_type_size(enum qdev_io_type type);

/** A short name such as "int8". */
const char *qdev_io_type_name(enum qdev_io_type type);

#ifdef __cplusplus
}
#endif

#endif /* QDEV_IO_H */
