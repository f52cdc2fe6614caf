/* SPDX-License-Identifier: BSD-3-Clause */

/* A layer's weights, bias and scales, one output channel at a time, in the kernels' own terms. */

#ifndef QNN_OPS_LAYERS_CONSTANTS_H
#define QNN_OPS_LAYERS_CONSTANTS_H

#include <string.h>

#include "ops/layers/layer.h"

/*
 * An algorithm says in which order it wants a channel's weights with a list of picks. A pick is the
 * index of a weight, or one of these.
 */
#define QNN_PICK_ZERO UINT32_MAX
#define QNN_PICK_HALF (UINT32_C(1) << 30) /* Added to the index of a float: half of it. */

/* A list of QNN_PICK_ZERO that lives as long as the graph. */
uint32_t *qnn_picks_create(struct qnn_builder *builder, size_t count);

int32_t qnn_layer_weight_zero_point(const struct qnn_layer *layer, uint32_t channel);

/* One weight: a float, or an integer less its zero point. */
double qnn_layer_weight(const struct qnn_layer *layer, uint32_t channel, size_t index);

/*
 * A weight less its zero point spans -255 to 255. If operands are too narrow for that, it is the
 * sum of several pieces, and this says how many the layer needs. Usually it is 1.
 */
uint32_t qnn_layer_count_pieces(const struct qnn_layer *layer);

/* Writes one piece of the picked weights, as operands. */
void qnn_layer_pick(const struct qnn_layer *layer, uint32_t channel, uint32_t piece,
		    const uint32_t *picks, size_t count, void *operands);

/* The result is the layer's node, or a later one whose range applies as well. */
struct qnn_finish qnn_layer_finish(const struct qnn_builder *builder, const struct qnn_layer *layer,
				   const struct qnn_node *result);

/* The kernel's operand for an int8 activation is its value plus operand_bias. */
void qnn_layer_header(const struct qnn_layer *layer, const struct qnn_finish *finish,
		      uint32_t channel, int32_t operand_bias, uint32_t header[QNN_HEADER_SLOTS]);

/* Copies words to places that are a number of words apart, such as one lane of a panel. */
static inline void
qnn_deal_words(void *to, size_t distance, const void *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		memcpy((uint32_t *)to + i * distance, (const uint32_t *)words + i, QNN_WORD_SIZE);
}

#endif /* QNN_OPS_LAYERS_CONSTANTS_H */
