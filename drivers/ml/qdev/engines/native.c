/* SPDX-License-Identifier: BSD-3-Clause */

/* engine=native: lib/qnn. A context is its scratch memory. */

#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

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

static void *
native_context_create(void *handle)
{
	size_t size = RTE_ALIGN_CEIL(qnn_model_scratch_size(handle) + 1, QNN_ALIGN);
	void *scratch = aligned_alloc(QNN_ALIGN, size);

	/* Take the page faults now, not in the first burst. */
	if (scratch != NULL)
		memset(scratch, 0, size);
	return scratch;
}

static uint64_t
native_run(const void *handle, void *context, const struct qnn_batch *batch)
{
	return qnn_model_run(handle, context, batch);
}

const struct qdev_engine qdev_engine_native = {
	.name = "native",
	.load = native_load,
	.unload = native_unload,
	.context_create = native_context_create,
	.context_free = free,
	.run = native_run,
};
