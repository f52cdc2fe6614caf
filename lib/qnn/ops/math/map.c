/* SPDX-License-Identifier: BSD-3-Clause */

/* Lays out the nest of an elementwise kernel, with rows as long as the operands allow. */

#include <string.h>

#include "ops/math/math.h"
#include "ops/nest.h"

/* In a row of fewer elements, starting the row takes as long as computing it. */
#define SHORT_ROW 32
/* A constant is repeated to no more than this many elements. */
#define MAX_REPEATED 2048

/* The elements that the nest's innermost loop takes from one sample. */
static size_t
row_length(const struct qnn_nest *nest)
{
	size_t length = 1;
	uint32_t innermost = 0;

	for (uint32_t axis = nest->shape.rank; axis-- > 0; length *= nest->shape.dim[axis]) {
		if (length == 1)
			innermost = axis;
		for (int i = 0; nest->shape.dim[axis] > 1 && i < QNN_PLANE_TENSORS; i++)
			if (nest->views[i].stride[axis] !=
			    nest->views[i].stride[innermost] * (ptrdiff_t)length)
				return length;
	}
	return length;
}

/*
 * Repeats a constant over the result's axes from the given one on, and over the samples too if
 * those axes hold only a short row.
 */
static struct qnn_view
repeat_constant(struct qnn_builder *builder, const struct qnn_view *view, size_t size,
		const struct qnn_shape *shape, uint32_t first_axis)
{
	const size_t count = qnn_shape_span(shape, first_axis, shape->rank);
	const size_t total = count * (count < SHORT_ROW ? QNN_MAX_BATCH : 1);
	struct qnn_buffer *buffer = qnn_builder_alloc(builder, 1, sizeof(*buffer));
	char *data = qnn_builder_alloc(builder, 1, total * size + QNN_SLACK);
	struct qnn_shape repeated = *shape;

	if (data == NULL)
		return *view;
	for (size_t i = 0; i < total; i++) {
		const char *from = view->buffer->constant + view->start;
		size_t rest = i;

		for (uint32_t axis = shape->rank; axis-- > first_axis; rest /= shape->dim[axis])
			from += (ptrdiff_t)(rest % shape->dim[axis]) * view->stride[axis];
		memcpy(data + i * size, from, size);
	}
	for (uint32_t axis = 0; axis < first_axis; axis++)
		repeated.dim[axis] = 1;
	buffer->constant = data;
	buffer->sample_size = total > count ? count * size : 0;
	return qnn_view_broadcast(buffer, &repeated, size, shape->rank);
}

/* A constant such as a mean for each of three channels would cut all work into rows of three. */
static void
lengthen_rows(struct qnn_builder *builder, struct qnn_nest *nest, const struct qnn_map *map)
{
	const struct qnn_shape *shape = &nest->shape;
	uint32_t first_axis = shape->rank;

	while (first_axis > 0 && qnn_shape_span(shape, first_axis, shape->rank) < SHORT_ROW)
		first_axis--;
	if (row_length(nest) >= SHORT_ROW ||
	    qnn_shape_span(shape, first_axis, shape->rank) > MAX_REPEATED ||
	    builder->graph->budget < builder->graph->pass_reserve)
		return;
	for (size_t i = 0; i < QNN_DIM(map->operands) && map->operands[i] != NULL; i++) {
		const struct qnn_node *x = map->operands[i];
		struct qnn_view *view = &nest->views[i + 1];
		bool can_repeat = qnn_node_is_constant(x) && qnn_node_elements(x) > 1;

		for (uint32_t axis = 0; axis < first_axis; axis++)
			can_repeat &= view->stride[axis] == 0;
		if (can_repeat)
			*view = repeat_constant(builder, view, qdev_io_type_size(x->type), shape,
						first_axis);
	}
}

void
qnn_pack_map(struct qnn_builder *builder, const struct qnn_node *node, const struct qnn_map *map)
{
	struct qnn_nest nest = {node->shape, .kernel = map->kernel, .params = map->params,
				.params_size = map->params_size};
	const size_t size = qdev_io_type_size(node->type);
	size_t lane_size = size;

	for (size_t i = 0; i < QNN_DIM(map->operands) && map->operands[i] != NULL; i++) {
		nest.views[i + 1] = qnn_builder_read_rows(builder, map->operands[i], node);
		lane_size = QNN_MAX(lane_size, qdev_io_type_size(map->operands[i]->type));
	}

	const size_t lanes = qnn_builder_vector_size(builder) / lane_size;

	nest.views[0] = qnn_builder_write_view(builder, node,
					       qnn_row_length(node) >= lanes ? 1 : lanes * size);
	if (qnn_builder_failed(builder))
		return;
	lengthen_rows(builder, &nest, map);
	nest.is_exact = row_length(&nest) >= lanes;
	qnn_nest_add(builder, &nest);
}
