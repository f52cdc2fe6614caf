/* SPDX-License-Identifier: BSD-3-Clause */

/* Quantizes rows into ops, runs them, and reads each one's score. */

#include <math.h>

#include <rte_malloc.h>

#include "detector.h"
#include "require.h"

/* The private area of an op. */
struct op_buffers {
	struct rte_ml_buff_seg input, output;
	struct rte_ml_buff_seg *input_list[1], *output_list[1];
};

/* Adds up the tensors of one side. Returns their bytes. */
static uint32_t
measure(const struct rte_ml_io_info *tensors, uint32_t count, uint32_t *nb_values)
{
	uint32_t size = 0;

	*nb_values = 0;
	for (uint32_t i = 0; i < count; i++) {
		*nb_values += tensors[i].nb_elements;
		size += tensors[i].size;
	}
	return size;
}

static void
create_ops(struct detector *detector, uint32_t input_size, uint32_t output_size)
{
	detector->pool = rte_ml_op_pool_create("ml_ops", MAX_BURST, 0, sizeof(struct op_buffers),
					       SOCKET_ID_ANY);
	REQUIRE(detector->pool != NULL, "No memory for ops: raise EAL's -m\n");
	CHECK(rte_mempool_get_bulk(detector->pool, (void **)detector->ops, MAX_BURST));
	for (unsigned int i = 0; i < MAX_BURST; i++) {
		struct rte_ml_op *op = detector->ops[i];
		struct op_buffers *buffers = (struct op_buffers *)(op + 1);

		device_allocate(&buffers->input, input_size);
		device_allocate(&buffers->output, output_size);
		buffers->input_list[0] = &buffers->input;
		buffers->output_list[0] = &buffers->output;
		op->model_id = detector->model.model_id;
		op->nb_batches = 1;
		op->input = buffers->input_list;
		op->output = buffers->output_list;
	}
}

void
detector_open(struct detector *detector, const char *model_path)
{
	struct rte_ml_model_info *model = &detector->model;

	device_open(model_path, model);
	REQUIRE(model->io_layout == RTE_ML_IO_LAYOUT_PACKED ||
			(model->nb_inputs == 1 && model->nb_outputs == 1),
		"A model with several inputs or outputs needs the packed layout\n");
	create_ops(detector, measure(model->input_info, model->nb_inputs, &detector->nb_inputs),
		   measure(model->output_info, model->nb_outputs, &detector->nb_outputs));
	detector->outputs = rte_malloc(NULL, detector->nb_outputs * sizeof(float), 0);
	REQUIRE(detector->outputs != NULL, "No memory for outputs: raise EAL's -m\n");
}

void
detector_close(struct detector *detector)
{
	device_close(&detector->model);
	for (unsigned int i = 0; i < MAX_BURST; i++) {
		rte_free(detector->ops[i]->input[0]->addr);
		rte_free(detector->ops[i]->output[0]->addr);
	}
	rte_free(detector->outputs);
	rte_ml_op_pool_free(detector->pool);
}

uint16_t
detector_score(struct detector *detector, float *rows, float *scores, uint16_t count)
{
	struct rte_ml_buff_seg floats = {.iova_addr = RTE_BAD_IOVA}, *float_list[] = {&floats};
	uint16_t model_id = detector->model.model_id, nb_failed = 0;
	struct rte_ml_op **ops = detector->ops;

	floats.length = detector->nb_inputs * sizeof(float);
	for (uint16_t i = 0; i < count; i++) {
		floats.addr = rows + (size_t)i * detector->nb_inputs;
		CHECK(rte_ml_io_quantize(DEV, model_id, float_list, ops[i]->input));
	}
	device_run(ops, count);
	floats.addr = detector->outputs;
	floats.length = detector->nb_outputs * sizeof(float);
	for (uint16_t i = 0; i < count; i++) {
		if (ops[i]->status == RTE_ML_OP_STATUS_SUCCESS) {
			CHECK(rte_ml_io_dequantize(DEV, model_id, ops[i]->output, float_list));
			scores[i] = detector->outputs[detector->nb_outputs - 1];
		} else {
			CHECK(rte_ml_op_error_get(DEV, ops[i], &detector->error));
			scores[i] = NAN;
			nb_failed++;
		}
	}
	return nb_failed;
}
