/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A one-hot encoding times a matrix picks one row of the matrix, so it becomes a lookup. What is
 * then done to each element of a row is done to the table once, at load.
 */

#include "graph/one_hot.h"

#include "graph/compose.h"
#include "graph/compose_math.h"
#include "passes/rewrite.h"

#define BINARY(kind, a, b) qnn_build_binary(graph, QNN_BINARY_##kind, a, b)
#define WITH(kind, x, value) qnn_build_with_scalar(graph, QNN_BINARY_##kind, x, value)

/* Folding a node into a larger table would take more than a moment. */
#define MAX_FOLDED_ELEMENTS ((size_t)1 << 18)

/* The layer's result for each class, between two rows for an index that is no class. */
static struct qnn_node *
table_of(struct qnn_graph *graph, const struct qnn_node *layer, const struct qnn_one_hot_form *form)
{
	const double on = form->on != NULL ? qnn_constant_real(form->on, 0) : 1;
	const double off = form->off != NULL ? qnn_constant_real(form->off, 0) : 0;
	struct qnn_node *rows = qnn_build_swap_last_axes(graph, layer->inputs[1]);
	struct qnn_node *all =
		qnn_build_reduce(graph, QNN_REDUCE_SUM, rows, 1, false, QDEV_IO_TYPE_UNKNOWN, NULL);
	struct qnn_node pad = {.op = QNN_OP_PAD,
			       QNN_INPUTS(WITH(MUL, rows, on - off), qnn_build_scalar(graph, 0)),
			       .pad = {.before = {1}, .after = {1}}};
	struct qnn_node *table = BINARY(ADD, qnn_graph_add(graph, &pad), WITH(MUL, all, off));

	return layer->nb_inputs > 2 ? BINARY(ADD, table, layer->inputs[2]) : table;
}

static struct qnn_node *
layer_as_lookup(struct qnn_graph *graph, const struct qnn_node *layer)
{
	const struct qnn_node *x = layer->inputs[0];
	struct qnn_shape rows = x->shape;
	struct qnn_one_hot_form form;

	if (layer->range.is_set || !qnn_one_hot_find(qnn_skip_reshapes(x), &form) ||
	    form.depth != rows.dim[--rows.rank])
		return NULL;

	const double before = (double)form.first_class - 1;
	struct qnn_node *index = qnn_build_reshape(graph, form.indices, &rows);

	index = WITH(MIN, WITH(MAX, index, before), before + form.depth + 1);
	return qnn_build_gather(graph, table_of(graph, layer, &form), WITH(SUB, index, before), 0);
}

static bool
is_lookup(const struct qnn_node *x)
{
	return x->op == QNN_OP_GATHER && x->axis == 0 && qnn_has_one_use(x) &&
	       qnn_node_is_constant(x->inputs[0]) && x->inputs[0]->shape.rank == 2 &&
	       qnn_node_elements(x->inputs[0]) <= MAX_FOLDED_ELEMENTS;
}

static struct qnn_node *
fold_into_table(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS];
	struct qnn_node draft = qnn_draft(node, inputs);
	const struct qnn_node *lookup = NULL;

	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		const struct qnn_node *x = inputs[i];

		if (lookup == NULL && is_lookup(x) && qnn_shape_equal(&x->shape, &node->shape))
			lookup = x;
		else if (!qnn_node_is_constant(x) ||
			 qnn_node_elements(x) !=
				 (x->shape.rank > 0 ? x->shape.dim[x->shape.rank - 1] : 1))
			return NULL;
	}
	if (lookup == NULL)
		return NULL;
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		inputs[i] = inputs[i] == lookup ? lookup->inputs[0] :
						  qnn_build_flatten(graph, inputs[i]);

	struct qnn_node *table = qnn_graph_add(graph, &draft);

	/* The lookup keeps its own rule for negative indices. */
	graph->arithmetic = lookup->arithmetic;
	return qnn_build_gather(graph, table, lookup->inputs[1], 0);
}

struct qnn_node *
qnn_rule_look_up_one_hot(struct qnn_graph *graph, struct qnn_node *node)
{
	if (!qnn_is_float32(node))
		return NULL;
	if (node->op == QNN_OP_DENSE)
		return layer_as_lookup(graph, node);
	if (node->op == QNN_OP_UNARY || node->op == QNN_OP_BINARY || node->op == QNN_OP_SCALE)
		return fold_into_table(graph, node);
	return NULL;
}
