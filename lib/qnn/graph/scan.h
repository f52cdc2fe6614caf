/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Loops. A scan makes a number of trips that is known at load. Each trip takes one item from every
 * sequence, hands carried values on to the next trip, and may add a value to a collection:
 *
 *    sequence [T, ...] --> ITEM ---+
 *                                  +--> body --> next values, values to collect --> SCAN
 *    initial value ------> CARRY --+                                                 |
 *                            ^----------------- on later trips ----------------------+
 *                                                                                    |
 *                     last carried value, or collection [T, ...] <-- RESULT <--------+
 *
 * The body is made of ordinary nodes in the one graph, so every pass works on it. A node is in the
 * body if it depends on an ITEM or a CARRY. Any other node is computed once, before the loop, and
 * the body may read it.
 *
 * A loop that ends early, or whose length differs between samples, is a mask: the body selects
 * the old carried values on the trips that do not count. So no sample outruns the planned work.
 *
 * Errors are sticky, as in graph.h.
 */

#ifndef QNN_GRAPH_SCAN_H
#define QNN_GRAPH_SCAN_H

#include "graph/graph.h"

/*
 * Begins a loop, inside the last one that has begun and not ended. A reversed loop takes its items
 * from the last to the first, and what it collects stays in the order of the items.
 */
struct qnn_scan *qnn_scan_begin(struct qnn_graph *graph, uint64_t nb_trips, bool is_reversed);

/* The trip's item of a sequence, whose first axis has one index for each trip. */
struct qnn_node *qnn_scan_item(struct qnn_graph *graph, struct qnn_scan *scan,
			       struct qnn_node *sequence);

/* A value that is the initial one on the first trip, and then what the trip before has left. */
struct qnn_node *qnn_scan_carry(struct qnn_graph *graph, struct qnn_scan *scan,
				struct qnn_node *initial);

/* What a trip leaves. Each next value has the type, quantization and shape of its carry. */
struct qnn_scan_ends {
	uint32_t nb_carried;
	struct qnn_node *const *carries; /* Every one of the loop. */
	struct qnn_node *const *nexts;
	uint32_t nb_collected;
	struct qnn_node *const *collected;
};

/*
 * Ends the loop. The results are the last value of each carry, and then each collection with the
 * trips as its first axis. Results that nothing reads cost nothing.
 */
void qnn_scan_end(struct qnn_graph *graph, struct qnn_scan *scan, const struct qnn_scan_ends *ends,
		  struct qnn_node **results);

/*
 * Links the nodes of each body in order, from scan->first through next_in_body, and returns the
 * first of those outside any loop. A loop's SCAN belongs to the body around it.
 */
struct qnn_node *qnn_graph_list_bodies(struct qnn_graph *graph);

static inline struct qnn_node *
qnn_scan_next(const struct qnn_node *loop, uint32_t carried)
{
	return loop->inputs[loop->loop.nb_carried + carried];
}

static inline uint32_t
qnn_scan_nb_results(const struct qnn_node *loop)
{
	return loop->nb_inputs - loop->loop.nb_carried;
}

/* The index of the item that a trip takes, and of its place in a collection. */
static inline uint32_t
qnn_scan_position(const struct qnn_scan *scan, uint32_t trip)
{
	return scan->is_reversed ? scan->nb_trips - 1 - trip : trip;
}

#endif /* QNN_GRAPH_SCAN_H */
