/* SPDX-License-Identifier: BSD-3-Clause */

/* Joins the loops of a nest where it can, and runs those that the kernel does not. */

#include "ops/nest.h"

#include <string.h>

#include "kernels/move/move.h"

/* A loop of this many turns, or a run of this many bytes, is worth a call of a kernel. */
#define LONG_LOOP 16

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

/* Innermost first. Returns how many there are. */
static uint32_t
loops_of_sample(const struct qnn_nest *nest, struct loop *loops)
{
	uint32_t nb_loops = 0;

	for (uint32_t axis = nest->shape.rank; axis-- > 0;) {
		struct loop loop = {.count = nest->shape.dim[axis]};

		for (uint32_t operand = 0; operand < QNN_PLANE_TENSORS; operand++)
			loop.stride[operand] = nest->views[operand].stride[axis];
		if (loop.count > 1)
			nb_loops = add_loop(loops, nb_loops, loop);
	}
	return nb_loops;
}

/* The loops have room for one more, which goes over the samples. */
static void
add_step(struct qnn_builder *builder, const struct qnn_nest *nest, struct loop *loops,
	 uint32_t nb_loops)
{
	struct nest_step step = {{.run = run_nest}, .kernel = nest->kernel};
	struct loop samples = {.count = 1};

	if (qnn_builder_failed(builder))
		return;
	for (uint32_t i = 0; i < QNN_PLANE_TENSORS && nest->views[i].buffer != NULL; i++) {
		step.buffers[i] = nest->views[i].buffer;
		step.start[i] = nest->views[i].start;
		step.trip_stride[i] = nest->views[i].trip_stride;
		samples.stride[i] = (ptrdiff_t)nest->views[i].buffer->sample_size;
		step.nb_operands++;
	}
	step.nb_loops = add_loop(loops, nb_loops, samples);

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

void
qnn_nest_add(struct qnn_builder *builder, const struct qnn_nest *nest)
{
	struct loop loops[QNN_MAX_RANK + 1];

	add_step(builder, nest, loops, loops_of_sample(nest, loops));
}

static void
move_loop(struct loop *loops, uint32_t from, uint32_t to)
{
	const struct loop moved = loops[from];

	memmove(&loops[to + 1], &loops[to], (from - to) * sizeof(*loops));
	loops[to] = moved;
}

/*
 * A copy may run its loops in any order, and the kernel has the innermost two. The second becomes
 * the one that the source runs along, which makes a transposition, or else a long one.
 */
static void
order_copy_loops(struct loop *loops, uint32_t nb_loops, ptrdiff_t element_size)
{
	uint32_t best = 1;

	for (uint32_t i = 1; i < nb_loops; i++) {
		if (loops[i].stride[1] == element_size &&
		    loops[i].count * element_size >= LONG_LOOP) {
			best = i;
			break;
		}
		if (loops[best].count < LONG_LOOP && loops[i].count > loops[best].count)
			best = i;
	}
	if (best < nb_loops)
		move_loop(loops, best, 1);
}

void
qnn_builder_copy(struct qnn_builder *builder, const struct qnn_shape *shape, size_t element_size,
		 struct qnn_view to, struct qnn_view from)
{
	const struct qnn_nest nest = {*shape,
				      {to, from},
				      SIMD_TABLE(qnn_move_kernels, builder->isa)->copy_plane,
				      &element_size,
				      sizeof(element_size),
				      .is_exact = true};
	struct loop loops[QNN_MAX_RANK + 1];
	uint32_t nb_loops = loops_of_sample(&nest, loops);
	const size_t run = nb_loops > 1 ? loops[0].count * element_size : 0;
	/* A short run that moves as a whole is one wider element. */
	const bool widens = (run == 2 || run == 4 || run == 8) &&
			    loops[0].stride[0] == (ptrdiff_t)element_size &&
			    loops[0].stride[1] == (ptrdiff_t)element_size;

	if (widens)
		element_size = run;
	order_copy_loops(loops + widens, nb_loops - widens, (ptrdiff_t)element_size);
	add_step(builder, &nest, loops + widens, nb_loops - widens);
}
