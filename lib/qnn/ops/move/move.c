/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The operators that only move data. SLICE, TRANSPOSE and RESHAPE give a view, which is copied
 * only for a reader that cannot follow its strides.
 */

#include <string.h>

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

/* Copies a whole operand into the result, with its first element at the corner. */
static void
add_insertion(struct qnn_builder *builder, struct qnn_view result, const uint32_t *corner,
	      const struct qnn_node *operand)
{
	if (qnn_node_elements(operand) == 0)
		return;
	for (uint32_t axis = 0; axis < operand->shape.rank; axis++)
		result.start += corner[axis] * result.stride[axis];
	qnn_builder_copy(builder, &operand->shape, qdev_io_type_size(operand->type), result,
			 qnn_builder_view(builder, operand));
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

/* Fills a result by copying one line of the value again and again. */
static void
add_fill(struct qnn_builder *builder, struct qnn_buffer *result, const struct qnn_node *value)
{
	const size_t nb_lines = result->sample_size / QNN_SLACK,
		     rest = result->sample_size % QNN_SLACK;
	struct qnn_buffer *source = qnn_builder_alloc(builder, 1, sizeof(*source));
	char *line = qnn_builder_alloc(builder, 1, QNN_SLACK);

	if (qnn_builder_failed(builder))
		return;
	for (size_t at = 0; at < QNN_SLACK; at += qnn_node_size(value))
		memcpy(line + at, value->data, qnn_node_size(value));
	source->constant = line;
	if (nb_lines > 0)
		qnn_builder_copy(builder, &(struct qnn_shape){2, {nb_lines, QNN_SLACK}}, 1,
				 (struct qnn_view){result, .stride = {QNN_SLACK, 1}},
				 (struct qnn_view){source, .stride = {0, 1}});
	if (rest > 0)
		qnn_builder_copy(builder, &(struct qnn_shape){1, {rest}}, 1,
				 (struct qnn_view){result, nb_lines * QNN_SLACK, .stride = {1}},
				 (struct qnn_view){source, .stride = {1}});
}

static void
pack_pad(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_buffer *result = qnn_builder_write(builder, node);

	if (result == NULL)
		return;
	add_fill(builder, result, node->inputs[1]);
	add_insertion(builder, qnn_view_whole(result, node), node->pad.before, node->inputs[0]);
}

const struct qnn_algorithm *const qnn_move_algorithms[] = {
	QNN_ALGORITHM("reshape", QNN_OP_RESHAPE, .cost = qnn_cost_of_nothing, .pack = pack_reshape),
	QNN_ALGORITHM("transpose", QNN_OP_TRANSPOSE, .cost = qnn_cost_of_nothing,
		      .pack = pack_transpose),
	QNN_ALGORITHM("slice", QNN_OP_SLICE, .cost = qnn_cost_of_nothing, .pack = pack_slice),
	QNN_ALGORITHM("concat", QNN_OP_CONCAT, .pack = pack_concat),
	QNN_ALGORITHM("pad", QNN_OP_PAD, .pack = pack_pad),
	&qnn_gather_algorithm,
	NULL,
};
