/* SPDX-License-Identifier: BSD-3-Clause */

/* Elementwise operators on quantized int8. As in map.h, a row of at least a vector is exact. */

#include "kernels/math/math.h"
#include "kernels/requantize.h"

#define FOREACH_ROW(row, plane) for (size_t row = 0; (row) < (plane).nb_rows; (row)++)

VEC_INLINE char *
row_start(const struct qnn_plane *plane, int operand, size_t row)
{
	return plane->at[operand] + (ptrdiff_t)row * plane->row_stride[operand];
}

VEC_INLINE vec_i32
load_s8(const struct qnn_plane *plane, int operand, size_t row, size_t at)
{
	const int8_t *start = (const int8_t *)row_start(plane, operand, row);

	return plane->stride[operand] == 0 ? vec_i32_splat(*start) : vec_i32_load_i8(start + at);
}

/* No operand is a NaN, since all come from integers. */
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
		return vec_f32_max(a, b);
	case QNN_BINARY_MIN:
		return vec_f32_min(a, b);
	default:
		return (a - b) * (a - b);
	}
}

VEC_INLINE void
map_bytes(bool only_adds, const void *params, const struct qnn_plane *plane)
{
	const size_t length = plane->length, last = QNN_MAX(length, VEC_BYTES) - VEC_BYTES;
	const char *in = plane->at[1];
	char *out = plane->at[0];
	int8_t table[256];

	/* No store can change a copy, so the compiler prepares it once for the whole loop. */
	memcpy(table, params, sizeof(table));
	for (size_t at = 0; at < length; at += VEC_BYTES) {
		const vec_i8 x = vec_i8_load(in + QNN_MIN(at, last));

		vec_i8_store(out + QNN_MIN(at, last),
			     only_adds ? (vec_i8)((vec_u8)x + (uint8_t)table[0]) :
					 vec_i8_lookup(table, x));
	}
}

static void
lookup(const void *table, const struct qnn_plane *plane)
{
	map_bytes(false, table, plane);
}

static void
add_first_entry(const void *table, const struct qnn_plane *plane)
{
	map_bytes(true, table, plane);
}

/* The node's exact arithmetic, for a vector of bytes. */
VEC_INLINE void
compute_exactly(enum qnn_binary kind, bool is_fixed_point, const struct qnn_binary_s8 *how,
		const struct qnn_plane *plane, size_t row, size_t at)
{
	vec_i32 results[4];

	VEC_UNROLL
	for (int i = 0; i < 4; i++) {
		vec_i32 a = load_s8(plane, 1, row, at + i * VEC_LANES) - how->zero_point[0];
		vec_i32 b = load_s8(plane, 2, row, at + i * VEC_LANES) - how->zero_point[1];

		if (!is_fixed_point) {
			results[i] = round_saturated(
				apply_binary(kind, vec_f32_from_i32(a) * how->scale[0],
					     vec_f32_from_i32(b) * how->scale[1]) /
				how->output_scale);
		} else if (kind == QNN_BINARY_MUL) {
			results[i] = apply_multiplier(a * b, &how->output_multiplier);
		} else {
			const bool squares = kind == QNN_BINARY_SQUARED_DIFFERENCE;
			const int shift = squares ? QNN_FIXED_SQUARE_SHIFT : QNN_FIXED_ADD_SHIFT;

			a = apply_multiplier(a * (1 << shift), &how->multiplier[0]);
			b = apply_multiplier(b * (1 << shift), &how->multiplier[1]);
			a = kind == QNN_BINARY_ADD ? a + b : a - b;
			results[i] = apply_multiplier(squares ? a * a : a, &how->output_multiplier);
		}
	}
	vec_i8_store(row_start(plane, 0, row) + at, pack_s8(results, how->range));
}

static __attribute__((noinline)) void
binary_s8_exactly(const struct qnn_binary_s8 *how, const struct qnn_plane *plane, size_t row,
		  size_t at)
{
	compute_exactly(how->kind, how->is_fixed_point, how, plane, row, at);
}

/* A product that is defined in floats has too many ties for an estimate, and is short anyway. */
static void
multiply_in_floats(const void *params, const struct qnn_plane *shared)
{
	const struct qnn_binary_s8 how = *(const struct qnn_binary_s8 *)params;
	const struct qnn_plane plane = *shared;
	const size_t last = QNN_MAX(plane.length, VEC_BYTES) - VEC_BYTES;

	FOREACH_ROW(row, plane)
		for (size_t at = 0; at < plane.length; at += VEC_BYTES)
			compute_exactly(QNN_BINARY_MUL, false, &how, &plane, row,
					QNN_MIN(at, last));
}

/* A product is pushed away from zero by the second factor, as its first rounding does. */
VEC_INLINE vec_i32
estimate(bool is_product, const struct qnn_binary_s8 *how, vec_i32 a, vec_i32 b)
{
	const vec_f32 first = vec_f32_splat(how->factor[0]), second = vec_f32_splat(how->factor[1]);
	const vec_f32 offset = vec_f32_splat(how->offset);

	if (!is_product)
		return vec_f32_round_to_i32(
			vec_f32_fma(vec_f32_from_i32(a), first,
				    vec_f32_fma(vec_f32_from_i32(b), second, offset)));

	const vec_f32 product =
		vec_f32_from_i32((a - how->zero_point[0]) * (b - how->zero_point[1]));

	return vec_f32_round_to_i32(
		vec_f32_fma(product, first,
			    offset + (vec_f32)((vec_i32)second | ((vec_i32)product & INT32_MIN))));
}

/* Goes from one place in a row on, and returns where an estimate is in doubt or the row ends. */
VEC_INLINE size_t
store_estimates(bool is_product, const struct qnn_binary_s8 *params, const struct qnn_plane *shared,
		size_t row, size_t at)
{
	const struct qnn_binary_s8 how = *params;
	const struct qnn_plane plane = *shared;
	const size_t last = QNN_MAX(plane.length, VEC_BYTES) - VEC_BYTES;

	for (; at < plane.length; at += VEC_BYTES) {
		vec_i32 x[4];

		at = QNN_MIN(at, last);
		VEC_UNROLL
		for (int i = 0; i < 4; i++)
			x[i] = estimate(is_product, &how,
					load_s8(&plane, 1, row, at + i * VEC_LANES),
					load_s8(&plane, 2, row, at + i * VEC_LANES));
		if (__builtin_expect(is_in_doubt(how.estimate_error, (vec_i32)least_fractions(x)),
				     0))
			break;
		vec_i8_store(row_start(&plane, 0, row) + at,
			     clamp_s8(vec_i8_pack_high(x), how.range));
	}
	return at;
}

static void
binary_s8(const void *params, const struct qnn_plane *plane)
{
	const struct qnn_binary_s8 *how = params;
	const size_t last = QNN_MAX(plane->length, VEC_BYTES) - VEC_BYTES;

	FOREACH_ROW(row, *plane) {
		for (size_t at = 0; at < plane->length; at += VEC_BYTES) {
			if (how->has_estimate && how->kind == QNN_BINARY_MUL)
				at = store_estimates(true, how, plane, row, at);
			else if (how->has_estimate)
				at = store_estimates(false, how, plane, row, at);
			if (at < plane->length)
				binary_s8_exactly(how, plane, row, QNN_MIN(at, last));
		}
	}
}

const struct qnn_quantized_kernels SIMD_NAME(qnn_quantized_kernels) = {
	.lookup = lookup,
	.add_first_entry = add_first_entry,
	.multiply_in_floats = multiply_in_floats,
	.binary_s8 = binary_s8,
};
