/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Lets control calls wait for the fast path, which pays two plain stores for it.
 *
 * A fast-path thread reads shared state only inside its guard. A control call changes that state,
 * calls qdev_guard_fence() and waits on each guard; after that nobody uses the old state. The full
 * barrier that the reader would need between entering and reading is supplied by membarrier(2)
 * from the control side. rte_rcu_qsbr does not fit: a queue pair that nobody polls never reports a
 * quiescent state, and going online for each burst costs that barrier.
 *
 * Where the system refuses membarrier(2), readers run the barrier themselves from then on.
 */

#ifndef QDEV_GUARD_H
#define QDEV_GUARD_H

#include <stdbool.h>

#include <rte_atomic.h>
#include <rte_branch_prediction.h>

#include "base/common.h"

struct qdev_guard {
	RTE_ATOMIC(uint64_t) epoch; /* Odd while its one thread is inside. */
};

/* Set for good once membarrier(2) has failed. */
extern RTE_ATOMIC(bool) qdev_guard_readers_fence __attribute__((visibility("hidden")));

/* Returns the value to leave with. Both stores pair with the acquire in qdev_guard_wait(). */
static inline uint64_t
qdev_guard_enter(struct qdev_guard *guard)
{
	uint64_t epoch = qdev_load(&guard->epoch);

	qdev_release(&guard->epoch, epoch + 1);
	rte_compiler_barrier();
	if (unlikely(qdev_load(&qdev_guard_readers_fence)))
		rte_mb();
	rte_compiler_barrier();
	return epoch + 2;
}

static inline void
qdev_guard_leave(struct qdev_guard *guard, uint64_t epoch)
{
	qdev_release(&guard->epoch, epoch);
}

/* Prepares the process for qdev_guard_fence(). */
void qdev_guard_init(void);

/* After it, each reader either sees what the caller has changed or is seen inside its guard. */
void qdev_guard_fence(void);

/* Returns once the guard's thread has been outside. */
void qdev_guard_wait(struct qdev_guard *guard);

/* One turn of a loop in which a control call waits for another thread. Start turns at 0. */
void qdev_wait_turn(unsigned int *turns);

#endif /* QDEV_GUARD_H */
