/* SPDX-License-Identifier: BSD-3-Clause */

/* Weight updates, metadata, free dimensions, and the engines. */

#include <math.h>
#include <unistd.h>

#include <rte_bus_vdev.h>

#include "fixture.h"

static char update[128 * 1024];

static void
pack(struct rte_ml_model_params file)
{
	struct rte_ml_model_info info;

	assert_ok(rte_ml_model_info_get(DEV, 0, &info));
	assert_in_range(info.wb_size, 2 * file.size, sizeof(update));
	assert_ok(rte_pmd_qdev_params_pack(update, info.wb_size, file.addr, file.size));
}

static void
assert_gain(int gain)
{
	struct request *request = requests_create(1);

	assert_ok(rte_ml_model_start(DEV, 0));
	run(request, 1);
	assert_result(request, gain);
	assert_ok(rte_ml_model_stop(DEV, 0));
}

static void
an_update_replaces_the_weights(void **state)
{
	struct rte_ml_model_info before, after;

	device_open(*state, "affine.onnx");
	assert_ok(rte_ml_model_info_get(DEV, 0, &before));
	pack(model_file("retrained.onnx"));
	assert_int_equal(rte_ml_model_params_update(DEV, 0, update), -EBUSY);
	assert_gain(1);
	assert_ok(rte_ml_model_params_update(DEV, 0, update));
	memset(update, 0, sizeof(update));
	assert_gain(2);
	assert_ok(rte_ml_model_info_get(DEV, 0, &after));
	assert_true(after.input_info == before.input_info && after.wb_size == before.wb_size);
	assert_int_equal(before.output_info->shape[1], 3);
}

static void
a_buffer_from_the_first_release_opens(void **state __rte_unused)
{
	struct rte_ml_model_params stored = model_file("retrained.v1.qdwb");

	device_open("", "affine.onnx");
	assert_gain(1);
	assert_true(stored.size <= model_info(0).wb_size);
	assert_ok(rte_ml_model_params_update(DEV, 0, stored.addr));
	assert_gain(2);
}

static void
assert_update_refused(int code, const char *reason)
{
	log_clear();
	assert_int_equal(rte_ml_model_params_update(DEV, 0, update), code);
	assert_logged(reason);
	assert_gain(1);
}

static void
a_failed_update_keeps_the_weights(void **state __rte_unused)
{
	struct rte_ml_model_params file = model_file("retrained.onnx");

	device_open("", "affine.onnx");
	assert_gain(1);
	memcpy(update, file.addr, file.size);
	assert_update_refused(-EINVAL, "rte_pmd_qdev_params_pack");
	pack(file);
	update[4] = 2;
	assert_update_refused(-ENOTSUP, "version 2");
	pack(file);
	update[15] = 1;
	assert_update_refused(-EINVAL, "wb_size");
	pack((struct rte_ml_model_params){file.addr, file.size / 2});
	assert_update_refused(-EINVAL, "keeps its weights");
	pack(model_file("reshaped.onnx"));
	assert_update_refused(-EINVAL, "output 'y' changes its shape");
	pack(model_file("half.onnx"));
	assert_update_refused(-EINVAL, "input 'x' changes its type from float32 to float16");
	pack(model_file("mixed.onnx"));
	assert_update_refused(-EINVAL, "2 inputs");

	assert_int_equal(rte_pmd_qdev_params_pack(update, file.size + 15, file.addr, file.size),
			 -ENOSPC);
	assert_int_equal(rte_pmd_qdev_params_pack(update, 0, file.addr, file.size), -ENOSPC);
	assert_int_equal(rte_pmd_qdev_params_pack(NULL, 100, file.addr, 1), -EINVAL);
}

static void
an_update_brings_its_scales(void **state __rte_unused)
{
	struct rte_ml_model_params file = model_file("mlp.tflite");
	struct rte_ml_model_info info;
	float x[16] = {0}, scale;
	int8_t q[16];
	char *stored;

	device_open("engine=null", "mlp.tflite");
	assert_ok(rte_ml_model_stop(DEV, 0));
	assert_ok(rte_ml_model_info_get(DEV, 0, &info));
	pack(file);
	stored = memmem(update, sizeof(update), &info.input_info->scale, sizeof(scale));
	assert_non_null(stored);
	scale = 2 * info.input_info->scale;
	memcpy(stored, &scale, sizeof(scale));
	assert_ok(rte_ml_model_params_update(DEV, 0, update));

	assert_true(info.input_info->scale == scale);
	x[0] = 10 * scale;
	assert_ok(rte_ml_io_quantize(DEV, 0, SEG(x, sizeof(x)), SEG(q, sizeof(q))));
	assert_int_equal(q[0] - q[1], 10);
}

static void
a_classifier_gives_an_index_and_its_scores(void **state)
{
	float x[3][3] = {{1, 5, 2}, {7, 3, 4}, {0, 1, 9}};
	struct __attribute__((packed)) {
		int64_t label;
		float scores[3];
	} y[3];

	device_open(*state, "classifier.onnx");
	assert_ok(run_op(SEG(x, sizeof(x)), SEG(y, sizeof(y)), 3));
	assert_true(y[0].label == 1 && y[1].label == 0 && y[2].label == 2);
	for (int i = 0; i < 9; i++)
		assert_true(y[i / 3].scores[i % 3] == x[i / 3][i % 3]);
}

/* Any other order would give the classes of the metadata one another's scores. */
static void
classes_keep_the_order_of_the_file(void **state)
{
	static const struct {
		const char *file;
		int64_t labels[3];
	} models[] = {{"unsorted_names.onnx", {0, 1, 2}}, {"unsorted_numbers.onnx", {443, 22, 80}}};
	float x[3][3] = {{7, 3, 4}, {1, 5, 2}, {0, 1, 9}};
	struct __attribute__((packed)) {
		int64_t label;
		float scores[3];
	} y[3];

	for (size_t m = 0; m < RTE_DIM(models); m++) {
		device_open(*state, models[m].file);
		assert_ok(run_op(SEG(x, sizeof(x)), SEG(y, sizeof(y)), 3));
		for (int i = 0; i < 3; i++)
			assert_int_equal(y[i].label, models[m].labels[i]);
		for (int i = 0; i < 9; i++)
			assert_true(y[i / 3].scores[i % 3] == x[i / 3][i % 3]);
		assert_ok(device_teardown(NULL));
	}
}

static void
metadata_comes_from_the_file(void **state)
{
	unsigned int nb_keys = 0, nb_own = 0;
	const char *key;

	device_open(*state, "noted.onnx");
	assert_string_equal(rte_pmd_qdev_model_metadata(DEV, 0, "trained on"), "Monday");
	assert_contains(dump_text(), "metadata site: lab\n");
	while ((key = rte_pmd_qdev_model_metadata_key(DEV, 0, nb_keys++)) != NULL) {
		assert_non_null(rte_pmd_qdev_model_metadata(DEV, 0, key));
		nb_own += strcmp(key, "site") == 0 || strcmp(key, "trained on") == 0;
	}
	assert_int_equal(nb_own, 2);
	assert_null(rte_pmd_qdev_model_metadata(DEV, 0, "classes"));
	assert_null(rte_pmd_qdev_model_metadata(DEV, 0, NULL));
	assert_null(rte_pmd_qdev_model_metadata(DEV, 1, "site"));
	assert_null(rte_pmd_qdev_model_metadata(DEV + 1, 0, "site"));
	assert_null(rte_pmd_qdev_model_metadata_key(DEV, 1, 0));

	key = rte_pmd_qdev_model_metadata(DEV, model_add("classifier.onnx"), "classes");
	assert_non_null(key);
	assert_true(key[0] == '[' && strstr(key, "\"bad\"") != NULL &&
		    strstr(key, "\"odd\"") > strstr(key, "\"good\""));
}

static void
dim_fixes_free_dimensions(void **state)
{
	float x[6] = {1, -2, 3, -4, 5, 6}, y[6] = {0};
	const struct rte_ml_io_info *output;

	device_open(*state, "free.onnx");
	output = model_info(0).output_info;
	assert_true(output->nb_dims == 3 && output->shape[1] == 3 && output->shape[2] == 2);
	assert_ok(run_op(SEG(x, sizeof(x)), SEG(y, sizeof(y)), 1));
	for (int i = 0; i < 6 && strstr(*state, "null") == NULL; i++)
		assert_true(y[i] == fmaxf(x[i], 0));
	/* The names apply to whichever models have them. */
	assert_ok(try_load("affine.onnx"));
}

static void
float64_ports_are_offered_as_float32(void **state)
{
	float x[4] = {0.1f, -2, 3e38f, 4}, y[4];

	device_open(*state, "double.onnx");
	assert_true(model_info(0).input_info->type == RTE_ML_IO_TYPE_FP32 &&
		    model_info(0).output_info->size == sizeof(y));
	assert_ok(run_op(SEG(x, sizeof(x)), SEG(y, sizeof(y)), 1));
	assert_memory_equal(y, x, sizeof(x));
}

static void
a_free_dimension_needs_dim(void **state __rte_unused)
{
	device_open("dim=T:3", "affine.onnx");
	assert_int_equal(try_load("free.onnx"), -ENOTSUP);
	assert_logged("dim=");
}

/* The weights' file lies in the working folder, where ONNX Runtime would find it. */
static void
external_weights_are_refused(void **state)
{
	device_open(*state, "affine.onnx");
	assert_ok(chdir(MODELS_DIR));
	assert_int_equal(try_load("external.onnx"), -ENOTSUP);
	assert_logged("external file");
}

static void
auto_prefers_the_native_engine(void **state __rte_unused)
{
	device_open("", "affine.onnx");
	assert_logged("runs on engine native, as it supports the whole model");
	assert_contains(dump_text(), "engine native, as it supports the whole model");
}

static void
precise_never_falls_back(void **state __rte_unused)
{
	device_open("precise=1", "affine.onnx");
	assert_int_equal(try_load("determinant.onnx"), -ENOTSUP);
}

#ifdef QDEV_HAVE_ONNXRUNTIME
static void
onnxruntime_runs_the_rest(void **state __rte_unused)
{
	float x[2][4] = {{2, 0, 0, 3}, {0, 1, 4, 0}}, y[2];

	device_open("", "determinant.onnx");
	assert_logged("runs on engine onnxruntime, as the native engine cannot");
	assert_contains(dump_text(), "Det");
	assert_ok(run_op(SEG(x, sizeof(x)), SEG(y, sizeof(y)), 2));
	assert_true(y[0] == 6 && y[1] == -4);
}

static void
onnxruntime_results_ignore_the_burst(void **state __rte_unused)
{
	static float x[8][8192], together[8][2], alone[8][2];

	device_open("engine=onnxruntime", "sum.onnx");
	for (int i = 0; i < 8 * 8192; i++)
		x[i / 8192][i % 8192] = random_below(1 << 20) / 1000.0f;
	assert_ok(run_op(SEG(x, sizeof(x)), SEG(together, sizeof(together)), 8));
	for (int s = 0; s < 8; s++)
		assert_ok(run_op(SEG(x[s], sizeof(x[s])), SEG(alone[s], sizeof(alone[s])), 1));
	assert_memory_equal(together, alone, sizeof(alone));
}

static void
onnxruntime_keeps_ops_apart(void **state __rte_unused)
{
	static const float outliers[] = {1500, INFINITY};
	struct request *requests = requests_create(32);
	float alone[4], y[32][4];

	device_open("engine=onnxruntime", "dynamic.onnx");
	for (int i = 0; i < 32; i++) {
		memcpy(requests[i].x, (float[]){0.1f, 0.4f, 0.7f, 1}, sizeof(requests[i].x));
		requests[i].out = **SEG(y[i], sizeof(y[i]));
	}
	run(requests, 1);
	memcpy(alone, y[0], sizeof(alone));
	assert_float_equal(alone[1], 0.4, 1.0 / 255);
	for (size_t o = 0; o < RTE_DIM(outliers); o++) {
		requests[31].x[0] = outliers[o];
		run(requests, 32);
		for (int i = 0; i < 31; i++)
			assert_memory_equal(y[i], alone, sizeof(alone));
	}
}

static void
onnxruntime_finds_output_shapes(void **state)
{
	float x[2][3][4] = {{{2, 0, 0, 3}}, {{0}, {0}, {0, 1, 4, 0}}}, y[2][3];

	device_open("", *state);
	assert_true(model_info(0).output_info->nb_dims == 1 &&
		    model_info(0).output_info->shape[0] == 3);
	assert_ok(run_op(SEG(x, sizeof(x)), SEG(y, sizeof(y)), 2));
	assert_true(y[0][0] == 6 && y[0][1] == 0 && y[1][2] == -4);

	assert_int_equal(try_load("nonzero.onnx"), -ENOTSUP);
	assert_logged("depends on the input's values");
}

static void
onnxruntime_refuses_a_free_axis_that_is_no_batch(void **state __rte_unused)
{
	static const char *const files[] = {"time_softmax.onnx", "time_centred.onnx",
					    "time_pooled.onnx"};

	device_open("", "batch_dynamic.onnx");
	assert_ok(try_load("batch_loss.onnx"));
	for (size_t i = 0; i < RTE_DIM(files); i++) {
		assert_int_equal(try_load(files[i]), -ENOTSUP);
		assert_logged("is not a batch; set its length with the devarg dim=0:N");
	}
}

static void
onnxruntime_takes_a_fixed_time_axis(void **state __rte_unused)
{
	float x[2][3][4] = {{{2, 0, 0, 3}}, {{1, 0, 0, 2}}}, y[2][3];

	device_open("dim=0:2", "time_centred.onnx");
	assert_ok(run_op(SEG(x, sizeof(x)), SEG(y, sizeof(y)), 1));
	assert_true(y[0][0] == 2 && y[1][0] == -2);
}

static void
onnxruntime_refuses_tflite(void **state __rte_unused)
{
	device_open("engine=onnxruntime", "affine.onnx");
	assert_ok(rte_ml_dev_selftest(DEV));
	assert_int_equal(try_load("mlp.tflite"), -ENOTSUP);
	assert_logged("does not read TFLite");
}
#else
static void
a_refusal_points_to_onnxruntime(void **state __rte_unused)
{
	device_open("", "affine.onnx");
	assert_int_equal(try_load("determinant.onnx"), -ENOTSUP);
	assert_logged("a build with ONNX Runtime may run it");
}

static void
a_missing_onnxruntime_fails_the_probe(void **state __rte_unused)
{
	log_clear();
	assert_int_equal(rte_vdev_init(DEV_NAME, "engine=onnxruntime"), -EINVAL);
	assert_logged("not in this build");
}
#endif

#define ENGINE_TESTS(args) \
	DEVICE_TEST_WITH(metadata_comes_from_the_file, args), \
		DEVICE_TEST_WITH(dim_fixes_free_dimensions, "dim=T:9,dim=a:b:2,dim=T:3," args)

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST_WITH(an_update_replaces_the_weights, ""),
		DEVICE_TEST_WITH(an_update_replaces_the_weights, "workers=2,precise=1"),
		DEVICE_TEST(a_buffer_from_the_first_release_opens),
		DEVICE_TEST(a_failed_update_keeps_the_weights),
		DEVICE_TEST(an_update_brings_its_scales),
		DEVICE_TEST_WITH(a_classifier_gives_an_index_and_its_scores, "engine=native"),
		DEVICE_TEST_WITH(classes_keep_the_order_of_the_file, "engine=native"),
		ENGINE_TESTS("engine=native"),
		ENGINE_TESTS("engine=null"),
		DEVICE_TEST_WITH(float64_ports_are_offered_as_float32, "engine=native"),
		DEVICE_TEST(a_free_dimension_needs_dim),
		DEVICE_TEST_WITH(external_weights_are_refused, "engine=auto"),
		DEVICE_TEST(auto_prefers_the_native_engine),
		DEVICE_TEST(precise_never_falls_back),
#ifdef QDEV_HAVE_ONNXRUNTIME
		DEVICE_TEST_WITH(an_update_replaces_the_weights, "engine=onnxruntime"),
		DEVICE_TEST_WITH(a_classifier_gives_an_index_and_its_scores, "engine=onnxruntime"),
		DEVICE_TEST_WITH(classes_keep_the_order_of_the_file, "engine=onnxruntime"),
		DEVICE_TEST(onnxruntime_runs_the_rest),
		DEVICE_TEST(onnxruntime_results_ignore_the_burst),
		ENGINE_TESTS("engine=onnxruntime"),
		DEVICE_TEST_WITH(external_weights_are_refused, "engine=onnxruntime"),
		DEVICE_TEST_WITH(float64_ports_are_offered_as_float32, "engine=onnxruntime"),
		DEVICE_TEST(onnxruntime_keeps_ops_apart),
		DEVICE_TEST_WITH(onnxruntime_finds_output_shapes, "flat.onnx"),
		DEVICE_TEST_WITH(onnxruntime_finds_output_shapes, "shapeless.onnx"),
		DEVICE_TEST(onnxruntime_refuses_a_free_axis_that_is_no_batch),
		DEVICE_TEST(onnxruntime_takes_a_fixed_time_axis),
		DEVICE_TEST(onnxruntime_refuses_tflite),
#else
		DEVICE_TEST(a_refusal_points_to_onnxruntime),
		DEVICE_TEST(a_missing_onnxruntime_fails_the_probe),
#endif
	};

	return fixture_run(tests, RTE_DIM(tests), false);
}
