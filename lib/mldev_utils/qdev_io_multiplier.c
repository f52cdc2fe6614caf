/* SPDX-License-Identifier: BSD-3-Clause */

/* Scales in fixed point. Integer arithmetic keeps the floating-point state out of it. */

#include <errno.h>
#include <float.h>
#include <stdbool.h>
#include <string.h>

#include "qdev_io.h"

#define MULTIPLIER_BITS 31
#define IMPLICIT_ONE (UINT64_C(1) << (DBL_MANT_DIG - 1))

/* A number as mantissa * 2^(exponent - DBL_MANT_DIG), with frexp()'s exponent. */
struct split_scale {
	uint64_t mantissa;
	int32_t exponent;
};

/* The sign bit joins the exponent, which puts that of a negative number out of range. */
static struct split_scale
split(double scale)
{
	uint64_t bits;

	memcpy(&bits, &scale, sizeof(bits));
	return (struct split_scale){
		.mantissa = IMPLICIT_ONE | (bits % IMPLICIT_ONE),
		.exponent = (int32_t)(bits / IMPLICIT_ONE) + DBL_MIN_EXP - 1,
	};
}

static bool
scales_are_valid(const double *scales, uint32_t nb_scales)
{
	if (scales == NULL || nb_scales == 0)
		return false;
	for (uint32_t i = 0; i < nb_scales; i++) {
		int32_t exponent = split(scales[i]).exponent;

		if (exponent < DBL_MIN_EXP || exponent > DBL_MAX_EXP)
			return false;
	}
	return true;
}

/* scale * 2^(31 - shift), rounded half up, for a shift no less than the scale's exponent. */
static uint64_t
multiplier_at(double scale, int32_t shift)
{
	struct split_scale parts = split(scale);
	int32_t dropped_bits = DBL_MANT_DIG - MULTIPLIER_BITS + shift - parts.exponent;

	if (dropped_bits > DBL_MANT_DIG)
		return 0;
	return ((parts.mantissa >> (dropped_bits - 1)) + 1) >> 1;
}

static int32_t
smallest_shift(double scale)
{
	int32_t exponent = split(scale).exponent;

	/* A mantissa just below 1 rounds up to 2^31, which takes one more bit. */
	return multiplier_at(scale, exponent) > INT32_MAX ? exponent + 1 : exponent;
}

int
qdev_io_multiplier_from_scale(double scale, int32_t *multiplier, int32_t *shift)
{
	return qdev_io_multipliers_from_scales(&scale, 1, multiplier, shift);
}

int
qdev_io_multipliers_from_scales(const double *scales, uint32_t nb_scales, int32_t *multipliers,
				int32_t *shifts)
{
	if (multipliers == NULL || shifts == NULL || !scales_are_valid(scales, nb_scales))
		return -EINVAL;
	for (uint32_t i = 0; i < nb_scales; i++) {
		shifts[i] = smallest_shift(scales[i]);
		multipliers[i] = (int32_t)multiplier_at(scales[i], shifts[i]);
	}
	return 0;
}

int
qdev_io_shared_multipliers_from_scales(const double *scales, uint32_t nb_scales,
				       int32_t *multipliers, int32_t *fraction_bits)
{
	int32_t shared_shift = INT32_MIN;

	if (multipliers == NULL || fraction_bits == NULL || !scales_are_valid(scales, nb_scales))
		return -EINVAL;
	for (uint32_t i = 0; i < nb_scales; i++) {
		int32_t shift = smallest_shift(scales[i]);

		if (shift > shared_shift)
			shared_shift = shift;
	}
	for (uint32_t i = 0; i < nb_scales; i++)
		multipliers[i] = (int32_t)multiplier_at(scales[i], shared_shift);
	*fraction_bits = MULTIPLIER_BITS - shared_shift;
	return 0;
}
