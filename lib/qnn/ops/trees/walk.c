/* SPDX-License-Identifier: BSD-3-Clause */

/* TREES: lays a forest out in the walking form that kernels.h describes. */

#include <math.h>
#include <string.h>

#include "graph/check.h"
#include "graph/forest.h"
#include "kernels/trees/trees.h"
#include "ops/algorithm.h"

struct trees_step {
	struct qnn_step step;
	const struct qnn_tree_kernels *kernels;
	const struct qnn_buffer *in, *out, *work;
	size_t nb_rows; /* Of one sample. */
	struct qnn_trees trees;
};

struct node_facts {
	uint32_t tree; /* Counted from 1; 0 for a node that no root reaches. */
	uint32_t depth;
	/* The cell of a branch's left child, or where a leaf's values start. */
	uint32_t place;
};

struct layout {
	const struct qnn_forest *forest;
	uint32_t nb_features;
	struct node_facts *facts;
	struct qnn_grove *groves;
	uint32_t *cells;
	float *values;
	uint64_t nb_cells, nb_values;
};

static void
run_trees(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct trees_step *self = (const void *)step;

	self->kernels->walk(&self->trees, (const float *)qnn_tile_at(tile, self->in),
			    (float *)qnn_tile_at(tile, self->out), self->nb_rows * tile->nb_samples,
			    qnn_tile_at(tile, self->work));
}

static void
widen(uint32_t *first, uint32_t *end, uint32_t target)
{
	*first = *end == 0 ? target : QNN_MIN(*first, target);
	*end = QNN_MAX(*end, target + 1);
}

static bool
claim(struct qnn_graph *graph, struct node_facts *facts, uint32_t tree, uint32_t depth)
{
	if (!QNN_SUPPORTED(graph, facts->tree == 0 || facts->tree == tree,
			   "two trees share a node"))
		return false;
	facts->tree = tree;
	facts->depth = QNN_MAX(facts->depth, depth);
	return true;
}

/* Finds each node's tree, and each tree's depth and targets. Parents come before children. */
static bool
survey(struct qnn_graph *graph, struct layout *layout)
{
	const struct qnn_forest *forest = layout->forest;

	for (uint32_t tree = 0; tree < forest->nb_trees; tree++)
		claim(graph, &layout->facts[forest->roots[tree]], tree + 1, 0);
	for (uint32_t i = 0; i < forest->nb_nodes; i++) {
		const struct qnn_tree_node *node = &forest->nodes[i];
		const struct node_facts facts = layout->facts[i];

		if (facts.tree == 0)
			continue;
		if (!node->is_leaf) {
			claim(graph, &layout->facts[node->left], facts.tree, facts.depth + 1);
			claim(graph, &layout->facts[node->right], facts.tree, facts.depth + 1);
			continue;
		}

		struct qnn_grove *grove = &layout->groves[(facts.tree - 1) / QNN_GROVE_SIZE];
		uint32_t slot = (facts.tree - 1) % QNN_GROVE_SIZE;

		grove->depth = QNN_MAX(grove->depth, facts.depth);
		for (uint32_t w = 0; w < node->nb_weights; w++) {
			uint32_t target = forest->weights[node->first_weight + w].target;

			widen(&grove->tree_first_target[slot], &grove->tree_end_target[slot],
			      target);
			widen(&grove->first_target, &grove->end_target, target);
		}
	}
	return graph->status == 0;
}

struct targets {
	uint32_t first, count;
};

static struct targets
targets_of(const struct layout *layout, uint32_t node)
{
	uint32_t tree = layout->facts[node].tree - 1, slot = tree % QNN_GROVE_SIZE;
	const struct qnn_grove *grove = &layout->groves[tree / QNN_GROVE_SIZE];

	return (struct targets){grove->tree_first_target[slot],
				grove->tree_end_target[slot] - grove->tree_first_target[slot]};
}

static void
assign_places(struct layout *layout)
{
	for (uint32_t i = 0; i < layout->forest->nb_nodes; i++) {
		bool is_leaf = layout->forest->nodes[i].is_leaf;
		uint64_t *next = is_leaf ? &layout->nb_values : &layout->nb_cells;

		if (layout->facts[i].tree == 0)
			continue;
		layout->facts[i].place = (uint32_t)*next;
		*next += is_leaf ? targets_of(layout, i).count : QNN_CELL_PAIR_SIZE;
	}
}

static void
write_leaf_cell(const struct layout *layout, uint32_t cell, uint32_t values)
{
	layout->cells[cell + QNN_CELL_THRESHOLD] = UINT32_MAX;
	layout->cells[cell + QNN_CELL_LEFT] = cell;
	layout->cells[cell + QNN_CELL_VALUES] = values;
}

static void
write_cell(const struct layout *layout, uint32_t cell, uint32_t index)
{
	const struct qnn_tree_node *node = &layout->forest->nodes[index];
	uint32_t bits;

	if (node->is_leaf) {
		write_leaf_cell(layout, cell, layout->facts[index].place);
		return;
	}
	memcpy(&bits, &node->threshold, sizeof(bits));
	layout->cells[cell + QNN_CELL_THRESHOLD] = QNN_FLOAT_KEY(bits);
	layout->cells[cell + QNN_CELL_KEY] =
		node->feature + (node->nan_goes_left ? 0 : layout->nb_features);
	layout->cells[cell + QNN_CELL_LEFT] = layout->facts[index].place;
}

static void
write_values(const struct layout *layout, uint32_t index)
{
	const struct qnn_forest *forest = layout->forest;
	const struct qnn_tree_node *leaf = &forest->nodes[index];
	const struct targets targets = targets_of(layout, index);
	float *values = layout->values + layout->facts[index].place;

	for (uint32_t i = 0; forest->aggregate != QNN_REDUCE_SUM && i < targets.count; i++)
		values[i] = forest->aggregate == QNN_REDUCE_MAX ? -INFINITY : INFINITY;
	for (uint32_t w = 0; w < leaf->nb_weights; w++) {
		struct qnn_tree_weight weight = forest->weights[leaf->first_weight + w];
		float *value = &values[weight.target - targets.first];

		*value = forest->aggregate == QNN_REDUCE_SUM ? *value + weight.value :
			 forest->aggregate == QNN_REDUCE_MAX ? fmaxf(*value, weight.value) :
							       fminf(*value, weight.value);
	}
}

/* Roots take the first cells, two to a pair. Those that fill the last grove are empty leaves. */
static void
write_forest(const struct layout *layout, uint32_t nb_groves)
{
	const struct qnn_forest *forest = layout->forest;

	for (uint32_t tree = 0; tree < nb_groves * QNN_GROVE_SIZE; tree++) {
		uint32_t cell = tree / 2 * QNN_CELL_PAIR_SIZE + tree % 2;

		layout->groves[tree / QNN_GROVE_SIZE].root[tree % QNN_GROVE_SIZE] = cell;
		if (tree < forest->nb_trees)
			write_cell(layout, cell, forest->roots[tree]);
		else
			write_leaf_cell(layout, cell, 0);
	}
	for (uint32_t i = 0; i < forest->nb_nodes; i++) {
		if (layout->facts[i].tree == 0)
			continue;
		if (forest->nodes[i].is_leaf) {
			write_values(layout, i);
		} else {
			write_cell(layout, layout->facts[i].place, forest->nodes[i].left);
			write_cell(layout, layout->facts[i].place + 1, forest->nodes[i].right);
		}
	}
}

static bool
lay_out(struct qnn_builder *builder, const struct qnn_forest *forest, struct qnn_trees *trees)
{
	const uint32_t lanes = builder->kernels->lanes;
	struct layout layout = {
		.forest = forest,
		.nb_features = trees->nb_features,
		.facts = qnn_graph_alloc(builder->graph, forest->nb_nodes, sizeof(*layout.facts)),
		.groves = qnn_builder_alloc(builder, trees->nb_groves, sizeof(*layout.groves)),
		.nb_cells = (uint64_t)trees->nb_groves * QNN_GROVE_SIZE / 2 * QNN_CELL_PAIR_SIZE,
		.nb_values = lanes,
	};

	if (qnn_builder_failed(builder) || !survey(builder->graph, &layout))
		return false;
	assign_places(&layout);
	if (!QNN_SUPPORTED(builder->graph, QNN_MAX(layout.nb_cells, layout.nb_values) < INT32_MAX,
			   "the forest is too large"))
		return false;
	layout.cells = qnn_builder_alloc(builder, layout.nb_cells, sizeof(*layout.cells));
	layout.values = qnn_builder_alloc(builder, layout.nb_values + lanes, sizeof(float));
	if (qnn_builder_failed(builder))
		return false;
	write_forest(&layout, trees->nb_groves);
	trees->groves = layout.groves;
	trees->cells = layout.cells;
	trees->values = layout.values;
	return true;
}

static void
pack_walk(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_forest *forest = node->forest;
	struct trees_step step = {
		.step.run = run_trees,
		.kernels = SIMD_TABLE(qnn_tree_kernels, builder->isa),
		.nb_rows = node->shape.dim[0],
		.trees =
			{
				.nb_groves = QNN_DIV_UP(forest->nb_trees, QNN_GROVE_SIZE),
				.nb_features = node->inputs[0]->shape.dim[1],
				.nb_targets = forest->nb_targets,
				.aggregate = forest->aggregate,
			},
	};
	size_t work_words = QNN_GROVE_SIZE + 2 * (size_t)step.trees.nb_features +
			    QNN_ROUND_UP(forest->nb_targets, builder->kernels->lanes);

	if (!lay_out(builder, forest, &step.trees))
		return;
	step.in = qnn_builder_read(builder, node->inputs[0]);
	step.work = qnn_builder_temporary(builder, step.nb_rows * work_words * sizeof(uint32_t), 0);
	step.out = qnn_builder_write(builder, node);
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

const struct qnn_algorithm *const qnn_tree_algorithms[] = {
	QNN_ALGORITHM("tree walk", QNN_OP_TREES, .pack = pack_walk),
	NULL,
};
