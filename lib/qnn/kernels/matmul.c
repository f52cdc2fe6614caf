/* SPDX-License-Identifier: BSD-3-Clause */

/* The product of two float32 matrices that are both computed, so that neither is packed. */

#include "kernels/kernels.h"
#include "vec.h"

#define TILE_ROWS 4

VEC_INLINE void
multiply_tile(const struct qnn_matmul *shape, const float *a, const float *b, float *out,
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

static void
multiply(const struct qnn_matmul *shape, const float *a, const float *b, float *out)
{
	/* Right to left, so that the first columns overwrite what the last spill into the next row.
	 */
	for (size_t row = 0; row < shape->rows; row += TILE_ROWS) {
		for (size_t end = QNN_ROUND_UP(shape->columns, VEC_LANES); end > 0;
		     end -= VEC_LANES)
			multiply_tile(shape, a + row * shape->depth, b + end - VEC_LANES,
				      out + row * shape->columns + end - VEC_LANES,
				      shape->rows - row);
	}
}

static void
matmul(const void *shape, const struct qnn_plane *plane)
{
	for (size_t row = 0; row < plane->nb_rows; row++) {
		for (size_t i = 0; i < plane->length; i++) {
			float *at[3];

			for (int operand = 0; operand < 3; operand++)
				at[operand] = (float *)(plane->at[operand] +
							row * plane->row_stride[operand] +
							i * plane->stride[operand]);
			multiply(shape, at[1], at[2], at[0]);
		}
	}
}

void
SIMD_NAME(qnn_matmul_init)(struct qnn_kernels *kernels)
{
	kernels->matmul = matmul;
}
