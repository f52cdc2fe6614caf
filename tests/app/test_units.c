/* SPDX-License-Identifier: BSD-3-Clause */

/* The parts of qdev-test-mldev that need no device: damaged .npy files, and latency quantiles. */

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <rte_common.h>

#include "latencies.h"
#include "npy.h"

#define PREAMBLE_SIZE 10
#define FILE_SIZE 1024
#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape ", }"
#define ONES_16 "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,"

static char error[NPY_ERROR_SIZE];

static size_t
make_file(uint8_t file[FILE_SIZE], const char *header, size_t data_size)
{
	size_t length = strlen(header);

	memset(file, 0, FILE_SIZE);
	sprintf((char *)file, "\x93NUMPY%c%c%c%c%s", 1, 0, (int)length % 256, (int)length / 256,
		header);
	return PREAMBLE_SIZE + length + data_size;
}

/* From a block of exactly this size, so that a sanitizer sees any read past it. */
static int
parse(const uint8_t *file, size_t size, struct npy_array *array)
{
	uint8_t *copy = malloc(size + (size == 0));
	int ret;

	memcpy(copy, file, size);
	ret = npy_parse(copy, size, array, error);
	free(copy);
	return ret;
}

static void
test_bad_headers_are_explained(void **state)
{
	static const char *const cases[][2] = {
		{"", "'{'"},
		{"{}", "'descr', 'fortran_order' and 'shape'"},
		{"{'descr", "a key"},
		{"{'descr': '<f4' 'shape': (2,)}", "',' or '}'"},
		{"{'size': 2}", "unknown key 'size'"},
		{"{'fortran_order': 0}", "True or False"},
		{HEADER("''", "(2,)"), "dtype ''"},
		{HEADER("'<f1'", "(2,)"), "dtype '<f1'"},
		{HEADER("'<i3'", "(2,)"), "dtype '<i3'"},
		{HEADER("'<c8'", "(1,)"), "dtype '<c8'"},
		{HEADER("'<f4444444444444444444444444444444444444'", "(2,)"), "a type"},
		{HEADER("'<f4'", "2"), "a tuple"},
		{HEADER("'<f4'", "(-2,)"), "a dimension"},
		{HEADER("'<f4'", "(1 2)"), "a dimension"},
		{HEADER("'<f4'", "(18446744073709551618,)"), "a dimension"},
		/* Modulo 2^64, its size is the 8 bytes that are there. */
		{HEADER("'<f4'", "(4611686018427387906,)"), "too large"},
		{HEADER("'<f4'", "(" ONES_16 ONES_16 ONES_16 ONES_16 "2)"), "over 64 dimensions"},
		{HEADER("'<f4'", "(3,)"), "12 bytes of data, found 8"},
		{HEADER("'<f4'", "(1,)"), "4 bytes of data, found 8"},
	};
	struct npy_array array;
	uint8_t file[FILE_SIZE];

	(void)state;
	for (size_t i = 0; i < RTE_DIM(cases); i++) {
		assert_int_equal(parse(file, make_file(file, cases[i][0], 8), &array), -1);
		if (strstr(error, cases[i][1]) == NULL)
			fail_msg("%s gave: %s", cases[i][0], error);
	}
}

static void
test_every_truncation_is_refused(void **state)
{
	uint8_t file[FILE_SIZE];
	size_t size = make_file(file, HEADER("'<f4'", "(2, 3)"), 24);
	struct npy_array array;

	(void)state;
	assert_int_equal(parse(file, size, &array), 0);
	while (size-- > 0)
		assert_int_equal(parse(file, size, &array), -1);
}

static void
test_headers_of_other_writers(void **state)
{
	static const char *const headers[] = {
		HEADER("'<i2'", "(2L, 3L)"),
		"{\"shape\":(2,3),\"fortran_order\":False,\"descr\":\"=i2\"}\r\n",
	};
	struct npy_array array;
	uint8_t file[FILE_SIZE];

	(void)state;
	for (size_t i = 0; i < RTE_DIM(headers); i++) {
		size_t size = make_file(file, headers[i], 12);

		file[size - 1] = 0x80;
		assert_int_equal(npy_parse(file, size, &array, error), 0);
		assert_int_equal(array.shape.nb_dims, 2);
		assert_int_equal(array.nb_elements, 6);
		assert_true(npy_element(&array, 5) == INT16_MIN);
	}
}

static void
test_quantiles_are_within_a_percent(void **state)
{
	static const double fractions[] = {0.001, 0.5, 0.99, 0.999, 1};
	static struct latencies sum, halves[2];

	(void)state;
	/* The value of rank r is r cubed. */
	for (uint64_t rank = 1; rank <= 100000; rank++)
		latencies_add(&halves[rank % 2], rank * rank * rank, 3);
	latencies_merge(&sum, &halves[0]);
	latencies_merge(&sum, &halves[1]);
	for (size_t i = 0; i < RTE_DIM(fractions); i++)
		assert_float_equal(latencies_quantile(&sum, fractions[i]) /
					   pow(fractions[i] * 100000, 3),
				   1, 0.01);

	memset(&sum, 0, sizeof(sum));
	latencies_add(&sum, 7, 999);
	latencies_add(&sum, UINT64_MAX, 1);
	assert_true(latencies_quantile(&sum, 0.999) == 7);
	assert_float_equal(latencies_quantile(&sum, 1) / 0x1p64, 1, 0.01);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_bad_headers_are_explained),
		cmocka_unit_test(test_every_truncation_is_refused),
		cmocka_unit_test(test_headers_of_other_writers),
		cmocka_unit_test(test_quantiles_are_within_a_percent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
