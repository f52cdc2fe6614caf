/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Random graphs give the same results in float64 as read, in float64 once lowered, and on the
 * kernels of every instruction set, with each algorithm that applies. Usage: test_graph_random
 * [FIRST_SEED COUNT]
 */

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "passes/passes.h"
#include "plan/choose.h"
#include "plan/plan.h"
#include "random_graph.h"

/* Precise mode is slow, so a larger batch repeats a few samples. */
#define NB_DISTINCT 3

#define MAX_ALGORITHMS 256
#define NB_SEEDS 3000

static uint64_t first_seed, nb_seeds = NB_SEEDS;
static uint32_t nb_plans_with[MAX_ALGORITHMS];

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

/* Returns the results of the distinct samples, or NULL if the forced algorithm applies nowhere. */
static struct qnn_batch *
check_plan(const struct trial *trial, enum simd_isa isa, const char *forced_algorithm)
{
	const uint32_t sizes[] = {1, 2 + random_below(16), 18 + random_below(QNN_MAX_BATCH - 17)};
	static struct qnn_config config;
	struct qnn_arena arena = {0};
	char engine[QNN_NAME_SIZE];

	snprintf(engine, sizeof(engine), "%s with %s", simd_isa_name(isa),
		 forced_algorithm != NULL ? forced_algorithm : "the cheapest algorithms");
	config.forced_algorithm = forced_algorithm;
	graph->config = &config;

	const struct qnn_plan *plan = qnn_plan_create(graph, isa, &arena);

	if (plan == NULL)
		fail_msg("seed %" PRIu64 ", %s: %s: %s", trial->seed, engine, graph->error->text,
			 describe());
	if (forced_algorithm != NULL && !is_in_use(forced_algorithm)) {
		qnn_arena_free(&arena);
		return NULL;
	}

	struct qnn_batch *distinct = run_plan(trial, plan, NB_DISTINCT);

	assert_close(trial, distinct, engine);
	for (size_t i = 0; i < QNN_DIM(sizes); i++) {
		struct qnn_batch *batch = run_plan(trial, plan, sizes[i]);

		assert_identical(trial, batch, distinct, engine);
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

/* Whether forcing the algorithm gives a plan that the cheapest choices do not. */
static bool
is_overlooked(const struct qnn_algorithm *algorithm)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		if (graph->nodes[id]->op == algorithm->op &&
		    graph->nodes[id]->marks.algorithm != algorithm->name)
			return true;
	return false;
}

static void
note_algorithms_in_use(void)
{
	for (size_t i = 0; qnn_algorithm_at(i) != NULL; i++)
		nb_plans_with[i] += is_in_use(qnn_algorithm_at(i)->name);
}

/* Returns the results of the cheapest plan, after checking that and every other algorithm's. */
static struct qnn_batch *
check_algorithms(const struct trial *trial, enum simd_isa isa)
{
	struct qnn_batch *cheapest = check_plan(trial, isa, NULL);
	bool overlooked[MAX_ALGORITHMS];
	size_t count = 0;

	note_algorithms_in_use();
	for (; qnn_algorithm_at(count) != NULL; count++)
		overlooked[count] = is_overlooked(qnn_algorithm_at(count));
	for (size_t i = 0; i < count; i++) {
		struct qnn_batch *forced =
			overlooked[i] ? check_plan(trial, isa, qnn_algorithm_at(i)->name) : NULL;

		if (forced == NULL)
			continue;
		note_algorithms_in_use();
		if (has_only_integers())
			assert_identical(trial, forced, cheapest, qnn_algorithm_at(i)->name);
		batch_free(forced);
	}
	return cheapest;
}

static void
check_engine(const struct trial *trial)
{
	struct qnn_batch *generic = check_algorithms(trial, SIMD_ISA_GENERIC);

	for (enum simd_isa isa = SIMD_ISA_GENERIC + 1; isa < SIMD_ISA_COUNT; isa++) {
		if (!simd_isa_is_supported(isa))
			continue;

		struct qnn_batch *batch = check_algorithms(trial, isa);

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
	/* A new algorithm needs a motif in some random_*.c that it applies to. */
	for (size_t i = 0; nb_seeds >= NB_SEEDS && qnn_algorithm_at(i) != NULL; i++)
		if (nb_plans_with[i] == 0)
			fail_msg("no graph has run the algorithm '%s'", qnn_algorithm_at(i)->name);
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
