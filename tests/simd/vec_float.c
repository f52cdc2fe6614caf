/* SPDX-License-Identifier: BSD-3-Clause */

/* The vector layer's float operations, lane by lane against C's own. */

#include <float.h>
#include <math.h>

#include "vec_test.h"

/* Any bits, ordinary values, ties and special values, in equal parts. */
static vec_f32
random_f32(void)
{
	static const float specials[] = {0,	  FLT_TRUE_MIN,	  FLT_MIN, 0x1.fffffep-2f, 0x1p23f,
					 0x1p31f, 0x1.fffffep30f, FLT_MAX, INFINITY,	   NAN};
	vec_i32 whole = random_i32();
	vec_f32 x = {0};

	FOREACH(lane, VEC_LANES)
	{
		const float choices[] = {
			float_of_bits(random_bits()),
			(float)whole[lane] / 1000,
			(float)whole[lane] + 0.5f,
			specials[random_bits() % COUNT_OF(specials)],
		};

		x[lane] = choices[random_bits() % COUNT_OF(choices)] * (random_bits() % 2 ? 1 : -1);
	}
	return x;
}

/* The sign of a zero counts, and the bits of a NaN do not. */
static bool
is_same(float a, float b)
{
	return isnan(a) ? isnan(b) : bits_of_float(a) == bits_of_float(b);
}

static void
test_splat_select_and_abs(void **state)
{
	(void)state;
	FOREACH_TRIAL
	{
		vec_f32 a = random_f32(), b = random_f32();
		vec_i32 mask = random_i32() < 0;
		vec_f32 splat = vec_f32_splat(a[0]), size = vec_f32_abs(a);
		vec_f32 chosen = vec_f32_select(mask, a, b);

		FOREACH(lane, VEC_LANES)
		{
			assert_true(is_same(splat[lane], a[0]));
			assert_true(is_same(size[lane], fabsf(a[lane])));
			assert_true(is_same(chosen[lane], mask[lane] ? a[lane] : b[lane]));
		}
	}
}

static void
test_fma_and_sqrt(void **state)
{
	(void)state;
	FOREACH_TRIAL
	{
		vec_f32 a = random_f32(), b = random_f32();
		/* Cancelling the product leaves only what a second rounding would lose. */
		vec_f32 c = trial % 2 ? random_f32() : -(a * b);
		vec_f32 sum = vec_f32_fma(a, b, c), root = vec_f32_sqrt(a);

		FOREACH(lane, VEC_LANES)
		{
			assert_true(is_same(sum[lane], VEC_FUSES_MULTIPLY_ADD ?
							       fmaf(a[lane], b[lane], c[lane]) :
							       a[lane] * b[lane] + c[lane]));
			assert_true(is_same(root[lane], sqrtf(a[lane])));
		}
	}
}

static void
assert_extreme(float result, float a, float b, float expected)
{
	if (isnan(b))
		assert_true(isnan(result));
	else if (isnan(a))
		assert_true(isnan(result) || result == b);
	else
		assert_true(result == expected);
}

static void
test_min_and_max(void **state)
{
	(void)state;
	FOREACH_TRIAL
	{
		vec_f32 a = random_f32(), b = random_f32();
		vec_f32 min = vec_f32_min(a, b), max = vec_f32_max(a, b);

		FOREACH(lane, VEC_LANES)
		{
			assert_extreme(min[lane], a[lane], b[lane], fminf(a[lane], b[lane]));
			assert_extreme(max[lane], a[lane], b[lane], fmaxf(a[lane], b[lane]));
		}
	}
}

static void
test_clamp(void **state)
{
	(void)state;
	FOREACH_TRIAL
	{
		vec_f32 x = random_f32(), ends = random_f32();

		if (!(ends[0] <= ends[1]))
			continue;

		const float low = ends[0], high = ends[1];
		vec_f32 result = vec_f32_clamp(x, vec_f32_splat(low), vec_f32_splat(high));

		FOREACH(lane, VEC_LANES)
		assert_true(isnan(x[lane]) ? isnan(result[lane]) :
					     result[lane] == fminf(fmaxf(x[lane], low), high));
	}
}

static void
test_conversions(void **state)
{
	(void)state;
	FOREACH_TRIAL
	{
		vec_f32 real = random_f32();
		vec_i32 whole = random_i32(), rounded = vec_f32_round_to_i32(real);
		vec_f32 converted = vec_f32_from_i32(whole);

		FOREACH(lane, VEC_LANES)
		{
			assert_true(is_same(converted[lane], (float)whole[lane]));
			if (real[lane] >= -0x1p31f && real[lane] < 0x1p31f)
				assert_int_equal(rounded[lane], lrintf(real[lane]));
		}
	}
}

int
SIMD_NAME(test_vec_float)(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_splat_select_and_abs), cmocka_unit_test(test_fma_and_sqrt),
		cmocka_unit_test(test_min_and_max),	     cmocka_unit_test(test_clamp),
		cmocka_unit_test(test_conversions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
