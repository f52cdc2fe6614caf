/* SPDX-License-Identifier: BSD-3-Clause */

/* Turns trees into the strokes of kernels/trees/sweep.h, for lanes across samples or across trees.
 */

#include "ops/trees/sweep.h"

#include <math.h>
#include <stdlib.h>

/* For one vector. Across trees, a stroke also looks its column up in each chunk. */
#define STROKE_COST 2.0
#define OBLIVIOUS_STROKE_COST 1.2
#define TREES_STROKE_COST 1.5
#define TREES_CHUNK_COST 0.6
/* For one row: each stage of a lone row waits for the one before it. */
#define TREES_LATENCY 60
/* For one row of a burst: a branch's share in the ranking, if its threshold is a new one. */
#define KEY_COST 0.01

#define USUAL_BURST 32
#define MAX_SHARING 4
#define BYTE_IN_WORD 0x01010101u
/* Of one column: with NaN's rank wrapped, and each bit of a set. */
#define LENSES_PER_COLUMN (1 + QNN_SETS_PER_COLUMN)

/* No column is above this. */
static const struct qnn_sweep_test idle_test = {.lens.mask = UINT8_MAX, .threshold = INT8_MAX};

static double
stroke_cost(const struct qnn_sweep_plan *plan, bool is_oblivious)
{
	uint32_t nb_vectors = plan->kernels->block_rows / plan->kernels->lanes;

	return nb_vectors * (is_oblivious ? OBLIVIOUS_STROKE_COST : STROKE_COST);
}

static uint32_t
count_tests(const struct qnn_subtree *top)
{
	return top->nb_levels > 0 ? top->nb_levels : top->nb_leaves - 1;
}

double
qnn_sweep_tree_cost(const struct qnn_sweep_plan *plan, uint32_t tree)
{
	const struct qnn_survey *survey = plan->survey;
	const struct qnn_subtree *top = &survey->subtrees[survey->trees[tree].root];
	const struct qnn_sweep_member member = {&survey->trees[tree], top->nb_leaves, {0}};

	/* A sweep would spell out the nodes that are shared, of which a tiny file can have many. */
	if (top->nb_leaves / MAX_SHARING > survey->trees[tree].nb_nodes ||
	    (top->nb_levels == 0 && top->nb_leaves > QNN_SWEEP_MAX_LEAVES))
		return INFINITY;
	return count_tests(top) * (KEY_COST + stroke_cost(plan, top->nb_levels > 0) / USUAL_BURST) +
	       qnn_sweep_sum_cost(plan, &member, true, USUAL_BURST) / USUAL_BURST;
}

double
qnn_sweep_test_cost(const struct qnn_sweep_plan *plan)
{
	return KEY_COST + stroke_cost(plan, false) / USUAL_BURST;
}

/* One tree or crown on its way into the lists. */
struct cursor {
	const struct qnn_survey *survey;
	struct qnn_sweep_test *test; /* The next one. */
	bool is_oblivious;
	uint32_t height; /* As a crown's. A whole tree has 0. */
	uint32_t *exits, nb_exits;
};

/* Visits parents first and exits from the left. An oblivious tree's left edge has all its tests. */
static void
list_nodes(struct cursor *cursor, uint32_t index)
{
	const struct qnn_tree_node *node = &cursor->survey->forest->nodes[index];
	struct qnn_sweep_test unlisted, *test = &unlisted;

	if (cursor->survey->subtrees[index].max_hops <= cursor->height) {
		cursor->exits[cursor->nb_exits++] = index;
		return;
	}
	if (!cursor->is_oblivious || cursor->nb_exits == 0)
		test = cursor->test++;
	*test = (struct qnn_sweep_test){.branch = node, .from = (uint8_t)cursor->nb_exits};
	list_nodes(cursor, node->left);
	test->to = (uint8_t)cursor->nb_exits;
	list_nodes(cursor, node->right);
}

/* These two return the end of the tests that they have listed. */
static struct qnn_sweep_test *
add_tree(struct qnn_sweep_plan *plan, const struct qnn_tree *tree, struct qnn_sweep_test *tests,
	 uint32_t *leaves, uint32_t *values)
{
	const struct qnn_subtree *top = &plan->survey->subtrees[tree->root];
	struct qnn_sweep_member *member = &plan->members[plan->nb_members++];
	struct qnn_sweep_slot slot = {tests, count_tests(top), top->nb_levels > 0,
				      &member->term.slot};
	struct cursor cursor = {plan->survey, tests, slot.is_oblivious, .exits = leaves};

	*member = (struct qnn_sweep_member){tree, top->nb_leaves,
					    .term.values = values - plan->values};
	list_nodes(&cursor, tree->root);
	for (size_t i = 0; i < top->nb_leaves; i++)
		qnn_survey_leaf_values(plan->survey, leaves[i], values + i * tree->nb_targets);
	if (top->nb_levels > QNN_SWEEP_MAX_LEVELS) {
		const uint32_t nb_high = top->nb_levels - QNN_SWEEP_MAX_LEVELS;

		plan->slots[plan->nb_slots++] =
			(struct qnn_sweep_slot){tests, nb_high, true, &member->term.high_slot};
		slot.tests += nb_high;
		slot.nb_tests -= nb_high;
	}
	plan->slots[plan->nb_slots++] = slot;
	return cursor.test;
}

static struct qnn_sweep_test *
add_crown(struct qnn_sweep_plan *plan, struct qnn_crown *crown, struct qnn_sweep_test *tests)
{
	struct cursor cursor = {plan->survey, tests, .height = crown->height};

	crown->exits = cursor.exits = qnn_graph_alloc(plan->survey->builder->graph, crown->nb_exits,
						      sizeof(*crown->exits));
	if (crown->exits == NULL)
		return tests;
	list_nodes(&cursor, plan->survey->trees[crown->tree].root);
	plan->slots[plan->nb_slots++] =
		(struct qnn_sweep_slot){tests, crown->nb_exits - 1, false, &crown->slot};
	return cursor.test;
}

static int
compare_slots(const void *left, const void *right)
{
	const struct qnn_sweep_slot *a = left, *b = right;

	if (a->is_oblivious != b->is_oblivious)
		return b->is_oblivious - a->is_oblivious;
	if (a->nb_tests != b->nb_tests)
		return (int)b->nb_tests - (int)a->nb_tests;
	return (a->tests > b->tests) - (a->tests < b->tests);
}

void
qnn_sweep_prepare(struct qnn_sweep_plan *plan, const uint32_t *trees, uint32_t count,
		  struct qnn_crown *crowns, uint32_t nb_crowns)
{
	const struct qnn_survey *survey = plan->survey;
	struct qnn_graph *graph = survey->builder->graph;
	size_t nb_tests = 0, nb_values = 0, max_leaves = 0;
	struct qnn_sweep_test *tests, *end;
	uint32_t *values, *leaves;

	plan->rank_costs.sets = INFINITY;
	for (uint32_t i = 0; i < count; i++) {
		const struct qnn_tree *tree = &survey->trees[trees[i]];

		nb_tests += count_tests(&survey->subtrees[tree->root]);
		nb_values += (size_t)survey->subtrees[tree->root].nb_leaves * tree->nb_targets;
		max_leaves = QNN_MAX(max_leaves, survey->subtrees[tree->root].nb_leaves);
	}
	for (uint32_t i = 0; i < nb_crowns; i++)
		nb_tests += crowns[i].nb_exits - 1;
	if (nb_tests == 0 || nb_values >= INT32_MAX)
		return;
	plan->members = qnn_graph_alloc(graph, count, sizeof(*plan->members));
	plan->slots = qnn_graph_alloc(graph, 2 * (size_t)count + nb_crowns, sizeof(*plan->slots));
	plan->values = values = qnn_graph_alloc(graph, nb_values + QNN_MAX_LANES, sizeof(*values));
	plan->nb_values = nb_values + QNN_MAX_LANES;
	leaves = qnn_graph_alloc(graph, max_leaves, sizeof(*leaves));
	end = tests = qnn_graph_alloc(graph, nb_tests, sizeof(*tests));
	for (uint32_t i = 0; i < count && graph->status == 0; i++) {
		end = add_tree(plan, &survey->trees[trees[i]], end, leaves, values);
		values += (size_t)plan->members[i].nb_leaves * plan->members[i].tree->nb_targets;
	}
	for (uint32_t i = 0; i < nb_crowns && graph->status == 0; i++)
		end = add_crown(plan, &crowns[i], end);
	if (graph->status != 0)
		return;
	plan->rank_costs = qnn_rank_tests(survey, tests, nb_tests, &plan->ranking);
	qsort(plan->slots, plan->nb_slots, sizeof(*plan->slots), compare_slots);
	for (uint32_t i = 0; i < plan->nb_slots; i++)
		*plan->slots[i].number = i;
}

/*
 * A group takes up to so many slots of one kind, and is as long as its first. It also writes the
 * slots that it lacks, but those belong to later groups.
 */
static uint32_t
group_size(const struct qnn_sweep_plan *plan, uint32_t first, uint32_t most)
{
	uint32_t size = 1;

	while (size < most && first + size < plan->nb_slots &&
	       plan->slots[first + size].is_oblivious == plan->slots[first].is_oblivious)
		size++;
	return size;
}

static double
sum_cost(const struct qnn_sweep_plan *plan, bool may_look_up, uint32_t nb_rows)
{
	double cost = 0;

	for (uint32_t i = 0; i < plan->nb_members; i++)
		cost += qnn_sweep_sum_cost(plan, &plan->members[i], may_look_up, nb_rows);
	return cost;
}

double
qnn_sweep_samples_cost(const struct qnn_sweep_plan *plan, uint32_t nb_rows)
{
	const uint32_t nb_ranked = QNN_ROUND_UP(nb_rows, plan->kernels->rank_rows);
	double cost = nb_ranked * plan->rank_costs.row_of_many + nb_rows * plan->rank_costs.sets +
		      plan->ranking.nb_columns;

	for (uint32_t i = 0; i < plan->nb_slots; i += group_size(plan, i, QNN_SWEEP_ABREAST))
		cost += QNN_SWEEP_ABREAST * plan->slots[i].nb_tests *
			stroke_cost(plan, plan->slots[i].is_oblivious);
	return cost + sum_cost(plan, true, nb_rows);
}

double
qnn_sweep_trees_cost(const struct qnn_sweep_plan *plan, uint32_t nb_rows)
{
	uint32_t nb_chunks = 2;
	double cost = TREES_LATENCY + plan->rank_costs.row_alone + plan->rank_costs.sets;

	while (nb_chunks * QNN_CHUNK_SIZE < plan->ranking.nb_columns)
		nb_chunks *= 2;
	if (!plan->kernels->picks_fast || nb_chunks > QNN_MAX_CHUNKS)
		return INFINITY;
	for (uint32_t i = 0; i < plan->nb_slots; i += group_size(plan, i, plan->kernels->lanes))
		cost += plan->slots[i].nb_tests *
			(TREES_STROKE_COST + TREES_CHUNK_COST * nb_chunks);
	return nb_rows * (cost + sum_cost(plan, false, 1));
}

/* Fills in the ranking and the groups. Returns the number of strokes of all groups. */
static size_t
pack_groups(const struct qnn_sweep_plan *plan, uint32_t most, struct qnn_sweep *sweep)
{
	/* Each of the two kinds may end with a group that is not full. */
	struct qnn_sweep_group *groups = qnn_builder_alloc(
		plan->survey->builder, plan->nb_slots / most + 2, sizeof(*groups));
	size_t nb_strokes = 0;

	*sweep = (struct qnn_sweep){.ranking = plan->ranking, .groups = groups};
	for (uint32_t i = 0; i < plan->nb_slots && groups != NULL; i += group_size(plan, i, most)) {
		groups[sweep->nb_groups++] = (struct qnn_sweep_group){i, group_size(plan, i, most),
								      plan->slots[i].nb_tests,
								      plan->slots[i].is_oblivious};
		nb_strokes += plan->slots[i].nb_tests;
	}
	return nb_strokes;
}

/* A short tree idles first, as an oblivious one must to keep its bits at the low end. */
static const struct qnn_sweep_test *
test_at(const struct qnn_sweep_plan *plan, const struct qnn_sweep_group *group, uint32_t place,
	uint32_t stroke)
{
	const struct qnn_sweep_slot *slots = &plan->slots[group->first_slot];

	if (place >= group->nb_slots || stroke + slots[place].nb_tests < group->nb_strokes)
		return &idle_test;
	return &slots[place].tests[stroke + slots[place].nb_tests - group->nb_strokes];
}

struct lens_list {
	struct qnn_graph *graph;
	uint32_t nb_columns;
	uint32_t *rows; /* [column][LENSES_PER_COLUMN]: where in work the lens is, or 0. */
	struct qnn_column_lens *lenses;
	uint32_t nb_lenses;
};

/* The row of work that holds a lens: the column itself, or one after the columns. */
static uint32_t
find_lens(struct lens_list *list, struct qnn_column_lens lens)
{
	if (lens.wrap == 0 && lens.mask == UINT8_MAX)
		return lens.column;

	uint32_t *row = &list->rows[(size_t)lens.column * LENSES_PER_COLUMN +
				    (lens.wrap != 0 ? 0 : 1 + __builtin_ctz(lens.mask))];

	if (*row == 0) {
		list->lenses =
			qnn_graph_grow(list->graph, list->lenses, list->nb_lenses, sizeof(lens));
		if (list->graph->status != 0)
			return 0;
		*row = list->nb_columns + list->nb_lenses;
		list->lenses[list->nb_lenses++] = lens;
	}
	return *row;
}

size_t
qnn_sweep_pack_across_samples(const struct qnn_sweep_plan *plan, struct qnn_sweep *sweep)
{
	struct qnn_builder *builder = plan->survey->builder;
	const size_t nb_rows = plan->kernels->block_rows;
	struct qnn_sweep_stroke *stroke =
		qnn_builder_alloc(builder, pack_groups(plan, QNN_SWEEP_ABREAST, sweep),
				  QNN_SWEEP_ABREAST * sizeof(*stroke));
	struct lens_list list = {
		.graph = builder->graph,
		.nb_columns = plan->ranking.nb_columns,
		.rows = qnn_graph_alloc(builder->graph, plan->ranking.nb_columns,
					LENSES_PER_COLUMN * sizeof(uint32_t)),
	};

	sweep->strokes = stroke;
	for (uint32_t g = 0; g < sweep->nb_groups && !qnn_builder_failed(builder); g++) {
		for (uint32_t i = 0; i < sweep->groups[g].nb_strokes * QNN_SWEEP_ABREAST; i++) {
			const struct qnn_sweep_test *test =
				test_at(plan, &sweep->groups[g], i % QNN_SWEEP_ABREAST,
					i / QNN_SWEEP_ABREAST);

			*stroke++ = (struct qnn_sweep_stroke){
				find_lens(&list, test->lens) * nb_rows,
				(uint8_t)test->threshold * BYTE_IN_WORD, test->from * BYTE_IN_WORD,
				test->to * BYTE_IN_WORD};
		}
	}
	sweep->nb_lenses = list.nb_lenses;
	sweep->lenses = qnn_graph_copy_in(builder->graph, builder->scratch.arena, list.lenses,
					  list.nb_lenses, sizeof(*list.lenses));
	sweep->slots_offset = ((size_t)list.nb_columns + list.nb_lenses) * nb_rows;
	qnn_sweep_pack_terms(plan, true, sweep);
	return sweep->slots_offset + ((size_t)plan->nb_slots + QNN_SWEEP_ABREAST) * nb_rows;
}

static void
write_lane(const struct qnn_sweep_test *test, bool is_oblivious, size_t lanes, uint8_t *stroke,
	   int8_t *lens)
{
	stroke[QNN_STROKE_COLUMN * lanes] = test->lens.column;
	stroke[QNN_STROKE_THRESHOLD * lanes] = test->threshold + test->lens.wrap;
	lens[QNN_LENS_WRAP * lanes] = (int8_t)test->lens.wrap;
	lens[QNN_LENS_MASK * lanes] = (int8_t)test->lens.mask;
	if (is_oblivious)
		return;
	stroke[QNN_STROKE_FROM * lanes] = test->from;
	stroke[QNN_STROKE_TO * lanes] = test->to;
}

size_t
qnn_sweep_pack_across_trees(const struct qnn_sweep_plan *plan, struct qnn_sweep *sweep)
{
	struct qnn_builder *builder = plan->survey->builder;
	const size_t lanes = plan->kernels->lanes, most = QNN_SWEEP_MAX_VECTORS * lanes;
	const size_t nb_strokes = pack_groups(plan, most, sweep);
	uint8_t *stroke = qnn_builder_alloc(builder, nb_strokes, QNN_STROKE_PARTS * most);
	int8_t *lens = qnn_builder_alloc(builder, nb_strokes, QNN_LENS_PARTS * most);

	sweep->strokes = stroke;
	sweep->stroke_lenses = lens;
	for (uint32_t g = 0; g < sweep->nb_groups && lens != NULL; g++) {
		const struct qnn_sweep_group *group = &sweep->groups[g];
		const uint32_t nb_vectors = QNN_DIV_UP(group->nb_slots, lanes);

		for (uint32_t i = 0; i < group->nb_strokes * nb_vectors; i++) {
			for (uint32_t lane = 0; lane < lanes; lane++)
				write_lane(test_at(plan, group, i % nb_vectors * lanes + lane,
						   i / nb_vectors),
					   group->is_oblivious, lanes, stroke + lane, lens + lane);
			stroke +=
				(group->is_oblivious ? QNN_STROKE_FROM : QNN_STROKE_PARTS) * lanes;
			lens += QNN_LENS_PARTS * lanes;
		}
	}
	sweep->slots_offset = (size_t)QNN_MAX_CHUNKS * QNN_CHUNK_SIZE;
	qnn_sweep_pack_terms(plan, false, sweep);
	return sweep->slots_offset + plan->nb_slots + lanes;
}
