/* SPDX-License-Identifier: BSD-3-Clause */

/* What the planner decides: the steps that views spare, running in place, and subnormals. */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "engine.h"
#include "plan/plan.h"

static const struct qnn_config describing = {.describes_steps = true};

/* The algorithms of the graph's plan, in order. */
static const char *
steps(void)
{
	static char text[1024];
	struct engine engine;
	uint32_t count;
	size_t length = 0;

	graph->config = &describing;
	engine_init(&engine, simd_isa_best(512));

	const struct qnn_step_info *infos = qnn_plan_steps(engine.plan, &count);

	for (uint32_t i = 0; i < count; i++)
		length += snprintf(text + length, sizeof(text) - length, "%s%s", i > 0 ? ", " : "",
				   infos[i].algorithm);
	engine_free(&engine);
	return text;
}

static uint32_t
count_steps(void)
{
	uint32_t count = 1;

	for (const char *at = steps(); *at != '\0'; at++)
		count += *at == ',';
	return count;
}

static void
test_views_take_no_step(void **state)
{
	struct qnn_node *x;

	(void)state;
	begin(QNN_FORMAT_ONNX);
	finish(qnn_build_slice(graph, input(SHAPE(4, 32)), 0, 1, 2));
	assert_string_equal(steps(), "copy in, copy out");

	begin(QNN_FORMAT_ONNX);
	finish(ADD(CONCAT, QNN_INPUTS(input(SHAPE(1, 1)), input(SHAPE(1, 3))), .axis = 1));
	assert_string_equal(steps(), "copy in, copy in, copy out");

	/* Between the two copies there is only the sum of two halves, with their rows swapped. */
	begin(QNN_FORMAT_ONNX);
	x = input(SHAPE(3, 3, 64));
	finish(BINARY(ADD, qnn_build_slice(graph, x, 2, 0, 32),
		      TRANSPOSE(qnn_build_slice(graph, x, 2, 32, 32), 1, 0, 2)));
	assert_int_equal(count_steps(), 3);
}

/* A lone sample runs in the caller's buffers, unless its output overlaps its input. */
static void
test_output_over_input(void **state)
{
	enum {
		SIDE = 24,
		AREA = SIDE * SIDE
	};
	static const size_t output_starts[] = {0, 1, AREA - 1, AREA};

	(void)state;
	begin(QNN_FORMAT_ONNX);
	finish(TRANSPOSE(input(SHAPE(SIDE, SIDE)), 1, 0));
	for (size_t i = 0; i < QNN_DIM(output_starts); i++) {
		float memory[2 * AREA], *output = memory + output_starts[i];
		struct engine engine;

		for (size_t at = 0; at < AREA; at++)
			memory[at] = (float)at;
		engine_init(&engine, simd_isa_best(512));
		engine_run(&engine, (const void *[]){memory}, output, 1, 1);
		for (size_t at = 0; at < AREA; at++)
			assert_int_equal(output[at], at % SIDE * SIDE + at / SIDE);
		engine_free(&engine);
	}
}

/* The logarithm of a subnormal, alone, beside a layer that it does not depend on, and after one. */
static void
test_subnormals_reach_a_logarithm(void **state)
{
	static const float inputs[] = {0x1p-130f, 1};

	(void)state;
	for (int variant = 0; variant < 3; variant++) {
		begin(QNN_FORMAT_ONNX);

		struct qnn_node *x = input(SHAPE(2));
		struct qnn_node *layer =
			ADD(DENSE, QNN_INPUTS(x, FLOATS(SHAPE(2, 2), 0.5f, 0, 0, 1)));
		struct qnn_node *half =
			variant == 2 ? layer : BINARY(MUL, x, qnn_build_scalar(graph, 0.5f));

		finish(ADD(CONCAT, QNN_INPUTS(qnn_build_unary(graph, QNN_UNARY_LOG, half),
					      variant == 1 ? layer : x)));
		FOREACH_ISA(isa) {
			struct engine engine;
			float output[4];

			engine_init(&engine, isa);
			engine_run(&engine, (const void *[]){inputs}, output, 1, 1);
			assert_true(fabs(output[0] - -131 * M_LN2) < 1e-4);
			engine_free(&engine);
		}
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_views_take_no_step),
		GRAPH_TEST(test_output_over_input),
		GRAPH_TEST(test_subnormals_reach_a_logarithm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
