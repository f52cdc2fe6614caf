/* SPDX-License-Identifier: BSD-3-Clause */

/* Plans the sweep of some of a forest's trees. Costs are rough counts of cycles. */

#ifndef QNN_OPS_TREES_SWEEP_H
#define QNN_OPS_TREES_SWEEP_H

#include "ops/trees/crown.h"
#include "ops/trees/ranks.h"

/* The strokes that fill one slot: those of a tree, or of half the levels of a deep oblivious one.
 */
struct qnn_sweep_slot {
	struct qnn_sweep_test *tests;
	uint32_t nb_tests;
	bool is_oblivious;
	uint32_t *number; /* Where its tree wants to learn which slot this is. */
};

struct qnn_sweep_member {
	const struct qnn_tree *tree;
	uint32_t nb_leaves;
	struct qnn_term term;
};

/* What the two ways to sweep share. */
struct qnn_sweep_plan {
	const struct qnn_survey *survey;
	const struct qnn_sweep_kernels *kernels;
	struct qnn_sweep_member *members;
	uint32_t nb_members;
	struct qnn_sweep_slot *slots; /* The oblivious ones first, and each kind by length. */
	uint32_t nb_slots;
	const uint32_t *values; /* Of all members, with a vector to spare. */
	size_t nb_values;
	struct qnn_ranking ranking;
	struct qnn_rank_costs rank_costs;
};

/* For one row of a usual burst. Infinite if the tree cannot be swept. */
double qnn_sweep_tree_cost(const struct qnn_sweep_plan *plan, uint32_t tree);

/* The same for one branch that is not oblivious. */
double qnn_sweep_test_cost(const struct qnn_sweep_plan *plan);

/* Fills in a plan whose first two fields are set, and the exits and slots of the crowns. */
void qnn_sweep_prepare(struct qnn_sweep_plan *plan, const uint32_t *trees, uint32_t count,
		       struct qnn_crown *crowns, uint32_t nb_crowns);

/* For a block of that many rows. */
double qnn_sweep_samples_cost(const struct qnn_sweep_plan *plan, uint32_t nb_rows);
double qnn_sweep_trees_cost(const struct qnn_sweep_plan *plan, uint32_t nb_rows);

/* These return the bytes of work that the sweep needs. */
size_t qnn_sweep_pack_across_samples(const struct qnn_sweep_plan *plan, struct qnn_sweep *sweep);
size_t qnn_sweep_pack_across_trees(const struct qnn_sweep_plan *plan, struct qnn_sweep *sweep);

/* sweep_values.c: the cost of adding one tree's values for a block, and the terms of a sweep. */
double qnn_sweep_sum_cost(const struct qnn_sweep_plan *plan, const struct qnn_sweep_member *member,
			  bool may_look_up, uint32_t nb_rows);
void qnn_sweep_pack_terms(const struct qnn_sweep_plan *plan, bool may_look_up,
			  struct qnn_sweep *sweep);

#endif /* QNN_OPS_TREES_SWEEP_H */
