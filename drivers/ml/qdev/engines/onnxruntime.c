/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * engine=onnxruntime, on the calling thread.
 *
 * It runs one sample at a time, because ONNX does not promise that the rows of a batch are
 * independent: dynamic quantization, for one, takes its scale from all of them. A sample's inputs
 * are copied to scratch, since ONNX Runtime needs them aligned, and its outputs are copied out.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>
#include <onnxruntime_c_api.h>
#include <onnxruntime_session_options_config_keys.h>
#include <rte_common.h>

#include "base/common.h"
#include "engines/engine.h"
#include "qdev_io_converter.h"
#include "qdev_io_type.h"

#define INT64_TEXT_SIZE sizeof("-9223372036854775808")

struct ort_port {
	/* Classifiers as exporters write them have a ZipMap output, which is no tensor. */
	bool is_zipmap;
	uint32_t *places; /* NULL, or for each of a ZipMap's keys the place of its class. */
	ONNXTensorElementDataType type;
	size_t scratch_offset; /* Of an input. */
};

/* Inputs come first in each array, then outputs. */
struct ort_model {
	struct qnn_model *inspected; /* Owns the metadata. */
	OrtEnv *env;
	OrtSession *session;
	OrtAllocator *allocator;
	uint32_t nb_inputs;
	uint32_t nb_ports;
	uint32_t zipmap; /* The port whose keys number the string labels, or 0. */
	size_t scratch_size;
	char *names[2 * QNN_MAX_IO];
	struct ort_port own[2 * QNN_MAX_IO]; /* As ONNX Runtime has them. */
	struct qnn_port ports[];	     /* As the application sees them. */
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
	/*
	 * ONNX Runtime looks for external weights in the working folder by default. This path can
	 * hold no files.
	 */
	status = status ?:
			  ort->AddSessionConfigEntry(
				  options, kOrtSessionOptionsModelExternalInitializersFileFolderPath,
				  "/dev/null");
	status = status ?:
			  ort->CreateSessionFromArray(model->env, file, size, options,
						      &model->session);
	ort->ReleaseSessionOptions(options);
	return status;
}

static OrtStatus *
describe_port(struct ort_model *model, uint32_t index)
{
	bool is_input = index < model->nb_inputs;
	size_t number = is_input ? index : index - model->nb_inputs;
	const OrtTensorTypeAndShapeInfo *tensor = NULL;
	OrtTypeInfo *type = NULL;
	OrtStatus *status = (is_input ? ort->SessionGetInputName : ort->SessionGetOutputName)(
		model->session, number, model->allocator, &model->names[index]);

	status = status ?:
			  (is_input ? ort->SessionGetInputTypeInfo :
				      ort->SessionGetOutputTypeInfo)(model->session, number, &type);
	status = status ?: ort->CastTypeInfoToTensorInfo(type, &tensor);
	if (tensor != NULL) {
		status = ort->GetTensorElementType(tensor, &model->own[index].type);
	} else {
		model->own[index].is_zipmap = true;
		model->zipmap = index;
	}
	ort->ReleaseTypeInfo(type);
	return status;
}

static bool
is_label(const struct ort_model *model, uint32_t index)
{
	return model->own[index].type == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING;
}

/* mldev has no float64, so the application sees such a port as float32. */
static bool
is_narrowed(const struct ort_model *model, uint32_t index)
{
	return model->own[index].type == ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE &&
	       model->ports[index].type == QDEV_IO_TYPE_FLOAT32;
}

static size_t
own_size(const struct ort_model *model, uint32_t index)
{
	return (size_t)model->ports[index].size * (is_narrowed(model, index) ? 2 : 1);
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

/* Runs the inputs that lie in scratch. The values start as NULL, and the caller releases them. */
static OrtStatus *
run_session(const struct ort_model *model, char *scratch, OrtValue **values)
{
	const char *const *names = (const char *const *)model->names;
	uint32_t first = model->nb_inputs;
	OrtStatus *status = NULL;

	for (uint32_t i = 0; i < model->nb_inputs && status == NULL; i++) {
		const struct qnn_shape *shape = &model->ports[i].shape;
		int64_t dims[QNN_MAX_RANK];

		for (uint32_t d = 0; d < shape->rank; d++)
			dims[d] = shape->dim[d];
		status = ort->CreateTensorWithDataAsOrtValue(
			model->allocator->Info(model->allocator),
			scratch + model->own[i].scratch_offset, own_size(model, i), dims,
			shape->rank, model->own[i].type, &values[i]);
	}
	return status ?:
			ort->Run(model->session, NULL, names, (const OrtValue *const *)values, first,
				 names + first, model->nb_ports - first, values + first);
}

static void
release_values(const struct ort_model *model, OrtValue **values)
{
	for (uint32_t i = 0; i < model->nb_ports; i++) {
		ort->ReleaseValue(values[i]);
		values[i] = NULL;
	}
}

/* A tensor's number of elements, or SIZE_MAX. Its shape too, if that is asked for and fits. */
static size_t
measure(const OrtValue *tensor, struct qnn_shape *shape)
{
	OrtTensorTypeAndShapeInfo *info = NULL;
	int64_t dims[QNN_MAX_RANK];
	size_t count = 0, rank = 0;
	bool ok = tensor != NULL && is_ok(ort->GetTensorTypeAndShape(tensor, &info)) &&
		  is_ok(ort->GetTensorShapeElementCount(info, &count));

	if (ok && shape != NULL) {
		ok = is_ok(ort->GetDimensionsCount(info, &rank)) && rank <= QNN_MAX_RANK &&
		     is_ok(ort->GetDimensions(info, dims, rank));
		for (shape->rank = 0; ok && shape->rank < rank; shape->rank++)
			shape->dim[shape->rank] = dims[shape->rank];
	}
	ort->ReleaseTensorTypeAndShapeInfo(info);
	return ok ? count : SIZE_MAX;
}

/* Fills each input with one value, in the input's own type. */
static void
fill_inputs(const struct ort_model *model, char *scratch, float real, float integer)
{
	for (uint32_t i = 0; i < model->nb_inputs; i++) {
		enum qdev_io_type type =
			is_narrowed(model, i) ? QDEV_IO_TYPE_FLOAT64 : model->ports[i].type;
		struct qdev_io_format format = {.type = type, .scale = 1};
		float value = qdev_io_type_is_integer(type) ? integer : real;
		char *data = scratch + model->own[i].scratch_offset;
		size_t size = qdev_io_type_size(type);
		struct qdev_io_converter converter;

		qdev_io_converter_init(&converter, QDEV_IO_FROM_FLOAT32, &format, SIMD_ISA_GENERIC);
		qdev_io_converter_run(&converter, &value, data, 1);
		for (size_t at = size; at < own_size(model, i); at += size)
			memcpy(data + at, data, size);
	}
}

/* Gives each output the shape that it has had in a trial. After the first, sizes must agree. */
static int
take_shapes(struct ort_model *model, OrtValue *const *values, bool is_first,
	    struct qnn_error *error)
{
	for (uint32_t i = model->nb_inputs; i < model->nb_ports; i++) {
		struct qnn_port *port = &model->ports[i];
		size_t element_size = qdev_io_type_size(port->type), count;
		struct qnn_shape shape = {0};

		if (model->own[i].is_zipmap)
			continue;
		count = measure(values[i], &shape);
		if (count == port->nb_elements)
			continue;
		if (!is_first)
			return QDEV_REFUSE(error, ENOTSUP,
					   "the size of output '%s' depends on the input's values",
					   port->name);
		if (count > UINT32_MAX / element_size)
			return QDEV_REFUSE(error, ENOTSUP,
					   "output '%s' has over %d dimensions or 4 GiB",
					   port->name, QNN_MAX_RANK);
		port->shape = shape;
		port->nb_elements = count;
		port->size = count * element_size;
	}
	return 0;
}

enum zipmap_part {
	ZIPMAP_KEYS,
	ZIPMAP_PROBABILITIES,
};

/* Returns a tensor to release, in the order of the sorted keys, or NULL. */
static OrtValue *
zipmap_part(const struct ort_model *model, const OrtValue *zipmap, enum zipmap_part part)
{
	OrtValue *map = NULL, *tensor = NULL;

	if (is_ok(ort->GetValue(zipmap, 0, model->allocator, &map)))
		is_ok(ort->GetValue(map, part, model->allocator, &tensor));
	ort->ReleaseValue(map);
	return tensor;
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

/* A table from the text of each class in the metadata to its place in that list. */
static json_t *
index_classes(const struct ort_model *model)
{
	const char *text = qnn_signature_metadata(qnn_model_signature(model->inspected), "classes");
	json_t *list = json_loads(text ?: "[]", 0, NULL), *table = json_object(), *class;
	char digits[INT64_TEXT_SIZE];
	size_t place;

	json_array_foreach(list, place, class) {
		snprintf(digits, sizeof(digits), "%" PRId64, (int64_t)json_integer_value(class));
		json_object_set_new(table, json_string_value(class) ?: digits,
				    json_integer((json_int_t)place));
	}
	json_decref(list);
	return table;
}

/* What the table holds for one of a ZipMap's keys, which are strings or int64. */
static const json_t *
look_up_key(const json_t *table, OrtValue *keys, size_t index)
{
	char digits[INT64_TEXT_SIZE] = "", *name = string_at(keys, index);
	const json_t *place;
	int64_t *numbers;

	if (name == NULL && is_ok(ort->GetTensorMutableData(keys, (void **)&numbers)))
		snprintf(digits, sizeof(digits), "%" PRId64, numbers[index]);
	place = json_object_get(table, name ?: digits);
	free(name);
	return place;
}

/*
 * A ZipMap sorts its keys, while the metadata and the native engine keep the file's order of the
 * classes. Returns each key's place in that order, or NULL if the metadata lists other classes.
 */
static uint32_t *
find_places(const struct ort_model *model, const OrtValue *zipmap, size_t count)
{
	OrtValue *keys = zipmap_part(model, zipmap, ZIPMAP_KEYS);
	json_t *table = index_classes(model);
	uint32_t *places = calloc(count, sizeof(*places));
	bool ok = places != NULL && measure(keys, NULL) == count;

	for (size_t i = 0; ok && i < count; i++) {
		const json_t *place = look_up_key(table, keys, i);

		ok = place != NULL && (size_t)json_integer_value(place) < count;
		places[i] = json_integer_value(place);
	}
	json_decref(table);
	ort->ReleaseValue(keys);
	if (ok)
		return places;
	free(places);
	return NULL;
}

static void
order_classes(struct ort_model *model, OrtValue *const *values)
{
	for (uint32_t i = model->nb_inputs; i < model->nb_ports; i++)
		if (model->own[i].is_zipmap)
			model->own[i].places =
				find_places(model, values[i], model->ports[i].nb_elements);
}

/*
 * Files state the shapes of their outputs loosely, so trial runs find them. The first trial sets
 * every integer input to 1, which suits a length, a divisor and most indices. A model that rejects
 * every trial keeps the shapes that its file states.
 */
static int
find_output_shapes(struct ort_model *model, struct qnn_error *error)
{
	static const struct {
		float real, integer;
	} trials[] = {{1, 1}, {0, 1}, {0, 0}};
	char *scratch = aligned_alloc(QNN_ALIGN, model->scratch_size + QNN_ALIGN);
	OrtValue *values[2 * QNN_MAX_IO] = {NULL};
	bool has_run = false;
	int ret = 0;

	if (scratch == NULL)
		return QDEV_REFUSE(error, ENOMEM, "out of memory");
	for (size_t i = 0; i < RTE_DIM(trials) && ret == 0; i++) {
		if (has_run && trials[i].integer == 0)
			break;
		fill_inputs(model, scratch, trials[i].real, trials[i].integer);
		if (is_ok(run_session(model, scratch, values))) {
			ret = take_shapes(model, values, !has_run, error);
			if (!has_run)
				order_classes(model, values);
			has_run = true;
		}
		release_values(model, values);
	}
	free(scratch);
	return ret;
}

static void
ort_unload(void *handle)
{
	struct ort_model *model = handle;

	for (uint32_t i = 0; i < model->nb_ports && model->names[i] != NULL; i++)
		model->allocator->Free(model->allocator, model->names[i]);
	for (uint32_t i = 0; i < model->nb_ports; i++)
		free(model->own[i].places);
	ort->ReleaseSession(model->session);
	ort->ReleaseEnv(model->env);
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

	if (ort == NULL)
		return QDEV_REFUSE(error, ENOTSUP, "ONNX Runtime is older than the driver's build");
	ret = qnn_model_inspect(file, size, config, &inspected, error);
	if (ret != 0)
		return ret;
	*signature = *qnn_model_signature(inspected);
	model = create_model(inspected, signature);
	if (model == NULL)
		return QDEV_REFUSE(error, ENOMEM, "out of memory");

	if (signature->format != QNN_FORMAT_ONNX)
		ret = QDEV_REFUSE(error, ENOTSUP,
				  "ONNX Runtime does not read TFLite or tree frameworks' files");
	ret = ret ?: to_errno(create_session(model, file, size), error);
	ret = ret ?: describe_ports(model, error);
	ret = ret ?: find_output_shapes(model, error);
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

	if (measure(tensor, NULL) != port->nb_elements ||
	    !is_ok(ort->GetTensorMutableData(tensor, &data)))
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

/* Writes a string label's place among the classes. */
static bool
copy_label(const struct ort_model *model, OrtValue *const *values, uint32_t index, void *to)
{
	OrtValue *keys = zipmap_part(model, values[model->zipmap], ZIPMAP_KEYS);
	char *label = string_at(values[index], 0), *key;
	const uint32_t *places = model->own[model->zipmap].places;
	bool is_found = false;

	for (int64_t i = 0; label != NULL && !is_found && (key = string_at(keys, i)) != NULL; i++) {
		int64_t place = places != NULL ? places[i] : i;

		is_found = strcmp(key, label) == 0;
		memcpy(to, &place, sizeof(place));
		free(key);
	}
	free(label);
	ort->ReleaseValue(keys);
	return is_found;
}

static bool
copy_result(const struct ort_model *model, OrtValue *const *values, uint32_t index, void *to)
{
	OrtValue *probabilities;
	bool ok;

	if (is_label(model, index))
		return copy_label(model, values, index, to);
	if (!model->own[index].is_zipmap)
		return copy_output(model, index, values[index], to);
	probabilities = zipmap_part(model, values[index], ZIPMAP_PROBABILITIES);
	ok = copy_output(model, index, probabilities, to);
	ort->ReleaseValue(probabilities);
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
		ok = is_ok(run_session(model, scratch, values));
		for (uint32_t i = model->nb_inputs; ok && i < model->nb_ports; i++)
			ok = copy_result(model, values, i, batch->outputs[i - model->nb_inputs][s]);
		release_values(model, values);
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
