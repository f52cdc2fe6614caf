/* SPDX-License-Identifier: BSD-3-Clause */

/* The queue pair's slower path, for ops that have a simulated fate, a worker or an error. */

#ifndef QDEV_TRACKING_H
#define QDEV_TRACKING_H

#include "queues/queue.h"

/* Takes ops that the ring has room for at head. Returns how many it has accepted. */
uint32_t qdev_tracking_admit(struct qdev_queue *queue, uint64_t head, struct rte_ml_op *const *ops,
			     uint32_t nb_ops);

/*
 * Gives their final status to up to nb_ops ops from tail on, and counts them. Returns how many may
 * leave. A stopped device heeds neither the clock nor a hold.
 */
uint32_t qdev_tracking_retire(struct qdev_queue *queue, uint64_t tail, uint32_t nb_ops,
			      bool is_stopped);

#endif /* QDEV_TRACKING_H */
