/* SPDX-License-Identifier: BSD-3-Clause */

/* Walks a model's main subgraph: its inputs, each operator, then its outputs. */

#include "tflite/tflite.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "tflite/arithmetic.h"
#include "tflite/operator.h"

#define CONTEXT_SIZE (2 * QNN_NAME_SIZE)

struct reader {
	struct qnn_graph *graph;
	struct qnn_fb file;
	struct qnn_fb_table subgraph;
	struct qnn_fb_vector codes;
	struct qnn_fb_vector operators;
	struct qnn_fb_vector inputs;
	struct qnn_fb_vector outputs;
	struct tflite_tensors tensors;
};

#define OP_NAME(NAME) #NAME,
static const char *const op_names[] = {TFLITE_FOREACH_OP(OP_NAME)};

bool
qnn_tflite_matches(const void *file, size_t size)
{
	const size_t at = sizeof(uint32_t), length = strlen(TFLITE_IDENTIFIER);

	return size >= at + length &&
	       memcmp((const char *)file + at, TFLITE_IDENTIFIER, length) == 0;
}

static bool
open_model(struct reader *reader, struct qnn_graph *graph, const void *file, size_t size)
{
	*reader = (struct reader){.graph = graph, .file = {graph, file, size}};

	struct qnn_fb_table model = qnn_fb_root(&reader->file);
	struct qnn_fb_vector subgraphs = qnn_fb_list(model, TFLITE_MODEL_SUBGRAPHS);
	int32_t version = qnn_fb_i32(model, TFLITE_MODEL_VERSION, 0);

	if (subgraphs.length == 0)
		qnn_graph_fail(graph, -EINVAL, "the model has no subgraph");
	if (version != TFLITE_VERSION)
		qnn_graph_fail(graph, -ENOTSUP, "the schema version is %d, not %d", version,
			       TFLITE_VERSION);
	reader->codes = qnn_fb_list(model, TFLITE_MODEL_CODES);
	reader->subgraph = qnn_fb_table_at(subgraphs, 0);
	reader->operators = qnn_fb_list(reader->subgraph, TFLITE_SUBGRAPH_OPERATORS);
	reader->inputs = qnn_fb_list(reader->subgraph, TFLITE_SUBGRAPH_INPUTS);
	reader->outputs = qnn_fb_list(reader->subgraph, TFLITE_SUBGRAPH_OUTPUTS);
	if (reader->outputs.length == 0)
		qnn_graph_fail(graph, -EINVAL, "the model has no output");

	graph->signature.format = QNN_FORMAT_TFLITE;
	qnn_tflite_use_arithmetic(graph);
	snprintf(graph->signature.name, sizeof(graph->signature.name), "%s",
		 qnn_fb_name(reader->subgraph, TFLITE_SUBGRAPH_NAME));
	return qnn_tflite_tensors_open(&reader->tensors, model, reader->subgraph);
}

static struct qnn_fb_table
code_table(const struct reader *reader, struct qnn_fb_table op)
{
	uint32_t index = (uint32_t)qnn_fb_i32(op, TFLITE_OPERATOR_CODE, 0);

	if (index >= reader->codes.length)
		qnn_graph_fail(reader->graph, -EINVAL, "an operator uses code entry %u of %u",
			       index, reader->codes.length);
	return qnn_fb_table_at(reader->codes, index);
}

/* Codes outgrew their first field. Old files lack the second, and new ones cap the first. */
static uint32_t
builtin_code(struct qnn_fb_table table)
{
	uint32_t short_code = qnn_fb_u8(table, TFLITE_CODE_SHORT);
	int32_t long_code = qnn_fb_i32(table, TFLITE_CODE_LONG, 0);

	if (short_code > INT8_MAX || long_code < 0)
		qnn_graph_fail(table.file->graph, -EINVAL, "an operator's code is negative");
	return QNN_MAX(short_code, (uint32_t)long_code);
}

/* Adds ", NAME," to a list that ends in a comma, unless it is there. False once it is full. */
static bool
list_operator(char *list, size_t size, struct qnn_fb_table table)
{
	uint32_t code = builtin_code(table);
	size_t length = strlen(list);
	char entry[CONTEXT_SIZE];

	if (code == TFLITE_OP_CUSTOM)
		snprintf(entry, sizeof(entry), " custom '%s',",
			 qnn_fb_name(table, TFLITE_CODE_CUSTOM_NAME));
	else if (code < TFLITE_OP_COUNT)
		snprintf(entry, sizeof(entry), " %s,", op_names[code]);
	else
		snprintf(entry, sizeof(entry), " builtin %u,", code);
	return strstr(list, entry) != NULL ||
	       (size_t)snprintf(list + length, size - length, "%s", entry) < size - length;
}

/* Names them all at once, so that a user need not export again for each. */
static void
refuse_unsupported(const struct reader *reader)
{
	char list[sizeof(struct qnn_error) - CONTEXT_SIZE] = "";
	bool has_room = true;

	if (reader->operators.length > QNN_MAX_NODES)
		qnn_graph_fail(reader->graph, -ENOTSUP, "%u operators are above the limit of %d",
			       reader->operators.length, QNN_MAX_NODES);
	for (uint32_t i = 0; i < reader->operators.length && reader->graph->status == 0; i++) {
		struct qnn_fb_table code =
			code_table(reader, qnn_fb_table_at(reader->operators, i));

		if (has_room && qnn_tflite_find_operator(builtin_code(code)) == NULL)
			has_room = list_operator(list, sizeof(list), code);
	}
	if (list[0] != '\0')
		qnn_graph_fail(reader->graph, -ENOTSUP, "unsupported operators:%.*s%s",
			       (int)strlen(list) - 1, list, has_room ? "" : "...");
}

static void
set_context(struct qnn_graph *graph, const char *kind, uint32_t index, const char *name)
{
	char *context = qnn_graph_alloc(graph, CONTEXT_SIZE, 1);

	if (context == NULL)
		return;
	snprintf(context, CONTEXT_SIZE, "%s %u (%s)", kind, index, name);
	graph->context = context;
}

/* Describes an input or output of the model, which errors then name. */
static bool
describe_port(const struct reader *reader, const char *kind, struct qnn_fb_vector ports,
	      uint32_t index, struct tflite_tensor *tensor)
{
	reader->graph->context = kind;
	if (!qnn_tflite_tensor_describe(&reader->tensors, qnn_fb_i32_at(ports, index), tensor))
		return false;
	set_context(reader->graph, kind, index, tensor->name);
	return reader->graph->status == 0;
}

/* A node that the caller feeds, with a free batch read as 1. */
static struct qnn_node *
add_placeholder(struct qnn_graph *graph, const struct tflite_tensor *tensor)
{
	struct qnn_node node = {
		.op = QNN_OP_INPUT,
		.type = tensor->type,
		.quant = tensor->quant,
		.shape = tensor->shape,
	};

	if (tensor->free_axes > 1)
		return qnn_graph_fail(graph, -ENOTSUP,
				      "dimension %d is free, which only the batch may be; give the "
				      "input a fixed shape and export again",
				      __builtin_ctz(tensor->free_axes & ~1U));
	if (tensor->free_axes != 0)
		node.shape.dim[0] = 1;
	return qnn_graph_add(graph, &node);
}

static void
read_inputs(struct reader *reader)
{
	struct tflite_tensor tensor;

	for (uint32_t i = 0; i < reader->inputs.length; i++) {
		if (!describe_port(reader, "input", reader->inputs, i, &tensor))
			return;

		struct qnn_node *node = add_placeholder(reader->graph, &tensor);

		node = qnn_tflite_tensor_define(&reader->tensors, &tensor, node);
		qnn_graph_mark_input(reader->graph, node, tensor.name);
	}
}

static void
read_operands(struct tflite_call *call, struct qnn_fb_table table, uint32_t nb_required)
{
	struct qnn_fb_vector inputs = qnn_fb_list(table, TFLITE_OPERATOR_INPUTS);

	if (nb_required == TFLITE_ALL_INPUTS)
		nb_required = QNN_MAX(inputs.length, 1);
	if (inputs.length < nb_required)
		qnn_graph_fail(call->graph, -EINVAL, "it has %u inputs, but needs %u",
			       inputs.length, nb_required);
	call->nb_inputs = inputs.length;
	call->inputs = qnn_graph_alloc(call->graph, inputs.length, sizeof(struct qnn_node *));
	for (uint32_t i = 0; i < inputs.length && call->graph->status == 0; i++) {
		int32_t index = qnn_fb_i32_at(inputs, i);

		/* -1 leaves out an optional input. */
		if (index != -1 || i < nb_required)
			call->inputs[i] = qnn_tflite_tensor_value(call->tensors, index);
	}
}

static struct qnn_fb_table
read_options(struct qnn_fb_table table, enum tflite_options expected)
{
	uint8_t type = qnn_fb_u8(table, TFLITE_OPERATOR_OPTIONS_TYPE);

	if (type == TFLITE_OPTIONS_NONE || expected == TFLITE_OPTIONS_NONE)
		return (struct qnn_fb_table){.file = table.file};
	if (type != expected)
		qnn_graph_fail(table.file->graph, -EINVAL, "its options are of type %u, not %u",
			       type, expected);
	return qnn_fb_table(table, TFLITE_OPERATOR_OPTIONS);
}

static void
read_operator(struct reader *reader, uint32_t index)
{
	struct qnn_graph *graph = reader->graph;
	struct qnn_fb_table table = qnn_fb_table_at(reader->operators, index);
	uint32_t code = builtin_code(code_table(reader, table));
	const struct tflite_operator *op = qnn_tflite_find_operator(code);
	struct tflite_call call = {graph, &reader->tensors, .variant = op->variant};

	set_context(graph, "operator", index, op_names[code]);
	call.options = read_options(table, op->options);
	call.outputs = qnn_fb_list(table, TFLITE_OPERATOR_OUTPUTS);
	if (call.outputs.length == 0 || (call.outputs.length > 1 && !op->has_many_outputs))
		qnn_graph_fail(graph, -EINVAL, "it has %u outputs", call.outputs.length);
	read_operands(&call, table, op->nb_required);
	if (qnn_tflite_tensor_describe(call.tensors, qnn_fb_i32_at(call.outputs, 0), &call.out))
		qnn_tflite_tensor_define(call.tensors, &call.out, op->read(&call));
}

static void
read_outputs(struct reader *reader)
{
	struct tflite_tensor tensor;

	for (uint32_t i = 0; i < reader->outputs.length; i++) {
		if (!describe_port(reader, "output", reader->outputs, i, &tensor))
			return;

		struct qnn_node *node =
			qnn_tflite_tensor_value(&reader->tensors, (int32_t)tensor.index);

		qnn_graph_mark_output(reader->graph, node, tensor.name);
	}
}

static void
read_body(struct reader *reader)
{
	for (uint32_t i = 0; i < reader->operators.length && reader->graph->status == 0; i++)
		read_operator(reader, i);
	read_outputs(reader);
}

static void
read_declared_outputs(const struct reader *reader)
{
	struct qnn_graph *graph = reader->graph;
	struct tflite_tensor tensor;

	for (uint32_t i = 0; i < reader->outputs.length; i++) {
		if (!describe_port(reader, "output", reader->outputs, i, &tensor))
			return;
		if (!tensor.has_rank || tensor.free_axes > 1)
			qnn_graph_fail(graph, -ENOTSUP,
				       "the file leaves its shape open; export with a batch of 1");
		qnn_graph_mark_output(graph, add_placeholder(graph, &tensor), tensor.name);
	}
}

int
qnn_tflite_read(struct qnn_graph *graph, const void *file, size_t size)
{
	struct reader reader;

	if (open_model(&reader, graph, file, size)) {
		refuse_unsupported(&reader);
		read_inputs(&reader);
		read_body(&reader);
	}
	graph->context = NULL;
	return graph->status;
}

/* The shape that an output declares may be a guess, so it counts only if none can be worked out. */
int
qnn_tflite_read_signature(struct qnn_graph *graph, const void *file, size_t size)
{
	struct reader reader;

	if (qnn_tflite_read(graph, file, size) != -ENOTSUP)
		return graph->status;
	qnn_graph_reset(graph);
	if (open_model(&reader, graph, file, size)) {
		read_inputs(&reader);
		read_declared_outputs(&reader);
	}
	graph->context = NULL;
	return graph->status;
}
