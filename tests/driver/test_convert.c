/* SPDX-License-Identifier: BSD-3-Clause */

/* rte_ml_io_quantize() and rte_ml_io_dequantize(). */

#include "fixture.h"

#define NB_TYPES 12
#define NB_SAMPLES 5

/* Each tensor of types.onnx has three elements. These are 2, 6 and -4 in each one's type. */
static const struct {
	uint32_t size;
	int64_t bits[3];
} types[NB_TYPES] = {
	{1, {2, 6, -4}},
	{1, {2, 6, 0}},
	{2, {2, 6, -4}},
	{2, {2, 6, 0}},
	{4, {2, 6, -4}},
	{4, {2, 6, 0}},
	{8, {2, 6, -4}},
	{8, {2, 6, 0}},
	{1, {0x40, 0x4c, 0xc8}},
	{2, {0x4000, 0x4600, 0xc400}},
	{4, {0x40000000, 0x40c00000, 0xc0800000}},
	{2, {0x4000, 0x40c0, 0xc080}},
};

struct buffers {
	uint32_t size[NB_TYPES];
	char data[NB_TYPES][NB_SAMPLES * NB_TYPES * 3 * sizeof(uint64_t)];
};

static void
append(struct buffers *buffers, int list, const void *data, uint32_t size)
{
	memcpy(buffers->data[list] + buffers->size[list], data, size);
	buffers->size[list] += size;
}

/* Floats, their quantized form, and the floats that come back from that. */
static void
make_samples(struct buffers buffers[3], int nb_samples, bool is_split)
{
	static const float values[3] = {2, 6, -4};

	memset(buffers, 0, 3 * sizeof(*buffers));
	for (int s = 0; s < nb_samples; s++) {
		for (int t = 0; t < NB_TYPES * 3; t++) {
			int type = t / 3, list = is_split ? type : 0, which = random_below(3);
			float back = types[type].bits[which] != 0 ? values[which] : 0;

			append(&buffers[0], list, &values[which], sizeof(float));
			append(&buffers[1], list, &types[type].bits[which], types[type].size);
			append(&buffers[2], list, &back, sizeof(float));
		}
	}
}

static void
check_conversion(typeof(rte_ml_io_quantize) *convert, struct buffers *from,
		 const struct buffers *want, uint32_t max_segments)
{
	static struct chain sources[NB_TYPES], targets[NB_TYPES];
	struct rte_ml_buff_seg *source_lists[NB_TYPES], *target_lists[NB_TYPES];
	char got[sizeof(want->data[0])];

	memset(got, 0x55, sizeof(got));
	for (int i = 0; i < NB_TYPES; i++) {
		chain_cut(&sources[i], from->data[i], from->size[i],
			  1 + random_below(max_segments));
		chain_cut(&targets[i], got, want->size[i], 1 + random_below(max_segments));
		source_lists[i] = sources[i].first;
		target_lists[i] = targets[i].first;
	}
	assert_ok(convert(DEV, 0, source_lists, target_lists));
	for (int i = 0; i < NB_TYPES; i++) {
		chain_join(&sources[i], from->data[i]);
		chain_join(&targets[i], got);
		assert_memory_equal(got, want->data[i], want->size[i]);
	}
}

static void
every_type_converts_in_any_chain(void **state)
{
	static struct buffers buffers[3];

	device_open(*state, "types.onnx");
	for (int round = 0; round < 300; round++) {
		uint32_t max_segments = round % 3 == 0 ? 1 : 64;

		make_samples(buffers, 1 + round % NB_SAMPLES, strstr(*state, "split") != NULL);
		check_conversion(rte_ml_io_quantize, &buffers[0], &buffers[1], max_segments);
		check_conversion(rte_ml_io_dequantize, &buffers[1], &buffers[2], max_segments);
	}
}

static void
scales_match_tflite(void **state __rte_unused)
{
	struct rte_ml_model_params in = model_file("mlp.input.bin");
	struct rte_ml_model_params out = model_file("mlp.output.q.bin");
	int8_t quantized[8 * 16];
	float floats[8 * 2];

	device_open("", "mlp.tflite");
	assert_ok(rte_ml_io_quantize(DEV, 0, SEG(in.addr, in.size),
				     SEG(quantized, sizeof(quantized))));
	assert_memory_equal(quantized, model_file("mlp.input.q.bin").addr, sizeof(quantized));
	assert_ok(
		rte_ml_io_dequantize(DEV, 0, SEG(out.addr, out.size), SEG(floats, sizeof(floats))));
	assert_memory_equal(floats, model_file("mlp.output.bin").addr, sizeof(floats));
}

static void
ties_round_as_the_format_defines(void **state __rte_unused)
{
	struct rte_ml_model_info info;
	float x[16] = {0.5f, 1.5f, -2.5f};
	int8_t q[16];

	device_open("", "mixed.onnx");
	assert_ok(rte_ml_io_quantize(DEV, 0, SEG(x, 5 * sizeof(float)), SEG(q, sizeof(q))));
	assert_true(q[0] == 0 && q[1] == 2 && q[2] == -2);

	assert_ok(rte_ml_model_info_get(DEV, model_add("mlp.tflite"), &info));
	x[0] = info.input_info->scale / 2;
	x[1] = -x[0];
	assert_ok(rte_ml_io_quantize(DEV, 1, SEG(x, sizeof(x)), SEG(q, sizeof(q))));
	assert_true(q[0] == info.input_info->zero_point + 1 &&
		    q[1] == info.input_info->zero_point - 1);
}

static void
only_whole_samples_are_converted(void **state __rte_unused)
{
	float x[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, q[12] = {0};
	struct rte_ml_buff_seg *none = NULL;

	device_open("", "affine.onnx");
	assert_int_equal(rte_ml_io_quantize(DEV, 0, SEG(x, 15), SEG(q, sizeof(q))), -EINVAL);
	assert_logged("the float32 side is too short for one sample of 16 bytes");
	assert_int_equal(rte_ml_io_dequantize(DEV, 0, SEG(x, 11), SEG(q, sizeof(q))), -EINVAL);
	assert_logged("the quantized side is too short for one sample of 12 bytes");
	assert_int_equal(rte_ml_io_quantize(DEV, 0, &none, SEG(q, sizeof(q))), -EINVAL);
	assert_int_equal(rte_ml_io_quantize(DEV, 0, SEG(x, sizeof(x)), SEG(NULL, 16)), -EINVAL);
	assert_int_equal(rte_ml_io_quantize(DEV, 1, SEG(x, 16), SEG(q, 16)), -EINVAL);
	assert_int_equal(rte_ml_io_dequantize(DEV, UINT16_MAX, SEG(x, 16), SEG(q, 16)), -EINVAL);
	assert_true(q[0] == 0);

	assert_ok(rte_ml_io_quantize(DEV, 0, SEG(x, 31), SEG(q, sizeof(q))));
	assert_true(q[3] == 4 && q[4] == 0);
	assert_ok(rte_ml_io_quantize(DEV, 0, SEG(x, sizeof(x)), SEG(q, 47)));
	assert_true(q[7] == 8 && q[8] == 0);
}

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST_WITH(every_type_converts_in_any_chain, "engine=null"),
		DEVICE_TEST_WITH(every_type_converts_in_any_chain, "engine=null,layout=split"),
		DEVICE_TEST(scales_match_tflite),
		DEVICE_TEST(ties_round_as_the_format_defines),
		DEVICE_TEST(only_whole_samples_are_converted),
	};

	return fixture_run(tests, RTE_DIM(tests), false);
}
