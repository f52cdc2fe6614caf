/* SPDX-License-Identifier: BSD-3-Clause */

/* The calls of <rte_pmd_qdev.h> that steer a device's simulator. */

#include <errno.h>

#include "qdev.h"

struct settings {
	struct rte_pmd_qdev_timing timing;
	struct rte_pmd_qdev_faults faults;
};

struct hold {
	uint16_t qp_id;
	uint16_t nb_ops;
	uint64_t hold_at;
};

static int
get_settings(struct qdev *qdev, void *arg)
{
	struct settings *settings = arg;

	qdev_sim_get(&qdev->sim, &settings->timing, &settings->faults);
	return 0;
}

static int
set_timing(struct qdev *qdev, void *timing)
{
	if (qdev_sim_set_timing(&qdev->sim, timing) != 0)
		return QDEV_FAIL(qdev, EINVAL, "hw_engines must be at most %d",
				 RTE_PMD_QDEV_MAX_HW_ENGINES);
	qdev_queues_update_modes(qdev);
	return 0;
}

static int
set_faults(struct qdev *qdev, void *faults)
{
	if (qdev_sim_set_faults(&qdev->sim, faults) != 0)
		return QDEV_FAIL(qdev, EINVAL, "a fault's rate must be from 0 to 1");
	qdev_queues_update_modes(qdev);
	return 0;
}

static struct qdev_queue *
get_queue(struct qdev *qdev, uint16_t qp_id)
{
	if (qp_id < qdev->nb_queues && qdev->queues[qp_id] != NULL)
		return qdev->queues[qp_id];
	QDEV_LOG(ERR, qdev, "queue pair %u is not set up", qp_id);
	return NULL;
}

static int
set_hold(struct qdev *qdev, void *arg)
{
	const struct hold *hold = arg;
	struct qdev_queue *queue = get_queue(qdev, hold->qp_id);

	if (queue == NULL)
		return -EINVAL;
	qdev_store(&queue->hold_at, hold->hold_at);
	qdev_queues_update_modes(qdev);
	return 0;
}

static int
release_held(struct qdev *qdev, void *arg)
{
	const struct hold *hold = arg;
	struct qdev_queue *queue = get_queue(qdev, hold->qp_id);
	uint64_t first, count;

	if (queue == NULL)
		return -EINVAL;
	if (qdev_load(&queue->hold_at) == QDEV_NOT_HELD)
		return QDEV_FAIL(qdev, EINVAL, "queue pair %u is not held", hold->qp_id);

	first = RTE_MAX(qdev_load(&queue->hold_at), qdev_acquire(&queue->consumer.tail));
	count = RTE_MIN(qdev_acquire(&queue->producer.head) - first, (uint64_t)hold->nb_ops);
	qdev_workers_drain(qdev);
	qdev_store(&queue->hold_at, first + count);
	return count;
}

int
rte_pmd_qdev_timing_get(int16_t dev_id, struct rte_pmd_qdev_timing *timing)
{
	struct settings settings;
	int ret = timing != NULL ? qdev_visit(dev_id, get_settings, &settings) : -EINVAL;

	if (ret == 0)
		*timing = settings.timing;
	return ret;
}

int
rte_pmd_qdev_faults_get(int16_t dev_id, struct rte_pmd_qdev_faults *faults)
{
	struct settings settings;
	int ret = faults != NULL ? qdev_visit(dev_id, get_settings, &settings) : -EINVAL;

	if (ret == 0)
		*faults = settings.faults;
	return ret;
}

int
rte_pmd_qdev_timing_set(int16_t dev_id, const struct rte_pmd_qdev_timing *timing)
{
	return timing != NULL ? qdev_visit(dev_id, set_timing, (void *)timing) : -EINVAL;
}

int
rte_pmd_qdev_faults_set(int16_t dev_id, const struct rte_pmd_qdev_faults *faults)
{
	return faults != NULL ? qdev_visit(dev_id, set_faults, (void *)faults) : -EINVAL;
}

int
rte_pmd_qdev_hold(int16_t dev_id, uint16_t qp_id)
{
	return qdev_visit(dev_id, set_hold, &(struct hold){.qp_id = qp_id, .hold_at = 0});
}

int
rte_pmd_qdev_release(int16_t dev_id, uint16_t qp_id, uint16_t nb_ops)
{
	return qdev_visit(dev_id, release_held, &(struct hold){.qp_id = qp_id, .nb_ops = nb_ops});
}

int
rte_pmd_qdev_resume(int16_t dev_id, uint16_t qp_id)
{
	return qdev_visit(dev_id, set_hold,
			  &(struct hold){.qp_id = qp_id, .hold_at = QDEV_NOT_HELD});
}
