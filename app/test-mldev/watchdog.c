/* SPDX-License-Identifier: BSD-3-Clause */

/* Wakes a few times a second to see whether a call into the driver has shown a sign of life. */

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

#include <rte_cycles.h>
#include <rte_thread.h>

#include "report.h"
#include "watchdog.h"

#define TICKS_PER_SECOND 4

static struct {
	rte_thread_t thread;
	sem_t stop;
	double limit;
	void (*on_hang)(void);
	const char *_Atomic activity;
	atomic_bool hungry; /* Set at each tick, cleared by any sign of life. */
} watchdog;

static bool
wait_for_tick(void)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_nsec += NS_PER_S / TICKS_PER_SECOND;
	until.tv_sec += until.tv_nsec / NS_PER_S;
	until.tv_nsec %= NS_PER_S;
	return sem_timedwait(&watchdog.stop, &until) != 0;
}

static uint32_t
watch(void *unused __rte_unused)
{
	double silence = 0;

	while (wait_for_tick()) {
		const char *activity = watchdog.activity;
		bool unfed = atomic_exchange(&watchdog.hungry, true);

		silence = unfed && activity != NULL ? silence + 1.0 / TICKS_PER_SECOND : 0;
		if (silence > watchdog.limit) {
			report_error(
				"the device stalled: %s has not returned for %g s (see --timeout)",
				activity, watchdog.limit);
			watchdog.on_hang();
		}
	}
	return 0;
}

int
watchdog_start(double seconds, void (*on_hang)(void))
{
	watchdog.limit = seconds;
	watchdog.on_hang = on_hang;
	sem_init(&watchdog.stop, 0, 0);
	if (rte_thread_create_control(&watchdog.thread, "watchdog", watch, NULL) != 0)
		return FAIL("cannot start a thread");
	return 0;
}

void
watchdog_stop(void)
{
	sem_post(&watchdog.stop);
	rte_thread_join(watchdog.thread, NULL);
}

void
watchdog_watch(const char *activity)
{
	watchdog.activity = activity;
	watchdog_feed();
}

bool
watchdog_feed(void)
{
	return atomic_load_explicit(&watchdog.hungry, memory_order_relaxed) &&
	       atomic_exchange(&watchdog.hungry, false);
}
