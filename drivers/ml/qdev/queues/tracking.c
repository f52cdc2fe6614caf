/* SPDX-License-Identifier: BSD-3-Clause */

/* Fills an op's slot when it is enqueued, and settles its status when it leaves. */

#include <rte_cycles.h>

#include "qdev.h"
#include "queues/tracking.h"

static enum rte_pmd_qdev_error
check_profile(struct qdev *qdev, const struct rte_ml_op *op)
{
	const struct qdev_model *model = qdev_model_find(qdev->models.loaded, op->model_id);
	enum rte_pmd_qdev_error error;

	if (model == NULL)
		return RTE_PMD_QDEV_ERROR_BAD_MODEL;
	error = qdev_profile_check(qdev->profile, op, &model->inputs.layout, op->input);
	if (error != RTE_PMD_QDEV_ERROR_NONE)
		return error;
	return qdev_profile_check(qdev->profile, op, &model->outputs.layout, op->output);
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
		qdev_count(&model->tallies[queue->id].errors, 1);
}

/* The ops of one burst mostly share their times, so a run of equal ones is recorded at once. */
struct streak {
	struct qdev_tally *tally;
	uint64_t total_time;
	uint64_t device_time;
	uint32_t length;
};

static void
end_streak(const struct streak *streak)
{
	if (streak->length == 0)
		return;
	qdev_latency_record(&streak->tally->total_time, streak->total_time, streak->length);
	if (streak->device_time != 0)
		qdev_summary_record(&streak->tally->device_time, streak->device_time,
				    streak->length);
}

static void
record_times(struct streak *streak, struct qdev_tally *tally, struct qdev_slot *slot, uint64_t now)
{
	/* A release or a device stop completes an op before its time. */
	uint64_t ready_at = RTE_MIN(slot->ready_at, now);
	uint64_t done_at = RTE_MAX(ready_at, qdev_load(&slot->computed_at));
	uint64_t total_time = done_at > slot->enqueued_at ? done_at - slot->enqueued_at : 0;

	if (streak->tally != tally || streak->total_time != total_time ||
	    streak->device_time != slot->device_time) {
		end_streak(streak);
		*streak = (struct streak){tally, total_time, slot->device_time, 0};
	}
	streak->length++;
}

static void
retire(struct qdev_queue *queue, struct qdev_slot *slot, struct rte_ml_op *op,
       struct streak *streak, uint64_t now)
{
	struct qdev_model *model = qdev_model_find(queue->qdev->models.loaded, op->model_id);
	bool is_tracked = slot->enqueued_at != 0;

	if (is_tracked && qdev_load(&slot->error) != RTE_PMD_QDEV_ERROR_NONE)
		qdev_op_fail(op, qdev_load(&slot->error));
	else if (is_tracked && qdev_load(&slot->is_split))
		op->status = RTE_ML_OP_STATUS_SUCCESS;

	if (qdev_op_error(op) != RTE_PMD_QDEV_ERROR_NONE) {
		count_failure(queue, model, qdev_op_error(op));
	} else if (is_tracked && model != NULL) {
		record_times(streak, &model->tallies[queue->id], slot, now);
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
