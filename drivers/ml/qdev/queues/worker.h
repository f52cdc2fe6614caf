/* SPDX-License-Identifier: BSD-3-Clause */

/* Workers: threads or services that take posted ops from all queue pairs and compute them. */

#ifndef QDEV_WORKER_H
#define QDEV_WORKER_H

#include <rte_thread.h>

#include "queues/runner.h"

struct qdev;
struct qdev_service;

struct __rte_cache_aligned qdev_worker {
	struct qdev *qdev;
	/* Where it runs while the device is started: see launch.h. */
	struct qdev_service *service;
	rte_thread_t thread;
	RTE_ATOMIC(uint32_t) has_thread;
	struct qdev_runner runner;
};

/*
 * Creates one worker more than the arguments ask for. That last one is never launched: control
 * calls use it to finish posted ops themselves, so they never wait for an idle service core.
 */
int qdev_workers_create(struct qdev *qdev);

void qdev_workers_free(struct qdev *qdev);

/* Takes one batch from each queue pair that has work. Returns whether there was any. */
bool qdev_worker_poll(struct qdev_worker *worker);

/*
 * Returns once the ops that were enqueued for a program before the call have been computed; with
 * NULL, those of all programs. The caller holds the control lock.
 */
void qdev_workers_finish(struct qdev *qdev, const struct qdev_program *program);

#endif /* QDEV_WORKER_H */
