/* SPDX-License-Identifier: BSD-3-Clause */

/* Lays trees out in the walking form of kernels/trees/walk.h. */

#include "ops/trees/walk.h"

#include <math.h>
#include <string.h>

#include "graph/check.h"

#define HOP_COST 1.7
#define LEAF_COST 4
/* The last hops miss the cache more often the larger the forest is. A sweep reads in order. */
#define MISS_COST 4
#define CACHE_SIZE (256.0 * 1024)
#define MAX_MISSES 4
#define KEY_COST 0.4	/* For each feature of a whole row. */
#define GATHER_COST 1.6 /* For each feature that is picked out of a row. */
/* A grove waits for the longest of its walks, which is about this much longer than the mean. */
#define HOPS_PAST_MEAN 4
#define BLIND_HOPS_PAST_MEAN 3
/* The keys of the rows that share a grove's entries should leave those in the cache. */
#define KEYS_SIZE ((size_t)32 * 1024)

struct packer {
	const struct qnn_survey *survey;
	const struct qnn_forest *forest;
	struct qnn_walk *walk;
	bool *is_walked;  /* By tree. */
	uint32_t *places; /* By node: a branch's first pair of entries, or a leaf's
			     QNN_ENTRY_VALUES. */
	uint32_t *keys;	  /* By feature, if only some have a key. */
	uint32_t *entries;
	uint32_t *entry_of; /* By node: one of the entries at which a walk starts on it. */
};

double
qnn_walk_hops_cost(const struct qnn_survey *survey, uint32_t tree, uint32_t max_hops,
		   double mean_hops)
{
	uint32_t nb_targets = survey->trees[tree].nb_targets;
	double size = (double)survey->forest->nb_nodes * QNN_ENTRY_PAIR_SIZE / 2 * sizeof(uint32_t);

	return HOP_COST * fmin(max_hops, mean_hops + HOPS_PAST_MEAN) +
	       MISS_COST * fmin(size / CACHE_SIZE, MAX_MISSES) +
	       LEAF_COST * (nb_targets == 1 ? 1 : 1.2 + nb_targets / 16.0);
}

double
qnn_walk_tree_cost(const struct qnn_survey *survey, uint32_t tree)
{
	const struct qnn_subtree *top = &survey->subtrees[survey->trees[tree].root];

	return qnn_walk_hops_cost(survey, tree, top->max_hops, top->mean_hops);
}

double
qnn_walk_cost(const struct qnn_survey *survey, const uint32_t *trees, uint32_t count)
{
	const uint32_t nb_places = QNN_ROUND_UP(count, QNN_GROVE_SIZE);
	double cost = 0, nb_leaves = 0;

	if (count == 0)
		return 0;
	for (uint32_t i = 0; i < count; i++) {
		cost += qnn_walk_tree_cost(survey, trees[i]);
		nb_leaves += survey->subtrees[survey->trees[trees[i]].root].nb_leaves;
	}
	return cost * nb_places / count +
	       fmin(KEY_COST * survey->nb_features, GATHER_COST * nb_leaves);
}

static bool
is_walked(const struct packer *packer, uint32_t node)
{
	uint32_t tree = packer->survey->subtrees[node].tree;

	return tree != 0 && packer->is_walked[tree - 1];
}

/* Gives keys only to the features in use, if those are few. */
static void
choose_keys(struct packer *packer)
{
	struct qnn_builder *builder = packer->survey->builder;
	uint32_t nb_features = packer->survey->nb_features, count = 0;
	uint32_t *keys = qnn_graph_alloc(builder->graph, nb_features, sizeof(*keys)), *features;

	packer->walk->nb_features = nb_features;
	if (keys == NULL)
		return;
	/* A leaf reads key 0, so there must be one. */
	keys[0] = true;
	for (uint32_t i = 0; i < packer->forest->nb_nodes; i++)
		if (is_walked(packer, i) && !packer->forest->nodes[i].is_leaf)
			keys[packer->forest->nodes[i].feature] = true;
	for (uint32_t i = 0; i < nb_features; i++)
		count += keys[i];
	if (GATHER_COST * count >= KEY_COST * nb_features)
		return;
	features = qnn_builder_alloc(builder, count, sizeof(*features));
	count = 0;
	for (uint32_t i = 0; i < nb_features && features != NULL; i++) {
		if (keys[i] == 0)
			continue;
		keys[i] = count;
		features[count++] = i;
	}
	packer->keys = keys;
	packer->walk->features = features;
	packer->walk->nb_features = count;
}

/*
 * A branch becomes a binary search among its bounds, with a pair of entries for each. NaN ends up
 * in the first span between them or in the last. If it must go right, a bound of infinity makes the
 * last span one that does.
 */
static uint32_t
count_bounds(const struct qnn_tree_node *branch)
{
	return 1 + branch->nb_turns + (branch->nb_turns % 2 != 0 && !branch->nan_goes_left);
}

static void
write_leaf_entry(const struct packer *packer, uint32_t entry, uint32_t values)
{
	packer->entries[entry + QNN_ENTRY_THRESHOLD] = UINT32_MAX;
	packer->entries[entry + QNN_ENTRY_LEFT] = entry;
	packer->entries[entry + QNN_ENTRY_VALUES] = values;
}

static void write_node_entry(const struct packer *packer, uint32_t entry, uint32_t index);

/* The entry at which a walk knows that the feature is in one of the spans from first to last. */
static void
write_span_entry(const struct packer *packer, uint32_t entry, uint32_t index, uint32_t first,
		 uint32_t last)
{
	const struct qnn_tree_node *branch = &packer->forest->nodes[index];
	uint32_t middle = first + (last - first) / 2, bits;

	if (first == last) {
		write_node_entry(packer, entry, first % 2 == 0 ? branch->left : branch->right);
		return;
	}

	float bound = middle <= branch->nb_turns ?
			      qnn_forest_bound(packer->forest, branch, middle) :
			      INFINITY;

	memcpy(&bits, &bound, sizeof(bits));
	packer->entries[entry + QNN_ENTRY_THRESHOLD] = QNN_FLOAT_KEY(bits);
	packer->entries[entry + QNN_ENTRY_KEY] =
		(packer->keys != NULL ? packer->keys[branch->feature] : branch->feature) +
		(branch->nan_goes_left ? 0 : packer->walk->nb_features);
	packer->entries[entry + QNN_ENTRY_LEFT] =
		packer->places[index] + middle * QNN_ENTRY_PAIR_SIZE;
}

static void
write_node_entry(const struct packer *packer, uint32_t entry, uint32_t index)
{
	const struct qnn_tree_node *node = &packer->forest->nodes[index];

	packer->entry_of[index] = entry;
	if (node->is_leaf)
		write_leaf_entry(packer, entry, packer->places[index]);
	else
		write_span_entry(packer, entry, index, 0, count_bounds(node));
}

static void
write_pairs(const struct packer *packer, uint32_t index, uint32_t first, uint32_t last)
{
	uint32_t middle = first + (last - first) / 2;
	uint32_t pair = packer->places[index] + middle * QNN_ENTRY_PAIR_SIZE;

	if (first == last)
		return;
	write_span_entry(packer, pair, index, first, middle);
	write_span_entry(packer, pair + 1, index, middle + 1, last);
	write_pairs(packer, index, first, middle);
	write_pairs(packer, index, middle + 1, last);
}

static uint32_t
leaf_size(const struct packer *packer, uint32_t index)
{
	const struct qnn_survey *survey = packer->survey;

	if (packer->walk->form == QNN_LEAF_LIST)
		return packer->forest->nodes[index].nb_weights + 1;
	if (packer->walk->form == QNN_LEAF_ROW)
		return survey->trees[survey->subtrees[index].tree - 1].nb_targets;
	return 0;
}

static void
pack_leaves(const struct packer *packer, size_t size)
{
	struct qnn_builder *builder = packer->survey->builder;
	struct qnn_walk *walk = packer->walk;
	struct qnn_tree_weight *lists = NULL;
	uint32_t *values = NULL;

	if (walk->form == QNN_LEAF_LIST)
		walk->lists = lists = qnn_builder_alloc(builder, size, sizeof(*lists));
	else
		walk->values = values =
			qnn_builder_alloc(builder, size + QNN_MAX_LANES, sizeof(*values));
	if (qnn_builder_failed(builder))
		return;
	for (size_t i = 0; lists != NULL && i < size; i++)
		lists[i].target = QNN_END_OF_LIST;
	for (uint32_t i = 0; i < packer->forest->nb_nodes; i++) {
		const struct qnn_tree_node *leaf = &packer->forest->nodes[i];
		uint32_t *place = &packer->places[i];

		if (!leaf->is_leaf || !is_walked(packer, i))
			continue;
		for (uint32_t w = 0; lists != NULL && w < leaf->nb_weights; w++)
			lists[*place + w] = packer->forest->weights[leaf->first_weight + w];
		if (values != NULL)
			qnn_survey_leaf_values(packer->survey, i,
					       walk->form == QNN_LEAF_VALUE ? place :
									      values + *place);
	}
}

/* Roots take the first entries, two to a pair. */
static bool
place_nodes(struct packer *packer, uint32_t nb_groves)
{
	struct qnn_builder *builder = packer->survey->builder;
	uint64_t nb_entries = (uint64_t)nb_groves * QNN_GROVE_SIZE / 2 * QNN_ENTRY_PAIR_SIZE;
	/* An empty place in a grove leads to place 0: a row of zeros, or an empty list. */
	uint64_t nb_values = packer->walk->form == QNN_LEAF_ROW ? packer->forest->nb_targets : 1;

	for (uint32_t i = 0; i < packer->forest->nb_nodes; i++) {
		const struct qnn_tree_node *node = &packer->forest->nodes[i];

		if (!is_walked(packer, i))
			continue;
		packer->places[i] = node->is_leaf ? nb_values : nb_entries;
		if (node->is_leaf)
			nb_values += leaf_size(packer, i);
		else
			nb_entries += (uint64_t)count_bounds(node) * QNN_ENTRY_PAIR_SIZE;
	}
	if (!QNN_SUPPORTED(builder->graph, QNN_MAX(nb_entries, nb_values) < INT32_MAX,
			   "the forest is too large"))
		return false;
	packer->walk->entries = packer->entries =
		qnn_builder_alloc(builder, nb_entries, sizeof(*packer->entries));
	pack_leaves(packer, nb_values);
	return !qnn_builder_failed(builder);
}

/* A grove takes hops without looking until the walks of most rows have ended. */
static void
allow_hops(struct qnn_grove_hops *hops, uint32_t most, double mean)
{
	hops->most = QNN_MAX(hops->most, most);
	hops->blind = QNN_MAX(hops->blind, (uint32_t)fmin(most, mean + BLIND_HOPS_PAST_MEAN));
	if (hops->most - hops->blind < BLIND_HOPS_PAST_MEAN)
		hops->blind = hops->most;
}

/* The places that the last grove leaves empty share the first exits, which lead to no value. */
static void
write_exits(const struct packer *packer, const struct qnn_crown *crowns, uint32_t nb_crowns,
	    struct qnn_grove *groves)
{
	size_t count = UINT8_MAX + 1, next = count;
	uint32_t *exits;

	if (nb_crowns == 0)
		return;
	for (uint32_t i = 0; i < nb_crowns; i++)
		count += crowns[i].nb_exits;
	packer->walk->exits = exits =
		qnn_builder_alloc(packer->survey->builder, count, sizeof(*exits));
	for (size_t i = 0; i < next && exits != NULL; i++)
		exits[i] = groves[(nb_crowns - 1) / QNN_GROVE_SIZE].root[QNN_GROVE_SIZE - 1];
	for (uint32_t i = 0; i < nb_crowns && exits != NULL; i++) {
		struct qnn_grove *grove = &groves[i / QNN_GROVE_SIZE];

		grove->slot[i % QNN_GROVE_SIZE] = crowns[i].slot;
		grove->first_exit[i % QNN_GROVE_SIZE] = next;
		allow_hops(&grove->from_exit, crowns[i].height, crowns[i].mean_hops);
		for (uint32_t e = 0; e < crowns[i].nb_exits; e++)
			exits[next++] = packer->entry_of[crowns[i].exits[e]];
	}
}

static void
write_groves(const struct packer *packer, const uint32_t *trees, struct qnn_grove *groves,
	     uint32_t nb_groves)
{
	for (uint32_t i = 0; i < nb_groves * QNN_GROVE_SIZE; i++) {
		struct qnn_grove *grove = &groves[i / QNN_GROVE_SIZE];
		uint32_t entry = i / 2 * QNN_ENTRY_PAIR_SIZE + i % 2, place = i % QNN_GROVE_SIZE;

		grove->root[place] = entry;
		if (trees[i] == QNN_NO_TREE) {
			write_leaf_entry(packer, entry, 0);
			continue;
		}

		const struct qnn_tree tree = packer->survey->trees[trees[i]];

		write_node_entry(packer, entry, tree.root);
		grove->first_target[place] = tree.first_target;
		grove->nb_targets[place] = tree.nb_targets;
		grove->has_same_targets =
			place == 0 ||
			(grove->has_same_targets && tree.first_target == grove->first_target[0] &&
			 tree.nb_targets == grove->nb_targets[0]);
		allow_hops(&grove->from_root, packer->survey->subtrees[tree.root].max_hops,
			   packer->survey->subtrees[tree.root].mean_hops);
	}
}

size_t
qnn_walk_pack(const struct qnn_survey *survey, const uint32_t *trees, uint32_t nb_groves,
	      const struct qnn_crown *crowns, uint32_t nb_crowns, struct qnn_walk *walk)
{
	struct qnn_builder *builder = survey->builder;
	const struct qnn_forest *forest = survey->forest;
	struct qnn_grove *groves = qnn_builder_alloc(builder, nb_groves, sizeof(*groves));
	struct packer packer = {
		.survey = survey,
		.forest = forest,
		.walk = walk,
		.is_walked = qnn_graph_alloc(builder->graph, forest->nb_trees, sizeof(bool)),
		.entry_of = qnn_graph_alloc(builder->graph, forest->nb_nodes, sizeof(uint32_t)),
		.places = qnn_graph_alloc(builder->graph, forest->nb_nodes, sizeof(uint32_t)),
	};

	if (qnn_builder_failed(builder))
		return 0;
	*walk = (struct qnn_walk){.groves = groves,
				  .form = survey->form != QNN_SUM_DOUBLE ? QNN_LEAF_VALUE :
									   QNN_LEAF_LIST,
				  .aggregate = forest->aggregate};
	for (uint32_t i = 0; i < nb_groves * QNN_GROVE_SIZE; i++) {
		if (trees[i] == QNN_NO_TREE)
			continue;
		packer.is_walked[trees[i]] = true;
		if (survey->form != QNN_SUM_DOUBLE && survey->trees[trees[i]].nb_targets > 1)
			walk->form = QNN_LEAF_ROW;
	}
	choose_keys(&packer);
	if (!place_nodes(&packer, nb_groves))
		return 0;
	write_groves(&packer, trees, groves, nb_groves);
	for (uint32_t i = 0; i < forest->nb_nodes; i++)
		if (is_walked(&packer, i) && !forest->nodes[i].is_leaf)
			write_pairs(&packer, i, 0, count_bounds(&forest->nodes[i]));
	write_exits(&packer, crowns, nb_crowns, groves);

	size_t row_size = qnn_walk_keys_per_row(walk) * sizeof(uint32_t);

	walk->rows_at_once = QNN_MIN(QNN_DIV_UP(KEYS_SIZE, row_size), QNN_MAX_BLOCK_ROWS);
	return (walk->rows_at_once + 1) * row_size;
}
