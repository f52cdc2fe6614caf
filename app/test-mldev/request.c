/* SPDX-License-Identifier: BSD-3-Clause */

/* Allocates ops with their buffers, and converts samples through the device. */

#include <rte_eal.h>
#include <rte_malloc.h>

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

	/* Kept within 4 KiB pages, all ops would compete for the same few cache sets. */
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

int
converter_init(struct converter *converter, const struct model *model,
	       const struct tensors *tensors)
{
	struct buffer_format floats = model_format(model, tensors, BUFFER_FLOAT32);
	struct buffer_format model_types = model_format(model, tensors, BUFFER_MODEL_TYPES);
	size_t size = buffer_footprint(floats) + buffer_footprint(model_types);
	uint8_t *memory = rte_zmalloc_socket(NULL, size, 0, model->device->options->socket_id);
	rte_iova_t iova_offset;

	*converter = (struct converter){.model = model, .memory = memory};
	if (memory == NULL)
		return FAIL("%s: cannot allocate %zu bytes of EAL's memory", model->path, size);
	iova_offset = rte_malloc_virt2iova(memory) - (uintptr_t)memory;
	converter->floats = buffer_place(floats, &memory, iova_offset);
	converter->model_types = buffer_place(model_types, &memory, iova_offset);
	return 0;
}

int
converter_quantize(const struct converter *converter, const float *values, void *bytes)
{
	const struct model *model = converter->model;

	buffer_write(converter->floats, values);
	if (DEVICE_CALL(model->path, rte_ml_io_quantize, model->device->id, model->id,
			converter->floats.segments, converter->model_types.segments) < 0)
		return -1;
	buffer_read(converter->model_types, bytes);
	return 0;
}

int
converter_dequantize(const struct converter *converter, struct buffer output, float *values)
{
	const struct model *model = converter->model;
	int ret = rte_ml_io_dequantize(model->device->id, model->id, output.segments,
				       converter->floats.segments);

	if (ret != 0)
		return device_check_call(model->path, "rte_ml_io_dequantize", ret);
	buffer_read(converter->floats, values);
	return 0;
}

void
converter_free(struct converter *converter)
{
	rte_free(converter->memory);
}
