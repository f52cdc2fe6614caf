/* SPDX-License-Identifier: BSD-3-Clause */

/* Chooses the engine for a model file, and checks that mldev can show what that has loaded. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "models/program.h"

static void *
map_weights(void *socket_id, size_t size)
{
	return qdev_memory_map(size, *(int *)socket_id);
}

static void
unmap_weights(void *socket_id __rte_unused, void *pages, size_t size)
{
	qdev_memory_unmap(pages, size);
}

static int
load_with(struct qdev_program *program, const struct qdev_engine *engine,
	  const struct qnn_config *config, const void *file, struct qnn_error *error)
{
	program->engine = engine;
	return engine->load(file, program->file_size, config, &program->handle, &program->signature,
			    error);
}

/* Gives ONNX Runtime a model that the native engine has refused as unsupported. */
static int
fall_back(struct qdev_program *program, const struct qnn_config *config, const void *file,
	  struct qnn_error *error)
{
	const struct qdev_engine *engine = qdev_engine_of(QDEV_ENGINE_ONNXRUNTIME);
	struct qnn_error first = *error, second;
	struct qnn_model *inspected = NULL;
	bool is_onnx;
	int ret;

	ret = qnn_model_inspect(file, program->file_size, config, &inspected, &second);
	is_onnx = ret == 0 && qnn_model_signature(inspected)->format == QNN_FORMAT_ONNX;
	qnn_model_free(inspected);
	if (is_onnx && engine == NULL)
		return QDEV_REFUSE(error, ENOTSUP, "%.900s; a build with ONNX Runtime may run it",
				   first.text);
	if (engine == NULL || config->precise || (ret == 0 && !is_onnx))
		return -ENOTSUP;

	ret = ret ?: load_with(program, engine, config, file, &second);
	if (ret != 0 && strcmp(first.text, second.text) == 0)
		return -ENOTSUP;
	if (ret != 0)
		return QDEV_REFUSE(error, ret == -ENOMEM ? ENOMEM : ENOTSUP,
				   "%.700s; engine=onnxruntime: %.300s", first.text, second.text);
	snprintf(program->reason.text, sizeof(program->reason.text),
		 "the native engine cannot: %.900s", first.text);
	return 0;
}

static int
load_with_best(struct qdev_program *program, enum qdev_engine_id id,
	       const struct qnn_config *config, const void *file, struct qnn_error *error)
{
	int ret = load_with(program, qdev_engine_of(id), config, file, error);

	if (ret == -ENOTSUP && id == QDEV_ENGINE_AUTO)
		return fall_back(program, config, file, error);
	snprintf(program->reason.text, sizeof(program->reason.text), "%s",
		 id == QDEV_ENGINE_AUTO ? "it supports the whole model" :
					  "the device's arguments name it");
	return ret;
}

int
qdev_program_converter(const struct qdev_program *program, const struct qnn_port *port,
		       enum qdev_io_direction direction, struct qdev_io_converter *converter)
{
	struct qdev_io_format format = {
		.type = port->type,
		.rounding = program->signature.rounding,
		.scale = port->scale,
		.zero_point = port->zero_point,
	};

	return qdev_io_converter_init(converter, direction, &format, program->isa);
}

static int
check_ports(const struct qdev_program *program, const struct qnn_port *ports, uint32_t count,
	    enum qdev_io_direction direction, struct qnn_error *error)
{
	struct qdev_io_converter converter;

	if (count == 0)
		return QDEV_REFUSE(error, ENOTSUP,
				   "the model needs at least one input and one output");
	for (const struct qnn_port *port = ports; port < ports + count; port++) {
		if (port->type == QDEV_IO_TYPE_FLOAT64)
			return QDEV_REFUSE(
				error, ENOTSUP,
				"tensor '%s' is float64, which mldev lacks; export it as float32",
				port->name);
		if (port->size == 0)
			return QDEV_REFUSE(
				error, ENOTSUP,
				"tensor '%s' has no elements, or no shape that the file fixes",
				port->name);
		if (qdev_program_converter(program, port, direction, &converter) != 0)
			return QDEV_REFUSE(error, EINVAL,
					   "tensor '%s' cannot have scale %g and zero point %d",
					   port->name, port->scale, port->zero_point);
	}
	return 0;
}

static bool
copy_metadata(struct qdev_program *program)
{
	const struct qnn_metadata *pairs = program->signature.metadata;

	for (uint32_t i = 0; i < program->signature.nb_metadata; i++)
		if (!qdev_metadata_add(&program->metadata, pairs[i].key, pairs[i].value))
			return false;
	return true;
}

static bool
create_step_counters(struct qdev_program *program)
{
	if (program->engine->count_steps != NULL)
		program->nb_timed_steps = program->engine->count_steps(program->handle);
	if (program->nb_timed_steps == 0)
		return true;
	program->step_cycles = calloc(program->nb_timed_steps, sizeof(*program->step_cycles));
	return program->step_cycles != NULL;
}

static void
divide_scratch(struct qdev_program *program)
{
	size_t nb_ports = program->signature.nb_inputs + program->signature.nb_outputs;

	program->rows_at =
		RTE_ALIGN_CEIL(program->engine->scratch_size(program->handle), QNN_ALIGN);
	program->step_times_at = program->rows_at + nb_ports * sizeof(qdev_sample_row);
	program->bounce_at = program->step_times_at + program->nb_timed_steps * sizeof(uint64_t);
}

static int
prepare(struct qdev_program *program, struct qnn_error *error)
{
	const struct qnn_signature *ports = &program->signature;
	int ret =
		check_ports(program, ports->inputs, ports->nb_inputs, QDEV_IO_FROM_FLOAT32, error);

	ret = ret   ?:
		      check_ports(program, ports->outputs, ports->nb_outputs, QDEV_IO_TO_FLOAT32,
				  error);
	if (ret != 0)
		return ret;
	if (!copy_metadata(program) || !create_step_counters(program))
		return QDEV_REFUSE(error, ENOMEM, "out of memory");
	divide_scratch(program);
	return 0;
}

int
qdev_program_load(const struct qdev_program_config *config, const void *file, size_t size,
		  struct qdev_program **loaded, struct qnn_error *error)
{
	struct qdev_program *program = calloc(1, sizeof(*program));
	struct qnn_config qnn = config->qnn;
	int ret;

	if (program == NULL)
		return QDEV_REFUSE(error, ENOMEM, "out of memory");
	program->socket_id = config->socket_id;
	qnn.allocator = (struct qnn_allocator){map_weights, unmap_weights, &program->socket_id};
	program->isa = qnn.isa;
	program->file_size = size;
	ret = load_with_best(program, config->engine, &qnn, file, error);
	if (ret != 0) {
		free(program);
		return ret;
	}

	ret = prepare(program, error);
	if (ret != 0) {
		qdev_program_free(program);
		return ret;
	}
	*loaded = program;
	return 0;
}

void
qdev_program_free(struct qdev_program *program)
{
	program->engine->unload(program->handle);
	qdev_metadata_free(&program->metadata);
	free((void *)program->step_cycles);
	free(program);
}
