/* SPDX-License-Identifier: BSD-3-Clause */

/* Keeps flows in a hash table, and in a queue by age for expiry. */

#include <rte_hash.h>
#include <rte_mempool.h>

#include "flow_table.h"
#include "require.h"

#define MAX_FLOWS (1 << 17)
#define IDLE_US (15 * INT64_C(1000000))
#define POOL_CACHE_SIZE 64

void
flow_table_init(struct flow_table *table, unsigned int nb_spare)
{
	table->index = rte_hash_create(&(struct rte_hash_parameters){
		.name = "flows",
		.entries = MAX_FLOWS,
		.key_len = sizeof(struct flow_key),
		.socket_id = (int)rte_socket_id(),
		/* With it, no insertion fails while there are entries left. */
		.extra_flag = RTE_HASH_EXTRA_FLAGS_EXT_TABLE,
	});
	table->pool = rte_mempool_create("flows", MAX_FLOWS + nb_spare + 2 * POOL_CACHE_SIZE,
					 sizeof(struct flow), POOL_CACHE_SIZE, 0, NULL, NULL, NULL,
					 NULL, (int)rte_socket_id(), 0);
	REQUIRE(table->index != NULL && table->pool != NULL,
		"No memory for the flow table: raise EAL's -m\n");
	STAILQ_INIT(&table->by_age);
	table->count = 0;
}

void
flow_table_free(struct flow_table *table)
{
	rte_hash_free(table->index);
	rte_mempool_free(table->pool);
}

struct flow *
flow_table_add(struct flow_table *table, const struct packet *packet)
{
	struct flow *flow = NULL;

	if (rte_hash_lookup_data(table->index, &packet->key, (void **)&flow) < 0) {
		CHECK(rte_mempool_get(table->pool, (void **)&flow));
		*flow = (struct flow){.key = packet->key, .queued_us = packet->time_us};
		CHECK(rte_hash_add_key_data(table->index, &flow->key, flow));
		STAILQ_INSERT_TAIL(&table->by_age, flow, next);
		table->count++;
	}
	flow_stats_add(&flow->stats, packet);
	return flow;
}

/* Packets do not reorder the queue. A flow that reaches its head while active just rejoins it. */
struct flow *
flow_table_expire(struct flow_table *table, int64_t now_us)
{
	bool full = table->count == MAX_FLOWS;
	struct flow *flow;

	while ((flow = STAILQ_FIRST(&table->by_age)) != NULL &&
	       (full || now_us - IDLE_US >= flow->queued_us)) {
		STAILQ_REMOVE_HEAD(&table->by_age, next);
		if (full || now_us - IDLE_US >= flow->stats.last_us) {
			rte_hash_del_key(table->index, &flow->key);
			table->count--;
			return flow;
		}
		flow->queued_us = now_us;
		STAILQ_INSERT_TAIL(&table->by_age, flow, next);
	}
	return NULL;
}

void
flow_free(struct flow_table *table, struct flow *flow)
{
	rte_mempool_put(table->pool, flow);
}
