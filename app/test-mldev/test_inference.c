/* SPDX-License-Identifier: BSD-3-Clause */

/* --test=inference_ordered and --test=inference_interleave: run samples and validate them. */

#include "inference.h"
#include "tests.h"

static int
run_together(struct device *device, const struct filelist *files, unsigned int count,
	     json_t *report)
{
	uint64_t repetitions = RTE_MAX(device->options->repetitions, UINT64_C(1));
	struct workload workloads[MAX_MODELS];
	unsigned int opened;
	int ret = 0;

	for (opened = 0; opened < count && ret == 0; opened++)
		ret = workload_open(&workloads[opened], device, &files[opened], report);
	if (ret == 0)
		ret = inference_run(workloads, count, repetitions);
	for (unsigned int w = 0; w < opened; w++) {
		if (ret == 0 && workload_matched(&workloads[w]))
			ret = workload_deliver(&workloads[w], repetitions);
		ret = workload_close(&workloads[w], ret);
	}
	return ret;
}

int
test_inference_ordered(struct device *device, json_t *report)
{
	int ret = device_start(device, device_requested_config(device));

	for (unsigned int m = 0; m < device->options->nb_models && ret == 0; m++)
		ret = run_together(device, &device->options->files[m], 1, report);
	return ret;
}

int
test_inference_interleave(struct device *device, json_t *report)
{
	struct device_config config = device_requested_config(device);

	config.nb_models = device->options->nb_models;
	if (device_start(device, config) < 0)
		return -1;
	return run_together(device, device->options->files, config.nb_models, report);
}
