/* SPDX-License-Identifier: BSD-3-Clause */

/* Describes a program's ports in mldev's terms, and gives the program its scratch. */

#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "models/model.h"
#include "models/params.h"

/* Clients such as ODP reserve room for max_batches samples in every buffer. */
#define MAX_ADVISED_OP_SIZE (4 << 20)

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

static bool
describe_side(struct qdev_side *side, enum rte_ml_io_layout layout, const struct qnn_port *ports,
	      uint32_t count)
{
	side->info = calloc(count, sizeof(*side->info) + sizeof(*side->converters) +
					   2 * sizeof(struct qdev_place) + sizeof(*side->shapes));
	if (side->info == NULL)
		return false;
	side->converters = (void *)(side->info + count);
	side->layout.places = (void *)(side->converters + count);
	side->float_layout.places = side->layout.places + count;
	side->shapes = (void *)(side->float_layout.places + count);

	for (uint32_t i = 0; i < count; i++) {
		const struct qnn_port *port = &ports[i];

		side->info[i] = (struct rte_ml_io_info){
			.nb_dims = port->shape.rank,
			.shape = side->shapes[i],
			.type = io_types[port->type],
			.nb_elements = port->nb_elements,
			.size = port->size,
		};
		rte_strscpy(side->info[i].name, port->name, sizeof(side->info[i].name));
		memcpy(side->shapes[i], port->shape.dim, port->shape.rank * sizeof(**side->shapes));
		qdev_layout_add(&side->layout, layout, port->size);
		qdev_layout_add(&side->float_layout, layout, port->nb_elements * sizeof(float));
	}
	return true;
}

/* Changes the side in place, since the application keeps pointers into it. */
static void
adopt_scales(struct qdev_side *side, const struct qdev_program *program,
	     const struct qnn_port *ports, enum qdev_io_direction direction)
{
	for (uint32_t i = 0; i < side->layout.nb_tensors; i++) {
		/* This has succeeded once, when the program was loaded. */
		qdev_program_converter(program, &ports[i], direction, &side->converters[i]);
		side->info[i].scale = ports[i].scale;
		side->info[i].zero_point = ports[i].zero_point;
	}
}

void
qdev_model_adopt_scales(struct qdev_model *model)
{
	const struct qdev_program *program = model->program;

	adopt_scales(&model->inputs, program, program->signature.inputs, QDEV_IO_FROM_FLOAT32);
	adopt_scales(&model->outputs, program, program->signature.outputs, QDEV_IO_TO_FLOAT32);
}

/*
 * Clients disagree on the order of several packed tensors in an op of several samples: DPDK's
 * header keeps each sample together, and ODP each tensor. With one sample the two are the same.
 */
static uint16_t
advise_max_batches(const struct qdev_model *model)
{
	uint64_t nb_samples = MAX_ADVISED_OP_SIZE / model->sample_size;

	if (nb_samples == 0 ||
	    (model->config.layout == RTE_ML_IO_LAYOUT_PACKED && !model->is_one_to_one))
		return 1;
	return RTE_MIN(nb_samples, (uint64_t)UINT16_MAX);
}

static bool
describe(struct qdev_model *model, const struct qnn_signature *signature)
{
	enum rte_ml_io_layout layout = model->config.layout;

	if (!describe_side(&model->inputs, layout, signature->inputs, signature->nb_inputs) ||
	    !describe_side(&model->outputs, layout, signature->outputs, signature->nb_outputs))
		return false;
	qdev_model_adopt_scales(model);
	model->is_one_to_one = signature->nb_inputs == 1 && signature->nb_outputs == 1;
	model->input_size = signature->inputs[0].size;
	model->output_size = signature->outputs[0].size;
	model->sample_size = qdev_layout_sample_size(&model->inputs.layout) +
			     qdev_layout_sample_size(&model->outputs.layout);
	model->max_batches = advise_max_batches(model);
	snprintf(model->name, sizeof(model->name), "%.*s", QDEV_MODEL_NAME_LENGTH,
		 signature->name[0] != '\0' ? signature->name : "model");
	return true;
}

static void *
zalloc_aligned(size_t size)
{
	void *memory = aligned_alloc(RTE_CACHE_LINE_SIZE, size);

	return memory != NULL ? memset(memory, 0, size) : NULL;
}

struct qdev_model *
qdev_model_create(const struct qdev_model_config *config, struct qdev_program *program)
{
	struct qdev_model *model = zalloc_aligned(sizeof(*model));

	if (model == NULL) {
		qdev_program_free(program);
		return NULL;
	}
	model->config = *config;
	model->program = program;
	model->wb_size = qdev_params_size(program->file_size);
	model->run_stats = zalloc_aligned(config->pool->nb_runners * sizeof(*model->run_stats));
	model->op_stats = zalloc_aligned(config->nb_queues * sizeof(*model->op_stats));
	if (model->run_stats == NULL || model->op_stats == NULL ||
	    !describe(model, &program->signature) || !qdev_model_attach(model, program)) {
		qdev_model_free(model);
		return NULL;
	}
	return model;
}

void
qdev_model_free(struct qdev_model *model)
{
	qdev_model_drop(model, model->program);
	free(model->inputs.info);
	free(model->outputs.info);
	free(model->run_stats);
	free(model->op_stats);
	free(model);
}

bool
qdev_model_attach(struct qdev_model *model, struct qdev_program *program)
{
	size_t bounce_size = RTE_MAX(model->sample_size, (uint64_t)QDEV_BOUNCE_SIZE);

	program->model = model;
	program->scratch = qdev_scratch_get(model->config.pool, program->bounce_at + bounce_size);
	if (program->scratch == NULL)
		return false;
	for (uint16_t i = 0; i < model->config.pool->nb_runners; i++) {
		char *block = qdev_scratch_block(program->scratch, i);
		qdev_sample_row *rows = (void *)(block + program->rows_at);

		program->workspaces[i] = (struct qdev_workspace){
			block, rows, rows + model->inputs.layout.nb_tensors, &model->run_stats[i]};
	}
	return true;
}

void
qdev_model_drop(struct qdev_model *model, struct qdev_program *program)
{
	if (program->scratch != NULL)
		qdev_scratch_put(model->config.pool, program->scratch);
	qdev_program_free(program);
}
