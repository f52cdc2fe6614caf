/* SPDX-License-Identifier: BSD-3-Clause */

/* The calls of <rte_pmd_qdev.h> that steer a device's simulator. */

#include <errno.h>

#include "qdev.h"

static int
get_settings(int16_t dev_id, struct rte_pmd_qdev_timing *timing, struct rte_pmd_qdev_faults *faults)
{
	QDEV_FIND_SCOPE(qdev, dev_id);

	if (timing == NULL || faults == NULL)
		return -EINVAL;
	if (qdev == NULL)
		return -ENODEV;

	QDEV_READ_SCOPE(&qdev->query_lock);
	qdev_sim_get(&qdev->sim, timing, faults);
	return 0;
}

int
rte_pmd_qdev_timing_get(int16_t dev_id, struct rte_pmd_qdev_timing *timing)
{
	return get_settings(dev_id, timing, &(struct rte_pmd_qdev_faults){0});
}

int
rte_pmd_qdev_faults_get(int16_t dev_id, struct rte_pmd_qdev_faults *faults)
{
	return get_settings(dev_id, &(struct rte_pmd_qdev_timing){0}, faults);
}

/* Sets the timing or, if that is NULL, the faults. */
static int
set_settings(int16_t dev_id, const struct rte_pmd_qdev_timing *timing,
	     const struct rte_pmd_qdev_faults *faults)
{
	QDEV_FIND_SCOPE(qdev, dev_id);
	int ret;

	if (qdev == NULL)
		return -ENODEV;

	QDEV_LOCK_SCOPE(&qdev->control_lock);
	pthread_rwlock_wrlock(&qdev->query_lock);
	ret = timing != NULL ? qdev_sim_set_timing(&qdev->sim, timing) :
			       qdev_sim_set_faults(&qdev->sim, faults);
	pthread_rwlock_unlock(&qdev->query_lock);
	if (ret != 0 && timing != NULL)
		return QDEV_FAIL(qdev, EINVAL, "hw_engines must be at most %d",
				 RTE_PMD_QDEV_MAX_HW_ENGINES);
	if (ret != 0)
		return QDEV_FAIL(qdev, EINVAL, "a fault's rate must be from 0 to 1");
	qdev_queues_update_modes(qdev);
	return 0;
}

int
rte_pmd_qdev_timing_set(int16_t dev_id, const struct rte_pmd_qdev_timing *timing)
{
	return timing != NULL ? set_settings(dev_id, timing, NULL) : -EINVAL;
}

int
rte_pmd_qdev_faults_set(int16_t dev_id, const struct rte_pmd_qdev_faults *faults)
{
	return faults != NULL ? set_settings(dev_id, NULL, faults) : -EINVAL;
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
set_hold(int16_t dev_id, uint16_t qp_id, uint64_t hold_at)
{
	QDEV_FIND_SCOPE(qdev, dev_id);

	if (qdev == NULL)
		return -ENODEV;

	QDEV_LOCK_SCOPE(&qdev->control_lock);
	struct qdev_queue *queue = get_queue(qdev, qp_id);

	if (queue == NULL)
		return -EINVAL;
	qdev_store(&queue->hold_at, hold_at);
	qdev_queues_update_modes(qdev);
	return 0;
}

int
rte_pmd_qdev_hold(int16_t dev_id, uint16_t qp_id)
{
	return set_hold(dev_id, qp_id, 0);
}

int
rte_pmd_qdev_resume(int16_t dev_id, uint16_t qp_id)
{
	return set_hold(dev_id, qp_id, QDEV_NOT_HELD);
}

int
rte_pmd_qdev_release(int16_t dev_id, uint16_t qp_id, uint16_t nb_ops)
{
	QDEV_FIND_SCOPE(qdev, dev_id);
	uint64_t first, count;

	if (qdev == NULL)
		return -ENODEV;

	QDEV_LOCK_SCOPE(&qdev->control_lock);
	struct qdev_queue *queue = get_queue(qdev, qp_id);

	if (queue == NULL)
		return -EINVAL;
	if (qdev_load(&queue->hold_at) == QDEV_NOT_HELD)
		return QDEV_FAIL(qdev, EINVAL, "queue pair %u is not held", qp_id);

	first = RTE_MAX(qdev_load(&queue->hold_at), qdev_acquire(&queue->consumer.tail));
	count = RTE_MIN(qdev_acquire(&queue->producer.head) - first, (uint64_t)nb_ops);
	qdev_workers_finish(qdev, NULL);
	qdev_store(&queue->hold_at, first + count);
	return count;
}
