/* SPDX-License-Identifier: BSD-3-Clause */

/* Composes products of matrices, as a layer where the weights are constant. */

#include "graph/check.h"
#include "graph/compose.h"

struct qnn_node *
qnn_build_matmul(struct qnn_graph *graph, struct qnn_node *a, struct qnn_node *b)
{
	if (graph->status != 0)
		return NULL;
	if (qnn_node_is_constant(b) && b->shape.rank == 2)
		return qnn_graph_add(
			graph,
			&(struct qnn_node){.op = QNN_OP_DENSE,
					   QNN_INPUTS(a, qnn_build_swap_last_axes(graph, b))});

	uint32_t rank = QNN_MAX(a->shape.rank, b->shape.rank);

	a = qnn_build_add_axes(graph, a, rank - a->shape.rank, 0);
	b = qnn_build_add_axes(graph, b, rank - b->shape.rank, 0);
	return qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_MATMUL, QNN_INPUTS(a, b)});
}

struct qnn_node *
qnn_build_projection(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *weights,
		     struct qnn_node *bias)
{
	struct qnn_node layer = {.op = QNN_OP_DENSE, QNN_INPUTS(x, weights, bias)};

	if (graph->status != 0 ||
	    !QNN_VALID(graph, weights->shape.rank == 2, "weights of shape %s are not a matrix",
		       qnn_shape_text(&weights->shape).text))
		return NULL;
	if (qnn_node_is_constant(weights) && (bias == NULL || qnn_node_is_constant(bias))) {
		layer.nb_inputs -= bias == NULL;
		return qnn_graph_add(graph, &layer);
	}
	x = qnn_build_matmul(graph, x, qnn_build_swap_last_axes(graph, weights));
	return bias != NULL ? qnn_build_binary(graph, QNN_BINARY_ADD, x, bias) : x;
}
