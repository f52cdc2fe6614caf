/* SPDX-License-Identifier: BSD-3-Clause */

/* Opens a device for a benchmark, and times its ops. */

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <rte_bus_vdev.h>
#include <rte_cycles.h>
#include <rte_malloc.h>

#include "traffic.h"

#define NB_QUEUES 2
#define ROUND_NS 2e6

#define MUST(call) \
	do { \
		if (!(call)) \
			rte_exit(EXIT_FAILURE, "failed: %s\n", #call); \
	} while (0)

struct request {
	struct rte_ml_op op;
	struct rte_ml_buff_seg in, out, *in_list, *out_list;
};

static void
name_device(char name[16], int16_t dev_id)
{
	snprintf(name, 16, "ml_qdev%d", dev_id);
}

int16_t
device_open(const char *args, const char *model_path)
{
	struct rte_ml_dev_config config = {.nb_models = 1, .nb_queue_pairs = NB_QUEUES};
	struct rte_ml_dev_qp_conf conf = {.nb_desc = POOL_SIZE};
	int fd = open(model_path, O_RDONLY);
	struct rte_ml_model_params params = {.size = lseek(fd, 0, SEEK_END)};
	int16_t id = 0;
	uint16_t model;
	char name[16];

	params.addr = mmap(NULL, params.size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (params.addr == MAP_FAILED)
		rte_exit(EXIT_FAILURE, "cannot read %s\n", model_path);
	while (rte_ml_dev_count() != 0 && rte_ml_dev_is_valid_dev(id))
		id++;
	name_device(name, id);
	MUST(rte_vdev_init(name, args) == 0 && rte_ml_dev_configure(id, &config) == 0);
	for (uint16_t i = 0; i < NB_QUEUES; i++)
		MUST(rte_ml_dev_queue_pair_setup(id, i, &conf, SOCKET_ID_ANY) == 0);
	MUST(rte_ml_model_load(id, &params, &model) == 0 && rte_ml_model_start(id, model) == 0);
	MUST(rte_ml_dev_start(id) == 0);
	munmap(params.addr, params.size);
	close(fd);
	return id;
}

void
device_remove(int16_t dev_id)
{
	char name[16];

	name_device(name, dev_id);
	MUST(rte_vdev_uninit(name) == 0);
}

static struct rte_ml_buff_seg
buffer_create(const struct rte_ml_io_info *tensors, uint32_t count, bool as_floats)
{
	struct rte_ml_buff_seg seg = {0};

	for (uint32_t i = 0; i < count; i++)
		seg.length += as_floats ? tensors[i].nb_elements * sizeof(float) : tensors[i].size;
	seg.addr = rte_zmalloc(NULL, seg.length, 0);
	MUST(seg.addr != NULL);
	return seg;
}

static struct rte_ml_op *
op_create(int16_t dev_id, const struct rte_ml_model_info *info)
{
	struct rte_ml_buff_seg floats = buffer_create(info->input_info, info->nb_inputs, true);
	struct request *request = rte_zmalloc(NULL, sizeof(*request), 0);

	MUST(request != NULL);
	request->in = buffer_create(info->input_info, info->nb_inputs, false);
	request->out = buffer_create(info->output_info, info->nb_outputs, false);
	request->in_list = &request->in;
	request->out_list = &request->out;
	request->op = (struct rte_ml_op){
		.nb_batches = 1, .input = &request->in_list, .output = &request->out_list};
	for (uint32_t i = 0; i < floats.length / sizeof(float); i++)
		((float *)floats.addr)[i] = 4 * drand48() - 2;
	MUST(rte_ml_io_quantize(dev_id, 0, &(struct rte_ml_buff_seg *){&floats},
				request->op.input) == 0);
	rte_free(floats.addr);
	return &request->op;
}

void
traffic_init(struct traffic *traffic, int16_t dev_id, uint16_t qp_id, uint16_t burst)
{
	struct rte_ml_model_info info;

	*traffic = (struct traffic){dev_id, qp_id, burst, .window = burst, .nb_ops = burst};
	MUST(rte_ml_model_info_get(dev_id, 0, &info) == 0);
	for (int i = 0; i < POOL_SIZE; i++)
		traffic->ops[i] = op_create(dev_id, &info);

	/* Rounds this short often miss whatever else the machine is doing. */
	traffic->nb_ops = POOL_SIZE;
	traffic_run(traffic);
	traffic_run(traffic);
	traffic->nb_ops *= 1 + (uint32_t)(ROUND_NS / traffic->ns_per_op / POOL_SIZE);
}

int
traffic_run(void *arg)
{
	struct traffic *traffic = arg;
	const uint32_t burst = traffic->burst, window = traffic->window, total = traffic->nb_ops;
	const int16_t dev_id = traffic->dev_id;
	const uint16_t qp_id = traffic->qp_id;
	struct rte_ml_op *done[POOL_SIZE];
	uint64_t start = rte_rdtsc();

	for (uint32_t sent = 0, received = 0; received < total;) {
		if (sent < total && sent - received + burst <= window)
			sent += rte_ml_enqueue_burst(dev_id, qp_id, traffic->ops + sent % POOL_SIZE,
						     burst);
		received += rte_ml_dequeue_burst(dev_id, qp_id, done, burst);
	}
	traffic->ns_per_op = (double)(rte_rdtsc() - start) * NS_PER_S / rte_get_tsc_hz() / total;
	for (int i = 0; i < POOL_SIZE; i++)
		MUST(traffic->ops[i]->status == RTE_ML_OP_STATUS_SUCCESS);
	return 0;
}
