/* SPDX-License-Identifier: BSD-3-Clause */

/* Timing, faults, holds and device memory. */

#include <math.h>

#include <rte_cycles.h>

#include "fixture.h"

#define COUNT 400

static uint16_t
dequeue_now(uint16_t qp_id)
{
	struct rte_ml_op *ops[NB_DESC];

	return rte_ml_dequeue_burst(DEV, qp_id, ops, NB_DESC);
}

static uint64_t
now_us(void)
{
	return rte_get_timer_cycles() / ((double)rte_get_timer_hz() / US_PER_S);
}

static void
an_op_is_never_early(void **state)
{
	struct request *requests = requests_create(8);
	uint64_t start;

	device_open(*state, "affine.onnx");
	start = now_us();
	run(requests, 8);
	assert_true(now_us() - start >= 1999);
	assert_result(&requests[7], 1);
	assert_in_range(xstat("affine-Avg-HW-Latency-ns"), 1999990, 2000010);
}

/* The simulated figures are exact, so this does not depend on how fast the machine is. */
static void
load_queues_up_behind_the_engines(void **state __rte_unused)
{
	struct request *requests = requests_create(8);

	device_open("", "affine.onnx");
	for (uint32_t engines = 1; engines <= 8; engines *= 2) {
		struct rte_pmd_qdev_timing timing = {1000, 0, 10000000, engines};
		uint64_t last_ns = 1000000 + 10000000 * (8 / engines), start = now_us();

		assert_ok(rte_pmd_qdev_timing_set(DEV, &timing));
		assert_ok(rte_ml_dev_xstats_reset(DEV, RTE_ML_DEV_XSTATS_MODEL, -1, NULL, 0));
		assert_int_equal(enqueue(0, requests, 4) + enqueue(1, requests + 4, 4), 8);
		collect(1, requests + 4, 4);
		assert_true(now_us() - start >= last_ns / 1000 - 1);
		collect(0, requests, 4);
		assert_in_range(xstat("affine-Max-HW-Latency-ns"), 10999990, 11000010);
	}
}

static void
engines_work_in_parallel(void **state __rte_unused)
{
	struct request *requests = requests_create(64);

	/* One engine would take longer than collect() waits. */
	device_open("sample_ns=500000000,hw_engines=64", "affine.onnx");
	run(requests, 64);
	assert_true(xstat("affine-P50-Op-Latency-ns") >= 499999990);
}

static void
jitter_spreads_evenly(void **state __rte_unused)
{
	device_open("latency_us=1000,jitter_us=1000,seed=5", "affine.onnx");
	run(requests_create(COUNT), COUNT);
	assert_in_range(xstat("affine-Min-HW-Latency-ns"), 999990, 1020000);
	assert_in_range(xstat("affine-Avg-HW-Latency-ns"), 1450000, 1550000);
	assert_in_range(xstat("affine-Max-HW-Latency-ns"), 1980000, 2000010);
}

static void
every_third_op_fails(void **state)
{
	struct request *requests = requests_create(COUNT);

	device_open(*state, "affine.onnx");
	for (uint32_t sent = 0, burst; sent < COUNT; sent += burst) {
		burst = 1 + random_below(RTE_MIN(COUNT - sent, 40u));
		run(requests + sent, burst);
	}
	for (int i = 0; i < COUNT; i++) {
		if (i % 3 != 2) {
			assert_result(&requests[i], 1);
			continue;
		}
		assert_int_equal(errcode_of(&requests[i].op), RTE_PMD_QDEV_ERROR_INJECTED);
		assert_true(requests[i].y[0] == UNTOUCHED);
	}
	assert_true(xstat("errors_injected") == COUNT / 3 && xstat("affine-Errors") == COUNT / 3);
}

/* One letter for each op: good, failed, timed out or corrupted. */
static void
record_fates(uint64_t seed, uint16_t burst, char fates[COUNT])
{
	struct rte_pmd_qdev_faults faults = {
		.seed = seed, .fail_rate = 0.25, .timeout_rate = 0.2, .corrupt_rate = 0.5};
	struct request *requests = requests_create(COUNT);

	assert_ok(rte_pmd_qdev_faults_set(DEV, &faults));
	for (int i = 0; i < COUNT; i += burst)
		run(requests + i, burst);
	for (int i = 0; i < COUNT; i++) {
		uint64_t code = errcode_of(&requests[i].op);

		if (code != 0)
			fates[i] = code == RTE_PMD_QDEV_ERROR_TIMEOUT ? 't' : 'f';
		else
			fates[i] = is_affine_of(requests[i].x, requests[i].y, 1) ? 'g' : 'c';
	}
}

static uint64_t
count_fates(const char fates[COUNT], char fate)
{
	uint64_t count = 0;

	for (int i = 0; i < COUNT; i++)
		count += fates[i] == fate;
	return count;
}

static void
faults_repeat_from_the_seed(void **state)
{
	char first[COUNT], again[COUNT];

	device_open(*state, "affine.onnx");
	record_fates(7, 100, first);
	assert_in_range(count_fates(first, 'f'), 75, 125);
	assert_in_range(count_fates(first, 't'), 40, 80);
	assert_in_range(count_fates(first, 'c'), 95, 145);
	assert_int_equal(xstat("errors_timeout"), count_fates(first, 't'));
	assert_int_equal(xstat("corrupted_count"), count_fates(first, 'c'));
	record_fates(7, 8, again);
	assert_memory_equal(first, again, COUNT);
	record_fates(8, 100, again);
	assert_memory_not_equal(first, again, COUNT);
}

static void
a_timeout_blocks_the_ops_behind_it(void **state __rte_unused)
{
	struct request *requests = requests_create(2);

	device_open("timeout_rate=1,timeout_us=4000000000", "affine.onnx");
	assert_int_equal(enqueue(0, requests, 1), 1);
	assert_ok(rte_pmd_qdev_faults_set(DEV, &(struct rte_pmd_qdev_faults){0}));
	assert_int_equal(enqueue(0, requests + 1, 1), 1);
	assert_int_equal(dequeue_now(0), 0);
	assert_ok(rte_ml_dev_stop(DEV));
	collect(0, requests, 2);
	assert_int_equal(errcode_of(&requests[0].op), RTE_PMD_QDEV_ERROR_TIMEOUT);
	assert_result(&requests[1], 1);
}

static void
refused_ops_can_be_sent_again(void **state __rte_unused)
{
	struct request *requests = requests_create(COUNT);
	uint64_t refused = 0;

	device_open("refuse_rate=0.5", "affine.onnx");
	for (uint32_t sent = 0; sent < COUNT;) {
		uint16_t offered = RTE_MIN(COUNT - sent, 16u);
		uint16_t taken = enqueue(0, requests + sent, offered);

		assert_true(taken == offered || requests[sent + taken].y[0] == UNTOUCHED);
		refused += offered - taken;
		sent += taken;
	}
	collect(0, requests, COUNT);
	assert_true(refused > 0 && xstat("enqueue_err_count") == refused);
	assert_int_equal(xstat("affine-Samples"), COUNT);
}

static void
the_next_load_and_start_fail(void **state __rte_unused)
{
	struct rte_ml_model_params file = model_file("affine.onnx");
	struct rte_pmd_qdev_faults faults;
	uint16_t id;

	device_probe("fail_loads=1,fail_starts=2");
	device_configure(1, NULL);
	assert_int_equal(rte_ml_model_load(DEV, &file, &id), -EIO);
	assert_ok(rte_ml_model_load(DEV, &file, &id));
	assert_int_equal(rte_ml_model_start(DEV, id), -EIO);
	assert_ok(rte_pmd_qdev_faults_get(DEV, &faults));
	assert_true(faults.fail_loads == 0 && faults.fail_starts == 1);
	assert_int_equal(rte_ml_model_start(DEV, id), -EIO);
	assert_ok(rte_ml_model_start(DEV, id));
}

static void
device_memory_runs_out(void **state __rte_unused)
{
	struct rte_ml_model_params file = model_file("mlp.tflite");
	uint16_t id;

	device_open("memory_kb=8", "mlp.tflite");
	assert_int_equal(xstat("memory_used_bytes"), file.size);
	assert_ok(rte_ml_model_load(DEV, &file, &id));
	assert_int_equal(rte_ml_model_start(DEV, id), -ENOMEM);
	assert_ok(rte_ml_model_stop(DEV, 0));
	assert_ok(rte_ml_model_start(DEV, id));
}

static void
held_ops_leave_one_by_one(void **state)
{
	struct request *requests = requests_create(5);

	device_open(*state, "affine.onnx");
	assert_int_equal(enqueue(0, requests, 2), 2);
	assert_int_equal(rte_pmd_qdev_release(DEV, 0, 1), -EINVAL);
	assert_ok(rte_pmd_qdev_hold(DEV, 0));
	assert_int_equal(enqueue(0, requests + 2, 2), 2);
	assert_contains(dump_text(), "queue pair 0: 4 of 512 descriptors in use, held");
	for (int i = 0; i < 4; i++) {
		assert_int_equal(dequeue_now(0), 0);
		assert_int_equal(rte_pmd_qdev_release(DEV, 0, i < 3 ? 1 : 10), 1);
		assert_int_equal(dequeue_now(0), 1);
		assert_result(&requests[i], 1);
	}
	assert_ok(rte_pmd_qdev_timing_set(DEV, &(struct rte_pmd_qdev_timing){0}));
	assert_int_equal(enqueue(0, requests + 4, 1), 1);
	assert_int_equal(dequeue_now(0), 0);
	assert_ok(rte_pmd_qdev_resume(DEV, 0));
	collect(0, requests + 4, 1);
}

static void
bad_settings_change_nothing(void **state __rte_unused)
{
	struct rte_pmd_qdev_timing timing = {.hw_engines = RTE_PMD_QDEV_MAX_HW_ENGINES + 1};
	struct rte_pmd_qdev_faults faults = {.corrupt_rate = NAN};

	assert_int_equal(rte_pmd_qdev_hold(DEV, 0), -ENODEV);
	device_open("latency_us=7,seed=9", "affine.onnx");
	assert_int_equal(rte_pmd_qdev_timing_get(-1, &timing), -ENODEV);
	assert_int_equal(rte_pmd_qdev_timing_set(DEV, &timing), -EINVAL);
	assert_int_equal(rte_pmd_qdev_faults_set(DEV, &faults), -EINVAL);
	assert_int_equal(rte_pmd_qdev_faults_set(DEV, NULL), -EINVAL);
	assert_int_equal(rte_pmd_qdev_hold(DEV, NB_QUEUES), -EINVAL);
	assert_int_equal(rte_pmd_qdev_release(DEV, NB_QUEUES, 1), -EINVAL);
	assert_ok(rte_pmd_qdev_timing_get(DEV, &timing));
	assert_ok(rte_pmd_qdev_faults_get(DEV, &faults));
	assert_true(timing.latency_us == 7 && faults.seed == 9 && faults.corrupt_rate == 0);
}

/* doc/simulator.rst shows the marked lines. */
static void
the_recipe_works(void **state __rte_unused)
{
	struct request *requests = requests_create(2);
	struct rte_ml_op *ops[] = {&requests[0].op, &requests[1].op}, *done[2];
	int16_t dev = DEV;

	device_open("workers=1,latency_us=200", "affine.onnx");
	/* recipe begins */
	rte_pmd_qdev_faults_set(dev, &(struct rte_pmd_qdev_faults){.fail_every = 2});
	rte_pmd_qdev_hold(dev, 0);
	assert_true(rte_ml_enqueue_burst(dev, 0, ops, 2) == 2);
	assert_true(rte_ml_dequeue_burst(dev, 0, done, 2) == 0);

	rte_pmd_qdev_release(dev, 0, 1);
	assert_true(rte_ml_dequeue_burst(dev, 0, done, 2) == 1);
	assert_true(done[0]->status == RTE_ML_OP_STATUS_SUCCESS);

	rte_pmd_qdev_release(dev, 0, 1);
	assert_true(rte_ml_dequeue_burst(dev, 0, done, 2) == 1);
	assert_true(done[0]->status == RTE_ML_OP_STATUS_ERROR);
	/* recipe ends */
}

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST_WITH(an_op_is_never_early, "latency_us=2000"),
		DEVICE_TEST_WITH(an_op_is_never_early, "latency_us=2000,workers=1"),
		DEVICE_TEST(load_queues_up_behind_the_engines),
		DEVICE_TEST(engines_work_in_parallel),
		DEVICE_TEST(jitter_spreads_evenly),
		DEVICE_TEST_WITH(every_third_op_fails, "fail_every=3"),
		DEVICE_TEST_WITH(every_third_op_fails, "fail_every=3,workers=2"),
		DEVICE_TEST_WITH(faults_repeat_from_the_seed, ""),
		DEVICE_TEST_WITH(faults_repeat_from_the_seed, "workers=2"),
		DEVICE_TEST(a_timeout_blocks_the_ops_behind_it),
		DEVICE_TEST(refused_ops_can_be_sent_again),
		DEVICE_TEST(the_next_load_and_start_fail),
		DEVICE_TEST(device_memory_runs_out),
		DEVICE_TEST_WITH(held_ops_leave_one_by_one, ""),
		DEVICE_TEST_WITH(held_ops_leave_one_by_one, "workers=2,latency_us=4000000000"),
		DEVICE_TEST(bad_settings_change_nothing),
		DEVICE_TEST(the_recipe_works),
	};

	return fixture_run(tests, RTE_DIM(tests), false);
}
