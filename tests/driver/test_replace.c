/* SPDX-License-Identifier: BSD-3-Clause */

/* rte_pmd_qdev_model_replace(): what it refuses, and a thousand swaps under traffic. */

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include <rte_cycles.h>

#include "fixture.h"

#define NB_SWAPS 1000
#define BURST 16
#define MAX_SAMPLES 150 /* Several engine calls, and parts for several workers. */

static void
assert_gain(int gain)
{
	struct request *request = requests_create(1);

	run(request, 1);
	assert_result(request, gain);
}

static void
a_model_keeps_all_but_its_weights(void **state)
{
	struct rte_ml_model_info before;
	const char *site;

	device_open(*state, "noted.onnx");
	before = model_info(0);
	site = rte_pmd_qdev_model_metadata(DEV, 0, "site");
	assert_gain(1);
	assert_ok(try_replace("renoted.onnx"));
	assert_gain(2);
	assert_ptr_equal(model_info(0).input_info, before.input_info);
	assert_true(xstat("noted-Samples") == 2 && xstat("nb_models_loaded") == 1);
	assert_int_equal(xstat("memory_used_bytes"), model_file("renoted.onnx").size);
	assert_string_equal(rte_pmd_qdev_model_metadata(DEV, 0, "trained on"), "Friday");
	assert_non_null(site);
	assert_ptr_equal(rte_pmd_qdev_model_metadata(DEV, 0, "site"), site);

	assert_ok(rte_ml_model_stop(DEV, 0));
	assert_ok(try_replace("affine.onnx"));
	assert_contains(dump_text(), "'noted': stopped");
	assert_ok(rte_ml_model_start(DEV, 0));
	assert_gain(1);
}

static void
a_refusal_keeps_the_old_model(void **state __rte_unused)
{
	struct rte_ml_model_params file = model_file("retrained.onnx");

	assert_int_equal(try_replace("retrained.onnx"), -ENODEV);
	device_open("engine=native,memory_kb=1", "affine.onnx");
	assert_int_equal(rte_pmd_qdev_model_replace(DEV, 1, file.addr, file.size), -EINVAL);
	assert_int_equal(rte_pmd_qdev_model_replace(DEV, 0, NULL, file.size), -EINVAL);
	assert_int_equal(rte_pmd_qdev_model_replace(DEV, 0, file.addr, file.size / 2), -EINVAL);
	assert_int_equal(try_replace("determinant.onnx"), -ENOTSUP);
	assert_int_equal(try_replace("noted.onnx"), -ENOMEM);
	assert_logged("device memory");
	assert_int_equal(try_replace("reshaped.onnx"), -EINVAL);
	assert_logged("output 'y' changes its shape");
	assert_int_equal(try_replace("half.onnx"), -EINVAL);
	assert_logged("input 'x' changes its type");
	assert_int_equal(try_replace("mixed.onnx"), -EINVAL);
	assert_logged("2 inputs");
	assert_gain(1);
}

static void
names_matter_where_ports_can_be_mixed_up(void **state __rte_unused)
{
	struct rte_ml_model_params renamed = model_file("renamed.onnx");

	device_open("", "pair.onnx");
	assert_int_equal(try_replace("pair_swapped.onnx"), -EINVAL);
	assert_logged("input 0 changes its name");
	assert_ok(rte_pmd_qdev_model_replace(DEV, model_add("hostile.onnx"), renamed.addr,
					     renamed.size));
}

static void
other_classes_are_refused(void **state __rte_unused)
{
	device_open("", "classifier.onnx");
	assert_ok(try_replace("classifier.onnx"));
	assert_int_equal(try_replace("relabelled.onnx"), -EINVAL);
	assert_logged("other classes");
}

/* A LightGBM model of one split. The text is valid until the next call. */
static struct rte_ml_model_params
stump(const char *features)
{
	static char text[1024];

	return (struct rte_ml_model_params){
		text,
		snprintf(text, sizeof(text),
			 "tree\nversion=v4\nnum_class=1\nnum_tree_per_iteration=1\nlabel_index=0\n"
			 "max_feature_idx=1\nobjective=regression\nfeature_names=%s\n"
			 "feature_infos=[0:1] "
			 "[0:1]\n\nTree=0\nnum_leaves=2\nnum_cat=0\nsplit_feature=0\n"
			 "threshold=0.5\ndecision_type=2\nleft_child=-1\nright_child=-2\nleaf_"
			 "value=1 2\n"
			 "shrinkage=1\n\nend of trees\n",
			 features)};
}

static void
another_order_of_features_is_refused(void **state __rte_unused)
{
	struct rte_ml_model_params file = stump("bytes packets");
	uint16_t id;

	device_open("", "affine.onnx");
	assert_ok(rte_ml_model_load(DEV, &file, &id));
	assert_ok(rte_pmd_qdev_model_replace(DEV, id, file.addr, file.size));
	file = stump("packets bytes");
	assert_int_equal(rte_pmd_qdev_model_replace(DEV, id, file.addr, file.size), -EINVAL);
	assert_logged("other features");
}

static void
other_scales_are_refused(void **state __rte_unused)
{
	struct rte_ml_model_params file = model_file("mlp.tflite");
	static char copy[8192];

	device_open("engine=null", "mlp.tflite");
	for (int is_output = 0; is_output < 2; is_output++) {
		float scale =
			(is_output ? model_info(0).output_info : model_info(0).input_info)->scale;
		char *stored = memmem(memcpy(copy, file.addr, file.size), file.size, &scale,
				      sizeof(scale));

		assert_non_null(stored);
		stored[0] ^= 1;
		log_clear();
		assert_int_equal(rte_pmd_qdev_model_replace(DEV, 0, copy, file.size), -EINVAL);
		assert_logged("changes its scale");
		assert_logged("under another id");
	}
}

/* The traffic of one queue pair. After n swaps the model's gain is n % 2 + 1. */
static struct stream {
	uint16_t qp_id;
	atomic_ulong nb_bursts;
	uint64_t nb_spoilt, nb_by_gain[3];
	struct request requests[BURST];
	float x[BURST][MAX_SAMPLES][4], y[BURST][MAX_SAMPLES][3];
} streams[NB_QUEUES];

static atomic_uint nb_swaps_begun, nb_swaps_done;
static atomic_bool is_over;

/* The gain that all of an op's samples agree on, or 0. */
static int
gain_of(struct stream *stream, int index)
{
	const struct rte_ml_op *op = &stream->requests[index].op;
	int gain = is_affine_of(stream->x[index][0], stream->y[index][0], 1) ? 1 : 2;

	for (int s = 0; s < op->nb_batches; s++)
		if (!is_affine_of(stream->x[index][s], stream->y[index][s], gain))
			return 0;
	return op->status == RTE_ML_OP_STATUS_SUCCESS ? gain : 0;
}

static void
send_burst(struct stream *stream)
{
	unsigned int done_before = nb_swaps_done;
	struct rte_ml_op *ops[BURST];

	for (int i = 0; i < BURST; i++) {
		struct request *request = &stream->requests[i];

		request_init(request, 0, 0);
		request->op.nb_batches = i % 4 == 0 ? MAX_SAMPLES : 1;
		request->in = **SEG(stream->x[i], sizeof(stream->x[i]));
		request->out = **SEG(stream->y[i], sizeof(stream->y[i]));
		for (int s = 0; s < request->op.nb_batches; s++)
			stream->x[i][s][0] = 1 + s + stream->nb_bursts % 1000;
		ops[i] = &request->op;
	}
	stream->nb_spoilt += BURST - rte_ml_enqueue_burst(DEV, stream->qp_id, ops, BURST);
	for (uint16_t got = 0; stream->nb_spoilt == 0 && got < BURST;) {
		rte_delay_us_sleep(1);
		got += rte_ml_dequeue_burst(DEV, stream->qp_id, ops + got, BURST - got);
	}
	for (int i = 0; i < BURST; i++) {
		int gain = gain_of(stream, i);
		bool is_stale = nb_swaps_begun == done_before && gain != (int)done_before % 2 + 1;

		stream->nb_by_gain[gain]++;
		stream->nb_spoilt += gain == 0 || is_stale || ops[i] != &stream->requests[i].op;
	}
}

static void *
send_traffic(void *arg)
{
	for (struct stream *stream = arg; !is_over; stream->nb_bursts++)
		send_burst(stream);
	return NULL;
}

static void
a_thousand_swaps_spoil_no_op(void **state)
{
	pthread_t threads[NB_QUEUES];
	int nb_refused = 0;

	device_open(*state, "affine.onnx");
	memset(streams, 0, sizeof(streams));
	nb_swaps_begun = 0;
	nb_swaps_done = 0;
	is_over = false;
	for (uint16_t i = 0; i < NB_QUEUES; i++) {
		streams[i].qp_id = i;
		assert_ok(pthread_create(&threads[i], NULL, send_traffic, &streams[i]));
	}
	while (nb_swaps_done < NB_SWAPS) {
		/* The traffic must keep up, also where the threads share one CPU. */
		while (streams[0].nb_bursts + streams[1].nb_bursts < nb_swaps_done)
			rte_delay_us_sleep(10);
		nb_refused +=
			try_replace(++nb_swaps_begun % 2 ? "retrained.onnx" : "affine.onnx") != 0;
		nb_swaps_done++;
	}
	is_over = true;
	for (uint16_t i = 0; i < NB_QUEUES; i++)
		pthread_join(threads[i], NULL);

	print_message("%" PRIu64 " ops\n", xstat("dequeued_count"));
	assert_int_equal(nb_refused, 0);
	assert_int_equal(streams[0].nb_spoilt + streams[1].nb_spoilt, 0);
	for (int gain = 1; gain <= 2; gain++)
		assert_true(streams[0].nb_by_gain[gain] + streams[1].nb_by_gain[gain] > 0);
	assert_int_equal(xstat("enqueued_count"), xstat("dequeued_count"));
}

/* The last test, as the filter stays. The driver has used membarrier(2) until now. */
static void
a_late_seccomp_filter_changes_nothing(void **state)
{
	device_open(*state, "affine.onnx");
	refuse_membarrier();
	assert_ok(rte_ml_model_stop(DEV, 0));
	assert_logged("membarrier(2) is refused");
	assert_ok(device_teardown(NULL));
	a_thousand_swaps_spoil_no_op(state);
}

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST_WITH(a_model_keeps_all_but_its_weights, ""),
		DEVICE_TEST_WITH(a_model_keeps_all_but_its_weights, "workers=2,precise=1"),
#ifdef QDEV_HAVE_ONNXRUNTIME
		DEVICE_TEST_WITH(a_model_keeps_all_but_its_weights, "engine=onnxruntime"),
#endif
		DEVICE_TEST(a_refusal_keeps_the_old_model),
		DEVICE_TEST(names_matter_where_ports_can_be_mixed_up),
		DEVICE_TEST(other_classes_are_refused),
		DEVICE_TEST(another_order_of_features_is_refused),
		DEVICE_TEST(other_scales_are_refused),
		DEVICE_TEST_WITH(a_thousand_swaps_spoil_no_op, ""),
		DEVICE_TEST_WITH(a_thousand_swaps_spoil_no_op, "workers=2"),
		DEVICE_TEST_WITH(a_late_seccomp_filter_changes_nothing, "layer_stats=1"),
	};

	return fixture_run(tests, RTE_DIM(tests), false);
}
