/* SPDX-License-Identifier: BSD-3-Clause */

/* What the driver needs of an inference engine. */

#ifndef QDEV_ENGINE_H
#define QDEV_ENGINE_H

#include <stdio.h>

#include "qnn.h"
#include "rte_pmd_qdev.h"

/* Fills in a struct qnn_error and yields a negative errno. */
#define QDEV_REFUSE(error, code, ...) \
	(snprintf((error)->text, sizeof((error)->text), __VA_ARGS__), -(code))

enum qdev_engine_id {
	QDEV_ENGINE_AUTO,
	QDEV_ENGINE_NATIVE,
	QDEV_ENGINE_ONNXRUNTIME,
	QDEV_ENGINE_NULL,
};

/* Errors, scratch, batches and the result of run() are as in qnn.h. */
struct qdev_engine {
	const char *name;
	int (*load)(const void *file, size_t size, const struct qnn_config *config, void **handle,
		    struct qnn_signature *signature, struct qnn_error *error);
	void (*unload)(void *handle);
	size_t (*scratch_size)(const void *handle);
	uint64_t (*run)(const void *handle, void *scratch, const struct qnn_batch *batch);

	/* For layer_stats=1. All three are NULL in an engine that cannot time its steps. */
	uint32_t (*count_steps)(const void *handle);
	/* Fills in the step's texts. */
	void (*describe_step)(const void *handle, uint32_t index, struct rte_pmd_qdev_step *step);
	/* As run(), and adds each step's TSC cycles to its counter. */
	uint64_t (*run_timed)(const void *handle, void *scratch, const struct qnn_batch *batch,
			      uint64_t *cycles);
};

extern const struct qdev_engine qdev_engine_native;
extern const struct qdev_engine qdev_engine_onnxruntime;
extern const struct qdev_engine qdev_engine_null;

/* Returns the engine to try first for an id, or NULL if it is not built. */
static inline const struct qdev_engine *
qdev_engine_of(enum qdev_engine_id id)
{
	static const struct qdev_engine *const engines[] = {
		[QDEV_ENGINE_AUTO] = &qdev_engine_native,
		[QDEV_ENGINE_NATIVE] = &qdev_engine_native,
#ifdef QDEV_HAVE_ONNXRUNTIME
		[QDEV_ENGINE_ONNXRUNTIME] = &qdev_engine_onnxruntime,
#endif
		[QDEV_ENGINE_NULL] = &qdev_engine_null,
	};

	return engines[id];
}

#endif /* QDEV_ENGINE_H */
