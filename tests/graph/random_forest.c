/* SPDX-License-Identifier: BSD-3-Clause */

/* Seeded tree ensembles for the random graphs, and the motifs of scikit-learn's other models. */

#include "graph/compose.h"
#include "graph/compose_math.h"
#include "random_graph.h"
#include "random_motifs.h"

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

/* From all of x to some constant points, in each way that a file spells that. */
static struct tensor
motif_distances(struct tensor x)
{
	const uint32_t length = qnn_node_elements(x.node), nb_points = random_length();

	if (x.node->type != FLOAT32 || length * nb_points > MAX_ELEMENTS)
		return (struct tensor){0};

	struct qnn_node *row = RESHAPE(x.node, 1, length);
	struct qnn_node *points = random_floats(SHAPE(nb_points, length), -1, 1);
	struct qnn_node *gaps = BINARY(SUB, points, row);
	const double gap = x.size + 1, factor = 1 / (length * gap);
	struct tensor y;

	gaps = one_in(3) ? qnn_build_unary(graph, QNN_UNARY_ABS, gaps) :
	       one_in(2) ? BINARY(MUL, gaps, gaps) :
			   BINARY(SQUARED_DIFFERENCE, row, points);
	gaps = qnn_build_reduce(graph, QNN_REDUCE_SUM, gaps, 1U << 1, false, FLOAT32, NULL);
	y = stored(one_in(2) ? gaps : RESHAPE(gaps, 1, nb_points), length * gap * gap,
		   length * (2 * gap + x.error) * x.error);
	if (one_in(2))
		return y;
	y.node = qnn_build_with_scalar(graph, QNN_BINARY_MUL, y.node, (float)-factor);
	y = stored(qnn_build_unary(graph, QNN_UNARY_EXP, y.node), 1, y.error * factor);
	return stored(ADD(DENSE, QNN_INPUTS(y.node, random_floats(SHAPE(2, nb_points), -1, 1))),
		      nb_points, nb_points * y.error);
}

/*
 * Rounding may end the iteration a round earlier or later, and a late round moves a probability by
 * less than this. The tests against scikit-learn hold it to much less.
 */
#define COUPLING_ERROR 0.02

static struct tensor
motif_couple(struct tensor x)
{
	const uint32_t nb_pairs = PICK(uint32_t, 1, 3, 6, 10);

	if (x.node->type != FLOAT32 || x.error > 0 || qnn_node_elements(x.node) % nb_pairs != 0)
		return (struct tensor){0};
	x.node = qnn_build_reshape_dims(graph, x.node, (const int64_t[]){-1, nb_pairs}, 2);
	x.node = clip(qnn_build_unary(graph, QNN_UNARY_SIGMOID, x.node), 0.1F, 0.9F);
	return stored(ADD(COUPLE, QNN_INPUTS(x.node)), 1, COUPLING_ERROR);
}

const struct motif tree_motifs[] = {{motif_distances, 2, false}, {motif_couple, 1, false}, {0}};
