/* SPDX-License-Identifier: BSD-3-Clause */

/* The flows that are alive, found by their key. */

#ifndef FLOW_WATCH_FLOW_TABLE_H
#define FLOW_WATCH_FLOW_TABLE_H

#include <sys/queue.h>

#include "flow_features.h"

struct flow {
	struct flow_key key;
	struct flow_stats stats;
	bool flagged;
	int64_t queued_us;
	STAILQ_ENTRY(flow) next;
};

struct flow_table {
	struct rte_hash *index;
	struct rte_mempool *pool;
	STAILQ_HEAD(, flow) by_age; /* Ordered by queued_us. */
	uint32_t count;
};

/* Up to nb_spare flows may have left the table without being freed yet. */
void flow_table_init(struct flow_table *table, unsigned int nb_spare);
void flow_table_free(struct flow_table *table);

/* Counts the packet in its flow, which may be new. First call flow_table_expire() until NULL. */
struct flow *flow_table_add(struct flow_table *table, const struct packet *packet);

/* Takes out a flow that is idle at this time, or the oldest if the table is full; else NULL. */
struct flow *flow_table_expire(struct flow_table *table, int64_t now_us);

/* For a flow that has been taken out. */
void flow_free(struct flow_table *table, struct flow *flow);

#endif /* FLOW_WATCH_FLOW_TABLE_H */
