/* SPDX-License-Identifier: BSD-3-Clause */

/* DENSE and CONV: how rows of the matrix kernel map to the input, and what has to be staged. */

#include "ops/layers/layer.h"

#include <string.h>

#include "graph/check.h"
#include "ops/layers/layers.h"
#include "ops/nest.h"
#include "ops/quantized.h"

#define ENDLESS (1u << 31) /* More rows than any tile has, and even. */
/* Interleaved lines that are written and then read: a share of the first-level cache. */
#define BAND_SIZE ((size_t)16 * 1024)

struct layer_step {
	struct qnn_step step;
	const struct qnn_gemm_kernels *kernels;
	const struct qnn_buffer *in, *out;
	uint8_t bias;	/* See qnn_builder_bias(). */
	size_t nb_rows; /* Of one sample. */
	struct qnn_gemm gemm;
};

struct frame_step {
	struct qnn_step step;
	void (*kernel)(const struct qnn_frame *frame, const char *in, char *out, size_t nb_images);
	struct qnn_buffer *in, *out;
	size_t nb_images; /* Of one sample. */
	struct qnn_frame frame;
};

/* An int8 depthwise layer, which alternates between interleaving a band of lines and using it. */
struct banded_step {
	struct layer_step layer;
	const struct qnn_stage_kernels *stage;
	struct qnn_buffer *band;
	size_t nb_lines; /* Of one sample. */
	size_t band_lines;
	struct qnn_interleave interleave;
};

/* The staged input, as the product sees it. In bytes. */
struct strides {
	size_t pixel;
	size_t tap_line; /* From one line of the window's words to the next. */
	size_t out_line, image;
};

static void
run_layer(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct layer_step *self = (const void *)step;

	self->kernels->gemm(&self->gemm, qnn_tile_at(tile, self->in), qnn_tile_at(tile, self->out),
			    self->nb_rows * tile->nb_samples, self->bias);
}

static void
run_frame(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct frame_step *self = (const void *)step;

	self->kernel(&self->frame, qnn_tile_at(tile, self->in), qnn_tile_at(tile, self->out),
		     self->nb_images * tile->nb_samples);
}

/* Without padding, a whole tile is one line. */
static void
run_unpadded_frame(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct frame_step *self = (const void *)step;
	struct qnn_frame frame = {.nb_lines = 1, .line = self->in->sample_size * tile->nb_samples};

	self->kernel(&frame, qnn_tile_at(tile, self->in), qnn_tile_at(tile, self->out), 1);
}

static void
run_banded(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct banded_step *self = (const void *)step;
	const struct layer_step *layer = &self->layer;
	const size_t nb_lines = self->nb_lines * tile->nb_samples, width = layer->gemm.width;
	const int8_t *in = (const int8_t *)qnn_tile_at(tile, layer->in);
	char *band = qnn_tile_at(tile, self->band), *out = qnn_tile_at(tile, layer->out);

	for (size_t line = 0; line < nb_lines; line += self->band_lines) {
		size_t count = QNN_MIN(self->band_lines, nb_lines - line);

		self->stage->interleave(&self->interleave, in, band, line, count);
		layer->kernels->gemm(&layer->gemm, band,
				     out + line * width * layer->gemm.out_row_size, count * width,
				     layer->bias);
	}
}

static bool
is_padded(const struct qnn_layer *layer)
{
	return layer->y.pad_before + layer->y.pad_after + layer->x.pad_before + layer->x.pad_after >
	       0;
}

static bool
is_pointwise(const struct qnn_window *window)
{
	return window->size == 1 && window->stride == 1;
}

static size_t
padded(const struct qnn_window *window, uint32_t length)
{
	return (size_t)window->pad_before + length + window->pad_after;
}

static struct qnn_layer
describe(const struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_shape *in = &node->inputs[0]->shape, *weights = &node->inputs[1]->shape;
	const struct qnn_window point = {.size = 1, .stride = 1, .dilation = 1};
	const bool is_conv = node->op == QNN_OP_CONV;
	struct qnn_layer layer = {
		.node = node,
		.is_float = !qnn_node_is_quantized(node),
		.is_depthwise = is_conv && node->conv.groups > 1,
		.channels = in->dim[in->rank - 1],
		.out_channels = weights->dim[0],
		.y = is_conv ? node->conv.y : point,
		.x = is_conv ? node->conv.x : point,
		.group = qnn_node_is_quantized(node) ? builder->kernels->dot_group : 1,
	};

	if (layer.x.size == 1)
		layer.x.dilation = 1;
	if (is_pointwise(&layer.y) && is_pointwise(&layer.x) && !is_padded(&layer)) {
		layer.nb_images = layer.height = layer.out_height = 1;
		layer.width = layer.out_width = qnn_shape_span(in, 0, in->rank - 1);
		return layer;
	}
	layer.nb_images = in->dim[0];
	layer.height = in->dim[1];
	layer.width = in->dim[2];
	layer.out_height = node->shape.dim[1];
	layer.out_width = node->shape.dim[2];
	return layer;
}

/* The input as words, inside its padding. */
static struct qnn_buffer *
add_frame(struct qnn_builder *builder, const struct qnn_layer *layer, struct strides *strides)
{
	const struct qnn_stage_kernels *kernels = SIMD_TABLE(qnn_stage_kernels, builder->isa);
	const struct qnn_node *x = layer->node->inputs[0];
	struct qnn_buffer *in = qnn_builder_read(builder, x);
	const size_t channels = layer->channels, line = padded(&layer->x, layer->width) * channels;
	const size_t operand_size = WORD_SIZE / layer->group;

	*strides = (struct strides){
		.pixel = channels * operand_size,
		.tap_line = layer->y.dilation * line * operand_size,
		.out_line = layer->y.stride * line * operand_size,
		.image = padded(&layer->y, layer->height) * line * operand_size,
	};
	if (!is_padded(layer) && layer->is_float)
		return in;
	if (!is_padded(layer) && operand_size == 1 &&
	    qnn_builder_bias(builder, x) == builder->kernels->dot_bias)
		return in;

	struct frame_step step = {
		.step.run = is_padded(layer) ? run_frame : run_unpadded_frame,
		.kernel = layer->is_float ? kernels->frame_f32 : kernels->frame_s8,
		.in = in,
		.out = qnn_builder_temporary(builder, layer->nb_images * strides->image, 0),
		.nb_images = layer->nb_images,
		.frame =
			{
				.nb_lines = layer->height,
				.line = layer->width * channels,
				.before =
					layer->y.pad_before * line + layer->x.pad_before * channels,
				.gap = line - layer->width * channels,
				.after = layer->y.pad_after * line + layer->x.pad_after * channels,
				.zero_point = layer->is_float ? 0 : qnn_zero_point(x),
			},
	};

	qnn_builder_add_step(builder, &step.step, sizeof(step));
	return step.out;
}

static void
add_band(struct qnn_builder *builder, const struct qnn_layer *layer, struct banded_step *step,
	 struct strides *strides)
{
	const struct qnn_node *x = layer->node->inputs[0];
	const size_t channels = layer->channels, line = layer->width * channels;
	const uint32_t nb_groups = QNN_DIV_UP(layer->y.size, layer->group);
	int8_t *padding = qnn_builder_alloc(builder, 1, line + QNN_SLACK / WORD_SIZE);

	strides->pixel = channels * WORD_SIZE;
	strides->tap_line = padded(&layer->x, layer->width) * strides->pixel;
	strides->out_line = nb_groups * strides->tap_line;
	strides->image = layer->out_height * strides->out_line;
	if (padding == NULL)
		return;
	step->layer.step.run = run_banded;
	step->stage = SIMD_TABLE(qnn_stage_kernels, builder->isa);
	step->layer.in = qnn_builder_read(builder, x);
	step->nb_lines = (size_t)layer->nb_images * layer->out_height;
	step->band_lines = QNN_MAX(BAND_SIZE / strides->out_line, 1);
	step->band = qnn_builder_temporary(builder, 0, step->band_lines * strides->out_line);
	step->interleave = (struct qnn_interleave){
		.y = layer->y,
		.height = layer->height,
		.out_height = layer->out_height,
		.nb_groups = nb_groups,
		.line = line,
		.before = layer->x.pad_before * channels,
		.after = layer->x.pad_after * channels,
		.padding = memset(padding, qnn_zero_point(x), line),
	};
}

static void
address_rows(struct qnn_builder *builder, const struct qnn_layer *layer,
	     const struct strides *strides, struct qnn_gemm *gemm)
{
	const uint32_t runs_per_line =
		layer->is_depthwise || layer->x.dilation > 1 ? layer->x.size : 1;
	uint32_t *offsets = qnn_builder_alloc(builder, gemm->nb_steps, sizeof(*offsets));

	if (offsets == NULL)
		return;
	gemm->offsets = offsets;
	while (offsets < gemm->offsets + gemm->nb_steps) {
		for (uint32_t run = 0; run < layer->nb_runs; run++) {
			size_t start =
				run / runs_per_line * strides->tap_line +
				(size_t)(run % runs_per_line) * layer->x.dilation * strides->pixel;

			for (uint32_t step = 0; step < layer->run_steps; step++)
				*offsets++ = start + qnn_layer_step_start(layer, step) * WORD_SIZE;
		}
	}
	gemm->width = qnn_layer_rows(layer);
	gemm->height = layer->out_height;
	gemm->pixel_step = (size_t)layer->fold * layer->x.stride * strides->pixel;
	gemm->line_skip = strides->out_line - gemm->width * gemm->pixel_step;
	gemm->image_skip = strides->image - gemm->height * strides->out_line;
}

/* Copies each line of a product into the node's result, without the pixels past its end. */
static void
add_trimming(struct qnn_builder *builder, const struct qnn_layer *layer, struct qnn_buffer *product,
	     struct qnn_buffer *result)
{
	const size_t size = qdev_io_type_size(layer->node->type);
	const struct qnn_shape kept = {
		3, {layer->nb_images * layer->out_height, layer->out_width, layer->out_channels}};
	struct qnn_shape computed = kept;

	computed.dim[1] = qnn_layer_rows(layer) * layer->fold;
	qnn_builder_copy(builder, &kept, size, qnn_view_broadcast(result, &kept, size, 3),
			 qnn_view_broadcast(product, &computed, size, 3));
}

/* Completes and adds a step whose input is planned already. */
static void
add_product(struct qnn_builder *builder, const struct qnn_layer *layer, struct layer_step *step,
	    size_t step_size)
{
	const bool in_place = qnn_layer_writes_in_place(layer);
	const size_t row_size =
		(size_t)layer->fold * layer->out_channels * qdev_io_type_size(layer->node->type);
	const size_t nb_rows = (size_t)layer->nb_images * layer->out_height * qnn_layer_rows(layer);
	struct qnn_buffer *result = qnn_builder_write(builder, layer->node);
	struct qnn_buffer *out =
		in_place ? result : qnn_builder_temporary(builder, nb_rows * row_size, 0);

	if (qnn_builder_failed(builder))
		return;
	out->extra_size += (step->kernels->max_rows - 1) * row_size;
	step->out = out;
	step->bias = qnn_builder_bias(builder, layer->node);
	step->nb_rows = nb_rows;
	step->gemm.out_row_size = row_size;
	qnn_builder_add_step(builder, &step->step, step_size);
	if (!in_place)
		add_trimming(builder, layer, out, result);
}

static void
pack_layer(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_layer layer = describe(builder, node);
	struct banded_step step = {
		.layer = {.step.run = run_layer,
			  .kernels = SIMD_TABLE(qnn_gemm_kernels, builder->isa)}};
	struct qnn_gemm *gemm = &step.layer.gemm;
	const bool is_banded = layer.is_depthwise && !layer.is_float;
	struct qnn_buffer *words;
	struct strides strides;

	/* This bounds every size and offset below. */
	if (!QNN_SUPPORTED(builder->graph,
			   (double)padded(&layer.y, layer.height) * padded(&layer.x, layer.width) *
					   layer.channels * layer.nb_images <=
				   QNN_MAX_SCRATCH,
			   "the padded input is past the limit on scratch memory"))
		return;
	qnn_layer_arrange(&layer, builder->kernels->lanes);
	if (is_banded) {
		add_band(builder, &layer, &step, &strides);
		words = step.band;
	} else {
		step.layer.in = words = add_frame(builder, &layer, &strides);
	}
	qnn_layer_pack(builder, &layer, gemm);
	address_rows(builder, &layer, &strides, gemm);
	if (qnn_builder_failed(builder))
		return;

	/* The last row of a fold may read the windows of pixels that are not there. */
	words->extra_size += (size_t)(layer.fold - 1) * layer.x.stride * strides.pixel;
	/* Evenly spaced rows are one endless line, which the kernel lists fastest. */
	if (!is_banded && gemm->line_skip == 0 && gemm->image_skip == 0)
		gemm->width = ENDLESS;
	add_product(builder, &layer, &step.layer, is_banded ? sizeof(step) : sizeof(step.layer));
}

static bool
match_layer(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_layer layer = describe(builder, match->node);

	match->can_bias_result = !layer.is_float;
	if (!layer.is_float && !layer.is_depthwise && !is_padded(&layer))
		match->wants_biased = match->node->inputs[0];
	return true;
}

/* Two vectors of products in a cycle. */
static double
cost_of_layer(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_layer layer = describe(builder, match->node);
	const double depth = (double)qnn_node_elements(match->node->inputs[1]) / layer.out_channels;

	return (double)qnn_node_elements(match->node) * (depth / layer.group + 4) /
		       (2 * builder->kernels->lanes) +
	       1;
}

const struct qnn_algorithm qnn_dense_algorithm = {"dense", QNN_OP_DENSE, match_layer, cost_of_layer,
						  pack_layer};
const struct qnn_algorithm qnn_conv_algorithm = {"conv", QNN_OP_CONV, match_layer, cost_of_layer,
						 pack_layer};
