/* SPDX-License-Identifier: BSD-3-Clause */

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rte_malloc.h>

#include "detector.h"
#include "require.h"

#define DEV 0
#define QP 0

/* The private area of an op. */
struct op_buffers {
	struct rte_ml_buff_seg input, output;
	struct rte_ml_buff_seg *input_list[1], *output_list[1];
};

static uint16_t
load_model(const char *path)
{
	struct rte_ml_model_params params;
	int fd = open(path, O_RDONLY);
	struct stat status;
	uint16_t id;

	REQUIRE(fd >= 0 && fstat(fd, &status) == 0, "Cannot open %s: %m\n", path);
	params.size = status.st_size;
	params.addr = mmap(NULL, params.size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	REQUIRE(params.addr != MAP_FAILED && rte_ml_model_load(DEV, &params, &id) == 0,
		"Cannot load %s as a model\n", path);
	munmap(params.addr, params.size);
	close(fd);
	return id;
}

static void
allocate_segment(struct rte_ml_buff_seg *segment, uint32_t length, uint16_t alignment)
{
	void *data = rte_zmalloc(NULL, length, alignment);

	REQUIRE(data != NULL, "No memory for ops: raise EAL's -m\n");
	*segment = (struct rte_ml_buff_seg){rte_malloc_virt2iova(data), data, .length = length};
}

static void
create_ops(struct detector *detector, const struct rte_ml_model_info *model)
{
	struct rte_ml_dev_info device;

	CHECK(rte_ml_dev_info_get(DEV, &device));
	detector->pool = rte_ml_op_pool_create("ml_ops", DETECTOR_BURST, 0,
					       sizeof(struct op_buffers), SOCKET_ID_ANY);
	REQUIRE(detector->pool != NULL, "No memory for ops: raise EAL's -m\n");
	CHECK(rte_mempool_get_bulk(detector->pool, (void **)detector->ops, DETECTOR_BURST));
	for (unsigned int i = 0; i < DETECTOR_BURST; i++) {
		struct rte_ml_op *op = detector->ops[i];
		struct op_buffers *buffers = (struct op_buffers *)(op + 1);

		allocate_segment(&buffers->input, model->input_info->size, device.align_size);
		allocate_segment(&buffers->output, model->output_info->size, device.align_size);
		buffers->input_list[0] = &buffers->input;
		buffers->output_list[0] = &buffers->output;
		op->model_id = model->model_id;
		op->nb_batches = 1;
		op->input = buffers->input_list;
		op->output = buffers->output_list;
	}
}

void
detector_open(struct detector *detector, const char *model_path)
{
	struct rte_ml_dev_config config = {SOCKET_ID_ANY, .nb_models = 1, .nb_queue_pairs = 1};
	struct rte_ml_dev_qp_conf queue = {.nb_desc = DETECTOR_BURST};
	struct rte_ml_model_info model;

	REQUIRE(rte_ml_dev_count() > 0, "No ML device: add --vdev=ml_qdev\n");
	CHECK(rte_ml_dev_configure(DEV, &config));
	CHECK(rte_ml_dev_queue_pair_setup(DEV, QP, &queue, SOCKET_ID_ANY));
	CHECK(rte_ml_dev_start(DEV));
	detector->model_id = load_model(model_path);
	CHECK(rte_ml_model_start(DEV, detector->model_id));
	CHECK(rte_ml_model_info_get(DEV, detector->model_id, &model));
	REQUIRE(model.nb_inputs == 1 && model.input_info->nb_elements == NB_FEATURES &&
			model.nb_outputs == 1 && model.output_info->nb_elements == 1,
		"%s must turn %d features into one score: make it with train.py\n", model_path,
		NB_FEATURES);
	create_ops(detector, &model);
}

void
detector_close(struct detector *detector)
{
	CHECK(rte_ml_model_stop(DEV, detector->model_id));
	CHECK(rte_ml_model_unload(DEV, detector->model_id));
	CHECK(rte_ml_dev_stop(DEV));
	CHECK(rte_ml_dev_close(DEV));
	for (unsigned int i = 0; i < DETECTOR_BURST; i++) {
		rte_free(detector->ops[i]->input[0]->addr);
		rte_free(detector->ops[i]->output[0]->addr);
	}
	rte_ml_op_pool_free(detector->pool);
}

static void
run_burst(struct rte_ml_op **ops, uint16_t count)
{
	struct rte_ml_op *completed[DETECTOR_BURST];
	uint16_t sent = 0, received = 0;

	while (received < count) {
		if (sent < count)
			sent += rte_ml_enqueue_burst(DEV, QP, ops + sent, count - sent);
		received += rte_ml_dequeue_burst(DEV, QP, completed, count - received);
	}
}

void
detector_score(struct detector *detector, float features[][NB_FEATURES], float *scores,
	       uint16_t count)
{
	struct rte_ml_buff_seg floats = {.iova_addr = RTE_BAD_IOVA}, *float_list[] = {&floats};
	struct rte_ml_op **ops = detector->ops;
	struct rte_ml_op_error error;

	floats.length = sizeof(*features);
	for (uint16_t i = 0; i < count; i++) {
		floats.addr = features[i];
		CHECK(rte_ml_io_quantize(DEV, detector->model_id, float_list, ops[i]->input));
	}
	run_burst(ops, count);
	floats.length = sizeof(*scores);
	for (uint16_t i = 0; i < count; i++) {
		if (ops[i]->status != RTE_ML_OP_STATUS_SUCCESS) {
			CHECK(rte_ml_op_error_get(DEV, ops[i], &error));
			rte_exit(EXIT_FAILURE, "Inference failed: %s\n", error.message);
		}
		floats.addr = &scores[i];
		CHECK(rte_ml_io_dequantize(DEV, detector->model_id, ops[i]->output, float_list));
	}
}
