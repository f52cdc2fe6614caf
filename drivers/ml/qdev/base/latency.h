/* SPDX-License-Identifier: BSD-3-Clause */

/* A distribution of times that one thread records while control calls read and reset it. */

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

/* Zeroed memory is an empty one of either. */
struct qdev_summary {
	RTE_ATOMIC(uint32_t) is_stale; /* Set by a reset; the recording thread does the clearing. */
	RTE_ATOMIC(uint64_t) count;
	RTE_ATOMIC(uint64_t) sum;
	RTE_ATOMIC(uint64_t) min;
	RTE_ATOMIC(uint64_t) max;
};

struct qdev_latency {
	struct qdev_summary summary;
	RTE_ATOMIC(uint64_t) buckets[QDEV_LATENCY_BUCKETS];
};

/* Both record a value as if it had been seen weight times. */
void qdev_summary_record(struct qdev_summary *summary, uint64_t value, uint64_t weight);
void qdev_latency_record(struct qdev_latency *latency, uint64_t cycles, uint64_t weight);

/* Resets a latency too, given its summary. */
void qdev_summary_reset(struct qdev_summary *summary);

/* Both add a live one to a total that only the caller uses. The first says if it held anything. */
bool qdev_summary_merge(struct qdev_summary *total, struct qdev_summary *part);
void qdev_latency_merge(struct qdev_latency *total, struct qdev_latency *part);

/* The time that this many thousandths of a merged distribution do not exceed. */
uint64_t qdev_latency_percentile(struct qdev_latency *total, unsigned int permille);

#endif /* QDEV_LATENCY_H */
