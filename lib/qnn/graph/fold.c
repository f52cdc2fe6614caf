/* SPDX-License-Identifier: BSD-3-Clause */

/* Computes at load the nodes whose operands are all constant. */

#include "graph/fold.h"

#include <errno.h>

#include "graph/build.h"
#include "graph/check.h"
#include "graph/constant.h"
#include "graph/eval.h"
#include "graph/move.h"

/* Temporary room for values, charged like any other memory. */
static union qnn_value *
alloc_values(struct qnn_graph *graph, struct qnn_arena *arena, size_t count)
{
	if (!qnn_graph_spend(graph, count * sizeof(union qnn_value)))
		return NULL;

	union qnn_value *values = qnn_arena_alloc(arena, count * sizeof(*values));

	return values != NULL ? values : qnn_graph_fail(graph, -ENOMEM, "out of memory");
}

static const void *
widen(struct qnn_graph *graph, struct qnn_arena *arena, const struct qnn_node *constant)
{
	union qnn_value *values = alloc_values(graph, arena, qnn_node_elements(constant));

	if (values != NULL)
		qnn_values_of_constant(constant, 0, qnn_node_elements(constant), values);
	return values;
}

static void *
compute(struct qnn_graph *graph, const struct qnn_node *node, uint64_t work)
{
	size_t count = qnn_node_elements(node), size = qdev_io_type_size(node->type);
	bool moves = qnn_node_moves_data(node);
	struct qnn_arena arena = {0};

	qnn_graph_spend(graph, work);

	void *data = qnn_graph_alloc(graph, count, size);
	const void **inputs = qnn_graph_alloc(graph, node->nb_inputs, sizeof(*inputs));

	if (inputs == NULL || count == 0)
		return data;
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		inputs[i] = moves && !qnn_operand_is_index(node, i) ?
				    qnn_constant_data(graph, node->inputs[i]) :
				    widen(graph, &arena, node->inputs[i]);

	union qnn_value *values = moves ? NULL : alloc_values(graph, &arena, count);

	/* Neither can fail, since constant indices have been checked. */
	if (graph->status == 0 && moves) {
		qnn_move(node, inputs, size, data);
	} else if (graph->status == 0) {
		qnn_eval(node, inputs, values);
		qnn_values_store(node, values, 0, count, data);
	}
	qnn_arena_free(&arena);
	return data;
}

/* The quantized constant that the node's result is the float32 form of, if there is one. */
static struct qnn_node *
quantized_source(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *x = node->inputs[0], *source = x->quantized;

	if (node->type != QDEV_IO_TYPE_FLOAT32)
		return NULL;
	if (node->op == QNN_OP_CONVERT)
		return qnn_node_is_quantized(x) ? x : source;
	if (source == NULL)
		return NULL;
	if (node->op == QNN_OP_TRANSPOSE)
		return qnn_build_transpose(graph, source, node->perm);
	if (node->op == QNN_OP_RESHAPE &&
	    (source->quant.count == 1 ||
	     qnn_shape_follow_axis(&source->shape, source->quant.axis, &node->shape) >= 0))
		return qnn_build_reshape(graph, source, &node->shape);
	return NULL;
}

/* Whether the result has its operand's bytes. */
static bool
keeps_order(const struct qnn_node *node)
{
	return node->op == QNN_OP_RESHAPE ||
	       (node->op == QNN_OP_TRANSPOSE && qnn_transpose_keeps_order(node));
}

void
qnn_fold(struct qnn_graph *graph, struct qnn_node *node, uint64_t work)
{
	struct qnn_node *quantized = quantized_source(graph, node);
	const void *data;

	if (quantized != NULL)
		data = NULL;
	else if (keeps_order(node))
		data = qnn_constant_data(graph, node->inputs[0]);
	else if (node->op == QNN_OP_CONVERT)
		data = qnn_constant_convert(graph, node->inputs[0], node);
	else
		data = compute(graph, node, work);

	node->op = QNN_OP_CONSTANT;
	node->nb_inputs = 0;
	node->range.is_set = false;
	node->data = data;
	node->quantized = quantized;
}
