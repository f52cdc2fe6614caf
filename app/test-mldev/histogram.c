/* SPDX-License-Identifier: BSD-3-Clause */

#include <math.h>

#include "histogram.h"

void
histogram_merge(struct histogram *sum, const struct histogram *part)
{
	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++)
		sum->counts[i] += part->counts[i];
}

static double
bucket_middle(unsigned int bucket)
{
	int dropped = RTE_MAX((int)(bucket >> HISTOGRAM_PRECISION_BITS) - 1, 0);
	unsigned int leading = bucket - (dropped << HISTOGRAM_PRECISION_BITS);

	return ldexp(leading + 0.5, dropped) - 0.5;
}

double
histogram_quantile(const struct histogram *histogram, double fraction)
{
	uint64_t total = 0, seen = 0;

	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++)
		total += histogram->counts[i];
	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++) {
		seen += histogram->counts[i];
		if (seen > 0 && (double)seen >= fraction * (double)total)
			return bucket_middle(i);
	}
	return 0;
}
