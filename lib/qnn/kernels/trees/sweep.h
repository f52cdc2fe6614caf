/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Trees in sweeping form: every branch is tested, in vectors of one-byte lanes, so no load waits
 * for another. This beats a walk for trees of up to a few hundred leaves. A sweep has three stages.
 *
 * 1. Each feature is ranked among the thresholds that the trees have for it. The rank is a byte,
 *    called a column, and testing it against the rank of a threshold gives the exact answer.
 *
 * 2. Each tree's leaf is found. Leaves are numbered from the left, and a lane starts at leaf 0,
 *    which stands for the whole tree. The branches then come parents first. A lane that is at the
 *    leftmost leaf below a branch, and goes right there, moves to the leftmost leaf on the right:
 *
 *              a           a: from 0 to 2
 *            /   \         b: from 0 to 1
 *           b     c        c: from 2 to 3
 *          / \   / \
 *         0   1 2   3
 *
 *    An oblivious tree has one test for each level, and each test is a bit of the leaf's number.
 *    The lanes hold either the samples of a burst, or the trees for one sample.
 *
 * 3. The values of the leaves are added up.
 */

#ifndef QNN_KERNELS_TREES_SWEEP_H
#define QNN_KERNELS_TREES_SWEEP_H

#include "kernels/trees/block.h"

#define QNN_SWEEP_MAX_LEAVES 256
#define QNN_SWEEP_MAX_LEVELS 8 /* In one byte. A deeper oblivious tree takes two. */

/*
 * A rank counts the keys that are at most the feature, less 128. The first key is minus infinity,
 * so only NaN has the lowest rank. NaN also pads the keys to whole groups. Where there is more than
 * one group, they follow an index of QNN_SEARCH_GROUP floats: the first key of each later group.
 */
#define QNN_SEARCH_GROUP 16
#define QNN_SEARCH_MAX_KEYS 255

/* The first number is the length of the index that is in use, and the last that of a group. */
enum qnn_search_shape {
	QNN_SEARCH_8,
	QNN_SEARCH_16,
	QNN_SEARCH_8_BY_8,
	QNN_SEARCH_8_BY_16,
	QNN_SEARCH_16_BY_16,
	QNN_SEARCH_SHAPES
};

struct qnn_search {
	const float *keys;
	uint32_t feature;
};

/*
 * The same search with lanes across rows, as a binary one. The keys of each level are together,
 * starting at index 2^level. Features are fetched in quads: four neighbours at a time.
 */
#define QNN_QUAD 4
#define QNN_MIN_LEVELS 2
#define QNN_LEVELS_SLACK 32

struct qnn_level_search {
	const float *keys;
	uint32_t column;
	uint32_t quad; /* Its first feature. */
	uint8_t place; /* Of the feature in the quad. */
	uint8_t nb_levels;
};

/* The sign bit stays clear, so that a set bit tests as above 0. */
#define QNN_SETS_PER_COLUMN 7

/* For the branches that test one feature against sets: each gets a bit of a column. */
struct qnn_set_search {
	const float *keys;
	const int8_t
		*columns; /* Those for a feature that is at least n keys start at n * nb_columns. */
	uint32_t feature;
	uint32_t nb_keys;
	uint32_t nb_columns;
};

/* The columns are those of the searches, in order, and then those of the sets. */
struct qnn_ranking {
	const struct qnn_search *searches;	       /* Sorted by shape. */
	const struct qnn_level_search *level_searches; /* The same, sorted by feature. */
	const struct qnn_set_search *sets;
	uint32_t nb_searches[QNN_SEARCH_SHAPES];
	uint32_t nb_level_searches;
	uint32_t nb_sets;
	uint32_t nb_columns;
};

/*
 * A branch goes right if ((column - wrap) & mask) > threshold, in signed bytes. A wrap of 1 turns
 * NaN's rank from the lowest into the highest, and a mask picks the bit of a set.
 */
struct qnn_column_lens {
	uint32_t column;
	uint8_t wrap, mask;
};

/* Trees that are swept together. Each fills one slot with the number of its leaf. */
struct qnn_sweep_group {
	uint32_t first_slot, nb_slots;
	uint32_t nb_strokes;
	bool is_oblivious;
};

/* With lanes across samples, so many trees go abreast to hide the latency of a stroke. */
#define QNN_SWEEP_ABREAST 4

/* A branch for lanes across samples. Each byte stands four times, as words broadcast for free. */
struct qnn_sweep_stroke {
	uint32_t offset; /* In work, of the column or of the lens of it. */
	uint32_t threshold, from, to;
};

/*
 * With lanes across trees, a group has one vector of trees or two, and a stroke has these vectors
 * for each. Oblivious trees have none from QNN_STROKE_FROM on.
 */
#define QNN_SWEEP_MAX_VECTORS 2

enum qnn_stroke_part {
	QNN_STROKE_COLUMN,
	QNN_STROKE_THRESHOLD, /* The lens's wrap is added, so only a row with NaN applies that. */
	QNN_STROKE_FROM,
	QNN_STROKE_TO,
	QNN_STROKE_PARTS
};

/* The lenses lie apart, since a row without NaN needs them only for sets. */
enum qnn_lens_part {
	QNN_LENS_WRAP,
	QNN_LENS_MASK,
	QNN_LENS_PARTS
};

/*
 * A lookup in up to 128 bytes takes them in chunks of 16. Each chunk is XORed with the one before
 * it, and so the XOR of what an index picks from its own chunk and all earlier ones is its byte.
 */
#define QNN_CHUNK_SIZE 16
#define QNN_MAX_CHUNKS 8

/* One tree's part in the sums. The number of its leaf has its high byte in a slot of its own. */
struct qnn_term {
	uint32_t slot, high_slot;
	uint32_t values; /* Where they start: [leaf][target]. */
};

/* Terms for the same targets. */
struct qnn_term_run {
	const struct qnn_term *terms;
	uint32_t nb_terms;
	uint32_t first_target, nb_targets;
	bool has_high_bytes;
};

/* The sums of 16 bits that add bytes up cannot overflow within so many terms. */
#define QNN_MAX_LOOKUPS 256

/* Terms for one target whose values are looked up in vectors, one byte of the four at a time. */
struct qnn_lookup_run {
	const uint8_t *tables; /* [term][chunk][byte of a value][QNN_CHUNK_SIZE] */
	const struct qnn_lookup {
		uint32_t slot, nb_chunks;
	} * terms;
	uint32_t nb_terms;
	uint32_t target;
};

/*
 * Work holds the columns, their lenses and the slots. Each is a byte for each of block_rows rows if
 * the lanes are across samples, and otherwise one byte.
 */
struct qnn_sweep {
	struct qnn_ranking ranking;
	size_t slots_offset;

	const struct qnn_sweep_group *groups;
	uint32_t nb_groups;
	const void *strokes;
	const int8_t *stroke_lenses;	      /* Only across trees. */
	const struct qnn_column_lens *lenses; /* Only across samples. */
	uint32_t nb_lenses;

	const uint32_t *values; /* With a vector to spare. */
	const struct qnn_term_run *runs;
	uint32_t nb_runs;
	const struct qnn_lookup_run *lookups; /* Only across samples. */
	uint32_t nb_lookups;
};

struct qnn_sweep_kernels {
	uint32_t lanes;
	uint32_t block_rows; /* The most that across_samples() takes. */
	uint32_t rank_rows;  /* It ranks so many at a time. */
	bool picks_fast;     /* Otherwise lookups, and lanes across trees, are slow. */

	void (*across_samples)(const struct qnn_sweep *sweep, const struct qnn_tree_block *block);
	/* For up to QNN_MAX_CHUNKS chunks of columns. */
	void (*across_trees)(const struct qnn_sweep *sweep, const struct qnn_tree_block *block);
};

SIMD_DECLARE_TABLE(qnn_sweep_kernels);

#endif /* QNN_KERNELS_TREES_SWEEP_H */
