/* SPDX-License-Identifier: BSD-3-Clause */

/* The operators of ai.onnx.ml, except trees, support vector machines and encoders. */

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "graph/metadata.h"
#include "onnx/op_ml.h"
#include "onnx/operator.h"
#include "onnx/tensor.h"

/* SOFTMAX_ZERO takes smaller scores for zero. */
#define ZERO_SCORE 1e-7F
/* Of Winitzki's approximation of the inverse error function, which ONNX's reference uses. */
#define WINITZKI_A 0.147F

enum onnx_transform
qnn_onnx_post_transform(const struct onnx_call *call)
{
	static const char *const names[] = {"NONE",	    "SOFTMAX", "LOGISTIC",
					    "SOFTMAX_ZERO", "PROBIT",  NULL};

	return qnn_onnx_choice(call, "post_transform", names);
}

static struct qnn_node *
softmax_zero(struct qnn_graph *graph, struct qnn_node *scores)
{
	struct qnn_node *counts =
		qnn_onnx_is_above(graph, ONNX_UNARY(graph, ABS, scores), ZERO_SCORE);

	scores = ONNX_BINARY(graph, MUL, qnn_onnx_softmax(graph, scores, false), counts);
	return qnn_onnx_normalize(graph, scores, QNN_NORM_L1);
}

/* With x = 2p - 1, l = log(1 - x^2) and v = 2 / (pi a) + l / 2: sqrt(2 (sqrt(v^2 - l / a) - v)). */
static struct qnn_node *
probit(struct qnn_graph *graph, struct qnn_node *p)
{
	struct qnn_node *x = qnn_onnx_affine(graph, p, 2, -1);
	struct qnn_node *l =
		ONNX_UNARY(graph, LOG, qnn_onnx_affine(graph, qnn_onnx_square(graph, x), -1, 1));
	struct qnn_node *v = qnn_onnx_affine(graph, l, 0.5F, (float)M_2_PI / WINITZKI_A);
	struct qnn_node *y = ONNX_WITH(graph, DIV, l, WINITZKI_A);

	y = ONNX_UNARY(graph, SQRT, ONNX_BINARY(graph, SUB, qnn_onnx_square(graph, v), y));
	/* Rounding can take the difference just below 0. */
	y = ONNX_WITH(graph, MUL, ONNX_UNARY(graph, ABS, ONNX_BINARY(graph, SUB, y, v)), 2);
	y = ONNX_UNARY(graph, SQRT, y);
	return ONNX_BINARY(graph, MUL, y, qnn_onnx_sign(graph, x));
}

struct qnn_node *
qnn_onnx_transform(struct qnn_graph *graph, enum onnx_transform transform, struct qnn_node *scores)
{
	switch (transform) {
	case ONNX_TRANSFORM_SOFTMAX:
		return qnn_onnx_softmax(graph, scores, false);
	case ONNX_TRANSFORM_LOGISTIC:
		return ONNX_UNARY(graph, SIGMOID, scores);
	case ONNX_TRANSFORM_SOFTMAX_ZERO:
		return softmax_zero(graph, scores);
	case ONNX_TRANSFORM_PROBIT:
		return probit(graph, scores);
	default:
		return scores;
	}
}

struct qnn_node *
qnn_onnx_transform_pair(struct qnn_graph *graph, enum onnx_transform transform,
			struct qnn_node *pair)
{
	if (transform == ONNX_TRANSFORM_SOFTMAX || transform == ONNX_TRANSFORM_SOFTMAX_ZERO)
		return pair;
	return qnn_onnx_transform(graph, transform, pair);
}

struct qnn_node *
qnn_onnx_feature_rows(const struct onnx_call *call)
{
	struct qnn_node *x = call->inputs[0];

	if (x->shape.rank != 1 && x->shape.rank != 2)
		return qnn_graph_fail(call->graph, -EINVAL, "its input has rank %u, not 1 or 2",
				      x->shape.rank);
	return qnn_onnx_to_float(call->graph,
				 qnn_build_add_axes(call->graph, x, 2 - x->shape.rank, 0));
}

struct qnn_node *
qnn_onnx_class_labels(struct onnx_call *call, const char *ints_name)
{
	const Onnx__AttributeProto *strings = ONNX_ATTRIBUTE(call, "classlabels_strings", STRINGS);
	struct onnx_ints ints = qnn_onnx_ints(call, ints_name, ONNX_NO_INPUT);

	call->is_text = strings != NULL && strings->n_strings > 0;
	if (call->is_text)
		return qnn_build_sequence(call->graph, &(struct qnn_shape){1, {strings->n_strings}},
					  0, 1);
	if (ints.count == 0)
		return qnn_graph_fail(call->graph, -EINVAL, "it has no class labels");
	return qnn_onnx_vector(call->graph, QDEV_IO_TYPE_INT64, ints.values, ints.count);
}

/* NULL unless the node has labels. */
static const Onnx__AttributeProto *
find_labels(const Onnx__NodeProto *node)
{
	for (size_t i = 0; i < node->n_attribute; i++) {
		const Onnx__AttributeProto *list = node->attribute[i];

		if (list->name != NULL &&
		    strncmp(list->name, "classlabels_", strlen("classlabels_")) == 0 &&
		    list->n_ints + list->n_strings > 0)
			return list;
	}
	return NULL;
}

static void
describe_labels(struct qnn_graph *graph, const Onnx__AttributeProto *labels)
{
	const char **names = qnn_graph_alloc(graph, labels->n_strings, sizeof(*names));
	char *text = qnn_graph_alloc(graph, labels->n_ints + 1, sizeof(", -9223372036854775808"));
	size_t length = 0;

	for (size_t i = 0; i < labels->n_strings && graph->status == 0; i++) {
		char *name = qnn_graph_alloc(graph, labels->strings[i].len + 1, 1);

		if (name != NULL && labels->strings[i].len > 0)
			memcpy(name, labels->strings[i].data, labels->strings[i].len);
		names[i] = name;
	}
	qnn_graph_set_metadata_list(graph, "classes", names, labels->n_strings);
	for (size_t i = 0; i < labels->n_ints && text != NULL; i++)
		length += sprintf(text + length, "%s%" PRId64 "%s", i == 0 ? "[" : ", ",
				  labels->ints[i], i + 1 == labels->n_ints ? "]" : "");
	qnn_graph_set_metadata(graph, "classes", text, length);
}

void
qnn_onnx_describe_classes(struct qnn_graph *graph, const Onnx__GraphProto *proto)
{
	const Onnx__AttributeProto *found = NULL;
	size_t count = 0;

	for (size_t i = 0; i < proto->n_node; i++) {
		const Onnx__NodeProto *node = proto->node[i];
		const Onnx__AttributeProto *labels = find_labels(node);

		if (labels == NULL)
			continue;
		if (node->op_type != NULL && strcmp(node->op_type, "ZipMap") == 0) {
			describe_labels(graph, labels);
			return;
		}
		found = labels;
		count++;
	}
	if (count == 1)
		describe_labels(graph, found);
}

struct qnn_node *
qnn_onnx_two_classes(struct qnn_graph *graph, struct qnn_node *score, float total)
{
	struct qnn_node *other = qnn_onnx_affine(graph, score, -1, total);

	return qnn_graph_add(
		graph,
		&(struct qnn_node){.op = QNN_OP_CONCAT, QNN_INPUTS(other, score), .axis = 1});
}

struct qnn_node *
qnn_onnx_label_at(struct qnn_graph *graph, struct qnn_node *index, struct qnn_node *labels)
{
	index = qnn_build_convert(graph, index, QDEV_IO_TYPE_INT64, NULL);
	for (size_t i = 0; index != NULL && i < qnn_node_elements(labels); i++) {
		if (qnn_constant_integer(labels, i) != (int64_t)i)
			return qnn_build_gather(graph, labels, index, 0);
	}
	return index;
}

struct qnn_node *
qnn_onnx_top_label(struct qnn_graph *graph, struct qnn_node *scores, struct qnn_node *labels)
{
	return qnn_onnx_label_at(graph,
				 qnn_build_reduce(graph, QNN_REDUCE_ARGMAX, scores, 1U << 1, false,
						  QDEV_IO_TYPE_INT64, NULL),
				 labels);
}

static struct qnn_node *
linear_scores(const struct onnx_call *call)
{
	struct qnn_node *coefficients = qnn_onnx_floats(call, "coefficients");
	struct qnn_node *intercepts = qnn_onnx_floats(call, "intercepts");
	struct qnn_node *x = qnn_onnx_feature_rows(call);

	if (x == NULL || coefficients == NULL)
		return qnn_graph_fail(call->graph, -EINVAL, "it has no coefficients");
	return qnn_onnx_dense(call->graph, x,
			      ONNX_RESHAPE(call->graph, coefficients, -1, x->shape.dim[1]),
			      intercepts);
}

static struct qnn_node *
read_linear_regressor(struct onnx_call *call)
{
	return qnn_onnx_transform(call->graph, qnn_onnx_post_transform(call), linear_scores(call));
}

static struct qnn_node *
read_linear_classifier(struct onnx_call *call)
{
	struct qnn_node *labels = qnn_onnx_class_labels(call, "classlabels_ints");
	enum onnx_transform transform = qnn_onnx_post_transform(call);
	struct qnn_node *scores = linear_scores(call);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *pair;

	if (scores == NULL)
		return NULL;
	if (scores->shape.dim[1] == qnn_node_elements(labels)) {
		qnn_onnx_set_output(call, 1, qnn_onnx_transform(graph, transform, scores));
		return qnn_onnx_top_label(graph, scores, labels);
	}
	if (scores->shape.dim[1] != 1 || qnn_node_elements(labels) != 2)
		return qnn_graph_fail(graph, -EINVAL, "it has %u scores for %zu labels",
				      scores->shape.dim[1], qnn_node_elements(labels));
	/* One score for two classes: its sign decides. */
	pair = qnn_onnx_two_classes(graph, scores, transform != ONNX_TRANSFORM_LOGISTIC);
	qnn_onnx_set_output(call, 1, qnn_onnx_transform_pair(graph, transform, pair));
	return qnn_onnx_top_label(graph, qnn_onnx_two_classes(graph, scores, 0), labels);
}

/* Subtracts first, as stated: a large offset would cancel badly after the multiplication. */
static struct qnn_node *
read_scaler(struct onnx_call *call)
{
	struct qnn_node *offset = qnn_onnx_floats(call, "offset");
	struct qnn_node *scale = qnn_onnx_floats(call, "scale");
	struct qnn_node *x = qnn_onnx_to_float(call->graph, call->inputs[0]);

	if (offset != NULL)
		x = ONNX_BINARY(call->graph, SUB, x, offset);
	return scale != NULL ? qnn_onnx_scale(call->graph, x, scale, NULL) : x;
}

static struct qnn_node *
read_normalizer(struct onnx_call *call)
{
	static const char *const norms[] = {
		[QNN_NORM_MAX] = "MAX", [QNN_NORM_L1] = "L1", [QNN_NORM_L2] = "L2", NULL};

	return qnn_onnx_normalize(call->graph, qnn_onnx_to_float(call->graph, call->inputs[0]),
				  qnn_onnx_choice(call, "norm", norms));
}

static struct qnn_node *
read_binarizer(struct onnx_call *call)
{
	return qnn_onnx_is_above(call->graph, call->inputs[0],
				 qnn_onnx_float(call, "threshold", 0));
}

static struct qnn_node *
read_imputer(struct onnx_call *call)
{
	struct qnn_node *imputed = qnn_onnx_floats(call, "imputed_value_floats");
	float replaced = qnn_onnx_float(call, "replaced_value_float", 0);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];

	if (imputed == NULL || x->type != QDEV_IO_TYPE_FLOAT32)
		return qnn_graph_fail(graph, -ENOTSUP, "only float features are supported");
	if (isnan(replaced))
		return qnn_build_where(graph, ONNX_BINARY(graph, EQUAL, x, x), x, imputed);
	return qnn_build_where(graph, ONNX_WITH(graph, EQUAL, x, replaced), imputed, x);
}

/* Selects along the last axis. A list becomes one row. */
static struct qnn_node *
read_array_feature_extractor(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];
	uint32_t axis = qnn_build_axis(graph, -1, x->shape.rank);

	return qnn_build_add_axes(
		graph, qnn_build_gather(graph, x, qnn_build_flatten(graph, call->inputs[1]), axis),
		axis == 0, 0);
}

const struct onnx_operator qnn_onnx_ml_operators[] = {
	{"ai.onnx.ml.LinearClassifier", read_linear_classifier, 1, 0, 0},
	{"ai.onnx.ml.LinearRegressor", read_linear_regressor, 1, 0, 0},
	{"ai.onnx.ml.Scaler", read_scaler, 1, 0, 0},
	{"ai.onnx.ml.Normalizer", read_normalizer, 1, 0, 0},
	{"ai.onnx.ml.Binarizer", read_binarizer, 1, 0, 0},
	{"ai.onnx.ml.Imputer", read_imputer, 1, 0, 0},
	{"ai.onnx.ml.ArrayFeatureExtractor", read_array_feature_extractor, 2, ONNX_MOVES, 0},
	{0},
};
