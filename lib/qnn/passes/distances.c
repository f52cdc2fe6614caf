/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * skl2onnx finds the distances to the training samples in a loop, with one trip for each. No trip
 * needs another, so this writes them as one sum over a matrix of all differences. The planner has
 * an algorithm for that which never stores the matrix.
 */

#include "passes/distances.h"

#include "graph/scan.h"

/* The difference, its size and a power of that. */
#define MAX_CHAIN 4

struct loop_view {
	const struct qnn_node *loop;
	struct qnn_shape all_trips; /* [points, features] */
};

/* What an operand is on every trip, or NULL if it changes. */
static struct qnn_node *
find_invariant(const struct qnn_node *loop, struct qnn_node *node)
{
	for (uint32_t i = 0; i < QNN_MIN(loop->loop.nb_carried, QNN_MAX_LOOK_BACK); i++)
		if (loop->inputs[i] == node && qnn_scan_next(loop, i) == node)
			return node->inputs[0];
	return node->scan != loop->loop.body ? node : NULL;
}

/* A row of features on all trips, if it is elementwise work on constant items. Otherwise NULL. */
static struct qnn_node *
over_all_points(struct qnn_graph *graph, const struct loop_view *view, struct qnn_node *node,
		int depth)
{
	const size_t count = qnn_node_elements(node);
	struct qnn_node *invariant = find_invariant(view->loop, node);
	struct qnn_node *inputs[QNN_MAX_OPERANDS];

	if (count != view->all_trips.dim[1] && (count != 1 || invariant == NULL))
		return NULL;
	if (invariant != NULL)
		return qnn_build_reshape(graph, invariant, &(struct qnn_shape){1, {count}});
	if (node->op == QNN_OP_ITEM && qnn_node_is_constant(node->inputs[0]))
		return qnn_build_reshape(graph, node->inputs[0], &view->all_trips);
	if (depth == 0 || !(qnn_node_is_elementwise(node) || qnn_is_plain_reshape(node)))
		return NULL;
	if (node->op == QNN_OP_RESHAPE)
		return over_all_points(graph, view, node->inputs[0], depth - 1);

	struct qnn_node draft = qnn_draft(node, inputs);

	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		inputs[i] = i > 0 && node->inputs[i] == node->inputs[0] ?
				    inputs[0] :
				    over_all_points(graph, view, node->inputs[i], depth - 1);
		/* A scale takes its shape from its first operand. */
		if (inputs[i] == NULL || (node->op == QNN_OP_SCALE && inputs[0]->shape.rank != 2))
			return NULL;
	}
	return qnn_graph_add(graph, &draft);
}

struct qnn_node *
qnn_rule_batch_distances(struct qnn_graph *graph, struct qnn_node *node)
{
	if (node->op != QNN_OP_RESULT || node->result < node->inputs[0]->loop.nb_carried)
		return NULL;

	const struct qnn_node *loop = node->inputs[0];
	const struct qnn_node *sum =
		qnn_skip_reshapes(loop->inputs[loop->loop.nb_carried + node->result]);

	if (sum->op != QNN_OP_REDUCE || sum->reduce.kind != QNN_REDUCE_SUM ||
	    qnn_node_elements(sum) != 1 || qnn_type_is_integer(sum->type))
		return NULL;

	const struct loop_view view = {
		loop, {2, {loop->loop.body->nb_trips, qnn_node_elements(sum->inputs[0])}}};
	struct qnn_node *terms = over_all_points(graph, &view, sum->inputs[0], MAX_CHAIN);

	if (terms == NULL || terms->shape.rank != 2)
		return NULL;
	return qnn_build_reshape(
		graph,
		qnn_build_reduce(graph, QNN_REDUCE_SUM, terms, 1U << 1, true, sum->type, NULL),
		&node->shape);
}
