/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Seeded forests of every shape through each tree algorithm, on each instruction set. All must give
 * the same bits at every burst size, and agree with the float64 loop.
 */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/forest_draft.h"
#include "harness.h"
#include "passes/passes.h"
#include "plan/plan.h"

#define NB_FORESTS 120
#define NB_VALUES 700 /* Enough thresholds for one feature to need several searches. */
#define FILE_SIZE (1 << 20)

struct recipe {
	uint32_t nb_features, nb_targets, nb_trees;
	uint32_t max_leaves;
	uint32_t nb_levels; /* Of oblivious trees, or 0. */
	uint32_t nb_values; /* Of those that features and thresholds are drawn from. */
	bool has_sets, has_rows, has_wide_range;
};

/* Neighbours in the list are often neighbours among the floats. */
static float
draw_value(const struct recipe *recipe)
{
	static const float special[] = {0, -0.0F, 0x1p-149F, -0x1p-149F, INFINITY, -INFINITY};
	uint32_t index = random_below(recipe->nb_values);
	float value = (float)(index >> 1) - 20;

	if (one_in(12))
		return special[random_below(QNN_DIM(special))];
	return index % 2 == 0 ? value : nextafterf(value, INFINITY);
}

static struct qnn_tree_node
draw_branch(struct qnn_forest_draft *draft, const struct recipe *recipe)
{
	struct qnn_tree_node branch = {.feature = random_below(recipe->nb_features),
				       .nan_goes_left = one_in(2)};
	struct qnn_interval members[9];
	uint32_t count = random_below(QNN_DIM(members) + 1);

	if (!recipe->has_sets || !one_in(4)) {
		qnn_draft_at_most(&branch, draw_value(recipe));
		return branch;
	}
	for (uint32_t i = 0; i < count; i++) {
		members[i].low = draw_value(recipe);
		members[i].high = members[i].low + (float)random_below(4);
	}
	qnn_draft_within(draft, &branch, members, count);
	return branch;
}

static void
draw_leaf(struct qnn_forest_draft *draft, const struct recipe *recipe, struct qnn_tree_node *leaf)
{
	for (uint32_t target = 0; target < recipe->nb_targets; target++)
		if (recipe->has_rows || target == draft->nb_trees % recipe->nb_targets)
			qnn_draft_weight(draft, leaf, target,
					 recipe->has_wide_range ? exp(random_between(-20, 20)) :
								  random_between(-1, 1));
}

/* A tree grows by splitting its leaves: any of them, or all in turn if it is oblivious. */
static void
draw_tree(struct qnn_forest_draft *draft, const struct recipe *recipe)
{
	bool is_oblivious = recipe->nb_levels > 0 && !one_in(10);
	uint32_t nb_leaves = is_oblivious ? 1U << (recipe->nb_levels - random_below(2)) :
			     one_in(2)	  ? recipe->max_leaves :
					    1 + random_below(recipe->max_leaves);
	struct qnn_tree_node *nodes = qnn_draft_sketch(draft, 2 * nb_leaves - 1), branch = {0};
	uint32_t count = 1;

	assert_built();
	for (uint32_t split = 0; split < nb_leaves - 1; split++, count += 2) {
		uint32_t at = is_oblivious ? split : random_below(count);

		while (nodes[at].left != 0)
			at = (at + 1) % count;
		if (!is_oblivious || (split & (split + 1)) == 0)
			branch = draw_branch(draft, recipe);
		nodes[at] = branch;
		nodes[at].left = count;
		nodes[at].right = count + 1;
	}
	for (uint32_t i = 0; i < count; i++)
		if (nodes[i].left == 0)
			draw_leaf(draft, recipe, &nodes[i]);
	qnn_draft_add_tree(draft, 0);
}

static struct recipe
draw_recipe(void)
{
	struct recipe recipe = {
		.nb_features = PICK(uint32_t, 1, 3, 17, 33, 100, 900),
		.nb_targets = PICK(uint32_t, 1, 1, 1, 3, 19),
		.max_leaves = PICK(uint32_t, 2, 9, 31, 64, 129, 256, 300),
		.nb_levels = PICK(uint32_t, 0, 0, 0, 0, 3, 6, 9, 10),
		.nb_values = PICK(uint32_t, 6, 14, 60, 130, NB_VALUES),
		.has_sets = one_in(3),
		.has_rows = one_in(2),
		.has_wide_range = one_in(12),
	};
	uint32_t size = QNN_MAX(recipe.max_leaves, 1U << recipe.nb_levels);

	recipe.nb_trees = 1 + random_below(QNN_MIN(4000 / size, 600));
	return recipe;
}

static void
draw_features(const struct qnn_batch *batch, const struct recipe *recipe)
{
	for (uint32_t sample = 0; sample < batch->nb_samples; sample++)
		for (uint32_t i = 0; i < recipe->nb_features; i++)
			((float *)(uintptr_t)batch->inputs[0][sample])[i] =
				sample % 2 == 0 && one_in(10) ? NAN : draw_value(recipe);
}

/* The first run leaves its results in the array, and each later one must repeat them. */
static void
run_bursts(const struct qnn_config *config, struct qnn_batch *batch, const struct recipe *recipe,
	   float *results, bool is_first)
{
	static const uint32_t bursts[] = {QNN_MAX_BATCH, 1, 2, 7, 33};
	const size_t size = recipe->nb_targets * sizeof(float);
	struct qnn_arena arena = {0};
	const struct qnn_plan *plan;
	void *scratch;

	graph->config = config;
	plan = qnn_plan_create(graph, config->isa, &arena);
	assert_built();
	scratch = aligned_alloc(QNN_ALIGN, QNN_ROUND_UP(qnn_plan_scratch_size(plan), QNN_ALIGN));
	memset(scratch, 0xa5, qnn_plan_scratch_size(plan));
	for (size_t i = 0; i < QNN_DIM(bursts); i++) {
		batch->nb_samples = bursts[i];
		for (uint32_t sample = 0; sample < bursts[i]; sample++)
			memset(batch->outputs[0][sample], 0xff, size);
		assert_int_equal(qnn_plan_run(plan, scratch, batch), 0);
		for (size_t sample = 0; sample < bursts[i]; sample++) {
			float *kept = results + sample * recipe->nb_targets;

			if (is_first && i == 0)
				memcpy(kept, batch->outputs[0][sample], size);
			assert_memory_equal(kept, batch->outputs[0][sample], size);
		}
	}
	batch->nb_samples = QNN_MAX_BATCH;
	free(scratch);
	qnn_arena_free(&arena);
}

static void
check_forest(const struct recipe *recipe)
{
	static const char *const algorithms[] = {NULL, "tree walk", "sweep across trees",
						 "sweep across samples", "sweep of crowns"};
	struct qnn_forest_draft draft = {.graph = graph, .nb_features = recipe->nb_features};
	struct qnn_node *x = input(SHAPE(1, recipe->nb_features));
	float *results = calloc((size_t)QNN_MAX_BATCH * recipe->nb_targets, sizeof(float));
	const struct qnn_config *own_config = graph->config;
	struct qnn_batch *batch;

	for (uint32_t i = 0; i < recipe->nb_trees; i++)
		draw_tree(&draft, recipe);
	qnn_graph_mark_output(graph,
			      qnn_draft_finish(&draft, x, QNN_REDUCE_SUM, recipe->nb_targets), "y");
	assert_int_equal(qnn_passes_lower(graph), 0);
	batch = batch_create(QNN_MAX_BATCH);
	draw_features(batch, recipe);
	for (enum simd_isa isa = 0; isa < SIMD_ISA_COUNT; isa++)
		for (size_t i = 0; i < QNN_DIM(algorithms) && simd_isa_is_supported(isa); i++)
			run_bursts(
				&(struct qnn_config){.isa = isa, .forced_algorithm = algorithms[i]},
				batch, recipe, results, isa == 0 && i == 0);
	graph->config = own_config;
	assert_int_equal(run_precise(batch), 0);
	for (uint32_t i = 0; i < QNN_MAX_BATCH * recipe->nb_targets; i++) {
		double expected =
			output_at(batch, 0, i / recipe->nb_targets, i % recipe->nb_targets);
		/* Far below what a float32 sum of as many values is sure to reach. */
		double slack = recipe->has_wide_range ? 0 : 0x1p-29 * pow(recipe->nb_trees, 1.5);

		if (!(fabs(results[i] - expected) <= slack + 0x1p-22 * fabs(expected)))
			fail_msg("result %u is %.9g, not %.9g", i, results[i], expected);
	}
	batch_free(batch);
	free(results);
}

static void
test_random_forests(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < NB_FORESTS; seed++) {
		restart(QNN_FORMAT_LIGHTGBM, FILE_SIZE);
		seed_random(seed);

		const struct recipe recipe = draw_recipe();

		check_forest(&recipe);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {GRAPH_TEST(test_random_forests)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
