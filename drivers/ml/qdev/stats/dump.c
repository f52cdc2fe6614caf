/* SPDX-License-Identifier: BSD-3-Clause */

/* The device's state as text, for people. */

#include <inttypes.h>
#include <string.h>

#include "stats/stats.h"

static void
dump_stats(struct qdev *qdev, struct qdev_model *model, FILE *file)
{
	struct qdev_stats stats;

	qdev_stats_read(qdev, model, &stats);
	for (unsigned int i = 0; i < stats.count; i++)
		fprintf(file, "    %-22s %" PRIu64 "\n", stats.names[i], stats.values[i]);
}

static void
dump_side(const struct qdev_side *side, const char *noun, FILE *file)
{
	for (uint32_t t = 0; t < side->layout.nb_tensors; t++) {
		const struct rte_ml_io_info *info = &side->info[t];

		fprintf(file, "    %s %u '%s': %s [", noun, t, info->name,
			qdev_io_type_name(side->converters[t].format.type));
		for (uint32_t d = 0; d < info->nb_dims; d++)
			fprintf(file, "%s%u", d == 0 ? "" : ", ", info->shape[d]);
		fprintf(file, "], scale %g, zero point %" PRId64 "\n", info->scale,
			info->zero_point);
	}
}

static void
dump_metadata(const struct qdev_metadata *metadata, FILE *file)
{
	for (size_t i = 0; i < metadata->count; i++) {
		const struct qdev_metadata_pair *pair = &metadata->pairs[i];
		char key[128], value[1024];

		fprintf(file, "    metadata %s: %s%s\n",
			qdev_printable(key, sizeof(key), pair->key),
			qdev_printable(value, sizeof(value), pair->value),
			strlen(pair->value) >= sizeof(value) ? "..." : "");
	}
}

static void
dump_steps(const struct qdev *qdev, struct qdev_program *program, FILE *file)
{
	for (uint32_t i = 0; i < program->nb_timed_steps; i++) {
		struct rte_pmd_qdev_step step;

		qdev_step_read(qdev, program, i, &step);
		fprintf(file, "    step %u: %.1f ns per sample, %s giving %s, for %s\n", i,
			(double)step.total_ns / RTE_MAX(step.nb_samples, UINT64_C(1)),
			step.algorithm, step.shape, step.layers);
	}
}

static void
dump_model(struct qdev *qdev, uint16_t id, struct qdev_model *model, FILE *file)
{
	fprintf(file, "  model %u '%s': %s, from a file of %zu bytes\n", id, model->name,
		qdev_model_is_started(qdev, id) ? "started" : "stopped", model->program->file_size);
	fprintf(file, "    engine %s, as %s\n", model->program->engine->name,
		model->program->reason.text);
	dump_side(&model->inputs, "input", file);
	dump_side(&model->outputs, "output", file);
	dump_metadata(&model->program->metadata, file);
	dump_stats(qdev, model, file);
	dump_steps(qdev, model->program, file);
}

int
qdev_dev_dump(struct rte_ml_dev *dev, FILE *file)
{
	struct qdev *qdev = qdev_of(dev);
	struct qdev_args args = qdev->args;
	struct qdev_queue *queue;
	QDEV_READ_SCOPE(&qdev->query_lock);

	fprintf(file, "device %d '%s': %s, %s kernels\n  arguments in force: ", qdev->id,
		qdev->name, qdev_state_name(qdev->state), simd_isa_name(qdev->isa));
	qdev_sim_get(&qdev->sim, &args.timing, &args.faults);
	qdev_args_print(&args, file);
	fputs("\n  counters\n", file);
	dump_stats(qdev, NULL, file);

	QDEV_FOREACH_QUEUE(qdev, queue)
		fprintf(file, "  queue pair %u: %u of %u descriptors in use%s\n", queue->id,
			qdev_queue_count(queue), queue->nb_desc,
			qdev_load(&queue->hold_at) != QDEV_NOT_HELD ? ", held" : "");
	for (uint16_t id = 0; id < qdev->nb_models; id++) {
		struct qdev_model *model = qdev_loaded_model(&qdev->models, id);

		if (model != NULL)
			dump_model(qdev, id, model, file);
	}
	return 0;
}
