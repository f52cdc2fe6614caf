/* SPDX-License-Identifier: BSD-3-Clause */

/* The operators that only move data. All but RESHAPE are strided copies. */

#include <string.h>

#include "ops/nest.h"
#include "ops/ops.h"

static struct qnn_view
whole(const struct qnn_buffer *buffer, const struct qnn_node *node)
{
	return qnn_view_broadcast(buffer, &node->shape, qdev_io_type_size(node->type),
				  node->shape.rank);
}

/* Copies a whole operand into the result, with its first element at the corner. */
static void
plan_insert(struct qnn_builder *builder, struct qnn_view result, const uint32_t *corner,
	    const struct qnn_node *operand)
{
	if (qnn_node_elements(operand) == 0)
		return;
	for (uint32_t axis = 0; axis < operand->shape.rank; axis++)
		result.start += corner[axis] * result.stride[axis];
	qnn_plan_copy(builder, &operand->shape, qdev_io_type_size(operand->type), result,
		      whole(qnn_builder_read(builder, operand), operand));
}

void
qnn_plan_reshape(struct qnn_builder *builder, const struct qnn_node *node)
{
	builder->buffer_of[node->id] = qnn_builder_read(builder, node->inputs[0]);
}

void
qnn_plan_transpose(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_view source = whole(qnn_builder_read(builder, node->inputs[0]), node->inputs[0]);
	struct qnn_view from = source;

	for (uint32_t axis = 0; axis < node->shape.rank; axis++)
		from.stride[axis] = source.stride[node->perm[axis]];
	qnn_plan_copy(builder, &node->shape, qdev_io_type_size(node->type),
		      whole(qnn_builder_write(builder, node), node), from);
}

void
qnn_plan_slice(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_view from = whole(qnn_builder_read(builder, node->inputs[0]), node->inputs[0]);

	for (uint32_t axis = 0; axis < node->shape.rank; axis++) {
		from.start += node->slice.start[axis] * from.stride[axis];
		from.stride[axis] *= node->slice.step[axis];
	}
	qnn_plan_copy(builder, &node->shape, qdev_io_type_size(node->type),
		      whole(qnn_builder_write(builder, node), node), from);
}

void
qnn_plan_concat(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_view result = whole(qnn_builder_write(builder, node), node);
	uint32_t corner[QNN_MAX_RANK] = {0};

	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		plan_insert(builder, result, corner, node->inputs[i]);
		corner[node->axis] += node->inputs[i]->shape.dim[node->axis];
	}
}

/* Fills a result by copying one line of the value again and again, the last time into the slack. */
static void
plan_fill(struct qnn_builder *builder, const struct qnn_buffer *result,
	  const struct qnn_node *value)
{
	struct qnn_buffer *source = qnn_builder_alloc(builder, 1, sizeof(*source));
	char *line = qnn_builder_alloc(builder, 1, QNN_SLACK);

	if (qnn_builder_failed(builder))
		return;
	for (size_t at = 0; at < QNN_SLACK; at += qnn_node_size(value))
		memcpy(line + at, value->data, qnn_node_size(value));
	source->constant = line;
	qnn_plan_copy(
		builder,
		&(struct qnn_shape){2, {QNN_DIV_UP(result->sample_size, QNN_SLACK), QNN_SLACK}}, 1,
		(struct qnn_view){result, .stride = {QNN_SLACK, 1}},
		(struct qnn_view){source, .stride = {0, 1}});
}

void
qnn_plan_pad(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_buffer *result = qnn_builder_write(builder, node);

	plan_fill(builder, result, node->inputs[1]);
	plan_insert(builder, whole(result, node), node->pad.before, node->inputs[0]);
}
