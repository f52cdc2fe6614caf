/* SPDX-License-Identifier: BSD-3-Clause */

/* Draws random conversions and inputs, and compares their results with the reference. */

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>

#include "harness.h"
#include "qdev_io_kernels.h"

#define GUARD_SIZE 65536

void
for_each_conversion(void (*check)(struct conversion *conversion))
{
	for (int type = QDEV_IO_TYPE_INT8; type < QDEV_IO_TYPE_COUNT; type++) {
		check(&(struct conversion){{.type = type, .scale = 1}, QDEV_IO_FROM_FLOAT32});
		check(&(struct conversion){{.type = type, .scale = 1}, QDEV_IO_TO_FLOAT32});
	}
}

size_t
input_size(const struct conversion *conversion)
{
	if (conversion->direction == QDEV_IO_FROM_FLOAT32)
		return sizeof(float);
	return qdev_io_type_size(conversion->format.type);
}

size_t
output_size(const struct conversion *conversion)
{
	return sizeof(float) + qdev_io_type_size(conversion->format.type) - input_size(conversion);
}

uint64_t
element_get(const void *buffer, size_t size, size_t index)
{
	uint64_t element = 0;

	memcpy(&element, (const char *)buffer + index * size, size);
	return element;
}

void
element_set(void *buffer, size_t size, size_t index, uint64_t element)
{
	memcpy((char *)buffer + index * size, &element, size);
}

/* SplitMix64. */
uint64_t
random_bits(void)
{
	static uint64_t state = 1;
	uint64_t bits = state += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
	return bits ^ (bits >> 31);
}

/* Every length is equally likely, and so is every run of low zeros, which makes ties. */
static uint64_t
random_magnitude(size_t size)
{
	uint64_t bits = random_bits() >> (63 - random_bits() % (8 * size));

	return random_bits() % 2 ? bits : bits & UINT64_MAX << random_bits() % (8 * size);
}

static uint64_t
nudge(uint64_t bits)
{
	return bits + random_bits() % 3 - 1;
}

static int64_t
random_zero_point(enum qdev_io_type type)
{
	__int128 min = reference_min(type), max = reference_max(type);
	__int128 choices[] = {0, min, max, min + (random_bits() & (max - min)),
			      random_magnitude(qdev_io_type_size(type)) / 2};

	return (int64_t)choices[random_bits() % COUNT_OF(choices)];
}

static float
random_scale(void)
{
	uint32_t exponent =
		random_bits() % 4 == 0 ? 1 + random_bits() % 254 : 110 + random_bits() % 24;
	uint32_t mantissa = random_bits() % (1 << 23);
	float choices[] = {
		1,
		FLT_MIN,
		FLT_MAX,
		float_of_bits(exponent << 23),
		float_of_bits(exponent << 23 | 0x7fffff),
	};

	if (random_bits() % 3 == 0)
		return choices[random_bits() % COUNT_OF(choices)];
	return float_of_bits(exponent << 23 | mantissa);
}

void
randomize_format(struct qdev_io_format *format)
{
	format->rounding = random_bits() % 2;
	format->fp8_overflow = random_bits() % 2;
	if (reference_is_integer(format->type))
		format->zero_point = random_zero_point(format->type);
	if (reference_is_integer(format->type) || reference_is_fp8(format->type))
		format->scale = random_scale();
}

static uint32_t
random_float(const struct qdev_io_format *format)
{
	static const float specials[] = {0,	  FLT_MIN, FLT_MAX, INFINITY, NAN,
					 0x1p31f, 0x1p32f, 0x1p63f, 0x1p64f,  448,
					 464,	  57344,   61440,   65520};
	size_t size = qdev_io_type_size(format->type);
	float steps = (float)random_magnitude(size);
	__int128 end =
		random_bits() % 2 ? reference_min(format->type) : reference_max(format->type);
	float choices[] = {
		float_of_bits(random_bits()),
		float_of_bits(random_magnitude(sizeof(float))),
		specials[random_bits() % COUNT_OF(specials)],
		specials[random_bits() % COUNT_OF(specials)] * format->scale,
		steps * format->scale,
		(steps + 0.5f) * format->scale,
		ldexpf(steps, -(int)(random_bits() % 32)) * format->scale,
		(float)(end - format->zero_point) * format->scale,
	};

	return nudge(bits_of_float(choices[random_bits() % COUNT_OF(choices)])) ^
	       (random_bits() << 31);
}

uint64_t
random_input(const struct conversion *conversion)
{
	uint64_t distance = nudge(random_magnitude(input_size(conversion)));

	if (conversion->direction == QDEV_IO_FROM_FLOAT32)
		return random_float(&conversion->format);
	if (random_bits() % 4 == 0)
		return random_bits();
	return conversion->format.zero_point + (random_bits() % 2 ? distance : -distance);
}

void
fill_random(const struct conversion *conversion, void *input, size_t count)
{
	for (size_t i = 0; i < count; i++)
		element_set(input, input_size(conversion), i, random_input(conversion));
}

char *
guarded_alloc(size_t size)
{
	char *map = mmap(NULL, GUARD_SIZE + size + GUARD_SIZE, PROT_NONE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(map, MAP_FAILED);
	assert_int_equal(mprotect(map + GUARD_SIZE, size, PROT_READ | PROT_WRITE), 0);
	return map + GUARD_SIZE;
}

void
guarded_free(char *buffer, size_t size)
{
	assert_int_equal(munmap(buffer - GUARD_SIZE, GUARD_SIZE + size + GUARD_SIZE), 0);
}

int
convert(const struct conversion *conversion, const void *input, void *output, uint32_t count)
{
	const struct qdev_io_format *format = &conversion->format;
	const struct qdev_io_tensor tensor = {
		.type = format->type,
		.rounding = format->rounding,
		.fp8_overflow = format->fp8_overflow,
		.nb_dims = 1,
		.shape = &count,
		.nb_scales = 1,
		.scales = &format->scale,
		.zero_points = &format->zero_point,
	};

	return qdev_io_convert(&tensor, conversion->direction, input, output);
}

void
assert_element(const struct conversion *conversion, const void *input, const void *output,
	       size_t index)
{
	const struct qdev_io_format *format = &conversion->format;
	uint64_t element = element_get(input, input_size(conversion), index);
	uint64_t result = element_get(output, output_size(conversion), index);
	uint64_t expected = reference_convert(format, conversion->direction, element);

	if (result != expected)
		fail_msg("%s %s, scale %a, zero point %" PRId64
			 ", rounding %d: element %zu, %#" PRIx64 ", gave %#" PRIx64
			 " in place of %#" PRIx64,
			 conversion->direction == QDEV_IO_FROM_FLOAT32 ? "to" : "from",
			 qdev_io_type_name(format->type), format->scale, format->zero_point,
			 format->rounding, index, element, result, expected);
}

void
assert_elements(const struct conversion *conversion, const void *input, const void *output,
		size_t count)
{
	for (size_t i = 0; i < count; i++)
		assert_element(conversion, input, output, i);
}

static int
run_with(const struct qdev_io_kernels *kernels, const struct CMUnitTest *tests, size_t count)
{
	qdev_io_chosen_kernels = kernels;
	print_message("Instruction set: %s\n", kernels->isa_name);
	return _cmocka_run_group_tests(kernels->isa_name, tests, count, NULL, NULL);
}

int
run_on_each_isa(const struct CMUnitTest *tests, size_t count)
{
	int failures = 0;

	for (int isa = 0; isa < SIMD_ISA_COUNT; isa++) {
		if (simd_isa_is_supported(isa))
			failures += run_with(qdev_io_kernels_for(isa), tests, count);
		else
			print_message("Skipped: this CPU lacks %s\n", simd_isa_name(isa));
	}
	return failures != 0;
}
