/* SPDX-License-Identifier: BSD-3-Clause */

/* TOP_K: the places of the largest or smallest elements of each row. */

#include <math.h>

#include "ops/math/math.h"

/* TOP_K searches a row of up to this many vectors as one block. */
#define MAX_SINGLE_BLOCK 12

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
