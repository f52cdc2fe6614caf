/* SPDX-License-Identifier: BSD-3-Clause */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "request.h"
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

static int
get_inputs(struct workload *workload, const struct options *options)
{
	const struct tensors *tensors = &workload->model.inputs;
	size_t count = options->samples;

	if (workload->files->input != NULL)
		return sample_file_read(workload->files->input, tensors, options->quantized_io,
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
	if (sample_file_read(files->reference, &workload->model.outputs, options->quantized_io,
			     &workload->reference) < 0)
		return -1;
	if (workload->reference.count != workload->inputs.count)
		return FAIL("%s: expected %zu samples, as in %s, found %zu", files->reference,
			    workload->inputs.count, files->input, workload->reference.count);
	return 0;
}

int
workload_open(struct workload *workload, struct device *device, const struct filelist *files,
	      json_t *report)
{
	const struct options *options = device->options;
	struct model *model = &workload->model;

	*workload = (struct workload){.files = files,
				      .model = {.device = device, .path = files->model}};
	workload->report = report_append(report, "models",
					 json_pack("{s:o}", "path", report_text(files->model)));
	if (model_load(model) < 0 || model_start(model) < 0 || get_inputs(workload, options) < 0 ||
	    get_reference(workload, options) < 0 || quantize_inputs(model, &workload->inputs) < 0)
		return -1;
	json_object_set_new(workload->report, "samples",
			    json_integer((json_int_t)workload->inputs.count));
	if (options->debug)
		rte_ml_dev_dump(device->id, stdout);
	return samples_alloc(&workload->results, &model->outputs, workload->inputs.count,
			     options->quantized_io ? VERBATIM_ALL : VERBATIM_WIDE_INTEGERS);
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
	samples_free(&workload->inputs);
	samples_free(&workload->reference);
	samples_free(&workload->results);
	return model_unload(model) < 0 ? -1 : ret;
}
