/* SPDX-License-Identifier: BSD-3-Clause */

/* Opens a TFLite model, and reads the inputs and outputs of its main subgraph. */

#include "tflite/tflite.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "graph/ports.h"
#include "tflite/arithmetic.h"
#include "tflite/metadata.h"
#include "tflite/schema.h"
#include "tflite/subgraph.h"

/* The inputs or the outputs of the main subgraph. */
struct port_list {
	const char *kind;
	struct qnn_fb_vector tensors;
	struct qnn_fb_vector aliases; /* The signature's names for them, in an order of its own. */
};

struct reader {
	struct qnn_graph *graph;
	struct tflite_model model;
	struct tflite_subgraph main;
	struct port_list inputs, outputs;
};

bool
qnn_tflite_matches(const void *file, size_t size)
{
	const size_t at = sizeof(uint32_t), length = strlen(TFLITE_IDENTIFIER);

	return size >= at + length &&
	       memcmp((const char *)file + at, TFLITE_IDENTIFIER, length) == 0;
}

/* An absent table if no signature describes the main subgraph. */
static struct qnn_fb_table
find_signature(const struct tflite_model *model)
{
	struct qnn_fb_vector signatures = qnn_fb_list(model->root, TFLITE_MODEL_SIGNATURES);

	for (uint32_t i = 0; i < signatures.length; i++) {
		struct qnn_fb_table signature = qnn_fb_table_at(signatures, i);

		if (qnn_fb_i32(signature, TFLITE_SIGNATURE_SUBGRAPH, 0) == 0)
			return signature;
	}
	return (struct qnn_fb_table){.file = &model->file};
}

static void
check_file(struct qnn_graph *graph, const struct tflite_model *model)
{
	struct qnn_fb_vector buffers = qnn_fb_list(model->root, TFLITE_MODEL_BUFFERS);
	int32_t version = qnn_fb_i32(model->root, TFLITE_MODEL_VERSION, 0);

	if (model->subgraphs.length == 0)
		qnn_graph_fail(graph, -EINVAL, "the model has no subgraph");
	if (version != TFLITE_VERSION)
		qnn_graph_fail(graph, -ENOTSUP, "the schema version is %d, not %d", version,
			       TFLITE_VERSION);
	/* A file that was cut short is refused even if only unused data is gone. */
	for (uint32_t i = 0; i < buffers.length && graph->status == 0; i++)
		qnn_tflite_buffer_bytes(qnn_fb_table_at(buffers, i));
}

static bool
open_model(struct reader *reader, struct qnn_graph *graph, const void *file, size_t size)
{
	struct tflite_model *model = &reader->model;

	*reader = (struct reader){.graph = graph, .model.file = {graph, file, size}};
	graph->signature.format = QNN_FORMAT_TFLITE;
	qnn_tflite_use_arithmetic(graph);
	model->root = qnn_fb_root(&model->file);
	model->codes = qnn_fb_list(model->root, TFLITE_MODEL_CODES);
	model->subgraphs = qnn_fb_list(model->root, TFLITE_MODEL_SUBGRAPHS);
	check_file(graph, model);
	if (!qnn_tflite_subgraph_open(&reader->main, model, 0))
		return false;
	if (reader->main.outputs.length == 0)
		qnn_graph_fail(graph, -EINVAL, "the model has no output");

	struct qnn_fb_table signature = find_signature(model);

	reader->inputs = (struct port_list){"input", reader->main.inputs,
					    qnn_fb_list(signature, TFLITE_SIGNATURE_INPUTS)};
	reader->outputs = (struct port_list){"output", reader->main.outputs,
					     qnn_fb_list(signature, TFLITE_SIGNATURE_OUTPUTS)};
	snprintf(graph->signature.name, sizeof(graph->signature.name), "%s",
		 qnn_fb_name(reader->main.table, TFLITE_SUBGRAPH_NAME));
	qnn_tflite_read_metadata(model->root);
	return graph->status == 0;
}

/* Empty if there is none. A tensor that is several outputs takes its names in turn. */
static const char *
find_alias(struct qnn_graph *graph, const struct port_list *ports, uint32_t index)
{
	int32_t tensor = qnn_fb_i32_at(ports->tensors, index);
	uint32_t nb_earlier = 0;

	for (uint32_t i = 0; i < index; i++)
		nb_earlier += qnn_fb_i32_at(ports->tensors, i) == tensor;
	for (uint32_t i = 0; i < ports->aliases.length && qnn_graph_spend(graph, 1); i++) {
		struct qnn_fb_table alias = qnn_fb_table_at(ports->aliases, i);

		if (qnn_fb_i32(alias, TFLITE_ALIAS_TENSOR, 0) == tensor && nb_earlier-- == 0)
			return qnn_fb_name(alias, TFLITE_ALIAS_NAME);
	}
	return "";
}

/* Describes an input or output under the name that its author gave it, which errors then use. */
static bool
describe_port(const struct reader *reader, const struct port_list *ports, uint32_t index,
	      struct tflite_tensor *tensor)
{
	struct qnn_graph *graph = reader->graph;

	graph->context = ports->kind;
	if (!qnn_tflite_tensor_describe(&reader->main.tensors, qnn_fb_i32_at(ports->tensors, index),
					tensor))
		return false;

	const char *alias = find_alias(graph, ports, index);

	if (alias[0] != '\0')
		tensor->name = alias;
	qnn_tflite_set_context(graph, ports->kind, index, tensor->name);
	if (tensor->is_list)
		qnn_graph_fail(graph, -ENOTSUP, "it has the unsupported type variant");
	return graph->status == 0;
}

static struct qnn_node
declared_node(const struct tflite_tensor *tensor)
{
	return (struct qnn_node){.op = QNN_OP_INPUT,
				 .type = tensor->type,
				 .quant = tensor->quant,
				 .shape = tensor->shape};
}

static void
read_inputs(struct reader *reader)
{
	struct tflite_tensor tensor;

	for (uint32_t i = 0; i < reader->inputs.tensors.length; i++) {
		if (!describe_port(reader, &reader->inputs, i, &tensor))
			return;

		struct qnn_node declared = declared_node(&tensor);
		const char *free_names[QNN_MAX_RANK];

		for (uint32_t axis = 0; axis < QNN_MAX_RANK; axis++)
			free_names[axis] = (tensor.free_axes >> axis & 1) != 0 ? "" : NULL;
		qnn_tflite_tensor_define(
			&reader->main.tensors, &tensor,
			qnn_ports_add_input(reader->graph, &declared, free_names, tensor.name));
	}
}

static struct qnn_node *
computed_output(struct reader *reader, const struct tflite_tensor *tensor)
{
	return qnn_tflite_tensor_value(&reader->main.tensors, (int32_t)tensor->index);
}

static struct qnn_node *
declared_output(struct reader *reader, const struct tflite_tensor *tensor)
{
	struct qnn_node node = declared_node(tensor);

	if (!tensor->has_rank || tensor->free_axes > 1)
		return qnn_graph_fail(reader->graph, -ENOTSUP,
				      "the file leaves its shape open; export with a batch of 1");
	if (tensor->free_axes != 0)
		node.shape.dim[0] = 1;
	return qnn_graph_add(reader->graph, &node);
}

static void
read_outputs(struct reader *reader,
	     struct qnn_node *(*value_of)(struct reader *, const struct tflite_tensor *))
{
	struct tflite_tensor tensor;

	for (uint32_t i = 0; i < reader->outputs.tensors.length; i++) {
		if (!describe_port(reader, &reader->outputs, i, &tensor))
			return;
		qnn_ports_add_output(reader->graph, value_of(reader, &tensor), tensor.name);
	}
}

int
qnn_tflite_read(struct qnn_graph *graph, const void *file, size_t size)
{
	struct reader reader;

	if (open_model(&reader, graph, file, size)) {
		qnn_tflite_subgraph_check_operators(&reader.main);
		read_inputs(&reader);
		qnn_tflite_subgraph_read(&reader.main);
		read_outputs(&reader, computed_output);
	}
	return graph->status;
}

int
qnn_tflite_read_signature(struct qnn_graph *graph, const void *file, size_t size)
{
	struct reader reader;

	if (open_model(&reader, graph, file, size)) {
		read_inputs(&reader);
		read_outputs(&reader, declared_output);
	}
	return graph->status;
}
