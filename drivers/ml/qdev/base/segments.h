/* SPDX-License-Identifier: BSD-3-Clause */

/* Where tensors lie in an application's segment lists, and how to walk those lists. */

#ifndef QDEV_SEGMENTS_H
#define QDEV_SEGMENTS_H

#include <stdbool.h>

#include <rte_mldev.h>

#include "qnn.h"
#include "rte_pmd_qdev.h"

/* Sample s of a tensor starts at byte offset + s * stride of its list. */
struct qdev_place {
	uint32_t list;
	uint64_t size;
	uint64_t offset;
	uint64_t stride;
};

/* All inputs or all outputs of a model. List i holds tensor i first, in either layout. */
struct qdev_layout {
	uint32_t nb_tensors;
	uint32_t nb_lists;
	struct qdev_place *places;
};

/* A position in a chain. It moves only over bytes that qdev_layout_measure() has counted. */
struct qdev_cursor {
	const struct rte_ml_buff_seg *seg;
	uint32_t offset;
};

/* Appends a tensor of this many bytes per sample to a layout whose places start zeroed. */
void qdev_layout_add(struct qdev_layout *layout, enum rte_ml_io_layout kind, uint64_t size);

/* The bytes of all tensors of one sample. */
uint64_t qdev_layout_sample_size(const struct qdev_layout *layout);

/* Checks the lists and counts the whole samples that they hold. */
enum rte_pmd_qdev_error qdev_layout_measure(const struct qdev_layout *layout,
					    struct rte_ml_buff_seg *const *lists,
					    uint64_t *nb_samples);

/* Points one cursor for each list at a sample. */
void qdev_layout_seek(const struct qdev_layout *layout, struct rte_ml_buff_seg *const *lists,
		      uint32_t sample, struct qdev_cursor *cursors);

void qdev_cursor_skip(struct qdev_cursor *cursor, uint64_t size);
void qdev_cursor_read(struct qdev_cursor *cursor, void *data, uint64_t size);
void qdev_cursor_write(struct qdev_cursor *cursor, const void *data, uint64_t size);

/* How many bytes, at least one, follow the cursor without a break. */
static inline uint32_t
qdev_cursor_span(struct qdev_cursor *cursor)
{
	while (cursor->offset == cursor->seg->length)
		*cursor = (struct qdev_cursor){.seg = cursor->seg->next};
	return cursor->seg->length - cursor->offset;
}

/* Passes over bytes within the span and returns their address. */
static inline void *
qdev_cursor_take(struct qdev_cursor *cursor, uint32_t size)
{
	char *data = (char *)cursor->seg->addr + cursor->offset;

	cursor->offset += size;
	return data;
}

#endif /* QDEV_SEGMENTS_H */
