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

/* Reads a model's figures or, with NULL, the device's. The caller holds the query lock. */
void qdev_stats_read(struct qdev *qdev, struct qdev_model *model, struct qdev_stats *stats);

/* Resets one figure, and with it the others that come from the same distribution. */
void qdev_stats_clear(struct qdev *qdev, struct qdev_model *model, unsigned int index);

/* The same for the steps that layer_stats=1 times. They are reset together. */
uint64_t qdev_step_ns(const struct qdev *qdev, struct qdev_program *program, uint32_t index);
void qdev_step_read(const struct qdev *qdev, struct qdev_program *program, uint32_t index,
		    struct rte_pmd_qdev_step *step);
void qdev_steps_clear(struct qdev_program *program);

/* Members of rte_ml_dev_ops, from stats.c, xstats.c and dump.c. */

int qdev_stats_get(struct rte_ml_dev *dev, struct rte_ml_dev_stats *stats);
void qdev_stats_reset(struct rte_ml_dev *dev);
int qdev_xstats_names_get(struct rte_ml_dev *dev, enum rte_ml_dev_xstats_mode mode,
			  int32_t model_id, struct rte_ml_dev_xstats_map *map, uint32_t size);
int qdev_xstats_by_name_get(struct rte_ml_dev *dev, const char *name, uint16_t *stat_id,
			    uint64_t *value);
int qdev_xstats_get(struct rte_ml_dev *dev, enum rte_ml_dev_xstats_mode mode, int32_t model_id,
		    const uint16_t ids[], uint64_t values[], uint16_t nb_ids);
int qdev_xstats_reset(struct rte_ml_dev *dev, enum rte_ml_dev_xstats_mode mode, int32_t model_id,
		      const uint16_t ids[], uint16_t nb_ids);
int qdev_dev_dump(struct rte_ml_dev *dev, FILE *file);

#endif /* QDEV_STATS_H */
