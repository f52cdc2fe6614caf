/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The driver as a guest in somebody's program: under a seccomp filter, on small stacks, on several
 * NUMA nodes, and beside threads that must not wait for it.
 */

#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>

#include "fixture.h"
#include "folder.h"
#include "odd_buffer.h"
#include "qnn.h"

#define PATIENCE_S 30
#define SEEDED_MODELS MODELS_DIR "/../../../models"

/* What doc/driver.rst promises. */
#define BURST_STACK_SIZE (64 * 1024)
#define CONTROL_STACK_SIZE (256 * 1024)

/* An armed gate stops the next thread that comes to it, until the test opens it. */
struct gate {
	atomic_bool is_armed, has_timed_out;
	sem_t reached, opened;
};

/* A call of mbind(2). */
struct placement {
	uintptr_t start, size;
	int node;
};

static struct gate load_gate, run_gate;
static struct placement placements[256];
static unsigned int nb_placements;
static bool records_placements;
static _Thread_local const void *last_scratch, *last_model;

static void
pass_gate(struct gate *gate)
{
	struct timespec deadline = {time(NULL) + PATIENCE_S, 0};

	if (!atomic_exchange(&gate->is_armed, false))
		return;
	sem_post(&gate->reached);
	gate->has_timed_out = sem_timedwait(&gate->opened, &deadline) != 0;
}

static void
arm_gate(struct gate *gate)
{
	sem_init(&gate->reached, 0, 0);
	sem_init(&gate->opened, 0, 0);
	gate->is_armed = true;
}

static long
record_placement(long start, long size, long mode, const unsigned long *nodes)
{
	assert_true(mode == MPOL_PREFERRED && nb_placements < RTE_DIM(placements));
	placements[nb_placements++] = (struct placement){start, size, __builtin_ctzl(*nodes)};
	return 0;
}

/* clang-format off */
WRAP(int, qnn_model_load, (const void *file, size_t size, const struct qnn_config *config,
			   struct qnn_model **model, struct qnn_error *error),
     (pass_gate(&load_gate), __real_qnn_model_load(file, size, config, model, error)))
WRAP(uint64_t, qnn_model_run, (const struct qnn_model *model, void *scratch, const struct qnn_batch *batch),
     (pass_gate(&run_gate), __real_qnn_model_run(last_model = model, (void *)(last_scratch = scratch), batch)))
WRAP(long, syscall, (long number, long a, long b, long c, void *d, long e, long f),
     number == SYS_mbind && records_placements ? record_placement(a, b, c, d) : __real_syscall(number, a, b, c, d, e, f))
/* clang-format on */

/* The first test: the filter is there before the process's first probe, and stays. */
static void
an_early_seccomp_filter_changes_nothing(void **state __rte_unused)
{
	struct request *request = requests_create(1);

	refuse_membarrier();
	device_open("workers=1", "affine.onnx");
	assert_logged("membarrier(2) is refused");
	run(request, 1);
	assert_result(request, 1);
	assert_ok(rte_ml_model_stop(DEV, 0));
	assert_ok(rte_ml_model_unload(DEV, 0));
}

static void
look_at_the_device(void)
{
	struct rte_pmd_qdev_timing timing;
	struct rte_ml_dev_stats stats;

	assert_ok(rte_ml_dev_stats_get(DEV, &stats));
	assert_int_equal(model_info(0).nb_inputs, 1);
	assert_int_equal(xstat("affine-Errors"), 0);
	assert_ok(rte_ml_dev_xstats_reset(DEV, RTE_ML_DEV_XSTATS_MODEL, 0, NULL, 0));
	assert_ok(rte_pmd_qdev_timing_get(DEV, &timing));
	assert_null(rte_pmd_qdev_model_metadata(DEV, 0, "classes"));
	assert_contains(dump_text(), "model 0 'affine'");
}

/* A control call on a thread of its own. */
struct call {
	int (*function)(const char *file);
	const char *file;
	int result;
	pthread_t thread;
};

static void *
make_call(void *arg)
{
	struct call *call = arg;

	call->result = call->function(call->file);
	return NULL;
}

static void
start_call(struct call *call, size_t stack_size)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	if (stack_size != 0)
		assert_ok(pthread_attr_setstacksize(
			&attributes, RTE_MAX(stack_size, (size_t)PTHREAD_STACK_MIN)));
	assert_ok(pthread_create(&call->thread, &attributes, make_call, call));
	pthread_attr_destroy(&attributes);
}

static int
finish_call(struct call *call, struct gate *gate)
{
	if (gate != NULL)
		sem_post(&gate->opened);
	pthread_join(call->thread, NULL);
	assert_false(gate != NULL && gate->has_timed_out);
	return call->result;
}

static void
nothing_waits_for_a_build(void **state __rte_unused)
{
	struct call calls[] = {{.function = try_load, "mlp.tflite"},
			       {.function = try_replace, "retrained.onnx"}};
	struct request *request = requests_create(1);

	device_open("", "affine.onnx");
	for (struct call *call = calls; call < calls + RTE_DIM(calls); call++) {
		arm_gate(&load_gate);
		start_call(call, 0);
		sem_wait(&load_gate.reached);
		look_at_the_device();
		run(request, 1);
		assert_result(request, 1);
		assert_ok(rte_ml_model_stop(DEV, model_add("gather.onnx")));
		assert_ok(rte_ml_model_unload(DEV, call == calls ? 1 : 2));
		assert_ok(finish_call(call, &load_gate));
	}
}

static void
a_model_may_go_during_the_build(void **state __rte_unused)
{
	struct call call = {.function = try_replace, "retrained.onnx"};

	device_open("", "affine.onnx");
	arm_gate(&load_gate);
	start_call(&call, 0);
	sem_wait(&load_gate.reached);
	assert_ok(rte_ml_model_stop(DEV, 0));
	assert_ok(rte_ml_model_unload(DEV, 0));
	assert_int_equal(model_add("reshaped.onnx"), 0);
	assert_int_equal(finish_call(&call, &load_gate), -EINVAL);
}

static int
stop_model(const char *file __rte_unused)
{
	return rte_ml_model_stop(DEV, 0);
}

static void
looking_does_not_wait_for_a_stop(void **state __rte_unused)
{
	struct request *request = requests_create(1);
	struct call call = {.function = stop_model};

	device_open("workers=1", "affine.onnx");
	arm_gate(&run_gate);
	assert_int_equal(enqueue(0, request, 1), 1);
	sem_wait(&run_gate.reached);
	/* The worker is stuck in an op of model 0, which is no concern of another model. */
	assert_ok(rte_ml_model_stop(DEV, model_add("wide.onnx")));
	assert_ok(rte_ml_model_unload(DEV, 1));

	start_call(&call, 0);
	while (xstat("nb_models_stopped") < 2)
		sched_yield();
	look_at_the_device();
	assert_int_equal(pthread_tryjoin_np(call.thread, NULL), EBUSY);
	assert_ok(finish_call(&call, &run_gate));
	collect(0, request, 1);
	assert_result(request, 1);
}

/* The node that the driver has last asked for, or -1. */
static int
node_of(const void *address)
{
	for (unsigned int i = nb_placements; i-- > 0;)
		if ((uintptr_t)address - placements[i].start < placements[i].size)
			return placements[i].node;
	return -1;
}

/* The device's node need not exist, but a queue pair's must, as its ring is in DPDK's heap. */
static void
memory_follows_the_sockets(void **state __rte_unused)
{
	struct rte_ml_dev_config config = {.socket_id = 5, .nb_models = 2, .nb_queue_pairs = 2};
	struct request *request = requests_create(1);
	struct rte_ml_dev_qp_conf conf = {.nb_desc = 1};
	int real = rte_socket_id_by_idx(0);

	records_placements = true;
	device_probe("");
	assert_ok(rte_ml_dev_configure(DEV, &config));
	model_add("affine.onnx");
	assert_ok(rte_ml_dev_queue_pair_setup(DEV, 0, &conf, SOCKET_ID_ANY));
	assert_ok(rte_ml_dev_queue_pair_setup(DEV, 1, &conf, real));
	assert_ok(rte_ml_dev_start(DEV));
	records_placements = false;
	for (uint16_t qp_id = 0; qp_id < 2; qp_id++) {
		assert_int_equal(enqueue(qp_id, request, 1), 1);
		collect(qp_id, request, 1);
		assert_int_equal(node_of(last_scratch), qp_id == 0 ? 5 : real);
	}
	assert_int_equal(node_of(qnn_model_signature(last_model)->inputs), 5);
}

static int
convert_and_run(const char *file __rte_unused)
{
	static float floats[1024], input[1024], output[1024];
	struct rte_ml_buff_seg rest = {.addr = input + 1, .length = sizeof(input) - sizeof(*input)};
	struct rte_ml_buff_seg first = {.addr = input, .length = sizeof(*input), .next = &rest},
			       *chain = &first;
	struct rte_ml_op op = {.nb_batches = 2,
			       .input = &chain,
			       .output = SEG(output, sizeof(output))},
			 *ops = &op;

	return rte_ml_io_quantize(DEV, 0, SEG(floats, sizeof(floats)), &chain) != 0 ||
	       rte_ml_enqueue_burst(DEV, 0, &ops, 1) != 1 ||
	       rte_ml_dequeue_burst(DEV, 0, &ops, 1) != 1 || op.status != RTE_ML_OP_STATUS_SUCCESS;
}

static void
the_stated_stacks_suffice(void **state)
{
	static const char *const files[] = {"mlp.tflite", "classifier.onnx", "many.onnx"};

	for (size_t i = 0; i < RTE_DIM(files); i++) {
		struct call load = {.function = try_replace, files[i]},
			    burst = {.function = convert_and_run};

		device_open(*state, files[i]);
		start_call(&load, CONTROL_STACK_SIZE);
		assert_ok(finish_call(&load, NULL));
		start_call(&burst, BURST_STACK_SIZE);
		assert_ok(finish_call(&burst, NULL));
		assert_ok(device_teardown(NULL));
	}
}

static int
load_folder(const char *folder)
{
	struct blob file;
	uint16_t id;
	int ret;

	if (!folder_read(folder, "model.*", &file))
		return -ENOENT;
	ret = rte_ml_model_load(DEV, &(struct rte_ml_model_params){file.bytes, file.size}, &id);
	odd_buffer_free(file.bytes);
	return ret ?: rte_ml_model_start(DEV, id);
}

/* Sends the folder's first sample alone and in a burst, since those may take different kernels. */
static int
run_folder(const char *folder)
{
	static const uint16_t counts[] = {1, 32};
	static struct rte_ml_op ops[32], *burst[32];
	struct blob input, output;
	int nb_failed = 0;

	if (!folder_read(folder, "input.q.bin", &input) ||
	    !folder_read(folder, "output.q.bin", &output))
		return -ENOENT;

	struct rte_ml_buff_seg **in = SEG(input.bytes, input.size);
	struct rte_ml_buff_seg **out = SEG(output.bytes, output.size);

	for (const uint16_t *count = counts; count < counts + RTE_DIM(counts); count++) {
		for (uint16_t i = 0; i < *count; i++) {
			ops[i] = (struct rte_ml_op){.nb_batches = 1, .input = in, .output = out};
			burst[i] = &ops[i];
		}
		rte_ml_enqueue_burst(DEV, 0, burst, *count);
		rte_ml_dequeue_burst(DEV, 0, burst, *count);
		for (uint16_t i = 0; i < *count; i++)
			nb_failed += ops[i].status != RTE_ML_OP_STATUS_SUCCESS;
	}
	odd_buffer_free(input.bytes);
	odd_buffer_free(output.bytes);
	return nb_failed;
}

/* The seeded models reach every reader and every family of kernels. */
static void
the_stated_stacks_suffice_for_real_models(void **state)
{
	const bool is_native = strcmp(*state, "engine=native") == 0;
	glob_t files;

	assert_ok(
		glob(is_native ? SEEDED_MODELS "/*/*/model.*" : SEEDED_MODELS "/sequence/*/*.onnx",
		     0, NULL, &files));
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *folder = dirname(files.gl_pathv[i]);
		struct call load = {.function = load_folder, folder},
			    burst = {.function = run_folder, folder};

		print_message("%s\n", folder);
		device_probe(*state);
		device_configure(NB_DESC, NULL);
		assert_ok(rte_ml_dev_start(DEV));
		start_call(&load, CONTROL_STACK_SIZE);
		assert_ok(finish_call(&load, NULL));
		start_call(&burst, is_native ? BURST_STACK_SIZE : CONTROL_STACK_SIZE);
		assert_ok(finish_call(&burst, NULL));
		assert_ok(device_teardown(NULL));
	}
	globfree(&files);
}

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST(an_early_seccomp_filter_changes_nothing),
		DEVICE_TEST(nothing_waits_for_a_build),
		DEVICE_TEST(a_model_may_go_during_the_build),
		DEVICE_TEST(looking_does_not_wait_for_a_stop),
		DEVICE_TEST(memory_follows_the_sockets),
		DEVICE_TEST_WITH(the_stated_stacks_suffice, ""),
		DEVICE_TEST_WITH(the_stated_stacks_suffice, "precise=1,fail_every=1000"),
		DEVICE_TEST_WITH(the_stated_stacks_suffice_for_real_models, "engine=native"),
#ifdef QDEV_HAVE_ONNXRUNTIME
		DEVICE_TEST_WITH(the_stated_stacks_suffice_for_real_models, "engine=onnxruntime"),
#endif
	};

	return fixture_run(tests, RTE_DIM(tests), false);
}
