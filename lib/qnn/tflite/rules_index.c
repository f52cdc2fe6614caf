/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that pick elements by position: slices, splits and gathers. */

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "graph/check.h"
#include "tflite/operator.h"

/* Fields of the options. */
enum {
	STRIDED_BEGIN_MASK = 0,
	STRIDED_END_MASK = 1,
	STRIDED_ELLIPSIS_MASK = 2,
	STRIDED_NEW_AXIS_MASK = 3,
	STRIDED_SHRINK_MASK = 4,
	STRIDED_END_IS_OFFSET = 5,
	UNPACK_AXIS = 1,
	GATHER_AXIS = 0,
	GATHER_BATCH_DIMS = 1,
	MIRROR_REPEATS_EDGE = 0,
	RESIZE_ALIGN_CORNERS = 0,
	RESIZE_HALF_PIXEL = 1,
};

/* A slice of all of the first input, for a rule to narrow. */
static struct qnn_node
whole_slice(const struct qnn_tflite_op *op)
{
	struct qnn_node slice = {.op = QNN_OP_SLICE, .nb_inputs = 1, .inputs = op->in};

	slice.shape = op->in[0]->shape;
	for (uint32_t axis = 0; axis < slice.shape.rank; axis++)
		slice.slice.step[axis] = 1;
	return slice;
}

static struct qnn_node *
build_slice(const struct qnn_tflite_op *op)
{
	struct qnn_node slice = whole_slice(op);
	struct qnn_tflite_ints begin = qnn_tflite_ints_of(op, 1, slice.shape.rank);
	struct qnn_tflite_ints size = qnn_tflite_ints_of(op, 2, slice.shape.rank);

	for (uint32_t axis = 0; axis < slice.shape.rank; axis++) {
		int64_t rest = slice.shape.dim[axis] - begin.at[axis];
		int64_t count = size.at[axis] == -1 ? rest : size.at[axis];

		if (begin.at[axis] < 0 || count < 0 || count > rest)
			return qnn_graph_fail(op->graph, -EINVAL,
					      "%" PRId64 " elements from %" PRId64
					      " lie outside axis %u",
					      count, begin.at[axis], axis);
		slice.slice.start[axis] = (uint32_t)begin.at[axis];
		slice.shape.dim[axis] = (uint32_t)count;
	}
	return qnn_graph_add(op->graph, &slice);
}

static struct qnn_node *
build_reverse(const struct qnn_tflite_op *op)
{
	struct qnn_node slice = whole_slice(op);
	struct qnn_tflite_ints list = qnn_tflite_ints(op, 1);
	uint32_t axes = qnn_tflite_axes(op->graph, &list, slice.shape.rank);

	for (uint32_t axis = 0; axis < slice.shape.rank; axis++) {
		if (axes >> axis & 1) {
			slice.slice.start[axis] = slice.shape.dim[axis] - 1;
			slice.slice.step[axis] = -1;
		}
	}
	return qnn_graph_add(op->graph, &slice);
}

static bool
is_masked(const struct qnn_tflite_op *op, uint32_t field, uint32_t entry)
{
	return (uint32_t)qnn_fb_i32(op->options, field, 0) >> entry & 1;
}

/* As in Python: a negative bound counts from the end, and any bound stops at the ends. */
static int64_t
resolve_bound(int64_t bound, int64_t length, int64_t step)
{
	int64_t lowest = step < 0 ? -1 : 0;

	return QNN_MAX(lowest, QNN_MIN(bound < 0 ? bound + length : bound, length + lowest));
}

/* Applies one entry of a strided slice, begin:end:step, to an axis. */
static void
narrow_axis(const struct qnn_tflite_op *op, struct qnn_node *slice, uint32_t axis, uint32_t entry,
	    const struct qnn_tflite_ints *bounds)
{
	int64_t length = slice->shape.dim[axis], step = bounds[2].at[entry];
	int64_t begin = bounds[0].at[entry], end = bounds[1].at[entry];

	if (step == 0) {
		qnn_graph_fail(op->graph, -EINVAL, "the stride of axis %u is 0", axis);
		return;
	}
	if (is_masked(op, STRIDED_BEGIN_MASK, entry))
		begin = step > 0 ? 0 : INT32_MAX;
	begin = resolve_bound(begin, length, step);
	if (qnn_fb_u8(op->options, STRIDED_END_IS_OFFSET))
		end += begin;
	if (is_masked(op, STRIDED_END_MASK, entry))
		end = step > 0 ? INT32_MAX : INT32_MIN;
	end = resolve_bound(end, length, step);
	if (is_masked(op, STRIDED_SHRINK_MASK, entry))
		end = begin + step;

	int64_t count = (end - begin + step - (step > 0 ? 1 : -1)) / step;

	slice->slice.start[axis] = (uint32_t)QNN_MAX(begin, 0);
	slice->slice.step[axis] = (int32_t)step;
	slice->shape.dim[axis] = (uint32_t)QNN_MAX(count, 0);
}

/* The entries after an ellipsis that stand for an axis of the input. */
static uint32_t
count_axes_after(const struct qnn_tflite_op *op, uint32_t entry, uint32_t nb_entries)
{
	uint32_t count = 0;

	while (++entry < nb_entries)
		count += !is_masked(op, STRIDED_NEW_AXIS_MASK, entry);
	return count;
}

static struct qnn_node *
build_strided_slice(const struct qnn_tflite_op *op)
{
	struct qnn_graph *graph = op->graph;
	struct qnn_node slice = whole_slice(op);
	uint32_t count = qnn_tflite_ints(op, 1).count, rank = slice.shape.rank, axis = 0;
	struct qnn_tflite_ints bounds[3];
	struct qnn_shape shape = {0};

	for (uint32_t i = 0; i < QNN_DIM(bounds); i++)
		bounds[i] = qnn_tflite_ints_of(op, 1 + i, count);
	/* An ellipsis is implied after the last entry. */
	for (uint32_t entry = 0; entry <= count && graph->status == 0; entry++) {
		if (entry == count || is_masked(op, STRIDED_ELLIPSIS_MASK, entry)) {
			while (axis + count_axes_after(op, entry, count) < rank)
				qnn_tflite_insert_dim(graph, &shape, shape.rank,
						      slice.shape.dim[axis++]);
		} else if (is_masked(op, STRIDED_NEW_AXIS_MASK, entry)) {
			qnn_tflite_insert_dim(graph, &shape, shape.rank, 1);
		} else if (axis == rank) {
			qnn_graph_fail(graph, -EINVAL, "it slices more than %u axes", rank);
		} else {
			narrow_axis(op, &slice, axis, entry, bounds);
			if (!is_masked(op, STRIDED_SHRINK_MASK, entry))
				qnn_tflite_insert_dim(graph, &shape, shape.rank,
						      slice.shape.dim[axis]);
			axis++;
		}
	}
	return qnn_build_reshape(graph, qnn_graph_add(graph, &slice), &shape);
}

/* The size of a part. Without a list they are equal; in one, -1 takes what the others leave. */
static int64_t
part_size(const struct qnn_tflite_op *op, const struct qnn_node *sizes, uint32_t part,
	  uint32_t length)
{
	int64_t rest = length;

	if (sizes == NULL)
		return length / op->outputs.length;
	if (qnn_constant_integer(sizes, part) != -1)
		return qnn_constant_integer(sizes, part);
	for (uint32_t i = 0; i < op->outputs.length; i++) {
		int64_t size = i == part ? 0 : qnn_constant_integer(sizes, i);

		if (size < 0 || size > rest)
			return -1;
		rest -= size;
	}
	return rest;
}

/* Defines the outputs after the first, and returns the first. */
static struct qnn_node *
split(const struct qnn_tflite_op *op, struct qnn_node *x, int64_t signed_axis,
      const struct qnn_node *sizes, bool drops_axis)
{
	struct qnn_graph *graph = op->graph;
	uint32_t axis = qnn_build_axis(graph, signed_axis, x->shape.rank);
	uint32_t length = x->shape.dim[axis], start = 0, i;
	struct qnn_node *first = NULL;

	for (i = 0; i < op->outputs.length && graph->status == 0; i++) {
		int64_t size = part_size(op, sizes, i, length);
		struct qnn_tflite_tensor out;
		struct qnn_node *part;

		if (size < 0 || size > length - start)
			break;
		part = qnn_build_slice(graph, x, axis, start, (uint32_t)size);
		if (drops_axis)
			part = qnn_build_drop_axes(graph, part, 1U << axis);
		start += (uint32_t)size;
		if (i == 0)
			first = part;
		else if (qnn_tflite_tensor_describe(op->tensors, qnn_fb_i32_at(op->outputs, i),
						    &out))
			qnn_tflite_tensor_define(op->tensors, &out, part);
	}
	if (i != op->outputs.length || start != length)
		return qnn_graph_fail(graph, -EINVAL, "its %u parts do not add up to size %u",
				      op->outputs.length, length);
	return first;
}

static struct qnn_node *
build_split(const struct qnn_tflite_op *op)
{
	return split(op, op->in[1], qnn_tflite_ints_of(op, 0, 1).at[0], NULL, false);
}

static struct qnn_node *
build_split_by_sizes(const struct qnn_tflite_op *op)
{
	const struct qnn_node *sizes = qnn_tflite_integer_input(op, 1);

	if (sizes != NULL && qnn_node_elements(sizes) != op->outputs.length)
		return qnn_graph_fail(op->graph, -EINVAL, "it has %zu sizes for %u outputs",
				      qnn_node_elements(sizes), op->outputs.length);
	return split(op, op->in[0], qnn_tflite_ints_of(op, 2, 1).at[0], sizes, false);
}

static struct qnn_node *
build_unpack(const struct qnn_tflite_op *op)
{
	return split(op, op->in[0], qnn_fb_i32(op->options, UNPACK_AXIS, 0), NULL, true);
}

static struct qnn_node *
build_gather(const struct qnn_tflite_op *op)
{
	struct qnn_node *data = op->in[0], *indices = op->in[1];
	int32_t axis = qnn_fb_i32(op->options, GATHER_AXIS, 0);
	int32_t batch_dims = qnn_fb_i32(op->options, GATHER_BATCH_DIMS, 0);

	if (batch_dims != 0)
		return qnn_graph_fail(op->graph, -ENOTSUP, "batch_dims %d is not supported",
				      batch_dims);
	return qnn_build_gather(op->graph, data, indices,
				qnn_build_axis(op->graph, axis, data->shape.rank));
}

/* The table may be quantized, also row by row, under a float result. */
static struct qnn_node *
build_embedding(const struct qnn_tflite_op *op)
{
	struct qnn_node *table = op->in[1];

	if (table->type != op->out.type)
		table = qnn_tflite_to_output(op, table);
	return qnn_build_gather(op->graph, table, op->in[0], 0);
}

/* A constant list of positions along one axis, for the caller to fill. */
static struct qnn_node *
new_positions(struct qnn_graph *graph, int64_t count, int32_t **positions)
{
	struct qnn_shape shape = {0};

	qnn_tflite_insert_dim(graph, &shape, 0, count);
	return qnn_tflite_new_ints(graph, &shape, positions);
}

static struct qnn_node *
build_mirror_pad(const struct qnn_tflite_op *op)
{
	struct qnn_node *x = op->in[0];
	struct qnn_tflite_ints amounts = qnn_tflite_ints_of(op, 1, 2 * x->shape.rank);
	int64_t edge = qnn_fb_u8(op->options, MIRROR_REPEATS_EDGE) != 0;

	for (size_t axis = 0; x != NULL && axis < x->shape.rank; axis++) {
		int64_t before = amounts.at[2 * axis], after = amounts.at[2 * axis + 1];
		int64_t length = x->shape.dim[axis];
		struct qnn_node *indices;
		int32_t *positions;

		if (before == 0 && after == 0)
			continue;
		if (QNN_MIN(before, after) < 0 || QNN_MAX(before, after) >= length + edge)
			return qnn_graph_fail(op->graph, -EINVAL,
					      "axis %zu cannot mirror %" PRId64 " and %" PRId64,
					      axis, before, after);
		indices = new_positions(op->graph, before + length + after, &positions);
		for (int64_t i = -before; indices != NULL && i < length + after; i++) {
			int64_t from = i < 0 ? -i - edge : i;

			positions[before + i] =
				(int32_t)(i < length ? from : 2 * length - 2 + edge - i);
		}
		x = qnn_build_gather(op->graph, x, indices, (uint32_t)axis);
	}
	return x;
}

/* In float32, since TFLite's choice at a boundary between two pixels depends on that rounding. */
static int32_t
nearest_pixel(const struct qnn_tflite_op *op, int64_t position, int64_t from, int64_t to)
{
	bool aligns = qnn_fb_u8(op->options, RESIZE_ALIGN_CORNERS);
	float offset = qnn_fb_u8(op->options, RESIZE_HALF_PIXEL) ? 0.5F : 0;
	int64_t corner = aligns && to > 1;
	float at = ((float)position + offset) * ((float)(from - corner) / (float)(to - corner));

	return (int32_t)QNN_MIN((int64_t)(aligns ? roundf(at) : at), from - 1);
}

static struct qnn_node *
build_resize_nearest(const struct qnn_tflite_op *op)
{
	struct qnn_tflite_ints size = qnn_tflite_ints_of(op, 1, 2);
	struct qnn_node *x = op->in[0];

	if (x->shape.rank != 4)
		return qnn_graph_fail(op->graph, -EINVAL, "the input's rank is not 4");

	struct qnn_shape shape = {2, {x->shape.dim[0], x->shape.dim[3]}};

	/* Before the positions, which take time to fill. */
	qnn_tflite_insert_dim(op->graph, &shape, 1, size.at[0]);
	qnn_tflite_insert_dim(op->graph, &shape, 2, size.at[1]);
	if (!qnn_check_shape(op->graph, &shape))
		return NULL;
	for (uint32_t axis = 1; x != NULL && axis <= 2; axis++) {
		int64_t count = size.at[axis - 1];
		int32_t *positions;
		struct qnn_node *indices = new_positions(op->graph, count, &positions);

		for (int64_t i = 0; indices != NULL && i < count; i++)
			positions[i] = nearest_pixel(op, i, x->shape.dim[axis], count);
		x = qnn_build_gather(op->graph, x, indices, axis);
	}
	return x;
}

const struct qnn_tflite_rule qnn_tflite_index_rules[TFLITE_OP_COUNT] = {
	[TFLITE_OP_SLICE] = {build_slice, .nb_inputs = 3},
	[TFLITE_OP_STRIDED_SLICE] = {build_strided_slice, 4,
				     .options = TFLITE_OPTIONS_STRIDED_SLICE},
	[TFLITE_OP_REVERSE_V2] = {build_reverse, .nb_inputs = 2},
	[TFLITE_OP_SPLIT] = {build_split, 2, .has_many_outputs = true},
	[TFLITE_OP_SPLIT_V] = {build_split_by_sizes, 3, .has_many_outputs = true},
	[TFLITE_OP_UNPACK] = {build_unpack, 1, TFLITE_OPTIONS_UNPACK, .has_many_outputs = true},
	[TFLITE_OP_GATHER] = {build_gather, 2, .options = TFLITE_OPTIONS_GATHER},
	[TFLITE_OP_EMBEDDING_LOOKUP] = {build_embedding, .nb_inputs = 2},
	[TFLITE_OP_MIRROR_PAD] = {build_mirror_pad, 2, .options = TFLITE_OPTIONS_MIRROR_PAD},
	[TFLITE_OP_RESIZE_NEAREST_NEIGHBOR] = {build_resize_nearest, 2,
					       .options = TFLITE_OPTIONS_RESIZE_NEAREST},
};
