/* SPDX-License-Identifier: BSD-3-Clause */

/* The 20 counterparts of DPDK's conversions, above all where DPDK's own go wrong. */

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "harness.h"

/* Reaches the unrolled loop, the single vectors and the partial one at every vector width. */
#define COUNT (2 * 64 + 16 + 8 + 4 + 3)

#define CALL(name, NAME, ...) \
	case QDEV_IO_TYPE_##NAME: \
		return (conversion->direction == QDEV_IO_FROM_FLOAT32 ? \
				qdev_io_float32_to_##name : \
				qdev_io_##name##_to_float32)(__VA_ARGS__)
#define CALL_INTEGER(name, NAME) \
	CALL(name, NAME, in, out, count, format->scale, (name##_t)format->zero_point)

static int
call(const struct conversion *conversion, const void *in, void *out, uint64_t count)
{
	const struct qdev_io_format *format = &conversion->format;

	switch (format->type) {
		CALL_INTEGER(int8, INT8);
		CALL_INTEGER(uint8, UINT8);
		CALL_INTEGER(int16, INT16);
		CALL_INTEGER(uint16, UINT16);
		CALL_INTEGER(int32, INT32);
		CALL_INTEGER(uint32, UINT32);
		CALL_INTEGER(int64, INT64);
		CALL_INTEGER(uint64, UINT64);
		CALL(float16, FLOAT16, in, out, count);
		CALL(bfloat16, BFLOAT16, in, out, count);
	default:
		return -ENOTSUP;
	}
}

static bool
dpdk_has(enum qdev_io_type type)
{
	return reference_is_integer(type) || qdev_io_type_size(type) == 2;
}

static void
assert_everywhere(const struct conversion *conversion, uint64_t element, uint64_t right)
{
	uint64_t in[COUNT], out[COUNT], expected[COUNT];

	for (size_t i = 0; i < COUNT; i++) {
		element_set(in, input_size(conversion), i, element);
		element_set(expected, output_size(conversion), i, right);
	}
	assert_int_equal(call(conversion, in, out, COUNT), 0);
	assert_memory_equal(out, expected, COUNT * output_size(conversion));
}

struct edge {
	enum qdev_io_type type;
	float real;
	int64_t zero_point;
	uint64_t code;
};

static void
quantizes_the_edges(void **state)
{
	static const struct edge edges[] = {
		{QDEV_IO_TYPE_INT8, 0.5f, 0, 0},
		{QDEV_IO_TYPE_INT8, 2.5f, 0, 2},
		{QDEV_IO_TYPE_INT8, -2.5f, 0, -2},
		{QDEV_IO_TYPE_INT8, 0.5f, -10, -10},
		{QDEV_IO_TYPE_UINT8, -0.5f, 128, 128},
		{QDEV_IO_TYPE_UINT8, 0.499999f, 128, 128},
		{QDEV_IO_TYPE_INT8, 0, -128, -128},
		{QDEV_IO_TYPE_INT16, -32768, 0, -32768},
		{QDEV_IO_TYPE_INT8, 3e9f, 0, 127},
		{QDEV_IO_TYPE_INT8, INFINITY, 0, 127},
		{QDEV_IO_TYPE_UINT8, 3e9f, 0, 255},
		{QDEV_IO_TYPE_UINT8, INFINITY, 0, 255},
		{QDEV_IO_TYPE_INT16, 3e9f, 0, INT16_MAX},
		{QDEV_IO_TYPE_INT16, INFINITY, 0, INT16_MAX},
		{QDEV_IO_TYPE_UINT16, 3e9f, 0, UINT16_MAX},
		{QDEV_IO_TYPE_UINT16, INFINITY, 0, UINT16_MAX},
		{QDEV_IO_TYPE_INT8, NAN, 5, 5},
		{QDEV_IO_TYPE_UINT16, 1, 100, 101},
		{QDEV_IO_TYPE_INT32, 1, 100, 101},
		{QDEV_IO_TYPE_INT32, -100000, 0, -100000},
		{QDEV_IO_TYPE_INT32, 0x1p31f, 0, INT32_MAX},
		{QDEV_IO_TYPE_INT32, INFINITY, 0, INT32_MAX},
		{QDEV_IO_TYPE_UINT32, 3e9f, 0, 3000000000},
		{QDEV_IO_TYPE_INT64, 1e19f, 0, INT64_MAX},
		{QDEV_IO_TYPE_UINT64, 1e19f, 0, UINT64_C(9999999980506447872)},
		/* A quotient beyond the type's range that the zero point brings back. */
		{QDEV_IO_TYPE_INT32, 3e9f, INT32_MIN, 852516352},
		{QDEV_IO_TYPE_INT64, 0x1p63f, -2, INT64_MAX - 1},
		{QDEV_IO_TYPE_FLOAT16, 65520, 0, 0x7c00},
		{QDEV_IO_TYPE_FLOAT16, 0x1.8p-24f, 0, 0x0002},
		{QDEV_IO_TYPE_BFLOAT16, FLT_MAX, 0, 0x7f80},
		{QDEV_IO_TYPE_BFLOAT16, 0x1.01p0f, 0, 0x3f80},
	};

	(void)state;
	for (const struct edge *e = edges; e < edges + COUNT_OF(edges); e++) {
		struct conversion conversion = {
			{.type = e->type, .scale = 1, .zero_point = e->zero_point},
			QDEV_IO_FROM_FLOAT32};

		assert_everywhere(&conversion, bits_of_float(e->real), e->code);
	}
}

static void
dequantizes_the_edges(void **state)
{
	static const struct edge edges[] = {
		{QDEV_IO_TYPE_UINT32, -1, 2, 1},
		{QDEV_IO_TYPE_UINT64, -1, 2, 1},
		{QDEV_IO_TYPE_INT32, -0x1p31f, 1, INT32_MIN},
		{QDEV_IO_TYPE_INT32, 1, 1 << 24, (1 << 24) + 1},
		{QDEV_IO_TYPE_INT64, 0x1p64f, INT64_MIN, INT64_MAX},
		/* Rounding to float64 first would make this a tie, and round it down. */
		{QDEV_IO_TYPE_INT64, 0x1.000002p60f, 0, 0x1000001000000001},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(edges); i++)
		assert_everywhere(&(struct conversion){{.type = edges[i].type,
							.scale = 1,
							.zero_point = edges[i].zero_point},
						       QDEV_IO_TO_FLOAT32},
				  edges[i].code, bits_of_float(edges[i].real));
}

static void
check_random(struct conversion *conversion)
{
	uint64_t in[COUNT], out[COUNT];

	for (int round = 0; round < 20 && dpdk_has(conversion->format.type); round++) {
		randomize_format(&conversion->format);
		conversion->format.rounding = QDEV_IO_ROUND_TIES_EVEN;
		fill_random(conversion, in, COUNT);
		assert_int_equal(call(conversion, in, out, COUNT), 0);
		assert_elements(conversion, in, out, COUNT);
	}
}

static void
agrees_with_the_reference(void **state)
{
	(void)state;
	for_each_conversion(check_random);
}

static void
check_refusals(struct conversion *conversion)
{
	static const float bad_scales[] = {
		0,	  -0.0f,     -1,  FLT_TRUE_MIN,	      0x1.fffffcp-127f,
		INFINITY, -INFINITY, NAN, __builtin_nansf("")};
	uint64_t in = UINT64_MAX / 5, out = 7;

	if (!dpdk_has(conversion->format.type))
		return;
	feclearexcept(FE_ALL_EXCEPT);
	assert_int_equal(call(conversion, NULL, &out, 1), -EINVAL);
	assert_int_equal(call(conversion, &in, NULL, 1), -EINVAL);
	assert_int_equal(call(conversion, &in, &out, 0), -EINVAL);
	for (size_t i = 0;
	     i < COUNT_OF(bad_scales) && reference_is_integer(conversion->format.type); i++) {
		conversion->format.scale = bad_scales[i];
		assert_int_equal(call(conversion, &in, &out, 1), -EINVAL);
	}
	assert_int_equal(out, 7);
	assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
}

static void
refuses_bad_arguments(void **state)
{
	(void)state;
	for_each_conversion(check_refusals);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(quantizes_the_edges),
		cmocka_unit_test(dequantizes_the_edges),
		cmocka_unit_test(agrees_with_the_reference),
		cmocka_unit_test(refuses_bad_arguments),
	};

	return run_on_each_isa(tests, COUNT_OF(tests));
}
