/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * What an operator plans with. At load it turns its node into steps, and says which buffers they
 * use; the planner later gives each buffer a place in scratch. Errors go to the graph, and are
 * sticky.
 */

#ifndef QNN_BUILDER_H
#define QNN_BUILDER_H

#include "kernels/kernels.h"

/* A tensor for a tile of samples, which follow one another without a gap. */
struct qnn_buffer {
	size_t offset;	    /* In scratch. */
	size_t sample_size; /* 0 for a constant, which all samples share. */
	const char *constant;
	/*
	 * XORed into each byte by the writer. A sole reader that wants unsigned operands asks for
	 * it, and so saves a pass over the tensor.
	 */
	uint8_t flip;

	/* For the planner. Times count nodes. */
	bool can_flip;
	uint32_t first_use, last_use;
	size_t extra_size; /* Whatever the number of samples. */
	struct qnn_buffer *next, *next_to_end;
};

/* The samples that go through all steps together. */
struct qnn_tile {
	char *scratch;
	const struct qnn_batch *batch;
	uint32_t first; /* Sample of the batch. */
	uint32_t nb_samples;
	uint64_t failed; /* As qnn_model_run() returns it. */
};

/* Each operator has its own kind of step, which starts with this. */
struct qnn_step {
	void (*run)(const struct qnn_step *step, struct qnn_tile *tile);
	const struct qnn_step *next;
};

struct qnn_builder {
	struct qnn_graph *graph;
	struct qnn_arena *arena; /* The model's. */
	const struct qnn_kernels *kernels;
	const struct qnn_signature *signature; /* The model's too. */
	enum simd_isa isa;

	struct qnn_buffer **buffer_of; /* By node id. */
	uint32_t *nb_readers;	       /* By node id. */
	uint32_t now;

	const struct qnn_step **next_step;
	struct qnn_buffer **next_buffer;
	bool wants_flush; /* Some step would be slow on subnormals. */
};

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

/* Zeroed memory that lives as long as the model. */
void *qnn_builder_alloc(struct qnn_builder *builder, size_t count, size_t size);

/* Appends a copy of a step. */
void qnn_builder_add_step(struct qnn_builder *builder, const struct qnn_step *step, size_t size);

/* The buffer that holds an operand. */
struct qnn_buffer *qnn_builder_read(struct qnn_builder *builder, const struct qnn_node *node);

/* A new buffer for a node's result. */
struct qnn_buffer *qnn_builder_write(struct qnn_builder *builder, const struct qnn_node *node);

/* A buffer that only the steps of the current node use. */
struct qnn_buffer *qnn_builder_temporary(struct qnn_builder *builder, size_t sample_size,
					 size_t extra_size);

static inline bool
qnn_builder_failed(const struct qnn_builder *builder)
{
	return builder->graph->status != 0;
}

#endif /* QNN_BUILDER_H */
