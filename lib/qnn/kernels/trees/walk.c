/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Tree ensembles. Features become integer keys and leaves are summed in vectors. The walk itself is
 * scalar and branch-free, several trees abreast: four plain loads a step beat a vector gather.
 */

#include "kernels/across.h"
#include "kernels/trees/trees.h"

/* Past this depth most walks have ended, so it pays to look whether all have. */
#define BLIND_DEPTH 10
#define STEPS_BETWEEN_LOOKS 3

/* Writes all keys with NaN as the lowest, then all again with NaN as the highest. */
VEC_INLINE void
make_keys(const float *in, uint32_t *keys, size_t nb_features)
{
	for (int nan_is_high = 0; nan_is_high < 2; nan_is_high++, keys += nb_features) {
		for (size_t at = 0; at < nb_features; at += VEC_LANES) {
			vec_u32 bits = (vec_u32)vec_i32_load(in + at);
			vec_i32 is_nan =
				(vec_i32)(bits & INT32_MAX) > (vec_i32)vec_f32_splat(INFINITY);

			vec_i32_store(keys + at, vec_i32_select(is_nan, vec_i32_splat(-nan_is_high),
								(vec_i32)QNN_FLOAT_KEY(bits)));
		}
	}
}

VEC_INLINE void
descend(const uint32_t *cells, const uint32_t *keys, size_t at[QNN_GROVE_SIZE], uint32_t steps)
{
	for (; steps > 0; steps--) {
		VEC_UNROLL
		for (int tree = 0; tree < QNN_GROVE_SIZE; tree++) {
			const uint32_t *cell = cells + at[tree];

			at[tree] = cell[QNN_CELL_LEFT] +
				   (cell[QNN_CELL_THRESHOLD] < keys[cell[QNN_CELL_KEY]]);
		}
	}
}

/* Writes where the values of each tree's leaf start. */
static __attribute__((noinline)) void
walk(const struct qnn_grove *grove, const uint32_t *cells, const uint32_t *keys, uint32_t *leaves)
{
	uint32_t steps = QNN_MIN(grove->depth, BLIND_DEPTH), thresholds;
	size_t at[QNN_GROVE_SIZE];

	VEC_UNROLL
	for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
		at[tree] = grove->root[tree];
	do {
		descend(cells, keys, at, steps);
		if (grove->depth <= BLIND_DEPTH)
			break;
		steps = STEPS_BETWEEN_LOOKS;
		thresholds = UINT32_MAX;
		VEC_UNROLL
		for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
			thresholds &= cells[at[tree] + QNN_CELL_THRESHOLD];
	} while (thresholds != UINT32_MAX);

	/* Volatile keeps these out of a vector, which the next step would take apart. */
	VEC_UNROLL
	for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
		((volatile uint32_t *)leaves)[tree] = cells[at[tree] + QNN_CELL_VALUES];
}

/* Adds one vector of targets to each row's totals, in the order of the trees as frameworks do. */
VEC_INLINE void
add_leaves(enum qnn_reduce aggregate, const struct qnn_trees *trees, const struct qnn_grove *grove,
	   int32_t target, const uint32_t *leaves, float *totals, size_t nb_rows)
{
	const size_t pitch = QNN_ROUND_UP(trees->nb_targets, VEC_LANES);
	const float *values[QNN_GROVE_SIZE];
	vec_i32 has_target[QNN_GROVE_SIZE];

	VEC_UNROLL
	for (int tree = 0; tree < QNN_GROVE_SIZE; tree++) {
		int32_t skipped = target - (int32_t)grove->tree_first_target[tree];
		int32_t count =
			(int32_t)(grove->tree_end_target[tree] - grove->tree_first_target[tree]);

		has_target[tree] = (vec_u32)(vec_i32_lane_index() + skipped) < (uint32_t)count;
		values[tree] =
			trees->values + (skipped > -VEC_LANES && skipped < count ? skipped : 0);
	}
	for (totals += target; nb_rows > 0; nb_rows--, totals += pitch, leaves += QNN_GROVE_SIZE) {
		vec_f32 total = vec_f32_load(totals);

		VEC_UNROLL
		for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
			total = combine_f32(
				aggregate, total,
				vec_f32_select(has_target[tree],
					       vec_f32_load(values[tree] + leaves[tree]),
					       identity_f32(aggregate)));
		vec_f32_store(totals, total);
	}
}

VEC_INLINE void
run_trees(enum qnn_reduce aggregate, const struct qnn_trees *trees, const float *in, float *out,
	  size_t nb_rows, void *work)
{
	const size_t nb_features = trees->nb_features, nb_targets = trees->nb_targets;
	const size_t pitch = QNN_ROUND_UP(nb_targets, VEC_LANES);
	const vec_f32 untouched = identity_f32(aggregate);
	float *totals = work;
	uint32_t *leaves = (uint32_t *)(totals + nb_rows * pitch);
	uint32_t *keys = leaves + nb_rows * QNN_GROVE_SIZE;

	for (size_t at = 0; at < nb_rows * pitch; at += VEC_LANES)
		vec_f32_store(totals + at, untouched);
	for (size_t row = 0; row < nb_rows; row++)
		make_keys(in + row * nb_features, keys + row * 2 * nb_features, nb_features);

	/* A grove stays in the first-level cache while all rows go through it. */
	for (const struct qnn_grove *grove = trees->groves;
	     grove < trees->groves + trees->nb_groves; grove++) {
		for (size_t row = 0; row < nb_rows; row++)
			walk(grove, trees->cells, keys + row * 2 * nb_features,
			     leaves + row * QNN_GROVE_SIZE);
		for (uint32_t target = grove->first_target / VEC_LANES * VEC_LANES;
		     target < grove->end_target; target += VEC_LANES)
			add_leaves(aggregate, trees, grove, (int32_t)target, leaves, totals,
				   nb_rows);
	}

	for (size_t row = 0; row < nb_rows; row++) {
		for (size_t at = 0; at < nb_targets; at += VEC_LANES) {
			vec_f32 total = vec_f32_load(totals + row * pitch + at);

			vec_f32_store(out + row * nb_targets + at,
				      vec_f32_select(total == untouched, vec_f32_splat(0), total));
		}
	}
}

static void
walk_trees(const struct qnn_trees *params, const float *in, float *out, size_t nb_rows, void *work)
{
	if (params->aggregate == QNN_REDUCE_SUM)
		run_trees(QNN_REDUCE_SUM, params, in, out, nb_rows, work);
	else
		run_trees(params->aggregate, params, in, out, nb_rows, work);
}

const struct qnn_tree_kernels SIMD_NAME(qnn_tree_kernels) = {.walk = walk_trees};
