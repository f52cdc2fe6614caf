/* SPDX-License-Identifier: BSD-3-Clause */

/* A DENSE or CONV node as one product of the matrix kernel. */

#ifndef QNN_LAYER_H
#define QNN_LAYER_H

#include "ops/layers/layers.h"

#define WORD_SIZE sizeof(uint32_t) /* See struct qnn_gemm. */

/* A dense layer is a 1 by 1 convolution over one line of pixels. */
struct qnn_layer {
	const struct qnn_node *node;
	bool is_float, is_depthwise;
	uint32_t nb_images, height, width, channels;
	uint32_t out_height, out_width, out_channels;
	struct qnn_window y, x;

	uint32_t group; /* Operands in a word. */
	/* Neighbouring pixels that share a row, so that few channels fill a vector. */
	uint32_t fold;
	uint32_t span; /* Words in a step; see struct qnn_gemm. */
	/*
	 * A row's words come in runs that are consecutive in memory: a line of the window, or one
	 * tap of it if it is dilated. A depthwise layer has a run for each word.
	 */
	uint32_t nb_runs, run_words, run_steps;
};

/* Rows of the product for one line of the result. The last may reach past the line. */
static inline uint32_t
qnn_layer_rows(const struct qnn_layer *layer)
{
	return QNN_DIV_UP(layer->out_width, layer->fold);
}

/* If not, the product goes to a buffer of its own, and is trimmed into the result. */
static inline bool
qnn_layer_writes_in_place(const struct qnn_layer *layer)
{
	return layer->out_width % layer->fold == 0;
}

static inline uint32_t
qnn_layer_panels(const struct qnn_layer *layer, uint32_t lanes)
{
	return QNN_DIV_UP(layer->out_channels * layer->fold * layer->span, lanes);
}

/*
 * The first word that a step takes from its run. Floats must not be read past the run, as a zero
 * weight would not cancel a NaN. So the last step backs up, and words taken twice weigh half.
 */
static inline uint32_t
qnn_layer_step_start(const struct qnn_layer *layer, uint32_t step)
{
	uint32_t start = step * layer->span;

	return layer->is_float ? QNN_MIN(start, layer->run_words - layer->span) : start;
}

/* Chooses the fold and the span, and sets what follows from them. */
void qnn_layer_arrange(struct qnn_layer *layer, uint32_t lanes);

/*
 * Fills in the panels, their sizes and the finish. A weight less its zero point may not fit an
 * operand, and is then split into parts: the product goes over the row's words once for each.
 */
void qnn_layer_pack(struct qnn_builder *builder, const struct qnn_layer *layer,
		    struct qnn_gemm *gemm);

#endif /* QNN_LAYER_H */
