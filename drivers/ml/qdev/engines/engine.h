/* SPDX-License-Identifier: BSD-3-Clause */

/* What the driver needs of an inference engine, and the choice among the engines. */

#ifndef QDEV_ENGINE_H
#define QDEV_ENGINE_H

#include <stdio.h>

#include "qnn.h"

/* Fills in a struct qnn_error and yields a negative errno. */
#define QDEV_REFUSE(error, code, ...) \
	(snprintf((error)->text, sizeof((error)->text), __VA_ARGS__), -(code))

enum qdev_engine_id {
	QDEV_ENGINE_AUTO,
	QDEV_ENGINE_NATIVE,
	QDEV_ENGINE_ONNXRUNTIME,
	QDEV_ENGINE_NULL,
};

/* Errors, batches and the result of run() are as in qnn.h. */
struct qdev_engine {
	const char *name;
	int (*load)(const void *file, size_t size, const struct qnn_config *config, void **handle,
		    struct qnn_signature *signature, struct qnn_error *error);
	void (*unload)(void *handle);
	/* A context is what one thread needs to run the model. Returns NULL without memory. */
	void *(*context_create)(void *handle);
	void (*context_free)(void *context);
	uint64_t (*run)(const void *handle, void *context, const struct qnn_batch *batch);
};

/* A model file as one engine has loaded it. */
struct qdev_program {
	const struct qdev_engine *engine;
	void *handle;
	size_t file_size;
	struct qnn_error reason; /* Why this engine runs it, or why loading failed. */
};

extern const struct qdev_engine qdev_engine_native;
extern const struct qdev_engine qdev_engine_onnxruntime;
extern const struct qdev_engine qdev_engine_null;

/* The engine to try first for each id, or NULL if it is not built. */
extern const struct qdev_engine *const qdev_engines[];

int qdev_program_load(struct qdev_program *program, enum qdev_engine_id id,
		      const struct qnn_config *config, const void *file, size_t size,
		      struct qnn_signature *signature);

#endif /* QDEV_ENGINE_H */
