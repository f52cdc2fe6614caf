/* SPDX-License-Identifier: BSD-3-Clause */

/* Creates a model: describes its tensors in mldev's terms, and gives each runner a lane. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "models/model.h"

static const enum rte_ml_io_type io_types[] = {
	[QDEV_IO_TYPE_INT8] = RTE_ML_IO_TYPE_INT8,
	[QDEV_IO_TYPE_UINT8] = RTE_ML_IO_TYPE_UINT8,
	[QDEV_IO_TYPE_INT16] = RTE_ML_IO_TYPE_INT16,
	[QDEV_IO_TYPE_UINT16] = RTE_ML_IO_TYPE_UINT16,
	[QDEV_IO_TYPE_INT32] = RTE_ML_IO_TYPE_INT32,
	[QDEV_IO_TYPE_UINT32] = RTE_ML_IO_TYPE_UINT32,
	[QDEV_IO_TYPE_INT64] = RTE_ML_IO_TYPE_INT64,
	[QDEV_IO_TYPE_UINT64] = RTE_ML_IO_TYPE_UINT64,
	[QDEV_IO_TYPE_FP8_E4M3] = RTE_ML_IO_TYPE_FP8,
	[QDEV_IO_TYPE_FP8_E5M2] = RTE_ML_IO_TYPE_FP8,
	[QDEV_IO_TYPE_FLOAT16] = RTE_ML_IO_TYPE_FP16,
	[QDEV_IO_TYPE_BFLOAT16] = RTE_ML_IO_TYPE_BFLOAT16,
	[QDEV_IO_TYPE_FLOAT32] = RTE_ML_IO_TYPE_FP32,
	[QDEV_IO_TYPE_FLOAT64] = RTE_ML_IO_TYPE_UNKNOWN,
};

static int
side_add(struct qdev_side *side, const struct qdev_model *model, const struct qnn_port *port,
	 enum qdev_io_rounding rounding, struct qnn_error *error)
{
	struct qdev_io_format format = {
		.type = port->type,
		.rounding = rounding,
		.scale = port->scale,
		.zero_point = port->zero_point,
	};
	enum qdev_io_direction direction =
		side == &model->inputs ? QDEV_IO_FROM_FLOAT32 : QDEV_IO_TO_FLOAT32;
	uint32_t index = side->layout.nb_tensors;
	struct rte_ml_io_info *info = &side->info[index];

	if (io_types[port->type] == RTE_ML_IO_TYPE_UNKNOWN)
		return QDEV_REFUSE(error, ENOTSUP,
				   "tensor '%s' is %s, which mldev lacks; export it as float32",
				   port->name, qdev_io_type_name(port->type));
	if (port->size == 0)
		return QDEV_REFUSE(error, ENOTSUP, "tensor '%s' has no elements", port->name);
	if (qdev_io_converter_init(&side->converters[index], direction, &format,
				   model->config.qnn.isa) != 0)
		return QDEV_REFUSE(error, EINVAL,
				   "tensor '%s' cannot have scale %g and zero point %d", port->name,
				   port->scale, port->zero_point);

	*info = (struct rte_ml_io_info){
		.nb_dims = port->shape.rank,
		.shape = side->shapes[index],
		.type = io_types[port->type],
		.nb_elements = port->nb_elements,
		.size = port->size,
		.scale = port->scale,
		.zero_point = port->zero_point,
	};
	rte_strscpy(info->name, port->name, sizeof(info->name));
	memcpy(info->shape, port->shape.dim, port->shape.rank * sizeof(*info->shape));
	qdev_layout_add(&side->layout, model->config.layout, port->size);
	qdev_layout_add(&side->float_layout, model->config.layout,
			port->nb_elements * sizeof(float));
	return 0;
}

static int
side_create(struct qdev_side *side, struct qdev_model *model, const struct qnn_port *ports,
	    uint32_t count, enum qdev_io_rounding rounding, struct qnn_error *error)
{
	int ret = 0;

	if (count == 0)
		return QDEV_REFUSE(error, ENOTSUP,
				   "the model needs at least one input and one output");
	side->info = calloc(count, sizeof(*side->info) + sizeof(*side->converters) +
					   2 * sizeof(struct qdev_place) + sizeof(*side->shapes));
	if (side->info == NULL)
		return QDEV_REFUSE(error, ENOMEM, "out of memory");
	side->converters = (void *)(side->info + count);
	side->layout.places = (void *)(side->converters + count);
	side->float_layout.places = side->layout.places + count;
	side->shapes = (void *)(side->float_layout.places + count);

	for (uint32_t i = 0; i < count && ret == 0; i++) {
		ret = side_add(side, model, &ports[i], rounding, error);
		model->sample_size += ports[i].size;
	}
	return ret;
}

static int
describe(struct qdev_model *model, const struct qnn_signature *signature, struct qnn_error *error)
{
	int ret = side_create(&model->inputs, model, signature->inputs, signature->nb_inputs,
			      signature->rounding, error);

	if (ret == 0)
		ret = side_create(&model->outputs, model, signature->outputs, signature->nb_outputs,
				  signature->rounding, error);
	if (ret != 0)
		return ret;
	model->is_one_to_one = signature->nb_inputs == 1 && signature->nb_outputs == 1;
	model->input_size = signature->inputs[0].size;
	model->output_size = signature->outputs[0].size;
	model->format = signature->format;
	rte_strscpy(model->name, signature->name[0] != '\0' ? signature->name : "model",
		    sizeof(model->name));
	return 0;
}

static void *
zalloc_aligned(size_t size)
{
	void *memory = aligned_alloc(RTE_CACHE_LINE_SIZE, size);

	return memory != NULL ? memset(memory, 0, size) : NULL;
}

static bool
create_lanes(struct qdev_model *model)
{
	model->tallies = zalloc_aligned(model->config.nb_tallies * sizeof(*model->tallies));
	model->lanes = zalloc_aligned(model->config.nb_lanes * sizeof(*model->lanes));
	if (model->tallies == NULL || model->lanes == NULL)
		return false;

	for (uint16_t i = 0; i < model->config.nb_lanes; i++) {
		struct qdev_lane *lane = &model->lanes[i];

		lane->context = model->program.engine->context_create(model->program.handle);
		if (lane->context == NULL)
			return false;
		if (model->sample_size > QDEV_BOUNCE_SIZE) {
			lane->bounce = malloc(model->sample_size);
			if (lane->bounce == NULL)
				return false;
		}
	}
	return true;
}

void
qdev_model_free(struct qdev_model *model)
{
	for (uint16_t i = 0; model->lanes != NULL && i < model->config.nb_lanes; i++) {
		if (model->lanes[i].context != NULL)
			model->program.engine->context_free(model->lanes[i].context);
		free(model->lanes[i].bounce);
	}
	model->program.engine->unload(model->program.handle);
	free(model->inputs.info);
	free(model->outputs.info);
	free(model->lanes);
	free(model->tallies);
	free(model);
}

int
qdev_model_create(const struct qdev_model_config *config, const void *file, size_t size,
		  struct qdev_model **created, struct qnn_error *error)
{
	struct qdev_model *model = calloc(1, sizeof(*model));
	struct qnn_signature signature;
	int ret;

	if (model == NULL)
		return QDEV_REFUSE(error, ENOMEM, "out of memory");
	model->config = *config;
	ret = qdev_program_load(&model->program, config->engine, &config->qnn, file, size,
				&signature);
	if (ret != 0) {
		*error = model->program.reason;
		free(model);
		return ret;
	}

	ret = describe(model, &signature, error);
	if (ret == 0 && !create_lanes(model))
		ret = QDEV_REFUSE(error, ENOMEM, "out of memory");
	if (ret != 0) {
		qdev_model_free(model);
		return ret;
	}
	*created = model;
	return 0;
}

static int
check_same_tensors(const struct qdev_side *old, const struct qdev_side *new, const char *noun,
		   struct qnn_error *error)
{
	if (new->layout.nb_tensors != old->layout.nb_tensors)
		return QDEV_REFUSE(error, EINVAL, "the new file has %u %ss and the loaded model %u",
				   new->layout.nb_tensors, noun, old->layout.nb_tensors);
	for (uint32_t i = 0; i < old->layout.nb_tensors; i++) {
		if (new->converters[i].format.type != old->converters[i].format.type)
			return QDEV_REFUSE(error, EINVAL, "%s '%s' changes its type from %s to %s",
					   noun, old->info[i].name,
					   qdev_io_type_name(old->converters[i].format.type),
					   qdev_io_type_name(new->converters[i].format.type));
		if (new->info[i].nb_dims != old->info[i].nb_dims ||
		    memcmp(new->shapes[i], old->shapes[i], sizeof(old->shapes[i])) != 0)
			return QDEV_REFUSE(error, EINVAL, "%s '%s' changes its shape", noun,
					   old->info[i].name);
	}
	return 0;
}

/* Changes the side in place, since the application keeps pointers into it. */
static void
adopt_scales(struct qdev_side *side, const struct qdev_side *new)
{
	for (uint32_t i = 0; i < side->layout.nb_tensors; i++) {
		side->converters[i] = new->converters[i];
		side->info[i].scale = new->info[i].scale;
		side->info[i].zero_point = new->info[i].zero_point;
	}
}

int
qdev_model_update(struct qdev_model *model, const void *file, size_t size, struct qnn_error *error)
{
	struct qdev_model *new = NULL;
	int ret = qdev_model_create(&model->config, file, size, &new, error);

	if (ret != 0)
		return ret;
	ret = check_same_tensors(&model->inputs, &new->inputs, "input", error);
	if (ret == 0)
		ret = check_same_tensors(&model->outputs, &new->outputs, "output", error);
	if (ret == 0) {
		adopt_scales(&model->inputs, &new->inputs);
		adopt_scales(&model->outputs, &new->outputs);
		model->format = new->format;
		RTE_SWAP(model->program, new->program);
		for (uint16_t i = 0; i < model->config.nb_lanes; i++)
			RTE_SWAP(model->lanes[i].context, new->lanes[i].context);
	}
	qdev_model_free(new);
	return ret;
}
