/* SPDX-License-Identifier: BSD-3-Clause */

/* CUMSUM: the running sum along an axis. */

#include "ops/math/math.h"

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
