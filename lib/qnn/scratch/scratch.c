/* SPDX-License-Identifier: BSD-3-Clause */

/* Follows the lives of buffers, and places each in the lowest hole that fits. */

#include "scratch/scratch.h"

#include <string.h>

/* Forgetting holes beyond these keeps the time linear, and only a very wide graph has more. */
#define MAX_HOLES 64

struct hole {
	size_t start, end;
};

/* Holes are in order of address, and everything from top up is free. */
struct space {
	struct hole holes[MAX_HOLES];
	uint32_t nb_holes;
	size_t top;
};

struct qnn_buffer *
qnn_scratch_add(struct qnn_scratch *scratch, size_t sample_size, size_t extra_size)
{
	struct qnn_buffer *buffer =
		qnn_graph_alloc_in(scratch->graph, scratch->arena, 1, sizeof(*buffer));

	if (buffer == NULL)
		return NULL;
	buffer->sample_size = sample_size;
	buffer->extra_size = extra_size;
	buffer->first_use = scratch->now;
	*(scratch->last != NULL ? &scratch->last->next : &scratch->first) = buffer;
	scratch->last = buffer;
	qnn_scratch_use(scratch, buffer);
	return buffer;
}

void
qnn_scratch_use(struct qnn_scratch *scratch, struct qnn_buffer *buffer)
{
	scratch->uses = qnn_graph_grow(scratch->graph, scratch->uses, scratch->nb_uses,
				       sizeof(struct qnn_buffer *));
	if (scratch->graph->status != 0)
		return;
	scratch->uses[scratch->nb_uses++] = buffer;
	buffer->last_use = scratch->now;
}

struct qnn_scratch_mark
qnn_scratch_begin_loop(struct qnn_scratch *scratch)
{
	return (struct qnn_scratch_mark){++scratch->now, scratch->nb_uses};
}

void
qnn_scratch_end_loop(struct qnn_scratch *scratch, struct qnn_scratch_mark start)
{
	for (uint32_t i = start.nb_uses; i < scratch->nb_uses; i++)
		if (scratch->uses[i]->first_use < start.time)
			scratch->uses[i]->last_use = scratch->now;
}

bool
qnn_scratch_finish(struct qnn_scratch *scratch)
{
	struct qnn_buffer **ending =
		qnn_graph_alloc(scratch->graph, scratch->now + 1, sizeof(struct qnn_buffer *));

	if (ending == NULL)
		return false;
	for (struct qnn_buffer *buffer = scratch->first; buffer != NULL; buffer = buffer->next) {
		buffer->next_to_end = ending[buffer->last_use];
		ending[buffer->last_use] = buffer;
	}
	scratch->ending = ending;
	return true;
}

size_t
qnn_scratch_sample_size(const struct qnn_scratch *scratch)
{
	size_t alive = 0, most = 0;
	uint32_t now = 0;

	for (const struct qnn_buffer *buffer = scratch->first; buffer != NULL;
	     buffer = buffer->next) {
		for (; now < buffer->first_use; now++)
			for (const struct qnn_buffer *dead = scratch->ending[now]; dead != NULL;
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
qnn_scratch_place(const struct qnn_scratch *scratch, uint32_t nb_samples)
{
	struct space space = {.top = QNN_ALIGN};
	size_t size = 0;
	uint32_t now = 0;

	for (struct qnn_buffer *buffer = scratch->first; buffer != NULL; buffer = buffer->next) {
		for (; now < buffer->first_use; now++)
			for (const struct qnn_buffer *dead = scratch->ending[now]; dead != NULL;
			     dead = dead->next_to_end)
				give_back(&space,
					  (struct hole){dead->offset,
							dead->offset + size_of(dead, nb_samples)});
		buffer->offset = take(&space, size_of(buffer, nb_samples));
		size = QNN_MAX(size, space.top);
	}
	return size;
}
