/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that pick elements by position: slices, splits and gathers. */

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "graph/check.h"
#include "tflite/op_list.h"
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
	REVERSE_TIME_AXIS = 0,
	REVERSE_BATCH_AXIS = 1,
	MIRROR_REPEATS_EDGE = 0,
	RESIZE_ALIGN_CORNERS = 0,
	RESIZE_HALF_PIXEL = 1,
};

/* A slice of all of the first input, for the caller to narrow. */
static struct qnn_node
whole_slice(const struct tflite_call *call)
{
	struct qnn_node slice = {.op = QNN_OP_SLICE, .nb_inputs = 1, .inputs = call->inputs};

	slice.shape = call->inputs[0]->shape;
	for (uint32_t axis = 0; axis < slice.shape.rank; axis++)
		slice.slice.step[axis] = 1;
	return slice;
}

static struct qnn_node *
read_slice(const struct tflite_call *call)
{
	if (!qnn_node_is_constant(call->inputs[1]) || !qnn_node_is_constant(call->inputs[2]))
		return qnn_tflite_read_list_part(call);

	struct qnn_node slice = whole_slice(call);
	struct tflite_ints begin = qnn_tflite_ints_of(call, 1, slice.shape.rank);
	struct tflite_ints size = qnn_tflite_ints_of(call, 2, slice.shape.rank);

	for (uint32_t axis = 0; axis < slice.shape.rank; axis++) {
		int64_t rest = slice.shape.dim[axis] - begin.values[axis];
		int64_t count = size.values[axis] == -1 ? rest : size.values[axis];

		if (begin.values[axis] < 0 || count < 0 || count > rest)
			return qnn_graph_fail(call->graph, -EINVAL,
					      "%" PRId64 " elements from %" PRId64
					      " lie outside axis %u",
					      count, begin.values[axis], axis);
		slice.slice.start[axis] = (uint32_t)begin.values[axis];
		slice.shape.dim[axis] = (uint32_t)count;
	}
	return qnn_graph_add(call->graph, &slice);
}

static struct qnn_node *
read_reverse(const struct tflite_call *call)
{
	struct tflite_ints list = qnn_tflite_ints(call, 1);
	struct qnn_node *x = call->inputs[0];

	return qnn_build_reverse(call->graph, x,
				 qnn_tflite_axes(call->graph, &list, x->shape.rank));
}

static bool
is_masked(const struct tflite_call *call, uint32_t field, uint32_t entry)
{
	return (uint32_t)qnn_fb_i32(call->options, field, 0) >> entry & 1;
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
narrow_axis(const struct tflite_call *call, struct qnn_node *slice, uint32_t axis, uint32_t entry,
	    const struct tflite_ints *bounds)
{
	int64_t length = slice->shape.dim[axis], step = bounds[2].values[entry];
	int64_t begin = bounds[0].values[entry], end = bounds[1].values[entry];

	if (step == 0) {
		qnn_graph_fail(call->graph, -EINVAL, "the stride of axis %u is 0", axis);
		return;
	}
	if (is_masked(call, STRIDED_BEGIN_MASK, entry))
		begin = step > 0 ? 0 : INT32_MAX;
	begin = resolve_bound(begin, length, step);
	if (qnn_fb_u8(call->options, STRIDED_END_IS_OFFSET))
		end += begin;
	if (is_masked(call, STRIDED_END_MASK, entry))
		end = step > 0 ? INT32_MAX : INT32_MIN;
	end = resolve_bound(end, length, step);
	if (is_masked(call, STRIDED_SHRINK_MASK, entry))
		end = begin + step;

	int64_t count = (end - begin + step - (step > 0 ? 1 : -1)) / step;

	slice->slice.start[axis] = (uint32_t)QNN_MAX(begin, 0);
	slice->slice.step[axis] = (int32_t)step;
	slice->shape.dim[axis] = (uint32_t)QNN_MAX(count, 0);
}

/* The entries after an ellipsis that stand for an axis of the input. */
static uint32_t
count_axes_after(const struct tflite_call *call, uint32_t entry, uint32_t nb_entries)
{
	uint32_t count = 0;

	while (++entry < nb_entries)
		count += !is_masked(call, STRIDED_NEW_AXIS_MASK, entry);
	return count;
}

/*
 * x[i] or x[i:i + 2] with a computed i is a strided slice whose bounds are joined from i and
 * constants. Gathers such axes first, and leaves the call with constant bounds for what is left.
 */
static void
gather_computed_axes(const struct tflite_call *call)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node **inputs = call->inputs;
	struct qnn_shape list = inputs[1]->shape;
	int32_t *begin, *end;

	if (list.rank != 1 || list.dim[0] > inputs[0]->shape.rank ||
	    qnn_fb_i32(call->options, STRIDED_ELLIPSIS_MASK, 0) != 0 ||
	    qnn_fb_i32(call->options, STRIDED_NEW_AXIS_MASK, 0) != 0 ||
	    qnn_fb_u8(call->options, STRIDED_END_IS_OFFSET))
		return;

	struct qnn_node *begins = qnn_tflite_new_ints(graph, &list, &begin),
			*ends = qnn_tflite_new_ints(graph, &list, &end);

	for (uint32_t axis = 0; axis < list.dim[0]; axis++) {
		struct qnn_node *from = qnn_build_entry(graph, inputs[1], axis),
				*to = qnn_build_entry(graph, inputs[2], axis);

		if (graph->status != 0 || from->type != QDEV_IO_TYPE_INT32 ||
		    to->type != QDEV_IO_TYPE_INT32)
			return;
		if (qnn_node_is_constant(from) && qnn_node_is_constant(to)) {
			begin[axis] = (int32_t)qnn_constant_integer(from, 0);
			end[axis] = (int32_t)qnn_constant_integer(to, 0);
		} else if (is_masked(call, STRIDED_SHRINK_MASK, axis) &&
			   !is_masked(call, STRIDED_BEGIN_MASK, axis)) {
			/* Unlike GATHER, a slice counts a negative index from the end. */
			graph->arithmetic.fails_on_negative_index = false;
			inputs[0] = qnn_build_gather(graph, inputs[0],
						     qnn_build_flatten(graph, from), axis);
			graph->arithmetic.fails_on_negative_index = true;
		} else if (!is_masked(call, STRIDED_BEGIN_MASK, axis) &&
			   !is_masked(call, STRIDED_END_MASK, axis) &&
			   qnn_known_distance(from, to) > 0 &&
			   qnn_tflite_ints_of(call, 3, list.dim[0]).values[axis] > 0) {
			inputs[0] = qnn_build_run(graph, inputs[0], axis, from,
						  qnn_known_distance(from, to));
			end[axis] = INT32_MAX;
		} else {
			return;
		}
	}
	inputs[1] = begins;
	inputs[2] = ends;
}

static struct qnn_node *
read_strided_slice(const struct tflite_call *call)
{
	struct qnn_graph *graph = call->graph;

	if (!qnn_node_is_constant(call->inputs[1]))
		gather_computed_axes(call);
	if (graph->status != 0)
		return NULL;

	struct qnn_node slice = whole_slice(call);
	uint32_t count = qnn_tflite_ints(call, 1).count, rank = slice.shape.rank, axis = 0;
	struct tflite_ints bounds[3];
	struct qnn_shape shape = {0};

	for (uint32_t i = 0; i < QNN_DIM(bounds); i++)
		bounds[i] = qnn_tflite_ints_of(call, 1 + i, count);
	/* An ellipsis is implied after the last entry. */
	for (uint32_t entry = 0; entry <= count && graph->status == 0; entry++) {
		if (entry == count || is_masked(call, STRIDED_ELLIPSIS_MASK, entry)) {
			while (axis + count_axes_after(call, entry, count) < rank)
				qnn_tflite_insert_dim(graph, &shape, shape.rank,
						      slice.shape.dim[axis++]);
		} else if (is_masked(call, STRIDED_NEW_AXIS_MASK, entry)) {
			qnn_tflite_insert_dim(graph, &shape, shape.rank, 1);
		} else if (axis == rank) {
			qnn_graph_fail(graph, -EINVAL, "it slices more than %u axes", rank);
		} else {
			narrow_axis(call, &slice, axis, entry, bounds);
			if (!is_masked(call, STRIDED_SHRINK_MASK, entry))
				qnn_tflite_insert_dim(graph, &shape, shape.rank,
						      slice.shape.dim[axis]);
			axis++;
		}
	}
	return qnn_build_reshape(graph, qnn_graph_add(graph, &slice), &shape);
}

/* The size of a part. Without a list they are equal; in one, -1 takes what the others leave. */
static int64_t
part_size(const struct tflite_call *call, const struct qnn_node *sizes, uint32_t part,
	  uint32_t length)
{
	int64_t rest = length;

	if (sizes == NULL)
		return length / call->outputs.length;
	if (qnn_constant_integer(sizes, part) != -1)
		return qnn_constant_integer(sizes, part);
	for (uint32_t i = 0; i < call->outputs.length; i++) {
		int64_t size = i == part ? 0 : qnn_constant_integer(sizes, i);

		if (size < 0 || size > rest)
			return -1;
		rest -= size;
	}
	return rest;
}

/* Defines the outputs after the first, and returns the first. */
static struct qnn_node *
split(const struct tflite_call *call, struct qnn_node *x, int64_t signed_axis,
      const struct qnn_node *sizes, bool drops_axis)
{
	struct qnn_graph *graph = call->graph;
	uint32_t axis = qnn_build_axis(graph, signed_axis, x->shape.rank);
	uint32_t length = x->shape.dim[axis], start = 0, i;
	struct qnn_node *first = NULL;

	for (i = 0; i < call->outputs.length && graph->status == 0; i++) {
		int64_t size = part_size(call, sizes, i, length);
		struct qnn_node *part;

		if (size < 0 || size > length - start)
			break;
		part = qnn_build_slice(graph, x, axis, start, (uint32_t)size);
		if (drops_axis)
			part = qnn_build_drop_axes(graph, part, 1U << axis);
		start += (uint32_t)size;
		if (i == 0)
			first = part;
		else
			qnn_tflite_set_output(call, i, part);
	}
	if (i != call->outputs.length || start != length)
		return qnn_graph_fail(graph, -EINVAL, "its %u parts do not add up to size %u",
				      call->outputs.length, length);
	return first;
}

static struct qnn_node *
read_split(const struct tflite_call *call)
{
	return split(call, call->inputs[1], qnn_tflite_ints_of(call, 0, 1).values[0], NULL, false);
}

static struct qnn_node *
read_split_by_sizes(const struct tflite_call *call)
{
	const struct qnn_node *sizes = qnn_tflite_integer_input(call, 1);

	if (sizes != NULL && qnn_node_elements(sizes) != call->outputs.length)
		return qnn_graph_fail(call->graph, -EINVAL, "it has %zu sizes for %u outputs",
				      qnn_node_elements(sizes), call->outputs.length);
	return split(call, call->inputs[0], qnn_tflite_ints_of(call, 2, 1).values[0], sizes, false);
}

static struct qnn_node *
read_unpack(const struct tflite_call *call)
{
	return split(call, call->inputs[0], qnn_fb_i32(call->options, UNPACK_AXIS, 0), NULL, true);
}

static struct qnn_node *
read_gather(const struct tflite_call *call)
{
	struct qnn_node *data = call->inputs[0], *indices = call->inputs[1];
	struct qnn_graph *graph = call->graph;
	uint32_t axis =
		qnn_build_axis(graph, qnn_fb_i32(call->options, GATHER_AXIS, 0), data->shape.rank);
	int64_t batch_dims = qnn_fb_i32(call->options, GATHER_BATCH_DIMS, 0);

	if (batch_dims == 0)
		return qnn_build_gather(graph, data, indices, axis);
	if (batch_dims + (batch_dims < 0 ? indices->shape.rank : 0) != axis)
		return qnn_graph_fail(graph, -ENOTSUP,
				      "batch_dims %" PRId64 " is not supported with axis %u",
				      batch_dims, axis);
	return qnn_build_gather_slices(graph, data, qnn_build_add_axes(graph, indices, 0, 1), axis);
}

static struct qnn_node *
read_gather_nd(const struct tflite_call *call)
{
	return qnn_build_gather_slices(call->graph, call->inputs[0], call->inputs[1], 0);
}

static struct qnn_node *
read_reverse_sequence(const struct tflite_call *call)
{
	struct qnn_graph *graph = call->graph;
	uint32_t rank = call->inputs[0]->shape.rank;
	uint32_t time_axis =
		qnn_build_axis(graph, qnn_fb_i32(call->options, REVERSE_TIME_AXIS, 0), rank);
	uint32_t batch_axis =
		qnn_build_axis(graph, qnn_fb_i32(call->options, REVERSE_BATCH_AXIS, 0), rank);

	return qnn_build_reverse_sequences(graph, call->inputs[0], call->inputs[1], time_axis,
					   batch_axis);
}

/* The table may be quantized, also row by row, under a float result. */
static struct qnn_node *
read_embedding(const struct tflite_call *call)
{
	struct qnn_node *table = call->inputs[1];

	if (table->type != call->out.type)
		table = qnn_tflite_to_output(call, table);
	return qnn_build_gather(call->graph, table, call->inputs[0], 0);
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
read_mirror_pad(const struct tflite_call *call)
{
	struct qnn_node *x = call->inputs[0];
	struct tflite_ints amounts = qnn_tflite_ints_of(call, 1, 2 * x->shape.rank);
	int64_t edge = qnn_fb_u8(call->options, MIRROR_REPEATS_EDGE) != 0;

	for (size_t axis = 0; x != NULL && axis < x->shape.rank; axis++) {
		int64_t before = amounts.values[2 * axis], after = amounts.values[2 * axis + 1];
		int64_t length = x->shape.dim[axis];

		if (before == 0 && after == 0)
			continue;
		if (QNN_MIN(before, after) < 0 || QNN_MAX(before, after) >= length + edge)
			return qnn_graph_fail(call->graph, -EINVAL,
					      "axis %zu cannot mirror %" PRId64 " and %" PRId64,
					      axis, before, after);
		x = qnn_build_extend(call->graph, x,
				     edge ? QNN_EXTEND_SYMMETRIC : QNN_EXTEND_REFLECT,
				     (uint32_t)axis, (uint32_t)before, (uint32_t)after);
	}
	return x;
}

/* In float32, since TFLite's choice at a boundary between two pixels depends on that rounding. */
static int32_t
nearest_pixel(const struct tflite_call *call, int64_t position, int64_t from, int64_t to)
{
	bool aligns = qnn_fb_u8(call->options, RESIZE_ALIGN_CORNERS);
	float offset = qnn_fb_u8(call->options, RESIZE_HALF_PIXEL) ? 0.5F : 0;
	int64_t corner = aligns && to > 1;
	float at = ((float)position + offset) * ((float)(from - corner) / (float)(to - corner));

	return (int32_t)QNN_MIN((int64_t)(aligns ? roundf(at) : at), from - 1);
}

static struct qnn_node *
read_resize_nearest(const struct tflite_call *call)
{
	struct tflite_ints size = qnn_tflite_ints_of(call, 1, 2);
	struct qnn_node *x = call->inputs[0];

	if (x->shape.rank != 4)
		return qnn_graph_fail(call->graph, -EINVAL, "the input's rank is not 4");

	struct qnn_shape shape = {2, {x->shape.dim[0], x->shape.dim[3]}};

	/* Check the result's size first, as a huge list of positions would take long to fill. */
	qnn_tflite_insert_dim(call->graph, &shape, 1, size.values[0]);
	qnn_tflite_insert_dim(call->graph, &shape, 2, size.values[1]);
	if (!qnn_check_shape(call->graph, &shape))
		return NULL;
	for (uint32_t axis = 1; x != NULL && axis <= 2; axis++) {
		int64_t count = size.values[axis - 1];
		int32_t *positions;
		struct qnn_node *indices = new_positions(call->graph, count, &positions);

		for (int64_t i = 0; indices != NULL && i < count; i++)
			positions[i] = nearest_pixel(call, i, x->shape.dim[axis], count);
		x = qnn_build_gather(call->graph, x, indices, axis);
	}
	return x;
}

const struct tflite_operator qnn_tflite_index_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_SLICE] = {read_slice, .nb_required = 3},
	[TFLITE_OP_STRIDED_SLICE] = {read_strided_slice, 4,
				     .options = TFLITE_OPTIONS_STRIDED_SLICE},
	[TFLITE_OP_REVERSE_V2] = {read_reverse, .nb_required = 2},
	[TFLITE_OP_SPLIT] = {read_split, 2, .has_many_outputs = true},
	[TFLITE_OP_SPLIT_V] = {read_split_by_sizes, 3, .has_many_outputs = true},
	[TFLITE_OP_UNPACK] = {read_unpack, 1, TFLITE_OPTIONS_UNPACK, .has_many_outputs = true},
	[TFLITE_OP_GATHER] = {read_gather, 2, .options = TFLITE_OPTIONS_GATHER},
	[TFLITE_OP_GATHER_ND] = {read_gather_nd, .nb_required = 2},
	[TFLITE_OP_REVERSE_SEQUENCE] = {read_reverse_sequence, 2,
					.options = TFLITE_OPTIONS_REVERSE_SEQUENCE},
	[TFLITE_OP_EMBEDDING_LOOKUP] = {read_embedding, .nb_required = 2},
	[TFLITE_OP_MIRROR_PAD] = {read_mirror_pad, 2, .options = TFLITE_OPTIONS_MIRROR_PAD},
	[TFLITE_OP_RESIZE_NEAREST_NEIGHBOR] = {read_resize_nearest, 2,
					       .options = TFLITE_OPTIONS_RESIZE_NEAREST},
};
