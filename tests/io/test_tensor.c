/* SPDX-License-Identifier: BSD-3-Clause */

/* The general entry point: channels on any axis, and descriptions that it must refuse. */

#include <fenv.h>
#include <math.h>

#include "harness.h"

#define BUFFER_SIZE 65536
#define MAX_CHANNELS 700

static char *input, *output;

static void
check_axis(const struct conversion *conversion, const uint32_t shape[3], int axis)
{
	static struct conversion channels[MAX_CHANNELS];
	static int64_t zero_points[MAX_CHANNELS];
	static float scales[MAX_CHANNELS];
	bool has_zero_points = random_bits() % 4 != 0;
	const struct qdev_io_tensor tensor = {
		.type = conversion->format.type,
		.rounding = random_bits() % 2,
		.fp8_overflow = random_bits() % 2,
		.nb_dims = 3,
		.shape = shape,
		.nb_scales = shape[axis],
		.axis = random_bits() % 2 ? axis : axis - 3,
		.scales = scales,
		.zero_points = has_zero_points ? zero_points : NULL,
	};
	size_t count = (size_t)shape[0] * shape[1] * shape[2];
	size_t strides[] = {(size_t)shape[1] * shape[2], shape[2], 1};
	char *in = input + BUFFER_SIZE - count * input_size(conversion);
	char *out = output + BUFFER_SIZE - count * output_size(conversion);

	for (uint32_t c = 0; c < shape[axis]; c++) {
		struct qdev_io_format *format = &channels[c].format;

		channels[c] = *conversion;
		randomize_format(format);
		format->rounding = tensor.rounding;
		format->fp8_overflow = tensor.fp8_overflow;
		format->zero_point *= has_zero_points;
		scales[c] = format->scale;
		zero_points[c] = format->zero_point;
	}
	for (size_t i = 0; i < count; i++)
		element_set(in, input_size(conversion), i,
			    random_input(&channels[i / strides[axis] % shape[axis]]));
	feclearexcept(FE_ALL_EXCEPT);
	fesetround(FE_UPWARD);
	assert_int_equal(qdev_io_convert(&tensor, conversion->direction, in, out), 0);
	assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
	fesetround(FE_TONEAREST);
	for (size_t i = 0; i < count; i++)
		assert_element(&channels[i / strides[axis] % shape[axis]], in, out, i);
}

static void
check_shapes(struct conversion *conversion)
{
	/* Runs on both sides of the long-run limit, and periods on both sides of a tile. */
	static const uint32_t shapes[][3] = {
		{1, 1, 2},   {2, 3, 5}, {23, 19, 3}, {2, 9, 63}, {2, 3, 64}, {3, 1, MAX_CHANNELS},
		{2, 2, 256}, {2, 0, 3},
	};

	for (size_t i = 0; i < COUNT_OF(shapes); i++)
		for (int axis = 0; axis < 3; axis++)
			if (shapes[i][axis] != 0)
				check_axis(conversion, shapes[i], axis);
}

static void
converts_channels_on_any_axis(void **state)
{
	(void)state;
	for_each_conversion(check_shapes);
}

static void
needs_only_a_type_for_a_scalar(void **state)
{
	struct qdev_io_tensor tensor = {.type = QDEV_IO_TYPE_INT8};
	const float real = -2.5f;
	int8_t q[2] = {0, 7};

	(void)state;
	assert_int_equal(qdev_io_convert(&tensor, QDEV_IO_FROM_FLOAT32, &real, q), 0);
	assert_int_equal(q[0], -2);
	tensor.rounding = QDEV_IO_ROUND_TIES_AWAY;
	assert_int_equal(qdev_io_convert(&tensor, QDEV_IO_FROM_FLOAT32, &real, q), 0);
	assert_int_equal(q[0], -3);
	assert_int_equal(q[1], 7);
}

static void
assert_refused(const struct qdev_io_tensor *tensor, int direction, const void *in)
{
	uint64_t out[6] = {0}, zeros[6] = {0};

	assert_int_equal(qdev_io_convert(tensor, direction, in, out), -EINVAL);
	assert_memory_equal(out, zeros, sizeof(out));
}

#define ASSERT_REFUSED_WITH(...) \
	do { \
		struct qdev_io_tensor bad = good; \
		__VA_ARGS__; \
		assert_refused(&bad, QDEV_IO_FROM_FLOAT32, in); \
	} while (0)

static void
refuses_bad_descriptions(void **state)
{
	const float in[6] = {9, 9, 9, 9, 9, 9};
	const struct qdev_io_tensor good = {
		.type = QDEV_IO_TYPE_INT8,
		.nb_dims = 2,
		.shape = (uint32_t[]){2, 3},
		.nb_scales = 3,
		.axis = 1,
		.scales = (float[]){1, 2, 3},
		.zero_points = (int64_t[]){0, 1, -1},
	};

	(void)state;
	assert_int_equal(qdev_io_convert(&good, QDEV_IO_FROM_FLOAT32, in, output), 0);
	assert_int_equal(qdev_io_convert(&good, QDEV_IO_FROM_FLOAT32, in, NULL), -EINVAL);
	assert_refused(NULL, QDEV_IO_FROM_FLOAT32, in);
	assert_refused(&good, QDEV_IO_FROM_FLOAT32, NULL);
	assert_refused(&good, QDEV_IO_TO_FLOAT32 + 1, in);
	ASSERT_REFUSED_WITH(bad.type = QDEV_IO_TYPE_UNKNOWN);
	ASSERT_REFUSED_WITH(bad.type = QDEV_IO_TYPE_FLOAT64 + 1);
	ASSERT_REFUSED_WITH(bad.rounding = QDEV_IO_ROUND_TIES_AWAY + 1);
	ASSERT_REFUSED_WITH(bad.fp8_overflow = QDEV_IO_FP8_NO_SATURATE + 1);
	ASSERT_REFUSED_WITH(bad.shape = NULL);
	ASSERT_REFUSED_WITH(bad.nb_dims = 4, bad.shape = (uint32_t[]){1u << 31, 3, 1u << 31, 4});
	ASSERT_REFUSED_WITH(bad.axis = 0);
	ASSERT_REFUSED_WITH(bad.axis = 2);
	ASSERT_REFUSED_WITH(bad.axis = -3);
	ASSERT_REFUSED_WITH(bad.nb_scales = 0);
	ASSERT_REFUSED_WITH(bad.nb_scales = 0, bad.scales = NULL);
	ASSERT_REFUSED_WITH(bad.scales = NULL);
	ASSERT_REFUSED_WITH(bad.scales = (float[]){1, 2, NAN});
	ASSERT_REFUSED_WITH(bad.nb_scales = 1, bad.scales = (float[]){-1});
	ASSERT_REFUSED_WITH(bad.zero_points = (int64_t[]){0, 0, 128});
	ASSERT_REFUSED_WITH(bad.type = QDEV_IO_TYPE_UINT8);
	ASSERT_REFUSED_WITH(bad.type = QDEV_IO_TYPE_FP8_E4M3);
	ASSERT_REFUSED_WITH(bad.type = QDEV_IO_TYPE_FLOAT16, bad.zero_points = NULL);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(converts_channels_on_any_axis),
		cmocka_unit_test(needs_only_a_type_for_a_scalar),
		cmocka_unit_test(refuses_bad_descriptions),
	};

	input = guarded_alloc(BUFFER_SIZE);
	output = guarded_alloc(BUFFER_SIZE);
	return run_on_each_isa(tests, COUNT_OF(tests));
}
