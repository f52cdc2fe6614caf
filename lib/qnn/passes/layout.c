/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Moves each TRANSPOSE towards the outputs until it meets its inverse or a layer's weights take it
 * up. A RESHAPE moves behind operators on single elements, so that those can fuse.
 */

#include "passes/rewrite.h"

struct permutation {
	uint32_t axis[QNN_MAX_RANK];
};

/*
 * A transposition without what does not matter to it: axes of size 1 are gone, and axes that stay
 * neighbours are one block. Blocks are in the result's order.
 */
struct blocks {
	uint32_t count;
	struct block {
		uint32_t size;
		uint32_t source_axis;
	} block[QNN_MAX_RANK];
};

static struct permutation
inverse_of(const uint32_t *perm, uint32_t rank)
{
	struct permutation inverse = {{0}};

	for (uint32_t axis = 0; axis < rank; axis++)
		inverse.axis[perm[axis]] = axis;
	return inverse;
}

static struct qnn_shape
permuted_shape(const struct qnn_shape *shape, const uint32_t *perm)
{
	struct qnn_shape result = {.rank = shape->rank};

	for (uint32_t axis = 0; axis < shape->rank; axis++)
		result.dim[axis] = shape->dim[perm[axis]];
	return result;
}

/* A TRANSPOSE, joined with one before it, and as a RESHAPE if that is enough. */
static struct qnn_node
draft_transpose(struct qnn_node **x, const uint32_t *perm)
{
	struct qnn_node draft = {.op = QNN_OP_TRANSPOSE, .nb_inputs = 1, .inputs = x};
	bool is_second = (*x)->op == QNN_OP_TRANSPOSE;

	draft.shape = permuted_shape(&(*x)->shape, perm);
	for (uint32_t axis = 0; axis < draft.shape.rank; axis++)
		draft.perm[axis] = is_second ? (*x)->perm[perm[axis]] : perm[axis];
	if (is_second)
		draft.inputs = (*x)->inputs;
	if (qnn_transpose_keeps_order(&draft))
		draft.op = QNN_OP_RESHAPE;
	return draft;
}

static struct qnn_node *
transpose(struct qnn_graph *graph, struct qnn_node *x, const uint32_t *perm)
{
	if (graph->status != 0)
		return NULL;

	struct qnn_node draft = draft_transpose(&x, perm);

	return qnn_graph_add(graph, &draft);
}

static struct blocks
blocks_of(const struct qnn_node *node)
{
	const struct qnn_shape *source = &node->inputs[0]->shape;
	struct blocks blocks = {0};
	uint32_t last = 0;

	for (uint32_t axis = 0; axis < node->shape.rank; axis++) {
		uint32_t from = node->perm[axis];

		if (source->dim[from] == 1)
			continue;
		if (blocks.count > 0 && from > last && qnn_shape_span(source, last + 1, from) == 1)
			blocks.block[blocks.count - 1].size *= source->dim[from];
		else
			blocks.block[blocks.count++] = (struct block){source->dim[from], from};
		last = from;
	}
	return blocks;
}

/* The permutation that takes axes with these keys from sorted order to the order given. */
static struct permutation
rank_keys(const uint32_t *keys, uint32_t count)
{
	struct permutation perm = {{0}};

	for (uint32_t i = 0; i < count; i++)
		for (uint32_t j = 0; j < count; j++)
			perm.axis[i] += keys[j] < keys[i] || (keys[j] == keys[i] && j < i);
	return perm;
}

/* The order in the source of the axes of a shape, if each lies within one block. */
static bool
split_blocks(const struct blocks *blocks, const struct qnn_shape *shape, struct permutation *perm)
{
	uint32_t keys[QNN_MAX_RANK], next = 0, left = 1, key = 0;

	for (uint32_t axis = 0; axis < shape->rank; axis++) {
		if (left == 1 && shape->dim[axis] > 1) {
			left = blocks->block[next].size;
			key = blocks->block[next++].source_axis;
		}
		if (left % shape->dim[axis] != 0)
			return false;
		left /= shape->dim[axis];
		keys[axis] = key;
	}
	*perm = rank_keys(keys, shape->rank);
	return true;
}

static struct qnn_node *
sink_through_reshape(struct qnn_graph *graph, const struct qnn_node *node)
{
	const struct qnn_node *moved = node->inputs[0];
	struct blocks blocks = blocks_of(moved);
	struct permutation perm;

	if (node->quant.count > 1 || !qnn_has_one_use(moved) ||
	    !split_blocks(&blocks, &node->shape, &perm))
		return NULL;

	struct permutation inverse = inverse_of(perm.axis, node->shape.rank);
	struct qnn_node draft = *node;

	draft.shape = permuted_shape(&node->shape, inverse.axis);
	return transpose(graph, qnn_with_input(graph, &draft, moved->inputs[0]), perm.axis);
}

/* A flatten cannot pass a transposition, but the layer after it can reorder its weights. */
static struct qnn_node *
fold_into_dense(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS], *x = node->inputs[0];
	struct qnn_node draft = qnn_draft(node, inputs);
	const struct qnn_node *moved = qnn_is_plain_reshape(x) ? x->inputs[0] : x;

	if (moved->op != QNN_OP_TRANSPOSE)
		return NULL;

	const struct qnn_shape *matrix = &inputs[1]->shape;
	struct blocks blocks = blocks_of(moved);
	uint32_t nb_rows = qnn_node_elements(x) / matrix->dim[1];
	struct qnn_shape shape = {.rank = 1, .dim = {nb_rows}};
	struct permutation perm;

	/* Rows must come whole from the front of the first block, and stay in front. */
	if (blocks.count == 0 || blocks.count == QNN_MAX_RANK ||
	    blocks.block[0].size % nb_rows != 0)
		return NULL;
	for (uint32_t i = 0; i < blocks.count; i++)
		shape.dim[shape.rank++] = blocks.block[i].size / (i == 0 ? nb_rows : 1);
	if (!split_blocks(&blocks, &shape, &perm) || perm.axis[0] != 0)
		return NULL;

	struct permutation inverse = inverse_of(perm.axis, shape.rank);

	shape.dim[0] = matrix->dim[0];
	inputs[0] = qnn_build_reshape(graph, moved->inputs[0], &x->shape);
	inputs[1] = transpose(graph, qnn_build_reshape(graph, inputs[1], &shape), inverse.axis);
	inputs[1] = qnn_build_reshape(graph, inputs[1], matrix);
	return qnn_graph_add(graph, &draft);
}

static struct qnn_node *
extend_rank(struct qnn_graph *graph, struct qnn_node *x, uint32_t rank)
{
	struct qnn_shape shape = {.rank = rank};
	uint32_t nb_added = rank - x->shape.rank;

	for (uint32_t axis = 0; axis < rank; axis++)
		shape.dim[axis] = axis < nb_added ? 1 : x->shape.dim[axis - nb_added];
	return qnn_build_reshape(graph, x, &shape);
}

static uint32_t
count_data_operands(const struct qnn_node *node)
{
	return node->op == QNN_OP_PAD ? 1 : node->nb_inputs;
}

/* The operand whose transposition can move behind the node without leaving more of them. */
static const struct qnn_node *
choose_transposed(struct qnn_node *node)
{
	const struct qnn_node *chosen = NULL;
	int gain = 0;

	for (uint32_t i = 0; i < count_data_operands(node) && chosen == NULL; i++) {
		const struct qnn_node *x = node->inputs[i];

		if (x->op == QNN_OP_TRANSPOSE && x->shape.rank == node->shape.rank &&
		    (qnn_node_moves_data(node) || qnn_node_elements(x) >= qnn_node_elements(node)))
			chosen = x;
	}
	if (chosen == NULL)
		return NULL;

	struct permutation inverse = inverse_of(chosen->perm, node->shape.rank);

	for (uint32_t i = 0; i < count_data_operands(node); i++) {
		struct qnn_node *x = node->inputs[i];
		bool is_free = x->shape.rank == node->shape.rank ?
				       draft_transpose(&x, inverse.axis).op == QNN_OP_RESHAPE :
				       x->shape.rank <= 1;

		if (!qnn_node_is_constant(x))
			gain += (x->op == QNN_OP_TRANSPOSE && is_free) -
				(x->op != QNN_OP_TRANSPOSE && !is_free);
	}
	return gain >= 0 ? chosen : NULL;
}

/* Restates a node's axes for operands that have not been transposed. False if it needs them so. */
static bool
restate_axes(struct qnn_node *draft, const struct qnn_node *node, const uint32_t *perm)
{
	uint32_t rank = node->shape.rank;

	switch (node->op) {
	case QNN_OP_REDUCE:
		draft->reduce.axis = perm[node->reduce.axis];
		return true;
	case QNN_OP_CONCAT:
	case QNN_OP_CUMSUM:
		draft->axis = perm[node->axis];
		return true;
	case QNN_OP_SLICE:
		for (uint32_t axis = 0; axis < rank; axis++) {
			draft->shape.dim[perm[axis]] = node->shape.dim[axis];
			draft->slice.start[perm[axis]] = node->slice.start[axis];
			draft->slice.step[perm[axis]] = node->slice.step[axis];
		}
		return true;
	case QNN_OP_PAD:
		for (uint32_t axis = 0; axis < rank; axis++) {
			draft->pad.before[perm[axis]] = node->pad.before[axis];
			draft->pad.after[perm[axis]] = node->pad.after[axis];
		}
		return true;
	case QNN_OP_SOFTMAX:
	case QNN_OP_NORMALIZE:
		return perm[rank - 1] == rank - 1;
	default:
		return qnn_node_is_elementwise(node);
	}
}

static struct qnn_node *
sink_transpose(struct qnn_graph *graph, struct qnn_node *node)
{
	const struct qnn_node *moved = choose_transposed(node);
	struct qnn_node draft = *node;

	if (moved == NULL || !restate_axes(&draft, node, moved->perm))
		return NULL;

	struct permutation inverse = inverse_of(moved->perm, node->shape.rank);

	draft.inputs = qnn_graph_alloc(graph, node->nb_inputs, sizeof(struct qnn_node *));
	for (uint32_t i = 0; i < node->nb_inputs && graph->status == 0; i++) {
		draft.inputs[i] = node->inputs[i];
		if (i < count_data_operands(node))
			draft.inputs[i] = transpose(
				graph, extend_rank(graph, node->inputs[i], node->shape.rank),
				inverse.axis);
	}
	return transpose(graph, qnn_graph_add(graph, &draft), moved->perm);
}

/* The TRANSPOSE that a RESHAPE could not pass may lie before it, and so is passed as well. */
static struct qnn_node *
sink_reshape(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *x = node->inputs[0]->inputs[0];

	if (x->op == QNN_OP_TRANSPOSE && qnn_has_one_use(x))
		x = transpose(graph, qnn_with_input(graph, node, x->inputs[0]), x->perm);
	else
		x = qnn_with_input(graph, node, x);
	return qnn_build_reshape(graph, x, &node->shape);
}

/* Exporters leave slices of everything, empty padding and joins of one part. */
static bool
moves_nothing(const struct qnn_node *node)
{
	if ((node->op != QNN_OP_SLICE && node->op != QNN_OP_PAD && node->op != QNN_OP_CONCAT) ||
	    !qnn_shape_equal(&node->shape, &node->inputs[0]->shape))
		return false;
	for (uint32_t axis = 0; node->op == QNN_OP_SLICE && axis < node->shape.rank; axis++)
		if (node->shape.dim[axis] > 1 && node->slice.step[axis] != 1)
			return false;
	return true;
}

struct qnn_node *
qnn_rule_sink_layout(struct qnn_graph *graph, struct qnn_node *node)
{
	struct qnn_node *x = node->inputs[0];

	if (qnn_node_shapes_loop(node))
		return NULL;
	if (moves_nothing(node))
		return x;
	switch (node->op) {
	case QNN_OP_TRANSPOSE:
		if (x->op == QNN_OP_TRANSPOSE || qnn_transpose_keeps_order(node))
			return transpose(graph, x, node->perm);
		return NULL;
	case QNN_OP_RESHAPE:
		if (x->op == QNN_OP_TRANSPOSE)
			return sink_through_reshape(graph, node);
		return x->op == QNN_OP_RESHAPE ? qnn_with_input(graph, node, x) : NULL;
	case QNN_OP_DENSE:
		return fold_into_dense(graph, node);
	case QNN_OP_UNARY:
	case QNN_OP_CONVERT:
		return qnn_is_plain_reshape(x) ? sink_reshape(graph, node) :
						 sink_transpose(graph, node);
	default:
		return sink_transpose(graph, node);
	}
}
