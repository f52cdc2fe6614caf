/* SPDX-License-Identifier: BSD-3-Clause */

/* Cuts a 3 x 3 depthwise convolution into the stripes of kernels/layers/depthwise.h. */

#include "kernels/layers/depthwise.h"
#include "ops/layers/constants.h"
#include "ops/layers/layers.h"
#include "ops/quantized.h"

#define TAPS QNN_STRIPE_TAPS
#define MAX_LINE_SIZE ((size_t)1 << 20)
#define MAX_PATTERNS 256
/* The lines of a band are far apart, and few such lines stay in the first-level cache together. */
#define FLOAT_BAND_LINES 12

struct stripes_step {
	struct qnn_step step;
	const struct qnn_depthwise_kernels *kernels;
	const struct qnn_buffer *in, *out;
	size_t nb_images; /* Of one sample. */
	struct qnn_depthwise depthwise;
};

/* A line of the result is cut into runs, and each run into stripes. Sizes are in bytes. */
struct cut {
	size_t element_size, vector_size, pixel_size;
	size_t run_size; /* A whole line, unless a stride leaves gaps between a vector's inputs. */
	size_t nb_stripes;
	size_t nb_patterns; /* Stripes that start at the same channel share their panels. */
	bool gathers_quads;
	uint32_t band_lines;
};

static void
run_stripes(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct stripes_step *self = (const void *)step;

	self->kernels->convolve(&self->depthwise, qnn_tile_at(tile, self->in),
				qnn_tile_at(tile, self->out), self->nb_images * tile->nb_samples);
}

static struct cut
cut_line(const struct qnn_layer *layer)
{
	const uint32_t most_lines = layer->is_float ? FLOAT_BAND_LINES : QNN_MAX_BAND_LINES;
	struct cut cut = {
		.element_size = layer->is_float ? sizeof(float) : 1,
		.vector_size = layer->kernels->lanes * QNN_WORD_SIZE,
		.nb_patterns = 1,
		.band_lines =
			QNN_DIV_UP(layer->out_height, QNN_DIV_UP(layer->out_height, most_lines)),
	};

	cut.pixel_size = layer->channels * cut.element_size;
	cut.gathers_quads = layer->x.stride == 2 && cut.pixel_size % QNN_QUAD_SIZE == 0 &&
			    cut.pixel_size <= cut.vector_size / 2;
	if (layer->x.stride == 2 && !cut.gathers_quads) {
		cut.run_size = cut.pixel_size;
		cut.nb_patterns = QNN_DIV_UP(cut.run_size, cut.vector_size);
		cut.nb_stripes = layer->out_width * cut.nb_patterns;
		return cut;
	}
	cut.run_size = layer->out_width * cut.pixel_size;
	cut.nb_stripes = QNN_DIV_UP(cut.run_size, cut.vector_size);
	while (cut.nb_patterns < cut.nb_stripes &&
	       cut.nb_patterns * cut.vector_size % cut.pixel_size != 0)
		cut.nb_patterns++;
	return cut;
}

static bool
suits(const struct qnn_window *window)
{
	return window->size == TAPS && window->dilation == 1 && window->stride <= 2 &&
	       window->pad_before <= 1 && window->pad_after <= 1;
}

bool
qnn_stripes_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, match->node);

	match->can_bias_result = !layer.is_float;
	return layer.is_depthwise && !qnn_node_is_integer(match->node) && suits(&layer.y) &&
	       suits(&layer.x) && layer.y.stride == layer.x.stride &&
	       (size_t)layer.width * layer.channels <= MAX_LINE_SIZE &&
	       cut_line(&layer).nb_patterns <= MAX_PATTERNS && qnn_layer_count_pieces(&layer) == 1;
}

/* For one line of the window. */
static uint32_t
count_words(const struct qnn_layer *layer)
{
	return QNN_DIV_UP(TAPS, layer->group);
}

static uint32_t
count_panels(const struct qnn_layer *layer)
{
	return layer->is_float ? 1 : 4;
}

/* Starting a stripe, and the lines above its first result, take about as long as two results. */
double
qnn_stripes_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, match->node);
	const struct cut cut = cut_line(&layer);
	const double loading = (layer.is_float ? 1 : count_words(&layer) * 2.5) * layer.x.stride;
	const double line =
		count_panels(&layer) * (TAPS * count_words(&layer) * qnn_term_cost(&layer) +
					qnn_finish_cost(&layer)) +
		loading;
	const uint32_t nb_bands = QNN_DIV_UP(layer.out_height, cut.band_lines);

	return (double)layer.nb_images * (double)cut.nb_stripes *
		       (layer.out_height + 2 * nb_bands) * line +
	       QNN_STEP_COST;
}

/* The panels of a stripe whose first byte is this far into a pixel. */
static const char *
pack_pattern(struct qnn_builder *builder, const struct qnn_layer *layer,
	     const struct stripes_step *step, size_t start)
{
	const size_t lanes = builder->kernels->lanes, nb_terms = TAPS * count_words(layer);
	const size_t nb_slots = layer->is_float ? 1 : QNN_HEADER_SLOTS;
	const size_t panel_words = (nb_slots + nb_terms) * lanes;
	uint32_t *panels =
		qnn_builder_alloc(builder, count_panels(layer) * panel_words, QNN_WORD_SIZE);
	uint32_t picks[TAPS * (TAPS + 1)], words[TAPS * TAPS], header[QNN_HEADER_SLOTS];
	const uint32_t line_picks = count_words(layer) * layer->group;

	for (uint32_t i = 0; i < TAPS * line_picks; i++)
		picks[i] = i % line_picks < TAPS ? i / line_picks * TAPS + i % line_picks :
						   QNN_PICK_ZERO;
	for (size_t i = 0; panels != NULL && i < count_panels(layer) * lanes; i++) {
		const size_t panel = i / lanes, lane = i % lanes;
		const size_t element =
			layer->is_float ? start / sizeof(float) + lane :
					  start + lane / 4 * QNN_QUAD_SIZE + panel * 4 + lane % 4;
		const uint32_t channel = element % layer->channels;
		uint32_t *to = panels + panel * panel_words + lane;

		qnn_layer_header(layer, &step->depthwise.finish, channel,
				 step->kernels->operand_bias, header);
		qnn_layer_pick(layer, channel, 0, picks, TAPS * line_picks, words);
		qnn_deal_words(to, lanes, header, nb_slots);
		qnn_deal_words(to + nb_slots * lanes, lanes, words, nb_terms);
	}
	return (const char *)panels;
}

/* The stripe that writes from this byte of a result line on. */
static struct qnn_stripe
place_stripe(const struct qnn_layer *layer, const struct cut *cut, size_t target)
{
	const int64_t pixel = (int64_t)cut->pixel_size, start = (int64_t)target;
	const int64_t size = QNN_MIN(cut->run_size - target % cut->run_size, cut->vector_size);
	const int64_t middle =
		(start / pixel * layer->x.stride + 1 - layer->x.pad_before) * pixel + start % pixel;
	/* Only the first pixel's left tap can be padding, and only the last pixel's right tap. */
	const int64_t last = layer->out_width - 1;
	const bool is_right_padded =
		last * layer->x.stride + 2 - layer->x.pad_before >= layer->width;
	const int64_t left_start = layer->x.pad_before > 0 ? pixel - start : 0;
	const int64_t right_end = is_right_padded ? last * pixel - start : size;

	/* A tap that is all padding reads the middle one's bytes, which are sure to exist. */
	return (struct qnn_stripe){
		.sources = {(int32_t)(left_start < size ? middle - pixel : middle), (int32_t)middle,
			    (int32_t)(right_end > 0 ? middle + pixel : middle)},
		.target = target,
		.size = (int8_t)size,
		.left_start = (int8_t)QNN_MIN(QNN_MAX(left_start, 0), size),
		.right_end = (int8_t)QNN_MIN(QNN_MAX(right_end, 0), size),
	};
}

void
qnn_stripes_pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, node);
	const struct cut cut = cut_line(&layer);
	const size_t line_size = layer.width * cut.pixel_size;
	const size_t padding_size = line_size + (size_t)2 * QNN_SLACK;
	struct qnn_stripe *stripes = qnn_builder_alloc(builder, cut.nb_stripes, sizeof(*stripes));
	char *padding = qnn_builder_alloc(builder, 1, padding_size);

	if (qnn_builder_failed(builder))
		return;
	memset(padding, layer.is_float ? 0 : qnn_zero_point(node->inputs[0]), padding_size);

	struct stripes_step step = {
		.step.run = run_stripes,
		.kernels = SIMD_TABLE(qnn_depthwise_kernels, builder->isa),
		.in = qnn_builder_read(builder, node->inputs[0]),
		.out = qnn_builder_write(builder, node),
		.nb_images = layer.nb_images,
		.depthwise = {stripes, cut.nb_stripes, layer.height, layer.out_height,
			      layer.y.stride, layer.y.pad_before, cut.band_lines, line_size,
			      layer.out_width * cut.pixel_size, .padding = padding + QNN_SLACK,
			      .finish = qnn_layer_finish(builder, &layer, node)},
	};

	for (size_t at = 0; cut.gathers_quads && at < cut.vector_size; at += QNN_QUAD_SIZE)
		step.depthwise.quad_offsets[at / QNN_QUAD_SIZE] =
			at + at / cut.pixel_size * cut.pixel_size;
	for (size_t i = 0, target = 0; i < cut.nb_stripes; target += stripes[i++].size) {
		stripes[i] = place_stripe(&layer, &cut, target);
		stripes[i].panels = i < cut.nb_patterns ? pack_pattern(builder, &layer, &step,
								       target % cut.pixel_size) :
							  stripes[i - cut.nb_patterns].panels;
	}
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
