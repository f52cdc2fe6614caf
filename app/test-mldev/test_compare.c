/* SPDX-License-Identifier: BSD-3-Clause */

/* --test=compare: runs the same inputs on two devices or two models, and measures the gap. */

#include <math.h>

#include "inference.h"
#include "pairing.h"
#include "tests.h"

struct errors {
	long double max;
	long double sum_of_squares;
	long double largest_reference;
	size_t worst_sample;
	uint64_t nb_different;
	uint64_t nb_other_argmax;
};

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
report_errors(const struct workload *tested, const struct samples *reference)
{
	const struct tensors *outputs = &tested->outputs;

	for (unsigned int t = 0; t < outputs->count; t++) {
		struct errors errors = measure_errors(&tested->results, reference, t);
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
	report_table(json_object_get(tested->report, "errors"));
}

static void
report_verdicts(const struct workload *tested, const struct samples *reference)
{
	struct verdict_rule rule = verdict_choose(reference);
	size_t nb_changed = 0;

	if (rule.kind == VERDICT_NONE)
		return;
	for (size_t sample = 0; sample < reference->count; sample++) {
		struct samples result = samples_slice(&tested->results, sample);

		nb_changed += verdict_differs(rule, &result, reference, sample);
	}
	json_object_set_new(tested->report, "changed_verdicts", report_integer(nb_changed));
	report_line("  %zu of %zu verdicts changed (%.2f%%), by %s \"%s\"", nb_changed,
		    reference->count, 100.0 * (double)nb_changed / (double)reference->count,
		    verdict_describe(rule), tested->outputs.list[rule.output].info.name);
}

/* Whether the real values of one element vary over the samples, but its quantized levels do not. */
static bool
is_flattened(const struct samples *inputs, const struct tensor *tensor, size_t index)
{
	struct samples levels = *inputs;
	bool varies = false;

	levels.verbatim = VERBATIM_ALL;
	for (size_t sample = 1; sample < inputs->count; sample++) {
		if (samples_value(&levels, sample, tensor, index) !=
		    samples_value(&levels, 0, tensor, index))
			return false;
		varies |= samples_value(inputs, sample, tensor, index) !=
			  samples_value(inputs, 0, tensor, index);
	}
	return varies;
}

/* Two devices that run one file lose the same at its inputs, so their errors cannot show that. */
static void
report_flattened_inputs(const struct workload *tested)
{
	const struct tensors *tensors = tested->inputs.tensors;
	size_t count = 0;

	for (unsigned int t = 0; t < tensors->count; t++) {
		const struct tensor *tensor = &tensors->list[t];

		for (size_t i = 0; tensor_is_quantized(tensor) && i < tensor->info.nb_elements; i++)
			count += is_flattened(&tested->inputs, tensor, i);
	}
	json_object_set_new(tested->report, "flattened_inputs", report_integer(count));
	if (count > 0)
		report_line("  quantization makes %zu of the %zu input values the same in every "
			    "sample: scale the features",
			    count, tensors->nb_elements);
}

static int
check_tolerance(struct workload *tested, const struct samples *reference)
{
	struct tolerance tolerance = tested->model.device->options->tolerance;
	struct validation validation;
	int ret;

	if (!tolerance.given)
		return workload_publish(tested);
	ret = validation_init(&validation, &tested->results, reference, tolerance);
	for (size_t sample = 0; sample < reference->count && ret == 0; sample++) {
		struct samples result = samples_slice(&tested->results, sample);

		validation_check(&validation, &result, sample);
	}
	if (ret == 0 && validation_conclude(&validation, tested->model.path, tested->report))
		ret = workload_publish(tested);
	validation_free(&validation);
	return ret;
}

static int
compare_results(struct workload *tested, struct workload *trusted, const struct tensors *twins)
{
	struct samples reference;

	if (pairing_share_inputs(tested, trusted) < 0 || workload_prepare(tested) < 0 ||
	    workload_prepare(trusted) < 0 || inference_run(tested, 1, 1) < 0 ||
	    !workload_matched(tested) || inference_run(trusted, 1, 1) < 0)
		return -1;
	reference = trusted->results;
	reference.tensors = twins;
	report_line("%s on device %d against %s on device %d, %zu %ssamples", tested->model.path,
		    tested->model.device->id, trusted->model.path, trusted->model.device->id,
		    reference.count, tested->files->input == NULL ? "generated " : "");
	report_errors(tested, &reference);
	report_verdicts(tested, &reference);
	report_flattened_inputs(tested);
	return check_tolerance(tested, &reference);
}

static int
compare_model(struct device *device, struct device *other, const struct filelist *files,
	      json_t *report)
{
	const char *ref_model = device->options->ref_model;
	struct filelist other_files = {ref_model != NULL ? ref_model : files->model,
				       .input = files->input};
	struct workload tested, trusted;
	struct tensors twins = {0};
	int ret = workload_load(&tested, device, files, report);

	if (ret == 0) {
		if (workload_load(&trusted, other, &other_files, NULL) < 0 ||
		    workload_select_output(&tested) < 0 ||
		    pairing_match_outputs(&tested, &trusted, &twins) < 0 ||
		    compare_results(&tested, &trusted, &twins) < 0)
			ret = -1;
		tensors_free(&twins);
		ret = workload_close(&trusted, ret);
	}
	return workload_close(&tested, ret);
}

static int
compare_models(struct device *device, struct device *other, json_t *report)
{
	for (unsigned int m = 0; m < device->options->nb_models; m++) {
		if (compare_model(device, other, &device->options->files[m], report) < 0)
			return -1;
	}
	return 0;
}

int
test_compare(struct device *device, json_t *report)
{
	const struct options *options = device->options;
	struct device_config config = device_requested_config(device);
	struct device other;
	int ret = -1;

	if (options->ref_dev_id == device->id) {
		if (options->ref_model == NULL)
			return FAIL("compare needs two devices or --ref_model, but both sides are "
				    "device %d",
				    device->id);
		config.nb_models = 2;
		return device_start(device, config) < 0 ? -1 :
							  compare_models(device, device, report);
	}
	if (device_find(&other, options->ref_dev_id, options) < 0)
		return -1;
	if (device_start(device, config) == 0 && device_start(&other, config) == 0)
		ret = compare_models(device, &other, report);
	return device_close(&other) < 0 ? -1 : ret;
}
