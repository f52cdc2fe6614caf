/* SPDX-License-Identifier: BSD-3-Clause */

/* The segments that carry one sample to or from the device, in the model's layout. */

#ifndef TEST_MLDEV_BUFFER_H
#define TEST_MLDEV_BUFFER_H

#include "tensors.h"

enum buffer_content {
	BUFFER_MODEL_TYPES,
	BUFFER_FLOAT32,
};

struct buffer {
	struct rte_ml_buff_seg **segments; /* One if the layout is packed, else one a tensor. */
	unsigned int nb_segments;
};

/* What it takes to lay a buffer out. */
struct buffer_format {
	const struct tensors *tensors;
	enum buffer_content content;
	size_t alignment;
};

/* The memory that buffer_place() needs at most. */
size_t buffer_footprint(struct buffer_format format);

/* Builds a buffer at *memory, whose IOVA is *memory + iova_offset, and advances past it. */
struct buffer buffer_place(struct buffer_format format, uint8_t **memory, rte_iova_t iova_offset);

/* Copy a sample whose tensors lie back to back. */
void buffer_write(struct buffer buffer, const void *sample);
void buffer_read(struct buffer buffer, void *sample);

void buffer_fill(struct buffer buffer, uint8_t byte);

#endif /* TEST_MLDEV_BUFFER_H */
