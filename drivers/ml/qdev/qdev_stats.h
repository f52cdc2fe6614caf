/* SPDX-License-Identifier: BSD-3-Clause */

/* The figures of a device and of a model, for xstats, the dump and telemetry. */

#ifndef QDEV_STATS_H
#define QDEV_STATS_H

#include "qdev.h"

#define QDEV_MAX_STATS 32

struct qdev_stats {
	unsigned int count;
	const char *names[QDEV_MAX_STATS]; /* A model's xstats have its name before these. */
	uint64_t values[QDEV_MAX_STATS];
};

/* Reads a model's figures or, with NULL, the device's. The caller holds the device's lock. */
void qdev_stats_read(struct qdev *qdev, struct qdev_model *model, struct qdev_stats *stats);

/* Resets one figure, and with it the others that come from the same distribution. */
void qdev_stats_clear(struct qdev *qdev, struct qdev_model *model, unsigned int index);

#endif /* QDEV_STATS_H */
