/* SPDX-License-Identifier: BSD-3-Clause */

/* From int32 sums and real values to int8, for all kernels. */

#ifndef QNN_REQUANTIZE_H
#define QNN_REQUANTIZE_H

#include "kernels/kernels.h"
#include "vec.h"

/* Larger than any int8 result less its zero point, and far from the limits of int32. */
#define SATURATED 512

/* The two roundings of fixed point: ties go up in the product, and away from zero in the shift. */
VEC_INLINE vec_i32
multiply_fixed(vec_i32 x, vec_i32 left_shift, vec_i32 multiplier, vec_i32 right_shift)
{
	vec_i32 product = vec_i32_mul_q31((vec_i32)((vec_u32)x << (vec_u32)left_shift), multiplier);
	/* Rounding on the last bit alone cannot overflow, as adding a half first could. */
	vec_i32 rounds = -(right_shift > 0);
	vec_i32 nudged = product - ((vec_i32)((vec_u32)product >> 31) & rounds);

	return ((nudged >> (right_shift - rounds)) + rounds) >> rounds;
}

VEC_INLINE vec_i32
apply_multiplier(vec_i32 x, const struct qnn_multiplier *multiplier)
{
	return multiply_fixed(x, vec_i32_splat(multiplier->left_shift),
			      vec_i32_splat(multiplier->value),
			      vec_i32_splat(multiplier->right_shift));
}

/* Ties to even. Values far outside int8 stay outside it. */
VEC_INLINE vec_i32
round_saturated(vec_f32 x)
{
	return vec_f32_round_to_i32(
		vec_f32_clamp(x, vec_f32_splat(-SATURATED), vec_f32_splat(SATURATED)));
}

/* Of four vectors of estimates; see QNN_ESTIMATE_BITS. The high half of each lane is left over. */
VEC_INLINE vec_u16
least_fractions(const vec_i32 x[4])
{
	return vec_u16_min(vec_u16_min((vec_u16)x[0], (vec_u16)x[1]),
			   vec_u16_min((vec_u16)x[2], (vec_u16)x[3]));
}

VEC_INLINE bool
is_in_doubt(int32_t error, vec_i32 estimates)
{
	return vec_i32_any((estimates & UINT16_MAX) - 2 * error);
}

VEC_INLINE vec_i32
clamp_i32(vec_i32 x, vec_i32 low, vec_i32 high)
{
	return vec_i32_min(vec_i32_max(x, low), high);
}

VEC_INLINE vec_i8
clamp_s8(vec_i8 x, struct qnn_s8_range range)
{
	return vec_i8_min(vec_i8_max(x, vec_i8_splat(range.min)), vec_i8_splat(range.max));
}

/* Adds the zero point to four vectors of results, and packs them within the range. */
VEC_INLINE vec_i8
pack_s8(const vec_i32 x[4], struct qnn_s8_range range)
{
	vec_i32 zero_point = vec_i32_splat(range.zero_point);

	return clamp_s8(vec_i8_pack(vec_i32_add(x[0], zero_point), vec_i32_add(x[1], zero_point),
				    vec_i32_add(x[2], zero_point), vec_i32_add(x[3], zero_point)),
			range);
}

/* Stores VEC_LANES results. */
VEC_INLINE void
store_s8(void *to, vec_i32 x, struct qnn_s8_range range)
{
	vec_i8_store_part(to, pack_s8((vec_i32[]){x, x, x, x}, range), 0, 4);
}

#endif /* QNN_REQUANTIZE_H */
