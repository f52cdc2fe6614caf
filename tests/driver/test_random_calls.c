/* SPDX-License-Identifier: BSD-3-Clause */

/* The whole API in a seeded random order, against a plain model of what each call must do. */

#include <rte_bus_vdev.h>

#include "fixture.h"

#define MAX_QUEUES 3
#define MAX_DESC 9
#define NB_CALLS 20000

/* Requests leave a queue pair in order, so a ring of them is enough. */
#define RING_SIZE (2 * MAX_DESC)

static struct expected {
	bool is_started, is_closed;
	uint16_t nb_queues, nb_models;
	uint64_t nb_enqueued, nb_dequeued;
	struct expected_queue {
		uint32_t nb_desc, head, tail;
		bool has_callback;
		int outcomes[RING_SIZE]; /* The gain, or minus the error. */
	} queues[MAX_QUEUES + 1];
	struct expected_model {
		int gain; /* 0 if not loaded. */
		bool is_started;
	} models[NB_MODELS + 1];
} expected;

static const char *arguments;
static struct request *requests;
static uint64_t nb_results;

static struct request *
request_at(uint16_t qp_id, uint32_t position)
{
	return &requests[qp_id * RING_SIZE + position % RING_SIZE];
}

static void
check_returned(int16_t dev_id __rte_unused, uint16_t qp_id, struct rte_ml_op *op)
{
	struct expected_queue *queue = &expected.queues[qp_id];
	int outcome = queue->outcomes[queue->tail % RING_SIZE];
	struct request *request = request_at(qp_id, queue->tail);

	assert_true(queue->tail++ < queue->head);
	assert_ptr_equal(op, &request->op);
	if (outcome > 0)
		assert_result(request, outcome);
	else
		assert_int_equal(errcode_of(op), -outcome);
	nb_results += outcome > 0;
}

/* Checks that a call has failed if it should, and returns whether it has succeeded. */
static bool
is_done(int ret, bool should_succeed)
{
	assert_true(should_succeed ? ret == 0 : ret < 0);
	return should_succeed;
}

static void
forget_configuration(void)
{
	memset(expected.queues, 0, sizeof(expected.queues));
	memset(expected.models, 0, sizeof(expected.models));
	expected.nb_queues = expected.nb_models = 0;
}

static void
assert_flushed(void)
{
	for (int i = 0; i < MAX_QUEUES; i++)
		assert_true(!expected.queues[i].has_callback ||
			    expected.queues[i].head == expected.queues[i].tail);
}

static void
call_replug(uint16_t qp_id __rte_unused, uint16_t model_id __rte_unused)
{
	assert_ok(rte_vdev_uninit(DEV_NAME));
	assert_flushed();
	memset(&expected, 0, sizeof(expected));
	device_probe(arguments);
}

static void
call_configure(uint16_t qp_id, uint16_t model_id)
{
	struct rte_ml_dev_config config = {.nb_models = model_id, .nb_queue_pairs = qp_id};

	if (!is_done(rte_ml_dev_configure(DEV, &config),
		     !expected.is_started && !expected.is_closed && model_id != 0 && qp_id != 0))
		return;
	memset(&expected, 0, sizeof(expected));
	expected.nb_queues = qp_id;
	expected.nb_models = model_id;
}

static void
call_close(uint16_t qp_id __rte_unused, uint16_t model_id __rte_unused)
{
	if (is_done(rte_ml_dev_close(DEV), !expected.is_started)) {
		forget_configuration();
		expected.is_closed = true;
	}
}

static void
call_queue_setup(uint16_t qp_id, uint16_t model_id __rte_unused)
{
	struct rte_ml_dev_qp_conf conf = {random_below(MAX_DESC + 1),
					  random_below(2) ? check_returned : NULL};

	if (is_done(rte_ml_dev_queue_pair_setup(DEV, qp_id, &conf, SOCKET_ID_ANY),
		    !expected.is_started && qp_id < expected.nb_queues && conf.nb_desc != 0))
		expected.queues[qp_id] =
			(struct expected_queue){.nb_desc = conf.nb_desc, .has_callback = conf.cb};
}

static void
call_start(uint16_t qp_id __rte_unused, uint16_t model_id __rte_unused)
{
	if (is_done(rte_ml_dev_start(DEV), !expected.is_started && expected.nb_queues != 0))
		expected.is_started = true;
}

static void
call_stop(uint16_t qp_id __rte_unused, uint16_t model_id __rte_unused)
{
	is_done(rte_ml_dev_stop(DEV), expected.is_started);
	expected.is_started = false;
	assert_flushed();
}

/* A gain of 0 gives a damaged file. */
static struct rte_ml_model_params
file_with_gain(int gain)
{
	struct rte_ml_model_params file = model_file(gain == 2 ? "retrained.onnx" : "affine.onnx");

	file.size /= gain == 0 ? 2 : 1;
	return file;
}

static void
call_load(uint16_t qp_id __rte_unused, uint16_t model_id)
{
	int gain = random_below(3);
	struct rte_ml_model_params file = file_with_gain(gain);
	uint16_t free_id = 0;

	while (expected.models[free_id].gain != 0)
		free_id++;
	if (is_done(rte_ml_model_load(DEV, &file, &model_id),
		    gain && free_id < expected.nb_models)) {
		assert_int_equal(model_id, free_id);
		expected.models[model_id].gain = gain;
	}
}

static void
call_update(uint16_t qp_id __rte_unused, uint16_t model_id)
{
	struct expected_model *model = &expected.models[model_id];
	int gain = random_below(3);
	struct rte_ml_model_params file = file_with_gain(gain);
	char buffer[1024];

	assert_ok(rte_pmd_qdev_params_pack(buffer, sizeof(buffer), file.addr, file.size));
	if (is_done(rte_ml_model_params_update(DEV, model_id, buffer),
		    gain != 0 && model->gain != 0 && !model->is_started))
		model->gain = gain;
}

static void
call_unload(uint16_t qp_id __rte_unused, uint16_t model_id)
{
	struct expected_model *model = &expected.models[model_id];

	if (is_done(rte_ml_model_unload(DEV, model_id), model->gain != 0 && !model->is_started))
		model->gain = 0;
}

static void
call_model_start_or_stop(uint16_t qp_id, uint16_t model_id)
{
	bool is_start = qp_id != 0;

	if (is_done((is_start ? rte_ml_model_start : rte_ml_model_stop)(DEV, model_id),
		    expected.models[model_id].gain != 0))
		expected.models[model_id].is_started = is_start;
}

static void
call_enqueue(uint16_t qp_id, uint16_t model_id)
{
	struct expected_queue *queue = &expected.queues[qp_id];
	uint32_t room = expected.is_started ? queue->nb_desc - (queue->head - queue->tail) : 0;
	uint32_t count = random_below(MAX_DESC + 1);
	struct rte_ml_op *ops[MAX_DESC];

	for (uint32_t i = 0; i < count; i++, model_id = random_below(NB_MODELS)) {
		const struct expected_model *model = &expected.models[model_id];
		struct request *request = request_at(qp_id, queue->head + i);

		request_init(request, model_id, random_below(1 << 30));
		ops[i] = &request->op;
		queue->outcomes[(queue->head + i) % RING_SIZE] =
			model->is_started ? model->gain : -RTE_PMD_QDEV_ERROR_MODEL_STOPPED;
		if (model->gain == 0)
			queue->outcomes[(queue->head + i) % RING_SIZE] =
				-RTE_PMD_QDEV_ERROR_BAD_MODEL;
	}
	assert_int_equal(rte_ml_enqueue_burst(DEV, qp_id, ops, count), RTE_MIN(count, room));
	queue->head += RTE_MIN(count, room);
	expected.nb_enqueued += RTE_MIN(count, room);
}

static void
call_dequeue(uint16_t qp_id, uint16_t model_id __rte_unused)
{
	struct rte_ml_op *ops[MAX_DESC];
	uint16_t count = rte_ml_dequeue_burst(DEV, qp_id, ops, random_below(MAX_DESC + 1));

	for (uint16_t i = 0; i < count; i++)
		check_returned(DEV, qp_id, ops[i]);
	expected.nb_dequeued += count;
}

static void
call_queries(uint16_t qp_id, uint16_t model_id)
{
	bool is_loaded = expected.models[model_id].gain != 0;
	struct rte_ml_model_info info;
	struct rte_ml_dev_stats stats;
	float x[4] = {0}, y[4];

	is_done(rte_ml_model_info_get(DEV, model_id, &info), is_loaded);
	is_done(rte_ml_io_quantize(DEV, model_id, SEG(x, 16), SEG(y, 16)), is_loaded);
	is_done(rte_ml_io_dequantize(DEV, model_id, SEG(x, 16), SEG(y, 16)), is_loaded);
	is_done(rte_ml_dev_xstats_reset(DEV, RTE_ML_DEV_XSTATS_MODEL, model_id, NULL, 0),
		is_loaded);
	is_done(rte_pmd_qdev_resume(DEV, qp_id), expected.queues[qp_id].nb_desc != 0);
	assert_int_equal(rte_ml_dev_queue_pair_count(DEV), expected.nb_queues);
	assert_true((strstr(dump_text(), "': closed") != NULL) == expected.is_closed);
	assert_ok(rte_ml_dev_stats_get(DEV, &stats));
	assert_int_equal(stats.enqueued_count, expected.nb_enqueued);
	assert_int_equal(stats.dequeued_count, expected.nb_dequeued);
	if (qp_id == 0) {
		rte_ml_dev_stats_reset(DEV);
		expected.nb_enqueued = expected.nb_dequeued = 0;
	}
}

static void
random_calls_match_the_model(void **state)
{
	static const struct {
		uint32_t weight;
		void (*call)(uint16_t qp_id, uint16_t model_id);
	} calls[] = {
		{2, call_replug},   {1, call_close},	 {10, call_configure},
		{15, call_start},   {8, call_stop},	 {80, call_queue_setup},
		{50, call_load},    {20, call_unload},	 {80, call_model_start_or_stop},
		{30, call_update},  {100, call_enqueue}, {100, call_dequeue},
		{10, call_queries},
	};
	uint32_t total = 0;

	arguments = *state;
	requests = requests_create((MAX_QUEUES + 1) * RING_SIZE);
	memset(&expected, 0, sizeof(expected));
	nb_results = 0;
	device_probe(arguments);
	for (size_t i = 0; i < RTE_DIM(calls); i++)
		total += calls[i].weight;
	for (int n = 0; n < NB_CALLS; n++) {
		uint32_t ticket = random_below(total), i;
		uint16_t qp_id = random_below(MAX_QUEUES + 1);

		for (i = 0; ticket >= calls[i].weight; i++)
			ticket -= calls[i].weight;
		log_clear();
		calls[i].call(qp_id, random_below(NB_MODELS + 1));
	}
	assert_true(nb_results > 100);
}

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST_WITH(random_calls_match_the_model, ""),
		DEVICE_TEST_WITH(random_calls_match_the_model, "jitter_us=20,layout=split"),
		DEVICE_TEST_WITH(random_calls_match_the_model, "workers=2"),
	};

	return fixture_run(tests, RTE_DIM(tests), false);
}
