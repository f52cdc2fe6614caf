/* SPDX-License-Identifier: BSD-3-Clause */

/* Checks the driver's description of a model's tensors, and works out their offsets. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "tensors.h"

static const struct {
	const char *name;
	struct scalar_type type;
} io_types[] = {
	[RTE_ML_IO_TYPE_INT8] = {"int8", {SCALAR_SIGNED, 1}},
	[RTE_ML_IO_TYPE_UINT8] = {"uint8", {SCALAR_UNSIGNED, 1}},
	[RTE_ML_IO_TYPE_INT16] = {"int16", {SCALAR_SIGNED, 2}},
	[RTE_ML_IO_TYPE_UINT16] = {"uint16", {SCALAR_UNSIGNED, 2}},
	[RTE_ML_IO_TYPE_INT32] = {"int32", {SCALAR_SIGNED, 4}},
	[RTE_ML_IO_TYPE_UINT32] = {"uint32", {SCALAR_UNSIGNED, 4}},
	[RTE_ML_IO_TYPE_INT64] = {"int64", {SCALAR_SIGNED, 8}},
	[RTE_ML_IO_TYPE_UINT64] = {"uint64", {SCALAR_UNSIGNED, 8}},
	/* The API does not say which 8-bit float this is, so its values are only bytes to us. */
	[RTE_ML_IO_TYPE_FP8] = {"fp8", {SCALAR_UNSIGNED, 1}},
	[RTE_ML_IO_TYPE_FP16] = {"float16", {SCALAR_FLOAT, 2}},
	[RTE_ML_IO_TYPE_FP32] = {"float32", {SCALAR_FLOAT, 4}},
	[RTE_ML_IO_TYPE_BFLOAT16] = {"bfloat16", {SCALAR_BFLOAT, 2}},
};

static int
add_tensor(struct tensors *tensors, const struct rte_ml_io_info *info)
{
	struct tensor *tensor = &tensors->list[tensors->count];

	tensor->index = tensors->count++;
	tensor->info = *info;
	tensor->info.name[RTE_ML_STR_MAX - 1] = '\0';
	if (info->type == RTE_ML_IO_TYPE_UNKNOWN || info->type >= RTE_DIM(io_types))
		return FAIL("%s \"%s\" has the unknown type %u", tensors->role, tensor->info.name,
			    info->type);
	tensor->type = io_types[info->type].type;
	tensor->type_name = io_types[info->type].name;
	if (info->nb_elements > UINT32_MAX / sizeof(float) || info->size > UINT32_MAX ||
	    info->size < info->nb_elements * tensor->type.size || info->nb_dims >= NPY_MAX_DIMS)
		return FAIL("cannot handle %s \"%s\": %" PRIu64 " %s values in %" PRIu64
			    " bytes and %u dimensions",
			    tensors->role, tensor->info.name, info->nb_elements, tensor->type_name,
			    info->size, info->nb_dims);

	tensor->first_byte = tensors->nb_bytes;
	tensor->first_element = tensors->nb_elements;
	tensors->nb_bytes += info->size;
	tensors->nb_elements += info->nb_elements;
	return 0;
}

int
tensors_init(struct tensors *tensors, const struct rte_ml_model_info *model, bool outputs)
{
	const struct rte_ml_io_info *infos = outputs ? model->output_info : model->input_info;
	unsigned int count = outputs ? model->nb_outputs : model->nb_inputs;

	*tensors = (struct tensors){
		.role = outputs ? "output" : "input",
		.list = checked_calloc(count, sizeof(*tensors->list)),
		.nb_batches = model->min_batches,
		.split = model->io_layout == RTE_ML_IO_LAYOUT_SPLIT,
	};
	if (tensors->list == NULL)
		return -1;
	for (unsigned int i = 0; i < count; i++) {
		if (add_tensor(tensors, &infos[i]) < 0)
			return -1;
	}
	return tensors->nb_elements > 0 ? 0 : FAIL("the model has no %s values", tensors->role);
}

void
tensors_free(struct tensors *tensors)
{
	free(tensors->list);
	*tensors = (struct tensors){0};
}

const struct tensor *
tensors_find(const struct tensors *tensors, const char *name)
{
	for (unsigned int t = 0; t < tensors->count; t++) {
		if (strcmp(tensors->list[t].info.name, name) == 0)
			return &tensors->list[t];
	}
	return NULL;
}

bool
tensor_is_label(const struct tensor *tensor)
{
	return scalar_is_integer(tensor->type) && !tensor_is_quantized(tensor) &&
	       tensor->info.nb_elements == 1;
}

bool
tensor_is_quantized(const struct tensor *tensor)
{
	const struct rte_ml_io_info *info = &tensor->info;

	return scalar_is_integer(tensor->type) &&
	       ((info->scale != 1 && info->scale != 0) || info->zero_point != 0);
}

struct npy_shape
tensor_shape(const struct tensor *tensor)
{
	struct npy_shape shape = {.nb_dims = tensor->info.nb_dims};

	for (unsigned int d = 0; d < shape.nb_dims; d++)
		shape.dims[d] = tensor->info.shape[d];
	return shape;
}

const char *
shape_text(const struct npy_shape *shape, char text[SHAPE_TEXT_SIZE])
{
	int length = sprintf(text, "[");

	for (unsigned int d = 0; d < shape->nb_dims; d++)
		length += sprintf(text + length, "%s%" PRIu64, d > 0 ? ", " : "", shape->dims[d]);
	sprintf(text + length, "]");
	return text;
}
