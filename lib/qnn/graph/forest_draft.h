/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Helps a reader to build a forest. The reader sketches nodes under the numbers that its file gives
 * them, and names each tree's root. The draft then checks what the root reaches, and stores it in
 * the order that forest.h asks for. Errors are sticky, as in graph.h.
 */

#ifndef QNN_GRAPH_FOREST_DRAFT_H
#define QNN_GRAPH_FOREST_DRAFT_H

#include "graph/forest.h"

/* The floats from low to high, both included. */
struct qnn_interval {
	float low, high;
};

/* Set the first three fields and zero the rest. */
struct qnn_forest_draft {
	struct qnn_graph *graph;
	uint32_t nb_features;
	bool may_share_nodes; /* Otherwise a node with two parents is an error. */

	struct qnn_tree_node *sketch;
	uint32_t *placed; /* For each node of the sketch: where it is stored. */
	uint32_t sketch_size, sketch_room;

	uint32_t nb_trees, nb_nodes, nb_weights, nb_turns;
	uint32_t *roots;
	struct qnn_tree_node *nodes;
	struct qnn_tree_weight *weights;
	float *turns;
};

/* Zeroed nodes for one or more trees, in place of the last sketch. NULL if the graph has failed. */
struct qnn_tree_node *qnn_draft_sketch(struct qnn_forest_draft *draft, size_t nb_nodes);

/* Makes a node a leaf, and gives it one more weight. A leaf must get its weights in a row. */
void qnn_draft_weight(struct qnn_forest_draft *draft, struct qnn_tree_node *leaf, uint32_t target,
		      double value);

/*
 * These give a branch its test. Its children and its way for NaN must be set already, with the
 * left child as the one for which the test holds. They may swap the children.
 */
void qnn_draft_at_most(struct qnn_tree_node *branch, double threshold);
void qnn_draft_below(struct qnn_tree_node *branch, double threshold);
/* The intervals may overlap and come in any order. They are sorted in place. */
void qnn_draft_within(struct qnn_forest_draft *draft, struct qnn_tree_node *branch,
		      struct qnn_interval *intervals, size_t count);

/* Every value still reaches the same child, NaN too, once the test is the opposite one. */
void qnn_draft_swap_children(struct qnn_tree_node *branch);

/* The floats that round down to a category's code. */
struct qnn_interval qnn_draft_category(int64_t code);

/* Stores the tree below a node of the sketch. */
void qnn_draft_add_tree(struct qnn_forest_draft *draft, uint32_t root);

/* Adds a tree that gives one value to a target, whatever the features. Ends the sketch. */
void qnn_draft_add_constant(struct qnn_forest_draft *draft, uint32_t target, double value);

/* Adds the TREES node, on x [rows, features]. */
struct qnn_node *qnn_draft_finish(struct qnn_forest_draft *draft, struct qnn_node *x,
				  enum qnn_reduce aggregate, uint32_t nb_targets);

#endif /* QNN_GRAPH_FOREST_DRAFT_H */
