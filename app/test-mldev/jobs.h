/* SPDX-License-Identifier: BSD-3-Clause */

/* Polls any number of jobs on however many lcores there are, until all end or one fails. */

#ifndef TEST_MLDEV_JOBS_H
#define TEST_MLDEV_JOBS_H

#include <stdatomic.h>
#include <stdint.h>

enum job_state {
	JOB_RUNNING, /* It got something done, or waits only for the clock. */
	JOB_BLOCKED, /* It waits for the device. */
	JOB_DONE,
	JOB_FAILED, /* It has reported why. */
};

struct job {
	enum job_state (*poll)(struct job *job); /* Must not wait. */
	void (*report_stall)(struct job *job);
	_Atomic float progress; /* From 0 to 1. */

	/* The scheduler's. */
	enum job_state state;
	uint64_t blocked_since;
};

struct job_list {
	const char *label; /* For the progress line. */
	struct job **jobs;
	unsigned int count;
	double timeout; /* A job that stays blocked for this many seconds has stalled. */
};

/* Returns 0, or -1 with the error reported. */
int jobs_run(const struct job_list *list);

static inline void
job_set_progress(struct job *job, uint64_t done, uint64_t total)
{
	atomic_store_explicit(&job->progress, (float)done / (float)total, memory_order_relaxed);
}

#endif /* TEST_MLDEV_JOBS_H */
