/* SPDX-License-Identifier: BSD-3-Clause */

/* Starts and ends the workers' threads or services, and places them on CPUs. */

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include <rte_cycles.h>
#include <rte_lcore.h>
#include <rte_pause.h>

#include "qdev.h"
#include "queues/launch.h"
#include "queues/service.h"

/*
 * An idle thread polls this long, and then sleeps for a growing share of its idle time. It never
 * yields: on a busy CPU that gives away whole time slices, while a sleeper gets the CPU back at
 * once.
 */
#define POLL_US 200
#define SLEEP_DIVISOR 16
#define MAX_SLEEP_US 1000

static void
back_off(uint64_t idle_cycles)
{
	uint64_t idle_us = idle_cycles / (rte_get_tsc_hz() / US_PER_S);

	if (idle_us < POLL_US)
		rte_pause();
	else
		rte_delay_us_sleep(RTE_MIN(idle_us / SLEEP_DIVISOR, (uint64_t)MAX_SLEEP_US));
}

static uint32_t
worker_main(void *arg)
{
	struct qdev_worker *worker = arg;
	uint64_t idle_since = 0;

	while (qdev_load(&worker->has_thread)) {
		if (qdev_worker_poll(worker))
			idle_since = 0;
		else if (idle_since == 0)
			idle_since = rte_rdtsc();
		else
			back_off(rte_rdtsc() - idle_since);
	}
	return 0;
}

/*
 * A control thread has the CPUs that no lcore uses. If there are none it shares the main lcore's,
 * where it would take turns with the application's polling while other lcores may be idle.
 */
static int
spread_thread(rte_thread_t thread)
{
	rte_cpuset_t cpus, lcore_cpus = rte_lcore_cpuset(rte_get_main_lcore());
	unsigned int lcore;
	int ret = rte_thread_get_affinity_by_id(thread, &cpus);

	if (ret != 0 || !CPU_EQUAL(&cpus, &lcore_cpus))
		return ret;
	RTE_LCORE_FOREACH_WORKER(lcore) {
		lcore_cpus = rte_lcore_cpuset(lcore);
		RTE_CPU_OR(&cpus, &cpus, &lcore_cpus);
	}
	return rte_thread_set_affinity_by_id(thread, &cpus);
}

static int
place_thread(struct qdev *qdev, uint32_t index)
{
	const struct qdev_cpu_list *list = &qdev->args.worker_cpus;
	rte_cpuset_t cpus;
	unsigned int cpu;

	if (list->count == 0)
		return -spread_thread(qdev->workers[index].thread);

	cpu = list->cpus[index % list->count];
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (rte_thread_set_affinity_by_id(qdev->workers[index].thread, &cpus) != 0)
		return QDEV_FAIL(qdev, EINVAL, "worker_cpus names CPU %u, which is not available",
				 cpu);
	return 0;
}

static int
start_thread(struct qdev *qdev, uint32_t index)
{
	struct qdev_worker *worker = &qdev->workers[index];
	char name[RTE_THREAD_NAME_SIZE];
	int ret;

	snprintf(name, sizeof(name), "qdev%u-w%u", (uint8_t)qdev->id, (uint8_t)index);
	qdev_store(&worker->has_thread, true);
	ret = abs(rte_thread_create_control(&worker->thread, name, worker_main, worker));
	if (ret != 0) {
		qdev_store(&worker->has_thread, false);
		return QDEV_FAIL(qdev, ret, "cannot start a worker thread: %s", strerror(ret));
	}
	return place_thread(qdev, index);
}

int
qdev_workers_launch(struct qdev *qdev)
{
	bool uses_services = qdev->args.worker_cpus.count == 0 && rte_service_lcore_count() > 0;

	for (uint32_t i = 0; i < qdev->args.workers; i++) {
		int ret = uses_services ? qdev_service_attach(&qdev->workers[i]) :
					  start_thread(qdev, i);

		if (ret != 0) {
			qdev_workers_halt(qdev);
			return ret;
		}
	}
	if (qdev->args.workers != 0)
		QDEV_LOG(INFO, qdev, "%u workers run on %s", qdev->args.workers,
			 uses_services ? "service cores" : "threads");
	return 0;
}

void
qdev_workers_halt(struct qdev *qdev)
{
	for (uint32_t i = 0; i < qdev->args.workers; i++) {
		struct qdev_worker *worker = &qdev->workers[i];

		if (worker->service != NULL)
			qdev_service_detach(worker);
		if (qdev_load(&worker->has_thread)) {
			qdev_store(&worker->has_thread, false);
			rte_thread_join(worker->thread, NULL);
		}
	}
}
