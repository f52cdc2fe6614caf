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

	/*
	 * A call that changes the device holds control_lock throughout, also while it waits for
	 * ops. It is recursive, so a flush callback may make such calls. A call that only looks at
	 * the device shares query_lock, which is held for writing just while values are stored. So
	 * a forwarding core that reads statistics never waits for a slow call.
	 */
	pthread_mutex_t control_lock;
	pthread_rwlock_t query_lock;
	struct qdev_scratch_pool scratch; /* Under control_lock. */
	enum qdev_state state;
	int16_t id;
	RTE_ATOMIC(int) socket_id; /* A load reads it without a lock. */
	enum simd_isa isa;	   /* For the latest load. */
	/*
	 * A figure is this counter plus those of the queue pairs. A reset subtracts that total from
	 * this one, so that it need not write theirs.
	 */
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
qdev_mutex_unlock(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

static inline void
qdev_rwlock_unlock(pthread_rwlock_t **lock)
{
	pthread_rwlock_unlock(*lock);
}

/* Each of these holds a lock until the end of the block. */
/* NOLINTBEGIN(bugprone-macro-parentheses): they are declarations. */
#define QDEV_LOCK_SCOPE(lock) \
	__attribute__((cleanup(qdev_mutex_unlock), unused)) pthread_mutex_t *scope_mutex = \
		(pthread_mutex_lock(lock), lock)
#define QDEV_READ_SCOPE(lock) \
	__attribute__((cleanup(qdev_rwlock_unlock), unused)) pthread_rwlock_t *scope_rwlock = \
		(pthread_rwlock_rdlock(lock), lock)
#define QDEV_WRITE_SCOPE(lock) \
	__attribute__((cleanup(qdev_rwlock_unlock), unused)) pthread_rwlock_t *scope_rwlock = \
		(pthread_rwlock_wrlock(lock), lock)

/* Declares a pointer to the device with an id, or NULL. No device is freed during the block. */
#define QDEV_FIND_SCOPE(name, dev_id) \
	__attribute__((cleanup(qdev_list_leave))) struct qdev *name = qdev_list_enter(dev_id)
/* NOLINTEND(bugprone-macro-parentheses) */

const char *qdev_state_name(enum qdev_state state);

/* Returns a loaded model, or logs that there is none. */
struct qdev_model *qdev_model_get(struct qdev *qdev, int32_t model_id);

bool qdev_model_is_started(struct qdev *qdev, uint16_t model_id);

void qdev_list_add(struct qdev *qdev);
void qdev_list_remove(struct qdev *qdev);

/* The two halves of QDEV_FIND_SCOPE(). */
struct qdev *qdev_list_enter(int32_t dev_id);
void qdev_list_leave(struct qdev **found);

#endif /* QDEV_H */
