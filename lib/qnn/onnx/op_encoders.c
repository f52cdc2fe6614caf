/* SPDX-License-Identifier: BSD-3-Clause */

/* The operators of ai.onnx.ml that turn categories into numbers. */

#include <math.h>
#include <stdlib.h>

#include "graph/check.h"
#include "graph/forest_draft.h"
#include "onnx/operator.h"

/*
 * Float32 holds every integer of a smaller magnitude, and rounds no other integer to one of them.
 */
#define EXACT_INTEGERS 0x1p24
#define MAX_TABLE_PER_KEY 32

static struct qnn_node *
refuse_text(const struct onnx_call *call)
{
	return qnn_graph_fail(call->graph, -ENOTSUP,
			      "it has categories that are text; train on integer codes");
}

/* The keys or the values, from whichever attribute holds them. */
static struct qnn_node *
read_list(const struct onnx_call *call, const char *ints, const char *floats, const char *tensor)
{
	struct onnx_ints integers = qnn_onnx_ints(call, ints, ONNX_NO_INPUT);
	struct qnn_node *list = qnn_onnx_floats(call, floats);

	if (integers.count > 0)
		return qnn_onnx_vector(call->graph, QDEV_IO_TYPE_INT64, integers.values,
				       integers.count);
	if (list == NULL)
		list = qnn_onnx_tensor_attribute(call, tensor);
	return list != NULL ? qnn_build_flatten(call->graph, list) : refuse_text(call);
}

/* One element, in the type of the values. */
static struct qnn_node *
read_default(const struct onnx_call *call, const struct qnn_node *values)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *given = qnn_onnx_tensor_attribute(call, "default_tensor");

	if (given == NULL && onnx_is_float(values))
		given = qnn_build_scalar(graph, qnn_onnx_float(call, "default_float", -0.0F));
	else if (given == NULL)
		given = qnn_build_sequence(graph, &(struct qnn_shape){0},
					   qnn_onnx_int(call, "default_int64", -1), 0);
	return qnn_build_convert(graph, ONNX_RESHAPE(graph, given, 1), values->type, NULL);
}

static bool
fits_float32(const struct qnn_node *list)
{
	for (size_t i = 0; list->type != QDEV_IO_TYPE_FLOAT32 && i < qnn_node_elements(list); i++)
		if (onnx_is_float(list) || fabs(qnn_constant_real(list, i)) >= EXACT_INTEGERS)
			return false;
	return true;
}

struct entry {
	float key;
	uint32_t index;
};

/* A search among the keys, as one tree. */
struct search {
	struct qnn_forest_draft draft;
	struct qnn_tree_node *nodes;
	uint32_t nb_nodes;
	const struct qnn_node *results; /* One for each key, and last the default. */
	uint32_t if_nan;
};

static int
compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->key != b->key ? (a->key > b->key) - (a->key < b->key) :
				  (a->index > b->index) - (a->index < b->index);
}

static uint32_t
add_leaf(struct search *search, size_t index)
{
	qnn_draft_weight(&search->draft, &search->nodes[search->nb_nodes], 0,
			 qnn_constant_real(search->results, index));
	return search->nb_nodes++;
}

/* The entries are sorted. Of equal keys the last counts, as the specification says. */
static uint32_t
add_search(struct search *search, const struct entry *entries, size_t count)
{
	struct qnn_tree_node *branch;
	size_t half = count / 2;

	if (count == 0)
		return add_leaf(search, qnn_node_elements(search->results) - 1);
	branch = &search->nodes[search->nb_nodes++];
	if (count > 1) {
		branch->left = add_search(search, entries, half);
		branch->right = add_search(search, entries + half, count - half);
		qnn_draft_below(branch, entries[half].key);
	} else {
		branch->left = add_leaf(search, entries->index);
		branch->right = add_search(search, NULL, 0);
		qnn_draft_within(&search->draft, branch,
				 &(struct qnn_interval){entries->key, entries->key}, 1);
	}
	return branch - search->nodes;
}

/* Gives a column x the float32 results of its keys. Above the search, a branch takes NaN aside. */
static struct qnn_node *
search_keys(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_node *keys,
	    const struct qnn_node *results)
{
	const size_t nb_keys = qnn_node_elements(keys);
	struct entry *entries = qnn_graph_alloc(graph, nb_keys, sizeof(*entries));
	struct search search = {.draft = {.graph = graph, .nb_features = 1},
				.nb_nodes = 1,
				.results = results,
				.if_nan = nb_keys};
	size_t count = 0;

	search.nodes = qnn_draft_sketch(&search.draft, 4 * nb_keys + 3);
	if (search.nodes == NULL)
		return NULL;
	for (size_t i = 0; i < nb_keys; i++) {
		entries[count] = (struct entry){(float)qnn_constant_real(keys, i), i};
		if (isnan(entries[count].key))
			search.if_nan = i;
		else
			count++;
	}
	qsort(entries, count, sizeof(*entries), compare_entries);
	search.nodes->left = add_search(&search, entries, count);
	search.nodes->right = add_leaf(&search, search.if_nan);
	qnn_draft_at_most(search.nodes, INFINITY);
	qnn_draft_add_tree(&search.draft, 0);
	return qnn_draft_finish(&search.draft, qnn_onnx_to_float(graph, x), QNN_REDUCE_SUM, 1);
}

/* For keys that float32 cannot tell apart: the last that equals a column x, or else their count. */
static struct qnn_node *
compare_keys(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *keys)
{
	const int64_t count = (int64_t)qnn_node_elements(keys);
	struct qnn_node *none = qnn_build_sequence(graph, &(struct qnn_shape){0}, -1, 0);
	struct qnn_node *is_nan =
		ONNX_BINARY(graph, MIN, qnn_build_compare(graph, QNN_COMPARE_NOT_EQUAL, x, x),
			    qnn_build_compare(graph, QNN_COMPARE_NOT_EQUAL, keys, keys));
	struct qnn_node *is_equal =
		ONNX_BINARY(graph, MAX, ONNX_BINARY(graph, EQUAL, x, keys), is_nan);
	struct qnn_node *index = qnn_onnx_reduce(
		graph, QNN_REDUCE_MAX,
		qnn_build_where(graph, is_equal,
				qnn_build_sequence(graph, &(struct qnn_shape){1, {count}}, 0, 1),
				none),
		1U << 1);

	return qnn_build_where(graph, ONNX_BINARY(graph, EQUAL, index, none),
			       qnn_build_sequence(graph, &(struct qnn_shape){0}, count, 0), index);
}

/*
 * Looks x up in a table with an entry for each integer from just below the keys to just above them.
 * Returns NULL unless the keys are integers that lie close together.
 */
static struct qnn_node *
look_up_keys(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_node *keys,
	     struct qnn_node *results)
{
	const size_t nb_keys = qnn_node_elements(keys);
	int64_t low = INT64_MAX, high = INT64_MIN, *places;

	if (keys->type != QDEV_IO_TYPE_INT64 || nb_keys == 0 || !fits_float32(keys))
		return NULL;
	for (size_t i = 0; i < nb_keys; i++) {
		low = QNN_MIN(low, qnn_constant_integer(keys, i) - 1);
		high = QNN_MAX(high, qnn_constant_integer(keys, i) + 1);
	}
	if ((size_t)(high - low) > MAX_TABLE_PER_KEY * nb_keys)
		return NULL;
	places = qnn_graph_alloc(graph, high - low + 1, sizeof(*places));
	if (places == NULL)
		return NULL;
	for (int64_t i = 0; i <= high - low; i++)
		places[i] = (int64_t)nb_keys;
	for (size_t i = 0; i < nb_keys; i++)
		places[qnn_constant_integer(keys, i) - low] = (int64_t)i;
	results = qnn_build_gather(
		graph, results, qnn_onnx_vector(graph, QDEV_IO_TYPE_INT64, places, high - low + 1),
		0);
	x = ONNX_WITH(graph, MIN, ONNX_WITH(graph, MAX, x, (float)low), (float)high);
	return qnn_build_gather(graph, results, ONNX_WITH(graph, SUB, x, (float)low), 0);
}

static struct qnn_node *
read_label_encoder(struct onnx_call *call)
{
	struct qnn_node *keys = read_list(call, "keys_int64s", "keys_floats", "keys_tensor");
	struct qnn_node *values =
		read_list(call, "values_int64s", "values_floats", "values_tensor");
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = ONNX_RESHAPE(graph, call->inputs[0], -1, 1), *table, *y;

	if (graph->status != 0 ||
	    !QNN_VALID(graph, qnn_node_elements(keys) == qnn_node_elements(values),
		       "it has %zu keys and %zu values", qnn_node_elements(keys),
		       qnn_node_elements(values)))
		return NULL;
	keys = qnn_build_convert(graph, keys, x->type, NULL);
	table = qnn_build_concat(graph, (struct qnn_node *[]){values, read_default(call, values)},
				 2, 0);
	if (table == NULL)
		return NULL;
	/* One label is left to a tree, which a pass can fold into the tree that gave the label. */
	y = qnn_node_elements(x) > 1 ? look_up_keys(graph, x, keys, table) : NULL;
	if (y != NULL)
		return qnn_build_reshape(graph, y, &call->inputs[0]->shape);
	if (!fits_float32(keys) || qnn_node_elements(table) > EXACT_INTEGERS) {
		y = qnn_build_gather(graph, table, compare_keys(graph, x, keys), 0);
	} else if (fits_float32(table)) {
		y = qnn_build_convert(graph, search_keys(graph, x, keys, table), table->type, NULL);
	} else {
		y = search_keys(graph, x, keys, qnn_build_sequence(graph, &table->shape, 0, 1));
		y = qnn_build_gather(graph, table,
				     qnn_build_convert(graph, y, QDEV_IO_TYPE_INT64, NULL), 0);
	}
	return qnn_build_reshape(graph, y, &call->inputs[0]->shape);
}

/* An unknown category fails its op, as an index that is out of range does. */
static struct qnn_node *
require_a_category(struct qnn_graph *graph, struct qnn_node *hot)
{
	struct qnn_node *is_unknown = qnn_build_not(
		graph, qnn_onnx_reduce(graph, QNN_REDUCE_MAX, hot, 1U << (hot->shape.rank - 1)));
	struct qnn_node *one = qnn_build_flatten(graph, qnn_build_scalar(graph, 1));

	return ONNX_BINARY(
		graph, MUL, hot,
		qnn_build_gather(graph, one,
				 qnn_build_convert(graph, is_unknown, QDEV_IO_TYPE_INT32, NULL),
				 0));
}

static struct qnn_node *
read_one_hot_encoder(struct onnx_call *call)
{
	struct onnx_ints categories = qnn_onnx_ints(call, "cats_int64s", ONNX_NO_INPUT);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = qnn_build_convert(graph, call->inputs[0], QDEV_IO_TYPE_INT64, NULL);
	struct qnn_node *hot;

	if (categories.count == 0)
		return refuse_text(call);
	hot = ONNX_BINARY(
		graph, EQUAL, qnn_build_add_axes(graph, x, 0, 1),
		qnn_onnx_vector(graph, QDEV_IO_TYPE_INT64, categories.values, categories.count));
	hot = qnn_onnx_to_float(graph, hot);
	return hot == NULL || qnn_onnx_int(call, "zeros", 1) != 0 ? hot :
								    require_a_category(graph, hot);
}

const struct onnx_operator qnn_onnx_encoder_operators[] = {
	{"ai.onnx.ml.LabelEncoder", read_label_encoder, 1, 0, 0},
	{"ai.onnx.ml.OneHotEncoder", read_one_hot_encoder, 1, 0, 0},
	{0},
};
