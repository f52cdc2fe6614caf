/* SPDX-License-Identifier: BSD-3-Clause */

/* The xstats calls. Ids come in blocks: the device's first, then one for each model. */

#include <errno.h>
#include <string.h>

#include "stats/stats.h"

#define DEVICE_BLOCK (-1)

struct block {
	struct qdev_model *model; /* NULL for the device. */
	uint16_t first_id;
	struct qdev_stats stats;
};

/* Fails for a model id that is not loaded. */
static bool
block_read(struct qdev *qdev, int32_t model_id, struct block *block)
{
	block->model = qdev_model_find(qdev->models.loaded, model_id);
	if (block->model == NULL && model_id != DEVICE_BLOCK)
		return false;
	block->first_id = (model_id + 1) * QDEV_MAX_STATS;
	qdev_stats_read(qdev, block->model, &block->stats);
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
		if ((unsigned int)(ids[i] - block->first_id) >= block->stats.count)
			return QDEV_FAIL(qdev, EINVAL, "xstat %u is not of this mode and model",
					 ids[i]);
	return 0;
}

static void
block_name(const struct block *block, unsigned int index, struct rte_ml_dev_xstats_map *entry)
{
	entry->id = block->first_id + index;
	snprintf(entry->name, sizeof(entry->name), "%s%s%s",
		 block->model != NULL ? block->model->name : "", block->model != NULL ? "-" : "",
		 block->stats.names[index]);
}

static void
block_clear(struct qdev *qdev, const struct block *block, const uint16_t ids[], uint16_t nb_ids)
{
	unsigned int count = ids != NULL ? nb_ids : block->stats.count;

	for (unsigned int i = 0; i < count; i++)
		qdev_stats_clear(qdev, block->model, ids != NULL ? ids[i] % QDEV_MAX_STATS : i);
}

int
qdev_xstats_names_get(struct rte_ml_dev *dev, enum rte_ml_dev_xstats_mode mode, int32_t model_id,
		      struct rte_ml_dev_xstats_map *map, uint32_t size)
{
	struct qdev *qdev = qdev_of(dev);
	struct block block;
	QDEV_LOCK_SCOPE(&qdev->lock);

	if (block_select(qdev, mode, model_id, &block) != 0)
		return -EINVAL;
	if (map != NULL && size >= block.stats.count)
		for (unsigned int i = 0; i < block.stats.count; i++)
			block_name(&block, i, &map[i]);
	return block.stats.count;
}

int
qdev_xstats_by_name_get(struct rte_ml_dev *dev, const char *name, uint16_t *stat_id,
			uint64_t *value)
{
	struct qdev *qdev = qdev_of(dev);
	struct rte_ml_dev_xstats_map entry;
	struct block block;
	QDEV_LOCK_SCOPE(&qdev->lock);

	if (stat_id != NULL)
		*stat_id = UINT16_MAX;
	for (int32_t model_id = DEVICE_BLOCK; model_id < qdev->nb_models; model_id++) {
		if (!block_read(qdev, model_id, &block))
			continue;
		for (unsigned int i = 0; i < block.stats.count; i++) {
			block_name(&block, i, &entry);
			if (strcmp(entry.name, name) != 0)
				continue;
			if (stat_id != NULL)
				*stat_id = entry.id;
			*value = block.stats.values[i];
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
	QDEV_LOCK_SCOPE(&qdev->lock);

	if (block_select(qdev, mode, model_id, &block) != 0 ||
	    block_check_ids(qdev, &block, ids, nb_ids) != 0)
		return -EINVAL;
	for (uint16_t i = 0; i < nb_ids; i++)
		values[i] = block.stats.values[ids[i] - block.first_id];
	return nb_ids;
}

/* Each id names its own model here. */
static int
reset_any_model(struct qdev *qdev, const uint16_t ids[], uint16_t nb_ids)
{
	struct block block;

	for (uint16_t i = 0; ids != NULL && i < nb_ids; i++)
		if (block_select(qdev, RTE_ML_DEV_XSTATS_MODEL, ids[i] / QDEV_MAX_STATS - 1,
				 &block) != 0 ||
		    block_check_ids(qdev, &block, &ids[i], 1) != 0)
			return -EINVAL;

	for (int i = 0; i < (ids != NULL ? nb_ids : qdev->nb_models); i++)
		if (block_read(qdev, ids != NULL ? ids[i] / QDEV_MAX_STATS - 1 : i, &block))
			block_clear(qdev, &block, ids != NULL ? &ids[i] : NULL, 1);
	return 0;
}

int
qdev_xstats_reset(struct rte_ml_dev *dev, enum rte_ml_dev_xstats_mode mode, int32_t model_id,
		  const uint16_t ids[], uint16_t nb_ids)
{
	struct qdev *qdev = qdev_of(dev);
	struct block block;
	QDEV_LOCK_SCOPE(&qdev->lock);

	if (mode == RTE_ML_DEV_XSTATS_MODEL && model_id == -1)
		return reset_any_model(qdev, ids, nb_ids);
	if (block_select(qdev, mode, model_id, &block) != 0 ||
	    (ids != NULL && block_check_ids(qdev, &block, ids, nb_ids) != 0))
		return -EINVAL;
	block_clear(qdev, &block, ids, nb_ids);
	return 0;
}
