/* SPDX-License-Identifier: BSD-3-Clause */

/* Composes RNN, GRU and LSTM layers: a scan whose body is the cell. */

#include "graph/recurrent.h"

#include "graph/check.h"
#include "graph/compose.h"
#include "graph/compose_math.h"
#include "graph/scan.h"

#define ADD(a, b) qnn_build_binary(graph, QNN_BINARY_ADD, a, b)
#define MUL(a, b) qnn_build_binary(graph, QNN_BINARY_MUL, a, b)

struct qnn_node *
qnn_build_limited(struct qnn_graph *graph, struct qnn_node *x, float limit)
{
	struct qnn_node clip = {.op = QNN_OP_UNARY,
				QNN_INPUTS(x),
				.range = {true, -limit, limit},
				.unary.kind = QNN_UNARY_CLIP};

	return limit > 0 ? qnn_graph_add(graph, &clip) : x;
}

/* Whether each trip counts, as [steps, batch, 1]. NULL if all do. */
static struct qnn_node *
trip_mask(struct qnn_graph *graph, struct qnn_node *lengths, const struct qnn_shape *x)
{
	if (lengths == NULL || qnn_are_full_lengths(lengths, x->dim[0]))
		return NULL;
	lengths = qnn_build_checked_lengths(graph, lengths, x->dim[0]);

	struct qnn_node *steps = qnn_build_convert(graph, qnn_build_positions(graph, x->dim[0], 2),
						   QDEV_IO_TYPE_INT32, NULL);

	return qnn_build_binary(
		graph, QNN_BINARY_LESS, steps,
		qnn_build_reshape(graph, lengths, &(struct qnn_shape){2, {x->dim[1], 1}}));
}

/* Builds a trip that counts only where the mask, if there is one, is true. Returns its output. */
static struct qnn_node *
masked_trip(struct qnn_graph *graph, const struct qnn_recurrence *recurrence, struct qnn_node *x,
	    struct qnn_node *mask, struct qnn_node **states)
{
	struct qnn_node *old[QNN_MAX_STATES], *output;

	for (uint32_t i = 0; i < recurrence->nb_states; i++)
		old[i] = states[i];
	if (graph->status == 0)
		recurrence->build_cell(graph, recurrence->cell, x, states);
	if (mask == NULL)
		return states[0];
	output = qnn_build_where(graph, mask, states[0], qnn_build_zero(graph, states[0]));
	for (uint32_t i = 0; i < recurrence->nb_states; i++)
		states[i] = qnn_build_where(graph, mask, states[i], old[i]);
	return output;
}

struct qnn_node *
qnn_build_recurrence(struct qnn_graph *graph, struct qnn_recurrence *recurrence, struct qnn_node *x)
{
	struct qnn_node *carries[QNN_MAX_STATES], *results[QNN_MAX_STATES + 1], *mask, *output;
	struct qnn_node **states = recurrence->states;
	uint32_t nb_states = recurrence->nb_states;

	if (graph->status != 0)
		return NULL;
	mask = trip_mask(graph, recurrence->lengths, &x->shape);

	struct qnn_scan *scan = qnn_scan_begin(graph, x->shape.dim[0], recurrence->is_reversed);

	for (uint32_t i = 0; i < nb_states; i++)
		states[i] = carries[i] = qnn_scan_carry(graph, scan, states[i]);
	mask = mask != NULL ? qnn_scan_item(graph, scan, mask) : NULL;
	output = masked_trip(graph, recurrence, qnn_scan_item(graph, scan, x), mask, states);
	qnn_scan_end(graph, scan, &(struct qnn_scan_ends){nb_states, carries, states, 1, &output},
		     results);
	for (uint32_t i = 0; i < nb_states; i++)
		states[i] = results[i];
	return results[nb_states];
}

/* Some of the equal parts of an axis. NULL stays NULL. */
static struct qnn_node *
parts(struct qnn_graph *graph, struct qnn_node *x, uint32_t axis, uint32_t nb_parts, uint32_t first,
      uint32_t count)
{
	uint32_t size = x != NULL ? x->shape.dim[axis] / nb_parts : 0;

	return x != NULL ? qnn_build_slice(graph, x, axis, first * size, count * size) : NULL;
}

static struct qnn_node *
activate(struct qnn_graph *graph, const struct qnn_gates *cell, enum qnn_cell_function function,
	 struct qnn_node *x)
{
	return graph->status == 0 ? cell->activate(cell->context, function, x) : NULL;
}

static struct qnn_node *
one_less(struct qnn_graph *graph, struct qnn_node *x)
{
	return qnn_build_binary(graph, QNN_BINARY_SUB, qnn_build_like(graph, x, 1), x);
}

/* What all gates get from the input and from the last output. */
static struct qnn_node *
gate_sums(struct qnn_graph *graph, const struct qnn_gates *cell, struct qnn_node *x,
	  struct qnn_node *output)
{
	struct qnn_node *bias =
		cell->recurrent_bias != NULL ? ADD(cell->bias, cell->recurrent_bias) : cell->bias;

	x = qnn_build_projection(graph, x, cell->weights, bias);
	return ADD(x, qnn_build_projection(graph, output, cell->recurrent_weights, NULL));
}

void
qnn_build_rnn_cell(struct qnn_graph *graph, const void *cell, struct qnn_node *x,
		   struct qnn_node **states)
{
	states[0] = activate(graph, cell, QNN_CELL_GATE, gate_sums(graph, cell, x, states[0]));
}

/* The recurrent product of some of a GRU's three gates. */
static struct qnn_node *
gru_product(struct qnn_graph *graph, const struct qnn_gates *cell, struct qnn_node *x,
	    uint32_t first, uint32_t count)
{
	struct qnn_node *weights = parts(graph, cell->recurrent_weights, 0, 3, first, count);

	return qnn_build_projection(graph, x, weights,
				    parts(graph, cell->recurrent_bias, 0, 3, first, count));
}

void
qnn_build_gru_cell(struct qnn_graph *graph, const void *gru_cell, struct qnn_node *x,
		   struct qnn_node **states)
{
	const struct qnn_gru *gru = gru_cell;
	const struct qnn_gates *cell = &gru->cell;
	uint32_t nb_early = gru->resets_after ? 3 : 2;
	struct qnn_node *old = states[0], *gates[2], *candidate;
	struct qnn_node *from_old = gru_product(graph, cell, old, 0, nb_early);

	x = qnn_build_projection(graph, x, cell->weights, cell->bias);
	for (uint32_t i = 0; i < QNN_DIM(gates); i++) {
		struct qnn_node *from_x = parts(graph, x, 1, 3, i, 1);

		gates[i] = activate(graph, cell, QNN_CELL_GATE,
				    ADD(from_x, parts(graph, from_old, 1, nb_early, i, 1)));
	}

	struct qnn_node *update = gates[0], *reset = gates[1];

	if (gru->resets_after)
		candidate = MUL(reset, parts(graph, from_old, 1, 3, 2, 1));
	else
		candidate = gru_product(graph, cell, MUL(reset, old), 2, 1);
	candidate = activate(graph, cell, QNN_CELL_CANDIDATE,
			     ADD(parts(graph, x, 1, 3, 2, 1), candidate));
	candidate = MUL(one_less(graph, update), candidate);
	states[0] = ADD(MUL(update, old), candidate);
}

static struct qnn_node *
lstm_gate(struct qnn_graph *graph, const struct qnn_lstm *lstm, enum qnn_lstm_gate gate,
	  struct qnn_node *sums, struct qnn_node *memory)
{
	struct qnn_node *sum = parts(graph, sums, 1, QNN_LSTM_NB_GATES, gate, 1);

	if (lstm->peepholes[gate] != NULL)
		sum = ADD(sum, MUL(lstm->peepholes[gate], memory));
	return activate(graph, &lstm->cell,
			gate == QNN_LSTM_CANDIDATE ? QNN_CELL_CANDIDATE : QNN_CELL_GATE, sum);
}

void
qnn_build_lstm_cell(struct qnn_graph *graph, const void *cell, struct qnn_node *x,
		    struct qnn_node **states)
{
	const struct qnn_lstm *lstm = cell;
	struct qnn_node *sums = gate_sums(graph, &lstm->cell, x, states[0]), *memory = states[1];
	struct qnn_node *input = lstm_gate(graph, lstm, QNN_LSTM_INPUT, sums, memory);
	struct qnn_node *forget = lstm_gate(graph, lstm, QNN_LSTM_FORGET, sums, memory);
	struct qnn_node *candidate = lstm_gate(graph, lstm, QNN_LSTM_CANDIDATE, sums, memory);
	struct qnn_node *output;

	if (lstm->derives_input)
		input = one_less(graph, forget);
	if (lstm->derives_forget)
		forget = one_less(graph, input);
	memory = MUL(forget, memory);
	memory = qnn_build_limited(graph, ADD(memory, MUL(input, candidate)), lstm->memory_limit);
	output = lstm_gate(graph, lstm, QNN_LSTM_OUTPUT, sums, memory);
	output = MUL(output, activate(graph, &lstm->cell, QNN_CELL_OUTPUT, memory));
	if (lstm->projection != NULL) {
		output = qnn_build_projection(graph, output, lstm->projection,
					      lstm->projection_bias);
		output = qnn_build_limited(graph, output, lstm->projection_limit);
	}
	states[0] = output;
	states[1] = memory;
}
