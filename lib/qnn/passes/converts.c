/* SPDX-License-Identifier: BSD-3-Clause */

/* Makes one CONVERT of two in a row, where that changes no result. */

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

struct qnn_node *
qnn_rule_merge_converts(struct qnn_graph *graph, struct qnn_node *node)
{
	const struct qnn_node *first = node->inputs[0];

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
