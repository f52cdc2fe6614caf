/* SPDX-License-Identifier: BSD-3-Clause */

/* Decodes and encodes one number of any element type, byte by byte. */

#include <limits.h>
#include <math.h>
#include <string.h>

#include "scalar.h"

static uint64_t
sign_bit(struct scalar_type type)
{
	return UINT64_C(1) << (type.size * CHAR_BIT - 1);
}

long double
scalar_min(struct scalar_type type)
{
	return type.kind == SCALAR_SIGNED ? -(long double)sign_bit(type) : 0;
}

long double
scalar_max(struct scalar_type type)
{
	return scalar_min(type) + (long double)(sign_bit(type) - 1 + sign_bit(type));
}

static float
float_from_bits(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static float
half_from_bits(uint32_t bits)
{
	/* Moved into a float32's fields, a half lacks only the difference in exponent bias. */
	uint32_t fields = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;

	if ((bits & 0x7c00) == 0x7c00)
		return float_from_bits(fields | 0x7f800000);
	return float_from_bits(fields) * 0x1p112F;
}

long double
scalar_read(struct scalar_type type, const uint8_t *bytes, bool big_endian)
{
	uint64_t sign = sign_bit(type), bits = 0;
	double wide;

	for (unsigned int i = 0; i < type.size; i++)
		bits = bits << CHAR_BIT | bytes[big_endian ? i : type.size - 1 - i];

	if (type.kind == SCALAR_UNSIGNED)
		return (long double)bits;
	if (type.kind == SCALAR_SIGNED)
		return (long double)(bits ^ sign) - (long double)sign;
	if (type.kind == SCALAR_BFLOAT)
		return float_from_bits(bits << 16);
	if (type.size == 2)
		return half_from_bits(bits);
	if (type.size == 4)
		return float_from_bits(bits);
	memcpy(&wide, &bits, sizeof(wide));
	return wide;
}

bool
scalar_write_integer(struct scalar_type type, uint8_t *bytes, long double value)
{
	uint64_t bits;

	if (value != truncl(value) || value < scalar_min(type) || value > scalar_max(type))
		return false;
	bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
	for (unsigned int i = 0; i < type.size; i++)
		bytes[i] = bits >> (i * CHAR_BIT);
	return true;
}
