/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * LightGBM's text file: a header and then the trees, each a block of "key=value" lines in which a
 * list is separated by spaces. The leaves already hold the learning rate, the initial score and
 * DART's weights, and the file ends at the best iteration.
 */

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "boosters/boosters.h"
#include "boosters/json.h"
#include "boosters/objective.h"
#include "boosters/text.h"
#include "graph/check.h"
#include "graph/compose.h"
#include "graph/compose_math.h"
#include "graph/forest_draft.h"
#include "graph/metadata.h"

/* LightGBM reads a feature of at most this size as zero. */
#define ZERO_SIZE 1e-35F
#define NEWEST_VERSION 4
#define MAX_BLOCK_LINES 64

/* A branch's decision_type. */
#define IS_CATEGORICAL 1
#define MISSING_GOES_LEFT 2
#define MISSING_SHIFT 2
#define MAX_DECISION_TYPE 11

enum missing {
	MISSING_NONE, /* NaN counts as zero. */
	MISSING_ZERO, /* Zero and NaN are missing. */
	MISSING_NAN,
};

static const struct qnn_objective objectives[] = {
	{"binary", QNN_LINK_SIGMOID, true},
	{"multiclass", QNN_LINK_SOFTMAX, true},
	{"multiclassova", QNN_LINK_SIGMOID, true},
	{"cross_entropy", QNN_LINK_SIGMOID, false},
	{"xentropy", QNN_LINK_SIGMOID, false},
	{"cross_entropy_lambda", QNN_LINK_SOFTPLUS, false},
	{"xentlambda", QNN_LINK_SOFTPLUS, false},
	{"poisson", QNN_LINK_EXP, false},
	{"gamma", QNN_LINK_EXP, false},
	{"tweedie", QNN_LINK_EXP, false},
	{"regression", QNN_LINK_IDENTITY, false},
	{"regression_l1", QNN_LINK_IDENTITY, false},
	{"huber", QNN_LINK_IDENTITY, false},
	{"fair", QNN_LINK_IDENTITY, false},
	{"quantile", QNN_LINK_IDENTITY, false},
	{"mape", QNN_LINK_IDENTITY, false},
	{"lambdarank", QNN_LINK_IDENTITY, false},
	{"rank_xendcg", QNN_LINK_IDENTITY, false},
	{"custom", QNN_LINK_IDENTITY, false},
	{0},
};

/* One line. Reading a list uses its value up. */
struct field {
	struct qnn_text key, value;
	uint32_t line; /* 0 if the block has no such key. */
};

struct reader {
	struct qnn_graph *graph;
	struct qnn_text rest;
	uint32_t line;
	struct field block[MAX_BLOCK_LINES];
	uint32_t block_size;

	struct qnn_forest_draft draft;
	uint32_t nb_features, nb_targets;
	const char **names;
	bool *is_categorical;
	bool has_missing_zeros;
	/* The sets of the current tree: bits, and the word at which each set starts. */
	uint32_t nb_sets;
	uint32_t *set_words, *set_starts;
};

static struct qnn_text
next_line(struct reader *reader)
{
	struct qnn_text line = qnn_text_cut(&reader->rest, '\n');

	reader->line++;
	while (line.length > 0 && strchr("\r ", line.at[line.length - 1]) != NULL)
		line.length--;
	return line;
}

/* Reads up to the next tree. Returns false if the trees end there. */
static bool
read_block(struct reader *reader)
{
	reader->block_size = 0;
	while (QNN_VALID(reader->graph, reader->rest.length > 0,
			 "line %u: the file is cut short, before 'end of trees'", reader->line) &&
	       QNN_VALID(reader->graph, reader->block_size < MAX_BLOCK_LINES,
			 "line %u: a line such as 'Tree=0' is missing", reader->line)) {
		struct qnn_text value = next_line(reader), key = qnn_text_cut(&value, '=');

		if (qnn_text_is(key, "Tree") || qnn_text_is(key, "end of trees"))
			return qnn_text_is(key, "Tree");
		if (key.length > 0)
			reader->block[reader->block_size++] =
				(struct field){key, value, reader->line};
	}
	return false;
}

static struct field
find_field(const struct reader *reader, const char *key)
{
	for (uint32_t i = 0; i < reader->block_size; i++)
		if (qnn_text_is(reader->block[i].key, key))
			return reader->block[i];
	return (struct field){.key = {key, strlen(key)}};
}

static size_t
count_words(struct qnn_text list)
{
	size_t count = 0;

	for (; list.length > 0; count++)
		qnn_text_cut(&list, ' ');
	return count;
}

static struct field
find_list(const struct reader *reader, const char *key, size_t count)
{
	struct field field = find_field(reader, key);
	size_t found = count_words(field.value);

	if (field.line == 0 && count > 0)
		qnn_graph_fail(reader->graph, -EINVAL, "the key '%s' is missing", key);
	else if (found != count)
		qnn_graph_fail(reader->graph, -EINVAL, "line %u: '%s' has %zu values, not %zu",
			       field.line, key, found, count);
	return field;
}

static double
take_real(const struct reader *reader, struct field *list)
{
	struct qnn_text word = qnn_text_cut(&list->value, ' ');
	double value;

	if (qnn_text_to_real(word, &value) && !isnan(value))
		return value;
	qnn_graph_fail(reader->graph, -EINVAL, "line %u: '%s' is not a number", list->line,
		       qnn_graph_name(reader->graph, word.at, word.length));
	return 0;
}

static int64_t
take_integer(const struct reader *reader, struct field *list, int64_t min, int64_t max)
{
	double value = take_real(reader, list);

	if (!QNN_VALID(reader->graph,
		       value >= (double)min && value <= (double)max && value == trunc(value),
		       "line %u: '%.*s' holds %g, not an integer from %" PRId64 " to %" PRId64,
		       list->line, (int)list->key.length, list->key.at, value, min, max))
		return min;
	return (int64_t)value;
}

static uint32_t
read_count(const struct reader *reader, const char *key, uint32_t min)
{
	struct field field = find_list(reader, key, 1);

	return take_integer(reader, &field, min, INT32_MAX / 2);
}

static uint32_t *
read_words(const struct reader *reader, const char *key, size_t count)
{
	struct field list = find_list(reader, key, count);
	uint32_t *words = qnn_graph_alloc(reader->graph, count, sizeof(*words));

	for (size_t i = 0; i < count && reader->graph->status == 0; i++)
		words[i] = take_integer(reader, &list, 0, UINT32_MAX);
	return words;
}

static void
read_sets(struct reader *reader)
{
	reader->nb_sets = read_count(reader, "num_cat", 0);
	if (reader->nb_sets == 0)
		return;
	reader->set_starts = read_words(reader, "cat_boundaries", reader->nb_sets + 1);
	for (uint32_t i = 0; i < reader->nb_sets && reader->graph->status == 0; i++)
		if (reader->set_starts[i] > reader->set_starts[i + 1])
			qnn_graph_fail(reader->graph, -EINVAL, "'cat_boundaries' is not in order");
	if (reader->graph->status == 0)
		reader->set_words =
			read_words(reader, "cat_threshold", reader->set_starts[reader->nb_sets]);
}

/* A feature is cut to an integer, so category 0 reaches down to just above -1. NaN is in no set. */
static void
test_categories(struct reader *reader, struct qnn_tree_node *branch, uint32_t set)
{
	const uint32_t *words = reader->set_words + reader->set_starts[set];
	uint32_t nb_words = reader->set_starts[set + 1] - reader->set_starts[set];
	struct qnn_interval *members;
	size_t count = 0;

	if (!qnn_graph_spend(reader->graph, nb_words))
		return;
	for (uint32_t i = 0; i < nb_words; i++)
		count += __builtin_popcount(words[i]);
	members = qnn_graph_alloc(reader->graph, count, sizeof(*members));
	count = 0;
	for (uint32_t i = 0; i < nb_words && members != NULL; i++)
		for (uint32_t bits = words[i]; bits != 0; bits &= bits - 1)
			members[count++] =
				qnn_draft_category(32 * (int64_t)i + __builtin_ctz(bits));
	if (count > 0 && members[0].low == 0)
		members[0].low = nextafterf(-1, 0);
	qnn_draft_within(&reader->draft, branch, members, count);
}

static void
test_threshold(struct reader *reader, struct qnn_tree_node *branch, double threshold, uint32_t type)
{
	enum missing missing = type >> MISSING_SHIFT;

	branch->nan_goes_left =
		missing == MISSING_NONE ? 0 <= threshold : (type & MISSING_GOES_LEFT) != 0;
	if (missing == MISSING_ZERO) {
		branch->feature += reader->nb_features;
		reader->has_missing_zeros = true;
	}
	/* Whatever counts as zero must go the way of zero. */
	if (threshold >= -ZERO_SIZE && threshold < 0)
		qnn_draft_below(branch, -ZERO_SIZE);
	else
		qnn_draft_at_most(branch, threshold >= 0 ? fmax(threshold, ZERO_SIZE) : threshold);
}

/* The leaves follow the branches. The file gives leaf n as -n - 1. */
static uint32_t
take_child(const struct reader *reader, struct field *list, int64_t nb_branches)
{
	int64_t child = take_integer(reader, list, -nb_branches - 1, nb_branches - 1);

	return child >= 0 ? child : nb_branches - child - 1;
}

static void
read_branches(struct reader *reader, struct qnn_tree_node *nodes, uint32_t count)
{
	struct field features = find_list(reader, "split_feature", count);
	struct field thresholds = find_list(reader, "threshold", count);
	struct field types = find_list(reader, "decision_type", count);
	struct field left = find_list(reader, "left_child", count);
	struct field right = find_list(reader, "right_child", count);

	read_sets(reader);
	for (uint32_t i = 0; i < count && reader->graph->status == 0; i++) {
		uint32_t type = take_integer(reader, &types, 0, MAX_DECISION_TYPE), set;

		nodes[i].feature = take_integer(reader, &features, 0, reader->nb_features - 1);
		nodes[i].left = take_child(reader, &left, count);
		nodes[i].right = take_child(reader, &right, count);
		if ((type & IS_CATEGORICAL) == 0) {
			test_threshold(reader, &nodes[i], take_real(reader, &thresholds), type);
			continue;
		}
		set = take_integer(reader, &thresholds, 0, (int64_t)reader->nb_sets - 1);
		if (reader->graph->status == 0)
			test_categories(reader, &nodes[i], set);
	}
}

static void
read_tree(struct reader *reader, uint32_t target, double factor)
{
	uint32_t nb_leaves = read_count(reader, "num_leaves", 1);
	struct field values = find_list(reader, "leaf_value", nb_leaves);
	struct qnn_tree_node *nodes;

	if (qnn_text_is(find_field(reader, "is_linear").value, "1"))
		qnn_graph_fail(reader->graph, -ENOTSUP,
			       "linear trees are not supported; train without linear_tree");
	nodes = qnn_draft_sketch(&reader->draft, 2 * nb_leaves - 1);
	if (nodes == NULL)
		return;
	if (nb_leaves > 1)
		read_branches(reader, nodes, nb_leaves - 1);
	for (uint32_t i = 0; i < nb_leaves; i++)
		qnn_draft_weight(&reader->draft, &nodes[nb_leaves - 1 + i], target,
				 factor * take_real(reader, &values));
	qnn_draft_add_tree(&reader->draft, 0);
}

/* Such as "binary sigmoid:1" or "regression sqrt". Also gives the factor of the margins. */
static struct qnn_objective
read_objective(const struct reader *reader, double *factor)
{
	struct field field = find_field(reader, "objective");
	struct qnn_text name = qnn_text_cut(&field.value, ' ');
	struct qnn_objective objective = qnn_objective_find(
		reader->graph, objectives,
		name.length > 0 ? qnn_graph_name(reader->graph, name.at, name.length) : "custom");

	*factor = 1;
	while (field.value.length > 0) {
		if (qnn_text_skip(&field.value, "sigmoid:"))
			*factor = take_real(reader, &field);
		else if (qnn_text_is(qnn_text_cut(&field.value, ' '), "sqrt") &&
			 objective.link == QNN_LINK_IDENTITY)
			objective.link = QNN_LINK_SIGNED_SQUARE;
	}
	return objective;
}

static void
read_version(const struct reader *reader)
{
	struct field field = find_list(reader, "version", 1);

	qnn_graph_set_metadata(reader->graph, "producer", "LightGBM", strlen("LightGBM"));
	qnn_graph_set_metadata(reader->graph, "version", field.value.at, field.value.length);
	qnn_text_skip(&field.value, "v");
	if (take_integer(reader, &field, 2, INT32_MAX) > NEWEST_VERSION)
		qnn_graph_fail(reader->graph, -ENOTSUP,
			       "line %u: the format is newer than version %d", field.line,
			       NEWEST_VERSION);
}

/* A numeric feature's info is its range in brackets, and an unused feature's is "none". */
static void
read_features(struct reader *reader)
{
	struct qnn_graph *graph = reader->graph;
	struct field names = find_list(reader, "feature_names", reader->nb_features);
	struct field infos = find_field(reader, "feature_infos");

	reader->names = qnn_graph_alloc(graph, reader->nb_features, sizeof(*reader->names));
	reader->is_categorical = qnn_graph_alloc(graph, reader->nb_features, sizeof(bool));
	for (uint32_t i = 0; i < reader->nb_features && graph->status == 0; i++) {
		struct qnn_text name = qnn_text_cut(&names.value, ' ');
		struct qnn_text info = qnn_text_cut(&infos.value, ' ');
		char *copy = qnn_graph_alloc(graph, name.length + 1, 1);

		if (copy != NULL)
			reader->names[i] = memcpy(copy, name.at, name.length);
		reader->is_categorical[i] =
			!qnn_text_is(info, "none") && !qnn_text_skip(&info, "[");
	}
	qnn_graph_set_metadata_list(graph, "features", reader->names, reader->nb_features);
}

/* Such as "0,3]". It also has the categorical features that no tree uses. */
static void
read_categorical_parameter(const struct reader *reader, struct qnn_text text)
{
	struct qnn_text list = qnn_text_cut(&text, ']');
	double index;

	while (qnn_text_to_real(qnn_text_cut(&list, ','), &index))
		if (index >= 0 && index < reader->nb_features)
			reader->is_categorical[(uint32_t)index] = true;
}

/*
 * The file has a list for each of a data frame's categorical columns, without their names. An
 * ordered one became a numeric feature, and then the lists cannot be matched with the features.
 */
static void
read_categories(const struct reader *reader, struct qnn_text text)
{
	json_t *lists = qnn_json_parse(reader->graph, text.at, text.length);
	json_t *named = json_object();
	size_t count = 0;

	for (uint32_t i = 0; i < reader->nb_features; i++)
		if (reader->is_categorical[i])
			json_object_set(named, reader->names[i], json_array_get(lists, count++));
	qnn_json_set_metadata(reader->graph, "categories",
			      count == json_array_size(lists) ? named : lists);
	json_decref(named);
	json_decref(lists);
}

/* Of what follows the trees, only a data frame's categories matter. */
static void
read_trailer(struct reader *reader)
{
	struct qnn_text categories = {0};
	bool is_in_parameters = false;

	while (reader->rest.length > 0 && reader->graph->status == 0) {
		struct qnn_text line = next_line(reader);

		if (qnn_text_is(line, "parameters:") || qnn_text_is(line, "end of parameters"))
			is_in_parameters = qnn_text_is(line, "parameters:");
		else if (qnn_text_skip(&line, "[categorical_feature: "))
			read_categorical_parameter(reader, line);
		else if (qnn_text_skip(&line, "pandas_categorical:") && !qnn_text_is(line, "null"))
			categories = line;
	}
	if (is_in_parameters)
		qnn_graph_fail(reader->graph, -EINVAL,
			       "line %u: the file is cut short, before 'end of parameters'",
			       reader->line);
	reader->graph->context = "pandas_categorical";
	if (categories.length > 0 && reader->graph->status == 0)
		read_categories(reader, categories);
}

/* Returns the number of iterations. The header lists the trees' sizes, which tells their count. */
static uint32_t
read_trees(struct reader *reader, bool has_more, double factor)
{
	struct field sizes = find_field(reader, "tree_sizes");
	struct qnn_graph *graph = reader->graph;
	char context[sizeof("tree 4294967295")];
	uint32_t count = 0;

	graph->context = context;
	for (; has_more && graph->status == 0; count++) {
		snprintf(context, sizeof(context), "tree %u", count);
		has_more = read_block(reader);
		read_tree(reader, count % reader->nb_targets, factor);
	}
	graph->context = NULL;
	if (count == 0 || count % reader->nb_targets != 0 ||
	    (sizes.line != 0 && count_words(sizes.value) != count))
		qnn_graph_fail(graph, -EINVAL, "line %u: trees are missing: there are only %u",
			       reader->line, count);
	return count / reader->nb_targets;
}

/* Appends a copy of the features with NaN for zero, which the branches of MISSING_ZERO test. */
static struct qnn_node *
append_missing_zeros(struct qnn_graph *graph, struct qnn_node *x)
{
	struct qnn_node *is_present =
		qnn_build_binary(graph, QNN_BINARY_LESS, qnn_build_scalar(graph, ZERO_SIZE),
				 qnn_build_unary(graph, QNN_UNARY_ABS, x));
	struct qnn_node *copy = qnn_build_where(graph, is_present, x, qnn_build_scalar(graph, NAN));

	return qnn_graph_add(
		graph, &(struct qnn_node){.op = QNN_OP_CONCAT, QNN_INPUTS(x, copy), .axis = 1});
}

bool
qnn_lightgbm_matches(const void *file, size_t size)
{
	struct qnn_text text = qnn_text_of_file(file, size);

	return qnn_text_skip(&text, "tree\n") || qnn_text_skip(&text, "tree\r");
}

int
qnn_lightgbm_read(struct qnn_graph *graph, const void *file, size_t size)
{
	struct reader reader = {.graph = graph, .rest = qnn_text_of_file(file, size)};
	bool has_trees = read_block(&reader);
	bool is_average = find_field(&reader, "average_output").line != 0;
	struct qnn_objective objective;
	struct qnn_node *x, *margins;
	uint32_t nb_iterations;
	double factor;

	read_version(&reader);
	objective = read_objective(&reader, &factor);
	reader.nb_targets = read_count(&reader, "num_tree_per_iteration", 1);
	reader.nb_features = read_count(&reader, "max_feature_idx", 0) + 1;
	read_features(&reader);
	reader.draft =
		(struct qnn_forest_draft){.graph = graph, .nb_features = 2 * reader.nb_features};
	nb_iterations = read_trees(&reader, has_trees, factor);
	read_trailer(&reader);

	x = qnn_booster_input(graph, QNN_FORMAT_LIGHTGBM, reader.nb_features);
	graph->context = "trees";
	if (reader.has_missing_zeros)
		x = append_missing_zeros(graph, x);
	margins = qnn_draft_finish(&reader.draft, x, QNN_REDUCE_SUM, reader.nb_targets);
	if (is_average)
		margins =
			qnn_build_with_scalar(graph, QNN_BINARY_DIV, margins, (float)nb_iterations);
	qnn_booster_outputs(graph, margins, objective, (struct qnn_classes){0});
	return graph->status;
}
