/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Recurrent layers, which both readers compose from the nodes of the graph.
 * Errors are sticky, as in graph.h.
 */

#ifndef QNN_GRAPH_RECURRENT_H
#define QNN_GRAPH_RECURRENT_H

#include "graph/graph.h"

#define QNN_MAX_STATES 2

/* Replaces the states with those after one time step on x. The first state is also the output. */
typedef void qnn_build_cell_fn(struct qnn_graph *graph, const void *cell, struct qnn_node *x,
			       struct qnn_node **states);

struct qnn_recurrence {
	qnn_build_cell_fn *build_cell;
	const void *cell;
	bool is_reversed;
	/* [batch], or NULL. Past its length, a sequence keeps its states and gives zeros. */
	struct qnn_node *lengths;
	uint32_t nb_states;
	struct qnn_node *states[QNN_MAX_STATES]; /* Each [batch, size]. */
};

/* Runs over x [steps, batch, features], leaves the last states and returns all outputs. */
struct qnn_node *qnn_build_recurrence(struct qnn_graph *graph, struct qnn_recurrence *recurrence,
				      struct qnn_node *x);

enum qnn_cell_function {
	QNN_CELL_GATE,
	QNN_CELL_CANDIDATE,
	QNN_CELL_OUTPUT,
};

/* What every cell has. The gates are stacked along the first axis of each. */
struct qnn_gates {
	struct qnn_node *weights;		/* [gates * size, features] */
	struct qnn_node *recurrent_weights;	/* [gates * size, size of the output] */
	struct qnn_node *bias, *recurrent_bias; /* [gates * size], or NULL. */
	struct qnn_node *(*activate)(const void *context, enum qnn_cell_function function,
				     struct qnn_node *x);
	const void *context;
};

enum qnn_lstm_gate {
	QNN_LSTM_INPUT,
	QNN_LSTM_FORGET,
	QNN_LSTM_CANDIDATE,
	QNN_LSTM_OUTPUT,
	QNN_LSTM_NB_GATES
};

/* Its states are the output and the memory. */
struct qnn_lstm {
	struct qnn_gates cell;
	struct qnn_node *peepholes[QNN_LSTM_NB_GATES]; /* [size], or NULL. */
	/*
	 * The input gate may be 1 minus the forget gate, or the reverse. The weights of the derived
	 * gate are then not used.
	 */
	bool derives_input, derives_forget;
	float memory_limit;			       /* On its absolute value, or 0. */
	struct qnn_node *projection, *projection_bias; /* Of the output, or NULL. */
	float projection_limit;
};

/* Its gates are update, reset and candidate. */
struct qnn_gru {
	struct qnn_gates cell;
	bool resets_after; /* The reset gate scales the recurrent product, and not its operand. */
};

/* Their cells are a struct qnn_gates, qnn_gru and qnn_lstm. */
qnn_build_cell_fn qnn_build_rnn_cell, qnn_build_gru_cell, qnn_build_lstm_cell;

/* Clips to [-limit, limit], unless the limit is not above 0. */
struct qnn_node *qnn_build_limited(struct qnn_graph *graph, struct qnn_node *x, float limit);

#endif /* QNN_GRAPH_RECURRENT_H */
