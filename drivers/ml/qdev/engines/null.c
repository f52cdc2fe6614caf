/* SPDX-License-Identifier: BSD-3-Clause */

/* engine=null: knows a model's inputs and outputs, and leaves the output buffers as they are. */

#include <rte_common.h>

#include "engines/engine.h"

static int
null_load(const void *file, size_t size, const struct qnn_config *config, void **handle,
	  struct qnn_signature *signature, struct qnn_error *error)
{
	struct qnn_model *model;
	int ret = qnn_model_inspect(file, size, config, &model, error);

	if (ret != 0)
		return ret;
	*signature = *qnn_model_signature(model);
	*handle = model;
	return 0;
}

static void
null_unload(void *handle)
{
	qnn_model_free(handle);
}

static size_t
null_scratch_size(const void *handle __rte_unused)
{
	return 0;
}

static uint64_t
null_run(const void *handle __rte_unused, void *scratch __rte_unused,
	 const struct qnn_batch *batch __rte_unused)
{
	return 0;
}

const struct qdev_engine qdev_engine_null = {
	.name = "null",
	.load = null_load,
	.unload = null_unload,
	.scratch_size = null_scratch_size,
	.run = null_run,
};
