/* SPDX-License-Identifier: BSD-3-Clause */

/* The tree ensembles of ai.onnx.ml, which spread each tree over parallel lists. */

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "onnx/forest.h"
#include "onnx/op_ml.h"
#include "onnx/operator.h"

/* Numbered as the TreeEnsemble operator does. */
enum aggregate {
	AGGREGATE_AVERAGE,
	AGGREGATE_SUM,
	AGGREGATE_MIN,
	AGGREGATE_MAX
};

/* The older operators name a node by two numbers. */
struct node_key {
	int64_t tree, node;
	uint32_t index;
};

static void
check_length(const struct onnx_call *call, const char *name, size_t found, size_t needed)
{
	if (found != needed)
		qnn_graph_fail(call->graph, -EINVAL, "'%s' has %zu values, not %zu", name, found,
			       needed);
}

static const int64_t *
int_column(const struct onnx_call *call, const char *name, size_t length)
{
	struct onnx_ints list = qnn_onnx_ints(call, name, ONNX_NO_INPUT);

	check_length(call, name, list.count, length);
	return list.values;
}

static const struct qnn_node *
real_column(const struct onnx_call *call, const char *name, const struct qnn_node *column,
	    size_t length)
{
	check_length(call, name, column != NULL ? qnn_node_elements(column) : 0, length);
	return column;
}

static uint32_t
checked_index(const struct onnx_call *call, const char *what, int64_t index, size_t count)
{
	if (index >= 0 && (size_t)index < count)
		return index;
	qnn_graph_fail(call->graph, -EINVAL, "%s %" PRId64 " is out of range: there are %zu", what,
		       index, count);
	return 0;
}

static void
set_targets(const struct onnx_call *call, struct onnx_forest *forest, int64_t count)
{
	if (count < 1 || (uint64_t)count > QNN_MAX_ELEMENTS)
		qnn_graph_fail(call->graph, count < 1 ? -EINVAL : -ENOTSUP,
			       "it has %" PRId64 " targets", count);
	forest->nb_targets = count;
}

/* The columns that every version has. The first count nodes have their modes already. */
static void
read_conditions(const struct onnx_call *call, struct onnx_forest *forest, size_t count,
		const struct qnn_node *thresholds, const struct qnn_node *x)
{
	const char *nan_name = "nodes_missing_value_tracks_true";
	struct onnx_ints nan_is_true = qnn_onnx_ints(call, nan_name, ONNX_NO_INPUT);
	const int64_t *features = int_column(call, "nodes_featureids", count);

	if (nan_is_true.count != 0)
		check_length(call, nan_name, nan_is_true.count, count);
	for (size_t i = 0; i < count && call->graph->status == 0; i++) {
		struct onnx_tree_node *node = &forest->nodes[i];

		if (node->mode == ONNX_BRANCH_LEAF)
			continue;
		node->feature = checked_index(call, "feature", features[i], x->shape.dim[1]);
		node->threshold = qnn_constant_real(thresholds, i);
		node->nan_is_true = nan_is_true.count != 0 && nan_is_true.values[i] != 0;
	}
}

static struct qnn_node *
aggregate(struct qnn_graph *graph, struct qnn_node *x, struct onnx_forest *forest,
	  enum aggregate function)
{
	static const enum qnn_reduce kinds[] = {QNN_REDUCE_SUM, QNN_REDUCE_SUM, QNN_REDUCE_MIN,
						QNN_REDUCE_MAX};
	struct qnn_node *scores;

	forest->aggregate = kinds[function];
	scores = qnn_onnx_build_trees(graph, x, forest);
	if (function == AGGREGATE_AVERAGE)
		return ONNX_WITH(graph, DIV, scores, (float)forest->nb_trees);
	return scores;
}

static int
compare_keys(const void *left, const void *right)
{
	const struct node_key *a = left, *b = right;

	if (a->tree != b->tree)
		return a->tree < b->tree ? -1 : 1;
	return (a->node > b->node) - (a->node < b->node);
}

/* Sorts the keys, and finds each tree's root: the node that the file lists first. */
static const struct node_key *
read_keys(const struct onnx_call *call, struct onnx_forest *forest, const int64_t *trees)
{
	const int64_t *nodes = int_column(call, "nodes_nodeids", forest->nb_nodes);
	struct node_key *keys = qnn_graph_alloc(call->graph, forest->nb_nodes, sizeof(*keys));
	bool is_sorted = true;

	forest->roots = qnn_graph_alloc(call->graph, forest->nb_nodes, sizeof(*forest->roots));
	if (call->graph->status != 0)
		return NULL;
	for (uint32_t i = 0; i < forest->nb_nodes; i++) {
		keys[i] = (struct node_key){trees[i], nodes[i], i};
		is_sorted = is_sorted && (i == 0 || compare_keys(&keys[i - 1], &keys[i]) < 0);
	}
	if (!is_sorted)
		qsort(keys, forest->nb_nodes, sizeof(*keys), compare_keys);
	for (uint32_t i = 0; i < forest->nb_nodes; i++) {
		if (i == 0 || keys[i].tree != keys[i - 1].tree)
			forest->roots[forest->nb_trees++] = keys[i].index;
		else if (keys[i].node == keys[i - 1].node)
			return qnn_graph_fail(call->graph, -EINVAL,
					      "tree %" PRId64 " has node %" PRId64 " twice",
					      keys[i].tree, keys[i].node);
		else if (keys[i].index < forest->roots[forest->nb_trees - 1])
			forest->roots[forest->nb_trees - 1] = keys[i].index;
	}
	return keys;
}

/* The sorted keys, and the one found last: exporters number a tree's nodes without gaps. */
struct node_finder {
	const struct onnx_call *call;
	const struct node_key *keys;
	size_t count;
	size_t last;
};

static uint32_t
find_node(struct node_finder *finder, int64_t tree, int64_t node)
{
	const struct node_key wanted = {.tree = tree, .node = node};
	size_t guess = finder->last + node - finder->keys[finder->last].node;
	const struct node_key *key = &finder->keys[guess < finder->count ? guess : 0];

	if (compare_keys(key, &wanted) != 0)
		key = bsearch(&wanted, finder->keys, finder->count, sizeof(*key), compare_keys);
	if (key == NULL) {
		qnn_graph_fail(finder->call->graph, -EINVAL,
			       "tree %" PRId64 " has no node %" PRId64, tree, node);
		return 0;
	}
	finder->last = key - finder->keys;
	return key->index;
}

static void
read_named_modes(const struct onnx_call *call, struct onnx_forest *forest)
{
	static const char *const names[] = {"BRANCH_LEQ", "BRANCH_LT",	"BRANCH_GTE", "BRANCH_GT",
					    "BRANCH_EQ",  "BRANCH_NEQ", "LEAF",	      NULL};
	const Onnx__AttributeProto *modes = ONNX_ATTRIBUTE(call, "nodes_modes", STRINGS);

	if (modes == NULL || modes->n_strings == 0) {
		qnn_graph_fail(call->graph, -EINVAL, "it has no nodes");
		return;
	}
	forest->nb_nodes = modes->n_strings;
	forest->nodes = qnn_graph_alloc(call->graph, forest->nb_nodes, sizeof(*forest->nodes));
	for (size_t i = 0; i < modes->n_strings && call->graph->status == 0; i++) {
		int mode = qnn_onnx_match(call->graph, "mode", &modes->strings[i], names);

		forest->nodes[i].mode = mode < ONNX_BRANCH_MEMBER ? mode : ONNX_BRANCH_LEAF;
	}
}

/* The lists PREFIX_treeids and so on, grouped by leaf. A branch's weights count for nothing. */
static void
read_votes(const struct onnx_call *call, struct onnx_forest *forest, struct node_finder *finder,
	   const char *const names[4])
{
	struct onnx_ints trees = qnn_onnx_ints(call, names[0], ONNX_NO_INPUT);
	const int64_t *nodes = int_column(call, names[1], trees.count);
	const int64_t *targets = int_column(call, names[2], trees.count);
	const struct qnn_node *values =
		real_column(call, names[3], qnn_onnx_floats(call, names[3]), trees.count);
	struct qnn_graph *graph = call->graph;
	uint32_t *owners = qnn_graph_alloc(graph, trees.count, sizeof(*owners));

	forest->weights = qnn_graph_alloc(graph, trees.count, sizeof(*forest->weights));
	for (size_t i = 0; i < trees.count && graph->status == 0; i++) {
		owners[i] = find_node(finder, trees.values[i], nodes[i]);
		forest->nodes[owners[i]].count++;
	}
	for (uint32_t i = 0; i < forest->nb_nodes && graph->status == 0; i++) {
		forest->nodes[i].first = forest->nb_weights;
		forest->nb_weights += forest->nodes[i].count;
		forest->nodes[i].count = 0;
	}
	for (size_t i = 0; i < trees.count && graph->status == 0; i++) {
		struct onnx_tree_node *leaf = &forest->nodes[owners[i]];

		forest->weights[leaf->first + leaf->count++] = (struct qnn_tree_weight){
			checked_index(call, "target", targets[i], forest->nb_targets),
			(float)qnn_constant_real(values, i)};
	}
}

/* The trees of a classifier or a regressor. */
static void
read_keyed_trees(const struct onnx_call *call, struct onnx_forest *forest, const struct qnn_node *x,
		 const char *const vote_names[4])
{
	struct node_finder finder = {.call = call};
	const int64_t *trees, *if_true, *if_false;
	size_t count;

	read_named_modes(call, forest);
	finder.count = count = forest->nb_nodes;
	trees = int_column(call, "nodes_treeids", count);
	if_true = int_column(call, "nodes_truenodeids", count);
	if_false = int_column(call, "nodes_falsenodeids", count);
	finder.keys = read_keys(call, forest, trees);
	read_conditions(
		call, forest, count,
		real_column(call, "nodes_values", qnn_onnx_floats(call, "nodes_values"), count), x);
	for (size_t i = 0; i < count && call->graph->status == 0; i++) {
		if (forest->nodes[i].mode == ONNX_BRANCH_LEAF)
			continue;
		forest->nodes[i].if_true = find_node(&finder, trees[i], if_true[i]);
		forest->nodes[i].if_false = find_node(&finder, trees[i], if_false[i]);
	}
	read_votes(call, forest, &finder, vote_names);
}

static struct qnn_node *
add_base(const struct onnx_call *call, struct qnn_node *scores, struct qnn_node *base)
{
	if (base == NULL || scores == NULL)
		return scores;
	if (qnn_node_elements(base) != 1)
		check_length(call, "base_values", qnn_node_elements(base), scores->shape.dim[1]);
	base = qnn_onnx_to_float(call->graph, qnn_build_flatten(call->graph, base));
	return ONNX_BINARY(call->graph, ADD, scores, base);
}

static struct qnn_node *
read_regressor(struct onnx_call *call)
{
	static const char *const votes[] = {"target_treeids", "target_nodeids", "target_ids",
					    "target_weights"};
	static const char *const functions[] = {"SUM", "AVERAGE", "MIN", "MAX", NULL};
	static const enum aggregate numbers[] = {AGGREGATE_SUM, AGGREGATE_AVERAGE, AGGREGATE_MIN,
						 AGGREGATE_MAX};
	struct qnn_node *x = qnn_onnx_feature_rows(call), *scores;
	struct onnx_forest forest = {0};

	set_targets(call, &forest, qnn_onnx_int(call, "n_targets", 1));
	read_keyed_trees(call, &forest, x, votes);
	scores = aggregate(call->graph, x, &forest,
			   numbers[qnn_onnx_choice(call, "aggregate_function", functions)]);
	scores = add_base(call, scores, qnn_onnx_floats(call, "base_values"));
	return qnn_onnx_transform(call->graph, qnn_onnx_post_transform(call), scores);
}

/*
 * Exporters give two classes one score, that of the second class, and file its votes under the
 * first. Only the first base value then counts. Votes filed under the second class are read in the
 * same way, unless each class has a base value.
 */
static bool
has_one_score(const struct onnx_forest *forest, const struct qnn_node *base)
{
	uint32_t target = forest->nb_weights > 0 ? forest->weights[0].target : 0;
	bool has_one = forest->nb_targets == 2 && (base == NULL || qnn_node_elements(base) == 1 ||
						   (qnn_node_elements(base) == 2 && target == 0));

	for (uint32_t i = 1; has_one && i < forest->nb_weights; i++)
		has_one = forest->weights[i].target == target;
	return has_one;
}

/* Leaves one target, and returns whether its score is a probability and not a margin. */
static bool
keep_one_score(struct onnx_forest *forest, enum onnx_transform transform)
{
	bool has_negative = false;

	forest->nb_targets = 1;
	for (uint32_t i = 0; i < forest->nb_weights; i++) {
		forest->weights[i].target = 0;
		has_negative |= forest->weights[i].value < 0;
	}
	return transform == ONNX_TRANSFORM_PROBIT ||
	       (transform != ONNX_TRANSFORM_LOGISTIC && !has_negative);
}

static struct qnn_node *
classify_by_one_score(struct onnx_call *call, struct onnx_forest *forest, struct qnn_node *x,
		      struct qnn_node *base, struct qnn_node *labels)
{
	struct qnn_graph *graph = call->graph;
	enum onnx_transform transform = qnn_onnx_post_transform(call);
	bool is_probability = keep_one_score(forest, transform);
	struct qnn_node *score, *is_second;

	if (base != NULL)
		base = qnn_build_slice(graph, qnn_build_flatten(graph, base), 0, 0, 1);
	score = add_base(call, aggregate(graph, x, forest, AGGREGATE_SUM), base);
	qnn_onnx_set_output(
		call, 1,
		qnn_onnx_transform_pair(graph, transform,
					qnn_onnx_two_classes(graph, score, is_probability)));
	/*
	 * A tie goes to the first class. The exporter has rounded each vote to float32, so half of
	 * the votes may add up to a little more than a half, but never to the next float.
	 */
	is_second = is_probability ?
			    qnn_build_compare(graph, QNN_COMPARE_GREATER_EQUAL, score,
					      qnn_build_scalar(graph, nextafterf(0.5F, 1))) :
			    qnn_build_compare(graph, QNN_COMPARE_GREATER, score,
					      qnn_build_scalar(graph, 0));
	return qnn_onnx_label_at(graph, qnn_build_flatten(graph, is_second), labels);
}

static struct qnn_node *
read_classifier(struct onnx_call *call)
{
	static const char *const votes[] = {"class_treeids", "class_nodeids", "class_ids",
					    "class_weights"};
	struct qnn_node *labels = qnn_onnx_class_labels(call, "classlabels_int64s");
	struct qnn_node *base = qnn_onnx_floats(call, "base_values");
	struct qnn_node *x = qnn_onnx_feature_rows(call), *scores;
	struct qnn_graph *graph = call->graph;
	struct onnx_forest forest = {0};

	if (x == NULL || labels == NULL)
		return NULL;
	forest.nb_targets = qnn_node_elements(labels);
	read_keyed_trees(call, &forest, x, votes);
	if (graph->status != 0)
		return NULL;
	if (has_one_score(&forest, base))
		return classify_by_one_score(call, &forest, x, base, labels);
	scores = add_base(call, aggregate(graph, x, &forest, AGGREGATE_SUM), base);
	qnn_onnx_set_output(call, 1,
			    qnn_onnx_transform(graph, qnn_onnx_post_transform(call), scores));
	return qnn_onnx_top_label(graph, scores, labels);
}

/* The leaves follow the branches, each with its one weight. */
static void
read_leaves(const struct onnx_call *call, struct onnx_forest *forest, size_t nb_branches)
{
	struct onnx_ints targets = qnn_onnx_ints(call, "leaf_targetids", ONNX_NO_INPUT);
	const struct qnn_node *values =
		real_column(call, "leaf_weights", qnn_onnx_tensor_attribute(call, "leaf_weights"),
			    targets.count);

	forest->nb_weights = targets.count;
	forest->nb_nodes = nb_branches + targets.count;
	forest->nodes = qnn_graph_alloc(call->graph, forest->nb_nodes, sizeof(*forest->nodes));
	forest->weights = qnn_graph_alloc(call->graph, targets.count, sizeof(*forest->weights));
	for (size_t i = 0; i < targets.count && call->graph->status == 0; i++) {
		forest->nodes[nb_branches + i] =
			(struct onnx_tree_node){.mode = ONNX_BRANCH_LEAF, .first = i, .count = 1};
		forest->weights[i] = (struct qnn_tree_weight){
			checked_index(call, "target", targets.values[i], forest->nb_targets),
			(float)qnn_constant_real(values, i)};
	}
}

static uint32_t
child_index(const struct onnx_call *call, const struct onnx_forest *forest, int64_t is_leaf,
	    int64_t index)
{
	uint32_t nb_branches = forest->nb_nodes - forest->nb_weights;

	if (is_leaf != 0)
		return nb_branches + checked_index(call, "leaf", index, forest->nb_weights);
	return checked_index(call, "node", index, nb_branches);
}

static void
read_branches(const struct onnx_call *call, struct onnx_forest *forest,
	      const struct qnn_node *modes)
{
	size_t count = qnn_node_elements(modes);
	const int64_t *if_true = int_column(call, "nodes_truenodeids", count);
	const int64_t *if_false = int_column(call, "nodes_falsenodeids", count);
	const int64_t *true_is_leaf = int_column(call, "nodes_trueleafs", count);
	const int64_t *false_is_leaf = int_column(call, "nodes_falseleafs", count);
	struct onnx_ints roots = qnn_onnx_ints(call, "tree_roots", ONNX_NO_INPUT);

	for (size_t i = 0; i < count && call->graph->status == 0; i++) {
		struct onnx_tree_node *node = &forest->nodes[i];

		node->mode = checked_index(call, "mode", qnn_constant_integer(modes, i),
					   ONNX_BRANCH_LEAF);
		node->if_true = child_index(call, forest, true_is_leaf[i], if_true[i]);
		node->if_false = child_index(call, forest, false_is_leaf[i], if_false[i]);
	}
	forest->nb_trees = roots.count;
	forest->roots = qnn_graph_alloc(call->graph, roots.count, sizeof(*forest->roots));
	for (size_t i = 0; i < roots.count && call->graph->status == 0; i++)
		forest->roots[i] = checked_index(call, "root", roots.values[i], count);
}

/* One list holds the sets of all nodes that test membership, each ended by a NaN. */
static void
read_sets(const struct onnx_call *call, struct onnx_forest *forest)
{
	struct qnn_node *list = qnn_onnx_tensor_attribute(call, "membership_values");
	size_t count = 0, next = 0;

	if (list != NULL)
		list = qnn_onnx_to_float(call->graph, list);
	if (list != NULL) {
		forest->members = list->data;
		count = qnn_node_elements(list);
	}
	for (uint32_t i = 0; i < forest->nb_nodes && call->graph->status == 0; i++) {
		struct onnx_tree_node *node = &forest->nodes[i];

		if (node->mode != ONNX_BRANCH_MEMBER)
			continue;
		node->first = checked_index(call, "membership value", (int64_t)next, count);
		for (; next < count && !isnan(forest->members[next]); next++)
			node->count++;
		next++;
	}
}

static struct qnn_node *
read_ensemble(struct onnx_call *call)
{
	const struct qnn_node *modes = qnn_onnx_tensor_attribute(call, "nodes_modes");
	const struct qnn_node *splits = qnn_onnx_tensor_attribute(call, "nodes_splits");
	enum aggregate function = checked_index(
		call, "aggregate function", qnn_onnx_int(call, "aggregate_function", AGGREGATE_SUM),
		AGGREGATE_MAX + 1);
	enum onnx_transform transform =
		checked_index(call, "post transform", qnn_onnx_int(call, "post_transform", 0),
			      ONNX_TRANSFORM_PROBIT + 1);
	struct qnn_node *x = qnn_onnx_feature_rows(call), *scores;
	struct onnx_forest forest = {0};
	size_t count;

	if (modes == NULL || modes->type != QDEV_IO_TYPE_UINT8)
		return qnn_graph_fail(call->graph, -EINVAL, "'nodes_modes' must be a uint8 tensor");
	count = qnn_node_elements(modes);
	set_targets(call, &forest, qnn_onnx_int(call, "n_targets", 1));
	read_leaves(call, &forest, count);
	read_branches(call, &forest, modes);
	read_conditions(call, &forest, count, real_column(call, "nodes_splits", splits, count), x);
	read_sets(call, &forest);
	/* In this operator alone, ONNX's reference agrees with its runtime that NaN is unequal. */
	for (size_t i = 0; i < count && call->graph->status == 0; i++)
		forest.nodes[i].nan_is_true |= forest.nodes[i].mode == ONNX_BRANCH_NEQ;
	scores = qnn_onnx_transform(call->graph, transform,
				    aggregate(call->graph, x, &forest, function));
	return qnn_build_convert(call->graph, scores, call->inputs[0]->type, NULL);
}

const struct onnx_operator qnn_onnx_trees_operators[] = {
	{"ai.onnx.ml.TreeEnsembleClassifier", read_classifier, 1, 0, 0},
	{"ai.onnx.ml.TreeEnsembleRegressor", read_regressor, 1, 0, 0},
	{"ai.onnx.ml.TreeEnsemble", read_ensemble, 1, ONNX_WIDENS, 0},
	{0},
};
