/* SPDX-License-Identifier: BSD-3-Clause */

/* REDUCE's ARGMAX and ARGMIN. */

#include <string.h>

#include "ops/math/math.h"

/* They see their data as [outer, length, inner]. */
struct index_step {
	struct qnn_step step;
	const struct qnn_buffer *data, *out;
	size_t outer, length, inner;
	bool is_wide; /* The indices are int64. */
	bool is_float;
	float sign; /* -1 turns the smallest element into the largest. */
};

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
qnn_pack_argmax(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct index_step step = start_step(builder, node, node->reduce.axis);

	step.step.run = run_argmax;
	step.is_wide = node->type == QDEV_IO_TYPE_INT64;
	step.is_float = node->inputs[0]->type == QDEV_IO_TYPE_FLOAT32;
	step.sign = node->reduce.kind == QNN_REDUCE_ARGMAX ? 1 : -1;
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
