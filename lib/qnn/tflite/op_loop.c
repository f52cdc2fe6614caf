/* SPDX-License-Identifier: BSD-3-Clause */

/* WHILE, whose condition and body are subgraphs of their own. */

#include <errno.h>

#include "tflite/operator.h"

/* Fields of the options. */
enum {
	WHILE_CONDITION = 0,
	WHILE_BODY = 1,
};

/* Opens the condition or the body, which both take all carried values. */
static bool
open_part(const struct tflite_call *call, uint32_t field, struct tflite_subgraph *part)
{
	uint32_t nb_outputs = field == WHILE_BODY ? call->nb_inputs : 1;

	if (!qnn_tflite_subgraph_open(part, call->subgraph->model,
				      (uint32_t)qnn_fb_i32(call->options, field, 0)))
		return false;
	part->depth = call->subgraph->depth + 1;
	/* This also ends a subgraph that calls itself. */
	if (part->depth > QNN_MAX_SCAN_DEPTH)
		qnn_graph_fail(call->graph, -ENOTSUP,
			       "loops are nested deeper than the limit of %d", QNN_MAX_SCAN_DEPTH);
	if (part->inputs.length != call->nb_inputs || part->outputs.length != nb_outputs)
		qnn_graph_fail(call->graph, -EINVAL,
			       "its %s has %u inputs and %u outputs, but it carries %u values",
			       field == WHILE_BODY ? "body" : "condition", part->inputs.length,
			       part->outputs.length, call->nb_inputs);
	return call->graph->status == 0;
}

static void
read_part(const struct tflite_call *call, uint32_t field, struct qnn_trip *trip,
	  struct qnn_node *const *values, struct qnn_node **results)
{
	const char *context = call->graph->context;
	struct tflite_subgraph part;
	struct tflite_tensor tensor;

	if (!open_part(call, field, &part))
		return;
	part.trip = trip;
	qnn_tflite_subgraph_check_operators(&part);
	for (uint32_t i = 0; i < part.inputs.length; i++)
		if (qnn_tflite_tensor_describe(&part.tensors, qnn_fb_i32_at(part.inputs, i),
					       &tensor))
			qnn_tflite_tensor_define(&part.tensors, &tensor, values[i]);
	qnn_tflite_subgraph_read(&part);
	call->graph->context = context;
	for (uint32_t i = 0; i < part.outputs.length; i++)
		results[i] = qnn_tflite_tensor_value(&part.tensors, qnn_fb_i32_at(part.outputs, i));
}

static void
build_trip(void *context, struct qnn_trip *trip)
{
	const struct tflite_call *call = context;

	read_part(call, WHILE_BODY, trip, trip->values, trip->results);
	/* TFLite hands on the bytes, whatever scales the tensors have. */
	for (uint32_t i = 0; i < call->nb_inputs && call->graph->status == 0; i++)
		if (trip->results[i]->type == trip->values[i]->type)
			trip->results[i] = qnn_build_relabel(call->graph, trip->results[i],
							     &trip->values[i]->quant);
	read_part(call, WHILE_CONDITION, NULL, trip->results, &trip->goes_on);
}

static const enum qnn_while_role *
find_roles(const struct tflite_call *call)
{
	enum qnn_while_role *roles = qnn_graph_alloc(call->graph, call->nb_inputs, sizeof(*roles));
	struct tflite_subgraph body;
	struct tflite_tensor tensor;

	if (!open_part(call, WHILE_BODY, &body))
		return NULL;
	for (uint32_t i = 0; i < call->nb_inputs; i++) {
		int32_t input = qnn_fb_i32_at(body.inputs, i);

		if (qnn_fb_i32_at(body.outputs, i) == input)
			roles[i] = QNN_WHILE_INVARIANT;
		else if (qnn_tflite_tensor_describe(&body.tensors, input, &tensor) &&
			 tensor.is_list)
			roles[i] = QNN_WHILE_OPEN_LIST;
	}
	return roles;
}

static struct qnn_node *
read_while(const struct tflite_call *call)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node **results =
		qnn_graph_alloc(graph, call->nb_inputs, sizeof(struct qnn_node *));
	struct tflite_call context = *call;
	struct qnn_while loop = {
		.nb_carried = call->nb_inputs,
		.initial = call->inputs,
		.roles = find_roles(call),
		.build_trip = build_trip,
		.context = &context,
	};

	if (call->outputs.length != call->nb_inputs)
		return qnn_graph_fail(graph, -EINVAL, "it has %u inputs but %u outputs",
				      call->nb_inputs, call->outputs.length);
	read_part(call, WHILE_CONDITION, NULL, call->inputs, &loop.starts);
	qnn_build_while(graph, &loop, results);
	for (uint32_t i = 1; i < call->nb_inputs && graph->status == 0; i++)
		qnn_tflite_set_output(call, i, results[i]);
	return graph->status == 0 ? results[0] : NULL;
}

const struct tflite_operator qnn_tflite_loop_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_WHILE] = {read_while, TFLITE_ALL_INPUTS, TFLITE_OPTIONS_WHILE,
			     .has_many_outputs = true},
};
