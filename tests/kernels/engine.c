/* SPDX-License-Identifier: BSD-3-Clause */

/* Plans and runs the graph under test, and draws the values that kernel tests share. */

#include "engine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ops/algorithm.h"
#include "passes/passes.h"
#include "plan/plan.h"

/* Reads as NaN, so a kernel that uses scratch before writing it shows. */
#define POISON 0xff

static unsigned long percent = 100;

void
begin(enum qnn_format format)
{
	restart(format, QNN_MAX_FILE_SIZE);
}

void
finish(struct qnn_node *output)
{
	qnn_graph_mark_output(graph, output, "y");
	assert_built();
	qnn_passes_lower(graph);
	assert_built();
}

void
engine_init(struct engine *engine, enum simd_isa isa)
{
	engine->arena = (struct qnn_arena){0};
	engine->plan = qnn_plan_create(graph, isa, &engine->arena);
	assert_built();

	size_t size = qnn_plan_scratch_size(engine->plan);

	assert_int_equal(posix_memalign(&engine->scratch, QNN_ALIGN, size), 0);
	memset(engine->scratch, POISON, size);
}

void
engine_free(struct engine *engine)
{
	free(engine->scratch);
	qnn_arena_free(&engine->arena);
}

void
engine_run(const struct engine *engine, const void *const *inputs, void *output, size_t nb_samples,
	   uint32_t batch_size)
{
	const struct qnn_signature *signature = &graph->signature;
	static const void *input_rows[QNN_MAX_IO][QNN_MAX_BATCH];
	void *output_row[QNN_MAX_BATCH];
	struct qnn_batch batch = {0, input_rows, &output_row};

	for (size_t first = 0; first < nb_samples; first += batch.nb_samples) {
		batch.nb_samples = QNN_MIN(batch_size, nb_samples - first);
		for (uint32_t s = 0; s < batch.nb_samples; s++) {
			for (uint32_t i = 0; i < signature->nb_inputs; i++)
				batch.inputs[i][s] = (const char *)inputs[i] +
						     (first + s) * signature->inputs[i].size;
			batch.outputs[0][s] =
				(char *)output + (first + s) * signature->outputs[0].size;
		}
		assert_int_equal(qnn_plan_run(engine->plan, engine->scratch, &batch), 0);
	}
}

static void
assert_exact_run(const struct trial *trial, const struct engine *engine, enum simd_isa isa,
		 size_t nb_samples, uint32_t batch_size)
{
	const size_t sample_size = graph->signature.outputs[0].size,
		     size = nb_samples * sample_size;
	const int8_t *expected = trial->expected;
	/* cmocka checks the bytes around this. */
	int8_t *output = test_malloc(size);

	engine_run(engine, trial->inputs, output, nb_samples, batch_size);
	for (size_t at = memcmp(output, expected, size) == 0 ? size : 0; at < size; at++) {
		if (output[at] != expected[at])
			fail_msg("seed %u (%s) on %s with %s, batches of %u: byte %zu of sample "
				 "%zu is %d, "
				 "not %d",
				 trial->seed, describe(), simd_isa_name(isa),
				 graph->config->forced_algorithm != NULL ?
					 graph->config->forced_algorithm :
					 "the cheapest",
				 batch_size, at % sample_size, at / sample_size, output[at],
				 expected[at]);
	}
	test_free(output);
}

static bool
has_node(enum qnn_op op)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		if (graph->nodes[id]->op == op)
			return true;
	return false;
}

/* Runs nothing if an algorithm is required and the plan does not use it. */
static void
assert_exact_plan(const struct trial *trial, enum simd_isa isa, const char *required)
{
	struct engine engine;

	engine_init(&engine, isa);
	if (required == NULL || is_in_use(required)) {
		if (trial->batch_size > 0)
			assert_exact_run(trial, &engine, isa, trial->nb_samples, trial->batch_size);
		for (uint32_t size = 1; trial->batch_size == 0 && size <= trial->nb_samples; size++)
			assert_exact_run(trial, &engine, isa, size, size);
	}
	engine_free(&engine);
}

void
assert_exact(const struct trial *trial)
{
	FOREACH_ISA(isa)
		assert_exact_plan(trial, isa, NULL);
}

void
assert_exact_by_any_algorithm(const struct trial *trial)
{
	const struct qnn_config *usual = graph->config;
	struct qnn_config config = *usual;

	graph->config = &config;
	FOREACH_ISA(isa) {
		uint64_t overlooked = 0;

		config.forced_algorithm = NULL;
		assert_exact_plan(trial, isa, NULL);
		for (int i = 0; qnn_layer_algorithms[i] != NULL; i++)
			if (has_node(qnn_layer_algorithms[i]->op) &&
			    !is_in_use(qnn_layer_algorithms[i]->name))
				overlooked |= UINT64_C(1) << i;
		for (; overlooked != 0; overlooked &= overlooked - 1) {
			config.forced_algorithm =
				qnn_layer_algorithms[__builtin_ctzll(overlooked)]->name;
			assert_exact_plan(trial, isa, config.forced_algorithm);
		}
	}
	graph->config = usual;
}

void *
allocate(size_t count, size_t size)
{
	void *memory = qnn_graph_alloc(graph, count, size);

	assert_built();
	return memory;
}

int8_t
random_int8(void)
{
	return (int8_t)random_below(256);
}

float
random_scale(double min, double max)
{
	double exponent = random_between(log2(min), log2(max));

	return (float)exp2(random_below(4) == 0 ? round(exponent) : exponent);
}

struct qnn_range
random_range(float scale)
{
	const struct qnn_range choices[] = {
		{0},
		{0},
		RANGE(0, INFINITY),
		RANGE(-scale * (float)random_below(100), scale * (float)random_below(100)),
	};

	return choices[random_below(QNN_DIM(choices))];
}

int
run_kernel_tests(int argc, char **argv, const struct CMUnitTest *tests, size_t count)
{
	if (argc > 1)
		percent = strtoul(argv[1], NULL, 10);
	for (enum simd_isa isa = 0; isa < SIMD_ISA_COUNT; isa++) {
		if (!simd_isa_is_supported(isa))
			print_message("Skipped: this CPU lacks %s\n", simd_isa_name(isa));
	}
	return _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL) != 0;
}

uint32_t
scaled(uint32_t count)
{
	return QNN_MAX(1, count * percent / 100);
}
