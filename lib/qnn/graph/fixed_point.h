/* SPDX-License-Identifier: BSD-3-Clause */

/* Fixed-point arithmetic on single numbers, for what is worked out at load or rarely. */

#ifndef QNN_GRAPH_FIXED_POINT_H
#define QNN_GRAPH_FIXED_POINT_H

#include <math.h>

#include "graph/graph.h"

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

#endif /* QNN_GRAPH_FIXED_POINT_H */
