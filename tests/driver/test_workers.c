/* SPDX-License-Identifier: BSD-3-Clause */

/* Where workers run, and how they share the work. */

#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include <rte_bus_vdev.h>
#include <rte_launch.h>
#include <rte_service.h>

#include "fixture.h"

#define SERVICE_LCORE 1

/* Counts the driver's threads, and gives the CPUs of the last. */
static int
count_threads(cpu_set_t *cpus)
{
	glob_t paths;
	int count = 0;

	assert_ok(glob("/proc/self/task/*/comm", 0, NULL, &paths));
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		FILE *file = fopen(paths.gl_pathv[i], "r");
		char name[32] = "";

		if (file == NULL)
			continue;
		if (fgets(name, sizeof(name), file) != NULL && strncmp(name, "qdev0-w", 7) == 0) {
			long tid = strtol(paths.gl_pathv[i] + strlen("/proc/self/task/"), NULL, 10);

			count += sched_getaffinity(tid, sizeof(*cpus), cpus) == 0;
		}
		fclose(file);
	}
	globfree(&paths);
	return count;
}

static void
threads_run_on_the_named_cpus(void **state __rte_unused)
{
	int cpu = sched_getcpu();
	cpu_set_t cpus;
	char args[64];

	snprintf(args, sizeof(args), "workers=2,worker_cpus=%d", cpu);
	device_open(args, "affine.onnx");
	assert_int_equal(count_threads(&cpus), 2);
	assert_true(CPU_COUNT(&cpus) == 1 && CPU_ISSET(cpu, &cpus));
}

static void
the_default_device_has_no_thread(void **state __rte_unused)
{
	cpu_set_t cpus;

	device_open("latency_us=5", "affine.onnx");
	assert_int_equal(count_threads(&cpus), 0);
}

static void
a_missing_cpu_fails_the_start(void **state __rte_unused)
{
	device_probe("workers=2,worker_cpus=1023");
	device_configure(1, NULL);
	assert_int_equal(rte_ml_dev_start(DEV), -EINVAL);
	assert_logged("CPU 1023");
	assert_ok(rte_ml_dev_close(DEV));
}

/* Opens a device whose workers are services that run only when the test steps them. */
static uint32_t
open_stepped(const char *args)
{
	uint32_t service;

	assert_ok(rte_service_lcore_add(SERVICE_LCORE));
	device_open(args, "affine.onnx");
	assert_logged("run on service cores");
	assert_ok(rte_service_get_by_name("ml_qdev_worker0", &service));
	/* A core refuses to stop while it is the only one of a running service. */
	for (uint32_t id = 0; id < rte_service_get_count(); id++)
		assert_ok(rte_service_runstate_set(id, 0));
	assert_ok(rte_service_lcore_stop(SERVICE_LCORE));
	rte_eal_wait_lcore(SERVICE_LCORE);
	assert_ok(rte_service_runstate_set(service, 1));
	return service;
}

static int
stepped_teardown(void **state)
{
	return device_teardown(state) || rte_service_lcore_del(SERVICE_LCORE);
}

static void
a_worker_serves_queue_pairs_in_turn(void **state __rte_unused)
{
	struct request *requests = requests_create(301);
	uint32_t service = open_stepped("workers=1");
	struct rte_ml_op *ops[300];

	assert_int_equal(enqueue(0, requests, 300) + enqueue(1, requests + 300, 1), 301);
	assert_true(requests[0].y[0] == UNTOUCHED && rte_ml_dequeue_burst(DEV, 0, ops, 1) == 0);
	assert_ok(rte_service_run_iter_on_app_lcore(service, 1));
	assert_int_equal(rte_ml_dequeue_burst(DEV, 0, ops, 300), 64);
	assert_int_equal(rte_ml_dequeue_burst(DEV, 1, ops, 300), 1);

	/* No core runs the service, and the stop still finishes the rest. */
	assert_ok(rte_ml_dev_stop(DEV));
	collect(0, requests + 64, 300 - 64);
	assert_result(&requests[299], 1);
}

static void
control_calls_wait_only_for_their_model(void **state __rte_unused)
{
	struct request *requests = requests_create(301);
	uint16_t id;

	open_stepped("workers=1");
	assert_int_equal(enqueue(0, requests, 300), 300);
	id = model_add("retrained.onnx");
	requests[300].op.model_id = id;
	assert_int_equal(enqueue(1, requests + 300, 1), 1);
	assert_ok(rte_ml_model_stop(DEV, id));
	assert_true(is_affine_of(requests[300].x, requests[300].y, 2));
	assert_ok(rte_ml_model_unload(DEV, id));
	model_add("wide.onnx");
	assert_int_equal(xstat("affine-Samples"), 0);

	assert_ok(rte_ml_model_stop(DEV, 0));
	collect(0, requests, 300);
	assert_result(&requests[299], 1);
}

static void
a_posted_op_meets_the_models_as_they_were(void **state __rte_unused)
{
	struct request *request = requests_create(1);
	uint32_t service = open_stepped("workers=1");

	request->op.model_id = 1;
	assert_int_equal(enqueue(0, request, 1), 1);
	assert_int_equal(model_add("retrained.onnx"), 1);
	assert_ok(rte_service_run_iter_on_app_lcore(service, 1));
	collect(0, request, 1);
	assert_int_equal(errcode_of(&request->op), RTE_PMD_QDEV_ERROR_BAD_MODEL);
}

static void
a_half_done_op_ends_on_the_old_model(void **state __rte_unused)
{
	struct request *request = requests_create(1);
	uint32_t service = open_stepped("workers=4");
	float x[8][4], y[8][3];

	for (int i = 0; i < 8 * 4; i++)
		x[i / 4][i % 4] = i;
	request->op.nb_batches = 8;
	request->in = **SEG(x, sizeof(x));
	request->out = **SEG(y, sizeof(y));
	assert_int_equal(enqueue(0, request, 1), 1);
	assert_ok(rte_service_run_iter_on_app_lcore(service, 1));
	assert_ok(try_replace("retrained.onnx"));
	collect(0, request, 1);
	for (int s = 0; s < 8; s++)
		assert_true(is_affine_of(x[s], y[s], 1));
}

static void
one_op_is_spread_over_the_workers(void **state __rte_unused)
{
	struct request *request = requests_create(1);
	uint32_t service = open_stepped("workers=4");
	float x[8][4] = {{0}}, y[8][3];
	struct rte_ml_op *op;

	request->op.nb_batches = 8;
	request->in = **SEG(x, sizeof(x));
	request->out = **SEG(y, sizeof(y));
	assert_int_equal(enqueue(0, request, 1), 1);
	for (int step = 1; step <= 4; step++) {
		assert_ok(rte_service_run_iter_on_app_lcore(service, 1));
		assert_int_equal(xstat("affine-Samples"), 2 * step);
		assert_int_equal(rte_ml_dequeue_burst(DEV, 0, &op, 1), step == 4);
	}
	assert_true(errcode_of(op) == 0 && is_affine_of(x[7], y[7], 1));
}

/* The last test: it leaves a running device on a service core to rte_eal_cleanup(). */
static void
service_cores_replace_threads(void **state __rte_unused)
{
	struct request *requests = requests_create(100);
	cpu_set_t cpus;

	assert_ok(rte_service_lcore_add(SERVICE_LCORE));
	device_open("workers=2", "affine.onnx");
	assert_int_equal(count_threads(&cpus), 0);
	for (int round = 0; round < 3; round++) {
		run(requests, 100);
		assert_result(&requests[99], 1);
		assert_ok(rte_ml_dev_stop(DEV));
		assert_ok(rte_ml_dev_start(DEV));
	}
}

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST(the_default_device_has_no_thread),
		cmocka_unit_test_teardown(a_worker_serves_queue_pairs_in_turn, stepped_teardown),
		cmocka_unit_test_teardown(one_op_is_spread_over_the_workers, stepped_teardown),
		cmocka_unit_test_teardown(control_calls_wait_only_for_their_model,
					  stepped_teardown),
		cmocka_unit_test_teardown(a_posted_op_meets_the_models_as_they_were,
					  stepped_teardown),
		cmocka_unit_test_teardown(a_half_done_op_ends_on_the_old_model, stepped_teardown),
		DEVICE_TEST(threads_run_on_the_named_cpus),
		DEVICE_TEST(a_missing_cpu_fails_the_start),
		cmocka_unit_test(service_cores_replace_threads),
	};

	return fixture_run(tests, RTE_DIM(tests), false);
}
