/* SPDX-License-Identifier: BSD-3-Clause */

/* The caller's floating-point state changes no result, and the engine leaves it as it was. */

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "engine.h"
#include "fp_state.h"

#define WIDTH 19
#define NB_SAMPLES 33

static const struct caller {
	int rounding;
	int raised;
	int traps;
	bool flushes;
} callers[] = {
	{.rounding = FE_TONEAREST},
	{.rounding = FE_TONEAREST, .raised = FE_INEXACT},
	{.rounding = FE_TONEAREST, .raised = FE_OVERFLOW | FE_INVALID},
	{.rounding = FE_TONEAREST, .traps = FE_ALL_EXCEPT},
	{.rounding = FE_TONEAREST, .flushes = true},
	{.rounding = FE_UPWARD},
	{.rounding = FE_DOWNWARD, .flushes = true},
	{.rounding = FE_TOWARDZERO, .raised = FE_INEXACT},
};

/* Returns the state that it has set. */
static simd_fp_state
become(const struct caller *caller)
{
	fesetenv(FE_DFL_ENV);
	simd_fp_enter(caller->flushes);
	fesetround(caller->rounding);
	feraiseexcept(caller->raised);
	feenableexcept(caller->traps);
	return simd_fp_read();
}

static void
assert_state_and_reset(simd_fp_state expected)
{
	const simd_fp_state found = simd_fp_read();

	fesetenv(FE_DFL_ENV);
	assert_int_equal(found, expected);
}

/* The action writes its results, which must be the same for all callers. */
static void
assert_same_for_all_callers(void (*action)(const void *, void *), const void *argument)
{
	char first[NB_SAMPLES * WIDTH * sizeof(float)] = {0}, results[sizeof(first)] = {0};

	for (size_t i = 0; i < QNN_DIM(callers); i++) {
		const simd_fp_state state = become(&callers[i]);

		action(argument, i == 0 ? first : results);
		assert_state_and_reset(state);
		if (i > 0)
			assert_memory_equal(results, first, sizeof(first));
	}
}

static float samples[NB_SAMPLES * WIDTH];

static void
run_engine(const void *engine, void *results)
{
	engine_run(engine, (const void *[]){samples}, results, NB_SAMPLES, QNN_MAX_BATCH);
}

/* The first sample is subnormal, and the second overflows and holds a NaN. */
static void
check_graph(struct qnn_node *output)
{
	static const float specials[] = {FLT_MAX, -FLT_MAX, 0, INFINITY, NAN};

	for (size_t i = 0; i < QNN_DIM(samples); i++)
		samples[i] = (float)random_between(-2, 2) * (i / WIDTH == 0 ? FLT_MIN / 4 : 1);
	memcpy(samples + WIDTH, specials, sizeof(specials));
	finish(output);
	FOREACH_ISA(isa) {
		struct engine engine;

		engine_init(&engine, isa);
		assert_same_for_all_callers(run_engine, &engine);
		engine_free(&engine);
	}
}

static void
test_float_layer(void **state)
{
	(void)state;
	struct qnn_node *x = input(SHAPE(1, WIDTH));

	x = ADD(DENSE, QNN_INPUTS(x, random_floats(SHAPE(WIDTH, WIDTH), -1, 1)));
	check_graph(qnn_build_unary(graph, QNN_UNARY_TANH, x));
}

static void
test_function_of_subnormals(void **state)
{
	(void)state;
	check_graph(qnn_build_unary(graph, QNN_UNARY_LOG, input(SHAPE(1, WIDTH))));
}

static void
test_quantization(void **state)
{
	(void)state;
	struct qnn_node *x = convert(input(SHAPE(1, WIDTH)), INT8, QUANT(0.013f, 3));

	x = ADD(BINARY, QNN_INPUTS(x, x), .binary = QNN_BINARY_ADD, .type = INT8,
		.quant = QUANT(0.031f, -5));
	check_graph(convert(x, FLOAT32, PLAIN));
}

struct file {
	char bytes[65536];
	size_t size;
	struct qnn_config config;
};

/* Does no arithmetic of its own, which would raise flags. */
static void
load_and_run(const void *argument, void *results)
{
	static _Alignas(QNN_ALIGN) char scratch[1 << 20];
	const void *input_row[QNN_MAX_BATCH];
	void *output_row[QNN_MAX_BATCH];
	const struct qnn_batch batch = {NB_SAMPLES, &input_row, &output_row};
	const struct file *file = argument;
	struct qnn_model *model;
	struct qnn_error error;

	assert_int_equal(qnn_model_load(file->bytes, file->size, &file->config, &model, &error), 0);
	assert_true(qnn_model_scratch_size(model) <= sizeof(scratch));
	for (size_t s = 0; s < NB_SAMPLES; s++) {
		batch.inputs[0][s] = samples + s * WIDTH;
		batch.outputs[0][s] = (float *)results + s * WIDTH;
	}
	assert_int_equal(qnn_model_run(model, scratch, &batch), 0);
	qnn_model_free(model);
}

static void
test_loading(void **state)
{
	static struct file file;
	FILE *stream = fopen(DEMO_MODEL, "rb");

	(void)state;
	assert_non_null(stream);
	file.size = fread(file.bytes, 1, sizeof(file.bytes), stream);
	fclose(stream);
	for (size_t i = 0; i < sizeof(samples); i++)
		((int8_t *)samples)[i] = random_int8();
	FOREACH_ISA(isa) {
		file.config.isa = isa;
		assert_same_for_all_callers(load_and_run, &file);
	}
	file.config = (struct qnn_config){.precise = true};
	assert_same_for_all_callers(load_and_run, &file);
}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_float_layer),
		GRAPH_TEST(test_function_of_subnormals),
		GRAPH_TEST(test_quantization),
		GRAPH_TEST(test_loading),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
