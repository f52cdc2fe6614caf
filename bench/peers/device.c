/* SPDX-License-Identifier: BSD-3-Clause */

/* Drives qdev as any application would: through the public rte_ml API, with default devargs. */

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <rte_bus_vdev.h>
#include <rte_eal.h>
#include <rte_malloc.h>
#include <rte_mldev.h>

#include "host.h"

struct buffer {
	struct rte_ml_buff_seg segment, *list;
};

struct request {
	struct rte_ml_op op;
	struct buffer input, output, real_input, real_output;
};

static uint64_t failures;

int
bench_eal_init(const char *plugin, unsigned int cpu)
{
	char lcores[32];
	char *args[] = {"qdev-bench",  "--no-huge",	 "-m1024",	"--no-pci",
			"--no-shconf", "--no-telemetry", "--log-level", "*:warning",
			"--lcores",    lcores,		 "-d",		(char *)plugin};

	snprintf(lcores, sizeof(lcores), "0@%u", cpu);
	return rte_eal_init(RTE_DIM(args), args) < 0 ? -1 : 0;
}

int
bench_device_open(const char *name)
{
	const struct rte_ml_dev_config config = {.nb_models = 4, .nb_queue_pairs = 1};
	const struct rte_ml_dev_qp_conf queue = {.nb_desc = BENCH_MAX_BURST};

	/* Devices close in the reverse of the order in which they open, so this one comes last. */
	int16_t device = (int16_t)rte_ml_dev_count();

	if (rte_vdev_init(name, "") != 0 || rte_ml_dev_configure(device, &config) != 0 ||
	    rte_ml_dev_queue_pair_setup(device, 0, &queue, 0) != 0 || rte_ml_dev_start(device) != 0)
		return -ENODEV;
	return device;
}

int
bench_device_close(const char *name, int device)
{
	if (rte_ml_dev_stop((int16_t)device) != 0 || rte_ml_dev_close((int16_t)device) != 0)
		return -EBUSY;
	return rte_vdev_uninit(name);
}

int
bench_model_start(int device, void *file, size_t size)
{
	struct rte_ml_model_params params = {.addr = file, .size = size};
	uint16_t model;
	int status = rte_ml_model_load((int16_t)device, &params, &model);

	if (status == 0)
		status = rte_ml_model_start((int16_t)device, model);
	return status == 0 ? model : status;
}

int
bench_model_stop(int device, int model)
{
	int status = rte_ml_model_stop((int16_t)device, model);

	return status == 0 ? rte_ml_model_unload((int16_t)device, model) : status;
}

static bool
buffer_init(struct buffer *buffer, size_t size, const void *content)
{
	buffer->list = &buffer->segment;
	buffer->segment.length = size;
	buffer->segment.addr = rte_zmalloc(NULL, size, 0);
	if (buffer->segment.addr != NULL && content != NULL)
		memcpy(buffer->segment.addr, content, size);
	return buffer->segment.addr != NULL;
}

struct rte_ml_op *
bench_op_create(int model, const struct bench_sizes *sizes, const void *input,
		const float *real_input)
{
	struct request *request = rte_zmalloc(NULL, sizeof(*request), 0);

	if (request == NULL)
		return NULL;
	request->op.model_id = model;
	request->op.nb_batches = 1;
	request->op.input = &request->input.list;
	request->op.output = &request->output.list;
	if (buffer_init(&request->input, sizes->input, input) &&
	    buffer_init(&request->output, sizes->output, NULL) &&
	    (real_input == NULL ||
	     (buffer_init(&request->real_input, sizes->real_input, real_input) &&
	      buffer_init(&request->real_output, sizes->real_output, NULL))))
		return &request->op;
	bench_op_free(&request->op);
	return NULL;
}

const void *
bench_op_output(const struct rte_ml_op *op)
{
	return op->output[0]->addr;
}

void
bench_op_free(struct rte_ml_op *op)
{
	struct request *request = container_of(op, struct request, op);

	rte_free(request->input.segment.addr);
	rte_free(request->output.segment.addr);
	rte_free(request->real_input.segment.addr);
	rte_free(request->real_output.segment.addr);
	rte_free(request);
}

void
bench_burst(int device, struct rte_ml_op **ops, unsigned int nb_ops)
{
	struct rte_ml_op *done[BENCH_MAX_BURST];
	unsigned int sent = 0, received = 0;

	while (received < nb_ops) {
		if (sent < nb_ops)
			sent += rte_ml_enqueue_burst((int16_t)device, 0, ops + sent, nb_ops - sent);
		received += rte_ml_dequeue_burst((int16_t)device, 0, done + received,
						 nb_ops - received);
	}
	for (unsigned int i = 0; i < nb_ops; i++) {
		if (done[i] != ops[i] || done[i]->status != RTE_ML_OP_STATUS_SUCCESS)
			failures++;
	}
}

void
bench_pipeline(int device, struct rte_ml_op **ops, unsigned int nb_ops)
{
	for (unsigned int i = 0; i < nb_ops; i++) {
		struct request *request = container_of(ops[i], struct request, op);

		if (rte_ml_io_quantize((int16_t)device, ops[i]->model_id, &request->real_input.list,
				       ops[i]->input) != 0)
			failures++;
	}
	bench_burst(device, ops, nb_ops);
	for (unsigned int i = 0; i < nb_ops; i++) {
		struct request *request = container_of(ops[i], struct request, op);

		if (rte_ml_io_dequantize((int16_t)device, ops[i]->model_id, ops[i]->output,
					 &request->real_output.list) != 0)
			failures++;
	}
}

uint64_t
bench_failures(void)
{
	return failures;
}
