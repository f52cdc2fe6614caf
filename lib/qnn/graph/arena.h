/* SPDX-License-Identifier: BSD-3-Clause */

/* Memory that is freed all at once, so that a failed load unwinds through one path. */

#ifndef QNN_ARENA_H
#define QNN_ARENA_H

#include "qnn.h"

struct qnn_arena_block;

/* A zeroed struct is an empty arena. */
struct qnn_arena {
	struct qnn_arena_block *blocks;
	size_t size;			/* Bytes taken from the allocator. */
	struct qnn_allocator allocator; /* Without one, the heap serves. */
};

/* Zeroed memory, aligned to QNN_ALIGN if it is that large and else to 16. NULL if none is left. */
void *qnn_arena_alloc(struct qnn_arena *arena, size_t size);

void qnn_arena_free(struct qnn_arena *arena);

#endif /* QNN_ARENA_H */
