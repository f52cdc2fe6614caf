/* SPDX-License-Identifier: BSD-3-Clause */

/* The control side of a guard: the barrier on other cores, and the wait. */

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_pause.h>

#include "base/guard.h"

/* Most bursts end within these spins; a longer one may be waiting for this very CPU. */
#define SPINS_BEFORE_SLEEP 1000

/*
 * A reader that has just missed the switch to fences may still have its entry in its core's store
 * buffer. No barrier can reach it, but stores drain within microseconds, and at a context switch.
 */
#define STORE_DRAIN_US 10000

RTE_ATOMIC(bool) qdev_guard_readers_fence;

static void
switch_to_fences(void)
{
	RTE_LOG_LINE(NOTICE, QDEV, "membarrier(2) is refused, so burst calls use a fence instead");
	qdev_store(&qdev_guard_readers_fence, true);
	rte_mb();
	rte_delay_us_block(STORE_DRAIN_US);
}

/* A seccomp filter may arrive at any time, so any call can be the first to fail. */
static void
membarrier(int command)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (qdev_load(&qdev_guard_readers_fence) || syscall(SYS_membarrier, command, 0, 0) != 0) {
		pthread_once(&once, switch_to_fences);
		rte_mb();
	}
}

void
qdev_guard_init(void)
{
	membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

void
qdev_guard_fence(void)
{
	membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

void
qdev_wait_turn(unsigned int *turns)
{
	if (++*turns < SPINS_BEFORE_SLEEP)
		rte_pause();
	else
		rte_delay_us_sleep(10);
}

void
qdev_guard_wait(struct qdev_guard *guard)
{
	uint64_t epoch = qdev_acquire(&guard->epoch);
	unsigned int turns = 0;

	while (epoch % 2 != 0 && qdev_acquire(&guard->epoch) == epoch)
		qdev_wait_turn(&turns);
}
