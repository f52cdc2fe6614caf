/* SPDX-License-Identifier: BSD-3-Clause */

/* Takes a model from its file through load, start, stop and unload. */

#include <stdlib.h>

#include "extensions.h"
#include "file.h"
#include "model.h"
#include "names.h"

static int
load_file(struct model *model)
{
	struct file_data file;
	int ret = file_read(model->path, &file);
	struct rte_ml_model_params params = {.addr = file.bytes, .size = file.size};

	if (ret == 0 && file.size == 0)
		ret = FAIL("%s: expected a model, found an empty file", model->path);
	if (ret == 0)
		ret = DEVICE_CALL(model->path, rte_ml_model_load, model->device->id, &params,
				  &model->id);
	free(file.bytes);
	return ret;
}

int
model_load(struct model *model)
{
	struct rte_ml_model_info *info = &model->info;

	if (load_file(model) < 0)
		return -1;
	model->loaded = true;
	if (DEVICE_CALL(model->path, rte_ml_model_info_get, model->device->id, model->id, info) < 0)
		return -1;
	info->name[RTE_ML_STR_MAX - 1] = '\0';
	info->version[RTE_ML_STR_MAX - 1] = '\0';
	if (tensors_init(&model->inputs, info, false) < 0 ||
	    tensors_init(&model->outputs, info, true) < 0)
		return -1;
	model->metadata = extensions_metadata(model->device->id, model->id);
	names_attach(&model->inputs, &model->outputs, model->metadata);
	return 0;
}

int
model_start(struct model *model)
{
	if (DEVICE_CALL(model->path, rte_ml_model_start, model->device->id, model->id) < 0)
		return -1;
	model->started = true;
	return 0;
}

int
model_stop(struct model *model)
{
	model->started = false;
	return DEVICE_CALL(model->path, rte_ml_model_stop, model->device->id, model->id);
}

int
model_unload(struct model *model)
{
	if (!model->loaded)
		return 0;
	model->loaded = false;
	tensors_free(&model->inputs);
	tensors_free(&model->outputs);
	json_decref(model->metadata);
	model->metadata = NULL;
	if (model->started && model_stop(model) < 0)
		return -1;
	return DEVICE_CALL(model->path, rte_ml_model_unload, model->device->id, model->id);
}

struct buffer_format
model_format(const struct model *model, const struct tensors *tensors, enum buffer_content content)
{
	size_t alignment = RTE_MAX(model->device->info.align_size, RTE_CACHE_LINE_SIZE);

	return (struct buffer_format){tensors, content, rte_align64pow2(alignment)};
}
