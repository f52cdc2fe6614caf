/* SPDX-License-Identifier: BSD-3-Clause */

/* From sums of int8 elements to int8, for pooling and reductions. */

#ifndef QNN_KERNELS_MATH_REQUANTIZE_SUM_H
#define QNN_KERNELS_MATH_REQUANTIZE_SUM_H

#include "kernels/math/math.h"
#include "kernels/requantize.h"

/* Requantizes sums of count int8 elements each; store_s8() does the rest. */
VEC_INLINE vec_i32
requantize_sum(const struct qnn_quantized_sum *how, vec_i32 sum, uint32_t count, int64_t divisor)
{
	typedef double all_lanes_f64 __attribute__((vector_size(2 * VEC_BYTES)));
	vec_i32 centred =
		vec_i32_add(sum, vec_i32_splat((int32_t)(-count * how->input_zero_point)));

	if (how->rule == QNN_SUM_MULTIPLIER)
		return apply_multiplier(centred, &how->multiplier);
	if (how->rule == QNN_SUM_SCALE)
		return round_saturated(vec_f32_from_i32(centred) * how->scale / (float)divisor);

	/* A quotient of 32-bit integers is exact enough in float64 to truncate. */
	vec_i32 half = vec_i32_splat((int32_t)(divisor / 2));
	vec_i32 nudged = vec_i32_add(centred, vec_i32_select(centred > 0, half, -half));

	return __builtin_convertvector(
		       __builtin_convertvector(nudged, all_lanes_f64) / (double)divisor, vec_i32) +
	       (how->input_zero_point - how->range.zero_point);
}

#endif /* QNN_KERNELS_MATH_REQUANTIZE_SUM_H */
