/* SPDX-License-Identifier: BSD-3-Clause */

/* One trip of a recurrent cell, for any samples of a tile. */

#ifndef QNN_KERNELS_SEQUENCE_CELL_H
#define QNN_KERNELS_SEQUENCE_CELL_H

#include "kernels/kernels.h"

/* With x the input's share of a gate, and R h the state's: */
enum qnn_cell_kind {
	QNN_CELL_SIMPLE, /* h = tanh(x + R h) */
	QNN_CELL_LSTM,	 /* c = forget * c + input * candidate, and h = output * tanh(c) */
	/* Both have h = update * h + (1 - update) * candidate. */
	QNN_CELL_GRU,		  /* candidate = tanh(x + reset * R h) */
	QNN_CELL_GRU_RESET_FIRST, /* candidate = tanh(x + R (reset * h)) */
};

/* The order of the gates. The candidate is always last. */
enum {
	QNN_GATE_INPUT = 0,
	QNN_GATE_FORGET = 1,
	QNN_GATE_OUTPUT = 2,
	QNN_GATE_UPDATE = 0,
	QNN_GATE_RESET = 1,
	QNN_MAX_GATES = 4
};

/* Rows that go through the weights together. Every block of rows divides it. */
#define QNN_CELL_ROWS 24

/*
 * Weights whose rows of operands may lie anywhere. A panel is 3 or 4 vectors wide, and holds its
 * biases and then its weights for each operand in turn.
 */
struct qnn_cell_product {
	const float *panels;
	uint32_t depth; /* Operands in a row. 0 for a product that is not there. */
	uint32_t nb_panels;
	uint32_t panel_vectors;
};

struct qnn_cell {
	enum qnn_cell_kind kind;
	uint32_t width; /* Of the state and of each gate: the units, rounded up to whole vectors. */
	struct qnn_cell_product input; /* Gives x, unless the caller's rows are x already. */
	struct qnn_cell_product recurrent;
	struct qnn_cell_product candidate;  /* Only where the reset comes first. */
	uint32_t gate_start[QNN_MAX_GATES]; /* In a row of x. */
	float memory_min, memory_max;	    /* The bounds of an LSTM's c. */
	const float *candidate_bias;	    /* A GRU's: the part that the reset leaves alone. */
};

/* Floats in one row of a product's result. */
static inline size_t
qnn_cell_pitch(const struct qnn_cell_product *product, uint32_t lanes)
{
	return (size_t)product->nb_panels * product->panel_vectors * lanes;
}

/* Floats of work memory for one row. */
static inline size_t
qnn_cell_work(const struct qnn_cell *cell, uint32_t lanes)
{
	return qnn_cell_pitch(&cell->input, lanes) + qnn_cell_pitch(&cell->recurrent, lanes) +
	       qnn_cell_pitch(&cell->candidate, lanes) + cell->width;
}

struct qnn_cell_kernels {
	/*
	 * Updates up to QNN_CELL_ROWS states in place. A state is h, and for an LSTM then c. Each
	 * row's result is the same whichever rows come with it.
	 */
	void (*advance)(const struct qnn_cell *cell, const float *const *inputs,
			float *const *states, size_t nb_rows, float *work);
};

SIMD_DECLARE_TABLE(qnn_cell_kernels);

#endif /* QNN_KERNELS_SEQUENCE_CELL_H */
