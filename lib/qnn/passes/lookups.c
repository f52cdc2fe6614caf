/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * An embedding picks rows of a constant table. A dense layer after it gives the same for the same
 * row every time, so the layer is applied to the table once, at load.
 */

#include "graph/compose.h"
#include "graph/scan.h"
#include "passes/rewrite.h"

/* The new table must fit a second-level cache, and take no more than a moment to compute. */
#define MAX_TABLE_SIZE ((size_t)1 << 20)
#define MAX_TABLE_WORK ((size_t)1 << 24)

/* A tensor whose last axis holds rows of the table. The indices have its other axes. */
struct lookup {
	struct qnn_node *table;
	struct qnn_node *indices;
};

static uint32_t
row_length(const struct qnn_node *x)
{
	return x->shape.rank > 0 ? x->shape.dim[x->shape.rank - 1] : 0;
}

/* Whether a node moves whole rows and drops none, so that it can move the indices instead. */
static bool
moves_rows(const struct qnn_node *x)
{
	const uint32_t last = x->shape.rank - 1;

	if (row_length(x) == 0 || row_length(x) != row_length(x->inputs[0]))
		return false;
	if (x->op == QNN_OP_TRANSPOSE)
		return x->perm[last] == last;
	for (uint32_t axis = 0; x->op == QNN_OP_SLICE && axis <= last; axis++)
		if (x->slice.step[axis] != 1 && (axis == last || x->slice.step[axis] != -1))
			return false;
	return x->op == QNN_OP_ITEM || qnn_is_plain_reshape(x) ||
	       (x->op == QNN_OP_SLICE && qnn_shape_equal(&x->shape, &x->inputs[0]->shape));
}

static bool
find_lookup(struct qnn_graph *graph, const struct qnn_node *x, struct lookup *lookup, int depth)
{
	if (x->op == QNN_OP_GATHER) {
		*lookup = (struct lookup){x->inputs[0], x->inputs[1]};
		return x->axis == 0 && qnn_node_is_constant(lookup->table) &&
		       lookup->table->shape.rank == 2 &&
		       qnn_node_size(lookup->table) <= MAX_TABLE_SIZE;
	}
	if (depth == 0 || x->nb_inputs != 1 || (x->op != QNN_OP_CONVERT && !moves_rows(x)) ||
	    !find_lookup(graph, x->inputs[0], lookup, depth - 1))
		return false;
	if (x->op == QNN_OP_CONVERT) {
		/* Dequantizing is exact enough to do in either place; other conversions stay. */
		if (qnn_dequantized_from(x) == NULL)
			return false;
		lookup->table = qnn_convert_like(graph, lookup->table, x);
	} else {
		struct qnn_node moved = *x;

		moved.type = QDEV_IO_TYPE_UNKNOWN;
		moved.shape.rank--;
		lookup->indices = qnn_with_input(graph, &moved, lookup->indices);
	}
	return graph->status == 0;
}

struct qnn_node *
qnn_rule_fold_lookups(struct qnn_graph *graph, struct qnn_node *node)
{
	struct lookup lookup;

	if (!qnn_is_layer(node) || !qnn_is_float32(node) ||
	    !find_lookup(graph, node->inputs[0], &lookup, QNN_MAX_LOOK_BACK))
		return NULL;
	/* A convolution gets a lookup of its own, which its algorithm can then take in. */
	if (node->op == QNN_OP_CONV)
		return qnn_with_input(graph, node,
				      qnn_build_gather(graph, lookup.table, lookup.indices, 0));

	const size_t nb_rows = lookup.table->shape.dim[0];

	if (nb_rows * row_length(node) * sizeof(float) > MAX_TABLE_SIZE ||
	    nb_rows * qnn_node_elements(node->inputs[1]) > MAX_TABLE_WORK ||
	    graph->budget < graph->pass_reserve + 2 * MAX_TABLE_WORK)
		return NULL;
	return qnn_build_gather(graph, qnn_with_input(graph, node, lookup.table), lookup.indices,
				0);
}
