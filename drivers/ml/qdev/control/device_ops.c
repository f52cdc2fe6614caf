/* SPDX-License-Identifier: BSD-3-Clause */

/* The device's states: configure, set up queue pairs, start, stop and close. */

#include <errno.h>
#include <string.h>

#include "control/control.h"
#include "queues/launch.h"

static void
enter_state(struct qdev *qdev, enum qdev_state state)
{
	pthread_rwlock_wrlock(&qdev->query_lock);
	qdev->state = state;
	pthread_rwlock_unlock(&qdev->query_lock);
	qdev_queues_update_modes(qdev);
}

static int
refuse_in_state(const struct qdev *qdev, const char *action)
{
	int code = qdev->state == QDEV_PROBED ? EINVAL :
		   qdev->state == QDEV_CLOSED ? ENOTSUP :
						EBUSY;

	return QDEV_FAIL(qdev, code, "cannot %s: the device is %s", action,
			 qdev_state_name(qdev->state));
}

static void
replace_queue(struct qdev *qdev, uint16_t qp_id, struct qdev_queue *new)
{
	struct qdev_queue *old = qdev->queues[qp_id];
	QDEV_WRITE_SCOPE(&qdev->query_lock);

	qdev->queues[qp_id] = new;
	if (old == NULL)
		return;
	if (qdev_queue_count(old) != 0)
		QDEV_LOG(WARNING, qdev,
			 "queue pair %u is freed with %u ops that were never dequeued", qp_id,
			 qdev_queue_count(old));
	qdev_queue_add_counters(old, qdev->counters);
	qdev_queue_free(old);
}

/* Drops the queue pairs and models of a stopped device and sizes it anew. */
static void
resize(struct rte_ml_dev *dev, uint16_t nb_queues, uint16_t nb_models)
{
	struct qdev *qdev = qdev_of(dev);

	qdev_models_clear(qdev);
	for (uint16_t i = 0; i < qdev->nb_queues; i++)
		replace_queue(qdev, i, NULL);

	QDEV_WRITE_SCOPE(&qdev->query_lock);
	dev->data->nb_queue_pairs = qdev->nb_queues = nb_queues;
	dev->data->nb_models = qdev->nb_models = nb_models;
}

int
qdev_dev_info_get(struct rte_ml_dev *dev, struct rte_ml_dev_info *info)
{
	*info = qdev_of(dev)->profile->info;
	return 0;
}

int
qdev_dev_configure(struct rte_ml_dev *dev, const struct rte_ml_dev_config *config)
{
	struct qdev *qdev = qdev_of(dev);
	const struct rte_ml_dev_info *limits = &qdev->profile->info;
	int socket_id =
		config->socket_id != SOCKET_ID_ANY ? config->socket_id : dev->data->socket_id;
	QDEV_LOCK_SCOPE(&qdev->control_lock);

	if (qdev->state != QDEV_PROBED && qdev->state != QDEV_CONFIGURED)
		return refuse_in_state(qdev, "configure");
	if (config->nb_queue_pairs == 0 || config->nb_queue_pairs > limits->max_queue_pairs)
		return QDEV_FAIL(qdev, EINVAL, "nb_queue_pairs is %u and must be 1 to %u",
				 config->nb_queue_pairs, limits->max_queue_pairs);
	if (config->nb_models == 0 || config->nb_models > limits->max_models)
		return QDEV_FAIL(qdev, EINVAL, "nb_models is %u and must be 1 to %u",
				 config->nb_models, limits->max_models);

	resize(dev, config->nb_queue_pairs, config->nb_models);
	qdev_store(&qdev->socket_id, socket_id);
	/*
	 * There is a runner for each worker and one for control calls, or else one for each queue
	 * pair.
	 */
	qdev_scratch_pool_init(&qdev->scratch,
			       qdev->args.workers != 0 ? qdev->args.workers + 1 : qdev->nb_queues,
			       socket_id);
	qdev_choose_isa(qdev);

	QDEV_WRITE_SCOPE(&qdev->query_lock);
	memset(qdev->counters, 0, sizeof(qdev->counters));
	qdev->state = QDEV_CONFIGURED;
	return 0;
}

int
qdev_queue_pair_setup(struct rte_ml_dev *dev, uint16_t qp_id, const struct rte_ml_dev_qp_conf *conf,
		      int socket_id)
{
	struct qdev *qdev = qdev_of(dev);
	struct qdev_queue *queue;
	QDEV_LOCK_SCOPE(&qdev->control_lock);

	if (qdev->state != QDEV_CONFIGURED)
		return refuse_in_state(qdev, "set up a queue pair");
	if (conf->nb_desc == 0 || conf->nb_desc > qdev->profile->info.max_desc)
		return QDEV_FAIL(qdev, EINVAL, "nb_desc is %u and must be 1 to %u", conf->nb_desc,
				 qdev->profile->info.max_desc);

	queue = qdev_queue_create(qdev, qp_id, conf, socket_id);
	if (queue == NULL)
		return QDEV_FAIL(qdev, ENOMEM, "no memory for queue pair %u on socket %d", qp_id,
				 socket_id);
	replace_queue(qdev, qp_id, queue);
	if (qdev->args.workers == 0)
		qdev_scratch_pool_place(&qdev->scratch, qp_id,
					socket_id != SOCKET_ID_ANY ? socket_id :
								     qdev_load(&qdev->socket_id));
	return 0;
}

int
qdev_dev_start(struct rte_ml_dev *dev)
{
	struct qdev *qdev = qdev_of(dev);
	int ret;
	QDEV_LOCK_SCOPE(&qdev->control_lock);

	if (qdev->state != QDEV_CONFIGURED)
		return refuse_in_state(qdev, "start");
	ret = qdev_workers_launch(qdev);
	if (ret == 0)
		enter_state(qdev, QDEV_STARTED);
	return ret;
}

int
qdev_dev_stop(struct rte_ml_dev *dev)
{
	struct qdev *qdev = qdev_of(dev);
	struct qdev_queue *queue;
	QDEV_LOCK_SCOPE(&qdev->control_lock);

	if (qdev->state != QDEV_STARTED)
		return refuse_in_state(qdev, "stop");

	enter_state(qdev, QDEV_STOPPING);
	qdev_workers_finish(qdev, NULL);
	qdev_workers_halt(qdev);
	qdev_sim_idle(&qdev->sim);
	QDEV_FOREACH_QUEUE(qdev, queue)
		qdev_queue_flush(queue);
	enter_state(qdev, QDEV_CONFIGURED);
	return 0;
}

int
qdev_dev_close(struct rte_ml_dev *dev)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_LOCK_SCOPE(&qdev->control_lock);

	resize(dev, 0, 0);
	qdev_workers_free(qdev);
	enter_state(qdev, QDEV_CLOSED);
	return 0;
}
