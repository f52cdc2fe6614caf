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

/* The fast path reads these inside a guard, and each entry is stored with release. */
struct qdev_model_table {
	RTE_ATOMIC(struct qdev_model *) started[QDEV_MAX_MODELS];
	RTE_ATOMIC(struct qdev_model *) loaded[QDEV_MAX_MODELS];
};

/* An output that the engine writes to the bounce buffer, and where it belongs. */
struct qdev_copy_out {
	struct qdev_cursor to;
	const void *from;
	uint64_t size;
};

/* Needs only table and lane set in zeroed memory. */
struct qdev_runner {
	struct qdev_model_table *table;
	uint32_t lane; /* Which of each model's lanes is this runner's. */
	bool has_failed_op;
	uint32_t nb_copies;
	uint64_t bounce_used;
	struct rte_ml_op *owners[QNN_MAX_BATCH]; /* The op of each sample in the batch. */
	const void *inputs[QNN_MAX_IO][QNN_MAX_BATCH];
	void *outputs[QNN_MAX_IO][QNN_MAX_BATCH];
	struct rte_ml_op *deferred[QDEV_RUNNER_WINDOW];
	struct qdev_copy_out copies[2 * QNN_MAX_BATCH];
	char bounce[QDEV_BOUNCE_SIZE];
};

static inline struct qdev_model *
qdev_model_find(RTE_ATOMIC(struct qdev_model *) * models, uint32_t model_id)
{
	return model_id < QDEV_MAX_MODELS ? qdev_acquire(&models[model_id]) : NULL;
}

/* Computes the ops and sets each one's status. Returns whether any has failed. */
bool qdev_runner_run(struct qdev_runner *runner, struct rte_ml_op *const *ops, uint32_t nb_ops);

/* The same for one op, without the loops. */
bool qdev_runner_run_one(struct qdev_runner *runner, struct rte_ml_op *const *op);

/* Computes some of an op's samples. It leaves the op unwritten, since others share it. */
enum rte_pmd_qdev_error qdev_runner_run_part(struct qdev_runner *runner, const struct rte_ml_op *op,
					     uint32_t first, uint32_t count);

#endif /* QDEV_RUNNER_H */
