/* SPDX-License-Identifier: BSD-3-Clause */

/* The polling loop of each lcore, which also detects stalls and shows progress. */

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_launch.h>
#include <rte_lcore.h>

#include "jobs.h"
#include "watchdog.h"

#define SECONDS_BEFORE_PROGRESS 2
#define SECONDS_BETWEEN_LOG_LINES 5
/* Past this wait, yield: the thread that we wait for may need this very CPU. */
#define SPIN_MICROSECONDS 200

struct run {
	const struct job_list *list;
	uint64_t stall_cycles;
	uint64_t spin_cycles;
	_Atomic uint64_t next_progress;
	atomic_bool line_open;
	atomic_bool failed;
};

static void
show_progress(struct run *run)
{
	const struct job_list *list = run->list;
	uint64_t now = rte_get_tsc_cycles();
	float percent = 0;

	if (now < run->next_progress)
		return;
	for (unsigned int i = 0; i < list->count; i++)
		percent += list->jobs[i]->progress * 100 / (float)list->count;
	if (isatty(STDERR_FILENO)) {
		fprintf(stderr, "\r%s: %.0f%%", list->label, percent);
		run->line_open = true;
	} else {
		fprintf(stderr, "%s: %.0f%%\n", list->label, percent);
		run->next_progress = now + SECONDS_BETWEEN_LOG_LINES * rte_get_tsc_hz();
	}
}

/* Returns for how many cycles the job has been blocked. */
static uint64_t
advance(struct run *run, struct job *job)
{
	enum job_state before = job->state;
	uint64_t waited = 0;

	job->state = job->poll(job);
	if (job->state == JOB_BLOCKED) {
		uint64_t now = rte_get_tsc_cycles();

		if (before != JOB_BLOCKED)
			job->blocked_since = now;
		waited = now - job->blocked_since;
		if (waited > run->stall_cycles) {
			job->report_stall(job);
			job->state = JOB_FAILED;
		}
	}
	if (job->state == JOB_FAILED)
		run->failed = true;
	return waited;
}

/*
 * This lcore's place among those in use. rte_lcore_index() does not serve: when EAL takes its
 * lcores from the CPU affinity, it still counts the CPUs that are left out.
 */
static unsigned int
own_rank(void)
{
	unsigned int rank = 0, lcore;

	RTE_LCORE_FOREACH(lcore)
		rank += lcore < rte_lcore_id();
	return rank;
}

static int
poll_jobs(void *argument)
{
	struct run *run = argument;
	const struct job_list *list = run->list;
	unsigned int first = own_rank(), stride = rte_lcore_count();
	bool active = true;

	while (active && !run->failed) {
		bool all_waiting = true;

		active = false;
		for (unsigned int i = first; i < list->count; i += stride) {
			if (list->jobs[i]->state >= JOB_DONE)
				continue;
			active = true;
			all_waiting &= advance(run, list->jobs[i]) > run->spin_cycles;
		}
		if (all_waiting)
			sched_yield();
		if (watchdog_feed())
			show_progress(run);
	}
	return 0;
}

int
jobs_run(const struct job_list *list)
{
	uint64_t hz = rte_get_tsc_hz();
	struct run run = {
		.list = list,
		.stall_cycles = (uint64_t)(list->timeout * (double)hz),
		.spin_cycles = hz * SPIN_MICROSECONDS / US_PER_S,
		.next_progress = rte_get_tsc_cycles() + SECONDS_BEFORE_PROGRESS * hz,
	};

	watchdog_watch("an enqueue or dequeue");
	rte_eal_mp_remote_launch(poll_jobs, &run, CALL_MAIN);
	rte_eal_mp_wait_lcore();
	watchdog_watch(NULL);
	if (run.line_open)
		fputs("\r\033[K", stderr);
	return run.failed ? -1 : 0;
}
