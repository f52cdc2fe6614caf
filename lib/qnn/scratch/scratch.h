/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Places buffers in scratch memory, so that those whose lives do not overlap share a place. The
 * caller walks its program once, in order: it adds buffers, says when it uses them, and lets time
 * pass. Errors go to the graph.
 */

#ifndef QNN_SCRATCH_SCRATCH_H
#define QNN_SCRATCH_SCRATCH_H

#include "graph/graph.h"

/* A tensor for each of several samples, which follow one another without a gap. */
struct qnn_buffer {
	size_t offset;	      /* In scratch. */
	size_t sample_size;   /* 0 for what all samples share. */
	size_t extra_size;    /* Whatever the number of samples. */
	const char *constant; /* If set, the data is here and not in scratch. */

	/* Kept by the planner; see plan/ports.h. */
	bool has_inexact_user;
	enum qnn_side {
		QNN_SIDE_NONE,
		QNN_SIDE_INPUT,
		QNN_SIDE_OUTPUT,
	} side;
	uint32_t port;

	/* Kept by the scratch. */
	uint32_t first_use, last_use;
	struct qnn_buffer *next, *next_to_end;
};

/* Zeroed but for graph and arena, it is empty. */
struct qnn_scratch {
	struct qnn_graph *graph;
	struct qnn_arena *arena; /* Holds the buffers. */
	uint32_t now; /* The caller counts it up. Buffers that are used at one time stay apart. */
	struct qnn_buffer *first, *last;
	struct qnn_buffer **uses; /* One entry for each time that a buffer was added or used. */
	uint32_t nb_uses;
	struct qnn_buffer **ending; /* By time of last use, linked through next_to_end. */
};

/* A point in the program, where a loop starts. */
struct qnn_scratch_mark {
	uint32_t time;
	uint32_t nb_uses;
};

/* A buffer whose life starts now. */
struct qnn_buffer *qnn_scratch_add(struct qnn_scratch *scratch, size_t sample_size,
				   size_t extra_size);

/* Keeps a buffer alive until now. */
void qnn_scratch_use(struct qnn_scratch *scratch, struct qnn_buffer *buffer);

struct qnn_scratch_mark qnn_scratch_begin_loop(struct qnn_scratch *scratch);

/* The next trip needs again what the loop has used of earlier buffers, so they live until now. */
void qnn_scratch_end_loop(struct qnn_scratch *scratch, struct qnn_scratch_mark start);

/* Ends the program. The two functions below may follow only if this succeeds. */
bool qnn_scratch_finish(struct qnn_scratch *scratch);

/* The most bytes that one sample has alive at once. */
size_t qnn_scratch_sample_size(const struct qnn_scratch *scratch);

/* Sets every buffer's offset, which is at least QNN_ALIGN, and returns the size of the whole. */
size_t qnn_scratch_place(const struct qnn_scratch *scratch, uint32_t nb_samples);

#endif /* QNN_SCRATCH_SCRATCH_H */
