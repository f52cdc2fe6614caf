/* SPDX-License-Identifier: BSD-3-Clause */

/* Lists a product's rows at load, and runs the product over a tile. */

#include "ops/layers/product_step.h"

#include "ops/layers/constants.h"
#include "ops/nest.h"

/* A list this long makes the call of the kernel, and its last rows, a small share of the work. */
#define ENOUGH_ROWS 1024

/* Rows that are the elements of a shape in a view. */
struct qnn_row_grid {
	struct qnn_shape shape;
	struct qnn_view view;
};

/* Lists rows from the given one to the end of its line, or until the list is full. */
static size_t
list_line(const struct qnn_row_grid *grid, size_t first, size_t room, uint32_t *offsets)
{
	const uint32_t last = grid->shape.rank - 1, length = grid->shape.dim[last];
	const size_t count = QNN_MIN(length - first % length, room);
	size_t offset = grid->view.start;

	for (uint32_t axis = grid->shape.rank; axis-- > 0; first /= grid->shape.dim[axis])
		offset += first % grid->shape.dim[axis] * grid->view.stride[axis];
	for (size_t i = 0; i < count; i++, offset += grid->view.stride[last])
		offsets[i] = offset;
	return count;
}

static void
run_unlisted(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct qnn_product_step *self = (const void *)step;
	char *out = qnn_tile_at(tile, self->out);
	uint32_t offsets[ENOUGH_ROWS];

	for (uint32_t sample = 0; sample < tile->nb_samples; sample++) {
		const char *in = qnn_tile_at(tile, self->in) + sample * self->in->sample_size;

		for (size_t row = 0, count = 0; row < self->nb_rows; row += count) {
			const size_t room = QNN_MIN(self->nb_rows - row, ENOUGH_ROWS);

			for (count = 0; count < room;)
				count += list_line(self->grid, row + count, room - count,
						   offsets + count);
			self->kernels->multiply(&self->product, in, offsets, count, out);
			out += count * self->product.out_row_size;
		}
	}
}

static void
multiply(const struct qnn_product_step *step, const struct qnn_tile *tile, const char *in,
	 size_t nb_rows, char *out)
{
	(void)tile;
	step->kernels->multiply(&step->product, in, step->row_offsets, nb_rows, out);
}

static __attribute__((noinline)) void
run_listed(const struct qnn_step *step, struct qnn_tile *tile)
{
	qnn_product_step_walk((const void *)step, tile, multiply);
}

/* Both ways out are jumps, so a lone sample reaches its kernel without a stack frame. */
static void
run_row_for_each_sample(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct qnn_product_step *self = (const void *)step;

	if (tile->nb_samples == 1)
		self->multiply_row(&self->product, qnn_tile_at(tile, self->in) + self->first_offset,
				   qnn_tile_at(tile, self->out));
	else
		run_listed(step, tile);
}

struct qnn_product_step
qnn_product_step_start(const struct qnn_builder *builder, const struct qnn_layer *layer,
		       const struct qnn_node *result)
{
	return (struct qnn_product_step){
		.step.run = run_listed,
		.kernels = SIMD_TABLE(qnn_product_kernels, builder->isa),
		.product.finish = qnn_layer_finish(builder, layer, result),
	};
}

void
qnn_list_offsets(const struct qnn_shape *shape, const struct qnn_view *view, uint32_t *offsets)
{
	size_t count = 1;

	offsets[0] = view->start;
	for (uint32_t axis = shape->rank; axis-- > 0; count *= shape->dim[axis])
		for (size_t i = count; i < count * shape->dim[axis]; i++)
			offsets[i] = offsets[i - count] + (uint32_t)view->stride[axis];
}

size_t
qnn_find_pair_distance(const uint32_t *offsets, size_t nb_rows, size_t nb_pooled)
{
	if (nb_rows < 2 || offsets[nb_pooled] < offsets[0])
		return 0;

	const uint32_t distance = offsets[nb_pooled] - offsets[0];

	for (size_t row = 0; row + 1 < nb_rows; row += 2)
		for (size_t i = row * nb_pooled; i < (row + 1) * nb_pooled; i++)
			if (offsets[i + nb_pooled] - offsets[i] != distance)
				return 0;
	return distance;
}

void
qnn_product_step_set_rows(struct qnn_builder *builder, struct qnn_product_step *step,
			  const uint32_t *offsets, size_t nb_rows)
{
	const size_t count = nb_rows * step->product.nb_pooled;
	const uint32_t nb_samples = QNN_MIN(QNN_DIV_UP(ENOUGH_ROWS, nb_rows), QNN_MAX_BATCH);
	uint32_t *all = qnn_builder_alloc(builder, nb_samples * count, sizeof(*all));

	if (qnn_builder_failed(builder))
		return;
	for (size_t i = 0; i < nb_samples * count; i++)
		all[i] = i < count ? offsets[i] : all[i - count] + step->in->sample_size;
	step->multiply_row = step->kernels->find_row_kernel(&step->product);
	step->first_offset = offsets[0];
	if (nb_rows == 1 && step->multiply_row != NULL)
		step->step.run = run_row_for_each_sample;
	step->nb_rows = nb_rows;
	step->listed_samples = nb_samples;
	step->row_offsets = all;
	step->product.pair_distance =
		qnn_find_pair_distance(all, nb_samples * nb_rows, step->product.nb_pooled);
}

void
qnn_product_step_view_rows(struct qnn_builder *builder, struct qnn_product_step *step,
			   const struct qnn_shape *shape, const struct qnn_view *view)
{
	const size_t nb_rows = qnn_shape_span(shape, 0, shape->rank);

	step->in = view->buffer;
	if (nb_rows > QNN_MAX_LISTED_ROWS) {
		const uint32_t last = shape->rank - 1;

		step->step.run = run_unlisted;
		step->nb_rows = nb_rows;
		step->grid = qnn_graph_copy_in(builder->graph, builder->scratch.arena,
					       &(struct qnn_row_grid){*shape, *view}, 1,
					       sizeof(*step->grid));
		if (shape->dim[last] % 2 == 0)
			step->product.pair_distance = QNN_MAX(view->stride[last], 0);
		return;
	}

	uint32_t *offsets = qnn_graph_alloc(builder->graph, nb_rows, sizeof(*offsets));

	if (offsets == NULL)
		return;
	qnn_list_offsets(shape, view, offsets);
	qnn_product_step_set_rows(builder, step, offsets, nb_rows);
}

void
qnn_product_step_add(struct qnn_builder *builder, const struct qnn_node *result,
		     const struct qnn_arrangement *arrangement, struct qnn_product_step *step,
		     size_t step_size)
{
	const size_t size = qdev_io_type_size(result->type), row_size = step->product.out_row_size;
	const bool is_trimmed = step->nb_rows * row_size != qnn_node_size(result);
	struct qnn_buffer *buffer = qnn_builder_write(builder, result);

	step->out =
		is_trimmed ? qnn_builder_temporary(builder, step->nb_rows * row_size, 0) : buffer;
	if (qnn_builder_failed(builder))
		return;
	step->out->extra_size += (step->kernels->max_rows - 1) * row_size;
	qnn_builder_add_step(builder, &step->step, step_size);
	if (!is_trimmed)
		return;

	const uint32_t nb_lines = step->nb_rows / arrangement->line_rows;
	const struct qnn_shape kept = {2, {nb_lines, qnn_node_elements(result) / nb_lines}};
	const struct qnn_shape computed = {2, {nb_lines, arrangement->line_rows * row_size / size}};

	qnn_builder_copy(builder, &kept, size, qnn_view_broadcast(buffer, &kept, size, 2),
			 qnn_view_broadcast(step->out, &computed, size, 2));
}
