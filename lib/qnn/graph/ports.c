/* SPDX-License-Identifier: BSD-3-Clause */

/* Marks the inputs and outputs of a graph, and describes them in its signature. */

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "graph/build.h"
#include "graph/free_axes.h"
#include "graph/ports.h"

static bool
is_taken(const struct qnn_signature *signature, const char *name)
{
	for (uint32_t i = 0; i < signature->nb_inputs; i++)
		if (strcmp(signature->inputs[i].name, name) == 0)
			return true;
	for (uint32_t i = 0; i < signature->nb_outputs; i++)
		if (strcmp(signature->outputs[i].name, name) == 0)
			return true;
	return false;
}

/* Names can be equal in the file, or once they are cut and made printable. They then get a number.
 */
static void
name_port(struct qnn_graph *graph, struct qnn_port *port, const char *name)
{
	name = qnn_graph_name(graph, name, strnlen(name, QNN_NAME_SIZE));
	snprintf(port->name, QNN_NAME_SIZE, "%s", name);
	for (uint32_t number = 2; is_taken(&graph->signature, port->name); number++) {
		char suffix[sizeof("#4294967295")];
		int length = snprintf(suffix, sizeof(suffix), "#%u", number);
		size_t kept = strnlen(name, QNN_NAME_SIZE - 1 - length);

		memcpy(port->name + kept, suffix, length + 1);
	}
}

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
	name_port(graph, &(*ports)[count], name);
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

/* rte_ml has no float64, so such a port is offered as float32. */
static enum qdev_io_type
offered_type(enum qdev_io_type type)
{
	return type == QDEV_IO_TYPE_FLOAT64 ? QDEV_IO_TYPE_FLOAT32 : type;
}

struct qnn_node *
qnn_ports_add_input(struct qnn_graph *graph, const struct qnn_node *declared,
		    const char *const *free_names, const char *name)
{
	struct qnn_node offered = *declared, *node;

	offered.op = QNN_OP_INPUT;
	offered.type = offered_type(declared->type);
	node = qnn_free_axes_add_input(graph, &offered, free_names);
	qnn_graph_mark_input(graph, node, name);
	return offered.type == declared->type ?
		       node :
		       qnn_build_convert(graph, node, declared->type, NULL);
}

void
qnn_ports_add_output(struct qnn_graph *graph, struct qnn_node *node, const char *name)
{
	if (graph->status == 0 && offered_type(node->type) != node->type)
		node = qnn_build_convert(graph, node, offered_type(node->type), NULL);
	qnn_graph_mark_output(graph, node, name);
}
