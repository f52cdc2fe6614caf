/* SPDX-License-Identifier: BSD-3-Clause */

#include "plan/layout.h"

#include <string.h>

/* Forgetting holes beyond these keeps the time linear, and only a very wide graph has more. */
#define MAX_HOLES 64

struct qnn_layout {
	struct qnn_buffer *buffers;
	struct qnn_buffer **ending; /* By time of last use, linked through next_to_end. */
};

struct hole {
	size_t start, end;
};

/* Holes are in order of address, and everything from top up is free. */
struct space {
	struct hole holes[MAX_HOLES];
	uint32_t nb_holes;
	size_t top;
};

struct qnn_layout *
qnn_layout_create(struct qnn_graph *graph, struct qnn_buffer *buffers, uint32_t last_time)
{
	struct qnn_layout *layout = qnn_graph_alloc(graph, 1, sizeof(*layout));
	struct qnn_buffer **ending = qnn_graph_alloc(graph, last_time + 1, sizeof(*ending));

	if (ending == NULL)
		return NULL;
	for (struct qnn_buffer *buffer = buffers; buffer != NULL; buffer = buffer->next) {
		buffer->next_to_end = ending[buffer->last_use];
		ending[buffer->last_use] = buffer;
	}
	*layout = (struct qnn_layout){buffers, ending};
	return layout;
}

size_t
qnn_layout_sample_size(const struct qnn_layout *layout)
{
	size_t alive = 0, most = 0;
	uint32_t now = 0;

	for (const struct qnn_buffer *buffer = layout->buffers; buffer != NULL;
	     buffer = buffer->next) {
		for (; now < buffer->first_use; now++)
			for (const struct qnn_buffer *dead = layout->ending[now]; dead != NULL;
			     dead = dead->next_to_end)
				alive -= dead->sample_size;
		alive += buffer->sample_size;
		most = QNN_MAX(most, alive);
	}
	return most;
}

static void
remove_hole(struct space *space, uint32_t i)
{
	memmove(&space->holes[i], &space->holes[i + 1],
		(--space->nb_holes - i) * sizeof(struct hole));
}

/* The lowest place that fits, which is also the likeliest to be in the cache. */
static size_t
take(struct space *space, size_t size)
{
	for (uint32_t i = 0; i < space->nb_holes; i++) {
		struct hole hole = space->holes[i];

		if (hole.end - hole.start < size)
			continue;
		space->holes[i].start += size;
		if (hole.end - hole.start == size)
			remove_hole(space, i);
		return hole.start;
	}
	space->top += size;
	return space->top - size;
}

static void
give_back(struct space *space, struct hole hole)
{
	uint32_t i = 0;

	while (i < space->nb_holes && space->holes[i].end < hole.start)
		i++;
	while (i < space->nb_holes && space->holes[i].start <= hole.end) {
		hole.start = QNN_MIN(hole.start, space->holes[i].start);
		hole.end = QNN_MAX(hole.end, space->holes[i].end);
		remove_hole(space, i);
	}
	if (hole.end == space->top) {
		space->top = hole.start;
	} else if (space->nb_holes < MAX_HOLES) {
		memmove(&space->holes[i + 1], &space->holes[i],
			(space->nb_holes++ - i) * sizeof(struct hole));
		space->holes[i] = hole;
	}
}

static size_t
size_of(const struct qnn_buffer *buffer, uint32_t nb_samples)
{
	return QNN_ROUND_UP(buffer->sample_size * nb_samples + buffer->extra_size, QNN_ALIGN);
}

size_t
qnn_layout_place(const struct qnn_layout *layout, uint32_t nb_samples)
{
	struct space space = {0};
	size_t size = 0;
	uint32_t now = 0;

	for (struct qnn_buffer *buffer = layout->buffers; buffer != NULL; buffer = buffer->next) {
		for (; now < buffer->first_use; now++)
			for (const struct qnn_buffer *dead = layout->ending[now]; dead != NULL;
			     dead = dead->next_to_end)
				give_back(&space,
					  (struct hole){dead->offset,
							dead->offset + size_of(dead, nb_samples)});
		buffer->offset = take(&space, size_of(buffer, nb_samples));
		size = QNN_MAX(size, space.top);
	}
	return size;
}
