/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds or makes scratch that is large enough for a model, and frees it with its last user. */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_bitops.h>
#include <rte_memory.h>

#include "base/memory.h"
#include "models/scratch.h"

/* Sizes are rounded up, so that models of similar sizes share: to a power of two, up to this. */
#define LARGEST_ROUNDING ((size_t)4 << 20)

static_assert(QDEV_MAX_WORKERS + 1 <= QDEV_MAX_RUNNERS, "a pool has too few sockets");

void
qdev_scratch_pool_init(struct qdev_scratch_pool *pool, uint16_t nb_runners, int socket_id)
{
	*pool = (struct qdev_scratch_pool){.nb_runners = nb_runners};
	for (uint16_t i = 0; i < nb_runners; i++)
		pool->sockets[i] = socket_id;
}

void
qdev_scratch_pool_place(struct qdev_scratch_pool *pool, uint16_t runner, int socket_id)
{
	struct qdev_scratch *scratch;

	pool->sockets[runner] = socket_id;
	LIST_FOREACH(scratch, &pool->list, link)
	qdev_memory_place(qdev_scratch_block(scratch, runner), scratch->block_size, socket_id);
}

static struct qdev_scratch *
create(struct qdev_scratch_pool *pool, size_t size)
{
	struct qdev_scratch *scratch = calloc(1, sizeof(*scratch));
	size_t unit = RTE_MIN((size_t)rte_align64pow2(size), LARGEST_ROUNDING);

	if (scratch == NULL)
		return NULL;
	unit = RTE_MAX(unit, (size_t)getpagesize());
	scratch->block_size = RTE_ALIGN_CEIL(size, unit);
	scratch->blocks = qdev_memory_map(scratch->block_size * pool->nb_runners, SOCKET_ID_ANY);
	if (scratch->blocks == NULL) {
		free(scratch);
		return NULL;
	}
	for (uint16_t i = 0; i < pool->nb_runners; i++)
		qdev_memory_place(qdev_scratch_block(scratch, i), scratch->block_size,
				  pool->sockets[i]);
	/* Take the page faults now, not in the first burst. */
	memset(scratch->blocks, 0, scratch->block_size * pool->nb_runners);
	LIST_INSERT_HEAD(&pool->list, scratch, link);
	return scratch;
}

struct qdev_scratch *
qdev_scratch_get(struct qdev_scratch_pool *pool, size_t size)
{
	struct qdev_scratch *scratch, *smallest = NULL;

	LIST_FOREACH(scratch, &pool->list, link)
	if (scratch->block_size >= size &&
	    (smallest == NULL || scratch->block_size < smallest->block_size))
		smallest = scratch;
	scratch = smallest != NULL ? smallest : create(pool, size);
	if (scratch != NULL)
		scratch->nb_users++;
	return scratch;
}

void
qdev_scratch_put(struct qdev_scratch_pool *pool, struct qdev_scratch *scratch)
{
	if (--scratch->nb_users != 0)
		return;
	LIST_REMOVE(scratch, link);
	qdev_memory_unmap(scratch->blocks, scratch->block_size * pool->nb_runners);
	free(scratch);
}
