/* SPDX-License-Identifier: BSD-3-Clause */

/* Joins the latencies of several queue pairs, and finds their percentiles. */

#include "latencies.h"

void
latencies_merge(struct latencies *sum, const struct latencies *part)
{
	for (unsigned int i = 0; i < LATENCY_BUCKETS; i++)
		sum->counts[i] += part->counts[i];
}

double
latencies_quantile(const struct latencies *latencies, double fraction)
{
	uint64_t total = 0, seen = 0;

	for (unsigned int i = 0; i < LATENCY_BUCKETS; i++)
		total += latencies->counts[i];
	for (unsigned int i = 0; i < LATENCY_BUCKETS; i++) {
		seen += latencies->counts[i];
		if (seen > 0 && (double)seen >= fraction * (double)total)
			return (double)histogram_bucket_middle(i, LATENCY_PRECISION_BITS);
	}
	return 0;
}
