/* SPDX-License-Identifier: BSD-3-Clause */

/* The support vector machines of ai.onnx.ml, which hold what LIBSVM has trained. */

#include <inttypes.h>
#include <math.h>

#include "graph/check.h"
#include "onnx/op_ml.h"
#include "onnx/operator.h"

/* LIBSVM keeps the probability of a pair this far from 0 and 1. */
#define MIN_PROBABILITY 1e-7F

enum kernel {
	KERNEL_LINEAR,
	KERNEL_POLY,
	KERNEL_RBF,
	KERNEL_SIGMOID,
};

enum kernel_parameter {
	PARAMETER_GAMMA,
	PARAMETER_OFFSET,
	PARAMETER_DEGREE,
	PARAMETER_COUNT
};

/* A list of floats as a constant [rows, columns]. */
static struct qnn_node *
read_matrix(const struct onnx_call *call, const char *name, uint64_t rows, uint64_t columns)
{
	struct qnn_node *list = qnn_onnx_floats(call, name);
	size_t count = list != NULL ? qnn_node_elements(list) : 0;

	if (!QNN_VALID(call->graph,
		       count > 0 && rows <= count && columns <= count && count == rows * columns,
		       "'%s' has %zu values, not %" PRIu64 " by %" PRIu64, name, count, rows,
		       columns))
		return NULL;
	return ONNX_RESHAPE(call->graph, qnn_onnx_to_float(call->graph, list), rows, columns);
}

static struct qnn_node *
read_vector(const struct onnx_call *call, const char *name, uint64_t length)
{
	return qnn_build_flatten(call->graph, read_matrix(call, name, 1, length));
}

static struct qnn_node *
squared_distances(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *points)
{
	struct qnn_node *rows = ONNX_RESHAPE(graph, x, x->shape.dim[0], 1, x->shape.dim[1]);

	return qnn_build_reduce(graph, QNN_REDUCE_SUM,
				ONNX_BINARY(graph, SQUARED_DIFFERENCE, rows, points), 1U << 2,
				false, QDEV_IO_TYPE_UNKNOWN, NULL);
}

/* The bias, plus each row of the weights [scores, vectors] times the kernel of x and each vector.
 */
static struct qnn_node *
decide(const struct onnx_call *call, struct qnn_node *x, struct qnn_node *weights,
       struct qnn_node *bias)
{
	static const char *const kernels[] = {"LINEAR", "POLY", "RBF", "SIGMOID", NULL};
	enum kernel kernel = qnn_onnx_choice(call, "kernel_type", kernels);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *vectors, *parameters, *values;

	if (graph->status != 0)
		return NULL;
	vectors = read_matrix(call, "support_vectors", weights->shape.dim[1], x->shape.dim[1]);
	if (kernel == KERNEL_LINEAR)
		return qnn_onnx_dense(graph, x,
				      qnn_onnx_dense(graph, weights,
						     qnn_build_swap_last_axes(graph, vectors),
						     NULL),
				      bias);
	parameters = read_vector(call, "kernel_params", PARAMETER_COUNT);
	if (graph->status != 0)
		return NULL;

	const float gamma = (float)qnn_constant_real(parameters, PARAMETER_GAMMA);

	if (kernel == KERNEL_RBF) {
		values = ONNX_WITH(graph, MUL, squared_distances(graph, x, vectors), -gamma);
		return qnn_onnx_dense(graph, ONNX_UNARY(graph, EXP, values), weights, bias);
	}
	values = qnn_onnx_affine(graph, qnn_onnx_dense(graph, x, vectors, NULL), gamma,
				 (float)qnn_constant_real(parameters, PARAMETER_OFFSET));
	values =
		kernel == KERNEL_SIGMOID ?
			ONNX_UNARY(graph, TANH, values) :
			qnn_build_power(graph, values,
					qnn_build_slice(graph, parameters, 0, PARAMETER_DEGREE, 1));
	return qnn_onnx_dense(graph, values, weights, bias);
}

/* Without support vectors, the coefficients are those of a linear model. */
static struct qnn_node *
linear_scores(const struct onnx_call *call, struct qnn_node *x, size_t nb_scores)
{
	return ONNX_BINARY(
		call->graph, ADD,
		qnn_onnx_dense(call->graph, x,
			       read_matrix(call, "coefficients", nb_scores, x->shape.dim[1]), NULL),
		read_vector(call, "rho", 1));
}

static struct qnn_node *
read_regressor(struct onnx_call *call)
{
	int64_t nb_vectors = qnn_onnx_int(call, "n_supports", 0);
	struct qnn_node *x = qnn_onnx_feature_rows(call), *score;
	struct qnn_graph *graph = call->graph;

	if (x == NULL)
		return NULL;
	score = nb_vectors == 0 ? linear_scores(call, x, 1) :
				  decide(call, x, read_matrix(call, "coefficients", 1, nb_vectors),
					 read_vector(call, "rho", 1));
	if (qnn_onnx_int(call, "one_class", 0) != 0)
		score = qnn_onnx_affine(graph, qnn_onnx_is_above(graph, score, 0), 2, -1);
	return qnn_onnx_transform(graph, qnn_onnx_post_transform(call), score);
}

static struct qnn_node *
float_matrix(struct qnn_graph *graph, const float *values, size_t rows, size_t columns)
{
	return qnn_build_constant(graph, QDEV_IO_TYPE_FLOAT32,
				  &(struct qnn_shape){2, {rows, columns}}, values);
}

/* The classes' vectors follow one another. NULL if they are not a list of the classes' counts. */
static const size_t *
find_class_starts(struct qnn_graph *graph, struct onnx_ints counts, size_t nb_classes)
{
	size_t *starts = qnn_graph_alloc(graph, nb_classes + 1, sizeof(*starts));

	if (starts == NULL || !QNN_VALID(graph, counts.count == nb_classes && nb_classes > 1,
					 "'vectors_per_class' has %zu values for %zu classes",
					 counts.count, nb_classes))
		return NULL;
	for (size_t i = 0; i < nb_classes; i++) {
		if (!QNN_VALID(graph, counts.values[i] >= 0 && counts.values[i] <= INT32_MAX,
			       "a class has %" PRId64 " vectors", counts.values[i]))
			return NULL;
		starts[i + 1] = starts[i] + counts.values[i];
	}
	return starts;
}

/*
 * A score for each pair of classes i < j, above 0 if i wins. A vector has a coefficient against
 * each class but its own.
 */
static struct qnn_node *
pair_scores(const struct onnx_call *call, struct qnn_node *x, const size_t *starts,
	    size_t nb_classes)
{
	const size_t nb_vectors = starts[nb_classes], nb_pairs = nb_classes * (nb_classes - 1) / 2;
	struct qnn_node *coefficients =
		read_matrix(call, "coefficients", nb_classes - 1, nb_vectors);
	struct qnn_node *bias = read_vector(call, "rho", nb_pairs);
	float *weights = qnn_graph_alloc(call->graph, nb_pairs, nb_vectors * sizeof(*weights));
	float *row = weights;

	if (weights == NULL)
		return NULL;
	for (size_t i = 0; i < nb_classes; i++) {
		for (size_t j = i + 1; j < nb_classes; j++, row += nb_vectors) {
			for (size_t v = starts[i]; v < starts[i + 1]; v++)
				row[v] = (float)qnn_constant_real(coefficients,
								  (j - 1) * nb_vectors + v);
			for (size_t v = starts[j]; v < starts[j + 1]; v++)
				row[v] = (float)qnn_constant_real(coefficients, i * nb_vectors + v);
		}
	}
	return decide(call, x, float_matrix(call->graph, weights, nb_pairs, nb_vectors), bias);
}

/*
 * The label of the first class that wins most pairs. Class j starts as if it had beaten the j
 * classes before it, and each pair that i wins moves one vote from j to i.
 */
static struct qnn_node *
vote(struct qnn_graph *graph, struct qnn_node *scores, struct qnn_node *labels)
{
	const size_t nb_classes = qnn_node_elements(labels), nb_pairs = scores->shape.dim[1];
	struct qnn_node *wins =
		qnn_build_compare(graph, QNN_COMPARE_GREATER, scores, qnn_build_scalar(graph, 0));
	float *moves = qnn_graph_alloc(graph, nb_classes, nb_pairs * sizeof(*moves));
	struct qnn_node *start = qnn_build_sequence(graph, &labels->shape, 0, 1);

	if (nb_classes == 2)
		return qnn_onnx_label_at(
			graph, qnn_build_flatten(graph, qnn_build_not(graph, wins)), labels);
	for (size_t i = 0, pair = 0; i < nb_classes && moves != NULL; i++) {
		for (size_t j = i + 1; j < nb_classes; j++, pair++) {
			moves[i * nb_pairs + pair] = 1;
			moves[j * nb_pairs + pair] = -1;
		}
	}
	return qnn_onnx_top_label(graph,
				  qnn_onnx_dense(graph, qnn_onnx_to_float(graph, wins),
						 float_matrix(graph, moves, nb_classes, nb_pairs),
						 qnn_onnx_to_float(graph, start)),
				  labels);
}

/* Platt's sigmoid gives each pair a probability, 1 / (1 + exp(a * score + b)). */
static struct qnn_node *
probabilities(const struct onnx_call *call, struct qnn_node *scores)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *a = read_vector(call, "prob_a", scores->shape.dim[1]);
	struct qnn_node *b = read_vector(call, "prob_b", scores->shape.dim[1]);
	struct qnn_node *pairs = qnn_onnx_scale(graph, scores, ONNX_WITH(graph, MUL, a, -1),
						ONNX_WITH(graph, MUL, b, -1));

	pairs = qnn_onnx_clip(graph, ONNX_UNARY(graph, SIGMOID, pairs), MIN_PROBABILITY,
			      1 - MIN_PROBABILITY);
	return qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_COUPLE, QNN_INPUTS(pairs)});
}

static struct qnn_node *
read_classifier(struct onnx_call *call)
{
	struct onnx_ints counts = qnn_onnx_ints(call, "vectors_per_class", ONNX_NO_INPUT);
	struct qnn_node *labels = qnn_onnx_class_labels(call, "classlabels_ints");
	enum onnx_transform transform = qnn_onnx_post_transform(call);
	struct qnn_node *x = qnn_onnx_feature_rows(call), *scores, *result;
	const struct qnn_node *platt = qnn_onnx_floats(call, "prob_a");
	struct qnn_graph *graph = call->graph;
	const size_t *starts;

	if (graph->status != 0)
		return NULL;
	if (counts.count == 0) {
		scores = linear_scores(call, x, qnn_node_elements(labels));
		qnn_onnx_set_output(call, 1, qnn_onnx_transform(graph, transform, scores));
		return qnn_onnx_top_label(graph, scores, labels);
	}
	starts = find_class_starts(graph, counts, qnn_node_elements(labels));
	scores = starts != NULL ? pair_scores(call, x, starts, counts.count) : NULL;
	if (scores == NULL)
		return NULL;
	result = platt != NULL && qnn_node_elements(platt) > 0 ? probabilities(call, scores) :
		 counts.count == 2 ? qnn_onnx_two_classes(graph, scores, 0) :
				     scores;
	qnn_onnx_set_output(call, 1, qnn_onnx_transform(graph, transform, result));
	return vote(graph, scores, labels);
}

const struct onnx_operator qnn_onnx_svm_operators[] = {
	{"ai.onnx.ml.SVMClassifier", read_classifier, 1, 0, 0},
	{"ai.onnx.ml.SVMRegressor", read_regressor, 1, 0, 0},
	{0},
};
