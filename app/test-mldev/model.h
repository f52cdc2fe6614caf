/* SPDX-License-Identifier: BSD-3-Clause */

/* A model on a device. Each function gives 0, or -1 after reporting the error. */

#ifndef TEST_MLDEV_MODEL_H
#define TEST_MLDEV_MODEL_H

#include "buffer.h"
#include "device.h"

struct model {
	struct device *device;
	const char *path;
	uint16_t id;
	struct rte_ml_model_info info;
	struct tensors inputs;
	struct tensors outputs;
	json_t *metadata; /* An object, empty if the device or the file has none. */
	bool loaded;
	bool started;
};

/* The caller sets the device and the path, and zeroes the rest. */
int model_load(struct model *model);
int model_start(struct model *model);
int model_stop(struct model *model);

/* Stops the model if need be, and does nothing if it is not loaded. */
int model_unload(struct model *model);

/* The format of a buffer for the model's inputs or outputs. */
struct buffer_format model_format(const struct model *model, const struct tensors *tensors,
				  enum buffer_content content);

#endif /* TEST_MLDEV_MODEL_H */
