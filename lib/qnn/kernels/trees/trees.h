/* SPDX-License-Identifier: BSD-3-Clause */

/* The kernels of tree ensembles, and the forms in which they read a forest. */

#ifndef QNN_KERNELS_TREES_TREES_H
#define QNN_KERNELS_TREES_TREES_H

#include "kernels/kernels.h"

/*
 * Trees in walking form. A cell is an index into cells[], where the two children of a branch are
 * neighbours, and each field of a cell lies at a fixed distance from it. A leaf leads to itself.
 */
enum qnn_cell_field {
	QNN_CELL_THRESHOLD = 0, /* As qnn_float_key() gives it. */
	QNN_CELL_KEY = 2,	/* Which key of the row to compare. */
	QNN_CELL_LEFT = 4,
	QNN_CELL_VALUES = 6, /* Of a leaf: where its values start. */
	QNN_CELL_PAIR_SIZE = 8,
};

#define QNN_GROVE_SIZE 8 /* Enough walks at once to hide the latency of each. */

/* Trees that are walked together. Each tree's leaves hold values for one run of targets. */
struct qnn_grove {
	uint32_t depth;
	uint32_t first_target, end_target;
	uint32_t root[QNN_GROVE_SIZE];
	uint32_t tree_first_target[QNN_GROVE_SIZE];
	uint32_t tree_end_target[QNN_GROVE_SIZE];
};

struct qnn_trees {
	const struct qnn_grove *groves;
	const uint32_t *cells;
	const float *values; /* With a vector of room on both sides. */
	uint32_t nb_groves;
	uint32_t nb_features;
	uint32_t nb_targets;
	enum qnn_reduce aggregate;
};

/*
 * An unsigned number that sorts as the float does. It serves for a vector of bits as for one. Both
 * zeros share a key, and 0 and UINT32_MAX stay free to stand for NaN.
 */
#define QNN_FLOAT_KEY(bits) \
	(((((bits)&INT32_MAX) ^ -((bits) >> 31)) + ((bits) >> 31)) ^ 0x80000000u)

struct qnn_tree_kernels {
	/* Work holds each row's keys, leaves of one grove and vectors of targets. */
	void (*walk)(const struct qnn_trees *trees, const float *in, float *out, size_t nb_rows,
		     void *work);
};

SIMD_DECLARE_TABLE(qnn_tree_kernels);

#endif /* QNN_KERNELS_TREES_TREES_H */
