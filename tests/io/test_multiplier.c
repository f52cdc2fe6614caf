/* SPDX-License-Identifier: BSD-3-Clause */

/* Scales as fixed-point multipliers and shifts. */

#include <float.h>
#include <math.h>

#include "harness.h"

#define CHANNELS 5

static void
assert_multiplier(double scale, int32_t right_multiplier, int32_t right_shift)
{
	int32_t multiplier, shift;

	assert_int_equal(qdev_io_multiplier_from_scale(scale, &multiplier, &shift), 0);
	assert_int_equal(multiplier, right_multiplier);
	assert_int_equal(shift, right_shift);
}

static void
splits_known_scales(void **state)
{
	(void)state;
	assert_multiplier(1, 1 << 30, 1);
	assert_multiplier(0.75, 3 << 29, 0);
	assert_multiplier(0.1, 1717986918, -3);
	assert_multiplier(0.5 + 0x1p-32, (1 << 30) + 1, 0);
	assert_multiplier(1 - 0x1p-32 - 0x1p-53, INT32_MAX, 0);
	assert_multiplier(1 - 0x1p-32, 1 << 30, 1);
	assert_multiplier(DBL_MIN, 1 << 30, -1021);
	assert_multiplier(DBL_MAX, 1 << 30, 1025);
}

/* The most fractional bits with which the scale still fits an int32_t. */
static int
most_fraction_bits(double scale)
{
	int bits = 100;

	while (round(ldexp(scale, bits)) > INT32_MAX)
		bits--;
	return bits;
}

static void
agrees_with_a_search(void **state)
{
	(void)state;
	for (int trial = 0; trial < 2000; trial++) {
		int32_t own[CHANNELS], shifts[CHANNELS], shared[CHANNELS], fraction_bits;
		double scales[CHANNELS], largest = 0;

		for (int c = 0; c < CHANNELS; c++) {
			/* Leading ones make mantissas that round up to a power of two. */
			uint64_t mantissa = ~(random_bits() >> (1 + random_bits() % 40)) >> 11;

			scales[c] = ldexp((double)mantissa, -(int)(10 + random_bits() % 90));
			largest = fmax(largest, scales[c]);
		}
		assert_int_equal(qdev_io_multipliers_from_scales(scales, CHANNELS, own, shifts), 0);
		assert_int_equal(qdev_io_shared_multipliers_from_scales(scales, CHANNELS, shared,
									&fraction_bits),
				 0);
		assert_int_equal(fraction_bits, most_fraction_bits(largest));
		for (int c = 0; c < CHANNELS; c++) {
			assert_int_equal(31 - shifts[c], most_fraction_bits(scales[c]));
			assert_int_equal(own[c], llround(ldexp(scales[c], 31 - shifts[c])));
			assert_int_equal(shared[c], llround(ldexp(scales[c], fraction_bits)));
		}
	}
}

static void
refuses_bad_arguments(void **state)
{
	static const double bad_scales[] = {0, -0.0, -1, DBL_MIN / 2, INFINITY, NAN, -NAN};
	int32_t out[4] = {0}, zeros[4] = {0};
	double scales[2] = {1, 1};

	(void)state;
	assert_int_equal(qdev_io_multiplier_from_scale(1, NULL, out), -EINVAL);
	assert_int_equal(qdev_io_multiplier_from_scale(1, out, NULL), -EINVAL);
	assert_int_equal(qdev_io_multipliers_from_scales(NULL, 2, out, out + 2), -EINVAL);
	assert_int_equal(qdev_io_shared_multipliers_from_scales(scales, 0, out, out + 2), -EINVAL);
	assert_int_equal(qdev_io_shared_multipliers_from_scales(scales, 2, NULL, out), -EINVAL);
	assert_int_equal(qdev_io_shared_multipliers_from_scales(scales, 2, out, NULL), -EINVAL);
	for (size_t i = 0; i < COUNT_OF(bad_scales); i++) {
		scales[1] = bad_scales[i];
		assert_int_equal(qdev_io_multiplier_from_scale(scales[1], out, out + 2), -EINVAL);
		assert_int_equal(qdev_io_multipliers_from_scales(scales, 2, out, out + 2), -EINVAL);
		assert_int_equal(qdev_io_shared_multipliers_from_scales(scales, 2, out, out + 2),
				 -EINVAL);
	}
	assert_memory_equal(out, zeros, sizeof(out));
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(splits_known_scales),
		cmocka_unit_test(agrees_with_a_search),
		cmocka_unit_test(refuses_bad_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
