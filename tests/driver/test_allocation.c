/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * What the driver allocates. It is linked in statically here, with every allocator that it and
 * lib/qnn call wrapped, so that each call can be counted or failed.
 */

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <jansson.h>
#include <rte_bus_vdev.h>
#include <rte_eal.h>
#include <rte_kvargs.h>
#include <rte_malloc.h>
#include <rte_mldev_pmd.h>
#include <rte_thread.h>

#include "fixture.h"

static unsigned long nb_allocations, nb_locks, failing_allocation;
static long nb_blocks;	 /* Of the C heap. */
static size_t nb_mapped; /* Bytes. */
static bool is_secondary;

static bool
should_fail(void)
{
	if (++nb_allocations != failing_allocation)
		return false;
	errno = ENOMEM;
	return true;
}

static void *
count_block(void *block)
{
	nb_blocks += block != NULL;
	return block;
}

/* clang-format off */
WRAP(void *, malloc, (size_t size), should_fail() ? NULL : count_block(__real_malloc(size)))
WRAP(void *, calloc, (size_t n, size_t size), should_fail() ? NULL : count_block(__real_calloc(n, size)))
WRAP(void *, aligned_alloc, (size_t align, size_t size),
     should_fail() ? NULL : count_block(__real_aligned_alloc(align, size)))
WRAP(void *, realloc, (void *old, size_t size),
     should_fail() ? NULL : (nb_blocks += old == NULL, __real_realloc(old, size)))
WRAP(void, free, (void *block), (nb_blocks -= block != NULL, __real_free(block)))
WRAP(void *, mmap64, (void *at, size_t size, int access, int flags, int fd, off_t offset),
     should_fail() ? MAP_FAILED : (nb_mapped += size, __real_mmap64(at, size, access, flags, fd, offset)))
WRAP(int, munmap, (void *at, size_t size), (nb_mapped -= size, __real_munmap(at, size)))
WRAP(int, pthread_rwlock_rdlock, (pthread_rwlock_t *lock), (nb_locks++, __real_pthread_rwlock_rdlock(lock)))
WRAP(void *, rte_zmalloc_socket, (const char *type, size_t size, unsigned int align, int socket),
     should_fail() ? NULL : __real_rte_zmalloc_socket(type, size, align, socket))
WRAP(void *, rte_calloc_socket, (const char *type, size_t n, size_t size, unsigned int align, int socket),
     should_fail() ? NULL : __real_rte_calloc_socket(type, n, size, align, socket))
WRAP(void *, rte_ml_dev_pmd_allocate, (const char *name, uint8_t socket),
     should_fail() ? NULL : __real_rte_ml_dev_pmd_allocate(name, socket))
WRAP(void *, rte_kvargs_parse, (const char *text, const char *const *keys),
     should_fail() ? NULL : __real_rte_kvargs_parse(text, keys))
WRAP(int, rte_thread_create_control, (rte_thread_t *id, const char *name, rte_thread_func body, void *arg),
     should_fail() ? -ENOMEM : __real_rte_thread_create_control(id, name, body, arg))
WRAP(int, pthread_mutex_lock, (pthread_mutex_t *lock), (nb_locks++, __real_pthread_mutex_lock(lock)))
WRAP(enum rte_proc_type_t, rte_eal_process_type, (void),
     is_secondary ? RTE_PROC_SECONDARY : __real_rte_eal_process_type())
/* clang-format on */

static size_t
dpdk_heap_used(void)
{
	struct rte_malloc_socket_stats stats;

	assert_ok(rte_malloc_get_socket_stats((int)rte_socket_id_by_idx(0), &stats));
	return stats.heap_allocsz_bytes;
}

/* Fails each of a step's allocations in turn, until it succeeds. Returns how many it makes. */
static unsigned long
fail_each_allocation(int (*step)(const void *arg), const void *arg)
{
	for (unsigned long n = 1;; n++) {
		size_t dpdk_used = dpdk_heap_used(), mapped = nb_mapped;
		long blocks = nb_blocks;
		int ret;

		log_clear();
		nb_allocations = 0;
		failing_allocation = n;
		ret = step(arg);
		failing_allocation = 0;
		if (nb_allocations < n) {
			assert_ok(ret);
			return n - 1;
		}
		if (ret != -ENOMEM)
			fail_msg("failing allocation %lu gives %d: %s", n, ret, log_text());
		assert_int_equal(nb_blocks, blocks);
		assert_int_equal(nb_mapped, mapped);
		assert_int_equal(dpdk_heap_used(), dpdk_used);
	}
}

static int
step_probe(const void *args)
{
	return rte_vdev_init(DEV_NAME, args);
}

static int
step_configure(const void *config)
{
	return rte_ml_dev_configure(DEV, config);
}

static int
step_queue_setup(const void *conf)
{
	return rte_ml_dev_queue_pair_setup(DEV, 0, conf, SOCKET_ID_ANY);
}

static int
step_start(const void *arg __rte_unused)
{
	return rte_ml_dev_start(DEV);
}

static int
step_selftest(const void *arg __rte_unused)
{
	return rte_ml_dev_selftest(DEV);
}

static int
step_load(const void *name)
{
	struct rte_ml_model_params file = model_file(name);
	uint16_t id;

	return rte_ml_model_load(DEV, &file, &id);
}

static int
step_update(const void *buffer)
{
	return rte_ml_model_params_update(DEV, 0, (void *)buffer);
}

static int
step_replace(const void *name)
{
	return try_replace(name);
}

static void
each_allocation_may_fail(void **state)
{
	static const char *const files[] = {"affine.onnx", "mlp.tflite", "classifier.onnx",
					    "gather.onnx", "mixed.onnx"};
	struct rte_ml_dev_config config = {.nb_models = RTE_DIM(files), .nb_queue_pairs = 2};
	struct rte_ml_model_params retrained = model_file("retrained.onnx");
	struct rte_ml_dev_qp_conf conf = {.nb_desc = 8};
	struct request *request = requests_create(1);
	char update[1024];

	assert_true(fail_each_allocation(step_probe, *state) >= 3);
	fail_each_allocation(step_configure, &config);
	/* The second time, a failure must leave the first queue pair in place. */
	assert_true(fail_each_allocation(step_queue_setup, &conf) >= 1);
	assert_true(fail_each_allocation(step_queue_setup, &conf) >= 1);
	fail_each_allocation(step_start, NULL);
	for (size_t i = 0; i < RTE_DIM(files); i++)
		assert_true(fail_each_allocation(step_load, files[i]) >= 5);
	assert_ok(rte_pmd_qdev_params_pack(update, sizeof(update), retrained.addr, retrained.size));
	assert_true(fail_each_allocation(step_update, update) >= 5);
	assert_true(fail_each_allocation(step_selftest, NULL) >= 5);

	assert_ok(rte_ml_model_start(DEV, 0));
	run(request, 1);
	assert_result(request, 2);

	assert_true(fail_each_allocation(step_replace, "noted.onnx") >= 5);
	run(request, 1);
	assert_result(request, 1);
}

static void
live_one_life(struct request *request, int round)
{
	device_open(round % 10 == 0 ? "workers=1" : "", "affine.onnx");
	model_add("mlp.tflite");
	request_init(request, 0, round);
	run(request, 1);
	assert_result(request, 1);
	assert_ok(rte_vdev_uninit(DEV_NAME));
}

static void
a_thousand_lives_leave_the_heaps_level(void **state __rte_unused)
{
	struct request *request = requests_create(1);
	size_t dpdk_used = dpdk_heap_used(), c_used;
	long blocks = nb_blocks;

	/* The C library's caches of freed blocks count as used, and take some rounds to fill. */
	for (int round = 0; round < 50; round++)
		live_one_life(request, round);
	c_used = mallinfo2().uordblks;
	for (int round = 0; round < 1000; round++)
		live_one_life(request, round);
	assert_int_equal(nb_blocks, blocks);
	assert_int_equal(nb_mapped, 0);
	assert_int_equal(dpdk_heap_used(), dpdk_used);
	/* The smallest block, lost in each round, would add 32,000 bytes. */
	assert_true(mallinfo2().uordblks < c_used + 16000);
}

static void
the_fast_path_takes_no_memory_and_no_lock(void **state)
{
	struct request *requests = requests_create(200);
	float floats[4 * 16] = {0}, out[4 * 3];
	struct chain input, output;

	device_open(*state, "affine.onnx");
	model_add("mlp.tflite");
	model_add("classifier.onnx");
	chain_cut(&input, floats, 4 * 16, 7);
	chain_cut(&output, floats, sizeof(out), 7);
	for (int i = 0; i < 200; i++) {
		requests[i].op.model_id = i % 4;
		requests[i].out.length = 20;
	}

	nb_allocations = nb_locks = 0;
	for (uint16_t burst = 1; burst <= 200; burst += 33) {
		assert_ok(rte_ml_io_quantize(DEV, 1, SEG(floats, sizeof(floats)), &input.first));
		assert_ok(rte_ml_io_dequantize(DEV, 0, &output.first, SEG(out, sizeof(out))));
		assert_ok(run_op(&input.first, &output.first, 4));
		run(requests, burst);
	}
	assert_true(nb_allocations == 0 && nb_locks == 0);
	for (int i = 0; i < 199; i++)
		assert_int_equal(errcode_of(&requests[i].op),
				 i % 4 == 3 ? RTE_PMD_QDEV_ERROR_BAD_MODEL : 0);
	chain_join(&input, floats);
	chain_join(&output, out);
}

/* Counts all that the driver takes, whether or not it has touched it. */
static void
models_share_the_scratch_of_a_queue_pair(void **state __rte_unused)
{
	struct rte_ml_dev_config config = {SOCKET_ID_ANY, .nb_models = 256, .nb_queue_pairs = 64};
	size_t heap = mallinfo2().uordblks;

	device_probe("");
	assert_ok(rte_ml_dev_configure(DEV, &config));
	for (int i = 0; i < config.nb_models; i++)
		assert_ok(try_load(i % 2 ? "mlp.tflite" : "affine.onnx"));
	print_message("%zu KiB mapped, %zu KiB of heap\n", nb_mapped >> 10,
		      (mallinfo2().uordblks - heap) >> 10);
	assert_true(nb_mapped + mallinfo2().uordblks - heap < (size_t)40 << 20);
}

static void
a_large_model_takes_its_scratch_with_it(void **state __rte_unused)
{
	struct request *request = requests_create(1);
	size_t mapped;

	device_open("", "affine.onnx");
	mapped = nb_mapped;
	assert_ok(try_load("wide.onnx"));
	assert_true(nb_mapped > mapped + NB_QUEUES * 20000 * sizeof(float));
	assert_ok(rte_ml_model_unload(DEV, 1));
	assert_int_equal(nb_mapped, mapped);
	run(request, 1);
	assert_result(request, 1);
}

static void
a_secondary_process_is_refused(void **state __rte_unused)
{
	int ret;

	log_clear();
	is_secondary = true;
	ret = rte_vdev_init(DEV_NAME, "");
	is_secondary = false;
	assert_int_equal(ret, -ENOTSUP);
	assert_logged("a secondary process cannot use this device");
}

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST_WITH(each_allocation_may_fail, "engine=native"),
		DEVICE_TEST_WITH(each_allocation_may_fail, "precise=1,workers=2"),
		DEVICE_TEST_WITH(each_allocation_may_fail, "engine=native,layer_stats=1"),
		DEVICE_TEST(a_thousand_lives_leave_the_heaps_level),
		DEVICE_TEST_WITH(the_fast_path_takes_no_memory_and_no_lock, ""),
		DEVICE_TEST_WITH(the_fast_path_takes_no_memory_and_no_lock, "precise=1"),
		DEVICE_TEST_WITH(the_fast_path_takes_no_memory_and_no_lock,
				 "workers=1,latency_us=1"),
		DEVICE_TEST_WITH(the_fast_path_takes_no_memory_and_no_lock, "layer_stats=1"),
		DEVICE_TEST(models_share_the_scratch_of_a_queue_pair),
		DEVICE_TEST(a_large_model_takes_its_scratch_with_it),
		DEVICE_TEST(a_secondary_process_is_refused),
	};

	/* Jansson is a shared library, so only this brings its calls to the wrappers. */
	json_set_alloc_funcs(malloc, free);
	return fixture_run(tests, RTE_DIM(tests), false);
}
