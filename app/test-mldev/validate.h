/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef TEST_MLDEV_VALIDATE_H
#define TEST_MLDEV_VALIDATE_H

#include "options.h"
#include "samples.h"

/* Fills an op's output before it runs: huge as a float of any width, and rare as an integer. */
#define UNWRITTEN_BYTE 0x7b

/* How far a value is from its reference: 0 between NaNs, infinite between a NaN and a number. */
long double validate_error(long double value, long double reference);

/*
 * Checks a single sample, result, against that sample of the reference. Returns 0, or -1 after
 * reporting the first mismatch.
 */
int validate_sample(const char *model, const struct samples *result,
		    const struct samples *reference, size_t sample, struct tolerance tolerance);

#endif /* TEST_MLDEV_VALIDATE_H */
