/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Finds the leaves of trees in sweeping form, with lanes across samples or across trees. A lane
 * that holds no row works on stale bytes, which still lead it to some leaf of its tree.
 */

#include "kernels/trees/sweep.h"

#include "kernels/trees/rank.h"
#include "kernels/trees/sum.h"

/* A usual burst fills the block, and narrow vectors share the loads of a stroke. */
#define BLOCK_ROWS (VEC_BYTES > 32 ? 64 : 32)
#define BLOCK_VECTORS (BLOCK_ROWS / VEC_BYTES)

_Static_assert(BLOCK_ROWS <= QNN_MAX_BLOCK_ROWS, "a block's sums must fit");
_Static_assert(QNN_CHUNK_SIZE == VEC_PICK_SIZE, "one pick must cover a chunk");

VEC_INLINE vec_i8
lens_column(vec_i8 column, vec_i8 wrap, vec_i8 mask)
{
	return (vec_i8)((vec_u8)column - (vec_u8)wrap) & mask;
}

/* A comparison gives -1 where it holds. */
VEC_INLINE vec_i8
append_bit(vec_i8 leaf, vec_i8 x, vec_i8 threshold)
{
	return (vec_i8)((vec_u8)leaf + (vec_u8)leaf - (vec_u8)(x > threshold));
}

VEC_INLINE vec_i8
splat_word(const uint32_t *word)
{
	return (vec_i8)vec_i32_broadcast(word);
}

VEC_INLINE const struct qnn_sweep_stroke *
sweep_samples(bool is_oblivious, const struct qnn_sweep_stroke *stroke, size_t nb_strokes,
	      const int8_t *work, int8_t *slots)
{
	vec_i8 leaves[QNN_SWEEP_ABREAST][BLOCK_VECTORS] = {0};

	for (; nb_strokes > 0; nb_strokes--) {
		VEC_UNROLL
		for (int tree = 0; tree < QNN_SWEEP_ABREAST; tree++, stroke++) {
			VEC_UNROLL
			for (size_t v = 0; v < BLOCK_VECTORS; v++) {
				vec_i8 x = vec_i8_load(work + stroke->offset + v * VEC_BYTES);
				vec_i8 threshold = splat_word(&stroke->threshold);
				vec_i8 *leaf = &leaves[tree][v];

				*leaf = is_oblivious ?
						append_bit(*leaf, x, threshold) :
						vec_i8_move_if_above(
							*leaf, splat_word(&stroke->from),
							splat_word(&stroke->to), x, threshold);
			}
		}
	}
	VEC_UNROLL
	for (int tree = 0; tree < QNN_SWEEP_ABREAST; tree++) {
		VEC_UNROLL
		for (int v = 0; v < BLOCK_VECTORS; v++, slots += VEC_BYTES)
			vec_i8_store(slots, leaves[tree][v]);
	}
	return stroke;
}

static __attribute__((noinline)) void
find_leaves_of_samples(const struct qnn_sweep *sweep, int8_t *work)
{
	const struct qnn_sweep_stroke *stroke = sweep->strokes;
	int8_t *to = work + (size_t)sweep->ranking.nb_columns * BLOCK_ROWS;

	for (uint32_t i = 0; i < sweep->nb_lenses; i++) {
		const struct qnn_column_lens lens = sweep->lenses[i];
		const int8_t *column = work + (size_t)lens.column * BLOCK_ROWS;

		for (size_t at = 0; at < BLOCK_ROWS; at += VEC_BYTES, to += VEC_BYTES)
			vec_i8_store(to, lens_column(vec_i8_load(column + at),
						     vec_i8_splat((int8_t)lens.wrap),
						     vec_i8_splat((int8_t)lens.mask)));
	}
	for (uint32_t i = 0; i < sweep->nb_groups; i++) {
		const struct qnn_sweep_group group = sweep->groups[i];
		int8_t *slots = work + sweep->slots_offset + (size_t)group.first_slot * BLOCK_ROWS;

		stroke = group.is_oblivious ?
				 sweep_samples(true, stroke, group.nb_strokes, work, slots) :
				 sweep_samples(false, stroke, group.nb_strokes, work, slots);
	}
}

/* The part of a job that starts at a row. */
VEC_INLINE struct sum_job
job_from(const struct qnn_sweep *sweep, const struct qnn_tree_block *block, size_t row)
{
	return (struct sum_job){(const uint8_t *)block->work + sweep->slots_offset + row,
				BLOCK_ROWS, block->sums + row * block->pitch, block->pitch};
}

static __attribute__((noinline)) void
sum_samples(const struct qnn_sweep *sweep, const struct qnn_tree_block *block)
{
	for (uint32_t i = 0; i < sweep->nb_runs; i++) {
		for (size_t row = 0; row < block->nb_rows; row += SUM_ROWS) {
			const struct sum_job job = job_from(sweep, block, row);

			sum_run(SUM_ROWS, &sweep->runs[i], sweep->values, &job);
		}
	}
	for (uint32_t i = 0; i < sweep->nb_lookups; i++) {
		for (size_t row = 0; row < block->nb_rows; row += VEC_BYTES) {
			const struct sum_job job = job_from(sweep, block, row);

			sum_lookups(&sweep->lookups[i], &job,
				    QNN_MIN(block->nb_rows - row, VEC_BYTES));
		}
	}
}

static void
across_samples(const struct qnn_sweep *sweep, const struct qnn_tree_block *block)
{
	for (size_t first = 0; first < block->nb_rows; first += RANK_ROWS) {
		const void *const *rows = block->rows + first;
		const void *repeated[RANK_ROWS];

		if (block->nb_rows - first < RANK_ROWS) {
			for (size_t row = 0; row < RANK_ROWS; row++)
				repeated[row] = rows[QNN_MIN(row, block->nb_rows - first - 1)];
			rows = repeated;
		}
		rank_rows(&sweep->ranking, rows, (int8_t *)block->work + first, BLOCK_ROWS);
	}
	rank_sets(&sweep->ranking, block->rows, block->nb_rows, block->work, BLOCK_ROWS);
	find_leaves_of_samples(sweep, block->work);
	sum_samples(sweep, block);
}

/* What is the same for all groups of a row, and the next stroke. */
struct trees_cursor {
	const int8_t *chunks, *stroke, *lens;
};

VEC_INLINE vec_i8
vector_at(const int8_t *vectors, size_t index)
{
	return vec_i8_load(vectors + index * VEC_BYTES);
}

VEC_INLINE vec_i8
look_up_columns(size_t nb_chunks, const int8_t *chunks, vec_i8 column)
{
	vec_i8 x = vec_i8_pick(chunks, column);

	VEC_UNROLL
	for (size_t chunk = 1; chunk < nb_chunks; chunk++) {
		column -= QNN_CHUNK_SIZE;
		x ^= vec_i8_pick(chunks + chunk * QNN_CHUNK_SIZE, column);
	}
	return x;
}

VEC_INLINE void
sweep_trees(bool is_oblivious, bool needs_lenses, size_t nb_chunks, size_t nb_vectors,
	    size_t nb_strokes, struct trees_cursor *at, int8_t *slots)
{
	vec_i8 leaves[QNN_SWEEP_MAX_VECTORS] = {0};

	for (; nb_strokes > 0; nb_strokes--) {
		VEC_UNROLL
		for (size_t v = 0; v < nb_vectors; v++) {
			vec_i8 threshold = vector_at(at->stroke, QNN_STROKE_THRESHOLD);
			vec_i8 x = look_up_columns(nb_chunks, at->chunks,
						   vector_at(at->stroke, QNN_STROKE_COLUMN));

			if (needs_lenses) {
				vec_i8 wrap = vector_at(at->lens, QNN_LENS_WRAP);

				x = lens_column(x, wrap, vector_at(at->lens, QNN_LENS_MASK));
				threshold -= wrap;
				at->lens += (size_t)QNN_LENS_PARTS * VEC_BYTES;
			}
			leaves[v] =
				is_oblivious ?
					append_bit(leaves[v], x, threshold) :
					vec_i8_move_if_above(
						leaves[v], vector_at(at->stroke, QNN_STROKE_FROM),
						vector_at(at->stroke, QNN_STROKE_TO), x, threshold);
			at->stroke += (size_t)(is_oblivious ? QNN_STROKE_FROM : QNN_STROKE_PARTS) *
				      VEC_BYTES;
		}
	}
	VEC_UNROLL
	for (size_t v = 0; v < nb_vectors; v++)
		vec_i8_store(slots + v * VEC_BYTES, leaves[v]);
}

VEC_INLINE void
sweep_groups(bool needs_lenses, size_t nb_chunks, const struct qnn_sweep *sweep,
	     const int8_t *chunks, int8_t *work)
{
	struct trees_cursor at = {chunks, sweep->strokes, sweep->stroke_lenses};

	for (uint32_t i = 0; i < sweep->nb_groups; i++) {
		const struct qnn_sweep_group group = sweep->groups[i];
		int8_t *slots = work + sweep->slots_offset + group.first_slot;

		if (group.is_oblivious && group.nb_slots > VEC_BYTES)
			sweep_trees(true, needs_lenses, nb_chunks, 2, group.nb_strokes, &at, slots);
		else if (group.is_oblivious)
			sweep_trees(true, needs_lenses, nb_chunks, 1, group.nb_strokes, &at, slots);
		else if (group.nb_slots > VEC_BYTES)
			sweep_trees(false, needs_lenses, nb_chunks, 2, group.nb_strokes, &at,
				    slots);
		else
			sweep_trees(false, needs_lenses, nb_chunks, 1, group.nb_strokes, &at,
				    slots);
	}
}

VEC_INLINE void
find_leaves_of_trees(size_t nb_chunks, const struct qnn_sweep *sweep, int8_t *work)
{
	typedef int8_t chunk_bytes __attribute__((vector_size(QNN_CHUNK_SIZE)));
	chunk_bytes chunks[QNN_MAX_CHUNKS], before = {0}, is_nan = {0};
	uint64_t any_nan[2];

	VEC_UNROLL
	for (size_t i = 0; i < nb_chunks; i++) {
		chunk_bytes columns;

		memcpy(&columns, work + i * QNN_CHUNK_SIZE, sizeof(columns));
		chunks[i] = columns ^ before;
		before = columns;
		is_nan |= columns == INT8_MIN;
	}
	memcpy(any_nan, &is_nan, sizeof(any_nan));
	if (sweep->ranking.nb_sets > 0 || (any_nan[0] | any_nan[1]) != 0)
		sweep_groups(true, nb_chunks, sweep, (const int8_t *)chunks, work);
	else
		sweep_groups(false, nb_chunks, sweep, (const int8_t *)chunks, work);
}

static __attribute__((noinline)) void
rank_one_row(const struct qnn_sweep *sweep, const void *row, int8_t *work)
{
	/* Stale bytes behind the columns could look like NaN's rank. */
	memset(work, 0, (size_t)QNN_MAX_CHUNKS * QNN_CHUNK_SIZE);
	rank_row(&sweep->ranking, row, work);
}

static __attribute__((noinline)) void
sum_one_row(const struct qnn_sweep *sweep, const uint8_t *work, uint32_t *sums)
{
	const struct sum_job job = {work + sweep->slots_offset, 1, sums, 0};

	for (uint32_t i = 0; i < sweep->nb_runs; i++)
		sum_run(1, &sweep->runs[i], sweep->values, &job);
}

static void
across_trees(const struct qnn_sweep *sweep, const struct qnn_tree_block *block)
{
	const size_t nb_chunks = QNN_DIV_UP(sweep->ranking.nb_columns, QNN_CHUNK_SIZE);

	for (size_t row = 0; row < block->nb_rows; row++) {
		rank_one_row(sweep, block->rows[row], block->work);
		if (nb_chunks <= 2)
			find_leaves_of_trees(2, sweep, block->work);
		else if (nb_chunks <= 4)
			find_leaves_of_trees(4, sweep, block->work);
		else
			find_leaves_of_trees(QNN_MAX_CHUNKS, sweep, block->work);
		sum_one_row(sweep, block->work, block->sums + row * block->pitch);
	}
}

const struct qnn_sweep_kernels SIMD_NAME(qnn_sweep_kernels) = {
	.lanes = VEC_BYTES,
	.block_rows = BLOCK_ROWS,
	.rank_rows = RANK_ROWS,
	.picks_fast = VEC_PICKS_FAST,
	.across_samples = across_samples,
	.across_trees = across_trees,
};
