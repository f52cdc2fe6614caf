/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads the operands and options of a TFLite operator, and gives its results their types. */

#include "tflite/call.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

struct qnn_node *
qnn_tflite_input(const struct tflite_call *call, uint32_t input)
{
	return input < call->nb_inputs ? call->inputs[input] : NULL;
}

void
qnn_tflite_set_output(const struct tflite_call *call, uint32_t index, struct qnn_node *node)
{
	struct tflite_tensor tensor;

	if (qnn_tflite_tensor_describe(call->tensors, qnn_fb_i32_at(call->outputs, index), &tensor))
		qnn_tflite_tensor_define(call->tensors, &tensor, node);
}

struct qnn_node *
qnn_tflite_real_input(const struct tflite_call *call, uint32_t input)
{
	struct qnn_node *x = call->inputs[input];

	if (!qnn_node_is_quantized(x))
		return x;
	return qnn_build_convert(call->graph, x, QDEV_IO_TYPE_FLOAT32, NULL);
}

const struct qnn_node *
qnn_tflite_integer_input(const struct tflite_call *call, uint32_t input)
{
	const struct qnn_node *node = call->inputs[input];

	if (!qnn_node_is_constant(node))
		return qnn_graph_fail(call->graph, -ENOTSUP,
				      "input %u depends on the data, but must be known at load",
				      input);
	if (node->type != QDEV_IO_TYPE_INT32 && node->type != QDEV_IO_TYPE_INT64)
		return qnn_graph_fail(call->graph, -EINVAL, "input %u is %s, not int32 or int64",
				      input, qdev_io_type_name(node->type));
	return node;
}

static struct tflite_ints
new_list(struct qnn_graph *graph, size_t count)
{
	struct tflite_ints list = {0};

	if (count > QNN_DIM(list.values))
		qnn_graph_fail(graph, -ENOTSUP, "a list of %zu entries is too long for rank %d",
			       count, QNN_MAX_RANK);
	else
		list.count = (uint32_t)count;
	return list;
}

struct tflite_ints
qnn_tflite_ints(const struct tflite_call *call, uint32_t input)
{
	const struct qnn_node *node = qnn_tflite_integer_input(call, input);
	struct tflite_ints list = new_list(call->graph, node != NULL ? qnn_node_elements(node) : 0);

	for (uint32_t i = 0; i < list.count; i++) {
		int64_t value = qnn_constant_integer(node, i);

		/* Both limits are beyond any tensor's size, so clamping changes no meaning. */
		list.values[i] = QNN_MAX(QNN_MIN(value, INT32_MAX), INT32_MIN);
	}
	return list;
}

struct tflite_ints
qnn_tflite_ints_of(const struct tflite_call *call, uint32_t input, uint32_t count)
{
	struct tflite_ints list = qnn_tflite_ints(call, input);

	if (list.count != count)
		qnn_graph_fail(call->graph, -EINVAL, "input %u has %u entries, not %u", input,
			       list.count, count);
	return list;
}

struct tflite_ints
qnn_tflite_option_ints(const struct tflite_call *call, uint32_t field)
{
	struct qnn_fb_vector vector = qnn_fb_list(call->options, field);
	struct tflite_ints list = new_list(call->graph, vector.length);

	for (uint32_t i = 0; i < list.count; i++)
		list.values[i] = qnn_fb_i32_at(vector, i);
	return list;
}

uint32_t
qnn_tflite_axes(struct qnn_graph *graph, const struct tflite_ints *axes, uint32_t rank)
{
	uint32_t mask = 0;

	for (uint32_t i = 0; i < axes->count; i++)
		mask |= 1U << qnn_build_axis(graph, axes->values[i], rank);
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
qnn_tflite_activation(const struct tflite_call *call, uint32_t field)
{
	uint8_t code = qnn_fb_u8(call->options, field);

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
		qnn_graph_fail(call->graph, -ENOTSUP, "the fused activation %s is not supported",
			       code == TFLITE_ACTIVATION_TANH ? "TANH" : "SIGN_BIT");
		break;
	default:
		qnn_graph_fail(call->graph, -EINVAL, "the fused activation %u is unknown", code);
	}
	return (struct qnn_range){0};
}

struct qnn_node *
qnn_tflite_compute(const struct tflite_call *call, struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];

	if (call->graph->status != 0)
		return NULL;
	if (qnn_node_is_quantized(x) != (call->out.quant.count > 0))
		return qnn_graph_fail(call->graph, -EINVAL,
				      "only one of its %s input and its %s result has a scale",
				      qdev_io_type_name(x->type),
				      qdev_io_type_name(call->out.type));
	node->type = call->out.type;
	node->quant = call->out.quant;
	return qnn_graph_add(call->graph, node);
}

struct qnn_node *
qnn_tflite_to_output(const struct tflite_call *call, struct qnn_node *x)
{
	return qnn_build_convert(call->graph, x, call->out.type,
				 call->out.quant.count > 0 ? &call->out.quant : NULL);
}

struct qnn_node *
qnn_tflite_new_ints(struct qnn_graph *graph, const struct qnn_shape *shape, int32_t **values)
{
	*values = qnn_graph_alloc(graph, qnn_shape_span(shape, 0, shape->rank), sizeof(**values));
	return qnn_build_constant(graph, QDEV_IO_TYPE_INT32, shape, *values);
}
