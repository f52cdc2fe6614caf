/* SPDX-License-Identifier: BSD-3-Clause */

/* The device's counters. Queue pairs and control calls each keep a share, and a read sums them. */

#ifndef QDEV_COUNTERS_H
#define QDEV_COUNTERS_H

#include "base/error.h"

enum qdev_counter {
	/* These four cannot be reset, as in ml/cnxk. */
	QDEV_MODELS_LOADED,
	QDEV_MODELS_UNLOADED,
	QDEV_MODELS_STARTED,
	QDEV_MODELS_STOPPED,
	/* These four are rte_ml_dev_stats. */
	QDEV_ENQUEUED,
	QDEV_DEQUEUED,
	QDEV_ENQUEUE_ERRORS,
	QDEV_DEQUEUE_ERRORS,
	QDEV_QUEUE_FULL,
	QDEV_CORRUPTED,
	QDEV_FLUSHED,
	QDEV_FIRST_CAUSE, /* One for each error but RTE_PMD_QDEV_ERROR_NONE. */
	QDEV_NB_COUNTERS = QDEV_FIRST_CAUSE + QDEV_NB_ERRORS - 1,
};

#endif /* QDEV_COUNTERS_H */
