/* SPDX-License-Identifier: BSD-3-Clause */

/* TFLite's int8 ADD, SUB and MUL, which the engine estimates in floats, on all pairs of inputs. */

#include "engine.h"
#include "naive.h"

#define NB_PAIRS 65536

static int64_t
naive_binary(enum qnn_binary kind, int32_t a, int32_t b, const float scales[3])
{
	if (kind == QNN_BINARY_MUL)
		return naive_multiply((int64_t)a * b, scales[0] * scales[1] / scales[2]);
	return naive_add(a, kind == QNN_BINARY_SUB ? -1 : 1, b, scales);
}

static void
check_all_pairs(uint32_t seed, enum qnn_binary kind, const float scales[3])
{
	static int8_t a[NB_PAIRS], b[NB_PAIRS], expected[NB_PAIRS];
	const int32_t zero_points[] = {random_int8(), random_int8(), random_int8()};
	const struct qnn_range range = random_range(scales[2]);
	const uint32_t length = 1 << random_below(14);
	/* An odd factor gives each pair other neighbours, whose doubts could hide its errors. */
	const uint32_t shuffle = 2 * random_below(NB_PAIRS / 2) + 1;

	for (uint32_t i = 0; i < NB_PAIRS; i++) {
		a[i] = (int8_t)(i * shuffle);
		b[i] = (int8_t)(i * shuffle >> 8);
		expected[i] = naive_store(
			naive_binary(kind, a[i] - zero_points[0], b[i] - zero_points[1], scales),
			scales[2], zero_points[2], range);
	}
	begin(QNN_FORMAT_TFLITE);

	struct qnn_node *x = typed_input(INT8, QUANT(scales[0], zero_points[0]), SHAPE(1, length));
	struct qnn_node *y = typed_input(INT8, QUANT(scales[1], zero_points[1]), SHAPE(1, length));

	finish(ADD(BINARY, QNN_INPUTS(x, y), .binary = kind, .type = INT8,
		   .quant = QUANT(scales[2], zero_points[2]), .range = range));
	assert_exact(&(struct trial){seed, {a, b}, expected, NB_PAIRS / length, QNN_MAX_BATCH});
}

static void
check_scales_within(double factor, uint32_t count)
{
	for (uint32_t seed = 0; seed < count; seed++) {
		float scales[3];

		seed_random(seed);
		scales[2] = random_scale(1e-4, 10);
		scales[0] = scales[2] * random_scale(1 / factor, factor);
		scales[1] = random_below(8) == 0 ? scales[0] :
						   scales[2] * random_scale(1 / factor, factor);
		check_all_pairs(seed, one_in(2) ? QNN_BINARY_ADD : QNN_BINARY_SUB, scales);
	}
}

static void
test_similar_scales(void **state)
{
	(void)state;
	check_scales_within(3, scaled(500));
}

static void
test_distant_scales(void **state)
{
	(void)state;
	check_scales_within(0x1p14, scaled(200));
}

static void
test_products(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(300); seed++) {
		float scales[3];

		seed_random(seed);
		scales[0] = random_scale(1e-4, 10);
		scales[1] = random_scale(1e-4, 10);
		scales[2] = scales[0] * scales[1] / random_scale(1e-4, 4);
		check_all_pairs(seed, QNN_BINARY_MUL, scales);
	}
}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_similar_scales),
		GRAPH_TEST(test_distant_scales),
		GRAPH_TEST(test_products),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
