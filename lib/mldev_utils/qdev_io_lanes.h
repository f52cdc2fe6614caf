/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The arithmetic of each conversion, on one vector. The type is always a constant, so only its own
 * code remains in a kernel.
 */

#ifndef QDEV_IO_LANES_H
#define QDEV_IO_LANES_H

#include <float.h>

#include "qdev_io.h"
#include "vec_convert.h"

/* Any zero point leaves a quotient of this size beyond the range of the 8- and 16-bit types. */
#define NARROW_QUOTIENT_LIMIT 0x1p16f
/* Adding this and truncating rounds ties away; a full half would carry 0.49999997 up to 1. */
#define ALMOST_HALF 0x1.fffffep-2f

#define FP8_SIGN 0x80
#define FP8_NAN 0x7f

/* The parameters of a vector's elements. */
struct lanes {
	vec_f32 scale;
	vec_i32 zero_point;
	vec_u64 zero_point64[2];
	bool ties_away;
	bool fp8_saturates;
};

struct fp8 {
	int bias;
	int mantissa_bits;
	int max_code; /* The next code is NaN in E4M3 and infinity in E5M2. */
};

VEC_INLINE struct fp8
fp8_of(enum qdev_io_type type)
{
	return type == QDEV_IO_TYPE_FP8_E4M3 ? (struct fp8){7, 3, 0x7e} : (struct fp8){15, 2, 0x7b};
}

VEC_INLINE vec_f32
with_sign_of(vec_f32 magnitude, vec_i32 sign)
{
	return (vec_f32)((vec_i32)magnitude | (sign & INT32_MIN));
}

/* Zero for a NaN, which thus gives the zero point. */
VEC_INLINE vec_f32
quotient(vec_f32 x, const struct lanes *lanes)
{
	return (vec_f32)((vec_i32)vec_f32_div_stateless(x, lanes->scale) & ~vec_f32_is_nan(x));
}

/* For 8 and 16 bits. Packing the result saturates it. */
VEC_INLINE vec_i32
quantize_narrow(vec_f32 x, const struct lanes *lanes)
{
	vec_f32 limit = vec_f32_splat(NARROW_QUOTIENT_LIMIT);
	vec_f32 steps = vec_f32_clamp_stateless(quotient(x, lanes), -limit, limit);

	if (!lanes->ties_away)
		return vec_f32_round_to_i32_stateless(steps) + lanes->zero_point;
	steps = vec_f32_fma_stateless(steps, vec_f32_splat(1),
				      with_sign_of(vec_f32_splat(ALMOST_HALF), (vec_i32)x));
	return vec_f32_truncate_to_i32_stateless(steps) + lanes->zero_point;
}

/*
 * quantize_narrow() without the division. The result holds in each lane where *doubt stays zero.
 *
 * The factors lie 2^-21 to either side of the reciprocal. The five roundings in a product and the
 * float32 quotient, of 2^-24 each, add up to less, so the quotient lies strictly between the two
 * products; FLT_MIN covers a subnormal reciprocal. Adding the rounder takes each product to a
 * nearest integer. If that is the same for both, the quotient rounds to it too, and is no tie.
 * From 2^22 on the sums always differ, and for NaN or infinity their difference is not zero.
 */
VEC_INLINE vec_i32
guess_narrow(vec_f32 x, const struct lanes *lanes, vec_i32 *doubt)
{
	vec_f32 reciprocal = 1 / lanes->scale, rounder = vec_f32_splat(0x1.8p23f);
	vec_f32 low = vec_f32_fma(x, reciprocal * (1 - 0x1p-21f) - FLT_MIN, rounder);
	vec_f32 high = vec_f32_fma(x, reciprocal * (1 + 0x1p-21f) + FLT_MIN, rounder);

	*doubt |= (vec_i32)(high - low);
	return vec_i32_add((vec_i32)low, lanes->zero_point - (vec_i32)rounder);
}

VEC_INLINE vec_f32
dequantize_narrow(vec_i32 q, const struct lanes *lanes)
{
	return vec_f32_mul_stateless(vec_f32_from_i32(q - lanes->zero_point), lanes->scale);
}

/* The quotient's magnitude, such that truncation completes its rounding. */
VEC_INLINE vec_f32
distance_in_steps(vec_f32 x, const struct lanes *lanes)
{
	vec_f32 steps = vec_f32_abs(quotient(x, lanes));

	return lanes->ties_away ? steps + ALMOST_HALF : vec_f32_rint(steps);
}

/*
 * For 32 and 64 bits no lane is wide enough for the sum. So walk from the zero point toward one end
 * of the range, and no further than that end. Complementing the zero point and the result turns a
 * walk down into a walk up.
 */
VEC_INLINE vec_i32
quantize_32(vec_f32 x, const struct lanes *lanes, uint32_t max)
{
	vec_u32 down = (vec_u32)((vec_i32)x >> 31);
	vec_u32 start = (vec_u32)lanes->zero_point ^ down;

	return (vec_i32)((start +
			  vec_u32_min(vec_u32_from_f32(distance_in_steps(x, lanes)), max - start)) ^
			 down);
}

VEC_INLINE void
quantize_64(void *to, vec_f32 x, const struct lanes *lanes, uint64_t max)
{
	vec_f32 steps = distance_in_steps(x, lanes);

	VEC_UNROLL
	for (int half = 0; half < 2; half++) {
		vec_u64 down = (vec_u64)vec_i64_widen((vec_i32)x >> 31, half);
		vec_u64 start = lanes->zero_point64[half] ^ down;
		vec_u64 distance = vec_u64_from_f32(steps, half), room = max - start;
		vec_u64 end = start + vec_u64_select(distance < room, distance, room);

		vec_i32_store((char *)to + half * VEC_BYTES, (vec_i32)(end ^ down));
	}
}

VEC_INLINE vec_i32
high_16_bits(vec_i32 x, bool is_signed)
{
	return is_signed ? x >> 16 : (vec_i32)((vec_u32)x >> 16);
}

/* The difference has 33 bits. Those of the halves are exact floats, so only their sum rounds. */
VEC_INLINE vec_f32
dequantize_32(vec_i32 q, const struct lanes *lanes, bool is_signed)
{
	vec_i32 high = high_16_bits(q, is_signed) - high_16_bits(lanes->zero_point, is_signed);
	vec_i32 low = (q & UINT16_MAX) - (lanes->zero_point & UINT16_MAX);
	vec_f32 steps = vec_f32_fma_stateless(vec_f32_from_i32(high), vec_f32_splat(0x1p16f),
					      vec_f32_from_i32(low));

	return vec_f32_mul_stateless(steps, lanes->scale);
}

/* The difference has 65 bits, so it goes as a sign and a magnitude. */
VEC_INLINE vec_f32
dequantize_64(const void *from, const struct lanes *lanes, bool is_signed)
{
	vec_u64 distance[2];
	vec_i64 below[2];

	VEC_UNROLL
	for (int half = 0; half < 2; half++) {
		vec_u64 q = (vec_u64)vec_i32_load((const char *)from + half * VEC_BYTES);
		vec_u64 zero_point = lanes->zero_point64[half];

		below[half] = is_signed ? (vec_i64)q < (vec_i64)zero_point : q < zero_point;
		distance[half] = ((q - zero_point) ^ (vec_u64)below[half]) - (vec_u64)below[half];
	}
	return with_sign_of(
		vec_f32_mul_stateless(vec_f32_from_u64(distance[0], distance[1]), lanes->scale),
		vec_i32_narrow_masks(below[0], below[1]));
}

VEC_INLINE vec_i32
encode_fp8(vec_f32 x, const struct lanes *lanes, struct fp8 fp8)
{
	vec_i32 code =
		vec_minifloat_encode(vec_f32_abs(x) / lanes->scale, fp8.bias, fp8.mantissa_bits);

	code = vec_i32_min(code, vec_i32_splat(fp8.max_code + !lanes->fp8_saturates));
	return code | (vec_f32_is_nan(x) & FP8_NAN) | (((vec_i32)x >> 31) & FP8_SIGN);
}

/* The code comes with its sign extended. The product makes a NaN quiet. */
VEC_INLINE vec_f32
decode_fp8(vec_i32 code, const struct lanes *lanes, struct fp8 fp8)
{
	vec_i32 unsigned_code = code & (FP8_SIGN - 1);
	vec_i32 bits = (vec_i32)vec_minifloat_decode(unsigned_code, fp8.bias, fp8.mantissa_bits);

	bits |= (unsigned_code > fp8.max_code) & VEC_F32_INFINITY;
	return with_sign_of((vec_f32)bits * lanes->scale, code);
}

/* encode_bfloat16() for numbers. *largest, as a float, is NaN once any input has been. */
VEC_INLINE vec_i32
guess_bfloat16(vec_f32 x, vec_i32 *largest)
{
	*largest = vec_i32_max(*largest, (vec_i32)vec_f32_abs(x));
	return (vec_i32)vec_u32_shift_to_even((vec_u32)x, 16);
}

VEC_INLINE vec_i32
encode_bfloat16(vec_f32 x)
{
	return vec_i32_select(vec_f32_is_nan(x), (vec_i32)(((vec_u32)x | VEC_F32_QUIET_BIT) >> 16),
			      (vec_i32)vec_u32_shift_to_even((vec_u32)x, 16));
}

VEC_INLINE vec_f32
decode_bfloat16(vec_i32 code)
{
	vec_i32 bits = (vec_i32)((vec_u32)code << 16);

	return (vec_f32)(bits | (vec_f32_is_nan((vec_f32)bits) & VEC_F32_QUIET_BIT));
}

#endif /* QDEV_IO_LANES_H */
