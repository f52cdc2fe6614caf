/* SPDX-License-Identifier: BSD-3-Clause */

/* What any tensor must satisfy, whichever operator makes it. */

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "graph/check.h"
#include "graph/value.h"

struct qnn_shape_text
qnn_shape_text(const struct qnn_shape *shape)
{
	struct qnn_shape_text result = {"["};
	size_t length = 1;

	for (uint32_t axis = 0; axis < QNN_MIN(shape->rank, QNN_MAX_RANK); axis++)
		length += snprintf(result.text + length, sizeof(result.text) - length, "%s%u",
				   axis > 0 ? ", " : "", shape->dim[axis]);
	result.text[length] = ']';
	return result;
}

int
qnn_shape_follow_axis(const struct qnn_shape *from, uint32_t axis, const struct qnn_shape *to)
{
	size_t outer = qnn_shape_span(from, 0, axis);

	for (uint32_t i = 0; i < to->rank; i++)
		if (to->dim[i] == from->dim[axis] && qnn_shape_span(to, 0, i) == outer)
			return (int)i;
	return -1;
}

bool
qnn_check_shape(struct qnn_graph *graph, const struct qnn_shape *shape)
{
	uint64_t count = 1;

	if (!QNN_SUPPORTED(graph, shape->rank <= QNN_MAX_RANK, "rank %u is past the limit of %d",
			   shape->rank, QNN_MAX_RANK))
		return false;
	/* An empty axis counts as 1, so that a product of some of the axes cannot overflow. */
	for (uint32_t axis = 0; axis < shape->rank && count <= QNN_MAX_ELEMENTS; axis++)
		count *= QNN_MAX(shape->dim[axis], 1);
	return QNN_SUPPORTED(graph, count <= QNN_MAX_ELEMENTS,
			     "shape %s is past the limit of %" PRIu64 " elements",
			     qnn_shape_text(shape).text, QNN_MAX_ELEMENTS);
}

static bool
check_quant(struct qnn_graph *graph, const struct qnn_node *node)
{
	const struct qnn_quant *quant = &node->quant;
	const char *type = qdev_io_type_name(node->type);

	if (!QNN_SUPPORTED(graph, qnn_type_is_integer(node->type), "%s cannot be quantized",
			   type) ||
	    !QNN_VALID(graph,
		       quant->count == 1 || (quant->axis < node->shape.rank &&
					     node->shape.dim[quant->axis] == quant->count),
		       "%u scales do not fit axis %u of shape %s", quant->count, quant->axis,
		       qnn_shape_text(&node->shape).text))
		return false;

	/* Exporters give a channel of zero weights the scale 0. Nothing divides by it. */
	bool may_be_zero = qnn_node_is_constant(node) ||
			   (qnn_node_moves_data(node) && qnn_node_is_constant(node->inputs[0]) &&
			    node->nb_inputs == 1);
	struct qnn_limits limits = qnn_type_limits(node->type);

	for (uint32_t i = 0; i < quant->count; i++) {
		float scale = quant->scale[i];
		int32_t zero_point = quant->zero_point[i];

		if (!QNN_VALID(graph, isfinite(scale) && (scale > 0 || (scale == 0 && may_be_zero)),
			       "scale %g is not a positive finite number", scale) ||
		    !QNN_VALID(graph, zero_point >= limits.min && zero_point <= limits.max,
			       "zero point %d is outside the range of %s", zero_point, type))
			return false;
	}
	return true;
}

bool
qnn_check_tensor(struct qnn_graph *graph, const struct qnn_node *node)
{
	return QNN_VALID(graph, qdev_io_type_size(node->type) > 0, "a tensor has no known type") &&
	       qnn_check_shape(graph, &node->shape) &&
	       (!qnn_node_is_quantized(node) || check_quant(graph, node)) &&
	       QNN_VALID(graph, !node->range.is_set || node->range.min <= node->range.max,
			 "the output range from %g to %g is empty", node->range.min,
			 node->range.max);
}

static double
largest_scale(const struct qnn_node *node)
{
	float largest = 0;

	for (uint32_t i = 0; i < node->quant.count; i++)
		largest = QNN_MAX(largest, node->quant.scale[i]);
	return largest;
}

double
qnn_scale_ratio(const struct qnn_node *node)
{
	double scale = 0;

	if (node->quant.count != 1)
		return 0;
	if (node->op == QNN_OP_DENSE || node->op == QNN_OP_CONV || node->op == QNN_OP_MATMUL ||
	    (node->op == QNN_OP_BINARY && node->binary == QNN_BINARY_MUL))
		scale = largest_scale(node->inputs[0]) * largest_scale(node->inputs[1]);
	else if (node->op == QNN_OP_BINARY)
		scale = fmax(largest_scale(node->inputs[0]), largest_scale(node->inputs[1]));
	else if (node->op == QNN_OP_REDUCE || node->op == QNN_OP_POOL || node->op == QNN_OP_CONVERT)
		scale = largest_scale(node->inputs[0]);
	return scale > 0 ? scale / node->quant.scale[0] : 0;
}
