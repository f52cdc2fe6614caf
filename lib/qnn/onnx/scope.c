/* SPDX-License-Identifier: BSD-3-Clause */

/* Builds the tensors of an ONNX graph on demand, without recursion along a chain of nodes. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "onnx/operator.h"
#include "onnx/scope.h"
#include "onnx/tensor.h"
#include "onnx/version.h"

#define OPERATOR_NAME_SIZE 96
#define OPERATOR_LIST_SIZE 800

/* A name. With neither a producer nor an initializer, it is an input. */
struct value {
	const char *name;
	struct task *producer;
	const Onnx__TensorProto *initializer;
	struct qnn_node *node;
	bool is_text;
};

/* The work of building one node of the file. Open tasks form a stack, each waiting for an input. */
struct task {
	const Onnx__NodeProto *proto;
	const struct onnx_scope *scope;
	const struct onnx_operator *op;
	enum {
		TASK_NEW,
		TASK_OPEN,
		TASK_DONE
	} state;
	struct task *waiter;
	bool in_branch; /* An If whose inputs are now the outputs of the branch taken. */
	size_t nb_ready;
	size_t nb_inputs;
	size_t nb_operands; /* The first inputs. The others are what its subgraphs use. */
	struct value **inputs;
};

struct onnx_scope {
	struct qnn_graph *graph;
	const struct onnx_scope *outer;
	int64_t opset;
	size_t nb_tasks;
	struct task *tasks;
	size_t nb_values;
	struct value *values; /* Sorted by name, which no file can make slow as it could a hash. */
};

/* This file reads it, because it alone opens a scope. */
static const struct onnx_operator if_operator = {.name = "If"};

void
qnn_onnx_set_context(struct qnn_graph *graph, const char *kind, const char *name)
{
	size_t size = strlen(kind) + strnlen(name, QNN_NAME_SIZE) + sizeof(" ''");
	char *context = qnn_graph_alloc(graph, size, 1);

	if (context == NULL)
		return;
	snprintf(context, size, "%s '%s'", kind, qnn_graph_name(graph, name, strlen(name)));
	graph->context = context;
}

static void
enter_task(const struct task *task)
{
	const Onnx__NodeProto *proto = task->proto;
	const char *name = onnx_text(proto->name);

	if (name[0] == '\0' && proto->n_output > 0)
		name = proto->output[0];
	qnn_onnx_set_context(task->scope->graph, task->op != NULL ? task->op->name : "node", name);
}

static void
format_operator(const Onnx__NodeProto *proto, char name[OPERATOR_NAME_SIZE])
{
	if (qnn_onnx_is_domain(proto->domain, ONNX_DEFAULT_DOMAIN))
		snprintf(name, OPERATOR_NAME_SIZE, "%s", onnx_text(proto->op_type));
	else
		snprintf(name, OPERATOR_NAME_SIZE, "%s.%s", proto->domain,
			 onnx_text(proto->op_type));
}

void
qnn_onnx_scope_check_operators(const struct onnx_scope *scope)
{
	/* Each name stands between a space and a comma, so that a search finds whole names. */
	char list[OPERATOR_LIST_SIZE] = "";
	size_t length = 0;

	for (size_t i = 0; i < scope->nb_tasks && length < sizeof(list); i++) {
		char name[OPERATOR_NAME_SIZE], item[OPERATOR_NAME_SIZE + 2];

		if (scope->tasks[i].op != NULL)
			continue;
		format_operator(scope->tasks[i].proto, name);
		snprintf(item, sizeof(item), " %s,", name);
		if (strstr(list, item) == NULL)
			length += snprintf(list + length, sizeof(list) - length, "%s", item);
	}
	if (length > 0)
		qnn_graph_fail(scope->graph, -ENOTSUP, "unsupported operators:%.*s%s",
			       (int)length - 1, list, length < sizeof(list) ? "" : "...");
}

static int
compare_values(const void *a, const void *b)
{
	return strcmp(((const struct value *)a)->name, ((const struct value *)b)->name);
}

static struct value *
find_value(const struct onnx_scope *scope, const char *name)
{
	struct value *value = NULL;

	for (; scope != NULL && value == NULL; scope = scope->outer)
		value = bsearch(&(struct value){.name = name}, scope->values, scope->nb_values,
				sizeof(*value), compare_values);
	return value;
}

static struct value *
require_value(const struct onnx_scope *scope, const char *name)
{
	struct value *value = find_value(scope, name);

	if (value == NULL)
		return qnn_graph_fail(scope->graph, -EINVAL, "nothing defines tensor '%.64s'",
				      name);
	return value;
}

static void
declare(struct onnx_scope *scope, const char *name, struct task *producer,
	const Onnx__TensorProto *initializer)
{
	if (onnx_text(name)[0] != '\0')
		scope->values[scope->nb_values++] = (struct value){
			.name = name, .producer = producer, .initializer = initializer};
}

static void
declare_task(struct onnx_scope *scope, const Onnx__NodeProto *proto)
{
	struct task *task = &scope->tasks[scope->nb_tasks++];
	char name[OPERATOR_NAME_SIZE];

	format_operator(proto, name);
	task->proto = proto;
	task->scope = scope;
	task->op =
		strcmp(name, if_operator.name) == 0 ? &if_operator : qnn_onnx_find_operator(name);
	for (size_t i = 0; i < proto->n_output; i++)
		declare(scope, proto->output[i], task, NULL);
}

/* Only an initializer and the input that it is the default of may share a name. */
static void
sort_values(struct onnx_scope *scope)
{
	size_t count = 0;

	qsort(scope->values, scope->nb_values, sizeof(*scope->values), compare_values);
	for (size_t i = 0; i < scope->nb_values; i++) {
		struct value value = scope->values[i];
		struct value *last = &scope->values[count > 0 ? count - 1 : 0];

		if (count == 0 || compare_values(last, &value) != 0)
			scope->values[count++] = value;
		else if (last->producer != NULL || value.producer != NULL ||
			 (last->initializer == NULL) == (value.initializer == NULL))
			qnn_graph_fail(scope->graph, -EINVAL, "tensor '%.64s' is defined twice",
				       value.name);
		else if (value.initializer != NULL)
			*last = value;
	}
	scope->nb_values = count;
}

static struct onnx_scope *
open_scope(struct qnn_graph *graph, const Onnx__GraphProto *proto, const struct onnx_scope *outer,
	   int64_t opset)
{
	size_t nb_values = proto->n_input + proto->n_initializer;
	struct onnx_scope *scope = qnn_graph_alloc(graph, 1, sizeof(*scope));

	if (scope == NULL)
		return NULL;
	for (size_t i = 0; i < proto->n_node; i++)
		nb_values += proto->node[i]->n_output;
	*scope = (struct onnx_scope){.graph = graph, .outer = outer, .opset = opset};
	scope->tasks = qnn_graph_alloc(graph, proto->n_node, sizeof(*scope->tasks));
	scope->values = qnn_graph_alloc(graph, nb_values, sizeof(*scope->values));
	if (graph->status != 0)
		return NULL;

	for (size_t i = 0; i < proto->n_input; i++)
		declare(scope, proto->input[i]->name, NULL, NULL);
	for (size_t i = 0; i < proto->n_initializer; i++)
		declare(scope, proto->initializer[i]->name, NULL, proto->initializer[i]);
	for (size_t i = 0; i < proto->n_node; i++)
		declare_task(scope, proto->node[i]);
	sort_values(scope);
	return graph->status == 0 ? scope : NULL;
}

struct onnx_scope *
qnn_onnx_scope_open(struct qnn_graph *graph, const Onnx__ModelProto *model)
{
	int64_t opset = qnn_onnx_imported_version(model, ONNX_DEFAULT_DOMAIN);

	/* Exporters write the sets last, so a file that is cut at the right place has none. */
	if (model->n_opset_import == 0)
		return qnn_graph_fail(graph, -EINVAL, "the ONNX file names no operator set");
	/* ONNX Runtime takes a set that the file does not name to be the latest. */
	return open_scope(graph, model->graph, NULL, opset > 0 ? opset : INT64_MAX);
}

struct onnx_scope *
qnn_onnx_scope_open_body(const struct onnx_scope *outer, const Onnx__GraphProto *body)
{
	return open_scope(outer->graph, body, outer, outer->opset);
}

bool
qnn_onnx_scope_is_initializer(const struct onnx_scope *scope, const char *name)
{
	const struct value *value = find_value(scope, name);

	return value != NULL && value->initializer != NULL;
}

const Onnx__NodeProto *
qnn_onnx_scope_producer(const struct onnx_scope *scope, const char *name)
{
	const struct value *value = find_value(scope, name);

	return value != NULL && value->producer != NULL ? value->producer->proto : NULL;
}

void
qnn_onnx_scope_bind(const struct onnx_scope *scope, const char *name, struct qnn_node *node)
{
	struct value *value = require_value(scope, name);

	if (value != NULL)
		value->node = node;
}

static void
add_input(struct task *task, struct value *value)
{
	struct qnn_graph *graph = task->scope->graph;

	task->inputs = qnn_graph_grow(graph, task->inputs, task->nb_inputs, sizeof(struct value *));
	if (graph->status == 0)
		task->inputs[task->nb_inputs++] = value;
}

/* Makes a name one more input of the task, if it comes from outside the task's subgraphs. */
static void
capture_name(struct task *task, const struct onnx_scope *inner, const char *name)
{
	struct value *value = find_value(inner, name);

	if (value != NULL && value == find_value(task->scope, name))
		add_input(task, value);
}

/* A loop waits for all that its body uses from outside, so that none of it is built in the loop. */
static void
capture_subgraphs(struct task *task, const struct onnx_scope *outer, const Onnx__NodeProto *proto)
{
	for (size_t k = 0; k < proto->n_attribute; k++) {
		const Onnx__GraphProto *body = proto->attribute[k]->g;
		const struct onnx_scope *inner =
			body != NULL ? qnn_onnx_scope_open_body(outer, body) : NULL;

		for (size_t i = 0; inner != NULL && i < body->n_output; i++)
			capture_name(task, inner, onnx_text(body->output[i]->name));
		for (size_t n = 0; inner != NULL && n < body->n_node; n++) {
			for (size_t i = 0; i < body->node[n]->n_input; i++)
				capture_name(task, inner, body->node[n]->input[i]);
			capture_subgraphs(task, inner, body->node[n]);
		}
	}
}

static void
open_task(struct task *task, struct task *waiter)
{
	const Onnx__NodeProto *proto = task->proto;

	task->state = TASK_OPEN;
	task->waiter = waiter;
	if (task->op == NULL)
		qnn_onnx_scope_check_operators(task->scope);
	enter_task(task);
	if (task->op != NULL)
		qnn_onnx_check_attributes(task->scope->graph, task->op->name, proto);
	for (size_t i = 0; i < proto->n_input; i++)
		add_input(task, proto->input[i][0] != '\0' ?
					require_value(task->scope, proto->input[i]) :
					NULL);
	task->nb_operands = task->nb_inputs;
	if (task->op != &if_operator)
		capture_subgraphs(task, task->scope, proto);
}

static struct onnx_call
start_call(const struct task *task)
{
	struct qnn_graph *graph = task->scope->graph;
	struct onnx_call call = {.graph = graph,
				 .proto = task->proto,
				 .scope = task->scope,
				 .opset = task->scope->opset};

	enter_task(task);
	call.inputs = qnn_graph_alloc(graph, task->nb_operands, sizeof(struct qnn_node *));
	call.outputs = qnn_graph_alloc(graph, task->proto->n_output, sizeof(struct qnn_node *));
	if (graph->status != 0)
		return call;
	call.nb_inputs = task->nb_operands;
	for (size_t i = 0; i < task->nb_operands; i++) {
		if (task->inputs[i] == NULL)
			continue;
		call.inputs[i] = task->inputs[i]->node;
		call.is_text |= task->inputs[i]->is_text;
		if (task->inputs[i]->is_text && (i > 0 || (task->op->flags & ONNX_MOVES) == 0))
			qnn_graph_fail(graph, -ENOTSUP,
				       "strings are supported only as class labels");
	}
	return call;
}

static void
finish_task(struct task *task, const struct onnx_call *call)
{
	task->state = TASK_DONE;
	for (size_t i = 0; i < task->proto->n_output; i++) {
		struct value *value = find_value(task->scope, task->proto->output[i]);

		if (value == NULL)
			continue;
		value->node = call->outputs[i];
		value->is_text = call->is_text && i == 0;
	}
}

/* PyTorch writes an If on a shape for each squeeze(), so the condition is known at load. */
static void
take_branch(struct task *task, const struct onnx_call *call)
{
	const struct qnn_node *condition = qnn_onnx_constant_input(call, 0, "cond");
	const Onnx__AttributeProto *branch = NULL;
	const struct onnx_scope *inner;

	if (condition != NULL && qnn_node_elements(condition) == 1)
		branch = ONNX_ATTRIBUTE(
			call, qnn_constant_real(condition, 0) != 0 ? "then_branch" : "else_branch",
			GRAPH);
	if (branch == NULL || branch->g == NULL || branch->g->n_output != task->proto->n_output) {
		qnn_graph_fail(call->graph, -EINVAL,
			       "it needs one condition, and branches that give all its outputs");
		return;
	}
	inner = open_scope(call->graph, branch->g, task->scope, call->opset);
	if (inner == NULL)
		return;
	task->nb_ready = 0;
	task->nb_inputs = 0;
	task->inputs = NULL;
	for (size_t i = 0; i < branch->g->n_output; i++)
		add_input(task, require_value(inner, onnx_text(branch->g->output[i]->name)));
	task->nb_operands = task->nb_inputs;
	task->in_branch = true;
}

/* Runs a task whose inputs are ready. Returns the task to go on with. */
static struct task *
run_task(struct task *task)
{
	struct onnx_call call = start_call(task);

	if (call.graph->status != 0)
		return NULL;
	if (task->in_branch) {
		call.outputs = call.inputs;
	} else if (task->op == &if_operator) {
		take_branch(task, &call);
		return task;
	} else {
		call.outputs[0] = qnn_onnx_apply(task->op, &call);
	}
	finish_task(task, &call);
	return task->waiter;
}

/* Loads a value that has no node yet, or opens its producer. Returns the task to go on with. */
static struct task *
demand(struct qnn_graph *graph, struct value *value, struct task *waiter)
{
	if (value->initializer != NULL) {
		qnn_onnx_set_context(graph, "initializer", value->name);
		value->node = qnn_onnx_tensor(graph, value->initializer);
		value->is_text = value->initializer->data_type == ONNX_STRING;
		return waiter;
	}
	if (value->producer == NULL)
		return qnn_graph_fail(graph, -EINVAL, "input '%.64s' has no value", value->name);
	if (value->producer->state == TASK_NEW) {
		open_task(value->producer, waiter);
		return value->producer;
	}
	enter_task(value->producer);
	if (value->producer->state == TASK_OPEN)
		return qnn_graph_fail(graph, -EINVAL, "the graph has a cycle through '%.64s'",
				      value->name);
	return qnn_graph_fail(graph, -ENOTSUP, "its optional output '%.64s' is not supported",
			      value->name);
}

static struct task *
advance(struct task *task)
{
	for (; task->nb_ready < task->nb_inputs; task->nb_ready++) {
		struct value *input = task->inputs[task->nb_ready];

		if (input != NULL && input->node == NULL)
			return demand(task->scope->graph, input, task);
	}
	return run_task(task);
}

struct qnn_node *
qnn_onnx_scope_build(const struct onnx_scope *scope, const char *name)
{
	struct value *value = require_value(scope, name);
	struct qnn_graph *graph = scope->graph;
	struct task *task = NULL;

	while (graph->status == 0 && (task != NULL || value->node == NULL))
		task = task != NULL ? advance(task) : demand(graph, value, NULL);
	return graph->status == 0 ? value->node : NULL;
}
