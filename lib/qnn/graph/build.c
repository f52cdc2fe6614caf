/* SPDX-License-Identifier: BSD-3-Clause */

/* Builds the single nodes that readers and passes need most often. */

#include "graph/build.h"

#include <inttypes.h>

#include "graph/check.h"

static const struct qnn_quant no_quant;

struct qnn_node *
qnn_build_constant(struct qnn_graph *graph, enum qdev_io_type type, const struct qnn_shape *shape,
		   const void *data)
{
	if (graph->status != 0)
		return NULL;
	return qnn_graph_add(
		graph, &(struct qnn_node){
			       .op = QNN_OP_CONSTANT, .type = type, .shape = *shape, .data = data});
}

struct qnn_node *
qnn_build_scalar(struct qnn_graph *graph, float value)
{
	float *data = qnn_graph_alloc(graph, 1, sizeof(*data));

	if (data == NULL)
		return NULL;
	*data = value;
	return qnn_build_constant(graph, QDEV_IO_TYPE_FLOAT32, &(struct qnn_shape){0}, data);
}

struct qnn_node *
qnn_build_reshape(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_shape *shape)
{
	if (graph->status != 0)
		return NULL;

	struct qnn_node node = {.op = QNN_OP_RESHAPE, QNN_INPUTS(x), .shape = *shape};

	return qnn_graph_add(graph, &node);
}

struct qnn_node *
qnn_build_reshape_dims(struct qnn_graph *graph, struct qnn_node *x, const int64_t *dims,
		       size_t rank)
{
	struct qnn_shape shape = {.rank = rank};
	uint32_t *free_dim = NULL;

	if (graph->status != 0 ||
	    !QNN_SUPPORTED(graph, rank <= QNN_MAX_RANK, "rank %zu is past the limit of %d", rank,
			   QNN_MAX_RANK))
		return NULL;
	for (size_t axis = 0; axis < rank; axis++) {
		bool is_free = dims[axis] == -1 && free_dim == NULL;

		if (!QNN_VALID(graph, is_free || (dims[axis] >= 0 && dims[axis] <= UINT32_MAX),
			       "cannot reshape to a dimension of %" PRId64, dims[axis]))
			return NULL;
		shape.dim[axis] = is_free ? 1 : dims[axis];
		if (is_free)
			free_dim = &shape.dim[axis];
	}
	if (free_dim != NULL && qnn_check_shape(graph, &shape)) {
		size_t known = qnn_shape_span(&shape, 0, shape.rank);

		if (!QNN_VALID(graph, known > 0 && qnn_node_elements(x) % known == 0,
			       "shape %s cannot be split into parts of %zu elements",
			       qnn_shape_text(&x->shape).text, known))
			return NULL;
		*free_dim = qnn_node_elements(x) / known;
	}
	return qnn_build_reshape(graph, x, &shape);
}

struct qnn_node *
qnn_build_transpose(struct qnn_graph *graph, struct qnn_node *x, const uint32_t *perm)
{
	struct qnn_node node = {.op = QNN_OP_TRANSPOSE, QNN_INPUTS(x)};

	if (graph->status != 0)
		return NULL;
	for (uint32_t axis = 0; axis < x->shape.rank; axis++)
		node.perm[axis] = perm[axis];
	return qnn_graph_add(graph, &node);
}

struct qnn_node *
qnn_build_slice(struct qnn_graph *graph, struct qnn_node *x, uint32_t axis, uint32_t start,
		uint32_t count)
{
	struct qnn_node node = {.op = QNN_OP_SLICE, QNN_INPUTS(x)};

	if (graph->status != 0)
		return NULL;
	axis = qnn_build_axis(graph, axis, x->shape.rank);
	node.shape = x->shape;
	node.shape.dim[axis] = count;
	node.slice.start[axis] = start;
	for (uint32_t i = 0; i < x->shape.rank; i++)
		node.slice.step[i] = 1;
	return qnn_graph_add(graph, &node);
}

struct qnn_node *
qnn_build_convert(struct qnn_graph *graph, struct qnn_node *x, enum qdev_io_type type,
		  const struct qnn_quant *quant)
{
	if (graph->status != 0)
		return NULL;

	struct qnn_node node = {
		.op = QNN_OP_CONVERT,
		QNN_INPUTS(x),
		.type = type,
		.quant = quant != NULL ? *quant : no_quant,
	};

	return qnn_node_same_format(&node, x) ? x : qnn_graph_add(graph, &node);
}

struct qnn_node *
qnn_build_relabel(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_quant *quant)
{
	if (graph->status != 0)
		return NULL;

	struct qnn_node node = {
		.op = QNN_OP_RESHAPE,
		QNN_INPUTS(x),
		.type = x->type,
		.quant = quant != NULL ? *quant : no_quant,
		.shape = x->shape,
	};

	return qnn_graph_add(graph, &node);
}

struct qnn_node *
qnn_build_unary(struct qnn_graph *graph, enum qnn_unary kind, struct qnn_node *x)
{
	struct qnn_node node = {.op = QNN_OP_UNARY, QNN_INPUTS(x), .unary.kind = kind};

	return qnn_graph_add(graph, &node);
}

struct qnn_node *
qnn_build_binary(struct qnn_graph *graph, enum qnn_binary kind, struct qnn_node *a,
		 struct qnn_node *b)
{
	struct qnn_node node = {.op = QNN_OP_BINARY, QNN_INPUTS(a, b), .binary = kind};

	return qnn_graph_add(graph, &node);
}

/* Merges the axes of the mask into one. If they are not neighbours, they move to the end first. */
static struct qnn_node *
join_axes(struct qnn_graph *graph, struct qnn_node *x, uint32_t axes, uint32_t *joined)
{
	uint32_t rank = x->shape.rank, count = __builtin_popcount(axes);
	uint32_t first = axes != 0 ? (uint32_t)__builtin_ctz(axes) : 0;

	*joined = first;
	if (count == 1)
		return x;
	if (axes >> first != (1u << count) - 1) {
		uint32_t perm[QNN_MAX_RANK] = {0}, nb_kept = 0, nb_moved = 0;

		first = rank - count;
		for (uint32_t axis = 0; axis < rank; axis++)
			perm[(axes >> axis & 1) != 0 ? first + nb_moved++ : nb_kept++] = axis;
		x = qnn_build_transpose(graph, x, perm);
		if (x == NULL)
			return NULL;
	}

	struct qnn_shape shape = {
		3,
		{qnn_shape_span(&x->shape, 0, first),
		 qnn_shape_span(&x->shape, first, first + count),
		 qnn_shape_span(&x->shape, first + count, rank)},
	};

	*joined = 1;
	return qnn_build_reshape(graph, x, &shape);
}

struct qnn_node *
qnn_build_reduce(struct qnn_graph *graph, enum qnn_reduce kind, struct qnn_node *x, uint32_t axes,
		 bool keep_dims, enum qdev_io_type type, const struct qnn_quant *quant)
{
	struct qnn_shape shape = {0};
	uint32_t joined = 0;

	if (graph->status != 0 ||
	    !QNN_VALID(graph, axes >> x->shape.rank == 0, "shape %s has no axis %d",
		       qnn_shape_text(&x->shape).text, 31 - __builtin_clz(axes)))
		return NULL;
	for (uint32_t axis = 0; axis < x->shape.rank; axis++)
		if ((axes >> axis & 1) == 0)
			shape.dim[shape.rank++] = x->shape.dim[axis];
		else if (keep_dims)
			shape.dim[shape.rank++] = 1;
	x = join_axes(graph, x, axes, &joined);

	struct qnn_node node = {
		.op = QNN_OP_REDUCE,
		QNN_INPUTS(x),
		.type = type,
		.quant = quant != NULL ? *quant : no_quant,
		.reduce = {.kind = kind, .axis = joined},
	};

	return qnn_build_reshape(graph, qnn_graph_add(graph, &node), &shape);
}

void
qnn_window_pad_same(struct qnn_window *window, uint32_t length, bool odd_goes_first)
{
	uint64_t total = 0;

	/* An empty window or an oversized padding is left for qnn_graph_add() to refuse. */
	if (window->size > 0 && window->stride > 0 && length > 0) {
		uint64_t last_start = (uint64_t)(length - 1) / window->stride * window->stride;
		uint64_t end = last_start + (uint64_t)(window->size - 1) * window->dilation + 1;

		total = end > length ? QNN_MIN(end - length, UINT32_MAX) : 0;
	}
	window->pad_before = (total + odd_goes_first) / 2;
	window->pad_after = total - window->pad_before;
}

uint32_t
qnn_build_axis(struct qnn_graph *graph, int64_t axis, uint32_t rank)
{
	if (!QNN_VALID(graph, axis >= -(int64_t)rank && axis < rank,
		       "axis %" PRId64 " is outside a tensor of rank %u", axis, rank))
		return 0;
	return axis < 0 ? axis + rank : axis;
}
