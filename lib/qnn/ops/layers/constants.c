/* SPDX-License-Identifier: BSD-3-Clause */

/* Turns weights into operands, and a layer's bias, scales and range into headers and a finish. */

#include "ops/layers/constants.h"

#include "ops/quantized.h"

uint32_t *
qnn_picks_create(struct qnn_builder *builder, size_t count)
{
	uint32_t *picks = qnn_graph_alloc(builder->graph, count, sizeof(*picks));

	for (size_t i = 0; picks != NULL && i < count; i++)
		picks[i] = QNN_PICK_ZERO;
	return picks;
}

int32_t
qnn_layer_weight_zero_point(const struct qnn_layer *layer, uint32_t channel)
{
	const struct qnn_quant *quant = &layer->node->inputs[1]->quant;

	return quant->zero_point[quant->count > 1 ? channel : 0];
}

static const void *
channel_weights(const struct qnn_layer *layer, uint32_t channel)
{
	return (const char *)layer->node->inputs[1]->data +
	       channel * layer->nb_weights * (layer->is_float ? sizeof(float) : 1);
}

double
qnn_layer_weight(const struct qnn_layer *layer, uint32_t channel, size_t index)
{
	const void *weights = channel_weights(layer, channel);

	if (layer->is_float)
		return ((const float *)weights)[index];
	return ((const int8_t *)weights)[index] - qnn_layer_weight_zero_point(layer, channel);
}

uint32_t
qnn_layer_count_pieces(const struct qnn_layer *layer)
{
	int32_t min = 0, max = 0;

	for (uint32_t channel = 0; layer->group == 4 && channel < layer->out_channels; channel++) {
		const int8_t *weights = channel_weights(layer, channel);
		const int32_t zero_point = qnn_layer_weight_zero_point(layer, channel);

		for (size_t i = 0; zero_point != 0 && i < layer->nb_weights; i++) {
			min = QNN_MIN(min, weights[i] - zero_point);
			max = QNN_MAX(max, weights[i] - zero_point);
		}
	}
	return QNN_MAX(1, QNN_MAX(QNN_DIV_UP(max, INT8_MAX), QNN_DIV_UP(-min, -INT8_MIN)));
}

/* As much of a value as fits a byte, once the pieces before have taken theirs. */
static int8_t
piece_of(int32_t value, int32_t piece)
{
	return (int8_t)(value > 0 ? QNN_MIN(QNN_MAX(value - piece * INT8_MAX, 0), INT8_MAX) :
				    QNN_MAX(QNN_MIN(value - piece * INT8_MIN, 0), INT8_MIN));
}

static void
pick_floats(const float *weights, const uint32_t *picks, size_t count, float *operands)
{
	for (size_t i = 0; i < count; i++)
		operands[i] = picks[i] < QNN_PICK_HALF	? weights[picks[i]] :
			      picks[i] == QNN_PICK_ZERO ? 0 :
							  weights[picks[i] - QNN_PICK_HALF] / 2;
}

void
qnn_layer_pick(const struct qnn_layer *layer, uint32_t channel, uint32_t piece,
	       const uint32_t *picks, size_t count, void *operands)
{
	if (layer->is_float) {
		pick_floats(channel_weights(layer, channel), picks, count, operands);
		return;
	}

	const int8_t *weights = channel_weights(layer, channel);
	const int32_t zero_point = qnn_layer_weight_zero_point(layer, channel);
	const bool is_wide = layer->group == 2, is_whole = zero_point == 0 && piece == 0;

	for (size_t i = 0; i < count; i++) {
		const int32_t value =
			picks[i] == QNN_PICK_ZERO ? 0 : weights[picks[i]] - zero_point;

		if (is_wide)
			((int16_t *)operands)[i] = (int16_t)value;
		else
			((int8_t *)operands)[i] =
				(int8_t)(is_whole ? value : piece_of(value, (int32_t)piece));
	}
}

/*
 * A result that does not saturate is below 2^23 units, and its product below 2^24. Rounding adds 1
 * unit in the scale, 1/4 each in the offset and the addition, and 1/2 in the conversion. A product
 * rounded by itself adds up to 1 more, and so does a sum past 2^24, which takes a very small scale.
 */
static int32_t
bound_estimate_error(const struct qnn_layer *layer)
{
	const struct qnn_node *node = layer->node;
	const struct qnn_quant *quant = &node->inputs[1]->quant;
	const double small =
		ldexp(1.01 * qnn_scale(node) / qnn_scale(node->inputs[0]), -QNN_ESTIMATE_BITS);
	bool has_small_scale = false;

	for (uint32_t channel = 0; channel < quant->count; channel++)
		has_small_scale |= quant->scale[channel] < small;
	return 2 + !layer->kernels->fuses_multiply_add + has_small_scale;
}

struct qnn_finish
qnn_layer_finish(const struct qnn_builder *builder, const struct qnn_layer *layer,
		 const struct qnn_node *result)
{
	const struct qnn_node *node = layer->node;
	const double min = qnn_range_min(result), max = qnn_range_max(result);
	struct qnn_finish finish = {
		.kind = layer->is_float ? QNN_FINISH_F32 : QNN_FINISH_S32,
		.min = (float)qnn_clamp(qnn_range_min(node), min, max),
		.max = (float)qnn_clamp(qnn_range_max(node), min, max),
	};

	if (!qnn_node_is_quantized(node))
		return finish;
	finish.range = (struct qnn_s8_range){qnn_zero_point(node), qnn_quantize(node, finish.min),
					     qnn_quantize(node, finish.max)};
	finish.bias = qnn_builder_bias(builder, result);
	finish.estimate_error = bound_estimate_error(layer);
	finish.is_fixed_point = node->arithmetic.fixed != NULL;
	finish.kind = finish.is_fixed_point && finish.range.min < finish.range.zero_point ?
			      QNN_FINISH_S8_SIGNED :
			      QNN_FINISH_S8;
	return finish;
}

static uint32_t
sum_weights(const struct qnn_layer *layer, uint32_t channel)
{
	const int8_t *weights = channel_weights(layer, channel);
	uint32_t sum = 0;

	for (size_t i = 0; i < layer->nb_weights; i++)
		sum += weights[i];
	return sum - (uint32_t)layer->nb_weights * qnn_layer_weight_zero_point(layer, channel);
}

static uint32_t
float_bits(double value)
{
	float narrow = (float)value;
	uint32_t bits;

	memcpy(&bits, &narrow, sizeof(bits));
	return bits;
}

/* A result is the floor of sum * scale + 1/2, once the sum is pushed away from zero by the lean. */
static void
make_estimate(const struct qnn_finish *finish, double scale, double lean, uint32_t *header)
{
	const double unit = 1 << QNN_ESTIMATE_BITS;
	const double offset = (finish->range.zero_point + 0.5) * unit + finish->estimate_error;

	header[QNN_HEADER_SCALE] = float_bits(scale * unit);
	header[QNN_HEADER_OFFSET] = float_bits(offset + lean * unit);
	header[QNN_HEADER_NEGATIVE_OFFSET] = float_bits(offset - lean * unit);
}

static void
make_rescaling(const struct qnn_node *node, const struct qnn_finish *finish, uint32_t channel,
	       uint32_t *header)
{
	const struct qnn_quant *quant = &node->inputs[1]->quant;

	if (!finish->is_fixed_point) {
		const float scale = qnn_scale(node->inputs[0]) *
				    quant->scale[quant->count > 1 ? channel : 0] / qnn_scale(node);

		header[QNN_HEADER_MULTIPLIER] = float_bits(scale);
		make_estimate(finish, scale, 0, header);
		return;
	}

	const struct qnn_multiplier multiplier =
		qnn_fixed_channel_multiplier(node->arithmetic.fixed, channel);
	const int32_t shift = multiplier.left_shift - multiplier.right_shift;

	header[QNN_HEADER_MULTIPLIER] = multiplier.value;
	header[QNN_HEADER_SHIFT] = shift;
	/* The first of two roundings carries up whatever is within half of its unit of a tie. */
	make_estimate(finish, ldexp(multiplier.value, shift - 31),
		      shift < 0 ? ldexp(0.5, shift) : 0, header);
}

void
qnn_layer_header(const struct qnn_layer *layer, const struct qnn_finish *finish, uint32_t channel,
		 int32_t operand_bias, uint32_t header[QNN_HEADER_SLOTS])
{
	const struct qnn_node *node = layer->node;

	memset(header, 0, QNN_HEADER_SLOTS * sizeof(*header));
	if (node->nb_inputs > 2)
		memcpy(&header[QNN_HEADER_BIAS],
		       (const char *)node->inputs[2]->data + channel * QNN_WORD_SIZE,
		       QNN_WORD_SIZE);
	if (layer->is_float) {
		/* A sum that starts at -0 would tell whether terms of zero were skipped. */
		if (header[QNN_HEADER_BIAS] == float_bits(-0.0))
			header[QNN_HEADER_BIAS] = 0;
		return;
	}
	/* The kernel takes operands as they are, so the bias removes what they are off by. */
	header[QNN_HEADER_BIAS] -=
		(qnn_zero_point(node->inputs[0]) + operand_bias) * sum_weights(layer, channel);
	if (qnn_finish_gives_bytes(finish->kind))
		make_rescaling(node, finish, channel, header);
}
