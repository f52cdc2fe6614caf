/* SPDX-License-Identifier: BSD-3-Clause */

/* The device's table of models: load, start, stop, unload and describe. */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <rte_string_fns.h>

#include "control/control.h"

/*
 * Changes an entry of the model table, and waits until nobody uses the old one. Ops that were
 * posted to workers before the change meet the table as it was, as they do without workers.
 */
static void
publish(struct qdev *qdev, RTE_ATOMIC(struct qdev_model *) * entry, struct qdev_model *model)
{
	qdev_workers_drain(qdev);
	qdev_release(entry, model);
	if (model == NULL)
		qdev_queues_synchronize(qdev);
}

static bool
is_name_taken(struct qdev *qdev, const char *name)
{
	for (uint16_t id = 0; id < qdev->nb_models; id++) {
		const struct qdev_model *model = qdev_model_find(qdev->models.loaded, id);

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
is_failure_due(uint32_t *remaining)
{
	if (*remaining == 0)
		return false;
	(*remaining)--;
	return true;
}

int
qdev_model_load(struct rte_ml_dev *dev, struct rte_ml_model_params *params, uint16_t *model_id)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_LOCK_SCOPE(&qdev->lock);
	struct qdev_model_config config = {
		.engine = qdev->args.engine,
		.qnn = {.isa = qdev->isa, .precise = qdev->args.precise},
		.layout = qdev->args.layout,
		.nb_lanes = qdev->args.workers != 0 ? qdev->args.workers + 1 : qdev->nb_queues,
		.nb_tallies = qdev->nb_queues,
	};
	struct qdev_model *model;
	struct qnn_error error;
	uint16_t id = 0;
	int ret;

	if (qdev->nb_models == 0)
		return QDEV_FAIL(qdev, EINVAL, "cannot load a model: the device is %s",
				 qdev_state_name(qdev->state));
	if (params->addr == NULL || params->size == 0)
		return QDEV_FAIL(qdev, EINVAL, "cannot load a model: its buffer is NULL or empty");
	while (id < qdev->nb_models && qdev_model_find(qdev->models.loaded, id) != NULL)
		id++;
	if (id == qdev->nb_models)
		return QDEV_FAIL(qdev, ENOMEM,
				 "cannot load a model: the device is configured for %u",
				 qdev->nb_models);
	if (is_failure_due(&qdev->sim.loads_to_fail))
		return QDEV_FAIL(qdev, EIO, "cannot load a model: injected fault");

	ret = qdev_model_create(&config, params->addr, params->size, &model, &error);
	if (ret != 0)
		return QDEV_FAIL(qdev, -ret, "cannot load the model: %s", error.text);
	model->wb_size = qdev_params_size(params->size);
	choose_name(qdev, model);
	publish(qdev, &qdev->models.loaded[id], model);
	qdev->counters[QDEV_MODELS_LOADED]++;
	*model_id = id;
	QDEV_LOG(INFO, qdev, "model %u '%s' runs on engine %s, as %s", id, model->name,
		 model->program.engine->name, model->program.reason.text);
	return 0;
}

int
qdev_model_start(struct rte_ml_dev *dev, uint16_t model_id)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_LOCK_SCOPE(&qdev->lock);
	struct qdev_model *model = qdev_model_get(qdev, model_id);
	uint64_t memory_free = qdev->sim.memory_size - qdev->sim.memory_used;

	if (model == NULL)
		return -EINVAL;
	if (qdev_model_is_started(qdev, model_id))
		return 0;
	if (is_failure_due(&qdev->sim.starts_to_fail))
		return QDEV_FAIL(qdev, EIO, "cannot start model %u: injected fault", model_id);
	if (model->program.file_size > memory_free)
		return QDEV_FAIL(qdev, ENOMEM,
				 "model %u needs %zu bytes of device memory and %" PRIu64
				 " are free",
				 model_id, model->program.file_size, memory_free);

	qdev->sim.memory_used += model->program.file_size;
	publish(qdev, &qdev->models.started[model_id], model);
	qdev->counters[QDEV_MODELS_STARTED]++;
	return 0;
}

static void
stop(struct qdev *qdev, uint16_t model_id)
{
	struct qdev_model *model = qdev_model_find(qdev->models.started, model_id);

	if (model == NULL)
		return;
	publish(qdev, &qdev->models.started[model_id], NULL);
	qdev->sim.memory_used -= model->program.file_size;
	qdev->counters[QDEV_MODELS_STOPPED]++;
}

static void
unload(struct qdev *qdev, uint16_t model_id)
{
	struct qdev_model *model = qdev_model_find(qdev->models.loaded, model_id);

	if (model == NULL)
		return;
	publish(qdev, &qdev->models.loaded[model_id], NULL);
	qdev_model_free(model);
	qdev->counters[QDEV_MODELS_UNLOADED]++;
}

int
qdev_model_stop(struct rte_ml_dev *dev, uint16_t model_id)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_LOCK_SCOPE(&qdev->lock);

	if (qdev_model_get(qdev, model_id) == NULL)
		return -EINVAL;
	stop(qdev, model_id);
	return 0;
}

int
qdev_model_unload(struct rte_ml_dev *dev, uint16_t model_id)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_LOCK_SCOPE(&qdev->lock);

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
	QDEV_LOCK_SCOPE(&qdev->lock);
	const struct qdev_model *model = qdev_model_get(qdev, model_id);

	if (model == NULL)
		return -EINVAL;
	*info = (struct rte_ml_model_info){
		.model_id = model_id,
		.device_id = qdev->id,
		.io_layout = model->config.layout,
		.min_batches = 1,
		.max_batches = UINT16_MAX,
		.nb_inputs = model->inputs.layout.nb_tensors,
		.input_info = model->inputs.info,
		.nb_outputs = model->outputs.layout.nb_tensors,
		.output_info = model->outputs.info,
		.wb_size = model->wb_size,
	};
	rte_strscpy(info->name, model->name, sizeof(info->name));
	rte_strscpy(info->version, qnn_format_name(model->format), sizeof(info->version));
	return 0;
}
