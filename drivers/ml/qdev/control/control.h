/* SPDX-License-Identifier: BSD-3-Clause */

/* The members of rte_ml_dev_ops that change a device or its models, or convert data for them. */

#ifndef QDEV_CONTROL_H
#define QDEV_CONTROL_H

#include "qdev.h"

/* device_ops.c */

int qdev_dev_info_get(struct rte_ml_dev *dev, struct rte_ml_dev_info *info);
int qdev_dev_configure(struct rte_ml_dev *dev, const struct rte_ml_dev_config *config);
int qdev_dev_start(struct rte_ml_dev *dev);
int qdev_dev_stop(struct rte_ml_dev *dev);
int qdev_dev_close(struct rte_ml_dev *dev);
int qdev_queue_pair_setup(struct rte_ml_dev *dev, uint16_t qp_id,
			  const struct rte_ml_dev_qp_conf *conf, int socket_id);

/* model_ops.c */

/* Stops and unloads every model. */
void qdev_models_clear(struct qdev *qdev);

int qdev_model_load(struct rte_ml_dev *dev, struct rte_ml_model_params *params, uint16_t *model_id);
int qdev_model_unload(struct rte_ml_dev *dev, uint16_t model_id);
int qdev_model_start(struct rte_ml_dev *dev, uint16_t model_id);
int qdev_model_stop(struct rte_ml_dev *dev, uint16_t model_id);
int qdev_model_info_get(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_model_info *info);

/* update.c */

/* The size of the update buffer for a model that was loaded from a file of this size. */
uint64_t qdev_params_size(size_t file_size);

int qdev_model_params_update(struct rte_ml_dev *dev, uint16_t model_id, void *buffer);

/* convert.c */

int qdev_quantize(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_buff_seg **dbuffer,
		  struct rte_ml_buff_seg **qbuffer);
int qdev_dequantize(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_buff_seg **qbuffer,
		    struct rte_ml_buff_seg **dbuffer);

/* selftest.c */

int qdev_dev_selftest(struct rte_ml_dev *dev);

#endif /* QDEV_CONTROL_H */
