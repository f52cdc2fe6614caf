/* SPDX-License-Identifier: BSD-3-Clause */

/* The first stage of a sweep: from features to columns. */

#ifndef QNN_KERNELS_TREES_RANK_H
#define QNN_KERNELS_TREES_RANK_H

#include "kernels/trees/sweep.h"
#include "vec_bytes.h"

/* The rows to rank. One column's bytes are consecutive, and the next column starts pitch later. */
struct rank_job {
	const void *const *rows;
	size_t nb_rows;
	int8_t *columns;
	size_t pitch;
};

VEC_INLINE float
load_feature(const void *row, size_t feature)
{
	float x;

	memcpy(&x, (const char *)row + feature * sizeof(x), sizeof(x));
	return x;
}

VEC_INLINE const struct qnn_search *
run_searches(int index_length, int group_length, const struct qnn_search *search, size_t count,
	     struct rank_job *job)
{
	for (; count > 0; count--, search++, job->columns += job->pitch) {
		const float *keys = search->keys + (index_length > 0 ? QNN_SEARCH_GROUP : 0);
		const size_t feature = search->feature;
		/* In a copy, as the compiler must fear that a store of a byte changes the original.
		 */
		float first_keys[QNN_SEARCH_GROUP];

		memcpy(first_keys, search->keys,
		       (index_length > 0 ? index_length : group_length) * sizeof(float));
#pragma GCC unroll 4
		for (size_t row = 0; row < job->nb_rows; row++) {
			float x = load_feature(job->rows[row], feature);
			size_t rank = vec_count_at_most(
				first_keys, index_length > 0 ? index_length : group_length, x);

			if (index_length > 0) {
				rank *= group_length;
				rank += vec_count_at_most(keys + rank, group_length, x);
			}
			job->columns[row] = (int8_t)(rank + INT8_MIN);
		}
	}
	return search;
}

VEC_INLINE void
run_set_search(struct qnn_set_search set, struct rank_job *job)
{
	for (size_t row = 0; row < job->nb_rows; row++) {
		float x = load_feature(job->rows[row], set.feature);
		size_t rank = 0;

		for (size_t left = set.nb_keys; left > 1; left -= left / 2)
			rank += left / 2 & -(size_t)(set.keys[rank + left / 2] <= x);
		rank += set.keys[rank] <= x;

		const int8_t *bytes = set.columns + rank * set.nb_columns;

#pragma GCC unroll 4
		for (size_t column = 0; column < set.nb_columns; column++)
			job->columns[column * job->pitch + row] = bytes[column];
	}
	job->columns += set.nb_columns * job->pitch;
}

VEC_INLINE void
rank_rows(const struct qnn_ranking *ranking, struct rank_job job)
{
	const struct qnn_search *search = ranking->searches;
	const uint32_t *counts = ranking->nb_searches;

	search = run_searches(0, 8, search, counts[QNN_SEARCH_8], &job);
	search = run_searches(0, 16, search, counts[QNN_SEARCH_16], &job);
	search = run_searches(8, 8, search, counts[QNN_SEARCH_8_BY_8], &job);
	search = run_searches(8, 16, search, counts[QNN_SEARCH_8_BY_16], &job);
	run_searches(16, 16, search, counts[QNN_SEARCH_16_BY_16], &job);
	for (uint32_t i = 0; i < ranking->nb_sets; i++)
		run_set_search(ranking->sets[i], &job);
}

#endif /* QNN_KERNELS_TREES_RANK_H */
