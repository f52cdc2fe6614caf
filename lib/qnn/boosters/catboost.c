/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * CatBoost's .cbm file: "CBM1", a size and a flatbuffer. Its trees name their splits by position
 * in one list of all the model's splits: first each border of each numeric feature, then each value
 * of each one-hot feature.
 */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "boosters/boosters.h"
#include "boosters/catboost_hash.h"
#include "boosters/json.h"
#include "boosters/objective.h"
#include "boosters/text.h"
#include "graph/check.h"
#include "graph/forest_draft.h"
#include "graph/metadata.h"
#include "tflite/flatbuffer.h"

#define MAGIC "CBM1"
#define HEADER_SIZE 8
#define FORMAT_NAME "FlabuffersModel_v1" /* So it is spelt. */
#define MAX_OBLIVIOUS_DEPTH 16
#define NAN_IS_ABOVE 2

/* The numbers of the fields in each table. */
enum {
	CORE_FORMAT,
	CORE_TREES,
	CORE_INFO,
};
enum {
	INFO_KEY,
	INFO_VALUE,
};
enum {
	TREES_DIMENSION,
	TREES_SPLITS,
	TREES_SIZES,
	TREES_STARTS,
	TREES_CATEGORICAL_FEATURES,
	TREES_NUMERIC_FEATURES,
	TREES_ONE_HOT_FEATURES,
	TREES_COUNTERS,
	TREES_LEAF_VALUES,
	TREES_STEPS = 10,
	TREES_NODE_VALUES,
	TREES_TEXT_FEATURES,
	TREES_ESTIMATED_FEATURES,
	TREES_SCALE,
	TREES_BIAS,
	TREES_BIASES,
	TREES_EMBEDDING_FEATURES = 18,
};
enum {
	NUMERIC_HAS_NANS,
	NUMERIC_COLUMN = 2,
	NUMERIC_BORDERS,
	NUMERIC_NAME,
	NUMERIC_NAN_RULE,
};
enum {
	CATEGORICAL_COLUMN = 1,
	CATEGORICAL_NAME,
};
enum {
	ONE_HOT_FEATURE,
	ONE_HOT_HASHES,
};

static const struct qnn_objective objectives[] = {
	{"Logloss", QNN_LINK_SIGMOID, true},
	{"CrossEntropy", QNN_LINK_SIGMOID, true},
	{"Focal", QNN_LINK_SIGMOID, true},
	{"MultiClass", QNN_LINK_SOFTMAX, true},
	{"MultiClassOneVsAll", QNN_LINK_SIGMOID, true},
	{"MultiLogloss", QNN_LINK_SIGMOID, false},
	{"MultiCrossEntropy", QNN_LINK_SIGMOID, false},
	{"Poisson", QNN_LINK_EXP, false},
	{"Tweedie", QNN_LINK_EXP, false},
	{"RMSEWithUncertainty", QNN_LINK_VARIANCE, false},
	{0},
};

/* It holds if the column is above the border or, for a one-hot feature, equal to the code. */
struct split {
	uint32_t column;
	float value;
	bool is_one_hot;
	bool holds_for_nan;
};

struct reader {
	struct qnn_graph *graph;
	struct qnn_fb_table core, trees;
	struct qnn_forest_draft draft;
	struct split *splits;
	uint32_t nb_splits, nb_targets;
	struct qnn_fb_vector tree_splits, leaf_values;
	double scale;
};

static double
real_of_bits(uint64_t bits)
{
	double real;

	memcpy(&real, &bits, sizeof(real));
	return real;
}

static struct qnn_text
text_field(struct qnn_fb_table table, uint32_t field)
{
	struct qnn_fb_vector text = qnn_fb_vector(table, field, 1);

	return (struct qnn_text){text.length > 0 ? (const char *)text.file->bytes + text.at : "",
				 text.length};
}

/* Empty if the model has no such key. */
static struct qnn_text
find_info(const struct reader *reader, const char *key)
{
	struct qnn_fb_vector pairs = qnn_fb_list(reader->core, CORE_INFO);

	for (uint32_t i = 0; i < pairs.length && reader->graph->status == 0; i++) {
		struct qnn_fb_table pair = qnn_fb_table_at(pairs, i);

		if (qnn_text_is(text_field(pair, INFO_KEY), key))
			return text_field(pair, INFO_VALUE);
	}
	return (struct qnn_text){"", 0};
}

static json_t *
parse_info(const struct reader *reader, const char *key)
{
	struct qnn_text text = find_info(reader, key);
	json_t *value;

	reader->graph->context = key;
	value = text.length > 0 ? qnn_json_parse(reader->graph, text.at, text.length) : NULL;
	reader->graph->context = NULL;
	return value;
}

static void
refuse_other_features(const struct reader *reader)
{
	static const struct {
		uint32_t field;
		const char *problem;
	} kinds[] = {
		{TREES_TEXT_FEATURES, "text features are not supported"},
		{TREES_EMBEDDING_FEATURES, "embedding features are not supported"},
		{TREES_ESTIMATED_FEATURES, "estimated features are not supported"},
		{TREES_COUNTERS, "counters (CTRs) of categorical features are not supported; "
				 "raise one_hot_max_size to the number of categories"},
	};

	for (size_t i = 0; i < QNN_DIM(kinds); i++)
		if (qnn_fb_list(reader->trees, kinds[i].field).length > 0)
			qnn_graph_fail(reader->graph, -ENOTSUP, "%s", kinds[i].problem);
}

/* The input has a column for each numeric and each categorical feature, used or not. */
static void
read_columns(struct reader *reader)
{
	struct qnn_graph *graph = reader->graph;
	struct qnn_fb_vector numeric = qnn_fb_list(reader->trees, TREES_NUMERIC_FEATURES);
	struct qnn_fb_vector categorical = qnn_fb_list(reader->trees, TREES_CATEGORICAL_FEATURES);
	uint32_t count = numeric.length + categorical.length;
	const char **names = qnn_graph_alloc(graph, count, sizeof(*names));
	bool has_names = false;

	for (uint32_t i = 0; i < count && graph->status == 0; i++) {
		bool is_numeric = i < numeric.length;
		struct qnn_fb_table feature =
			is_numeric ? qnn_fb_table_at(numeric, i) :
				     qnn_fb_table_at(categorical, i - numeric.length);
		uint32_t column =
			qnn_fb_i32(feature, is_numeric ? NUMERIC_COLUMN : CATEGORICAL_COLUMN, -1);
		struct qnn_text name =
			text_field(feature, is_numeric ? NUMERIC_NAME : CATEGORICAL_NAME);
		char *copy = qnn_graph_alloc(graph, name.length + 1, 1);

		if (copy != NULL && QNN_VALID(graph, column < count && names[column] == NULL,
					      "feature %u is in column %d", i, (int32_t)column))
			names[column] = memcpy(copy, name.at, name.length);
		has_names |= name.length > 0;
	}
	if (has_names)
		qnn_graph_set_metadata_list(graph, "features", names, count);
	reader->draft = (struct qnn_forest_draft){.graph = graph, .nb_features = count};
}

static void
add_split(struct reader *reader, struct split split)
{
	reader->splits =
		qnn_graph_grow(reader->graph, reader->splits, reader->nb_splits, sizeof(split));
	if (reader->graph->status == 0)
		reader->splits[reader->nb_splits++] = split;
}

static void
read_borders(struct reader *reader)
{
	struct qnn_fb_vector features = qnn_fb_list(reader->trees, TREES_NUMERIC_FEATURES);

	for (uint32_t i = 0; i < features.length && reader->graph->status == 0; i++) {
		struct qnn_fb_table feature = qnn_fb_table_at(features, i);
		struct qnn_fb_vector borders = qnn_fb_list(feature, NUMERIC_BORDERS);
		struct split split = {
			.column = qnn_fb_i32(feature, NUMERIC_COLUMN, -1),
			.holds_for_nan = qnn_fb_u8(feature, NUMERIC_HAS_NANS) != 0 &&
					 qnn_fb_u8(feature, NUMERIC_NAN_RULE) == NAN_IS_ABOVE,
		};

		for (uint32_t b = 0; b < borders.length && reader->graph->status == 0; b++) {
			split.value = qnn_fb_f32_at(borders, b);
			add_split(reader, split);
		}
	}
}

static void
read_one_hot_values(struct reader *reader)
{
	struct qnn_graph *graph = reader->graph;
	struct qnn_fb_vector features = qnn_fb_list(reader->trees, TREES_ONE_HOT_FEATURES);
	struct qnn_fb_vector sources = qnn_fb_list(reader->trees, TREES_CATEGORICAL_FEATURES);
	struct qnn_catboost_category *categories = NULL;
	uint32_t first = reader->nb_splits, count = 0;

	for (uint32_t i = 0; i < features.length && graph->status == 0; i++) {
		struct qnn_fb_table feature = qnn_fb_table_at(features, i);
		struct qnn_fb_table source =
			qnn_fb_table_at(sources, qnn_fb_i32(feature, ONE_HOT_FEATURE, -1));
		struct qnn_fb_vector hashes = qnn_fb_list(feature, ONE_HOT_HASHES);
		struct split split = {.column = qnn_fb_i32(source, CATEGORICAL_COLUMN, -1),
				      .is_one_hot = true};

		for (uint32_t h = 0; h < hashes.length && graph->status == 0; h++) {
			add_split(reader, split);
			categories = qnn_graph_grow(graph, categories, count, sizeof(*categories));
			if (graph->status == 0)
				categories[count++].hash = qnn_fb_i32_at(hashes, h);
		}
	}
	qnn_catboost_find_codes(graph, categories, count);
	for (uint32_t i = 0; i < count && graph->status == 0; i++) {
		struct split *split = &reader->splits[first + i];

		if (QNN_SUPPORTED(graph, categories[i].is_found,
				  "the categories of feature %u are text, of which the file keeps "
				  "only hashes; train on integer codes from %d to %d",
				  split->column, QNN_CATBOOST_MIN_CODE, QNN_CATBOOST_MAX_CODE))
			split->value = (float)categories[i].code;
	}
}

static void
make_branch(struct reader *reader, struct qnn_tree_node *branch, uint32_t position,
	    uint32_t if_false, uint32_t if_true)
{
	uint32_t index = qnn_fb_i32_at(reader->tree_splits, position);

	if (!QNN_VALID(reader->graph, index < reader->nb_splits, "it names split %u of %u", index,
		       reader->nb_splits))
		return;

	const struct split *split = &reader->splits[index];

	*branch = (struct qnn_tree_node){.feature = split->column,
					 .nan_goes_left = !split->holds_for_nan,
					 .left = if_false,
					 .right = if_true};
	if (!split->is_one_hot) {
		qnn_draft_at_most(branch, split->value);
		return;
	}
	qnn_draft_swap_children(branch);
	qnn_draft_within(&reader->draft, branch, &(struct qnn_interval){split->value, split->value},
			 1);
}

static void
make_leaf(struct reader *reader, struct qnn_tree_node *leaf, uint32_t first_value)
{
	for (uint32_t i = 0; i < reader->nb_targets && reader->graph->status == 0; i++)
		qnn_draft_weight(&reader->draft, leaf, i,
				 reader->scale * real_of_bits(qnn_fb_i64_at(reader->leaf_values,
									    first_value + i)));
}

/* Split i gives bit i of the leaf's index, so the last is at the root. Node n leads to 2n + 1. */
static void
read_oblivious_tree(struct reader *reader, uint32_t start, uint32_t depth, uint32_t *next_value)
{
	if (!QNN_VALID(reader->graph, depth <= MAX_OBLIVIOUS_DEPTH, "it has a depth of %u", depth))
		return;

	uint32_t nb_branches = (1U << depth) - 1;
	struct qnn_tree_node *nodes = qnn_draft_sketch(&reader->draft, 2 * nb_branches + 1);

	for (uint32_t n = 0, level = 0; n < nb_branches && reader->graph->status == 0; n++) {
		level += n + 1 == 2U << level;
		make_branch(reader, &nodes[n], start + depth - 1 - level, 2 * n + 1, 2 * n + 2);
	}
	for (uint32_t n = 0; n <= nb_branches && reader->graph->status == 0; n++) {
		make_leaf(reader, &nodes[nb_branches + n], *next_value);
		*next_value += reader->nb_targets;
	}
}

/*
 * Each node of the file has a 16-bit step to either child. A step of 0 ends at the node's own
 * values, for which the sketch has a leaf in its second half.
 */
static void
read_stepped_tree(struct reader *reader, uint32_t start, uint32_t size)
{
	struct qnn_fb_vector steps = qnn_fb_list(reader->trees, TREES_STEPS);
	struct qnn_fb_vector values = qnn_fb_list(reader->trees, TREES_NODE_VALUES);
	struct qnn_tree_node *nodes;

	if (!QNN_VALID(reader->graph, size <= steps.length, "it has %u nodes", size))
		return;
	nodes = qnn_draft_sketch(&reader->draft, 2 * (size_t)size);
	for (uint32_t n = 0; n < size && reader->graph->status == 0; n++) {
		uint32_t both = qnn_fb_i32_at(steps, start + n);
		uint32_t if_false = both & UINT16_MAX, if_true = both >> 16;

		if (!QNN_VALID(reader->graph, n + QNN_MAX(if_false, if_true) < size,
			       "node %u leads out of the tree", n))
			return;
		if (if_false == 0 || if_true == 0)
			make_leaf(reader, &nodes[both == 0 ? n : size + n],
				  qnn_fb_i32_at(values, start + n));
		if (both != 0)
			make_branch(reader, &nodes[n], start + n,
				    n + (if_false != 0 ? if_false : size),
				    n + (if_true != 0 ? if_true : size));
	}
}

static void
read_trees(struct reader *reader)
{
	struct qnn_graph *graph = reader->graph;
	struct qnn_fb_vector sizes = qnn_fb_list(reader->trees, TREES_SIZES);
	struct qnn_fb_vector starts = qnn_fb_list(reader->trees, TREES_STARTS);
	bool is_oblivious = qnn_fb_list(reader->trees, TREES_STEPS).length == 0;
	uint64_t scale = qnn_fb_u64(reader->trees, TREES_SCALE);
	char context[sizeof("tree 4294967295")];
	uint32_t next_value = 0;

	/* A scale of 1 is left out, and one of 0 would make no sense. */
	reader->scale = scale != 0 ? real_of_bits(scale) : 1;
	reader->tree_splits = qnn_fb_list(reader->trees, TREES_SPLITS);
	reader->leaf_values = qnn_fb_vector(reader->trees, TREES_LEAF_VALUES, sizeof(double));
	if (!QNN_VALID(graph,
		       reader->nb_targets > 0 &&
			       reader->nb_targets <= QNN_MAX(reader->leaf_values.length, 1),
		       "its leaves have %u values each", reader->nb_targets))
		return;
	graph->context = context;
	for (uint32_t i = 0; i < sizes.length && graph->status == 0; i++) {
		snprintf(context, sizeof(context), "tree %u", i);
		if (is_oblivious)
			read_oblivious_tree(reader, qnn_fb_i32_at(starts, i),
					    qnn_fb_i32_at(sizes, i), &next_value);
		else
			read_stepped_tree(reader, qnn_fb_i32_at(starts, i),
					  qnn_fb_i32_at(sizes, i));
		qnn_draft_add_tree(&reader->draft, 0);
	}
	graph->context = NULL;
}

static void
read_biases(struct reader *reader)
{
	struct qnn_fb_vector biases = qnn_fb_vector(reader->trees, TREES_BIASES, sizeof(double));

	for (uint32_t i = 0; i < reader->nb_targets && reader->graph->status == 0; i++)
		qnn_draft_add_constant(&reader->draft, i,
				       real_of_bits(biases.length > 0 ?
							    (uint64_t)qnn_fb_i64_at(biases, i) :
							    qnn_fb_u64(reader->trees, TREES_BIAS)));
}

/*
 * CatBoost predicts the margins for every loss but those of the table. A sum of models and a model
 * with a loss written in Python are classifiers if they have classes.
 */
static struct qnn_objective
read_objective(const struct reader *reader, bool has_classes)
{
	json_t *parameters = parse_info(reader, "params");
	const char *loss = json_string_value(
		json_object_get(json_object_get(parameters, "loss_function"), "type"));
	struct qnn_objective objective = {"", QNN_LINK_IDENTITY, false};

	if (has_classes && (loss == NULL || strncmp(loss, "Python", strlen("Python")) == 0))
		loss = reader->nb_targets == 1 ? "Logloss" : "MultiClass";
	for (size_t i = 0; loss != NULL && objectives[i].name != NULL; i++)
		if (strcmp(objectives[i].name, loss) == 0)
			objective = objectives[i];
	json_decref(parameters);
	return objective;
}

/* The name of the class of each probability. The file may also name classes that it never saw. */
static json_t *
read_class_names(const struct reader *reader)
{
	bool is_old = find_info(reader, "class_params").length == 0;
	json_t *parameters = parse_info(reader, is_old ? "multiclass_params" : "class_params");
	const json_t *all = json_object_get(parameters, "class_names");
	struct qnn_numbers seen = qnn_json_numbers(reader->graph, parameters, "class_to_label");
	json_t *names = json_array();

	for (size_t i = 0; i < seen.count && reader->graph->status == 0; i++) {
		json_t *name = json_array_get(all, (uint32_t)qnn_numbers_integer(&seen, i));

		if (name == NULL)
			json_array_append_new(names, json_real(qnn_numbers_real(&seen, i)));
		else if (qnn_graph_spend(reader->graph, json_string_length(name)) &&
			 QNN_VALID(reader->graph, !json_is_array(name) && !json_is_object(name),
				   "'class_names' holds the wrong kind of value"))
			json_array_append(names, name);
	}
	json_decref(parameters);
	return names;
}

/* The margin at the probability that set_probability_threshold() gave. */
static float
read_threshold(const struct reader *reader)
{
	struct qnn_text text = find_info(reader, "binclass_probability_threshold");
	double probability = 0.5;

	if (text.length > 0 &&
	    !(qnn_text_to_real(text, &probability) && probability >= 0 && probability <= 1))
		qnn_graph_fail(reader->graph, -EINVAL,
			       "'binclass_probability_threshold' is not a probability");
	return (float)log(probability / (1 - probability));
}

/* The build's description has a line such as "Branch: tags/v1.2.10". */
static void
read_version(const struct reader *reader)
{
	struct qnn_text lines = find_info(reader, "catboost_version_info");

	qnn_graph_set_metadata(reader->graph, "producer", "CatBoost", strlen("CatBoost"));
	while (lines.length > 0) {
		struct qnn_text line = qnn_text_cut(&lines, '\n');

		qnn_text_cut(&line, '/');
		if (qnn_text_skip(&line, "v"))
			qnn_graph_set_metadata(reader->graph, "version", line.at, line.length);
	}
}

static void
read_model(struct reader *reader)
{
	struct qnn_graph *graph = reader->graph;
	json_t *names = read_class_names(reader);
	struct qnn_objective objective = read_objective(reader, json_array_size(names) > 0);
	struct qnn_classes classes = {
		qnn_json_labels(graph, names, QNN_MAX(reader->nb_targets, 2)),
		read_threshold(reader),
	};
	struct qnn_node *x;

	qnn_json_set_metadata(graph, "classes", names);
	json_decref(names);
	read_version(reader);
	refuse_other_features(reader);
	read_columns(reader);
	read_borders(reader);
	read_one_hot_values(reader);
	read_trees(reader);
	read_biases(reader);
	x = qnn_booster_input(graph, QNN_FORMAT_CATBOOST, reader->draft.nb_features);
	graph->context = "trees";
	qnn_booster_outputs(graph,
			    qnn_draft_finish(&reader->draft, x, QNN_REDUCE_SUM, reader->nb_targets),
			    objective, classes);
}

bool
qnn_catboost_matches(const void *file, size_t size)
{
	return size >= HEADER_SIZE && memcmp(file, MAGIC, strlen(MAGIC)) == 0;
}

int
qnn_catboost_read(struct qnn_graph *graph, const void *file, size_t size)
{
	struct qnn_fb core = {graph, (const uint8_t *)file + HEADER_SIZE, size - HEADER_SIZE};
	struct reader reader = {.graph = graph};
	uint32_t core_size;

	memcpy(&core_size, (const char *)file + strlen(MAGIC), sizeof(core_size));
	if (qnn_fb_span(&core, 0, core_size) == NULL)
		return graph->status;
	core.size = core_size;
	reader.core = qnn_fb_root(&core);
	reader.trees = qnn_fb_table(reader.core, CORE_TREES);
	reader.nb_targets = qnn_fb_i32(reader.trees, TREES_DIMENSION, 0);
	if (QNN_SUPPORTED(graph, qnn_text_is(text_field(reader.core, CORE_FORMAT), FORMAT_NAME),
			  "the format '%s' is not supported",
			  qnn_fb_name(reader.core, CORE_FORMAT)))
		read_model(&reader);
	return graph->status;
}
