/* SPDX-License-Identifier: BSD-3-Clause */

/* RNN, GRU and LSTM, which share their inputs and most of their attributes. */

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "graph/check.h"
#include "graph/recurrent.h"
#include "onnx/operator.h"

enum {
	INPUT_X,
	INPUT_WEIGHTS,
	INPUT_RECURRENT_WEIGHTS,
	INPUT_BIASES,
	INPUT_LENGTHS,
	INPUT_FIRST_STATE,
	INPUT_PEEPHOLES = INPUT_FIRST_STATE + 2,
	INPUT_WEIGHT_SCALES, /* Scale and zero point of both weights, if those are quantized. */
};

enum cell_kind {
	CELL_RNN,
	CELL_GRU,
	CELL_LSTM
};

#define MAX_DIRECTIONS 2
#define MAX_FUNCTIONS 3

static const struct {
	uint32_t nb_gates, nb_states, nb_functions;
	const char *functions[MAX_FUNCTIONS];
} cell_kinds[] = {
	[CELL_RNN] = {1, 1, 1, {"Tanh"}},
	[CELL_GRU] = {3, 1, 2, {"Sigmoid", "Tanh"}},
	[CELL_LSTM] = {4, 2, 3, {"Sigmoid", "Tanh", "Tanh"}},
};

/*
 * The activations, with their default parameters. One that has an alpha or a beta takes the next
 * unused entry of the node's list of those.
 */
static const struct function {
	const char *name;
	uint32_t nb_parameters;
	float alpha, beta;
} known_functions[] = {
	{"Relu", 0, 0, 0},
	{"Tanh", 0, 0, 0},
	{"Sigmoid", 0, 0, 0},
	{"Softsign", 0, 0, 0},
	{"Softplus", 0, 0, 0},
	{"LeakyRelu", 1, 0.01F, 0},
	{"ThresholdedRelu", 1, 1, 0},
	{"Elu", 1, 1, 0},
	{"Affine", 2, 1, 0},
	{"ScaledTanh", 2, 1, 1},
	{"HardSigmoid", 2, 0.2F, 0.5F},
};

/* One direction of a layer. */
struct direction {
	const struct onnx_call *call;
	uint32_t index;
	struct function functions[MAX_FUNCTIONS];
};

/* Applies an activation that is also an ONNX operator, by making up a node for its reader. */
static struct qnn_node *
apply_operator(const struct onnx_call *call, const struct function *function, struct qnn_node *x)
{
	Onnx__AttributeProto alpha = {.name = (char[]){"alpha"},
				      .type = ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__FLOAT,
				      .f = function->alpha};
	Onnx__AttributeProto beta = {
		.name = (char[]){"beta"}, .type = alpha.type, .f = function->beta};
	Onnx__NodeProto proto = {.n_attribute = 2,
				 .attribute = (Onnx__AttributeProto *[]){&alpha, &beta}};
	struct onnx_call inner = {.graph = call->graph,
				  .proto = &proto,
				  .opset = call->opset,
				  .nb_inputs = 1,
				  .inputs = &x};

	return qnn_onnx_apply(qnn_onnx_find_operator(function->name), &inner);
}

/* As in ONNX Runtime, "clip" bounds the sums of the gates, and not an LSTM's memory. */
static struct qnn_node *
activate(const void *context, enum qnn_cell_function which, struct qnn_node *x)
{
	const struct direction *direction = context;
	const struct function *function = &direction->functions[which];
	struct qnn_graph *graph = direction->call->graph;

	if (which != QNN_CELL_OUTPUT)
		x = qnn_build_limited(graph, x, qnn_onnx_float(direction->call, "clip", 0));
	if (strcmp(function->name, "Affine") == 0)
		return qnn_onnx_affine(graph, x, function->alpha, function->beta);
	if (strcmp(function->name, "ScaledTanh") != 0)
		return apply_operator(direction->call, function, x);
	x = ONNX_UNARY(graph, TANH, qnn_onnx_affine(graph, x, function->beta, 0));
	return qnn_onnx_affine(graph, x, function->alpha, 0);
}

static struct function
find_function(struct qnn_graph *graph, const char *name)
{
	for (size_t i = 0; i < QNN_DIM(known_functions); i++)
		if (strcasecmp(known_functions[i].name, name) == 0)
			return known_functions[i];
	qnn_graph_fail(graph, -ENOTSUP, "activation '%s' is not supported", name);
	return known_functions[0];
}

static void
take_parameter(const struct onnx_call *call, const char *name, size_t *nb_taken, float *value)
{
	const Onnx__AttributeProto *list = ONNX_ATTRIBUTE(call, name, FLOATS);

	if (list != NULL && *nb_taken < list->n_floats)
		*value = list->floats[(*nb_taken)++];
}

static void
read_functions(const struct onnx_call *call, struct direction *directions, uint32_t nb_directions)
{
	const Onnx__AttributeProto *names = ONNX_ATTRIBUTE(call, "activations", STRINGS);
	uint32_t each = cell_kinds[call->variant].nb_functions;
	size_t nb_names = names != NULL ? names->n_strings : 0, nb_alphas = 0, nb_betas = 0;
	struct qnn_graph *graph = call->graph;

	/* RNN's own default names two, also for one direction. */
	if (nb_names > 0 && nb_names < (size_t)each * nb_directions)
		qnn_graph_fail(graph, -EINVAL, "'activations' has %zu names, not %u", nb_names,
			       each * nb_directions);
	for (uint32_t i = 0; i < each * nb_directions && graph->status == 0; i++) {
		struct function *function = &directions[i / each].functions[i % each];

		*function = find_function(
			graph, nb_names > 0 ? qnn_graph_name(graph, names->strings[i].data,
							     names->strings[i].len) :
					      cell_kinds[call->variant].functions[i % each]);
		if (function->nb_parameters > 0)
			take_parameter(call, "activation_alpha", &nb_alphas, &function->alpha);
		if (function->nb_parameters > 1)
			take_parameter(call, "activation_beta", &nb_betas, &function->beta);
	}
}

/* The direction's part of an input, without that axis. NULL if the input is left out. */
static struct qnn_node *
own_part(const struct direction *direction, uint32_t input, uint32_t axis)
{
	struct qnn_node *x = qnn_onnx_input(direction->call, input);
	struct qnn_graph *graph = direction->call->graph;

	return x != NULL ? qnn_build_drop_axes(graph,
					       qnn_build_slice(graph, x, axis, direction->index, 1),
					       1U << axis) :
			   NULL;
}

static struct qnn_node *
equal_part(struct qnn_graph *graph, struct qnn_node *x, uint32_t index, uint32_t count)
{
	uint32_t size = x != NULL ? x->shape.dim[0] / count : 0;

	return x != NULL ? qnn_build_slice(graph, x, 0, index * size, size) : NULL;
}

/* ONNX stacks an LSTM's gates as input, output, forget and candidate. */
static struct qnn_node *
in_lstm_order(struct qnn_graph *graph, struct qnn_node *x)
{
	static const uint32_t sources[QNN_LSTM_NB_GATES] = {0, 2, 3, 1};
	struct qnn_node *gates[QNN_LSTM_NB_GATES];

	for (uint32_t i = 0; i < QNN_LSTM_NB_GATES; i++)
		gates[i] = equal_part(graph, x, sources[i], QNN_LSTM_NB_GATES);
	return x != NULL ? qnn_build_concat(graph, gates, QNN_LSTM_NB_GATES, 0) : NULL;
}

static struct qnn_gates
read_cell(const struct direction *direction)
{
	struct qnn_graph *graph = direction->call->graph;
	struct qnn_node *biases = own_part(direction, INPUT_BIASES, 0);
	struct qnn_node *parts[] = {own_part(direction, INPUT_WEIGHTS, 0),
				    own_part(direction, INPUT_RECURRENT_WEIGHTS, 0),
				    equal_part(graph, biases, 0, 2),
				    equal_part(graph, biases, 1, 2)};

	for (size_t i = 0; i < QNN_DIM(parts) && direction->call->variant == CELL_LSTM; i++)
		parts[i] = in_lstm_order(graph, parts[i]);
	return (struct qnn_gates){parts[0], parts[1], parts[2], parts[3], activate, direction};
}

/* The batch is axis 1 of the sequence and the states, or with the other layout axis 0. */
static bool
is_batch_first(const struct onnx_call *call)
{
	return qnn_onnx_int(call, "layout", 0) != 0;
}

static struct qnn_node *
run_direction(const struct direction *direction, struct qnn_recurrence *recurrence,
	      struct qnn_node *x)
{
	const struct onnx_call *call = direction->call;
	struct qnn_graph *graph = call->graph;
	struct qnn_shape state_shape = {
		2, {x->shape.dim[1], call->inputs[INPUT_RECURRENT_WEIGHTS]->shape.dim[2]}};
	struct qnn_node *peepholes = own_part(direction, INPUT_PEEPHOLES, 0);
	struct qnn_lstm lstm = {.cell = read_cell(direction),
				.derives_forget = qnn_onnx_int(call, "input_forget", 0) != 0};
	struct qnn_gru gru = {lstm.cell, qnn_onnx_int(call, "linear_before_reset", 0) != 0};
	qnn_build_cell_fn *const builders[] = {qnn_build_rnn_cell, qnn_build_gru_cell,
					       qnn_build_lstm_cell};
	const void *const cells[] = {&lstm.cell, &gru, &lstm};
	struct qnn_recurrence own = *recurrence;

	lstm.peepholes[QNN_LSTM_INPUT] = equal_part(graph, peepholes, 0, 3);
	lstm.peepholes[QNN_LSTM_OUTPUT] = equal_part(graph, peepholes, 1, 3);
	lstm.peepholes[QNN_LSTM_FORGET] = equal_part(graph, peepholes, 2, 3);
	own.build_cell = builders[call->variant];
	own.cell = cells[call->variant];
	for (uint32_t i = 0; i < own.nb_states; i++) {
		own.states[i] = own_part(direction, INPUT_FIRST_STATE + i, is_batch_first(call));
		if (own.states[i] == NULL)
			own.states[i] =
				qnn_build_expand(graph, qnn_build_zero(graph, x), &state_shape);
	}
	x = qnn_build_recurrence(graph, &own, x);
	memcpy(recurrence->states, own.states, sizeof(own.states));
	return x;
}

static bool
check_input(const struct onnx_call *call, uint32_t index, struct qnn_shape shape)
{
	const struct qnn_node *x = qnn_onnx_input(call, index);

	return x == NULL || QNN_VALID(call->graph, qnn_shape_equal(&x->shape, &shape),
				      "input %u has shape %s, not %s", index,
				      qnn_shape_text(&x->shape).text, qnn_shape_text(&shape).text);
}

static bool
check_inputs(const struct onnx_call *call, uint32_t nb_directions)
{
	const struct qnn_shape *x = &call->inputs[INPUT_X]->shape;
	uint32_t size = call->inputs[INPUT_RECURRENT_WEIGHTS]->shape.dim[2];
	uint32_t rows = cell_kinds[call->variant].nb_gates * size,
		 batch = x->dim[!is_batch_first(call)];
	struct qnn_shape state = {3, {nb_directions, batch, size}};

	if (is_batch_first(call))
		state = (struct qnn_shape){3, {batch, nb_directions, size}};
	return QNN_VALID(call->graph, x->rank == 3, "its input has rank %u, not 3", x->rank) &&
	       check_input(call, INPUT_RECURRENT_WEIGHTS,
			   (struct qnn_shape){3, {nb_directions, rows, size}}) &&
	       QNN_VALID(call->graph, qnn_onnx_int(call, "hidden_size", size) == size,
			 "'hidden_size' is not the %u of its weights", size) &&
	       check_input(call, INPUT_WEIGHTS,
			   (struct qnn_shape){3, {nb_directions, rows, x->dim[2]}}) &&
	       check_input(call, INPUT_BIASES, (struct qnn_shape){2, {nb_directions, 2 * rows}}) &&
	       check_input(call, INPUT_LENGTHS, (struct qnn_shape){1, {batch}}) &&
	       check_input(call, INPUT_FIRST_STATE, state) &&
	       check_input(call, INPUT_FIRST_STATE + 1, state) &&
	       check_input(call, INPUT_PEEPHOLES, (struct qnn_shape){2, {nb_directions, 3 * size}});
}

/* Joins the directions' results along a new axis. */
static struct qnn_node *
stack(struct qnn_graph *graph, struct qnn_node **parts, uint32_t count, uint32_t axis)
{
	for (uint32_t i = 0; i < count; i++)
		parts[i] = qnn_build_move_axis(graph, qnn_build_add_axes(graph, parts[i], 1, 0), 0,
					       axis);
	return qnn_build_concat(graph, parts, count, axis);
}

/* ONNX Runtime gives a sequence of no steps zeros, whatever its initial state was. */
static struct qnn_node *
last_state(const struct onnx_call *call, uint32_t index, struct qnn_node *state)
{
	struct qnn_node *lengths = qnn_onnx_input(call, INPUT_LENGTHS);
	struct qnn_graph *graph = call->graph;

	if (lengths == NULL || qnn_onnx_input(call, INPUT_FIRST_STATE + index) == NULL)
		return state;
	return qnn_build_where(graph,
			       qnn_build_not(graph, qnn_build_add_axes(graph, lengths, 0, 1)),
			       qnn_build_zero(graph, state), state);
}

static struct qnn_node *
read_recurrent(struct onnx_call *call)
{
	static const char *const choices[] = {"forward", "reverse", "bidirectional", NULL};
	int choice = qnn_onnx_choice(call, "direction", choices);
	uint32_t nb_directions = choice == 2 ? 2 : 1,
		 nb_states = cell_kinds[call->variant].nb_states;
	struct direction directions[MAX_DIRECTIONS] = {{.call = call, .index = 0},
						       {.call = call, .index = 1}};
	struct qnn_node *outputs[MAX_DIRECTIONS] = {NULL},
			*states[QNN_MAX_STATES][MAX_DIRECTIONS] = {{NULL}};
	struct qnn_graph *graph = call->graph;
	bool is_turned = is_batch_first(call);

	if (!check_inputs(call, nb_directions))
		return NULL;
	read_functions(call, directions, nb_directions);

	struct qnn_node *x = qnn_build_move_axis(graph, call->inputs[INPUT_X], is_turned, 0);

	for (uint32_t d = 0; d < nb_directions && graph->status == 0; d++) {
		struct qnn_recurrence recurrence = {.is_reversed = choice == 1 || d == 1,
						    .lengths = qnn_onnx_input(call, INPUT_LENGTHS),
						    .nb_states = nb_states};

		outputs[d] = qnn_build_move_axis(
			graph, run_direction(&directions[d], &recurrence, x), 0, is_turned);
		for (uint32_t i = 0; i < nb_states; i++)
			states[i][d] = last_state(call, i, recurrence.states[i]);
	}
	for (uint32_t i = 0; i < nb_states; i++)
		qnn_onnx_set_output(call, 1 + i, stack(graph, states[i], nb_directions, is_turned));
	return stack(graph, outputs, nb_directions, 1 + is_turned);
}

/* From [directions, features, rows], with scales for each direction or for each of its rows. */
static struct qnn_node *
real_weights(const struct onnx_call *call, uint32_t input, uint32_t scale_input)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = qnn_onnx_to_float(graph, call->inputs[input]), *parameters[2];

	for (uint32_t i = 0; i < QNN_DIM(parameters); i++) {
		struct qnn_node *parameter = qnn_onnx_input(call, scale_input + i);

		if (parameter == NULL || call->inputs[input]->shape.rank != 3)
			return qnn_graph_fail(graph, -EINVAL,
					      "input %u needs rank 3, a scale and a zero point",
					      input);
		parameters[i] = ONNX_RESHAPE(graph, qnn_onnx_to_float(graph, parameter),
					     call->inputs[input]->shape.dim[0], 1, -1);
	}
	return qnn_build_swap_last_axes(
		graph,
		ONNX_BINARY(graph, MUL, ONNX_BINARY(graph, SUB, x, parameters[1]), parameters[0]));
}

/* What quantize_dynamic() makes of an LSTM. It runs on the real weights, with unrounded inputs. */
static struct qnn_node *
read_quantized_lstm(struct onnx_call *call)
{
	call->inputs[INPUT_WEIGHTS] = real_weights(call, INPUT_WEIGHTS, INPUT_WEIGHT_SCALES);
	call->inputs[INPUT_RECURRENT_WEIGHTS] =
		real_weights(call, INPUT_RECURRENT_WEIGHTS, INPUT_WEIGHT_SCALES + 2);
	return call->graph->status == 0 ? read_recurrent(call) : NULL;
}

const struct onnx_operator qnn_onnx_recurrent_operators[] = {
	{"RNN", read_recurrent, 3, ONNX_WIDENS | ONNX_NARROWS_ALL, CELL_RNN},
	{"GRU", read_recurrent, 3, ONNX_WIDENS | ONNX_NARROWS_ALL, CELL_GRU},
	{"LSTM", read_recurrent, 3, ONNX_WIDENS | ONNX_NARROWS_ALL, CELL_LSTM},
	{"com.microsoft.DynamicQuantizeLSTM", read_quantized_lstm, 3, 0, CELL_LSTM},
	{0},
};
