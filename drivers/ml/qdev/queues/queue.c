/* SPDX-License-Identifier: BSD-3-Clause */

/* Queue pairs: their life, their modes, and the burst calls. */

#include <errno.h>
#include <string.h>

#include <rte_branch_prediction.h>
#include <rte_malloc.h>

#include "qdev.h"
#include "queues/tracking.h"

struct qdev_queue *
qdev_queue_create(struct qdev *qdev, uint16_t id, const struct rte_ml_dev_qp_conf *conf,
		  int socket_id)
{
	uint32_t size = rte_align32pow2(conf->nb_desc);
	size_t slots_at = RTE_CACHE_LINE_ROUNDUP(sizeof(struct qdev_queue) +
						 size * sizeof(struct rte_ml_op *));
	struct qdev_queue *queue =
		rte_zmalloc_socket("qdev_queue", slots_at + size * sizeof(struct qdev_slot),
				   RTE_CACHE_LINE_SIZE, socket_id);

	if (queue == NULL)
		return NULL;
	queue->nb_desc = RTE_MIN(conf->nb_desc, qdev->profile->max_in_flight);
	queue->mask = size - 1;
	queue->id = id;
	qdev_store(&queue->hold_at, QDEV_NOT_HELD);
	queue->slots = RTE_PTR_ADD(queue, slots_at);
	queue->qdev = qdev;
	queue->flush = qdev->profile->never_flushes ? NULL : conf->cb;
	queue->producer.stream.id = id;
	queue->runner.table = &qdev->models;
	queue->runner.index = id;
	return queue;
}

void
qdev_queue_free(struct qdev_queue *queue)
{
	rte_free(queue);
}

uint32_t
qdev_queue_count(struct qdev_queue *queue)
{
	/* Tail first: head can only have grown since. */
	uint64_t tail = qdev_acquire(&queue->consumer.tail);

	return qdev_load(&queue->producer.head) - tail;
}

void
qdev_queue_add_counters(struct qdev_queue *queue, uint64_t counters[QDEV_NB_COUNTERS])
{
	for (unsigned int i = 0; i < QDEV_NB_COUNTERS; i++)
		counters[i] += qdev_load(&queue->consumer.counters[i]);
	if (!queue->qdev->profile->dequeued_omits_failed)
		counters[QDEV_DEQUEUED] += qdev_acquire(&queue->consumer.tail);
	counters[QDEV_ENQUEUED] += qdev_load(&queue->producer.head);
	counters[QDEV_ENQUEUE_ERRORS] += qdev_load(&queue->producer.nb_refused);
	counters[QDEV_QUEUE_FULL] += qdev_load(&queue->producer.nb_full);
}

void
qdev_queue_flush(struct qdev_queue *queue)
{
	RTE_ATOMIC(uint64_t) *counters = queue->consumer.counters;
	uint64_t tail = qdev_load(&queue->consumer.tail);
	uint64_t nb_errors = qdev_load(&counters[QDEV_DEQUEUE_ERRORS]);
	uint32_t count;

	if (queue->flush == NULL)
		return;

	count = qdev_tracking_retire(queue, tail, qdev_queue_count(queue), true);
	qdev_release(&queue->consumer.tail, tail + count);
	/* These ops have passed tail, but nobody has dequeued them. */
	qdev_store(&counters[QDEV_DEQUEUE_ERRORS], nb_errors);
	qdev_count(&counters[QDEV_DEQUEUED], -(uint64_t)count);
	qdev_count(&counters[QDEV_FLUSHED], count);
	for (uint32_t i = 0; i < count; i++)
		queue->flush(queue->qdev->id, queue->id, queue->ring[(tail + i) & queue->mask]);
}

/* The library checks nothing before a burst call, and its device outlives a removal. */
static __rte_always_inline struct qdev_queue *
queue_of(struct rte_ml_dev *dev, uint16_t qp_id)
{
	if (unlikely(dev->data == NULL || qp_id >= QDEV_MAX_QUEUES))
		return NULL;
	return qdev_of(dev)->queues[qp_id];
}

/* Bursts are short: fixed-size moves beat a call of memcpy(). */
static __rte_always_inline void
copy_ops(struct rte_ml_op **to, struct rte_ml_op *const *from, size_t count)
{
	size_t i = 0;

	for (; i + 8 <= count; i += 8)
		memcpy(to + i, from + i, 8 * sizeof(*to));
	for (; i < count; i++) {
		to[i] = from[i];
		rte_compiler_barrier(); /* Or the compiler makes that call of this loop. */
	}
}

static __rte_always_inline void
ring_copy(struct qdev_queue *queue, uint64_t position, struct rte_ml_op **ops, uint32_t count,
	  bool is_write)
{
	uint32_t index = position & queue->mask;
	uint32_t part = count == 1 ? 1 : RTE_MIN(count, queue->mask + 1 - index);
	struct rte_ml_op **ring = queue->ring;

	copy_ops(is_write ? ring + index : ops, is_write ? ops : ring + index, part);
	if (unlikely(part < count))
		copy_ops(is_write ? ring : ops + part, is_write ? ops + part : ring, count - part);
}

static __rte_always_inline uint32_t
enqueue(struct qdev_queue *queue, struct rte_ml_op **ops, uint32_t count)
{
	uint32_t mode = qdev_acquire(&queue->mode);
	uint64_t head = qdev_load(&queue->producer.head);
	/* Pairs with the release of tail: the consumer has finished with those entries. */
	uint32_t room = queue->nb_desc - (head - qdev_acquire(&queue->consumer.tail));

	if (unlikely(mode < QDEV_QUEUE_DIRECT)) {
		qdev_count(&queue->producer.nb_refused, count);
		return 0;
	}
	if (unlikely(count > room)) {
		qdev_count(&queue->producer.nb_full, 1);
		count = room;
	}
	if (unlikely(count == 0))
		return 0;

	ring_copy(queue, head, ops, count, true);
	if (unlikely(mode == QDEV_QUEUE_TRACKED)) {
		count = qdev_tracking_admit(queue, head, ops, count);
		qdev_store(&queue->producer.inspect_end, head + count);
	} else if (unlikely(count == 1 ? qdev_runner_run_one(&queue->runner, ops) :
					 qdev_runner_run(&queue->runner, ops, count))) {
		qdev_store(&queue->producer.inspect_end, head + count);
	}
	/* Pairs with the acquire of head by the consumer and the workers. */
	qdev_release(&queue->producer.head, head + count);
	return count;
}

static __rte_always_inline uint32_t
dequeue(struct qdev_queue *queue, struct rte_ml_op **ops, uint32_t count)
{
	uint32_t mode = qdev_acquire(&queue->mode);
	uint64_t tail, ready;

	if (unlikely(mode == QDEV_QUEUE_STOPPING))
		return 0;
	tail = qdev_load(&queue->consumer.tail);
	ready = qdev_acquire(&queue->producer.head) - tail;
	count = RTE_MIN(count, ready);
	if (count != 0 &&
	    unlikely(mode != QDEV_QUEUE_DIRECT || tail < qdev_load(&queue->producer.inspect_end)))
		count = qdev_tracking_retire(queue, tail, count, mode == QDEV_QUEUE_STOPPED);
	if (count == 0)
		return 0;

	if (count == 1)
		*ops = queue->ring[tail & queue->mask];
	else
		ring_copy(queue, tail, ops, count, false);
	qdev_release(&queue->consumer.tail, tail + count);
	return count;
}

__rte_hot uint16_t
qdev_enqueue_burst(struct rte_ml_dev *dev, uint16_t qp_id, struct rte_ml_op **ops, uint16_t nb_ops)
{
	struct qdev_queue *queue = queue_of(dev, qp_id);
	uint64_t epoch;

	if (unlikely(queue == NULL || ops == NULL))
		return 0;
	epoch = qdev_guard_enter(&queue->producer.guard);
	/* With a constant count the compiler makes a copy that has no loops. */
	nb_ops = nb_ops == 1 ? enqueue(queue, ops, 1) : enqueue(queue, ops, nb_ops);
	qdev_guard_leave(&queue->producer.guard, epoch);
	return nb_ops;
}

__rte_hot uint16_t
qdev_dequeue_burst(struct rte_ml_dev *dev, uint16_t qp_id, struct rte_ml_op **ops, uint16_t nb_ops)
{
	struct qdev_queue *queue = queue_of(dev, qp_id);
	uint64_t epoch;

	if (unlikely(queue == NULL || ops == NULL))
		return 0;
	epoch = qdev_guard_enter(&queue->consumer.guard);
	nb_ops = dequeue(queue, ops, nb_ops);
	qdev_guard_leave(&queue->consumer.guard, epoch);
	return nb_ops;
}

void
qdev_queues_synchronize(struct qdev *qdev)
{
	struct qdev_queue *queue;

	qdev_guard_fence();
	QDEV_FOREACH_QUEUE(qdev, queue) {
		qdev_guard_wait(&queue->producer.guard);
		qdev_guard_wait(&queue->consumer.guard);
	}
}

static enum qdev_queue_mode
choose_mode(struct qdev *qdev, struct qdev_queue *queue)
{
	if (qdev->state != QDEV_STARTED)
		return qdev->state == QDEV_STOPPING ? QDEV_QUEUE_STOPPING : QDEV_QUEUE_STOPPED;
	if (qdev->args.workers != 0 || qdev->profile->uses_dma || qdev_sim_is_active(&qdev->sim) ||
	    qdev_load(&queue->hold_at) != QDEV_NOT_HELD)
		return QDEV_QUEUE_TRACKED;
	return QDEV_QUEUE_DIRECT;
}

void
qdev_queues_update_modes(struct qdev *qdev)
{
	struct qdev_queue *queue;

	/* Pairs with the acquire that begins each burst call. */
	QDEV_FOREACH_QUEUE(qdev, queue)
		qdev_release(&queue->mode, choose_mode(qdev, queue));
	qdev_queues_synchronize(qdev);
}

int
qdev_op_error_get(struct rte_ml_dev *dev, struct rte_ml_op *op, struct rte_ml_op_error *error)
{
	const struct qdev_profile *profile;
	enum rte_pmd_qdev_error cause;

	if (dev->data == NULL || op == NULL || error == NULL)
		return -EINVAL;

	profile = qdev_of(dev)->profile;
	cause = qdev_op_error(op);
	error->errcode = profile->errcodes != NULL ? profile->errcodes[cause] : cause;
	snprintf(error->message, sizeof(error->message), "%s (model_id %u, nb_batches %u)",
		 qdev_error_text(cause), op->model_id, op->nb_batches);
	return 0;
}
