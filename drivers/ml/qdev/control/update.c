/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The two ways to give a model a retrained file: an update of a stopped model, and a replacement
 * under traffic. Both load the file outside the locks, and then look at the model again.
 *
 * An update's buffer holds a header, a whole model file, and zeros up to wb_size.
 */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <rte_byteorder.h>

#include "control/control.h"
#include "models/compatible.h"

#define PARAMS_MAGIC "QDWB"
#define PARAMS_VERSION 1

/* Retrained trees change size: leave room for twice the file, and more for a tiny one. */
#define GROWTH_FACTOR 2
#define GROWTH_BYTES (64 * 1024)

struct params_header {
	char magic[4];
	rte_le32_t version;
	rte_le64_t file_size;
};

uint64_t
qdev_params_size(size_t file_size)
{
	return sizeof(struct params_header) + (uint64_t)file_size * GROWTH_FACTOR + GROWTH_BYTES;
}

int
rte_pmd_qdev_params_pack(void *buffer, uint64_t wb_size, const void *file, size_t file_size)
{
	struct params_header header = {
		.magic = PARAMS_MAGIC,
		.version = rte_cpu_to_le_32(PARAMS_VERSION),
		.file_size = rte_cpu_to_le_64(file_size),
	};
	char *body;

	if (buffer == NULL || file == NULL || file_size == 0)
		return -EINVAL;
	if (wb_size < sizeof(header) || file_size > wb_size - sizeof(header))
		return -ENOSPC;

	body = (char *)buffer + sizeof(header);
	memmove(body, file, file_size);
	memset(body + file_size, 0, wb_size - sizeof(header) - file_size);
	memcpy(buffer, &header, sizeof(header));
	return 0;
}

/* Puts an attached program in the place of the model's own, and frees that once no op uses it. */
static void
switch_program(struct qdev *qdev, uint16_t model_id, struct qdev_program *new, bool adopts_scales)
{
	bool is_started = qdev_model_is_started(qdev, model_id);
	struct qdev_model *model = new->model;
	struct qdev_program *old = model->program;

	pthread_rwlock_wrlock(&qdev->view_lock);
	qdev_metadata_inherit(&new->metadata, &old->metadata);
	model->program = new;
	if (adopts_scales)
		qdev_model_adopt_scales(model);
	if (is_started) {
		qdev->sim.memory_used += new->file_size - old->file_size;
		qdev_release(&qdev->models.started[model_id], new);
	}
	pthread_rwlock_unlock(&qdev->view_lock);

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
read_header(struct qdev *qdev, uint16_t model_id, const void *buffer, uint64_t *size)
{
	QDEV_READ_SCOPE(&qdev->view_lock);
	struct params_header header;
	int ret;
	const struct qdev_model *model = get_stopped_model(qdev, model_id, &ret);

	if (model == NULL)
		return ret;
	memcpy(&header, buffer, sizeof(header));
	*size = rte_le_to_cpu_64(header.file_size);
	if (memcmp(header.magic, PARAMS_MAGIC, sizeof(header.magic)) != 0)
		return QDEV_FAIL(
			qdev, EINVAL,
			"the update has no header; make it with rte_pmd_qdev_params_pack()");
	if (rte_le_to_cpu_32(header.version) != PARAMS_VERSION)
		return QDEV_FAIL(qdev, ENOTSUP, "the update has version %u, not %d",
				 rte_le_to_cpu_32(header.version), PARAMS_VERSION);
	if (*size == 0 || *size > model->wb_size - sizeof(header))
		return QDEV_FAIL(qdev, EINVAL,
				 "the update names a file of %" PRIu64
				 " bytes; wb_size is %" PRIu64,
				 *size, model->wb_size);
	return 0;
}

static int
keep_weights(struct qdev *qdev, uint16_t model_id, int ret, const char *reason)
{
	return QDEV_FAIL(qdev, -ret, "model %u keeps its weights: %s", model_id, reason);
}

/* The next two own the program only if they succeed. */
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

int
qdev_model_params_update(struct rte_ml_dev *dev, uint16_t model_id, void *buffer)
{
	const char *file = (const char *)buffer + sizeof(struct params_header);
	uint64_t size = 0;
	int ret = read_header(qdev_of(dev), model_id, buffer, &size);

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
