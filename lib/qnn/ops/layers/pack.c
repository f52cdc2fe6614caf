/* SPDX-License-Identifier: BSD-3-Clause */

/* Packs a layer's weights, bias and scales into the panels that the matrix kernel reads. */

#include <string.h>

#include "ops/layers/layer.h"
#include "ops/quantized.h"

struct packer {
	const struct qnn_layer *layer;
	const struct qnn_kernels *kernels;
	const struct qnn_node *weights;
	size_t nb_taps; /* Weights of one output channel. */
	size_t part_words;
	uint32_t nb_parts;
	/* One output channel as operands, and then with those in the order of a row's words. */
	char *operands, *column;
};

static int32_t
weight_zero_point(const struct qnn_node *weights, uint32_t channel)
{
	return weights->quant.zero_point[weights->quant.count > 1 ? channel : 0];
}

/* Only byte operands can be too narrow: a weight less its zero point spans -255 to 255. */
static uint32_t
count_parts(const struct packer *packer)
{
	const int8_t *weight = packer->weights->data;
	int32_t min = 0, max = 0;

	if (packer->layer->group < 4)
		return 1;
	for (uint32_t channel = 0; channel < packer->layer->out_channels; channel++) {
		int32_t zero_point = weight_zero_point(packer->weights, channel);

		for (size_t i = 0; zero_point != 0 && i < packer->nb_taps; i++) {
			min = QNN_MIN(min, weight[channel * packer->nb_taps + i] - zero_point);
			max = QNN_MAX(max, weight[channel * packer->nb_taps + i] - zero_point);
		}
	}
	return QNN_MAX(1, QNN_MAX(QNN_DIV_UP(max, INT8_MAX), QNN_DIV_UP(-min, -INT8_MIN)));
}

/* One part of a channel's weights, as operands in the order of the model's tensor. */
static const char *
make_operands(const struct packer *packer, uint32_t channel, uint32_t part)
{
	const size_t count = packer->nb_taps;

	if (packer->layer->is_float)
		return (const char *)packer->weights->data + channel * count * sizeof(float);

	const int8_t *weights = (const int8_t *)packer->weights->data + channel * count;
	const int32_t zero_point = weight_zero_point(packer->weights, channel);

	if (packer->layer->group == 2) {
		int16_t *wide = (int16_t *)packer->operands;

		for (size_t i = 0; i < count; i++)
			wide[i] = (int16_t)(weights[i] - zero_point);
		return packer->operands;
	}
	if (zero_point == 0 && part == 0)
		return (const char *)weights;
	for (size_t i = 0; i < count; i++) {
		int32_t value = weights[i] - zero_point;
		int32_t left = value > 0 ? QNN_MAX(value - (int32_t)part * INT8_MAX, 0) :
					   QNN_MIN(value - (int32_t)part * INT8_MIN, 0);

		((int8_t *)packer->operands)[i] =
			(int8_t)QNN_MIN(QNN_MAX(left, INT8_MIN), INT8_MAX);
	}
	return packer->operands;
}

static void
halve(char *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		((float *)words)[i] /= 2;
}

/* One run of floats in the order of its steps; see qnn_layer_step_start(). */
static void
overlap_run(const struct qnn_layer *layer, const char *operands, char *to)
{
	const size_t last = (size_t)(layer->run_steps - 1) * layer->span;
	const size_t start = qnn_layer_step_start(layer, layer->run_steps - 1);

	memcpy(to, operands, last * WORD_SIZE);
	memcpy(to + last * WORD_SIZE, operands + start * WORD_SIZE, layer->span * WORD_SIZE);
	halve(to + start * WORD_SIZE, 2 * (last - start));
}

/* Puts operands where the words of the given pixel of a fold meet them; the rest are zero. */
static const char *
make_column(const struct packer *packer, const char *operands, uint32_t pixel)
{
	const struct qnn_layer *layer = packer->layer;
	const size_t size = WORD_SIZE / layer->group, width = layer->x.size;

	if (layer->is_float && layer->span == 1)
		return operands;
	memset(packer->column, 0, packer->part_words * WORD_SIZE);
	if (layer->is_depthwise) {
		for (size_t y = 0; y < layer->y.size; y++)
			for (size_t x = 0; x < width; x++, operands += size)
				memcpy(packer->column + (y / layer->group * width + x) * WORD_SIZE +
					       y % layer->group * size,
				       operands, size);
		return packer->column;
	}

	const size_t run_size = packer->nb_taps / layer->nb_runs * size;
	char *to = packer->column + (size_t)pixel * layer->x.stride * layer->channels * size;

	for (size_t run = 0; run < layer->nb_runs; run++, operands += run_size) {
		if (layer->is_float)
			overlap_run(layer, operands, to);
		else
			memcpy(to, operands, run_size);
		to += (size_t)layer->run_steps * layer->span * WORD_SIZE;
	}
	return packer->column;
}

static uint32_t
sum_weights(const struct packer *packer, uint32_t channel)
{
	const int8_t *weights = (const int8_t *)packer->weights->data + channel * packer->nb_taps;
	uint32_t sum = 0;

	for (size_t i = 0; i < packer->nb_taps; i++)
		sum += weights[i];
	return sum - (uint32_t)packer->nb_taps * weight_zero_point(packer->weights, channel);
}

static uint32_t
float_bits(double value)
{
	float narrow = (float)value;
	uint32_t bits;

	memcpy(&bits, &narrow, sizeof(bits));
	return bits;
}

/*
 * A result that does not saturate is below 2^23 units, and its product below 2^24. Rounding adds 1
 * unit in the scale, 1/4 each in the offset and the addition, and 1/2 in the conversion. A product
 * rounded by itself adds up to 1 more, and so does a sum past 2^24, which takes a very small scale.
 */
static int32_t
bound_estimate_error(const struct packer *packer)
{
	const struct qnn_node *node = packer->layer->node;
	const struct qnn_quant *quant = &packer->weights->quant;
	const double small =
		ldexp(1.01 * qnn_scale(node) / qnn_scale(node->inputs[0]), -QNN_ESTIMATE_BITS);
	bool has_small_scale = false;

	for (uint32_t channel = 0; channel < quant->count; channel++)
		has_small_scale |= quant->scale[channel] < small;
	return 2 + !packer->kernels->fuses_multiply_add + has_small_scale;
}

/* A result is the floor of sum * scale + 1/2, once the sum is pushed away from zero by the lean. */
static void
make_estimate(const struct qnn_gemm *gemm, double scale, double lean, uint32_t *header)
{
	const double unit = 1 << QNN_ESTIMATE_BITS;
	const double offset = (gemm->range.zero_point + 0.5) * unit + gemm->estimate_error;

	header[QNN_PANEL_SCALE] = float_bits(scale * unit);
	header[QNN_PANEL_OFFSET] = float_bits(offset + lean * unit);
	header[QNN_PANEL_NEGATIVE_OFFSET] = float_bits(offset - lean * unit);
}

static void
make_header(const struct packer *packer, const struct qnn_gemm *gemm, uint32_t channel,
	    uint32_t header[QNN_PANEL_SLOTS])
{
	const struct qnn_node *node = packer->layer->node, *x = node->inputs[0];
	const struct qnn_quant *quant = &packer->weights->quant;

	if (node->nb_inputs > 2)
		memcpy(&header[QNN_PANEL_BIAS],
		       (const char *)node->inputs[2]->data + channel * WORD_SIZE, WORD_SIZE);
	if (gemm->finish == QNN_FINISH_F32)
		return;

	/* The kernel takes operands as they are, so the bias removes what they are off by. */
	header[QNN_PANEL_BIAS] -=
		(qnn_zero_point(x) + packer->kernels->dot_bias) * sum_weights(packer, channel);
	if (!gemm->is_fixed_point) {
		float scale = qnn_scale(x) * quant->scale[quant->count > 1 ? channel : 0] /
			      qnn_scale(node);

		header[QNN_PANEL_MULTIPLIER] = float_bits(scale);
		make_estimate(gemm, scale, 0, header);
		return;
	}

	struct qnn_multiplier multiplier =
		qnn_fixed_channel_multiplier(node->arithmetic.fixed, channel);
	int32_t shift = multiplier.left_shift - multiplier.right_shift;

	header[QNN_PANEL_MULTIPLIER] = multiplier.value;
	header[QNN_PANEL_SHIFT] = shift;
	/* The first of two roundings carries up whatever is within half of its unit of a tie. */
	make_estimate(gemm, ldexp(multiplier.value, shift - 31), shift < 0 ? ldexp(0.5, shift) : 0,
		      header);
}

/* Deals consecutive words to span lanes of consecutive vectors. */
static void
write_lanes(uint32_t *to, size_t lanes, size_t span, const char *words, size_t nb_vectors)
{
	for (size_t lane = 0; lane < span; lane++)
		for (size_t i = 0; i < nb_vectors; i++)
			memcpy(&to[i * lanes + lane], words + (i * span + lane) * WORD_SIZE,
			       WORD_SIZE);
}

/* With a span, all results are finished by the first panel, in a vector that holds whole rows. */
static void
write_finish(const struct packer *packer, const struct qnn_gemm *gemm, char *panels, size_t column,
	     const uint32_t *header)
{
	const size_t lanes = packer->kernels->lanes, width = packer->layer->out_channels;
	const size_t period = packer->layer->span > 1 ? width : lanes;
	uint32_t *panel = (uint32_t *)(panels + column / lanes * gemm->panel_size);

	for (size_t slot = QNN_PANEL_BIAS + 1; slot < qnn_panel_slots(gemm->finish); slot++)
		for (size_t lane = column % lanes; lane < lanes; lane += period)
			panel[slot * lanes + lane] = header[slot];
}

static void
write_panels(const struct packer *packer, const struct qnn_gemm *gemm, char *panels)
{
	const struct qnn_layer *layer = packer->layer;
	const size_t lanes = packer->kernels->lanes, span = layer->span, per_panel = lanes / span;
	const size_t part_steps = (size_t)layer->nb_runs * layer->run_steps;
	const size_t nb_slots = qnn_panel_slots(gemm->finish);

	/* Spare lanes repeat real columns, which keeps their estimates out of doubt. */
	for (size_t column = 0; column < gemm->nb_panels * per_panel; column++) {
		uint32_t *panel = (uint32_t *)(panels + column / per_panel * gemm->panel_size);
		uint32_t *to = panel + column % per_panel * span;
		uint32_t channel = column % layer->out_channels;
		uint32_t header[QNN_PANEL_SLOTS] = {0};
		uint32_t pixel = column / layer->out_channels % layer->fold;

		make_header(packer, gemm, channel, header);
		*to = header[QNN_PANEL_BIAS];
		write_finish(packer, gemm, panels, column, header);
		to += nb_slots * lanes;
		for (uint32_t part = 0; part < packer->nb_parts; part++, to += part_steps * lanes)
			write_lanes(
				to, lanes, span,
				make_column(packer, make_operands(packer, channel, part), pixel),
				part_steps);
	}
}

static void
set_span(const struct qnn_layer *layer, uint32_t lanes, struct qnn_gemm *gemm)
{
	const uint32_t lanes_per_row = lanes * gemm->nb_panels / layer->span;

	gemm->span = layer->span;
	for (uint32_t i = 0; layer->span > 1 && i < lanes; i++)
		gemm->used_lanes[i] =
			i / layer->out_channels * lanes_per_row + i % layer->out_channels;
}

void
qnn_layer_pack(struct qnn_builder *builder, const struct qnn_layer *layer, struct qnn_gemm *gemm)
{
	const size_t vector_size = builder->kernels->lanes * WORD_SIZE;
	struct packer packer = {
		.layer = layer,
		.kernels = builder->kernels,
		.weights = layer->node->inputs[1],
		.nb_taps = qnn_node_elements(layer->node->inputs[1]) / layer->out_channels,
		.part_words = (size_t)layer->nb_runs * layer->run_steps * layer->span,
	};

	gemm->min = qnn_range_min(layer->node);
	gemm->max = qnn_range_max(layer->node);
	gemm->finish = QNN_FINISH_F32;
	if (!layer->is_float) {
		gemm->range = qnn_s8_range(layer->node);
		gemm->estimate_error = bound_estimate_error(&packer);
		gemm->is_fixed_point = layer->node->arithmetic.fixed != NULL;
		gemm->finish = gemm->is_fixed_point && gemm->range.min < gemm->range.zero_point ?
				       QNN_FINISH_S8_SIGNED :
				       QNN_FINISH_S8;
		packer.operands = qnn_graph_alloc(builder->graph, packer.nb_taps, sizeof(int16_t));
	}
	packer.column = qnn_graph_alloc(builder->graph, packer.part_words, WORD_SIZE);
	packer.nb_parts = count_parts(&packer);
	gemm->nb_steps = packer.nb_parts * layer->nb_runs * layer->run_steps;
	gemm->panel_size = (qnn_panel_slots(gemm->finish) + gemm->nb_steps) * vector_size;
	gemm->nb_panels = qnn_layer_panels(layer, builder->kernels->lanes);
	gemm->is_depthwise = layer->is_depthwise;
	set_span(layer, builder->kernels->lanes, gemm);

	char *panels = qnn_builder_alloc(builder, gemm->nb_panels, gemm->panel_size);

	if (panels != NULL)
		write_panels(&packer, gemm, panels);
	gemm->panels = panels;
}
