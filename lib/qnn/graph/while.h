/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Turns a loop with a condition, as files write it, into a scan.
 *
 * Files count trips in carried integers, read a sequence by indexing it with a counter, and collect
 * results by writing into a carried list. So one trip is first built on placeholders. Running only
 * its counters tells how many trips there are, and which index each uses. The rest is then copied
 * into a scan, where reads have become items and writes have become collections.
 *
 * Errors are sticky, as in graph.h.
 */

#ifndef QNN_GRAPH_WHILE_H
#define QNN_GRAPH_WHILE_H

#include "graph/graph.h"

enum qnn_while_role {
	QNN_WHILE_CARRIED,
	/* Each trip hands it on as it is. The body sees the value itself, so a constant stays one.
	 */
	QNN_WHILE_INVARIANT,
	/* A list whose items get their type and shape from the first write. */
	QNN_WHILE_OPEN_LIST,
};

/* result = list with item at index. */
struct qnn_list_write {
	struct qnn_node *result, *list, *index, *item;
};

/* One trip through the body. */
struct qnn_trip {
	struct qnn_node **values; /* The carried values at its start. */

	/* For the reader to fill in. */
	struct qnn_node **results; /* The next carried values, then the values to collect. */
	struct qnn_node *goes_on;  /* Whether another trip follows. */

	/* Kept by qnn_list_write(). */
	uint32_t nb_writes;
	struct qnn_list_write *writes;
};

struct qnn_while {
	uint32_t nb_carried;
	uint32_t nb_collected;
	struct qnn_node **initial; /* Open lists are replaced with their full form. */
	const enum qnn_while_role *roles;
	struct qnn_node *starts; /* Whether there is a first trip. */
	void (*build_trip)(void *context, struct qnn_trip *trip);
	void *context;
};

/*
 * The results are the last carried values, then the collections. The condition may depend on the
 * data, if it also holds a bound that is known at load and nothing is collected.
 */
void qnn_build_while(struct qnn_graph *graph, const struct qnn_while *loop,
		     struct qnn_node **results);

/*
 * A list is a tensor whose first axis counts its items. An open one has only that axis, and takes
 * the rest from the item. The trip is NULL outside a loop.
 */
struct qnn_node *qnn_list_write(struct qnn_graph *graph, struct qnn_trip *trip,
				struct qnn_node *list, struct qnn_node *index,
				struct qnn_node *item);

#endif /* QNN_GRAPH_WHILE_H */
