/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * What an algorithm packs with. It asks for its operands, for a place for its result and for
 * memory, and adds steps. Buffers get their place in scratch later. Errors go to the graph, and are
 * sticky.
 */

#ifndef QNN_OPS_BUILDER_H
#define QNN_OPS_BUILDER_H

#include "kernels/kernels.h"
#include "ops/step.h"
#include "ops/view.h"

/* What is known of a node while a plan is made. */
struct qnn_tensor {
	uint32_t nb_readers;	       /* The model's outputs count too. */
	const struct qnn_node *reader; /* One of them, or NULL for an output. */
	bool is_biased;		       /* See qnn_builder_bias(). */
	/* 1 + the port, if one algorithm reads or writes it there; see struct qnn_match. */
	uint32_t input_port, output_port;
	bool is_part;		  /* Was written straight into the CONCAT that reads it. */
	struct qnn_view view;	  /* Its buffer is NULL until the node has a place. */
	struct qnn_buffer *whole; /* The view's elements in a buffer of their own, if asked for. */
	/* Of a SCAN: where each result starts. It is row-major within each sample. */
	struct qnn_view *results;
};

struct qnn_builder {
	struct qnn_graph *graph;
	enum simd_isa isa;
	const struct qnn_kernels *kernels;
	struct qnn_scratch scratch;	   /* Its arena is the model's. */
	struct qnn_tensor *tensors;	   /* By node id. */
	const struct qnn_step **next_step; /* Where the next one is linked. */
	/* An algorithm sets this if it gains more from many samples than from a warm cache. */
	uint32_t least_tile_samples;
	uint32_t tile_multiple; /* If set, a tile is a whole number of so many samples. */
	uint32_t nb_inexact_steps;
};

/* Zeroed memory that lives as long as the model. */
void *qnn_builder_alloc(struct qnn_builder *builder, size_t count, size_t size);

/* Appends a copy of a step, and returns that. */
void *qnn_builder_add_step(struct qnn_builder *builder, const struct qnn_step *step, size_t size);

/* The same for a step that touches nothing outside its tensors, and uses qnn_tile_exact(). */
void qnn_builder_add_exact_step(struct qnn_builder *builder, const struct qnn_step *step,
				size_t size);

/* A buffer that only the steps of the current algorithm use. */
struct qnn_buffer *qnn_builder_temporary(struct qnn_builder *builder, size_t sample_size,
					 size_t extra_size);

/* An operand as it lies, with any strides. This never copies. */
struct qnn_view qnn_builder_view(struct qnn_builder *builder, const struct qnn_node *node);

/* An operand as a whole buffer. If it is a view of something else, this adds a step to copy it. */
struct qnn_buffer *qnn_builder_read(struct qnn_builder *builder, const struct qnn_node *node);

/*
 * An operand of an elementwise kernel, broadcast to the result. In the nest's innermost loop its
 * elements are neighbours, or all the same one. It is copied only if that is not so already.
 */
struct qnn_view qnn_builder_read_rows(struct qnn_builder *builder, const struct qnn_node *node,
				      const struct qnn_node *result);

/* A new buffer for a node's result. */
struct qnn_buffer *qnn_builder_write(struct qnn_builder *builder, const struct qnn_node *node);

/*
 * The same for a writer that can follow strides, which may get its share of the CONCAT that reads
 * the node. The writer works in pieces of the given size: 1 if it is exact, and else a vector.
 */
struct qnn_view qnn_builder_write_view(struct qnn_builder *builder, const struct qnn_node *node,
				       size_t piece_size);

/* Makes a view the node's result, with no step. */
void qnn_builder_alias(struct qnn_builder *builder, const struct qnn_node *node,
		       struct qnn_view view);

static inline struct qnn_tensor *
qnn_builder_tensor(const struct qnn_builder *builder, const struct qnn_node *node)
{
	return &builder->tensors[node->id];
}

/* What the node's writer adds to each int8 as it stores it: the kernels' dot_bias, or 0. */
static inline uint8_t
qnn_builder_bias(const struct qnn_builder *builder, const struct qnn_node *node)
{
	return qnn_builder_tensor(builder, node)->is_biased ? builder->kernels->dot_bias : 0;
}

/* The port where an algorithm must read an operand itself, or -1 if that is in scratch. */
static inline int
qnn_builder_input_port(const struct qnn_builder *builder, const struct qnn_node *operand)
{
	return (int)qnn_builder_tensor(builder, operand)->input_port - 1;
}

/* The port where an algorithm must write its result itself, or -1 if that goes to scratch. */
static inline int
qnn_builder_output_port(const struct qnn_builder *builder, const struct qnn_node *node)
{
	return (int)qnn_builder_tensor(builder, node)->output_port - 1;
}

static inline size_t
qnn_builder_vector_size(const struct qnn_builder *builder)
{
	return builder->kernels->lanes * sizeof(float);
}

static inline bool
qnn_builder_failed(const struct qnn_builder *builder)
{
	return builder->graph->status != 0;
}

#endif /* QNN_OPS_BUILDER_H */
