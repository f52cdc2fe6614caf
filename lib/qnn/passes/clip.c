/* SPDX-License-Identifier: BSD-3-Clause */

/* Makes a ReLU or other clip the output range of the node that computes its input. */

#include <math.h>

#include "graph/value.h"
#include "passes/rewrite.h"

static bool
takes_range(const struct qnn_node *node)
{
	return qnn_is_layer(node) || node->op == QNN_OP_POOL || node->op == QNN_OP_UNARY ||
	       node->op == QNN_OP_BINARY || node->op == QNN_OP_SCALE;
}

/* Whether clipping before the node gives the same as clipping after it. */
static bool
commutes(const struct qnn_node *node)
{
	return qnn_is_plain_reshape(node) || node->op == QNN_OP_TRANSPOSE ||
	       (qnn_is_max_pool(node) && !node->range.is_set);
}

/* The node x with its result clipped, or NULL if that would take a node of its own. */
static struct qnn_node *
clipped(struct qnn_graph *graph, const struct qnn_node *x, struct qnn_range range, int depth)
{
	if (!qnn_has_one_use(x))
		return NULL;
	if (commutes(x) && depth > 0) {
		struct qnn_node *source = clipped(graph, x->inputs[0], range, depth - 1);

		if (source != NULL)
			return qnn_with_input(graph, x, source);
	}
	if (!takes_range(x))
		return NULL;

	struct qnn_node draft = *x;

	draft.range = range;
	if (x->range.is_set) {
		draft.range.min = (float)qnn_clamp(x->range.min, range.min, range.max);
		draft.range.max = (float)qnn_clamp(x->range.max, range.min, range.max);
	}
	return qnn_graph_add(graph, &draft);
}

/* Some exporters write a clip as the maximum or minimum with a number. */
static struct qnn_node *
extreme_as_clip(struct qnn_graph *graph, const struct qnn_node *node)
{
	uint32_t side = qnn_node_is_constant(node->inputs[0]) ? 0 : 1;
	struct qnn_node *bound = node->inputs[side], *x = node->inputs[1 - side];
	struct qnn_node clip = {.op = QNN_OP_UNARY, QNN_INPUTS(x)};

	if ((node->binary != QNN_BINARY_MAX && node->binary != QNN_BINARY_MIN) ||
	    !qnn_is_float32(node) || node->range.is_set || !qnn_node_is_constant(bound) ||
	    qnn_node_elements(bound) != 1 || !qnn_shape_equal(&x->shape, &node->shape))
		return NULL;

	float value = (float)qnn_constant_real(bound, 0);

	clip.range = node->binary == QNN_BINARY_MAX ? (struct qnn_range){true, value, INFINITY} :
						      (struct qnn_range){true, -INFINITY, value};
	return isnan(value) ? NULL : qnn_graph_add(graph, &clip);
}

struct qnn_node *
qnn_rule_fuse_clip(struct qnn_graph *graph, struct qnn_node *node)
{
	if (node->op == QNN_OP_BINARY)
		node = extreme_as_clip(graph, node);
	if (node == NULL || node->op != QNN_OP_UNARY || node->unary.kind != QNN_UNARY_CLIP ||
	    !qnn_node_same_format(node, node->inputs[0]))
		return node;
	if (!node->range.is_set)
		return node->inputs[0];

	struct qnn_node *fused = clipped(graph, node->inputs[0], node->range, QNN_MAX_LOOK_BACK);

	return fused != NULL ? fused : node;
}
