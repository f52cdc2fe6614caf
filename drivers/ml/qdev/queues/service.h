/* SPDX-License-Identifier: BSD-3-Clause */

/* Runs a worker as a DPDK service. */

#ifndef QDEV_SERVICE_H
#define QDEV_SERVICE_H

#include <rte_service.h>

#include "queues/worker.h"

/* Maps the worker to one of the application's service cores, of which there must be some. */
int qdev_service_attach(struct qdev_worker *worker);

/* Returns once no service core is in the worker. */
void qdev_service_detach(struct qdev_worker *worker);

#endif /* QDEV_SERVICE_H */
