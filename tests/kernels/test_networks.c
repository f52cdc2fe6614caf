/* SPDX-License-Identifier: BSD-3-Clause */

/* Several layers in a row against naive loops: with pooling, flattening and dead channels. */

#include <math.h>
#include <string.h>

#include "layer_case.h"

#define MAX_LAYERS 4

/* The graph so far, and its values for all samples. Floats stay whole and within int8. */
struct network {
	struct layer last;
	uint32_t nb_layers;
	struct qnn_node *node;
	const int8_t *values;
	size_t nb_samples;
	uint32_t height, width, channels;
};

static struct axis
axis_over(uint32_t length, uint32_t max_size, bool is_pool)
{
	struct qnn_window window = {.size = 1 + random_below(max_size), .dilation = 1};

	window.stride = is_pool && !one_in(4) ? window.size : 1 + random_below(2);
	if (one_in(2)) {
		window.pad_before = random_below(window.size);
		window.pad_after = random_below(window.size);
	}

	const uint32_t padded = window.pad_before + length + window.pad_after;

	if (padded < window.size)
		return axis_over(length, 1, is_pool);
	return (struct axis){window, length, (padded - window.size) / window.stride + 1};
}

static size_t
count_values(const struct network *network)
{
	return network->nb_samples * network->height * network->width * network->channels;
}

/* Takes all weights from some channels of the input and of the result, or else most anywhere. */
static void
prune(struct layer *layer)
{
	const size_t nb_taps = count_taps(layer);
	const uint32_t period = 2 + random_below(3), dead_input = random_below(period + 1);
	const bool is_scattered = one_in(2);

	for (uint32_t channel = 0; channel < layer->out_channels; channel++) {
		const bool is_dead = one_in(3);

		for (size_t i = 0; i < nb_taps; i++)
			if (is_scattered ? !one_in(4 * period) :
					   is_dead || i % layer->channels % period == dead_input)
				layer->weights[channel * nb_taps + i] =
					(int8_t)(layer->nb_scales > 0 ?
							 layer->weight_zero_points
								 [channel % layer->nb_scales] :
							 0);
	}
}

/* Small weights, so that not every result lies on a bound of the range. */
static void
keep_floats_small(struct layer *layer)
{
	for (size_t i = 0; i < count_taps(layer) * layer->out_channels; i++)
		layer->weights[i] =
			(int8_t)(one_in(1 + count_taps(layer) / 4) ? layer->weights[i] % 3 : 0);
	for (uint32_t i = 0; layer->bias != NULL && i < layer->out_channels; i++)
		layer->bias[i] %= 30;
	layer->range = RANGE(one_in(2) ? 0 : -120, 120);
}

static void
add_layer(struct network *network, enum kind kind)
{
	struct layer layer = {
		.kind = kind,
		.arithmetic = network->last.arithmetic,
		.y = axis_over(network->height, network->height > 1 ? 3 : 1, false),
		.x = axis_over(network->width, 6, false),
		.channels = network->channels,
		.out_channels = kind == DEPTHWISE ? network->channels : random_size(40),
		.groups = kind == DEPTHWISE ? network->channels : 1,
	};

	if (kind == DENSE) {
		layer.y = layer.x = axis_over(1, 1, true);
		layer.channels *= network->height * network->width;
	}
	choose_constants(&layer, network->nb_layers > 0 ? &network->last : NULL);
	if (layer.arithmetic == FLOAT)
		keep_floats_small(&layer);
	if (kind != DEPTHWISE && one_in(3))
		prune(&layer);
	if (network->nb_layers++ == 0)
		network->node = layer_input(&layer);
	network->node = layer_build(
		&layer, RESHAPE(network->node, 1, layer.y.length, layer.x.length, layer.channels));
	network->last = layer;
	network->height = layer.y.out_length;
	network->width = layer.x.out_length;
	network->channels = layer.out_channels;

	const void *results = layer_results(&layer, network->values, network->nb_samples);
	int8_t *values = allocate(count_values(network), 1);

	for (size_t i = 0; i < count_values(network); i++)
		values[i] =
			(int8_t)(layer.arithmetic == FLOAT ? ((const float *)results)[i] :
							     (float)((const int8_t *)results)[i]);
	network->values = values;
}

static void
add_max_pool(struct network *network)
{
	const struct axis y = axis_over(network->height, network->height > 1 ? 3 : 1, true);
	const struct axis x = axis_over(network->width, 4, true);
	const size_t channels = network->channels;

	network->height = y.out_length;
	network->width = x.out_length;

	int8_t *pooled =
		memset(allocate(count_values(network), 1), INT8_MIN, count_values(network));

	for (size_t i = 0; i < count_values(network); i++) {
		const size_t pixel = i / channels, image = pixel / x.out_length / y.out_length;

		for (uint32_t tap = 0; tap < y.window.size * x.window.size; tap++) {
			/* A position in the padding wraps around, or is past the length. */
			const size_t line = pixel / x.out_length % y.out_length * y.window.stride +
					    tap / x.window.size - y.window.pad_before;
			const size_t column = pixel % x.out_length * x.window.stride +
					      tap % x.window.size - x.window.pad_before;
			const size_t from = (image * y.length + line) * x.length + column;

			if (line < y.length && column < x.length)
				pooled[i] = (int8_t)QNN_MAX(
					pooled[i], network->values[from * channels + i % channels]);
		}
	}
	network->values = pooled;
	network->node =
		ADD(POOL, QNN_INPUTS(network->node), .pool = {y.window, x.window, QNN_POOL_MAX});
}

static void
check_network(uint32_t seed)
{
	const enum arithmetic arithmetic = begin_case(seed, FLOAT + 1);
	const bool is_image = one_in(4), is_dense = !is_image && one_in(3);
	struct network network = {
		.last.arithmetic = arithmetic,
		.nb_samples = PICK(size_t, 2, 15, 16, 31, 32, 47),
		.height = is_image ? 1 + random_size(8) : 1,
		.width = is_dense ? 1 : random_size(is_image ? 8 : 70),
		.channels = one_in(3) ? 4 * random_size(8) : random_size(is_dense ? 100 : 7),
	};

	network.values = random_values(count_values(&network));

	const void *inputs = in_own_type(&network.last, network.values, count_values(&network), 1);

	for (uint32_t count = 1 + random_below(MAX_LAYERS); count > 0; count--) {
		const bool is_flat =
			network.height * network.width == 1 || (count == 1 && one_in(2));

		add_layer(&network, is_flat ? DENSE : one_in(6) ? DEPTHWISE : CONV);
		if (!is_flat && one_in(2))
			add_max_pool(&network);
	}
	finish(network.node);
	assert_exact_by_any_algorithm(&(struct trial){
		seed,
		{inputs},
		in_own_type(&network.last, network.values, count_values(&network), 1),
		network.nb_samples,
		QNN_MAX_BATCH});
}

static void
test_random_networks(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(600); seed++)
		check_network(seed);
}

/* Of four hidden units, one is constant, one is never read, and one has only decayed weights. */
static void
test_dead_channels_go(void **state)
{
	const float x[] = {3, 5}, expected[] = {2 * (3 + 2 * 5) + 10 * 7};

	(void)state;
	begin(QNN_FORMAT_ONNX);

	struct qnn_node *hidden =
		ADD(DENSE,
		    QNN_INPUTS(input(SHAPE(1, 2)), FLOATS(SHAPE(4, 2), 1, 2, 0, 0, 3, 4, 5, 6),
			       FLOATS(SHAPE(4), 0, 7, 1, 1)),
		    .range = RANGE(0, INFINITY));

	finish(ADD(DENSE, QNN_INPUTS(hidden, FLOATS(SHAPE(1, 4), 2, 10, 0, 1e-33f))));
	assert_int_equal(qnn_node_elements(graph->outputs[0]->inputs[0]), 1);
	assert_exact(&(struct trial){0, {x}, expected, 1, 1});
}

/* A feature may be huge, so the first layer keeps even its smallest weights. */
static void
test_small_weights_of_features_stay(void **state)
{
	const float x[] = {1, 0x1p100f}, expected[] = {3};

	(void)state;
	begin(QNN_FORMAT_ONNX);

	struct qnn_node *hidden =
		ADD(DENSE, QNN_INPUTS(input(SHAPE(1, 2)), FLOATS(SHAPE(2, 2), 1, 0, 0, 0x1p-99f)),
		    .range = RANGE(0, INFINITY));

	finish(ADD(DENSE, QNN_INPUTS(hidden, FLOATS(SHAPE(1, 2), 1, 1))));
	assert_exact(&(struct trial){0, {x}, expected, 1, 1});
}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_random_networks),
		GRAPH_TEST(test_dead_channels_go),
		GRAPH_TEST(test_small_weights_of_features_stay),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
