/* SPDX-License-Identifier: BSD-3-Clause */

/* Tells whether a node is a one-hot encoding. */

#include "graph/one_hot.h"

#include "graph/build.h"

static bool
is_one_constant(const struct qnn_node *node)
{
	return qnn_node_is_constant(node) && qnn_node_elements(node) == 1;
}

/*
 * Whether the node is a constant list of consecutive classes. They must lie well inside int32, so
 * that an index just outside them fits that type too.
 */
static bool
lists_classes(const struct qnn_node *node, struct qnn_one_hot_form *form)
{
	if (!qnn_node_is_constant(node) || node->shape.rank == 0 ||
	    node->shape.dim[node->shape.rank - 1] != qnn_node_elements(node))
		return false;
	form->depth = qnn_node_elements(node);
	form->first_class = qnn_constant_integer(node, 0);
	if (form->first_class < INT32_MIN / 2 || form->first_class > INT32_MAX / 2)
		return false;
	for (uint32_t i = 1; i < form->depth; i++)
		if (qnn_constant_integer(node, i) != form->first_class + i)
			return false;
	return true;
}

bool
qnn_one_hot_find(const struct qnn_node *node, struct qnn_one_hot_form *form)
{
	if (node->op != QNN_OP_SELECT && node->op != QNN_OP_CONVERT)
		return false;

	const struct qnn_node *equal = node->inputs[0];

	if (equal->op != QNN_OP_BINARY || equal->binary != QNN_BINARY_EQUAL)
		return false;

	const bool classes_come_first = qnn_node_is_constant(equal->inputs[0]);
	struct qnn_node *indices = equal->inputs[classes_come_first];

	*form = (struct qnn_one_hot_form){equal, .indices = indices};
	if (node->op == QNN_OP_SELECT) {
		form->on = node->inputs[1];
		form->off = node->inputs[2];
		if (!is_one_constant(form->on) || !is_one_constant(form->off))
			return false;
	}
	return qnn_node_is_integer(indices) &&
	       (indices->type == QDEV_IO_TYPE_INT32 || indices->type == QDEV_IO_TYPE_INT64) &&
	       lists_classes(equal->inputs[!classes_come_first], form) && form->depth > 1 &&
	       qnn_node_elements(indices) * form->depth == qnn_node_elements(node);
}
