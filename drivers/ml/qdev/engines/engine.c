/* SPDX-License-Identifier: BSD-3-Clause */

/* Chooses the engine for a model: the one that is named, or native and then ONNX Runtime. */

#include <errno.h>
#include <stdio.h>

#include "engines/engine.h"

const struct qdev_engine *const qdev_engines[] = {
	[QDEV_ENGINE_AUTO] = &qdev_engine_native,
	[QDEV_ENGINE_NATIVE] = &qdev_engine_native,
#ifdef QDEV_HAVE_ONNXRUNTIME
	[QDEV_ENGINE_ONNXRUNTIME] = &qdev_engine_onnxruntime,
#endif
	[QDEV_ENGINE_NULL] = &qdev_engine_null,
};

static int
load_with(struct qdev_program *program, const struct qdev_engine *engine,
	  const struct qnn_config *config, const void *file, size_t size,
	  struct qnn_signature *signature)
{
	program->engine = engine;
	program->file_size = size;
	return engine->load(file, size, config, &program->handle, signature, &program->reason);
}

/* Gives ONNX Runtime a model that the native engine has refused as unsupported. */
static int
fall_back(struct qdev_program *program, const struct qnn_config *config, const void *file,
	  size_t size, struct qnn_signature *signature)
{
	const struct qdev_engine *engine = qdev_engines[QDEV_ENGINE_ONNXRUNTIME];
	struct qnn_error native = program->reason, second;
	char *text = program->reason.text;
	struct qnn_model *inspected = NULL;
	int ret;

	if (engine == NULL && qnn_model_inspect(file, size, config, &inspected, &second) == 0 &&
	    qnn_model_signature(inspected)->format == QNN_FORMAT_ONNX)
		snprintf(text, sizeof(native.text), "%.900s; a build with ONNX Runtime may run it",
			 native.text);
	qnn_model_free(inspected);
	if (engine == NULL || config->precise)
		return -ENOTSUP;

	ret = load_with(program, engine, config, file, size, signature);
	second = program->reason;
	if (ret == 0)
		snprintf(text, sizeof(native.text), "the native engine cannot: %.900s",
			 native.text);
	else
		snprintf(text, sizeof(native.text), "%.700s; engine=onnxruntime: %.300s",
			 native.text, second.text);
	return ret == 0 || ret == -ENOMEM ? ret : -ENOTSUP;
}

int
qdev_program_load(struct qdev_program *program, enum qdev_engine_id id,
		  const struct qnn_config *config, const void *file, size_t size,
		  struct qnn_signature *signature)
{
	int ret = load_with(program, qdev_engines[id], config, file, size, signature);

	if (ret == -ENOTSUP && id == QDEV_ENGINE_AUTO)
		return fall_back(program, config, file, size, signature);
	if (ret == 0)
		snprintf(program->reason.text, sizeof(program->reason.text), "%s",
			 id == QDEV_ENGINE_AUTO ? "it supports the whole model" :
						  "the device's arguments name it");
	return ret;
}
