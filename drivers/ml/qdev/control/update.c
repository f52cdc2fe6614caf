/* SPDX-License-Identifier: BSD-3-Clause */

/* Weight updates. The buffer holds a header, a whole model file, and zeros up to wb_size. */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <rte_byteorder.h>

#include "control/control.h"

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

int
qdev_model_params_update(struct rte_ml_dev *dev, uint16_t model_id, void *buffer)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_LOCK_SCOPE(&qdev->lock);
	struct qdev_model *model = qdev_model_get(qdev, model_id);
	struct params_header header;
	struct qnn_error error;
	uint64_t size;
	int ret;

	if (model == NULL)
		return -EINVAL;
	if (qdev_model_is_started(qdev, model_id))
		return QDEV_FAIL(qdev, EBUSY, "stop model %u before updating it", model_id);

	memcpy(&header, buffer, sizeof(header));
	size = rte_le_to_cpu_64(header.file_size);
	if (memcmp(header.magic, PARAMS_MAGIC, sizeof(header.magic)) != 0)
		return QDEV_FAIL(
			qdev, EINVAL,
			"the update has no header; make it with rte_pmd_qdev_params_pack()");
	if (rte_le_to_cpu_32(header.version) != PARAMS_VERSION)
		return QDEV_FAIL(qdev, ENOTSUP, "the update has version %u, not %d",
				 rte_le_to_cpu_32(header.version), PARAMS_VERSION);
	if (size == 0 || size > model->wb_size - sizeof(header))
		return QDEV_FAIL(qdev, EINVAL,
				 "the update names a file of %" PRIu64
				 " bytes; wb_size is %" PRIu64,
				 size, model->wb_size);

	ret = qdev_model_update(model, (const char *)buffer + sizeof(header), size, &error);
	if (ret != 0)
		return QDEV_FAIL(qdev, -ret, "model %u keeps its weights: %s", model_id,
				 error.text);
	return 0;
}
