/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * An int8 layer estimates its results in floats and redoes those that are near a tie. These tests
 * aim sums at ties. Each runs alone, since a doubtful neighbour would get it redone as well.
 */

#include <math.h>

#include "engine.h"
#include "naive.h"

#define NB_PROBES 24

/* A layer with one output, whose sum is bias + weight * input. */
struct probe {
	struct naive_scales scales;
	int32_t zero_point;
	struct qnn_range range;
	int8_t weight;
	int32_t bias;
};

static double
multiplier_of(const struct naive_scales *scales)
{
	return (double)scales->input * scales->weight / scales->output;
}

static struct probe
start_probe(uint32_t seed)
{
	struct probe probe = {.scales.format = seed % 2 ? QNN_FORMAT_ONNX : QNN_FORMAT_TFLITE};

	seed_random(seed);
	probe.scales.is_dense_with_one_scale = random_below(2);
	probe.scales.input = random_below(2) ? 1 : random_scale(0.001, 1);
	probe.scales.output = random_below(2) ? 1 : random_scale(0.001, 1);
	/* At either end, results reach twice as far from zero, where floats are coarser. */
	probe.zero_point = (int[]){INT8_MIN, INT8_MAX, random_int8()}[random_below(3)];
	probe.range = random_below(4) == 0 ? RANGE(0, INFINITY) : (struct qnn_range){0};
	probe.weight = 1;
	return probe;
}

static void
set_multiplier(struct probe *probe, double multiplier)
{
	probe->scales.weight = (float)(multiplier * probe->scales.output / probe->scales.input);
}

/* A value, in steps from the zero point, at which an int8 result changes. */
static double
random_tie(const struct probe *probe, double multiplier)
{
	const double tie = random_int8() + (random_below(2) ? 0.5 : -0.5) - probe->zero_point;

	/* TFLite's first rounding moves each tie towards zero by half of its own unit. */
	if (probe->scales.format == QNN_FORMAT_TFLITE && multiplier < 0.5)
		return tie - copysign(ldexp(1, ilogb(multiplier)), tie);
	return tie;
}

static void
check_probe(const struct probe *probe, uint32_t seed)
{
	const struct naive_scales *scales = &probe->scales;
	const struct qnn_window point = {.size = 1, .stride = 1, .dilation = 1};
	const bool is_dense = scales->is_dense_with_one_scale;
	int8_t inputs[NB_PROBES], expected[NB_PROBES];

	for (int i = 0; i < NB_PROBES; i++) {
		inputs[i] = (int8_t)(i - NB_PROBES / 2);
		expected[i] = naive_store(
			naive_requantize(probe->bias + probe->weight * inputs[i], scales),
			scales->output, probe->zero_point, probe->range);
	}
	begin(scales->format);
	finish(qnn_graph_add(
		graph,
		&(struct qnn_node){
			.op = is_dense ? QNN_OP_DENSE : QNN_OP_CONV,
			QNN_INPUTS(typed_input(INT8, QUANT(scales->input, 0), SHAPE(1, 1, 1, 1)),
				   constant(INT8, QUANT(scales->weight, 0),
					    is_dense ? SHAPE(1, 1) : SHAPE(1, 1, 1, 1),
					    &probe->weight),
				   constant(INT32, PLAIN, SHAPE(1), &probe->bias)),
			.type = INT8,
			.quant = QUANT(scales->output, probe->zero_point),
			.range = probe->range,
			.conv = {.y = point, .x = point, .groups = 1},
		}));
	assert_exact(&(struct trial){seed, {inputs}, expected, NB_PROBES, 1});
}

/* With a tiny multiplier, neighbouring sums are closer than the estimate can tell apart. */
static void
test_sums_around_a_tie(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(20000); seed++) {
		struct probe probe = start_probe(seed);

		set_multiplier(&probe, random_scale(0x1p-22, seed % 8 < 2 ? 64 : 0x1p-14));

		const double multiplier = multiplier_of(&probe.scales);

		probe.bias = (int32_t)lround(random_tie(&probe, multiplier) / multiplier);
		probe.weight = (int8_t)fmax(1, random_between(0, 0x1p-17 / multiplier));
		check_probe(&probe, seed);
	}
}

/* With a larger one few sums come near a tie, so the multiplier is fitted to a sum. */
static void
test_multipliers_that_hit_a_tie(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(20000); seed++) {
		struct probe probe = start_probe(seed);
		const double rough = random_scale(0x1p-16, 2);
		const double target = random_tie(&probe, rough) + random_between(-0x1p-15, 0x1p-15);

		probe.bias = (int32_t)copysign(ceil(fabs(target) / rough), target);
		set_multiplier(&probe, target / probe.bias);
		check_probe(&probe, seed);
	}
}

/* Sums up to the limits of int32, with multipliers that saturate them or make them vanish. */
static void
test_extreme_sums(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(5000); seed++) {
		struct probe probe = start_probe(seed);

		set_multiplier(&probe, random_scale(0x1p-40, 0x1p20));

		/* Past this, TFLite's shift to the left overflows. */
		const double limit = 0x1p31 / fmax(1, 2.01 * multiplier_of(&probe.scales));
		const double size = random_below(2) ? limit : random_scale(1, limit);

		probe.bias =
			(int32_t)((fmin(size, limit) - NB_PROBES) * (random_below(2) ? 1 : -1));
		check_probe(&probe, seed);
	}
}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_sums_around_a_tie),
		GRAPH_TEST(test_multipliers_that_hit_a_tie),
		GRAPH_TEST(test_extreme_sums),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
