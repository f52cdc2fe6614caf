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

/* Converts samples between float32 and the model's types with the device's own functions. */
struct converter {
	const struct model *model;
	struct buffer floats;
	struct buffer model_types;
	void *memory;
};

/* These give 0, or -1 after reporting the error. A converter serves one side, in one thread. */
int converter_init(struct converter *converter, const struct model *model,
		   const struct tensors *tensors);
int converter_quantize(const struct converter *converter, const float *values, void *bytes);
int converter_dequantize(const struct converter *converter, struct buffer output, float *values);
void converter_free(struct converter *converter);

#endif /* TEST_MLDEV_REQUEST_H */
