/* SPDX-License-Identifier: BSD-3-Clause */

/* Every kernel against the reference: values, lengths, alignments and floating-point states. */

#include <fenv.h>
#include <math.h>
#include <string.h>

#include "harness.h"

#define BUFFER_SIZE 65536
/* More than two unrolled rounds of the widest vectors. */
#define MAX_TAIL_COUNT 150
#define UNTOUCHED 0xa5
#define NB_FP_STATES ((size_t)24)

static char *input, *output;

static void
convert_and_compare(const struct conversion *conversion, const void *in, void *out, size_t count)
{
	assert_int_equal(convert(conversion, in, out, count), 0);
	assert_elements(conversion, in, out, count);
}

static void
check_sample(struct conversion *conversion)
{
	for (int round = 0; round < 60; round++) {
		size_t count = 500 + random_bits() % 200;
		char *in = input + random_bits() % 64;

		fill_random(conversion, in, count);
		convert_and_compare(conversion, in, output + random_bits() % 64, count);
		randomize_format(&conversion->format);
	}
}

static void
check_every_code(struct conversion *conversion)
{
	size_t size = input_size(conversion), chunk = BUFFER_SIZE / sizeof(float);

	if (size > 2)
		return;
	randomize_format(&conversion->format);
	for (size_t first = 0; first < (size_t)1 << (8 * size); first += chunk) {
		for (size_t i = 0; i < chunk; i++)
			element_set(input, size, i, first + i);
		convert_and_compare(conversion, input, output, chunk);
	}
}

static void
check_lengths_between_guards(struct conversion *conversion)
{
	randomize_format(&conversion->format);
	fill_random(conversion, input, MAX_TAIL_COUNT);
	fill_random(conversion, input + BUFFER_SIZE - MAX_TAIL_COUNT * input_size(conversion),
		    MAX_TAIL_COUNT);
	for (size_t count = 0; count <= MAX_TAIL_COUNT; count++) {
		convert_and_compare(conversion, input, output, count);
		convert_and_compare(conversion,
				    input + BUFFER_SIZE - count * input_size(conversion),
				    output + BUFFER_SIZE - count * output_size(conversion), count);
	}
}

/* Guard pages cannot see a stray write that stays inside the page of a misaligned buffer. */
static void
check_neighbouring_bytes(struct conversion *conversion)
{
	char untouched[128];

	memset(untouched, UNTOUCHED, sizeof(untouched));
	fill_random(conversion, input, 1024);
	for (size_t offset = 0; offset < 64; offset++) {
		size_t count = random_bits() % (offset % 4 ? 70 : 1024),
		       size = count * output_size(conversion);
		char *out = output + sizeof(untouched) + offset;

		memset(out - sizeof(untouched), UNTOUCHED, size + 2 * sizeof(untouched));
		convert_and_compare(conversion, input, out, count);
		assert_memory_equal(out - sizeof(untouched), untouched, sizeof(untouched));
		assert_memory_equal(out + size, untouched, sizeof(untouched));
	}
}

static void
check_in_place(struct conversion *conversion)
{
	const size_t count = 1023;
	char *buffer = output + 8;

	if (output_size(conversion) > input_size(conversion))
		return;
	fill_random(conversion, input, count);
	memcpy(buffer, input, count * input_size(conversion));
	assert_int_equal(convert(conversion, buffer, buffer, count), 0);
	assert_elements(conversion, input, buffer, count);
}

/* Sets the modes that C has no name for: subnormal inputs and results count as zero. */
static void
flush_subnormals(void)
{
	fenv_t env;

	fegetenv(&env);
#if defined(__x86_64__)
	env.__mxcsr |= 0x8040;
#elif defined(__aarch64__)
	env.__fpcr |= 0x7000000; /* Also the default NaN and the alternative half format. */
#endif
	fesetenv(&env);
}

/* By arithmetic, since on x86 feraiseexcept() leaves the vector unit's inexact flag alone. */
static void
raise_a_flag(bool inexact)
{
	volatile float quotient = inexact ? 3 : 0;

	quotient = 1 / quotient;
}

/* Each number up to NB_FP_STATES is another mix of rounding mode, flags, traps and flushing. */
static void
convert_in_fp_state(const struct conversion *conversion, size_t count, size_t number)
{
	static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
	fenv_t original, before = {0}, after = {0};
	int result;

	fegetenv(&original);
	feclearexcept(FE_ALL_EXCEPT);
	fesetround(roundings[number % COUNT_OF(roundings)]);
	if (number % 3 == 1)
		raise_a_flag(number % 8 < 4);
	if (number % 3 == 2)
		feenableexcept(FE_ALL_EXCEPT);
	if (number / COUNT_OF(roundings) % 2 == 1)
		flush_subnormals();
	fegetenv(&before);
	result = convert(conversion, input, output, count);
	fegetenv(&after);
	fesetenv(&original);
	assert_int_equal(result, 0);
	assert_memory_equal(&before, &after, sizeof(before));
	assert_elements(conversion, input, output, count);
}

/* Many short calls do not switch the state, so they get most of the rounds. */
static void
check_fp_state(struct conversion *conversion)
{
	for (size_t round = 0; round < 25 * NB_FP_STATES; round++) {
		size_t count =
			round < NB_FP_STATES ? 203 : 1 + random_bits() % (round % 5 ? 70 : 4);

		randomize_format(&conversion->format);
		fill_random(conversion, input, count);
		convert_in_fp_state(conversion, count, round % NB_FP_STATES);
	}
}

/* A few integers skip the switch if all are exact floats, so one is tried at that edge. */
static void
check_labels(struct conversion *conversion)
{
	static const int64_t edges[] = {0, 1 << 24, -(1 << 24), 1 << 25, INT64_C(1) << 32};
	size_t size = input_size(conversion);

	if (conversion->direction != QDEV_IO_TO_FLOAT32 ||
	    !reference_is_integer(conversion->format.type))
		return;
	for (size_t round = 0; round < 25 * NB_FP_STATES; round++) {
		size_t count = 1 + random_bits() % 6;

		for (size_t i = 0; i < count; i++)
			element_set(input, size, i, random_bits() % 1000);
		element_set(input, size, random_bits() % count,
			    edges[random_bits() % COUNT_OF(edges)] + random_bits() % 7 - 3);
		conversion->format.scale = ldexpf(1, (int)(random_bits() % 254) - 126);
		conversion->format.zero_point = 0;
		convert_in_fp_state(conversion, count, round % NB_FP_STATES);
	}
}

/* The streaming loop is the same for all types, so one type for each size of output does. */
static void
check_streaming(struct conversion *conversion)
{
	const size_t count = QDEV_IO_STREAM_COUNT + 77, period = 1021;
	const size_t size = QDEV_IO_STREAM_COUNT * sizeof(int64_t) + BUFFER_SIZE;
	size_t in_size = input_size(conversion), out_size = output_size(conversion);
	enum qdev_io_type type = conversion->format.type;
	char *in, *buffer;

	if (type != QDEV_IO_TYPE_INT8 && (type != QDEV_IO_TYPE_FLOAT64 || out_size != 8))
		return;
	in = guarded_alloc(size);
	buffer = guarded_alloc(size);
	fill_random(conversion, in, period);
	for (size_t at = period; at < count; at += period)
		memcpy(in + at * in_size, in, period * in_size);
	for (size_t gap = 0; gap < 2; gap++) {
		char *out = buffer + size - count * out_size - gap;

		assert_int_equal(convert(conversion, in, out, count), 0);
		assert_elements(conversion, in, out, period);
		assert_int_equal(memcmp(out, out + period * out_size, (count - period) * out_size),
				 0);
		assert_int_equal(out[-1], 0);
	}
	guarded_free(in, size);
	guarded_free(buffer, size);
}

static void
run_check(void **state)
{
	for_each_conversion(*state);
}

#define EACH_CONVERSION(check) \
	{ \
		.name = #check, .test_func = run_check, .initial_state = (check) \
	}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		EACH_CONVERSION(check_sample),
		EACH_CONVERSION(check_every_code),
		EACH_CONVERSION(check_lengths_between_guards),
		EACH_CONVERSION(check_neighbouring_bytes),
		EACH_CONVERSION(check_in_place),
		EACH_CONVERSION(check_fp_state),
		EACH_CONVERSION(check_labels),
		EACH_CONVERSION(check_streaming),
	};

	input = guarded_alloc(BUFFER_SIZE);
	output = guarded_alloc(BUFFER_SIZE);
	return run_on_each_isa(tests, COUNT_OF(tests));
}
