/* SPDX-License-Identifier: BSD-3-Clause */

/* The buffer of rte_ml_model_params_update(): a header, a whole model file, and zeros. */

#ifndef QDEV_PARAMS_H
#define QDEV_PARAMS_H

#include "qnn.h"

/* The buffer's size for a model that was loaded from a file of this size. */
uint64_t qdev_params_size(size_t file_size);

/* Finds the file in a buffer. Returns 0, or a negative errno with a message. */
int qdev_params_unpack(const void *buffer, uint64_t wb_size, const void **file, size_t *file_size,
		       struct qnn_error *error);

#endif /* QDEV_PARAMS_H */
