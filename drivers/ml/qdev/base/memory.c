/* SPDX-License-Identifier: BSD-3-Clause */

/* Maps pages and asks the kernel to keep them on one NUMA node. */

#include <limits.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"

void *
qdev_memory_map(size_t size, int socket_id)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return NULL;
	qdev_memory_place(pages, size, socket_id);
	return pages;
}

void
qdev_memory_unmap(void *pages, size_t size)
{
	munmap(pages, size);
}

/* Containers often refuse mbind(2). That costs only speed, so its result is not checked. */
void
qdev_memory_place(void *pages, size_t size, int socket_id)
{
	unsigned long nodes = 1, nb_bits = sizeof(nodes) * CHAR_BIT;

	if ((unsigned long)socket_id >= nb_bits)
		return;
	nodes <<= socket_id;
	/* The kernel reads one bit fewer than it is told. */
	syscall(SYS_mbind, pages, size, (long)MPOL_PREFERRED, &nodes, nb_bits + 1,
		(long)MPOL_MF_MOVE);
}
