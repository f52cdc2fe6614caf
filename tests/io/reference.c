/* SPDX-License-Identifier: BSD-3-Clause */

/* Each conversion as a plain function of one element, sharing no code with the library. */

#include <math.h>
#include <string.h>

#include "reference.h"

#define FLOAT32_QUIET_NAN 0x7fc00000u

static const struct small_float {
	int exponent_bits;
	int mantissa_bits;
	double max;
} small_floats[] = {
	[QDEV_IO_TYPE_FP8_E4M3] = {4, 3, 448},
	[QDEV_IO_TYPE_FP8_E5M2] = {5, 2, 57344},
	[QDEV_IO_TYPE_FLOAT16] = {5, 10, 65504},
	[QDEV_IO_TYPE_BFLOAT16] = {8, 7, 0x1.fep127},
};

uint32_t
bits_of_float(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

float
float_of_bits(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

bool
reference_is_integer(enum qdev_io_type type)
{
	return type >= QDEV_IO_TYPE_INT8 && type <= QDEV_IO_TYPE_UINT64;
}

bool
reference_is_fp8(enum qdev_io_type type)
{
	return type == QDEV_IO_TYPE_FP8_E4M3 || type == QDEV_IO_TYPE_FP8_E5M2;
}

static __int128
value_count(enum qdev_io_type type)
{
	return (__int128)1 << (8 * qdev_io_type_size(type));
}

__int128
reference_min(enum qdev_io_type type)
{
	return qdev_io_type_name(type)[0] == 'u' ? 0 : -value_count(type) / 2;
}

__int128
reference_max(enum qdev_io_type type)
{
	return reference_min(type) + value_count(type) - 1;
}

static __int128
integer_value(enum qdev_io_type type, uint64_t bits)
{
	__int128 value = bits & (value_count(type) - 1);

	return value > reference_max(type) ? value - value_count(type) : value;
}

static uint64_t
quantize(const struct qdev_io_format *format, float x)
{
	__int128 q = integer_value(format->type, format->zero_point);

	if (!isnan(x)) {
		float quotient = fmaxf(-0x1p100f, fminf(x / format->scale, 0x1p100f));

		q += (__int128)(format->rounding == QDEV_IO_ROUND_TIES_AWAY ? roundf(quotient) :
									      rintf(quotient));
	}
	if (q < reference_min(format->type))
		q = reference_min(format->type);
	if (q > reference_max(format->type))
		q = reference_max(format->type);
	return q & (value_count(format->type) - 1);
}

static float
dequantize(const struct qdev_io_format *format, uint64_t q)
{
	__int128 steps =
		integer_value(format->type, q) - integer_value(format->type, format->zero_point);

	return (float)steps * format->scale;
}

static int
min_exponent(const struct small_float *type)
{
	return 2 - (1 << (type->exponent_bits - 1));
}

static uint64_t
sign_bit(const struct small_float *type)
{
	return UINT64_C(1) << (type->exponent_bits + type->mantissa_bits);
}

static uint64_t
top_exponent(const struct small_float *type)
{
	return sign_bit(type) - (UINT64_C(1) << type->mantissa_bits);
}

/* The exponent of the binade that holds a magnitude; subnormals share the lowest. */
static int
binade(const struct small_float *type, double magnitude)
{
	return ilogb(fmax(magnitude, ldexp(1, min_exponent(type))));
}

/* A code is the count of the type's non-negative numbers that lie below it. */
static uint64_t
code_of(const struct small_float *type, double magnitude)
{
	int exponent = binade(type, magnitude);

	return ((uint64_t)(exponent - min_exponent(type)) << type->mantissa_bits) +
	       (uint64_t)rint(ldexp(magnitude, type->mantissa_bits - exponent));
}

static uint64_t
narrow_magnitude(const struct qdev_io_format *format, float x)
{
	const struct small_float *type = &small_floats[format->type];
	bool is_fp8 = reference_is_fp8(format->type);
	uint64_t max_code = code_of(type, type->max), code;

	if (isnan(x) && is_fp8)
		return 0x7f;
	if (isnan(x))
		return ((bits_of_float(x) | FLOAT32_QUIET_NAN) >> (23 - type->mantissa_bits)) %
		       sign_bit(type);
	code = code_of(type, fmin(fabsf(x / format->scale), 0x1p128));
	if (code <= max_code)
		return code;
	/* The code after the largest number is NaN in E4M3 and infinity in the others. */
	return is_fp8 && format->fp8_overflow == QDEV_IO_FP8_SATURATE ? max_code : max_code + 1;
}

static float
widen_magnitude(const struct qdev_io_format *format, uint64_t code)
{
	const struct small_float *type = &small_floats[format->type];
	uint64_t one = UINT64_C(1) << type->mantissa_bits, mantissa = code % one;
	int exponent = (int)(code / one);

	if (code <= code_of(type, type->max)) {
		double value = exponent == 0 ? (double)mantissa :
					       ldexp((double)(one + mantissa), exponent - 1);

		return (float)ldexp(value, min_exponent(type) - type->mantissa_bits) *
		       format->scale;
	}
	if (code == top_exponent(type))
		return INFINITY;
	return float_of_bits(FLOAT32_QUIET_NAN | mantissa << (23 - type->mantissa_bits));
}

static uint64_t
from_float32(const struct qdev_io_format *format, float x)
{
	double wide = x;
	uint64_t bits;

	if (reference_is_integer(format->type))
		return quantize(format, x);
	if (format->type != QDEV_IO_TYPE_FLOAT64)
		return narrow_magnitude(format, x) |
		       (signbit(x) ? sign_bit(&small_floats[format->type]) : 0);
	memcpy(&bits, &wide, sizeof(bits));
	return bits;
}

static float
to_float32(const struct qdev_io_format *format, uint64_t bits)
{
	uint64_t sign;
	double wide;

	if (reference_is_integer(format->type))
		return dequantize(format, bits);
	if (format->type == QDEV_IO_TYPE_FLOAT64) {
		memcpy(&wide, &bits, sizeof(wide));
		return (float)wide;
	}
	sign = sign_bit(&small_floats[format->type]);
	return copysignf(widen_magnitude(format, bits % sign), (bits & sign) ? -1.0f : 1.0f);
}

uint64_t
reference_convert(const struct qdev_io_format *format, enum qdev_io_direction direction,
		  uint64_t element)
{
	if (format->type == QDEV_IO_TYPE_FLOAT32)
		return element;
	if (direction == QDEV_IO_FROM_FLOAT32)
		return from_float32(format, float_of_bits(element));
	return bits_of_float(to_float32(format, element));
}
