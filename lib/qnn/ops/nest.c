/* SPDX-License-Identifier: BSD-3-Clause */

/* Joins the loops of a nest where it can, and runs those that the kernel does not. */

#include "ops/nest.h"

#include <string.h>

#include "kernels/move/move.h"

struct loop {
	size_t count;
	ptrdiff_t stride[QNN_PLANE_TENSORS];
};

struct nest_step {
	struct qnn_step step;
	qnn_plane_fn kernel;
	const void *params;
	uint32_t nb_operands;
	const struct qnn_buffer *buffers[QNN_PLANE_TENSORS];
	size_t start[QNN_PLANE_TENSORS];
	ptrdiff_t trip_stride[QNN_PLANE_TENSORS];
	/* Innermost first. The count of the outermost is for one sample. */
	uint32_t nb_loops;
	const struct loop *loops;
};

static void
run_loops(const struct nest_step *self, uint32_t depth, size_t count, struct qnn_plane plane)
{
	for (size_t i = 0; i < count; i++) {
		if (depth == 2)
			self->kernel(self->params, &plane);
		else
			run_loops(self, depth - 1, self->loops[depth - 1].count, plane);
		for (uint32_t operand = 0; operand < self->nb_operands; operand++)
			plane.at[operand] += self->loops[depth].stride[operand];
	}
}

static void
run_nest(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct nest_step *self = (const void *)step;
	const struct loop *loops = self->loops;
	const uint32_t outermost = self->nb_loops - 1;
	const size_t count = loops[outermost].count * tile->nb_samples;
	struct qnn_plane plane;

	for (uint32_t operand = 0; operand < self->nb_operands; operand++)
		plane.at[operand] = qnn_tile_exact(tile, self->buffers[operand]) +
				    self->start[operand] +
				    self->trip_stride[operand] * tile->position;
	memcpy(plane.stride, loops[0].stride, sizeof(plane.stride));
	memcpy(plane.row_stride, loops[outermost > 0].stride, sizeof(plane.row_stride));
	plane.length = outermost == 0 ? count : loops[0].count;
	plane.nb_rows = outermost == 0 ? 1 : outermost == 1 ? count : loops[1].count;
	if (outermost < 2)
		self->kernel(self->params, &plane);
	else
		run_loops(self, outermost, count, plane);
}

/* Adds an outer loop, or lengthens the last one where that visits the same places. */
static uint32_t
add_loop(struct loop *loops, uint32_t nb_loops, struct loop loop)
{
	bool continues = nb_loops > 0;

	for (int operand = 0; continues && operand < QNN_PLANE_TENSORS; operand++)
		continues = loop.stride[operand] == loops[nb_loops - 1].stride[operand] *
							    (ptrdiff_t)loops[nb_loops - 1].count;
	if (continues) {
		loops[nb_loops - 1].count *= loop.count;
		return nb_loops;
	}
	loops[nb_loops] = loop;
	return nb_loops + 1;
}

static uint32_t
build_loops(const struct qnn_nest *nest, uint32_t nb_operands, struct loop *loops)
{
	struct loop samples = {.count = 1};
	uint32_t nb_loops = 0;

	for (uint32_t axis = nest->shape.rank; axis-- > 0;) {
		struct loop loop = {.count = nest->shape.dim[axis]};

		for (uint32_t operand = 0; operand < nb_operands; operand++)
			loop.stride[operand] = nest->views[operand].stride[axis];
		if (loop.count > 1)
			nb_loops = add_loop(loops, nb_loops, loop);
	}
	for (uint32_t operand = 0; operand < nb_operands; operand++)
		samples.stride[operand] = nest->views[operand].buffer->sample_size;
	return add_loop(loops, nb_loops, samples);
}

void
qnn_nest_add(struct qnn_builder *builder, const struct qnn_nest *nest)
{
	struct nest_step step = {{.run = run_nest}, .kernel = nest->kernel};
	struct loop loops[QNN_MAX_RANK + 1];

	if (qnn_builder_failed(builder))
		return;
	for (uint32_t i = 0; i < QNN_PLANE_TENSORS && nest->views[i].buffer != NULL; i++) {
		step.buffers[i] = nest->views[i].buffer;
		step.start[i] = nest->views[i].start;
		step.trip_stride[i] = nest->views[i].trip_stride;
		step.nb_operands++;
	}
	step.nb_loops = build_loops(nest, step.nb_operands, loops);

	void *params = qnn_builder_alloc(builder, 1, nest->params_size);
	void *kept_loops = qnn_builder_alloc(builder, step.nb_loops, sizeof(loops[0]));

	if (qnn_builder_failed(builder))
		return;
	step.params = memcpy(params, nest->params, nest->params_size);
	step.loops = memcpy(kept_loops, loops, step.nb_loops * sizeof(loops[0]));
	if (nest->is_exact)
		qnn_builder_add_exact_step(builder, &step.step, sizeof(step));
	else
		qnn_builder_add_step(builder, &step.step, sizeof(step));
}

/* In a transposition, moves the axis that the source runs along next to the one that the result
 * does. */
static void
pair_running_axes(struct qnn_nest *nest, ptrdiff_t element_size)
{
	uint32_t *dim = nest->shape.dim, end = nest->shape.rank;

	while (end > 0 && dim[end - 1] == 1)
		end--;
	/* Axes that follow one another in both tensors will be one loop. */
	while (end > 1 &&
	       nest->views[0].stride[end - 2] == nest->views[0].stride[end - 1] * dim[end - 1] &&
	       nest->views[1].stride[end - 2] == nest->views[1].stride[end - 1] * dim[end - 1])
		end--;
	for (uint32_t axis = 0; axis + 2 < end; axis++) {
		if (nest->views[1].stride[axis] != element_size)
			continue;

		const uint32_t length = dim[axis];

		dim[axis] = dim[axis + 1];
		dim[axis + 1] = length;
		for (int i = 0; i < 2; i++) {
			const ptrdiff_t stride = nest->views[i].stride[axis];

			nest->views[i].stride[axis] = nest->views[i].stride[axis + 1];
			nest->views[i].stride[axis + 1] = stride;
		}
	}
}

void
qnn_builder_copy(struct qnn_builder *builder, const struct qnn_shape *shape, size_t element_size,
		 struct qnn_view to, struct qnn_view from)
{
	struct qnn_nest nest = {*shape,
				{to, from},
				SIMD_TABLE(qnn_move_kernels, builder->isa)->copy_plane,
				&element_size,
				sizeof(element_size),
				.is_exact = true};

	pair_running_axes(&nest, (ptrdiff_t)element_size);
	qnn_nest_add(builder, &nest);
}
