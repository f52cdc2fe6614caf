/* SPDX-License-Identifier: BSD-3-Clause */

/* What the conversion tests share: seeded inputs, guarded buffers and the comparison. */

#ifndef HARNESS_H
#define HARNESS_H

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "reference.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct conversion {
	struct qdev_io_format format;
	enum qdev_io_direction direction;
};

/* Calls the check for each type in each direction, with scale 1 and zero point 0. */
void for_each_conversion(void (*check)(struct conversion *conversion));

size_t input_size(const struct conversion *conversion);
size_t output_size(const struct conversion *conversion);

uint64_t element_get(const void *buffer, size_t size, size_t index);
void element_set(void *buffer, size_t size, size_t index, uint64_t element);

uint64_t random_bits(void);

/* Draws whichever of scale, zero point, rounding and overflow the type has. */
void randomize_format(struct qdev_io_format *format);

/* Favours ties, their neighbours, the ends of the range and special values. */
uint64_t random_input(const struct conversion *conversion);
void fill_random(const struct conversion *conversion, void *input, size_t count);

/* Writable bytes with an inaccessible page on each side; size is a multiple of any page's. */
char *guarded_alloc(size_t size);
void guarded_free(char *buffer, size_t size);

/* Converts a vector through qdev_io_convert(). */
int convert(const struct conversion *conversion, const void *input, void *output, uint32_t count);

void assert_element(const struct conversion *conversion, const void *input, const void *output,
		    size_t index);
void assert_elements(const struct conversion *conversion, const void *input, const void *output,
		     size_t count);

/* Runs the tests once for each instruction set that the CPU has, and names the others. */
int run_on_each_isa(const struct CMUnitTest *tests, size_t count);

#endif /* HARNESS_H */
