/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * engine=onnxruntime, on the calling thread.
 *
 * It runs one sample at a time, because ONNX does not promise that the rows of a batch are
 * independent: dynamic quantization, for one, takes its scale from all of them. A sample's inputs
 * are copied to scratch, since ONNX Runtime needs them aligned, and its outputs are copied out.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "base/common.h"
#include "engines/engine.h"
#include "engines/onnxruntime/session.h"

#include <onnxruntime_session_options_config_keys.h>

/* How the name of each operator starts that takes a scale from all samples. */
#define DYNAMIC_OPERATORS "DynamicQuantize"

static int
to_errno(OrtStatus *status, struct qnn_error *error)
{
	OrtErrorCode code;

	if (status == NULL)
		return 0;
	code = qdev_ort->GetErrorCode(status);
	qdev_printable(error->text, sizeof(error->text), qdev_ort->GetErrorMessage(status));
	qdev_ort->ReleaseStatus(status);
	return code == ORT_INVALID_PROTOBUF || code == ORT_INVALID_GRAPH ? -EINVAL : -ENOTSUP;
}

static OrtStatus *
create_session(struct ort_model *model, const void *file, size_t size)
{
	OrtSessionOptions *options = NULL;
	/* Its own log would print a model's names raw, and a line for each failed op. */
	OrtStatus *status =
		qdev_ort->CreateEnv(ORT_LOGGING_LEVEL_FATAL, QDEV_DRIVER_NAME, &model->env);

	status = status ?: qdev_ort->DisableTelemetryEvents(model->env);
	status = status ?: qdev_ort->GetAllocatorWithDefaultOptions(&model->allocator);
	status = status ?: qdev_ort->CreateSessionOptions(&options);
	status = status ?: qdev_ort->SetIntraOpNumThreads(options, 1);
	status = status ?: qdev_ort->SetInterOpNumThreads(options, 1);
	/* On x86 without VNNI the default int8 kernels saturate their partial sums. */
	status = status ?:
			  qdev_ort->AddSessionConfigEntry(options, "session.x64quantprecision", "1");
	/*
	 * ONNX Runtime looks for external weights in the working folder by default. This path can
	 * hold no files.
	 */
	status = status ?:
			  qdev_ort->AddSessionConfigEntry(
				  options, kOrtSessionOptionsModelExternalInitializersFileFolderPath,
				  "/dev/null");
	status = status ?:
			  qdev_ort->CreateSessionFromArray(model->env, file, size, options,
							   &model->session);
	qdev_ort->ReleaseSessionOptions(options);
	return status;
}

static OrtStatus *
describe_port(struct ort_model *model, uint32_t index)
{
	bool is_input = index < model->nb_inputs;
	size_t number = is_input ? index : index - model->nb_inputs;
	const OrtTensorTypeAndShapeInfo *tensor = NULL;
	OrtTypeInfo *type = NULL;
	OrtStatus *status =
		(is_input ? qdev_ort->SessionGetInputName : qdev_ort->SessionGetOutputName)(
			model->session, number, model->allocator, &model->names[index]);

	status = status ?:
			  (is_input ? qdev_ort->SessionGetInputTypeInfo :
				      qdev_ort->SessionGetOutputTypeInfo)(model->session, number,
									  &type);
	status = status ?: qdev_ort->CastTypeInfoToTensorInfo(type, &tensor);
	if (tensor != NULL) {
		status = qdev_ort->GetTensorElementType(tensor, &model->own[index].type);
	} else {
		model->own[index].is_zipmap = true;
		model->zipmap = index;
	}
	qdev_ort->ReleaseTypeInfo(type);
	return status;
}

static int
describe_ports(struct ort_model *model, struct qnn_error *error)
{
	for (uint32_t i = 0; i < model->nb_ports; i++) {
		int ret = to_errno(describe_port(model, i), error);

		if (ret != 0)
			return ret;
	}
	for (uint32_t i = 0; i < model->nb_inputs; i++) {
		model->own[i].scratch_offset = model->scratch_size;
		model->scratch_size += RTE_ALIGN_CEIL(own_size(model, i) + 1, QNN_ALIGN);
	}
	for (uint32_t i = 0; i < model->nb_ports; i++)
		if (is_label(model, i) && model->zipmap == 0)
			return QDEV_REFUSE(error, ENOTSUP,
					   "output '%s' holds strings; train with integer labels",
					   model->ports[i].name);
	return 0;
}

static void
ort_unload(void *handle)
{
	struct ort_model *model = handle;

	for (uint32_t i = 0; i < model->nb_ports && model->names[i] != NULL; i++)
		model->allocator->Free(model->allocator, model->names[i]);
	for (uint32_t i = 0; i < model->nb_ports; i++)
		free(model->own[i].places);
	qdev_ort->ReleaseSession(model->session);
	qdev_ort->ReleaseEnv(model->env);
	qnn_model_free(model->inspected);
	free(model);
}

/* Takes over the inspected model, and points the signature at ports of its own. */
static struct ort_model *
create_model(struct qnn_model *inspected, struct qnn_signature *signature)
{
	uint32_t nb_inputs = signature->nb_inputs, nb_ports = nb_inputs + signature->nb_outputs;
	struct ort_model *model = calloc(1, sizeof(*model) + nb_ports * sizeof(*model->ports));

	if (model == NULL) {
		qnn_model_free(inspected);
		return NULL;
	}
	model->inspected = inspected;
	model->nb_inputs = nb_inputs;
	model->nb_ports = nb_ports;
	for (uint32_t i = 0; i < nb_ports; i++)
		model->ports[i] =
			i < nb_inputs ? signature->inputs[i] : signature->outputs[i - nb_inputs];
	signature->inputs = model->ports;
	signature->outputs = model->ports + nb_inputs;
	return model;
}

static int
ort_load(const void *file, size_t size, const struct qnn_config *config, void **handle,
	 struct qnn_signature *signature, struct qnn_error *error)
{
	struct qnn_model *inspected;
	struct ort_model *model;
	int ret;

	if (qdev_ort == NULL)
		return QDEV_REFUSE(error, ENOTSUP, "ONNX Runtime is older than the driver's build");
	ret = qnn_model_inspect(file, size, config, &inspected, error);
	if (ret != 0)
		return ret;
	*signature = *qnn_model_signature(inspected);
	model = create_model(inspected, signature);
	if (model == NULL)
		return QDEV_REFUSE(error, ENOMEM, "out of memory");

	model->has_dynamic_scales =
		memmem(file, size, DYNAMIC_OPERATORS, strlen(DYNAMIC_OPERATORS)) != NULL;
	if (signature->format != QNN_FORMAT_ONNX)
		ret = QDEV_REFUSE(error, ENOTSUP,
				  "ONNX Runtime does not read TFLite or tree frameworks' files");
	ret = ret ?: to_errno(create_session(model, file, size), error);
	ret = ret ?: describe_ports(model, error);
	ret = ret ?: qdev_ort_run_trials(model, error);
	if (ret != 0) {
		ort_unload(model);
		return ret;
	}
	*handle = model;
	return 0;
}

static size_t
ort_scratch_size(const void *handle)
{
	const struct ort_model *model = handle;

	return model->scratch_size;
}

static void
copy_input(const struct ort_model *model, uint32_t index, const char *from, void *to)
{
	if (!is_narrowed(model, index)) {
		memcpy(to, from, model->ports[index].size);
		return;
	}
	for (size_t i = 0; i < model->ports[index].nb_elements; i++) {
		float value;

		memcpy(&value, from + i * sizeof(value), sizeof(value));
		((double *)to)[i] = value;
	}
}

static bool
copy_output(const struct ort_model *model, uint32_t index, OrtValue *tensor, char *to)
{
	const struct qnn_port *port = &model->ports[index];
	const uint32_t *places = model->own[index].places;
	void *data;

	if (qdev_ort_measure(tensor, NULL) != port->nb_elements ||
	    !is_ok(qdev_ort->GetTensorMutableData(tensor, &data)))
		return false;
	if (places != NULL) {
		for (size_t i = 0; i < port->nb_elements; i++)
			memcpy(to + places[i] * sizeof(float), (float *)data + i, sizeof(float));
		return true;
	}
	if (!is_narrowed(model, index)) {
		memcpy(to, data, port->size);
		return true;
	}
	for (size_t i = 0; i < port->nb_elements; i++) {
		float value = ((const double *)data)[i];

		memcpy(to + i * sizeof(value), &value, sizeof(value));
	}
	return true;
}

static bool
copy_result(const struct ort_model *model, OrtValue *const *values, uint32_t index, void *to)
{
	OrtValue *probabilities;
	bool ok;

	if (is_label(model, index))
		return qdev_ort_copy_label(model, values, index, to);
	if (!model->own[index].is_zipmap)
		return copy_output(model, index, values[index], to);
	probabilities = qdev_ort_zipmap_part(model, values[index], ZIPMAP_PROBABILITIES);
	ok = copy_output(model, index, probabilities, to);
	qdev_ort->ReleaseValue(probabilities);
	return ok;
}

static uint64_t
ort_run(const void *handle, void *scratch, const struct qnn_batch *batch)
{
	const struct ort_model *model = handle;
	OrtValue *values[2 * QNN_MAX_IO];
	uint64_t failed = 0;

	memset(values, 0, model->nb_ports * sizeof(*values));
	for (uint32_t s = 0; s < batch->nb_samples; s++) {
		bool ok;

		for (uint32_t i = 0; i < model->nb_inputs; i++)
			copy_input(model, i, batch->inputs[i][s],
				   (char *)scratch + model->own[i].scratch_offset);
		ok = is_ok(qdev_ort_run(model, scratch, 1, values));
		for (uint32_t i = model->nb_inputs; ok && i < model->nb_ports; i++)
			ok = copy_result(model, values, i, batch->outputs[i - model->nb_inputs][s]);
		qdev_ort_release(model, values);
		failed |= (uint64_t)!ok << s;
	}
	return failed;
}

const struct qdev_engine qdev_engine_onnxruntime = {
	.name = "onnxruntime",
	.load = ort_load,
	.unload = ort_unload,
	.scratch_size = ort_scratch_size,
	.run = ort_run,
};
