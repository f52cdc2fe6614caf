/* SPDX-License-Identifier: BSD-3-Clause */

/* Which quantized nodes have an int8 kernel, and the form in which that kernel takes them. */

#include "passes/integer.h"

#include <math.h>

#include "graph/check.h"
#include "passes/rewrite.h"

#define SIGN_SHIFT 128

/* The share of an output step by which rounding a float bias to int32 may move a result. */
#define MAX_BIAS_ERROR (1.0 / 32)

bool
qnn_is_sign_shift(const struct qnn_node *node)
{
	if (node->op != QNN_OP_CONVERT)
		return false;

	const struct qnn_node *x = node->inputs[0];
	int32_t shift = node->type == QDEV_IO_TYPE_UINT8 ? SIGN_SHIFT : -SIGN_SHIFT;

	return qnn_is_8bit(node) && qnn_is_8bit(x) && node->type != x->type &&
	       node->quant.scale[0] == x->quant.scale[0] &&
	       node->quant.zero_point[0] == x->quant.zero_point[0] + shift;
}

static void
make_signed(struct qnn_graph *graph, struct qnn_node *draft)
{
	if (draft->type != QDEV_IO_TYPE_UINT8 || !qnn_node_is_quantized(draft))
		return;

	int32_t *zero_point = qnn_graph_alloc(graph, draft->quant.count, sizeof(*zero_point));

	for (uint32_t i = 0; zero_point != NULL && i < draft->quant.count; i++)
		zero_point[i] = draft->quant.zero_point[i] - SIGN_SHIFT;
	draft->type = QDEV_IO_TYPE_INT8;
	draft->quant.zero_point = zero_point;
}

static struct qnn_node *
shift_sign(struct qnn_graph *graph, struct qnn_node *x)
{
	struct qnn_node shifted = *x;

	make_signed(graph, &shifted);
	if (!qnn_node_is_constant(x))
		return qnn_convert_like(graph, x, &shifted);

	size_t count = qnn_node_elements(x);
	const uint8_t *from = x->data;
	int8_t *to = qnn_graph_alloc(graph, count, sizeof(*to));

	for (size_t i = 0; to != NULL && i < count; i++)
		to[i] = (int8_t)(from[i] - SIGN_SHIFT);
	shifted.data = to;
	return qnn_graph_add(graph, &shifted);
}

struct qnn_node *
qnn_to_int8(struct qnn_graph *graph, struct qnn_node *x)
{
	if (graph->status != 0 || x->type == QDEV_IO_TYPE_INT8)
		return x;
	if (x->marks.as_int8 == NULL)
		x->marks.as_int8 = qnn_is_sign_shift(x) ? x->inputs[0] : shift_sign(graph, x);
	return x->marks.as_int8;
}

static bool
has_8bit_weights(const struct qnn_node *layer)
{
	const struct qnn_node *weights = layer->inputs[1];

	return qnn_is_8bit(weights) || (weights->quant.count > 1 && weights->quant.axis == 0 &&
					qdev_io_type_size(weights->type) == 1);
}

/* The fixed-point softmax gives probabilities in steps of 1/256, from the lowest value up. */
static bool
fills_8_bits(const struct qnn_node *node)
{
	return !node->softmax.is_log && node->softmax.beta > 0 && node->quant.scale[0] == 0x1p-8f &&
	       node->quant.zero_point[0] == (node->type == QDEV_IO_TYPE_INT8 ? INT8_MIN : 0);
}

static bool
has_kernel(const struct qnn_node *node)
{
	if (!qnn_is_8bit(node->inputs[0]) || !(qnn_is_8bit(node) || qnn_node_finds_index(node)) ||
	    qnn_scale_ratio(node) >= QNN_MAX_SCALE_RATIO)
		return false;

	switch (node->op) {
	case QNN_OP_DENSE:
	case QNN_OP_CONV:
		return has_8bit_weights(node);
	case QNN_OP_BINARY:
		return qnn_is_8bit(node->inputs[1]) && node->binary != QNN_BINARY_DIV &&
		       node->binary < QNN_BINARY_POWER;
	case QNN_OP_MATMUL:
		return node->arithmetic.fixed != NULL && qnn_is_8bit(node->inputs[1]);
	case QNN_OP_POOL:
		return qnn_is_max_pool(node) || qnn_node_same_format(node, node->inputs[0]);
	case QNN_OP_SOFTMAX:
		return node->arithmetic.fixed != NULL && fills_8_bits(node);
	case QNN_OP_REDUCE:
		return node->reduce.kind != QNN_REDUCE_PRODUCT &&
		       node->reduce.kind != QNN_REDUCE_L2;
	case QNN_OP_UNARY:
		return true;
	default:
		return false;
	}
}

/* In units of the raw sum. NULL if an int32 cannot hold it closely enough. */
static struct qnn_node *
integer_bias(struct qnn_graph *graph, const struct qnn_node *layer)
{
	const struct qnn_quant *weights = &layer->inputs[1]->quant;
	struct qnn_node *bias = layer->inputs[2];

	if (layer->arithmetic.is_fixed_point && bias->type == QDEV_IO_TYPE_INT32)
		return bias;

	const struct qnn_node *exact = bias->quantized != NULL ? bias->quantized : bias;
	int32_t *data = qnn_graph_alloc(graph, bias->shape.dim[0], sizeof(*data));

	for (uint32_t n = 0; data != NULL && n < bias->shape.dim[0]; n++) {
		float unit = layer->inputs[0]->quant.scale[0] * weights->scale[n % weights->count];
		double real = qnn_constant_real(exact, n);
		double steps = real == 0 ? 0 : nearbyint(real / unit);

		if (!(fabs(steps) <= INT32_MAX &&
		      fabs(steps * unit - real) <= MAX_BIAS_ERROR * layer->quant.scale[0]))
			return NULL;
		data[n] = (int32_t)steps;
	}
	return qnn_build_constant(graph, QDEV_IO_TYPE_INT32, &bias->shape, data);
}

/* Choosing an element commutes with requantizing, so that can follow. */
static bool
only_selects(const struct qnn_node *node)
{
	return qnn_is_max_pool(node) ||
	       (node->op == QNN_OP_REDUCE &&
		(node->reduce.kind == QNN_REDUCE_MAX || node->reduce.kind == QNN_REDUCE_MIN));
}

struct qnn_node *
qnn_integer_form(struct qnn_graph *graph, const struct qnn_node *draft)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS];

	if (graph->status != 0 || !has_kernel(draft))
		return NULL;

	struct qnn_node node = qnn_draft(draft, inputs);
	bool requantizes_after = only_selects(draft) && !qnn_node_same_format(draft, inputs[0]);

	if (requantizes_after && draft->range.is_set)
		return NULL;
	if (node.nb_inputs > 2) {
		inputs[2] = integer_bias(graph, draft);
		if (inputs[2] == NULL)
			return NULL;
	}
	for (uint32_t i = 0; i < QNN_MIN(node.nb_inputs, 2); i++)
		inputs[i] = qnn_to_int8(graph, inputs[i]);
	if (requantizes_after) {
		node.type = QDEV_IO_TYPE_UNKNOWN;
		return qnn_convert_like(graph, qnn_graph_add(graph, &node), draft);
	}
	make_signed(graph, &node);
	return qnn_convert_back(graph, qnn_graph_add(graph, &node), draft);
}
