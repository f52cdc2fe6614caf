/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef TEST_MLDEV_HISTOGRAM_H
#define TEST_MLDEV_HISTOGRAM_H

/* Counts of durations, in buckets less than 1% wide. */

#include <stdint.h>

#include <rte_bitops.h>

#define HISTOGRAM_PRECISION_BITS 7
#define HISTOGRAM_BUCKETS ((64 - HISTOGRAM_PRECISION_BITS + 1) << HISTOGRAM_PRECISION_BITS)

struct histogram {
	uint64_t counts[HISTOGRAM_BUCKETS];
};

/* A bucket is a small float: the number of bits dropped, then the leading bits of the value. */
static inline void
histogram_add(struct histogram *histogram, uint64_t value, uint64_t count)
{
	unsigned int dropped =
		63 - HISTOGRAM_PRECISION_BITS - rte_clz64(value | 1U << HISTOGRAM_PRECISION_BITS);

	histogram->counts[(dropped << HISTOGRAM_PRECISION_BITS) + (value >> dropped)] += count;
}

void histogram_merge(struct histogram *sum, const struct histogram *part);

/* The least value that this fraction of the counts does not exceed; 0 if there are none. */
double histogram_quantile(const struct histogram *histogram, double fraction);

#endif /* TEST_MLDEV_HISTOGRAM_H */
