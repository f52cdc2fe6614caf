/* SPDX-License-Identifier: BSD-3-Clause */

/* Single layers of random shapes against a naive loop, by every algorithm that applies. */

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
		GRAPH_TEST(test_large_images),
		GRAPH_TEST(test_huge_strides),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
