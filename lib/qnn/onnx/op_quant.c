/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Quantized operators. A QLinear form is read as what it stands for: DequantizeLinear, the float
 * operator and QuantizeLinear. The passes then fuse both spellings into integer nodes.
 */

#include <errno.h>
#include <math.h>

#include "onnx/op_quant.h"
#include "onnx/operator.h"
#include "onnx/tensor.h"

/* How many reshapes, transposes and slices may lie between a model's input and its scale. */
#define MAX_MOVES_FROM_INPUT 8

enum float_form {
	AS_ADD,
	AS_MUL,
	AS_MATMUL,
	AS_CONV,
	AS_GEMM,
	AS_CONCAT,
	AS_SIGMOID,
	AS_LEAKY_RELU,
	AS_SOFTMAX,
	AS_AVERAGE_POOL,
	AS_GLOBAL_AVERAGE_POOL,
};

static const char *const float_forms[] = {
	[AS_ADD] = "Add",
	[AS_MUL] = "Mul",
	[AS_MATMUL] = "MatMul",
	[AS_CONV] = "Conv",
	[AS_GEMM] = "Gemm",
	[AS_CONCAT] = "Concat",
	[AS_SIGMOID] = "Sigmoid",
	[AS_LEAKY_RELU] = "LeakyRelu",
	[AS_SOFTMAX] = "Softmax",
	[AS_AVERAGE_POOL] = "AveragePool",
	[AS_GLOBAL_AVERAGE_POOL] = "GlobalAveragePool",
};

/* Both are constants. The zero point may be NULL. */
struct parameters {
	struct qnn_node *scale;
	struct qnn_node *zero_point;
};

void
qnn_onnx_quantize_port(struct qnn_port *port, const struct qnn_node *scale,
		       const struct qnn_node *zero_point)
{
	float value;

	if (!qnn_type_is_integer(port->type) || port->scale != 1 || port->zero_point != 0 ||
	    qnn_node_elements(scale) != 1 ||
	    (zero_point != NULL &&
	     (zero_point->type != port->type || qnn_node_elements(zero_point) != 1)))
		return;
	value = (float)qnn_constant_real(scale, 0);
	if (value > 0 && isfinite(value)) {
		port->scale = value;
		port->zero_point =
			zero_point != NULL ? (int32_t)qnn_constant_integer(zero_point, 0) : 0;
	}
}

static void
quantize_input_port(struct qnn_graph *graph, const struct qnn_node *x, struct parameters parameters)
{
	for (int i = 0; i < MAX_MOVES_FROM_INPUT; i++) {
		if (x->op == QNN_OP_RESHAPE || x->op == QNN_OP_TRANSPOSE || x->op == QNN_OP_SLICE)
			x = x->inputs[0];
	}
	for (uint32_t i = 0; i < graph->signature.nb_inputs; i++) {
		if (graph->inputs[i] == x)
			qnn_onnx_quantize_port(&graph->signature.inputs[i], parameters.scale,
					       parameters.zero_point);
	}
}

static void
refuse_blocks(const struct onnx_call *call)
{
	if (qnn_onnx_int(call, "block_size", 0) != 0)
		qnn_graph_fail(call->graph, -ENOTSUP, "blocked quantization is not supported");
}

/* The scale is the given input, and the zero point the next. */
static struct parameters
read_parameters(const struct onnx_call *call, uint32_t index)
{
	struct parameters parameters = {qnn_onnx_constant_input(call, index, "scale"),
					qnn_onnx_constant_input(call, index + 1, "zero point")};

	if (parameters.scale == NULL)
		qnn_graph_fail(call->graph, -EINVAL, "input %u, a scale, is missing", index);
	refuse_blocks(call);
	return parameters;
}

/* The axis counts only if there are several scales. */
static bool
make_quant(struct qnn_graph *graph, struct parameters parameters, const struct qnn_node *x,
	   int64_t axis, struct qnn_quant *quant)
{
	struct qnn_node *zero_point = parameters.zero_point;
	struct qnn_node *scale = parameters.scale;
	struct qnn_shape list;

	if (graph->status != 0)
		return false;
	if (qnn_node_elements(scale) == 0)
		return qnn_graph_fail(graph, -EINVAL, "its scale is empty");
	list = (struct qnn_shape){1, {qnn_node_elements(scale)}};
	*quant = (struct qnn_quant){.count = list.dim[0]};
	if (quant->count > 1)
		quant->axis = qnn_build_axis(graph, axis, x->shape.rank);
	quant->scale = qnn_constant_data(graph, qnn_onnx_to_float(graph, scale));
	if (zero_point != NULL) {
		zero_point = qnn_build_flatten(graph, qnn_onnx_plain(graph, zero_point));
		zero_point = qnn_build_convert(graph, zero_point, QDEV_IO_TYPE_INT32, NULL);
		zero_point =
			qnn_build_reshape(graph, qnn_build_expand(graph, zero_point, &list), &list);
		quant->zero_point = qnn_constant_data(graph, zero_point);
	}
	return graph->status == 0;
}

static struct qnn_node *
dequantize(struct qnn_graph *graph, struct qnn_node *x, struct parameters parameters, int64_t axis,
	   enum qdev_io_type type)
{
	struct qnn_quant quant;

	if (x == NULL)
		return qnn_graph_fail(graph, -EINVAL, "a quantized input is missing");
	if (!make_quant(graph, parameters, x, axis, &quant))
		return NULL;
	quantize_input_port(graph, x, parameters);
	return qnn_build_convert(graph, qnn_build_relabel(graph, x, &quant), type, NULL);
}

/* The type is that of the zero point, if there is one. */
static struct qnn_node *
quantize(struct qnn_graph *graph, struct qnn_node *x, struct parameters parameters, int64_t axis,
	 enum qdev_io_type type)
{
	struct qnn_quant quant;

	if (!make_quant(graph, parameters, x, axis, &quant))
		return NULL;
	if (parameters.zero_point != NULL)
		type = parameters.zero_point->type;
	return qnn_build_convert(graph, x, type, &quant);
}

static enum qdev_io_type
output_type(const struct onnx_call *call, enum qdev_io_type fallback)
{
	int64_t data_type = qnn_onnx_int(call, "output_dtype", 0);

	return data_type != 0 ? qnn_onnx_type(call->graph, data_type) : fallback;
}

/* Whether a node's quantization can hold the scale. ONNX also allows a negative or computed one. */
static bool
is_ordinary_scale(const struct qnn_node *scale)
{
	bool is_ordinary = qnn_node_is_constant(scale);

	for (size_t i = 0; is_ordinary && i < qnn_node_elements(scale); i++)
		is_ordinary = !(qnn_constant_real(scale, i) < 0);
	return is_ordinary;
}

/* Leaves ones in place of the scale, and returns it in float32, lined up with the first input. */
static struct qnn_node *
take_scale(struct onnx_call *call)
{
	struct qnn_node *scale = call->inputs[1];
	struct qnn_graph *graph = call->graph;
	uint32_t rank = call->inputs[0]->shape.rank;

	refuse_blocks(call);
	call->inputs[1] = qnn_build_expand(graph, qnn_build_like(graph, scale, 1), &scale->shape);
	if (qnn_node_elements(scale) == 1)
		scale = qnn_build_reshape(graph, scale, &(struct qnn_shape){0});
	else if (rank > 0)
		scale = qnn_build_add_axes(graph, scale, 0,
					   rank - 1 - qnn_onnx_axis(call, 1, rank));
	return qnn_onnx_to_float(graph, scale);
}

static struct qnn_node *
read_dequantize(struct onnx_call *call)
{
	enum qdev_io_type type = output_type(call, call->inputs[1]->type);
	struct qnn_node *factor = is_ordinary_scale(call->inputs[1]) ? NULL : take_scale(call);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *y = dequantize(graph, call->inputs[0], read_parameters(call, 1),
					qnn_onnx_int(call, "axis", 1),
					factor != NULL ? QDEV_IO_TYPE_FLOAT32 : type);

	if (factor == NULL)
		return y;
	return qnn_build_convert(graph, ONNX_BINARY(graph, MUL, y, factor), type, NULL);
}

static struct qnn_node *
read_quantize(struct onnx_call *call)
{
	struct qnn_node *x = call->inputs[0];

	if (!onnx_is_float(x))
		x = qnn_onnx_to_float(call->graph, x);
	if (!is_ordinary_scale(call->inputs[1]))
		x = ONNX_BINARY(call->graph, DIV, qnn_onnx_to_float(call->graph, x),
				take_scale(call));
	return quantize(call->graph, x, read_parameters(call, 1), qnn_onnx_int(call, "axis", 1),
			output_type(call, QDEV_IO_TYPE_UINT8));
}

/* Dequantizes an input, whose scale and zero point are the next two inputs. */
static struct qnn_node *
real_operand(const struct onnx_call *call, uint32_t index, int64_t axis)
{
	return dequantize(call->graph, qnn_onnx_input(call, index),
			  read_parameters(call, index + 1), axis, QDEV_IO_TYPE_FLOAT32);
}

/* An int32 bias has the product of the scales of the input and the weights. */
static struct qnn_node *
real_bias(const struct onnx_call *call, uint32_t index, float factor)
{
	struct qnn_node *bias = qnn_onnx_input(call, index);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *scale;

	if (bias == NULL || graph->status != 0)
		return NULL;
	scale = ONNX_BINARY(graph, MUL, call->inputs[1], call->inputs[4]);
	scale = qnn_onnx_affine(graph, scale, factor, 0);
	return dequantize(graph, bias, (struct parameters){.scale = scale}, -1,
			  QDEV_IO_TYPE_FLOAT32);
}

/* Runs the float operator that the variant names, with this node's attributes. */
static struct qnn_node *
apply_float_form(const struct onnx_call *call, struct qnn_node **operands, uint32_t nb_operands)
{
	struct onnx_call inner = *call;

	if (qnn_onnx_int(call, "channels_last", 0) != 0)
		return qnn_graph_fail(call->graph, -ENOTSUP, "'channels_last' is not supported");
	if (call->graph->status != 0)
		return NULL;
	inner.inputs = operands;
	inner.nb_inputs = nb_operands;
	/* QLinearSoftmax says which Softmax it means. */
	inner.opset = qnn_onnx_int(call, "opset", call->opset);
	return qnn_onnx_apply(qnn_onnx_find_operator(float_forms[call->variant]), &inner);
}

static struct qnn_node *
quantize_result(const struct onnx_call *call, struct qnn_node *y, uint32_t scale_index)
{
	return quantize(call->graph, y, read_parameters(call, scale_index), -1,
			call->inputs[0]->type);
}

static struct qnn_node *
read_qlinear_unary(struct onnx_call *call)
{
	struct qnn_node *x = real_operand(call, 0, 1);

	return quantize_result(call, apply_float_form(call, &x, 1), 3);
}

/* A matrix product may have a scale for each row of a, and for each column of b. */
static struct qnn_node *
read_qlinear_binary(struct onnx_call *call)
{
	struct qnn_node *operands[2];

	operands[0] = real_operand(call, 0, -2);
	operands[1] = real_operand(call, 3, -1);
	return quantize_result(call, apply_float_form(call, operands, 2), 6);
}

static struct qnn_node *
read_qlinear_conv(struct onnx_call *call)
{
	struct qnn_node *operands[3];

	operands[0] = real_operand(call, 0, 1);
	operands[1] = real_operand(call, 3, 0);
	operands[2] = real_bias(call, 8, 1);
	return quantize_result(call, apply_float_form(call, operands, 3), 6);
}

/* Without a scale for the result, that stays float. */
static struct qnn_node *
read_qgemm(struct onnx_call *call)
{
	struct qnn_node *operands[3], *y;

	operands[0] = real_operand(call, 0, 0);
	operands[1] = real_operand(call, 3, qnn_onnx_int(call, "transB", 0) == 0);
	operands[2] = real_bias(call, 6, qnn_onnx_float(call, "alpha", 1));
	y = apply_float_form(call, operands, 3);
	return qnn_onnx_input(call, 7) != NULL ? quantize_result(call, y, 7) : y;
}

/* The result's scale and zero point come first. */
static struct qnn_node *
read_qlinear_concat(struct onnx_call *call)
{
	uint32_t count = call->nb_inputs / 3;
	struct qnn_node **parts = qnn_graph_alloc(call->graph, count, sizeof(struct qnn_node *));

	for (uint32_t i = 0; i < count && call->graph->status == 0; i++)
		parts[i] = real_operand(call, 2 + 3 * i, 1);
	return quantize_result(call, apply_float_form(call, parts, count), 0);
}

/* An input less its zero point, which may be computed, and may be a list along the given axis. */
static struct qnn_node *
centred_operand(const struct onnx_call *call, uint32_t index, uint32_t nb_axes_after)
{
	struct qnn_node *zero_point = qnn_onnx_input(call, index + 2);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x =
		qnn_build_convert(graph, call->inputs[index], QDEV_IO_TYPE_INT32, NULL);

	if (zero_point == NULL)
		return x;
	if (zero_point->shape.rank == 1 && zero_point->shape.dim[0] > 1)
		zero_point = qnn_build_add_axes(graph, zero_point, 0, nb_axes_after);
	return ONNX_BINARY(graph, SUB, x,
			   qnn_build_convert(graph, zero_point, QDEV_IO_TYPE_INT32, NULL));
}

/* The operator that the variant names, on int32. The passes find the bytes behind those. */
static struct qnn_node *
read_integer_product(struct onnx_call *call)
{
	uint32_t weight_rank = QNN_MAX(call->inputs[1]->shape.rank, 1);
	struct qnn_node *operands[2];

	operands[0] = centred_operand(call, 0, 1);
	operands[1] = centred_operand(call, 1, call->variant == AS_CONV ? weight_rank - 1 : 0);
	return apply_float_form(call, operands, 2);
}

/* The scale spreads the sample's range, which always includes 0, over a uint8. */
static struct qnn_node *
read_dynamic_quantize(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];
	uint32_t axes = onnx_axis_run(0, x->shape.rank);
	struct qnn_node *min, *max, *scale, *zero_point;

	min = qnn_build_drop_axes(graph, qnn_onnx_reduce(graph, QNN_REDUCE_MIN, x, axes), axes);
	max = qnn_build_drop_axes(graph, qnn_onnx_reduce(graph, QNN_REDUCE_MAX, x, axes), axes);
	min = qnn_onnx_clip(graph, min, -INFINITY, 0);
	max = qnn_onnx_clip(graph, max, 0, INFINITY);
	scale = ONNX_WITH(graph, DIV, ONNX_BINARY(graph, SUB, max, min), UINT8_MAX);
	/* A sample of zeros gets the scale 1. */
	scale = qnn_build_where(graph, ONNX_WITH(graph, EQUAL, scale, 0),
				qnn_build_like(graph, scale, 1), scale);
	zero_point = ONNX_BINARY(graph, DIV, ONNX_WITH(graph, MUL, min, -1), scale);
	zero_point = ONNX_UNARY(graph, ROUND, zero_point);
	qnn_onnx_set_output(call, 1, scale);
	qnn_onnx_set_output(call, 2,
			    qnn_build_convert(graph, zero_point, QDEV_IO_TYPE_UINT8, NULL));

	x = ONNX_UNARY(graph, ROUND, ONNX_BINARY(graph, DIV, x, scale));
	return qnn_build_convert(graph, ONNX_BINARY(graph, ADD, x, zero_point), QDEV_IO_TYPE_UINT8,
				 NULL);
}

const struct onnx_operator qnn_onnx_quant_operators[] = {
	{"QuantizeLinear", read_quantize, 2, 0, 0},
	{"DequantizeLinear", read_dequantize, 2, ONNX_SEES_QUANT, 0},
	{"DynamicQuantizeLinear", read_dynamic_quantize, 1, ONNX_PER_SAMPLE, 0},
	{"MatMulInteger", read_integer_product, 2, 0, AS_MATMUL},
	{"ConvInteger", read_integer_product, 2, 0, AS_CONV},
	{"QLinearMatMul", read_qlinear_binary, 7, 0, AS_MATMUL},
	{"QLinearConv", read_qlinear_conv, 7, 0, AS_CONV},
	{"com.microsoft.QuantizeLinear", read_quantize, 2, 0, 0},
	{"com.microsoft.DequantizeLinear", read_dequantize, 2, ONNX_SEES_QUANT, 0},
	{"com.microsoft.QGemm", read_qgemm, 5, 0, AS_GEMM},
	{"com.microsoft.QLinearAdd", read_qlinear_binary, 2, 0, AS_ADD},
	{"com.microsoft.QLinearMul", read_qlinear_binary, 2, 0, AS_MUL},
	{"com.microsoft.QLinearConcat", read_qlinear_concat, 4, 0, AS_CONCAT},
	{"com.microsoft.QLinearSigmoid", read_qlinear_unary, 2, 0, AS_SIGMOID},
	{"com.microsoft.QLinearLeakyRelu", read_qlinear_unary, 2, 0, AS_LEAKY_RELU},
	{"com.microsoft.QLinearSoftmax", read_qlinear_unary, 2, 0, AS_SOFTMAX},
	{"com.microsoft.QLinearAveragePool", read_qlinear_unary, 2, 0, AS_AVERAGE_POOL},
	{"com.microsoft.QLinearGlobalAveragePool", read_qlinear_unary, 2, 0,
	 AS_GLOBAL_AVERAGE_POOL},
	{0},
};
