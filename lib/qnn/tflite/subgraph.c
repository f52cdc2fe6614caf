/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads the operators of a subgraph in the file's order, each through its row of the table. */

#include "tflite/subgraph.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "tflite/op_list.h"
#include "tflite/operator.h"
#include "tflite/version.h"

#define CONTEXT_SIZE (2 * QNN_NAME_SIZE)

#define OP_NAME(NAME, VERSION) #NAME,
static const char *const op_names[] = {TFLITE_FOREACH_OP(OP_NAME)};

static struct qnn_fb_table
code_table(const struct tflite_subgraph *subgraph, struct qnn_fb_table op)
{
	uint32_t index = (uint32_t)qnn_fb_i32(op, TFLITE_OPERATOR_CODE, 0);

	if (index >= subgraph->model->codes.length)
		qnn_graph_fail(subgraph->tensors.graph, -EINVAL,
			       "an operator uses code entry %u of %u", index,
			       subgraph->model->codes.length);
	return qnn_fb_table_at(subgraph->model->codes, index);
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

/* For a custom operator, its own name. */
static const char *
operator_name(struct qnn_fb_table table)
{
	uint32_t code = builtin_code(table);

	if (code == TFLITE_OP_CUSTOM)
		return qnn_fb_name(table, TFLITE_CODE_CUSTOM_NAME);
	return code < TFLITE_OP_COUNT ? op_names[code] : "";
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

void
qnn_tflite_subgraph_check_operators(const struct tflite_subgraph *subgraph)
{
	char list[sizeof(struct qnn_error) - CONTEXT_SIZE] = "";
	bool has_room = true;

	if (subgraph->operators.length > QNN_MAX_NODES)
		qnn_graph_fail(subgraph->tensors.graph, -ENOTSUP,
			       "%u operators are above the limit of %d", subgraph->operators.length,
			       QNN_MAX_NODES);
	for (uint32_t i = 0; i < subgraph->operators.length && subgraph->tensors.graph->status == 0;
	     i++) {
		struct qnn_fb_table code =
			code_table(subgraph, qnn_fb_table_at(subgraph->operators, i));

		if (has_room &&
		    qnn_tflite_find_operator(builtin_code(code), operator_name(code)) == NULL)
			has_room = list_operator(list, sizeof(list), code);
	}
	if (list[0] != '\0')
		qnn_graph_fail(subgraph->tensors.graph, -ENOTSUP, "unsupported operators:%.*s%s",
			       (int)strlen(list) - 1, list, has_room ? "" : "...");
}

void
qnn_tflite_set_context(struct qnn_graph *graph, const char *kind, uint32_t index, const char *name)
{
	char *context = qnn_graph_alloc(graph, CONTEXT_SIZE, 1);

	if (context == NULL)
		return;
	snprintf(context, CONTEXT_SIZE, "%s %u (%s)", kind, index, name);
	graph->context = context;
}

static bool
is_variable(const struct tflite_call *call, int32_t index)
{
	return qnn_fb_u8(qnn_fb_table_at(call->tensors->tables, (uint32_t)index),
			 TFLITE_TENSOR_IS_VARIABLE);
}

static void
read_operands(struct tflite_call *call, const struct tflite_operator *op)
{
	uint32_t nb_required = op->nb_required;
	struct qnn_fb_vector inputs = qnn_fb_list(call->table, TFLITE_OPERATOR_INPUTS);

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
		if (i < nb_required ||
		    (index != -1 && !(op->starts_fresh && is_variable(call, index))))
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

static struct qnn_node *
read_first_output(struct tflite_call *call, const struct tflite_operator *op, uint32_t code)
{
	if (!qnn_tflite_tensor_describe(call->tensors, qnn_fb_i32_at(call->outputs, 0), &call->out))
		return NULL;
	if (code == TFLITE_OP_CONCATENATION && qnn_tflite_joins_list_parts(call))
		return qnn_tflite_read_list_write(call);
	read_operands(call, op);
	return call->graph->status == 0 ? op->read(call) : NULL;
}

static void
read_operator(struct tflite_subgraph *subgraph, uint32_t index)
{
	struct qnn_graph *graph = subgraph->tensors.graph;
	struct qnn_fb_table table = qnn_fb_table_at(subgraph->operators, index);
	struct qnn_fb_table kind = code_table(subgraph, table);
	uint32_t code = builtin_code(kind);
	const char *name = operator_name(kind);
	const struct tflite_operator *op = qnn_tflite_find_operator(code, name);
	struct tflite_call call = {graph, &subgraph->tensors, .subgraph = subgraph, .table = table};
	struct qnn_node *result;

	qnn_tflite_set_context(graph, subgraph->depth > 0 ? "loop operator" : "operator", index,
			       name);
	if (graph->status != 0)
		return;
	call.variant = op->variant;
	call.options = read_options(table, op->options);
	qnn_tflite_check_version(table, kind, code);
	call.outputs = qnn_fb_list(table, TFLITE_OPERATOR_OUTPUTS);
	if (call.outputs.length == 0 || (call.outputs.length > 1 && !op->has_many_outputs))
		qnn_graph_fail(graph, -EINVAL, "it has %u outputs", call.outputs.length);
	result = read_first_output(&call, op, code);
	if (result != NULL)
		qnn_tflite_tensor_define(call.tensors, &call.out, result);
}

bool
qnn_tflite_subgraph_open(struct tflite_subgraph *subgraph, const struct tflite_model *model,
			 uint32_t index)
{
	struct qnn_fb_table table = qnn_fb_table_at(model->subgraphs, index);

	*subgraph = (struct tflite_subgraph){
		.model = model,
		.table = table,
		.operators = qnn_fb_list(table, TFLITE_SUBGRAPH_OPERATORS),
		.inputs = qnn_fb_list(table, TFLITE_SUBGRAPH_INPUTS),
		.outputs = qnn_fb_list(table, TFLITE_SUBGRAPH_OUTPUTS),
	};
	return qnn_tflite_tensors_open(&subgraph->tensors, model->root, table);
}

void
qnn_tflite_subgraph_read(struct tflite_subgraph *subgraph)
{
	struct qnn_graph *graph = subgraph->tensors.graph;

	for (uint32_t i = 0; i < subgraph->operators.length && graph->status == 0; i++)
		read_operator(subgraph, i);
}
