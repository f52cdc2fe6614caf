/* SPDX-License-Identifier: BSD-3-Clause */

/* The form of a tree ensemble, for a TREES node. */

#ifndef QNN_GRAPH_FOREST_H
#define QNN_GRAPH_FOREST_H

#include "graph/value.h"

/*
 * Every branch is "x <= threshold goes left"; readers bring other comparisons into this form.
 * Children have higher indices than their parent, so a tree has no cycle. Nodes may be shared.
 */
struct qnn_tree_node {
	bool is_leaf;
	bool nan_goes_left;
	union {
		struct {
			uint32_t feature;
			float threshold;
			uint32_t left, right;
		};
		struct {
			uint32_t first_weight, nb_weights;
		};
	};
};

struct qnn_tree_weight {
	uint32_t target;
	float value;
};

/* Each target combines the weights of the leaves reached; one that gets none is 0. */
struct qnn_forest {
	enum qnn_reduce aggregate; /* SUM, MAX or MIN. */
	uint32_t nb_targets;
	uint32_t nb_trees;
	uint32_t nb_nodes;
	uint32_t nb_weights;
	const uint32_t *roots;
	const struct qnn_tree_node *nodes;
	const struct qnn_tree_weight *weights;
};

/* Also gives the most steps that one row can take. */
bool qnn_check_forest(struct qnn_graph *graph, const struct qnn_forest *forest,
		      uint32_t nb_features, uint64_t *steps);

/* The float64 loop of a TREES node. */
void qnn_forest_eval(const struct qnn_node *node, const union qnn_value *features,
		     union qnn_value *output);

/* A copy that outlives the graph. */
const struct qnn_forest *qnn_forest_copy(struct qnn_graph *graph, struct qnn_arena *arena,
					 const struct qnn_forest *forest);

#endif /* QNN_GRAPH_FOREST_H */
