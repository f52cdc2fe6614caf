/* SPDX-License-Identifier: BSD-3-Clause */

/* profile=cn10k: each way in which it follows DPDK's ml/cnxk. */

#include <rte_malloc.h>

#include "fixture.h"

static void
cn10k_fails_what_the_board_would(void **state)
{
	static const uint64_t codes[] = {0, 0x82, 0x82, 0x82, 0x82, 0x62, 0x92, 0x82, 0};
	static alignas(128) float outside[4];
	struct request *requests = requests_create(RTE_DIM(codes));
	struct rte_ml_dev_info info;

	device_open(*state, "affine.onnx");
	assert_ok(rte_ml_dev_info_get(DEV, &info));
	assert_true(info.max_models == 16 && info.max_queue_pairs == 16 && info.max_desc == 1024);
	assert_true(info.max_segments == 1 && info.align_size == 128);

	requests[1].in.addr = RTE_PTR_ADD(requests[1].x, 4);
	requests[2].out.addr = RTE_PTR_ADD(requests[2].y, 64);
	requests[3].out.addr = outside;
	requests[4].in.next = &requests[0].in;
	requests[5].op.model_id = 3;
	requests[6].op.nb_batches = 0;
	requests[7].in_list = NULL;
	run(requests, RTE_DIM(codes));
	for (size_t i = 0; i < RTE_DIM(codes); i++)
		assert_int_equal(errcode_of(&requests[i].op), codes[i]);
	assert_true(xstat("errors_misaligned") == 2 && xstat("errors_not_dma") == 1);
	assert_result(&requests[8], 1);
}

static void
iova_addr_must_be_right(void **state __rte_unused)
{
	struct request *requests = requests_create(4);

	if (rte_malloc_virt2iova(requests) == RTE_BAD_IOVA)
		skip();
	device_open("profile=cn10k", "affine.onnx");
	requests[0].in.iova_addr = 0;
	requests[1].out.iova_addr += 128;
	requests[2].out.iova_addr = RTE_BAD_IOVA;
	run(requests, 4);
	for (int i = 0; i < 3; i++)
		assert_true(errcode_of(&requests[i].op) == 0x82 && requests[i].y[0] == UNTOUCHED);
	assert_int_equal(xstat("errors_bad_iova"), 3);
	assert_result(&requests[3], 1);
}

static void
the_advertised_limits_bind(void **state __rte_unused)
{
	struct request *requests = requests_create(2);

	device_open("profile=cn10k", "pair.onnx");
	assert_int_equal(model_info(0).max_batches, 1);
	requests[1].op.nb_batches = 2;
	run(requests, 2);
	assert_true(errcode_of(&requests[0].op) == 0 && errcode_of(&requests[1].op) == 0x92);
	assert_int_equal(try_load("many.onnx"), -ENOTSUP);
	assert_logged("max_io is 32");
}

static void
a_conversion_takes_one_sample(void **state __rte_unused)
{
	float from[8] = {1, 2, 3, 4, 5, 6, 7, 8};

	device_open("profile=cn10k", "affine.onnx");
	for (uint32_t length = 0; length <= sizeof(from); length += sizeof(from)) {
		float input[8] = {0}, output[8] = {0};

		assert_ok(rte_ml_io_quantize(DEV, 0, SEG(from, length), SEG(input, length)));
		assert_true(input[3] == 4 && input[4] == 0);
		assert_ok(rte_ml_io_dequantize(DEV, 0, SEG(from, length), SEG(output, length)));
		assert_true(output[2] == 3 && output[3] == 0);
	}
	/* The board's driver would write past this buffer. */
	assert_int_equal(rte_ml_io_quantize(DEV, 0, SEG(from, 16), SEG(from + 7, 4)), -EINVAL);
}

static void
the_largest_queue_holds_one_op_fewer(void **state __rte_unused)
{
	struct request *requests = requests_create(1024);

	device_probe("profile=cn10k");
	for (uint32_t nb_desc = 1022; nb_desc <= 1024; nb_desc++) {
		device_configure(nb_desc, NULL);
		assert_ok(rte_ml_dev_start(DEV));
		assert_int_equal(enqueue(0, requests, 512) + enqueue(0, requests + 512, 512),
				 nb_desc == 1022 ? 1022 : 1023);
		assert_ok(rte_ml_dev_stop(DEV));
	}
}

static void
fail_on_flush(int16_t dev_id __rte_unused, uint16_t qp_id, struct rte_ml_op *op __rte_unused)
{
	fail_msg("queue pair %u is flushed", qp_id);
}

static void
stop_calls_no_flush_callback(void **state __rte_unused)
{
	struct request *request = requests_create(1);

	device_probe("profile=cn10k");
	device_configure(1, fail_on_flush);
	model_add("affine.onnx");
	assert_ok(rte_ml_dev_start(DEV));
	assert_int_equal(enqueue(0, request, 1), 1);
	assert_ok(rte_ml_dev_stop(DEV));
	collect(0, request, 1);
}

static void
dequeued_count_leaves_out_failed_ops(void **state __rte_unused)
{
	struct rte_ml_dev_stats stats;

	device_open("profile=cn10k,fail_every=3", "affine.onnx");
	run(requests_create(9), 9);
	assert_ok(rte_ml_dev_stats_get(DEV, &stats));
	assert_true(stats.enqueued_count == 9 && stats.dequeued_count == 6 &&
		    stats.dequeue_err_count == 3);
}

static void
a_second_start_returns_one(void **state __rte_unused)
{
	device_open("profile=cn10k", "affine.onnx");
	assert_int_equal(rte_ml_model_start(DEV, 0), 1);
}

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST_WITH(cn10k_fails_what_the_board_would, "profile=cn10k"),
		DEVICE_TEST_WITH(cn10k_fails_what_the_board_would, "profile=cn10k,workers=1"),
		DEVICE_TEST(iova_addr_must_be_right),
		DEVICE_TEST(the_advertised_limits_bind),
		DEVICE_TEST(a_conversion_takes_one_sample),
		DEVICE_TEST(the_largest_queue_holds_one_op_fewer),
		DEVICE_TEST(stop_calls_no_flush_callback),
		DEVICE_TEST(dequeued_count_leaves_out_failed_ops),
		DEVICE_TEST(a_second_start_returns_one),
	};

	return fixture_run(tests, RTE_DIM(tests), false);
}
