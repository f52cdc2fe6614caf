/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Scratch memory, shared among a device's models. A runner computes one batch at a time and leaves
 * nothing in scratch, so one block for each runner can serve all models that fit in it.
 *
 * A model that fits no existing scratch gets a larger one, and the other models keep theirs. A load
 * thus never moves memory from under a running op, and has nothing to wait for.
 */

#ifndef QDEV_SCRATCH_H
#define QDEV_SCRATCH_H

#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

#include "base/common.h"

/* One block for each runner, side by side. */
struct qdev_scratch {
	char *blocks;
	size_t block_size;
	unsigned int nb_users;
	LIST_ENTRY(qdev_scratch) link;
};

/* Only one thread at a time may use a pool. */
struct qdev_scratch_pool {
	LIST_HEAD(, qdev_scratch) list;
	uint16_t nb_runners;
	int sockets[QDEV_MAX_RUNNERS]; /* Of each runner. */
};

void qdev_scratch_pool_init(struct qdev_scratch_pool *pool, uint16_t nb_runners, int socket_id);

/* Keeps one runner's blocks, present and future, on a socket. */
void qdev_scratch_pool_place(struct qdev_scratch_pool *pool, uint16_t runner, int socket_id);

/* Returns scratch with blocks of at least this size, or NULL without memory. */
struct qdev_scratch *qdev_scratch_get(struct qdev_scratch_pool *pool, size_t size);

void qdev_scratch_put(struct qdev_scratch_pool *pool, struct qdev_scratch *scratch);

static inline char *
qdev_scratch_block(const struct qdev_scratch *scratch, uint32_t runner)
{
	return scratch->blocks + runner * scratch->block_size;
}

#endif /* QDEV_SCRATCH_H */
