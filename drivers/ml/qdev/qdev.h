/* SPDX-License-Identifier: BSD-3-Clause */

/* A device, and the list of all devices. */

#ifndef QDEV_H
#define QDEV_H

#include <pthread.h>

#include <rte_mldev_pmd.h>

#include "qdev_args.h"
#include "queues/queue.h"
#include "queues/worker.h"
#include "simulator/profile.h"

enum qdev_state {
	QDEV_PROBED,
	QDEV_CONFIGURED,
	QDEV_STARTED,
	QDEV_STOPPING, /* Seen only by flush callbacks. */
	QDEV_CLOSED,
};

struct qdev {
	/* What the fast path reads. */
	struct qdev_queue *queues[QDEV_MAX_QUEUES]; /* NULL until set up. */
	struct qdev_model_table models;
	const struct qdev_profile *profile;
	struct qdev_worker *workers; /* NULL if there are none. */
	struct qdev_args args;
	uint16_t nb_queues;
	uint16_t nb_models;
	struct qdev_sim sim;

	/* Every control call holds it. It is recursive, so a flush callback may make such calls. */
	pthread_mutex_t lock;
	enum qdev_state state;
	int16_t id;
	int socket_id;
	enum simd_isa isa;
	/* The share of control calls and of freed queue pairs, less what resets have taken off. */
	uint64_t counters[QDEV_NB_COUNTERS];
	char name[RTE_ML_STR_MAX]; /* Printable ASCII. */
	TAILQ_ENTRY(qdev) link;
};

static inline struct qdev *
qdev_of(const struct rte_ml_dev *dev)
{
	return dev->data->dev_private;
}

/* Visits the queue pairs that are set up. */
#define QDEV_FOREACH_QUEUE(qdev, queue) \
	for (uint16_t queue##_id = 0; queue##_id < (qdev)->nb_queues; queue##_id++) \
		if (((queue) = (qdev)->queues[queue##_id]) != NULL)

static inline void
qdev_unlock_scope(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

/* Holds a mutex until the end of the block. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration. */
#define QDEV_LOCK_SCOPE(lock) \
	__attribute__((cleanup(qdev_unlock_scope), unused)) pthread_mutex_t *scope_lock = \
		(pthread_mutex_lock(lock), lock)
/* NOLINTEND(bugprone-macro-parentheses) */

const char *qdev_state_name(enum qdev_state state);

/* Returns a loaded model, or logs that there is none. */
struct qdev_model *qdev_model_get(struct qdev *qdev, int32_t model_id);

bool qdev_model_is_started(struct qdev *qdev, uint16_t model_id);

void qdev_list_add(struct qdev *qdev);
void qdev_list_remove(struct qdev *qdev);

/* Calls a function on a device, locked and safe from removal. Returns its result, or -ENODEV. */
int qdev_visit(int16_t dev_id, int (*visit)(struct qdev *qdev, void *arg), void *arg);

#endif /* QDEV_H */
