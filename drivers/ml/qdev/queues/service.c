/* SPDX-License-Identifier: BSD-3-Clause */

/* The DPDK services that run workers on the application's service cores. */

#include <errno.h>

#include <rte_service_component.h>

#include "qdev.h"
#include "queues/service.h"

/* As many as DPDK has room for. */
#define MAX_SERVICES 64

/*
 * Services stay registered and pass from worker to worker, because rte_eal_cleanup() frees the
 * table of services before it removes the devices that would unregister theirs.
 */
struct __rte_cache_aligned qdev_service {
	struct qdev_guard guard;
	RTE_ATOMIC(struct qdev_worker *) worker;
	bool is_registered;
	bool is_taken;
	uint32_t id;
};

static struct qdev_service services[MAX_SERVICES];
static pthread_mutex_t services_lock = PTHREAD_MUTEX_INITIALIZER;

static int32_t
service_main(void *arg)
{
	struct qdev_service *service = arg;
	struct qdev_worker *worker;
	bool has_worked;
	uint64_t epoch;

	/* The last run may have been on another core: this pairs with its leaving the guard. */
	(void)qdev_acquire(&service->guard.epoch);
	epoch = qdev_guard_enter(&service->guard);
	worker = qdev_acquire(&service->worker);
	has_worked = worker != NULL && qdev_worker_poll(worker);
	qdev_guard_leave(&service->guard, epoch);
	return has_worked ? 0 : -EAGAIN;
}

static struct qdev_service *
find_service(void)
{
	for (unsigned int i = 0; i < MAX_SERVICES; i++) {
		struct qdev_service *service = &services[i];
		struct rte_service_spec spec = {
			.callback = service_main,
			.callback_userdata = service,
			.socket_id = SOCKET_ID_ANY,
		};

		if (service->is_taken)
			continue;
		snprintf(spec.name, sizeof(spec.name), QDEV_DRIVER_NAME "_worker%u", i);
		if (!service->is_registered)
			service->is_registered =
				rte_service_component_register(&spec, &service->id) == 0;
		return service->is_registered ? service : NULL;
	}
	return NULL;
}

int
qdev_service_attach(struct qdev_worker *worker)
{
	QDEV_LOCK_SCOPE(&services_lock);
	uint32_t lcores[RTE_MAX_LCORE];
	int nb_lcores = rte_service_lcore_list(lcores, RTE_DIM(lcores));
	struct qdev_service *service = find_service();
	uint32_t lcore;

	if (service == NULL || nb_lcores <= 0)
		return QDEV_FAIL(worker->qdev, ENOSPC, "DPDK has no room for another service");

	service->is_taken = true;
	worker->service = service;
	qdev_release(&service->worker, worker);
	lcore = lcores[(service - services) % nb_lcores];
	for (int i = 0; i < nb_lcores; i++)
		rte_service_map_lcore_set(service->id, lcores[i], lcores[i] == lcore);
	rte_service_component_runstate_set(service->id, 1);
	rte_service_runstate_set(service->id, 1);
	/* This fails only if the core runs already. */
	rte_service_lcore_start(lcore);
	return 0;
}

void
qdev_service_detach(struct qdev_worker *worker)
{
	QDEV_LOCK_SCOPE(&services_lock);
	struct qdev_service *service = worker->service;

	qdev_store(&service->worker, NULL);
	qdev_guard_fence();
	qdev_guard_wait(&service->guard);
	/* No service core is left once the table of services is freed. */
	if (rte_service_lcore_count() > 0)
		rte_service_component_runstate_set(service->id, 0);
	service->is_taken = false;
	worker->service = NULL;
}
