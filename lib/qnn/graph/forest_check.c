/* SPDX-License-Identifier: BSD-3-Clause */

/* Makes sure that every walk of a forest stays inside its arrays and ends soon. */

#include "graph/check.h"
#include "graph/forest.h"

/* The worst of the walks that start at a node. */
struct walk {
	uint32_t depth;
	uint64_t work; /* The turns that it may pass, and the weights at its end. */
};

static bool
check_leaf(struct qnn_graph *graph, const struct qnn_forest *forest, uint32_t index,
	   struct walk *walks)
{
	const struct qnn_tree_node *leaf = &forest->nodes[index];

	walks[index].work = leaf->nb_weights;
	return QNN_VALID(graph,
			 (uint64_t)leaf->first_weight + leaf->nb_weights <= forest->nb_weights,
			 "leaf %u has %u weights from index %u, of %u in all", index,
			 leaf->nb_weights, leaf->first_weight, forest->nb_weights);
}

static bool
check_bounds(struct qnn_graph *graph, const struct qnn_forest *forest, uint32_t index)
{
	const struct qnn_tree_node *branch = &forest->nodes[index];
	bool is_sound = !isnan(branch->threshold) &&
			(uint64_t)branch->first_turn + branch->nb_turns <= forest->nb_turns &&
			qnn_graph_spend(graph, branch->nb_turns);

	for (uint32_t i = 0; is_sound && i < branch->nb_turns; i++)
		is_sound = qnn_forest_bound(forest, branch, i) <
			   qnn_forest_bound(forest, branch, i + 1);
	return QNN_VALID(graph, is_sound, "the bounds of tree node %u are not in order", index);
}

static bool
check_branch(struct qnn_graph *graph, const struct qnn_forest *forest, uint32_t nb_features,
	     uint32_t index, struct walk *walks)
{
	const struct qnn_tree_node *branch = &forest->nodes[index];
	uint32_t left = branch->left, right = branch->right;

	if (!check_bounds(graph, forest, index) ||
	    !QNN_VALID(graph, branch->feature < nb_features, "tree node %u tests feature %u of %u",
		       index, branch->feature, nb_features) ||
	    !QNN_VALID(graph,
		       QNN_MIN(left, right) > index && QNN_MAX(left, right) < forest->nb_nodes,
		       "tree node %u of %u has children %u and %u: a cycle or a missing node",
		       index, forest->nb_nodes, left, right))
		return false;
	walks[index].depth = 1 + QNN_MAX(walks[left].depth, walks[right].depth);
	walks[index].work = branch->nb_turns + QNN_MAX(walks[left].work, walks[right].work);
	return QNN_SUPPORTED(graph, walks[index].depth <= QNN_MAX_TREE_DEPTH,
			     "a tree is deeper than the limit of %d", QNN_MAX_TREE_DEPTH);
}

bool
qnn_check_forest(struct qnn_graph *graph, const struct qnn_forest *forest, uint32_t nb_features,
		 uint64_t *work)
{
	struct walk *walks = qnn_graph_alloc(graph, forest->nb_nodes, sizeof(*walks));

	if (!qnn_graph_spend(graph, (uint64_t)forest->nb_trees + forest->nb_weights) ||
	    !QNN_VALID(graph,
		       forest->aggregate == QNN_REDUCE_SUM || forest->aggregate == QNN_REDUCE_MAX ||
			       forest->aggregate == QNN_REDUCE_MIN,
		       "trees cannot be combined by reduction %d", forest->aggregate))
		return false;
	for (uint32_t i = 0; i < forest->nb_weights; i++)
		if (!QNN_VALID(graph, forest->weights[i].target < forest->nb_targets,
			       "a leaf names target %u of %u", forest->weights[i].target,
			       forest->nb_targets))
			return false;
	for (uint32_t i = forest->nb_nodes; i-- > 0;)
		if (!(forest->nodes[i].is_leaf ?
			      check_leaf(graph, forest, i, walks) :
			      check_branch(graph, forest, nb_features, i, walks)))
			return false;

	*work = 0;
	for (uint32_t i = 0; i < forest->nb_trees && *work <= QNN_MAX_WORK; i++) {
		uint32_t root = forest->roots[i];

		if (!QNN_VALID(graph, root < forest->nb_nodes, "tree %u starts at node %u of %u", i,
			       root, forest->nb_nodes))
			return false;
		*work += walks[root].depth + walks[root].work + 1;
	}
	return true;
}
