/* SPDX-License-Identifier: BSD-3-Clause */

/* MATMUL: a nest over the leading axes, whose elements are whole matrices. */

#include "ops/nest.h"
#include "ops/ops.h"

static struct qnn_view
matrices(const struct qnn_buffer *buffer, const struct qnn_node *node)
{
	return qnn_view_broadcast(buffer, &node->shape, sizeof(float), node->shape.rank);
}

void
qnn_plan_matmul(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *a = node->inputs[0], *b = node->inputs[1];
	const uint32_t rank = node->shape.rank;
	struct qnn_matmul sizes = {a->shape.dim[rank - 2], a->shape.dim[rank - 1],
				   b->shape.dim[rank - 1]};
	struct qnn_nest nest = {node->shape, .kernel = builder->kernels->matmul, .params = &sizes,
				.params_size = sizeof(sizes)};

	nest.shape.rank -= 2;
	nest.views[1] = matrices(qnn_builder_read(builder, a), a);
	nest.views[2] = matrices(qnn_builder_read(builder, b), b);
	nest.views[0] = matrices(qnn_builder_write(builder, node), node);
	builder->wants_flush = true;
	qnn_plan_nest(builder, &nest);
}
