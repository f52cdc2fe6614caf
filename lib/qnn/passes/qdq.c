/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Some formats, such as ONNX, write a quantized operator as a float one between conversions. This
 * pass moves each dequantization behind the nodes that only move data, and each quantization back
 * to the operator that it belongs to, which then becomes an integer node.
 */

#include "graph/check.h"
#include "passes/integer.h"
#include "passes/rewrite.h"

/* The format that a float tensor is wanted in, and how much further to look for it. */
struct target {
	const struct qnn_node *like;
	int depth;
};

/* An average over the whole image can requantize, as a REDUCE. */
static struct qnn_node *
global_average(struct qnn_graph *graph, const struct qnn_node *pool)
{
	const struct qnn_window *y = &pool->pool.y, *x = &pool->pool.x;
	const uint32_t *dim = pool->inputs[0]->shape.dim;
	struct qnn_shape pixels = {3, {dim[0], dim[1] * dim[2], dim[3]}};
	struct qnn_node *inputs[QNN_MAX_OPERANDS];
	struct qnn_node mean = qnn_draft(pool, inputs);

	if (qnn_is_max_pool(pool) || pool->range.is_set || y->size != dim[1] || x->size != dim[2] ||
	    (y->pad_before | y->pad_after | x->pad_before | x->pad_after) != 0)
		return NULL;
	inputs[0] = qnn_build_reshape(graph, inputs[0], &pixels);
	mean.op = QNN_OP_REDUCE;
	mean.reduce.kind = QNN_REDUCE_MEAN;
	mean.reduce.axis = 1;

	struct qnn_node *result = qnn_integer_form(graph, &mean);

	return result != NULL ? qnn_build_reshape(graph, result, &pool->shape) : NULL;
}

/* The float node x, computed from its operands' integers. A layer's bias may be float. */
static struct qnn_node *
fuse(struct qnn_graph *graph, const struct qnn_node *x, const struct qnn_node *like)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS];
	struct qnn_node draft = qnn_draft(x, inputs);

	for (uint32_t i = 0; i < QNN_MIN(x->nb_inputs, 2); i++) {
		inputs[i] = qnn_dequantized_from(inputs[i]);
		if (inputs[i] == NULL)
			return NULL;
	}
	draft.type = like->type;
	draft.quant = like->quant;

	struct qnn_node *fused = qnn_integer_form(graph, &draft);

	return fused == NULL && x->op == QNN_OP_POOL ? global_average(graph, &draft) : fused;
}

static struct qnn_node *
requantize(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_node *like)
{
	struct qnn_node convert = {.op = QNN_OP_CONVERT, QNN_INPUTS(x), .quant = like->quant};

	return qnn_scale_ratio(&convert) < QNN_MAX_SCALE_RATIO ? qnn_convert_like(graph, x, like) :
								 NULL;
}

static struct qnn_node *quantized(struct qnn_graph *graph, struct qnn_node *x, const void *context);

static struct qnn_node *
quantized_as_int8(struct qnn_graph *graph, struct qnn_node *x, const void *context)
{
	x = quantized(graph, x, context);
	return x != NULL ? qnn_to_int8(graph, x) : NULL;
}

/* The float tensor x in the target's format, or NULL if it does not come from integers. */
static struct qnn_node *
quantized(struct qnn_graph *graph, struct qnn_node *x, const void *context)
{
	const struct target *target = context;
	const struct target further = {target->like, target->depth - 1};

	if (qnn_node_is_constant(x))
		return qnn_convert_like(graph, x, target->like);
	if (qnn_dequantized_from(x) != NULL)
		return requantize(graph, x->inputs[0], target->like);
	if (!qnn_has_one_use(x) || x->nb_inputs == 0 || target->depth == 0)
		return NULL;

	/* Quantizing keeps order, so it may as well come before a maximum. */
	if (qnn_node_moves_data(x) || (qnn_is_max_pool(x) && !x->range.is_set &&
				       qnn_dequantized_from(x->inputs[0]) == NULL)) {
		struct qnn_node *moved = qnn_map_moved(graph, x, quantized_as_int8, &further);

		return moved != NULL ? qnn_convert_like(graph, moved, target->like) : NULL;
	}
	return fuse(graph, x, target->like);
}

/* The integers behind an operand, if it has the format of the first one. */
static struct qnn_node *
integers_behind(struct qnn_graph *graph, struct qnn_node *x, const void *context)
{
	struct qnn_node *source = qnn_dequantized_from(x);

	/* Any format holds the zero that padding usually is. */
	if (qnn_node_is_constant(x) && qnn_node_elements(x) == 1 && qnn_constant_real(x, 0) == 0)
		source = qnn_convert_like(graph, x, context);
	if (source == NULL || !qnn_node_same_format(source, context))
		return NULL;
	return qnn_to_int8(graph, source);
}

static struct qnn_node *
sink_dequantize(struct qnn_graph *graph, const struct qnn_node *node)
{
	const struct qnn_node *source = qnn_dequantized_from(node->inputs[0]);

	if (source == NULL || !qnn_is_8bit(source) || source->quant.scale[0] == 0)
		return NULL;

	struct qnn_node *moved = qnn_map_moved(graph, node, integers_behind, source);

	return moved != NULL ? qnn_convert_like(graph, moved, node) : NULL;
}

struct qnn_node *
qnn_rule_fuse_qdq(struct qnn_graph *graph, struct qnn_node *node)
{
	/* Where integer operators round in their own way, a float one is meant to run in float. */
	if (node->arithmetic.is_fixed_point)
		return NULL;
	if (node->op == QNN_OP_CONVERT && qnn_is_8bit(node) && qnn_is_float32(node->inputs[0]))
		return quantized(graph, node->inputs[0], &(struct target){node, QNN_MAX_LOOK_BACK});
	if (qnn_node_finds_index(node))
		return fuse(graph, node, node);
	if (qnn_is_float32(node) &&
	    (qnn_node_moves_data(node) || (qnn_is_max_pool(node) && !node->range.is_set)))
		return sink_dequantize(graph, node);
	return NULL;
}
