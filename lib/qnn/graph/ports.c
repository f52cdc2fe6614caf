/* SPDX-License-Identifier: BSD-3-Clause */

/* Marks the inputs and outputs of a graph, and describes them in its signature. */

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "graph/graph.h"

static bool
describe_port(struct qnn_graph *graph, struct qnn_port **ports, uint32_t count,
	      const struct qnn_node *node, const char *name)
{
	if (graph->status != 0)
		return false;
	if (name == NULL)
		name = "";
	if (count == QNN_MAX_IO)
		qnn_graph_fail(graph, -ENOTSUP, "the model has more than %d inputs or outputs",
			       QNN_MAX_IO);
	else if (node->quant.count > 1)
		qnn_graph_fail(graph, -ENOTSUP,
			       "'%s' has %u scales; an input or output may have one", name,
			       node->quant.count);
	else if (qnn_node_elements(node) == 0)
		qnn_graph_fail(graph, -ENOTSUP, "'%s' is empty", name);
	*ports = qnn_graph_grow(graph, *ports, count, sizeof(**ports));
	if (graph->status != 0)
		return false;

	(*ports)[count] = (struct qnn_port){
		.type = node->type,
		.shape = node->shape,
		.nb_elements = qnn_node_elements(node),
		.size = qnn_node_size(node),
		.scale = qnn_node_is_quantized(node) ? node->quant.scale[0] : 1.0f,
		.zero_point = qnn_node_is_quantized(node) ? node->quant.zero_point[0] : 0,
	};
	snprintf((*ports)[count].name, QNN_NAME_SIZE, "%s",
		 qnn_graph_name(graph, name, strnlen(name, QNN_NAME_SIZE)));
	return true;
}

void
qnn_graph_mark_input(struct qnn_graph *graph, struct qnn_node *node, const char *name)
{
	struct qnn_signature *signature = &graph->signature;

	if (graph->status != 0)
		return;
	if (node->op != QNN_OP_INPUT)
		qnn_graph_fail(graph, -EINVAL, "an input of the model is constant or computed");
	for (uint32_t i = 0; i < signature->nb_inputs; i++)
		if (graph->inputs[i] == node)
			qnn_graph_fail(graph, -EINVAL, "input %u is listed twice", i);
	if (describe_port(graph, &signature->inputs, signature->nb_inputs, node, name))
		graph->inputs[signature->nb_inputs++] = node;
}

void
qnn_graph_mark_output(struct qnn_graph *graph, struct qnn_node *node, const char *name)
{
	struct qnn_signature *signature = &graph->signature;

	if (describe_port(graph, &signature->outputs, signature->nb_outputs, node, name))
		graph->outputs[signature->nb_outputs++] = node;
}
