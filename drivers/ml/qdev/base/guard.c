/* SPDX-License-Identifier: BSD-3-Clause */

/* The control side of a guard: the barrier on other cores, and the wait. */

#include <errno.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_debug.h>
#include <rte_pause.h>

#include "base/guard.h"

/* Most bursts end within these spins; a longer one may be waiting for this very CPU. */
#define SPINS_BEFORE_SLEEP 1000

static int
membarrier(int command)
{
	return syscall(SYS_membarrier, command, 0, 0) == 0 ? 0 : -errno;
}

int
qdev_guard_init(void)
{
	return membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

void
qdev_guard_fence(void)
{
	int ret;

	/* Once the process is registered, only the kernel's own shortage of memory fails this. */
	do {
		ret = membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
	} while (ret == -ENOMEM);
	RTE_VERIFY(ret == 0);
}

void
qdev_guard_wait(struct qdev_guard *guard)
{
	uint64_t epoch = qdev_acquire(&guard->epoch);

	for (unsigned int spins = 0; epoch % 2 != 0 && qdev_acquire(&guard->epoch) == epoch;
	     spins++) {
		if (spins < SPINS_BEFORE_SLEEP)
			rte_pause();
		else
			rte_delay_us_sleep(10);
	}
}
