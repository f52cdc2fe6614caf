/* SPDX-License-Identifier: BSD-3-Clause */

/* Hands out memory from blocks that grow with the arena. */

#include "graph/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "graph/graph.h"

/* Shared blocks grow with the arena, so that little is left unused and few calls are made. */
#define FIRST_BLOCK_SIZE 2048
#define LAST_BLOCK_SIZE ((size_t)256 * 1024)
#define MIN_ALIGN 16
#define HUGE_PAGE_SIZE ((size_t)2 << 20)

/* AddressSanitizer sees an overrun only past the end of a block, so nothing is shared under it. */
#if defined(__SANITIZE_ADDRESS__)
#define SHARE_BLOCKS false
#elif defined(__has_feature)
#define SHARE_BLOCKS (!__has_feature(address_sanitizer))
#else
#define SHARE_BLOCKS true
#endif

struct qnn_arena_block {
	struct qnn_arena_block *next;
	size_t size;
	size_t used;
	char bytes[];
};

static void *
take(struct qnn_arena_block *block, size_t size, size_t align)
{
	size_t start = block->used + (-(uintptr_t)(block->bytes + block->used) & (align - 1));

	if (start > block->size || size > block->size - start)
		return NULL;
	block->used = start + size;
	return block->bytes + start;
}

/* Large weights then load with few page faults, and run with few misses of the TLB. */
static void
ask_for_huge_pages(char *bytes, size_t size)
{
	size_t skipped = -(uintptr_t)bytes % HUGE_PAGE_SIZE;

	if (size >= skipped + HUGE_PAGE_SIZE)
		madvise(bytes + skipped, (size - skipped) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE,
			MADV_HUGEPAGE);
}

void *
qnn_arena_alloc(struct qnn_arena *arena, size_t size)
{
	size_t align = size >= QNN_ALIGN ? QNN_ALIGN : MIN_ALIGN;
	void *memory = arena->blocks != NULL ? take(arena->blocks, size, align) : NULL;

	if (memory != NULL || size > PTRDIFF_MAX / 2)
		return memory;

	size_t shared_size = QNN_MIN(QNN_MAX(arena->size / 8, FIRST_BLOCK_SIZE), LAST_BLOCK_SIZE);
	bool is_shared = SHARE_BLOCKS && size <= shared_size / 4;
	size_t block_size = is_shared ? shared_size : size + align;
	const struct qnn_allocator *allocator = &arena->allocator;
	struct qnn_arena_block *block =
		allocator->alloc != NULL ?
			allocator->alloc(allocator->context, sizeof(*block) + block_size) :
			calloc(1, sizeof(*block) + block_size);

	if (block == NULL)
		return NULL;
	ask_for_huge_pages(block->bytes, block_size);
	block->size = block_size;
	arena->size += sizeof(*block) + block_size;

	/* The first block is the one that later calls share. */
	struct qnn_arena_block **link =
		is_shared || arena->blocks == NULL ? &arena->blocks : &arena->blocks->next;

	block->next = *link;
	*link = block;
	return take(block, size, align);
}

void
qnn_arena_free(struct qnn_arena *arena)
{
	while (arena->blocks != NULL) {
		struct qnn_arena_block *block = arena->blocks;

		arena->blocks = block->next;
		if (arena->allocator.free != NULL)
			arena->allocator.free(arena->allocator.context, block,
					      sizeof(*block) + block->size);
		else
			free(block);
	}
	arena->size = 0;
}
