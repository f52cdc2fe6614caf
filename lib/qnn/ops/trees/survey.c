/* SPDX-License-Identifier: BSD-3-Clause */

/* Measures a forest's trees, and decides whether integers can hold the values of its leaves. */

#include "ops/trees/survey.h"

#include <math.h>
#include <string.h>

#include "graph/check.h"
#include "kernels/trees/sweep.h"

/* Rows of values may take so many times the room of the file's weights. */
#define MAX_ROW_WASTE 8
/* The error that rounding the leaves is likely to add, as a share of a small result. */
#define MAX_ROUNDING_ERROR 0x1p-17
/* From so many trees on, the leaves of a boosted model are corrections that largely cancel. */
#define MANY_TREES 16

static bool
is_same_test(const struct qnn_forest *forest, const struct qnn_tree_node *a,
	     const struct qnn_tree_node *b)
{
	return a->feature == b->feature && a->threshold == b->threshold &&
	       a->nan_goes_left == b->nan_goes_left && a->nb_turns == b->nb_turns &&
	       (a->nb_turns == 0 ||
		memcmp(forest->turns + a->first_turn, forest->turns + b->first_turn,
		       a->nb_turns * sizeof(float)) == 0);
}

static uint32_t
count_oblivious_levels(const struct qnn_survey *survey, const struct qnn_tree_node *branch)
{
	const struct qnn_tree_node *nodes = survey->forest->nodes;
	const struct qnn_tree_node *left = &nodes[branch->left], *right = &nodes[branch->right];
	uint32_t below = survey->subtrees[branch->left].nb_levels;

	if (below != survey->subtrees[branch->right].nb_levels || below == 2 * QNN_SWEEP_MAX_LEVELS)
		return 0;
	for (uint32_t level = 0; level < below; level++) {
		if (!is_same_test(survey->forest, left, right))
			return 0;
		left = &nodes[left->left];
		right = &nodes[right->left];
	}
	return left->is_leaf && right->is_leaf ? below + 1 : 0;
}

static void
measure_subtrees(struct qnn_survey *survey)
{
	for (uint32_t i = survey->forest->nb_nodes; i-- > 0;) {
		const struct qnn_tree_node *node = &survey->forest->nodes[i];

		if (node->is_leaf) {
			survey->subtrees[i].nb_leaves = 1;
			continue;
		}

		const struct qnn_subtree left = survey->subtrees[node->left];
		const struct qnn_subtree right = survey->subtrees[node->right];
		uint64_t nb_leaves = (uint64_t)left.nb_leaves + right.nb_leaves;
		float left_share = (float)left.nb_leaves / (float)nb_leaves;

		survey->subtrees[i] = (struct qnn_subtree){
			.nb_leaves = QNN_MIN(nb_leaves, UINT32_MAX),
			.mean_hops = (float)qnn_branch_hops(node) + left_share * left.mean_hops +
				     (1 - left_share) * right.mean_hops,
			.max_hops = qnn_branch_hops(node) + QNN_MAX(left.max_hops, right.max_hops),
			.nb_levels = count_oblivious_levels(survey, node),
		};
	}
}

static void
claim(struct qnn_survey *survey, uint32_t node, uint32_t tree)
{
	uint32_t *owner = &survey->subtrees[node].tree;

	if (QNN_SUPPORTED(survey->builder->graph, *owner == 0 || *owner == tree,
			  "two trees share a node"))
		*owner = tree;
}

static void
cover_target(struct qnn_tree *tree, uint32_t target)
{
	uint32_t end = tree->nb_targets > 0 ? tree->first_target + tree->nb_targets : 0;

	tree->first_target = end > 0 ? QNN_MIN(tree->first_target, target) : target;
	tree->nb_targets = QNN_MAX(end, target + 1) - tree->first_target;
}

/* Finds each node's tree, and each tree's targets. Parents come before children. */
static void
find_trees(struct qnn_survey *survey)
{
	const struct qnn_forest *forest = survey->forest;

	for (uint32_t tree = 0; tree < forest->nb_trees; tree++) {
		survey->trees[tree].root = forest->roots[tree];
		claim(survey, forest->roots[tree], tree + 1);
	}
	for (uint32_t i = 0; i < forest->nb_nodes; i++) {
		const struct qnn_tree_node *node = &forest->nodes[i];
		uint32_t tree = survey->subtrees[i].tree;

		if (tree == 0)
			continue;
		survey->trees[tree - 1].nb_nodes++;
		if (!node->is_leaf) {
			claim(survey, node->left, tree);
			claim(survey, node->right, tree);
		} else if (qnn_graph_spend(survey->builder->graph, node->nb_weights)) {
			for (uint32_t w = 0; w < node->nb_weights; w++)
				cover_target(&survey->trees[tree - 1],
					     forest->weights[node->first_weight + w].target);
		}
	}
}

/* NULL unless the node is a leaf of some tree. */
static const struct qnn_tree *
tree_of_leaf(const struct qnn_survey *survey, uint32_t node)
{
	uint32_t tree = survey->subtrees[node].tree;

	return tree != 0 && survey->forest->nodes[node].is_leaf ? &survey->trees[tree - 1] : NULL;
}

static bool
rows_are_dense(const struct qnn_survey *survey)
{
	const struct qnn_forest *forest = survey->forest;
	uint64_t nb_values = 0;

	for (uint32_t i = 0; i < forest->nb_nodes; i++)
		if (tree_of_leaf(survey, i) != NULL)
			nb_values += tree_of_leaf(survey, i)->nb_targets;
	return nb_values <= MAX_ROW_WASTE * ((uint64_t)forest->nb_weights + forest->nb_nodes) &&
	       nb_values < INT32_MAX;
}

/* Fills survey->row with a leaf's real value for each of its tree's targets. */
static void
spread_leaf(const struct qnn_survey *survey, uint32_t index)
{
	const struct qnn_tree_node *leaf = &survey->forest->nodes[index];
	const struct qnn_tree *tree = tree_of_leaf(survey, index);

	memset(survey->row, 0, tree->nb_targets * sizeof(*survey->row));
	for (uint32_t w = 0; w < leaf->nb_weights; w++) {
		struct qnn_tree_weight weight = survey->forest->weights[leaf->first_weight + w];

		survey->row[weight.target - tree->first_target] += weight.value;
	}
}

/* The sizes of the nonzero values that one tree has for one target. */
struct sizes {
	double largest, smallest;
	int64_t sum_of_exponents;
	uint32_t count;
	bool has_negative, has_positive, has_fraction;
};

/* The same over all trees of one target. */
struct totals {
	double largest;
	double reach;	/* No sum is further from 0. */
	double least;	/* The sum of each tree's smallest size. */
	double typical; /* The same, with the geometric mean for a tree of both signs. */
	uint32_t nb_trees;
	bool has_fraction;
};

static void
note_size(struct sizes *sizes, double value)
{
	if (value == 0)
		return;
	sizes->largest = isnan(value) ? INFINITY : fmax(sizes->largest, fabs(value));
	sizes->smallest = sizes->count > 0 ? fmin(sizes->smallest, fabs(value)) : fabs(value);
	sizes->sum_of_exponents += isfinite(value) ? ilogb(value) : 0;
	sizes->count++;
	sizes->has_negative |= value < 0;
	sizes->has_positive |= value > 0;
	sizes->has_fraction |= value != trunc(value);
}

static void
add_sizes(struct totals *totals, const struct sizes *sizes)
{
	if (sizes->count == 0)
		return;
	totals->largest = fmax(totals->largest, sizes->largest);
	totals->reach += sizes->largest;
	totals->least += sizes->smallest;
	totals->typical += sizes->has_negative && sizes->has_positive ?
				   exp2((double)sizes->sum_of_exponents / sizes->count) :
				   sizes->smallest;
	totals->nb_trees++;
	totals->has_fraction |= sizes->has_fraction;
}

/* Also adds the trees that are a single leaf to the bases. */
static struct totals *
total_sizes(struct qnn_survey *survey)
{
	const struct qnn_forest *forest = survey->forest;
	struct qnn_graph *graph = survey->builder->graph;
	size_t *starts = qnn_graph_alloc(graph, forest->nb_trees + 1, sizeof(*starts));
	struct totals *totals = qnn_graph_alloc(graph, forest->nb_targets, sizeof(*totals));
	struct sizes *sizes;

	if (graph->status != 0)
		return NULL;
	for (uint32_t t = 0; t < forest->nb_trees; t++)
		starts[t + 1] = starts[t] + survey->trees[t].nb_targets;
	sizes = qnn_graph_alloc(graph, starts[forest->nb_trees], sizeof(*sizes));
	if (graph->status != 0)
		return NULL;
	for (uint32_t node = 0; node < forest->nb_nodes; node++) {
		const struct qnn_tree *tree = tree_of_leaf(survey, node);

		if (tree == NULL)
			continue;
		spread_leaf(survey, node);
		for (uint32_t i = 0; i < tree->nb_targets; i++) {
			if (node == tree->root)
				survey->bases[tree->first_target + i] += survey->row[i];
			else
				note_size(&sizes[starts[tree - survey->trees] + i], survey->row[i]);
		}
	}
	for (uint32_t t = 0; t < forest->nb_trees; t++)
		for (uint32_t i = 0; i < survey->trees[t].nb_targets; i++)
			add_sizes(&totals[survey->trees[t].first_target + i],
				  &sizes[starts[t] + i]);
	return totals;
}

/*
 * The unit is the largest value over a power of two, so the whole votes of a random forest are
 * exact and a tie stays a tie. Integers stay exact too. Returns 0 if the values differ too much in
 * size.
 */
static double
choose_unit(const struct totals *totals)
{
	/* Each tree's value may be rounded up by half a unit. */
	const double room = (double)INT32_MAX - totals->nb_trees;
	const double small = totals->nb_trees < MANY_TREES ? totals->least : totals->typical;

	if (!isfinite(totals->reach))
		return 0;
	if (!totals->has_fraction && totals->reach <= room)
		return 1;

	double unit = ldexp(totals->largest, -ilogb(room * totals->largest / totals->reach));

	return sqrt(totals->nb_trees) * unit <= MAX_ROUNDING_ERROR * small ? unit : 0;
}

static enum qnn_sum_form
choose_form(struct qnn_survey *survey)
{
	const struct totals *totals = total_sizes(survey);
	bool has_second_tree = false, has_units = true;

	if (totals == NULL)
		return QNN_SUM_DOUBLE;
	for (uint32_t i = 0; i < survey->forest->nb_targets; i++) {
		survey->units[i] = choose_unit(&totals[i]);
		has_units &= survey->units[i] > 0;
		has_second_tree |= totals[i].nb_trees > 1;
	}
	return !has_second_tree ? QNN_SUM_FLOAT : has_units ? QNN_SUM_INTEGER : QNN_SUM_DOUBLE;
}

bool
qnn_survey_forest(struct qnn_survey *survey)
{
	const struct qnn_forest *forest = survey->forest;
	struct qnn_builder *builder = survey->builder;

	survey->subtrees =
		qnn_graph_alloc(builder->graph, forest->nb_nodes, sizeof(*survey->subtrees));
	survey->trees = qnn_graph_alloc(builder->graph, forest->nb_trees, sizeof(*survey->trees));
	if (qnn_builder_failed(builder))
		return false;
	measure_subtrees(survey);
	find_trees(survey);
	if (qnn_builder_failed(builder) || forest->aggregate != QNN_REDUCE_SUM ||
	    !rows_are_dense(survey))
		return !qnn_builder_failed(builder);
	survey->row = qnn_graph_alloc(builder->graph, forest->nb_targets, sizeof(double));
	survey->bases = qnn_builder_alloc(builder, forest->nb_targets, sizeof(double));
	survey->units = qnn_builder_alloc(builder, forest->nb_targets, sizeof(double));
	survey->form = choose_form(survey);
	return !qnn_builder_failed(builder);
}

void
qnn_survey_leaf_values(const struct qnn_survey *survey, uint32_t leaf, uint32_t *values)
{
	const struct qnn_tree *tree = tree_of_leaf(survey, leaf);

	spread_leaf(survey, leaf);
	for (uint32_t i = 0; i < tree->nb_targets; i++) {
		float real = (float)survey->row[i];

		if (survey->form == QNN_SUM_FLOAT)
			memcpy(&values[i], &real, sizeof(real));
		else
			values[i] = llrint(survey->row[i] / survey->units[tree->first_target + i]);
	}
}
