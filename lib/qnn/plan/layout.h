/* SPDX-License-Identifier: BSD-3-Clause */

/* Places buffers in scratch memory, so that those whose lives do not overlap can share a place. */

#ifndef QNN_LAYOUT_H
#define QNN_LAYOUT_H

#include "ops/builder.h"

struct qnn_layout;

/* Takes the list of buffers, which is in order of first use. Lives as long as the graph. */
struct qnn_layout *qnn_layout_create(struct qnn_graph *graph, struct qnn_buffer *buffers,
				     uint32_t last_time);

/* The most bytes that one sample has alive at once. */
size_t qnn_layout_sample_size(const struct qnn_layout *layout);

/* Sets every buffer's offset, and returns the size of the whole. */
size_t qnn_layout_place(const struct qnn_layout *layout, uint32_t nb_samples);

#endif /* QNN_LAYOUT_H */
