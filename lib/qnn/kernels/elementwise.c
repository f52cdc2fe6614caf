/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that work on each element by itself. */

#include "kernels/functions.h"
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
	case QNN_UNARY_CLIP:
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

	/* Two roundings, as the frameworks have them: a tree that follows may compare the result.
	 */
	FOREACH_ROW(row, plane)
		for (size_t at = 0; at < plane.length; at += VEC_LANES)
			store_f32(&plane, row, at,
				  load_f32(&plane, 1, row, at) * load_f32(&plane, 2, row, at) +
					  load_f32(&plane, 3, row, at),
				  &how);
}

/* Operands come less their zero points, here and below. */
static __attribute__((noinline)) vec_i32
add_tflite(const struct qnn_binary_s8 *how, vec_i32 a, vec_i32 b)
{
	a = apply_multiplier(a * (1 << QNN_TFLITE_ADD_SHIFT), &how->multiplier[0]);
	b = apply_multiplier(b * (1 << QNN_TFLITE_ADD_SHIFT), &how->multiplier[1]);
	return apply_multiplier(how->kind == QNN_BINARY_ADD ? a + b : a - b,
				&how->output_multiplier);
}

VEC_INLINE vec_i32
squared_difference_tflite(const struct qnn_binary_s8 *how, vec_i32 a, vec_i32 b)
{
	a = apply_multiplier(a * (1 << QNN_TFLITE_SQUARE_SHIFT), &how->multiplier[0]);
	b = apply_multiplier(b * (1 << QNN_TFLITE_SQUARE_SHIFT), &how->multiplier[1]);
	return apply_multiplier((a - b) * (a - b), &how->output_multiplier);
}

enum s8_method {
	BY_FLOATS,
	BY_TFLITE_SQUARE,
	BY_TFLITE_MUL,
	BY_TFLITE_ADD
};

/*
 * TFLite's addition costs three fixed-point products. A float estimate rounds to the same integer
 * unless it is within its error of a tie, so only vectors that hold such a lane pay for them.
 */
struct estimate {
	float ratio[2];
	float limit; /* How far from an integer an estimate can be trusted. */
};

VEC_INLINE struct estimate
prepare_estimate(const struct qnn_binary_s8 *how)
{
	float a = how->scale[0] / how->output_scale, b = how->scale[1] / how->output_scale;

	/* Three float roundings of 255 * 2^-24 each, and five of TFLite's units of 2^-20. */
	return (struct estimate){{a, how->kind == QNN_BINARY_SUB ? -b : b},
				 0.5f - 0x1p-14f * (a + b)};
}

VEC_INLINE void
binary_s8_vector(enum s8_method method, const struct qnn_binary_s8 *how, struct estimate estimate,
		 const struct qnn_plane *plane, size_t row, size_t at, vec_i32 results[4])
{
	vec_f32 farthest = {0};
	vec_i32 a[4], b[4];

	VEC_UNROLL
	for (int i = 0; i < 4; i++) {
		a[i] = load_s8(plane, 1, row, at + i * VEC_LANES) - how->zero_point[0];
		b[i] = load_s8(plane, 2, row, at + i * VEC_LANES) - how->zero_point[1];

		vec_f32 x = vec_f32_from_i32(a[i]), y = vec_f32_from_i32(b[i]);

		if (method == BY_FLOATS) {
			results[i] = round_saturated(
				apply_binary(how->kind, x * how->scale[0], y * how->scale[1]) /
				how->output_scale);
		} else if (method == BY_TFLITE_SQUARE) {
			results[i] = squared_difference_tflite(how, a[i], b[i]);
		} else if (method == BY_TFLITE_MUL) {
			results[i] = apply_multiplier(a[i] * b[i], &how->output_multiplier);
		} else {
			vec_f32 sum = vec_f32_fma(x, vec_f32_splat(estimate.ratio[0]),
						  y * estimate.ratio[1]);

			results[i] = vec_f32_round_to_i32(sum);
			farthest = vec_f32_max(farthest,
					       vec_f32_abs(sum - vec_f32_from_i32(results[i])));
		}
	}
	if (method == BY_TFLITE_ADD &&
	    __builtin_expect(vec_i32_any(~(farthest < estimate.limit)), 0)) {
		VEC_UNROLL
		for (int i = 0; i < 4; i++)
			results[i] = add_tflite(
				how,
				load_s8(plane, 1, row, at + i * VEC_LANES) - how->zero_point[0],
				load_s8(plane, 2, row, at + i * VEC_LANES) - how->zero_point[1]);
	}
}

VEC_INLINE void
binary_s8_plane(enum s8_method method, const struct qnn_binary_s8 *params,
		const struct qnn_plane *shared)
{
	const struct qnn_binary_s8 how = *params;
	const struct qnn_plane plane = *shared;
	const struct estimate estimate = prepare_estimate(&how);

	FOREACH_ROW(row, plane) {
		for (size_t at = 0; at < plane.length; at += VEC_BYTES) {
			vec_i32 results[4];

			binary_s8_vector(method, &how, estimate, &plane, row, at, results);
			vec_i8_store(row_start(&plane, 0, row) + at, pack_s8(results, how.range));
		}
	}
}

static void
binary_s8(const void *params, const struct qnn_plane *plane)
{
	const struct qnn_binary_s8 *how = params;

	if (!how->is_tflite)
		binary_s8_plane(BY_FLOATS, how, plane);
	else if (how->kind == QNN_BINARY_SQUARED_DIFFERENCE)
		binary_s8_plane(BY_TFLITE_SQUARE, how, plane);
	else if (how->kind == QNN_BINARY_MUL)
		binary_s8_plane(BY_TFLITE_MUL, how, plane);
	else
		binary_s8_plane(BY_TFLITE_ADD, how, plane);
}

void
SIMD_NAME(qnn_elementwise_init)(struct qnn_kernels *kernels)
{
	kernels->unary_f32 = unary_f32;
	kernels->lookup = lookup;
	kernels->binary_f32 = binary_f32;
	kernels->scale_f32 = scale_f32;
	kernels->binary_s8 = binary_s8;
}
