/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Random graphs give the same results in float64 as read, in float64 once lowered, and on the
 * kernels of every instruction set. Usage: test_graph_random [FIRST_SEED COUNT]
 */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "passes/passes.h"
#include "plan/plan.h"
#include "random_graph.h"

/* Precise mode is slow, so a larger batch repeats a few samples. */
#define NB_DISTINCT 3

static uint64_t first_seed, nb_seeds = 3000;

struct trial {
	uint64_t seed;
	double tolerances[QNN_MAX_IO];
	struct qnn_batch *exact;
};

static struct qnn_batch *
repeat_inputs(const struct trial *trial, uint32_t nb_samples)
{
	struct qnn_batch *batch = batch_create(nb_samples);

	for (uint32_t i = 0; i < graph->signature.nb_inputs; i++)
		for (uint32_t sample = 0; sample < nb_samples; sample++)
			memcpy((void *)batch->inputs[i][sample],
			       trial->exact->inputs[i][sample % NB_DISTINCT],
			       graph->signature.inputs[i].size);
	return batch;
}

static void
assert_close(const struct trial *trial, const struct qnn_batch *batch, const char *engine)
{
	for (uint32_t i = 0; i < graph->signature.nb_outputs; i++) {
		size_t count = graph->signature.outputs[i].nb_elements;

		for (size_t k = 0; k < NB_DISTINCT * count; k++) {
			double got = output_at(batch, i, k / count, k % count);
			double exact = output_at(trial->exact, i, k / count, k % count);

			if (!(fabs(got - exact) <= trial->tolerances[i]))
				fail_msg("seed %" PRIu64
					 ", %s: output %u[%zu] is %g, not within %g of %g: %s",
					 trial->seed, engine, i, k % count, got,
					 trial->tolerances[i], exact, describe());
		}
	}
}

static void
assert_identical(const struct trial *trial, const struct qnn_batch *batch,
		 const struct qnn_batch *expected, const char *engine)
{
	for (uint32_t i = 0; i < graph->signature.nb_outputs; i++)
		for (uint32_t sample = 0; sample < batch->nb_samples; sample++)
			if (memcmp(batch->outputs[i][sample],
				   expected->outputs[i][sample % NB_DISTINCT],
				   graph->signature.outputs[i].size) != 0)
				fail_msg("seed %" PRIu64
					 ", %s: output %u differs in sample %u of %u: %s",
					 trial->seed, engine, i, sample, batch->nb_samples,
					 describe());
}

static struct qnn_batch *
run_plan(const struct trial *trial, const struct qnn_plan *plan, uint32_t nb_samples)
{
	struct qnn_batch *batch = repeat_inputs(trial, nb_samples);
	size_t size = qnn_plan_scratch_size(plan);
	void *scratch = NULL;

	assert_int_equal(posix_memalign(&scratch, QNN_ALIGN, size), 0);
	memset(scratch, 0xff, size);
	assert_int_equal(qnn_plan_run(plan, scratch, batch), 0);
	free(scratch);
	return batch;
}

/* Returns the results of the distinct samples. */
static struct qnn_batch *
check_isa(const struct trial *trial, enum simd_isa isa)
{
	const uint32_t sizes[] = {1, 2 + random_below(16), 18 + random_below(QNN_MAX_BATCH - 17)};
	struct qnn_arena arena = {0};
	const struct qnn_plan *plan = qnn_plan_create(graph, &graph->signature, isa, &arena);

	if (plan == NULL)
		fail_msg("seed %" PRIu64 ": %s: %s", trial->seed, graph->error->text, describe());

	struct qnn_batch *distinct = run_plan(trial, plan, NB_DISTINCT);

	assert_close(trial, distinct, simd_isa_name(isa));
	for (size_t i = 0; i < QNN_DIM(sizes); i++) {
		struct qnn_batch *batch = run_plan(trial, plan, sizes[i]);

		assert_identical(trial, batch, distinct, simd_isa_name(isa));
		batch_free(batch);
	}
	qnn_arena_free(&arena);
	return distinct;
}

static bool
has_only_integers(void)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		if (!qnn_type_is_integer(graph->nodes[id]->type))
			return false;
	return true;
}

static void
check_engine(const struct trial *trial)
{
	struct qnn_batch *generic = check_isa(trial, SIMD_ISA_GENERIC);

	for (enum simd_isa isa = SIMD_ISA_GENERIC + 1; isa < SIMD_ISA_COUNT; isa++) {
		if (!simd_isa_is_supported(isa))
			continue;

		struct qnn_batch *batch = check_isa(trial, isa);

		if (has_only_integers())
			assert_identical(trial, batch, generic, "against generic");
		batch_free(batch);
	}
	batch_free(generic);
}

static void
test_random_graphs(void **state)
{
	(void)state;
	for (uint64_t seed = first_seed; seed < first_seed + nb_seeds; seed++) {
		struct trial trial = {.seed = seed};

		random_graph(seed, trial.tolerances);
		trial.exact = batch_create(NB_DISTINCT);
		batch_randomize(trial.exact);
		assert_int_equal(run_precise(trial.exact), 0);

		if (qnn_passes_lower(graph) != 0)
			fail_msg("seed %" PRIu64 ": %s", seed, graph->error->text);
		assert_lowered();

		struct qnn_batch *lowered = repeat_inputs(&trial, NB_DISTINCT);

		assert_int_equal(run_precise(lowered), 0);
		assert_close(&trial, lowered, "lowered");
		check_engine(&trial);
		batch_free(lowered);
		batch_free(trial.exact);
	}
}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {GRAPH_TEST(test_random_graphs)};

	if (argc == 3) {
		first_seed = strtoull(argv[1], NULL, 0);
		nb_seeds = strtoull(argv[2], NULL, 0);
	}
	for (enum simd_isa isa = 0; isa < SIMD_ISA_COUNT; isa++)
		if (!simd_isa_is_supported(isa))
			print_message("skipped: this CPU lacks %s\n", simd_isa_name(isa));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
