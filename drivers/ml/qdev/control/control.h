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

/* load_config.c */

/*
 * Chooses the kernels, and logs a change. An application can set EAL's width only after its devices
 * are probed, so each load chooses again.
 */
enum simd_isa qdev_choose_isa(struct qdev *qdev);

/* As qdev_program_load(), with the device's settings. The caller need hold no lock. */
int qdev_load_program(struct qdev *qdev, const void *file, size_t size,
		      struct qdev_program **program, struct qnn_error *error);

/* model_ops.c */

/* Whether simulated memory has room for a started model to grow to a size. Logs if not. */
bool qdev_has_memory(struct qdev *qdev, uint16_t model_id, size_t old_size, size_t new_size);

/* Returns once no op uses a program that has been taken out of the table of started ones. */
void qdev_wait_for_program(struct qdev *qdev, const struct qdev_program *program);

/* Stops and unloads every model. */
void qdev_models_clear(struct qdev *qdev);

int qdev_model_load(struct rte_ml_dev *dev, struct rte_ml_model_params *params, uint16_t *model_id);
int qdev_model_unload(struct rte_ml_dev *dev, uint16_t model_id);
int qdev_model_start(struct rte_ml_dev *dev, uint16_t model_id);
int qdev_model_stop(struct rte_ml_dev *dev, uint16_t model_id);
int qdev_model_info_get(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_model_info *info);

/* update.c */

int qdev_model_params_update(struct rte_ml_dev *dev, uint16_t model_id, void *buffer);

/* convert.c */

int qdev_quantize(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_buff_seg **dbuffer,
		  struct rte_ml_buff_seg **qbuffer);
int qdev_dequantize(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_buff_seg **qbuffer,
		    struct rte_ml_buff_seg **dbuffer);

/* selftest.c */

int qdev_dev_selftest(struct rte_ml_dev *dev);

#endif /* QDEV_CONTROL_H */
