/* SPDX-License-Identifier: BSD-3-Clause */

/* Heap buffers at an odd address that end where their block does, so a sanitizer sees overruns. */

#ifndef ODD_BUFFER_H
#define ODD_BUFFER_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Reads as NaN in every floating type. */
#define POISON 0xff

static inline uint8_t *
odd_buffer_new(size_t size)
{
	uint8_t *block = malloc(size + 1);

	if (block == NULL)
		abort();
	memset(block, POISON, size + 1);
	return block + 1;
}

static inline void
odd_buffer_free(const void *buffer)
{
	const uint8_t *bytes = buffer;

	if (bytes == NULL)
		return;
	if (bytes[-1] != POISON)
		abort();
	free((void *)(bytes - 1));
}

#endif /* ODD_BUFFER_H */
