/* SPDX-License-Identifier: BSD-3-Clause */

#include "tflite/operator.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

struct qnn_node *
qnn_tflite_optional(const struct qnn_tflite_op *op, uint32_t input)
{
	return input < op->nb_inputs ? op->in[input] : NULL;
}

const struct qnn_node *
qnn_tflite_integer_input(const struct qnn_tflite_op *op, uint32_t input)
{
	const struct qnn_node *node = op->in[input];

	if (!qnn_node_is_constant(node))
		return qnn_graph_fail(op->graph, -ENOTSUP,
				      "input %u depends on the data, but must be known at load",
				      input);
	if (node->type != QDEV_IO_TYPE_INT32 && node->type != QDEV_IO_TYPE_INT64)
		return qnn_graph_fail(op->graph, -EINVAL, "input %u is %s, not int32 or int64",
				      input, qdev_io_type_name(node->type));
	return node;
}

static struct qnn_tflite_ints
new_list(struct qnn_graph *graph, size_t count)
{
	struct qnn_tflite_ints list = {0};

	if (count > QNN_DIM(list.at))
		qnn_graph_fail(graph, -ENOTSUP, "a list of %zu entries is too long for rank %d",
			       count, QNN_MAX_RANK);
	else
		list.count = (uint32_t)count;
	return list;
}

struct qnn_tflite_ints
qnn_tflite_ints(const struct qnn_tflite_op *op, uint32_t input)
{
	const struct qnn_node *node = qnn_tflite_integer_input(op, input);
	struct qnn_tflite_ints list =
		new_list(op->graph, node != NULL ? qnn_node_elements(node) : 0);

	for (uint32_t i = 0; i < list.count; i++) {
		int64_t value = qnn_constant_integer(node, i);

		/* Beyond any tensor's size either way, so the meaning stays. */
		list.at[i] = QNN_MAX(QNN_MIN(value, INT32_MAX), INT32_MIN);
	}
	return list;
}

struct qnn_tflite_ints
qnn_tflite_ints_of(const struct qnn_tflite_op *op, uint32_t input, uint32_t count)
{
	struct qnn_tflite_ints list = qnn_tflite_ints(op, input);

	if (list.count != count)
		qnn_graph_fail(op->graph, -EINVAL, "input %u has %u entries, not %u", input,
			       list.count, count);
	return list;
}

struct qnn_tflite_ints
qnn_tflite_option_ints(const struct qnn_tflite_op *op, uint32_t field)
{
	struct qnn_fb_vector vector = qnn_fb_list(op->options, field);
	struct qnn_tflite_ints list = new_list(op->graph, vector.length);

	for (uint32_t i = 0; i < list.count; i++)
		list.at[i] = qnn_fb_i32_at(vector, i);
	return list;
}

uint32_t
qnn_tflite_axes(struct qnn_graph *graph, const struct qnn_tflite_ints *axes, uint32_t rank)
{
	uint32_t mask = 0;

	for (uint32_t i = 0; i < axes->count; i++)
		mask |= 1U << qnn_build_axis(graph, axes->at[i], rank);
	return mask;
}

void
qnn_tflite_insert_dim(struct qnn_graph *graph, struct qnn_shape *shape, uint32_t axis, int64_t dim)
{
	if (dim < 0)
		qnn_graph_fail(graph, -EINVAL, "a dimension is %" PRId64, dim);
	if (dim > (int64_t)QNN_MAX_ELEMENTS)
		qnn_graph_fail(graph, -ENOTSUP, "the dimension %" PRId64 " is above the limit",
			       dim);
	if (shape->rank == QNN_MAX_RANK)
		qnn_graph_fail(graph, -ENOTSUP, "the rank is above the limit of %d", QNN_MAX_RANK);
	if (graph->status != 0)
		return;
	for (uint32_t i = shape->rank++; i > axis; i--)
		shape->dim[i] = shape->dim[i - 1];
	shape->dim[axis] = (uint32_t)dim;
}

struct qnn_range
qnn_tflite_activation(const struct qnn_tflite_op *op, uint32_t field)
{
	uint8_t code = qnn_fb_u8(op->options, field);

	switch (code) {
	case TFLITE_ACTIVATION_NONE:
		break;
	case TFLITE_ACTIVATION_RELU:
		return (struct qnn_range){true, 0, INFINITY};
	case TFLITE_ACTIVATION_RELU_N1_TO_1:
		return (struct qnn_range){true, -1, 1};
	case TFLITE_ACTIVATION_RELU6:
		return (struct qnn_range){true, 0, 6};
	case TFLITE_ACTIVATION_TANH:
	case TFLITE_ACTIVATION_SIGN_BIT:
		qnn_graph_fail(op->graph, -ENOTSUP, "the fused activation %s is not supported",
			       code == TFLITE_ACTIVATION_TANH ? "TANH" : "SIGN_BIT");
		break;
	default:
		qnn_graph_fail(op->graph, -EINVAL, "the fused activation %u is unknown", code);
	}
	return (struct qnn_range){0};
}

struct qnn_node *
qnn_tflite_compute(const struct qnn_tflite_op *op, struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];

	if (op->graph->status != 0)
		return NULL;
	if (qnn_node_is_quantized(x) != (op->out.quant.count > 0))
		return qnn_graph_fail(op->graph, -EINVAL,
				      "only one of its %s input and its %s result has a scale",
				      qdev_io_type_name(x->type), qdev_io_type_name(op->out.type));
	node->type = op->out.type;
	node->quant = op->out.quant;
	return qnn_graph_add(op->graph, node);
}

struct qnn_node *
qnn_tflite_to_output(const struct qnn_tflite_op *op, struct qnn_node *x)
{
	return qnn_build_convert(op->graph, x, op->out.type,
				 op->out.quant.count > 0 ? &op->out.quant : NULL);
}

struct qnn_node *
qnn_tflite_zero_like(struct qnn_graph *graph, const struct qnn_node *x)
{
	if (graph->status != 0)
		return NULL;
	return qnn_build_convert(graph, qnn_build_scalar(graph, 0), x->type,
				 qnn_node_is_quantized(x) ? &x->quant : NULL);
}

struct qnn_node *
qnn_tflite_new_ints(struct qnn_graph *graph, const struct qnn_shape *shape, int32_t **values)
{
	*values = qnn_graph_alloc(graph, qnn_shape_span(shape, 0, shape->rank), sizeof(**values));
	return qnn_build_constant(graph, QDEV_IO_TYPE_INT32, shape, *values);
}
