/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The operators that only move data. SLICE, TRANSPOSE and RESHAPE give a view, which is copied
 * only for a reader that cannot follow its strides.
 */

#include "ops/move/gather.h"
#include "ops/nest.h"

static void
pack_reshape(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	struct qnn_view view = qnn_builder_view(builder, x);

	if (!qnn_view_reshape(&view, x, &node->shape))
		view = qnn_view_whole(qnn_builder_read(builder, x), node);
	qnn_builder_alias(builder, node, view);
}

static void
pack_transpose(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_view source = qnn_builder_view(builder, node->inputs[0]);
	struct qnn_view view = source;

	for (uint32_t axis = 0; axis < node->shape.rank; axis++)
		view.stride[axis] = source.stride[node->perm[axis]];
	qnn_builder_alias(builder, node, view);
}

static void
pack_slice(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_view view = qnn_builder_view(builder, node->inputs[0]);

	for (uint32_t axis = 0; axis < node->shape.rank; axis++) {
		view.start += node->slice.start[axis] * view.stride[axis];
		view.stride[axis] *= node->slice.step[axis];
	}
	qnn_builder_alias(builder, node, view);
}

static struct qnn_view
from_corner(struct qnn_view view, const uint32_t corner[QNN_MAX_RANK])
{
	for (uint32_t axis = 0; axis < QNN_MAX_RANK; axis++)
		view.start += corner[axis] * view.stride[axis];
	return view;
}

/* Copies a whole operand into the result, with its first element at the corner. */
static void
add_insertion(struct qnn_builder *builder, struct qnn_view result, const uint32_t *corner,
	      const struct qnn_node *operand)
{
	if (qnn_node_elements(operand) > 0)
		qnn_builder_copy(builder, &operand->shape, qdev_io_type_size(operand->type),
				 from_corner(result, corner), qnn_builder_view(builder, operand));
}

static void
pack_concat(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_view result = qnn_view_whole(qnn_builder_write(builder, node), node);
	uint32_t corner[QNN_MAX_RANK] = {0};

	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		if (!qnn_builder_tensor(builder, node->inputs[i])->is_part)
			add_insertion(builder, result, corner, node->inputs[i]);
		corner[node->axis] += node->inputs[i]->shape.dim[node->axis];
	}
}

/* Fills the part of a result from a corner on that has the given shape. */
static void
add_fill(struct qnn_builder *builder, struct qnn_view result, const uint32_t *corner,
	 const struct qnn_shape *shape, const struct qnn_node *value)
{
	const struct qnn_view repeated = {.buffer = qnn_builder_read(builder, value)};

	if (qnn_shape_span(shape, 0, shape->rank) > 0)
		qnn_builder_copy(builder, shape, qdev_io_type_size(value->type),
				 from_corner(result, corner), repeated);
}

/* Peels the padding off axis by axis, so that nothing is written twice. */
static void
pack_pad(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_view result = qnn_view_whole(qnn_builder_write(builder, node), node);
	const struct qnn_node *x = node->inputs[0];
	struct qnn_shape rest = node->shape;
	uint32_t corner[QNN_MAX_RANK] = {0};

	for (uint32_t axis = 0; axis < rest.rank; axis++) {
		rest.dim[axis] = node->pad.before[axis];
		add_fill(builder, result, corner, &rest, node->inputs[1]);
		rest.dim[axis] = node->pad.after[axis];
		corner[axis] = node->pad.before[axis] + x->shape.dim[axis];
		add_fill(builder, result, corner, &rest, node->inputs[1]);
		rest.dim[axis] = x->shape.dim[axis];
		corner[axis] = node->pad.before[axis];
	}
	add_insertion(builder, result, corner, x);
}

const struct qnn_algorithm *const qnn_move_algorithms[] = {
	QNN_ALGORITHM("reshape", QNN_OP_RESHAPE, .cost = qnn_cost_of_nothing, .pack = pack_reshape),
	QNN_ALGORITHM("transpose", QNN_OP_TRANSPOSE, .cost = qnn_cost_of_nothing,
		      .pack = pack_transpose),
	QNN_ALGORITHM("slice", QNN_OP_SLICE, .cost = qnn_cost_of_nothing, .pack = pack_slice),
	QNN_ALGORITHM("concat", QNN_OP_CONCAT, .pack = pack_concat),
	QNN_ALGORITHM("pad", QNN_OP_PAD, .pack = pack_pad),
	&qnn_gather_algorithm,
	&qnn_gather_elements_algorithm,
	&qnn_scatter_algorithm,
	NULL,
};
