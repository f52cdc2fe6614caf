/* SPDX-License-Identifier: BSD-3-Clause */

/* How workers share out the posted ops, and how a control call waits for them. */

#include <errno.h>

#include <rte_cycles.h>
#include <rte_malloc.h>

#include "qdev.h"

/*
 * A queue pair's claim is the position of the first op with unclaimed work, and below it how many
 * samples of that op are taken. A worker plans a job from the slots and then moves the claim past
 * it; if another was quicker, the plan may come from reused slots and is dropped.
 */
#define SAMPLE_BITS 16
#define SAMPLE_MASK (RTE_BIT64(SAMPLE_BITS) - 1)

/* Whole ops, or, with nb_ops 0, some samples of one. */
struct job {
	uint64_t position;
	uint32_t nb_ops;
	uint32_t first;
	uint32_t nb_samples;
};

int
qdev_workers_create(struct qdev *qdev)
{
	if (qdev->args.workers == 0)
		return 0;
	qdev->workers =
		rte_calloc_socket("qdev_workers", qdev->args.workers + 1, sizeof(*qdev->workers),
				  RTE_CACHE_LINE_SIZE, qdev->socket_id);
	if (qdev->workers == NULL)
		return QDEV_FAIL(qdev, ENOMEM, "no memory for %u workers", qdev->args.workers);

	for (uint32_t i = 0; i <= qdev->args.workers; i++) {
		qdev->workers[i].qdev = qdev;
		qdev->workers[i].runner.table = &qdev->models;
		qdev->workers[i].runner.lane = i;
	}
	return 0;
}

void
qdev_workers_free(struct qdev *qdev)
{
	rte_free(qdev->workers);
	qdev->workers = NULL;
}

/* Ops from the claim up to head. It is negative once the claim has passed that head. */
static int64_t
count_unclaimed(uint64_t claim, uint64_t head)
{
	return (int64_t)((head << SAMPLE_BITS) - (claim & ~SAMPLE_MASK)) >> SAMPLE_BITS;
}

static uint32_t
samples_at(struct qdev_queue *queue, uint64_t position)
{
	return qdev_load(&queue->slots[position & queue->mask].nb_samples);
}

static uint32_t
share_of(uint32_t amount, uint32_t nb_workers)
{
	return RTE_MIN((amount + nb_workers - 1) / nb_workers, (uint32_t)QNN_MAX_BATCH);
}

/* Plans up to a full batch, but no more than this worker's share of what is in flight. */
static uint64_t
plan(struct qdev_queue *queue, uint64_t claim, uint32_t nb_unclaimed, struct job *job)
{
	uint32_t nb_workers = queue->qdev->args.workers;
	uint32_t nb_in_flight = nb_workers > 1 ? qdev_queue_count(queue) : nb_unclaimed;
	uint32_t max_ops = RTE_MIN(nb_unclaimed, share_of(nb_in_flight, nb_workers));
	uint32_t size = samples_at(queue, claim >> SAMPLE_BITS);

	*job = (struct job){.position = claim >> SAMPLE_BITS, .first = claim & SAMPLE_MASK};
	if (job->first != 0 || size > QNN_MAX_BATCH || (size > 1 && nb_in_flight < nb_workers)) {
		job->nb_samples = RTE_MIN(size - job->first, share_of(size, nb_workers));
		return job->first + job->nb_samples < size ? claim + job->nb_samples :
							     (job->position + 1) << SAMPLE_BITS;
	}
	do {
		job->nb_samples += size;
		size = samples_at(queue, job->position + ++job->nb_ops);
	} while (job->nb_ops < max_ops && job->nb_samples + size <= QNN_MAX_BATCH);
	return (job->position + job->nb_ops) << SAMPLE_BITS;
}

static bool
claim_job(struct qdev_queue *queue, struct job *job)
{
	uint64_t claim = qdev_acquire(&queue->claim), next;

	do {
		int64_t nb_unclaimed = count_unclaimed(claim, qdev_acquire(&queue->producer.head));

		if (nb_unclaimed <= 0)
			return false;
		next = plan(queue, claim, nb_unclaimed, job);
	} while (!rte_atomic_compare_exchange_weak_explicit(
		&queue->claim, &claim, next, rte_memory_order_acq_rel, rte_memory_order_acquire));
	return true;
}

static void
run_ops(struct qdev_worker *worker, struct qdev_queue *queue, const struct job *job)
{
	struct rte_ml_op *ops[QNN_MAX_BATCH];
	uint32_t count = 0;
	uint64_t now;

	for (uint32_t i = 0; i < job->nb_ops; i++) {
		uint32_t index = (job->position + i) & queue->mask;

		if (qdev_load(&queue->slots[index].error) == RTE_PMD_QDEV_ERROR_NONE)
			ops[count++] = queue->ring[index];
	}
	if (count != 0)
		qdev_runner_run(&worker->runner, ops, count);

	now = rte_rdtsc();
	for (uint32_t i = 0; i < job->nb_ops; i++) {
		struct qdev_slot *slot = &queue->slots[(job->position + i) & queue->mask];

		qdev_store(&slot->computed_at, now);
		qdev_release(&slot->pending, 0);
	}
}

static void
run_part(struct qdev_worker *worker, struct qdev_queue *queue, const struct job *job)
{
	uint32_t index = job->position & queue->mask;
	struct qdev_slot *slot = &queue->slots[index];
	enum rte_pmd_qdev_error error = qdev_runner_run_part(&worker->runner, queue->ring[index],
							     job->first, job->nb_samples);

	if (error != RTE_PMD_QDEV_ERROR_NONE)
		qdev_store(&slot->error, error);
	qdev_store(&slot->is_split, true);
	qdev_store(&slot->computed_at, rte_rdtsc());
	rte_atomic_fetch_sub_explicit(&slot->pending, job->nb_samples, rte_memory_order_release);
}

static bool
poll_queue(struct qdev_worker *worker, struct qdev_queue *queue)
{
	/* The claim is inside the guard, so whoever waits for the guard waits for the job. */
	uint64_t epoch = qdev_guard_enter(&worker->guard);
	struct job job;
	bool has_job = claim_job(queue, &job);

	if (has_job && job.nb_ops != 0)
		run_ops(worker, queue, &job);
	else if (has_job)
		run_part(worker, queue, &job);
	qdev_guard_leave(&worker->guard, epoch);
	return has_job;
}

bool
qdev_worker_poll(struct qdev_worker *worker)
{
	struct qdev_queue *queue;
	bool has_worked = false;

	QDEV_FOREACH_QUEUE(worker->qdev, queue)
		has_worked |= poll_queue(worker, queue);
	return has_worked;
}

void
qdev_workers_drain(struct qdev *qdev)
{
	struct qdev_queue *queue;

	if (qdev->workers == NULL)
		return;
	QDEV_FOREACH_QUEUE(qdev, queue) {
		uint64_t head = qdev_acquire(&queue->producer.head);

		while (count_unclaimed(qdev_acquire(&queue->claim), head) > 0)
			poll_queue(&qdev->workers[qdev->args.workers], queue);
	}
	qdev_queues_synchronize(qdev);
}
