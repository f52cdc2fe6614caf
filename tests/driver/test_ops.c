/* SPDX-License-Identifier: BSD-3-Clause */

/* Ops through the queue pairs: batching, layouts, chains and every kind of bad op. */

#include <stdlib.h>

#include "fixture.h"

static void
int8_model_matches_tflite(void **state)
{
	struct rte_ml_model_params in = model_file("mlp.input.q.bin");
	struct rte_ml_model_params want = model_file("mlp.output.q.bin");
	char got[16];

	device_open(*state, "mlp.tflite");
	assert_ok(run_op(SEG(in.addr, in.size), SEG(got, sizeof(got)), 8));
	assert_memory_equal(got, want.addr, sizeof(got));
}

static void
interleaved_models_keep_their_order(void **state)
{
	static const uint16_t bursts[] = {1, 3, 64, 65, 300, NB_DESC};

	device_open(*state, "affine.onnx");
	model_add("retrained.onnx");
	for (size_t b = 0; b < RTE_DIM(bursts); b++) {
		struct request *requests = requests_create(bursts[b]);

		for (uint16_t i = 0; i < bursts[b]; i++)
			requests[i].op.model_id = random_below(2);
		run(requests, bursts[b]);
		for (uint16_t i = 0; i < bursts[b]; i++)
			assert_result(&requests[i], requests[i].op.model_id + 1);
	}
}

static void
a_burst_is_one_batch_for_each_model(void **state __rte_unused)
{
	struct request *requests = requests_create(32);
	float x[5][4] = {{0}}, y[5][3];

	device_open("", "affine.onnx");
	model_add("retrained.onnx");
	for (int i = 0; i < 32; i++)
		requests[i].op.model_id = i % 2;
	requests[4].op.nb_batches = 5;
	requests[4].in = **SEG(x, sizeof(x));
	requests[4].out = **SEG(y, sizeof(y));
	run(requests, 32);
	assert_true(xstat("affine-Batches") == 1 && xstat("affine-Samples") == 20);
	assert_true(xstat("retrained-Batches") == 1 && xstat("retrained-Samples") == 16);
}

static void
a_queue_holds_exactly_its_descriptors(void **state)
{
	static const uint16_t sizes[] = {1, 5, 8};
	struct request *requests = requests_create(9);

	device_probe(*state);
	for (size_t s = 0; s < RTE_DIM(sizes); s++) {
		device_configure(sizes[s], NULL);
		model_add("affine.onnx");
		assert_ok(rte_ml_dev_start(DEV));
		for (int lap = 0; lap < 5; lap++) {
			assert_int_equal(enqueue(0, requests, 9), sizes[s]);
			assert_int_equal(enqueue(0, requests + 8, 1), 0);
			collect(0, requests, sizes[s]);
			run(requests, 1);
		}
		assert_int_equal(requests[8].op.status, RTE_ML_OP_STATUS_NOT_PROCESSED);
		assert_int_equal(xstat("queue_full_count"), 10);
		assert_int_equal(enqueue(NB_QUEUES, requests, 1) + enqueue(UINT16_MAX, requests, 1),
				 0);
		assert_ok(rte_ml_dev_stop(DEV));
	}
}

/* Spoils a request in the nth way and returns the error that it must get, or 0 past the last. */
static enum rte_pmd_qdev_error
spoil(struct request *request, int way)
{
	static struct rte_ml_buff_seg endless = {.next = &endless};
	void **pointers[] = {
		(void **)&request->op.input,  (void **)&request->in_list,  &request->in.addr,
		(void **)&request->op.output, (void **)&request->out_list, &request->out.addr,
	};

	switch (way) {
	case 0 ... 5:
		memset(pointers[way], 0, sizeof(void *));
		return RTE_PMD_QDEV_ERROR_NULL_BUFFER;
	case 6 ... 7:
		request->op.model_id = way == 6 ? 2 : UINT16_MAX;
		return RTE_PMD_QDEV_ERROR_BAD_MODEL;
	case 8:
		request->op.model_id = 1;
		return RTE_PMD_QDEV_ERROR_MODEL_STOPPED;
	case 9:
		request->op.nb_batches = 0;
		return RTE_PMD_QDEV_ERROR_BAD_BATCHES;
	case 10:
		request->op.nb_batches = UINT16_MAX;
		return RTE_PMD_QDEV_ERROR_SHORT_INPUT;
	case 11:
		request->op = (struct rte_ml_op){.model_id = 1, .nb_batches = 1000};
		return RTE_PMD_QDEV_ERROR_MODEL_STOPPED;
	case 12:
		request->in.length--;
		return RTE_PMD_QDEV_ERROR_SHORT_INPUT;
	case 13:
		request->out.length--;
		return RTE_PMD_QDEV_ERROR_SHORT_OUTPUT;
	case 14:
		request->in_list = &endless;
		return RTE_PMD_QDEV_ERROR_SEGMENTS;
	default:
		return RTE_PMD_QDEV_ERROR_NONE;
	}
}

static void
a_bad_op_fails_alone(void **state)
{
	struct rte_ml_op_error error;
	struct rte_ml_dev_stats stats;
	struct request *requests;
	int way;

	device_open(*state, "affine.onnx");
	assert_ok(rte_ml_model_stop(DEV, model_add("retrained.onnx")));
	for (way = 0; requests = requests_create(3), spoil(&requests[way % 3], way) != 0; way++) {
		struct request *bad = &requests[way % 3], copy = *bad;

		run(requests, 3);
		request_init(&copy, 0, 0);
		assert_int_equal(errcode_of(&bad->op), spoil(&copy, way));
		assert_true(bad->y[0] == UNTOUCHED);
		assert_result(&requests[(way + 1) % 3], 1);
		assert_result(&requests[(way + 2) % 3], 1);
	}
	assert_ok(rte_ml_dev_stats_get(DEV, &stats));
	assert_true(stats.enqueued_count == 3u * way && stats.dequeued_count == 3u * way);
	assert_int_equal(stats.dequeue_err_count, way);
	assert_int_equal(xstat("errors_null_buffer"), 6);

	requests->out.length = 1;
	run(requests, 1);
	assert_ok(rte_ml_op_error_get(DEV, &requests->op, &error));
	assert_string_equal(error.message,
			    "the output buffer is too short (model_id 0, nb_batches 1)");
	requests->out.length = sizeof(requests->y);
	run(requests, 1);
	assert_result(requests, 1);
}

static void
a_bad_index_fails_only_its_op(void **state)
{
	struct request *requests = requests_create(70);

	device_open(*state, "gather.onnx");
	for (int32_t i = 0; i < 70; i++) {
		int32_t indices[2] = {i % 5, i % 9 == 0 ? 5 : 1};

		memcpy(requests[i].x, indices, sizeof(indices));
		requests[i].op.nb_batches = 2;
	}
	run(requests, 70);
	for (int i = 0; i < 70; i++) {
		assert_int_equal(errcode_of(&requests[i].op),
				 i % 9 == 0 ? RTE_PMD_QDEV_ERROR_INFERENCE : 0);
		assert_true(i % 9 == 0 ||
			    (requests[i].y[0] == i % 5 * 10 && requests[i].y[1] == 10));
	}
}

/* A sample of mixed.onnx, packed. */
struct __attribute__((packed)) mixed {
	int8_t a[3];
	float b[2];
};

#define MAX_SAMPLES 200

static uint32_t
random_segment_count(void)
{
	return random_below(3) == 0 ? 1 : 1 + random_below(64);
}

static void
packed_chains_give_every_sample(void **state)
{
	struct mixed in[MAX_SAMPLES], out[MAX_SAMPLES];
	struct chain inputs, outputs;

	device_open(*state, "mixed.onnx");
	for (int round = 0; round < 200; round++) {
		uint16_t count = 1 + random_below(round % 2 ? MAX_SAMPLES : 2);

		for (int s = 0; s < count; s++)
			in[s] = (struct mixed){{s, -s, round}, {s + round, -s}};
		memset(out, 0, sizeof(out));
		chain_cut(&inputs, in, count * sizeof(*in), random_segment_count());
		chain_cut(&outputs, out, count * sizeof(*out), random_segment_count());
		assert_ok(run_op(&inputs.first, &outputs.first, count));
		chain_join(&inputs, in);
		chain_join(&outputs, out);
		for (int s = 0; s < count; s++) {
			struct mixed want = {{s, -s, round}, {s + round + 1, 1 - s}};

			assert_memory_equal(&out[s], &want, sizeof(want));
		}
	}
}

static void
split_chains_give_every_sample(void **state)
{
	int8_t a[MAX_SAMPLES * 3], same[MAX_SAMPLES * 3] = {0};
	float b[MAX_SAMPLES * 2], next[MAX_SAMPLES * 2] = {0};
	void *data[] = {a, b, same, next};

	device_open(*state, "mixed.onnx");
	for (int round = 0; round < 200; round++) {
		uint16_t count = 1 + random_below(round % 2 ? MAX_SAMPLES : 2);
		struct rte_ml_buff_seg *lists[4];
		struct chain chains[4];

		for (int i = 0; i < count * 3; i++)
			b[i * 2 / 3] = a[i] = random_below(100);
		for (int i = 0; i < 4; i++) {
			chain_cut(&chains[i], data[i], count * (i % 2 ? 8 : 3),
				  round % 4 < 2 ? 1 : random_segment_count());
			lists[i] = chains[i].first;
		}
		assert_ok(run_op(lists, lists + 2, count));
		assert_int_equal(run_op(lists, lists + 2, count + 1),
				 RTE_PMD_QDEV_ERROR_SHORT_INPUT);
		for (int i = 0; i < 4; i++)
			chain_join(&chains[i], data[i]);
		assert_memory_equal(same, a, count * 3);
		for (int i = 0; i < count * 2; i++)
			assert_true(next[i] == b[i] + 1);
	}
}

/* Runs one op of three samples, whose input and output have this size and this many segments. */
static void
run_three_chained(float *x, float *y, uint32_t size, uint32_t nb_segments)
{
	struct chain input, output;

	chain_cut(&input, x, size, nb_segments);
	chain_cut(&output, y, size, nb_segments);
	assert_ok(run_op(&input.first, &output.first, 3));
	chain_join(&input, x);
	chain_join(&output, y);
}

static void
chains_of_large_samples_share_one_bounce_buffer(void **state __rte_unused)
{
	static float x[3 * 20000], y[RTE_DIM(x)];

	device_open("", "wide.onnx");
	for (size_t i = 0; i < RTE_DIM(x); i++)
		x[i] = i % 2 ? i : -1.0f;
	run_three_chained(x, y, sizeof(x), 20);
	for (size_t i = 0; i < RTE_DIM(x); i++)
		assert_true(y[i] == (i % 2 ? i : 0));
}

static void
hundreds_of_ports_may_straddle_segments(void **state)
{
	float x[3 * 200], y[RTE_DIM(x)] = {0};

	device_open(*state, "many.onnx");
	for (size_t i = 0; i < RTE_DIM(x); i++)
		x[i] = i;
	run_three_chained(x, y, sizeof(x), 64);
	for (size_t i = 0; i < RTE_DIM(x); i++)
		assert_true(y[i] == -x[i]);
}

static void
a_state_is_updated_in_place(void **state)
{
	struct request *requests = requests_create(100);
	struct {
		float state[2];
		struct rte_ml_buff_seg seg, *inputs[2], *outputs[2];
	} flows[100] = {0};

	device_open(*state, "stateful.onnx");
	for (int i = 0; i < 100; i++) {
		flows[i].seg = **SEG(flows[i].state, sizeof(flows[i].state));
		flows[i].inputs[0] = &requests[i].in;
		flows[i].inputs[1] = flows[i].outputs[0] = &flows[i].seg;
		flows[i].outputs[1] = &requests[i].out;
		requests[i].op.input = flows[i].inputs;
		requests[i].op.output = flows[i].outputs;
	}
	for (int packet = 1; packet <= 3; packet++) {
		run(requests, 100);
		for (int i = 0; i < 100; i++) {
			assert_true(flows[i].state[0] == packet * requests[i].x[0]);
			assert_true(requests[i].y[0] == (packet - 1) * requests[i].x[0]);
		}
	}
}

static void
the_largest_op_is_computed_whole(void **state)
{
	static float x[UINT16_MAX][4], y[UINT16_MAX][3];

	device_open(*state, "affine.onnx");
	memset(y, 0, sizeof(y));
	for (int s = 0; s < UINT16_MAX; s++)
		x[s][0] = s;
	assert_ok(run_op(SEG(x, sizeof(x)), SEG(y, sizeof(y)), UINT16_MAX));
	for (int s = 0; s < UINT16_MAX; s++)
		assert_true(is_affine_of(x[s], y[s], 1));
	assert_int_equal(xstat("affine-Samples"), UINT16_MAX);
}

static void
the_null_engine_writes_nothing(void **state __rte_unused)
{
	struct request *request = requests_create(1);

	device_open("engine=null", "determinant.onnx");
	run(request, 1);
	assert_true(errcode_of(&request->op) == 0 && request->y[0] == UNTOUCHED);
}

#define OP_TESTS(args) \
	DEVICE_TEST_WITH(interleaved_models_keep_their_order, args), \
		DEVICE_TEST_WITH(a_queue_holds_exactly_its_descriptors, args), \
		DEVICE_TEST_WITH(a_bad_op_fails_alone, args), \
		DEVICE_TEST_WITH(a_bad_index_fails_only_its_op, args), \
		DEVICE_TEST_WITH(packed_chains_give_every_sample, args), \
		DEVICE_TEST_WITH(split_chains_give_every_sample, "layout=split," args), \
		DEVICE_TEST_WITH(hundreds_of_ports_may_straddle_segments, args), \
		DEVICE_TEST_WITH(a_state_is_updated_in_place, "layout=split," args), \
		DEVICE_TEST_WITH(the_largest_op_is_computed_whole, args)

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST_WITH(int8_model_matches_tflite, ""),
		DEVICE_TEST_WITH(int8_model_matches_tflite, "workers=3"),
		DEVICE_TEST(a_burst_is_one_batch_for_each_model),
		DEVICE_TEST(chains_of_large_samples_share_one_bounce_buffer),
		DEVICE_TEST(the_null_engine_writes_nothing),
		OP_TESTS("engine=native"),
		OP_TESTS("precise=1"),
		OP_TESTS("latency_us=1"),
		OP_TESTS("workers=1"),
		OP_TESTS("workers=3"),
#ifdef QDEV_HAVE_ONNXRUNTIME
		OP_TESTS("engine=onnxruntime"),
#endif
	};

	return fixture_run(tests, RTE_DIM(tests), false);
}
