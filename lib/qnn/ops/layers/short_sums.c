/* SPDX-License-Identifier: BSD-3-Clause */

/* Dense layers and pointwise convolutions by the kernel of kernels/layers/short_sums.h. */

#include <math.h>
#include <stdlib.h>

#include "kernels/layers/short_sums.h"
#include "ops/layers/constants.h"
#include "ops/layers/frame.h"
#include "ops/layers/layers.h"
#include "ops/quantized.h"

/* A band's activations leave half of a first-level cache to the weights of a strip. */
#define BAND_SIZE ((size_t)16 * 1024)
/* The sums of a band that may be multiplied apart take about so much scratch at most. */
#define MAX_APART_SIZE ((size_t)96 * 1024)
/* A usual activation lies within this many steps of the zero point. */
#define USUAL_DISTANCE 40
#define JUDGED_OCTETS 8

#define MAX_TOTAL (4 * UINT8_MAX) /* Of the four activations of a short sum. */

/* Cycles for one vector of sums: to add an octet, and to take one apart. */
#define OCTET_COST 1.8
#define APART_COST 2.6
#define LONE_PANEL_FACTOR 1.1
/* And for each risky octet, each vector of a row, and each row. */
#define RISKY_COST 25
#define STAGE_COST 3
#define ROW_COST 6
/* Without instructions for it, the method is this much slower. */
#define PORTABLE_FACTOR 10

struct short_sums_step {
	struct qnn_step step;
	const struct qnn_short_sums_kernels *kernels;
	const struct qnn_buffer *in, *out, *work;
	size_t nb_rows; /* Of one sample. */
	struct qnn_short_sums layer;
};

static void
run_short_sums(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct short_sums_step *self = (const void *)step;

	self->kernels->multiply(&self->layer, qnn_tile_at(tile, self->in),
				self->nb_rows * tile->nb_samples, qnn_tile_at(tile, self->work),
				qnn_tile_at(tile, self->out));
}

/* The layer as a CPU with a dot product of unsigned bytes would see it, which is how it is packed.
 */
static struct qnn_layer
in_bytes(struct qnn_layer layer, struct qnn_kernels *traits)
{
	*traits = *layer.kernels;
	traits->dot_group = layer.group = QNN_WORD_SIZE;
	traits->dot_bias = -INT8_MIN;
	layer.kernels = traits;
	return layer;
}

/* The activations of an octet that one short sum takes are these, or each two further on. */
static const uint8_t members[] = {0, 1, 4, 5};

/*
 * The largest total of four activations with which these sizes of weights cannot overflow. The
 * worst case gives all that it can to the largest weight, and then to the next.
 */
static int32_t
find_safe_total(int32_t sizes[QNN_DIM(members)])
{
	int32_t total = 0, room = INT16_MAX;

	for (size_t i = 0; i < QNN_DIM(members); i++, total += UINT8_MAX) {
		int32_t *largest = sizes;

		for (int32_t *size = sizes + 1; size < sizes + QNN_DIM(members); size++)
			largest = *size > *largest ? size : largest;
		if (*largest * UINT8_MAX > room)
			return total + room / *largest;
		room -= *largest * UINT8_MAX;
		*largest = 0;
	}
	return total;
}

/* The first activation of a short sum. Each octet has two. */
static size_t
first_member(size_t sum)
{
	return sum / 2 * QNN_OCTET_SIZE + sum % 2 * 2;
}

/* Lowers a limit to what one column's four weights allow. */
static int32_t
lower_limit(int32_t limit, const int32_t weights[QNN_DIM(members)])
{
	for (int32_t sign = -1; sign <= 1; sign += 2) {
		int32_t sizes[QNN_DIM(members)], sum = 0, largest = 0;

		for (size_t i = 0; i < QNN_DIM(members); i++) {
			sum += sizes[i] = QNN_MAX(sign * weights[i], 0);
			largest = QNN_MAX(largest, sizes[i]);
		}
		if (QNN_MIN(sum * UINT8_MAX, largest * limit) <= INT16_MAX)
			continue;

		const int32_t total = find_safe_total(sizes);

		limit = QNN_MIN(limit, total);
	}
	return limit;
}

/* For the short sums of the first octets: the largest total with which no column can overflow. */
static void
find_limits(const struct qnn_layer *layer, size_t nb_octets, int32_t *limits)
{
	const int8_t *stored = layer->node->inputs[1]->data;
	const size_t count = layer->channels;

	for (size_t sum = 0; sum < 2 * nb_octets; sum++)
		limits[sum] = MAX_TOTAL;
	for (uint32_t channel = 0; channel < layer->out_channels; channel++, stored += count) {
		const int32_t zero_point = qnn_layer_weight_zero_point(layer, channel);

		for (size_t sum = 0; sum < 2 * nb_octets; sum++) {
			int32_t weights[QNN_DIM(members)], sizes = 0;

#pragma GCC unroll 4
			for (size_t i = 0; i < QNN_DIM(members); i++) {
				const size_t at = first_member(sum) + members[i];

				weights[i] = at < count ? stored[at] - zero_point : 0;
				sizes += abs(weights[i]);
			}
			if (sizes * UINT8_MAX > INT16_MAX)
				limits[sum] = lower_limit(limits[sum], weights);
		}
	}
}

static const uint8_t *
make_factors(struct qnn_builder *builder, const struct qnn_layer *layer, size_t size)
{
	const size_t nb_octets = QNN_DIV_UP(layer->channels, QNN_OCTET_SIZE);
	int32_t *limits = qnn_graph_alloc(builder->graph, 2 * nb_octets, sizeof(*limits));
	uint8_t *factors = qnn_builder_alloc(builder, size, 1);

	if (qnn_builder_failed(builder))
		return NULL;
	find_limits(layer, nb_octets, limits);
	for (size_t sum = 0; sum < 2 * nb_octets; sum++)
		for (size_t i = 0; limits[sum] < MAX_TOTAL && i < QNN_DIM(members); i++)
			if (first_member(sum) + members[i] < layer->channels)
				factors[first_member(sum) + members[i]] =
					QNN_DIV_UP(QNN_RISKY_TOTAL, limits[sum] + 1);
	return factors;
}

/*
 * The share of octets that usual activations would make risky, judged by the first ones. Totals are
 * spread widely, and the sixth power fits the tail of those in trained layers.
 */
static double
guess_risky_share(const struct qnn_layer *layer)
{
	const double usual_total =
		4.0 * (qnn_zero_point(layer->node->inputs[0]) - INT8_MIN + USUAL_DISTANCE);
	const size_t count = QNN_MIN(QNN_DIV_UP(layer->channels, QNN_OCTET_SIZE), JUDGED_OCTETS);
	int32_t limits[2 * JUDGED_OCTETS];
	double share = 0;

	find_limits(layer, count, limits);
	for (size_t octet = 0; octet < count; octet++) {
		const int32_t limit = QNN_MIN(limits[2 * octet], limits[2 * octet + 1]);

		if (limit < MAX_TOTAL)
			share += QNN_MIN(pow(usual_total / limit, 6), 1);
	}
	return share / (double)count;
}

static bool
can_multiply(const struct qnn_layer *layer)
{
	struct qnn_kernels traits;
	const struct qnn_layer bytes = in_bytes(*layer, &traits);

	return layer->group == 2 && !layer->is_depthwise && qnn_layer_is_pointwise(layer) &&
	       qnn_layer_count_pieces(&bytes) == 1;
}

static double
cost_of(const struct qnn_builder *builder, const struct qnn_layer *layer)
{
	const size_t nb_panels = QNN_DIV_UP(layer->out_channels, layer->kernels->lanes);
	const size_t nb_vectors = QNN_DIV_UP(layer->channels, qnn_builder_vector_size(builder));
	const size_t nb_octets = QNN_DIV_UP(layer->channels, QNN_OCTET_SIZE);
	const double panels = (double)nb_panels + (double)(nb_panels % 2) * (LONE_PANEL_FACTOR - 1);
	const double octet =
		panels * OCTET_COST + guess_risky_share(layer) * (panels * APART_COST + RISKY_COST);
	const double row = (double)nb_octets * octet + panels * (qnn_finish_cost(layer) + 1) +
			   (double)nb_vectors * STAGE_COST + ROW_COST;
	const bool is_fast = SIMD_TABLE(qnn_short_sums_kernels, builder->isa)->is_fast;

	return layer->width * row * (is_fast ? 1 : PORTABLE_FACTOR) + QNN_STEP_COST;
}

bool
qnn_short_sums_pay(const struct qnn_builder *builder, const struct qnn_layer *layer,
		   const struct qnn_arrangement *arrangement)
{
	return can_multiply(layer) &&
	       cost_of(builder, layer) < qnn_product_cost(layer, arrangement);
}

bool
qnn_short_sums_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, match->node);

	return can_multiply(&layer);
}

double
qnn_short_sums_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, match->node);

	return cost_of(builder, &layer);
}

static size_t
choose_band_rows(size_t staged_size, size_t sums_size)
{
	const size_t fitting = QNN_MIN(BAND_SIZE / staged_size, MAX_APART_SIZE / sums_size);

	return QNN_MIN(QNN_ROUND_UP(fitting + 1, QNN_SHORT_BLOCK_ROWS), QNN_SHORT_MAX_BAND_ROWS);
}

void
qnn_short_sums_pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_kernels traits;
	const struct qnn_layer layer = in_bytes(qnn_layer_describe(builder, node), &traits);
	const size_t vector_size = qnn_builder_vector_size(builder);
	struct qnn_arrangement plain = qnn_arrange(&layer, QNN_ARRANGE_PLAIN);
	struct short_sums_step step = {
		.step.run = run_short_sums,
		.kernels = SIMD_TABLE(qnn_short_sums_kernels, builder->isa),
		.in = qnn_read_anywhere(builder, node->inputs[0], 0),
		.nb_rows = layer.width,
		.layer = {.product.finish = qnn_layer_finish(builder, &layer, node),
			  .row_size = layer.channels,
			  .staged_size = QNN_ROUND_UP(layer.channels, vector_size)},
	};
	struct qnn_short_sums *packed = &step.layer;
	char *biases = qnn_builder_alloc(builder, plain.nb_panels, vector_size);

	plain.run_terms = QNN_ROUND_UP(plain.run_terms, QNN_OCTET_SIZE / QNN_WORD_SIZE);
	qnn_pack_panels(builder, &layer, &plain, 0, 0, &packed->product);
	if (qnn_builder_failed(builder))
		return;
	for (size_t i = 0; i < plain.nb_panels; i++)
		memcpy(biases + i * vector_size,
		       packed->product.panels + i * packed->product.panel_size, vector_size);
	packed->biases = biases;
	packed->factors = make_factors(builder, &layer, packed->staged_size);
	packed->band_rows = choose_band_rows(packed->staged_size, plain.nb_panels * vector_size);
	step.work =
		qnn_builder_temporary(builder, 0, qnn_short_sums_work_size(packed, vector_size));
	step.out = qnn_builder_write(builder, node);
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
