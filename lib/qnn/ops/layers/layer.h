/* SPDX-License-Identifier: BSD-3-Clause */

/* A DENSE or CONV node as every algorithm of layers sees it, and what its arithmetic costs. */

#ifndef QNN_OPS_LAYERS_LAYER_H
#define QNN_OPS_LAYERS_LAYER_H

#include "kernels/layers/panel.h"
#include "ops/algorithm.h"

/* Cycles that calling a step adds to each sample of a full burst. */
#define QNN_STEP_COST 2

/* A dense layer is a 1 by 1 convolution over one line of pixels, and so is a pointwise one. */
struct qnn_layer {
	const struct qnn_node *node;
	const struct qnn_kernels *kernels;
	bool is_float, is_depthwise;
	uint32_t nb_images, height, width, channels;
	uint32_t out_height, out_width, out_channels;
	struct qnn_window y, x;
	size_t nb_weights; /* Of one output channel. */
	uint32_t group;	   /* Operands in a word. */
};

struct qnn_layer qnn_layer_describe(const struct qnn_builder *builder, const struct qnn_node *node);

/* The same, but a pointwise convolution keeps the lines of its images. */
struct qnn_layer qnn_layer_describe_image(const struct qnn_builder *builder,
					  const struct qnn_node *node);

/* The convolution that a POOL node takes maxima of, if its sums can be pooled in its place. */
const struct qnn_node *qnn_pooled_convolution(const struct qnn_node *pool);

/* Where one tap of a pooling window falls. A tap in the padding repeats one that is inside. */
uint32_t qnn_pooled_position(const struct qnn_window *window, uint32_t position, uint32_t tap,
			     uint32_t length);

/* Cycles for one vector of sums: to add a term, and to finish and store it. */
double qnn_term_cost(const struct qnn_layer *layer);
double qnn_finish_cost(const struct qnn_layer *layer);

static inline bool
qnn_layer_is_padded(const struct qnn_layer *layer)
{
	return (layer->y.pad_before | layer->y.pad_after | layer->x.pad_before |
		layer->x.pad_after) != 0;
}

static inline bool
qnn_layer_is_pointwise(const struct qnn_layer *layer)
{
	return (layer->y.size | layer->y.stride | layer->x.size | layer->x.stride) == 1 &&
	       !qnn_layer_is_padded(layer);
}

static inline size_t
qnn_padded_length(const struct qnn_window *window, uint32_t length)
{
	return (size_t)window->pad_before + length + window->pad_after;
}

static inline size_t
qnn_layer_operand_size(const struct qnn_layer *layer)
{
	return QNN_WORD_SIZE / layer->group;
}

static inline size_t
qnn_layer_out_pixels(const struct qnn_layer *layer)
{
	return (size_t)layer->nb_images * layer->out_height * layer->out_width;
}

#endif /* QNN_OPS_LAYERS_LAYER_H */
