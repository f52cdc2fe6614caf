/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Distinct ops over several queue pairs and models, each pair with a thread that enqueues and one
 * that dequeues, while another thread changes everything else. The argument is the number of ops.
 */

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include <rte_cycles.h>

#include "fixture.h"

#define POOL (2 * NB_DESC)
#define MAX_BURST 100
#define MAX_SAMPLES 3

struct job {
	struct request request;
	float x[MAX_SAMPLES][4];
	float y[MAX_SAMPLES][3];
};

static struct stream {
	uint16_t qp_id;
	atomic_uint nb_received;
	uint64_t nb_wrong, nb_right, nb_failed;
	struct job jobs[POOL];
} streams[NB_QUEUES];

static uint32_t ops_per_stream = 50000;

static struct rte_ml_op *
prepare(struct stream *stream, uint32_t number)
{
	struct job *job = &stream->jobs[number % POOL];
	struct request *request = &job->request;

	request_init(request, number / 5 % 2, number * NB_QUEUES + stream->qp_id);
	request->op.user_u64 = number;
	request->op.nb_batches = number % 7 == 0 ? MAX_SAMPLES : 1;
	request->in = **SEG(job->x, sizeof(job->x));
	request->out = **SEG(job->y, sizeof(job->y));
	for (int s = 0; s < MAX_SAMPLES; s++) {
		memcpy(job->x[s], request->x, sizeof(request->x));
		job->x[s][3] += s;
		job->y[s][0] = UNTOUCHED;
	}
	return &request->op;
}

static void *
produce(void *arg)
{
	struct stream *stream = arg;
	struct rte_ml_op *ops[MAX_BURST];
	unsigned int seed = stream->qp_id;

	for (uint32_t sent = 0; sent < ops_per_stream;) {
		uint32_t room = RTE_MIN(stream->nb_received + POOL, ops_per_stream) - sent;
		uint32_t count = RTE_MIN(room, 1u + rand_r(&seed) % MAX_BURST), taken;

		for (uint32_t i = 0; i < count; i++)
			ops[i] = prepare(stream, sent + i);
		taken = rte_ml_enqueue_burst(DEV, stream->qp_id, ops, count);
		sent += taken;
		if (taken == 0)
			sched_yield();
	}
	return NULL;
}

static bool
is_expected_error(struct rte_ml_op *op)
{
	struct rte_ml_op_error error;

	if (op->status != RTE_ML_OP_STATUS_ERROR || rte_ml_op_error_get(DEV, op, &error) != 0)
		return false;
	return error.errcode == RTE_PMD_QDEV_ERROR_INJECTED ||
	       error.errcode == RTE_PMD_QDEV_ERROR_TIMEOUT ||
	       error.errcode == RTE_PMD_QDEV_ERROR_MODEL_STOPPED ||
	       error.errcode == RTE_PMD_QDEV_ERROR_BAD_MODEL;
}

static void
check(struct stream *stream, struct rte_ml_op *op, uint32_t number)
{
	struct job *job = &stream->jobs[number % POOL];
	bool is_in_order = op == &job->request.op && op->user_u64 == number;
	bool is_right = is_in_order && op->status == RTE_ML_OP_STATUS_SUCCESS;

	for (int s = 0; is_right && s < op->nb_batches; s++)
		is_right = is_affine_of(job->x[s], job->y[s], op->model_id + 1);
	if (is_right)
		stream->nb_right++;
	else if (is_in_order && is_expected_error(op))
		stream->nb_failed++;
	else
		stream->nb_wrong++;
}

static void *
consume(void *arg)
{
	struct stream *stream = arg;
	struct rte_ml_op *ops[MAX_BURST];

	for (uint32_t received = 0; received < ops_per_stream;) {
		uint16_t count = rte_ml_dequeue_burst(DEV, stream->qp_id, ops, MAX_BURST);

		for (uint16_t i = 0; i < count; i++)
			check(stream, ops[i], received++);
		stream->nb_received = received;
		if (count == 0)
			sched_yield();
	}
	return NULL;
}

static void
disturb(void)
{
	struct rte_pmd_qdev_faults faults = {
		.fail_every = 101, .fail_rate = 0.01, .timeout_rate = 0.001, .refuse_rate = 0.1};
	uint16_t id = random_below(2), is_on = random_below(3) != 0;

	switch (random_below(6)) {
	case 0:
		assert_ok(rte_ml_model_stop(DEV, id));
		assert_ok(rte_ml_model_start(DEV, id));
		break;
	case 1:
		assert_ok(rte_ml_model_stop(DEV, id));
		assert_ok(rte_ml_model_unload(DEV, id));
		assert_int_equal(model_add(id == 0 ? "affine.onnx" : "retrained.onnx"), id);
		break;
	case 2:
		assert_ok(rte_ml_dev_stop(DEV));
		assert_ok(rte_ml_dev_start(DEV));
		break;
	case 3:
		assert_ok(rte_pmd_qdev_hold(DEV, id));
		assert_true(rte_pmd_qdev_release(DEV, id, 5) >= 0);
		assert_ok(rte_pmd_qdev_resume(DEV, id));
		break;
	case 4:
		assert_ok(rte_pmd_qdev_faults_set(DEV, is_on ? &faults : &(typeof(faults)){0}));
		assert_ok(rte_pmd_qdev_timing_set(
			DEV,
			&(struct rte_pmd_qdev_timing){.jitter_us = is_on, .sample_ns = is_on}));
		break;
	default:
		dump_text();
		assert_ok(rte_ml_dev_xstats_reset(DEV, RTE_ML_DEV_XSTATS_MODEL, -1, NULL, 0));
	}
}

static void
each_op_returns_once_with_its_own_result(void **state)
{
	uint64_t nb_right = 0, nb_failed = 0, nb_changes = 0;
	pthread_t threads[NB_QUEUES][2];

	device_open(*state, "affine.onnx");
	model_add("retrained.onnx");
	memset(streams, 0, sizeof(streams));
	for (uint16_t i = 0; i < NB_QUEUES; i++) {
		streams[i].qp_id = i;
		assert_ok(pthread_create(&threads[i][0], NULL, produce, &streams[i]));
		assert_ok(pthread_create(&threads[i][1], NULL, consume, &streams[i]));
	}
	for (uint16_t i = 0; i < NB_QUEUES; i++) {
		for (; streams[i].nb_received < ops_per_stream; nb_changes++) {
			log_clear();
			disturb();
			rte_delay_us_sleep(300);
		}
		pthread_join(threads[i][0], NULL);
		pthread_join(threads[i][1], NULL);
		assert_int_equal(streams[i].nb_wrong, 0);
		nb_right += streams[i].nb_right;
		nb_failed += streams[i].nb_failed;
	}
	print_message("%" PRIu64 " results and %" PRIu64 " errors during %" PRIu64 " changes\n",
		      nb_right, nb_failed, nb_changes);
	assert_true(nb_right > 0);
	assert_int_equal(xstat("enqueued_count"), nb_right + nb_failed);
	assert_int_equal(xstat("dequeued_count"), nb_right + nb_failed);
	assert_int_equal(xstat("dequeue_err_count"), nb_failed);
}

int
main(int argc, char **argv)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST_WITH(each_op_returns_once_with_its_own_result, "fail_every=101"),
		DEVICE_TEST_WITH(each_op_returns_once_with_its_own_result,
				 "fail_every=101,workers=2"),
	};

	if (argc > 1)
		ops_per_stream = strtoul(argv[1], NULL, 10) / NB_QUEUES;
	return fixture_run(tests, RTE_DIM(tests), false);
}
