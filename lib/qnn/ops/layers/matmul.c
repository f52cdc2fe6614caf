/* SPDX-License-Identifier: BSD-3-Clause */

/* MATMUL: a nest over the leading axes, whose elements are whole matrices. */

#include "ops/layers/layers.h"
#include "ops/nest.h"
#include "ops/quantized.h"

static void
pack_matmul(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *a = node->inputs[0], *b = node->inputs[1];
	const uint32_t rank = node->shape.rank;
	struct qnn_matmul sizes = {a->shape.dim[rank - 2], a->shape.dim[rank - 1],
				   .columns = b->shape.dim[rank - 1]};
	struct qnn_nest nest = {node->shape,
				.kernel = SIMD_TABLE(qnn_matmul_kernels, builder->isa)->matmul_f32,
				.params = &sizes, .params_size = sizeof(sizes)};

	if (qnn_node_is_quantized(node)) {
		nest.kernel = SIMD_TABLE(qnn_matmul_kernels, builder->isa)->matmul_s8;
		sizes.zero_point[0] = qnn_zero_point(a);
		sizes.zero_point[1] = qnn_zero_point(b);
		sizes.multiplier = node->arithmetic.fixed->multipliers[0];
		sizes.range = qnn_s8_range(node);
	}
	nest.shape.rank -= 2;
	nest.views[1] = qnn_view_whole(qnn_builder_read(builder, a), a);
	nest.views[2] = qnn_view_whole(qnn_builder_read(builder, b), b);
	nest.views[0] = qnn_view_whole(qnn_builder_write(builder, node), node);
	qnn_nest_add(builder, &nest);
}

const struct qnn_algorithm qnn_matmul_algorithm = {"matmul", QNN_OP_MATMUL, .pack = pack_matmul};
