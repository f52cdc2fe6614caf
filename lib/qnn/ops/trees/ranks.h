/* SPDX-License-Identifier: BSD-3-Clause */

/* Plans the first stage of a sweep, which turns features into columns of one byte. */

#ifndef QNN_OPS_TREES_RANKS_H
#define QNN_OPS_TREES_RANKS_H

#include "kernels/trees/sweep.h"
#include "ops/trees/survey.h"

/* One stroke of a sweep. */
struct qnn_sweep_test {
	const struct qnn_tree_node *branch;
	struct qnn_column_lens lens;
	int8_t threshold;
	uint8_t from, to;
};

/* Cycles for one row. */
struct qnn_rank_costs {
	double row_alone, row_of_many; /* Of the searches: either one counts. */
	double sets; /* Infinite if their tables would be out of all proportion. */
};

/* Gives each test its lens and threshold, and fills in the ranking. */
struct qnn_rank_costs qnn_rank_tests(const struct qnn_survey *survey, struct qnn_sweep_test *tests,
				     size_t count, struct qnn_ranking *ranking);

#endif /* QNN_OPS_TREES_RANKS_H */
