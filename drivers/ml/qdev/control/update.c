/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The two ways to give a model a retrained file: an update of a stopped model, and a replacement
 * under traffic. Both load the file outside the locks, and then look at the model again.
 */

#include <errno.h>

#include "control/control.h"
#include "models/compatible.h"
#include "models/params.h"

/* Puts an attached program in the place of the model's own, and frees that once no op uses it. */
static void
switch_program(struct qdev *qdev, uint16_t model_id, struct qdev_program *new, bool adopts_scales)
{
	bool is_started = qdev_model_is_started(qdev, model_id);
	struct qdev_model *model = new->model;
	struct qdev_program *old = model->program;

	pthread_rwlock_wrlock(&qdev->query_lock);
	qdev_metadata_inherit(&new->metadata, &old->metadata);
	model->program = new;
	if (adopts_scales)
		qdev_model_adopt_scales(model);
	if (is_started) {
		qdev->sim.memory_used += new->file_size - old->file_size;
		qdev_release(&qdev->models.started[model_id], new);
	}
	pthread_rwlock_unlock(&qdev->query_lock);

	/* A quiet change of engine would be a puzzling change of speed. */
	if (new->engine != old->engine)
		QDEV_LOG(NOTICE, qdev, "model %u now runs on engine %s, as %s", model_id,
			 new->engine->name, new->reason.text);
	if (is_started)
		qdev_wait_for_program(qdev, old);
	qdev_model_drop(model, old);
}

/* Returns the model if it is loaded and stopped; otherwise it logs why not and sets ret. */
static struct qdev_model *
get_stopped_model(struct qdev *qdev, uint16_t model_id, int *ret)
{
	struct qdev_model *model = qdev_model_get(qdev, model_id);

	*ret = model != NULL ? 0 : -EINVAL;
	if (qdev_model_is_started(qdev, model_id))
		*ret = QDEV_FAIL(qdev, EBUSY, "stop model %u before updating it", model_id);
	return *ret == 0 ? model : NULL;
}

static int
keep_weights(struct qdev *qdev, uint16_t model_id, int ret, const char *reason)
{
	return QDEV_FAIL(qdev, -ret, "model %u keeps its weights: %s", model_id, reason);
}

/* update() and replace() take over the program only if they succeed. */
static int
update(struct qdev *qdev, uint16_t model_id, struct qdev_program *program)
{
	QDEV_LOCK_SCOPE(&qdev->control_lock);
	struct qnn_error error;
	int ret;
	struct qdev_model *model = get_stopped_model(qdev, model_id, &ret);

	if (model == NULL)
		return ret;
	if (qdev_check_same_shapes(model->program, program, &error) != 0)
		return keep_weights(qdev, model_id, -EINVAL, error.text);
	if (!qdev_model_attach(model, program))
		return keep_weights(qdev, model_id, -ENOMEM, "out of memory");
	switch_program(qdev, model_id, program, true);
	return 0;
}

static int
replace(struct qdev *qdev, uint16_t model_id, struct qdev_program *program)
{
	QDEV_LOCK_SCOPE(&qdev->control_lock);
	struct qdev_model *model = qdev_model_get(qdev, model_id);
	struct qnn_error error;

	if (model == NULL)
		return -EINVAL;
	if (qdev_check_same_meaning(model->program, program, &error) != 0)
		return QDEV_FAIL(
			qdev, EINVAL,
			"model %u keeps its weights: %s; load the new file under another id",
			model_id, error.text);
	if (qdev_model_is_started(qdev, model_id) &&
	    !qdev_has_memory(qdev, model_id, model->program->file_size, program->file_size))
		return -ENOMEM;
	if (!qdev_model_attach(model, program))
		return keep_weights(qdev, model_id, -ENOMEM, "out of memory");
	switch_program(qdev, model_id, program, false);
	return 0;
}

static int
load_and(int (*install)(struct qdev *, uint16_t, struct qdev_program *), struct qdev *qdev,
	 uint16_t model_id, const void *file, size_t size)
{
	struct qdev_program *program;
	struct qnn_error error;
	int ret = qdev_load_program(qdev, file, size, &program, &error);

	if (ret != 0)
		return keep_weights(qdev, model_id, ret, error.text);
	ret = install(qdev, model_id, program);
	if (ret != 0)
		qdev_program_free(program);
	return ret;
}

static int
unpack(struct qdev *qdev, uint16_t model_id, const void *buffer, const void **file, size_t *size)
{
	QDEV_READ_SCOPE(&qdev->query_lock);
	struct qnn_error error;
	int ret;
	const struct qdev_model *model = get_stopped_model(qdev, model_id, &ret);

	if (model == NULL)
		return ret;
	ret = qdev_params_unpack(buffer, model->wb_size, file, size, &error);
	return ret != 0 ? keep_weights(qdev, model_id, ret, error.text) : 0;
}

int
qdev_model_params_update(struct rte_ml_dev *dev, uint16_t model_id, void *buffer)
{
	const void *file = NULL;
	size_t size = 0;
	int ret = unpack(qdev_of(dev), model_id, buffer, &file, &size);

	return ret != 0 ? ret : load_and(update, qdev_of(dev), model_id, file, size);
}

int
rte_pmd_qdev_model_replace(int16_t dev_id, uint16_t model_id, const void *file, size_t size)
{
	QDEV_FIND_SCOPE(qdev, dev_id);

	if (qdev == NULL)
		return -ENODEV;
	if (qdev_model_get(qdev, model_id) == NULL)
		return -EINVAL;
	if (file == NULL || size == 0)
		return keep_weights(qdev, model_id, -EINVAL, "the new file is NULL or empty");
	return load_and(replace, qdev, model_id, file, size);
}
