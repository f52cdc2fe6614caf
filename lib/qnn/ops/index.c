/* SPDX-License-Identifier: BSD-3-Clause */

/* The operators that take or give indices: GATHER, and REDUCE's ARGMAX and ARGMIN. */

#include <string.h>

#include "graph/move.h"
#include "ops/ops.h"

/* Both see their data as [outer, length, inner]. */
struct index_step {
	struct qnn_step step;
	const struct qnn_buffer *data, *indices, *out;
	size_t outer, length, inner;
	size_t nb_indices; /* Of a gather's sample. */
	bool is_wide;	   /* The indices are int64. */
	bool fails_if_negative;
	bool is_float;
	float sign; /* -1 turns the smallest element into the largest. */
};

static inline __attribute__((always_inline)) bool
gather_sample(const struct index_step *self, const char *data, const char *indices, char *out,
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
	const struct index_step self = *(const struct index_step *)step;
	const char *data = qnn_tile_operand(tile, self.data);
	const char *indices = qnn_tile_operand(tile, self.indices);
	char *out = qnn_tile_at(tile, self.out);

	for (uint32_t sample = 0; sample < tile->nb_samples; sample++) {
		/* A constant size makes the copy of a label or a feature one move. */
		bool is_valid =
			self.inner == 4 ? gather_sample(&self, data, indices, out, 4) :
			self.inner == 8 ? gather_sample(&self, data, indices, out, 8) :
					  gather_sample(&self, data, indices, out, self.inner);

		tile->failed |= (uint64_t)!is_valid << (tile->first + sample);
		data += self.data->sample_size;
		indices += self.indices->sample_size;
		out += self.out->sample_size;
	}
}

static struct index_step
start_step(struct qnn_builder *builder, const struct qnn_node *node, uint32_t axis)
{
	const struct qnn_shape *shape = &node->inputs[0]->shape;

	return (struct index_step){
		.data = qnn_builder_read(builder, node->inputs[0]),
		.out = qnn_builder_write(builder, node),
		.outer = qnn_shape_span(shape, 0, axis),
		.length = shape->dim[axis],
		.inner = qnn_shape_span(shape, axis + 1, shape->rank),
	};
}

void
qnn_plan_gather(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct index_step step = start_step(builder, node, node->axis);

	step.step.run = run_gather;
	step.inner *= qdev_io_type_size(node->type);
	step.indices = qnn_builder_read(builder, node->inputs[1]);
	step.nb_indices = qnn_node_elements(node->inputs[1]);
	step.is_wide = node->inputs[1]->type == QDEV_IO_TYPE_INT64;
	step.fails_if_negative = node->arithmetic.fails_on_negative_index;
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

static inline float
element(const struct index_step *self, const void *data, size_t at)
{
	return self->sign *
	       (self->is_float ? ((const float *)data)[at] : ((const int8_t *)data)[at]);
}

/* Without branches, since which class wins is what a model exists to make unpredictable. */
static inline size_t
find_largest(const struct index_step *self, const void *data, size_t first)
{
	float largest = element(self, data, first);
	size_t found = 0;

	for (size_t i = 1; i < self->length; i++) {
		float value = element(self, data, first + i * self->inner);

		found += (i - found) & -(size_t)(value > largest);
		largest = value > largest ? value : largest;
	}
	return found;
}

static void
run_argmax(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct index_step self = *(const struct index_step *)step;
	const void *data = qnn_tile_at(tile, self.data);
	void *out = qnn_tile_at(tile, self.out);

	for (size_t outer = 0, at = 0; outer < self.outer * tile->nb_samples; outer++) {
		for (size_t inner = 0; inner < self.inner; inner++, at++) {
			size_t found =
				find_largest(&self, data, outer * self.length * self.inner + inner);

			if (self.is_wide)
				((int64_t *)out)[at] = (int64_t)found;
			else
				((int32_t *)out)[at] = (int32_t)found;
		}
	}
}

void
qnn_plan_argmax(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct index_step step = start_step(builder, node, node->reduce.axis);

	step.step.run = run_argmax;
	step.is_wide = node->type == QDEV_IO_TYPE_INT64;
	step.is_float = node->inputs[0]->type == QDEV_IO_TYPE_FLOAT32;
	step.sign = node->reduce.kind == QNN_REDUCE_ARGMAX ? 1 : -1;
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
