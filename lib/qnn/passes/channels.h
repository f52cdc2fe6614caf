/* SPDX-License-Identifier: BSD-3-Clause */

/* What the passes that take layers apart by channel share. */

#ifndef QNN_PASSES_CHANNELS_H
#define QNN_PASSES_CHANNELS_H

#include "graph/graph.h"

/* Leaves the draft of a layer only the listed output channels: weights, bias and multipliers. */
void qnn_keep_channels(struct qnn_graph *graph, struct qnn_node *draft, const uint32_t *channels,
		       uint32_t count);

/* The listed items out of each run of nb_items, in memory that lives as long as the graph. */
void *qnn_keep_items(struct qnn_graph *graph, const void *runs, size_t nb_runs, size_t nb_items,
		     size_t item_size, const uint32_t *kept, uint32_t count);

static inline bool
qnn_pads_input(const struct qnn_node *layer)
{
	const struct qnn_window *y = &layer->conv.y, *x = &layer->conv.x;

	return layer->op == QNN_OP_CONV &&
	       (y->pad_before | y->pad_after | x->pad_before | x->pad_after) != 0;
}

#endif /* QNN_PASSES_CHANNELS_H */
