/* SPDX-License-Identifier: BSD-3-Clause */

/* Ops with their buffers. */

#ifndef TEST_MLDEV_REQUEST_H
#define TEST_MLDEV_REQUEST_H

#include <stdatomic.h>

#include "model.h"

struct request {
	struct rte_ml_op op;
	struct buffer input;
	struct buffer output;
	uint64_t number; /* Among all ops of its workload. */
	atomic_bool in_flight;
};

/* The memory that each request of this model takes. */
size_t request_size(const struct model *model);

/*
 * A pool of requests, ready to enqueue, that one thread may take and another give back.
 * Returns NULL after reporting the error.
 */
struct rte_mempool *request_pool_create(const struct model *model, unsigned int count);

#endif /* TEST_MLDEV_REQUEST_H */
