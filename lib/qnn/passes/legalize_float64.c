/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Float64 has kernels for single elements and for reductions. The operators on rows are composed of
 * those. Images, whose pixels never have so many digits, go through float32.
 */

#include <math.h>

#include "graph/compose_math.h"
#include "passes/legalize.h"
#include "passes/rewrite.h"

#define BINARY(kind, a, b) qnn_build_binary(graph, QNN_BINARY_##kind, a, b)
#define WITH(kind, x, value) qnn_build_with_scalar(graph, QNN_BINARY_##kind, x, value)
#define UNARY(kind, x) qnn_build_unary(graph, QNN_UNARY_##kind, x)
#define ALONG_ROWS(kind, x) along_rows(graph, QNN_REDUCE_##kind, x)

bool
qnn_has_float64_form(const struct qnn_node *node)
{
	return qnn_node_is_elementwise(node) ||
	       (node->op >= QNN_OP_REDUCE && node->op <= QNN_OP_CUMSUM);
}

static struct qnn_node *
along_rows(struct qnn_graph *graph, enum qnn_reduce kind, struct qnn_node *x)
{
	if (x == NULL)
		return NULL;
	return qnn_build_reduce(graph, kind, x, 1U << (x->shape.rank - 1), true,
				QDEV_IO_TYPE_UNKNOWN, NULL);
}

static struct qnn_node *
softmax(struct qnn_graph *graph, const struct qnn_node *draft)
{
	struct qnn_node *x = draft->inputs[0];

	if (draft->softmax.beta != 1)
		x = WITH(MUL, x, draft->softmax.beta);
	x = BINARY(SUB, x, ALONG_ROWS(MAX, x));

	struct qnn_node *exps = UNARY(EXP, x), *sum = ALONG_ROWS(SUM, exps);

	return draft->softmax.is_log ? BINARY(SUB, x, UNARY(LOG, sum)) : BINARY(DIV, exps, sum);
}

static struct qnn_node *
normalize(struct qnn_graph *graph, const struct qnn_node *draft)
{
	struct qnn_node *x = draft->inputs[0], *norm;

	if (draft->norm == QNN_NORM_DEVIATION)
		x = BINARY(SUB, x, ALONG_ROWS(MEAN, x));
	if (draft->norm >= QNN_NORM_RMS) {
		norm = WITH(ADD, ALONG_ROWS(MEAN, BINARY(MUL, x, x)), draft->epsilon);
		return BINARY(DIV, x, UNARY(SQRT, norm));
	}
	norm = draft->norm == QNN_NORM_MAX ? ALONG_ROWS(MAX, x) :
	       draft->norm == QNN_NORM_L1  ? ALONG_ROWS(SUM, UNARY(ABS, x)) :
					     WITH(MAX, ALONG_ROWS(L2, x), draft->epsilon);
	norm = qnn_build_where(graph, qnn_build_not(graph, norm), qnn_build_like(graph, x, 1),
			       norm);
	return BINARY(DIV, x, norm);
}

static struct qnn_node *
scale(struct qnn_graph *graph, const struct qnn_node *draft)
{
	struct qnn_node *operands[] = {draft->inputs[0], draft->inputs[1]};
	struct qnn_node last = {.op = QNN_OP_BINARY,
				.nb_inputs = 2,
				.inputs = operands,
				.range = draft->range,
				.binary = QNN_BINARY_MUL};

	if (draft->nb_inputs > 2) {
		operands[0] = BINARY(MUL, operands[0], operands[1]);
		operands[1] = draft->inputs[2];
		last.binary = QNN_BINARY_ADD;
	}
	return qnn_graph_add(graph, &last);
}

struct qnn_node *
qnn_float64_form(struct qnn_graph *graph, const struct qnn_node *draft)
{
	switch (draft->op) {
	case QNN_OP_SOFTMAX:
		return softmax(graph, draft);
	case QNN_OP_NORMALIZE:
		return normalize(graph, draft);
	case QNN_OP_SCALE:
		return scale(graph, draft);
	default:
		return qnn_graph_add(graph, draft);
	}
}
