/* SPDX-License-Identifier: BSD-3-Clause */

/* What the planner finds out about a forest before it picks and packs an algorithm. */

#ifndef QNN_OPS_TREES_SURVEY_H
#define QNN_OPS_TREES_SURVEY_H

#include "graph/forest.h"
#include "ops/builder.h"

/* Of the tree below a node. A shared node counts once for each way that leads to it. */
struct qnn_subtree {
	uint32_t tree;	    /* Counted from 1; 0 for a node that no root reaches. */
	uint32_t nb_leaves; /* Saturates. */
	float mean_hops;    /* Of a walk, over the leaves. */
	uint16_t max_hops;
	uint8_t nb_levels; /* 0 unless it is an oblivious tree, which has one test for each level.
			    */
};

struct qnn_tree {
	uint32_t root;
	uint32_t nb_nodes;
	uint32_t first_target, nb_targets; /* The run that covers all of its weights. */
};

/* What the kernels add up for a target, and how that gives its result. */
enum qnn_sum_form {
	QNN_SUM_DOUBLE,	 /* The result itself. Leaves keep their lists of weights. */
	QNN_SUM_INTEGER, /* base + unit * sum */
	QNN_SUM_FLOAT, /* base + sum. No target has a second tree, so a float's bits add up too. */
};

struct qnn_survey {
	struct qnn_builder *builder;
	const struct qnn_forest *forest;
	uint32_t nb_features;
	struct qnn_subtree *subtrees; /* By node. */
	struct qnn_tree *trees;

	/* Unless the sums are doubles, the bases take up the trees that are a single leaf. */
	enum qnn_sum_form form;
	double *bases, *units; /* By target, in the model's memory. */
	double *row;	       /* Room for a value of each target. */
};

/* Fills in all but the first three fields. Returns false if the graph has failed. */
bool qnn_survey_forest(struct qnn_survey *survey);

/* Writes a leaf's integer for each of its tree's targets. */
void qnn_survey_leaf_values(const struct qnn_survey *survey, uint32_t leaf, uint32_t *values);

/* The hops that a walk needs for a branch's test, as a search among its bounds. */
static inline uint32_t
qnn_branch_hops(const struct qnn_tree_node *branch)
{
	return 64 - __builtin_clzll(2 * QNN_DIV_UP((uint64_t)branch->nb_turns, 2) + 1);
}

#endif /* QNN_OPS_TREES_SURVEY_H */
