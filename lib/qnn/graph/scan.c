/* SPDX-License-Identifier: BSD-3-Clause */

/* Builds the nodes of a loop, and lists the nodes of each body. */

#include "graph/scan.h"

#include <inttypes.h>

#include "graph/check.h"

struct qnn_scan *
qnn_scan_begin(struct qnn_graph *graph, uint64_t nb_trips, bool is_reversed)
{
	struct qnn_scan *parent = graph->open_scan;
	struct qnn_scan scan = {
		.nb_trips = nb_trips,
		.is_reversed = is_reversed,
		.parent = parent,
		.depth = parent != NULL ? parent->depth + 1 : 1,
		.total_trips = nb_trips * (parent != NULL ? parent->total_trips : 1),
	};

	if (!QNN_SUPPORTED(graph, nb_trips > 0, "a loop makes no trip") ||
	    !QNN_SUPPORTED(graph, nb_trips <= QNN_MAX_TRIPS,
			   "a loop of %" PRIu64 " trips is past the limit of %d", nb_trips,
			   QNN_MAX_TRIPS) ||
	    !QNN_SUPPORTED(graph, scan.depth <= QNN_MAX_SCAN_DEPTH,
			   "loops are nested deeper than the limit of %d", QNN_MAX_SCAN_DEPTH) ||
	    !QNN_SUPPORTED(graph, scan.total_trips <= QNN_MAX_WORK / QNN_TRIP_WORK,
			   "nested loops make %" PRIu64 " trips, past the limit of %" PRIu64,
			   scan.total_trips, QNN_MAX_WORK / QNN_TRIP_WORK))
		return NULL;
	return graph->open_scan = qnn_graph_copy_in(graph, &graph->arena, &scan, 1, sizeof(scan));
}

struct qnn_node *
qnn_scan_item(struct qnn_graph *graph, struct qnn_scan *scan, struct qnn_node *sequence)
{
	return qnn_graph_add(
		graph, &(struct qnn_node){.op = QNN_OP_ITEM, QNN_INPUTS(sequence), .scan = scan});
}

struct qnn_node *
qnn_scan_carry(struct qnn_graph *graph, struct qnn_scan *scan, struct qnn_node *initial)
{
	return qnn_graph_add(
		graph, &(struct qnn_node){.op = QNN_OP_CARRY, QNN_INPUTS(initial), .scan = scan});
}

void
qnn_scan_end(struct qnn_graph *graph, struct qnn_scan *scan, const struct qnn_scan_ends *ends,
	     struct qnn_node **results)
{
	const uint32_t nb_carried = ends->nb_carried, nb_results = nb_carried + ends->nb_collected;
	struct qnn_node draft = {
		.op = QNN_OP_SCAN,
		.nb_inputs = nb_carried + nb_results,
		.inputs =
			qnn_graph_alloc(graph, nb_carried + nb_results, sizeof(struct qnn_node *)),
		.loop = {scan, nb_carried},
	};

	for (uint32_t i = 0; i < nb_results && graph->status == 0; i++) {
		if (i < nb_carried)
			draft.inputs[i] = ends->carries[i];
		draft.inputs[nb_carried + i] =
			i < nb_carried ? ends->nexts[i] : ends->collected[i - nb_carried];
	}

	struct qnn_node *loop = nb_results > 0 ? qnn_graph_add(graph, &draft) : NULL;

	if (graph->status == 0)
		graph->open_scan = scan->parent;
	for (uint32_t i = 0; i < nb_results; i++)
		results[i] = qnn_graph_add(
			graph,
			&(struct qnn_node){.op = QNN_OP_RESULT, QNN_INPUTS(loop), .result = i});
}

struct qnn_node *
qnn_graph_list_bodies(struct qnn_graph *graph)
{
	struct qnn_node *outermost = NULL;

	/* Going backwards meets a SCAN before the nodes of its body. */
	for (uint32_t id = graph->nb_nodes; id-- > 0;) {
		struct qnn_node *node = graph->nodes[id];
		struct qnn_node **first = node->scan != NULL ? &node->scan->first : &outermost;

		if (node->op == QNN_OP_SCAN)
			node->loop.body->first = NULL;
		node->next_in_body = *first;
		*first = node;
	}
	return outermost;
}
