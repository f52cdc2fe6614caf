/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads the operands and attributes of an ONNX node. */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "onnx/call.h"
#include "onnx/compose.h"
#include "onnx/tensor.h"

struct qnn_node *
qnn_onnx_input(const struct onnx_call *call, uint32_t index)
{
	return index < call->nb_inputs ? call->inputs[index] : NULL;
}

void
qnn_onnx_set_output(const struct onnx_call *call, uint32_t index, struct qnn_node *node)
{
	if (index < call->proto->n_output)
		call->outputs[index] = node;
}

struct qnn_node *
qnn_onnx_constant_input(const struct onnx_call *call, uint32_t index, const char *what)
{
	struct qnn_node *input = qnn_onnx_input(call, index);

	if (input != NULL && !qnn_node_is_constant(input))
		return qnn_graph_fail(call->graph, -ENOTSUP,
				      "'%s' must be a constant, but depends on the model's input",
				      what);
	return input;
}

const Onnx__AttributeProto *
qnn_onnx_attribute(const struct onnx_call *call, const char *name,
		   Onnx__AttributeProto__AttributeType type)
{
	for (size_t i = 0; i < call->proto->n_attribute; i++) {
		const Onnx__AttributeProto *attribute = call->proto->attribute[i];

		if (strcmp(onnx_text(attribute->name), name) != 0)
			continue;
		if (attribute->type != type)
			return qnn_graph_fail(call->graph, -EINVAL,
					      "attribute '%s' has the wrong type", name);
		return attribute;
	}
	return NULL;
}

int64_t
qnn_onnx_int(const struct onnx_call *call, const char *name, int64_t fallback)
{
	const Onnx__AttributeProto *attribute = ONNX_ATTRIBUTE(call, name, INT);

	return attribute != NULL ? attribute->i : fallback;
}

float
qnn_onnx_float(const struct onnx_call *call, const char *name, float fallback)
{
	const Onnx__AttributeProto *attribute = ONNX_ATTRIBUTE(call, name, FLOAT);

	return attribute != NULL ? attribute->f : fallback;
}

uint32_t
qnn_onnx_axis(const struct onnx_call *call, int64_t fallback, uint32_t rank)
{
	return qnn_build_axis(call->graph, qnn_onnx_int(call, "axis", fallback), rank);
}

int
qnn_onnx_match(struct qnn_graph *graph, const char *what, const ProtobufCBinaryData *text,
	       const char *const *choices)
{
	/* An empty string stands for the default. */
	if (text->len == 0)
		return 0;
	for (int i = 0; choices[i] != NULL; i++) {
		if (strlen(choices[i]) == text->len &&
		    memcmp(choices[i], text->data, text->len) == 0)
			return i;
	}
	qnn_graph_fail(graph, -ENOTSUP, "%s '%s' is not supported", what,
		       qnn_graph_name(graph, text->data, text->len));
	return 0;
}

int
qnn_onnx_choice(const struct onnx_call *call, const char *name, const char *const *choices)
{
	const Onnx__AttributeProto *attribute = ONNX_ATTRIBUTE(call, name, STRING);

	return attribute != NULL ? qnn_onnx_match(call->graph, name, &attribute->s, choices) : 0;
}

struct onnx_ints
qnn_onnx_ints(const struct onnx_call *call, const char *name, uint32_t index)
{
	const Onnx__AttributeProto *attribute = ONNX_ATTRIBUTE(call, name, INTS);
	struct qnn_node *input = qnn_onnx_constant_input(call, index, name);

	if (attribute != NULL)
		return (struct onnx_ints){true, attribute->n_ints, attribute->ints};
	if (input != NULL && onnx_is_float(input))
		qnn_graph_fail(call->graph, -EINVAL, "'%s' must hold integers", name);
	else if (input != NULL)
		input = qnn_build_convert(call->graph, qnn_onnx_plain(call->graph, input),
					  QDEV_IO_TYPE_INT64, NULL);
	if (input == NULL || call->graph->status != 0)
		return (struct onnx_ints){0};
	return (struct onnx_ints){true, qnn_node_elements(input), input->data};
}

uint32_t
qnn_onnx_axes(struct qnn_graph *graph, struct onnx_ints axes, uint32_t rank)
{
	uint32_t mask = 0;

	for (size_t i = 0; i < axes.count && graph->status == 0; i++) {
		uint32_t bit = 1U << qnn_build_axis(graph, axes.values[i], rank);

		if ((mask & bit) != 0)
			qnn_graph_fail(graph, -EINVAL, "axis %" PRId64 " is named twice",
				       axes.values[i]);
		mask |= bit;
	}
	return mask;
}

struct qnn_node *
qnn_onnx_tensor_attribute(const struct onnx_call *call, const char *name)
{
	const Onnx__AttributeProto *attribute = ONNX_ATTRIBUTE(call, name, TENSOR);

	if (attribute == NULL || attribute->t == NULL)
		return NULL;
	return qnn_onnx_tensor(call->graph, attribute->t);
}

struct qnn_node *
qnn_onnx_floats(const struct onnx_call *call, const char *name)
{
	const Onnx__AttributeProto *list = ONNX_ATTRIBUTE(call, name, FLOATS);
	char tensor_name[QNN_NAME_SIZE];

	if (list != NULL && list->n_floats > 0)
		return qnn_onnx_vector(call->graph, QDEV_IO_TYPE_FLOAT32, list->floats,
				       list->n_floats);
	snprintf(tensor_name, sizeof(tensor_name), "%s_as_tensor", name);
	return qnn_onnx_tensor_attribute(call, tensor_name);
}
