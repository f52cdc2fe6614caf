/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * XGBoost's model, from version 1.0 on. JSON and UBJSON hold the same document, in which a tree is
 * parallel lists with one entry for each node, and parameters are numbers written as strings.
 */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "boosters/boosters.h"
#include "boosters/json.h"
#include "boosters/objective.h"
#include "boosters/text.h"
#include "graph/check.h"
#include "graph/forest_draft.h"
#include "graph/metadata.h"

#define NEWEST_VERSION 3
#define NO_CHILD (-1)
#define CATEGORICAL_SPLIT 1
/* The key "learner" comes first, unless an editor has sorted "version" before it. */
#define KEY_REACH 256

static const struct qnn_objective objectives[] = {
	{"binary:logistic", QNN_LINK_SIGMOID, true},
	{"binary:hinge", QNN_LINK_HINGE, true},
	{"multi:softprob", QNN_LINK_SOFTMAX, true},
	{"multi:softmax", QNN_LINK_SOFTMAX, true},
	{"binary:logitraw", QNN_LINK_IDENTITY, false},
	{"reg:logistic", QNN_LINK_SIGMOID, false},
	{"count:poisson", QNN_LINK_EXP, false},
	{"reg:gamma", QNN_LINK_EXP, false},
	{"reg:tweedie", QNN_LINK_EXP, false},
	{"survival:cox", QNN_LINK_EXP, false},
	{"survival:aft", QNN_LINK_EXP, false},
	{"reg:squarederror", QNN_LINK_IDENTITY, false},
	{"reg:linear", QNN_LINK_IDENTITY, false},
	{"reg:squaredlogerror", QNN_LINK_IDENTITY, false},
	{"reg:pseudohubererror", QNN_LINK_IDENTITY, false},
	{"reg:absoluteerror", QNN_LINK_IDENTITY, false},
	{"reg:quantileerror", QNN_LINK_IDENTITY, false},
	{"rank:pairwise", QNN_LINK_IDENTITY, false},
	{"rank:ndcg", QNN_LINK_IDENTITY, false},
	{"rank:map", QNN_LINK_IDENTITY, false},
	{0},
};

struct reader {
	struct qnn_graph *graph;
	struct qnn_forest_draft draft;
	uint32_t nb_targets;
};

static const char *
string_member(struct qnn_graph *graph, const json_t *object, const char *key)
{
	const char *text = json_string_value(qnn_json_member(graph, object, key, JSON_STRING));

	return text != NULL ? text : "";
}

/* A parameter that is a count. Older versions lack some. */
static uint32_t
read_count(struct qnn_graph *graph, const json_t *parameters, const char *key, uint32_t absent)
{
	if (json_object_get(parameters, key) == NULL)
		return absent;

	const char *text = string_member(graph, parameters, key);
	double value = -1;

	if (!QNN_VALID(graph,
		       qnn_text_to_real((struct qnn_text){text, strlen(text)}, &value) &&
			       value >= 0 && value < INT32_MAX && value == trunc(value),
		       "'%s' is '%.60s', not a count", key, text))
		return absent;
	return (uint32_t)value;
}

/* The categories that a branch lists go right. Any other value goes left. */
static void
read_sets(struct reader *reader, const json_t *tree, struct qnn_tree_node *nodes, uint32_t nb_nodes)
{
	struct qnn_graph *graph = reader->graph;
	struct qnn_numbers types = qnn_json_numbers(graph, tree, "split_type");
	struct qnn_numbers owners = qnn_json_numbers(graph, tree, "categories_nodes");
	struct qnn_numbers starts = qnn_json_numbers(graph, tree, "categories_segments");
	struct qnn_numbers sizes = qnn_json_numbers(graph, tree, "categories_sizes");
	struct qnn_numbers categories = qnn_json_numbers(graph, tree, "categories");
	size_t set = 0;

	for (uint32_t i = 0; i < nb_nodes && types.count > 0 && graph->status == 0; i++) {
		if (nodes[i].is_leaf || qnn_numbers_integer(&types, i) != CATEGORICAL_SPLIT)
			continue;
		while (qnn_numbers_integer(&owners, set) != (int32_t)i && graph->status == 0)
			set++;

		size_t start = (uint32_t)qnn_numbers_integer(&starts, set);
		size_t count = (uint32_t)qnn_numbers_integer(&sizes, set);

		if (!QNN_VALID(graph, start + count <= categories.count,
			       "the set of node %u lies outside 'categories'", i))
			return;

		struct qnn_interval *members = qnn_graph_alloc(graph, count, sizeof(*members));

		for (size_t m = 0; m < count && members != NULL; m++)
			members[m] =
				qnn_draft_category(qnn_numbers_integer(&categories, start + m));
		qnn_draft_swap_children(&nodes[i]);
		qnn_draft_within(&reader->draft, &nodes[i], members, count);
	}
}

/*
 * A leaf with a value for each target. Version 3.2 lists such leaves apart, and gives a leaf's
 * place in that list as its right child.
 */
static void
read_vector_leaf(struct reader *reader, const json_t *tree, struct qnn_tree_node *leaf,
		 uint32_t index, uint32_t right_child)
{
	bool is_apart = json_object_get(tree, "leaf_weights") != NULL;
	struct qnn_numbers values =
		qnn_json_numbers(reader->graph, tree, is_apart ? "leaf_weights" : "base_weights");
	size_t first = (size_t)(is_apart ? right_child : index) * reader->nb_targets;

	for (uint32_t i = 0; i < reader->nb_targets && reader->graph->status == 0; i++)
		qnn_draft_weight(&reader->draft, leaf, i, qnn_numbers_real(&values, first + i));
}

static void
read_tree(struct reader *reader, const json_t *tree, uint32_t target, double weight)
{
	struct qnn_graph *graph = reader->graph;
	const json_t *parameters = qnn_json_member(graph, tree, "tree_param", JSON_OBJECT);
	uint32_t nb_nodes = read_count(graph, parameters, "num_nodes", 0);
	uint32_t leaf_size = read_count(graph, parameters, "size_leaf_vector", 1);
	struct qnn_numbers left = qnn_json_numbers(graph, tree, "left_children");
	struct qnn_numbers right = qnn_json_numbers(graph, tree, "right_children");
	struct qnn_numbers features = qnn_json_numbers(graph, tree, "split_indices");
	struct qnn_numbers values = qnn_json_numbers(graph, tree, "split_conditions");
	struct qnn_numbers nan_goes_left = qnn_json_numbers(graph, tree, "default_left");
	struct qnn_numbers types = qnn_json_numbers(graph, tree, "split_type");
	struct qnn_tree_node *nodes;

	if (!QNN_VALID(graph, left.count == nb_nodes, "'left_children' has %zu values, not %u",
		       left.count, nb_nodes) ||
	    !QNN_VALID(graph, target < reader->nb_targets, "'tree_info' gives it target %u of %u",
		       target, reader->nb_targets) ||
	    !QNN_VALID(graph, leaf_size <= 1 || leaf_size == reader->nb_targets,
		       "its leaves have %u values for %u targets", leaf_size, reader->nb_targets))
		return;
	nodes = qnn_draft_sketch(&reader->draft, nb_nodes);
	for (uint32_t i = 0; i < nb_nodes && graph->status == 0; i++) {
		if (qnn_numbers_integer(&left, i) != NO_CHILD) {
			nodes[i].left = qnn_numbers_integer(&left, i);
			nodes[i].right = qnn_numbers_integer(&right, i);
			nodes[i].feature = qnn_numbers_integer(&features, i);
			nodes[i].nan_goes_left = qnn_numbers_integer(&nan_goes_left, i) != 0;
			if (types.count == 0 || qnn_numbers_integer(&types, i) != CATEGORICAL_SPLIT)
				qnn_draft_below(&nodes[i], (float)qnn_numbers_real(&values, i));
		} else if (leaf_size > 1) {
			read_vector_leaf(reader, tree, &nodes[i], i,
					 qnn_numbers_integer(&right, i));
		} else {
			qnn_draft_weight(&reader->draft, &nodes[i], target,
					 weight * qnn_numbers_real(&values, i));
		}
	}
	read_sets(reader, tree, nodes, nb_nodes);
	qnn_draft_add_tree(&reader->draft, 0);
}

/* After early stopping, XGBoost's estimators predict with the trees up to the best iteration. */
static size_t
count_trees_in_use(const struct reader *reader, const json_t *learner, const json_t *model,
		   size_t nb_trees)
{
	struct qnn_graph *graph = reader->graph;
	const json_t *attributes = json_object_get(learner, "attributes");
	const json_t *parameters = json_object_get(model, "gbtree_model_param");
	struct qnn_numbers ends = qnn_json_numbers(graph, model, "iteration_indptr");
	struct qnn_numbers targets = qnn_json_numbers(graph, model, "tree_info");
	uint32_t nb_iterations, nb_parallel;

	if (json_object_get(attributes, "best_iteration") == NULL)
		return nb_trees;
	nb_iterations = read_count(graph, attributes, "best_iteration", 0) + 1;
	if (ends.count > 0)
		return (uint32_t)qnn_numbers_integer(&ends, QNN_MIN(nb_iterations, ends.count - 1));

	/*
	 * How many trees a target gets at once is a parameter from version 1.6 on. Before that it
	 * follows from an attribute, or from the first target's run of trees.
	 */
	nb_parallel = read_count(graph, attributes, "best_ntree_limit", 0) / nb_iterations;
	if (nb_parallel == 0 && reader->nb_targets > 1)
		while (nb_parallel < targets.count &&
		       qnn_numbers_integer(&targets, nb_parallel) == 0)
			nb_parallel++;
	nb_parallel = read_count(graph, parameters, "num_parallel_tree", QNN_MAX(nb_parallel, 1));
	return (size_t)fmin((double)nb_iterations * nb_parallel * reader->nb_targets,
			    (double)nb_trees);
}

static void
read_trees(struct reader *reader, const json_t *learner)
{
	struct qnn_graph *graph = reader->graph;
	const json_t *booster = qnn_json_member(graph, learner, "gradient_booster", JSON_OBJECT);
	const char *kind = string_member(graph, booster, "name");
	struct qnn_numbers weights = qnn_json_numbers(graph, booster, "weight_drop");
	char context[sizeof("tree 18446744073709551615")];

	if (strcmp(kind, "dart") == 0)
		booster = qnn_json_member(graph, booster, "gbtree", JSON_OBJECT);
	else if (strcmp(kind, "gbtree") != 0)
		qnn_graph_fail(graph, -ENOTSUP, "the booster '%.60s' is not supported", kind);

	const json_t *model = qnn_json_member(graph, booster, "model", JSON_OBJECT);
	const json_t *trees = qnn_json_member(graph, model, "trees", JSON_ARRAY);
	struct qnn_numbers targets = qnn_json_numbers(graph, model, "tree_info");
	size_t count = count_trees_in_use(reader, learner, model, json_array_size(trees));

	if (!QNN_VALID(graph, targets.count == json_array_size(trees),
		       "'tree_info' has %zu values for %zu trees", targets.count,
		       json_array_size(trees)))
		return;
	graph->context = context;
	for (size_t i = 0; i < count && graph->status == 0; i++) {
		snprintf(context, sizeof(context), "tree %zu", i);
		read_tree(reader, json_array_get(trees, i), qnn_numbers_integer(&targets, i),
			  weights.count > 0 ? qnn_numbers_real(&weights, i) : 1);
	}
	graph->context = NULL;
}

/* The file gives a prediction: one for all targets, or from version 3.1 on a list in brackets. */
static void
read_base_scores(struct reader *reader, const json_t *parameters, enum qnn_link link)
{
	struct qnn_graph *graph = reader->graph;
	const char *text = string_member(graph, parameters, "base_score");
	struct qnn_text list = {text, strlen(text)};
	bool is_shared = strchr(text, ',') == NULL;
	double score = 0;

	if (qnn_text_skip(&list, "["))
		list = qnn_text_cut(&list, ']');
	for (uint32_t target = 0; target < reader->nb_targets && graph->status == 0; target++) {
		if ((target == 0 || !is_shared) &&
		    !qnn_text_to_real(qnn_text_cut(&list, ','), &score))
			qnn_graph_fail(graph, -EINVAL, "'base_score' has no number for target %u",
				       target);
		qnn_draft_add_constant(&reader->draft, target,
				       link == QNN_LINK_SIGMOID ? -logf(1 / (float)score - 1) :
				       link == QNN_LINK_EXP	? logf((float)score) :
								  score);
	}
}

/* One column's categories: integers, or the bytes of strings with the offset of each. */
static json_t *
list_categories(struct qnn_graph *graph, const json_t *column)
{
	struct qnn_numbers values = qnn_json_numbers(graph, column, "values");
	struct qnn_numbers offsets = qnn_json_numbers(graph, column, "offsets");
	char *bytes = qnn_graph_alloc(graph, values.count + 1, 1);
	json_t *list = json_array();

	qnn_graph_spend(graph,
			(offsets.count > 0 ? offsets.count : values.count) * QNN_JSON_VALUE_COST);
	for (size_t i = 0; i < values.count && graph->status == 0; i++) {
		double value = qnn_numbers_real(&values, i);

		if (offsets.count > 0)
			bytes[i] = (char)qnn_numbers_integer(&values, i);
		else if (fabs(value) < 0x1p63 && value == trunc(value))
			json_array_append_new(list, json_integer((json_int_t)value));
		else
			json_array_append_new(list,
					      isfinite(value) ? json_real(value) : json_null());
	}
	for (size_t i = 1; i < offsets.count && graph->status == 0; i++) {
		uint32_t start = qnn_numbers_integer(&offsets, i - 1);
		uint32_t end = qnn_numbers_integer(&offsets, i);

		if (!QNN_VALID(graph, start <= end && end <= values.count,
			       "the 'offsets' of a column's categories are out of order"))
			break;

		json_t *name = json_stringn(bytes + start, end - start);

		json_array_append_new(list, name != NULL ? name : json_null());
	}
	return list;
}

/* From version 3.1 on, the file keeps a data frame's categories. */
static void
read_categories(struct qnn_graph *graph, const json_t *learner)
{
	const json_t *booster = json_object_get(learner, "gradient_booster");
	const json_t *inner = json_object_get(booster, "gbtree");
	const json_t *model = json_object_get(inner != NULL ? inner : booster, "model");
	const json_t *columns = json_object_get(json_object_get(model, "cats"), "enc");
	const json_t *names = json_object_get(learner, "feature_names");
	json_t *lists = json_object();

	for (size_t i = 0; i < json_array_size(columns) && graph->status == 0; i++) {
		json_t *list = list_categories(graph, json_array_get(columns, i));

		if (json_array_size(list) > 0)
			json_object_set(lists, json_string_value(json_array_get(names, i)), list);
		json_decref(list);
	}
	qnn_json_set_metadata(graph, "categories", lists);
	json_decref(lists);
}

static void
read_version(struct qnn_graph *graph, const json_t *root)
{
	struct qnn_numbers parts = qnn_json_numbers(graph, root, "version");
	char text[3 * sizeof("-2147483648")];

	snprintf(text, sizeof(text), "%d.%d.%d", qnn_numbers_integer(&parts, 0),
		 qnn_numbers_integer(&parts, 1), qnn_numbers_integer(&parts, 2));
	if (qnn_numbers_integer(&parts, 0) > NEWEST_VERSION)
		qnn_graph_fail(graph, -ENOTSUP, "the file is of XGBoost %s, newer than version %d",
			       text, NEWEST_VERSION);
	qnn_graph_set_metadata(graph, "producer", "XGBoost", strlen("XGBoost"));
	qnn_graph_set_metadata(graph, "version", text, strlen(text));
}

/* XGBClassifier took any labels before version 1.6, and kept them in an attribute. */
static const int64_t *
read_labels(const struct reader *reader, const json_t *learner)
{
	const json_t *text =
		json_object_get(json_object_get(learner, "attributes"), "scikit_learn");
	const int64_t *labels;
	json_t *estimator;

	if (!json_is_string(text))
		return NULL;
	reader->graph->context = "scikit_learn";
	estimator =
		qnn_json_parse(reader->graph, json_string_value(text), json_string_length(text));
	qnn_json_set_metadata(reader->graph, "classes", json_object_get(estimator, "classes_"));
	labels = qnn_json_labels(reader->graph, json_object_get(estimator, "classes_"),
				 QNN_MAX(reader->nb_targets, 2));
	json_decref(estimator);
	return labels;
}

static void
read_model(struct qnn_graph *graph, const json_t *root)
{
	const json_t *learner = qnn_json_member(graph, root, "learner", JSON_OBJECT);
	const json_t *parameters =
		qnn_json_member(graph, learner, "learner_model_param", JSON_OBJECT);
	uint32_t nb_classes = read_count(graph, parameters, "num_class", 0);
	uint32_t nb_targets = read_count(graph, parameters, "num_target", 1);
	struct reader reader = {
		.graph = graph,
		.draft = {.graph = graph,
			  .nb_features = read_count(graph, parameters, "num_feature", 0)},
		.nb_targets = QNN_MAX(QNN_MAX(nb_classes, nb_targets), 1),
	};
	struct qnn_node *x = qnn_booster_input(graph, QNN_FORMAT_XGBOOST, reader.draft.nb_features);
	struct qnn_objective objective;
	struct qnn_classes classes = {0};

	read_version(graph, root);
	objective = qnn_objective_find(
		graph, objectives,
		string_member(graph, qnn_json_member(graph, learner, "objective", JSON_OBJECT),
			      "name"));
	/* With several labels for each sample, there is no one class to name. */
	objective.is_classifier &= nb_targets <= 1;
	read_trees(&reader, learner);
	read_base_scores(&reader, parameters, objective.link);
	qnn_json_set_metadata(graph, "features", json_object_get(learner, "feature_names"));
	read_categories(graph, learner);
	if (objective.is_classifier)
		classes.labels = read_labels(&reader, learner);
	graph->context = "trees";
	qnn_booster_outputs(graph,
			    qnn_draft_finish(&reader.draft, x, QNN_REDUCE_SUM, reader.nb_targets),
			    objective, classes);
}

bool
qnn_xgboost_matches(const void *file, size_t size)
{
	struct qnn_text text = qnn_text_of_file(file, QNN_MIN(size, KEY_REACH));

	while (qnn_text_skip(&text, " ") || qnn_text_skip(&text, "\r") ||
	       qnn_text_skip(&text, "\n"))
		;
	return qnn_text_skip(&text, "{") &&
	       memmem(text.at, text.length, "learner", strlen("learner")) != NULL;
}

int
qnn_xgboost_read(struct qnn_graph *graph, const void *file, size_t size)
{
	const uint8_t *bytes = file;
	/* In UBJSON the brace is followed by the type of the first key's length. */
	bool is_binary = bytes[0] == '{' && bytes[1] != '\0' && strchr("iUIlL#", bytes[1]) != NULL;
	json_t *root = is_binary ? qnn_ubjson_parse(graph, bytes, size) :
				   qnn_json_parse(graph, file, size);

	if (root != NULL)
		read_model(graph, root);
	json_decref(root);
	return graph->status;
}
