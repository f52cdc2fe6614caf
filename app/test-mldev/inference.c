/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Sends every sample through the device, and checks that each op comes back once and processed.
 *
 * Each queue pair has a feeder, made of a producer and a consumer, which run on two lcores if there
 * are enough. A stream is one workload's share of a feeder: with N queue pairs, every Nth op.
 *
 *     stream's pool -> producer -> queue pair -> consumer -> stream's pool
 */

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "converter.h"
#include "inference.h"
#include "jobs.h"
#include "request.h"

#define POOLS_MEMORY (128 << 20)

struct stream {
	struct workload *workload;
	struct rte_mempool *pool;
	uint64_t next_op;
	uint64_t nb_ops; /* Of the workload, in all feeders. */
	struct converter converter;
	struct samples result; /* Of the op being checked. */
};

struct feeder {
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
next_op(struct stream *stream, uint16_t nb_feeders)
{
	const struct samples *inputs = &stream->workload->inputs;
	struct request *request;

	if (stream->next_op >= stream->nb_ops ||
	    rte_mempool_get(stream->pool, (void **)&request) < 0)
		return NULL;
	request->number = stream->next_op;
	stream->next_op += nb_feeders;
	buffer_write(request->input, samples_bytes(inputs, request->number % inputs->count));
	buffer_fill(request->output, UNWRITTEN_BYTE);
	request->op.status = RTE_ML_OP_STATUS_NOT_PROCESSED;
	request->op.user_ptr = stream;
	request->in_flight = true;
	return &request->op;
}

static void
fill_burst(struct feeder *feeder)
{
	unsigned int misses = 0;

	while (feeder->nb_pending < feeder->burst_size && misses < feeder->nb_streams) {
		struct rte_ml_op *op = next_op(&feeder->streams[feeder->next_stream],
					       feeder->device->config.nb_queue_pairs);

		feeder->next_stream = (feeder->next_stream + 1) % feeder->nb_streams;
		misses = op == NULL ? misses + 1 : 0;
		if (op != NULL)
			feeder->pending[feeder->nb_pending++] = op;
	}
}

static enum job_state
produce(struct job *job)
{
	struct feeder *feeder = container_of(job, struct feeder, producer);
	uint16_t sent;

	if (feeder->nb_enqueued == feeder->nb_ops)
		return JOB_DONE;
	fill_burst(feeder);
	if (feeder->nb_pending == 0)
		return JOB_BLOCKED;
	sent = rte_ml_enqueue_burst(feeder->device->id, feeder->qp, feeder->pending,
				    feeder->nb_pending);
	if (sent == 0)
		return JOB_BLOCKED;
	if (sent > feeder->nb_pending) {
		report_error("queue pair %u accepted %u ops of %u", feeder->qp, sent,
			     feeder->nb_pending);
		return JOB_FAILED;
	}
	feeder->nb_pending -= sent;
	memmove(feeder->pending, feeder->pending + sent,
		feeder->nb_pending * sizeof(*feeder->pending));
	feeder->nb_enqueued += sent;
	job_set_progress(job, feeder->nb_enqueued, feeder->nb_ops);
	return JOB_RUNNING;
}

static int
take_result(struct stream *stream, struct request *request)
{
	struct workload *workload = stream->workload;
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
	workload_take_result(workload, request->number, result);
	return 0;
}

/* The stream of this feeder that has the op in flight, if any. */
static struct stream *
claim(struct feeder *feeder, struct rte_ml_op *op)
{
	for (unsigned int s = 0; op != NULL && s < feeder->nb_streams; s++) {
		if (op->user_ptr == &feeder->streams[s])
			return atomic_exchange(&container_of(op, struct request, op)->in_flight,
					       false) ?
				       &feeder->streams[s] :
				       NULL;
	}
	return NULL;
}

static enum job_state
consume(struct job *job)
{
	struct feeder *feeder = container_of(job, struct feeder, consumer);
	struct rte_ml_op *ops[MAX_BURST];
	uint16_t count =
		rte_ml_dequeue_burst(feeder->device->id, feeder->qp, ops, feeder->burst_size);

	/* The job ends only at an empty dequeue, so that an op too many would still be seen. */
	if (count == 0)
		return feeder->nb_dequeued == feeder->nb_ops ? JOB_DONE : JOB_BLOCKED;
	for (uint16_t i = 0; i < count; i++) {
		struct stream *stream = claim(feeder, ops[i]);

		if (stream == NULL) {
			report_error("queue pair %u returned an op twice, or one that it was never "
				     "given",
				     feeder->qp);
			return JOB_FAILED;
		}
		if (take_result(stream, container_of(ops[i], struct request, op)) < 0)
			return JOB_FAILED;
		rte_mempool_put(stream->pool, ops[i]);
	}
	feeder->nb_dequeued += count;
	job_set_progress(job, feeder->nb_dequeued, feeder->nb_ops);
	return JOB_RUNNING;
}

static void
report_feeder_stall(const struct feeder *feeder)
{
	device_report_stall(feeder->device, feeder->qp, feeder->nb_enqueued, feeder->nb_dequeued);
}

static void
report_producer_stall(struct job *job)
{
	report_feeder_stall(container_of(job, struct feeder, producer));
}

static void
report_consumer_stall(struct job *job)
{
	report_feeder_stall(container_of(job, struct feeder, consumer));
}

static int
add_stream(struct feeder *feeder, struct workload *workload, uint64_t repetitions, size_t memory)
{
	const struct device_config *config = &feeder->device->config;
	struct stream *stream = &feeder->streams[feeder->nb_streams++];
	const struct model *model = &workload->model;
	uint64_t share, pool_size;

	stream->workload = workload;
	stream->next_op = feeder->qp;
	if (__builtin_mul_overflow(workload->inputs.count, repetitions, &stream->nb_ops))
		return FAIL("%s: too many repetitions", model->path);
	share = stream->nb_ops / config->nb_queue_pairs +
		(feeder->qp < stream->nb_ops % config->nb_queue_pairs);
	feeder->nb_ops += share;

	/* With a burst more than the queue holds, the test also meets a full queue. */
	pool_size = RTE_MIN(share, (uint64_t)config->queue_size + feeder->burst_size);
	pool_size = RTE_MIN(pool_size, memory / request_size(model));
	stream->pool = request_pool_create(model, RTE_MAX(pool_size, UINT64_C(1)));
	if (stream->pool == NULL || converter_init(&stream->converter, model, &model->outputs) < 0)
		return -1;
	return samples_alloc(&stream->result, &model->outputs, 1, workload->results.verbatim);
}

static int
init_feeder(struct feeder *feeder, uint16_t qp, struct workload *workloads,
	    unsigned int nb_workloads, uint64_t repetitions)
{
	struct device *device = workloads->model.device;
	size_t memory = POOLS_MEMORY / nb_workloads / device->config.nb_queue_pairs;

	feeder->device = device;
	feeder->qp = qp;
	feeder->burst_size = RTE_MAX(device->options->burst_sizes[0], 1);
	feeder->producer = (struct job){.poll = produce, .report_stall = report_producer_stall};
	feeder->consumer = (struct job){.poll = consume, .report_stall = report_consumer_stall};
	for (unsigned int w = 0; w < nb_workloads; w++) {
		if (add_stream(feeder, &workloads[w], repetitions, memory) < 0)
			return -1;
	}
	return 0;
}

static void
free_feeder(struct feeder *feeder)
{
	for (unsigned int s = 0; s < feeder->nb_streams; s++) {
		rte_mempool_free(feeder->streams[s].pool);
		converter_free(&feeder->streams[s].converter);
		samples_free(&feeder->streams[s].result);
	}
}

int
inference_run(struct workload *workloads, unsigned int nb_workloads, uint64_t repetitions)
{
	struct device *device = workloads->model.device;
	uint16_t nb_feeders = device->config.nb_queue_pairs;
	struct feeder *feeders = checked_calloc(nb_feeders, sizeof(*feeders));
	struct job **jobs = checked_calloc(2 * (size_t)nb_feeders, sizeof(*jobs));
	int ret = feeders != NULL && jobs != NULL ? 0 : -1;

	for (size_t qp = 0; qp < nb_feeders && ret == 0; qp++) {
		ret = init_feeder(&feeders[qp], qp, workloads, nb_workloads, repetitions);
		jobs[2 * qp] = &feeders[qp].producer;
		jobs[2 * qp + 1] = &feeders[qp].consumer;
	}
	if (ret == 0)
		ret = device_run_jobs(device, "inference", jobs, 2 * nb_feeders);
	for (size_t qp = 0; qp < nb_feeders && feeders != NULL; qp++)
		free_feeder(&feeders[qp]);
	free(jobs);
	free(feeders);
	return ret;
}

int
inference_before_timing(struct workload *workload)
{
	const struct filelist *files = workload->files;

	if (workload->model.device->options->show == 0 && files->output == NULL &&
	    files->reference == NULL)
		return 0;
	if (inference_run(workload, 1, 1) < 0 || !workload_matched(workload))
		return -1;
	return workload_deliver(workload, 1);
}
