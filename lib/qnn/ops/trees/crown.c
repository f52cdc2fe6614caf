/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds where to cut a deep tree, by trying one height after another from the root down. */

#include "ops/trees/crown.h"

#include "kernels/trees/sweep.h"
#include "ops/trees/walk.h"

/* Each leaf is taken to be reached as often as any other. Stops once there are too many exits. */
static void
count_exits(const struct qnn_survey *survey, uint32_t index, struct qnn_crown *crown)
{
	const struct qnn_subtree *below = &survey->subtrees[index];
	const struct qnn_subtree *whole = &survey->subtrees[survey->trees[crown->tree].root];

	if (below->max_hops <= crown->height) {
		crown->nb_exits++;
		crown->mean_hops += (double)below->mean_hops * below->nb_leaves / whole->nb_leaves;
	} else if (crown->nb_exits <= QNN_SWEEP_MAX_LEAVES) {
		count_exits(survey, survey->forest->nodes[index].left, crown);
		count_exits(survey, survey->forest->nodes[index].right, crown);
	}
}

struct qnn_crown
qnn_crown_choose(const struct qnn_survey *survey, uint32_t tree, double test_cost)
{
	const uint32_t root = survey->trees[tree].root;
	struct qnn_crown best = {0};
	double best_cost = INFINITY;

	for (uint32_t height = survey->subtrees[root].max_hops + 1; height-- > 0;) {
		struct qnn_crown crown = {tree, height, .nb_exits = 0};

		count_exits(survey, root, &crown);
		if (crown.nb_exits > QNN_SWEEP_MAX_LEAVES || crown.nb_exits * test_cost > best_cost)
			break;
		crown.walk_cost = qnn_walk_hops_cost(survey, tree, height, crown.mean_hops);
		if (crown.nb_exits * test_cost + crown.walk_cost < best_cost) {
			best = crown;
			best_cost = crown.nb_exits * test_cost + crown.walk_cost;
		}
	}
	return best;
}
