/* SPDX-License-Identifier: BSD-3-Clause */

/* Builds the searches of kernels/trees/sweep.h from the branches that a sweep tests. */

#include "ops/trees/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SET_SEARCH_COST 10
#define SET_COLUMN_COST 1
/* A table of sets has a row for each bound, so it grows with the square of the file's size. */
#define MAX_SET_BYTES_PER_BOUND 64

static const struct shape {
	uint32_t index_length, group_length;
	double cost;
} shapes[QNN_SEARCH_SHAPES] = {
	[QNN_SEARCH_8] = {0, 8, 1.2},	       [QNN_SEARCH_16] = {0, 16, 1.8},
	[QNN_SEARCH_8_BY_8] = {8, 8, 2.4},     [QNN_SEARCH_8_BY_16] = {8, 16, 3},
	[QNN_SEARCH_16_BY_16] = {16, 16, 3.6},
};

/* The tests that one search serves: a run of the sorted ones. */
struct batch {
	struct qnn_sweep_test **tests;
	size_t nb_tests;
	uint32_t nb_keys;
};

struct ranker {
	struct qnn_builder *builder;
	const struct qnn_forest *forest;
	struct qnn_ranking *ranking;
	double cost;
};

/* Thresholds come before sets, and each kind is in the order of its features and thresholds. */
static int
compare_tests(const void *left, const void *right)
{
	const struct qnn_tree_node *a = (*(struct qnn_sweep_test *const *)left)->branch;
	const struct qnn_tree_node *b = (*(struct qnn_sweep_test *const *)right)->branch;

	if ((a->nb_turns > 0) != (b->nb_turns > 0))
		return a->nb_turns > 0 ? 1 : -1;
	if (a->feature != b->feature)
		return a->feature > b->feature ? 1 : -1;
	return (a->threshold > b->threshold) - (a->threshold < b->threshold);
}

/* A feature is above the bound if it is at least this key. None is at least NaN. */
static float
key_above(float bound)
{
	return bound < INFINITY ? nextafterf(bound, INFINITY) : NAN;
}

static bool
has_new_threshold(struct qnn_sweep_test *const *tests, size_t i)
{
	return i == 0 || tests[i]->branch->threshold != tests[i - 1]->branch->threshold;
}

/* As many tests as one search can serve. A feature with more thresholds gets several. */
static struct batch
take_batch(struct qnn_sweep_test **tests, size_t count)
{
	const struct qnn_tree_node *first = tests[0]->branch;
	struct batch batch = {tests, 0, 1};

	for (; batch.nb_tests < count; batch.nb_tests++) {
		const struct qnn_tree_node *branch = tests[batch.nb_tests]->branch;
		bool is_new = has_new_threshold(tests, batch.nb_tests);

		if (branch->feature != first->feature ||
		    (branch->nb_turns > 0) != (first->nb_turns > 0) ||
		    (first->nb_turns == 0 && is_new && batch.nb_keys == QNN_SEARCH_MAX_KEYS))
			break;
		batch.nb_keys += is_new;
	}
	return batch;
}

static enum qnn_search_shape
shape_for(uint32_t nb_keys)
{
	enum qnn_search_shape shape = QNN_SEARCH_8;

	while ((shapes[shape].index_length + 1) * shapes[shape].group_length < nb_keys)
		shape++;
	return shape;
}

static struct qnn_search
make_search(struct ranker *ranker, struct batch batch, struct shape shape)
{
	uint32_t index_size = shape.index_length > 0 ? QNN_SEARCH_GROUP : 0;
	uint32_t size = index_size + QNN_ROUND_UP(batch.nb_keys, shape.group_length), rank = 1;
	float *index = qnn_builder_alloc(ranker->builder, size, sizeof(*index)), *keys;

	if (index == NULL)
		return (struct qnn_search){0};
	for (uint32_t i = 0; i < size; i++)
		index[i] = NAN;
	keys = index + index_size;
	keys[0] = -INFINITY;
	for (size_t i = 0; i < batch.nb_tests; i++) {
		struct qnn_sweep_test *test = batch.tests[i];

		if (has_new_threshold(batch.tests, i))
			keys[rank++] = key_above(test->branch->threshold);
		test->view = (struct qnn_column_view){ranker->ranking->nb_columns,
						      !test->branch->nan_goes_left, UINT8_MAX};
		test->threshold = (int8_t)((int32_t)rank - 1 - test->view.wrap + INT8_MIN);
	}
	for (uint32_t group = 1; group * shape.group_length < batch.nb_keys; group++)
		index[group - 1] = keys[(size_t)group * shape.group_length];
	ranker->ranking->nb_columns++;
	ranker->cost += shape.cost;
	return (struct qnn_search){index, batch.tests[0]->branch->feature};
}

static void
make_searches(struct ranker *ranker, const struct batch *batches, size_t count)
{
	struct qnn_search *searches = qnn_builder_alloc(ranker->builder, count, sizeof(*searches));

	ranker->ranking->searches = searches;
	for (enum qnn_search_shape shape = 0; shape < QNN_SEARCH_SHAPES; shape++) {
		for (size_t i = 0; i < count && searches != NULL; i++) {
			if (shape_for(batches[i].nb_keys) != shape)
				continue;
			*searches++ = make_search(ranker, batches[i], shapes[shape]);
			ranker->ranking->nb_searches[shape]++;
		}
	}
}

static int
compare_floats(const void *left, const void *right)
{
	float a = *(const float *)left, b = *(const float *)right;

	return (a > b) - (a < b);
}

/* Minus infinity and the key above each bound of the tests, in order and each once. */
static float *
list_set_keys(const struct ranker *ranker, struct batch batch, size_t nb_bounds, uint32_t *nb_keys)
{
	float *keys = qnn_graph_alloc(ranker->builder->graph, nb_bounds + 1, sizeof(*keys));
	size_t count = 1;

	if (keys == NULL)
		return NULL;
	keys[0] = -INFINITY;
	for (size_t i = 0; i < batch.nb_tests; i++) {
		const struct qnn_tree_node *branch = batch.tests[i]->branch;

		for (uint32_t b = 0; b <= branch->nb_turns; b++) {
			keys[count] = key_above(qnn_forest_bound(ranker->forest, branch, b));
			count += !isnan(keys[count]);
		}
	}
	qsort(keys, count, sizeof(*keys), compare_floats);
	*nb_keys = 1;
	for (size_t i = 1; i < count; i++)
		if (keys[i] != keys[*nb_keys - 1])
			keys[(*nb_keys)++] = keys[i];
	return keys;
}

/* Sets a test's bit in the row of each rank that goes right. Rank 0 is NaN's. */
static void
fill_set_bit(const struct ranker *ranker, const struct qnn_set_search *set, int8_t *column,
	     const struct qnn_sweep_test *test)
{
	const struct qnn_tree_node *branch = test->branch;
	uint32_t nb_below = 0;

	for (size_t rank = 0; rank <= set->nb_keys; rank++, column += set->nb_columns) {
		while (rank > 0 && nb_below <= branch->nb_turns &&
		       qnn_forest_bound(ranker->forest, branch, nb_below) < set->keys[rank - 1])
			nb_below++;
		if (rank > 0 ? nb_below % 2 != 0 : !branch->nan_goes_left)
			*column = (int8_t)(*column | test->view.mask);
	}
}

static void
make_set_search(struct ranker *ranker, struct batch batch, struct qnn_set_search *set)
{
	struct qnn_builder *builder = ranker->builder;
	size_t nb_bounds = 0;
	int8_t *columns;
	float *keys;

	for (size_t i = 0; i < batch.nb_tests; i++)
		nb_bounds += 1 + batch.tests[i]->branch->nb_turns;
	keys = list_set_keys(ranker, batch, nb_bounds, &set->nb_keys);
	set->feature = batch.tests[0]->branch->feature;
	set->nb_columns = QNN_DIV_UP(batch.nb_tests, QNN_SETS_PER_COLUMN);
	if ((uint64_t)set->nb_keys * set->nb_columns > MAX_SET_BYTES_PER_BOUND * nb_bounds) {
		ranker->cost = INFINITY;
		return;
	}
	set->keys = qnn_graph_copy_in(builder->graph, builder->scratch.arena, keys, set->nb_keys,
				      sizeof(*keys));
	set->columns = columns = qnn_builder_alloc(builder, set->nb_keys + 1, set->nb_columns);
	for (size_t i = 0; i < batch.nb_tests && columns != NULL; i++) {
		batch.tests[i]->view = (struct qnn_column_view){
			.column = ranker->ranking->nb_columns + i / QNN_SETS_PER_COLUMN,
			.mask = 1 << i % QNN_SETS_PER_COLUMN};
		fill_set_bit(ranker, set, columns + i / QNN_SETS_PER_COLUMN, batch.tests[i]);
	}
	ranker->ranking->nb_columns += set->nb_columns;
	ranker->cost += SET_SEARCH_COST + SET_COLUMN_COST * set->nb_columns;
}

double
qnn_rank_tests(const struct qnn_survey *survey, struct qnn_sweep_test *tests, size_t count,
	       struct qnn_ranking *ranking)
{
	struct ranker ranker = {survey->builder, survey->forest, ranking, 0};
	struct qnn_graph *graph = survey->builder->graph;
	struct qnn_sweep_test **sorted =
		qnn_graph_alloc(graph, count, sizeof(struct qnn_sweep_test *));
	struct batch *batches = qnn_graph_alloc(graph, count, sizeof(*batches));
	size_t nb_batches = 0, nb_searches = 0;
	struct qnn_set_search *sets;

	if (graph->status != 0)
		return INFINITY;
	for (size_t i = 0; i < count; i++)
		sorted[i] = &tests[i];
	qsort(sorted, count, sizeof(struct qnn_sweep_test *), compare_tests);
	for (size_t i = 0; i < count; i += batches[nb_batches++].nb_tests) {
		batches[nb_batches] = take_batch(sorted + i, count - i);
		nb_searches += sorted[i]->branch->nb_turns == 0;
	}
	make_searches(&ranker, batches, nb_searches);
	ranking->nb_sets = nb_batches - nb_searches;
	ranking->sets = sets = qnn_builder_alloc(ranker.builder, ranking->nb_sets, sizeof(*sets));
	for (uint32_t i = 0; i < ranking->nb_sets && graph->status == 0; i++)
		make_set_search(&ranker, batches[nb_searches + i], &sets[i]);
	return graph->status == 0 ? ranker.cost : INFINITY;
}
