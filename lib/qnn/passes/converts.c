/* SPDX-License-Identifier: BSD-3-Clause */

/* Drops conversions that change no result: one of two in a row, or a detour through float64. */

#include "graph/check.h"
#include "graph/value.h"
#include "passes/integer.h"
#include "passes/rewrite.h"

/* Scales between these neither overflow nor lose digits when multiplied by an 8-bit value. */
#define MIN_NORMAL_SCALE 0x1p-100f
#define MAX_NORMAL_SCALE 0x1p100f

static bool
widens_float(const struct qnn_node *convert)
{
	const struct qnn_node *x = convert->inputs[0];

	return !qnn_type_is_integer(x->type) && convert->type >= QDEV_IO_TYPE_FLOAT32 &&
	       convert->type > x->type;
}

static bool
widens_integer(const struct qnn_node *convert)
{
	const struct qnn_node *x = convert->inputs[0];

	return qnn_node_is_integer(x) && qnn_node_is_integer(convert) &&
	       qnn_type_limits(convert->type).min <= qnn_type_limits(x->type).min &&
	       qnn_type_limits(convert->type).max >= qnn_type_limits(x->type).max;
}

/* Requantizing in fixed point differs from dequantizing and quantizing, unless nothing changes. */
static bool
requantizes(const struct qnn_node *node)
{
	const struct qnn_node *x = qnn_dequantized_from(node->inputs[0]);

	return x != NULL && qnn_is_8bit(node) && x->quant.scale[0] > MIN_NORMAL_SCALE &&
	       x->quant.scale[0] < MAX_NORMAL_SCALE &&
	       (!node->arithmetic.is_fixed_point || qnn_node_same_format(node, x));
}

static bool
is_widened_float(const struct qnn_node *x)
{
	return x->op == QNN_OP_CONVERT && x->type == QDEV_IO_TYPE_FLOAT64 &&
	       qnn_is_float32(x->inputs[0]);
}

/*
 * A double has more than twice the digits of a float. So one sum, product or quotient of two
 * floats, rounded first to a double and then to a float, is what float arithmetic gives.
 */
static struct qnn_node *
without_widening(struct qnn_graph *graph, const struct qnn_node *node)
{
	if (node->op != QNN_OP_BINARY || node->range.is_set ||
	    (node->binary > QNN_BINARY_MIN && !qnn_node_is_comparison(node)) ||
	    !is_widened_float(node->inputs[0]) || !is_widened_float(node->inputs[1]))
		return NULL;
	return qnn_build_binary(graph, node->binary, node->inputs[0]->inputs[0],
				node->inputs[1]->inputs[0]);
}

struct qnn_node *
qnn_rule_merge_converts(struct qnn_graph *graph, struct qnn_node *node)
{
	const struct qnn_node *first = node->inputs[0];

	if (qnn_node_is_comparison(node))
		return without_widening(graph, node);
	if (node->op == QNN_OP_CONVERT && qnn_is_float32(node) &&
	    first->type == QDEV_IO_TYPE_FLOAT64 && first->op == QNN_OP_BINARY)
		return without_widening(graph, first);
	if (node->op != QNN_OP_CONVERT || first->op != QNN_OP_CONVERT)
		return NULL;

	struct qnn_node merged = *node;

	merged.inputs = first->inputs;
	if (qnn_scale_ratio(&merged) >= QNN_MAX_SCALE_RATIO)
		return NULL;
	if (qnn_is_sign_shift(first) || qnn_is_sign_shift(node) || widens_float(first) ||
	    widens_integer(first) || requantizes(node))
		return qnn_convert_like(graph, first->inputs[0], node);
	return NULL;
}
