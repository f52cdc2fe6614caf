/* SPDX-License-Identifier: BSD-3-Clause */

/* REDUCE, CUMSUM and TOP_K, which work along one axis. */

#include <math.h>

#include "ops/math/math.h"
#include "ops/nest.h"

/* TOP_K searches a row of up to this many vectors as one block. */
#define MAX_SINGLE_BLOCK 12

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

struct cumsum_step {
	struct qnn_step step;
	qnn_cumsum_fn *kernel;
	const struct qnn_buffer *in, *out;
	size_t outer, length, inner;
};

static void
run_cumsum(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct cumsum_step *self = (const void *)step;

	self->kernel(qnn_tile_exact(tile, self->in), qnn_tile_exact(tile, self->out),
		     self->outer * tile->nb_samples, self->length, self->inner);
}

void
qnn_pack_cumsum(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_shape *shape = &node->shape;
	const struct cumsum_step step = {
		.step.run = run_cumsum,
		.kernel = SIMD_TABLE(qnn_cumsum_kernels, builder->isa)->of[node->type],
		.in = qnn_builder_read(builder, node->inputs[0]),
		.out = qnn_builder_write(builder, node),
		.outer = qnn_shape_span(shape, 0, node->axis),
		.length = shape->dim[node->axis],
		.inner = qnn_shape_span(shape, node->axis + 1, shape->rank),
	};
	const size_t row_size =
		(step.inner > 1 ? step.inner : step.length) * qdev_io_type_size(node->type);

	qnn_add_step_exact_if(builder, row_size % qnn_builder_vector_size(builder) == 0, &step.step,
			      sizeof(step));
}

struct top_k_step {
	struct qnn_step step;
	qnn_top_k_fn *kernel;
	const struct qnn_buffer *in, *out, *work;
	size_t nb_rows; /* Of one sample. */
	struct qnn_top_k how;
};

static void
run_top_k(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct top_k_step *self = (const void *)step;

	self->kernel(&self->how, qnn_tile_at(tile, self->in), qnn_tile_at(tile, self->out),
		     self->nb_rows * tile->nb_samples, qnn_tile_at(tile, self->work));
}

void
qnn_pack_top_k(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	const size_t length = qnn_row_length(x), size = qdev_io_type_size(x->type);
	const size_t lanes = qnn_builder_vector_size(builder) / size;
	/* Both searches are shortest when there are as many blocks as each has elements. */
	const size_t wanted = length <= MAX_SINGLE_BLOCK * lanes ? length : (size_t)sqrt(length);
	const size_t block_length = QNN_ROUND_UP(wanted, lanes);
	const struct top_k_step step = {
		.step.run = run_top_k,
		.kernel = SIMD_TABLE(qnn_top_k_kernels, builder->isa)->of[x->type],
		.in = qnn_builder_read(builder, x),
		.out = qnn_builder_write(builder, node),
		.work = qnn_builder_temporary(
			builder, 0, QNN_DIV_UP(length, block_length) * (block_length + 1) * size),
		.nb_rows = qnn_node_elements(x) / length,
		.how = {length, node->top_k.k, block_length, node->top_k.wants_smallest,
			node->type == QDEV_IO_TYPE_INT64},
	};

	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
