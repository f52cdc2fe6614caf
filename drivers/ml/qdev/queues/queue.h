/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A queue pair: one ring of ops between one enqueuing and one dequeuing thread.
 *
 *         tail                claim                 head
 *   free   | workers have them  | waiting for workers | free
 *          | or they are done   |                     |
 *
 * Positions only grow. Without workers an op is computed before head passes it. An op that the
 * simulator or a worker handles is "tracked": it has a slot beside its ring entry, and leaves
 * once the slot's work is done and its time has come. Any other op may leave at once.
 */

#ifndef QDEV_QUEUE_H
#define QDEV_QUEUE_H

#include "base/guard.h"
#include "queues/counters.h"
#include "queues/runner.h"
#include "simulator/sim.h"

#define QDEV_NOT_HELD UINT64_MAX

struct qdev;
struct rte_ml_dev;

enum qdev_queue_mode {
	QDEV_QUEUE_STOPPED,  /* Accepts nothing, and gives up its ops without delay. */
	QDEV_QUEUE_STOPPING, /* Belongs to the thread that stops the device. */
	QDEV_QUEUE_DIRECT,
	QDEV_QUEUE_TRACKED,
};

/* Atomic fields are shared with workers. Times are TSC cycles. */
struct qdev_slot {
	uint64_t enqueued_at; /* 0 unless the entry is tracked. */
	uint64_t ready_at;
	uint64_t device_time;
	RTE_ATOMIC(uint64_t) computed_at;
	RTE_ATOMIC(struct qdev_program *) program; /* For workers; NULL if the op will not run. */
	uint32_t corruption;
	RTE_ATOMIC(uint32_t) nb_samples; /* To be claimed: 1 for an op that will not run. */
	RTE_ATOMIC(uint32_t) pending;	 /* Samples that workers have yet to finish. */
	RTE_ATOMIC(uint8_t) error;	 /* Overrides the op's status. */
	RTE_ATOMIC(uint8_t) is_split;	 /* Computed in parts, so nobody has set its status. */
};

struct qdev_queue {
	/* Written by control calls only. */
	RTE_ATOMIC(uint32_t) mode;
	uint32_t nb_desc; /* How many ops it holds. */
	uint32_t mask;
	uint16_t id;
	RTE_ATOMIC(uint64_t) hold_at; /* No op from this position on may leave. */
	struct qdev_slot *slots;
	struct qdev *qdev;
	rte_ml_dev_stop_flush_t flush;

	struct __rte_cache_aligned {
		RTE_ATOMIC(uint64_t) head;
		/* Only ops before this position can be tracked or have failed. */
		RTE_ATOMIC(uint64_t) inspect_end;
		alignas(RTE_CACHE_LINE_SIZE) struct qdev_guard guard;
		RTE_ATOMIC(uint64_t) nb_refused;
		RTE_ATOMIC(uint64_t) nb_full;
		struct qdev_sim_stream stream;
	} producer;

	struct __rte_cache_aligned {
		RTE_ATOMIC(uint64_t) tail;
		alignas(RTE_CACHE_LINE_SIZE) struct qdev_guard guard;
		RTE_ATOMIC(uint64_t) counters[QDEV_NB_COUNTERS];
	} consumer;

	/* The workers' position, in the form that worker.c gives it. */
	alignas(RTE_CACHE_LINE_SIZE) RTE_ATOMIC(uint64_t) claim;

	alignas(RTE_CACHE_LINE_SIZE) struct qdev_runner runner;
	alignas(RTE_CACHE_LINE_SIZE) struct rte_ml_op *ring[];
};

/* Returns NULL without memory. */
struct qdev_queue *qdev_queue_create(struct qdev *qdev, uint16_t id,
				     const struct rte_ml_dev_qp_conf *conf, int socket_id);

void qdev_queue_free(struct qdev_queue *queue);

/* Ops that have been enqueued and have not left. */
uint32_t qdev_queue_count(struct qdev_queue *queue);

/* Adds this queue pair's share to the device's counters. */
void qdev_queue_add_counters(struct qdev_queue *queue, uint64_t counters[QDEV_NB_COUNTERS]);

/* Hands the finished ops of a stopping queue pair to its callback, if it has one. */
void qdev_queue_flush(struct qdev_queue *queue);

/* Returns once no burst call uses anything that was changed before the call. */
void qdev_queues_synchronize(struct qdev *qdev);

/* Chooses each queue pair's path anew, after a change of the simulator's settings or a hold. */
void qdev_queues_update_modes(struct qdev *qdev);

uint16_t qdev_enqueue_burst(struct rte_ml_dev *dev, uint16_t qp_id, struct rte_ml_op **ops,
			    uint16_t nb_ops);
uint16_t qdev_dequeue_burst(struct rte_ml_dev *dev, uint16_t qp_id, struct rte_ml_op **ops,
			    uint16_t nb_ops);
int qdev_op_error_get(struct rte_ml_dev *dev, struct rte_ml_op *op, struct rte_ml_op_error *error);

#endif /* QDEV_QUEUE_H */
