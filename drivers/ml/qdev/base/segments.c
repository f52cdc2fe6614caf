/* SPDX-License-Identifier: BSD-3-Clause */

/* Measures an application's segment lists, and copies to and from them. */

#include <string.h>

#include "base/common.h"
#include "base/segments.h"

void
qdev_layout_add(struct qdev_layout *layout, enum rte_ml_io_layout kind, uint64_t size)
{
	uint32_t list = kind == RTE_ML_IO_LAYOUT_SPLIT ? layout->nb_tensors : 0;
	uint64_t offset = layout->places[list].stride;

	layout->places[layout->nb_tensors++] =
		(struct qdev_place){.list = list, .size = size, .offset = offset};
	layout->nb_lists = list + 1;
	for (uint32_t i = list; i < layout->nb_tensors; i++)
		layout->places[i].stride = offset + size;
}

uint64_t
qdev_layout_sample_size(const struct qdev_layout *layout)
{
	uint64_t size = 0;

	for (uint32_t t = 0; t < layout->nb_tensors; t++)
		size += layout->places[t].size;
	return size;
}

static enum rte_pmd_qdev_error
chain_measure(const struct rte_ml_buff_seg *seg, uint64_t *length)
{
	if (seg == NULL)
		return RTE_PMD_QDEV_ERROR_NULL_BUFFER;

	*length = 0;
	for (unsigned int count = 0; seg != NULL; seg = seg->next) {
		if (++count > QDEV_MAX_SEGMENTS)
			return RTE_PMD_QDEV_ERROR_SEGMENTS;
		if (seg->addr == NULL && seg->length != 0)
			return RTE_PMD_QDEV_ERROR_NULL_BUFFER;
		*length += seg->length;
	}
	return RTE_PMD_QDEV_ERROR_NONE;
}

enum rte_pmd_qdev_error
qdev_layout_measure(const struct qdev_layout *layout, struct rte_ml_buff_seg *const *lists,
		    uint64_t *nb_samples)
{
	if (lists == NULL)
		return RTE_PMD_QDEV_ERROR_NULL_BUFFER;

	*nb_samples = UINT64_MAX;
	for (uint32_t i = 0; i < layout->nb_lists; i++) {
		uint64_t length;
		enum rte_pmd_qdev_error error = chain_measure(lists[i], &length);

		if (error != RTE_PMD_QDEV_ERROR_NONE)
			return error;
		*nb_samples = RTE_MIN(*nb_samples, length / layout->places[i].stride);
	}
	return RTE_PMD_QDEV_ERROR_NONE;
}

void
qdev_layout_seek(const struct qdev_layout *layout, struct rte_ml_buff_seg *const *lists,
		 uint32_t sample, struct qdev_cursor *cursors)
{
	for (uint32_t i = 0; i < layout->nb_lists; i++) {
		cursors[i] = (struct qdev_cursor){.seg = lists[i]};
		qdev_cursor_skip(&cursors[i], sample * layout->places[i].stride);
	}
}

/* Passes over bytes, copying them out to read_to or in from write_from if that is given. */
static void
cursor_move(struct qdev_cursor *cursor, char *read_to, const char *write_from, uint64_t size)
{
	for (uint64_t done = 0; done < size;) {
		uint32_t part = RTE_MIN(qdev_cursor_span(cursor), size - done);
		void *data = qdev_cursor_take(cursor, part);

		if (read_to != NULL)
			memcpy(read_to + done, data, part);
		if (write_from != NULL)
			memcpy(data, write_from + done, part);
		done += part;
	}
}

void
qdev_cursor_skip(struct qdev_cursor *cursor, uint64_t size)
{
	cursor_move(cursor, NULL, NULL, size);
}

void
qdev_cursor_read(struct qdev_cursor *cursor, void *data, uint64_t size)
{
	cursor_move(cursor, data, NULL, size);
}

void
qdev_cursor_write(struct qdev_cursor *cursor, const void *data, uint64_t size)
{
	cursor_move(cursor, NULL, data, size);
}
