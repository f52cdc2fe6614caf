/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The rows that go through a forest together.
 *
 * Leaves hold 32-bit integers, which every tree kernel adds to the rows' sums. Such a sum is the
 * same in any order, so a row's result does not depend on which kernels its burst is given to.
 */

#ifndef QNN_KERNELS_TREES_BLOCK_H
#define QNN_KERNELS_TREES_BLOCK_H

#include "graph/graph.h"

#define QNN_MAX_BLOCK_ROWS 64

struct qnn_tree_block {
	const void *const
		*rows; /* Of float32 features. Any alignment; at least four can be read. */
	size_t nb_rows;
	uint32_t *sums; /* [row][target], with room for a whole block and a vector. */
	size_t pitch;	/* From one row's sums to the next. */
	void *work;
};

#endif /* QNN_KERNELS_TREES_BLOCK_H */
