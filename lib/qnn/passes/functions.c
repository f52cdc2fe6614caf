/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Recognises functions that an exporter has written out in pieces. One node is faster, and keeps
 * the tail that the pieces lose.
 */

#include <math.h>

#include "graph/compose_math.h"
#include "passes/rewrite.h"

#define MAX_DEGREE 3
/* Exporters write their constants to about seven digits. */
#define TOLERANCE 1e-6
/* Nodes that one attempt may look at, which keeps the pass linear. */
#define MAX_VISITS 64

/* The sum of terms[i][j] * S^i * x^j, where S is the one tanh or error function among the pieces.
 */
struct formula {
	double terms[2][MAX_DEGREE + 1];
};

struct attempt {
	const struct qnn_node *x;
	const struct qnn_node *squash; /* The node of S, */
	struct formula argument;       /* and its operand. */
	int nb_visits;
};

static bool
multiply(const struct formula *a, const struct formula *b, struct formula *product)
{
	for (int i = 0; i < 2 * (MAX_DEGREE + 1); i++) {
		for (int j = 0; j < 2 * (MAX_DEGREE + 1); j++) {
			const double term = a->terms[i % 2][i / 2] * b->terms[j % 2][j / 2];

			if (term == 0)
				continue;
			if (i % 2 + j % 2 > 1 || i / 2 + j / 2 > MAX_DEGREE)
				return false;
			product->terms[i % 2 + j % 2][i / 2 + j / 2] += term;
		}
	}
	return true;
}

static bool
find_formula(struct attempt *attempt, const struct qnn_node *node, struct formula *found)
{
	struct formula a, b;

	*found = (struct formula){0};
	if (node == attempt->x || node == attempt->squash) {
		found->terms[node != attempt->x][node == attempt->x] = 1;
		return true;
	}
	if (qnn_node_is_constant(node) && qnn_node_elements(node) == 1) {
		found->terms[0][0] = qnn_constant_real(node, 0);
		return true;
	}
	if (++attempt->nb_visits > MAX_VISITS || !qnn_is_float32(node) || node->range.is_set)
		return false;
	if (node->op == QNN_OP_UNARY && attempt->squash == NULL &&
	    (node->unary.kind == QNN_UNARY_TANH || node->unary.kind == QNN_UNARY_ERF)) {
		attempt->squash = node;
		found->terms[1][0] = 1;
		return find_formula(attempt, node->inputs[0], &attempt->argument);
	}
	if (node->op != QNN_OP_BINARY || !find_formula(attempt, node->inputs[0], &a) ||
	    !find_formula(attempt, node->inputs[1], &b))
		return false;
	if (node->binary == QNN_BINARY_DIV && qnn_node_is_constant(node->inputs[1])) {
		b.terms[0][0] = 1 / b.terms[0][0];
		return multiply(&a, &b, found);
	}
	if (node->binary == QNN_BINARY_MUL)
		return multiply(&a, &b, found);
	for (int i = 0; i < 2; i++)
		for (int j = 0; j <= MAX_DEGREE; j++)
			found->terms[i][j] = a.terms[i][j] + b.terms[i][j];
	return node->binary == QNN_BINARY_ADD;
}

static bool
is_near(const struct formula *found, struct formula wanted)
{
	for (int i = 0; i < 2; i++)
		for (int j = 0; j <= MAX_DEGREE; j++)
			if (!(fabs(found->terms[i][j] - wanted.terms[i][j]) <=
			      TOLERANCE * wanted.terms[i][j]))
				return false;
	return true;
}

/* GELU is (x + x S) / 2, in whatever order the pieces are multiplied. */
static struct qnn_node *
gelu_of(struct qnn_graph *graph, const struct qnn_node *node, struct qnn_node *x)
{
	struct attempt attempt = {.x = x};
	struct formula whole;

	if (!qnn_shape_equal(&x->shape, &node->shape) || !find_formula(&attempt, node, &whole) ||
	    !is_near(&whole, (struct formula){{{0, 0.5}, {0, 0.5}}}))
		return NULL;
	if (attempt.squash->unary.kind == QNN_UNARY_ERF)
		return is_near(&attempt.argument, (struct formula){{{0, M_SQRT1_2}}}) ?
			       qnn_build_unary(graph, QNN_UNARY_GELU, x) :
			       NULL;
	return is_near(&attempt.argument,
		       (struct formula){{{0, QNN_GELU_LINEAR, 0, QNN_GELU_CUBIC}}}) ?
		       qnn_build_unary(graph, QNN_UNARY_GELU_TANH, x) :
		       NULL;
}

static struct qnn_node *
gelu(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *found = NULL;

	for (uint32_t i = 0; i < 2 && found == NULL; i++) {
		struct qnn_node *factor = node->inputs[i];

		found = gelu_of(graph, node, factor);
		for (uint32_t j = 0; j < 2 && found == NULL && factor->op == QNN_OP_BINARY; j++)
			found = gelu_of(graph, node, factor->inputs[j]);
	}
	return found;
}

/* A probability may be too small for a float, although its logarithm is an ordinary number. */
static struct qnn_node *
log_of_probability(struct qnn_graph *graph, const struct qnn_node *x)
{
	struct qnn_node draft = *x, *y;

	if (x->op == QNN_OP_SOFTMAX && !x->softmax.is_log) {
		draft.softmax.is_log = true;
		return qnn_graph_add(graph, &draft);
	}
	if (x->op != QNN_OP_UNARY || x->unary.kind != QNN_UNARY_SIGMOID || x->range.is_set)
		return NULL;
	y = qnn_build_with_scalar(graph, QNN_BINARY_MUL, x->inputs[0], -1);
	y = qnn_build_unary(graph, QNN_UNARY_SOFTPLUS, y);
	return qnn_build_with_scalar(graph, QNN_BINARY_MUL, y, -1);
}

struct qnn_node *
qnn_rule_recognise_functions(struct qnn_graph *graph, struct qnn_node *node)
{
	if (!qnn_is_float32(node) || node->range.is_set)
		return NULL;
	if (node->op == QNN_OP_UNARY && node->unary.kind == QNN_UNARY_LOG)
		return log_of_probability(graph, node->inputs[0]);
	if (node->op == QNN_OP_BINARY &&
	    (node->binary == QNN_BINARY_MUL || node->binary == QNN_BINARY_DIV))
		return gelu(graph, node);
	return NULL;
}
