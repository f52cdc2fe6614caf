/* SPDX-License-Identifier: BSD-3-Clause */

/* engine=null: knows a model's inputs and outputs, and leaves the output buffers as they are. */

#include <rte_common.h>

#include "qdev_engine.h"

static int
null_load(const void *file, size_t size, const struct qnn_config *config __rte_unused,
	  void **handle, struct qnn_signature *signature, struct qnn_error *error)
{
	static char nothing;

	*handle = &nothing;
	return qnn_signature_read(file, size, signature, error);
}

static void
null_free(void *pointer __rte_unused)
{
}

static void *
null_context_create(void *handle)
{
	return handle;
}

static uint64_t
null_run(const void *handle __rte_unused, void *context __rte_unused,
	 const struct qnn_batch *batch __rte_unused)
{
	return 0;
}

const struct qdev_engine qdev_engine_null = {
	.name = "null",
	.load = null_load,
	.unload = null_free,
	.context_create = null_context_create,
	.context_free = null_free,
	.run = null_run,
};
