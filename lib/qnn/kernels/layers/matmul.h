/* SPDX-License-Identifier: BSD-3-Clause */

/* Products of two matrices that are both computed: a [rows, depth] times b [depth, columns]. */

#ifndef QNN_KERNELS_LAYERS_MATMUL_H
#define QNN_KERNELS_LAYERS_MATMUL_H

#include "kernels/layers/product.h"

struct qnn_matmul {
	size_t rows, depth, columns;
	/* In bytes. Elements are neighbours along a's rows, and along b's rows or columns. */
	ptrdiff_t a_row_stride, b_row_stride, b_column_stride;

	/*
	 * For float32 and int8, b is packed into panels at the start of the work area, and the
	 * product kernel does the rest. A row offset is from the row of a that comes first in
	 * memory.
	 */
	struct qnn_product product;
	const uint32_t *row_offsets;
	ptrdiff_t lowest_row;

	/*
	 * For int8, the work area also has a's operands and the int32 sums. Both have one more row,
	 * made from a's zero point, whose sums are what every other row is off by.
	 */
	size_t operands, operand_row_size, sums;
	int8_t zero_points[2];
	bool gives_sums; /* As int32. Otherwise they are requantized. */
	struct qnn_multiplier multiplier;
	struct qnn_s8_range range;
};

/* One product for each element of a plane, whose tensors are the result, a, b and the work area. */
struct qnn_matmul_kernels {
	qnn_plane_fn f32, s8;
	/* These take whole row-major matrices, and no work area. Integers wrap. */
	qnn_plane_fn i32, i64, f64;
};

SIMD_DECLARE_TABLE(qnn_matmul_kernels);

#endif /* QNN_KERNELS_LAYERS_MATMUL_H */
