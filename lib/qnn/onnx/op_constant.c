/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that give a constant, where shape arithmetic starts. */

#include <errno.h>

#include "onnx/operator.h"
#include "onnx/tensor.h"

static struct qnn_node *
read_constant(struct onnx_call *call)
{
	const struct qnn_shape scalar = {0};
	struct qnn_graph *graph = call->graph;
	const Onnx__AttributeProto *value;

	if (call->proto->n_attribute != 1)
		return qnn_graph_fail(graph, -EINVAL, "it needs exactly one attribute");
	value = call->proto->attribute[0];
	switch (value->type) {
	case ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__TENSOR:
		if (value->t == NULL)
			return qnn_graph_fail(graph, -EINVAL, "its tensor is missing");
		call->is_text = value->t->data_type == ONNX_STRING;
		return qnn_onnx_tensor(graph, value->t);
	case ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__FLOAT:
		return qnn_build_scalar(graph, value->f);
	case ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__FLOATS:
		return qnn_onnx_vector(graph, QDEV_IO_TYPE_FLOAT32, value->floats, value->n_floats);
	case ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INT:
		return qnn_build_constant(graph, QDEV_IO_TYPE_INT64, &scalar, &value->i);
	case ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INTS:
		return qnn_onnx_vector(graph, QDEV_IO_TYPE_INT64, value->ints, value->n_ints);
	default:
		return qnn_graph_fail(graph, -ENOTSUP, "attribute '%.64s' is not supported",
				      onnx_text(value->name));
	}
}

static struct qnn_node *
read_constant_of_shape(struct onnx_call *call)
{
	struct qnn_node *value = qnn_onnx_tensor_attribute(call, "value");
	struct onnx_ints dims = qnn_onnx_ints(call, "input", 0);
	struct qnn_graph *graph = call->graph;
	struct qnn_shape shape;

	if (!qnn_onnx_shape(graph, dims.values, dims.count, &shape))
		return NULL;
	if (value == NULL)
		value = qnn_build_scalar(graph, 0);
	return qnn_build_expand(graph, qnn_build_reshape(graph, value, &(struct qnn_shape){0}),
				&shape);
}

/* An index as in a Python slice. */
static uint32_t
clamp_index(int64_t index, uint32_t size)
{
	return index < 0 ? QNN_MAX(index + size, 0) : QNN_MIN(index, size);
}

static struct qnn_node *
read_shape(struct onnx_call *call)
{
	const struct qnn_shape *shape = &call->inputs[0]->shape;
	uint32_t start = clamp_index(qnn_onnx_int(call, "start", 0), shape->rank);
	uint32_t end = clamp_index(qnn_onnx_int(call, "end", shape->rank), shape->rank);
	struct qnn_node *dims = qnn_onnx_vector(call->graph, QDEV_IO_TYPE_UINT32,
						shape->dim + start, QNN_MAX(end, start) - start);

	return qnn_build_convert(call->graph, dims, QDEV_IO_TYPE_INT64, NULL);
}

static struct qnn_node *
read_size(struct onnx_call *call)
{
	return qnn_build_sequence(call->graph, &(struct qnn_shape){0},
				  (int64_t)qnn_node_elements(call->inputs[0]), 0);
}

static struct qnn_node *
read_range(struct onnx_call *call)
{
	return qnn_build_range(call->graph, call->inputs[0], call->inputs[1], call->inputs[2]);
}

const struct onnx_operator qnn_onnx_constant_operators[] = {
	{"Constant", read_constant, 0, 0, 0},
	{"ConstantOfShape", read_constant_of_shape, 1, 0, 0},
	{"Shape", read_shape, 1, ONNX_SEES_QUANT, 0},
	{"Size", read_size, 1, ONNX_SEES_QUANT, 0},
	{"Range", read_range, 3, ONNX_WIDENS, 0},
	{0},
};
