/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Follows a free axis through a graph, to find a node that mixes its positions. See free_axes.h.
 *
 * Element i of a tensor belongs to position i / stride % length of the free axis. A reshape keeps
 * that stride, even where it merges the axis with others. For any other node, the stride is turned
 * into an axis of the operand, and the operator says what becomes of that axis.
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/build.h"
#include "graph/free_axes.h"
#include "graph/scan.h"

/* Each round takes the axis through one more carry. Real loops settle in two. */
#define MAX_ROUNDS 8

enum state {
	UNRELATED, /* Does not depend on the free axis. */
	APART,	   /* Each element depends on one position. */
	TOTAL,	   /* Comes from a reduction of everything, which is then one result per sample. */
	MIXED,
};

struct trace {
	enum state state;
	size_t stride;		  /* APART only. */
	struct qnn_mixing origin; /* Has a node if TOTAL or MIXED. */
};

struct tracer {
	const struct qnn_free_axes *free_axes;
	uint32_t length;
	struct trace *traces; /* By node id. */
};

/* Where the free axis lies in a shape. Along that axis, positions change every run elements. */
struct place {
	uint32_t axis;
	uint32_t run; /* 0 if there is no such place. */
};

static const struct place nowhere;

static struct place
find_place(const struct tracer *t, const struct qnn_shape *shape, size_t stride)
{
	size_t inner = 1;

	for (uint32_t axis = shape->rank; axis-- > 0; inner *= shape->dim[axis])
		if (stride % inner == 0 && shape->dim[axis] % (stride / inner * t->length) == 0)
			return (struct place){axis, stride / inner};
	return nowhere;
}

static size_t
stride_of(const struct qnn_shape *shape, struct place place)
{
	return place.run * qnn_shape_span(shape, place.axis + 1, shape->rank);
}

static bool
window_is_one_element(const struct qnn_window *window)
{
	return window->size == 1 && window->stride == 1 && window->pad_before == 0 &&
	       window->pad_after == 0;
}

static bool
window_keeps_apart(const struct qnn_window *y, const struct qnn_window *x, uint32_t axis)
{
	return (axis != 1 || window_is_one_element(y)) && (axis != 2 || window_is_one_element(x));
}

/*
 * Follows the free axis through a slice of an axis that it has been merged into. Positions stay
 * apart if the slice takes the same elements from the run of every position.
 */
static struct place
place_in_slice(const struct tracer *t, const struct qnn_node *node, struct place from)
{
	uint32_t start = node->slice.start[from.axis], count = node->shape.dim[from.axis];
	uint32_t period = from.run * t->length;
	int32_t step = node->slice.step[from.axis];

	if (step < 1 || from.run % step != 0 || start % period >= (uint32_t)step ||
	    count % (period / step) != 0)
		return nowhere;
	return (struct place){from.axis, from.run / step};
}

static bool
joins_whole_periods(const struct tracer *t, const struct qnn_node *node, struct place from)
{
	for (uint32_t i = 0; i < node->nb_inputs && from.axis == node->axis; i++)
		if (node->inputs[i]->shape.dim[from.axis] % (from.run * t->length) != 0)
			return false;
	return true;
}

static bool
indices_keep_positions(const struct tracer *t, const struct qnn_node *indices, uint32_t run,
		       size_t stride)
{
	for (size_t i = 0; i < qnn_node_elements(indices); i++)
		if ((size_t)qnn_constant_integer(indices, i) / run % t->length !=
		    i / stride % t->length)
			return false;
	return true;
}

/* Constant indices into the free axis may let each position pick among its own elements. */
static struct place
place_among_indices(const struct tracer *t, const struct qnn_node *indices, uint32_t run)
{
	for (uint32_t axis = 0; axis < indices->shape.rank && qnn_node_is_constant(indices);
	     axis++) {
		struct place place = {axis, indices->shape.dim[axis] / t->length};

		if (place.run > 0 && indices->shape.dim[axis] % t->length == 0 &&
		    indices_keep_positions(t, indices, run, stride_of(&indices->shape, place)))
			return place;
	}
	return nowhere;
}

static struct place
place_in_gather(const struct tracer *t, const struct qnn_node *node, uint32_t operand,
		struct place from)
{
	const struct qnn_node *indices = node->inputs[1];
	const struct trace *of_indices = &t->traces[indices->id];

	if (operand == 0 && from.axis != node->axis) {
		from.axis += from.axis > node->axis ? indices->shape.rank - 1 : 0;
		return from;
	}
	/*
	 * Exporters write x[range(batch), i] with indices that have the free axis too. Each
	 * position is trusted to pick among its own elements.
	 */
	if (of_indices->state == APART)
		from = find_place(t, &indices->shape, of_indices->stride);
	else
		from = place_among_indices(t, indices, from.run);
	from.axis += node->axis;
	return from;
}

static struct place
place_in_transpose(const struct qnn_node *node, struct place from)
{
	uint32_t axis = 0;

	while (node->perm[axis] != from.axis)
		axis++;
	return (struct place){axis, from.run};
}

/* For the operators whose result has the operand's axes, lined up from the last. */
static bool
keeps_apart(const struct tracer *t, const struct qnn_node *node, uint32_t operand,
	    struct place from)
{
	uint32_t last = node->inputs[operand]->shape.rank - 1;

	switch (node->op) {
	case QNN_OP_BINARY:
	case QNN_OP_SCALE:
	case QNN_OP_SELECT:
		return true;
	case QNN_OP_CUMSUM:
	case QNN_OP_SCATTER:
		return from.axis != node->axis;
	case QNN_OP_CONV:
		return from.axis != last &&
		       window_keeps_apart(&node->conv.y, &node->conv.x, from.axis);
	case QNN_OP_POOL:
		return window_keeps_apart(&node->pool.y, &node->pool.x, from.axis);
	case QNN_OP_MATMUL:
		return from.axis != last - operand;
	case QNN_OP_REDUCE:
		return from.axis != node->reduce.axis;
	case QNN_OP_CONCAT:
		return joins_whole_periods(t, node, from);
	case QNN_OP_PAD:
		return node->pad.before[from.axis] == 0 && node->pad.after[from.axis] == 0;
	default:
		/* The others work on rows. */
		return from.axis != last;
	}
}

/* The stride in the node's result that an operand's stride becomes, or 0 if the node mixes. */
static size_t
follow(const struct tracer *t, const struct qnn_node *node, uint32_t operand, size_t stride)
{
	const struct qnn_shape *shape = &node->inputs[operand]->shape;
	struct place place = find_place(t, shape, stride);

	if (node->op == QNN_OP_RESHAPE || node->op == QNN_OP_CONVERT || node->op == QNN_OP_UNARY ||
	    node->op == QNN_OP_CARRY)
		return stride;
	if (place.run == 0)
		return 0;
	if (node->op == QNN_OP_ITEM)
		return place.axis > 0 ? stride : 0;
	if (node->op == QNN_OP_TRANSPOSE)
		place = place_in_transpose(node, place);
	else if (node->op == QNN_OP_SLICE)
		place = place_in_slice(t, node, place);
	else if (node->op == QNN_OP_GATHER)
		place = place_in_gather(t, node, operand, place);
	else if (keeps_apart(t, node, operand, place))
		place.axis += node->shape.rank - shape->rank;
	else
		return 0;
	return stride_of(&node->shape, place);
}

/*
 * Whether a constant operand differs between positions, as a positional encoding does. Integer
 * constants other than booleans do not count: they are the offsets with which each position picks
 * its own elements.
 */
static bool
meets_varying_constant(const struct tracer *t, const struct qnn_node *node, size_t stride)
{
	struct place place = find_place(t, &node->shape, stride);

	for (uint32_t k = 0; k < node->nb_inputs && qnn_node_is_elementwise(node); k++) {
		const struct qnn_node *x = node->inputs[k];
		struct place own = {place.axis - (node->shape.rank - x->shape.rank), place.run};

		if (!qnn_node_is_constant(x) ||
		    (qnn_node_is_integer(x) && x->type != QDEV_IO_TYPE_UINT8) ||
		    own.axis >= x->shape.rank || x->shape.dim[own.axis] == 1)
			continue;

		size_t step = stride_of(&x->shape, own);

		for (size_t i = step; i < qnn_node_elements(x); i++)
			if (i / step % t->length > 0 &&
			    islessgreater(qnn_constant_real(x, i), qnn_constant_real(x, i - step)))
				return true;
	}
	return false;
}

static bool
reduces_everything(const struct qnn_node *node)
{
	return node->op == QNN_OP_REDUCE && !qnn_node_finds_index(node) &&
	       qnn_node_elements(node) == 1;
}

/* What one operand alone makes of the node. */
static struct trace
trace_operand(const struct tracer *t, const struct qnn_node *node, uint32_t operand)
{
	struct trace trace = t->traces[node->inputs[operand]->id];

	if (trace.state != APART)
		return trace;
	trace.stride = follow(t, node, operand, trace.stride);
	if (trace.stride == 0 || meets_varying_constant(t, node, trace.stride)) {
		trace.state = reduces_everything(node) ? TOTAL : MIXED;
		trace.origin.node = node;
	}
	return trace;
}

static struct trace
merge(struct trace a, struct trace b, const struct qnn_node *node)
{
	struct trace worse = a.state >= b.state ? a : b;

	if (QNN_MIN(a.state, b.state) != APART || (a.state == b.state && a.stride == b.stride))
		return worse;
	/*
	 * Either a reduction of everything is combined with the elements that it came from, or two
	 * operands have the free axis in different places. Both mix positions.
	 */
	if (worse.state == APART)
		worse.origin.node = node;
	worse.state = MIXED;
	return worse;
}

/* Merges the trace of each next value into that of its carry. Returns whether any has changed. */
static bool
trace_carries(const struct tracer *t, const struct qnn_node *loop)
{
	bool has_changed = false;

	for (uint32_t i = 0; i < loop->loop.nb_carried; i++) {
		struct trace *carry = &t->traces[loop->inputs[i]->id];
		enum state before = carry->state;

		*carry = merge(*carry, t->traces[qnn_scan_next(loop, i)->id], loop);
		has_changed |= carry->state != before;
	}
	return has_changed;
}

static struct trace
trace_node(const struct tracer *t, const struct qnn_node *node)
{
	struct trace trace = t->traces[node->id];

	if (node->op == QNN_OP_RESULT) {
		const struct qnn_node *loop = node->inputs[0];
		uint32_t nb_carried = loop->loop.nb_carried;

		return t->traces[loop->inputs[node->result +
					      (node->result < nb_carried ? 0 : nb_carried)]
					 ->id];
	}
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		trace = merge(trace, trace_operand(t, node, i), node);
	return trace;
}

/* Returns whether a loop needs another round. */
static bool
trace_nodes(const struct tracer *t, const struct qnn_graph *graph)
{
	const struct qnn_free_axes *list = t->free_axes;
	uint32_t nb_excused = 0;
	bool has_changed = false;

	for (uint32_t id = 0; id < graph->nb_nodes; id++) {
		const struct qnn_node *node = graph->nodes[id];

		if (nb_excused < list->nb_excused && list->excused[nb_excused] == node) {
			nb_excused++;
			if (t->traces[node->inputs[0]->id].state != MIXED)
				continue;
		}
		if (node->op == QNN_OP_SCAN)
			has_changed |= trace_carries(t, node);
		else
			t->traces[id] = trace_node(t, node);
	}
	return has_changed;
}

/* Follows the free axes that have this order in their inputs, taking them for one and the same. */
static struct qnn_mixing
find_mixing_of(const struct tracer *t, const struct qnn_graph *graph, uint32_t order)
{
	const struct qnn_free_axes *list = t->free_axes;
	bool has_outputs = graph->status == 0;
	uint32_t nb_results = has_outputs ? graph->signature.nb_outputs : graph->nb_nodes;
	bool is_used = false;

	for (uint32_t i = 0; i < list->count; i++) {
		const struct qnn_free_axis *free_axis = &list->axes[i];

		if (free_axis->order != order)
			continue;
		if (!is_used)
			memset(t->traces, 0, graph->nb_nodes * sizeof(*t->traces));
		is_used = true;
		t->traces[free_axis->input->id] = (struct trace){
			APART,
			stride_of(&free_axis->input->shape, (struct place){free_axis->axis, 1}),
			{free_axis, NULL}};
	}
	if (!is_used)
		return (struct qnn_mixing){0};
	for (int round = 0; round < MAX_ROUNDS && trace_nodes(t, graph); round++)
		;
	for (uint32_t i = 0; i < nb_results; i++) {
		const struct trace *trace = &t->traces[has_outputs ? graph->outputs[i]->id : i];

		if (trace->state == MIXED)
			return trace->origin;
	}
	return (struct qnn_mixing){0};
}

int
qnn_free_axes_find_mixing(const struct qnn_graph *graph, struct qnn_mixing *mixing)
{
	struct tracer tracer = {graph->free_axes, graph->free_axes->length,
				calloc(graph->nb_nodes, sizeof(struct trace))};

	*mixing = (struct qnn_mixing){0};
	if (tracer.traces == NULL)
		return -ENOMEM;
	for (uint32_t order = 0; order < QNN_MAX_RANK && mixing->axis == NULL; order++)
		*mixing = find_mixing_of(&tracer, graph, order);
	free(tracer.traces);
	return 0;
}
