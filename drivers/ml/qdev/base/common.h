/* SPDX-License-Identifier: BSD-3-Clause */

/* The driver's limits, its log, and short names for the atomic accesses that it uses most. */

#ifndef QDEV_COMMON_H
#define QDEV_COMMON_H

#include <rte_log.h>
#include <rte_stdatomic.h>

#define QDEV_DRIVER_NAME "ml_qdev"

/* An application may ask for all of these at once, and they still fit a 64 MB heap. */
#define QDEV_MAX_MODELS 256
#define QDEV_MAX_QUEUES 64
#define QDEV_MAX_DESC 4096
#define QDEV_MAX_SEGMENTS 64
#define QDEV_MAX_WORKERS 32

/* Each queue pair has a runner, or else each worker and the control calls have one. */
#define QDEV_MAX_RUNNERS QDEV_MAX_QUEUES

extern int qdev_logtype;
#define RTE_LOGTYPE_QDEV qdev_logtype

#define QDEV_LOG(level, qdev, ...) \
	RTE_LOG_LINE_PREFIX(level, QDEV, "%s: ", (qdev)->name, __VA_ARGS__)

/* Logs an error and yields a negative errno. */
#define QDEV_FAIL(qdev, code, ...) \
	__extension__({ \
		QDEV_LOG(ERR, qdev, __VA_ARGS__); \
		-(code); \
	})

#define qdev_load(p) rte_atomic_load_explicit(p, rte_memory_order_relaxed)
#define qdev_store(p, value) rte_atomic_store_explicit(p, value, rte_memory_order_relaxed)
#define qdev_acquire(p) rte_atomic_load_explicit(p, rte_memory_order_acquire)
#define qdev_release(p, value) rte_atomic_store_explicit(p, value, rte_memory_order_release)

/* Adds to a counter that has one writer, without the cost of a locked instruction. */
static inline void
qdev_count(RTE_ATOMIC(uint64_t) * counter, uint64_t amount)
{
	qdev_store(counter, qdev_load(counter) + amount);
}

/* Adds to a counter that has several writers. */
static inline void
qdev_count_shared(RTE_ATOMIC(uint64_t) * counter, uint64_t amount)
{
	rte_atomic_fetch_add_explicit(counter, amount, rte_memory_order_relaxed);
}

/* Copies a user's text for a log line, with '?' for every byte that is not printable ASCII. */
static inline const char *
qdev_printable(char *copy, size_t size, const char *text)
{
	size_t i;

	for (i = 0; i + 1 < size && text[i] != '\0'; i++)
		copy[i] = text[i] >= ' ' && text[i] <= '~' ? text[i] : '?';
	copy[i] = '\0';
	return copy;
}

#endif /* QDEV_COMMON_H */
