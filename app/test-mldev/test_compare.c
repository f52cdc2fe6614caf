/* SPDX-License-Identifier: BSD-3-Clause */

#include <math.h>

#include "inference.h"
#include "tests.h"
#include "validate.h"

struct errors {
	long double max;
	long double sum_of_squares;
	long double largest_reference;
	size_t worst_sample;
	uint64_t nb_different;
	uint64_t nb_other_argmax;
};

static int
check_same_outputs(const struct model *model, const struct model *other)
{
	bool same = model->inputs.nb_elements == other->inputs.nb_elements &&
		    model->outputs.count == other->outputs.count;

	for (unsigned int t = 0; same && t < model->outputs.count; t++)
		same = model->outputs.list[t].info.nb_elements ==
		       other->outputs.list[t].info.nb_elements;
	if (!same)
		return FAIL("%s: the two devices give its tensors different sizes", model->path);
	return 0;
}

static struct errors
measure_errors(const struct samples *results, const struct samples *reference, unsigned int output)
{
	const struct tensor *tensor = &results->tensors->list[output];
	const struct tensor *twin = &reference->tensors->list[output];
	struct errors errors = {0};

	for (size_t sample = 0; sample < results->count; sample++) {
		for (size_t i = 0; i < tensor->info.nb_elements; i++) {
			long double expected = samples_value(reference, sample, twin, i);
			long double error =
				validate_error(samples_value(results, sample, tensor, i), expected);

			if (error > errors.max) {
				errors.max = error;
				errors.worst_sample = sample;
			}
			if (isfinite(expected))
				errors.largest_reference =
					fmaxl(errors.largest_reference, fabsl(expected));
			errors.sum_of_squares += error * error;
			errors.nb_different += error > 0;
		}
		errors.nb_other_argmax += samples_argmax(results, sample, tensor) !=
					  samples_argmax(reference, sample, twin);
	}
	return errors;
}

static void
report_errors(const struct workload *tested, const struct workload *trusted)
{
	const struct tensors *outputs = &tested->model.outputs;

	for (unsigned int t = 0; t < outputs->count; t++) {
		struct errors errors = measure_errors(&tested->results, &trusted->results, t);
		const struct rte_ml_io_info *info = &outputs->list[t].info;
		uint64_t nb_values = info->nb_elements * tested->results.count;
		long double relative = errors.max > 0 ? errors.max / errors.largest_reference : 0;
		long double rms = sqrtl(errors.sum_of_squares / (long double)nb_values);

		report_append(tested->report, "errors",
			      json_pack("{s:o, s:o, s:o, s:o, s:I, s:I, s:I, s:I}", "output",
					report_text(info->name), "max_error",
					report_number((double)errors.max), "max_relative",
					report_number((double)relative), "rms_error",
					report_number((double)rms), "worst_sample",
					(json_int_t)errors.worst_sample, "values",
					(json_int_t)nb_values, "differing",
					(json_int_t)errors.nb_different, "other_argmax",
					(json_int_t)errors.nb_other_argmax));
	}
	report_line("%s: %zu samples on device %d against device %d", tested->model.path,
		    tested->results.count, tested->model.device->id, trusted->model.device->id);
	report_table(json_object_get(tested->report, "errors"));
}

static int
compare_results(struct workload *tested, struct workload *trusted)
{
	struct tolerance tolerance = tested->model.device->options->tolerance;

	if (check_same_outputs(&tested->model, &trusted->model) < 0 ||
	    inference_run(tested, 1, 1) < 0 || inference_run(trusted, 1, 1) < 0)
		return -1;
	report_errors(tested, trusted);
	for (size_t sample = 0; tolerance.given && sample < tested->results.count; sample++) {
		struct samples result = samples_slice(&tested->results, sample);

		if (validate_sample(tested->model.path, &result, &trusted->results, sample,
				    tolerance) < 0)
			return -1;
	}
	return workload_publish(tested);
}

static int
compare_model(struct device *device, struct device *other, const struct filelist *files,
	      json_t *report)
{
	struct filelist inputs_only = {.model = files->model, .input = files->input};
	struct workload tested, trusted;
	int ret = workload_open(&tested, device, files, report);

	if (ret == 0) {
		ret = workload_open(&trusted, other, &inputs_only, NULL);
		if (ret == 0)
			ret = compare_results(&tested, &trusted);
		ret = workload_close(&trusted, ret);
	}
	return workload_close(&tested, ret);
}

int
test_compare(struct device *device, json_t *report)
{
	const struct options *options = device->options;
	struct device_config config = device_requested_config(device);
	struct device other;
	int ret;

	if (options->ref_dev_id == device->id)
		return FAIL("compare needs two devices, but both are device %d", device->id);
	if (device_find(&other, options->ref_dev_id, options) < 0)
		return -1;
	ret = device_start(device, config) < 0 ? -1 : device_start(&other, config);
	for (unsigned int m = 0; m < options->nb_models && ret == 0; m++)
		ret = compare_model(device, &other, &options->files[m], report);
	return device_close(&other) < 0 ? -1 : ret;
}
