/* SPDX-License-Identifier: BSD-3-Clause */

/* How many ops took how long, in buckets less than 1% wide. */

#ifndef TEST_MLDEV_LATENCIES_H
#define TEST_MLDEV_LATENCIES_H

#include "histogram.h"

#define LATENCY_PRECISION_BITS 7
#define LATENCY_BUCKETS HISTOGRAM_BUCKETS(64, LATENCY_PRECISION_BITS)

struct latencies {
	uint64_t counts[LATENCY_BUCKETS];
};

static inline void
latencies_add(struct latencies *latencies, uint64_t cycles, uint64_t nb_ops)
{
	latencies->counts[histogram_bucket(cycles, LATENCY_PRECISION_BITS)] += nb_ops;
}

void latencies_merge(struct latencies *sum, const struct latencies *part);

/* The shortest time within which this fraction of the ops completed; 0 if there are none. */
double latencies_quantile(const struct latencies *latencies, double fraction);

#endif /* TEST_MLDEV_LATENCIES_H */
