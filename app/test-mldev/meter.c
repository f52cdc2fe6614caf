/* SPDX-License-Identifier: BSD-3-Clause */

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <rte_cycles.h>
#include <rte_random.h>

#include "jobs.h"
#include "meter.h"
#include "request.h"

/*
 * The fastest ops take no longer than reading the clock, so the loop does almost nothing else:
 * inputs are written beforehand, and the device reads and refills one ring of op pointers.
 *
 *     ring:  | idle ops | in flight | idle ops |
 *                       ^ tail      ^ head
 *
 * At full speed, latency is sampled: a random burst about every SAMPLING_NS carries its start time
 * in user_u64, and the others 0. At a fixed rate every burst carries the time when it was due, so
 * that waiting for a device that has fallen behind counts too.
 */

#define SAMPLING_NS 2000
#define MAX_SAMPLING_GAP 256
/* Ops for more samples than the queue holds, while they fit in a typical L2 cache. */
#define WORKING_SET_SIZE (512 << 10)

struct lane {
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
due_time(const struct lane *lane)
{
	return lane->start + (uint64_t)((double)lane->nb_enqueued * lane->op_period);
}

static void
schedule_next_stamp(struct lane *lane, uint64_t now)
{
	if (now - lane->last_stamp < lane->sampling_period)
		lane->sampling_gap += lane->sampling_gap < MAX_SAMPLING_GAP;
	else if (lane->sampling_gap > 1)
		lane->sampling_gap--;
	lane->last_stamp = now;
	/* A fixed gap could keep missing a delay that also recurs. */
	lane->countdown = ((rte_rand() & UINT32_MAX) * (2 * lane->sampling_gap - 1)) >> 32;
}

/* Reads the clock, and starts a timed burst unless it is too early or too late for one. */
static void
start_timed_burst(struct lane *lane, uint16_t count)
{
	uint64_t stamp = rte_get_tsc_cycles();

	if (lane->start == 0)
		lane->start = stamp;
	if (lane->duration != UINT64_MAX)
		job_set_progress(&lane->job, stamp - lane->start, lane->duration);
	else
		job_set_progress(&lane->job, lane->nb_enqueued, lane->op_limit);
	if (stamp - lane->start >= lane->duration) {
		lane->op_limit = lane->nb_enqueued;
		return;
	}
	if (lane->op_period == 0)
		schedule_next_stamp(lane, stamp);
	else if (stamp >= due_time(lane))
		stamp = due_time(lane);
	else
		return;
	for (uint16_t i = 0; i < count; i++)
		lane->ring[lane->head + i]->user_u64 = stamp;
	lane->unsent = count;
}

static inline uint16_t
offer(struct lane *lane)
{
	uint16_t sent;

	if (lane->unsent == 0) {
		uint64_t count = RTE_MIN(lane->op_limit - lane->nb_enqueued, lane->burst_size);

		if (count == 0 || lane->nb_enqueued - lane->nb_dequeued + count > lane->queue_size)
			return 0;
		if (lane->countdown > 0) {
			lane->countdown--;
			lane->unsent = count;
		} else {
			start_timed_burst(lane, count);
			if (lane->unsent == 0)
				return 0;
		}
	}
	sent = rte_ml_enqueue_burst(lane->dev_id, lane->qp, lane->ring + lane->head, lane->unsent);
	lane->unsent -= sent;
	lane->nb_enqueued += sent;
	lane->head = lane->head + sent == lane->ring_size ? 0 : lane->head + sent;
	return sent;
}

/* Takes the stamps off the ops, adding each run of equal ones to the histogram at once. */
static void
record_latency(struct lane *lane, struct rte_ml_op **ops, uint16_t count)
{
	uint64_t now = rte_get_tsc_cycles();

	for (uint16_t first = 0, next = 0; first < count; first = next) {
		uint64_t stamp = ops[first]->user_u64;

		while (next < count && ops[next]->user_u64 == stamp)
			ops[next++]->user_u64 = 0;
		if (stamp != 0)
			latencies_add(&lane->latency, now - RTE_MIN(stamp, now), next - first);
	}
}

/* Returns how many ops completed, or -1 after reporting one that failed. */
static inline int
collect(struct lane *lane)
{
	uint64_t room = RTE_MIN(lane->nb_enqueued - lane->nb_dequeued, lane->burst_size),
		 stamps = 0;
	const struct model *model = &lane->workload->model;
	struct rte_ml_op **ops = lane->ring + lane->tail;
	uint16_t count;

	if (room == 0)
		return 0;
	count = rte_ml_dequeue_burst(lane->dev_id, lane->qp, ops,
				     RTE_MIN(room, lane->ring_size - lane->tail));
	for (uint16_t i = 0; i < count; i++) {
		if (unlikely(ops[i]->status != RTE_ML_OP_STATUS_SUCCESS))
			return device_report_op(model->device, ops[i], model->path);
		ops[i]->status = RTE_ML_OP_STATUS_NOT_PROCESSED;
		stamps |= ops[i]->user_u64;
	}
	if (stamps != 0)
		record_latency(lane, ops, count);
	lane->nb_dequeued += count;
	lane->tail = lane->tail + count == lane->ring_size ? 0 : lane->tail + count;
	return count;
}

static enum job_state
step(struct job *job)
{
	struct lane *lane = container_of(job, struct lane, job);
	bool moved = false;
	int completed;

	do {
		moved |= offer(lane) > 0;
		completed = collect(lane);
		moved |= completed > 0;
	} while (completed > 0 && lane->countdown > 0);

	if (completed < 0)
		return JOB_FAILED;
	if (lane->nb_dequeued == lane->op_limit) {
		/* At a fixed rate, the last burst stands for its whole period. */
		lane->end = RTE_MAX(rte_get_tsc_cycles(), due_time(lane));
		return JOB_DONE;
	}
	if (moved || (lane->nb_enqueued == lane->nb_dequeued && lane->unsent == 0))
		return JOB_RUNNING;
	return JOB_BLOCKED;
}

static void
report_stall(struct job *job)
{
	const struct lane *lane = container_of(job, struct lane, job);

	device_report_stall(lane->workload->model.device, lane->qp, lane->nb_enqueued,
			    lane->nb_dequeued);
}

static int
init_lane(struct lane *lane, uint16_t qp, const struct workload *workload, uint16_t burst_size)
{
	const struct samples *inputs = &workload->inputs;
	const struct model *model = &workload->model;
	size_t count = RTE_MIN(inputs->count, WORKING_SET_SIZE / request_size(model));

	lane->workload = workload;
	lane->dev_id = model->device->id;
	lane->qp = qp;
	lane->burst_size = burst_size;
	lane->queue_size = model->device->config.queue_size;
	lane->sampling_period = rte_get_tsc_hz() * SAMPLING_NS / NS_PER_S;
	lane->sampling_gap = 1;
	count = RTE_MAX(count, lane->queue_size);
	lane->ring_size = RTE_ALIGN_MUL_CEIL(count, burst_size);
	lane->ring = checked_calloc(lane->ring_size, sizeof(*lane->ring));
	lane->pool = request_pool_create(model, lane->ring_size);
	if (lane->ring == NULL || lane->pool == NULL)
		return -1;
	rte_mempool_get_bulk(lane->pool, (void **)lane->ring, lane->ring_size);
	for (size_t i = 0; i < lane->ring_size; i++)
		buffer_write(container_of(lane->ring[i], struct request, op)->input,
			     samples_bytes(inputs, i % inputs->count));
	return 0;
}

static void
reset_lane(struct lane *lane, struct trial trial, uint16_t nb_lanes)
{
	double hz = (double)rte_get_tsc_hz();

	lane->job = (struct job){.step = step, .report_stall = report_stall};
	lane->head = lane->tail = lane->countdown = 0;
	lane->nb_enqueued = lane->nb_dequeued = lane->start = 0;
	lane->op_limit = trial.nb_ops / nb_lanes + (lane->qp < trial.nb_ops % nb_lanes);
	if (trial.nb_ops == 0)
		lane->op_limit = UINT64_MAX;
	lane->duration = trial.seconds > 0 ? 1 + (uint64_t)(trial.seconds * hz) : UINT64_MAX;
	lane->op_period = trial.rate > 0 ? hz * nb_lanes / trial.rate : 0;
	memset(&lane->latency, 0, sizeof(lane->latency));
}

static double
read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / NS_PER_S;
}

static int
run_trial(struct lane *lanes, struct job **jobs, struct trial trial, double *cpu_share)
{
	struct device *device = lanes->workload->model.device;
	uint16_t nb_lanes = device->config.nb_queue_pairs;
	double cpu_start, start;
	int ret;

	for (uint16_t qp = 0; qp < nb_lanes; qp++) {
		reset_lane(&lanes[qp], trial, nb_lanes);
		jobs[qp] = &lanes[qp].job;
	}
	start = read_clock(CLOCK_MONOTONIC);
	cpu_start = read_clock(CLOCK_THREAD_CPUTIME_ID);
	ret = device_run_jobs(device, trial.label, jobs, nb_lanes);
	*cpu_share = (read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_start) /
		     (read_clock(CLOCK_MONOTONIC) - start);
	return ret;
}

static void
sum_up(const struct lane *lanes, uint16_t nb_lanes, struct measurement *measurement)
{
	uint64_t start = UINT64_MAX, end = 0;

	*measurement = (struct measurement){.cpu_share = measurement->cpu_share};
	for (const struct lane *lane = lanes; lane < lanes + nb_lanes; lane++) {
		if (lane->nb_dequeued == 0)
			continue;
		start = RTE_MIN(start, lane->start);
		end = RTE_MAX(end, lane->end);
		measurement->nb_ops += lane->nb_dequeued;
		latencies_merge(&measurement->latency, &lane->latency);
	}
	measurement->seconds = (double)(end - start) / (double)rte_get_tsc_hz();
}

int
meter_run(const struct workload *workload, struct trial trial, double warmup_seconds,
	  struct measurement *measurement)
{
	struct trial warmup = {"warm-up", trial.burst_size, trial.rate, warmup_seconds, 0};
	const struct device *device = workload->model.device;
	uint16_t nb_lanes = device->config.nb_queue_pairs;
	struct lane *lanes = checked_calloc(nb_lanes, sizeof(*lanes));
	struct job **jobs = checked_calloc(nb_lanes, sizeof(*jobs));
	int ret = lanes != NULL && jobs != NULL ? 0 : -1;

	for (uint16_t qp = 0; qp < nb_lanes && ret == 0; qp++)
		ret = init_lane(&lanes[qp], qp, workload, trial.burst_size);
	if (ret == 0 && warmup_seconds > 0)
		ret = run_trial(lanes, jobs, warmup, &measurement->cpu_share);
	if (ret == 0)
		ret = run_trial(lanes, jobs, trial, &measurement->cpu_share);
	if (ret == 0)
		sum_up(lanes, nb_lanes, measurement);
	for (uint16_t qp = 0; qp < nb_lanes && lanes != NULL; qp++) {
		rte_mempool_free(lanes[qp].pool);
		free(lanes[qp].ring);
	}
	free(jobs);
	free(lanes);
	return ret;
}
