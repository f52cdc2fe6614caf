/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Products whose sums float32 would round: those of plain integers, and of float64. Integers that
 * are really bytes go to the int8 kernels, which then give their int32 sums as they are.
 */

#include "graph/compose.h"
#include "graph/value.h"
#include "passes/channels.h"
#include "passes/integer.h"
#include "passes/rewrite.h"

/* An int32 operand that is bytes less a zero point. */
struct centred {
	struct qnn_node *bytes; /* As int8 with scale 1, and any zero point that is constant. */
	struct qnn_node *zero_point; /* NULL, or the computed one, as int32. */
};

static bool
is_byte(const struct qnn_node *x)
{
	return qnn_node_is_integer(x) && qdev_io_type_size(x->type) == 1;
}

static struct qnn_node *
as_int8(struct qnn_graph *graph, struct qnn_node *bytes, int32_t zero_point)
{
	const struct qnn_quant quant = {1, 0, &(const float){1}, &zero_point};

	return qnn_to_int8(graph, qnn_build_relabel(graph, bytes, &quant));
}

/* A zero point has one value, or one for each row. Only one value can follow a change of shape. */
static bool
find_centred(struct qnn_graph *graph, struct qnn_node *x, int depth, struct centred *centred)
{
	struct qnn_node *zero_point = NULL;

	if ((x->op == QNN_OP_TRANSPOSE || qnn_is_plain_reshape(x)) && depth < QNN_MAX_LOOK_BACK) {
		struct qnn_node move = *x;

		if (!find_centred(graph, x->inputs[0], depth + 1, centred))
			return false;
		move.type = QDEV_IO_TYPE_UNKNOWN;
		centred->bytes = qnn_with_input(graph, &move, centred->bytes);
		return true;
	}
	if (x->op == QNN_OP_BINARY && x->binary == QNN_BINARY_SUB &&
	    qnn_shape_equal(&x->shape, &x->inputs[0]->shape)) {
		zero_point = x->inputs[1];
		x = x->inputs[0];
	}
	if (x->op == QNN_OP_CONVERT && x->type == QDEV_IO_TYPE_INT32)
		x = x->inputs[0];
	if (!is_byte(x))
		return false;

	const bool is_scalar = zero_point != NULL && qnn_node_elements(zero_point) == 1;
	const int64_t value = is_scalar && qnn_node_is_constant(zero_point) ?
				      qnn_constant_integer(zero_point, 0) :
				      0;
	const bool is_known =
		zero_point == NULL || (is_scalar && qnn_node_is_constant(zero_point) &&
				       qnn_type_wrap(x->type, value) == value);

	if (zero_point != NULL && !is_scalar &&
	    (depth > 0 || zero_point->shape.dim[zero_point->shape.rank - 1] > 1))
		return false;
	centred->bytes = as_int8(graph, x, is_known ? (int32_t)value : 0);
	centred->zero_point =
		is_known  ? NULL :
		is_scalar ? qnn_build_reshape(graph, zero_point, &(struct qnn_shape){0}) :
			    zero_point;
	return true;
}

/* Int8 weights with scale 1 and a zero point for each channel, or NULL if they span too much. */
static struct qnn_node *
narrow_weights(struct qnn_graph *graph, const struct qnn_node *weights)
{
	const uint32_t nb_channels = weights->shape.dim[0];
	const size_t depth = qnn_node_elements(weights) / nb_channels;
	int8_t *bytes = qnn_graph_alloc(graph, nb_channels, depth);
	float *scales = qnn_graph_alloc(graph, nb_channels, sizeof(*scales));
	int32_t *zero_points = qnn_graph_alloc(graph, nb_channels, sizeof(*zero_points));

	for (size_t channel = 0; graph->status == 0 && channel < nb_channels; channel++) {
		int64_t min = 0, max = 0;

		for (size_t i = channel * depth; i < (channel + 1) * depth; i++) {
			min = QNN_MIN(min, qnn_constant_integer(weights, i));
			max = QNN_MAX(max, qnn_constant_integer(weights, i));
		}
		if (max > UINT8_MAX + min)
			return NULL;
		scales[channel] = 1;
		zero_points[channel] =
			(int32_t)(QNN_MIN(INT8_MAX - max, 0) + QNN_MAX(INT8_MIN - min, 0));
		for (size_t i = channel * depth; i < (channel + 1) * depth; i++)
			bytes[i] =
				(int8_t)(qnn_constant_integer(weights, i) + zero_points[channel]);
	}
	return qnn_graph_add(graph,
			     &(struct qnn_node){.op = QNN_OP_CONSTANT,
						.type = QDEV_IO_TYPE_INT8,
						.quant = {nb_channels, 0, scales, zero_points},
						.shape = weights->shape,
						.data = bytes});
}

/* The constant that the layer gives, without its bias, for an input of ones. */
static struct qnn_node *
response_to_ones(struct qnn_graph *graph, const struct qnn_node *layer)
{
	const uint32_t last = layer->inputs[1]->shape.rank - 1;
	struct qnn_node *sums =
		qnn_build_reduce(graph, QNN_REDUCE_SUM, layer->inputs[1],
				 qnn_pads_input(layer) ? 1U << last : (2U << last) - 2,
				 qnn_pads_input(layer), QDEV_IO_TYPE_UNKNOWN, NULL);

	if (!qnn_pads_input(layer))
		return sums;

	const uint32_t *dim = layer->inputs[0]->shape.dim;
	const struct qnn_shape image = {4, {1, dim[1], dim[2], 1}};
	int32_t *ones = qnn_graph_alloc(graph, (size_t)dim[1] * dim[2], sizeof(*ones));

	for (size_t i = 0; ones != NULL && i < (size_t)dim[1] * dim[2]; i++)
		ones[i] = 1;
	return qnn_graph_add(
		graph, &(struct qnn_node){.op = QNN_OP_CONV,
					  QNN_INPUTS(qnn_build_constant(graph, QDEV_IO_TYPE_INT32,
									&image, ones),
						     sums),
					  .conv = {layer->conv.y, layer->conv.x, .groups = 1}});
}

/* A zero point that is computed, as in dynamic quantization, is taken from the sums afterwards. */
static struct qnn_node *
layer_of_bytes(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS], *sums;
	struct qnn_node draft = qnn_draft(node, inputs);
	struct centred x;

	if (!qnn_node_is_integer(inputs[1]) ||
	    qdev_io_type_size(inputs[1]->type) > sizeof(int32_t) ||
	    (node->nb_inputs > 2 && !qnn_node_same_format(inputs[2], node)) ||
	    !find_centred(graph, inputs[0], 0, &x) ||
	    (x.zero_point != NULL && (!qnn_node_same_format(inputs[1], node) ||
				      (node->op == QNN_OP_CONV && x.zero_point->shape.rank > 0))))
		return NULL;
	inputs[0] = x.bytes;
	inputs[1] = narrow_weights(graph, inputs[1]);
	if (inputs[1] == NULL)
		return NULL;
	sums = qnn_graph_add(graph, &draft);
	if (x.zero_point == NULL)
		return sums;
	return qnn_build_binary(graph, QNN_BINARY_SUB, sums,
				qnn_build_binary(graph, QNN_BINARY_MUL, x.zero_point,
						 response_to_ones(graph, node)));
}

static struct qnn_node *
matmul_of_bytes(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS];
	const struct qnn_node draft = qnn_draft(node, inputs);

	for (uint32_t i = 0; i < 2; i++) {
		struct centred x;

		if (!find_centred(graph, inputs[i], 0, &x) || x.zero_point != NULL)
			return NULL;
		inputs[i] = x.bytes;
	}
	return qnn_graph_add(graph, &draft);
}

/* Signed and unsigned integers that wrap have the same bits. */
static struct qnn_node *
wide_matmul(struct qnn_graph *graph, const struct qnn_node *node)
{
	const enum qdev_io_type type = !qnn_node_is_integer(node)	 ? QDEV_IO_TYPE_FLOAT64 :
				       qdev_io_type_size(node->type) > 4 ? QDEV_IO_TYPE_INT64 :
									   QDEV_IO_TYPE_INT32;
	struct qnn_node *a = qnn_build_convert(graph, node->inputs[0], type, NULL);
	struct qnn_node *b = qnn_build_convert(graph, node->inputs[1], type, NULL), *y;

	if (node->op == QNN_OP_DENSE) {
		const uint32_t depth = node->inputs[1]->shape.dim[1];

		a = qnn_build_reshape_dims(graph, a, (const int64_t[]){-1, depth}, 2);
		b = qnn_build_swap_last_axes(graph, b);
	}
	y = qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_MATMUL, QNN_INPUTS(a, b)});
	y = qnn_build_reshape(graph, y, &node->shape);
	if (node->nb_inputs > 2)
		y = qnn_build_binary(graph, QNN_BINARY_ADD, y,
				     qnn_build_convert(graph, node->inputs[2], type, NULL));
	return qnn_convert_like(graph, y, node);
}

struct qnn_node *
qnn_exact_product_form(struct qnn_graph *graph, const struct qnn_node *node)
{
	const bool is_integer = qnn_node_is_integer(node);
	struct qnn_node *result = NULL;

	if ((!qnn_is_layer(node) && node->op != QNN_OP_MATMUL) || node->range.is_set)
		return NULL;
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		if (is_integer ? !qnn_node_is_integer(node->inputs[i]) :
				 node->inputs[i]->type != QDEV_IO_TYPE_FLOAT64)
			return NULL;
	if (is_integer && node->type == QDEV_IO_TYPE_INT32)
		result = qnn_is_layer(node) ? layer_of_bytes(graph, node) :
					      matmul_of_bytes(graph, node);
	return result != NULL || node->op == QNN_OP_CONV ? result : wide_matmul(graph, node);
}
