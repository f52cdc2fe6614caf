/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Trees in walking form, which suits any tree and costs a hop for each level.
 *
 * An entry is an index into entries[], where the two children of a branch are neighbours, and each
 * field of an entry lies at a fixed distance from it. A leaf leads to itself.
 */

#ifndef QNN_KERNELS_TREES_WALK_H
#define QNN_KERNELS_TREES_WALK_H

#include "graph/forest.h"
#include "kernels/trees/block.h"

enum qnn_entry_field {
	QNN_ENTRY_THRESHOLD = 0, /* As QNN_FLOAT_KEY() gives it. */
	QNN_ENTRY_KEY = 2,	 /* Which key of the row to compare. */
	QNN_ENTRY_LEFT = 4,
	QNN_ENTRY_VALUES = 6, /* Of a leaf; see enum qnn_leaf_form. */
	QNN_ENTRY_PAIR_SIZE = 8,
};

/* What a leaf's QNN_ENTRY_VALUES holds. */
enum qnn_leaf_form {
	QNN_LEAF_VALUE, /* Its one value. */
	QNN_LEAF_ROW,	/* Where its values start: one for each target of its tree. */
	QNN_LEAF_LIST,	/* Where its weights start. They end at a target of QNN_END_OF_LIST. */
};

#define QNN_END_OF_LIST UINT32_MAX
#define QNN_GROVE_SIZE 8 /* Enough walks at once to hide the latency of each. */

/* Trees that are walked together. Each tree's leaves hold values for one run of targets. */
struct qnn_grove {
	struct qnn_grove_hops {
		uint32_t most;
		uint32_t blind; /* After so many, it pays to look whether all walks have ended. */
	} from_root, from_exit;
	uint32_t root[QNN_GROVE_SIZE];
	/* The slot in which a sweep of the tree's crown leaves a number, and where its exits start.
	 */
	uint32_t slot[QNN_GROVE_SIZE], first_exit[QNN_GROVE_SIZE];
	uint32_t first_target[QNN_GROVE_SIZE];
	uint32_t nb_targets[QNN_GROVE_SIZE];
	bool has_same_targets; /* In all trees. An empty place adds zeros to any. */
};

struct qnn_walk {
	const struct qnn_grove *groves;
	const uint32_t *entries;
	const uint32_t *exits; /* The entry of each. */
	/* A row has a key for each of these features, or for each of all if this is NULL. */
	const uint32_t *features;
	uint32_t nb_features;
	uint32_t rows_at_once; /* Work has room for the keys of so many. */

	enum qnn_leaf_form form;
	const uint32_t *values; /* With a vector to spare. */
	const struct qnn_tree_weight *lists;
	enum qnn_reduce aggregate; /* Of lists. */
};

/*
 * An unsigned number that sorts as the float does. It serves for a vector of bits as for one. Both
 * zeros share a key, and 0 and UINT32_MAX stay free to stand for NaN.
 */
#define QNN_FLOAT_KEY(bits) \
	(((((bits)&INT32_MAX) ^ -((bits) >> 31)) + ((bits) >> 31)) ^ 0x80000000u)

/* A row has each key twice: first with NaN as the lowest value, then with NaN as the highest. */
static inline size_t
qnn_walk_keys_per_row(const struct qnn_walk *walk)
{
	return 2 * (size_t)walk->nb_features;
}

/* What a sweep across samples has found: a byte for each row, in slots that are a pitch apart. */
struct qnn_swept {
	const uint8_t *slots; /* NULL to walk from the roots. */
	size_t pitch;
};

struct qnn_walk_kernels {
	/* Runs the first groves. With lists, the block's sums are doubles. */
	void (*walk)(const struct qnn_walk *walk, uint32_t nb_groves, struct qnn_swept swept,
		     const struct qnn_tree_block *block);
};

SIMD_DECLARE_TABLE(qnn_walk_kernels);

#endif /* QNN_KERNELS_TREES_WALK_H */
