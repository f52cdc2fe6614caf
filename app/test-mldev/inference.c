/* SPDX-License-Identifier: BSD-3-Clause */

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "inference.h"
#include "jobs.h"
#include "request.h"
#include "result_paths.h"
#include "sample_file.h"
#include "validate.h"

/*
 * Each queue pair has a lane, and each lane a producer and a consumer, which run on two lcores if
 * there are enough. A stream is one workload's share of a lane: its ops qp, qp + nb_queue_pairs...
 *
 *     stream's pool -> producer -> queue pair -> consumer -> stream's pool
 */

#define POOLS_MEMORY (128 << 20)

struct stream {
	struct workload *workload;
	struct rte_mempool *pool;
	uint64_t next_op;
	uint64_t nb_ops; /* Of the workload, in all lanes. */
	struct converter converter;
	struct samples result; /* Of the op being checked. */
};

struct lane {
	struct device *device;
	uint16_t qp;
	uint16_t burst_size;
	struct stream streams[MAX_MODELS];
	unsigned int nb_streams;
	uint64_t nb_ops;

	struct job producer;
	struct rte_ml_op *pending[MAX_BURST];
	uint16_t nb_pending;
	unsigned int next_stream;
	_Atomic uint64_t nb_enqueued;

	struct job consumer;
	_Atomic uint64_t nb_dequeued;
};

static struct rte_ml_op *
next_op(struct stream *stream, uint16_t nb_lanes)
{
	const struct samples *inputs = &stream->workload->inputs;
	struct request *request;

	if (stream->next_op >= stream->nb_ops ||
	    rte_mempool_get(stream->pool, (void **)&request) < 0)
		return NULL;
	request->number = stream->next_op;
	stream->next_op += nb_lanes;
	buffer_write(request->input, samples_bytes(inputs, request->number % inputs->count));
	buffer_fill(request->output, UNWRITTEN_BYTE);
	request->op.status = RTE_ML_OP_STATUS_NOT_PROCESSED;
	request->op.user_ptr = stream;
	request->in_flight = true;
	return &request->op;
}

static void
fill_burst(struct lane *lane)
{
	unsigned int misses = 0;

	while (lane->nb_pending < lane->burst_size && misses < lane->nb_streams) {
		struct rte_ml_op *op = next_op(&lane->streams[lane->next_stream],
					       lane->device->config.nb_queue_pairs);

		lane->next_stream = (lane->next_stream + 1) % lane->nb_streams;
		misses = op == NULL ? misses + 1 : 0;
		if (op != NULL)
			lane->pending[lane->nb_pending++] = op;
	}
}

static enum job_state
produce(struct job *job)
{
	struct lane *lane = container_of(job, struct lane, producer);
	uint16_t sent;

	if (lane->nb_enqueued == lane->nb_ops)
		return JOB_DONE;
	fill_burst(lane);
	if (lane->nb_pending == 0)
		return JOB_BLOCKED;
	sent = rte_ml_enqueue_burst(lane->device->id, lane->qp, lane->pending, lane->nb_pending);
	if (sent == 0)
		return JOB_BLOCKED;
	if (sent > lane->nb_pending) {
		report_error("queue pair %u accepted %u ops of %u", lane->qp, sent,
			     lane->nb_pending);
		return JOB_FAILED;
	}
	lane->nb_pending -= sent;
	memmove(lane->pending, lane->pending + sent, lane->nb_pending * sizeof(*lane->pending));
	lane->nb_enqueued += sent;
	job_set_progress(job, lane->nb_enqueued, lane->nb_ops);
	return JOB_RUNNING;
}

static int
check_result(struct stream *stream, size_t sample)
{
	const struct workload *workload = stream->workload;
	const struct options *options = workload->model.device->options;
	char suffix[32];

	if (workload->reference.count == 0 ||
	    validate_sample(workload->model.path, &stream->result, &workload->reference, sample,
			    options->tolerance) == 0)
		return 0;
	if (options->debug && workload->files->output != NULL) {
		snprintf(suffix, sizeof(suffix), ".%zu", sample);
		if (result_paths_check_debug(options, workload->files->output, suffix) == 0)
			sample_file_write(workload->files->output, suffix, &stream->result);
	}
	return -1;
}

static int
take_result(struct stream *stream, struct request *request)
{
	struct workload *workload = stream->workload;
	const struct tensors *outputs = &workload->model.outputs;
	size_t sample = request->number % workload->inputs.count;
	struct samples *result = &stream->result;
	char subject[PATH_MAX];

	if (request->op.status != RTE_ML_OP_STATUS_SUCCESS) {
		snprintf(subject, sizeof(subject), "%s: sample %zu", workload->model.path, sample);
		return device_report_op(workload->model.device, &request->op, subject);
	}
	buffer_read(request->output, result->bytes);
	if (result->verbatim != VERBATIM_ALL &&
	    converter_dequantize(&stream->converter, request->output, result->floats) < 0)
		return -1;
	if (request->number == sample) {
		memcpy(samples_bytes(&workload->results, sample), result->bytes, outputs->nb_bytes);
		memcpy(samples_floats(&workload->results, sample), result->floats,
		       outputs->nb_elements * sizeof(float));
	}
	return check_result(stream, sample);
}

/* The stream of this lane that has the op in flight, if any. */
static struct stream *
claim(struct lane *lane, struct rte_ml_op *op)
{
	for (unsigned int s = 0; op != NULL && s < lane->nb_streams; s++) {
		if (op->user_ptr == &lane->streams[s])
			return atomic_exchange(&container_of(op, struct request, op)->in_flight,
					       false) ?
				       &lane->streams[s] :
				       NULL;
	}
	return NULL;
}

static enum job_state
consume(struct job *job)
{
	struct lane *lane = container_of(job, struct lane, consumer);
	struct rte_ml_op *ops[MAX_BURST];
	uint16_t count = rte_ml_dequeue_burst(lane->device->id, lane->qp, ops, lane->burst_size);

	/* Ending only at an empty dequeue exposes an op too many. */
	if (count == 0)
		return lane->nb_dequeued == lane->nb_ops ? JOB_DONE : JOB_BLOCKED;
	for (uint16_t i = 0; i < count; i++) {
		struct stream *stream = claim(lane, ops[i]);

		if (stream == NULL) {
			report_error("queue pair %u returned an op twice, or one that it was never "
				     "given",
				     lane->qp);
			return JOB_FAILED;
		}
		if (take_result(stream, container_of(ops[i], struct request, op)) < 0)
			return JOB_FAILED;
		rte_mempool_put(stream->pool, ops[i]);
	}
	lane->nb_dequeued += count;
	job_set_progress(job, lane->nb_dequeued, lane->nb_ops);
	return JOB_RUNNING;
}

static void
report_lane_stall(const struct lane *lane)
{
	device_report_stall(lane->device, lane->qp, lane->nb_enqueued, lane->nb_dequeued);
}

static void
report_producer_stall(struct job *job)
{
	report_lane_stall(container_of(job, struct lane, producer));
}

static void
report_consumer_stall(struct job *job)
{
	report_lane_stall(container_of(job, struct lane, consumer));
}

static int
add_stream(struct lane *lane, struct workload *workload, uint64_t repetitions, size_t memory)
{
	const struct device_config *config = &lane->device->config;
	struct stream *stream = &lane->streams[lane->nb_streams++];
	const struct model *model = &workload->model;
	uint64_t share, pool_size;

	stream->workload = workload;
	stream->next_op = lane->qp;
	if (__builtin_mul_overflow(workload->inputs.count, repetitions, &stream->nb_ops))
		return FAIL("%s: too many repetitions", model->path);
	share = stream->nb_ops / config->nb_queue_pairs +
		(lane->qp < stream->nb_ops % config->nb_queue_pairs);
	lane->nb_ops += share;

	/* With a burst more than the queue holds, the test also meets a full queue. */
	pool_size = RTE_MIN(share, (uint64_t)config->queue_size + lane->burst_size);
	pool_size = RTE_MIN(pool_size, memory / request_size(model));
	stream->pool = request_pool_create(model, RTE_MAX(pool_size, UINT64_C(1)));
	if (stream->pool == NULL || converter_init(&stream->converter, model, &model->outputs) < 0)
		return -1;
	return samples_alloc(&stream->result, &model->outputs, 1, workload->results.verbatim);
}

static int
init_lane(struct lane *lane, uint16_t qp, struct workload *workloads, unsigned int nb_workloads,
	  uint64_t repetitions)
{
	struct device *device = workloads->model.device;
	size_t memory = POOLS_MEMORY / nb_workloads / device->config.nb_queue_pairs;

	lane->device = device;
	lane->qp = qp;
	lane->burst_size = RTE_MAX(device->options->burst_sizes[0], 1);
	lane->producer = (struct job){.step = produce, .report_stall = report_producer_stall};
	lane->consumer = (struct job){.step = consume, .report_stall = report_consumer_stall};
	for (unsigned int w = 0; w < nb_workloads; w++) {
		if (add_stream(lane, &workloads[w], repetitions, memory) < 0)
			return -1;
	}
	return 0;
}

static void
free_lane(struct lane *lane)
{
	for (unsigned int s = 0; s < lane->nb_streams; s++) {
		rte_mempool_free(lane->streams[s].pool);
		converter_free(&lane->streams[s].converter);
		samples_free(&lane->streams[s].result);
	}
}

int
inference_run(struct workload *workloads, unsigned int nb_workloads, uint64_t repetitions)
{
	struct device *device = workloads->model.device;
	uint16_t nb_lanes = device->config.nb_queue_pairs;
	struct lane *lanes = checked_calloc(nb_lanes, sizeof(*lanes));
	struct job **jobs = checked_calloc(2 * (size_t)nb_lanes, sizeof(*jobs));
	int ret = lanes != NULL && jobs != NULL ? 0 : -1;

	for (size_t qp = 0; qp < nb_lanes && ret == 0; qp++) {
		ret = init_lane(&lanes[qp], qp, workloads, nb_workloads, repetitions);
		jobs[2 * qp] = &lanes[qp].producer;
		jobs[2 * qp + 1] = &lanes[qp].consumer;
	}
	if (ret == 0)
		ret = device_run_jobs(device, "inference", jobs, 2 * nb_lanes);
	for (size_t qp = 0; qp < nb_lanes && lanes != NULL; qp++)
		free_lane(&lanes[qp]);
	free(jobs);
	free(lanes);
	return ret;
}
