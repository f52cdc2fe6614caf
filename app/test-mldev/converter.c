/* SPDX-License-Identifier: BSD-3-Clause */

/* Quantizes and dequantizes single samples, in buffers that the device can reach. */

#include <rte_malloc.h>

#include "converter.h"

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
