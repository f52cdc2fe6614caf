/* SPDX-License-Identifier: BSD-3-Clause */

/* REDUCE: one result from the elements along an axis. */

#include "ops/math/math.h"
#include "ops/nest.h"

/* The last axis that has several results, or -1. */
static int
innermost_axis(const struct qnn_node *node)
{
	int axis = (int)node->shape.rank - 1;

	while (axis >= 0 && node->shape.dim[axis] == 1)
		axis--;
	return axis;
}

static bool
has_rows(const struct qnn_node *node, const struct qnn_view *view)
{
	const struct qnn_node *x = node->inputs[0];

	return x->shape.dim[node->reduce.axis] == 1 ||
	       view->stride[node->reduce.axis] == (ptrdiff_t)qdev_io_type_size(x->type);
}

static bool
has_columns(const struct qnn_node *node, const struct qnn_view *view)
{
	const int axis = innermost_axis(node);

	return axis >= 0 &&
	       view->stride[axis] == (ptrdiff_t)qdev_io_type_size(node->inputs[0]->type);
}

void
qnn_pack_reduce(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_reduce_kernels *kernels = SIMD_TABLE(qnn_reduce_kernels, builder->isa);
	const struct qnn_node *x = node->inputs[0];
	const uint32_t axis = node->reduce.axis;
	const bool is_mean = node->reduce.kind == QNN_REDUCE_MEAN;
	const enum qnn_reduce kind = is_mean ? QNN_REDUCE_SUM : node->reduce.kind;
	const bool requantizes = qnn_node_is_quantized(x) && kind == QNN_REDUCE_SUM;
	struct qnn_view view = qnn_builder_view(builder, x);

	if (!has_rows(node, &view) && !has_columns(node, &view))
		view = qnn_view_whole(qnn_builder_read(builder, x), x);

	const bool goes_down = has_columns(node, &view) && !(requantizes && has_rows(node, &view));

	if (requantizes && goes_down) {
		qnn_pack_axis_pool(builder, node);
		return;
	}

	struct qnn_reduction how = {
		.length = x->shape.dim[axis],
		.stride = view.stride[axis],
		.divisor = is_mean ? x->shape.dim[axis] : 1,
		.has_wide_indices = node->type == QDEV_IO_TYPE_INT64,
	};
	const size_t run = goes_down ? node->shape.dim[innermost_axis(node)] : how.length;
	struct qnn_nest nest = {
		node->shape,
		{qnn_view_whole(qnn_builder_write(builder, node), node), view},
		goes_down ? kernels->of[kind][x->type].down_columns :
			    kernels->of[kind][x->type].along_rows,
		&how,
		sizeof(how),
		.is_exact = run * qdev_io_type_size(x->type) >= qnn_builder_vector_size(builder),
	};

	if (requantizes) {
		how.quantized = qnn_quantized_sum_of(node);
		nest.kernel = kernels->quantized_sum_rows;
	}
	qnn_nest_add(builder, &nest);
}
