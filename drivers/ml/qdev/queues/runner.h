/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Turns ops into engine calls: it checks each op, groups them by model and points batches at their
 * buffers. A runner serves one thread: a queue pair's enqueuer, or a worker.
 */

#ifndef QDEV_RUNNER_H
#define QDEV_RUNNER_H

#include "models/model.h"

/* Ops that are grouped by model at a time. */
#define QDEV_RUNNER_WINDOW 256

/* An output that the engine writes to the bounce buffer, and where it belongs. */
struct qdev_copy_out {
	struct qdev_cursor to;
	const void *from;
	uint64_t size;
};

/* Needs only table and index set in zeroed memory. */
struct qdev_runner {
	struct qdev_model_table *table;
	uint32_t index; /* Which scratch block and which of a model's statistics are this runner's.
			 */
	bool has_failed_op;
	uint32_t nb_copies;
	uint64_t bounce_used;
	struct rte_ml_op *owners[QNN_MAX_BATCH]; /* The op of each sample in the batch. */
	struct rte_ml_op *deferred[QDEV_RUNNER_WINDOW];
	struct qdev_copy_out copies[QNN_MAX_IO];
};

/* Computes the ops and sets each one's status. Returns whether any has failed. */
bool qdev_runner_run(struct qdev_runner *runner, struct rte_ml_op *const *ops, uint32_t nb_ops);

/* The same for one op, without the loops. */
bool qdev_runner_run_one(struct qdev_runner *runner, struct rte_ml_op *const *op);

/* The next two are for workers, whose ops were bound to a program when they were enqueued. */

/* Computes ops of the program's model, up to a window of them, and sets each one's status. */
void qdev_runner_run_bound(struct qdev_runner *runner, struct qdev_program *program,
			   struct rte_ml_op *const *ops, uint32_t nb_ops);

/* Computes some of an op's samples. It leaves the op unwritten, since others share it. */
enum rte_pmd_qdev_error qdev_runner_run_part(struct qdev_runner *runner,
					     struct qdev_program *program,
					     const struct rte_ml_op *op, uint32_t first,
					     uint32_t count);

#endif /* QDEV_RUNNER_H */
