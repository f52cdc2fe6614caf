/* SPDX-License-Identifier: BSD-3-Clause */

/* Brings every node to the types that there are kernels for, which passes.h lists. */

#include <math.h>

#include "graph/check.h"
#include "graph/value.h"
#include "passes/integer.h"
#include "passes/legalize.h"
#include "passes/rewrite.h"

/* Up to here float32 holds every integer. */
#define MAX_EXACT_INTEGER 0x1p24

static struct qnn_node *
cast(struct qnn_graph *graph, struct qnn_node *x, enum qdev_io_type type)
{
	return qnn_build_convert(graph, x, type, NULL);
}

static struct qnn_node *
working_form(struct qnn_node *x)
{
	return x->marks.is_implicit ? x->inputs[0] : x;
}

/* One value for each index of a node's quantized axis, as float32 that broadcasts to the node. */
static struct qnn_node *
per_axis(struct qnn_graph *graph, const struct qnn_node *node, enum qdev_io_type type,
	 const void *values)
{
	struct qnn_shape shape = {.rank = node->shape.rank - node->quant.axis};

	for (uint32_t axis = 0; axis < shape.rank; axis++)
		shape.dim[axis] = axis == 0 ? node->quant.count : 1;
	return cast(graph, qnn_build_constant(graph, type, &shape, values), QDEV_IO_TYPE_FLOAT32);
}

static struct qnn_node *
to_float(struct qnn_graph *graph, struct qnn_node *x)
{
	if (x->quant.count <= 1 || qnn_node_is_constant(x))
		return cast(graph, working_form(x), QDEV_IO_TYPE_FLOAT32);

	struct qnn_node *y = cast(graph, qnn_build_relabel(graph, x, NULL), QDEV_IO_TYPE_FLOAT32);

	y = qnn_build_binary(graph, QNN_BINARY_SUB, y,
			     per_axis(graph, x, QDEV_IO_TYPE_INT32, x->quant.zero_point));
	return qnn_build_binary(graph, QNN_BINARY_MUL, y,
				per_axis(graph, x, QDEV_IO_TYPE_FLOAT32, x->quant.scale));
}

static struct qnn_node *
quantize_per_axis(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_node *like)
{
	const struct qnn_quant unit = {.count = 1, .scale = &(const float){1}};

	x = qnn_build_binary(graph, QNN_BINARY_DIV, x,
			     per_axis(graph, like, QDEV_IO_TYPE_FLOAT32, like->quant.scale));
	/* Rounding comes before the zero point is added, and saturation after. */
	x = cast(graph, qnn_build_convert(graph, x, QDEV_IO_TYPE_INT32, &unit),
		 QDEV_IO_TYPE_FLOAT32);
	x = qnn_build_binary(graph, QNN_BINARY_ADD, x,
			     per_axis(graph, like, QDEV_IO_TYPE_INT32, like->quant.zero_point));
	return qnn_build_relabel(graph, qnn_build_convert(graph, x, like->type, &unit),
				 &like->quant);
}

static struct qnn_node *
from_float(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_node *like)
{
	if (like->quant.count > 1)
		return quantize_per_axis(graph, x, like);
	if (qnn_type_is_integer(like->type) || like->type == QDEV_IO_TYPE_FLOAT64)
		return qnn_convert_like(graph, x, like);
	return qnn_convert_back(graph, x, like);
}

static bool
is_all(const struct qnn_node *node, enum qdev_io_type type)
{
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		if (node->inputs[i]->type != type)
			return false;
	return node->type == type || qnn_node_has_own_type(node);
}

/* A bound on the sum of products of plain integers that one element of the result takes. */
static double
largest_integer_result(const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	double bound = 1;

	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		if (!qnn_type_is_integer(node->inputs[i]->type))
			return 0;

		struct qnn_limits limits = qnn_type_limits(node->inputs[i]->type);

		bound *= limits.max - limits.min;
	}
	if (qnn_is_layer(node))
		return bound * (double)qnn_node_elements(node->inputs[1]) /
		       node->inputs[1]->shape.dim[0];
	return node->op == QNN_OP_MATMUL ? bound * x->shape.dim[x->shape.rank - 1] : bound;
}

static struct qnn_node *
through_float(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS];
	struct qnn_node draft = qnn_draft(node, inputs);

	if (!QNN_SUPPORTED(graph,
			   !qnn_node_is_integer(node) || qnn_node_has_own_type(node) ||
				   largest_integer_result(node) <= MAX_EXACT_INTEGER,
			   "no kernel computes this operator exactly from %s to %s",
			   qdev_io_type_name(inputs[0]->type), qdev_io_type_name(node->type)))
		return NULL;
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		inputs[i] = to_float(graph, inputs[i]);
	if (qnn_node_has_own_type(node))
		return qnn_graph_add(graph, &draft);
	draft.type = QDEV_IO_TYPE_UNKNOWN;
	draft.arithmetic.fixed = NULL;
	return from_float(graph, qnn_graph_add(graph, &draft), node);
}

/* Whether float32 would lose digits of an operand or of the result. */
static bool
needs_float64(const struct qnn_node *node)
{
	bool needs = node->type == QDEV_IO_TYPE_FLOAT64;

	for (uint32_t i = 0; i < node->nb_inputs; i++)
		needs |= node->inputs[i]->type == QDEV_IO_TYPE_FLOAT64 ||
			 (qnn_node_is_integer(node->inputs[i]) && qnn_node_is_integer(node));
	return needs && qnn_has_float64_form(node);
}

static struct qnn_node *
through_float64(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS];
	struct qnn_node draft = qnn_draft(node, inputs);

	for (uint32_t i = 0; i < node->nb_inputs; i++)
		inputs[i] = cast(
			graph, inputs[i]->quant.count > 1 ? to_float(graph, inputs[i]) : inputs[i],
			QDEV_IO_TYPE_FLOAT64);
	if (qnn_node_has_own_type(node))
		return qnn_graph_add(graph, &draft);
	draft.type = QDEV_IO_TYPE_UNKNOWN;
	draft.arithmetic.fixed = NULL;
	return from_float(graph, qnn_float64_form(graph, &draft), node);
}

/* Under one quantization, the stored integers compare as their real values do. */
static struct qnn_node *
compare_stored(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *stored[2];

	for (uint32_t i = 0; i < QNN_DIM(stored); i++) {
		stored[i] = qnn_build_relabel(graph, node->inputs[i], NULL);
		if (qdev_io_type_size(node->inputs[i]->type) > 1)
			stored[i] = qnn_to_wide_integer(graph, stored[i]);
	}
	return qnn_build_binary(graph, node->binary, stored[0], stored[1]);
}

static struct qnn_node *
legalize_arithmetic(struct qnn_graph *graph, struct qnn_node *node)
{
	if (is_all(node, QDEV_IO_TYPE_FLOAT32))
		return node;
	if (qnn_is_plain_arithmetic(node))
		return qnn_plain_integer_form(graph, node);
	if (needs_float64(node))
		return through_float64(graph, node);
	if (qnn_node_is_comparison(node) && node->inputs[0]->quant.count == 1 &&
	    qnn_node_same_format(node->inputs[0], node->inputs[1]))
		return compare_stored(graph, node);

	struct qnn_node *form = qnn_exact_product_form(graph, node);

	if (form == NULL)
		form = qnn_integer_form(graph, node);
	return form != NULL || graph->status != 0 ? form : through_float(graph, node);
}

/* A product with one constant matrix on the right is a layer, whose weights can be packed. */
static struct qnn_node *
matmul_as_dense(struct qnn_graph *graph, struct qnn_node *node)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS];
	struct qnn_node draft = qnn_draft(node, inputs);
	const struct qnn_shape *b = &inputs[1]->shape;
	struct qnn_shape matrix = {2, {b->dim[b->rank - 2], b->dim[b->rank - 1]}};

	if (!qnn_node_is_constant(inputs[1]) || qnn_shape_span(b, 0, b->rank - 2) != 1)
		return node;
	draft.op = QNN_OP_DENSE;
	inputs[1] = qnn_build_transpose(graph, qnn_build_reshape(graph, inputs[1], &matrix),
					(const uint32_t[]){1, 0});
	return qnn_graph_add(graph, &draft);
}

static struct qnn_node *
legalize_convert(struct qnn_graph *graph, struct qnn_node *node)
{
	struct qnn_node *x = node->inputs[0];

	if (node->quant.count > 1)
		return quantize_per_axis(graph, to_float(graph, x), node);
	x = x->quant.count > 1 ? to_float(graph, x) : working_form(x);
	if (x == node->inputs[0] && !qnn_node_same_format(node, x))
		return node;
	return qnn_convert_like(graph, x, node);
}

static struct qnn_node *
to_working_type(struct qnn_graph *graph, struct qnn_node *x, const void *context)
{
	(void)context;
	return qnn_node_is_quantized(x) ? qnn_to_int8(graph, x) : to_float(graph, x);
}

/* Data that comes from arithmetic stays in its working type, for the arithmetic that follows. */
static struct qnn_node *
legalize_move(struct qnn_graph *graph, struct qnn_node *node)
{
	bool follows_arithmetic = false;

	if (node->op == QNN_OP_RESHAPE && !qnn_is_plain_reshape(node))
		return node;
	if (node->quant.count > 1) {
		struct qnn_node *bytes = qnn_build_relabel(graph, node->inputs[0], NULL);

		return qnn_build_relabel(graph, qnn_build_transpose(graph, bytes, node->perm),
					 &node->quant);
	}
	if (qnn_operand_is_index(node, 1)) {
		struct qnn_node *inputs[QNN_MAX_OPERANDS];
		struct qnn_node draft = qnn_draft(node, inputs);

		inputs[1] = qnn_to_wide_integer(graph, inputs[1]);
		if (inputs[1] != node->inputs[1])
			node = qnn_graph_add(graph, &draft);
	}
	for (uint32_t i = 0; node != NULL && i < node->nb_inputs; i++)
		follows_arithmetic |= node->inputs[i]->marks.is_implicit;
	if (!follows_arithmetic)
		return node;
	return qnn_convert_back(graph, qnn_map_moved(graph, node, to_working_type, NULL), node);
}

struct qnn_node *
qnn_rule_legalize(struct qnn_graph *graph, struct qnn_node *node)
{
	if (qnn_node_shapes_loop(node) || node->op == QNN_OP_SELECT)
		return NULL;
	if (node->op == QNN_OP_CONVERT)
		return legalize_convert(graph, node);
	if (qnn_node_moves_data(node))
		return legalize_move(graph, node);
	if (node->op == QNN_OP_MATMUL)
		node = matmul_as_dense(graph, node);
	return node != NULL ? legalize_arithmetic(graph, node) : NULL;
}
