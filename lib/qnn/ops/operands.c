/* SPDX-License-Identifier: BSD-3-Clause */

/* Hands an algorithm its operands and the place for its result, and copies a view only if needed.
 */

#include <string.h>

#include "ops/nest.h"

/* Finding a part's place walks the parts before it, so only this many are looked at. */
#define MAX_PLACED_PARTS QNN_MAX_IO

static struct qnn_buffer *
copy_constant(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_buffer *buffer = qnn_builder_alloc(builder, 1, sizeof(*buffer));
	char *data = qnn_builder_alloc(builder, 1, qnn_node_size(node) + QNN_SLACK);

	if (data == NULL)
		return NULL;
	if (qnn_node_size(node) > 0)
		memcpy(data, node->data, qnn_node_size(node));
	buffer->constant = data;
	return buffer;
}

struct qnn_view
qnn_builder_view(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_view *view = &qnn_builder_tensor(builder, node)->view;

	if (view->buffer == NULL && qnn_node_is_constant(node))
		*view = qnn_view_whole(copy_constant(builder, node), node);
	qnn_scratch_use(&builder->scratch, view->buffer);
	return *view;
}

struct qnn_buffer *
qnn_builder_read(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_tensor *tensor = qnn_builder_tensor(builder, node);

	if (tensor->whole != NULL) {
		qnn_scratch_use(&builder->scratch, tensor->whole);
		return tensor->whole;
	}

	const struct qnn_view view = qnn_builder_view(builder, node);

	if (qnn_builder_failed(builder) || qnn_view_is_whole(&view, node))
		return view.buffer;
	tensor->whole = qnn_builder_temporary(builder, qnn_node_size(node), 0);
	qnn_builder_copy(builder, &node->shape, qdev_io_type_size(node->type),
			 qnn_view_whole(tensor->whole, node), view);
	return tensor->whole;
}

/* The axis of a nest's innermost loop, or -1 if that loop goes over the samples. */
static int
innermost_axis(const struct qnn_shape *shape)
{
	int axis = (int)shape->rank - 1;

	while (axis >= 0 && shape->dim[axis] == 1)
		axis--;
	return axis;
}

struct qnn_view
qnn_builder_read_rows(struct qnn_builder *builder, const struct qnn_node *node,
		      const struct qnn_node *result)
{
	const uint32_t rank = result->shape.rank;
	const int axis = innermost_axis(&result->shape);
	const struct qnn_view view = qnn_view_extend(qnn_builder_view(builder, node), node, rank);

	if (axis >= 0 && (view.stride[axis] == 0 ||
			  view.stride[axis] == (ptrdiff_t)qdev_io_type_size(node->type)))
		return view;
	return qnn_view_extend(qnn_view_whole(qnn_builder_read(builder, node), node), node, rank);
}

void
qnn_builder_alias(struct qnn_builder *builder, const struct qnn_node *node, struct qnn_view view)
{
	for (uint32_t axis = 0; axis < node->shape.rank; axis++)
		if (node->shape.dim[axis] == 1)
			view.stride[axis] = 0;
	qnn_builder_tensor(builder, node)->view = view;
}

struct qnn_buffer *
qnn_builder_write(struct qnn_builder *builder, const struct qnn_node *node)
{
	/* A CONCAT has its buffer early if a part was written into it. */
	if (qnn_builder_tensor(builder, node)->view.buffer == NULL)
		qnn_builder_alias(
			builder, node,
			qnn_view_whole(qnn_builder_temporary(builder, qnn_node_size(node), 0),
				       node));
	return qnn_builder_view(builder, node).buffer;
}

/* The share of its CONCAT that a part fills, without a buffer. False if it lies too far back. */
static bool
find_share(const struct qnn_node *concat, const struct qnn_node *part, struct qnn_view *share)
{
	*share = qnn_view_whole(NULL, concat);
	for (uint32_t i = 0; i < QNN_MIN(concat->nb_inputs, MAX_PLACED_PARTS); i++) {
		if (concat->inputs[i] == part)
			return true;
		share->start +=
			concat->inputs[i]->shape.dim[concat->axis] * share->stride[concat->axis];
	}
	return false;
}

/* A piece that reached past the end of a row could spoil another part. */
static bool
fills_rows_exactly(const struct qnn_view *share, const struct qnn_node *part, size_t piece_size)
{
	const int axis = innermost_axis(&part->shape);
	const size_t size = qdev_io_type_size(part->type);

	return piece_size == 1 || (axis >= 0 && share->stride[axis] == (ptrdiff_t)size &&
				   part->shape.dim[axis] * size % piece_size == 0);
}

struct qnn_view
qnn_builder_write_view(struct qnn_builder *builder, const struct qnn_node *node, size_t piece_size)
{
	struct qnn_tensor *tensor = qnn_builder_tensor(builder, node);
	const struct qnn_node *concat = tensor->reader;
	struct qnn_view share;

	if (tensor->nb_readers != 1 || concat == NULL || concat->op != QNN_OP_CONCAT ||
	    concat->scan != node->scan || !find_share(concat, node, &share) ||
	    !fills_rows_exactly(&share, node, piece_size))
		return qnn_view_whole(qnn_builder_write(builder, node), node);
	share.buffer = qnn_builder_write(builder, concat);
	tensor->is_part = true;
	qnn_builder_alias(builder, node, share);
	return tensor->view;
}
