/* SPDX-License-Identifier: BSD-3-Clause */

/* Plans the first stage of a sweep, which turns features into columns of one byte. */

#ifndef QNN_OPS_TREES_RANKS_H
#define QNN_OPS_TREES_RANKS_H

#include "kernels/trees/sweep.h"
#include "ops/trees/survey.h"

/* One step of a sweep. */
struct qnn_sweep_test {
	const struct qnn_tree_node *branch;
	struct qnn_column_view view;
	int8_t threshold;
	uint8_t from, to;
};

/*
 * Gives each test its view and threshold, and fills in the ranking. Returns the cycles that ranking
 * a row takes, or infinity if the tables of the sets would be out of all proportion.
 */
double qnn_rank_tests(const struct qnn_survey *survey, struct qnn_sweep_test *tests, size_t count,
		      struct qnn_ranking *ranking);

#endif /* QNN_OPS_TREES_RANKS_H */
