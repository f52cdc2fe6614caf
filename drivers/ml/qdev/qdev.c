/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds devices and their models by id. */

#include <errno.h>

#include "qdev.h"

/* Readers share it, so a flush callback may find its device while another thread uses it. */
static pthread_rwlock_t devices_lock = PTHREAD_RWLOCK_INITIALIZER;
static TAILQ_HEAD(, qdev) devices = TAILQ_HEAD_INITIALIZER(devices);

const char *
qdev_state_name(enum qdev_state state)
{
	static const char *const names[] = {
		[QDEV_PROBED] = "not configured", [QDEV_CONFIGURED] = "stopped",
		[QDEV_STARTED] = "started",	  [QDEV_STOPPING] = "stopping",
		[QDEV_CLOSED] = "closed",
	};

	return names[state];
}

struct qdev_model *
qdev_model_get(struct qdev *qdev, int32_t model_id)
{
	struct qdev_model *model = qdev_loaded_model(&qdev->models, model_id);

	if (model == NULL)
		QDEV_LOG(ERR, qdev, "no model is loaded with id %d", model_id);
	return model;
}

bool
qdev_model_is_started(struct qdev *qdev, uint16_t model_id)
{
	return qdev_started_program(&qdev->models, model_id) != NULL;
}

void
qdev_list_add(struct qdev *qdev)
{
	pthread_rwlock_wrlock(&devices_lock);
	TAILQ_INSERT_TAIL(&devices, qdev, link);
	pthread_rwlock_unlock(&devices_lock);
}

void
qdev_list_remove(struct qdev *qdev)
{
	pthread_rwlock_wrlock(&devices_lock);
	TAILQ_REMOVE(&devices, qdev, link);
	pthread_rwlock_unlock(&devices_lock);
}

struct qdev *
qdev_list_enter(int32_t dev_id)
{
	struct qdev *qdev;

	pthread_rwlock_rdlock(&devices_lock);
	TAILQ_FOREACH(qdev, &devices, link)
		if (qdev->id == dev_id)
			break;
	return qdev;
}

void
qdev_list_leave(struct qdev **found __rte_unused)
{
	pthread_rwlock_unlock(&devices_lock);
}
