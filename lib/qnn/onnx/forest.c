/* SPDX-License-Identifier: BSD-3-Clause */

#include <errno.h>
#include <math.h>

#include "onnx/forest.h"

#define UNSEEN 0
#define ON_PATH UINT32_MAX

/* Fills the nodes from the back, children first, so each has a higher index than its parent. */
struct builder {
	struct qnn_graph *graph;
	const struct onnx_forest *source;
	uint32_t *placed; /* For each source node: UNSEEN, ON_PATH or its index. */
	struct qnn_tree_node *nodes;
	uint32_t first; /* Stays above UNSEEN. */
};

/* Where a value goes. */
struct exits {
	uint32_t if_true, if_false, if_nan;
};

static uint32_t
emit(struct builder *builder, struct qnn_tree_node node)
{
	builder->nodes[--builder->first] = node;
	return builder->first;
}

/* The exit for NaN must be one of the other two. */
static uint32_t
emit_at_most(struct builder *builder, uint32_t feature, double threshold, struct exits exits)
{
	float bound = (float)threshold;

	/* Nothing is at most NaN, while everything but NaN is at most infinity. */
	if (isnan(threshold)) {
		bound = INFINITY;
		exits = (struct exits){exits.if_false, exits.if_true, exits.if_nan};
	} else if (bound > threshold) {
		bound = nextafterf(bound, -INFINITY);
	}
	return emit(builder, (struct qnn_tree_node){.nan_goes_left = exits.if_nan == exits.if_true,
						    .feature = feature,
						    .threshold = bound,
						    .left = exits.if_true,
						    .right = exits.if_false});
}

static uint32_t
emit_below(struct builder *builder, uint32_t feature, double threshold, struct exits exits)
{
	return emit_at_most(builder, feature,
			    threshold == -INFINITY ? NAN : nextafter(threshold, -INFINITY), exits);
}

/* Two branches: equal is at most, but not below. */
static uint32_t
emit_equal(struct builder *builder, uint32_t feature, double value, struct exits exits)
{
	uint32_t inner = emit_below(builder, feature, value,
				    (struct exits){exits.if_false, exits.if_true, exits.if_nan});

	return emit_at_most(builder, feature, value, (struct exits){inner, exits.if_false, inner});
}

/* A NaN goes down the chain of members only if it counts as false. */
static uint32_t
emit_member(struct builder *builder, const struct onnx_tree_node *node, struct exits exits)
{
	const float *members = builder->source->members + node->first;
	uint32_t rest = exits.if_false;

	if (node->count == 0)
		return emit_at_most(builder, node->feature, NAN, exits);
	for (uint32_t i = 0; i < node->count; i++)
		rest = emit_equal(builder, node->feature, members[i],
				  (struct exits){exits.if_true, rest,
						 node->nan_is_true ? exits.if_true : rest});
	return rest;
}

static uint32_t
emit_branch(struct builder *builder, const struct onnx_tree_node *node, uint32_t if_true,
	    uint32_t if_false)
{
	uint32_t if_nan = node->nan_is_true ? if_true : if_false;
	struct exits exits = {if_true, if_false, if_nan};
	/* The opposite comparison with its exits swapped. Neither holds for a threshold of NaN. */
	struct exits opposite =
		isnan(node->threshold) ? exits : (struct exits){if_false, if_true, if_nan};

	switch (node->mode) {
	case ONNX_BRANCH_LEQ:
		return emit_at_most(builder, node->feature, node->threshold, exits);
	case ONNX_BRANCH_LT:
		return emit_below(builder, node->feature, node->threshold, exits);
	case ONNX_BRANCH_GTE:
		return emit_below(builder, node->feature, node->threshold, opposite);
	case ONNX_BRANCH_GT:
		return emit_at_most(builder, node->feature, node->threshold, opposite);
	case ONNX_BRANCH_EQ:
		return emit_equal(builder, node->feature, node->threshold, exits);
	case ONNX_BRANCH_NEQ:
		/* NaN differs from everything. */
		return emit_equal(builder, node->feature, node->threshold,
				  (struct exits){if_false, if_true, if_true});
	default:
		return emit_member(builder, node, exits);
	}
}

static uint32_t
place(struct builder *builder, uint32_t index, uint32_t depth)
{
	const struct onnx_tree_node *node = &builder->source->nodes[index];
	uint32_t *placed = &builder->placed[index];
	uint32_t if_true, if_false;

	if (*placed == ON_PATH)
		qnn_graph_fail(builder->graph, -EINVAL, "a tree has a cycle");
	else if (depth > QNN_MAX_TREE_DEPTH)
		qnn_graph_fail(builder->graph, -ENOTSUP, "a tree is deeper than the limit of %d",
			       QNN_MAX_TREE_DEPTH);
	if (*placed != UNSEEN || builder->graph->status != 0)
		return *placed;

	if (node->mode == ONNX_BRANCH_LEAF) {
		*placed = emit(builder, (struct qnn_tree_node){.is_leaf = true,
							       .first_weight = node->first,
							       .nb_weights = node->count});
		return *placed;
	}
	*placed = ON_PATH;
	if_false = place(builder, node->if_false, depth + 1);
	if_true = place(builder, node->if_true, depth + 1);
	*placed = emit_branch(builder, node, if_true, if_false);
	return *placed;
}

static size_t
count_nodes(const struct onnx_forest *source)
{
	size_t count = source->nb_nodes;

	for (uint32_t i = 0; i < source->nb_nodes; i++) {
		const struct onnx_tree_node *node = &source->nodes[i];

		if (node->mode == ONNX_BRANCH_MEMBER)
			count += 2 * (size_t)node->count;
		else
			count += node->mode == ONNX_BRANCH_EQ || node->mode == ONNX_BRANCH_NEQ;
	}
	return count;
}

/* Makes the indices count from the first node in use. */
static void
rebase(const struct builder *builder, uint32_t end)
{
	for (uint32_t i = builder->first; i < end; i++) {
		if (builder->nodes[i].is_leaf)
			continue;
		builder->nodes[i].left -= builder->first;
		builder->nodes[i].right -= builder->first;
	}
	for (uint32_t tree = 0; tree < builder->source->nb_trees; tree++)
		builder->source->roots[tree] -= builder->first;
}

struct qnn_node *
qnn_onnx_build_trees(struct qnn_graph *graph, struct qnn_node *x, const struct onnx_forest *source)
{
	struct builder builder = {.graph = graph, .source = source};
	struct qnn_forest *forest;
	uint32_t end;

	if (graph->status != 0)
		return NULL;
	builder.first = end = count_nodes(source) + 1;
	builder.placed = qnn_graph_alloc(graph, source->nb_nodes, sizeof(*builder.placed));
	builder.nodes = qnn_graph_alloc(graph, end, sizeof(*builder.nodes));
	forest = qnn_graph_alloc(graph, 1, sizeof(*forest));
	for (uint32_t tree = source->nb_trees; tree > 0 && graph->status == 0; tree--)
		source->roots[tree - 1] = place(&builder, source->roots[tree - 1], 0);
	if (graph->status != 0)
		return NULL;

	rebase(&builder, end);
	*forest = (struct qnn_forest){
		.aggregate = source->aggregate,
		.nb_targets = source->nb_targets,
		.nb_trees = source->nb_trees,
		.nb_nodes = end - builder.first,
		.nb_weights = source->nb_weights,
		.roots = source->roots,
		.nodes = builder.nodes + builder.first,
		.weights = source->weights,
	};
	return qnn_graph_add(
		graph, &(struct qnn_node){.op = QNN_OP_TREES, QNN_INPUTS(x), .forest = forest});
}
