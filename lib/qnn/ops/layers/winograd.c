/* SPDX-License-Identifier: BSD-3-Clause */

/* Groups a convolution's taps and transforms its weights; see kernels/layers/winograd.h. */

#include <math.h>

#include "kernels/layers/winograd.h"
#include "ops/layers/constants.h"
#include "ops/layers/layers.h"
#include "ops/quantized.h"

#define BINS QNN_WINOGRAD_BINS
#define MAX_TAPS 9 /* Along one axis. */
/* Four times an int8 sum over this many weights fits 32 bits. */
#define MAX_WEIGHTS 16000
/* Below this, a sum of nine weights cannot overflow. */
#define MAX_WEIGHT 0x1p120

/* Cycles: for a vector that is transformed, and one of a bin, and for each patch. */
#define TRANSFORM_COST 2.2
#define BIN_COST 2.4
#define PATCH_COST 21
/* A term is slower than in a direct product, since its weights come from further away. */
#define TERM_FACTOR 1.15
#define LONE_PANEL_FACTOR 1.3

/* One product of a group: its bin, and twice the factor of each of the group's weights. */
struct product_rule {
	uint32_t bin;
	int factors[3];
};

/* By a group's taps. The products are in the order in which the kernel stores their inputs. */
static const struct product_rule rules[][BINS] = {
	{{0, {2}}},
	{{0, {2}}, {3, {2}}},
	{{0, {2, 0}}, {1, {2, 2}}, {3, {0, 2}}},
	{{0, {2, 0, 0}}, {1, {1, 1, 1}}, {2, {1, -1, 1}}, {3, {0, 0, 2}}},
};

/* One product along y with one along x, for all input channels. */
struct product {
	struct qnn_winograd_group y, x;
	const struct product_rule *y_rule, *x_rule;
	size_t first_vector; /* Of the transformed inputs, for one patch, */
	size_t distance;     /* and from there to the next vector of channels. */
};

struct winograd_step {
	struct qnn_step step;
	const struct qnn_winograd_kernels *kernels;
	const struct qnn_buffer *in, *addend, *out, *work;
	size_t nb_images; /* Of one sample. */
	struct qnn_winograd winograd;
};

static void
run_winograd(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct winograd_step *self = (const void *)step;
	const struct qnn_winograd_images images = {
		.in = qnn_tile_at(tile, self->in),
		.addend = self->addend != NULL ? qnn_tile_at(tile, self->addend) : NULL,
		.out = qnn_tile_at(tile, self->out),
		.work = qnn_tile_at(tile, self->work),
		.count = self->nb_images * tile->nb_samples,
	};

	self->kernels->convolve(&self->winograd, &images);
}

/* Taps that are a stride apart go in threes, but four make two pairs, which is as cheap. */
static struct qnn_winograd_axis
describe_axis(const struct qnn_window *window, uint32_t length, uint32_t out_length)
{
	struct qnn_winograd_axis axis = {length, out_length, window->stride, window->pad_before,
					 .reach = window->size + window->stride};

	for (uint32_t phase = 0; phase < window->stride; phase++) {
		for (uint32_t tap = phase, count; tap < window->size;
		     tap += count * window->stride) {
			const uint32_t left = QNN_DIV_UP(window->size - tap, window->stride);

			count = left == 4 ? 2 : QNN_MIN(left, 3);
			axis.groups[axis.nb_groups++] = (struct qnn_winograd_group){tap, count};
		}
	}
	return axis;
}

static bool
is_2d(const struct qnn_layer *layer)
{
	return qnn_padded_length(&layer->y, layer->height) > 1;
}

static struct qnn_winograd
describe(const struct qnn_layer *layer)
{
	const size_t size = layer->is_float ? sizeof(float) : 1;
	struct qnn_winograd winograd = {
		.y = {.length = 1, .out_length = 1, .stride = 1, .reach = 1, .nb_groups = 1},
		.x = describe_axis(&layer->x, layer->width, layer->out_width),
		.pixel_size = layer->channels * size,
		.out_pixel_size = layer->out_channels * size,
		.nb_vectors = QNN_DIV_UP(layer->channels, layer->kernels->lanes * layer->group),
		.zero_point =
			(int8_t)(layer->is_float ? 0 : qnn_zero_point(layer->node->inputs[0])),
		.nb_panels = QNN_DIV_UP(layer->out_channels, layer->kernels->lanes),
	};

	if (is_2d(layer))
		winograd.y = describe_axis(&layer->y, layer->height, layer->out_height);
	return winograd;
}

static uint32_t
count_products(const struct qnn_winograd_axis *axis)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < axis->nb_groups; i++)
		count += axis->groups[i].nb_taps + 1;
	return count;
}

static bool
suits(const struct qnn_window *window)
{
	return window->size <= MAX_TAPS && window->dilation == 1 && window->stride <= 2;
}

static bool
has_modest_weights(const struct qnn_layer *layer)
{
	for (uint32_t channel = 0; layer->is_float && channel < layer->out_channels; channel++)
		for (size_t i = 0; i < layer->nb_weights; i++)
			if (!(fabs(qnn_layer_weight(layer, channel, i)) < MAX_WEIGHT))
				return false;
	return true;
}

static bool
can_convolve(const struct qnn_builder *builder, const struct qnn_node *conv)
{
	if (conv->op != QNN_OP_CONV || qnn_node_is_integer(conv))
		return false;

	const struct qnn_layer layer = qnn_layer_describe_image(builder, conv);

	return (layer.is_float || SIMD_TABLE(qnn_winograd_kernels, builder->isa)->takes_int8) &&
	       !layer.is_depthwise && suits(&layer.y) && suits(&layer.x) &&
	       (layer.x.size > layer.x.stride || layer.y.size > layer.y.stride) &&
	       layer.nb_weights <= MAX_WEIGHTS && has_modest_weights(&layer);
}

/* The operand of an addition that is the convolution, or -1. */
static int
find_convolution(const struct qnn_builder *builder, const struct qnn_node *sum)
{
	if (sum->binary != QNN_BINARY_ADD || sum->type != QDEV_IO_TYPE_FLOAT32 ||
	    !qnn_shape_equal(&sum->inputs[0]->shape, &sum->inputs[1]->shape))
		return -1;
	for (int i = 0; i < 2; i++) {
		const struct qnn_node *conv = sum->inputs[i];

		if (qnn_builder_tensor(builder, conv)->nb_readers == 1 && !conv->range.is_set &&
		    conv->scan == sum->scan && !qnn_node_is_constant(sum->inputs[1 - i]) &&
		    can_convolve(builder, conv))
			return i;
	}
	return -1;
}

static struct qnn_layer
describe_layer(const struct qnn_builder *builder, const struct qnn_node *node)
{
	return qnn_layer_describe_image(
		builder,
		node->op == QNN_OP_CONV ? node : node->inputs[find_convolution(builder, node)]);
}

bool
qnn_winograd_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	if (match->node->op == QNN_OP_CONV)
		return can_convolve(builder, match->node);

	const int conv = find_convolution(builder, match->node);

	return conv >= 0 && qnn_match_absorb(match, match->node->inputs[conv]);
}

double
qnn_winograd_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_layer layer = describe_layer(builder, match->node);
	const struct qnn_winograd winograd = describe(&layer);
	const double nb_products = count_products(&winograd.y) * count_products(&winograd.x);
	const uint32_t nb_bins = is_2d(&layer) ? BINS * BINS : BINS,
		       nb_results = 2 << is_2d(&layer);
	const uint32_t nb_words = QNN_DIV_UP(layer.channels, layer.group);
	const size_t nb_patches = (size_t)layer.nb_images * QNN_DIV_UP(layer.out_height, 2) *
				  QNN_DIV_UP(layer.out_width, 2);
	const double panels = winograd.nb_panels + winograd.nb_panels % 2 * (LONE_PANEL_FACTOR - 1);

	return (double)nb_patches *
		       (nb_products * (nb_words * panels * qnn_term_cost(&layer) * TERM_FACTOR +
				       winograd.nb_vectors * TRANSFORM_COST) +
			winograd.nb_panels *
				(nb_bins * BIN_COST + nb_results * qnn_finish_cost(&layer)) +
			PATCH_COST) +
	       QNN_STEP_COST;
}

/* Lists the products of one bin, and returns how many there are. */
static size_t
list_products(const struct qnn_winograd *winograd, uint32_t bin, struct product *products)
{
	size_t count = 0, first_vector = 0;

	for (uint32_t i = 0; i < winograd->y.nb_groups * winograd->x.nb_groups; i++) {
		const struct qnn_winograd_group y = winograd->y.groups[i / winograd->x.nb_groups];
		const struct qnn_winograd_group x = winograd->x.groups[i % winograd->x.nb_groups];
		const uint32_t width = x.nb_taps + 1, nb_products = (y.nb_taps + 1) * width;

		for (uint32_t j = 0; j < nb_products; j++) {
			const struct product product = {y,
							x,
							&rules[y.nb_taps][j / width],
							&rules[x.nb_taps][j % width],
							first_vector + j,
							nb_products};

			if (product.y_rule->bin * BINS + product.x_rule->bin == bin)
				products[count++] = product;
		}
		first_vector += (size_t)nb_products * winograd->nb_vectors;
	}
	return count;
}

/* Writes one output channel's operands for a product, a word for each term. */
static void
transform_weights(const struct qnn_layer *layer, const struct product *product, uint32_t channel,
		  void *words)
{
	/* The rules' factors are doubled. Floats take that back, and int8 does so in the kernel. */
	const double unit = layer->is_float ? 0.25 : is_2d(layer) ? 1 : 0.5;

	for (size_t i = 0; i < layer->channels; i++) {
		double sum = 0;

		for (uint32_t y = 0; y < QNN_MAX(product->y.nb_taps, 1); y++) {
			for (uint32_t x = 0; x < product->x.nb_taps; x++) {
				const size_t tap = (product->y.first_tap + y * layer->y.stride) *
							   layer->x.size +
						   product->x.first_tap + x * layer->x.stride;
				const int factor =
					product->y_rule->factors[y] * product->x_rule->factors[x];

				if (factor != 0)
					sum += factor * qnn_layer_weight(layer, channel,
									 tap * layer->channels + i);
			}
		}
		if (layer->is_float)
			((float *)words)[i] = (float)(sum * unit);
		else
			((int16_t *)words)[i] = (int16_t)(sum * unit);
	}
}

/* Spare lanes repeat real channels, which keeps their estimates out of doubt. */
static void
pack_panels(struct qnn_builder *builder, const struct qnn_layer *layer, size_t max_rows,
	    struct qnn_winograd *winograd)
{
	const size_t lanes = builder->kernels->lanes, nb_columns = winograd->nb_panels * lanes;
	const size_t nb_words = QNN_DIV_UP(layer->channels, layer->group);
	const size_t nb_slots = qnn_header_slots(winograd->finish.kind);
	const size_t nb_terms =
		nb_words * count_products(&winograd->y) * count_products(&winograd->x);
	const size_t panel_words = (nb_slots + nb_terms) * lanes;
	uint32_t *panels =
		qnn_builder_alloc(builder, winograd->nb_panels * panel_words, QNN_WORD_SIZE);
	uint32_t *offsets = qnn_builder_alloc(builder, nb_terms, sizeof(*offsets));
	void *words = qnn_graph_alloc(builder->graph, nb_words, QNN_WORD_SIZE);
	struct product products[QNN_WINOGRAD_GROUPS * QNN_WINOGRAD_GROUPS];
	uint32_t header[QNN_HEADER_SLOTS];

	if (qnn_builder_failed(builder))
		return;
	winograd->panels = (const char *)panels;
	winograd->panel_size = panel_words * QNN_WORD_SIZE;
	winograd->term_offsets = offsets;
	for (size_t i = 0; i < nb_columns; i++) {
		qnn_layer_header(layer, &winograd->finish, i % layer->out_channels, 0, header);
		qnn_deal_words(panels + i / lanes * panel_words + i % lanes, lanes, header,
			       nb_slots);
	}
	panels += nb_slots * lanes;
	for (uint32_t bin = 0; bin < BINS * BINS; bin++) {
		const size_t count = list_products(winograd, bin, products);

		winograd->bin_terms[bin] = count * nb_words;
		for (const struct product *product = products; product < products + count;
		     product++, panels += nb_words * lanes) {
			for (size_t i = 0; i < nb_words; i++)
				*offsets++ =
					((product->first_vector + i / lanes * product->distance) *
						 max_rows * lanes +
					 i % lanes) *
					QNN_WORD_SIZE;
			for (size_t i = 0; i < nb_columns; i++) {
				transform_weights(layer, product, i % layer->out_channels, words);
				qnn_deal_words(panels + i / lanes * panel_words + i % lanes, lanes,
					       words, nb_words);
			}
		}
	}
}

static const float *
pack_direct_weights(struct qnn_builder *builder, const struct qnn_layer *layer, size_t nb_panels)
{
	const size_t lanes = builder->kernels->lanes, count = layer->nb_weights;
	const float *weights = layer->node->inputs[1]->data;
	float *packed = qnn_builder_alloc(builder, nb_panels * count * lanes, sizeof(*packed));

	for (size_t i = 0; packed != NULL && i < layer->out_channels; i++)
		qnn_deal_words(packed + i / lanes * count * lanes + i % lanes, lanes,
			       weights + i * count, count);
	return packed;
}

void
qnn_winograd_pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_layer layer = describe_layer(builder, node);
	const size_t max_rows = SIMD_TABLE(qnn_product_kernels, builder->isa)->max_rows;
	const size_t vector_size = qnn_builder_vector_size(builder);
	struct winograd_step step = {
		.step.run = run_winograd,
		.kernels = SIMD_TABLE(qnn_winograd_kernels, builder->isa),
		.in = qnn_builder_read(builder, layer.node->inputs[0]),
		.nb_images = layer.nb_images,
		.winograd = describe(&layer),
	};
	struct qnn_winograd *winograd = &step.winograd;

	if (node != layer.node)
		step.addend =
			qnn_builder_read(builder, node->inputs[node->inputs[0] == layer.node]);
	winograd->finish = qnn_layer_finish(builder, &layer, node);
	winograd->transformed_size = max_rows * vector_size * winograd->nb_vectors *
				     count_products(&winograd->y) * count_products(&winograd->x);
	winograd->padded_size = QNN_ROUND_UP(
		winograd->pixel_size * winograd->y.reach * winograd->x.reach, vector_size);
	pack_panels(builder, &layer, max_rows, winograd);
	if (layer.is_float)
		winograd->direct_weights =
			pack_direct_weights(builder, &layer, winograd->nb_panels);
	step.work = qnn_builder_temporary(
		builder, 0, winograd->transformed_size + max_rows * winograd->padded_size);
	step.out = qnn_builder_write(builder, node);
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
