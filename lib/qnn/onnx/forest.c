/* SPDX-License-Identifier: BSD-3-Clause */

/* Gives each of ONNX's branch modes its test in the graph's form. */

#include "onnx/forest.h"

#include <math.h>

#include "graph/forest_draft.h"

/* Empty if no float32 equals the value. */
static struct qnn_interval
just(double value)
{
	return (float)value == value ? (struct qnn_interval){(float)value, (float)value} :
				       (struct qnn_interval){1, 0};
}

static void
test_members(struct qnn_forest_draft *draft, struct qnn_tree_node *branch, const float *members,
	     uint32_t count)
{
	struct qnn_interval *intervals = qnn_graph_alloc(draft->graph, count, sizeof(*intervals));

	for (uint32_t i = 0; i < count && intervals != NULL; i++)
		intervals[i] = just(members[i]);
	qnn_draft_within(draft, branch, intervals, count);
}

static void
sketch_branch(struct qnn_forest_draft *draft, const struct onnx_forest *source,
	      const struct onnx_tree_node *node, struct qnn_tree_node *branch)
{
	struct qnn_interval equal = just(node->threshold);
	bool is_above = node->mode == ONNX_BRANCH_GTE || node->mode == ONNX_BRANCH_GT;

	*branch = (struct qnn_tree_node){.nan_goes_left = node->nan_is_true,
					 .feature = node->feature,
					 .left = node->if_true,
					 .right = node->if_false};
	/*
	 * NEQ, GT and GTE become the opposite test, with the children swapped. That would be wrong
	 * for GT and GTE with a threshold of NaN, where the opposite is false too.
	 */
	if (node->mode == ONNX_BRANCH_NEQ || (is_above && !isnan(node->threshold)))
		qnn_draft_swap_children(branch);
	switch (node->mode) {
	case ONNX_BRANCH_LEQ:
	case ONNX_BRANCH_GT:
		qnn_draft_at_most(branch, node->threshold);
		break;
	case ONNX_BRANCH_LT:
	case ONNX_BRANCH_GTE:
		qnn_draft_below(branch, node->threshold);
		break;
	case ONNX_BRANCH_MEMBER:
		test_members(draft, branch, source->members + node->first, node->count);
		break;
	default:
		qnn_draft_within(draft, branch, &equal, 1);
	}
}

struct qnn_node *
qnn_onnx_build_trees(struct qnn_graph *graph, struct qnn_node *x, const struct onnx_forest *source)
{
	if (graph->status != 0)
		return NULL;

	struct qnn_forest_draft draft = {
		.graph = graph, .nb_features = x->shape.dim[1], .may_share_nodes = true};
	struct qnn_tree_node *sketch = qnn_draft_sketch(&draft, source->nb_nodes);

	for (uint32_t i = 0; i < source->nb_nodes && graph->status == 0; i++) {
		const struct onnx_tree_node *node = &source->nodes[i];

		if (node->mode != ONNX_BRANCH_LEAF) {
			sketch_branch(&draft, source, node, &sketch[i]);
			continue;
		}
		sketch[i].is_leaf = true;
		for (uint32_t w = node->first; w < node->first + node->count; w++)
			qnn_draft_weight(&draft, &sketch[i], source->weights[w].target,
					 source->weights[w].value);
	}
	for (uint32_t tree = 0; tree < source->nb_trees; tree++)
		qnn_draft_add_tree(&draft, source->roots[tree]);
	return qnn_draft_finish(&draft, x, source->aggregate, source->nb_targets);
}
