/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The xstats calls. Ids come in blocks: the device's first, then one for each model.
 * A model's block has its figures, and then the times of as many steps as it has room for.
 */

#include <errno.h>
#include <string.h>

#include "stats/stats.h"

#define DEVICE_BLOCK (-1)

struct block {
	struct qdev_model *model; /* NULL for the device. */
	uint16_t first_id;
	unsigned int count;
	struct qdev_stats stats;
};

/* The ids have 16 bits, and the last one means none. */
static unsigned int
block_size(const struct qdev *qdev)
{
	return UINT16_MAX / (qdev->nb_models + 1);
}

/* Fails for a model id that is not loaded. */
static bool
block_read(struct qdev *qdev, int32_t model_id, struct block *block)
{
	block->model = qdev_loaded_model(&qdev->models, model_id);
	if (block->model == NULL && model_id != DEVICE_BLOCK)
		return false;
	block->first_id = (model_id + 1) * block_size(qdev);
	qdev_stats_read(qdev, block->model, &block->stats);
	block->count = block->stats.count;
	if (block->model != NULL)
		block->count = RTE_MIN(block->count + block->model->program->nb_timed_steps,
				       block_size(qdev));
	return true;
}

static int
block_select(struct qdev *qdev, enum rte_ml_dev_xstats_mode mode, int32_t model_id,
	     struct block *block)
{
	if (mode == RTE_ML_DEV_XSTATS_DEVICE)
		model_id = DEVICE_BLOCK;
	else if (mode != RTE_ML_DEV_XSTATS_MODEL)
		return QDEV_FAIL(qdev, EINVAL, "there is no xstats mode %d", (int)mode);
	else if (qdev_model_get(qdev, model_id) == NULL)
		return -EINVAL;
	return block_read(qdev, model_id, block) ? 0 : -EINVAL;
}

static int
block_check_ids(struct qdev *qdev, const struct block *block, const uint16_t ids[], uint16_t nb_ids)
{
	for (uint16_t i = 0; i < nb_ids; i++)
		if ((unsigned int)(ids[i] - block->first_id) >= block->count)
			return QDEV_FAIL(qdev, EINVAL, "xstat %u is not of this mode and model",
					 ids[i]);
	return 0;
}

static void
block_name(const struct block *block, unsigned int index, struct rte_ml_dev_xstats_map *entry)
{
	entry->id = block->first_id + index;
	if (block->model == NULL)
		snprintf(entry->name, sizeof(entry->name), "%s", block->stats.names[index]);
	else if (index < block->stats.count)
		snprintf(entry->name, sizeof(entry->name), "%s-%s", block->model->name,
			 block->stats.names[index]);
	else
		snprintf(entry->name, sizeof(entry->name), "%s-Step%u-ns", block->model->name,
			 index - block->stats.count);
}

static uint64_t
block_value(const struct qdev *qdev, const struct block *block, unsigned int index)
{
	if (index < block->stats.count)
		return block->stats.values[index];
	return qdev_step_ns(qdev, block->model->program, index - block->stats.count);
}

static void
block_clear(struct qdev *qdev, const struct block *block, const uint16_t ids[], uint16_t nb_ids)
{
	unsigned int count = ids != NULL ? nb_ids : block->count;
	bool names_step = false;

	for (unsigned int i = 0; i < count; i++) {
		unsigned int index = ids != NULL ? (unsigned int)(ids[i] - block->first_id) : i;

		if (index < block->stats.count)
			qdev_stats_clear(qdev, block->model, index);
		else
			names_step = true;
	}
	if (names_step)
		qdev_steps_clear(block->model->program);
}

int
qdev_xstats_names_get(struct rte_ml_dev *dev, enum rte_ml_dev_xstats_mode mode, int32_t model_id,
		      struct rte_ml_dev_xstats_map *map, uint32_t size)
{
	struct qdev *qdev = qdev_of(dev);
	struct block block;
	QDEV_READ_SCOPE(&qdev->query_lock);

	if (block_select(qdev, mode, model_id, &block) != 0)
		return -EINVAL;
	if (map != NULL && size >= block.count)
		for (unsigned int i = 0; i < block.count; i++)
			block_name(&block, i, &map[i]);
	return block.count;
}

int
qdev_xstats_by_name_get(struct rte_ml_dev *dev, const char *name, uint16_t *stat_id,
			uint64_t *value)
{
	struct qdev *qdev = qdev_of(dev);
	struct rte_ml_dev_xstats_map entry;
	struct block block;
	QDEV_READ_SCOPE(&qdev->query_lock);

	if (stat_id != NULL)
		*stat_id = UINT16_MAX;
	for (int32_t model_id = DEVICE_BLOCK; model_id < qdev->nb_models; model_id++) {
		if (!block_read(qdev, model_id, &block))
			continue;
		for (unsigned int i = 0; i < block.count; i++) {
			block_name(&block, i, &entry);
			if (strcmp(entry.name, name) != 0)
				continue;
			if (stat_id != NULL)
				*stat_id = entry.id;
			*value = block_value(qdev, &block, i);
			return 0;
		}
	}
	return -EINVAL;
}

int
qdev_xstats_get(struct rte_ml_dev *dev, enum rte_ml_dev_xstats_mode mode, int32_t model_id,
		const uint16_t ids[], uint64_t values[], uint16_t nb_ids)
{
	struct qdev *qdev = qdev_of(dev);
	struct block block;
	QDEV_READ_SCOPE(&qdev->query_lock);

	if (block_select(qdev, mode, model_id, &block) != 0 ||
	    block_check_ids(qdev, &block, ids, nb_ids) != 0)
		return -EINVAL;
	for (uint16_t i = 0; i < nb_ids; i++)
		values[i] = block_value(qdev, &block, ids[i] - block.first_id);
	return nb_ids;
}

/* Resets xstats without a given model: each id tells which model's block it lies in. */
static int
reset_any_model(struct qdev *qdev, const uint16_t ids[], uint16_t nb_ids)
{
	struct block block;

	for (uint16_t i = 0; ids != NULL && i < nb_ids; i++)
		if (block_select(qdev, RTE_ML_DEV_XSTATS_MODEL, ids[i] / (int)block_size(qdev) - 1,
				 &block) != 0 ||
		    block_check_ids(qdev, &block, &ids[i], 1) != 0)
			return -EINVAL;

	for (int i = 0; i < (ids != NULL ? nb_ids : qdev->nb_models); i++)
		if (block_read(qdev, ids != NULL ? ids[i] / (int)block_size(qdev) - 1 : i, &block))
			block_clear(qdev, &block, ids != NULL ? &ids[i] : NULL, 1);
	return 0;
}

int
qdev_xstats_reset(struct rte_ml_dev *dev, enum rte_ml_dev_xstats_mode mode, int32_t model_id,
		  const uint16_t ids[], uint16_t nb_ids)
{
	struct qdev *qdev = qdev_of(dev);
	struct block block;
	QDEV_WRITE_SCOPE(&qdev->query_lock);

	if (mode == RTE_ML_DEV_XSTATS_MODEL && model_id == -1)
		return reset_any_model(qdev, ids, nb_ids);
	if (block_select(qdev, mode, model_id, &block) != 0 ||
	    (ids != NULL && block_check_ids(qdev, &block, ids, nb_ids) != 0))
		return -EINVAL;
	block_clear(qdev, &block, ids, nb_ids);
	return 0;
}
