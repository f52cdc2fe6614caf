/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Picking single elements along one axis is three nodes: a lookup turns each index into an offset,
 * a constant adds the offset of the other axes, and a gather takes the element. This is all three
 * in one loop, for elements of four bytes.
 */

#include "graph/move.h"
#include "ops/move/gather.h"

struct elements_step {
	struct qnn_step step;
	const struct qnn_buffer *data, *indices, *out;
	const int32_t *offsets; /* For each value of an index. */
	const int32_t *others;	/* For each element of the result. */
	uint32_t nb_offsets, count;
	bool is_wide, fails_if_negative;
};

static inline __attribute__((always_inline)) bool
gather_sample(const struct elements_step *self, const char *data, const char *indices, char *out,
	      bool is_wide)
{
	for (size_t i = 0; i < self->count; i++) {
		int64_t index = qnn_index_at(indices, i, is_wide);

		if (__builtin_expect((uint64_t)index >= self->nb_offsets, 0)) {
			index = qnn_gather_position(index, self->nb_offsets,
						    self->fails_if_negative);
			if (index < 0)
				return false;
		}
		memcpy(out + i * sizeof(int32_t),
		       data + (size_t)(uint32_t)(self->offsets[index] + self->others[i]) *
				       sizeof(int32_t),
		       sizeof(int32_t));
	}
	return true;
}

static void
run_elements(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct elements_step self = *(const struct elements_step *)step;

	for (uint32_t sample = 0; sample < tile->nb_samples; sample++) {
		const char *data =
			qnn_tile_exact(tile, self.data) + sample * self.data->sample_size;
		const char *indices =
			qnn_tile_exact(tile, self.indices) + sample * self.indices->sample_size;
		char *out = qnn_tile_exact(tile, self.out) + sample * self.out->sample_size;
		const bool is_valid = self.is_wide ?
					      gather_sample(&self, data, indices, out, true) :
					      gather_sample(&self, data, indices, out, false);

		tile->failed |= (uint64_t)!is_valid << (tile->first + sample);
	}
}

/* The largest element of a constant of int32, or INT32_MAX if any is negative. */
static int64_t
largest_offset(const struct qnn_node *constant)
{
	uint32_t largest = 0;

	for (size_t i = 0; i < qnn_node_elements(constant); i++)
		largest = QNN_MAX(largest, ((const uint32_t *)constant->data)[i]);
	return QNN_MIN(largest, INT32_MAX);
}

static bool
match_elements(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_node *data = match->node->inputs[0], *sum = match->node->inputs[1];

	(void)builder;
	if (data->shape.rank != 1 || qdev_io_type_size(data->type) != sizeof(int32_t) ||
	    sum->op != QNN_OP_BINARY || sum->binary != QNN_BINARY_ADD ||
	    sum->type != QDEV_IO_TYPE_INT32)
		return false;

	const struct qnn_node *lookup = sum->inputs[0], *others = sum->inputs[1];

	return lookup->op == QNN_OP_GATHER && lookup->scan == match->node->scan &&
	       qnn_shape_equal(&lookup->shape, &sum->shape) && qnn_node_is_constant(others) &&
	       qnn_node_is_constant(lookup->inputs[0]) && lookup->inputs[0]->shape.rank == 1 &&
	       largest_offset(lookup->inputs[0]) + largest_offset(others) < data->shape.dim[0] &&
	       qnn_match_absorb(match, lookup) && qnn_match_absorb(match, sum);
}

/* A constant of int32, repeated to fill a shape. */
static const int32_t *
broadcast(struct qnn_builder *builder, const struct qnn_node *constant,
	  const struct qnn_shape *shape)
{
	const struct qnn_view view = qnn_view_broadcast(NULL, &constant->shape, 1, shape->rank);
	const size_t count = qnn_shape_span(shape, 0, shape->rank);
	int32_t *values = qnn_builder_alloc(builder, count, sizeof(*values));

	for (size_t i = 0; values != NULL && i < count; i++) {
		size_t from = 0, rest = i;

		for (uint32_t axis = shape->rank; axis-- > 0; rest /= shape->dim[axis])
			from += rest % shape->dim[axis] * view.stride[axis];
		values[i] = ((const int32_t *)constant->data)[from];
	}
	return values;
}

static void
pack_elements(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *sum = node->inputs[1], *lookup = sum->inputs[0],
			      *table = lookup->inputs[0];
	const struct elements_step step = {
		.step.run = run_elements,
		.data = qnn_builder_read(builder, node->inputs[0]),
		.indices = qnn_builder_read(builder, lookup->inputs[1]),
		.out = qnn_builder_write(builder, node),
		.offsets = broadcast(builder, table, &table->shape),
		.others = broadcast(builder, sum->inputs[1], &sum->shape),
		.nb_offsets = table->shape.dim[0],
		.count = qnn_node_elements(node),
		.is_wide = lookup->inputs[1]->type == QDEV_IO_TYPE_INT64,
		.fails_if_negative = lookup->arithmetic.fails_on_negative_index,
	};

	qnn_builder_add_exact_step(builder, &step.step, sizeof(step));
}

const struct qnn_algorithm qnn_gather_elements_algorithm = {"gather elements", QNN_OP_GATHER,
							    match_elements, .pack = pack_elements};
