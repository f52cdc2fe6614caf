/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Recognises a layer or RMS normalization of the last axis that an exporter has written out in
 * pieces. Exporters agree on little but the root of a variance, so the search starts from that, and
 * then multiplies out what follows it:
 *
 *     (x - mean) / root                                   x r - mean r
 *     (x - mean) * (r * gain)                  become     x r gain - mean r gain
 *     x * (r * gain) + (bias - mean * (r * gain))         x r gain - mean r gain + bias
 */

#include <math.h>

#include "graph/compose_math.h"
#include "passes/rewrite.h"

/* How many nodes may lie between the root and the result. */
#define MAX_DEPTH 5
#define MAX_TERMS 3

struct norm {
	const struct qnn_node *root; /* A SQRT or an RSQRT. */
	struct qnn_node *x;
	bool is_centred;
	float epsilon;
};

static bool
is_binary(const struct qnn_node *node, enum qnn_binary kind)
{
	return node->op == QNN_OP_BINARY && node->binary == kind && !node->range.is_set;
}

static bool
is_number(const struct qnn_node *node)
{
	return qnn_node_is_constant(node) && qnn_node_elements(node) == 1;
}

/* The other operand of a node that has one number, or NULL. */
static const struct qnn_node *
beside_number(const struct qnn_node *node, enum qnn_binary kind, double *number)
{
	for (uint32_t side = kind == QNN_BINARY_DIV; is_binary(node, kind) && side < 2; side++) {
		if (is_number(node->inputs[side])) {
			*number = qnn_constant_real(node->inputs[side], 0);
			return qnn_skip_reshapes(node->inputs[1 - side]);
		}
	}
	return NULL;
}

/* The tensor of whose rows the node is the mean, or NULL. */
static struct qnn_node *
averaged_by(const struct qnn_node *node)
{
	const struct qnn_node *sum;
	double number = 1;

	node = qnn_skip_reshapes(node);
	sum = beside_number(node, QNN_BINARY_MUL, &number);
	number = 1 / number;
	if (sum == NULL)
		sum = beside_number(node, QNN_BINARY_DIV, &number);
	if (sum != NULL)
		node = sum;
	if (node->op != QNN_OP_REDUCE || node->reduce.axis + 1 != node->shape.rank)
		return NULL;
	if (sum == NULL)
		return node->reduce.kind == QNN_REDUCE_MEAN ? node->inputs[0] : NULL;
	return node->reduce.kind == QNN_REDUCE_SUM &&
			       fabs(number / node->inputs[0]->shape.dim[node->reduce.axis] - 1) <
				       1e-6 ?
		       node->inputs[0] :
		       NULL;
}

/* Whether a tensor with one number for each row broadcasts along the rows. */
static bool
is_column(const struct qnn_node *node)
{
	return node->shape.rank == 0 || node->shape.dim[node->shape.rank - 1] == 1;
}

static bool
is_mean_of(const struct qnn_node *node, const struct qnn_node *x)
{
	return is_column(node) && averaged_by(node) == x;
}

static struct qnn_node *
squared_by(const struct qnn_node *node)
{
	return node != NULL && is_binary(node, QNN_BINARY_MUL) &&
			       node->inputs[0] == node->inputs[1] ?
		       node->inputs[0] :
		       NULL;
}

/* The mean of the squares less the square of the mean, which may be kept from going negative. */
static bool
find_moments(const struct qnn_node *variance, struct norm *norm)
{
	double least = 1;
	const struct qnn_node *difference = beside_number(variance, QNN_BINARY_MAX, &least);

	if (difference == NULL || least != 0)
		difference = variance;
	if (!is_binary(difference, QNN_BINARY_SUB))
		return false;

	const struct qnn_node *mean = squared_by(qnn_skip_reshapes(difference->inputs[1]));

	norm->x = squared_by(averaged_by(difference->inputs[0]));
	norm->is_centred = true;
	return norm->x != NULL && mean != NULL && averaged_by(mean) == norm->x &&
	       qnn_node_elements(difference) == qnn_node_elements(mean);
}

static bool
read_root(const struct qnn_node *root, struct norm *norm)
{
	double epsilon = 0;
	const struct qnn_node *variance =
		beside_number(qnn_skip_reshapes(root->inputs[0]), QNN_BINARY_ADD, &epsilon);

	*norm = (struct norm){root, .epsilon = (float)epsilon};
	if (variance == NULL || !isfinite(epsilon))
		return false;

	const struct qnn_node *squares = averaged_by(variance);

	if (squares == NULL)
		return find_moments(variance, norm);
	norm->x = squared_by(squares);

	const struct qnn_node *difference = norm->x != NULL ? norm->x : squares;

	norm->is_centred = is_binary(difference, norm->x != NULL ? QNN_BINARY_SUB :
								   QNN_BINARY_SQUARED_DIFFERENCE) &&
			   is_mean_of(difference->inputs[1], difference->inputs[0]);
	if (norm->is_centred)
		norm->x = difference->inputs[0];
	return norm->x != NULL;
}

/* A product of some of these, each at most once. */
struct term {
	bool is_negative;
	bool has_x, has_mean, has_reciprocal;
	struct qnn_node *constant;
};

struct sum {
	uint32_t count;
	struct term terms[MAX_TERMS];
};

static bool
multiply_terms(struct term a, struct term b, struct sum *sum)
{
	if (sum->count == MAX_TERMS || (a.has_x && b.has_x) || (a.has_mean && b.has_mean) ||
	    (a.has_reciprocal && b.has_reciprocal) || (a.constant != NULL && b.constant != NULL))
		return false;
	sum->terms[sum->count++] = (struct term){
		a.is_negative != b.is_negative, a.has_x || b.has_x, a.has_mean || b.has_mean,
		a.has_reciprocal || b.has_reciprocal, a.constant != NULL ? a.constant : b.constant};
	return true;
}

static bool
is_root(const struct norm *norm, const struct qnn_node *node, enum qnn_unary kind)
{
	return is_column(node) && qnn_skip_reshapes(node) == norm->root &&
	       norm->root->unary.kind == kind;
}

/* Whether the node is a single term, without looking at its operands. */
static bool
is_factor(const struct norm *norm, struct qnn_node *node, struct term *term)
{
	const double number = is_number(node) ? qnn_constant_real(node, 0) : 0;

	*term = (struct term){
		.is_negative = number == -1,
		.has_x = node == norm->x,
		.has_mean = is_mean_of(node, norm->x),
		.has_reciprocal = is_root(norm, node, QNN_UNARY_RSQRT),
		.constant = qnn_node_is_constant(node) && fabs(number) != 1 ? node : NULL,
	};
	return term->has_x || term->has_mean || term->has_reciprocal || qnn_node_is_constant(node);
}

static bool
multiply_out(const struct norm *norm, struct qnn_node *node, int depth, struct sum *sum)
{
	struct sum a, b = {1, {{.has_reciprocal = true}}};

	sum->count = is_factor(norm, node, &sum->terms[0]);
	if (sum->count > 0)
		return true;
	if (depth == 0 || node->op != QNN_OP_BINARY || node->range.is_set ||
	    node->binary > QNN_BINARY_DIV || !multiply_out(norm, node->inputs[0], depth - 1, &a))
		return false;
	if (node->binary == QNN_BINARY_DIV ? !is_root(norm, node->inputs[1], QNN_UNARY_SQRT) :
					     !multiply_out(norm, node->inputs[1], depth - 1, &b))
		return false;

	const bool adds = node->binary == QNN_BINARY_ADD || node->binary == QNN_BINARY_SUB;
	const struct term sign = {.is_negative = node->binary == QNN_BINARY_SUB};
	bool fits = true;

	if (adds)
		*sum = a;
	for (uint32_t i = 0; i < (adds ? 1 : a.count); i++)
		for (uint32_t j = 0; j < b.count; j++)
			fits &= multiply_terms(adds ? sign : a.terms[i], b.terms[j], sum);
	return fits;
}

static struct qnn_node *
normalize(struct qnn_graph *graph, const struct norm *norm, const struct sum *sum)
{
	const struct term *of_x = NULL, *of_mean = NULL, *bias = NULL;

	for (uint32_t i = 0; i < sum->count; i++) {
		const struct term *term = &sum->terms[i];

		if (term->has_reciprocal && term->has_x && !term->has_mean && !term->is_negative)
			of_x = term;
		else if (term->has_reciprocal && term->has_mean && !term->has_x &&
			 term->is_negative)
			of_mean = term;
		else if (!term->has_reciprocal && !term->has_x && !term->has_mean &&
			 !term->is_negative && term->constant != NULL)
			bias = term;
	}
	if (of_x == NULL || 1U + (of_mean != NULL) + (bias != NULL) != sum->count ||
	    norm->is_centred != (of_mean != NULL) ||
	    (of_mean != NULL && of_mean->constant != of_x->constant))
		return NULL;

	struct qnn_node *y = qnn_build_normalize(
		graph, norm->x, norm->is_centred ? QNN_NORM_DEVIATION : QNN_NORM_RMS,
		norm->epsilon);

	if (of_x->constant != NULL)
		y = qnn_build_binary(graph, QNN_BINARY_MUL, y, of_x->constant);
	return bias != NULL ? qnn_build_binary(graph, QNN_BINARY_ADD, y, bias->constant) : y;
}

/* Tries each root that lies at most so deep among the operands. */
static struct qnn_node *
search(struct qnn_graph *graph, struct qnn_node *result, const struct qnn_node *node, int depth)
{
	struct qnn_node *found = NULL;
	struct norm norm;
	struct sum sum;

	node = qnn_skip_reshapes(node);
	if (node->op == QNN_OP_UNARY && !node->range.is_set &&
	    (node->unary.kind == QNN_UNARY_SQRT || node->unary.kind == QNN_UNARY_RSQRT) &&
	    read_root(node, &norm) && qnn_shape_equal(&norm.x->shape, &result->shape) &&
	    !is_column(result) && multiply_out(&norm, result, MAX_DEPTH, &sum))
		return normalize(graph, &norm, &sum);
	for (uint32_t i = 0; depth > 0 && node->op == QNN_OP_BINARY && i < 2 && found == NULL; i++)
		found = search(graph, result, node->inputs[i], depth - 1);
	return found;
}

struct qnn_node *
qnn_rule_recognise_norms(struct qnn_graph *graph, struct qnn_node *node)
{
	if (node->op != QNN_OP_BINARY || !qnn_is_float32(node))
		return NULL;
	return search(graph, node, node, MAX_DEPTH - 1);
}
