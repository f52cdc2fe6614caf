/* SPDX-License-Identifier: BSD-3-Clause */

/* From ONNX's trees, with any comparison and in any order, to the graph's form. */

#ifndef QNN_ONNX_FOREST_H
#define QNN_ONNX_FOREST_H

#include "graph/forest.h"
#include "graph/graph.h"

/* Numbered as the TreeEnsemble operator does, which has no mode for leaves. */
enum onnx_branch {
	ONNX_BRANCH_LEQ,
	ONNX_BRANCH_LT,
	ONNX_BRANCH_GTE,
	ONNX_BRANCH_GT,
	ONNX_BRANCH_EQ,
	ONNX_BRANCH_NEQ,
	ONNX_BRANCH_MEMBER,
	ONNX_BRANCH_LEAF,
};

struct onnx_tree_node {
	enum onnx_branch mode;
	bool nan_is_true;
	uint32_t feature;
	uint32_t if_true, if_false; /* Indices of nodes, which need not be higher. */
	uint32_t first, count;	    /* A leaf's weights, or the members of a set. */
	double threshold;
};

/* All indices are in range. */
struct onnx_forest {
	enum qnn_reduce aggregate;
	uint32_t nb_targets;
	uint32_t nb_trees;
	uint32_t nb_nodes;
	uint32_t nb_weights;
	uint32_t *roots;
	struct onnx_tree_node *nodes;
	struct qnn_tree_weight *weights;
	const float *members;
};

/* Refuses cycles, and trees that are too deep. */
struct qnn_node *qnn_onnx_build_trees(struct qnn_graph *graph, struct qnn_node *x,
				      const struct onnx_forest *source);

#endif /* QNN_ONNX_FOREST_H */
