/* SPDX-License-Identifier: BSD-3-Clause */

#include "graph/compose.h"

#include <errno.h>

struct qnn_node *
qnn_build_like(struct qnn_graph *graph, const struct qnn_node *x, float value)
{
	if (x == NULL)
		return NULL;
	return qnn_build_convert(graph, qnn_build_scalar(graph, value), x->type, NULL);
}

struct qnn_node *
qnn_build_with_scalar(struct qnn_graph *graph, enum qnn_binary kind, struct qnn_node *x,
		      float value)
{
	return qnn_build_binary(graph, kind, x, qnn_build_like(graph, x, value));
}

struct qnn_node *
qnn_build_sequence(struct qnn_graph *graph, const struct qnn_shape *shape, int64_t first,
		   int64_t step)
{
	size_t count = qnn_shape_span(shape, 0, shape->rank);
	uint64_t *values = qnn_graph_alloc(graph, count, sizeof(*values));

	if (values == NULL)
		return NULL;
	for (size_t i = 0; i < count; i++)
		values[i] = first + i * step;
	return qnn_build_constant(graph, QDEV_IO_TYPE_INT64, shape, values);
}

struct qnn_node *
qnn_build_gather(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *indices,
		 uint32_t axis)
{
	return qnn_graph_add(
		graph,
		&(struct qnn_node){.op = QNN_OP_GATHER, QNN_INPUTS(x, indices), .axis = axis});
}

struct qnn_node *
qnn_build_flatten(struct qnn_graph *graph, struct qnn_node *x)
{
	return qnn_build_reshape_dims(graph, x, (const int64_t[]){-1}, 1);
}

/* The index of each element of x, in the shape of x. */
static struct qnn_node *
element_indices(struct qnn_graph *graph, const struct qnn_node *x, size_t first)
{
	return qnn_build_convert(graph, qnn_build_sequence(graph, &x->shape, (int64_t)first, 1),
				 QDEV_IO_TYPE_INT32, NULL);
}

/* Lays both sides end to end, and gathers by indices that the condition moves between them. */
struct qnn_node *
qnn_build_where(struct qnn_graph *graph, struct qnn_node *condition, struct qnn_node *if_true,
		struct qnn_node *if_false)
{
	struct qnn_node *sides, *index, *jump;

	if (graph->status != 0)
		return NULL;
	index = element_indices(graph, if_false, 0);
	jump = qnn_build_binary(graph, QNN_BINARY_SUB,
				element_indices(graph, if_true, qnn_node_elements(if_false)),
				index);
	condition = qnn_build_convert(graph, condition, QDEV_IO_TYPE_INT32, NULL);
	index = qnn_build_binary(graph, QNN_BINARY_ADD,
				 qnn_build_binary(graph, QNN_BINARY_MUL, condition, jump), index);
	if_false = qnn_build_flatten(graph, if_false);
	if_true = qnn_build_flatten(graph, if_true);
	sides = qnn_graph_add(
		graph, &(struct qnn_node){.op = QNN_OP_CONCAT, QNN_INPUTS(if_false, if_true)});
	return qnn_build_gather(graph, sides, index, 0);
}

struct qnn_node *
qnn_build_add_axes(struct qnn_graph *graph, struct qnn_node *x, uint32_t before, uint32_t after)
{
	int64_t dims[3 * QNN_MAX_RANK];
	uint32_t rank;

	if (x == NULL || before + after == 0)
		return x;
	rank = before + x->shape.rank + after;
	for (uint32_t axis = 0; axis < rank; axis++)
		dims[axis] =
			axis >= before && axis < rank - after ? x->shape.dim[axis - before] : 1;
	return qnn_build_reshape_dims(graph, x, dims, rank);
}

struct qnn_node *
qnn_build_drop_axes(struct qnn_graph *graph, struct qnn_node *x, uint32_t axes)
{
	struct qnn_shape shape = {0};

	for (uint32_t axis = 0; x != NULL && axis < x->shape.rank; axis++) {
		if (((axes >> axis) & 1) == 0)
			shape.dim[shape.rank++] = x->shape.dim[axis];
		else if (x->shape.dim[axis] != 1)
			return qnn_graph_fail(graph, -EINVAL, "axis %u has size %u, not 1", axis,
					      x->shape.dim[axis]);
	}
	return qnn_build_reshape(graph, x, &shape);
}

struct qnn_node *
qnn_build_expand(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_shape *shape)
{
	struct qnn_node slice = {.op = QNN_OP_SLICE, .inputs = &x, .nb_inputs = 1};
	bool repeats = false;
	uint32_t lead;

	if (x != NULL && x->shape.rank < shape->rank)
		x = qnn_build_add_axes(graph, x, shape->rank - x->shape.rank, 0);
	if (x == NULL)
		return NULL;
	slice.shape = x->shape;
	lead = x->shape.rank - shape->rank;
	for (uint32_t axis = 0; axis < x->shape.rank; axis++) {
		uint32_t wanted = axis < lead ? 1 : shape->dim[axis - lead];
		uint32_t size = x->shape.dim[axis];

		slice.slice.step[axis] = wanted == 1 || wanted == size;
		if (slice.slice.step[axis] != 0)
			continue;
		if (size != 1)
			return qnn_graph_fail(graph, -EINVAL,
					      "an axis of size %u does not broadcast to %u", size,
					      wanted);
		slice.shape.dim[axis] = wanted;
		repeats = true;
	}
	return repeats ? qnn_graph_add(graph, &slice) : x;
}
