/* SPDX-License-Identifier: BSD-3-Clause */

/* The first stage of a sweep: from features to columns. */

#ifndef QNN_KERNELS_TREES_RANK_H
#define QNN_KERNELS_TREES_RANK_H

#include "kernels/trees/sweep.h"
#include "vec_bytes.h"

/* The rows of a usual burst, in as many vectors as pack into one of bytes. */
#define RANK_VECTORS QNN_MIN(4, 32 / VEC_LANES)
#define RANK_ROWS ((size_t)RANK_VECTORS * VEC_LANES)
/* So many levels are quicker to compare all at once than to search. */
#define COMPARED_LEVELS 3

VEC_INLINE float
load_feature(const void *row, size_t feature)
{
	float x;

	memcpy(&x, (const char *)row + feature * sizeof(x), sizeof(x));
	return x;
}

/* One column's bytes are consecutive, and the next column starts a pitch later. */
VEC_INLINE void
rank_sets(const struct qnn_ranking *ranking, const void *const *rows, size_t nb_rows,
	  int8_t *columns, size_t pitch)
{
	columns += ranking->nb_level_searches * pitch;
	for (uint32_t i = 0; i < ranking->nb_sets; i++) {
		const struct qnn_set_search set = ranking->sets[i];

		for (size_t row = 0; row < nb_rows; row++) {
			float x = load_feature(rows[row], set.feature);
			size_t rank = 0;

			for (size_t left = set.nb_keys; left > 1; left -= left / 2)
				rank += left / 2 & -(size_t)(set.keys[rank + left / 2] <= x);
			rank += set.keys[rank] <= x;

			const int8_t *bytes = set.columns + rank * set.nb_columns;

#pragma GCC unroll 4
			for (size_t column = 0; column < set.nb_columns; column++)
				columns[column * pitch + row] = bytes[column];
		}
		columns += set.nb_columns * pitch;
	}
}

/* All searches take their first step before any takes its second, so that none waits for long. */
VEC_INLINE size_t
search_groups(int index_length, int group_length, const struct qnn_search *searches, size_t first,
	      size_t count, const void *row, int8_t *columns)
{
	for (size_t i = first; i < first + count; i++) {
		float x = load_feature(row, searches[i].feature);

		columns[i] = (int8_t)(index_length > 0 ?
					      vec_count_at_most(searches[i].keys, index_length, x) :
					      vec_count_at_most(searches[i].keys, group_length, x) +
						      INT8_MIN);
	}
	for (size_t i = first; i < first + count && index_length > 0; i++) {
		size_t start = (size_t)(uint8_t)columns[i] * group_length;

		columns[i] = (int8_t)(start + INT8_MIN +
				      vec_count_at_most(searches[i].keys + QNN_SEARCH_GROUP + start,
							group_length,
							load_feature(row, searches[i].feature)));
	}
	return first + count;
}

/* With lanes across a feature's keys. */
VEC_INLINE void
rank_row(const struct qnn_ranking *ranking, const void *row, int8_t *columns)
{
	const struct qnn_search *searches = ranking->searches;
	const uint32_t *counts = ranking->nb_searches;
	size_t done = search_groups(0, 8, searches, 0, counts[QNN_SEARCH_8], row, columns);

	done = search_groups(0, 16, searches, done, counts[QNN_SEARCH_16], row, columns);
	done = search_groups(8, 8, searches, done, counts[QNN_SEARCH_8_BY_8], row, columns);
	done = search_groups(8, 16, searches, done, counts[QNN_SEARCH_8_BY_16], row, columns);
	search_groups(16, 16, searches, done, counts[QNN_SEARCH_16_BY_16], row, columns);
	rank_sets(ranking, &row, 1, columns, 1);
}

/* A comparison gives -1 where it holds. */
VEC_INLINE void
search_levels(size_t nb_levels, const float *keys, const vec_f32 x[RANK_VECTORS], int8_t *column)
{
	vec_i32 ranks[4] = {0};

	VEC_UNROLL
	for (size_t key = 1; key < 1U << QNN_MIN(nb_levels, COMPARED_LEVELS); key++) {
		VEC_UNROLL
		for (size_t v = 0; v < RANK_VECTORS; v++)
			ranks[v] -= vec_f32_splat(keys[key]) <= x[v];
	}
	VEC_UNROLL
	for (size_t level = COMPARED_LEVELS; level < nb_levels; level++) {
		const size_t size = (size_t)1 << level;

		VEC_UNROLL
		for (size_t v = 0; v < RANK_VECTORS; v++)
			ranks[v] +=
				ranks[v] - (vec_f32_look_up(keys + size, size, ranks[v]) <= x[v]);
	}
	vec_i8_store_part(column,
			  (vec_i8)vec_u8_pack(ranks[0], ranks[1], ranks[2], ranks[3]) ^ INT8_MIN, 0,
			  4 / RANK_VECTORS);
}

/* With lanes across RANK_ROWS rows. */
static __attribute__((noinline)) void
rank_rows(const struct qnn_ranking *ranking, const void *const *rows, int8_t *columns, size_t pitch)
{
	vec_f32 quad[QNN_QUAD][RANK_VECTORS];
	uint32_t fetched = UINT32_MAX;

	for (uint32_t i = 0; i < ranking->nb_level_searches; i++) {
		const struct qnn_level_search search = ranking->level_searches[i];
		const vec_f32 *x = quad[search.place];
		int8_t *column = columns + search.column * pitch;

		for (size_t v = 0; v < RANK_VECTORS && search.quad != fetched; v++) {
			vec_f32 features[QNN_QUAD];

			vec_f32_load_quads(rows + v * VEC_LANES, search.quad * sizeof(float),
					   features);
			VEC_UNROLL
			for (size_t place = 0; place < QNN_QUAD; place++)
				quad[place][v] = features[place];
		}
		fetched = search.quad;
		switch (search.nb_levels) {
		case 2:
			search_levels(2, search.keys, x, column);
			break;
		case 3:
			search_levels(3, search.keys, x, column);
			break;
		case 4:
			search_levels(4, search.keys, x, column);
			break;
		case 5:
			search_levels(5, search.keys, x, column);
			break;
		case 6:
			search_levels(6, search.keys, x, column);
			break;
		case 7:
			search_levels(7, search.keys, x, column);
			break;
		default:
			search_levels(8, search.keys, x, column);
		}
	}
}

#endif /* QNN_KERNELS_TREES_RANK_H */
