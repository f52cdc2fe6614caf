/* SPDX-License-Identifier: BSD-3-Clause */

/* --test=profile: runs a model at full speed, and shows how its time divides among its steps. */

#include <math.h>
#include <stdlib.h>

#include "extensions.h"
#include "inference.h"
#include "meter.h"
#include "tests.h"

#define DEFAULT_BURST_SIZE 32

static const char full_bar[] = "####################";

struct profile {
	struct rte_pmd_qdev_step *before; /* The totals after the warm-up. */
	struct rte_pmd_qdev_step *after;
	unsigned int nb_steps;
	uint64_t nb_ops;
};

static int
allocate_steps(const struct model *model, struct profile *profile)
{
	int count = extensions_steps(model->device->id, model->id, NULL, 0);

	if (count < 0)
		return FAIL("--test=profile needs an ml_qdev device with layer_stats=1");
	if (count == 0)
		return FAIL("%s has no steps to time: it must run on the native engine, without "
			    "precise=1",
			    model->path);
	profile->nb_steps = count;
	profile->before = checked_calloc(count, sizeof(*profile->before));
	profile->after = checked_calloc(count, sizeof(*profile->after));
	return profile->before != NULL && profile->after != NULL ? 0 : -1;
}

static int
measure(const struct workload *workload, uint16_t burst_size, struct profile *profile)
{
	const struct model *model = &workload->model;
	const struct options *options = model->device->options;
	struct trial trial = meter_trial(options, "profile", burst_size);
	struct trial warmup = {"warm-up", burst_size, trial.rate, options->warmup, 0};
	struct measurement measurement;

	if (warmup.seconds > 0 && meter_run(workload, warmup, 0, &measurement) < 0)
		return -1;
	extensions_steps(model->device->id, model->id, profile->before, profile->nb_steps);
	if (meter_run(workload, trial, 0, &measurement) < 0)
		return -1;
	extensions_steps(model->device->id, model->id, profile->after, profile->nb_steps);
	profile->nb_ops = measurement.nb_ops;
	return 0;
}

static double
ns_per_op(const struct profile *profile, unsigned int step)
{
	return (double)(profile->after[step].total_ns - profile->before[step].total_ns) /
	       (double)profile->nb_ops;
}

static double
round_to_tenths(double value)
{
	return round(value * 10) / 10;
}

static void
report_profile(const struct workload *workload, uint16_t burst_size, const struct profile *profile)
{
	json_t *table = json_array();
	double total = 0;

	for (unsigned int s = 0; s < profile->nb_steps; s++)
		total += ns_per_op(profile, s);
	for (unsigned int s = 0; s < profile->nb_steps; s++) {
		const struct rte_pmd_qdev_step *step = &profile->after[s];
		double ns = ns_per_op(profile, s), share = total > 0 ? ns / total : 0;
		size_t bar_length = lround(share * (sizeof(full_bar) - 1));
		json_t *names = json_pack(
			"{s:o, s:o, s:o}", "algorithm", report_text(step->algorithm), "shape",
			report_text(step->shape), "layers", report_text(step->layers));
		json_t *row =
			json_pack("{s:i, s:f, s:f, s:s%}", "step", s, "ns/op", round_to_tenths(ns),
				  "%", round_to_tenths(100 * share), "", full_bar, bar_length);

		json_object_update(row, names);
		json_array_append_new(table, row);
		json_object_update_new(names,
				       json_pack("{s:f, s:f, s:s%}", "ns_per_op", ns, "share",
						 share, "bar", full_bar, bar_length));
		report_append(workload->report, "steps", names);
	}
	json_object_update_new(workload->report, json_pack("{s:i, s:f}", "burst_size", burst_size,
							   "ns_per_op", total));
	report_line("%s: %u step%s, %.1f ns an op in bursts of %u", workload->model.path,
		    profile->nb_steps, profile->nb_steps == 1 ? "" : "s", total, burst_size);
	report_table(table);
	json_decref(table);
}

static int
profile_model(struct device *device, const struct filelist *files, uint16_t burst_size,
	      json_t *report)
{
	struct profile profile = {0};
	struct workload workload;
	int ret = workload_open(&workload, device, files, report);

	if (ret == 0)
		ret = allocate_steps(&workload.model, &profile);
	if (ret == 0)
		ret = inference_before_timing(&workload);
	if (ret == 0)
		ret = measure(&workload, burst_size, &profile);
	if (ret == 0)
		report_profile(&workload, burst_size, &profile);
	free(profile.before);
	free(profile.after);
	return workload_close(&workload, ret);
}

int
test_profile(struct device *device, json_t *report)
{
	struct device_config config = device_requested_config(device);
	const struct options *options = device->options;
	uint16_t burst_size = options->burst_sizes[0];
	int ret;

	if (options->queue_size == 0)
		config.queue_size = burst_size != 0 ? burst_size : DEFAULT_BURST_SIZE;
	if (burst_size == 0)
		burst_size = RTE_MIN(config.queue_size, DEFAULT_BURST_SIZE);
	if (burst_size > config.queue_size)
		return FAIL("a burst of %u does not fit a queue of %u ops", burst_size,
			    config.queue_size);
	ret = device_start(device, config);
	for (unsigned int m = 0; m < options->nb_models && ret == 0; m++)
		ret = profile_model(device, &options->files[m], burst_size, report);
	return ret;
}
