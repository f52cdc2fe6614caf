/* SPDX-License-Identifier: BSD-3-Clause */

/* GATHER: copies the rows that indices name, and fails a sample whose index is out of range. */

#include "ops/move/gather.h"

#include <string.h>

#include "graph/move.h"

/* It sees its data as [outer, length] rows. */
struct gather_step {
	struct qnn_step step;
	const struct qnn_buffer *data, *indices, *out;
	size_t outer, length, row_size;
	size_t nb_indices; /* Of one sample. */
	bool is_wide;	   /* The indices are int64. */
	bool fails_if_negative;
};

static inline __attribute__((always_inline)) bool
gather_sample(const struct gather_step *self, const char *data, const char *indices, char *out,
	      size_t size)
{
	bool all_in_range = true;

	for (size_t outer = 0; outer < self->outer; outer++, data += self->length * size) {
		for (size_t i = 0; i < self->nb_indices; i++, out += size) {
			int64_t at =
				qnn_gather_position(self->is_wide ? ((const int64_t *)indices)[i] :
								    ((const int32_t *)indices)[i],
						    self->length, self->fails_if_negative);

			all_in_range &= at >= 0;
			memcpy(out, data + QNN_MAX(at, 0) * size, size);
		}
	}
	return all_in_range;
}

static void
run_gather(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct gather_step self = *(const struct gather_step *)step;
	const char *data = qnn_tile_operand(tile, self.data);
	const char *indices = qnn_tile_operand(tile, self.indices);
	char *out = qnn_tile_at(tile, self.out);

	for (uint32_t sample = 0; sample < tile->nb_samples; sample++) {
		/* A constant size makes the copy of a label or a feature one move. */
		bool is_valid = self.row_size == 4 ?
					gather_sample(&self, data, indices, out, 4) :
				self.row_size == 8 ?
					gather_sample(&self, data, indices, out, 8) :
					gather_sample(&self, data, indices, out, self.row_size);

		tile->failed |= (uint64_t)!is_valid << (tile->first + sample);
		data += self.data->sample_size;
		indices += self.indices->sample_size;
		out += self.out->sample_size;
	}
}

static void
pack_gather(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *data = node->inputs[0], *indices = node->inputs[1];
	const struct gather_step step = {
		.step.run = run_gather,
		.data = qnn_builder_read(builder, data),
		.indices = qnn_builder_read(builder, indices),
		.out = qnn_builder_write(builder, node),
		.outer = qnn_shape_span(&data->shape, 0, node->axis),
		.length = data->shape.dim[node->axis],
		.row_size = qnn_shape_span(&data->shape, node->axis + 1, data->shape.rank) *
			    qdev_io_type_size(node->type),
		.nb_indices = qnn_node_elements(indices),
		.is_wide = indices->type == QDEV_IO_TYPE_INT64,
		.fails_if_negative = node->arithmetic.fails_on_negative_index,
	};

	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

const struct qnn_algorithm qnn_gather_algorithm = {"gather", QNN_OP_GATHER, .pack = pack_gather};
