/* SPDX-License-Identifier: BSD-3-Clause */

/* GATHER: copies the rows that indices name, and fails a sample whose index is out of range. */

#include "ops/move/gather.h"

#include "graph/move.h"
#include "kernels/move/move.h"

struct gather_step {
	struct qnn_step step;
	const struct qnn_move_kernels *kernels;
	const struct qnn_buffer *data, *indices, *offsets, *out;
	struct qnn_picks picks; /* Of one sample. It has its offsets if the indices are constant. */
	uint32_t nb_rows;	/* Of a table. */
	bool is_wide;		/* The indices are int64. */
	bool fails_if_negative;
};

/* An index that is out of range reads row 0, and sets the bit of its sample in the result. */
static inline __attribute__((always_inline)) uint64_t
find_offsets_of(const struct gather_step *self, const char *indices, size_t count,
		uint32_t *offsets, bool is_wide)
{
	const uint32_t nb_rows = self->nb_rows, row_size = self->picks.row_size;
	uint64_t failed = 0;

	for (size_t i = 0; i < count; i++) {
		int64_t row = qnn_index_at(indices, i, is_wide);

		if (__builtin_expect((uint64_t)row >= nb_rows, 0)) {
			row = qnn_gather_position(row, nb_rows, self->fails_if_negative);
			failed |= (uint64_t)(row < 0) << i / self->picks.nb_offsets;
			row = QNN_MAX(row, 0);
		}
		offsets[i] = (uint32_t)row * row_size;
	}
	return failed;
}

static uint64_t
find_offsets(const struct gather_step *self, const char *indices, size_t count, uint32_t *offsets)
{
	return self->is_wide ? find_offsets_of(self, indices, count, offsets, true) :
			       find_offsets_of(self, indices, count, offsets, false);
}

static void
run_gather(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct gather_step *self = (const void *)step;
	const char *data = qnn_tile_exact(tile, self->data);
	char *out = qnn_tile_exact(tile, self->out);
	struct qnn_picks picks = self->picks;

	/* With constant indices, the tables of all samples are alike. */
	if (picks.offsets != NULL) {
		picks.nb_tables *= tile->nb_samples;
		self->kernels->pick_rows(&picks, data, out);
		return;
	}

	uint32_t *offsets = (uint32_t *)qnn_tile_at(tile, self->offsets);

	tile->failed |= find_offsets(self, qnn_tile_exact(tile, self->indices),
				     picks.nb_offsets * tile->nb_samples, offsets)
			<< tile->first;
	picks.offsets = offsets;
	/* With one constant table, the indices of all samples are one list. */
	if (self->data->constant != NULL && picks.nb_tables == 1) {
		picks.nb_offsets *= tile->nb_samples;
		self->kernels->pick_rows(&picks, data, out);
		return;
	}
	for (uint32_t sample = 0; sample < tile->nb_samples;
	     sample++, picks.offsets += picks.nb_offsets)
		self->kernels->pick_rows(&picks, data + sample * self->data->sample_size,
					 out + sample * self->out->sample_size);
}

static void
pack_gather(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *data = node->inputs[0], *indices = node->inputs[1];
	const size_t row_size = qnn_shape_span(&data->shape, node->axis + 1, data->shape.rank) *
				qdev_io_type_size(node->type);
	const size_t count = qnn_node_elements(indices);
	struct gather_step step = {
		.step.run = run_gather,
		.kernels = SIMD_TABLE(qnn_move_kernels, builder->isa),
		.data = qnn_builder_read(builder, data),
		.out = qnn_builder_write(builder, node),
		.picks = {NULL, count, row_size, qnn_shape_span(&data->shape, 0, node->axis),
			  row_size * data->shape.dim[node->axis]},
		.nb_rows = data->shape.dim[node->axis],
		.is_wide = indices->type == QDEV_IO_TYPE_INT64,
		.fails_if_negative = node->arithmetic.fails_on_negative_index,
	};

	if (qnn_node_is_constant(indices)) {
		uint32_t *offsets = qnn_builder_alloc(builder, count, sizeof(*offsets));

		/* The graph has checked them. */
		if (offsets != NULL)
			find_offsets(&step, indices->data, count, offsets);
		step.picks.offsets = offsets;
	} else {
		step.indices = qnn_builder_read(builder, indices);
		step.offsets = qnn_builder_temporary(builder, count * sizeof(uint32_t), 0);
	}
	qnn_builder_add_exact_step(builder, &step.step, sizeof(step));
}

const struct qnn_algorithm qnn_gather_algorithm = {"gather", QNN_OP_GATHER, .pack = pack_gather};
