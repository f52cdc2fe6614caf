/* SPDX-License-Identifier: BSD-3-Clause */

/* Takes out of a loop what nothing needs, and what need not wait for the trip before. */

#include "graph/compose.h"
#include "graph/scan.h"
#include "passes/rewrite.h"

/* A larger result for all trips would crowd other samples out of the cache. */
#define MAX_HOISTED_SIZE ((size_t)32 * 1024)

/* Finds the nodes that the outputs need. A loop needs a next value only if its carry is needed. */
struct search {
	bool *is_needed;	   /* By node id. */
	struct qnn_node **next_of; /* By the id of a CARRY. */
	struct qnn_node **stack;
	uint32_t depth;
};

static void
need(struct search *search, struct qnn_node *node)
{
	if (!search->is_needed[node->id])
		search->stack[search->depth++] = node;
	search->is_needed[node->id] = true;
}

static void
need_operands(struct search *search, const struct qnn_node *node)
{
	if (node->op == QNN_OP_RESULT) {
		const struct qnn_node *loop = node->inputs[0];
		const uint32_t nb_carried = loop->loop.nb_carried;

		need(search,
		     loop->inputs[node->result + (node->result < nb_carried ? 0 : nb_carried)]);
	}
	if (node->op == QNN_OP_CARRY && search->next_of[node->id] != NULL)
		need(search, search->next_of[node->id]);
	for (uint32_t i = 0; node->op != QNN_OP_SCAN && i < node->nb_inputs; i++)
		need(search, node->inputs[i]);
}

/* Keeps the marked results of a loop. Each mark then holds its result's new number. */
static void
keep_results(struct qnn_node *loop, uint32_t *marks, const bool *is_needed)
{
	const uint32_t nb_carried = loop->loop.nb_carried, nb_results = qnn_scan_nb_results(loop);
	uint32_t count = 0;

	for (uint32_t i = 0; i < nb_carried; i++) {
		marks[i] = is_needed[loop->inputs[i]->id];
		if (marks[i])
			loop->inputs[count++] = loop->inputs[i];
	}
	loop->loop.nb_carried = count;
	for (uint32_t i = 0; i < nb_results; i++) {
		if (!marks[i])
			continue;
		marks[i] = count - loop->loop.nb_carried;
		loop->inputs[count++] = loop->inputs[nb_carried + i];
	}
	loop->nb_inputs = count;
}

static bool
has_loop(const struct qnn_graph *graph)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		if (graph->nodes[id]->op == QNN_OP_SCAN)
			return true;
	return false;
}

static void
find_needed(const struct qnn_graph *graph, struct search *search)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++) {
		const struct qnn_node *loop = graph->nodes[id];

		for (uint32_t i = 0; loop->op == QNN_OP_SCAN && i < loop->loop.nb_carried; i++)
			search->next_of[loop->inputs[i]->id] = qnn_scan_next(loop, i);
	}
	for (uint32_t i = 0; i < graph->signature.nb_outputs; i++)
		need(search, graph->outputs[i]);
	while (search->depth > 0)
		need_operands(search, search->stack[--search->depth]);
}

void
qnn_drop_unused_results(struct qnn_graph *graph)
{
	const uint32_t nb_nodes = graph->nb_nodes;

	if (!has_loop(graph))
		return;

	uint32_t **marks = qnn_graph_alloc(graph, nb_nodes, sizeof(*marks));
	struct search search = {
		.is_needed = qnn_graph_alloc(graph, nb_nodes, sizeof(bool)),
		.next_of = qnn_graph_alloc(graph, nb_nodes, sizeof(struct qnn_node *)),
		.stack = qnn_graph_alloc(graph, nb_nodes, sizeof(struct qnn_node *)),
	};

	if (graph->status != 0)
		return;
	find_needed(graph, &search);
	for (uint32_t id = 0; id < nb_nodes && graph->status == 0; id++) {
		const struct qnn_node *node = graph->nodes[id];

		if (node->op == QNN_OP_SCAN)
			marks[id] = qnn_graph_alloc(graph, node->nb_inputs, sizeof(**marks));
		else if (node->op == QNN_OP_RESULT && search.is_needed[id])
			marks[node->inputs[0]->id][node->result] = true;
	}
	for (uint32_t id = 0; id < nb_nodes && graph->status == 0; id++) {
		struct qnn_node *node = graph->nodes[id];

		if (node->op == QNN_OP_SCAN)
			keep_results(node, marks[id], search.is_needed);
		else if (node->op == QNN_OP_RESULT)
			node->result = marks[node->inputs[0]->id][node->result];
	}
	qnn_passes_prune(graph);
}

/* The item of a sequence that only repeats one tensor is that tensor. */
static struct qnn_node *
repeated_item(struct qnn_graph *graph, const struct qnn_node *item)
{
	const struct qnn_node *repeat = qnn_skip_reshapes(item->inputs[0]);
	uint32_t axis = 0;

	if (repeat->op != QNN_OP_SLICE)
		return NULL;
	while (axis + 1 < repeat->shape.rank && repeat->shape.dim[axis] == 1)
		axis++;
	if (repeat->slice.step[axis] != 0 || repeat->shape.dim[axis] != item->scan->nb_trips)
		return NULL;

	struct qnn_node once = *repeat;

	once.shape.dim[axis] = 1;
	return qnn_build_reshape(graph, qnn_graph_add(graph, &once), &item->shape);
}

/* Where in its operand a slice starts if it takes one unbroken run, and otherwise -1. */
static int64_t
start_of_run(const struct qnn_node *slice)
{
	const struct qnn_shape *whole = &slice->inputs[0]->shape;
	size_t start = 0;
	bool has_several = false;

	for (uint32_t axis = 0; axis < whole->rank; axis++) {
		const uint32_t length = slice->shape.dim[axis];

		if ((has_several && length != whole->dim[axis]) ||
		    (length > 1 && slice->slice.step[axis] != 1))
			return -1;
		has_several |= length > 1;
		start = start * whole->dim[axis] + slice->slice.start[axis];
	}
	return (int64_t)start;
}

/* Exporters collect every state to take the last, which is a carried value's result. */
static struct qnn_node *
last_collected(struct qnn_graph *graph, const struct qnn_node *slice)
{
	const struct qnn_node *collection = qnn_skip_reshapes(slice->inputs[0]);

	if (collection->op != QNN_OP_RESULT)
		return NULL;

	struct qnn_node *loop = collection->inputs[0];
	const struct qnn_scan *scan = loop->loop.body;
	const uint32_t nb_carried = loop->loop.nb_carried;
	const struct qnn_node *x = qnn_skip_reshapes(loop->inputs[nb_carried + collection->result]);
	const size_t last = qnn_scan_position(scan, scan->nb_trips - 1);

	if (collection->result < nb_carried || qnn_node_elements(slice) != qnn_node_elements(x) ||
	    start_of_run(slice) != (int64_t)(last * qnn_node_elements(x)))
		return NULL;
	for (uint32_t i = 0; i < QNN_MIN(nb_carried, QNN_MAX_LOOK_BACK); i++) {
		const struct qnn_node final = {.op = QNN_OP_RESULT, QNN_INPUTS(loop), .result = i};

		if (qnn_skip_reshapes(qnn_scan_next(loop, i)) == x)
			return qnn_build_reshape(graph, qnn_graph_add(graph, &final),
						 &slice->shape);
	}
	return NULL;
}

struct qnn_node *
qnn_rule_simplify_loops(struct qnn_graph *graph, struct qnn_node *node)
{
	if (node->op == QNN_OP_ITEM)
		return repeated_item(graph, node);
	return node->op == QNN_OP_SLICE ? last_collected(graph, node) : NULL;
}

static struct qnn_shape
with_trips(const struct qnn_shape *shape, uint32_t rank, uint32_t nb_trips)
{
	struct qnn_shape result = {rank + 1, {nb_trips}};
	const uint32_t nb_added = rank - shape->rank;

	for (uint32_t axis = 0; axis < rank; axis++)
		result.dim[axis + 1] = axis < nb_added ? 1 : shape->dim[axis - nb_added];
	return result;
}

/* The values of x on all trips, if it is an item or a view of one, and otherwise NULL. */
static struct qnn_node *
over_all_trips(struct qnn_graph *graph, const struct qnn_node *x, int depth)
{
	if (x->op == QNN_OP_ITEM)
		return x->inputs[0];
	if (depth == 0 || x->shape.rank == QNN_MAX_RANK ||
	    qnn_node_size(x) * x->scan->nb_trips > MAX_HOISTED_SIZE ||
	    (x->op != QNN_OP_SLICE && x->op != QNN_OP_TRANSPOSE && !qnn_is_plain_reshape(x)))
		return NULL;

	struct qnn_node *source = over_all_trips(graph, x->inputs[0], depth - 1);
	struct qnn_node draft = {.op = x->op, QNN_INPUTS(source)};

	draft.shape = with_trips(&x->shape, x->shape.rank, x->scan->nb_trips);
	if (x->op == QNN_OP_SLICE)
		draft.slice.step[0] = 1;
	for (uint32_t axis = 0; axis < x->shape.rank; axis++) {
		if (x->op == QNN_OP_TRANSPOSE) {
			draft.perm[axis + 1] = x->perm[axis] + 1;
		} else if (x->op == QNN_OP_SLICE) {
			draft.slice.start[axis + 1] = x->slice.start[axis];
			draft.slice.step[axis + 1] = x->slice.step[axis];
		}
	}
	return source != NULL ? qnn_graph_add(graph, &draft) : NULL;
}

/* Operators that mean the same with one more axis in front of their computed operands. */
static bool
takes_leading_axis(const struct qnn_node *node)
{
	return qnn_node_is_elementwise(node) || node->op == QNN_OP_DENSE ||
	       node->op == QNN_OP_SOFTMAX || node->op == QNN_OP_NORMALIZE ||
	       node->op == QNN_OP_REDUCE;
}

struct qnn_node *
qnn_rule_hoist(struct qnn_graph *graph, struct qnn_node *node)
{
	struct qnn_scan *scan = node->scan;
	struct qnn_node *inputs[QNN_MAX_OPERANDS];

	if (scan == NULL || !takes_leading_axis(node) || node->shape.rank == QNN_MAX_RANK ||
	    qnn_node_size(node) * scan->nb_trips > MAX_HOISTED_SIZE ||
	    (node->op == QNN_OP_SCALE && node->inputs[0]->scan != scan))
		return NULL;

	struct qnn_node draft = qnn_draft(node, inputs);

	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		const struct qnn_shape shape =
			with_trips(&inputs[i]->shape, node->shape.rank, scan->nb_trips);

		if (inputs[i]->scan != scan)
			continue;
		inputs[i] = over_all_trips(graph, inputs[i], QNN_MAX_LOOK_BACK);
		if (inputs[i] == NULL)
			return NULL;
		inputs[i] = qnn_build_reshape(graph, inputs[i], &shape);
	}
	if (node->op == QNN_OP_REDUCE)
		draft.reduce.axis++;
	return qnn_scan_item(graph, scan, qnn_graph_add(graph, &draft));
}
