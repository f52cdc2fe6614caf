/* SPDX-License-Identifier: BSD-3-Clause */

/* The switch of floating-point state, as <fenv.h> and arithmetic see it. */

#include <fenv.h>
#include <float.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "fp_state.h"

/* The compiler must not do this arithmetic itself, or move it. */
static volatile float one = 1, zero = 0, normal = FLT_MIN, subnormal = FLT_TRUE_MIN, result;

static bool
rounds_to_nearest(void)
{
	result = (one + FLT_EPSILON * 0.75f) - (one + FLT_EPSILON * 0.25f);
	return result == FLT_EPSILON;
}

static bool
flushes_results(void)
{
	union {
		float real;
		uint32_t bits;
	} half = {result = normal / 2};

	return half.bits == 0;
}

static bool
flushes_operands(void)
{
	result = subnormal * 0x1p100f;
	return result == 0;
}

static int
reset_state(void **state)
{
	(void)state;
	return fesetenv(FE_DFL_ENV);
}

static void
test_rounding_mode(void **state)
{
	static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

	(void)state;
	for (size_t i = 0; i < sizeof(modes) / sizeof(*modes); i++) {
		assert_int_equal(fesetround(modes[i]), 0);

		simd_fp_state saved = simd_fp_enter(false);

		assert_true(rounds_to_nearest());
		simd_fp_leave(saved);
		assert_int_equal(rounds_to_nearest(), modes[i] == FE_TONEAREST);
		assert_int_equal(fegetround(), modes[i]);
	}
}

static void
assert_flushing(bool expected)
{
	assert_int_equal(flushes_results(), expected);
	assert_int_equal(flushes_operands(), expected);
}

static void
test_flushing_nests(void **state)
{
	(void)state;
	simd_fp_state outer = simd_fp_enter(true);

	assert_flushing(true);

	simd_fp_state inner = simd_fp_enter(false);

	assert_flushing(false);
	simd_fp_leave(inner);
	assert_flushing(true);
	simd_fp_leave(outer);
	assert_flushing(false);
}

static void
assert_state_survives(void)
{
	const int flags = fetestexcept(FE_ALL_EXCEPT);
	const simd_fp_state before = simd_fp_read(), saved = simd_fp_enter(true);

	result = one / zero;
	result = zero / zero;
	result = one / 3;
	simd_fp_leave(saved);
	assert_int_equal(simd_fp_read(), before);
	assert_int_equal(fetestexcept(FE_ALL_EXCEPT), flags);
}

static void
test_flags(void **state)
{
	(void)state;
	assert_state_survives();
	result = one / 3;
	assert_state_survives();
	result = FLT_MAX / normal;
	assert_state_survives();
	assert_int_equal(fetestexcept(FE_ALL_EXCEPT), FE_INEXACT | FE_OVERFLOW);
}

/* Most Arm cores cannot trap, and then this checks only the flags again. */
static void
test_traps(void **state)
{
	(void)state;
	feenableexcept(FE_DIVBYZERO | FE_INVALID);
	assert_state_survives();
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(test_rounding_mode, reset_state, reset_state),
		cmocka_unit_test_setup_teardown(test_flushing_nests, reset_state, reset_state),
		cmocka_unit_test_setup_teardown(test_flags, reset_state, reset_state),
		cmocka_unit_test_setup_teardown(test_traps, reset_state, reset_state),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
