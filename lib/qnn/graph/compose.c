/* SPDX-License-Identifier: BSD-3-Clause */

/* Composes the operators that move, repeat or pick elements from the nodes of the graph. */

#include "graph/compose.h"

#include <inttypes.h>

#include "graph/check.h"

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

struct qnn_node *
qnn_build_move_axis(struct qnn_graph *graph, struct qnn_node *x, uint32_t from, uint32_t to)
{
	uint32_t perm[QNN_MAX_RANK];

	if (from == to)
		return x;
	for (uint32_t axis = 0; axis < QNN_MAX_RANK; axis++) {
		uint32_t other = axis > to ? axis - 1 : axis;

		perm[axis] = axis == to ? from : other + (other >= from);
	}
	return qnn_build_transpose(graph, x, perm);
}

struct qnn_node *
qnn_build_swap_last_axes(struct qnn_graph *graph, struct qnn_node *x)
{
	if (graph->status != 0)
		return NULL;
	return qnn_build_move_axis(graph, x, x->shape.rank - 1, x->shape.rank - 2);
}

struct qnn_node *
qnn_build_reverse(struct qnn_graph *graph, struct qnn_node *x, uint32_t axes)
{
	struct qnn_node slice = {.op = QNN_OP_SLICE, QNN_INPUTS(x)};

	if (graph->status != 0)
		return NULL;
	slice.shape = x->shape;
	for (uint32_t axis = 0; axis < x->shape.rank; axis++) {
		bool is_reversed = (axes >> axis & 1) != 0;

		slice.slice.start[axis] = is_reversed ? x->shape.dim[axis] - 1 : 0;
		slice.slice.step[axis] = is_reversed ? -1 : 1;
	}
	return qnn_graph_add(graph, &slice);
}

struct qnn_node *
qnn_build_concat(struct qnn_graph *graph, struct qnn_node **parts, uint32_t count, uint32_t axis)
{
	if (count == 1)
		return parts[0];
	return qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_CONCAT,
						       .inputs = parts,
						       .nb_inputs = count,
						       .axis = axis});
}

static struct qnn_node *
tile_axis(struct qnn_graph *graph, struct qnn_node *x, uint32_t axis, int64_t repeats)
{
	struct qnn_shape shape = x->shape;
	struct qnn_shape rows = {
		3, {qnn_shape_span(&shape, 0, axis), 1, qnn_shape_span(&shape, axis, shape.rank)}};

	if (!QNN_VALID(graph, repeats >= 0, "axis %u is repeated %" PRId64 " times", axis, repeats))
		return NULL;
	x = qnn_build_reshape(graph, x, &rows);
	rows.dim[1] = QNN_MIN(repeats, UINT32_MAX);
	x = qnn_build_expand(graph, x, &rows);
	shape.dim[axis] *= rows.dim[1];
	return qnn_build_reshape(graph, x, &shape);
}

struct qnn_node *
qnn_build_tile(struct qnn_graph *graph, struct qnn_node *x, const int64_t *repeats)
{
	for (uint32_t axis = 0; graph->status == 0 && axis < x->shape.rank; axis++)
		if (repeats[axis] != 1)
			x = tile_axis(graph, x, axis, repeats[axis]);
	return x;
}

/* Where a position, which may lie outside [0, length), takes its element from. */
static int64_t
extension_source(enum qnn_extend mode, int64_t position, int64_t length)
{
	int64_t repeats_edge = mode == QNN_EXTEND_SYMMETRIC;
	int64_t period = mode == QNN_EXTEND_WRAP ? length : 2 * (length - 1 + repeats_edge);

	if (mode == QNN_EXTEND_EDGE || length == 1)
		return QNN_MIN(QNN_MAX(position, 0), length - 1);
	position = (position % period + period) % period;
	return position < length ? position : period - repeats_edge - position;
}

struct qnn_node *
qnn_build_extend(struct qnn_graph *graph, struct qnn_node *x, enum qnn_extend mode, uint32_t axis,
		 uint32_t before, uint32_t after)
{
	if (graph->status != 0 || (before == 0 && after == 0))
		return x;

	uint32_t length = x->shape.dim[axis];
	struct qnn_shape list = {1, {QNN_MIN((uint64_t)before + length + after, UINT32_MAX)}};

	if (!QNN_VALID(graph, length > 0, "axis %u is empty", axis) ||
	    !qnn_check_shape(graph, &list))
		return NULL;

	int32_t *sources = qnn_graph_alloc(graph, list.dim[0], sizeof(*sources));

	for (uint32_t i = 0; sources != NULL && i < list.dim[0]; i++)
		sources[i] = (int32_t)extension_source(mode, (int64_t)i - before, length);
	return qnn_build_gather(
		graph, x, qnn_build_constant(graph, QDEV_IO_TYPE_INT32, &list, sources), axis);
}
