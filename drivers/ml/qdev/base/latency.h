/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Distributions of times, which the fast path records while control calls read and reset them.
 * Each recording thread has a small summary of its own. The histogram behind the percentiles is
 * large, so all threads share one.
 */

#ifndef QDEV_LATENCY_H
#define QDEV_LATENCY_H

#include <stdbool.h>

#include <rte_bitops.h>

#include "base/common.h"
#include "histogram.h"

/* Sixteen buckets for each power of two keep a percentile within 1/32 of its true value. */
#define QDEV_LATENCY_PRECISION_BITS 4
#define QDEV_LATENCY_MAX_BITS 36 /* Some twenty seconds, in cycles. */
#define QDEV_LATENCY_BUCKETS HISTOGRAM_BUCKETS(QDEV_LATENCY_MAX_BITS, QDEV_LATENCY_PRECISION_BITS)

/* A summary and a histogram are empty when zeroed. */
struct qdev_summary {
	RTE_ATOMIC(uint32_t) is_stale; /* Set by a reset; the recording thread does the clearing. */
	RTE_ATOMIC(uint64_t) count;
	RTE_ATOMIC(uint64_t) sum;
	RTE_ATOMIC(uint64_t) min;
	RTE_ATOMIC(uint64_t) max;
};

struct __rte_cache_aligned qdev_histogram {
	RTE_ATOMIC(uint64_t) buckets[QDEV_LATENCY_BUCKETS];
};

/* Both record a value as if it had been seen weight times. */
void qdev_summary_record(struct qdev_summary *summary, uint64_t value, uint64_t weight);
void qdev_histogram_record(struct qdev_histogram *histogram, uint64_t cycles, uint64_t weight);

void qdev_summary_reset(struct qdev_summary *summary);
void qdev_histogram_reset(struct qdev_histogram *histogram);

/* Adds a thread's summary to a total that only the caller uses. */
void qdev_summary_merge(struct qdev_summary *total, struct qdev_summary *part);

/* The time that this many thousandths of the recorded ones do not exceed. */
uint64_t qdev_histogram_percentile(struct qdev_histogram *histogram, unsigned int permille);

#endif /* QDEV_LATENCY_H */
