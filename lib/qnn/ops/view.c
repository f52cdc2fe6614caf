/* SPDX-License-Identifier: BSD-3-Clause */

/* The arithmetic of strides. */

#include "ops/view.h"

struct qnn_view
qnn_view_broadcast(struct qnn_buffer *buffer, const struct qnn_shape *shape, size_t element_size,
		   uint32_t rank)
{
	struct qnn_view view = {.buffer = buffer};
	size_t stride = element_size;

	for (uint32_t axis = shape->rank; axis-- > 0; stride *= shape->dim[axis])
		view.stride[axis + rank - shape->rank] =
			shape->dim[axis] == 1 ? 0 : (ptrdiff_t)stride;
	return view;
}

struct qnn_view
qnn_view_whole(struct qnn_buffer *buffer, const struct qnn_node *node)
{
	return qnn_view_broadcast(buffer, &node->shape, qdev_io_type_size(node->type),
				  node->shape.rank);
}

struct qnn_view
qnn_view_extend(struct qnn_view view, const struct qnn_node *node, uint32_t rank)
{
	const uint32_t nb_added = rank - node->shape.rank;

	for (uint32_t axis = rank; axis-- > 0;)
		view.stride[axis] = axis >= nb_added ? view.stride[axis - nb_added] : 0;
	return view;
}

size_t
qnn_view_run_size(const struct qnn_view *view, const struct qnn_node *node)
{
	size_t size = qdev_io_type_size(node->type);

	for (uint32_t axis = node->shape.rank; axis-- > 0; size *= node->shape.dim[axis])
		if (node->shape.dim[axis] > 1 && view->stride[axis] != (ptrdiff_t)size)
			break;
	return size;
}

bool
qnn_view_is_whole(const struct qnn_view *view, const struct qnn_node *node)
{
	const size_t size = qnn_node_size(node);

	return view->buffer != NULL && view->start == 0 && qnn_view_run_size(view, node) == size &&
	       view->buffer->sample_size == (qnn_node_is_constant(node) ? 0 : size);
}

/* Goes from the last axis to the first, and cuts each new axis from a run of evenly spaced ones. */
bool
qnn_view_reshape(struct qnn_view *view, const struct qnn_node *node, const struct qnn_shape *shape)
{
	struct qnn_view result = {view->buffer, .start = view->start};
	uint32_t old_axis = node->shape.rank;
	size_t left = 1;      /* Elements of the run that no new axis has taken, */
	ptrdiff_t stride = 0; /* and the distance between them. */

	for (uint32_t axis = shape->rank; axis-- > 0;) {
		const uint32_t length = shape->dim[axis];

		while (left % length != 0) {
			if (node->shape.dim[--old_axis] == 1)
				continue;
			if (left == 1)
				stride = view->stride[old_axis];
			else if (view->stride[old_axis] != stride * (ptrdiff_t)left)
				return false;
			left *= node->shape.dim[old_axis];
		}
		result.stride[axis] = length > 1 ? stride : 0;
		stride *= length;
		left /= length;
	}
	*view = result;
	return true;
}
