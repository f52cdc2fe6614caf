/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef QDEV_IO_H
#define QDEV_IO_H

/**
 * @file
 * Exact, vectorized type conversion and quantization.
 *
 * Integers follow one rule, with the same result on every instruction set:
 *
 *     q = saturate(round(x / scale) + zero_point)
 *     x = float32(q - zero_point) * scale
 *
 * The quotient is that of float32 division, the sum and the difference are exact, and NaN gives
 * the zero point. Floating types round to nearest, ties to even.
 *
 * Buffers may have any length and alignment. They must not overlap, except that the output may be
 * the input itself if its elements are no wider and share one scale. Results do not depend on the
 * caller's floating-point modes, and its modes and flags are left as they were. All functions are
 * thread-safe and work without DPDK's EAL.
 */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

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

/** What a value beyond the range of an FP8 type becomes: ONNX's saturate attribute. */
enum qdev_io_fp8_overflow {
	QDEV_IO_FP8_SATURATE,	 /**< The largest finite value, also for infinity. */
	QDEV_IO_FP8_NO_SATURATE, /**< NaN in E4M3, infinity in E5M2. */
};

/** Which side of a conversion is float32. */
enum qdev_io_direction {
	QDEV_IO_FROM_FLOAT32, /**< Quantize. */
	QDEV_IO_TO_FLOAT32,   /**< Dequantize. */
};

/** The side of a conversion that is not float32. Zero is the default of all but type and shape. */
struct qdev_io_tensor {
	enum qdev_io_type type;			/**< Element type. */
	enum qdev_io_rounding rounding;		/**< Used by integer types. */
	enum qdev_io_fp8_overflow fp8_overflow; /**< Used by FP8 types. */
	uint32_t nb_dims;			/**< Length of shape; 0 for a scalar. */
	const uint32_t *shape;			/**< Dimensions, outermost first. */
	/** 0 for no quantization, 1 for one scale, or shape[axis] for a scale per channel. */
	uint32_t nb_scales;
	int32_t axis; /**< The channel dimension; a negative one counts from the end. */
	/** Positive, normal numbers. Only integer and FP8 types may have a scale other than 1. */
	const float *scales;
	/**
	 * One for each scale, or NULL for zeros. Each lies in the range of the type (cast a uint64
	 * one), and is 0 for a floating type.
	 */
	const int64_t *zero_points;
};

/** Bytes per element, or 0 for an unknown type. */
size_t qdev_io_type_size(enum qdev_io_type type);

/** A short name such as "int8". */
const char *qdev_io_type_name(enum qdev_io_type type);

/**
 * Convert a tensor from or to float32.
 *
 * @param tensor
 *   Type, shape and quantization of the side that is not float32.
 * @param direction
 *   Whether the input or the output is float32.
 * @param input
 *   The elements, in row-major order with no padding.
 * @param output
 *   Room for as many elements.
 * @return
 *   0, also for an empty tensor; or -EINVAL, with nothing written, for a NULL pointer or a
 *   description that breaks a rule of struct qdev_io_tensor.
 */
int qdev_io_convert(const struct qdev_io_tensor *tensor, enum qdev_io_direction direction,
		    const void *input, void *output);

/**
 * @name Counterparts of DPDK's rte_ml_io_* conversions
 *
 * Each converts nb_elements values and rounds ties to even. It returns 0; or -EINVAL, with nothing
 * written, if a buffer is NULL, nb_elements is 0, or the scale is not a positive, normal number.
 * @{
 */
int qdev_io_float32_to_int8(const void *input, void *output, uint64_t nb_elements, float scale,
			    int8_t zero_point);
int qdev_io_int8_to_float32(const void *input, void *output, uint64_t nb_elements, float scale,
			    int8_t zero_point);
int qdev_io_float32_to_uint8(const void *input, void *output, uint64_t nb_elements, float scale,
			     uint8_t zero_point);
int qdev_io_uint8_to_float32(const void *input, void *output, uint64_t nb_elements, float scale,
			     uint8_t zero_point);
int qdev_io_float32_to_int16(const void *input, void *output, uint64_t nb_elements, float scale,
			     int16_t zero_point);
int qdev_io_int16_to_float32(const void *input, void *output, uint64_t nb_elements, float scale,
			     int16_t zero_point);
int qdev_io_float32_to_uint16(const void *input, void *output, uint64_t nb_elements, float scale,
			      uint16_t zero_point);
int qdev_io_uint16_to_float32(const void *input, void *output, uint64_t nb_elements, float scale,
			      uint16_t zero_point);
int qdev_io_float32_to_int32(const void *input, void *output, uint64_t nb_elements, float scale,
			     int32_t zero_point);
int qdev_io_int32_to_float32(const void *input, void *output, uint64_t nb_elements, float scale,
			     int32_t zero_point);
int qdev_io_float32_to_uint32(const void *input, void *output, uint64_t nb_elements, float scale,
			      uint32_t zero_point);
int qdev_io_uint32_to_float32(const void *input, void *output, uint64_t nb_elements, float scale,
			      uint32_t zero_point);
int qdev_io_float32_to_int64(const void *input, void *output, uint64_t nb_elements, float scale,
			     int64_t zero_point);
int qdev_io_int64_to_float32(const void *input, void *output, uint64_t nb_elements, float scale,
			     int64_t zero_point);
int qdev_io_float32_to_uint64(const void *input, void *output, uint64_t nb_elements, float scale,
			      uint64_t zero_point);
int qdev_io_uint64_to_float32(const void *input, void *output, uint64_t nb_elements, float scale,
			      uint64_t zero_point);
int qdev_io_float32_to_float16(const void *input, void *output, uint64_t nb_elements);
int qdev_io_float16_to_float32(const void *input, void *output, uint64_t nb_elements);
int qdev_io_float32_to_bfloat16(const void *input, void *output, uint64_t nb_elements);
int qdev_io_bfloat16_to_float32(const void *input, void *output, uint64_t nb_elements);
/** @} */

/**
 * Express a scale as multiplier * 2^(shift - 31), with the multiplier in [2^30, 2^31) and rounded
 * half away from zero.
 *
 * @return
 *   0; or -EINVAL, with nothing written, for a NULL pointer or a scale that is not a positive,
 *   normal number.
 */
int qdev_io_multiplier_from_scale(double scale, int32_t *multiplier, int32_t *shift);

/**
 * Do as qdev_io_multiplier_from_scale() for each of nb_scales channels.
 *
 * @return
 *   0; or -EINVAL, with nothing written, for a NULL pointer, no scales or any bad scale.
 */
int qdev_io_multipliers_from_scales(const double *scales, uint32_t nb_scales, int32_t *multipliers,
				    int32_t *shifts);

/**
 * Express each scale as multipliers[i] * 2^-fraction_bits, rounded half away from zero.
 *
 * The shared count of fractional bits is the smallest that any channel allows, so the largest
 * multiplier lies in [2^30, 2^31). That of a far smaller scale may be 0.
 *
 * @return
 *   As qdev_io_multipliers_from_scales().
 */
int qdev_io_shared_multipliers_from_scales(const double *scales, uint32_t nb_scales,
					   int32_t *multipliers, int32_t *fraction_bits);

/**
 * Limit the vectors that this process's conversions use. At first the limit is 512 bits on a CPU
 * with AVX512-VBMI2, and 256 on others, whose clock would suffer from more.
 *
 * @param bitwidth
 *   As rte_vect_get_max_simd_bitwidth() returns it: 64 or less selects the generic code.
 */
void qdev_io_set_max_simd_bitwidth(unsigned int bitwidth);

/** The instruction set in use, such as "avx2". */
const char *qdev_io_simd_name(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* QDEV_IO_H */
