/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A depthwise convolution of any shape, as a product in which each column has its own words. Floats
 * are read from the frame. An int8 word must hold several taps of one channel, so the step
 * interleaves the lines of the window, a band at a time, and multiplies each band while it is warm.
 */

#include <string.h>

#include "kernels/layers/stage.h"
#include "ops/layers/frame.h"
#include "ops/layers/layers.h"
#include "ops/quantized.h"

#define BAND_SIZE ((size_t)16 * 1024) /* A share of the first-level cache. */
/* Cycles for each vector of interleaved words, and for each line of them. */
#define INTERLEAVE_COST 1.6
#define LINE_COST 12

struct banded_step {
	struct qnn_product_step product; /* Its input is the band, and its offsets cover one. */
	const struct qnn_stage_kernels *stage;
	const struct qnn_buffer *in;
	size_t nb_lines; /* Of one sample. */
	size_t band_lines, line_rows;
	struct qnn_interleave interleave;
};

static void
run_banded(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct banded_step *self = (const void *)step;
	const struct qnn_product *product = &self->product.product;
	const size_t nb_lines = self->nb_lines * tile->nb_samples;
	const int8_t *in = (const int8_t *)qnn_tile_at(tile, self->in);
	char *band = qnn_tile_at(tile, self->product.in),
	     *out = qnn_tile_at(tile, self->product.out);

	for (size_t line = 0; line < nb_lines; line += self->band_lines) {
		const size_t count = QNN_MIN(self->band_lines, nb_lines - line);

		self->stage->interleave(&self->interleave, in, band, line, count);
		self->product.kernels->multiply(
			product, band, self->product.row_offsets, count * self->line_rows,
			out + line * self->line_rows * product->out_row_size);
	}
}

static struct qnn_interleave
describe_interleave(struct qnn_builder *builder, const struct qnn_layer *layer)
{
	const size_t channels = layer->channels, line = layer->width * channels;
	int8_t *padding = qnn_builder_alloc(builder, 1, line + QNN_SLACK);

	if (padding != NULL)
		memset(padding, qnn_zero_point(layer->node->inputs[0]), line);
	return (struct qnn_interleave){
		.y = layer->y,
		.height = layer->height,
		.out_height = layer->out_height,
		.nb_groups = QNN_DIV_UP(layer->y.size, layer->group),
		.line = line,
		.before = layer->x.pad_before * channels,
		.after = layer->x.pad_after * channels,
		.padding = padding,
	};
}

static void
pack_banded(struct qnn_builder *builder, const struct qnn_layer *layer,
	    const struct qnn_arrangement *arrangement)
{
	struct banded_step step = {
		.product = qnn_product_step_start(builder, layer, layer->node),
		.stage = SIMD_TABLE(qnn_stage_kernels, builder->isa),
		.in = qnn_builder_read(builder, layer->node->inputs[0]),
		.nb_lines = (size_t)layer->nb_images * layer->out_height,
		.line_rows = arrangement->line_rows,
		.interleave = describe_interleave(builder, layer),
	};
	struct qnn_product *product = &step.product.product;
	const size_t pixel = layer->channels * QNN_WORD_SIZE, distance = layer->x.stride * pixel;
	const size_t word_line = qnn_padded_length(&layer->x, layer->width) * pixel;
	const size_t out_line = step.interleave.nb_groups * word_line;

	step.band_lines = QNN_MAX(BAND_SIZE / out_line, 1);

	const size_t band_rows = step.band_lines * step.line_rows;
	uint32_t *offsets = qnn_builder_alloc(builder, band_rows, sizeof(*offsets));

	qnn_pack_panels(builder, layer, arrangement, pixel, word_line, product);
	if (qnn_builder_failed(builder))
		return;
	qnn_list_offsets(
		&(struct qnn_shape){2, {step.band_lines, step.line_rows}},
		&(struct qnn_view){.stride = {(ptrdiff_t)out_line,
					      (ptrdiff_t)(arrangement->row_pixels * distance)}},
		offsets);
	product->pair_distance = qnn_find_pair_distance(offsets, band_rows, 1);
	step.product.step.run = run_banded;
	step.product.row_offsets = offsets;
	step.product.nb_rows = step.nb_lines * step.line_rows;
	/* The last joined row may read the windows of pixels that are not there. */
	step.product.in = qnn_builder_temporary(
		builder, 0, step.band_lines * out_line + (arrangement->row_pixels - 1) * distance);
	qnn_product_step_add(builder, layer->node, arrangement, &step.product, sizeof(step));
}

bool
qnn_depthwise_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, match->node);

	match->can_bias_result = qnn_node_is_quantized(match->node);
	if (layer.is_float)
		qnn_frame_wish(&layer, match);
	return layer.is_depthwise && qnn_frame_fits(&layer);
}

double
qnn_depthwise_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, match->node);
	const struct qnn_arrangement arrangement = qnn_arrange_cheapest(&layer);
	const uint32_t nb_groups = QNN_DIV_UP(layer.y.size, layer.group);
	const double line_vectors = (double)qnn_padded_length(&layer.x, layer.width) *
				    layer.channels / builder->kernels->lanes;

	if (layer.is_float)
		return qnn_product_cost(&layer, &arrangement);
	return (double)layer.nb_images * layer.out_height * nb_groups *
		       (line_vectors * INTERLEAVE_COST + LINE_COST) +
	       arrangement.cost + QNN_STEP_COST;
}

void
qnn_depthwise_pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, node);
	const struct qnn_arrangement arrangement = qnn_arrange_cheapest(&layer);

	(layer.is_float ? qnn_product_pack : pack_banded)(builder, &layer, &arrangement);
}
