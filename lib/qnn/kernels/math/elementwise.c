/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that work on each element by itself. */

#include "kernels/functions.h"
#include "kernels/math/math.h"
#include "kernels/requantize.h"

#define FOREACH_ROW(row, plane) for (size_t row = 0; (row) < (plane).nb_rows; (row)++)

VEC_INLINE char *
row_start(const struct qnn_plane *plane, int operand, size_t row)
{
	return plane->at[operand] + row * plane->row_stride[operand];
}

VEC_INLINE vec_f32
load_f32(const struct qnn_plane *plane, int operand, size_t row, size_t at)
{
	const char *start = row_start(plane, operand, row);

	return plane->stride[operand] == 0 ? (vec_f32)vec_i32_broadcast(start) :
					     vec_f32_load(start + at * sizeof(float));
}

VEC_INLINE vec_i32
load_s8(const struct qnn_plane *plane, int operand, size_t row, size_t at)
{
	const int8_t *start = (const int8_t *)row_start(plane, operand, row);

	return plane->stride[operand] == 0 ? vec_i32_splat(*start) : vec_i32_load_i8(start + at);
}

VEC_INLINE void
store_f32(const struct qnn_plane *plane, size_t row, size_t at, vec_f32 x,
	  const struct qnn_elementwise *how)
{
	vec_f32_store(row_start(plane, 0, row) + at * sizeof(float),
		      vec_f32_clamp(x, vec_f32_splat(how->min), vec_f32_splat(how->max)));
}

VEC_INLINE vec_f32
apply_unary(enum qnn_unary kind, vec_f32 x, float alpha)
{
	switch (kind) {
	default:
		break;
	case QNN_UNARY_LEAKY_RELU:
		return vec_f32_select(x < 0, x * alpha, x);
	case QNN_UNARY_ELU:
		return vec_f32_select(x < 0, expm1_nonpositive(-vec_f32_abs(x)) * alpha, x);
	case QNN_UNARY_HARD_SWISH:
		return x * (vec_f32_clamp(x + 3, vec_f32_splat(0), vec_f32_splat(6)) * (1.0f / 6));
	case QNN_UNARY_SIGMOID:
		return vec_sigmoid(x);
	case QNN_UNARY_TANH:
		return vec_tanh(x);
	case QNN_UNARY_EXP:
		return vec_exp(x);
	case QNN_UNARY_LOG:
		return vec_log(x);
	case QNN_UNARY_ERF:
		return vec_erf(x);
	case QNN_UNARY_SQRT:
		return vec_f32_sqrt(x);
	case QNN_UNARY_RSQRT:
		return 1 / vec_f32_sqrt(x);
	case QNN_UNARY_ABS:
		return vec_f32_abs(x);
	case QNN_UNARY_GELU:
		return x * (0.5f + 0.5f * vec_erf(x * (float)M_SQRT1_2));
	case QNN_UNARY_GELU_TANH:
		/* (1 + tanh(y)) / 2 is sigmoid(2 * y). */
		return x * vec_sigmoid(x * ((float)(2 * QNN_GELU_LINEAR) +
					    (float)(2 * QNN_GELU_CUBIC) * x * x));
	}
	return x;
}

VEC_INLINE vec_f32
apply_binary(enum qnn_binary kind, vec_f32 a, vec_f32 b)
{
	switch (kind) {
	case QNN_BINARY_ADD:
		return a + b;
	case QNN_BINARY_SUB:
		return a - b;
	case QNN_BINARY_MUL:
		return a * b;
	case QNN_BINARY_MAX:
		return vec_f32_select(a >= -INFINITY, vec_f32_max(a, b), a);
	case QNN_BINARY_MIN:
		return vec_f32_select(a >= -INFINITY, vec_f32_min(a, b), a);
	case QNN_BINARY_SQUARED_DIFFERENCE:
		return (a - b) * (a - b);
	default:
		return a / b;
	}
}

/* The operand of a unary operator is one contiguous row. */
static void
unary_f32(const void *params, const struct qnn_plane *shared)
{
	const struct qnn_elementwise how = *(const struct qnn_elementwise *)params;
	const struct qnn_plane plane = *shared;

	for (size_t at = 0; at < plane.length; at += VEC_LANES)
		store_f32(&plane, 0, at,
			  apply_unary(how.unary, load_f32(&plane, 1, 0, at), how.alpha), &how);
}

static void
lookup(const void *table, const struct qnn_plane *plane)
{
	const char *in = plane->at[1];
	char *out = plane->at[0];

	for (size_t at = 0, length = plane->length; at < length; at += VEC_BYTES)
		vec_i8_store(out + at, vec_i8_lookup(table, vec_i8_load(in + at)));
}

static void
binary_f32(const void *params, const struct qnn_plane *shared)
{
	const struct qnn_elementwise how = *(const struct qnn_elementwise *)params;
	const struct qnn_plane plane = *shared;

	FOREACH_ROW(row, plane)
		for (size_t at = 0; at < plane.length; at += VEC_LANES)
			store_f32(&plane, row, at,
				  apply_binary(how.binary, load_f32(&plane, 1, row, at),
					       load_f32(&plane, 2, row, at)),
				  &how);
}

static void
scale_f32(const void *params, const struct qnn_plane *shared)
{
	const struct qnn_elementwise how = *(const struct qnn_elementwise *)params;
	const struct qnn_plane plane = *shared;

	/* Two roundings, as in the frameworks: a tree may go on to compare the result. */
	FOREACH_ROW(row, plane)
		for (size_t at = 0; at < plane.length; at += VEC_LANES)
			store_f32(&plane, row, at,
				  load_f32(&plane, 1, row, at) * load_f32(&plane, 2, row, at) +
					  load_f32(&plane, 3, row, at),
				  &how);
}

/* The format's own arithmetic, for a vector of bytes. */
static __attribute__((noinline)) void
binary_s8_exactly(const struct qnn_binary_s8 *how, const struct qnn_plane *plane, size_t row,
		  size_t at)
{
	vec_i32 results[4];

	for (int i = 0; i < 4; i++) {
		vec_i32 a = load_s8(plane, 1, row, at + i * VEC_LANES) - how->zero_point[0];
		vec_i32 b = load_s8(plane, 2, row, at + i * VEC_LANES) - how->zero_point[1];

		if (!how->is_fixed_point) {
			results[i] = round_saturated(
				apply_binary(how->kind, vec_f32_from_i32(a) * how->scale[0],
					     vec_f32_from_i32(b) * how->scale[1]) /
				how->output_scale);
		} else if (how->kind == QNN_BINARY_MUL) {
			results[i] = apply_multiplier(a * b, &how->output_multiplier);
		} else {
			const bool squares = how->kind == QNN_BINARY_SQUARED_DIFFERENCE;
			const int shift = squares ? QNN_FIXED_SQUARE_SHIFT : QNN_FIXED_ADD_SHIFT;

			a = apply_multiplier(a * (1 << shift), &how->multiplier[0]);
			b = apply_multiplier(b * (1 << shift), &how->multiplier[1]);
			a = how->kind == QNN_BINARY_ADD ? a + b : a - b;
			results[i] = apply_multiplier(squares ? a * a : a, &how->output_multiplier);
		}
	}
	vec_i8_store(row_start(plane, 0, row) + at, pack_s8(results, how->range));
}

/* Adds from one place in a row on, and returns where an estimate is in doubt or the row ends. */
VEC_INLINE size_t
add_estimates(const struct qnn_binary_s8 *how, const struct qnn_plane *shared, size_t row,
	      size_t at)
{
	const struct qnn_plane plane = *shared;
	const struct qnn_s8_range range = how->range;
	const vec_f32 factor[] = {vec_f32_splat(how->factor[0]), vec_f32_splat(how->factor[1])};
	const vec_f32 offset = vec_f32_splat(how->offset);
	const int32_t error = how->estimate_error;

	for (; at < plane.length; at += VEC_BYTES) {
		vec_i32 x[4];

		VEC_UNROLL
		for (int i = 0; i < 4; i++) {
			vec_f32 a = vec_f32_from_i32(load_s8(&plane, 1, row, at + i * VEC_LANES));
			vec_f32 b = vec_f32_from_i32(load_s8(&plane, 2, row, at + i * VEC_LANES));

			x[i] = vec_f32_round_to_i32(
				vec_f32_fma(a, factor[0], vec_f32_fma(b, factor[1], offset)));
		}
		if (__builtin_expect(is_in_doubt(error, (vec_i32)least_fractions(x)), 0))
			break;
		vec_i8_store(row_start(&plane, 0, row) + at, clamp_s8(vec_i8_pack_high(x), range));
	}
	return at;
}

static void
binary_s8(const void *params, const struct qnn_plane *plane)
{
	const struct qnn_binary_s8 *how = params;

	FOREACH_ROW(row, *plane) {
		for (size_t at = 0; at < plane->length; at += VEC_BYTES) {
			if (how->has_estimate)
				at = add_estimates(how, plane, row, at);
			if (at < plane->length)
				binary_s8_exactly(how, plane, row, at);
		}
	}
}

const struct qnn_elementwise_kernels SIMD_NAME(qnn_elementwise_kernels) = {
	.unary_f32 = unary_f32,
	.lookup = lookup,
	.binary_f32 = binary_f32,
	.scale_f32 = scale_f32,
	.binary_s8 = binary_s8,
};
