/* SPDX-License-Identifier: BSD-3-Clause */

/* Runs a session, and measures and releases its values. */

#include <rte_common.h>

#include "engines/onnxruntime/session.h"

const OrtApi *qdev_ort;

RTE_INIT(ort_init)
{
	qdev_ort = OrtGetApiBase()->GetApi(ORT_API_VERSION);
}

OrtStatus *
qdev_ort_run(const struct ort_model *model, char *scratch, uint32_t nb_samples, OrtValue **values)
{
	const char *const *names = (const char *const *)model->names;
	uint32_t first = model->nb_inputs;
	OrtStatus *status = NULL;

	for (uint32_t i = 0; i < model->nb_inputs && status == NULL; i++) {
		const struct qnn_shape *shape = &model->ports[i].shape;
		const uint32_t unchecked = model->ports[i].unchecked_axis;
		int64_t dims[QNN_MAX_RANK];

		for (uint32_t d = 0; d < shape->rank; d++)
			dims[d] = d + 1 == unchecked ? nb_samples : shape->dim[d];
		status = qdev_ort->CreateTensorWithDataAsOrtValue(
			model->allocator->Info(model->allocator),
			scratch + model->own[i].scratch_offset * nb_samples,
			own_size(model, i) * nb_samples, dims, shape->rank, model->own[i].type,
			&values[i]);
	}
	return status ?:
			qdev_ort->Run(model->session, NULL, names, (const OrtValue *const *)values,
				      first, names + first, model->nb_ports - first, values + first);
}

void
qdev_ort_release(const struct ort_model *model, OrtValue **values)
{
	for (uint32_t i = 0; i < model->nb_ports; i++) {
		qdev_ort->ReleaseValue(values[i]);
		values[i] = NULL;
	}
}

size_t
qdev_ort_measure(const OrtValue *tensor, struct qnn_shape *shape)
{
	OrtTensorTypeAndShapeInfo *info = NULL;
	int64_t dims[QNN_MAX_RANK];
	size_t count = 0, rank = 0;
	bool ok = tensor != NULL && is_ok(qdev_ort->GetTensorTypeAndShape(tensor, &info)) &&
		  is_ok(qdev_ort->GetTensorShapeElementCount(info, &count));

	if (ok && shape != NULL) {
		ok = is_ok(qdev_ort->GetDimensionsCount(info, &rank)) && rank <= QNN_MAX_RANK &&
		     is_ok(qdev_ort->GetDimensions(info, dims, rank));
		for (shape->rank = 0; ok && shape->rank < rank; shape->rank++)
			shape->dim[shape->rank] = dims[shape->rank];
	}
	qdev_ort->ReleaseTensorTypeAndShapeInfo(info);
	return ok ? count : SIZE_MAX;
}
