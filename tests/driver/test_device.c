/* SPDX-License-Identifier: BSD-3-Clause */

/* Probing, arguments, and the states of a device and its models. */

#include <rte_bus_vdev.h>

#include "fixture.h"

static void
wrong_arguments_say_what_is_allowed(void **state __rte_unused)
{
	static const char *const cases[][2] = {
		{"engine=gpu", "engine=gpu: allowed values are auto|native|onnxruntime|null"},
		{"engine=nativ", "allowed values are auto"},
		{"layout=packed|split", "allowed values are packed|split"},
		{"precise", "allowed values are 0|1"},
		{"workers=-1", "integers from 0 to 32"},
		{"workers=33", "integers from 0 to 32"},
		{"latency_us=10ms", "integers from 0 to 4294967295"},
		{"seed=18446744073709551616", "integers from 0 to 18446744073709551615"},
		{"fail_rate=1.5", "from 0 to 1"},
		{"fail_rate=nan", "from 0 to 1"},
		{"workers=1,worker_cpus=[3-1]", "as 3, 2-5 or [1,4-6]"},
		{"workers=1,worker_cpus=[0-32]", "up to 32 CPUs"},
		{"workers=1,worker_cpus=[0,", "up to 32 CPUs"},
		{"workers=1,worker_cpus=0-", "up to 32 CPUs"},
		{"worker_cpus=0", "only with workers"},
		{"engine=null,precise=1", "only with engine=auto|native"},
		{"simd_bits=100", "allowed values are auto|64|128|256|512"},
		{"dim=T", "NAME:N or AXIS:N"},
		{"dim=:4", "NAME:N or AXIS:N"},
		{"dim=T:0", "N from 1"},
		{"dim=0:1,dim=1:1,dim=2:1,dim=3:1,dim=4:1,dim=5:1,dim=6:1,dim=7:1,dim=8:1",
		 "up to 8"},
		{"workers=1=2", "key=value pairs"},
		{"wor\nker=1", "unknown argument 'wor?ker'; allowed are engine="},
	};

	for (size_t i = 0; i < RTE_DIM(cases); i++) {
		log_clear();
		assert_int_equal(rte_vdev_init(DEV_NAME, cases[i][0]), -EINVAL);
		assert_logged(cases[i][1]);
		assert_int_equal(rte_ml_dev_count(), 0);
	}
}

static void
arguments_reach_the_device(void **state __rte_unused)
{
	device_probe("layout=split,workers=2,worker_cpus=[0,2-3],seed=0x10,latency_us=010,"
		     "fail_rate=0.25,");
	assert_logged("kernels");
	assert_contains(dump_text(), "engine=auto,precise=0,layout=split,workers=2,"
				     "worker_cpus=[0,2,3],profile=none,memory_kb=0,latency_us=10,");
	assert_contains(dump_text(), "seed=16,fail_every=0,fail_rate=0.25,");
}

static void
advertised_limits_fit_and_hold(void **state)
{
	struct rte_ml_dev_config config;
	struct rte_ml_dev_qp_conf conf;
	struct rte_ml_dev_info info;

	device_probe(*state);
	assert_ok(rte_ml_dev_info_get(DEV, &info));
	assert_string_equal(info.driver_name, "ml_qdev");
	config = (struct rte_ml_dev_config){0, info.max_models + 1, info.max_queue_pairs};
	assert_int_equal(rte_ml_dev_configure(DEV, &config), -EINVAL);
	config.nb_models--;
	assert_ok(rte_ml_dev_configure(DEV, &config));
	assert_int_equal(rte_ml_dev_queue_pair_count(DEV), info.max_queue_pairs);

	conf = (struct rte_ml_dev_qp_conf){.nb_desc = info.max_desc + 1};
	assert_int_equal(rte_ml_dev_queue_pair_setup(DEV, 0, &conf, 0), -EINVAL);
	conf.nb_desc--;
	for (uint16_t i = 0; i < info.max_queue_pairs; i++)
		assert_ok(rte_ml_dev_queue_pair_setup(DEV, i, &conf, SOCKET_ID_ANY));
}

static void
model_info_describes_the_file(void **state __rte_unused)
{
	struct rte_ml_model_info info;
	const struct rte_ml_io_info *b;

	device_open("", "mixed.onnx");
	memset(&info, 0xff, sizeof(info));
	assert_ok(rte_ml_model_info_get(DEV, 0, &info));
	assert_string_equal(info.name, "mixed");
	assert_true(info.io_layout == RTE_ML_IO_LAYOUT_PACKED && info.min_batches == 1);
	assert_true(info.nb_inputs == 2 && info.nb_outputs == 2 && info.device_id == DEV);
	assert_true(info.input_info[0].type == RTE_ML_IO_TYPE_INT8 &&
		    info.input_info[0].scale == 1);
	b = &info.input_info[1];
	assert_string_equal(b->name, "b");
	assert_true(b->type == RTE_ML_IO_TYPE_FP32 && b->nb_elements == 2 && b->size == 8);
	assert_true(b->nb_dims == 2 && b->shape[0] == 1 && b->shape[1] == 2);

	assert_ok(rte_ml_model_info_get(DEV, model_add("mixed.onnx"), &info));
	assert_string_equal(info.name, "mixed_2");
}

static void
long_port_names_stay_whole(void **state __rte_unused)
{
	device_open("", "pair.onnx");
	for (int i = 0; i < 2; i++) {
		const char *name = model_info(0).input_info[i].name;

		assert_true(strlen(name) == 127 && name[126] == 'a' + i);
	}
}

static void
max_batches_suits_other_clients(void **state __rte_unused)
{
	static float x[27][20000], y[27][20000];

	device_open("", "wide.onnx");
	assert_int_equal(model_info(0).max_batches, (4 << 20) / (sizeof(*x) + sizeof(*y)));
	x[26][19999] = 3;
	assert_true(model_info(0).max_batches < 27 &&
		    run_op(SEG(x, sizeof(x)), SEG(y, sizeof(y)), 27) == 0);
	assert_true(y[26][19999] == 3);
	assert_int_equal(model_info(model_add("affine.onnx")).max_batches, UINT16_MAX);
	assert_int_equal(model_info(model_add("pair.onnx")).max_batches, 1);
	assert_int_equal(model_info(model_add("classifier.onnx")).max_batches, 1);

	assert_ok(rte_vdev_uninit(DEV_NAME));
	device_open("layout=split", "pair.onnx");
	assert_int_equal(model_info(0).max_batches, UINT16_MAX);
}

static void
assert_refused(struct rte_ml_model_params params, int code, const char *reason)
{
	uint16_t id;

	log_clear();
	assert_int_equal(rte_ml_model_load(DEV, &params, &id), code);
	assert_logged(reason);
}

static void
bad_models_leave_the_device_usable(void **state __rte_unused)
{
	struct rte_ml_model_params cut = model_file("mlp.tflite");
	struct request *request = requests_create(1);

	device_open("engine=native", "affine.onnx");
	cut.size /= 2;
	assert_refused(cut, -EINVAL, "cannot load the model");
	assert_refused((struct rte_ml_model_params){NULL, 1}, -EINVAL, "NULL or empty");
	assert_refused(model_file("determinant.onnx"), -ENOTSUP, "Det");
	assert_int_equal(model_add("mlp.tflite"), 1);
	run(request, 1);
	assert_result(request, 1);
}

static void
devices_are_independent(void **state __rte_unused)
{
	struct rte_ml_dev_config config = {.nb_models = 1, .nb_queue_pairs = 1};
	struct rte_ml_model_params params = model_file("retrained.onnx");
	struct request *requests = requests_create(2);
	struct rte_ml_op *op = &requests[1].op;
	uint16_t id;

	device_open("", "affine.onnx");
	assert_ok(rte_vdev_init("ml_qdev1", NULL));
	assert_ok(rte_ml_dev_configure(1, &config));
	assert_ok(rte_ml_dev_queue_pair_setup(1, 0, &(struct rte_ml_dev_qp_conf){.nb_desc = 1}, 0));
	assert_ok(rte_ml_model_load(1, &params, &id));
	assert_ok(rte_ml_model_start(1, id));
	assert_ok(rte_ml_dev_start(1));
	assert_int_equal(rte_ml_enqueue_burst(1, 0, &op, 1), 1);
	run(requests, 1);
	assert_int_equal(rte_ml_dequeue_burst(1, 0, &op, 1), 1);
	assert_ok(rte_vdev_uninit("ml_qdev1"));
	assert_result(&requests[0], 1);
	assert_result(&requests[1], 2);
}

static struct rte_ml_op *flushed[NB_DESC];
static uint16_t nb_flushed;

static void
record_flush(int16_t dev_id, uint16_t qp_id, struct rte_ml_op *op)
{
	struct rte_pmd_qdev_timing timing;
	struct rte_ml_op *other;

	assert_true(dev_id == DEV && qp_id == 1);
	assert_int_equal(rte_ml_dequeue_burst(DEV, qp_id, &other, 1), 0);
	assert_int_equal(rte_ml_enqueue_burst(DEV, qp_id, &op, 1), 0);
	assert_int_equal(rte_ml_dev_stop(DEV), -EBUSY);
	assert_ok(rte_pmd_qdev_timing_get(DEV, &timing));
	flushed[nb_flushed++] = op;
}

static struct request *
open_with_ops_in_flight(const char *args, rte_ml_dev_stop_flush_t flush)
{
	struct request *requests = requests_create(100);

	nb_flushed = 0;
	device_probe(args);
	device_configure(NB_DESC, flush);
	model_add("affine.onnx");
	assert_ok(rte_ml_dev_start(DEV));
	assert_int_equal(enqueue(1, requests, 100), 100);
	return requests;
}

static void
assert_all_flushed(const struct request *requests)
{
	assert_int_equal(nb_flushed, 100);
	for (int i = 0; i < 100; i++) {
		assert_ptr_equal(flushed[i], &requests[i].op);
		assert_result(&requests[i], 1);
	}
}

static void
stop_flushes_each_op_once(void **state)
{
	struct request *requests = open_with_ops_in_flight(*state, record_flush);

	assert_ok(rte_ml_dev_stop(DEV));
	assert_int_equal(rte_ml_dequeue_burst(DEV, 1, flushed, 1), 0);
	assert_ok(rte_ml_dev_start(DEV));
	assert_ok(rte_ml_dev_stop(DEV));
	assert_all_flushed(requests);
	assert_true(xstat("flushed_count") == 100 && xstat("dequeued_count") == 0);
}

static void
removal_flushes_a_running_device(void **state)
{
	struct request *requests = open_with_ops_in_flight(*state, record_flush);

	assert_ok(rte_vdev_uninit(DEV_NAME));
	assert_all_flushed(requests);
	assert_int_equal(enqueue(1, requests, 1), 0);
}

static void
stop_without_callback_keeps_the_ops(void **state)
{
	struct request *requests = open_with_ops_in_flight(*state, NULL);

	assert_ok(rte_ml_model_stop(DEV, 0));
	assert_ok(rte_ml_model_unload(DEV, 0));
	model_add("retrained.onnx");
	assert_ok(rte_ml_dev_stop(DEV));
	assert_int_equal(enqueue(1, requests, 1), 0);
	collect(1, requests, 100);
	for (int i = 0; i < 100; i++)
		assert_result(&requests[i], 1);
}

static void
selftest_passes_in_any_state(void **state)
{
	device_probe(*state);
	assert_ok(rte_ml_dev_selftest(DEV));
	device_configure(1, NULL);
	assert_ok(rte_ml_dev_start(DEV));
	assert_ok(rte_ml_dev_selftest(DEV));
	assert_int_equal(xstat("nb_models_loaded"), 0);
}

#define IN_FLIGHT_TESTS(args) \
	DEVICE_TEST_WITH(stop_flushes_each_op_once, args), \
		DEVICE_TEST_WITH(removal_flushes_a_running_device, args), \
		DEVICE_TEST_WITH(stop_without_callback_keeps_the_ops, args)

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST(wrong_arguments_say_what_is_allowed),
		DEVICE_TEST(arguments_reach_the_device),
		DEVICE_TEST_WITH(advertised_limits_fit_and_hold, ""),
		DEVICE_TEST_WITH(advertised_limits_fit_and_hold, "profile=cn10k"),
		DEVICE_TEST(model_info_describes_the_file),
		DEVICE_TEST(long_port_names_stay_whole),
		DEVICE_TEST(max_batches_suits_other_clients),
		DEVICE_TEST(bad_models_leave_the_device_usable),
		DEVICE_TEST(devices_are_independent),
		IN_FLIGHT_TESTS(""),
		IN_FLIGHT_TESTS("workers=2"),
		IN_FLIGHT_TESTS("latency_us=4000000000"),
		DEVICE_TEST_WITH(selftest_passes_in_any_state, ""),
		DEVICE_TEST_WITH(selftest_passes_in_any_state, "precise=1"),
		DEVICE_TEST_WITH(selftest_passes_in_any_state, "engine=null,fail_every=1"),
	};

	return fixture_run(tests, RTE_DIM(tests), false);
}
