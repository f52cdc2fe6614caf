/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Dense, convolution and depthwise layers of random shapes against a naive loop. The float ones
 * hold small whole numbers, so their sums too are exact in any order.
 */

#include <math.h>

#include "engine.h"
#include "naive.h"

enum kind {
	DENSE,
	CONV,
	DEPTHWISE
};

enum arithmetic {
	TFLITE_INT8,
	ONNX_INT8,
	FLOAT,
	NB_ARITHMETICS
};

/* One spatial axis. */
struct axis {
	struct qnn_window window;
	uint32_t length, out_length;
};

struct layer {
	enum kind kind;
	enum arithmetic arithmetic;
	struct axis y, x;
	uint32_t channels, out_channels, groups;
	uint32_t nb_scales;
	float input_scale, output_scale, *weight_scales;
	int32_t input_zero_point, output_zero_point, *weight_zero_points;
	struct qnn_range range;
	int8_t *weights;
	int32_t *bias; /* Or NULL. */
};

/* From 1 to max, and more often small. */
static uint32_t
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
	if (random_below(3) > 0)
		layer->y = random_axis(5, 6);
	layer->x = random_axis(5, layer->y.length == 1 ? 40 : 10);
	layer->channels = random_size(layer->kind == CONV ? 20 : 90);
	layer->out_channels = random_size(layer->kind == CONV ? 70 : 1);
	if (layer->kind == DEPTHWISE) {
		layer->groups = layer->channels;
		layer->out_channels = layer->channels * (random_below(6) == 0 ? 2 : 1);
	}
}

static size_t
count_taps(const struct layer *layer)
{
	return (size_t)layer->y.window.size * layer->x.window.size * layer->channels /
	       layer->groups;
}

/* Uniform, or only extremes, on which a multiply-add of bytes would saturate. */
static int8_t *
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
choose_quantization(struct layer *layer)
{
	/* Mostly multipliers that spread the results over int8, and some far from that. */
	const double fitting = 0.005 / sqrt((double)count_taps(layer));
	const double spread = random_below(5) == 0 ? 0x1p13 : 4;
	const bool has_zero_points = random_below(4) == 0;

	layer->input_scale = random_scale(0.001, 1);
	layer->output_scale = random_scale(0.001, 1);
	layer->input_zero_point = random_below(2) ? INT8_MIN : random_int8();
	layer->output_zero_point = random_below(2) ? INT8_MIN : random_int8();
	layer->nb_scales = random_below(2) ? layer->out_channels : 1;
	layer->weight_scales = allocate(layer->nb_scales, sizeof(float));
	layer->weight_zero_points = allocate(layer->nb_scales, sizeof(int32_t));
	for (uint32_t i = 0; i < layer->nb_scales; i++) {
		layer->weight_scales[i] = random_scale(fitting / spread, fitting * spread) *
					  layer->output_scale / layer->input_scale;
		layer->weight_zero_points[i] = has_zero_points ? random_int8() : 0;
	}
}

static struct layer
random_layer(enum kind kind, enum arithmetic arithmetic)
{
	struct layer layer = {.kind = kind, .arithmetic = arithmetic, .output_scale = 128};

	choose_shape(&layer);
	if (arithmetic != FLOAT)
		choose_quantization(&layer);
	layer.range = random_range(layer.output_scale);
	layer.weights = random_values(count_taps(&layer) * layer.out_channels);
	for (size_t i = 0; arithmetic == FLOAT && i < count_taps(&layer) * layer.out_channels; i++)
		layer.weights[i] /= 4;
	if (random_below(4) > 0)
		layer.bias = allocate(layer.out_channels, sizeof(int32_t));
	for (uint32_t i = 0; layer.bias != NULL && i < layer.out_channels; i++)
		layer.bias[i] = (int32_t)random_between(-20000, 20000);
	return layer;
}

/* The values as the graph holds them: as they are, or as floats. */
static const void *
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
	return layer->arithmetic == FLOAT ? PLAIN : (struct qnn_quant){count, 0, scale, zero_point};
}

static void
build(const struct layer *layer)
{
	const bool is_dense = layer->kind == DENSE, is_float = layer->arithmetic == FLOAT;
	const enum qdev_io_type type = is_float ? FLOAT32 : INT8;
	const uint32_t count = layer->out_channels;
	struct qnn_node *inputs[3];
	struct qnn_node node = {
		.op = is_dense ? QNN_OP_DENSE : QNN_OP_CONV,
		.inputs = inputs,
		.type = type,
		.quant = quant_of(layer, 1, &layer->output_scale, &layer->output_zero_point),
		.range = layer->range,
		.conv = {.y = layer->y.window, .x = layer->x.window, .groups = layer->groups},
	};

	inputs[node.nb_inputs++] =
		typed_input(type, quant_of(layer, 1, &layer->input_scale, &layer->input_zero_point),
			    SHAPE(1, layer->y.length, layer->x.length, layer->channels));
	inputs[node.nb_inputs++] = constant(
		type,
		quant_of(layer, layer->nb_scales, layer->weight_scales, layer->weight_zero_points),
		is_dense ? SHAPE(count, layer->channels) :
			   SHAPE(count, layer->y.window.size, layer->x.window.size,
				 layer->channels / layer->groups),
		in_own_type(layer, layer->weights, count * count_taps(layer), 1));
	if (layer->bias != NULL)
		inputs[node.nb_inputs++] =
			constant(is_float ? FLOAT32 : INT32, PLAIN, SHAPE(count),
				 in_own_type(layer, layer->bias, count, sizeof(int32_t)));
	finish(qnn_graph_add(graph, &node));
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

static void
check_layer(enum kind kind, uint32_t seed, size_t nb_samples, uint32_t batch_size)
{
	const enum arithmetic arithmetic = seed % NB_ARITHMETICS;

	seed_random(seed);
	begin(arithmetic == ONNX_INT8 ? QNN_FORMAT_ONNX : QNN_FORMAT_TFLITE);

	const struct layer layer = random_layer(kind, arithmetic);
	const size_t image_size = (size_t)layer.y.length * layer.x.length * layer.channels;
	const size_t count = (size_t)layer.y.out_length * layer.x.out_length * layer.out_channels;
	const int8_t *images = random_values(nb_samples * image_size);
	void *expected = allocate(nb_samples * count, sizeof(float));

	for (size_t i = 0; i < nb_samples * count; i++)
		store_result(&layer,
			     naive_sum(&layer, images + i / count * image_size,
				       i % count / layer.out_channels, i % layer.out_channels),
			     expected, i);
	build(&layer);
	assert_exact(&(struct trial){seed,
				     {in_own_type(&layer, images, nb_samples * image_size, 1)},
				     expected,
				     nb_samples,
				     batch_size});
}

static void
test_dense_at_every_batch_size(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(150); seed++)
		check_layer(DENSE, seed, QNN_MAX_BATCH, 0);
}

static void
test_dense_shapes(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(1500); seed++)
		check_layer(DENSE, seed, 1 + seed % 17, QNN_MAX_BATCH);
}

static void
check_convolutions(enum kind kind)
{
	for (uint32_t seed = 0; seed < scaled(1500); seed++)
		check_layer(kind, seed, seed % 50 == 0 ? QNN_MAX_BATCH : 1 + seed % 4,
			    seed % 50 == 0 ? QNN_MAX_BATCH : 0);
}

static void
test_convolutions(void **state)
{
	(void)state;
	check_convolutions(CONV);
}

static void
test_depthwise_convolutions(void **state)
{
	(void)state;
	check_convolutions(DEPTHWISE);
}

/* The product of these strides is 1 in 32 bits, as that of a pointwise layer's is. */
static void
test_huge_strides(void **state)
{
	const int8_t images[] = {1, 2, 3, 4, 5, 6, 7, 8}, first_pixels[] = {1, 5}, one = 1;

	(void)state;
	begin(QNN_FORMAT_TFLITE);

	struct qnn_node *x = typed_input(INT8, QUANT(1, 0), SHAPE(1, 2, 2, 1));
	struct qnn_node *weights = constant(INT8, QUANT(1, 0), SHAPE(1, 1, 1, 1), &one);

	finish(ADD(CONV, QNN_INPUTS(x, weights),
		   .conv = {.y = {.size = 1, .stride = 641, .dilation = 1},
			    .x = {.size = 1, .stride = 6700417, .dilation = 1},
			    .groups = 1}));
	assert_exact(&(struct trial){0, {images}, first_pixels, 2, QNN_MAX_BATCH});
}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_dense_at_every_batch_size),
		GRAPH_TEST(test_dense_shapes),
		GRAPH_TEST(test_convolutions),
		GRAPH_TEST(test_depthwise_convolutions),
		GRAPH_TEST(test_huge_strides),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
