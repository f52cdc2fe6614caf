/* SPDX-License-Identifier: BSD-3-Clause */

/* Each operator's demands on its operands, and the shape of its result. */

#include <inttypes.h>
#include <math.h>

#include "graph/build.h"
#include "graph/check.h"
#include "graph/coupling.h"
#include "graph/forest.h"
#include "graph/move.h"

/* A rule starts with the first operand's shape in the node, unless the node states its own. */
struct check {
	struct qnn_graph *graph;
	struct qnn_node *node;
	const struct qnn_shape *x; /* Of the first operand. */
	uint64_t work_per_element; /* Of the result. */
	uint64_t other_work;
};

#define VALID(...) QNN_VALID(c->graph, __VA_ARGS__)
#define SUPPORTED(...) QNN_SUPPORTED(c->graph, __VA_ARGS__)
#define TEXT(shape) (qnn_shape_text(shape).text)

static bool
check_rank(struct check *c, const struct qnn_shape *shape, uint32_t min, uint32_t max)
{
	return VALID(shape->rank >= min && shape->rank <= max,
		     "an operand of shape %s must have rank %u%s", TEXT(shape), min,
		     max > min ? " or more" : "");
}

static bool
check_axis(struct check *c, uint32_t axis)
{
	return VALID(axis < c->x->rank, "shape %s has no axis %u", TEXT(c->x), axis);
}

static bool
set_dim(struct check *c, uint32_t axis, uint64_t length)
{
	c->node->shape.dim[axis] = length;
	return SUPPORTED(length <= QNN_MAX_ELEMENTS,
			 "a dimension of %" PRIu64 " is past the limit of %" PRIu64, length,
			 QNN_MAX_ELEMENTS);
}

static bool
check_weights(struct check *c, uint32_t rank)
{
	const struct qnn_node *weights = c->node->inputs[1];
	const struct qnn_node *bias = c->node->nb_inputs > 2 ? c->node->inputs[2] : NULL;

	if (!SUPPORTED(qnn_node_is_constant(weights) &&
			       (bias == NULL || qnn_node_is_constant(bias)),
		       "weights and bias must be constant") ||
	    !check_rank(c, &weights->shape, rank, rank))
		return false;
	c->work_per_element = qnn_shape_span(&weights->shape, 1, rank);
	c->node->shape.dim[c->x->rank - 1] = weights->shape.dim[0];
	return bias == NULL ||
	       VALID(bias->shape.rank == 1 && bias->shape.dim[0] == weights->shape.dim[0],
		     "a bias of shape %s does not fit %u outputs", TEXT(&bias->shape),
		     weights->shape.dim[0]);
}

static bool
check_dense(struct check *c)
{
	const struct qnn_shape *weights = &c->node->inputs[1]->shape;

	return check_rank(c, c->x, 1, QNN_MAX_RANK) && check_weights(c, 2) &&
	       VALID(weights->dim[1] == c->x->dim[c->x->rank - 1],
		     "weights of shape %s do not fit an input of shape %s", TEXT(weights),
		     TEXT(c->x));
}

static uint64_t
window_extent(const struct qnn_window *window)
{
	return (uint64_t)(window->size - 1) * window->dilation + 1;
}

static bool
check_window(struct check *c, const struct qnn_window *window, uint32_t axis)
{
	uint64_t padded = (uint64_t)c->x->dim[axis] + window->pad_before + window->pad_after;

	return VALID(window->size > 0 && window->stride > 0 && window->dilation > 0,
		     "window size %u, stride %u and dilation %u must be positive", window->size,
		     window->stride, window->dilation) &&
	       SUPPORTED(QNN_MAX(window->stride, window->dilation) <= QNN_MAX_ELEMENTS,
			 "stride %u or dilation %u is past the limit of %" PRIu64, window->stride,
			 window->dilation, QNN_MAX_ELEMENTS) &&
	       VALID(window_extent(window) <= padded,
		     "a window of %" PRIu64 " does not fit a padded length of %" PRIu64,
		     window_extent(window), padded) &&
	       set_dim(c, axis, padded);
}

static bool
check_image(struct check *c, const struct qnn_window *y, const struct qnn_window *x)
{
	uint32_t *dim = c->node->shape.dim;

	/* The padded image obeys the limits too, since an operator may lay it out. */
	if (!check_rank(c, c->x, 4, 4) || !check_window(c, y, 1) || !check_window(c, x, 2) ||
	    !qnn_check_shape(c->graph, &c->node->shape))
		return false;
	dim[1] = (dim[1] - window_extent(y)) / y->stride + 1;
	dim[2] = (dim[2] - window_extent(x)) / x->stride + 1;
	return true;
}

static bool
check_conv(struct check *c)
{
	const struct qnn_node *node = c->node;
	const struct qnn_shape *weights = &node->inputs[1]->shape;
	uint32_t groups = node->conv.groups;

	return check_image(c, &node->conv.y, &node->conv.x) && check_weights(c, 4) &&
	       VALID(weights->dim[1] == node->conv.y.size && weights->dim[2] == node->conv.x.size,
		     "weights of shape %s do not fit a window of %u by %u", TEXT(weights),
		     node->conv.y.size, node->conv.x.size) &&
	       VALID(groups > 0 && weights->dim[0] % groups == 0 &&
			     (uint64_t)weights->dim[3] * groups == c->x->dim[3],
		     "weights of shape %s in %u groups do not fit %u channels", TEXT(weights),
		     groups, c->x->dim[3]);
}

/* No maximum or average exists for a window that holds only padding. */
static bool
check_window_meets_image(struct check *c, const struct qnn_window *window, uint32_t axis)
{
	uint64_t length = c->x->dim[axis];
	uint64_t last_start = (uint64_t)(c->node->shape.dim[axis] - 1) * window->stride;

	return SUPPORTED(window->pad_before < window_extent(window) &&
				 last_start < window->pad_before + length &&
				 (window->dilation <= length || window->pad_before == 0),
			 "padding of %u and %u can leave a pooling window of %u with no input",
			 window->pad_before, window->pad_after, window->size);
}

static bool
check_pool(struct check *c)
{
	const struct qnn_window *y = &c->node->pool.y, *x = &c->node->pool.x;

	c->work_per_element = (uint64_t)y->size * x->size;
	return check_image(c, y, x) && check_window_meets_image(c, y, 1) &&
	       check_window_meets_image(c, x, 2);
}

/* Sets the result's axes, but for the given number of last ones. */
static bool
broadcast(struct check *c, const struct qnn_shape *a, const struct qnn_shape *b,
	  uint32_t nb_skipped)
{
	struct qnn_shape *shape = &c->node->shape;

	shape->rank = QNN_MAX(a->rank, b->rank);
	for (uint32_t back = nb_skipped + 1; back <= shape->rank; back++) {
		uint32_t dim_a = back <= a->rank ? a->dim[a->rank - back] : 1;
		uint32_t dim_b = back <= b->rank ? b->dim[b->rank - back] : 1;

		if (!VALID(dim_a == dim_b || dim_a == 1 || dim_b == 1,
			   "shapes %s and %s do not broadcast", TEXT(a), TEXT(b)))
			return false;
		shape->dim[shape->rank - back] = dim_a == 1 ? dim_b : dim_a;
	}
	return true;
}

static bool
check_matmul(struct check *c)
{
	const struct qnn_shape *a = c->x, *b = &c->node->inputs[1]->shape;
	uint32_t rank = a->rank;

	if (!VALID(rank >= 2 && b->rank == rank && a->dim[rank - 1] == b->dim[rank - 2],
		   "matrices of shapes %s and %s cannot be multiplied", TEXT(a), TEXT(b)))
		return false;
	c->work_per_element = a->dim[rank - 1];
	c->node->shape.dim[rank - 1] = b->dim[rank - 1];
	return broadcast(c, a, b, 2);
}

static bool
check_index_type(struct check *c)
{
	const struct qnn_node *node = c->node;

	return VALID(qnn_node_is_integer(node) &&
			     (node->type == QDEV_IO_TYPE_INT32 || node->type == QDEV_IO_TYPE_INT64),
		     "an index must be a plain int32 or int64, not %s",
		     qdev_io_type_name(node->type));
}

static bool
check_reduce(struct check *c)
{
	const struct qnn_node *node = c->node;

	if (!check_axis(c, node->reduce.axis))
		return false;
	c->work_per_element = c->x->dim[node->reduce.axis];
	c->node->shape.dim[node->reduce.axis] = 1;
	return !qnn_node_finds_index(node) || check_index_type(c);
}

static bool
check_top_k(struct check *c)
{
	const uint32_t k = c->node->top_k.k;

	if (!check_rank(c, c->x, 1, QNN_MAX_RANK))
		return false;

	const uint32_t last = c->x->rank - 1, length = c->x->dim[last];

	/* The kernel reads a row once, and then searches two levels of blocks for each result. */
	c->other_work = qnn_node_elements(c->node->inputs[0]);
	c->work_per_element = 2 * (uint64_t)sqrt(length);
	c->node->shape.dim[last] = k;
	return VALID(k <= length, "a row of %u elements has no top %u", length, k) &&
	       check_index_type(c);
}

static bool
check_cumsum(struct check *c)
{
	return check_axis(c, c->node->axis);
}

static bool
check_normalize(struct check *c)
{
	return check_rank(c, c->x, 1, QNN_MAX_RANK) &&
	       VALID(isfinite(c->node->epsilon), "epsilon %g is not finite", c->node->epsilon);
}

static bool
check_softmax(struct check *c)
{
	return check_rank(c, c->x, 1, QNN_MAX_RANK) &&
	       VALID(isfinite(c->node->softmax.beta), "beta %g is not finite",
		     c->node->softmax.beta);
}

static bool
check_unary(struct check *c)
{
	return VALID(isfinite(c->node->unary.alpha), "alpha %g is not finite",
		     c->node->unary.alpha);
}

static bool
check_binary(struct check *c)
{
	const struct qnn_node *node = c->node, *a = node->inputs[0], *b = node->inputs[1];
	bool has_integer = qnn_node_is_integer(a) || qnn_node_is_integer(b);
	bool result_fits = qnn_node_is_comparison(node) ?
				   qnn_node_is_integer(node) && node->type == QDEV_IO_TYPE_UINT8 :
				   !has_integer || qnn_node_same_format(node, a);
	bool is_fixed_point = node->binary == QNN_BINARY_FIXED_MULTIPLY ||
			      node->binary == QNN_BINARY_FIXED_SHIFT_RIGHT;

	return VALID(!is_fixed_point || (has_integer && a->type == QDEV_IO_TYPE_INT32),
		     "fixed point needs plain int32, not %s", qdev_io_type_name(a->type)) &&
	       VALID(!has_integer || qnn_node_same_format(a, b),
		     "operands of types %s and %s do not match", qdev_io_type_name(a->type),
		     qdev_io_type_name(b->type)) &&
	       VALID(result_fits, "operands of type %s cannot give a result of type %s",
		     qdev_io_type_name(a->type), qdev_io_type_name(node->type)) &&
	       broadcast(c, &a->shape, &b->shape, 0);
}

static bool
check_scale(struct check *c)
{
	for (uint32_t i = 1; i < c->node->nb_inputs; i++) {
		const struct qnn_shape *operand = &c->node->inputs[i]->shape;

		if (!broadcast(c, c->x, operand, 0) ||
		    !VALID(qnn_shape_equal(&c->node->shape, c->x),
			   "a scale or offset of shape %s does not fit an input of shape %s",
			   TEXT(operand), TEXT(c->x)))
			return false;
	}
	return true;
}

static bool
check_select(struct check *c)
{
	const struct qnn_node *node = c->node, *condition = node->inputs[0];
	const struct qnn_node *if_true = node->inputs[1], *if_false = node->inputs[2];

	if (!VALID(qnn_node_is_integer(condition) && condition->type == QDEV_IO_TYPE_UINT8,
		   "a condition of type %s is not a boolean", qdev_io_type_name(condition->type)) ||
	    !VALID(qnn_node_same_format(if_true, if_false) && qnn_node_same_format(node, if_true),
		   "the values to choose from (%s and %s) differ in type or quantization",
		   qdev_io_type_name(if_true->type), qdev_io_type_name(if_false->type)) ||
	    !SUPPORTED(node->quant.count <= 1, "cannot choose from tensors with %u scales",
		       node->quant.count) ||
	    !broadcast(c, &if_true->shape, &if_false->shape, 0))
		return false;

	const struct qnn_shape values = node->shape;

	return broadcast(c, &values, c->x, 0);
}

static bool
check_transpose(struct check *c)
{
	struct qnn_node *node = c->node;
	uint32_t seen = 0;

	for (uint32_t axis = 0; axis < c->x->rank; axis++) {
		uint32_t from = node->perm[axis];

		if (!check_axis(c, from) ||
		    !VALID((seen >> from & 1) == 0, "a permutation names axis %u twice", from))
			return false;
		seen |= 1u << from;
		node->shape.dim[axis] = c->x->dim[from];
		if (node->quant.count > 1 && from == node->inputs[0]->quant.axis)
			node->quant.axis = axis;
	}
	return true;
}

static bool
check_slice(struct check *c)
{
	const struct qnn_node *node = c->node;

	if (!check_rank(c, c->x, node->shape.rank, node->shape.rank))
		return false;
	for (uint32_t axis = 0; axis < c->x->rank && qnn_node_elements(node) > 0; axis++) {
		int64_t first = node->slice.start[axis], length = c->x->dim[axis];
		int64_t last =
			first + (int64_t)node->slice.step[axis] * (node->shape.dim[axis] - 1);

		if (!VALID(first < length && last >= 0 && last < length,
			   "a slice from %" PRId64 " to %" PRId64 " leaves axis %u of shape %s",
			   first, last, axis, TEXT(c->x)))
			return false;
	}
	return true;
}

static bool
check_concat(struct check *c)
{
	struct qnn_node *node = c->node;
	uint64_t length = 0;
	uint32_t nb_kept = 0;

	if (!check_axis(c, node->axis))
		return false;
	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		struct qnn_node *part = node->inputs[i];

		node->shape.dim[node->axis] = part->shape.dim[node->axis];
		if (!VALID(qnn_shape_equal(&node->shape, &part->shape),
			   "shapes %s and %s cannot be joined along axis %u", TEXT(c->x),
			   TEXT(&part->shape), node->axis))
			return false;
		length += part->shape.dim[node->axis];
		if (qnn_node_elements(part) > 0)
			node->inputs[nb_kept++] = part;
	}
	node->nb_inputs = QNN_MAX(nb_kept, 1);
	return set_dim(c, node->axis, length);
}

static bool
check_pad(struct check *c)
{
	const struct qnn_node *node = c->node, *fill = node->inputs[1];

	for (uint32_t axis = 0; axis < c->x->rank; axis++)
		if (!set_dim(c, axis,
			     (uint64_t)c->x->dim[axis] + node->pad.before[axis] +
				     node->pad.after[axis]))
			return false;
	return SUPPORTED(qnn_node_is_constant(fill), "the value to pad with must be constant") &&
	       VALID(qnn_node_elements(fill) == 1, "the value to pad with has shape %s",
		     TEXT(&fill->shape));
}

static bool
check_constant_indices(struct check *c, const struct qnn_node *indices, uint32_t length)
{
	if (!qnn_graph_spend(c->graph, qnn_node_elements(indices)))
		return false;
	for (size_t i = 0; i < qnn_node_elements(indices); i++) {
		int64_t index = qnn_constant_integer(indices, i);

		if (!VALID(qnn_gather_position(index, length,
					       c->node->arithmetic.fails_on_negative_index) >= 0,
			   "index %" PRId64 " is outside a dimension of %u", index, length))
			return false;
	}
	return true;
}

static bool
check_gather(struct check *c)
{
	const struct qnn_node *indices = c->node->inputs[1];
	struct qnn_shape *shape = &c->node->shape;
	uint32_t axis = c->node->axis, rank = c->x->rank + indices->shape.rank - 1;

	if (!check_axis(c, axis) ||
	    !VALID(qnn_node_is_integer(indices), "indices of type %s are not plain integers",
		   qdev_io_type_name(indices->type)) ||
	    !SUPPORTED(rank <= QNN_MAX_RANK, "rank %u is past the limit of %d", rank, QNN_MAX_RANK))
		return false;
	shape->rank = axis;
	for (uint32_t i = 0; i < indices->shape.rank; i++)
		shape->dim[shape->rank++] = indices->shape.dim[i];
	for (uint32_t i = axis + 1; i < c->x->rank; i++)
		shape->dim[shape->rank++] = c->x->dim[i];
	return !qnn_node_is_constant(indices) ||
	       check_constant_indices(c, indices, c->x->dim[axis]);
}

static bool
check_scatter(struct check *c)
{
	const struct qnn_node *indices = c->node->inputs[1], *updates = c->node->inputs[2];
	const uint32_t axis = c->node->axis;
	struct qnn_shape spanned = *c->x;

	if (!check_axis(c, axis))
		return false;
	spanned.dim[axis] = indices->shape.dim[axis];
	c->other_work = qnn_node_elements(updates);
	return VALID(qnn_node_is_integer(indices), "indices of type %s are not plain integers",
		     qdev_io_type_name(indices->type)) &&
	       SUPPORTED(qnn_shape_equal(&indices->shape, &spanned) &&
				 qnn_shape_equal(&updates->shape, &spanned),
			 "its indices and updates must span all other axes") &&
	       (!qnn_node_is_constant(indices) ||
		check_constant_indices(c, indices, c->x->dim[axis]));
}

static bool
check_reshape(struct check *c)
{
	struct qnn_node *node = c->node;
	const struct qnn_node *x = node->inputs[0];

	if (!VALID(qnn_node_elements(node) == qnn_node_elements(x), "shape %s cannot become %s",
		   TEXT(c->x), TEXT(&node->shape)) ||
	    !VALID(node->type == x->type, "reshaping cannot turn %s into %s",
		   qdev_io_type_name(x->type), qdev_io_type_name(node->type)))
		return false;
	/*
	 * Only scales per axis that the node has inherited need their axis followed. Those point to
	 * the scales of the operand, while stated ones have been copied.
	 */
	if (node->quant.count <= 1 || node->quant.scale != x->quant.scale)
		return true;

	int axis = qnn_shape_follow_axis(c->x, x->quant.axis, &node->shape);

	node->quant.axis = axis;
	return SUPPORTED(axis >= 0, "quantized axis %u of shape %s is lost in shape %s",
			 x->quant.axis, TEXT(c->x), TEXT(&node->shape));
}

static bool
check_trees(struct check *c)
{
	uint64_t steps;

	if (!check_rank(c, c->x, 2, 2) ||
	    !qnn_check_forest(c->graph, c->node->forest, c->x->dim[1], &steps))
		return false;
	c->other_work = steps * c->x->dim[0];
	return set_dim(c, 1, c->node->forest->nb_targets);
}

static bool
check_couple(struct check *c)
{
	return qnn_check_coupling(c->graph, c->node, &c->other_work);
}

static bool
check_loop(struct check *c)
{
	return qnn_check_loop_node(c->graph, c->node, &c->other_work);
}

static const struct rule {
	bool (*check)(struct check *c);
	uint32_t min_inputs, max_inputs;
	bool states_shape;
	bool has_range;
} rules[QNN_OP_COUNT] = {
	[QNN_OP_INPUT] = {NULL, 0, 0, .states_shape = true},
	[QNN_OP_CONSTANT] = {NULL, 0, 0, .states_shape = true},
	[QNN_OP_DENSE] = {check_dense, 2, 3, .has_range = true},
	[QNN_OP_CONV] = {check_conv, 2, 3, .has_range = true},
	[QNN_OP_MATMUL] = {check_matmul, 2, 2, .has_range = false},
	[QNN_OP_POOL] = {check_pool, 1, 1, .has_range = true},
	[QNN_OP_REDUCE] = {check_reduce, 1, 1, .has_range = false},
	[QNN_OP_SOFTMAX] = {check_softmax, 1, 1, .has_range = false},
	[QNN_OP_NORMALIZE] = {check_normalize, 1, 1, .has_range = false},
	[QNN_OP_TOP_K] = {check_top_k, 1, 1, .has_range = false},
	[QNN_OP_CUMSUM] = {check_cumsum, 1, 1, .has_range = false},
	[QNN_OP_UNARY] = {check_unary, 1, 1, .has_range = true},
	[QNN_OP_BINARY] = {check_binary, 2, 2, .has_range = true},
	[QNN_OP_SCALE] = {check_scale, 2, 3, .has_range = true},
	[QNN_OP_SELECT] = {check_select, 3, 3, .has_range = false},
	[QNN_OP_CONVERT] = {NULL, 1, 1, .has_range = false},
	[QNN_OP_TRANSPOSE] = {check_transpose, 1, 1, .has_range = false},
	[QNN_OP_SLICE] = {check_slice, 1, 1, .states_shape = true},
	[QNN_OP_CONCAT] = {check_concat, 1, UINT32_MAX, .has_range = false},
	[QNN_OP_PAD] = {check_pad, 2, 2, .has_range = false},
	[QNN_OP_GATHER] = {check_gather, 2, 2, .has_range = false},
	[QNN_OP_SCATTER] = {check_scatter, 3, 3, .has_range = false},
	[QNN_OP_RESHAPE] = {check_reshape, 1, 1, .states_shape = true},
	[QNN_OP_TREES] = {check_trees, 1, 1, .has_range = false},
	[QNN_OP_COUPLE] = {check_couple, 1, 1, .has_range = false},
	[QNN_OP_ITEM] = {check_loop, 1, 1, .has_range = false},
	[QNN_OP_CARRY] = {check_loop, 1, 1, .has_range = false},
	[QNN_OP_SCAN] = {check_loop, 1, UINT32_MAX, .has_range = false},
	[QNN_OP_RESULT] = {check_loop, 1, 1, .has_range = false},
};

static void
inherit_format(struct qnn_node *node)
{
	node->quant = (struct qnn_quant){0};
	if (qnn_node_is_comparison(node)) {
		node->type = QDEV_IO_TYPE_UINT8;
	} else if (qnn_node_finds_index(node)) {
		node->type = QDEV_IO_TYPE_INT64;
	} else if (node->nb_inputs > 0) {
		const struct qnn_node *model = node->inputs[node->op == QNN_OP_SELECT];

		node->type = model->type;
		node->quant = model->quant;
	}
}

static bool
check_moved_format(struct check *c)
{
	const struct qnn_node *node = c->node;

	for (uint32_t i = 0; i < node->nb_inputs; i++)
		if (!VALID(qnn_operand_is_index(node, i) ||
				   qnn_node_same_format(node, node->inputs[i]),
			   "operand %u (%s) differs from the result (%s) in type or quantization",
			   i, qdev_io_type_name(node->inputs[i]->type),
			   qdev_io_type_name(node->type)))
			return false;
	return SUPPORTED(node->quant.count <= 1 || node->op == QNN_OP_TRANSPOSE,
			 "a tensor with %u scales cannot be cut, joined or padded",
			 node->quant.count);
}

static bool
check_operands(struct check *c, const struct rule *rule)
{
	const struct qnn_node *node = c->node;

	if (!VALID(node->nb_inputs >= rule->min_inputs && node->nb_inputs <= rule->max_inputs,
		   "%u is the wrong number of operands", node->nb_inputs))
		return false;
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		if (!VALID(node->inputs[i] != NULL, "operand %u is missing", i))
			return false;
	return VALID(!node->range.is_set || (rule->has_range && !qnn_node_is_comparison(node)),
		     "the operator takes no fused activation");
}

/* An empty operand is harmless only where its data is just moved, or the result is empty too. */
static bool
check_not_empty(struct check *c)
{
	const struct qnn_node *node = c->node;

	for (uint32_t i = 0; i < node->nb_inputs && qnn_node_elements(node) > 0; i++)
		if (!SUPPORTED(qnn_node_elements(node->inputs[i]) > 0 || node->op == QNN_OP_PAD ||
				       node->op == QNN_OP_SCATTER ||
				       (node->op == QNN_OP_REDUCE &&
					node->reduce.kind == QNN_REDUCE_SUM),
			       "operand %u of shape %s is empty", i, TEXT(&node->inputs[i]->shape)))
			return false;
	return true;
}

static bool
check_scale_ratio(struct check *c)
{
	double ratio = qnn_scale_ratio(c->node);

	return SUPPORTED(ratio < QNN_MAX_SCALE_RATIO,
			 "output scale %g needs a multiplier of %g, past the limit of %g",
			 c->node->quant.scale[0], ratio, QNN_MAX_SCALE_RATIO);
}

bool
qnn_check_node(struct qnn_graph *graph, struct qnn_node *node, uint64_t *work)
{
	const struct rule *rule = &rules[node->op];
	struct check c = {.graph = graph, .node = node, .work_per_element = 1};

	if (!check_operands(&c, rule) || !qnn_check_scope(graph, node) ||
	    (rule->states_shape && !qnn_check_shape(graph, &node->shape)))
		return false;
	if (node->type == QDEV_IO_TYPE_UNKNOWN)
		inherit_format(node);
	if (node->nb_inputs > 0)
		c.x = &node->inputs[0]->shape;
	if (!rule->states_shape)
		node->shape = node->inputs[0]->shape;
	if (qnn_node_moves_data(node) && node->op != QNN_OP_RESHAPE && !check_moved_format(&c))
		return false;
	if ((rule->check != NULL && !rule->check(&c)) || !qnn_check_tensor(graph, node) ||
	    !check_not_empty(&c) || !check_scale_ratio(&c))
		return false;

	for (uint32_t axis = node->shape.rank; axis < QNN_MAX_RANK; axis++)
		node->shape.dim[axis] = 0;
	*work = qnn_node_elements(node) * QNN_MAX(c.work_per_element, 1) + c.other_work;
	return true;
}
