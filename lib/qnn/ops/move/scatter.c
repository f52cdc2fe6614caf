/* SPDX-License-Identifier: BSD-3-Clause */

/* SCATTER: copies the data, and then puts each update in its place. */

#include "graph/move.h"
#include "ops/move/gather.h"
#include "ops/nest.h"

/* It sees the result as [outer, length, inner], and the updates as [outer, count, inner]. */
struct scatter_step {
	struct qnn_step step;
	const struct qnn_buffer *indices, *updates, *out;
	size_t outer, count, inner, element_size;
	uint32_t length;
	bool is_wide, fails_if_negative;
};

static inline __attribute__((always_inline)) bool
scatter_sample(const struct scatter_step *self, const char *indices, const char *updates, char *out,
	       size_t size)
{
	for (size_t outer = 0, i = 0; outer < self->outer;
	     outer++, out += self->length * self->inner * size) {
		for (size_t end = i + self->count * self->inner, inner = 0; i < end; i++) {
			const int64_t row =
				qnn_gather_position(qnn_index_at(indices, i, self->is_wide),
						    self->length, self->fails_if_negative);

			if (row < 0)
				return false;
			memcpy(out + (row * self->inner + inner) * size, updates + i * size, size);
			inner = inner + 1 < self->inner ? inner + 1 : 0;
		}
	}
	return true;
}

static void
run_scatter(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct scatter_step self = *(const struct scatter_step *)step;

	for (uint32_t sample = 0; sample < tile->nb_samples; sample++) {
		const char *indices =
			qnn_tile_exact(tile, self.indices) + sample * self.indices->sample_size;
		const char *updates =
			qnn_tile_exact(tile, self.updates) + sample * self.updates->sample_size;
		char *out = qnn_tile_exact(tile, self.out) + sample * self.out->sample_size;
		/* A constant size makes the copy of a float one move. */
		const bool is_valid =
			self.element_size == sizeof(float) ?
				scatter_sample(&self, indices, updates, out, sizeof(float)) :
				scatter_sample(&self, indices, updates, out, self.element_size);

		tile->failed |= (uint64_t)!is_valid << (tile->first + sample);
	}
}

static void
pack_scatter(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *indices = node->inputs[1];
	struct qnn_buffer *out = qnn_builder_write(builder, node);
	const struct scatter_step step = {
		.step.run = run_scatter,
		.indices = qnn_builder_read(builder, indices),
		.updates = qnn_builder_read(builder, node->inputs[2]),
		.out = out,
		.outer = qnn_shape_span(&node->shape, 0, node->axis),
		.count = indices->shape.dim[node->axis],
		.inner = qnn_shape_span(&node->shape, node->axis + 1, node->shape.rank),
		.element_size = qdev_io_type_size(node->type),
		.length = node->shape.dim[node->axis],
		.is_wide = indices->type == QDEV_IO_TYPE_INT64,
		.fails_if_negative = node->arithmetic.fails_on_negative_index,
	};

	qnn_builder_copy(builder, &node->shape, step.element_size, qnn_view_whole(out, node),
			 qnn_builder_view(builder, node->inputs[0]));
	qnn_builder_add_exact_step(builder, &step.step, sizeof(step));
}

const struct qnn_algorithm qnn_scatter_algorithm = {"scatter", QNN_OP_SCATTER,
						    .pack = pack_scatter};
