/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Keeps the queue pairs busy, and times their ops.
 *
 * The fastest ops take no longer than reading the clock, so the loop does almost nothing else.
 * Inputs are written beforehand. Each queue pair has a feeder with one ring of op pointers, which
 * enqueue reads at the head and dequeue refills at the tail:
 *
 *     ring:  | idle ops | in flight | idle ops |
 *                       ^ tail      ^ head
 *
 * An op's stamp, in user_u64, is the time from which its latency counts, or 0 if it is not timed.
 * At full speed only a random burst about every SAMPLING_NS gets stamps. At a fixed rate every
 * burst is stamped with the time when it was due, so that waiting for a slow device counts too.
 */

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <rte_cycles.h>
#include <rte_random.h>

#include "jobs.h"
#include "meter.h"
#include "request.h"

#define DEFAULT_SECONDS 0.5
#define SAMPLING_NS 2000
#define MAX_SAMPLING_GAP 256
/* The ring may hold more ops than the queue, to use more samples, while it fits an L2 cache. */
#define WORKING_SET_SIZE (512 << 10)

struct feeder {
	struct job job;
	const struct workload *workload;
	int16_t dev_id;
	uint16_t qp;
	uint16_t burst_size;
	uint16_t queue_size;
	struct rte_mempool *pool;
	struct rte_ml_op **ring;
	uint32_t ring_size; /* A multiple of the burst size, so that no burst wraps. */
	uint32_t head;
	uint32_t tail;
	uint16_t unsent; /* Of a burst that the device took only part of. */

	uint64_t nb_enqueued;
	uint64_t nb_dequeued;
	uint64_t op_limit;
	uint64_t duration; /* In cycles, as are all times. */
	uint64_t start;
	uint64_t end;
	double op_period; /* 0 at full speed. */
	uint64_t sampling_period;
	uint64_t last_stamp;
	uint32_t sampling_gap; /* The mean number of bursts from one timed burst to the next. */
	uint32_t countdown;
	struct latencies latency;
};

static uint64_t
due_time(const struct feeder *feeder)
{
	return feeder->start + (uint64_t)((double)feeder->nb_enqueued * feeder->op_period);
}

static void
schedule_next_stamp(struct feeder *feeder, uint64_t now)
{
	if (now - feeder->last_stamp < feeder->sampling_period)
		feeder->sampling_gap += feeder->sampling_gap < MAX_SAMPLING_GAP;
	else if (feeder->sampling_gap > 1)
		feeder->sampling_gap--;
	feeder->last_stamp = now;
	/* A fixed gap could keep missing a delay that also recurs. */
	feeder->countdown = ((rte_rand() & UINT32_MAX) * (2 * feeder->sampling_gap - 1)) >> 32;
}

/* Reads the clock, and starts a timed burst unless it is too early or too late for one. */
static void
start_timed_burst(struct feeder *feeder, uint16_t count)
{
	uint64_t stamp = rte_get_tsc_cycles();

	if (feeder->start == 0)
		feeder->start = stamp;
	if (feeder->duration != UINT64_MAX)
		job_set_progress(&feeder->job, stamp - feeder->start, feeder->duration);
	else
		job_set_progress(&feeder->job, feeder->nb_enqueued, feeder->op_limit);
	if (stamp - feeder->start >= feeder->duration) {
		feeder->op_limit = feeder->nb_enqueued;
		return;
	}
	if (feeder->op_period == 0)
		schedule_next_stamp(feeder, stamp);
	else if (stamp >= due_time(feeder))
		stamp = due_time(feeder);
	else
		return;
	for (uint16_t i = 0; i < count; i++)
		feeder->ring[feeder->head + i]->user_u64 = stamp;
	feeder->unsent = count;
}

static inline uint16_t
offer(struct feeder *feeder)
{
	uint16_t sent;

	if (feeder->unsent == 0) {
		uint64_t count =
			RTE_MIN(feeder->op_limit - feeder->nb_enqueued, feeder->burst_size);

		if (count == 0 ||
		    feeder->nb_enqueued - feeder->nb_dequeued + count > feeder->queue_size)
			return 0;
		if (feeder->countdown > 0) {
			feeder->countdown--;
			feeder->unsent = count;
		} else {
			start_timed_burst(feeder, count);
			if (feeder->unsent == 0)
				return 0;
		}
	}
	sent = rte_ml_enqueue_burst(feeder->dev_id, feeder->qp, feeder->ring + feeder->head,
				    feeder->unsent);
	feeder->unsent -= sent;
	feeder->nb_enqueued += sent;
	feeder->head = feeder->head + sent == feeder->ring_size ? 0 : feeder->head + sent;
	return sent;
}

/* Takes the stamps off the ops, adding each run of equal ones to the histogram at once. */
static void
record_latency(struct feeder *feeder, struct rte_ml_op **ops, uint16_t count)
{
	uint64_t now = rte_get_tsc_cycles();

	for (uint16_t first = 0, next = 0; first < count; first = next) {
		uint64_t stamp = ops[first]->user_u64;

		while (next < count && ops[next]->user_u64 == stamp)
			ops[next++]->user_u64 = 0;
		if (stamp != 0)
			latencies_add(&feeder->latency, now - RTE_MIN(stamp, now), next - first);
	}
}

/* Returns how many ops completed, or -1 after reporting one that failed. */
static inline int
collect(struct feeder *feeder)
{
	uint64_t room = RTE_MIN(feeder->nb_enqueued - feeder->nb_dequeued, feeder->burst_size),
		 stamps = 0;
	const struct model *model = &feeder->workload->model;
	struct rte_ml_op **ops = feeder->ring + feeder->tail;
	uint16_t count;

	if (room == 0)
		return 0;
	count = rte_ml_dequeue_burst(feeder->dev_id, feeder->qp, ops,
				     RTE_MIN(room, feeder->ring_size - feeder->tail));
	for (uint16_t i = 0; i < count; i++) {
		if (unlikely(ops[i]->status != RTE_ML_OP_STATUS_SUCCESS))
			return device_report_op(model->device, ops[i], model->path);
		ops[i]->status = RTE_ML_OP_STATUS_NOT_PROCESSED;
		stamps |= ops[i]->user_u64;
	}
	if (stamps != 0)
		record_latency(feeder, ops, count);
	feeder->nb_dequeued += count;
	feeder->tail = feeder->tail + count == feeder->ring_size ? 0 : feeder->tail + count;
	return count;
}

static enum job_state
poll_feeder(struct job *job)
{
	struct feeder *feeder = container_of(job, struct feeder, job);
	bool moved = false;
	int completed;

	do {
		moved |= offer(feeder) > 0;
		completed = collect(feeder);
		moved |= completed > 0;
	} while (completed > 0 && feeder->countdown > 0);

	if (completed < 0)
		return JOB_FAILED;
	if (feeder->nb_dequeued == feeder->op_limit) {
		/* At a fixed rate, the last burst stands for its whole period. */
		feeder->end = RTE_MAX(rte_get_tsc_cycles(), due_time(feeder));
		return JOB_DONE;
	}
	if (moved || (feeder->nb_enqueued == feeder->nb_dequeued && feeder->unsent == 0))
		return JOB_RUNNING;
	return JOB_BLOCKED;
}

static void
report_stall(struct job *job)
{
	const struct feeder *feeder = container_of(job, struct feeder, job);

	device_report_stall(feeder->workload->model.device, feeder->qp, feeder->nb_enqueued,
			    feeder->nb_dequeued);
}

static int
init_feeder(struct feeder *feeder, uint16_t qp, const struct workload *workload,
	    uint16_t burst_size)
{
	const struct samples *inputs = &workload->inputs;
	const struct model *model = &workload->model;
	size_t count = RTE_MIN(inputs->count, WORKING_SET_SIZE / request_size(model));

	feeder->workload = workload;
	feeder->dev_id = model->device->id;
	feeder->qp = qp;
	feeder->burst_size = burst_size;
	feeder->queue_size = model->device->config.queue_size;
	feeder->sampling_period = rte_get_tsc_hz() * SAMPLING_NS / NS_PER_S;
	feeder->sampling_gap = 1;
	count = RTE_MAX(count, feeder->queue_size);
	feeder->ring_size = RTE_ALIGN_MUL_CEIL(count, burst_size);
	feeder->ring = checked_calloc(feeder->ring_size, sizeof(*feeder->ring));
	feeder->pool = request_pool_create(model, feeder->ring_size);
	if (feeder->ring == NULL || feeder->pool == NULL)
		return -1;
	rte_mempool_get_bulk(feeder->pool, (void **)feeder->ring, feeder->ring_size);
	for (size_t i = 0; i < feeder->ring_size; i++)
		buffer_write(container_of(feeder->ring[i], struct request, op)->input,
			     samples_bytes(inputs, i % inputs->count));
	return 0;
}

static void
reset_feeder(struct feeder *feeder, struct trial trial, uint16_t nb_feeders)
{
	double hz = (double)rte_get_tsc_hz();

	feeder->job = (struct job){.poll = poll_feeder, .report_stall = report_stall};
	feeder->head = feeder->tail = feeder->countdown = 0;
	feeder->nb_enqueued = feeder->nb_dequeued = feeder->start = 0;
	feeder->op_limit = trial.nb_ops / nb_feeders + (feeder->qp < trial.nb_ops % nb_feeders);
	if (trial.nb_ops == 0)
		feeder->op_limit = UINT64_MAX;
	feeder->duration = trial.seconds > 0 ? 1 + (uint64_t)(trial.seconds * hz) : UINT64_MAX;
	feeder->op_period = trial.rate > 0 ? hz * nb_feeders / trial.rate : 0;
	memset(&feeder->latency, 0, sizeof(feeder->latency));
}

static double
read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / NS_PER_S;
}

static int
run_trial(struct feeder *feeders, struct job **jobs, struct trial trial, double *cpu_share)
{
	struct device *device = feeders->workload->model.device;
	uint16_t nb_feeders = device->config.nb_queue_pairs;
	double cpu_start, start;
	int ret;

	for (uint16_t qp = 0; qp < nb_feeders; qp++) {
		reset_feeder(&feeders[qp], trial, nb_feeders);
		jobs[qp] = &feeders[qp].job;
	}
	start = read_clock(CLOCK_MONOTONIC);
	cpu_start = read_clock(CLOCK_THREAD_CPUTIME_ID);
	ret = device_run_jobs(device, trial.label, jobs, nb_feeders);
	*cpu_share = (read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_start) /
		     (read_clock(CLOCK_MONOTONIC) - start);
	return ret;
}

static void
sum_up(const struct feeder *feeders, uint16_t nb_feeders, struct measurement *measurement)
{
	uint64_t start = UINT64_MAX, end = 0;

	*measurement = (struct measurement){.cpu_share = measurement->cpu_share};
	for (const struct feeder *feeder = feeders; feeder < feeders + nb_feeders; feeder++) {
		if (feeder->nb_dequeued == 0)
			continue;
		start = RTE_MIN(start, feeder->start);
		end = RTE_MAX(end, feeder->end);
		measurement->nb_ops += feeder->nb_dequeued;
		latencies_merge(&measurement->latency, &feeder->latency);
	}
	measurement->seconds = (double)(end - start) / (double)rte_get_tsc_hz();
}

struct trial
meter_trial(const struct options *options, const char *label, uint16_t burst_size)
{
	struct trial trial = {label, burst_size, options->rate, options->duration,
			      options->repetitions};

	if (trial.seconds == 0 && trial.nb_ops == 0)
		trial.seconds = DEFAULT_SECONDS;
	return trial;
}

int
meter_run(const struct workload *workload, struct trial trial, double warmup_seconds,
	  struct measurement *measurement)
{
	struct trial warmup = {"warm-up", trial.burst_size, trial.rate, warmup_seconds, 0};
	const struct device *device = workload->model.device;
	uint16_t nb_feeders = device->config.nb_queue_pairs;
	struct feeder *feeders = checked_calloc(nb_feeders, sizeof(*feeders));
	struct job **jobs = checked_calloc(nb_feeders, sizeof(*jobs));
	int ret = feeders != NULL && jobs != NULL ? 0 : -1;

	for (uint16_t qp = 0; qp < nb_feeders && ret == 0; qp++)
		ret = init_feeder(&feeders[qp], qp, workload, trial.burst_size);
	if (ret == 0 && warmup_seconds > 0)
		ret = run_trial(feeders, jobs, warmup, &measurement->cpu_share);
	if (ret == 0)
		ret = run_trial(feeders, jobs, trial, &measurement->cpu_share);
	if (ret == 0)
		sum_up(feeders, nb_feeders, measurement);
	for (uint16_t qp = 0; qp < nb_feeders && feeders != NULL; qp++) {
		rte_mempool_free(feeders[qp].pool);
		free(feeders[qp].ring);
	}
	free(jobs);
	free(feeders);
	return ret;
}
