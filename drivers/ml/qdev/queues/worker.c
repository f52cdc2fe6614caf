/* SPDX-License-Identifier: BSD-3-Clause */

/* How workers share out the posted ops, and how a control call waits for them. */

#include <errno.h>

#include <rte_cycles.h>
#include <rte_malloc.h>

#include "qdev.h"

/*
 * A queue pair's claim says how far the workers have come. Its high bits are the position of the
 * first op that has work left, and its low bits count the samples of that op that are taken.
 *
 * A worker chooses a job from the slots, and then moves the claim past the job with a compare and
 * exchange. If another worker was quicker, the slots may have been reused, and it starts again.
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
				  RTE_CACHE_LINE_SIZE, qdev_load(&qdev->socket_id));
	if (qdev->workers == NULL)
		return QDEV_FAIL(qdev, ENOMEM, "no memory for %u workers", qdev->args.workers);

	for (uint32_t i = 0; i <= qdev->args.workers; i++) {
		qdev->workers[i].qdev = qdev;
		qdev->workers[i].runner.index = i;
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

/* Takes up to a full batch, but no more than this worker's share of what is in flight. */
static uint64_t
choose_job(struct qdev_queue *queue, uint64_t claim, uint32_t nb_unclaimed, struct job *job)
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
		next = choose_job(queue, claim, nb_unclaimed, job);
	} while (!rte_atomic_compare_exchange_weak_explicit(
		&queue->claim, &claim, next, rte_memory_order_acq_rel, rte_memory_order_acquire));
	return true;
}

static void
run_ops(struct qdev_worker *worker, struct qdev_queue *queue, const struct job *job)
{
	struct qdev_program *programs[QNN_MAX_BATCH];
	uint64_t now;

	for (uint32_t i = 0; i < job->nb_ops; i++)
		programs[i] = qdev_load(&queue->slots[(job->position + i) & queue->mask].program);
	/* All ops of one program run together, and are then struck from the list. */
	for (uint32_t first = 0; first < job->nb_ops; first++) {
		struct qdev_program *program = programs[first];
		struct rte_ml_op *ops[QNN_MAX_BATCH];
		uint32_t count = 0;

		if (program == NULL)
			continue;
		for (uint32_t i = first; i < job->nb_ops; i++) {
			if (programs[i] == program) {
				ops[count++] = queue->ring[(job->position + i) & queue->mask];
				programs[i] = NULL;
			}
		}
		qdev_runner_run_bound(&worker->runner, program, ops, count);
	}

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
	enum rte_pmd_qdev_error error =
		qdev_runner_run_part(&worker->runner, qdev_load(&slot->program), queue->ring[index],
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
	struct job job;
	bool has_job = claim_job(queue, &job);

	if (has_job && job.nb_ops != 0)
		run_ops(worker, queue, &job);
	else if (has_job)
		run_part(worker, queue, &job);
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

/* Whether the op at a position is yet to be computed, by this program or, with NULL, by any. */
static bool
is_outstanding(struct qdev_queue *queue, uint64_t position, const struct qdev_program *program)
{
	struct qdev_slot *slot = &queue->slots[position & queue->mask];

	/* Once tail has passed the position, the slot may hold a later op. */
	return qdev_acquire(&queue->consumer.tail) <= position &&
	       (program == NULL || qdev_acquire(&slot->program) == program) &&
	       qdev_acquire(&slot->pending) != 0;
}

static void
finish_op(struct qdev_worker *helper, struct qdev_queue *queue, uint64_t position,
	  const struct qdev_program *program)
{
	for (unsigned int turns = 0; is_outstanding(queue, position, program);) {
		if (count_unclaimed(qdev_acquire(&queue->claim), position + 1) > 0)
			poll_queue(helper, queue);
		else
			qdev_wait_turn(&turns);
	}
}

void
qdev_workers_finish(struct qdev *qdev, const struct qdev_program *program)
{
	struct qdev_queue *queue;

	if (qdev->workers == NULL)
		return;
	QDEV_FOREACH_QUEUE(qdev, queue) {
		uint64_t tail = qdev_acquire(&queue->consumer.tail);
		uint64_t head = qdev_acquire(&queue->producer.head);

		for (uint64_t position = tail; position < head; position++)
			finish_op(&qdev->workers[qdev->args.workers], queue, position, program);
	}
}
