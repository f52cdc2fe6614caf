/* SPDX-License-Identifier: BSD-3-Clause */

/* Leaves only the convolutions that have kernels: those with one group, and depthwise ones. */

#include "passes/channels.h"
#include "passes/rewrite.h"

/* With each input channel repeated for its outputs, the layer is depthwise. */
static struct qnn_node *
repeat_channels(struct qnn_graph *graph, const struct qnn_node *node, uint32_t multiplier)
{
	struct qnn_shape shape = node->inputs[0]->shape;
	uint32_t count = qnn_node_elements(node->inputs[0]);
	struct qnn_node repeat = {
		.op = QNN_OP_SLICE,
		QNN_INPUTS(qnn_build_reshape(graph, node->inputs[0],
					     &(struct qnn_shape){2, {count, 1}})),
		.shape = {2, {count, multiplier}},
		.slice.step = {1, 0},
	};
	struct qnn_node conv = *node;

	shape.dim[3] = conv.conv.groups = node->shape.dim[3];
	return qnn_with_input(graph, &conv,
			      qnn_build_reshape(graph, qnn_graph_add(graph, &repeat), &shape));
}

struct qnn_node *
qnn_rule_split_groups(struct qnn_graph *graph, struct qnn_node *node)
{
	if (node->op != QNN_OP_CONV || node->conv.groups == 1)
		return NULL;

	uint32_t groups = node->conv.groups;
	uint32_t depth = node->inputs[1]->shape.dim[3], width = node->shape.dim[3] / groups;

	if (depth == 1)
		return width > 1 ? repeat_channels(graph, node, width) : NULL;

	struct qnn_node concat = {.op = QNN_OP_CONCAT, .nb_inputs = groups, .axis = 3};
	uint32_t *channels = qnn_graph_alloc(graph, width, sizeof(*channels));

	concat.inputs = qnn_graph_alloc(graph, groups, sizeof(struct qnn_node *));
	for (uint32_t group = 0; group < groups && graph->status == 0; group++) {
		struct qnn_node *inputs[QNN_MAX_OPERANDS];
		struct qnn_node conv = qnn_draft(node, inputs);

		conv.conv.groups = 1;
		for (uint32_t i = 0; i < width; i++)
			channels[i] = group * width + i;
		qnn_keep_channels(graph, &conv, channels, width);
		inputs[0] = qnn_build_slice(graph, inputs[0], 3, group * depth, depth);
		concat.inputs[group] = qnn_graph_add(graph, &conv);
	}
	return qnn_graph_add(graph, &concat);
}
