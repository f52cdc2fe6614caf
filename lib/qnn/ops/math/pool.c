/* SPDX-License-Identifier: BSD-3-Clause */

/* POOL: the maximum or the mean of each window of an image. */

#include "ops/math/math.h"
#include "ops/quantized.h"

struct pool_step {
	struct qnn_step step;
	void (*kernel)(const struct qnn_pooling *pool, const char *in, char *out, size_t count);
	const struct qnn_buffer *in, *out;
	size_t nb_images; /* Of one sample. */
	struct qnn_pooling pooling;
};

static void
run_pool(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct pool_step *self = (const void *)step;

	self->kernel(&self->pooling, qnn_tile_exact(tile, self->in),
		     qnn_tile_exact(tile, self->out), self->nb_images * tile->nb_samples);
}

struct qnn_quantized_sum
qnn_quantized_sum_of(const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	const struct qnn_fixed_point *fixed = node->arithmetic.fixed;
	struct qnn_quantized_sum how = {
		.rule = QNN_SUM_SCALE,
		.input_zero_point = qnn_zero_point(x),
		.scale = qnn_scale(x) / qnn_scale(node),
		.range = qnn_s8_range(node),
	};

	if (fixed != NULL && node->op == QNN_OP_POOL) {
		how.rule = QNN_SUM_DIVIDE_ROUNDED;
		how.input_zero_point += fixed->tie_origin;
	} else if (fixed != NULL) {
		how.rule = QNN_SUM_MULTIPLIER;
		how.multiplier = fixed->multipliers[0];
	}
	return how;
}

static void
add_step(struct qnn_builder *builder, const struct qnn_node *node, struct pool_step *step)
{
	const struct qnn_node *x = node->inputs[0];
	const size_t pixel_size = step->pooling.channels * qdev_io_type_size(x->type);

	step->pooling.min = qnn_range_min(node);
	step->pooling.max = qnn_range_max(node);
	if (qnn_node_is_quantized(node))
		step->pooling.quantized = qnn_quantized_sum_of(node);
	step->step.run = run_pool;
	step->in = qnn_builder_read(builder, x);
	step->out = qnn_builder_write(builder, node);
	qnn_add_step_exact_if(builder, pixel_size % qnn_builder_vector_size(builder) == 0,
			      &step->step, sizeof(*step));
}

void
qnn_pack_pool(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_pool_kernels *kernels = SIMD_TABLE(qnn_pool_kernels, builder->isa);
	const uint32_t *in = node->inputs[0]->shape.dim, *out = node->shape.dim;
	struct pool_step step = {
		.kernel = qnn_node_is_quantized(node) ? kernels->pool_s8 : kernels->pool_f32,
		.nb_images = in[0],
		.pooling =
			{
				.y = node->pool.y,
				.x = node->pool.x,
				.height = in[1],
				.width = in[2],
				.out_height = out[1],
				.out_width = out[2],
				.channels = in[3],
				.kind = node->pool.kind == QNN_POOL_MAX ? QNN_REDUCE_MAX :
									  QNN_REDUCE_MEAN,
				.counts_padding = node->pool.kind == QNN_POOL_AVERAGE_PADDED,
			},
	};

	add_step(builder, node, &step);
}

void
qnn_pack_axis_pool(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_pool_kernels *kernels = SIMD_TABLE(qnn_pool_kernels, builder->isa);
	const struct qnn_shape *shape = &node->inputs[0]->shape;
	const uint32_t axis = node->reduce.axis;
	struct pool_step step = {
		.kernel = kernels->pool_s8,
		.nb_images = qnn_shape_span(shape, 0, axis),
		.pooling =
			{
				.y = {.size = 1, .stride = 1, .dilation = 1},
				.x = {.size = shape->dim[axis], .stride = 1, .dilation = 1},
				.height = 1,
				.width = shape->dim[axis],
				.out_height = 1,
				.out_width = 1,
				.channels = qnn_shape_span(shape, axis + 1, shape->rank),
				.kind = node->reduce.kind,
			},
	};

	add_step(builder, node, &step);
}
