/* SPDX-License-Identifier: BSD-3-Clause */

/* Draws layers, builds their nodes, and computes them one product at a time. */

#include "layer_case.h"

#include <math.h>

#include "naive.h"

uint32_t
random_size(uint32_t max)
{
	return 1 + random_below(1 + random_below(max));
}

static struct axis
random_axis(uint32_t max_size, uint32_t max_extra)
{
	struct qnn_window window = {.size = 1 + random_below(max_size), .stride = random_size(3)};

	window.dilation = random_below(4) == 0 ? 1 + random_below(3) : 1;

	const uint32_t span = (window.size - 1) * window.dilation + 1;

	if (random_below(3) > 0) {
		window.pad_before = random_below(span);
		window.pad_after = random_below(span);
	}

	const uint32_t padding = window.pad_before + window.pad_after;
	const uint32_t length = (span > padding ? span - padding : 1) + random_below(max_extra + 1);

	return (struct axis){window, length, (length + padding - span) / window.stride + 1};
}

static struct axis
random_axis_of_3(uint32_t stride, uint32_t max_length)
{
	const struct qnn_window window = {3, stride, 1, random_below(2), random_below(2)};
	const uint32_t padding = window.pad_before + window.pad_after;
	const uint32_t length = 2 - padding + random_size(max_length);

	return (struct axis){window, length, (length + padding - 3) / stride + 1};
}

static void
choose_shape(struct layer *layer)
{
	const struct axis point = {{.size = 1, .stride = 1, .dilation = 1}, 1, 1};

	layer->y = layer->x = point;
	layer->groups = 1;
	if (layer->kind == DENSE) {
		layer->x.length = layer->x.out_length = random_below(4) == 0 ? random_size(5) : 1;
		layer->channels = random_size(random_below(8) == 0 ? 1500 : 150);
		layer->out_channels = random_size(150);
		return;
	}
	if (layer->kind == DEPTHWISE_3X3) {
		layer->y = random_axis_of_3(1 + random_below(2), one_in(8) ? 90 : 8);
		layer->x = random_axis_of_3(layer->y.window.stride, 14);
		layer->channels = one_in(2) ? 4U << random_below(5) : 1 + random_size(80);
		layer->groups = layer->out_channels = layer->channels;
		return;
	}
	if (random_below(3) > 0)
		layer->y = random_axis(5, 6);
	layer->x = random_axis(one_in(4) ? 9 : 5, layer->y.length == 1 ? 40 : 10);
	layer->channels = random_size(layer->kind == CONV ? 20 : 90);
	layer->out_channels = random_size(layer->kind == CONV ? 70 : 1);
	if (layer->kind == DEPTHWISE) {
		layer->groups = layer->channels;
		layer->out_channels = layer->channels * (random_below(6) == 0 ? 2 : 1);
	}
}

size_t
count_taps(const struct layer *layer)
{
	return (size_t)layer->y.window.size * layer->x.window.size * layer->channels /
	       layer->groups;
}

int8_t *
random_values(size_t count)
{
	static const int8_t extremes[] = {INT8_MIN, INT8_MAX, INT8_MIN};
	const uint32_t first = random_below(2), nb_extremes = random_below(6);
	int8_t *values = allocate(count, 1);

	for (size_t i = 0; i < count; i++) {
		if (nb_extremes == 1 || nb_extremes == 2)
			values[i] = extremes[first + random_below(nb_extremes)];
		else
			values[i] = random_int8();
	}
	return values;
}

static void
choose_quantization(struct layer *layer, const struct layer *before)
{
	/* Mostly multipliers that spread the results over int8, and some far from that. */
	const double fitting = 0.005 / sqrt((double)count_taps(layer));
	const double spread = random_below(5) == 0 ? 0x1p13 : 4;
	const bool has_zero_points = random_below(4) == 0;

	layer->input_scale = random_scale(0.001, 1);
	layer->output_scale = random_scale(0.001, 1);
	layer->input_zero_point = random_below(2) ? INT8_MIN : random_int8();
	layer->output_zero_point = random_below(2) ? INT8_MIN : random_int8();
	if (before != NULL) {
		layer->input_scale = before->output_scale;
		layer->input_zero_point = before->output_zero_point;
	}
	layer->nb_scales = random_below(2) ? layer->out_channels : 1;
	layer->weight_scales = allocate(layer->nb_scales, sizeof(float));
	layer->weight_zero_points = allocate(layer->nb_scales, sizeof(int32_t));
	for (uint32_t i = 0; i < layer->nb_scales; i++) {
		layer->weight_scales[i] = random_scale(fitting / spread, fitting * spread) *
					  layer->output_scale / layer->input_scale;
		layer->weight_zero_points[i] = has_zero_points ? random_int8() : 0;
	}
}

/* Keeps float sums below 2^24. */
static void
limit_weights(struct layer *layer)
{
	for (size_t i = 0; i < count_taps(layer) * layer->out_channels; i++)
		layer->weights[i] /= 4;
}

void
choose_constants(struct layer *layer, const struct layer *before)
{
	const bool is_sums = layer->arithmetic == INTEGER_SUMS;

	layer->output_scale = 128;
	if (layer->arithmetic != FLOAT)
		choose_quantization(layer, before);
	layer->has_computed_zero_point = is_sums && one_in(2);
	if (!is_sums)
		layer->range = random_range(layer->output_scale);
	layer->weights = random_values(count_taps(layer) * layer->out_channels);
	if (layer->arithmetic == FLOAT)
		limit_weights(layer);
	if (random_below(4) > 0)
		layer->bias = allocate(layer->out_channels, sizeof(int32_t));
	for (uint32_t i = 0; layer->bias != NULL && i < layer->out_channels; i++)
		layer->bias[i] = (int32_t)random_between(-20000, 20000) * (is_sums ? 9999 : 1);
}

enum arithmetic
begin_case(uint32_t seed, uint32_t nb_arithmetics)
{
	const enum arithmetic arithmetic = seed % nb_arithmetics;

	seed_random(seed);
	begin(arithmetic == TFLITE_INT8 || arithmetic == FLOAT ? QNN_FORMAT_TFLITE :
								 QNN_FORMAT_ONNX);
	return arithmetic;
}

struct layer
random_layer(enum kind kind, enum arithmetic arithmetic)
{
	struct layer layer = {.kind = kind, .arithmetic = arithmetic};

	choose_shape(&layer);
	choose_constants(&layer, NULL);
	return layer;
}

const void *
in_own_type(const struct layer *layer, const void *values, size_t count, size_t size)
{
	if (layer->arithmetic != FLOAT)
		return values;

	float *reals = allocate(count, sizeof(*reals));

	for (size_t i = 0; i < count; i++)
		reals[i] = (float)(size == 1 ? ((const int8_t *)values)[i] :
					       ((const int32_t *)values)[i]);
	return reals;
}

static struct qnn_quant
quant_of(const struct layer *layer, uint32_t count, const float *scale, const int32_t *zero_point)
{
	return layer->arithmetic >= FLOAT ? PLAIN : (struct qnn_quant){count, 0, scale, zero_point};
}

struct qnn_node *
layer_input(const struct layer *layer)
{
	struct qnn_node *x =
		typed_input(layer->arithmetic == FLOAT ? FLOAT32 : INT8,
			    quant_of(layer, 1, &layer->input_scale, &layer->input_zero_point),
			    SHAPE(1, layer->y.length, layer->x.length, layer->channels));

	if (layer->arithmetic != INTEGER_SUMS)
		return x;
	return BINARY(SUB, convert(x, INT32, PLAIN),
		      layer->has_computed_zero_point ?
			      convert(typed_input(INT8, PLAIN, SHAPE(1)), INT32, PLAIN) :
			      constant(INT32, PLAIN, SHAPE(1), &layer->input_zero_point));
}

static const void *
weights_in_own_type(const struct layer *layer)
{
	const size_t nb_taps = count_taps(layer), count = nb_taps * layer->out_channels;

	if (layer->arithmetic != INTEGER_SUMS)
		return in_own_type(layer, layer->weights, count, 1);

	int32_t *centred = allocate(count, sizeof(*centred));

	for (size_t i = 0; i < count; i++)
		centred[i] = layer->weights[i] -
			     layer->weight_zero_points[i / nb_taps % layer->nb_scales];
	return centred;
}

struct qnn_node *
layer_build(const struct layer *layer, struct qnn_node *x)
{
	const bool is_dense = layer->kind == DENSE;
	const uint32_t count = layer->out_channels;
	struct qnn_node *inputs[3] = {x};
	struct qnn_node node = {
		.op = is_dense ? QNN_OP_DENSE : QNN_OP_CONV,
		.inputs = inputs,
		.nb_inputs = layer->bias != NULL ? 3 : 2,
		.type = x->type,
		.quant = quant_of(layer, 1, &layer->output_scale, &layer->output_zero_point),
		.range = layer->range,
		.conv = {.y = layer->y.window, .x = layer->x.window, .groups = layer->groups},
	};

	inputs[1] = constant(
		x->type,
		quant_of(layer, layer->nb_scales, layer->weight_scales, layer->weight_zero_points),
		is_dense ? SHAPE(count, layer->channels) :
			   SHAPE(count, layer->y.window.size, layer->x.window.size,
				 layer->channels / layer->groups),
		weights_in_own_type(layer));
	if (layer->bias != NULL)
		inputs[2] = constant(x->type == FLOAT32 ? FLOAT32 : INT32, PLAIN, SHAPE(count),
				     in_own_type(layer, layer->bias, count, sizeof(int32_t)));
	return qnn_graph_add(graph, &node);
}

/* Where a tap of a window falls. In the padding, that is not below the axis's length. */
static uint32_t
position(const struct axis *axis, uint32_t out, uint32_t tap)
{
	return out * axis->window.stride + tap * axis->window.dilation - axis->window.pad_before;
}

static int64_t
naive_sum(const struct layer *layer, const int8_t *image, uint32_t pixel, uint32_t channel)
{
	const uint32_t depth = layer->channels / layer->groups;
	const uint32_t first = channel / (layer->out_channels / layer->groups) * depth;
	const int32_t zero_point =
		layer->nb_scales > 0 ? layer->weight_zero_points[channel % layer->nb_scales] : 0;
	const int8_t *weights = layer->weights + channel * count_taps(layer);
	int64_t sum = layer->bias != NULL ? layer->bias[channel] : 0;

	for (uint32_t tap = 0; tap < layer->y.window.size * layer->x.window.size; tap++) {
		size_t y = position(&layer->y, pixel / layer->x.out_length,
				    tap / layer->x.window.size);
		size_t x = position(&layer->x, pixel % layer->x.out_length,
				    tap % layer->x.window.size);

		for (uint32_t i = 0; y < layer->y.length && x < layer->x.length && i < depth; i++)
			sum += (int64_t)(image[(y * layer->x.length + x) * layer->channels + first +
					       i] -
					 layer->input_zero_point) *
			       (weights[tap * depth + i] - zero_point);
	}
	return sum;
}

static void
store_result(const struct layer *layer, int64_t sum, void *results, size_t index)
{
	if (layer->arithmetic == INTEGER_SUMS) {
		((int32_t *)results)[index] = (int32_t)sum;
		return;
	}
	if (layer->arithmetic == FLOAT) {
		const struct qnn_range range = layer->range;

		((float *)results)[index] =
			range.is_set ? fminf(fmaxf((float)sum, range.min), range.max) : (float)sum;
		return;
	}

	const struct naive_scales scales = {
		.format = graph->signature.format,
		.is_dense_with_one_scale = layer->kind == DENSE && layer->nb_scales == 1,
		.input = layer->input_scale,
		.weight = layer->weight_scales[index % layer->nb_scales],
		.output = layer->output_scale,
	};

	((int8_t *)results)[index] = naive_store(naive_requantize(sum, &scales), scales.output,
						 layer->output_zero_point, layer->range);
}

void *
layer_results(const struct layer *layer, const int8_t *images, size_t nb_images)
{
	const size_t image_size = (size_t)layer->y.length * layer->x.length * layer->channels;
	const size_t count =
		(size_t)layer->y.out_length * layer->x.out_length * layer->out_channels;
	void *results = allocate(nb_images * count, sizeof(float));

	for (size_t i = 0; i < nb_images * count; i++)
		store_result(layer,
			     naive_sum(layer, images + i / count * image_size,
				       i % count / layer->out_channels, i % layer->out_channels),
			     results, i);
	return results;
}
