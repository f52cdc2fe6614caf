/* SPDX-License-Identifier: BSD-3-Clause */

/* Gets a model's inputs and reference ready for a run, and deals with its results. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "converter.h"
#include "result_paths.h"
#include "sample_file.h"
#include "show.h"
#include "workload.h"

/* Enough samples that branch predictors cannot learn them, but few of a large model. */
#define GENERATED_ELEMENTS (128 * 1024)
#define MIN_GENERATED 8
#define MAX_GENERATED 4096

static int
quantize_sample(const struct converter *converter, struct samples *inputs, size_t sample,
		uint8_t *quantized)
{
	if (converter_quantize(converter, samples_floats(inputs, sample), quantized) < 0)
		return -1;
	for (unsigned int t = 0; t < inputs->tensors->count; t++) {
		const struct tensor *tensor = &inputs->tensors->list[t];

		if (!samples_are_verbatim(inputs, tensor))
			memcpy(samples_bytes(inputs, sample) + tensor->first_byte,
			       quantized + tensor->first_byte, tensor->info.size);
	}
	return 0;
}

static int
quantize_inputs(const struct model *model, struct samples *inputs)
{
	struct converter converter;
	uint8_t *quantized;
	int ret;

	if (inputs->verbatim == VERBATIM_ALL)
		return 0;
	quantized = checked_calloc(1, model->inputs.nb_bytes);
	if (quantized == NULL)
		return -1;
	ret = converter_init(&converter, model, &model->inputs);
	for (size_t sample = 0; sample < inputs->count && ret == 0; sample++)
		ret = quantize_sample(&converter, inputs, sample, quantized);
	converter_free(&converter);
	free(quantized);
	return ret;
}

int
workload_get_inputs(struct workload *workload)
{
	const struct options *options = workload->model.device->options;
	const struct tensors *tensors = &workload->model.inputs;
	size_t count = options->samples;

	if (workload->files->input != NULL)
		return sample_file_read(workload->files->input, tensors, options->quantized_io, 0,
					&workload->inputs);
	if (count == 0) {
		count = RTE_MIN(GENERATED_ELEMENTS / tensors->nb_elements, (size_t)MAX_GENERATED);
		count = RTE_MAX(count, (size_t)MIN_GENERATED);
	}
	return samples_generate(&workload->inputs, tensors, count);
}

static int
get_reference(struct workload *workload, const struct options *options)
{
	const struct filelist *files = workload->files;

	if (files->reference == NULL)
		return 0;
	if (sample_file_read(files->reference, &workload->outputs, options->quantized_io,
			     workload->inputs.count, &workload->reference) < 0) {
		if (workload->outputs.count > 1)
			report_line("A reference holds all %u outputs, or the one of --only_output",
				    workload->outputs.count);
		return -1;
	}
	if (workload->reference.count != workload->inputs.count)
		return FAIL("%s: expected %zu samples, as in %s, found %zu", files->reference,
			    workload->inputs.count, files->input, workload->reference.count);
	return validation_init(&workload->validation, &workload->results, &workload->reference,
			       options->tolerance);
}

int
workload_load(struct workload *workload, struct device *device, const struct filelist *files,
	      json_t *report)
{
	struct model *model = &workload->model;

	*workload = (struct workload){.files = files,
				      .model = {.device = device, .path = files->model}};
	workload->report = report_append(report, "models",
					 json_pack("{s:o}", "path", report_text(files->model)));
	if (model_load(model) < 0 || model_start(model) < 0)
		return -1;
	workload->outputs = model->outputs;
	return 0;
}

int
workload_select_output(struct workload *workload)
{
	const char *name = workload->model.device->options->only_output;
	struct tensors *outputs = &workload->outputs;
	const struct tensor *tensor;
	unsigned long index;
	char *end;

	if (name == NULL)
		return 0;
	tensor = tensors_find(outputs, name);
	index = strtoul(name, &end, 10);
	if (tensor == NULL && end != name && *end == '\0' && index < outputs->count)
		tensor = &outputs->list[index];
	if (tensor == NULL)
		return FAIL("--only_output: %s has no output '%s'; its last is %u, \"%s\" (see "
			    "--test=info)",
			    workload->model.path, name, outputs->count - 1,
			    outputs->list[outputs->count - 1].info.name);
	workload->only_output = *tensor;
	workload->only_output.first_byte = workload->only_output.first_element = 0;
	outputs->list = &workload->only_output;
	outputs->count = 1;
	outputs->nb_bytes = tensor->info.size;
	outputs->nb_elements = tensor->info.nb_elements;
	return 0;
}

int
workload_prepare(struct workload *workload)
{
	const struct device *device = workload->model.device;
	const struct options *options = device->options;

	if (samples_alloc(&workload->results, &workload->outputs, workload->inputs.count,
			  options->quantized_io ? VERBATIM_ALL : VERBATIM_WIDE_INTEGERS) < 0 ||
	    get_reference(workload, options) < 0 ||
	    quantize_inputs(&workload->model, &workload->inputs) < 0)
		return -1;
	json_object_set_new(workload->report, "samples",
			    json_integer((json_int_t)workload->inputs.count));
	if (options->debug)
		rte_ml_dev_dump(device->id, stdout);
	return 0;
}

int
workload_open(struct workload *workload, struct device *device, const struct filelist *files,
	      json_t *report)
{
	if (workload_load(workload, device, files, report) < 0 ||
	    workload_select_output(workload) < 0 || workload_get_inputs(workload) < 0)
		return -1;
	return workload_prepare(workload);
}

void
workload_take_result(struct workload *workload, uint64_t op_number, const struct samples *result)
{
	const struct tensor *first = &result->tensors->list[workload->outputs.list[0].index];
	size_t sample = op_number % workload->inputs.count;
	struct samples selected = *result;

	selected.tensors = &workload->outputs;
	selected.bytes += first->first_byte;
	selected.floats += first->first_element;
	if (op_number == sample)
		samples_put(&workload->results, sample, &selected);
	if (workload->reference.count > 0)
		validation_check(&workload->validation, &selected, sample);
}

bool
workload_matched(const struct workload *workload)
{
	const struct options *options = workload->model.device->options;
	const struct validation *validation = &workload->validation;
	const char *output = workload->files->output;
	char suffix[32];

	if (validation_conclude(validation, workload->model.path, workload->report))
		return true;
	snprintf(suffix, sizeof(suffix), ".%zu", validation->first.sample);
	if (options->debug && output != NULL &&
	    result_paths_check_debug(options, output, suffix) == 0)
		sample_file_write(output, suffix, &validation->first_result);
	return false;
}

int
workload_publish(const struct workload *workload)
{
	const char *output = workload->files->output;

	show_samples(&workload->inputs, &workload->results, workload->model.device->options->show,
		     workload->report);
	return output != NULL ? sample_file_write(output, "", &workload->results) : 0;
}

int
workload_deliver(const struct workload *workload, uint64_t repetitions)
{
	const struct filelist *files = workload->files;
	size_t count = workload->inputs.count;
	uint64_t nb_ops = count * repetitions;

	report_line("%s: %" PRIu64 " op%s on %zu %ssample%s, %s%s", files->model, nb_ops,
		    nb_ops == 1 ? "" : "s", count, files->input == NULL ? "generated " : "",
		    count == 1 ? "" : "s",
		    files->reference != NULL ? "all matching " : "with no reference to check",
		    files->reference != NULL ? files->reference : "");
	json_object_set_new(workload->report, "ops", json_integer((json_int_t)nb_ops));
	json_object_set_new(workload->report, "validated", json_boolean(files->reference != NULL));
	return workload_publish(workload);
}

int
workload_close(struct workload *workload, int ret)
{
	struct model *model = &workload->model;

	if (ret == 0)
		ret = device_report_model_stats(model->device, model->id, workload->report);
	validation_free(&workload->validation);
	samples_free(&workload->inputs);
	samples_free(&workload->reference);
	samples_free(&workload->results);
	return model_unload(model) < 0 ? -1 : ret;
}
