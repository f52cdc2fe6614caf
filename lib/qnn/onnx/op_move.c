/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that rearrange, select or repeat elements. */

#include <errno.h>

#include "onnx/operator.h"
#include "onnx/tensor.h"

static struct qnn_node *
read_transpose(struct onnx_call *call)
{
	struct onnx_ints list = qnn_onnx_ints(call, "perm", ONNX_NO_INPUT);
	uint32_t rank = call->inputs[0]->shape.rank;
	uint32_t perm[QNN_MAX_RANK] = {0};

	if (list.is_set && list.count != rank)
		return qnn_graph_fail(call->graph, -EINVAL, "'perm' has %zu axes, the tensor %u",
				      list.count, rank);
	for (uint32_t axis = 0; axis < rank; axis++)
		perm[axis] = list.is_set ? qnn_build_axis(call->graph, list.values[axis], rank) :
					   rank - 1 - axis;
	return qnn_build_transpose(call->graph, call->inputs[0], perm);
}

static struct qnn_node *
read_concat(struct onnx_call *call)
{
	uint32_t count = 0;

	/* Shape arithmetic joins empty lists, whose axes need not fit. */
	for (uint32_t i = 0; i < call->nb_inputs; i++) {
		if (call->inputs[i] != NULL && qnn_node_elements(call->inputs[i]) > 0)
			call->inputs[count++] = call->inputs[i];
	}
	if (count <= 1)
		return call->inputs[0];
	return qnn_graph_add(
		call->graph,
		&(struct qnn_node){.op = QNN_OP_CONCAT,
				   .inputs = call->inputs,
				   .nb_inputs = count,
				   .axis = qnn_onnx_axis(call, 1, call->inputs[0]->shape.rank)});
}

static struct qnn_node *
read_split(struct onnx_call *call)
{
	struct onnx_ints sizes = qnn_onnx_ints(call, "split", 1);
	size_t nb_parts = call->proto->n_output;
	struct qnn_node *x = call->inputs[0];
	uint32_t axis = qnn_onnx_axis(call, 0, x->shape.rank);
	uint32_t length = x->shape.dim[axis], start = 0;

	if (sizes.count != 0 && sizes.count != nb_parts)
		return qnn_graph_fail(call->graph, -EINVAL, "'split' has %zu sizes for %zu outputs",
				      sizes.count, nb_parts);
	for (size_t i = 0; i < nb_parts; i++) {
		uint64_t size = sizes.count != 0 ?
					(uint64_t)sizes.values[i] :
					QNN_MIN(QNN_DIV_UP(length, nb_parts), length - start);

		if (size > length - start || (i == nb_parts - 1 && size != length - start))
			return qnn_graph_fail(call->graph, -EINVAL,
					      "the parts do not add up to the axis's size of %u",
					      length);
		call->outputs[i] = qnn_build_slice(call->graph, x, axis, start, size);
		start += size;
	}
	return call->outputs[0];
}

static int64_t
clamp(int64_t value, int64_t min, int64_t max)
{
	return QNN_MIN(QNN_MAX(value, min), max);
}

static void
slice_axis(struct qnn_node *slice, uint32_t axis, int64_t start, int64_t end, int64_t step)
{
	int64_t size = slice->shape.dim[axis];
	int64_t backward = step < 0;
	int64_t count;

	step = clamp(step, -size - 1, size + 1);
	start = clamp(start < 0 ? start + size : start, 0, size - backward);
	end = clamp(end < 0 ? end + size : end, -backward, size - backward);
	count = backward ? QNN_DIV_UP(start - end, -step) : QNN_DIV_UP(end - start, step);
	slice->shape.dim[axis] = QNN_MAX(count, 0);
	slice->slice.start[axis] = count > 0 ? start : 0;
	slice->slice.step[axis] = count > 1 ? (int32_t)step : 1;
}

/* x[i:i + k] with a computed i, as loops have it. The bounds of one axis may be computed. */
static struct qnn_node *
read_computed_slice(const struct onnx_call *call, struct onnx_ints axes, struct onnx_ints steps)
{
	struct qnn_node *x = call->inputs[0], *starts = call->inputs[1],
			*ends = qnn_onnx_input(call, 2);
	struct qnn_graph *graph = call->graph;
	int64_t count = 0;

	if (ends != NULL && qnn_node_elements(starts) == 1 && qnn_node_elements(ends) == 1 &&
	    axes.count <= 1 && (steps.count == 0 || steps.values[0] == 1))
		count = qnn_known_distance(qnn_before_reshape(starts), qnn_before_reshape(ends));
	if (count <= 0)
		return qnn_graph_fail(
			graph, -ENOTSUP,
			"its size depends on the model's input, but must be known at load");
	return qnn_build_run(
		graph, x, qnn_build_axis(graph, axes.count > 0 ? axes.values[0] : 0, x->shape.rank),
		starts, count);
}

static struct qnn_node *
read_slice(struct onnx_call *call)
{
	struct onnx_ints axes = qnn_onnx_ints(call, "axes", 3);
	struct onnx_ints steps = qnn_onnx_ints(call, "steps", 4);

	if (qnn_onnx_input(call, 1) != NULL && !qnn_node_is_constant(call->inputs[1]))
		return read_computed_slice(call, axes, steps);

	struct onnx_ints starts = qnn_onnx_ints(call, "starts", 1);
	struct onnx_ints ends = qnn_onnx_ints(call, "ends", 2);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];
	struct qnn_node slice = {.op = QNN_OP_SLICE, QNN_INPUTS(x), .shape = x->shape};

	if (!starts.is_set || ends.count != starts.count ||
	    (axes.is_set && axes.count != starts.count) ||
	    (steps.is_set && steps.count != starts.count))
		return qnn_graph_fail(graph, -EINVAL, "its lists differ in length");
	qnn_onnx_axes(graph, axes, x->shape.rank);
	for (uint32_t axis = 0; axis < x->shape.rank; axis++)
		slice.slice.step[axis] = 1;
	for (size_t i = 0; i < starts.count && graph->status == 0; i++) {
		uint32_t axis = qnn_build_axis(graph, axes.is_set ? axes.values[i] : (int64_t)i,
					       x->shape.rank);
		int64_t step = steps.is_set ? steps.values[i] : 1;

		if (step == 0)
			return qnn_graph_fail(graph, -EINVAL, "a step is 0");
		slice_axis(&slice, axis, starts.values[i], ends.values[i], step);
	}
	return qnn_graph_add(graph, &slice);
}

/* Notes the positive amounts in the node, and returns x less the negative ones. */
static struct qnn_node *
read_pad_amounts(const struct onnx_call *call, struct qnn_node *pad)
{
	struct onnx_ints pads = qnn_onnx_ints(call, call->opset < 2 ? "paddings" : "pads", 1);
	struct onnx_ints axes = qnn_onnx_ints(call, "axes", 3);
	const int64_t limit = QNN_MAX_ELEMENTS;
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];
	uint32_t rank = x->shape.rank;
	size_t count = axes.is_set ? axes.count : rank;

	qnn_onnx_axes(graph, axes, rank);
	if (pads.count != 2 * count)
		return qnn_graph_fail(graph, -EINVAL, "'pads' has %zu values for %zu axes",
				      pads.count, count);
	for (size_t i = 0; i < count && graph->status == 0; i++) {
		uint32_t axis = axes.is_set ? qnn_build_axis(graph, axes.values[i], rank) : i;
		int64_t before = clamp(pads.values[i], -limit, limit);
		int64_t after = clamp(pads.values[count + i], -limit, limit);
		int64_t kept = x->shape.dim[axis] + QNN_MIN(before, 0) + QNN_MIN(after, 0);

		if (kept < 0)
			return qnn_graph_fail(graph, -ENOTSUP, "it crops more than axis %u holds",
					      axis);
		if (kept != x->shape.dim[axis])
			x = qnn_build_slice(graph, x, axis, -QNN_MIN(before, 0), kept);
		pad->pad.before[axis] = QNN_MAX(before, 0);
		pad->pad.after[axis] = QNN_MAX(after, 0);
	}
	return x;
}

static struct qnn_node *
read_pad(struct onnx_call *call)
{
	static const char *const modes[] = {"constant", "edge", "reflect", "wrap", NULL};
	static const enum qnn_extend extensions[] = {QNN_EXTEND_EDGE, QNN_EXTEND_REFLECT,
						     QNN_EXTEND_WRAP};
	struct qnn_node *fill = qnn_onnx_constant_input(call, 2, "constant_value");
	int mode = qnn_onnx_choice(call, "mode", modes);
	struct qnn_node pad = {.op = QNN_OP_PAD};
	struct qnn_node *x = read_pad_amounts(call, &pad);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *operands[2];

	if (mode > 0) {
		for (uint32_t axis = 0; axis < QNN_MAX_RANK; axis++)
			x = qnn_build_extend(graph, x, extensions[mode - 1], axis,
					     pad.pad.before[axis], pad.pad.after[axis]);
		return x;
	}
	if (fill == NULL || qnn_node_elements(fill) == 0)
		fill = qnn_build_like(graph, x, qnn_onnx_float(call, "value", 0));
	operands[0] = x;
	operands[1] = qnn_build_reshape(graph, fill, &(struct qnn_shape){0});
	pad.inputs = operands;
	pad.nb_inputs = QNN_DIM(operands);
	return qnn_graph_add(graph, &pad);
}

static struct qnn_node *
read_gather(struct onnx_call *call)
{
	return qnn_build_gather(call->graph, call->inputs[0], call->inputs[1],
				qnn_onnx_axis(call, 0, call->inputs[0]->shape.rank));
}

static struct qnn_node *
read_gather_nd(struct onnx_call *call)
{
	return qnn_build_gather_slices(call->graph, call->inputs[0], call->inputs[1],
				       qnn_onnx_int(call, "batch_dims", 0));
}

static struct qnn_node *
read_gather_elements(struct onnx_call *call)
{
	return qnn_build_gather_elements(call->graph, call->inputs[0], call->inputs[1],
					 qnn_onnx_axis(call, 0, call->inputs[0]->shape.rank));
}

/* PyTorch uses this operator to undo the sorting of a packed batch. */
static struct qnn_node *
read_scatter_elements(struct onnx_call *call)
{
	static const char *const reductions[] = {"none", NULL};
	const struct qnn_node node = {
		.op = QNN_OP_SCATTER,
		QNN_INPUTS(call->inputs[0], call->inputs[1], call->inputs[2]),
		.axis = qnn_onnx_axis(call, 0, call->inputs[0]->shape.rank),
	};

	qnn_onnx_choice(call, "reduction", reductions);
	return qnn_graph_add(call->graph, &node);
}

static struct qnn_node *
read_reverse_sequence(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;
	uint32_t rank = call->inputs[0]->shape.rank;
	uint32_t time_axis = qnn_build_axis(graph, qnn_onnx_int(call, "time_axis", 0), rank);
	uint32_t batch_axis = qnn_build_axis(graph, qnn_onnx_int(call, "batch_axis", 1), rank);

	return qnn_build_reverse_sequences(graph, call->inputs[0], call->inputs[1], time_axis,
					   batch_axis);
}

/* Keeps the elements on one side of diagonal k, where the column less the row is k. */
static struct qnn_node *
read_trilu(struct onnx_call *call)
{
	struct qnn_node *x = call->inputs[0], *k = qnn_onnx_input(call, 1), *diagonal, *is_cut;
	struct qnn_graph *graph = call->graph;
	uint32_t row_axis = qnn_build_axis(graph, -2, x->shape.rank);

	diagonal = qnn_build_positions(graph, x->shape.dim[row_axis + 1], 0);
	diagonal = ONNX_BINARY(graph, SUB, diagonal,
			       qnn_build_positions(graph, x->shape.dim[row_axis], 1));
	k = k != NULL ? qnn_build_reshape(graph, k, &(struct qnn_shape){0}) :
			qnn_build_zero(graph, diagonal);
	is_cut = qnn_onnx_int(call, "upper", 1) != 0 ? ONNX_BINARY(graph, LESS, diagonal, k) :
						       ONNX_BINARY(graph, LESS, k, diagonal);
	return qnn_build_where(graph, is_cut, qnn_build_zero(graph, x), x);
}

static struct qnn_node *
read_expand(struct onnx_call *call)
{
	struct onnx_ints dims = qnn_onnx_ints(call, "shape", 1);
	struct qnn_shape shape;

	if (!qnn_onnx_shape(call->graph, dims.values, dims.count, &shape))
		return NULL;
	return qnn_build_expand(call->graph, call->inputs[0], &shape);
}

static struct qnn_node *
read_tile(struct onnx_call *call)
{
	struct onnx_ints list = qnn_onnx_ints(call, "repeats", 1);
	struct qnn_node *x = call->inputs[0];

	if (list.count != x->shape.rank)
		return qnn_graph_fail(call->graph, -EINVAL, "'repeats' has %zu axes, the tensor %u",
				      list.count, x->shape.rank);
	return qnn_build_tile(call->graph, x, list.values);
}

const struct onnx_operator qnn_onnx_move_operators[] = {
	{"Transpose", read_transpose, 1, ONNX_MOVES, 0},
	{"Concat", read_concat, 1, 0, 0},
	{"Split", read_split, 1, 0, 0},
	{"Slice", read_slice, 1, ONNX_MOVES, 0},
	{"Pad", read_pad, 1, 0, 0},
	{"Gather", read_gather, 2, ONNX_MOVES, 0},
	{"GatherND", read_gather_nd, 2, ONNX_MOVES, 0},
	{"GatherElements", read_gather_elements, 2, ONNX_MOVES, 0},
	{"ReverseSequence", read_reverse_sequence, 2, ONNX_MOVES, 0},
	{"ScatterElements", read_scatter_elements, 3, 0, 0},
	{"Trilu", read_trilu, 1, 0, 0},
	{"Expand", read_expand, 2, ONNX_MOVES, 0},
	{"Tile", read_tile, 2, ONNX_MOVES, 0},
	{0},
};
