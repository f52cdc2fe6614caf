/* SPDX-License-Identifier: BSD-3-Clause */

/* Sets up the device and its model, and runs bursts of ops on it. */

#include <stdio.h>
#include <sys/stat.h>

#include <rte_malloc.h>

#include "device.h"
#include "require.h"

#define QP 0

/* It reads, as a mapping would crash the program if somebody rewrote the file meanwhile. */
bool
read_model_file(const char *path, struct rte_ml_model_params *file)
{
	FILE *stream = fopen(path, "rb");
	struct stat status;

	if (stream == NULL)
		return false;
	file->addr = fstat(fileno(stream), &status) == 0 ? malloc(status.st_size + 1) : NULL;
	if (file->addr != NULL)
		file->size = fread(file->addr, 1, status.st_size, stream);
	fclose(stream);
	return file->addr != NULL;
}

void
device_open(const char *model_path, struct rte_ml_model_info *model)
{
	struct rte_ml_dev_config config = {SOCKET_ID_ANY, .nb_models = 1, .nb_queue_pairs = 1};
	struct rte_ml_dev_qp_conf queue = {.nb_desc = MAX_BURST};
	struct rte_ml_model_params file;
	uint16_t id;

	REQUIRE(rte_ml_dev_count() > 0, "No ML device: add --vdev=ml_qdev\n");
	CHECK(rte_ml_dev_configure(DEV, &config));
	CHECK(rte_ml_dev_queue_pair_setup(DEV, QP, &queue, SOCKET_ID_ANY));
	CHECK(rte_ml_dev_start(DEV));
	REQUIRE(read_model_file(model_path, &file), "Cannot open %s: %m\n", model_path);
	REQUIRE(rte_ml_model_load(DEV, &file, &id) == 0, "Cannot load %s as a model\n", model_path);
	free(file.addr);
	CHECK(rte_ml_model_start(DEV, id));
	CHECK(rte_ml_model_info_get(DEV, id, model));
}

void
device_close(const struct rte_ml_model_info *model)
{
	CHECK(rte_ml_model_stop(DEV, model->model_id));
	CHECK(rte_ml_model_unload(DEV, model->model_id));
	CHECK(rte_ml_dev_stop(DEV));
	CHECK(rte_ml_dev_close(DEV));
}

void
device_allocate(struct rte_ml_buff_seg *segment, uint32_t length)
{
	struct rte_ml_dev_info device;
	void *data;

	CHECK(rte_ml_dev_info_get(DEV, &device));
	data = rte_zmalloc(NULL, length, device.align_size);
	REQUIRE(data != NULL, "No memory for ops: raise EAL's -m\n");
	*segment = (struct rte_ml_buff_seg){rte_malloc_virt2iova(data), data, .length = length};
}

void
device_run(struct rte_ml_op **ops, uint16_t count)
{
	struct rte_ml_op *completed[MAX_BURST];
	uint16_t sent = 0, received = 0;

	while (received < count) {
		if (sent < count)
			sent += rte_ml_enqueue_burst(DEV, QP, ops + sent, count - sent);
		received += rte_ml_dequeue_burst(DEV, QP, completed, count - received);
	}
}
