/* SPDX-License-Identifier: BSD-3-Clause */

/* Arithmetic on plain integers: bytes where they suffice, and otherwise int32 or int64. */

#include <math.h>

#include "graph/check.h"
#include "graph/compose_math.h"
#include "graph/value.h"
#include "passes/legalize.h"
#include "passes/rewrite.h"

static enum qdev_io_type
wide_type(enum qdev_io_type type)
{
	return type <= QDEV_IO_TYPE_INT32 ? QDEV_IO_TYPE_INT32 : QDEV_IO_TYPE_INT64;
}

struct qnn_node *
qnn_to_wide_integer(struct qnn_graph *graph, struct qnn_node *x)
{
	return x != NULL ? qnn_build_convert(graph, x, wide_type(x->type), NULL) : NULL;
}

bool
qnn_is_plain_arithmetic(const struct qnn_node *node)
{
	if (!qnn_node_is_integer(node) || !qnn_node_is_integer(node->inputs[0]))
		return false;
	if (node->op == QNN_OP_UNARY)
		return node->unary.kind == QNN_UNARY_CLIP || node->unary.kind == QNN_UNARY_ABS ||
		       node->unary.kind == QNN_UNARY_SIGN;
	if (node->op == QNN_OP_REDUCE)
		return node->reduce.kind != QNN_REDUCE_L2;
	return node->op == QNN_OP_BINARY || node->op == QNN_OP_CUMSUM || node->op == QNN_OP_TOP_K;
}

/* Whether the result's bits are the same for signed and unsigned operands. */
static bool
ignores_sign(const struct qnn_node *node)
{
	if (node->op == QNN_OP_REDUCE)
		return node->reduce.kind == QNN_REDUCE_SUM ||
		       node->reduce.kind == QNN_REDUCE_PRODUCT;
	if (node->op != QNN_OP_BINARY)
		return node->op == QNN_OP_CUMSUM ||
		       (node->op == QNN_OP_UNARY && node->unary.kind != QNN_UNARY_SIGN &&
			!node->range.is_set);
	return !node->range.is_set &&
	       (node->binary <= QNN_BINARY_MUL || node->binary == QNN_BINARY_EQUAL ||
		node->binary == QNN_BINARY_NOT_EQUAL);
}

static bool
has_byte_kernel(const struct qnn_node *node)
{
	if (node->op == QNN_OP_BINARY)
		return qnn_node_is_comparison(node) ||
		       (node->binary != QNN_BINARY_DIV && node->binary < QNN_BINARY_POWER);
	if (node->op == QNN_OP_REDUCE)
		return node->reduce.kind == QNN_REDUCE_MAX || node->reduce.kind == QNN_REDUCE_MIN ||
		       qnn_node_finds_index(node);
	return node->op == QNN_OP_UNARY && node->type == node->inputs[0]->type;
}

static enum qdev_io_type
working_type(const struct qnn_node *node)
{
	const enum qdev_io_type type = node->inputs[0]->type;

	if (qdev_io_type_size(type) == 1 && has_byte_kernel(node))
		return type;
	/* The sum behind a mean must not wrap. */
	if (node->op == QNN_OP_REDUCE && node->reduce.kind == QNN_REDUCE_MEAN)
		return QDEV_IO_TYPE_INT64;
	return wide_type(qnn_node_has_own_type(node) ? type : QNN_MAX(type, node->type));
}

static struct qnn_node *
clip(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_node *node)
{
	if (!node->range.is_set)
		return x;
	if (qdev_io_type_size(node->type) > 1)
		x = qnn_to_wide_integer(graph, x);
	if (node->range.min > -INFINITY)
		x = qnn_build_with_scalar(graph, QNN_BINARY_MAX, x, node->range.min);
	if (node->range.max < INFINITY)
		x = qnn_build_with_scalar(graph, QNN_BINARY_MIN, x, node->range.max);
	return qnn_convert_like(graph, x, node);
}

static struct qnn_node *
mean(struct qnn_graph *graph, struct qnn_node *draft, uint32_t length)
{
	int64_t *divisor =
		qnn_graph_copy_in(graph, &graph->arena, &(int64_t){length}, 1, sizeof(*divisor));

	draft->reduce.kind = QNN_REDUCE_SUM;
	return qnn_build_binary(
		graph, QNN_BINARY_DIV, qnn_graph_add(graph, draft),
		qnn_build_constant(graph, QDEV_IO_TYPE_INT64, &(struct qnn_shape){0}, divisor));
}

struct qnn_node *
qnn_plain_integer_form(struct qnn_graph *graph, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	struct qnn_node *inputs[QNN_MAX_OPERANDS], *y;
	struct qnn_node draft = qnn_draft(node, inputs);

	if (!QNN_SUPPORTED(graph, x->type != QDEV_IO_TYPE_UINT64 || ignores_sign(node),
			   "no kernel compares or divides uint64"))
		return NULL;
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		inputs[i] = qnn_build_convert(graph, inputs[i], working_type(node), NULL);
	draft.range.is_set = false;
	if (!qnn_node_has_own_type(node))
		draft.type = QDEV_IO_TYPE_UNKNOWN;

	if (node->op == QNN_OP_REDUCE && node->reduce.kind == QNN_REDUCE_MEAN)
		y = mean(graph, &draft, x->shape.dim[node->reduce.axis]);
	else if (node->op != QNN_OP_UNARY)
		y = qnn_graph_add(graph, &draft);
	else if (node->unary.kind == QNN_UNARY_ABS && qnn_type_limits(x->type).min < 0)
		y = qnn_build_binary(graph, QNN_BINARY_MAX, inputs[0],
				     qnn_build_binary(graph, QNN_BINARY_SUB,
						      qnn_build_zero(graph, inputs[0]), inputs[0]));
	else if (node->unary.kind == QNN_UNARY_SIGN)
		y = qnn_build_with_scalar(
			graph, QNN_BINARY_MIN,
			qnn_build_with_scalar(graph, QNN_BINARY_MAX, inputs[0], -1), 1);
	else
		y = inputs[0];
	return clip(graph, qnn_convert_like(graph, y, node), node);
}
