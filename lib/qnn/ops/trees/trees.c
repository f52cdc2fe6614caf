/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * TREES: picks an algorithm for each number of rows, and runs it.
 *
 * Shallow trees are swept with lanes across samples or across trees, or walked, whichever costs
 * least for the rows at hand. Deep trees are walked, from their roots or from below a swept crown.
 * Every method adds the same numbers.
 */

#include <math.h>
#include <string.h>

#include "ops/trees/algorithms.h"
#include "ops/trees/sweep.h"
#include "ops/trees/walk.h"

/* With so many targets that the sums of a whole block would be larger, rows go one by one. */
#define MAX_SUMS_SIZE ((size_t)1024 * 1024)

/*
 * Fewer features cost little to copy. The copies lie together, while the ops' own buffers may all
 * compete for one set of the cache.
 */
#define MIN_FEATURES_IN_PLACE 64

/* Cycles for a walk to find the entry of a crown's exit. */
#define EXIT_COST 1.5

enum method {
	METHOD_WALK,
	METHOD_ACROSS_TREES,
	METHOD_ACROSS_SAMPLES,
	METHOD_CROWNS, /* Across samples too. */
	METHOD_COUNT,
	METHOD_CHEAPEST = METHOD_COUNT,
};

struct trees_step {
	struct qnn_step step;
	const struct qnn_sweep_kernels *sweeper;
	const struct qnn_walk_kernels *walker;
	const struct qnn_buffer *in, *out, *sums, *work;
	int port;	/* Where the features are, if in is NULL. */
	size_t nb_rows; /* Of one sample. */
	size_t nb_features, nb_targets;
	size_t block_rows, pitch;

	uint8_t methods[QNN_MAX_BLOCK_ROWS + 1]; /* By the number of rows in a block. */
	struct qnn_sweep sweeps[METHOD_COUNT];
	size_t keys_offset; /* In work. A walk must not overwrite what the crowns have left there.
			     */
	struct qnn_walk walk;
	uint32_t nb_groves, nb_deep_groves; /* The deep ones come first. */

	enum qnn_sum_form form;
	const double *bases, *units;
};

static void
start_sums(const struct trees_step *self, const struct qnn_tree_block *block)
{
	double *reals = (double *)block->sums;

	if (self->form != QNN_SUM_DOUBLE) {
		memset(block->sums, 0, block->nb_rows * block->pitch * sizeof(*block->sums));
		return;
	}
	for (size_t i = 0; i < block->nb_rows * self->nb_targets; i++)
		reals[i] = qnn_forest_start(self->walk.aggregate);
}

static void
finish_sums(const struct trees_step *self, const struct qnn_tree_block *block, float *out)
{
	const double *reals = (const double *)block->sums;

	if (self->form == QNN_SUM_DOUBLE) {
		for (size_t i = 0; i < block->nb_rows * self->nb_targets; i++)
			out[i] = (float)qnn_forest_finish(self->walk.aggregate, reals[i]);
		return;
	}
	for (size_t target = 0; target < self->nb_targets; target++) {
		const double base = self->bases[target], unit = self->units[target];

		for (size_t row = 0; row < block->nb_rows; row++) {
			union {
				uint32_t bits;
				int32_t count;
				float real;
			} sum = {block->sums[row * block->pitch + target]};

			out[row * self->nb_targets + target] =
				(float)(base + (self->form == QNN_SUM_FLOAT ? sum.real :
									      unit * sum.count));
		}
	}
}

static void
run_block(const struct trees_step *self, const struct qnn_tree_block *block, float *out)
{
	enum method method = self->methods[block->nb_rows];
	uint32_t nb_groves = method == METHOD_WALK ? self->nb_groves : self->nb_deep_groves;
	const struct qnn_sweep *sweep = &self->sweeps[method];
	const uint8_t *slots = (const uint8_t *)block->work + sweep->slots_offset;
	struct qnn_tree_block walked = *block;

	start_sums(self, block);
	if (method == METHOD_ACROSS_TREES)
		self->sweeper->across_trees(sweep, block);
	else if (method != METHOD_WALK)
		self->sweeper->across_samples(sweep, block);
	walked.work = (char *)block->work + self->keys_offset;
	if (nb_groves > 0)
		self->walker->walk(&self->walk, nb_groves,
				   (struct qnn_swept){method == METHOD_CROWNS ? slots : NULL,
						      self->block_rows},
				   &walked);
	finish_sums(self, block, out);
}

static void
run_trees(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct trees_step *self = (const void *)step;
	float *out = (float *)qnn_tile_at(tile, self->out);
	const void *rows[QNN_MAX_BLOCK_ROWS];
	struct qnn_tree_block block = {
		.rows = rows,
		.sums = (uint32_t *)qnn_tile_at(tile, self->sums),
		.pitch = self->pitch,
		.work = qnn_tile_at(tile, self->work),
	};
	const size_t nb_rows = self->nb_rows * tile->nb_samples;

	for (size_t first = 0; first < nb_rows; first += block.nb_rows) {
		block.nb_rows = QNN_MIN(nb_rows - first, self->block_rows);
		if (self->in == NULL)
			block.rows = &tile->batch->inputs[self->port][tile->first + first];
		for (size_t row = 0; self->in != NULL && row < block.nb_rows; row++)
			rows[row] = (const float *)qnn_tile_at(tile, self->in) +
				    (first + row) * self->nb_features;
		run_block(self, &block, out + first * self->nb_targets);
	}
}

/* The deep trees, padded to whole groves, and then the shallow ones, padded too. */
struct division {
	uint32_t *deep, *shallow;
	uint32_t nb_deep, nb_shallow;
};

static bool
is_shallow(const struct qnn_sweep_plan *plan, uint32_t tree, enum method wanted)
{
	const double test_cost = qnn_sweep_test_cost(plan), cost = qnn_sweep_tree_cost(plan, tree);

	if (plan->survey->form == QNN_SUM_DOUBLE || cost == INFINITY)
		return false;
	if (wanted == METHOD_ACROSS_TREES || wanted == METHOD_ACROSS_SAMPLES)
		return true;

	const struct qnn_crown crown = qnn_crown_choose(plan->survey, tree, test_cost);

	return cost < crown.nb_exits * test_cost + crown.walk_cost + EXIT_COST;
}

/* Leaves out the trees that the bases have taken up, and those without a weight. */
static struct division
divide_trees(const struct qnn_sweep_plan *plan, enum method wanted)
{
	const struct qnn_survey *survey = plan->survey;
	const size_t nb_trees = survey->forest->nb_trees,
		     room = nb_trees + (size_t)2 * QNN_GROVE_SIZE;
	uint32_t *shallow = qnn_graph_alloc(survey->builder->graph, nb_trees, sizeof(*shallow));
	struct division division = {
		.deep = qnn_graph_alloc(survey->builder->graph, room, sizeof(*division.deep))};

	if (division.deep == NULL)
		return division;
	for (size_t i = 0; i < room; i++)
		division.deep[i] = QNN_NO_TREE;
	for (uint32_t i = 0; i < nb_trees; i++) {
		const struct qnn_tree *tree = &survey->trees[i];

		if (tree->nb_targets == 0 ||
		    (survey->form != QNN_SUM_DOUBLE && survey->forest->nodes[tree->root].is_leaf))
			continue;
		if (is_shallow(plan, i, wanted))
			shallow[division.nb_shallow++] = i;
		else
			division.deep[division.nb_deep++] = i;
	}
	division.shallow =
		memcpy(division.deep + QNN_ROUND_UP((size_t)division.nb_deep, QNN_GROVE_SIZE),
		       shallow, division.nb_shallow * sizeof(*shallow));
	return division;
}

/* All that the methods are chosen from. */
struct candidates {
	struct division trees;
	struct qnn_sweep_plan plain, crowned;
	struct qnn_crown *crowns;
	double shallow_walk_cost; /* For one row. */
	double crowns_saving;	  /* Of the deep trees' walk, for one row. */
};

static void
prepare_candidates(struct candidates *all, enum method wanted)
{
	const struct qnn_survey *survey = all->plain.survey;
	const struct division trees = all->trees = divide_trees(&all->plain, wanted);

	all->crowned = all->plain;
	all->crowns = qnn_graph_alloc(survey->builder->graph, trees.nb_deep, sizeof(*all->crowns));
	if (qnn_builder_failed(survey->builder))
		return;
	for (uint32_t i = 0; i < trees.nb_deep; i++) {
		all->crowns[i] =
			qnn_crown_choose(survey, trees.deep[i], qnn_sweep_test_cost(&all->plain));
		all->crowns_saving += qnn_walk_tree_cost(survey, trees.deep[i]) -
				      all->crowns[i].walk_cost - EXIT_COST;
	}
	all->shallow_walk_cost = qnn_walk_cost(survey, trees.shallow, trees.nb_shallow);
	qnn_sweep_prepare(&all->plain, trees.shallow, trees.nb_shallow, NULL, 0);
	qnn_sweep_prepare(&all->crowned, trees.shallow, trees.nb_deep > 0 ? trees.nb_shallow : 0,
			  all->crowns, trees.nb_deep);
}

/* Leaves out the walk of the deep trees from their roots, which all methods would share. */
static double
cost_of(const struct candidates *all, enum method method, uint32_t nb_rows)
{
	switch (method) {
	case METHOD_ACROSS_TREES:
		return qnn_sweep_trees_cost(&all->plain, nb_rows);
	case METHOD_ACROSS_SAMPLES:
		return qnn_sweep_samples_cost(&all->plain, nb_rows);
	case METHOD_CROWNS:
		return qnn_sweep_samples_cost(&all->crowned, nb_rows) -
		       nb_rows * all->crowns_saving;
	default:
		return nb_rows * all->shallow_walk_cost;
	}
}

static void
choose_methods(struct trees_step *step, const struct candidates *all, enum method wanted,
	       bool is_used[METHOD_COUNT])
{
	/* Lanes across samples add to the sums of a whole block. */
	const enum method end = step->block_rows > 1 ? METHOD_COUNT : METHOD_ACROSS_SAMPLES;

	for (uint32_t nb_rows = 1; nb_rows <= step->block_rows; nb_rows++) {
		enum method best = METHOD_WALK;
		double best_cost = INFINITY;

		for (enum method method = 0; method < end; method++) {
			double cost = cost_of(all, method, nb_rows);

			if (method == wanted && cost < INFINITY)
				cost = -INFINITY;
			if (cost < best_cost) {
				best = method;
				best_cost = cost;
			}
		}
		step->methods[nb_rows] = best;
		is_used[best] = true;
	}
}

/* Packs only what some number of rows will use. Returns the bytes of work that they need. */
static size_t
pack_methods(struct trees_step *step, const struct qnn_survey *survey, enum method wanted)
{
	struct candidates all = {.plain = {.survey = survey, .kernels = step->sweeper}};
	struct qnn_sweep *sweeps = step->sweeps;
	size_t sizes[METHOD_COUNT] = {0}, size = 0;
	bool is_used[METHOD_COUNT] = {0};

	prepare_candidates(&all, wanted);
	if (qnn_builder_failed(survey->builder))
		return 0;
	choose_methods(step, &all, wanted, is_used);
	if (is_used[METHOD_ACROSS_TREES])
		sizes[METHOD_ACROSS_TREES] =
			qnn_sweep_pack_across_trees(&all.plain, &sweeps[METHOD_ACROSS_TREES]);
	if (is_used[METHOD_ACROSS_SAMPLES])
		sizes[METHOD_ACROSS_SAMPLES] =
			qnn_sweep_pack_across_samples(&all.plain, &sweeps[METHOD_ACROSS_SAMPLES]);
	if (is_used[METHOD_CROWNS])
		step->keys_offset =
			qnn_sweep_pack_across_samples(&all.crowned, &sweeps[METHOD_CROWNS]);
	step->nb_groves = step->nb_deep_groves = QNN_DIV_UP(all.trees.nb_deep, QNN_GROVE_SIZE);
	if (is_used[METHOD_WALK])
		step->nb_groves += QNN_DIV_UP(all.trees.nb_shallow, QNN_GROVE_SIZE);
	sizes[METHOD_WALK] =
		step->keys_offset +
		qnn_walk_pack(survey, all.trees.deep, step->nb_groves, all.crowns,
			      is_used[METHOD_CROWNS] ? all.trees.nb_deep : 0, &step->walk);
	for (enum method method = 0; method < METHOD_COUNT; method++)
		size = QNN_MAX(size, sizes[method]);
	return size;
}

static void
pack_trees(struct qnn_builder *builder, const struct qnn_node *node, enum method wanted)
{
	struct qnn_survey survey = {builder, node->forest,
				    .nb_features = node->inputs[0]->shape.dim[1]};
	struct trees_step step = {
		.step.run = run_trees,
		.sweeper = SIMD_TABLE(qnn_sweep_kernels, builder->isa),
		.walker = SIMD_TABLE(qnn_walk_kernels, builder->isa),
		.nb_rows = node->shape.dim[0],
		.nb_features = survey.nb_features,
		.nb_targets = node->forest->nb_targets,
		.pitch = 2 * (size_t)node->forest->nb_targets,
	};
	size_t work_size;

	if (!qnn_survey_forest(&survey))
		return;
	step.form = survey.form;
	step.bases = survey.bases;
	step.units = survey.units;
	if (survey.form != QNN_SUM_DOUBLE) {
		step.pitch = step.nb_targets == 1 ?
				     1 :
				     QNN_ROUND_UP(step.nb_targets, builder->kernels->lanes);
	}
	step.block_rows = step.sweeper->block_rows;
	if (step.block_rows * step.pitch * sizeof(uint32_t) > MAX_SUMS_SIZE)
		step.block_rows = 1;
	work_size = pack_methods(&step, &survey, wanted);
	step.port = qnn_builder_input_port(builder, node->inputs[0]);
	if (step.port < 0)
		step.in = qnn_builder_read(builder, node->inputs[0]);
	step.sums =
		qnn_builder_temporary(builder, 0, step.block_rows * step.pitch * sizeof(uint32_t));
	step.work = qnn_builder_temporary(builder, 0, work_size);
	step.out = qnn_builder_write(builder, node);
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

static bool
applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_node *x = match->node->inputs[0];

	(void)builder;
	if (x->shape.dim[0] == 1 && x->shape.dim[1] >= MIN_FEATURES_IN_PLACE)
		match->can_read_port = x;
	return true;
}

static void
pack_cheapest(struct qnn_builder *builder, const struct qnn_node *node)
{
	pack_trees(builder, node, METHOD_CHEAPEST);
}

static void
pack_walk(struct qnn_builder *builder, const struct qnn_node *node)
{
	pack_trees(builder, node, METHOD_WALK);
}

static void
pack_across_trees(struct qnn_builder *builder, const struct qnn_node *node)
{
	pack_trees(builder, node, METHOD_ACROSS_TREES);
}

static void
pack_across_samples(struct qnn_builder *builder, const struct qnn_node *node)
{
	pack_trees(builder, node, METHOD_ACROSS_SAMPLES);
}

static void
pack_crowns(struct qnn_builder *builder, const struct qnn_node *node)
{
	pack_trees(builder, node, METHOD_CROWNS);
}

/* The first wins, as it may use a different method for each burst. A test can force the others. */
const struct qnn_algorithm *const qnn_tree_algorithms[] = {
	QNN_ALGORITHM("trees", QNN_OP_TREES, .applies = applies, .pack = pack_cheapest),
	QNN_ALGORITHM("tree walk", QNN_OP_TREES, .applies = applies, .pack = pack_walk),
	QNN_ALGORITHM("sweep across trees", QNN_OP_TREES, .applies = applies,
		      .pack = pack_across_trees),
	QNN_ALGORITHM("sweep across samples", QNN_OP_TREES, .applies = applies,
		      .pack = pack_across_samples),
	QNN_ALGORITHM("sweep of crowns", QNN_OP_TREES, .applies = applies, .pack = pack_crowns),
	&qnn_distances_algorithm,
	&qnn_gaussians_algorithm,
	&qnn_coupling_algorithm,
	NULL,
};
