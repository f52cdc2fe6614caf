/* SPDX-License-Identifier: BSD-3-Clause */

/* TFLite's fixed-point arithmetic on single numbers, for what is worked out at load or rarely. */

#ifndef QNN_TFLITE_FIXED_H
#define QNN_TFLITE_FIXED_H

#include <math.h>

#include "kernels/kernels.h"

/* The product of two Q0.31 numbers; ties go up. */
static inline int32_t
qnn_fixed_multiply(int32_t a, int32_t b)
{
	return (int32_t)QNN_MIN(((int64_t)a * b + (1 << 30)) >> 31, INT32_MAX);
}

/* Ties go away from zero. */
static inline int32_t
qnn_fixed_shift_right(int32_t x, int shift)
{
	return shift == 0 ?
		       x :
		       (int32_t)(((int64_t)x + (INT64_C(1) << (shift - 1)) - (x < 0)) >> shift);
}

static inline int32_t
qnn_fixed_shift_left_saturating(int32_t x, int shift)
{
	return (int32_t)QNN_MAX(QNN_MIN(x * (INT64_C(1) << shift), INT32_MAX), INT32_MIN);
}

static inline struct qnn_multiplier
qnn_fixed_with_exponent(int32_t value, int32_t exponent)
{
	return (struct qnn_multiplier){QNN_MAX(exponent, 0), value, QNN_MAX(-exponent, 0)};
}

/* A scale too small for any 32-bit sum to reach a half becomes zero. */
static inline struct qnn_multiplier
qnn_fixed_multiplier(double scale)
{
	int32_t value, exponent;

	if (qdev_io_multiplier_from_scale(fmin(fabs(scale), INT32_MAX), &value, &exponent) != 0 ||
	    exponent < -31)
		return (struct qnn_multiplier){0};
	return qnn_fixed_with_exponent(scale < 0 ? -value : value, exponent);
}

static inline int32_t
qnn_fixed_apply(int32_t x, struct qnn_multiplier multiplier)
{
	return qnn_fixed_shift_right(
		qnn_fixed_multiply((int32_t)((uint32_t)x << multiplier.left_shift),
				   multiplier.value),
		multiplier.right_shift);
}

/* 1 / sqrt(x) for x below 2^29, by five Newton steps in Q3.28 from a guess of 1. */
static inline struct qnn_multiplier
qnn_fixed_inverse_root(int32_t x)
{
	if (x <= 1)
		return (struct qnn_multiplier){.value = INT32_MAX};

	/* Powers of 4 bring x to [2^27, 2^29). */
	const int pairs = (__builtin_clz(x) - 1) / 2 - 1, shift = 11 - pairs;
	const int32_t half = qnn_fixed_shift_right((x << (2 * pairs)) >> 1, 1);
	int32_t y = 1 << 28;

	for (int i = 0; i < 5; i++) {
		int32_t cube = qnn_fixed_shift_left_saturating(
			qnn_fixed_multiply(qnn_fixed_multiply(y, y), y), 6);

		y = qnn_fixed_shift_left_saturating(
			qnn_fixed_multiply(3 << 27, y) - qnn_fixed_multiply(half, cube), 3);
	}
	y = qnn_fixed_multiply(y, (int32_t)lround(ldexp(M_SQRT1_2, 31)));
	return qnn_fixed_with_exponent(y << QNN_MAX(-shift, 0), QNN_MIN(-shift, 0));
}

#endif /* QNN_TFLITE_FIXED_H */
