/* SPDX-License-Identifier: BSD-3-Clause */

/* Records, merges and resets distributions of times. */

#include "base/latency.h"

static void
add(struct qdev_summary *summary, uint64_t count, uint64_t sum, uint64_t min, uint64_t max)
{
	bool is_first = qdev_load(&summary->count) == 0;

	if (is_first || min < qdev_load(&summary->min))
		qdev_store(&summary->min, min);
	if (is_first || max > qdev_load(&summary->max))
		qdev_store(&summary->max, max);
	qdev_count(&summary->sum, sum);
	qdev_count(&summary->count, count);
}

void
qdev_summary_record(struct qdev_summary *summary, uint64_t value, uint64_t weight)
{
	if (qdev_load(&summary->is_stale)) {
		qdev_store(&summary->count, 0);
		qdev_store(&summary->sum, 0);
		/* Pairs with the acquire in qdev_summary_merge(). */
		qdev_release(&summary->is_stale, 0);
	}
	add(summary, weight, value * weight, value, value);
}

void
qdev_summary_reset(struct qdev_summary *summary)
{
	qdev_store(&summary->is_stale, 1);
}

void
qdev_summary_merge(struct qdev_summary *total, struct qdev_summary *part)
{
	if (qdev_acquire(&part->is_stale) || qdev_load(&part->count) == 0)
		return;
	add(total, qdev_load(&part->count), qdev_load(&part->sum), qdev_load(&part->min),
	    qdev_load(&part->max));
}

void
qdev_histogram_record(struct qdev_histogram *histogram, uint64_t cycles, uint64_t weight)
{
	uint64_t capped = RTE_MIN(cycles, RTE_BIT64(QDEV_LATENCY_MAX_BITS) - 1);

	qdev_count_shared(
		&histogram->buckets[histogram_bucket(capped, QDEV_LATENCY_PRECISION_BITS)], weight);
}

void
qdev_histogram_reset(struct qdev_histogram *histogram)
{
	for (unsigned int i = 0; i < QDEV_LATENCY_BUCKETS; i++)
		qdev_store(&histogram->buckets[i], 0);
}

uint64_t
qdev_histogram_percentile(struct qdev_histogram *histogram, unsigned int permille)
{
	uint64_t count = 0, seen = 0;
	unsigned int bucket;

	for (bucket = 0; bucket < QDEV_LATENCY_BUCKETS; bucket++)
		count += qdev_load(&histogram->buckets[bucket]);
	for (bucket = 0; bucket < QDEV_LATENCY_BUCKETS - 1; bucket++) {
		seen += qdev_load(&histogram->buckets[bucket]);
		if (seen * 1000 >= count * permille)
			break;
	}
	return histogram_bucket_middle(bucket, QDEV_LATENCY_PRECISION_BITS);
}
