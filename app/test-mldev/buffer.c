/* SPDX-License-Identifier: BSD-3-Clause */

/* Lays out segments and their data in one block of memory, and copies samples in and out. */

#include <string.h>

#include "buffer.h"

static unsigned int
count_segments(struct buffer_format format)
{
	return format.tensors->split ? format.tensors->count : 1;
}

static size_t
segment_length(struct buffer_format format, unsigned int segment)
{
	const struct tensors *tensors = format.tensors;
	const struct rte_ml_io_info *info = &tensors->list[segment].info;

	if (format.content == BUFFER_FLOAT32)
		return (tensors->split ? info->nb_elements : tensors->nb_elements) * sizeof(float);
	return tensors->split ? info->size : tensors->nb_bytes;
}

size_t
buffer_footprint(struct buffer_format format)
{
	size_t size = format.alignment;

	for (unsigned int i = 0; i < count_segments(format); i++)
		size += sizeof(struct rte_ml_buff_seg *) + sizeof(struct rte_ml_buff_seg) +
			RTE_ALIGN_CEIL(segment_length(format, i), format.alignment);
	return size;
}

struct buffer
buffer_place(struct buffer_format format, uint8_t **memory, rte_iova_t iova_offset)
{
	struct buffer buffer = {(struct rte_ml_buff_seg **)*memory, count_segments(format)};
	struct rte_ml_buff_seg *segments = (void *)(buffer.segments + buffer.nb_segments);
	uint8_t *data =
		RTE_PTR_ALIGN_CEIL((uint8_t *)(segments + buffer.nb_segments), format.alignment);

	for (unsigned int i = 0; i < buffer.nb_segments; i++) {
		segments[i] = (struct rte_ml_buff_seg){
			.addr = data,
			.iova_addr = (uintptr_t)data + iova_offset,
			.length = segment_length(format, i),
		};
		buffer.segments[i] = &segments[i];
		/* Padding lets a device transfer whole aligned blocks. */
		data += RTE_ALIGN_CEIL(segments[i].length, format.alignment);
	}
	*memory = data;
	return buffer;
}

void
buffer_write(struct buffer buffer, const void *sample)
{
	for (unsigned int i = 0; i < buffer.nb_segments; i++) {
		memcpy(buffer.segments[i]->addr, sample, buffer.segments[i]->length);
		sample = (const uint8_t *)sample + buffer.segments[i]->length;
	}
}

void
buffer_read(struct buffer buffer, void *sample)
{
	for (unsigned int i = 0; i < buffer.nb_segments; i++)
		sample = mempcpy(sample, buffer.segments[i]->addr, buffer.segments[i]->length);
}

void
buffer_fill(struct buffer buffer, uint8_t byte)
{
	for (unsigned int i = 0; i < buffer.nb_segments; i++)
		memset(buffer.segments[i]->addr, byte, buffer.segments[i]->length);
}
