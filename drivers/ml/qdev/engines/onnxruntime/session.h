/* SPDX-License-Identifier: BSD-3-Clause */

/* A model as ONNX Runtime holds it, and what the files of this engine share. */

#ifndef QDEV_ONNXRUNTIME_SESSION_H
#define QDEV_ONNXRUNTIME_SESSION_H

#include <onnxruntime_c_api.h>

#include "qnn.h"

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
	bool has_dynamic_scales;
	size_t scratch_size;
	char *names[2 * QNN_MAX_IO];
	struct ort_port own[2 * QNN_MAX_IO]; /* As ONNX Runtime has them. */
	struct qnn_port ports[];	     /* As the application sees them. */
};

enum zipmap_part {
	ZIPMAP_KEYS,
	ZIPMAP_PROBABILITIES,
};

/* NULL if the library is older than the driver's build. */
extern const OrtApi *qdev_ort;

static inline bool
is_ok(OrtStatus *status)
{
	if (status != NULL)
		qdev_ort->ReleaseStatus(status);
	return status == NULL;
}

static inline bool
is_label(const struct ort_model *model, uint32_t index)
{
	return model->own[index].type == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING;
}

/* mldev has no float64, so the application sees such a port as float32. */
static inline bool
is_narrowed(const struct ort_model *model, uint32_t index)
{
	return model->own[index].type == ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE &&
	       model->ports[index].type == QDEV_IO_TYPE_FLOAT32;
}

static inline size_t
own_size(const struct ort_model *model, uint32_t index)
{
	return (size_t)model->ports[index].size * (is_narrowed(model, index) ? 2 : 1);
}

/* session.c */

/*
 * Runs the inputs that lie in scratch. The values start as NULL, and the caller releases them. Each
 * input has room for so many samples, and holds them along its unchecked axis, if it has one.
 */
OrtStatus *qdev_ort_run(const struct ort_model *model, char *scratch, uint32_t nb_samples,
			OrtValue **values);
void qdev_ort_release(const struct ort_model *model, OrtValue **values);

/* A tensor's number of elements, or SIZE_MAX. Its shape too, if that is asked for and fits. */
size_t qdev_ort_measure(const OrtValue *tensor, struct qnn_shape *shape);

/* classes.c */

/* Returns a tensor to release, in the order of the sorted keys, or NULL. */
OrtValue *qdev_ort_zipmap_part(const struct ort_model *model, const OrtValue *zipmap,
			       enum zipmap_part part);

/* Sets the places of each ZipMap's keys, from the values of a run. */
void qdev_ort_order_classes(struct ort_model *model, OrtValue *const *values);

/* Writes a string label's place among the classes. */
bool qdev_ort_copy_label(const struct ort_model *model, OrtValue *const *values, uint32_t index,
			 void *to);

/* trials.c */

/* Finds the shapes of the outputs, and refuses a free axis that is no batch. */
int qdev_ort_run_trials(struct ort_model *model, struct qnn_error *error);

#endif /* QDEV_ONNXRUNTIME_SESSION_H */
