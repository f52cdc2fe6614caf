/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Recognises a loop whose body is one recurrent cell. Exporters arrange a cell's slices, sums and
 * products in many ways, so the body is matched by what it computes and not by its nodes.
 */

#ifndef QNN_OPS_SEQUENCE_CELL_FORM_H
#define QNN_OPS_SEQUENCE_CELL_FORM_H

#include "kernels/sequence/cell.h"
#include "ops/algorithm.h"

/* One value for each unit of the cell: a run of a tensor, or of each row of a sequence. */
struct qnn_span {
	const struct qnn_node *node;
	size_t first;
	bool is_sequence; /* The tensor has a row for each trip. */
};

#define QNN_MAX_BIASES 4

/* A sum of constants and at most one other term. */
struct qnn_gate_share {
	/* Rows of weights, or columns of a table or of the input itself. The node is NULL if unset.
	 */
	struct qnn_span term;
	uint32_t nb_biases;
	struct qnn_span biases[QNN_MAX_BIASES];
};

struct qnn_gate {
	struct qnn_gate_share input, recurrent;
};

enum qnn_cell_input {
	QNN_CELL_INPUT_GIVEN,	/* The source holds the input's shares of the gates. */
	QNN_CELL_INPUT_PRODUCT, /* They are the source times weights. */
	QNN_CELL_INPUT_LOOKUP,	/* They are the row of a table that the source names. */
};

/* What a result of the loop holds. */
enum qnn_cell_result {
	QNN_CELL_RESULT_H,
	QNN_CELL_RESULT_C,
	QNN_CELL_RESULT_H_OR_ZERO, /* Collects zero on a masked trip. */
};

#define QNN_MAX_CELL_RESULTS 8

struct qnn_cell_form {
	const struct qnn_node *loop;
	enum qnn_cell_kind kind;
	uint32_t nb_units, nb_gates;
	const struct qnn_node *h, *c; /* The carries; c only in an LSTM. */
	const struct qnn_node *new_c; /* Its range clips the memory. */
	struct qnn_gate gates[QNN_MAX_GATES];

	enum qnn_cell_input input;
	struct qnn_span source;	       /* Outside the loop. */
	const struct qnn_node *gather; /* Of a lookup. */

	/* One byte for each trip. Unless it has this truth, the trip leaves the state as it is. */
	struct qnn_span mask;
	bool active_truth;

	enum qnn_cell_result results[QNN_MAX_CELL_RESULTS];

	/* While matching. */
	bool takes_input_layer;	 /* Follows the input back to nodes before the loop. */
	struct qnn_match *match; /* Gets those of them that the cell computes. */
	struct qnn_span reset;	 /* The operand of a GRU's reset gate. */
	uint32_t nb_visits;	 /* Bounds the time that a hostile body can take. */
};

/* Fills in the form, and lists the nodes that the cell absorbs. False if the loop is no cell. */
bool qnn_cell_form_find(struct qnn_cell_form *form, struct qnn_match *match,
			bool takes_input_layer);

#endif /* QNN_OPS_SEQUENCE_CELL_FORM_H */
