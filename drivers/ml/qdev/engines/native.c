/* SPDX-License-Identifier: BSD-3-Clause */

/* engine=native: the calls of lib/qnn, in the form of an engine. */

#include "engines/engine.h"

static int
native_load(const void *file, size_t size, const struct qnn_config *config, void **handle,
	    struct qnn_signature *signature, struct qnn_error *error)
{
	struct qnn_model *model;
	int ret = qnn_model_load(file, size, config, &model, error);

	if (ret != 0)
		return ret;
	*signature = *qnn_model_signature(model);
	*handle = model;
	return 0;
}

static void
native_unload(void *handle)
{
	qnn_model_free(handle);
}

static size_t
native_scratch_size(const void *handle)
{
	return qnn_model_scratch_size(handle);
}

static uint64_t
native_run(const void *handle, void *scratch, const struct qnn_batch *batch)
{
	return qnn_model_run(handle, scratch, batch);
}

const struct qdev_engine qdev_engine_native = {
	.name = "native",
	.load = native_load,
	.unload = native_unload,
	.scratch_size = native_scratch_size,
	.run = native_run,
};
