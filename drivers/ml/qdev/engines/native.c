/* SPDX-License-Identifier: BSD-3-Clause */

/* engine=native: the calls of lib/qnn, in the form of an engine. */

#include <rte_cycles.h>

#include "base/common.h"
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

static uint32_t
native_count_steps(const void *handle)
{
	uint32_t count;

	qnn_model_steps(handle, &count);
	return count;
}

static void
native_describe_step(const void *handle, uint32_t index, struct rte_pmd_qdev_step *step)
{
	uint32_t count;
	const struct qnn_step_info *info = &qnn_model_steps(handle, &count)[index];
	/* A scalar has no dimensions, and reads as one element. */
	size_t used = snprintf(step->shape, sizeof(step->shape), "%u",
			       info->shape.rank > 0 ? info->shape.dim[0] : 1);

	for (uint32_t d = 1; d < info->shape.rank && used < sizeof(step->shape); d++)
		used += snprintf(step->shape + used, sizeof(step->shape) - used, "x%u",
				 info->shape.dim[d]);
	qdev_printable(step->layers, sizeof(step->layers), info->layers);
	qdev_printable(step->algorithm, sizeof(step->algorithm), info->algorithm);
}

static uint64_t
native_run_timed(const void *handle, void *scratch, const struct qnn_batch *batch, uint64_t *cycles)
{
	return qnn_model_run_timed(handle, scratch, batch, &(struct qnn_timer){rte_rdtsc, cycles});
}

const struct qdev_engine qdev_engine_native = {
	.name = "native",
	.load = native_load,
	.unload = native_unload,
	.scratch_size = native_scratch_size,
	.run = native_run,
	.count_steps = native_count_steps,
	.describe_step = native_describe_step,
	.run_timed = native_run_timed,
};
