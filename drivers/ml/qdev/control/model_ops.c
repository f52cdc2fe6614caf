/* SPDX-License-Identifier: BSD-3-Clause */

/* The device's table of models: load, start, stop, unload and describe. */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <rte_string_fns.h>

#include "control/control.h"

void
qdev_wait_for_program(struct qdev *qdev, const struct qdev_program *program)
{
	/* Bursts under way may still bind ops to the program, so wait for them before the ops. */
	qdev_queues_synchronize(qdev);
	qdev_workers_finish(qdev, program);
}

static bool
is_name_taken(struct qdev *qdev, const char *name)
{
	for (uint16_t id = 0; id < qdev->nb_models; id++) {
		const struct qdev_model *model = qdev_loaded_model(&qdev->models, id);

		if (model != NULL && strcmp(model->name, name) == 0)
			return true;
	}
	return false;
}

/* Xstats are named after their model and found by name alone, so no two models share one. */
static void
choose_name(struct qdev *qdev, struct qdev_model *model)
{
	size_t length = strlen(model->name);

	for (uint16_t copy = 2; is_name_taken(qdev, model->name); copy++)
		snprintf(model->name + length, sizeof(model->name) - length, "_%u", copy);
}

/* Uses up one of the failures that the user has ordered. */
static bool
is_failure_due(struct qdev *qdev, uint32_t *remaining)
{
	QDEV_WRITE_SCOPE(&qdev->query_lock);

	if (*remaining == 0)
		return false;
	(*remaining)--;
	return true;
}

/* Returns the lowest free id, or a negative errno. */
static int
find_free_id(struct qdev *qdev)
{
	QDEV_READ_SCOPE(&qdev->query_lock);

	if (qdev->nb_models == 0)
		return QDEV_FAIL(qdev, EINVAL, "cannot load a model: the device is %s",
				 qdev_state_name(qdev->state));
	for (uint16_t id = 0; id < qdev->nb_models; id++)
		if (qdev_loaded_model(&qdev->models, id) == NULL)
			return id;
	return QDEV_FAIL(qdev, ENOMEM, "cannot load a model: the device is configured for %u",
			 qdev->nb_models);
}

/* Makes a model of a program, or frees the program. Returns the model's id, or a negative errno. */
static int
add_model(struct qdev *qdev, struct qdev_program *program)
{
	QDEV_LOCK_SCOPE(&qdev->control_lock);
	struct qdev_model_config config = {qdev->args.layout, &qdev->scratch, qdev->nb_queues};
	uint32_t nb_ports = RTE_MAX(program->signature.nb_inputs, program->signature.nb_outputs);
	int id = find_free_id(qdev);
	struct qdev_model *model;

	if (nb_ports > qdev->profile->info.max_io)
		id = QDEV_FAIL(qdev, ENOTSUP,
			       "cannot load a model of %u inputs or outputs: max_io is %u",
			       nb_ports, qdev->profile->info.max_io);
	if (id < 0) {
		qdev_program_free(program);
		return id;
	}
	model = qdev_model_create(&config, program);
	if (model == NULL)
		return QDEV_FAIL(qdev, ENOMEM, "cannot load the model: out of memory");
	choose_name(qdev, model);
	QDEV_LOG(INFO, qdev, "model %d '%s' runs on engine %s, as %s", id, model->name,
		 program->engine->name, program->reason.text);

	QDEV_WRITE_SCOPE(&qdev->query_lock);
	qdev_release(&qdev->models.loaded[id], model);
	qdev->counters[QDEV_MODELS_LOADED]++;
	return id;
}

int
qdev_model_load(struct rte_ml_dev *dev, struct rte_ml_model_params *params, uint16_t *model_id)
{
	struct qdev *qdev = qdev_of(dev);
	struct qdev_program *program;
	struct qnn_error error;
	int ret;

	if (params->addr == NULL || params->size == 0)
		return QDEV_FAIL(qdev, EINVAL, "cannot load a model: its buffer is NULL or empty");
	/* Fail early if the table is full. The id is chosen later, under the control lock. */
	ret = find_free_id(qdev);
	if (ret < 0)
		return ret;
	if (is_failure_due(qdev, &qdev->sim.loads_to_fail))
		return QDEV_FAIL(qdev, EIO, "cannot load a model: injected fault");

	ret = qdev_load_program(qdev, params->addr, params->size, &program, &error);
	if (ret != 0)
		return QDEV_FAIL(qdev, -ret, "cannot load the model: %s", error.text);
	ret = add_model(qdev, program);
	if (ret < 0)
		return ret;
	*model_id = ret;
	return 0;
}

bool
qdev_has_memory(struct qdev *qdev, uint16_t model_id, size_t old_size, size_t new_size)
{
	uint64_t available = qdev->sim.memory_size - (qdev->sim.memory_used - old_size);

	if (new_size > available)
		QDEV_LOG(ERR, qdev,
			 "model %u needs %zu bytes of device memory and %" PRIu64 " are free",
			 model_id, new_size, available);
	return new_size <= available;
}

int
qdev_model_start(struct rte_ml_dev *dev, uint16_t model_id)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_LOCK_SCOPE(&qdev->control_lock);
	struct qdev_model *model = qdev_model_get(qdev, model_id);

	if (model == NULL)
		return -EINVAL;
	if (qdev_model_is_started(qdev, model_id))
		return qdev->profile->second_start_result;
	if (is_failure_due(qdev, &qdev->sim.starts_to_fail))
		return QDEV_FAIL(qdev, EIO, "cannot start model %u: injected fault", model_id);
	if (!qdev_has_memory(qdev, model_id, 0, model->program->file_size))
		return -ENOMEM;

	QDEV_WRITE_SCOPE(&qdev->query_lock);
	qdev->sim.memory_used += model->program->file_size;
	qdev_release(&qdev->models.started[model_id], model->program);
	qdev->counters[QDEV_MODELS_STARTED]++;
	return 0;
}

static void
stop(struct qdev *qdev, uint16_t model_id)
{
	struct qdev_program *program = qdev_started_program(&qdev->models, model_id);

	if (program == NULL)
		return;
	pthread_rwlock_wrlock(&qdev->query_lock);
	qdev_release(&qdev->models.started[model_id], NULL);
	qdev->sim.memory_used -= program->file_size;
	qdev->counters[QDEV_MODELS_STOPPED]++;
	pthread_rwlock_unlock(&qdev->query_lock);
	qdev_wait_for_program(qdev, program);
}

static void
unload(struct qdev *qdev, uint16_t model_id)
{
	struct qdev_model *model = qdev_loaded_model(&qdev->models, model_id);

	if (model == NULL)
		return;
	pthread_rwlock_wrlock(&qdev->query_lock);
	qdev_release(&qdev->models.loaded[model_id], NULL);
	qdev->counters[QDEV_MODELS_UNLOADED]++;
	pthread_rwlock_unlock(&qdev->query_lock);
	qdev_queues_synchronize(qdev);
	qdev_model_free(model);
}

int
qdev_model_stop(struct rte_ml_dev *dev, uint16_t model_id)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_LOCK_SCOPE(&qdev->control_lock);

	if (qdev_model_get(qdev, model_id) == NULL)
		return -EINVAL;
	stop(qdev, model_id);
	return 0;
}

int
qdev_model_unload(struct rte_ml_dev *dev, uint16_t model_id)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_LOCK_SCOPE(&qdev->control_lock);

	if (qdev_model_get(qdev, model_id) == NULL)
		return -EINVAL;
	if (qdev_model_is_started(qdev, model_id))
		return QDEV_FAIL(qdev, EBUSY, "stop model %u before unloading it", model_id);
	unload(qdev, model_id);
	return 0;
}

void
qdev_models_clear(struct qdev *qdev)
{
	for (uint16_t id = 0; id < qdev->nb_models; id++) {
		stop(qdev, id);
		unload(qdev, id);
	}
}

int
qdev_model_info_get(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_model_info *info)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_READ_SCOPE(&qdev->query_lock);
	const struct qdev_model *model = qdev_model_get(qdev, model_id);

	if (model == NULL)
		return -EINVAL;
	*info = (struct rte_ml_model_info){
		.model_id = model_id,
		.device_id = qdev->id,
		.io_layout = model->config.layout,
		.min_batches = 1,
		.max_batches = model->max_batches,
		.nb_inputs = model->inputs.layout.nb_tensors,
		.input_info = model->inputs.info,
		.nb_outputs = model->outputs.layout.nb_tensors,
		.output_info = model->outputs.info,
		.wb_size = model->wb_size,
	};
	rte_strscpy(info->name, model->name, sizeof(info->name));
	rte_strscpy(info->version, qnn_format_name(model->program->signature.format),
		    sizeof(info->version));
	return 0;
}

const char *
rte_pmd_qdev_model_metadata(int16_t dev_id, uint16_t model_id, const char *key)
{
	QDEV_FIND_SCOPE(qdev, dev_id);

	if (qdev == NULL || key == NULL)
		return NULL;

	QDEV_READ_SCOPE(&qdev->query_lock);
	const struct qdev_model *model = qdev_model_get(qdev, model_id);

	return model != NULL ? qdev_metadata_find(&model->program->metadata, key) : NULL;
}

const char *
rte_pmd_qdev_model_metadata_key(int16_t dev_id, uint16_t model_id, unsigned int index)
{
	QDEV_FIND_SCOPE(qdev, dev_id);

	if (qdev == NULL)
		return NULL;

	QDEV_READ_SCOPE(&qdev->query_lock);
	const struct qdev_model *model = qdev_model_get(qdev, model_id);

	if (model == NULL || index >= model->program->metadata.count)
		return NULL;
	return model->program->metadata.pairs[index].key;
}
