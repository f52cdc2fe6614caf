/* SPDX-License-Identifier: BSD-3-Clause */

/* Writes and reads the update buffer. Users store these, so version 1 must always open. */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <rte_byteorder.h>

#include "engines/engine.h"
#include "models/params.h"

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
qdev_params_unpack(const void *buffer, uint64_t wb_size, const void **file, size_t *file_size,
		   struct qnn_error *error)
{
	struct params_header header;

	memcpy(&header, buffer, sizeof(header));
	*file = (const char *)buffer + sizeof(header);
	*file_size = rte_le_to_cpu_64(header.file_size);
	if (memcmp(header.magic, PARAMS_MAGIC, sizeof(header.magic)) != 0)
		return QDEV_REFUSE(
			error, EINVAL,
			"the update has no header; make it with rte_pmd_qdev_params_pack()");
	if (rte_le_to_cpu_32(header.version) != PARAMS_VERSION)
		return QDEV_REFUSE(error, ENOTSUP, "the update has version %u, not %d",
				   rte_le_to_cpu_32(header.version), PARAMS_VERSION);
	if (*file_size == 0 || *file_size > wb_size - sizeof(header))
		return QDEV_REFUSE(error, EINVAL,
				   "the update names a file of %zu bytes; wb_size is %" PRIu64,
				   *file_size, wb_size);
	return 0;
}
