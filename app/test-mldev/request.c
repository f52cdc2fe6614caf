/* SPDX-License-Identifier: BSD-3-Clause */

/* Allocates ops with their buffers. */

#include <rte_eal.h>

#include "request.h"

size_t
request_size(const struct model *model)
{
	return sizeof(struct request) +
	       buffer_footprint(model_format(model, &model->inputs, BUFFER_MODEL_TYPES)) +
	       buffer_footprint(model_format(model, &model->outputs, BUFFER_MODEL_TYPES));
}

static bool
iova_is_va(void)
{
	return rte_eal_iova_mode() == RTE_IOVA_VA;
}

static void
init_request(struct rte_mempool *pool, void *opaque, void *object, unsigned int index __rte_unused)
{
	rte_iova_t iova_offset =
		iova_is_va() ? 0 : rte_mempool_virt2iova(object) - (uintptr_t)object;
	const struct model *model = opaque;
	struct request *request = object;
	uint8_t *memory = (uint8_t *)(request + 1);

	request->input = buffer_place(model_format(model, &model->inputs, BUFFER_MODEL_TYPES),
				      &memory, iova_offset);
	request->output = buffer_place(model_format(model, &model->outputs, BUFFER_MODEL_TYPES),
				       &memory, iova_offset);
	request->in_flight = false;
	request->op = (struct rte_ml_op){
		.model_id = model->id,
		.nb_batches = model->info.min_batches,
		.mempool = pool,
		.input = request->input.segments,
		.output = request->output.segments,
		.status = RTE_ML_OP_STATUS_NOT_PROCESSED,
	};
}

struct rte_mempool *
request_pool_create(const struct model *model, unsigned int count)
{
	unsigned int flags = RTE_MEMPOOL_F_SP_PUT | RTE_MEMPOOL_F_SC_GET;
	static unsigned int nb_pools;
	char name[RTE_MEMPOOL_NAMESIZE];
	size_t size = request_size(model);
	struct rte_mempool *pool = NULL;

	/* If the pool kept each op within a 4 KiB page, all would compete for a few cache sets. */
	if (iova_is_va())
		flags |= RTE_MEMPOOL_F_NO_IOVA_CONTIG;
	snprintf(name, sizeof(name), "requests_%u", nb_pools++);
	if (size <= INT32_MAX)
		pool = rte_mempool_create(name, count, size, 0, 0, NULL, NULL, init_request,
					  (void *)model, model->device->options->socket_id, flags);
	if (pool == NULL)
		report_error("%s: cannot allocate %u ops of %zu bytes: lower --queue_size, or give "
			     "EAL more memory with -m",
			     model->path, count, size);
	return pool;
}
