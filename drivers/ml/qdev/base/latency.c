/* SPDX-License-Identifier: BSD-3-Clause */

/* Records, merges and resets distributions of times. */

#include "base/latency.h"

static unsigned int
bucket_of(uint64_t cycles)
{
	return histogram_bucket(RTE_MIN(cycles, RTE_BIT64(QDEV_LATENCY_MAX_BITS) - 1),
				QDEV_LATENCY_PRECISION_BITS);
}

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

static void
clear(struct qdev_summary *summary)
{
	qdev_store(&summary->count, 0);
	qdev_store(&summary->sum, 0);
	/* Pairs with the acquire in qdev_summary_merge(). */
	qdev_release(&summary->is_stale, 0);
}

void
qdev_summary_record(struct qdev_summary *summary, uint64_t value, uint64_t weight)
{
	if (qdev_load(&summary->is_stale))
		clear(summary);
	add(summary, weight, value * weight, value, value);
}

void
qdev_latency_record(struct qdev_latency *latency, uint64_t cycles, uint64_t weight)
{
	if (qdev_load(&latency->summary.is_stale)) {
		for (unsigned int i = 0; i < QDEV_LATENCY_BUCKETS; i++)
			qdev_store(&latency->buckets[i], 0);
		clear(&latency->summary);
	}
	qdev_count(&latency->buckets[bucket_of(cycles)], weight);
	add(&latency->summary, weight, cycles * weight, cycles, cycles);
}

void
qdev_summary_reset(struct qdev_summary *summary)
{
	qdev_store(&summary->is_stale, 1);
}

bool
qdev_summary_merge(struct qdev_summary *total, struct qdev_summary *part)
{
	if (qdev_acquire(&part->is_stale) || qdev_load(&part->count) == 0)
		return false;
	add(total, qdev_load(&part->count), qdev_load(&part->sum), qdev_load(&part->min),
	    qdev_load(&part->max));
	return true;
}

void
qdev_latency_merge(struct qdev_latency *total, struct qdev_latency *part)
{
	if (!qdev_summary_merge(&total->summary, &part->summary))
		return;
	for (unsigned int i = 0; i < QDEV_LATENCY_BUCKETS; i++)
		qdev_count(&total->buckets[i], qdev_load(&part->buckets[i]));
}

uint64_t
qdev_latency_percentile(struct qdev_latency *total, unsigned int permille)
{
	uint64_t rank = (qdev_load(&total->summary.count) * permille + 999) / 1000;
	uint64_t seen = 0, cycles;
	unsigned int bucket;

	for (bucket = 0; bucket < QDEV_LATENCY_BUCKETS - 1; bucket++) {
		seen += qdev_load(&total->buckets[bucket]);
		if (seen >= rank)
			break;
	}
	cycles = RTE_MAX(histogram_bucket_middle(bucket, QDEV_LATENCY_PRECISION_BITS),
			 qdev_load(&total->summary.min));
	return RTE_MIN(cycles, qdev_load(&total->summary.max));
}
