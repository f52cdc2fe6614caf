/* SPDX-License-Identifier: BSD-3-Clause */

/* The first ML device, with one queue pair and one model. */

#ifndef EXAMPLES_DEVICE_H
#define EXAMPLES_DEVICE_H

#include <stdbool.h>

#include <rte_mldev.h>

#define DEV 0
#define MAX_BURST 32

/* Reads a file into memory that the caller frees. Returns false and sets errno if it cannot. */
bool read_model_file(const char *path, struct rte_ml_model_params *file);

/* Starts the device and the model. */
void device_open(const char *model_path, struct rte_ml_model_info *model);
void device_close(const struct rte_ml_model_info *model);

/* Gives a segment zeroed memory that any device can reach. Free its addr with rte_free(). */
void device_allocate(struct rte_ml_buff_seg *segment, uint32_t length);

/* Enqueues up to MAX_BURST ops, and waits until all have come back. */
void device_run(struct rte_ml_op **ops, uint16_t count);

#endif /* EXAMPLES_DEVICE_H */
