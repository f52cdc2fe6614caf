/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Walks trees from their roots. Features become integer keys in vectors. The walk itself is scalar
 * and branch-free, several trees abreast: four plain loads a hop beat a vector gather.
 */

#include "kernels/trees/walk.h"

#include <math.h>

#include "vec.h"

#define HOPS_BETWEEN_LOOKS 3

VEC_INLINE void
store_keys(uint32_t *keys, vec_i32 features, int32_t key_of_nan)
{
	vec_u32 bits = (vec_u32)features;
	vec_i32 is_nan = (features & INT32_MAX) > (vec_i32)vec_f32_splat(INFINITY);

	vec_i32_store(keys, vec_i32_select(is_nan, vec_i32_splat(key_of_nan),
					   (vec_i32)QNN_FLOAT_KEY(bits)));
}

static void
make_keys(const struct qnn_walk *walk, const char *row, uint32_t *keys)
{
	const size_t count = walk->nb_features, whole = count / VEC_LANES * VEC_LANES;
	const size_t size = sizeof(float);

	if (walk->features != NULL) {
		/* Gathered where they are not yet in the way: in the room of the next row. */
		uint32_t *gathered = keys + 2 * count + VEC_LANES;

		for (size_t i = 0; i < count; i++)
			memcpy(&gathered[i], row + walk->features[i] * size, size);
		row = (const char *)gathered;
	}

	vec_i32 rest = (vec_i32)vec_i8_load_partial(row + whole * size, (count - whole) * size);

	for (int32_t key_of_nan = 0; key_of_nan >= -1; key_of_nan--, keys += count) {
		for (size_t at = 0; at < whole; at += VEC_LANES)
			store_keys(keys + at, vec_i32_load(row + at * size), key_of_nan);
		store_keys(keys + whole, rest, key_of_nan);
	}
}

VEC_INLINE void
descend(const uint32_t *entries, const uint32_t *keys, size_t at[QNN_GROVE_SIZE], uint32_t hops)
{
	for (; hops > 0; hops--) {
		VEC_UNROLL
		for (int tree = 0; tree < QNN_GROVE_SIZE; tree++) {
			const uint32_t *entry = entries + at[tree];

			at[tree] = entry[QNN_ENTRY_LEFT] +
				   (entry[QNN_ENTRY_THRESHOLD] < keys[entry[QNN_ENTRY_KEY]]);
		}
	}
}

/* Writes what each tree's leaf holds. */
static __attribute__((noinline)) void
find_leaves(const struct qnn_walk *walk, const struct qnn_grove *grove, const uint32_t *keys,
	    struct qnn_swept swept, uint32_t *leaves)
{
	const struct qnn_grove_hops *limits =
		swept.slots != NULL ? &grove->from_exit : &grove->from_root;
	const uint32_t *entries = walk->entries;
	uint32_t hops = limits->blind, thresholds;
	size_t at[QNN_GROVE_SIZE];

	VEC_UNROLL
	for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
		at[tree] = swept.slots == NULL ?
				   grove->root[tree] :
				   (walk->exits +
				    grove->first_exit[tree])[swept.slots[grove->slot[tree] *
									 swept.pitch]];
	do {
		descend(entries, keys, at, hops);
		if (limits->blind == limits->most)
			break;
		hops = HOPS_BETWEEN_LOOKS;
		thresholds = UINT32_MAX;
		VEC_UNROLL
		for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
			thresholds &= entries[at[tree] + QNN_ENTRY_THRESHOLD];
	} while (thresholds != UINT32_MAX);

	/* Volatile keeps these out of a vector, which the caller would take apart. */
	VEC_UNROLL
	for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
		((volatile uint32_t *)leaves)[tree] = entries[at[tree] + QNN_ENTRY_VALUES];
}

/* Adds the rows of some leaves, all for the same targets. */
VEC_INLINE void
add_rows(uint32_t *sums, const uint32_t *values, const uint32_t *leaves, int nb_leaves,
	 int32_t count)
{
	for (int32_t at = 0; at < count; at += VEC_LANES) {
		vec_i32 sum = {0};

		VEC_UNROLL
		for (int i = 0; i < nb_leaves; i++)
			sum = vec_i32_add(sum, vec_i32_load(values + leaves[i] + at));
		vec_i32_store(sums + at, vec_i32_add(vec_i32_load(sums + at),
						     sum & (vec_i32_lane_index() < count - at)));
	}
}

VEC_INLINE void
add_list(double *sums, const struct qnn_tree_weight *list, enum qnn_reduce aggregate)
{
	for (; list->target != QNN_END_OF_LIST; list++)
		sums[list->target] = qnn_forest_combine(aggregate, sums[list->target], list->value);
}

VEC_INLINE void
add_leaves(const struct qnn_walk *walk, const struct qnn_grove *grove, const uint32_t *leaves,
	   uint32_t *sums)
{
	if (walk->form == QNN_LEAF_LIST) {
		for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
			add_list((double *)sums, walk->lists + leaves[tree], walk->aggregate);
	} else if (walk->form == QNN_LEAF_ROW && grove->has_same_targets) {
		add_rows(sums + grove->first_target[0], walk->values, leaves, QNN_GROVE_SIZE,
			 (int32_t)grove->nb_targets[0]);
	} else if (walk->form == QNN_LEAF_ROW) {
		for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
			add_rows(sums + grove->first_target[tree], walk->values, leaves + tree, 1,
				 (int32_t)grove->nb_targets[tree]);
	} else if (!grove->has_same_targets) {
		VEC_UNROLL
		for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
			sums[grove->first_target[tree]] += leaves[tree];
	} else {
		uint32_t sum = 0;

		/* One by one, as a vector load would wait for all the stores before it. */
		VEC_UNROLL
		for (int tree = 0; tree < QNN_GROVE_SIZE; tree++)
			sum += ((const volatile uint32_t *)leaves)[tree];
		sums[grove->first_target[0]] += sum;
	}
}

/* A grove stays in the first-level cache while all rows go through it. */
static void
walk_block(const struct qnn_walk *walk, uint32_t nb_groves, struct qnn_swept swept,
	   const struct qnn_tree_block *block)
{
	const size_t keys_per_row = qnn_walk_keys_per_row(walk);
	uint32_t *keys = block->work, leaves[QNN_GROVE_SIZE];

	for (size_t first = 0; first < block->nb_rows; first += walk->rows_at_once) {
		const size_t end = QNN_MIN(first + walk->rows_at_once, block->nb_rows);

		for (size_t row = first; row < end; row++)
			make_keys(walk, block->rows[row], keys + (row - first) * keys_per_row);
		for (const struct qnn_grove *grove = walk->groves; grove < walk->groves + nb_groves;
		     grove++) {
			for (size_t row = first; row < end; row++) {
				struct qnn_swept own = {swept.slots != NULL ? swept.slots + row :
									      NULL,
							swept.pitch};

				find_leaves(walk, grove, keys + (row - first) * keys_per_row, own,
					    leaves);
				add_leaves(walk, grove, leaves, block->sums + row * block->pitch);
			}
		}
	}
}

const struct qnn_walk_kernels SIMD_NAME(qnn_walk_kernels) = {.walk = walk_block};
