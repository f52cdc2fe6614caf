/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds the reader for a file, and says what to do about the kinds of file that have none. */

#include "qnn_format.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "boosters/boosters.h"
#include "onnx/onnx.h"
#include "tflite/tflite.h"

static const struct qnn_reader readers[] = {
	{qnn_tflite_matches, qnn_tflite_read, qnn_tflite_read_signature},
	/* No other engine runs these three, so their signatures come from a full reading. */
	{qnn_lightgbm_matches, qnn_lightgbm_read, qnn_lightgbm_read},
	{qnn_xgboost_matches, qnn_xgboost_read, qnn_xgboost_read},
	{qnn_catboost_matches, qnn_catboost_read, qnn_catboost_read},
	{qnn_onnx_matches, qnn_onnx_read, qnn_onnx_read_signature},
};

#define FROM_KERAS "convert it with tf.lite.TFLiteConverter"
#define FROM_PYTORCH "export it with torch.onnx.export"
#define FROM_PICKLE "write it with its framework's save_model(), or export it with skl2onnx"
#define FROM_XGBOOST "write it with save_model(), under a name that ends in .ubj or .json"
#define FROM_CATBOOST "write it with save_model() in the default format"
#define FROM_SOURCE "load the .tflite or .onnx file that it was compiled from"

/* Files that people take for a loadable model. The first row that matches applies. */
static const struct foreign_format {
	size_t offset;
	const char *magic;
	const char *hint; /* Text among the first bytes, for a container that has several uses. */
	const char *kind;
	const char *advice;
} foreign_formats[] = {
	{0, "\x89HDF", "", "a Keras HDF5 model", FROM_KERAS},
	{0, "PK\x03\x04", "metadata.json", "a Keras archive", FROM_KERAS},
	{0, "PK\x03\x04", "data.pkl", "a PyTorch archive", FROM_PYTORCH},
	{0, "PK\x03\x04", "", "a zip archive",
	 "unpack it, or export a Keras or PyTorch model to TFLite or ONNX"},
	{0, "\x80\x02\x8a\x0a", "", "a PyTorch checkpoint", FROM_PYTORCH},
	{0, "\x80\x04\x95", "", "a Python pickle", FROM_PICKLE},
	{0, "\x80\x05\x95", "", "a Python pickle", FROM_PICKLE},
	{0, "{", "\"tree\"", "a dump of a LightGBM model", "write it with save_model()"},
	{0, "[", "nodeid", "a dump of an XGBoost model", FROM_XGBOOST},
	{0, "booster[0]", "", "a dump of an XGBoost model", FROM_XGBOOST},
	{0, "binf", "", "in XGBoost's old binary format", FROM_XGBOOST},
	{0, "", "gbtree", "in XGBoost's old binary format", FROM_XGBOOST},
	{0, "{", "features_info", "a CatBoost model in JSON", FROM_CATBOOST},
	{0, "{", "ctr_data", "a CatBoost model in JSON", FROM_CATBOOST},
	{0, "MRVL", "", "a model compiled for cnxk", FROM_SOURCE},
	{257, "ustar", "", "a tar archive, such as TVM compiles", FROM_SOURCE},
	{0, "\177ELF", "", "a shared library, such as TVM compiles", FROM_SOURCE},
	{0, "\x1f\x8b", "", "compressed with gzip", "unpack it"},
	{4, "ORTM", "", "in ONNX Runtime's own format", FROM_SOURCE},
	{0, "version https://git-lfs", "", "a Git LFS pointer", "run git lfs pull"},
};

#define HINT_REACH 256

static bool
is_foreign(const struct foreign_format *format, const char *file, size_t size)
{
	size_t length = strlen(format->magic);

	return size >= format->offset + length &&
	       memcmp(file + format->offset, format->magic, length) == 0 &&
	       memmem(file, QNN_MIN(size, HINT_REACH), format->hint, strlen(format->hint)) != NULL;
}

const struct qnn_reader *
qnn_format_find_reader(struct qnn_graph *graph, const void *file, size_t size)
{
	if (file == NULL || size == 0)
		return qnn_graph_fail(graph, -EINVAL, "the model is empty");
	if (size > QNN_MAX_FILE_SIZE)
		return qnn_graph_fail(graph, -ENOTSUP,
				      "the model has %zu bytes, past the limit of %" PRIu64, size,
				      QNN_MAX_FILE_SIZE);
	for (size_t i = 0; i < QNN_DIM(readers); i++)
		if (readers[i].matches(file, size))
			return &readers[i];
	for (size_t i = 0; i < QNN_DIM(foreign_formats); i++)
		if (is_foreign(&foreign_formats[i], file, size))
			return qnn_graph_fail(graph, -ENOTSUP,
					      "the file is %s, which does not load: %s",
					      foreign_formats[i].kind, foreign_formats[i].advice);
	return qnn_graph_fail(
		graph, -EINVAL,
		"the file is not a TFLite, ONNX, LightGBM, XGBoost or CatBoost model");
}

const char *
qnn_format_name(enum qnn_format format)
{
	static const char *const names[] = {
		[QNN_FORMAT_TFLITE] = "tflite",	    [QNN_FORMAT_ONNX] = "onnx",
		[QNN_FORMAT_LIGHTGBM] = "lightgbm", [QNN_FORMAT_XGBOOST] = "xgboost",
		[QNN_FORMAT_CATBOOST] = "catboost",
	};

	return names[format];
}
