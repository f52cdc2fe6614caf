/* SPDX-License-Identifier: BSD-3-Clause */

/* The device, and the members of its rte_ml_dev_ops. */

#ifndef QDEV_H
#define QDEV_H

#include <pthread.h>

#include <rte_mldev_pmd.h>

#include "qdev_args.h"
#include "qdev_profile.h"
#include "qdev_queue.h"
#include "qdev_worker.h"

enum qdev_state {
	QDEV_PROBED,
	QDEV_CONFIGURED,
	QDEV_STARTED,
	QDEV_STOPPING, /* Seen only by flush callbacks. */
	QDEV_CLOSED,
};

struct qdev {
	/* What the fast path reads. */
	struct qdev_queue *queues[QDEV_MAX_QUEUES]; /* NULL until set up. */
	struct qdev_model_table models;
	const struct qdev_profile *profile;
	struct qdev_worker *workers; /* NULL if there are none. */
	struct qdev_args args;
	uint16_t nb_queues;
	uint16_t nb_models;
	struct qdev_sim sim;

	/* Every control call holds it. It is recursive, so a flush callback may make such calls. */
	pthread_mutex_t lock;
	enum qdev_state state;
	int16_t id;
	int socket_id;
	enum simd_isa isa;
	/* The share of control calls and of freed queue pairs, less what resets have taken off. */
	uint64_t counters[QDEV_NB_COUNTERS];
	char name[RTE_ML_STR_MAX]; /* Printable ASCII. */
	TAILQ_ENTRY(qdev) link;
};

static inline struct qdev *
qdev_of(const struct rte_ml_dev *dev)
{
	return dev->data->dev_private;
}

/* Visits the queue pairs that are set up. */
#define QDEV_FOREACH_QUEUE(qdev, queue) \
	for (uint16_t queue##_id = 0; queue##_id < (qdev)->nb_queues; queue##_id++) \
		if (((queue) = (qdev)->queues[queue##_id]) != NULL)

static inline void
qdev_unlock_scope(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

/* Holds a mutex until the end of the block. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration. */
#define QDEV_LOCK_SCOPE(lock) \
	__attribute__((cleanup(qdev_unlock_scope), unused)) pthread_mutex_t *scope_lock = \
		(pthread_mutex_lock(lock), lock)
/* NOLINTEND(bugprone-macro-parentheses) */

/* qdev_vdev.c */

/* Calls a function on a device, locked and safe from removal. Returns its result, or -ENODEV. */
int qdev_visit(int16_t dev_id, int (*visit)(struct qdev *qdev, void *arg), void *arg);

/* qdev_dev.c */

/* Returns once no burst call or worker uses anything that was changed before the call. */
void qdev_synchronize(struct qdev *qdev);

/* Chooses each queue pair's path anew, after a change of the simulator's settings or a hold. */
void qdev_update_modes(struct qdev *qdev);

int qdev_dev_info_get(struct rte_ml_dev *dev, struct rte_ml_dev_info *info);
int qdev_dev_configure(struct rte_ml_dev *dev, const struct rte_ml_dev_config *config);
int qdev_dev_start(struct rte_ml_dev *dev);
int qdev_dev_stop(struct rte_ml_dev *dev);
int qdev_dev_close(struct rte_ml_dev *dev);
int qdev_queue_pair_setup(struct rte_ml_dev *dev, uint16_t qp_id,
			  const struct rte_ml_dev_qp_conf *conf, int socket_id);

/* qdev_model_ops.c */

/* Returns a loaded model, or logs that there is none. */
struct qdev_model *qdev_model_get(struct qdev *qdev, int32_t model_id);

bool qdev_model_is_started(struct qdev *qdev, uint16_t model_id);

/* Stops and unloads every model. */
void qdev_models_clear(struct qdev *qdev);

int qdev_model_load(struct rte_ml_dev *dev, struct rte_ml_model_params *params, uint16_t *model_id);
int qdev_model_unload(struct rte_ml_dev *dev, uint16_t model_id);
int qdev_model_start(struct rte_ml_dev *dev, uint16_t model_id);
int qdev_model_stop(struct rte_ml_dev *dev, uint16_t model_id);
int qdev_model_info_get(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_model_info *info);

/* qdev_params.c */

/* The size of the update buffer for a model that was loaded from a file of this size. */
uint64_t qdev_params_size(size_t file_size);

int qdev_model_params_update(struct rte_ml_dev *dev, uint16_t model_id, void *buffer);

/* qdev_convert.c */

int qdev_quantize(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_buff_seg **dbuffer,
		  struct rte_ml_buff_seg **qbuffer);
int qdev_dequantize(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_buff_seg **qbuffer,
		    struct rte_ml_buff_seg **dbuffer);

/* qdev_xstats.c */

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

/* qdev_dump.c */

const char *qdev_state_name(enum qdev_state state);
int qdev_dev_dump(struct rte_ml_dev *dev, FILE *file);

/* qdev_selftest.c */

int qdev_dev_selftest(struct rte_ml_dev *dev);

#endif /* QDEV_H */
