/* SPDX-License-Identifier: BSD-3-Clause */

/* Single layers of random shapes against a naive loop, by every algorithm that applies. */

#include <math.h>
#include <string.h>

#include "layer_case.h"

static void
check_layer(enum kind kind, uint32_t seed, size_t nb_samples, uint32_t batch_size)
{
	const struct layer layer = random_layer(kind, begin_case(seed, NB_ARITHMETICS));
	const size_t count = nb_samples * layer.y.length * layer.x.length * layer.channels;
	const int8_t *images = random_values(count);
	const void *expected = layer_results(&layer, images, nb_samples);
	const void *zero_points =
		memset(allocate(nb_samples, 1), layer.input_zero_point, nb_samples);

	finish(layer_build(&layer, layer_input(&layer)));
	assert_exact_by_any_algorithm(
		&(struct trial){seed,
				{in_own_type(&layer, images, count, 1), zero_points},
				expected,
				nb_samples,
				batch_size});
}

static void
test_dense_at_every_batch_size(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(80); seed++)
		check_layer(DENSE, seed, QNN_MAX_BATCH, 0);
}

static void
test_dense_shapes(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(1200); seed++)
		check_layer(DENSE, seed, 1 + seed % 17, QNN_MAX_BATCH);
}

static void
check_convolutions(enum kind kind, uint32_t count)
{
	for (uint32_t seed = 0; seed < scaled(count); seed++)
		check_layer(kind, seed,
			    seed % 49 == 0 ? QNN_MAX_BATCH : 1 + seed / NB_ARITHMETICS % 4,
			    seed % 49 == 0 ? QNN_MAX_BATCH : 0);
}

static void
test_convolutions(void **state)
{
	(void)state;
	check_convolutions(CONV, 1600);
}

static void
test_depthwise_convolutions(void **state)
{
	(void)state;
	check_convolutions(DEPTHWISE, 1600);
	check_convolutions(DEPTHWISE_3X3, 600);
}

/* Gives all that it can to the first of a short sum's activations, and then to the next. */
static void
spread_total(uint32_t total, const uint8_t order[4], int8_t *octet)
{
	for (size_t i = 0; i < 4; i++) {
		const uint32_t part = QNN_MIN(total, UINT8_MAX);

		octet[order[i]] = (int8_t)(INT8_MIN + part);
		total -= part;
	}
}

/* Every total of four activations, on the largest weights first, where 16 bits overflow soonest. */
static void
test_totals_around_overflow(void **state)
{
	enum {
		NB_TOTALS = 4 * UINT8_MAX + 1,
		CHANNELS = 8
	};
	static const uint8_t orders[][4] = {{0, 1, 4, 5}, {5, 0, 4, 1}, {7, 6, 3, 2}, {3, 6, 2, 7}};

	(void)state;
	for (uint32_t seed = 0; seed < scaled(100); seed++) {
		const struct axis point = {{.size = 1, .stride = 1, .dilation = 1}, 1, 1};
		struct layer layer = {DENSE, INTEGER_SUMS, point, point, CHANNELS, 3, .groups = 1};
		const uint8_t *order = orders[seed % QNN_DIM(orders)];

		begin_case(seed * NB_ARITHMETICS + INTEGER_SUMS, NB_ARITHMETICS);
		choose_constants(&layer, NULL);
		layer.has_computed_zero_point = false;
		memset(layer.weight_zero_points, 0, layer.nb_scales * sizeof(int32_t));
		for (size_t i = 0; i < (size_t)CHANNELS * layer.out_channels; i++)
			layer.weights[i] = (int8_t)(layer.weights[i] / 5);

		const int sign = one_in(2) ? 1 : -1;
		int8_t *rows = memset(allocate(NB_TOTALS, CHANNELS), INT8_MIN,
				      (size_t)NB_TOTALS * CHANNELS);

		for (uint32_t i = 0, size = INT8_MAX; i < 4; i++)
			layer.weights[CHANNELS + order[i]] =
				(int8_t)(sign * (int)(size -= random_below(size / 2)));
		for (size_t total = 0; total < NB_TOTALS; total++)
			spread_total(total, order, rows + total * CHANNELS);

		const void *expected = layer_results(&layer, rows, NB_TOTALS);

		finish(layer_build(&layer, layer_input(&layer)));
		assert_exact_by_any_algorithm(
			&(struct trial){seed, {rows}, expected, NB_TOTALS, QNN_MAX_BATCH});
	}
}

/* Rows after a ReLU, from all zeros to none, so that some bands skip their zeros and some do not.
 */
static void
test_rows_with_zeros(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(60); seed++) {
		const struct axis point = {{.size = 1, .stride = 1, .dilation = 1}, 1, 1};
		struct layer layer = {seed % 2 ? CONV : DENSE, FLOAT, point, point, .groups = 1};

		begin_case(seed * NB_ARITHMETICS + FLOAT, NB_ARITHMETICS);
		layer.x.length = layer.x.out_length = layer.kind == CONV ? random_size(12) : 1;
		layer.channels = 60 + random_below(150);
		layer.out_channels = 50 + random_below(150);
		choose_constants(&layer, NULL);

		const size_t count = (size_t)QNN_MAX_BATCH * layer.x.length * layer.channels;
		int8_t *rows = random_values(count);

		for (size_t i = 0; i < count; i++)
			rows[i] = (int8_t)(random_below(count) < i ? rows[i] & INT8_MAX : 0);

		const void *expected = layer_results(&layer, rows, QNN_MAX_BATCH);
		struct qnn_node *x = ADD(UNARY, QNN_INPUTS(layer_input(&layer)),
					 .unary.kind = QNN_UNARY_CLIP, .range = RANGE(0, INFINITY));

		finish(layer_build(&layer, x));
		assert_exact_by_any_algorithm(
			&(struct trial){seed,
					{in_own_type(&layer, rows, count, 1)},
					expected,
					QNN_MAX_BATCH,
					PICK(uint32_t, 3, 32, QNN_MAX_BATCH)});
	}
}

/* A weight-only layer with a zero point and a scale for each channel. All its sums are exact. */
static void
test_weights_stored_as_bytes(void **state)
{
	enum {
		INPUTS = 101,
		OUTPUTS = 75,
		SAMPLES = 5
	};
	float x[SAMPLES][INPUTS], expected[SAMPLES][OUTPUTS], scales[OUTPUTS], biases[OUTPUTS];
	int32_t zero_points[OUTPUTS];

	(void)state;
	begin_case(FLOAT, NB_ARITHMETICS);

	int8_t *bytes = allocate(OUTPUTS, INPUTS);

	for (size_t i = 0; i < (size_t)SAMPLES * INPUTS; i++)
		x[i / INPUTS][i % INPUTS] = one_in(2) ? 0 : (float)random_int8();
	for (size_t n = 0; n < OUTPUTS; n++) {
		scales[n] = ldexpf(1, -(int)random_below(30));
		zero_points[n] = random_int8();
		biases[n] = (float)random_int8() * scales[n];
		for (size_t k = 0; k < INPUTS; k++)
			bytes[n * INPUTS + k] = random_int8();
		for (size_t sample = 0; sample < SAMPLES; sample++) {
			double sum = biases[n];

			for (size_t k = 0; k < INPUTS; k++)
				sum += (double)x[sample][k] * scales[n] *
				       (bytes[n * INPUTS + k] - zero_points[n]);
			expected[sample][n] = (float)fmax(sum, 0);
		}
	}

	struct qnn_node *weights =
		constant(INT8, (struct qnn_quant){OUTPUTS, 0, scales, zero_points},
			 SHAPE(OUTPUTS, INPUTS), bytes);

	finish(ADD(DENSE,
		   QNN_INPUTS(input(SHAPE(1, INPUTS)), convert(weights, FLOAT32, PLAIN),
			      constant(FLOAT32, PLAIN, SHAPE(OUTPUTS), biases)),
		   .range = RANGE(0, INFINITY)));
	assert_int_equal(graph->outputs[0]->op, QNN_OP_SCALE);
	assert_exact_by_any_algorithm(&(struct trial){0, {x}, expected, SAMPLES, 0});
}

/* A lone sample reads a copy of the weights in float16, subnormal ones included. */
static void
test_every_float16_weight(void **state)
{
	enum {
		COUNT = 2 * 31 * 1024
	};
	static float weights[COUNT];
	const float one = 1;

	(void)state;
	begin_case(FLOAT, NB_ARITHMETICS);
	for (int i = 0; i < COUNT; i++) {
		const int exponent = i / 2 / 1024,
			  digits = i / 2 % 1024 + (exponent > 0 ? 1024 : 0);

		weights[i] = ldexpf((float)(i % 2 ? -digits : digits), QNN_MAX(exponent, 1) - 25);
	}
	finish(ADD(DENSE, QNN_INPUTS(input(SHAPE(1, 1)),
				     constant(FLOAT32, PLAIN, SHAPE(COUNT, 1), weights))));
	assert_exact_by_any_algorithm(&(struct trial){0, {&one}, weights, 1, 1});
}

/* Results whose window holds the infinity get it with their weight's sign, and the rest stay exact.
 */
static void
test_an_infinite_input(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(200); seed++) {
		struct layer layer = random_layer(
			CONV, begin_case(seed * NB_ARITHMETICS + FLOAT, NB_ARITHMETICS));
		const size_t count = (size_t)layer.y.length * layer.x.length * layer.channels;
		const size_t nb_results =
			(size_t)layer.y.out_length * layer.x.out_length * layer.out_channels;
		const size_t place = random_below(count);
		int8_t *image = random_values(count);

		layer.range.is_set = false;
		for (size_t i = 0; i < count_taps(&layer) * layer.out_channels; i++)
			layer.weights[i] |= 1;
		image[place] = 0;

		float *expected = layer_results(&layer, image, 1);

		image[place] = 1;

		const float *raised = layer_results(&layer, image, 1);
		float *reals = (float *)in_own_type(&layer, image, count, 1);

		reals[place] = INFINITY;
		for (size_t i = 0; i < nb_results; i++)
			if (raised[i] != expected[i])
				expected[i] = (raised[i] - expected[i]) * INFINITY;
		finish(layer_build(&layer, layer_input(&layer)));
		assert_exact_by_any_algorithm(&(struct trial){seed, {reals}, expected, 1, 1});
	}
}

/* Too many pixels for a list of their windows to be kept. */
static void
test_large_images(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < 3; seed++) {
		const struct qnn_window pair = {2, 1, 1, 1, 0};
		struct layer layer = {CONV,
				      begin_case(seed, NB_ARITHMETICS),
				      {pair, 300, 300},
				      {pair, 230 + seed, 230 + seed},
				      1,
				      3,
				      .groups = 1};
		const size_t count = (size_t)layer.y.length * layer.x.length;

		choose_constants(&layer, NULL);

		const int8_t *image = random_values(count);
		const void *expected = layer_results(&layer, image, 1);

		finish(layer_build(&layer, layer_input(&layer)));
		assert_exact_by_any_algorithm(&(struct trial){
			seed, {in_own_type(&layer, image, count, 1)}, expected, 1, 1});
	}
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
		GRAPH_TEST(test_totals_around_overflow),
		GRAPH_TEST(test_rows_with_zeros),
		GRAPH_TEST(test_weights_stored_as_bytes),
		GRAPH_TEST(test_every_float16_weight),
		GRAPH_TEST(test_an_infinite_input),
		GRAPH_TEST(test_large_images),
		GRAPH_TEST(test_huge_strides),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
