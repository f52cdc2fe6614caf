/* SPDX-License-Identifier: BSD-3-Clause */

/* Seeded tree ensembles for the random graphs. */

#include "harness.h"
#include "random_graph.h"

struct qnn_forest
random_forest(uint32_t nb_features)
{
	enum {
		TREE_NODES = 15
	};
	uint32_t nb_trees = 1 + random_below(20), nb_nodes = nb_trees * TREE_NODES;
	uint32_t *roots = qnn_graph_alloc(graph, nb_trees, sizeof(*roots));
	struct qnn_tree_node *nodes = qnn_graph_alloc(graph, nb_nodes, sizeof(*nodes));
	struct qnn_tree_weight *weights = qnn_graph_alloc(graph, nb_nodes + 2, sizeof(*weights));
	const struct qnn_forest forest = {
		.aggregate =
			PICK(int, QNN_REDUCE_SUM, QNN_REDUCE_SUM, QNN_REDUCE_MAX, QNN_REDUCE_MIN),
		.nb_targets = 1 + random_below(PICK(uint32_t, 1, 5, 20)),
		.nb_trees = nb_trees,
		.nb_nodes = nb_nodes,
		.nb_weights = nb_nodes + 2,
		.roots = roots,
		.nodes = nodes,
		.weights = weights,
	};

	for (uint32_t i = 0; i < forest.nb_weights; i++)
		weights[i] = (struct qnn_tree_weight){random_below(forest.nb_targets),
						      (float)random_between(-0.2, 0.2)};
	for (uint32_t i = 0; i < nb_nodes; i++) {
		uint32_t root = i - i % TREE_NODES, left = root + 2 * (i - root) + 1;

		roots[i / TREE_NODES] = root;
		if (left >= root + TREE_NODES || one_in(6))
			nodes[i] = (struct qnn_tree_node){
				.is_leaf = true, .first_weight = i, .nb_weights = random_below(3)};
		else
			nodes[i] = (struct qnn_tree_node){.feature = random_below(nb_features),
							  .threshold = (float)random_between(-1, 1),
							  .left = left,
							  .right = left + 1};
	}
	return forest;
}
