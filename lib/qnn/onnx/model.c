/* SPDX-License-Identifier: BSD-3-Clause */

/* A model's inputs and outputs. */

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "onnx/onnx.h"
#include "onnx/op_ml.h"
#include "onnx/op_quant.h"
#include "onnx/operator.h"
#include "onnx/scope.h"
#include "onnx/tensor.h"

#define INPUT_REMEDY \
	"export with fixed sizes, or set them with " \
	"'python -m onnxruntime.tools.make_dynamic_shape_fixed'"
#define OUTPUT_REMEDY "export with fixed sizes, or run onnx.shape_inference.infer_shapes()"

/* The first dimension is the batch, and the only one that may be free. */
static bool
read_shape(struct qnn_graph *graph, const Onnx__TensorShapeProto *declared, const char *remedy,
	   struct qnn_shape *shape)
{
	int64_t dims[QNN_MAX_RANK];

	if (declared == NULL)
		return qnn_graph_fail(graph, -ENOTSUP, "the file states no shape for it; %s",
				      remedy);
	for (size_t axis = 0; axis < QNN_MIN(declared->n_dim, QNN_MAX_RANK); axis++) {
		const Onnx__TensorShapeProto__Dimension *dim = declared->dim[axis];
		bool is_fixed =
			dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE &&
			dim->dim_value >= 0;

		if (!is_fixed && axis > 0)
			return qnn_graph_fail(
				graph, -ENOTSUP,
				"dimension %zu is free, and only the batch may be; %s", axis,
				remedy);
		dims[axis] = is_fixed ? dim->dim_value : 1;
	}
	return qnn_onnx_shape(graph, dims, declared->n_dim, shape);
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

/* A node that has the declared type and shape, and no value. */
static struct qnn_node *
declared_node(struct qnn_graph *graph, const Onnx__TypeProto__Tensor *type, const char *remedy)
{
	struct qnn_node node = {.op = QNN_OP_INPUT};

	if (type == NULL || !read_shape(graph, type->shape, remedy, &node.shape))
		return NULL;
	node.type = qnn_onnx_type(graph, type->elem_type);
	return qnn_graph_add(graph, &node);
}

static void
read_input(struct qnn_graph *graph, const struct onnx_scope *scope,
	   const Onnx__ValueInfoProto *info)
{
	const char *name = onnx_text(info->name);
	const Onnx__TypeProto__Tensor *type;
	struct qnn_node *node;

	if (qnn_onnx_scope_is_initializer(scope, name))
		return;
	qnn_onnx_set_context(graph, "input", name);
	type = tensor_type(graph, info);
	if (type != NULL && type->elem_type == ONNX_STRING)
		qnn_graph_fail(graph, -ENOTSUP, "it holds strings; encode them outside the model");
	node = declared_node(graph, type, INPUT_REMEDY);
	qnn_onnx_scope_bind(scope, name, node);
	qnn_graph_mark_input(graph, node, name);
}

static void
read_inputs(struct qnn_graph *graph, const struct onnx_scope *scope, const Onnx__GraphProto *proto)
{
	const char *name = onnx_text(proto->name);

	graph->signature.format = QNN_FORMAT_ONNX;
	graph->signature.rounding = QDEV_IO_ROUND_TIES_EVEN;
	snprintf(graph->signature.name, sizeof(graph->signature.name), "%s",
		 qnn_graph_name(graph, name, strlen(name)));
	if (proto->n_output == 0)
		qnn_graph_fail(graph, -EINVAL, "the graph has no output");
	for (size_t i = 0; i < proto->n_input && graph->status == 0; i++)
		read_input(graph, scope, proto->input[i]);
}

/* The engine would silently compute in float32, and rte_ml has no such type. */
static void
refuse_doubles(struct qnn_graph *graph, const char *kind, const struct qnn_port *ports,
	       uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		if (ports[i].type == QDEV_IO_TYPE_FLOAT64)
			qnn_graph_fail(graph, -ENOTSUP,
				       "%s '%s': it is double; export with float32 samples", kind,
				       ports[i].name);
	}
}

static int
read_model(struct qnn_graph *graph, const Onnx__ModelProto *model)
{
	const struct onnx_scope *scope = qnn_onnx_scope_open(graph, model);

	if (scope == NULL)
		return graph->status;
	qnn_onnx_scope_check_operators(scope);
	if (model->graph->n_sparse_initializer > 0)
		qnn_graph_fail(graph, -ENOTSUP, "sparse initializers are not supported");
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
		qnn_graph_mark_output(graph, node, name);
	}
	graph->context = NULL;
	refuse_doubles(graph, "input", graph->signature.inputs, graph->signature.nb_inputs);
	refuse_doubles(graph, "output", graph->signature.outputs, graph->signature.nb_outputs);
	return graph->status;
}

int
qnn_onnx_read(struct qnn_graph *graph, const void *file, size_t size)
{
	const Onnx__ModelProto *model = qnn_onnx_decode(graph, file, size);

	return model != NULL ? read_model(graph, model) : graph->status;
}

static bool
is_operator(const Onnx__NodeProto *proto, const char *op_type)
{
	return proto != NULL && strcmp(onnx_text(proto->op_type), op_type) == 0;
}

/* A ZipMap's sequence of maps stands for one row of probabilities. */
static struct qnn_node *
declared_output(struct qnn_graph *graph, const Onnx__NodeProto *producer,
		const Onnx__ValueInfoProto *info)
{
	struct onnx_call call = {.graph = graph, .proto = producer};
	struct qnn_node node = {.op = QNN_OP_INPUT, .type = QDEV_IO_TYPE_FLOAT32};
	const struct qnn_node *labels;

	if (!is_operator(producer, "ZipMap"))
		return declared_node(graph, tensor_type(graph, info), OUTPUT_REMEDY);
	labels = qnn_onnx_class_labels(&call, "classlabels_int64s");
	if (labels == NULL)
		return NULL;
	node.shape = (struct qnn_shape){2, {1, qnn_node_elements(labels)}};
	return qnn_graph_add(graph, &node);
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
	read_inputs(graph, scope, proto);
	for (size_t i = 0; i < proto->n_node && graph->status == 0; i++)
		declare_input_quantization(graph, scope, proto->node[i]);

	for (size_t i = 0; i < proto->n_output && graph->status == 0; i++) {
		const char *name = onnx_text(proto->output[i]->name);
		const Onnx__NodeProto *producer = qnn_onnx_scope_producer(scope, name);

		qnn_onnx_set_context(graph, "output", name);
		qnn_graph_mark_output(graph, declared_output(graph, producer, proto->output[i]),
				      name);
		if (graph->status == 0 && is_operator(producer, "QuantizeLinear"))
			declare_quantization(graph, scope, producer, &graph->signature.outputs[i]);
	}
	return graph->status;
}

/* Exporters leave shapes out or state them loosely, so a full read comes first. */
int
qnn_onnx_read_signature(struct qnn_graph *graph, const void *file, size_t size)
{
	int status = qnn_onnx_read(graph, file, size);

	if (status == 0 || status == -ENOMEM)
		return status;
	qnn_graph_reset(graph);

	const Onnx__ModelProto *model = qnn_onnx_decode(graph, file, size);

	return model != NULL ? read_declarations(graph, model) : graph->status;
}
