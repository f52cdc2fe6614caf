/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A crown is the top of a deep tree. For a burst, its few branches cost less to sweep than the
 * levels that they stand for cost to walk. The walk then starts at the exit that the sweep found.
 */

#ifndef QNN_OPS_TREES_CROWN_H
#define QNN_OPS_TREES_CROWN_H

#include "ops/trees/survey.h"

struct qnn_crown {
	uint32_t tree;
	uint32_t height; /* An exit is a node that no walk takes more hops from. */
	uint32_t nb_exits;
	double mean_hops; /* From the exits on. */
	double walk_cost;

	/* From the sweep's plan. */
	uint32_t *exits; /* The nodes, from the left. */
	uint32_t slot;
};

/* The best crown of a tree, given what one branch costs to sweep for one row. */
struct qnn_crown qnn_crown_choose(const struct qnn_survey *survey, uint32_t tree, double test_cost);

#endif /* QNN_OPS_TREES_CROWN_H */
