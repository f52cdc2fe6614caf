/* SPDX-License-Identifier: BSD-3-Clause */

/* Softmax: in int8, which the engine estimates in floats, against TFLite's fixed point. */

#include <math.h>

#include "engine.h"
#include "naive.h"

/* A row's elements lie within a random distance of each other, so few results are 0 or 1. */
static void
fill_row(int8_t *row, size_t length)
{
	const uint32_t spread = 1 + random_below(2 << random_below(8));
	const int32_t least = (int32_t)random_below(257 - spread) + INT8_MIN;

	for (size_t i = 0; i < length; i++)
		row[i] = (int8_t)(least + (int32_t)random_below(spread));
	/* One that stands out has the largest result, and so the largest error. */
	if (random_below(2))
		row[random_below(length)] = random_int8();
}

static void
check_int8(uint32_t seed, uint32_t length, size_t nb_elements)
{
	seed_random(seed);
	begin(QNN_FORMAT_TFLITE);

	const float scale = seed % 8 == 0 ? random_scale(1e-6, 15) : random_scale(0.005, 0.5);
	const float beta = random_below(4) == 0 ? random_scale(0.25, 2) : 1;
	const uint32_t rows = 1 + random_below(3);
	const size_t nb_samples = QNN_DIV_UP(nb_elements, (size_t)rows * length);
	int8_t *in = allocate(nb_samples * rows, length),
	       *out = allocate(nb_samples * rows, length);
	int64_t exps[256];

	naive_softmax_exps((double)beta * scale, exps);
	for (size_t at = 0; at < nb_samples * rows * length; at += length) {
		fill_row(in + at, length);
		naive_softmax(exps, in + at, out + at, length);
	}
	finish(ADD(SOFTMAX,
		   QNN_INPUTS(typed_input(INT8, QUANT(scale, random_int8()), SHAPE(rows, length))),
		   .softmax.beta = beta, .type = INT8, .quant = QUANT(0x1p-8f, INT8_MIN)));
	assert_exact(&(struct trial){seed, {in}, out, nb_samples, 1 + random_below(QNN_MAX_BATCH)});
}

/* Over three million rows. */
static void
test_short_int8_rows(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(2000); seed++)
		check_int8(seed, 1 + seed % 19, 9000);
}

static void
test_long_int8_rows(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(500); seed++)
		check_int8(seed, 20 + seed * 7 % (seed % 4 ? 100 : 2000), 9000);
}

static void
assert_float_row(const float *in, const float *out, size_t length, bool is_log)
{
	double largest = -INFINITY, sum = 0;

	for (size_t i = 0; i < length; i++)
		largest = fmax(largest, in[i]);
	for (size_t i = 0; i < length; i++)
		sum += exp(in[i] - largest);
	for (size_t i = 0; i < length; i++) {
		double logarithm = in[i] - largest - log(sum);
		/* Rounding the difference from the largest costs more the larger that is. */
		double error = 1e-6 + 0x1p-23 * fabs(logarithm);

		if (is_log)
			assert_true(fabs(out[i] - logarithm) <= error);
		else
			assert_true(fabs(out[i] - exp(logarithm)) <=
				    error * exp(logarithm) + 0x1p-125);
	}
}

static void
check_float(uint32_t length, bool is_log)
{
	const size_t nb_rows = 1 + random_below(QNN_MAX_BATCH);
	const double centre = random_between(-200, 200), spread = random_scale(0.1, 100);

	begin(QNN_FORMAT_ONNX);

	float *in = allocate(nb_rows * length, sizeof(float));
	float *out = allocate(nb_rows * length, sizeof(float));

	for (size_t i = 0; i < nb_rows * length; i++)
		in[i] = (float)random_between(centre - spread, centre + spread);
	finish(ADD(SOFTMAX, QNN_INPUTS(input(SHAPE(1, length))), .softmax = {1, is_log}));
	FOREACH_ISA(isa) {
		struct engine engine;

		engine_init(&engine, isa);
		engine_run(&engine, (const void *[]){in}, out, nb_rows, QNN_MAX_BATCH);
		engine_free(&engine);
		for (size_t at = 0; at < nb_rows * length; at += length)
			assert_float_row(in + at, out + at, length, is_log);
	}
}

static void
test_float_rows(void **state)
{
	(void)state;
	for (uint32_t length = 1; length <= 70; length++) {
		check_float(length, false);
		check_float(length, true);
	}
}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_short_int8_rows),
		GRAPH_TEST(test_long_int8_rows),
		GRAPH_TEST(test_float_rows),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
