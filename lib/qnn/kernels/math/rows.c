/* SPDX-License-Identifier: BSD-3-Clause */

/* Reductions and normalization along the last axis. */

#include "kernels/across.h"
#include "kernels/math/math.h"
#include "kernels/math/requantize_sum.h"

VEC_INLINE float
reduce_row(bool is_float, enum qnn_reduce kind, const char *row, size_t length)
{
	if (kind == QNN_REDUCE_MAX)
		return combine_row(is_float, QNN_REDUCE_MAX, row, length)[0];
	if (kind == QNN_REDUCE_MIN)
		return combine_row(is_float, QNN_REDUCE_MIN, row, length)[0];
	return combine_row(is_float, QNN_REDUCE_SUM, row, length)[0];
}

static void
reduce_f32(const struct qnn_pooling *pool, const char *in, char *out, size_t nb_rows)
{
	const size_t length = pool->width;
	const float divisor = pool->kind == QNN_REDUCE_MEAN ? length : 1;
	float *results = (float *)out;

	for (size_t row = 0; row < nb_rows; row++, in += length * sizeof(float))
		results[row] = reduce_row(true, pool->kind, in, length) / divisor;
}

static int32_t
sum_s8(const char *row, size_t length)
{
	/* A float holds the sum of this many bytes exactly. */
	const size_t chunk = 1 << 16;
	uint32_t sum = 0;

	for (size_t at = 0; at < length; at += chunk)
		sum += (int32_t)reduce_row(false, QNN_REDUCE_SUM, row + at,
					   QNN_MIN(chunk, length - at));
	return (int32_t)sum;
}

static void
reduce_s8(const struct qnn_pooling *pool, const char *in, char *out, size_t nb_rows)
{
	const size_t length = pool->width;
	const uint32_t divisor = pool->kind == QNN_REDUCE_MEAN ? length : 1;

	if (pool->kind == QNN_REDUCE_MAX || pool->kind == QNN_REDUCE_MIN) {
		for (size_t row = 0; row < nb_rows; row++, in += length)
			((int8_t *)out)[row] = (int8_t)reduce_row(false, pool->kind, in, length);
		return;
	}
	for (size_t first = 0; first < nb_rows; first += VEC_LANES) {
		vec_i32 sums = {0};

		for (size_t i = 0; i < QNN_MIN(VEC_LANES, nb_rows - first); i++, in += length)
			sums[i] = sum_s8(in, length);
		store_s8(out + first, requantize_sum(pool, sums, length, divisor), pool->range);
	}
}

VEC_INLINE vec_f32
row_norm(enum qnn_norm norm, const float *row, size_t length)
{
	vec_f32 sum = {0};

	if (norm == QNN_NORM_MAX)
		return combine_row(true, QNN_REDUCE_MAX, (const char *)row, length);
	for (size_t at = 0; at < length; at += VEC_LANES) {
		vec_f32 x = within_row(QNN_REDUCE_SUM, vec_f32_load(row + at), length - at);

		sum += norm == QNN_NORM_L1 ? vec_f32_abs(x) : x * x;
	}
	sum = combine_across(QNN_REDUCE_SUM, sum, VEC_LANES);
	return norm == QNN_NORM_L1 ? sum : vec_f32_sqrt(sum);
}

static void
normalize(enum qnn_norm norm, const float *in, float *out, size_t nb_rows, size_t length)
{
	for (size_t row = 0; row < nb_rows; row++, in += length, out += length) {
		vec_f32 divisor = row_norm(norm, in, length);

		divisor = vec_f32_select(divisor == 0, vec_f32_splat(1), divisor);
		for (size_t at = 0; at < length; at += VEC_LANES)
			vec_f32_store(out + at, vec_f32_load(in + at) / divisor);
	}
}

const struct qnn_rows_kernels SIMD_NAME(qnn_rows_kernels) = {
	.reduce_f32 = reduce_f32,
	.reduce_s8 = reduce_s8,
	.normalize = normalize,
};
