/* SPDX-License-Identifier: BSD-3-Clause */

/* The demands of a loop's nodes, and which loop any node belongs to. */

#include "graph/check.h"
#include "graph/scan.h"

/* NULL stands for the graph outside all loops. */
static bool
encloses(const struct qnn_scan *outer, const struct qnn_scan *inner)
{
	while (inner != NULL && inner != outer)
		inner = inner->parent;
	return inner == outer;
}

static bool
check_visible(struct qnn_graph *graph, const struct qnn_node *x, const struct qnn_scan *scan)
{
	return QNN_VALID(graph, encloses(x->scan, scan), "a value is used outside its loop");
}

bool
qnn_check_scope(struct qnn_graph *graph, struct qnn_node *node)
{
	const bool enters = node->op == QNN_OP_ITEM || node->op == QNN_OP_CARRY;
	struct qnn_scan *innermost = NULL;

	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		struct qnn_scan *scan = node->inputs[i]->scan;

		if (scan != NULL && (innermost == NULL || scan->depth > innermost->depth))
			innermost = scan;
	}
	if (node->op == QNN_OP_SCAN) {
		innermost = node->loop.body;
		node->scan = innermost->parent;
	} else if (enters) {
		innermost = node->scan->parent;
	} else {
		node->scan = innermost;
	}
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		if (!check_visible(graph, node->inputs[i], innermost))
			return false;
	/* The passes add nodes to a body after its loop has ended, so only a reader is checked. */
	return graph->is_complete || check_visible(graph, node, graph->open_scan);
}

static bool
check_item(struct qnn_graph *graph, struct qnn_node *node)
{
	const struct qnn_shape *sequence = &node->inputs[0]->shape;

	if (!QNN_VALID(graph, sequence->rank > 0 && sequence->dim[0] == node->scan->nb_trips,
		       "a sequence of shape %s does not fit a loop of %u trips",
		       qnn_shape_text(sequence).text, node->scan->nb_trips))
		return false;
	node->shape.rank--;
	for (uint32_t axis = 0; axis < node->shape.rank; axis++)
		node->shape.dim[axis] = sequence->dim[axis + 1];
	return true;
}

/* Checks what the body leaves. Only RESULT nodes hold values, so the SCAN counts as one byte. */
static bool
check_ends(struct qnn_graph *graph, struct qnn_node *node, uint64_t *work)
{
	for (uint32_t i = 0; i < node->loop.nb_carried; i++) {
		const struct qnn_node *carry = node->inputs[i], *next = qnn_scan_next(node, i);

		if (!QNN_VALID(graph, carry->op == QNN_OP_CARRY && carry->scan == node->loop.body,
			       "carried value %u is not one of this loop's", i) ||
		    !QNN_SUPPORTED(
			    graph,
			    qnn_shape_equal(&carry->shape, &next->shape) &&
				    qnn_node_same_format(carry, next),
			    "a loop turns carried value %u from %s %s into %s %s", i,
			    qdev_io_type_name(carry->type), qnn_shape_text(&carry->shape).text,
			    qdev_io_type_name(next->type), qnn_shape_text(&next->shape).text))
			return false;
	}
	for (uint32_t i = node->loop.nb_carried; i < node->nb_inputs; i++)
		*work += (qnn_node_elements(node->inputs[i]) + QNN_TRIP_WORK) *
			 node->loop.body->nb_trips;
	node->type = QDEV_IO_TYPE_UINT8;
	node->quant = (struct qnn_quant){0};
	node->shape.rank = 0;
	return true;
}

static bool
check_result(struct qnn_graph *graph, struct qnn_node *node)
{
	const struct qnn_node *loop = node->inputs[0];
	const struct qnn_node *value = loop->inputs[loop->loop.nb_carried + node->result];
	const bool is_collected = node->result >= loop->loop.nb_carried;

	if (!QNN_SUPPORTED(graph, value->shape.rank + is_collected <= QNN_MAX_RANK,
			   "a loop's result is past the limit of rank %d", QNN_MAX_RANK))
		return false;
	node->type = value->type;
	node->quant = value->quant;
	node->shape = (struct qnn_shape){is_collected, {loop->loop.body->nb_trips}};
	for (uint32_t axis = 0; axis < value->shape.rank; axis++)
		node->shape.dim[node->shape.rank++] = value->shape.dim[axis];
	return true;
}

bool
qnn_check_loop_node(struct qnn_graph *graph, struct qnn_node *node, uint64_t *work)
{
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		if (!QNN_SUPPORTED(graph, node->inputs[i]->quant.count <= 1,
				   "a tensor with %u scales cannot enter or leave a loop",
				   node->inputs[i]->quant.count))
			return false;
	if (node->op == QNN_OP_ITEM)
		return check_item(graph, node);
	if (node->op == QNN_OP_SCAN)
		return check_ends(graph, node, work);
	return node->op == QNN_OP_CARRY || check_result(graph, node);
}
