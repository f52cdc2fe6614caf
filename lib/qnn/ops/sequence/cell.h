/* SPDX-License-Identifier: BSD-3-Clause */

/* A loop that is a recurrent cell, as one step. */

#ifndef QNN_OPS_SEQUENCE_CELL_H
#define QNN_OPS_SEQUENCE_CELL_H

#include "ops/sequence/cell_form.h"
#include "ops/sequence/sequence.h"

/* One row of bytes for each sample and trip. */
struct qnn_cell_rows {
	const struct qnn_buffer *buffer; /* NULL if there are none. */
	size_t start;
	ptrdiff_t trip_stride;
};

struct qnn_cell_output {
	const struct qnn_buffer *buffer;
	enum qnn_cell_result holds;
};

struct qnn_cell_step {
	struct qnn_step step;
	const struct qnn_cell_kernels *kernels;
	const struct qnn_kernels *copies;
	struct qnn_cell cell;
	struct qnn_scan scan;
	size_t unit_size; /* Of h or c without its spare lanes, in bytes. */

	struct qnn_cell_rows source, mask;
	bool active_truth;

	/* For a lookup, a row of x for each symbol. */
	const float *table;
	size_t table_pitch;
	struct qnn_symbols symbols;

	/* Row n is the state after n trips that all had symbol 0, which is how text is padded. */
	const char *padded_states;
	uint32_t max_padding;

	const struct qnn_buffer *states; /* They hold their initial values when the step starts. */
	const struct qnn_buffer *work;
	uint32_t nb_collections;
	struct qnn_cell_output collections[QNN_MAX_CELL_RESULTS];
};

void qnn_cell_run(const struct qnn_step *step, struct qnn_tile *tile);

/* Fills in the cell and the table. */
void qnn_cell_pack_weights(struct qnn_builder *builder, const struct qnn_cell_form *form,
			   struct qnn_cell_step *step);

#endif /* QNN_OPS_SEQUENCE_CELL_H */
