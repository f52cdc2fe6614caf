/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The buckets of a latency histogram, for the driver's statistics and for qdev-test-mldev.
 *
 * A bucket's number is like a small float: it keeps the value's leading one, the precision_bits
 * after it, and how many lower bits were dropped. Each power of two thus has 2^precision_bits
 * buckets, and a bucket's middle is within 2^-(precision_bits + 1) of any value in it.
 */

#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include <stdint.h>

/* How many buckets hold all values below 2^value_bits. */
#define HISTOGRAM_BUCKETS(value_bits, precision_bits) \
	(((value_bits) - (precision_bits) + 1) << (precision_bits))

static inline unsigned int
histogram_bucket(uint64_t value, unsigned int precision_bits)
{
	unsigned int dropped =
		63 - precision_bits - __builtin_clzll(value | UINT64_C(1) << precision_bits);

	return (dropped << precision_bits) + (value >> dropped);
}

static inline uint64_t
histogram_bucket_middle(unsigned int bucket, unsigned int precision_bits)
{
	unsigned int power = bucket >> precision_bits, dropped = power > 0 ? power - 1 : 0;
	uint64_t leading = bucket - (dropped << precision_bits);

	return (leading << dropped) + (UINT64_C(1) << dropped) / 2;
}

#endif /* HISTOGRAM_H */
