/* SPDX-License-Identifier: BSD-3-Clause */

/* Loop and Scan, whose body is a graph of its own. */

#include <errno.h>
#include <string.h>

#include "graph/check.h"
#include "graph/scan.h"
#include "graph/while.h"
#include "onnx/operator.h"
#include "onnx/scope.h"

#define MAX_IDENTITIES 8

/* The inputs of a Loop. Its body has the number of the trip in place of the limit. */
enum {
	LOOP_LIMIT,
	LOOP_CONDITION,
	LOOP_FIRST_VALUE
};

struct loop {
	const struct onnx_call *call;
	const Onnx__GraphProto *body;
	struct qnn_node *limit; /* An int64 scalar, or NULL. */
};

static struct qnn_node **
new_nodes(struct qnn_graph *graph, size_t count)
{
	return qnn_graph_alloc(graph, count, sizeof(struct qnn_node *));
}

/* Checks that the body has an input for each of the node's, and that none from first on is missing.
 */
static const Onnx__GraphProto *
read_body(const struct onnx_call *call, uint32_t first, size_t nb_outputs)
{
	const Onnx__AttributeProto *attribute = ONNX_ATTRIBUTE(call, "body", GRAPH);
	const Onnx__GraphProto *body = attribute != NULL ? attribute->g : NULL;

	if (body == NULL || body->n_input != QNN_MAX(call->nb_inputs, first) ||
	    body->n_output != nb_outputs)
		return qnn_graph_fail(call->graph, -EINVAL,
				      "it needs a body that fits its inputs and outputs");
	for (uint32_t i = first; i < call->nb_inputs; i++)
		if (call->inputs[i] == NULL)
			return qnn_graph_fail(call->graph, -EINVAL, "input %u is missing", i);
	return body;
}

static void
build_body(const struct onnx_call *call, const Onnx__GraphProto *body,
	   struct qnn_node *const *inputs, struct qnn_node **outputs)
{
	const struct onnx_scope *scope = qnn_onnx_scope_open_body(call->scope, body);
	struct qnn_graph *graph = call->graph;
	const char *context = graph->context;

	if (scope == NULL)
		return;
	qnn_onnx_scope_check_operators(scope);
	for (size_t i = 0; i < body->n_input; i++)
		qnn_onnx_scope_bind(scope, onnx_text(body->input[i]->name), inputs[i]);
	for (size_t i = 0; i < body->n_output; i++)
		outputs[i] = qnn_onnx_plain(
			graph, qnn_onnx_scope_build(scope, onnx_text(body->output[i]->name)));
	graph->context = context;
}

/* Whether an output of the body is one of its inputs, perhaps through a few Identity nodes. */
static bool
hands_on(const struct onnx_scope *scope, const char *input, const char *output)
{
	for (int i = 0; i < MAX_IDENTITIES && strcmp(input, output) != 0; i++) {
		const Onnx__NodeProto *producer = qnn_onnx_scope_producer(scope, output);

		if (producer == NULL || strcmp(onnx_text(producer->op_type), "Identity") != 0 ||
		    producer->n_input != 1)
			return false;
		output = producer->input[0];
	}
	return strcmp(input, output) == 0;
}

static struct qnn_node *
scalar(struct qnn_graph *graph, struct qnn_node *x)
{
	return qnn_build_reshape(graph, x, &(struct qnn_shape){0});
}

static struct qnn_node *
always(struct qnn_graph *graph)
{
	return qnn_build_convert(graph, qnn_build_scalar(graph, 1), QDEV_IO_TYPE_UINT8, NULL);
}

/* Whether the trip of this number is made. Without a condition, only the limit counts. */
static struct qnn_node *
makes_trip(const struct loop *loop, struct qnn_node *number, struct qnn_node *condition)
{
	struct qnn_graph *graph = loop->call->graph;

	condition = qnn_onnx_input(loop->call, LOOP_CONDITION) != NULL ? scalar(graph, condition) :
									 always(graph);
	if (loop->limit == NULL)
		return condition;
	return ONNX_BINARY(graph, MIN, condition, ONNX_BINARY(graph, LESS, number, loop->limit));
}

/* The carried values are the body's inputs. The condition among them is true on every trip. */
static void
build_trip(void *context, struct qnn_trip *trip)
{
	const struct loop *loop = context;
	struct qnn_graph *graph = loop->call->graph;
	struct qnn_node **results = trip->results;

	build_body(loop->call, loop->body, trip->values, results + LOOP_CONDITION);
	results[LOOP_LIMIT] = ONNX_WITH(graph, ADD, trip->values[LOOP_LIMIT], 1);
	trip->goes_on = makes_trip(loop, results[LOOP_LIMIT], results[LOOP_CONDITION]);
	results[LOOP_CONDITION] = trip->values[LOOP_CONDITION];
}

static struct qnn_node *
read_loop(struct onnx_call *call)
{
	size_t nb_outputs = call->proto->n_output;
	struct loop loop = {call, read_body(call, LOOP_FIRST_VALUE, nb_outputs + 1),
			    qnn_onnx_input(call, LOOP_LIMIT)};
	struct qnn_graph *graph = call->graph;

	if (loop.body == NULL ||
	    !QNN_VALID(graph, loop.body->n_input <= nb_outputs + LOOP_FIRST_VALUE,
		       "it has fewer outputs than carried values"))
		return NULL;

	uint32_t count = loop.body->n_input;
	const struct onnx_scope *names = qnn_onnx_scope_open_body(call->scope, loop.body);
	enum qnn_while_role *roles = qnn_graph_alloc(graph, count, sizeof(*roles));
	struct qnn_node **initial = new_nodes(graph, count),
			**results = new_nodes(graph, nb_outputs + LOOP_FIRST_VALUE);
	struct qnn_while form = {count,
				 nb_outputs + LOOP_FIRST_VALUE - count,
				 initial,
				 roles,
				 .build_trip = build_trip,
				 .context = &loop};

	if (graph->status != 0)
		return NULL;
	if (loop.limit != NULL)
		loop.limit = scalar(graph, loop.limit);
	initial[LOOP_LIMIT] = qnn_build_sequence(graph, &(struct qnn_shape){0}, 0, 0);
	initial[LOOP_CONDITION] = always(graph);
	roles[LOOP_CONDITION] = QNN_WHILE_INVARIANT;
	for (uint32_t i = LOOP_FIRST_VALUE; i < count; i++) {
		initial[i] = call->inputs[i];
		if (hands_on(names, onnx_text(loop.body->input[i]->name),
			     onnx_text(loop.body->output[i - 1]->name)))
			roles[i] = QNN_WHILE_INVARIANT;
	}
	form.starts = makes_trip(&loop, initial[LOOP_LIMIT], qnn_onnx_input(call, LOOP_CONDITION));
	qnn_build_while(graph, &form, results);
	for (size_t i = 0; i < nb_outputs; i++)
		call->outputs[i] = results[LOOP_FIRST_VALUE + i];
	return call->outputs[0];
}

/* An entry of one of Scan's lists, which are zeros if they are left out. */
static int64_t
scan_setting(const struct onnx_call *call, const char *name, uint32_t index, uint32_t count)
{
	struct onnx_ints list = qnn_onnx_ints(call, name, ONNX_NO_INPUT);

	if (list.count == 0 || !QNN_VALID(call->graph, list.count == count,
					  "'%s' has %zu values, not %u", name, list.count, count))
		return 0;
	return list.values[index];
}

/* With its steps along the first axis, in the order in which they are taken. */
static struct qnn_node *
scan_sequence(const struct onnx_call *call, struct qnn_node *x, uint32_t index, uint32_t count)
{
	struct qnn_graph *graph = call->graph;
	uint32_t axis = qnn_build_axis(graph, scan_setting(call, "scan_input_axes", index, count),
				       x->shape.rank);

	x = qnn_build_move_axis(graph, x, axis, 0);
	return scan_setting(call, call->opset < 9 ? "directions" : "scan_input_directions", index,
			    count) != 0 ?
		       qnn_build_reverse(graph, x, 1) :
		       x;
}

static struct qnn_node *
scan_collection(const struct onnx_call *call, struct qnn_node *x, uint32_t index, uint32_t count)
{
	struct qnn_graph *graph = call->graph;
	uint32_t axis = qnn_build_axis(graph, scan_setting(call, "scan_output_axes", index, count),
				       x->shape.rank);

	if (scan_setting(call, "scan_output_directions", index, count) != 0)
		x = qnn_build_reverse(graph, x, 1);
	return qnn_build_move_axis(graph, x, 0, axis);
}

static struct qnn_node *
read_scan(struct onnx_call *call)
{
	int64_t nb_sequences = qnn_onnx_int(call, "num_scan_inputs", 0);
	uint32_t nb_outputs = call->proto->n_output,
		 nb_carried = call->nb_inputs - (uint32_t)nb_sequences;
	struct qnn_graph *graph = call->graph;

	if (!QNN_VALID(graph,
		       nb_sequences > 0 && nb_sequences <= call->nb_inputs &&
			       nb_carried <= nb_outputs,
		       "'num_scan_inputs' does not fit its inputs and outputs"))
		return NULL;

	const Onnx__GraphProto *body = read_body(call, 0, nb_outputs);
	struct qnn_node **inputs = call->inputs, **ends = new_nodes(graph, nb_outputs);

	for (uint32_t i = nb_carried; i < call->nb_inputs && graph->status == 0; i++)
		inputs[i] = scan_sequence(call, inputs[i], i - nb_carried, nb_sequences);
	if (graph->status != 0)
		return NULL;

	struct qnn_scan *scan = qnn_scan_begin(graph, inputs[nb_carried]->shape.dim[0], false);

	for (uint32_t i = 0; i < call->nb_inputs; i++)
		inputs[i] = i < nb_carried ? qnn_scan_carry(graph, scan, inputs[i]) :
					     qnn_scan_item(graph, scan, inputs[i]);
	build_body(call, body, inputs, ends);
	qnn_scan_end(graph, scan,
		     &(struct qnn_scan_ends){nb_carried, inputs, ends, nb_outputs - nb_carried,
					     ends + nb_carried},
		     call->outputs);
	for (uint32_t i = nb_carried; i < nb_outputs && graph->status == 0; i++)
		call->outputs[i] = scan_collection(call, call->outputs[i], i - nb_carried,
						   nb_outputs - nb_carried);
	return call->outputs[0];
}

/* Before operator set 9, a list of lengths came first, and all else had a batch axis. */
static struct qnn_node *
read_any_scan(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;

	if (call->opset >= 9)
		return read_scan(call);
	if (call->nb_inputs == 0 || call->inputs[0] != NULL)
		return qnn_graph_fail(graph, -ENOTSUP, "'sequence_lens' is not supported");
	call->inputs++;
	call->nb_inputs--;
	for (uint32_t i = 0; i < call->nb_inputs; i++) {
		struct qnn_node *x = call->inputs[i];

		if (x != NULL && QNN_SUPPORTED(graph, x->shape.dim[0] == 1,
					       "a batch needs operator set 9 or later"))
			call->inputs[i] = qnn_build_drop_axes(graph, x, 1);
	}
	read_scan(call);
	for (size_t i = 0; i < call->proto->n_output; i++)
		call->outputs[i] = qnn_build_add_axes(graph, call->outputs[i], 1, 0);
	return call->outputs[0];
}

const struct onnx_operator qnn_onnx_loop_operators[] = {
	{"Loop", read_loop, 0, 0, 0},
	{"Scan", read_any_scan, 0, 0, 0},
	{0},
};
