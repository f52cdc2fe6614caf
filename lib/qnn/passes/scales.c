/* SPDX-License-Identifier: BSD-3-Clause */

/* Turns float additions and multiplications into SCALE nodes, and chains of those into one. */

#include "passes/scales.h"

#include <math.h>

#include "passes/rewrite.h"

#define MIN_FACTOR 0x1p-40
#define MAX_FACTOR 0x1p40

static bool
is_within(const struct qnn_node *constant, double min, double max, bool may_be_zero)
{
	for (size_t i = 0; i < qnn_node_elements(constant); i++) {
		double size = fabs(qnn_constant_real(constant, i));

		if (!(size >= min && size <= max) && !(size == 0 && may_be_zero))
			return false;
	}
	return true;
}

bool
qnn_is_movable_scale(const struct qnn_node *node)
{
	if (node->op != QNN_OP_SCALE)
		return false;
	for (uint32_t i = 1; i < node->nb_inputs; i++)
		if (!qnn_node_is_constant(node->inputs[i]) ||
		    !is_within(node->inputs[i], i == 1 ? MIN_FACTOR : 0, MAX_FACTOR, true))
			return false;
	return true;
}

uint32_t
qnn_varying_axes(const struct qnn_node *operand, uint32_t rank)
{
	uint32_t axes = 0;

	for (uint32_t axis = 0; axis < operand->shape.rank; axis++)
		if (operand->shape.dim[axis] > 1)
			axes |= 1u << (axis + rank - operand->shape.rank);
	return axes;
}

/* The offset may be NULL. */
static struct qnn_node *
add_scale(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *scale,
	  struct qnn_node *offset, struct qnn_range range)
{
	struct qnn_node node = {.op = QNN_OP_SCALE, QNN_INPUTS(x, scale, offset), .range = range};

	node.nb_inputs -= offset == NULL;
	return qnn_graph_add(graph, &node);
}

static struct qnn_node *
multiply(struct qnn_graph *graph, struct qnn_node *a, struct qnn_node *b)
{
	return qnn_build_binary(graph, QNN_BINARY_MUL, a, b);
}

/* A BINARY with one constant operand as a SCALE. Only a division rounds differently then. */
static struct qnn_node *
binary_with_constant(struct qnn_graph *graph, const struct qnn_node *node)
{
	uint32_t side = qnn_node_is_constant(node->inputs[0]) ? 0 : 1;
	struct qnn_node *constant = node->inputs[side], *x = node->inputs[1 - side];

	/* With two dequantized operands, the node may yet become an integer one. */
	if (!qnn_node_is_constant(constant) || !qnn_shape_equal(&x->shape, &node->shape) ||
	    (qnn_dequantized_from(constant) != NULL && qnn_dequantized_from(x) != NULL))
		return NULL;

	if (node->binary == QNN_BINARY_MUL)
		return add_scale(graph, x, constant, NULL, node->range);
	if (node->binary == QNN_BINARY_ADD)
		return add_scale(graph, x, qnn_build_scalar(graph, 1), constant, node->range);
	if (node->binary == QNN_BINARY_SUB && side == 0)
		return add_scale(graph, x, qnn_build_scalar(graph, -1), constant, node->range);
	if (node->binary == QNN_BINARY_SUB)
		return add_scale(graph, x, qnn_build_scalar(graph, 1),
				 multiply(graph, constant, qnn_build_scalar(graph, -1)),
				 node->range);
	if (node->binary != QNN_BINARY_DIV || side == 0 || node->marks.feeds_decision ||
	    !is_within(constant, MIN_FACTOR, MAX_FACTOR, false))
		return NULL;
	constant = qnn_build_binary(graph, QNN_BINARY_DIV, qnn_build_scalar(graph, 1), constant);
	return add_scale(graph, x, constant, NULL, node->range);
}

static bool
is_bare_product(const struct qnn_node *node)
{
	return qnn_has_one_use(node) && !node->range.is_set && node->nb_inputs == 2 &&
	       (node->op == QNN_OP_SCALE ||
		(node->op == QNN_OP_BINARY && node->binary == QNN_BINARY_MUL));
}

/* A product and a sum in one node, with any operands. */
static struct qnn_node *
multiply_add(struct qnn_graph *graph, const struct qnn_node *node)
{
	if (node->binary != QNN_BINARY_ADD || node->marks.feeds_decision)
		return NULL;
	for (uint32_t side = 0; side < 2; side++) {
		const struct qnn_node *product = node->inputs[side];

		for (uint32_t i = 0; i < 2 && is_bare_product(product); i++)
			if (qnn_shape_equal(&product->inputs[i]->shape, &node->shape) &&
			    !qnn_node_is_constant(product->inputs[i]))
				return add_scale(graph, product->inputs[i], product->inputs[1 - i],
						 node->inputs[1 - side], node->range);
	}
	return NULL;
}

/* Whether the constants of both nodes, broadcast together, are no larger than the largest. */
static bool
constants_nest(const struct qnn_node *first, const struct qnn_node *second)
{
	uint32_t all = 0, largest = 0;

	for (uint32_t n = 0; n < 2; n++) {
		const struct qnn_node *node = n == 0 ? first : second;

		for (uint32_t i = 1; i < node->nb_inputs; i++) {
			uint32_t axes = qnn_varying_axes(node->inputs[i], node->shape.rank);

			all |= axes;
			largest = QNN_MAX(largest, axes);
		}
	}
	return all == largest;
}

static struct qnn_node *
merge(struct qnn_graph *graph, const struct qnn_node *second)
{
	const struct qnn_node *first = second->inputs[0];
	struct qnn_node *offset = second->nb_inputs > 2 ? second->inputs[2] : NULL;

	if (!qnn_has_one_use(first) || first->range.is_set ||
	    first->marks.nb_folds == QNN_MAX_FOLDS || !qnn_is_movable_scale(first) ||
	    !qnn_is_movable_scale(second) || !constants_nest(first, second))
		return NULL;
	if (first->nb_inputs > 2) {
		struct qnn_node *moved = multiply(graph, first->inputs[2], second->inputs[1]);

		if (moved == NULL || !is_within(moved, 0, QNN_MAX_CANCELLATION, true))
			return NULL;
		offset = offset != NULL ? qnn_build_binary(graph, QNN_BINARY_ADD, moved, offset) :
					  moved;
	}

	struct qnn_node *scale = multiply(graph, first->inputs[1], second->inputs[1]);
	struct qnn_node *merged = add_scale(graph, first->inputs[0], scale, offset, second->range);

	if (merged != NULL)
		merged->marks.nb_folds = first->marks.nb_folds + 1;
	return merged;
}

struct qnn_node *
qnn_rule_merge_scales(struct qnn_graph *graph, struct qnn_node *node)
{
	struct qnn_node *scale = node;

	if (!qnn_is_float32(node))
		return NULL;
	if (node->op == QNN_OP_BINARY) {
		scale = multiply_add(graph, node);
		if (scale == NULL)
			scale = binary_with_constant(graph, node);
	}
	if (scale == NULL || scale->op != QNN_OP_SCALE || node->marks.feeds_decision)
		return scale;

	struct qnn_node *merged = merge(graph, scale);

	return merged != NULL ? merged : scale;
}
