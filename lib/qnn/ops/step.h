/* SPDX-License-Identifier: BSD-3-Clause */

/* What a plan is made of when it runs: steps, and the tile of samples that they work on. */

#ifndef QNN_OPS_STEP_H
#define QNN_OPS_STEP_H

#include "scratch/scratch.h"

/* The samples that go through all steps together. */
struct qnn_tile {
	char *scratch;
	const struct qnn_batch *batch;
	uint32_t first; /* Sample of the batch. */
	uint32_t nb_samples;
	uint32_t position; /* Of the innermost loop; see qnn_scan_position(). */
	bool is_in_place;  /* Its one sample is worked on in the caller's buffers; see plan/ports.h.
			    */
	uint64_t failed;   /* As qnn_model_run() returns it. */
};

/* Each algorithm has its own kind of step, which starts with this. */
struct qnn_step {
	void (*run)(const struct qnn_step *step, struct qnn_tile *tile);
	const struct qnn_step *next;
};

static inline void
qnn_steps_run(const struct qnn_step *first, struct qnn_tile *tile)
{
	for (const struct qnn_step *step = first; step != NULL; step = step->next)
		step->run(step, tile);
}

static inline char *
qnn_tile_at(const struct qnn_tile *tile, const struct qnn_buffer *buffer)
{
	return tile->scratch + buffer->offset;
}

/* For an operand that may be a constant. */
static inline const char *
qnn_tile_operand(const struct qnn_tile *tile, const struct qnn_buffer *buffer)
{
	return buffer->constant != NULL ? buffer->constant : qnn_tile_at(tile, buffer);
}

/* The same for an exact step, which may get the caller's own buffer, at any alignment. */
static inline char *
qnn_tile_exact(const struct qnn_tile *tile, const struct qnn_buffer *buffer)
{
	if (!tile->is_in_place || buffer->side == QNN_SIDE_NONE)
		return (char *)qnn_tile_operand(tile, buffer);
	return buffer->side == QNN_SIDE_INPUT ?
		       (char *)tile->batch->inputs[buffer->port][tile->first] :
		       tile->batch->outputs[buffer->port][tile->first];
}

#endif /* QNN_OPS_STEP_H */
