/* SPDX-License-Identifier: BSD-3-Clause */

/* The kernels that only move data. All are exact. */

#ifndef QNN_KERNELS_MOVE_MOVE_H
#define QNN_KERNELS_MOVE_MOVE_H

#include "kernels/kernels.h"

/* Picks rows by their offsets, in the same way from each of several tables. */
struct qnn_picks {
	const uint32_t *offsets;
	size_t nb_offsets;
	size_t row_size;
	size_t nb_tables, table_size;
};

struct qnn_move_kernels {
	/* Any strides. Its params is a size_t: the size of an element, which is 1, 2, 4 or 8. */
	qnn_plane_fn copy_plane;
	void (*pick_rows)(const struct qnn_picks *picks, const char *tables, char *out);
};

SIMD_DECLARE_TABLE(qnn_move_kernels);

#endif /* QNN_KERNELS_MOVE_MOVE_H */
