/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads an ONNX model's metadata, inputs and outputs. */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "graph/free_axes.h"
#include "graph/metadata.h"
#include "graph/ports.h"
#include "onnx/onnx.h"
#include "onnx/op_ml.h"
#include "onnx/op_quant.h"
#include "onnx/operator.h"
#include "onnx/scope.h"
#include "onnx/tensor.h"
#include "onnx/version.h"

/* A free dimension reads as 1 and gets a name, which may be empty. The other names stay NULL. */
static void
read_shape(struct qnn_graph *graph, const Onnx__TensorShapeProto *declared, struct qnn_shape *shape,
	   const char **free_names)
{
	int64_t dims[QNN_MAX_RANK];

	for (size_t axis = 0; axis < QNN_MIN(declared->n_dim, QNN_MAX_RANK); axis++) {
		const Onnx__TensorShapeProto__Dimension *dim = declared->dim[axis];

		dims[axis] = 1;
		if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM)
			free_names[axis] = onnx_text(dim->dim_param);
		else if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE &&
			 dim->dim_value >= 0)
			dims[axis] = dim->dim_value;
		else
			free_names[axis] = "";
	}
	qnn_onnx_shape(graph, dims, declared->n_dim, shape);
}

static const Onnx__TypeProto__Tensor *
tensor_type(struct qnn_graph *graph, const Onnx__ValueInfoProto *info)
{
	if (info->type == NULL)
		return qnn_graph_fail(graph, -EINVAL, "it has no type");
	if (info->type->value_case != ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE)
		return qnn_graph_fail(graph, -ENOTSUP, "it is not a tensor");
	return info->type->tensor_type;
}

static void
read_input(struct qnn_graph *graph, const struct onnx_scope *scope,
	   const Onnx__ValueInfoProto *info)
{
	const char *name = onnx_text(info->name), *free_names[QNN_MAX_RANK] = {NULL};
	const Onnx__TypeProto__Tensor *type;
	struct qnn_node declared = {0};

	if (qnn_onnx_scope_is_initializer(scope, name))
		return;
	qnn_onnx_set_context(graph, "input", name);
	type = tensor_type(graph, info);
	if (type == NULL)
		return;
	if (type->elem_type == ONNX_STRING)
		qnn_graph_fail(graph, -ENOTSUP, "it holds strings; encode them outside the model");
	if (type->shape == NULL)
		qnn_graph_fail(graph, -ENOTSUP, "the file states no shape for it; export with one");
	else
		read_shape(graph, type->shape, &declared.shape, free_names);
	declared.type = qnn_onnx_type(graph, type->elem_type);
	qnn_onnx_scope_bind(scope, name, qnn_ports_add_input(graph, &declared, free_names, name));
}

static void
set_text(struct qnn_graph *graph, const char *key, const char *value)
{
	qnn_graph_set_metadata(graph, key, value, strlen(onnx_text(value)));
}

/* The file's own pairs come first, so that they win where a key is the same. */
static void
read_metadata(struct qnn_graph *graph, const Onnx__ModelProto *model)
{
	const char *producer = onnx_text(model->producer_name);
	const char *release = onnx_text(model->producer_version);
	char text[2 * QNN_NAME_SIZE];

	for (size_t i = 0; i < model->n_metadata_props; i++)
		set_text(graph, onnx_text(model->metadata_props[i]->key),
			 model->metadata_props[i]->value);
	snprintf(text, sizeof(text), "%s%s%s", producer,
		 producer[0] != '\0' && release[0] != '\0' ? " " : "", release);
	set_text(graph, "producer", text);
	snprintf(text, sizeof(text), "%" PRId64, model->model_version);
	if (model->model_version != 0)
		set_text(graph, "version", text);
	set_text(graph, "description", model->doc_string);
	set_text(graph, "domain", model->domain);
	qnn_onnx_describe_classes(graph, model->graph);
}

static void
read_inputs(struct qnn_graph *graph, const struct onnx_scope *scope, const Onnx__GraphProto *proto)
{
	const char *name = onnx_text(proto->name);

	graph->signature.rounding = QDEV_IO_ROUND_TIES_EVEN;
	snprintf(graph->signature.name, sizeof(graph->signature.name), "%s",
		 qnn_graph_name(graph, name, strlen(name)));
	if (proto->n_output == 0)
		qnn_graph_fail(graph, -EINVAL, "the graph has no output");
	for (size_t i = 0; i < proto->n_input && graph->status == 0; i++)
		read_input(graph, scope, proto->input[i]);
}

static int
read_model(struct qnn_graph *graph, const Onnx__ModelProto *model)
{
	const struct onnx_scope *scope = qnn_onnx_scope_open(graph, model);

	if (scope == NULL)
		return graph->status;
	qnn_onnx_check_operator_sets(graph, model);
	qnn_onnx_scope_check_operators(scope);
	if (model->graph->n_sparse_initializer > 0)
		qnn_graph_fail(graph, -ENOTSUP, "sparse initializers are not supported");
	read_metadata(graph, model);
	read_inputs(graph, scope, model->graph);

	for (size_t i = 0; i < model->graph->n_output && graph->status == 0; i++) {
		const char *name = onnx_text(model->graph->output[i]->name);
		struct qnn_node *node;

		graph->context = NULL;
		node = qnn_onnx_scope_build(scope, name);
		qnn_onnx_set_context(graph, "output", name);
		/* A port has one scale at most. */
		if (node != NULL && node->quant.count > 1)
			node = qnn_onnx_plain(graph, node);
		qnn_ports_add_output(graph, node, name);
	}
	graph->context = NULL;
	return graph->status;
}

int
qnn_onnx_read(struct qnn_graph *graph, const void *file, size_t size)
{
	const Onnx__ModelProto *model = qnn_onnx_decode(graph, file, size);

	graph->signature.format = QNN_FORMAT_ONNX;
	return model != NULL ? read_model(graph, model) : graph->status;
}

static bool
is_operator(const Onnx__NodeProto *proto, const char *op_type)
{
	return proto != NULL && strcmp(onnx_text(proto->op_type), op_type) == 0;
}

/* Gives the free axes of an output their lengths. False if only running the model can tell. */
static bool
resolve_output_shape(const struct qnn_graph *graph, struct qnn_shape *shape,
		     const char *const *free_names)
{
	for (uint32_t axis = 0; axis < shape->rank; axis++) {
		if (free_names[axis] == NULL)
			continue;

		uint32_t length = qnn_free_axes_fixed_length(graph, free_names[axis]);

		if (length == 0 && axis > 0)
			return false;
		shape->dim[axis] = QNN_MAX(length, 1);
	}
	return true;
}

/* Fills in the type and shape. Returns whether the shape is known. */
static bool
describe_output(struct qnn_graph *graph, const Onnx__NodeProto *producer,
		const Onnx__ValueInfoProto *info, struct qnn_node *node)
{
	const char *free_names[QNN_MAX_RANK] = {NULL};

	/* A ZipMap's sequence of maps stands for one row of probabilities. */
	if (is_operator(producer, "ZipMap")) {
		struct onnx_call call = {.graph = graph, .proto = producer};
		const struct qnn_node *labels = qnn_onnx_class_labels(&call, "classlabels_int64s");

		node->type = QDEV_IO_TYPE_FLOAT32;
		node->shape =
			(struct qnn_shape){2, {1, labels != NULL ? qnn_node_elements(labels) : 0}};
		return true;
	}

	const Onnx__TypeProto__Tensor *type = tensor_type(graph, info);

	if (type == NULL)
		return false;
	node->type = qnn_onnx_type(graph, type->elem_type);
	if (type->shape == NULL)
		return false;
	read_shape(graph, type->shape, &node->shape, free_names);
	return resolve_output_shape(graph, &node->shape, free_names);
}

/* An output of unknown shape gets a port of size 0. */
static void
declare_output(struct qnn_graph *graph, const Onnx__NodeProto *producer,
	       const Onnx__ValueInfoProto *info)
{
	struct qnn_node node = {.op = QNN_OP_INPUT};
	bool has_shape = describe_output(graph, producer, info, &node);

	if (!has_shape)
		node.shape.rank = 0;
	qnn_ports_add_output(graph, qnn_graph_add(graph, &node), onnx_text(info->name));
	if (graph->status == 0 && !has_shape) {
		struct qnn_port *port = &graph->signature.outputs[graph->signature.nb_outputs - 1];

		port->nb_elements = 0;
		port->size = 0;
	}
}

/* Gives a port the scale and zero point of a QuantizeLinear or DequantizeLinear, if it has one. */
static void
declare_quantization(struct qnn_graph *graph, const struct onnx_scope *scope,
		     const Onnx__NodeProto *proto, struct qnn_port *port)
{
	struct qnn_node *operands[3] = {NULL};

	for (size_t i = 1; i < QNN_MIN(proto->n_input, QNN_DIM(operands)); i++) {
		const char *name = proto->input[i];

		if (name[0] == '\0')
			continue;
		if (!qnn_onnx_scope_is_initializer(scope, name) &&
		    !is_operator(qnn_onnx_scope_producer(scope, name), "Constant"))
			return;
		operands[i] = qnn_onnx_scope_build(scope, name);
	}
	if (graph->status == 0 && operands[1] != NULL)
		qnn_onnx_quantize_port(port, operands[1], operands[2]);
}

static void
declare_input_quantization(struct qnn_graph *graph, const struct onnx_scope *scope,
			   const Onnx__NodeProto *proto)
{
	if (!is_operator(proto, "DequantizeLinear") || proto->n_input == 0 ||
	    qnn_onnx_scope_is_initializer(scope, proto->input[0]) ||
	    qnn_onnx_scope_producer(scope, proto->input[0]) != NULL)
		return;
	for (uint32_t i = 0; i < graph->signature.nb_inputs; i++) {
		if (graph->inputs[i] == qnn_onnx_scope_build(scope, proto->input[0]))
			declare_quantization(graph, scope, proto, &graph->signature.inputs[i]);
	}
}

/* The signature as the file declares it, for a model that cannot be read in full. */
static int
read_declarations(struct qnn_graph *graph, const Onnx__ModelProto *model)
{
	const struct onnx_scope *scope = qnn_onnx_scope_open(graph, model);
	const Onnx__GraphProto *proto = model->graph;

	if (scope == NULL)
		return graph->status;
	read_metadata(graph, model);
	read_inputs(graph, scope, proto);
	for (size_t i = 0; i < proto->n_node && graph->status == 0; i++)
		declare_input_quantization(graph, scope, proto->node[i]);

	for (size_t i = 0; i < proto->n_output && graph->status == 0; i++) {
		const char *name = onnx_text(proto->output[i]->name);
		const Onnx__NodeProto *producer = qnn_onnx_scope_producer(scope, name);

		qnn_onnx_set_context(graph, "output", name);
		declare_output(graph, producer, proto->output[i]);
		if (graph->status == 0 && is_operator(producer, "QuantizeLinear"))
			declare_quantization(graph, scope, producer, &graph->signature.outputs[i]);
	}
	return graph->status;
}

int
qnn_onnx_read_signature(struct qnn_graph *graph, const void *file, size_t size)
{
	const Onnx__ModelProto *model = qnn_onnx_decode(graph, file, size);

	graph->signature.format = QNN_FORMAT_ONNX;
	return model != NULL ? read_declarations(graph, model) : graph->status;
}
