/* SPDX-License-Identifier: BSD-3-Clause */

/* A layer's frame is its input as a product reads it: made of operands, and inside its padding. */

#ifndef QNN_OPS_LAYERS_FRAME_H
#define QNN_OPS_LAYERS_FRAME_H

#include "ops/layers/layer.h"

/* False for a frame past the limit on scratch memory. That bounds all sizes and offsets in it. */
bool qnn_frame_fits(const struct qnn_layer *layer);

/* Asks for the input in the form, or from the place, that makes the frame cheapest. */
void qnn_frame_wish(const struct qnn_layer *layer, struct qnn_match *match);

double qnn_frame_cost(const struct qnn_layer *layer);

/* Adds the step that makes the frame, unless the input is one already. */
struct qnn_buffer *qnn_frame_read(struct qnn_builder *builder, const struct qnn_layer *layer);

/* As qnn_builder_read(), but also for an operand in a port, which gets the bias on its way. */
struct qnn_buffer *qnn_read_anywhere(struct qnn_builder *builder, const struct qnn_node *x,
				     uint8_t bias);

#endif /* QNN_OPS_LAYERS_FRAME_H */
