/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Composes the operators that pick by several indices from the one GATHER node. An index becomes an
 * offset by a lookup in a table of offsets, so an index out of range still fails its sample.
 */

#include <inttypes.h>

#include "graph/check.h"
#include "graph/compose.h"
#include "graph/compose_math.h"

#define ADD(a, b) qnn_build_binary(graph, QNN_BINARY_ADD, a, b)

struct qnn_node *
qnn_build_positions(struct qnn_graph *graph, uint32_t count, uint32_t nb_axes_after)
{
	return qnn_build_add_axes(graph,
				  qnn_build_sequence(graph, &(struct qnn_shape){1, {count}}, 0, 1),
				  0, nb_axes_after);
}

/* 0, stride, 2 * stride, ... in int32, along the first of 1 + nb_axes_after axes. */
static struct qnn_node *
offsets(struct qnn_graph *graph, uint32_t count, size_t stride, uint32_t nb_axes_after)
{
	struct qnn_node *list =
		qnn_build_sequence(graph, &(struct qnn_shape){1, {count}}, 0, (int64_t)stride);

	return qnn_build_add_axes(graph, qnn_build_convert(graph, list, QDEV_IO_TYPE_INT32, NULL),
				  0, nb_axes_after);
}

static struct qnn_node *
look_up_offsets(struct qnn_graph *graph, struct qnn_node *indices, uint32_t length, size_t stride)
{
	return qnn_build_gather(graph, offsets(graph, length, stride, 0), indices, 0);
}

struct qnn_node *
qnn_build_pick_rows(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *rows)
{
	if (graph->status != 0)
		return NULL;

	uint32_t count = qnn_node_elements(rows), length = x->shape.dim[0];
	int64_t first = count > 0 ? qnn_constant_integer(rows, 0) : -1;
	int64_t step = count > 1 && qnn_constant_integer(rows, 1) < first ? -1 : 1;
	bool is_run = first >= 0 && first < length;

	for (uint32_t i = 1; is_run && i < count; i++) {
		int64_t row = first + step * i;

		is_run = qnn_constant_integer(rows, i) == row && row >= 0 && row < length;
	}
	if (!is_run)
		return qnn_build_gather(graph, x, rows, 0);
	if (count < length)
		x = qnn_build_slice(graph, x, 0, step > 0 ? first : first + 1 - count, count);
	return step > 0 ? x : qnn_build_reverse(graph, x, 1);
}

struct qnn_node *
qnn_build_checked_lengths(struct qnn_graph *graph, struct qnn_node *lengths, uint32_t limit)
{
	struct qnn_arithmetic saved = graph->arithmetic;

	graph->arithmetic.fails_on_negative_index = true;
	lengths = look_up_offsets(graph, lengths, limit + 1, 1);
	graph->arithmetic = saved;
	return lengths;
}

bool
qnn_are_full_lengths(const struct qnn_node *lengths, uint32_t limit)
{
	bool are = qnn_node_is_constant(lengths);

	for (size_t i = 0; are && i < qnn_node_elements(lengths); i++)
		are = qnn_constant_real(lengths, i) == limit;
	return are;
}

struct qnn_node *
qnn_build_reverse_sequences(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *lengths,
			    uint32_t time_axis, uint32_t batch_axis)
{
	if (graph->status != 0 ||
	    !QNN_VALID(graph,
		       time_axis != batch_axis && lengths->shape.rank == 1 &&
			       lengths->shape.dim[0] == x->shape.dim[batch_axis],
		       "lengths of shape %s do not fit axis %u of shape %s, with time on axis %u",
		       qnn_shape_text(&lengths->shape).text, batch_axis,
		       qnn_shape_text(&x->shape).text, time_axis))
		return NULL;

	uint32_t nb_steps = x->shape.dim[time_axis], nb_sequences = x->shape.dim[batch_axis];
	uint32_t moved_batch_axis = batch_axis + (batch_axis < time_axis);

	if (qnn_are_full_lengths(lengths, nb_steps))
		return qnn_build_reverse(graph, x, 1U << time_axis);
	lengths = qnn_build_checked_lengths(graph, lengths, nb_steps);

	struct qnn_node *steps = offsets(graph, nb_steps, 1, 1);
	struct qnn_node *mirrored =
		qnn_build_binary(graph, QNN_BINARY_SUB,
				 qnn_build_with_scalar(graph, QNN_BINARY_SUB, lengths, 1), steps);
	struct qnn_node *sources = qnn_build_where(
		graph, qnn_build_binary(graph, QNN_BINARY_LESS, steps, lengths), mirrored, steps);

	sources = ADD(look_up_offsets(graph, sources, nb_steps, nb_sequences),
		      offsets(graph, nb_sequences, 1, 0));
	x = qnn_build_move_axis(graph, qnn_build_move_axis(graph, x, time_axis, 0),
				moved_batch_axis, 1);
	if (x == NULL)
		return NULL;

	struct qnn_shape rows = {
		2, {nb_steps * nb_sequences, qnn_shape_span(&x->shape, 2, x->shape.rank)}};

	x = qnn_build_reshape(
		graph, qnn_build_gather(graph, qnn_build_reshape(graph, x, &rows), sources, 0),
		&x->shape);
	return qnn_build_move_axis(graph, qnn_build_move_axis(graph, x, 1, moved_batch_axis), 0,
				   time_axis);
}

struct qnn_node *
qnn_build_gather_elements(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *indices,
			  uint32_t axis)
{
	if (graph->status != 0)
		return NULL;

	const struct qnn_shape *shape = &x->shape;
	struct qnn_node *others = offsets(graph, 1, 0, 0);
	bool fits = indices->shape.rank == shape->rank;

	for (uint32_t i = 0; fits && i < shape->rank; i++) {
		fits = i == axis || indices->shape.dim[i] <= shape->dim[i];
		if (fits && i != axis)
			others = ADD(others, offsets(graph, indices->shape.dim[i],
						     qnn_shape_span(shape, i + 1, shape->rank),
						     shape->rank - 1 - i));
	}
	if (!QNN_VALID(graph, fits, "indices of shape %s do not fit data of shape %s",
		       qnn_shape_text(&indices->shape).text, qnn_shape_text(shape).text))
		return NULL;
	indices = look_up_offsets(graph, indices, shape->dim[axis],
				  qnn_shape_span(shape, axis + 1, shape->rank));
	return qnn_build_gather(graph, qnn_build_flatten(graph, x), ADD(indices, others), 0);
}

struct qnn_node *
qnn_build_gather_slices(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *indices,
			int64_t nb_batch_axes)
{
	if (graph->status != 0)
		return NULL;

	const struct qnn_shape *shape = &x->shape;
	uint32_t last = qnn_build_axis(graph, -1, indices->shape.rank),
		 depth = indices->shape.dim[last];
	bool fits = nb_batch_axes >= 0 && nb_batch_axes <= last && depth > 0 &&
		    nb_batch_axes + depth <= shape->rank;

	for (uint32_t i = 0; fits && i < nb_batch_axes; i++)
		fits = indices->shape.dim[i] == shape->dim[i];
	if (!QNN_VALID(graph, fits,
		       "indices of shape %s with %" PRId64
		       " batch axes do not fit data of shape %s",
		       qnn_shape_text(&indices->shape).text, nb_batch_axes,
		       qnn_shape_text(shape).text))
		return NULL;

	uint32_t end = nb_batch_axes + depth;
	struct qnn_shape slices = {1, {qnn_shape_span(shape, 0, end)}};
	struct qnn_node *rows = end == 1 ? indices : offsets(graph, 1, 0, 0);

	for (uint32_t i = 0; i < end && end > 1; i++) {
		size_t stride = qnn_shape_span(shape, i + 1, end);

		rows = ADD(rows, i < nb_batch_axes ?
					 offsets(graph, shape->dim[i], stride, last - i) :
					 look_up_offsets(graph,
							 qnn_build_slice(graph, indices, last,
									 i - nb_batch_axes, 1),
							 shape->dim[i], stride));
	}
	for (uint32_t i = end; i < shape->rank; i++)
		slices.dim[slices.rank++] = shape->dim[i];
	return qnn_build_gather(graph, qnn_build_reshape(graph, x, &slices),
				qnn_build_drop_axes(graph, rows, 1U << last), 0);
}

struct qnn_node *
qnn_before_reshape(struct qnn_node *x)
{
	return x->op == QNN_OP_RESHAPE && qnn_node_same_format(x, x->inputs[0]) ? x->inputs[0] : x;
}

struct qnn_node *
qnn_build_entry(struct qnn_graph *graph, struct qnn_node *indices, uint32_t position)
{
	if (graph->status != 0)
		return NULL;

	const struct qnn_node *joined = indices;

	for (uint32_t i = 0;
	     joined->op == QNN_OP_CONCAT && joined->shape.rank == 1 && i < joined->nb_inputs; i++) {
		indices = joined->inputs[i];
		if (position < indices->shape.dim[0])
			break;
		position -= indices->shape.dim[0];
	}
	if (qnn_node_elements(indices) == 1 && position == 0)
		return qnn_before_reshape(indices);
	return qnn_build_slice(graph, qnn_build_flatten(graph, indices), 0, position, 1);
}

int64_t
qnn_known_distance(struct qnn_node *from, struct qnn_node *to)
{
	if (from == NULL || to == NULL || to->op != QNN_OP_BINARY || to->binary != QNN_BINARY_ADD ||
	    to->range.is_set || !qnn_node_is_integer(to))
		return 0;
	for (uint32_t i = 0; i < 2; i++) {
		const struct qnn_node *other = to->inputs[1 - i];

		if (qnn_before_reshape(to->inputs[i]) == from && qnn_node_is_constant(other) &&
		    qnn_node_elements(other) == 1)
			return qnn_constant_integer(other, 0);
	}
	return 0;
}

struct qnn_node *
qnn_build_run(struct qnn_graph *graph, struct qnn_node *x, uint32_t axis, struct qnn_node *start,
	      int64_t count)
{
	struct qnn_arithmetic saved = graph->arithmetic;

	if (graph->status != 0 ||
	    !QNN_VALID(graph, count > 0 && count <= x->shape.dim[axis],
		       "axis %u has no run of %" PRId64 " elements", axis, count))
		return NULL;
	start = qnn_build_flatten(graph, start);
	if (start != NULL && count > 1)
		start = ADD(start, qnn_build_convert(graph, qnn_build_positions(graph, count, 0),
						     start->type, NULL));
	graph->arithmetic.fails_on_negative_index = true;
	x = qnn_build_gather(graph, x, start, axis);
	graph->arithmetic = saved;
	return x;
}
