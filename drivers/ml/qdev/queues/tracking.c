/* SPDX-License-Identifier: BSD-3-Clause */

/* Fills an op's slot when it is enqueued, and settles its status when it leaves. */

#include <rte_cycles.h>

#include "qdev.h"
#include "queues/tracking.h"

static enum rte_pmd_qdev_error
check_profile(struct qdev *qdev, const struct rte_ml_op *op)
{
	const struct qdev_model *model = qdev_loaded_model(&qdev->models, op->model_id);

	if (model == NULL)
		return RTE_PMD_QDEV_ERROR_BAD_MODEL;
	if (op->nb_batches > model->max_batches)
		return RTE_PMD_QDEV_ERROR_BAD_BATCHES;
	return qdev_profile_check(qdev->profile, op, &model->inputs.layout, op->input) ?:
		       qdev_profile_check(qdev->profile, op, &model->outputs.layout, op->output);
}

/*
 * An op for the workers is bound to its program now. It then gets the result that it would have had
 * inline, whatever control calls do before a worker takes it, and all its parts run on one program.
 */
static enum rte_pmd_qdev_error
bind_program(struct qdev *qdev, struct qdev_slot *slot, const struct rte_ml_op *op,
	     enum rte_pmd_qdev_error error)
{
	struct qdev_program *program = NULL;

	if (error == RTE_PMD_QDEV_ERROR_NONE) {
		program = qdev_started_program(&qdev->models, op->model_id);
		if (program == NULL)
			error = qdev_why_not_started(&qdev->models, op->model_id);
	}
	/* Pairs with the acquire in is_outstanding(), for the op that had this slot before. */
	qdev_release(&slot->program, program);
	return error;
}

/* Fills an op's slot. Returns whether the op is to be computed. */
static bool
track(struct qdev_queue *queue, struct qdev_slot *slot, const struct rte_ml_op *op, uint64_t now)
{
	struct qdev *qdev = queue->qdev;
	struct qdev_fate fate;
	uint32_t nb_samples;

	qdev_sim_decide(&qdev->sim, &queue->producer.stream, op->nb_batches, now, &fate);
	if (fate.error == RTE_PMD_QDEV_ERROR_NONE && qdev->profile->uses_dma)
		fate.error = check_profile(qdev, op);
	if (qdev->args.workers != 0)
		fate.error = bind_program(qdev, slot, op, fate.error);
	nb_samples =
		fate.error == RTE_PMD_QDEV_ERROR_NONE && op->nb_batches > 1 ? op->nb_batches : 1;

	slot->enqueued_at = now;
	slot->ready_at = fate.ready_at;
	slot->device_time = fate.device_time;
	slot->corruption = fate.corruption;
	qdev_store(&slot->nb_samples, nb_samples);
	qdev_store(&slot->pending, qdev->args.workers != 0 ? nb_samples : 0);
	qdev_store(&slot->error, fate.error);
	qdev_store(&slot->is_split, false);
	return fate.error == RTE_PMD_QDEV_ERROR_NONE;
}

static void
admit_window(struct qdev_queue *queue, uint64_t head, struct rte_ml_op *const *ops, uint32_t nb_ops,
	     uint64_t now)
{
	struct rte_ml_op *runnable[QDEV_RUNNER_WINDOW];
	uint32_t nb_runnable = 0;

	for (uint32_t i = 0; i < nb_ops; i++)
		if (track(queue, &queue->slots[(head + i) & queue->mask], ops[i], now))
			runnable[nb_runnable++] = ops[i];
	if (queue->qdev->args.workers != 0)
		return;

	if (nb_runnable != 0)
		qdev_runner_run(&queue->runner, runnable, nb_runnable);
	now = rte_rdtsc();
	for (uint32_t i = 0; i < nb_ops; i++)
		qdev_store(&queue->slots[(head + i) & queue->mask].computed_at, now);
}

uint32_t
qdev_tracking_admit(struct qdev_queue *queue, uint64_t head, struct rte_ml_op *const *ops,
		    uint32_t nb_ops)
{
	uint64_t now = rte_rdtsc();
	uint32_t count = qdev_sim_admit(&queue->qdev->sim, &queue->producer.stream, nb_ops);

	qdev_count(&queue->producer.nb_refused, nb_ops - count);
	for (uint32_t done = 0; done < count; done += QDEV_RUNNER_WINDOW)
		admit_window(queue, head + done, ops + done,
			     RTE_MIN(count - done, (uint32_t)QDEV_RUNNER_WINDOW), now);
	return count;
}

static void
count_failure(struct qdev_queue *queue, struct qdev_model *model, enum rte_pmd_qdev_error error)
{
	qdev_count(&queue->consumer.counters[QDEV_DEQUEUE_ERRORS], 1);
	qdev_count(&queue->consumer.counters[QDEV_FIRST_CAUSE + error - 1], 1);
	if (model != NULL)
		qdev_count(&model->op_stats[queue->id].errors, 1);
}

/* Neighbouring ops with equal times, as most of a burst have. They are recorded together. */
struct streak {
	struct qdev_model *model;
	struct qdev_op_stats *stats;
	uint64_t total_time;
	uint64_t device_time;
	uint32_t length;
};

static void
end_streak(const struct streak *streak)
{
	if (streak->length == 0)
		return;
	qdev_summary_record(&streak->stats->total_time, streak->total_time, streak->length);
	qdev_histogram_record(&streak->model->total_times, streak->total_time, streak->length);
	if (streak->device_time != 0)
		qdev_summary_record(&streak->stats->device_time, streak->device_time,
				    streak->length);
}

static void
record_times(struct streak *streak, struct qdev_model *model, uint16_t qp_id,
	     struct qdev_slot *slot, uint64_t now)
{
	/* A release or a device stop completes an op before its time. */
	uint64_t ready_at = RTE_MIN(slot->ready_at, now);
	uint64_t done_at = RTE_MAX(ready_at, qdev_load(&slot->computed_at));
	uint64_t total_time = done_at > slot->enqueued_at ? done_at - slot->enqueued_at : 0;

	if (streak->model != model || streak->total_time != total_time ||
	    streak->device_time != slot->device_time) {
		end_streak(streak);
		*streak = (struct streak){model, &model->op_stats[qp_id], total_time,
					  slot->device_time, 0};
	}
	streak->length++;
}

static void
retire(struct qdev_queue *queue, struct qdev_slot *slot, struct rte_ml_op *op,
       struct streak *streak, uint64_t now)
{
	struct qdev_model *model = qdev_loaded_model(&queue->qdev->models, op->model_id);
	bool is_tracked = slot->enqueued_at != 0;

	if (is_tracked && qdev_load(&slot->error) != RTE_PMD_QDEV_ERROR_NONE)
		qdev_op_fail(op, qdev_load(&slot->error));
	else if (is_tracked && qdev_load(&slot->is_split))
		op->status = RTE_ML_OP_STATUS_SUCCESS;

	if (queue->qdev->profile->dequeued_omits_failed && op->status == RTE_ML_OP_STATUS_SUCCESS)
		qdev_count(&queue->consumer.counters[QDEV_DEQUEUED], 1);
	if (qdev_op_error(op) != RTE_PMD_QDEV_ERROR_NONE) {
		count_failure(queue, model, qdev_op_error(op));
	} else if (is_tracked && model != NULL) {
		record_times(streak, model, queue->id, slot, now);
		if (slot->corruption != 0) {
			qdev_sim_corrupt(op, &model->outputs.layout, model->outputs.info,
					 slot->corruption);
			qdev_count(&queue->consumer.counters[QDEV_CORRUPTED], 1);
		}
	}
	slot->enqueued_at = 0;
}

uint32_t
qdev_tracking_retire(struct qdev_queue *queue, uint64_t tail, uint32_t nb_ops, bool is_stopped)
{
	uint64_t hold_at = is_stopped ? QDEV_NOT_HELD : qdev_load(&queue->hold_at);
	bool heeds_clock = !is_stopped && hold_at == QDEV_NOT_HELD;
	uint64_t now = rte_rdtsc();
	struct streak streak = {0};
	uint32_t count;

	for (count = 0; count < nb_ops && tail + count < hold_at; count++) {
		uint32_t index = (tail + count) & queue->mask;
		struct qdev_slot *slot = &queue->slots[index];

		/* The acquire pairs with the workers' releases of pending. */
		if (slot->enqueued_at != 0 &&
		    (qdev_acquire(&slot->pending) != 0 || (heeds_clock && slot->ready_at > now)))
			break;
		retire(queue, slot, queue->ring[index], &streak, now);
	}
	end_streak(&streak);
	return count;
}
