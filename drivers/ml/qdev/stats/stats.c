/* SPDX-License-Identifier: BSD-3-Clause */

/* Works out each figure from the counters that queue pairs and runners keep. */

#include <errno.h>
#include <math.h>
#include <string.h>

#include "stats/stats.h"

static const char *const counter_names[QDEV_FIRST_CAUSE] = {
	[QDEV_MODELS_LOADED] = "nb_models_loaded",
	[QDEV_MODELS_UNLOADED] = "nb_models_unloaded",
	[QDEV_MODELS_STARTED] = "nb_models_started",
	[QDEV_MODELS_STOPPED] = "nb_models_stopped",
	[QDEV_ENQUEUED] = "enqueued_count",
	[QDEV_DEQUEUED] = "dequeued_count",
	[QDEV_ENQUEUE_ERRORS] = "enqueue_err_count",
	[QDEV_DEQUEUE_ERRORS] = "dequeue_err_count",
	[QDEV_QUEUE_FULL] = "queue_full_count",
	[QDEV_CORRUPTED] = "corrupted_count",
	[QDEV_FLUSHED] = "flushed_count",
};

enum source {
	RUN_TIME,
	DEVICE_TIME,
	TOTAL_TIME,
	BATCH_SIZES,
	ERRORS,
};

/* Positive values are percentiles, in thousandths. */
enum measure {
	COUNT = -4,
	SUM,
	AVERAGE,
	MINIMUM,
	MAXIMUM = 1000,
};

/*
 * An xstat is named MODEL-NAME. No name here may end in a hyphen and another of these names, or two
 * models could have an xstat of the same name.
 */
static const struct model_stat {
	const char *name;
	enum source source;
	int measure;
} model_stats[] = {
	{"Avg-HW-Latency-ns", DEVICE_TIME, AVERAGE},
	{"Min-HW-Latency-ns", DEVICE_TIME, MINIMUM},
	{"Max-HW-Latency-ns", DEVICE_TIME, MAXIMUM},
	{"Avg-RT-Latency-ns", RUN_TIME, AVERAGE},
	{"Min-RT-Latency-ns", RUN_TIME, MINIMUM},
	{"Max-RT-Latency-ns", RUN_TIME, MAXIMUM},
	{"Avg-Op-Latency-ns", TOTAL_TIME, AVERAGE},
	{"P50-Op-Latency-ns", TOTAL_TIME, 500},
	{"P99-Op-Latency-ns", TOTAL_TIME, 990},
	{"P999-Op-Latency-ns", TOTAL_TIME, 999},
	{"Max-Op-Latency-ns", TOTAL_TIME, MAXIMUM},
	{"Samples", BATCH_SIZES, SUM},
	{"Batches", BATCH_SIZES, COUNT},
	{"Avg-Batch-Size", BATCH_SIZES, AVERAGE},
	{"Min-Batch-Size", BATCH_SIZES, MINIMUM},
	{"Max-Batch-Size", BATCH_SIZES, MAXIMUM},
	{"Errors", ERRORS, COUNT},
};

static_assert(QDEV_NB_COUNTERS + 1 <= QDEV_MAX_STATS && RTE_DIM(model_stats) <= QDEV_MAX_STATS,
	      "struct qdev_stats is too small");

static void
read_counters(struct qdev *qdev, uint64_t counters[QDEV_NB_COUNTERS])
{
	struct qdev_queue *queue;

	memcpy(counters, qdev->counters, sizeof(qdev->counters));
	QDEV_FOREACH_QUEUE(qdev, queue)
		qdev_queue_add_counters(queue, counters);
}

static void
read_device(struct qdev *qdev, struct qdev_stats *stats)
{
	read_counters(qdev, stats->values);
	for (unsigned int i = 0; i < QDEV_NB_COUNTERS; i++)
		stats->names[i] = i < QDEV_FIRST_CAUSE ? counter_names[i] :
							 qdev_error_xstat(i - QDEV_FIRST_CAUSE + 1);
	stats->names[QDEV_NB_COUNTERS] = "memory_used_bytes";
	stats->values[QDEV_NB_COUNTERS] = qdev->sim.memory_used;
	stats->count = QDEV_NB_COUNTERS + 1;
}

static uint64_t
count_calls(struct qdev_model *model, unsigned int nb_samples)
{
	uint64_t count = -model->calls_at_reset[nb_samples];

	for (uint16_t i = 0; i < model->config.pool->nb_runners; i++)
		count += qdev_load(&model->run_stats[i].calls[nb_samples]);
	return count;
}

static uint64_t
count_errors(struct qdev_model *model)
{
	uint64_t count = -model->errors_at_reset;

	for (uint16_t i = 0; i < model->config.nb_queues; i++)
		count += qdev_load(&model->op_stats[i].errors);
	return count;
}

/* What all threads have recorded of one source. */
struct distribution {
	struct qdev_summary summary;
	struct qdev_histogram *histogram;
};

static void
gather_times(struct qdev_model *model, enum source source, struct distribution *total)
{
	for (uint16_t i = 0; i < model->config.nb_queues; i++) {
		if (source == DEVICE_TIME)
			qdev_summary_merge(&total->summary, &model->op_stats[i].device_time);
		else if (source == TOTAL_TIME)
			qdev_summary_merge(&total->summary, &model->op_stats[i].total_time);
	}
	total->histogram = &model->total_times;
	if (qdev_load(&total->summary.count) != 0)
		return;
	/* Where nothing is simulated or posted, an op takes as long as the call that holds it. */
	total->histogram = &model->run_times;
	for (uint16_t i = 0; i < model->config.pool->nb_runners; i++)
		qdev_summary_merge(&total->summary, &model->run_stats[i].run_time);
}

static void
gather(struct qdev_model *model, enum source source, struct distribution *total)
{
	memset(total, 0, sizeof(*total));
	if (source == ERRORS) {
		qdev_store(&total->summary.count, count_errors(model));
	} else if (source == BATCH_SIZES) {
		for (unsigned int size = 1; size <= QNN_MAX_BATCH; size++) {
			uint64_t count = count_calls(model, size);

			if (count != 0)
				qdev_summary_record(&total->summary, size, count);
		}
	} else {
		gather_times(model, source, total);
	}
}

static uint64_t
evaluate(struct distribution *total, int measure)
{
	uint64_t count = qdev_load(&total->summary.count), value;

	if (measure == COUNT || count == 0)
		return count;
	switch (measure) {
	case SUM:
		return qdev_load(&total->summary.sum);
	case AVERAGE:
		return (qdev_load(&total->summary.sum) + count / 2) / count;
	case MINIMUM:
		return qdev_load(&total->summary.min);
	case MAXIMUM:
		return qdev_load(&total->summary.max);
	default:
		/* A bucket's middle may lie beyond every value in it. */
		value = qdev_histogram_percentile(total->histogram, measure);
		value = RTE_MAX(value, qdev_load(&total->summary.min));
		return RTE_MIN(value, qdev_load(&total->summary.max));
	}
}

static uint64_t
to_ns(const struct qdev *qdev, uint64_t cycles)
{
	return llround(cycles / qdev->sim.cycles_per_ns);
}

static void
read_model(struct qdev *qdev, struct qdev_model *model, struct qdev_stats *stats)
{
	struct distribution total;

	for (unsigned int i = 0; i < RTE_DIM(model_stats); i++) {
		const struct model_stat *stat = &model_stats[i];

		if (i == 0 || stat->source != stat[-1].source)
			gather(model, stat->source, &total);
		stats->names[i] = stat->name;
		stats->values[i] = evaluate(&total, stat->measure);
		if (stat->source < BATCH_SIZES)
			stats->values[i] = to_ns(qdev, stats->values[i]);
	}
	stats->count = RTE_DIM(model_stats);
}

void
qdev_stats_read(struct qdev *qdev, struct qdev_model *model, struct qdev_stats *stats)
{
	if (model != NULL)
		read_model(qdev, model, stats);
	else
		read_device(qdev, stats);
}

/* Without a simulator, op latencies are read from the run times, so all are reset together. */
static void
clear_times(struct qdev_model *model)
{
	qdev_histogram_reset(&model->run_times);
	qdev_histogram_reset(&model->total_times);
	for (uint16_t i = 0; i < model->config.nb_queues; i++) {
		qdev_summary_reset(&model->op_stats[i].device_time);
		qdev_summary_reset(&model->op_stats[i].total_time);
	}
	for (uint16_t i = 0; i < model->config.pool->nb_runners; i++) {
		qdev_summary_reset(&model->run_stats[i].run_time);
		qdev_store(&model->run_stats[i].until_timed, 0);
	}
}

void
qdev_stats_clear(struct qdev *qdev, struct qdev_model *model, unsigned int index)
{
	uint64_t counters[QDEV_NB_COUNTERS];

	if (model == NULL) {
		read_counters(qdev, counters);
		if (index >= QDEV_ENQUEUED && index < QDEV_NB_COUNTERS)
			qdev->counters[index] -= counters[index];
	} else if (model_stats[index].source == ERRORS) {
		model->errors_at_reset += count_errors(model);
	} else if (model_stats[index].source == BATCH_SIZES) {
		for (unsigned int size = 1; size <= QNN_MAX_BATCH; size++)
			model->calls_at_reset[size] += count_calls(model, size);
	} else {
		clear_times(model);
	}
}

int
qdev_stats_get(struct rte_ml_dev *dev, struct rte_ml_dev_stats *stats)
{
	struct qdev *qdev = qdev_of(dev);
	struct qdev_stats all;
	QDEV_READ_SCOPE(&qdev->query_lock);

	qdev_stats_read(qdev, NULL, &all);
	stats->enqueued_count = all.values[QDEV_ENQUEUED];
	stats->dequeued_count = all.values[QDEV_DEQUEUED];
	stats->enqueue_err_count = all.values[QDEV_ENQUEUE_ERRORS];
	stats->dequeue_err_count = all.values[QDEV_DEQUEUE_ERRORS];
	return 0;
}

void
qdev_stats_reset(struct rte_ml_dev *dev)
{
	struct qdev *qdev = qdev_of(dev);
	QDEV_WRITE_SCOPE(&qdev->query_lock);

	for (unsigned int i = QDEV_ENQUEUED; i <= QDEV_DEQUEUE_ERRORS; i++)
		qdev_stats_clear(qdev, NULL, i);
}

uint64_t
qdev_step_ns(const struct qdev *qdev, struct qdev_program *program, uint32_t index)
{
	return to_ns(qdev, qdev_load(&program->step_cycles[index]));
}

void
qdev_step_read(const struct qdev *qdev, struct qdev_program *program, uint32_t index,
	       struct rte_pmd_qdev_step *step)
{
	program->engine->describe_step(program->handle, index, step);
	step->total_ns = qdev_step_ns(qdev, program, index);
	step->nb_samples = qdev_load(&program->nb_timed_samples);
}

void
qdev_steps_clear(struct qdev_program *program)
{
	for (uint32_t i = 0; i < program->nb_timed_steps; i++)
		qdev_store(&program->step_cycles[i], 0);
	qdev_store(&program->nb_timed_samples, 0);
}

int
rte_pmd_qdev_model_steps(int16_t dev_id, uint16_t model_id, struct rte_pmd_qdev_step *steps,
			 unsigned int size)
{
	QDEV_FIND_SCOPE(qdev, dev_id);

	if (qdev == NULL)
		return -ENODEV;
	if (!qdev->args.layer_stats)
		return QDEV_FAIL(qdev, ENOTSUP, "steps are timed only with layer_stats=1");

	QDEV_READ_SCOPE(&qdev->query_lock);
	const struct qdev_model *model = qdev_model_get(qdev, model_id);

	if (model == NULL || (steps == NULL && size != 0))
		return -EINVAL;
	for (uint32_t i = 0; i < RTE_MIN(size, model->program->nb_timed_steps); i++)
		qdev_step_read(qdev, model->program, i, &steps[i]);
	return model->program->nb_timed_steps;
}
