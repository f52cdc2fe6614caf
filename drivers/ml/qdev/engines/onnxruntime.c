/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * engine=onnxruntime, on the calling thread. A context has a staging buffer for each tensor, and
 * tensors over it for every batch size, so a run only copies and calls.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <onnxruntime_c_api.h>
#include <rte_common.h>

#include "base/common.h"
#include "engines/engine.h"

/*
 * ONNX Runtime orders its sums by the batch size, and the long sums over a large sample then move
 * its result. Only small samples are batched: there the cost of a call outweighs the arithmetic.
 */
#define MAX_BATCHED_SAMPLE_SIZE 2048

/* Classifiers as exporters write them have outputs that are no tensors of numbers. */
enum port_kind {
	PORT_TENSOR,
	PORT_ZIPMAP,
	PORT_STRING_LABEL,
};

/* Inputs come first in each array, then outputs. */
struct ort_model {
	struct qnn_model *inspected; /* Owns the signature. */
	OrtEnv *env;
	OrtSession *session;
	OrtAllocator *allocator;
	uint32_t nb_inputs;
	uint32_t nb_ports;
	uint32_t max_samples; /* Of one run. Above 1 only if every first dimension is free. */
	uint32_t zipmap;      /* The port whose keys number the string labels, or 0. */
	char *names[2 * QNN_MAX_IO];
	enum port_kind kinds[2 * QNN_MAX_IO];
	ONNXTensorElementDataType types[2 * QNN_MAX_IO];
	struct qnn_port ports[2 * QNN_MAX_IO];
};

struct ort_context {
	const struct ort_model *model;
	char *staging[2 * QNN_MAX_IO];
	OrtValue *values[QNN_MAX_BATCH][2 * QNN_MAX_IO]; /* Row n is for n + 1 samples. */
};

static const OrtApi *ort;

RTE_INIT(ort_init)
{
	ort = OrtGetApiBase()->GetApi(ORT_API_VERSION);
}

static bool
is_ok(OrtStatus *status)
{
	if (status != NULL)
		ort->ReleaseStatus(status);
	return status == NULL;
}

static int
to_errno(OrtStatus *status, struct qnn_error *error)
{
	OrtErrorCode code;

	if (status == NULL)
		return 0;
	code = ort->GetErrorCode(status);
	qdev_printable(error->text, sizeof(error->text), ort->GetErrorMessage(status));
	ort->ReleaseStatus(status);
	return code == ORT_INVALID_PROTOBUF || code == ORT_INVALID_GRAPH ? -EINVAL : -ENOTSUP;
}

static OrtStatus *
create_session(struct ort_model *model, const void *file, size_t size)
{
	OrtSessionOptions *options = NULL;
	/* Its own log would print a model's names raw, and a line for each failed op. */
	OrtStatus *status = ort->CreateEnv(ORT_LOGGING_LEVEL_FATAL, QDEV_DRIVER_NAME, &model->env);

	status = status ?: ort->DisableTelemetryEvents(model->env);
	status = status ?: ort->GetAllocatorWithDefaultOptions(&model->allocator);
	status = status ?: ort->CreateSessionOptions(&options);
	status = status ?: ort->SetIntraOpNumThreads(options, 1);
	status = status ?: ort->SetInterOpNumThreads(options, 1);
	/* On x86 without VNNI the default int8 kernels saturate their partial sums. */
	status = status ?: ort->AddSessionConfigEntry(options, "session.x64quantprecision", "1");
	status = status ?:
			  ort->CreateSessionFromArray(model->env, file, size, options,
						      &model->session);
	ort->ReleaseSessionOptions(options);
	return status;
}

static OrtStatus *
classify_port(struct ort_model *model, uint32_t index, const OrtTypeInfo *type)
{
	const OrtTensorTypeAndShapeInfo *tensor = NULL;
	OrtStatus *status = ort->CastTypeInfoToTensorInfo(type, &tensor);
	int64_t first_dimension = 1;

	if (status != NULL || tensor == NULL) {
		model->kinds[index] = PORT_ZIPMAP;
		model->zipmap = index;
		return status;
	}
	status = ort->GetTensorElementType(tensor, &model->types[index]);
	status = status ?: ort->GetDimensions(tensor, &first_dimension, 1);
	if (model->types[index] == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING)
		model->kinds[index] = PORT_STRING_LABEL;
	if (first_dimension >= 0)
		model->max_samples = 1;
	return status;
}

static OrtStatus *
describe_port(struct ort_model *model, uint32_t index)
{
	bool is_input = index < model->nb_inputs;
	size_t number = is_input ? index : index - model->nb_inputs;
	OrtTypeInfo *type = NULL;
	OrtStatus *status = (is_input ? ort->SessionGetInputName : ort->SessionGetOutputName)(
		model->session, number, model->allocator, &model->names[index]);

	status = status ?:
			  (is_input ? ort->SessionGetInputTypeInfo :
				      ort->SessionGetOutputTypeInfo)(model->session, number, &type);
	status = status ?: classify_port(model, index, type);
	ort->ReleaseTypeInfo(type);
	return status;
}

static int
describe_ports(struct ort_model *model, const struct qnn_signature *signature,
	       struct qnn_error *error)
{
	uint64_t sample_size = 0;

	model->nb_inputs = signature->nb_inputs;
	model->nb_ports = signature->nb_inputs + signature->nb_outputs;
	model->max_samples = QNN_MAX_BATCH;
	for (uint32_t i = 0; i < model->nb_ports; i++) {
		int ret = to_errno(describe_port(model, i), error);

		if (ret != 0)
			return ret;
		model->ports[i] = i < model->nb_inputs ? signature->inputs[i] :
							 signature->outputs[i - model->nb_inputs];
		sample_size += model->ports[i].size;
	}
	for (uint32_t i = 0; i < model->nb_ports; i++)
		if (model->kinds[i] == PORT_STRING_LABEL && model->zipmap == 0)
			return QDEV_REFUSE(error, ENOTSUP,
					   "output '%s' holds strings; train with integer labels",
					   model->ports[i].name);
	if (sample_size > MAX_BATCHED_SAMPLE_SIZE)
		model->max_samples = 1;
	return 0;
}

static void
ort_unload(void *handle)
{
	struct ort_model *model = handle;

	for (uint32_t i = 0; i < model->nb_ports && model->names[i] != NULL; i++)
		model->allocator->Free(model->allocator, model->names[i]);
	ort->ReleaseSession(model->session);
	ort->ReleaseEnv(model->env);
	qnn_model_free(model->inspected);
	free(model);
}

static int
ort_load(const void *file, size_t size, const struct qnn_config *config, void **handle,
	 struct qnn_signature *signature, struct qnn_error *error)
{
	struct ort_model *model;
	int ret;

	if (ort == NULL)
		return QDEV_REFUSE(error, ENOTSUP, "ONNX Runtime is older than the driver's build");
	model = calloc(1, sizeof(*model));
	if (model == NULL)
		return QDEV_REFUSE(error, ENOMEM, "out of memory");

	ret = qnn_model_inspect(file, size, config, &model->inspected, error);
	if (ret == 0) {
		*signature = *qnn_model_signature(model->inspected);
		ret = signature->format == QNN_FORMAT_ONNX ?
			      to_errno(create_session(model, file, size), error) :
			      QDEV_REFUSE(error, ENOTSUP,
					  "ONNX Runtime does not read TFLite files");
	}
	if (ret == 0)
		ret = describe_ports(model, signature, error);
	if (ret != 0) {
		ort_unload(model);
		return ret;
	}
	*handle = model;
	return 0;
}

static void
ort_context_free(void *arg)
{
	struct ort_context *context = arg;

	for (uint32_t i = 0; i < context->model->nb_ports; i++) {
		for (uint32_t n = 0; n < context->model->max_samples; n++)
			ort->ReleaseValue(context->values[n][i]);
		free(context->staging[i]);
	}
	free(context);
}

static bool
bind_port(struct ort_context *context, uint32_t index)
{
	const struct ort_model *model = context->model;
	const struct qnn_port *port = &model->ports[index];
	size_t size = RTE_ALIGN_CEIL((size_t)port->size * model->max_samples, QNN_ALIGN);
	int64_t shape[QNN_MAX_RANK] = {0};

	context->staging[index] = aligned_alloc(QNN_ALIGN, size);
	if (context->staging[index] == NULL)
		return false;
	for (uint32_t d = 0; d < port->shape.rank; d++)
		shape[d] = port->shape.dim[d];
	for (uint32_t n = 0; model->kinds[index] == PORT_TENSOR && n < model->max_samples; n++) {
		shape[0] = (int64_t)port->shape.dim[0] * (n + 1);
		if (!is_ok(ort->CreateTensorWithDataAsOrtValue(
			    model->allocator->Info(model->allocator), context->staging[index], size,
			    shape, port->shape.rank, model->types[index],
			    &context->values[n][index])))
			return false;
	}
	return true;
}

static void *
ort_context_create(void *handle)
{
	struct ort_context *context = calloc(1, sizeof(*context));

	if (context == NULL)
		return NULL;
	context->model = handle;
	for (uint32_t i = 0; i < context->model->nb_ports; i++) {
		if (!bind_port(context, i)) {
			ort_context_free(context);
			return NULL;
		}
	}
	return context;
}

/* One sample's keys (part 0) or probabilities (part 1), in the order of the keys. */
static OrtValue *
zipmap_part(const struct ort_model *model, const OrtValue *zipmap, uint32_t sample, int part)
{
	OrtValue *map = NULL, *tensor = NULL;

	if (is_ok(ort->GetValue(zipmap, sample, model->allocator, &map)))
		is_ok(ort->GetValue(map, part, model->allocator, &tensor));
	ort->ReleaseValue(map);
	return tensor;
}

static bool
unpack_probabilities(const struct ort_model *model, OrtValue *const *values, uint32_t index,
		     uint32_t sample, void *to)
{
	OrtValue *tensor = zipmap_part(model, values[index], sample, 1);
	OrtTensorTypeAndShapeInfo *info = NULL;
	size_t count = 0;
	void *data;
	bool ok = tensor != NULL && is_ok(ort->GetTensorTypeAndShape(tensor, &info)) &&
		  is_ok(ort->GetTensorShapeElementCount(info, &count)) &&
		  count * sizeof(float) == model->ports[index].size &&
		  is_ok(ort->GetTensorMutableData(tensor, &data));

	if (ok)
		memcpy(to, data, model->ports[index].size);
	ort->ReleaseTensorTypeAndShapeInfo(info);
	ort->ReleaseValue(tensor);
	return ok;
}

/* Returns a copy to free, or NULL past the last element. */
static char *
string_at(const OrtValue *tensor, size_t index)
{
	size_t length;
	char *text;

	if (tensor == NULL || !is_ok(ort->GetStringTensorElementLength(tensor, index, &length)))
		return NULL;
	text = calloc(1, length + 1);
	if (text != NULL && !is_ok(ort->GetStringTensorElement(tensor, length, index, text))) {
		free(text);
		return NULL;
	}
	return text;
}

static bool
unpack_label(const struct ort_model *model, OrtValue *const *values, uint32_t index,
	     uint32_t sample, void *to)
{
	OrtValue *keys = zipmap_part(model, values[model->zipmap], sample, 0);
	char *label = string_at(values[index], sample), *key;
	bool is_found = false;

	for (int64_t i = 0; label != NULL && !is_found && (key = string_at(keys, i)) != NULL; i++) {
		is_found = strcmp(key, label) == 0;
		memcpy(to, &i, sizeof(i));
		free(key);
	}
	free(label);
	ort->ReleaseValue(keys);
	return is_found;
}

/* Runs the staged inputs and leaves every output staged. */
static bool
run_staged(struct ort_context *context, uint32_t count)
{
	const struct ort_model *model = context->model;
	const char *const *names = (const char *const *)model->names;
	OrtValue **values = context->values[count - 1];
	uint32_t first = model->nb_inputs;
	bool ok = is_ok(ort->Run(model->session, NULL, names, (const OrtValue *const *)values,
				 first, names + first, model->nb_ports - first, values + first));

	for (uint32_t i = first; i < model->nb_ports; i++)
		for (size_t s = 0; ok && model->kinds[i] != PORT_TENSOR && s < count; s++)
			ok = (model->kinds[i] == PORT_ZIPMAP ? unpack_probabilities : unpack_label)(
				model, values, i, s,
				context->staging[i] + s * model->ports[i].size);
	for (uint32_t i = first; i < model->nb_ports; i++) {
		if (model->kinds[i] != PORT_TENSOR) {
			ort->ReleaseValue(values[i]);
			values[i] = NULL;
		}
	}
	return ok;
}

static bool
run_samples(struct ort_context *context, const struct qnn_batch *batch, uint32_t first,
	    uint32_t count)
{
	const struct ort_model *model = context->model;

	for (uint32_t i = 0; i < model->nb_inputs; i++)
		for (size_t s = 0, size = model->ports[i].size; s < count; s++)
			memcpy(context->staging[i] + s * size, batch->inputs[i][first + s], size);
	if (!run_staged(context, count))
		return false;
	for (uint32_t i = model->nb_inputs; i < model->nb_ports; i++)
		for (size_t s = 0, size = model->ports[i].size; s < count; s++)
			memcpy(batch->outputs[i - model->nb_inputs][first + s],
			       context->staging[i] + s * size, size);
	return true;
}

static uint64_t
ort_run(const void *handle, void *context, const struct qnn_batch *batch)
{
	const struct ort_model *model = handle;
	uint64_t failed = 0;

	for (uint32_t first = 0; first < batch->nb_samples; first += model->max_samples) {
		uint32_t count = RTE_MIN(batch->nb_samples - first, model->max_samples);

		if (count > 1 && run_samples(context, batch, first, count))
			continue;
		/* One at a time, a bad sample fails alone. */
		for (uint32_t s = first; s < first + count; s++)
			failed |= (uint64_t)!run_samples(context, batch, s, 1) << s;
	}
	return failed;
}

const struct qdev_engine qdev_engine_onnxruntime = {
	.name = "onnxruntime",
	.load = ort_load,
	.unload = ort_unload,
	.context_create = ort_context_create,
	.context_free = ort_context_free,
	.run = ort_run,
};
