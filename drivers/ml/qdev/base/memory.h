/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Pages for weights and scratch, on a chosen NUMA node. They come from the kernel, because DPDK's
 * heap is sized by the application for its own needs, and is 64 MB without hugepages.
 */

#ifndef QDEV_MEMORY_H
#define QDEV_MEMORY_H

#include <stddef.h>

/* Returns zeroed pages, or NULL. The socket may be SOCKET_ID_ANY. */
void *qdev_memory_map(size_t size, int socket_id);

void qdev_memory_unmap(void *pages, size_t size);

/* Moves mapped pages to a socket, also while they are in use. */
void qdev_memory_place(void *pages, size_t size, int socket_id);

#endif /* QDEV_MEMORY_H */
