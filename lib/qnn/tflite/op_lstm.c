/* SPDX-License-Identifier: BSD-3-Clause */

/* UNIDIRECTIONAL_SEQUENCE_LSTM, the fused layer that Keras 2 converts to, and its float form. */

#include "tflite/op_lstm.h"

#include <errno.h>

#include "graph/check.h"
#include "tflite/operator.h"

static struct qnn_node *
optional_real(const struct tflite_call *call, uint32_t input)
{
	return qnn_tflite_input(call, input) != NULL ? qnn_tflite_real_input(call, input) : NULL;
}

/* A layer without an input gate derives it from the forget gate, whose weights fill its place. */
static struct qnn_node *
stack_gates(const struct tflite_call *call, uint32_t first)
{
	struct qnn_node *gates[QNN_LSTM_NB_GATES];

	for (uint32_t i = 0; i < QNN_LSTM_NB_GATES; i++)
		gates[i] = optional_real(call, first + i);
	if (call->inputs[TFLITE_LSTM_WEIGHTS + QNN_LSTM_INPUT] == NULL)
		gates[QNN_LSTM_INPUT] = gates[QNN_LSTM_FORGET];
	return qnn_build_concat(call->graph, gates, QNN_LSTM_NB_GATES, 0);
}

static struct qnn_node *
activate(const void *context, enum qnn_cell_function function, struct qnn_node *x)
{
	const struct tflite_call *call = context;
	struct qnn_node clip = {.op = QNN_OP_UNARY, QNN_INPUTS(x), .unary.kind = QNN_UNARY_CLIP};

	if (function == QNN_CELL_GATE)
		return qnn_build_unary(call->graph, QNN_UNARY_SIGMOID, x);
	if (qnn_fb_u8(call->options, TFLITE_LSTM_ACTIVATION) == TFLITE_ACTIVATION_TANH)
		return qnn_build_unary(call->graph, QNN_UNARY_TANH, x);
	clip.range = qnn_tflite_activation(call, TFLITE_LSTM_ACTIVATION);
	return clip.range.is_set ? qnn_graph_add(call->graph, &clip) : x;
}

static struct qnn_node *
run_float_lstm(const struct tflite_call *call, struct qnn_node *x)
{
	const struct qnn_shape *recurrent =
		&call->inputs[TFLITE_LSTM_RECURRENT_WEIGHTS + QNN_LSTM_OUTPUT]->shape;
	struct qnn_graph *graph = call->graph;
	struct qnn_lstm lstm = {
		.derives_input = call->inputs[TFLITE_LSTM_WEIGHTS + QNN_LSTM_INPUT] == NULL,
		.memory_limit = qnn_fb_f32(call->options, TFLITE_LSTM_MEMORY_LIMIT),
		.projection_limit = qnn_fb_f32(call->options, TFLITE_LSTM_PROJECTION_LIMIT),
		.cell = {.activate = activate, .context = call},
	};
	struct qnn_recurrence recurrence = {qnn_build_lstm_cell, &lstm, .nb_states = 2};

	lstm.cell.weights = stack_gates(call, TFLITE_LSTM_WEIGHTS);
	lstm.cell.recurrent_weights = stack_gates(call, TFLITE_LSTM_RECURRENT_WEIGHTS);
	lstm.cell.bias = stack_gates(call, TFLITE_LSTM_BIASES);
	lstm.peepholes[QNN_LSTM_INPUT] = optional_real(call, TFLITE_LSTM_PEEPHOLES);
	lstm.peepholes[QNN_LSTM_FORGET] = optional_real(call, TFLITE_LSTM_PEEPHOLES + 1);
	lstm.peepholes[QNN_LSTM_OUTPUT] = optional_real(call, TFLITE_LSTM_PEEPHOLES + 2);
	lstm.projection = optional_real(call, TFLITE_LSTM_PROJECTION);
	lstm.projection_bias = optional_real(call, TFLITE_LSTM_PROJECTION_BIAS);
	for (uint32_t i = 0; i < recurrence.nb_states; i++)
		recurrence.states[i] = qnn_build_expand(
			graph, qnn_build_zero(graph, x),
			&(struct qnn_shape){2, {x->shape.dim[1], recurrent->dim[1 - i]}});
	return qnn_build_recurrence(graph, &recurrence, x);
}

/* Whether the four gates have this input, in one shape. That of the input gate may be left out. */
static bool
check_gates(const struct tflite_call *call, uint32_t first, uint32_t rank)
{
	bool has_input_gate = call->inputs[TFLITE_LSTM_WEIGHTS + QNN_LSTM_INPUT] != NULL;
	const struct qnn_node *last = call->inputs[first + QNN_LSTM_OUTPUT];

	for (uint32_t i = first + !has_input_gate; i < first + QNN_LSTM_NB_GATES; i++) {
		const struct qnn_node *gate = call->inputs[i];

		if (!QNN_VALID(call->graph,
			       gate != NULL && last != NULL && gate->shape.rank == rank &&
				       qnn_shape_equal(&gate->shape, &last->shape),
			       "input %u is missing or has the wrong shape", i) ||
		    !QNN_SUPPORTED(call->graph, gate->type != QDEV_IO_TYPE_UINT8,
				   "input %u is uint8", i))
			return false;
	}
	return true;
}

static struct qnn_node *
read_lstm(const struct tflite_call *call)
{
	uint32_t time_axis = !qnn_fb_u8(call->options, TFLITE_LSTM_IS_TIME_MAJOR);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];

	if (!QNN_VALID(graph, call->nb_inputs >= TFLITE_LSTM_NORM_WEIGHTS && x->shape.rank == 3,
		       "it needs %d inputs, of which the first has rank 3",
		       TFLITE_LSTM_NORM_WEIGHTS) ||
	    !check_gates(call, TFLITE_LSTM_WEIGHTS, 2) ||
	    !check_gates(call, TFLITE_LSTM_RECURRENT_WEIGHTS, 2) ||
	    !check_gates(call, TFLITE_LSTM_BIASES, 1) ||
	    !QNN_VALID(graph,
		       call->inputs[TFLITE_LSTM_OUTPUT_STATE] == NULL &&
			       call->inputs[TFLITE_LSTM_MEMORY_STATE] == NULL,
		       "its states are not variables") ||
	    !QNN_SUPPORTED(graph,
			   qnn_tflite_input(call, TFLITE_LSTM_NORM_WEIGHTS + QNN_LSTM_FORGET) ==
				   NULL,
			   "layer normalization is not supported"))
		return NULL;
	x = qnn_build_move_axis(graph, x, time_axis, 0);
	if (x == NULL)
		return NULL;
	x = qnn_type_is_integer(x->type) ? qnn_tflite_run_int8_lstm(call, x) :
					   run_float_lstm(call, x);
	return qnn_build_move_axis(graph, x, 0, time_axis);
}

const struct tflite_operator qnn_tflite_lstm_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_UNIDIRECTIONAL_SEQUENCE_LSTM] = {read_lstm, 1, TFLITE_OPTIONS_SEQUENCE_LSTM,
						    .starts_fresh = true},
};
