/* SPDX-License-Identifier: BSD-3-Clause */

/* Views: a slice, transposition or broadcast of a tensor, as strides over the same bytes. */

#ifndef QNN_OPS_VIEW_H
#define QNN_OPS_VIEW_H

#include "scratch/scratch.h"

/* Where the elements of one sample are, in bytes. The next sample is the buffer's sample_size on.
 */
struct qnn_view {
	struct qnn_buffer *buffer;
	size_t start;
	ptrdiff_t stride[QNN_MAX_RANK]; /* 0 for an axis of size 1. */
	ptrdiff_t trip_stride;		/* Only in a loop's own copies: added for each position. */
};

/* A whole row-major tensor, seen under a shape of the given rank, to which it broadcasts. */
struct qnn_view qnn_view_broadcast(struct qnn_buffer *buffer, const struct qnn_shape *shape,
				   size_t element_size, uint32_t rank);

/* A buffer that holds exactly the node's tensor. */
struct qnn_view qnn_view_whole(struct qnn_buffer *buffer, const struct qnn_node *node);

/* The same elements, with axes of size 1 put in front until there are as many as the rank. */
struct qnn_view qnn_view_extend(struct qnn_view view, const struct qnn_node *node, uint32_t rank);

/* How many of the node's last bytes in row-major order are also neighbours in the view. */
size_t qnn_view_run_size(const struct qnn_view *view, const struct qnn_node *node);

/* Whether the view is that of qnn_view_whole(). */
bool qnn_view_is_whole(const struct qnn_view *view, const struct qnn_node *node);

/* Turns the view of a node into one of another shape. False if strides cannot say that. */
bool qnn_view_reshape(struct qnn_view *view, const struct qnn_node *node,
		      const struct qnn_shape *shape);

#endif /* QNN_OPS_VIEW_H */
