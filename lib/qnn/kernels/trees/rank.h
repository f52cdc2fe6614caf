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

/* Counts the keys that are at most each row's feature, and adds a bias. */
VEC_INLINE void
count_keys(int length, const float *restrict keys, const void *const *restrict rows, size_t feature,
	   size_t nb_rows, int8_t *restrict counts, int bias)
{
#pragma GCC unroll 8
	for (size_t row = 0; row < nb_rows; row++)
		counts[row] =
			(int8_t)(vec_count_at_most(keys, length, load_feature(rows[row], feature)) +
				 bias);
}

/* Turns the number of each row's group into its rank. */
VEC_INLINE void
count_in_groups(int length, const float *restrict keys, const void *const *restrict rows,
		size_t feature, size_t nb_rows, int8_t *restrict counts)
{
#pragma GCC unroll 8
	for (size_t row = 0; row < nb_rows; row++) {
		size_t first = (size_t)(uint8_t)counts[row] * length;

		counts[row] = (int8_t)(first + INT8_MIN +
				       vec_count_at_most(keys + first, length,
							 load_feature(rows[row], feature)));
	}
}

/* All searches take their first step before any takes its second, so that none waits for long. */
VEC_INLINE const struct qnn_search *
run_searches(int index_length, int group_length, const struct qnn_search *searches, size_t count,
	     struct rank_job *job)
{
	for (size_t i = 0; i < count; i++)
		count_keys(index_length > 0 ? index_length : group_length, searches[i].keys,
			   job->rows, searches[i].feature, job->nb_rows,
			   job->columns + i * job->pitch, index_length > 0 ? 0 : INT8_MIN);
	for (size_t i = 0; i < count && index_length > 0; i++)
		count_in_groups(group_length, searches[i].keys + QNN_SEARCH_GROUP, job->rows,
				searches[i].feature, job->nb_rows, job->columns + i * job->pitch);
	job->columns += count * job->pitch;
	return searches + count;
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
