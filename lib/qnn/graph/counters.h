/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The part of a loop that does not depend on the data: counters, and the scalars that are computed
 * from them. Running that part at load tells the number of trips. Only graph/while.c uses this.
 */

#ifndef QNN_GRAPH_COUNTERS_H
#define QNN_GRAPH_COUNTERS_H

#include "graph/value.h"
#include "graph/while.h"

struct qnn_counters {
	uint32_t first_id, end_id; /* Of the trip's nodes. */
	uint32_t nb_trips;	   /* At most. */
	bool may_end_early;	   /* The data can end the loop before that. */
	/* By id less first_id: the node's value on each trip, or NULL if the data decides it. */
	union qnn_value **values;
};

/* The trip's nodes are those from first_id on. Fails the graph if the loop has no bound. */
bool qnn_counters_run(struct qnn_graph *graph, const struct qnn_while *loop,
		      const struct qnn_trip *trip, uint32_t first_id,
		      struct qnn_counters *counters);

static inline const union qnn_value *
qnn_counters_values(const struct qnn_counters *counters, const struct qnn_node *node)
{
	return node->id >= counters->first_id && node->id < counters->end_id ?
		       counters->values[node->id - counters->first_id] :
		       NULL;
}

#endif /* QNN_GRAPH_COUNTERS_H */
