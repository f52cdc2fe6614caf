/* SPDX-License-Identifier: BSD-3-Clause */

/* The product of two matrices that are both computed, so that neither is packed. */

#include "kernels/layers/layers.h"
#include "kernels/requantize.h"

#define TILE_ROWS 4

VEC_INLINE void
multiply_tile_f32(const struct qnn_matmul *shape, const float *a, const float *b, float *out,
		  size_t nb_rows)
{
	vec_f32 sums[TILE_ROWS] = {0};

	for (size_t k = 0; k < shape->depth; k++) {
		vec_f32 line = vec_f32_load(b + k * shape->columns);

		VEC_UNROLL
		for (size_t r = 0; r < TILE_ROWS; r++)
			sums[r] = vec_f32_fma(
				vec_f32_splat(a[(r < nb_rows ? r : 0) * shape->depth + k]), line,
				sums[r]);
	}
	VEC_UNROLL
	for (size_t r = 0; r < TILE_ROWS; r++)
		if (r < nb_rows)
			vec_f32_store(out + r * shape->columns, sums[r]);
}

VEC_INLINE void
multiply_tile_s8(const struct qnn_matmul *shape, const int8_t *a, const int8_t *b, int8_t *out,
		 size_t nb_rows)
{
	vec_i32 sums[TILE_ROWS] = {0};

	for (size_t k = 0; k < shape->depth; k++) {
		vec_i32 line = vec_i32_load_i8(b + k * shape->columns) - shape->zero_point[1];

		VEC_UNROLL
		for (size_t r = 0; r < TILE_ROWS; r++)
			sums[r] = vec_i32_add(sums[r],
					      line * (a[(r < nb_rows ? r : 0) * shape->depth + k] -
						      shape->zero_point[0]));
	}
	VEC_UNROLL
	for (size_t r = 0; r < TILE_ROWS; r++)
		if (r < nb_rows)
			store_s8(out + r * shape->columns,
				 apply_multiplier(sums[r], &shape->multiplier), shape->range);
}

/* Right to left, so that the first columns overwrite what the last spill into the next row. */
VEC_INLINE void
multiply(bool is_float, const struct qnn_matmul *shape, const void *a, const void *b, void *out)
{
	for (size_t row = 0; row < shape->rows; row += TILE_ROWS) {
		for (size_t end = QNN_ROUND_UP(shape->columns, VEC_LANES); end > 0;
		     end -= VEC_LANES) {
			size_t from = row * shape->depth, column = end - VEC_LANES;
			size_t to = row * shape->columns + column;

			if (is_float)
				multiply_tile_f32(shape, (const float *)a + from,
						  (const float *)b + column, (float *)out + to,
						  shape->rows - row);
			else
				multiply_tile_s8(shape, (const int8_t *)a + from,
						 (const int8_t *)b + column, (int8_t *)out + to,
						 shape->rows - row);
		}
	}
}

VEC_INLINE void
matmul(bool is_float, const struct qnn_matmul *shape, const struct qnn_plane *plane)
{
	for (size_t row = 0; row < plane->nb_rows; row++) {
		for (size_t i = 0; i < plane->length; i++) {
			char *at[3];

			for (int operand = 0; operand < 3; operand++)
				at[operand] = plane->at[operand] +
					      row * plane->row_stride[operand] +
					      i * plane->stride[operand];
			multiply(is_float, shape, at[1], at[2], at[0]);
		}
	}
}

static void
matmul_f32(const void *shape, const struct qnn_plane *plane)
{
	matmul(true, shape, plane);
}

static void
matmul_s8(const void *shape, const struct qnn_plane *plane)
{
	matmul(false, shape, plane);
}

const struct qnn_matmul_kernels SIMD_NAME(qnn_matmul_kernels) = {
	.matmul_f32 = matmul_f32,
	.matmul_s8 = matmul_s8,
};
