/* SPDX-License-Identifier: BSD-3-Clause */

/* What a forest computes, as a plain float64 loop. */

#include "graph/forest.h"

static bool
goes_left(const struct qnn_forest *forest, const struct qnn_tree_node *branch, double x)
{
	uint32_t nb_below = 0;

	if (isnan(x))
		return branch->nan_goes_left;
	while (nb_below <= branch->nb_turns && qnn_forest_bound(forest, branch, nb_below) < x)
		nb_below++;
	return nb_below % 2 == 0;
}

static const struct qnn_tree_node *
find_leaf(const struct qnn_node *node, const union qnn_value *row, uint32_t root)
{
	const struct qnn_tree_node *nodes = node->forest->nodes, *at = &nodes[root];

	while (!at->is_leaf) {
		double x = qnn_value_real(node->inputs[0], row[at->feature]);

		at = &nodes[goes_left(node->forest, at, x) ? at->left : at->right];
	}
	return at;
}

void
qnn_forest_eval(const struct qnn_node *node, const union qnn_value *features,
		union qnn_value *output)
{
	const struct qnn_forest *forest = node->forest;
	const struct qnn_shape *x = &node->inputs[0]->shape;

	for (size_t i = 0; i < qnn_node_elements(node); i++)
		output[i].real = qnn_forest_start(forest->aggregate);
	for (size_t row = 0; row < x->dim[0]; row++) {
		for (uint32_t tree = 0; tree < forest->nb_trees; tree++) {
			const struct qnn_tree_node *leaf =
				find_leaf(node, features + row * x->dim[1], forest->roots[tree]);

			for (uint32_t i = 0; i < leaf->nb_weights; i++) {
				struct qnn_tree_weight w = forest->weights[leaf->first_weight + i];
				double *to = &output[row * forest->nb_targets + w.target].real;

				*to = qnn_forest_combine(forest->aggregate, *to, w.value);
			}
		}
	}
	for (size_t i = 0; i < qnn_node_elements(node); i++)
		output[i].real = qnn_forest_finish(forest->aggregate, output[i].real);
}

const struct qnn_forest *
qnn_forest_copy(struct qnn_graph *graph, struct qnn_arena *arena, const struct qnn_forest *forest)
{
	struct qnn_forest copy = *forest;

	copy.roots =
		qnn_graph_copy_in(graph, arena, copy.roots, copy.nb_trees, sizeof(*copy.roots));
	copy.nodes =
		qnn_graph_copy_in(graph, arena, copy.nodes, copy.nb_nodes, sizeof(*copy.nodes));
	copy.weights = qnn_graph_copy_in(graph, arena, copy.weights, copy.nb_weights,
					 sizeof(*copy.weights));
	copy.turns =
		qnn_graph_copy_in(graph, arena, copy.turns, copy.nb_turns, sizeof(*copy.turns));
	return qnn_graph_copy_in(graph, arena, &copy, 1, sizeof(copy));
}
