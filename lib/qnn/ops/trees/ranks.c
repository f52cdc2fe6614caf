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

/* For one vector of rows: a share in fetching a quad, a level, and each vector of its keys. */
#define FETCH_COST 2.5
#define LEVEL_COST 1.2
#define LEVEL_VECTOR_COST 0.8

static const struct shape {
	uint32_t index_length, group_length;
	double cost;
} shapes[QNN_SEARCH_SHAPES] = {
	[QNN_SEARCH_8] = {0, 8, 2.5},	     [QNN_SEARCH_16] = {0, 16, 3.5},
	[QNN_SEARCH_8_BY_8] = {8, 8, 6},     [QNN_SEARCH_8_BY_16] = {8, 16, 7},
	[QNN_SEARCH_16_BY_16] = {16, 16, 8},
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
	uint32_t nb_features;
	struct qnn_rank_costs costs;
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

static uint32_t
index_size(struct shape shape)
{
	return shape.index_length > 0 ? QNN_SEARCH_GROUP : 0;
}

static struct qnn_search
make_search(struct ranker *ranker, struct batch batch, struct shape shape)
{
	uint32_t size = index_size(shape) + QNN_ROUND_UP(batch.nb_keys, shape.group_length),
		 rank = 1;
	float *index = qnn_builder_alloc(ranker->builder, size, sizeof(*index)), *keys;

	if (index == NULL)
		return (struct qnn_search){0};
	for (uint32_t i = 0; i < size; i++)
		index[i] = NAN;
	keys = index + index_size(shape);
	keys[0] = -INFINITY;
	for (size_t i = 0; i < batch.nb_tests; i++) {
		struct qnn_sweep_test *test = batch.tests[i];

		if (has_new_threshold(batch.tests, i))
			keys[rank++] = key_above(test->branch->threshold);
		test->lens = (struct qnn_column_lens){ranker->ranking->nb_columns,
						      !test->branch->nan_goes_left, UINT8_MAX};
		test->threshold = (int8_t)((int32_t)rank - 1 - test->lens.wrap + INT8_MIN);
	}
	for (uint32_t group = 1; group * shape.group_length < batch.nb_keys; group++)
		index[group - 1] = keys[(size_t)group * shape.group_length];
	ranker->ranking->nb_columns++;
	ranker->costs.row_alone += shape.cost;
	return (struct qnn_search){index, batch.tests[0]->branch->feature};
}

/* The same search as the last one made, from its sorted keys. */
static struct qnn_level_search
make_level_search(struct ranker *ranker, const float *sorted, uint32_t nb_keys, uint32_t feature)
{
	const uint32_t nb_levels = QNN_MAX(32 - __builtin_clz(nb_keys), QNN_MIN_LEVELS);
	const uint32_t size = 1U << nb_levels, lanes = ranker->builder->kernels->lanes;
	const uint32_t last_quad = QNN_MAX(ranker->nb_features, QNN_QUAD) - QNN_QUAD;
	const uint32_t quad = QNN_MIN(feature / QNN_QUAD * QNN_QUAD, last_quad);
	float *keys = qnn_builder_alloc(ranker->builder, size + QNN_LEVELS_SLACK, sizeof(*keys));

	for (uint32_t rank = 1; rank < size && keys != NULL; rank++)
		keys[(size + rank) >> (__builtin_ctz(rank) + 1)] =
			rank <= nb_keys ? sorted[rank - 1] : NAN;
	ranker->costs.row_of_many +=
		(FETCH_COST + LEVEL_COST * nb_levels + LEVEL_VECTOR_COST * size / lanes) / lanes;
	return (struct qnn_level_search){keys, ranker->ranking->nb_columns - 1, quad,
					 feature - quad, nb_levels};
}

static void
make_searches(struct ranker *ranker, const struct batch *batches, size_t count)
{
	struct qnn_search *search = qnn_builder_alloc(ranker->builder, count, sizeof(*search));
	struct qnn_level_search *twins = qnn_builder_alloc(ranker->builder, count, sizeof(*twins));

	ranker->ranking->searches = search;
	ranker->ranking->level_searches = twins;
	ranker->ranking->nb_level_searches = count;
	for (enum qnn_search_shape shape = 0; shape < QNN_SEARCH_SHAPES; shape++) {
		for (size_t i = 0; i < count && twins != NULL; i++) {
			if (shape_for(batches[i].nb_keys) != shape)
				continue;
			*search = make_search(ranker, batches[i], shapes[shape]);
			if (search->keys == NULL)
				return;
			twins[i] =
				make_level_search(ranker, search->keys + index_size(shapes[shape]),
						  batches[i].nb_keys, search->feature);
			ranker->ranking->nb_searches[shape]++;
			search++;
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
			*column = (int8_t)(*column | test->lens.mask);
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
		ranker->costs.sets = INFINITY;
		return;
	}
	set->keys = qnn_graph_copy_in(builder->graph, builder->scratch.arena, keys, set->nb_keys,
				      sizeof(*keys));
	set->columns = columns = qnn_builder_alloc(builder, set->nb_keys + 1, set->nb_columns);
	for (size_t i = 0; i < batch.nb_tests && columns != NULL; i++) {
		batch.tests[i]->lens = (struct qnn_column_lens){
			.column = ranker->ranking->nb_columns + i / QNN_SETS_PER_COLUMN,
			.mask = 1 << i % QNN_SETS_PER_COLUMN};
		fill_set_bit(ranker, set, columns + i / QNN_SETS_PER_COLUMN, batch.tests[i]);
	}
	ranker->ranking->nb_columns += set->nb_columns;
	ranker->costs.sets += SET_SEARCH_COST + SET_COLUMN_COST * set->nb_columns;
}

struct qnn_rank_costs
qnn_rank_tests(const struct qnn_survey *survey, struct qnn_sweep_test *tests, size_t count,
	       struct qnn_ranking *ranking)
{
	struct ranker ranker = {survey->builder, survey->forest, ranking,
				.nb_features = survey->nb_features};
	struct qnn_graph *graph = survey->builder->graph;
	struct qnn_sweep_test **sorted =
		qnn_graph_alloc(graph, count, sizeof(struct qnn_sweep_test *));
	struct batch *batches = qnn_graph_alloc(graph, count, sizeof(*batches));
	size_t nb_batches = 0, nb_searches = 0;
	struct qnn_set_search *sets;

	if (graph->status != 0)
		return (struct qnn_rank_costs){0, 0, INFINITY};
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
	return ranker.costs;
}
