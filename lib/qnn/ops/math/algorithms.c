/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms that work on single elements, on rows and on windows. */

#include "ops/math/math.h"

const struct qnn_algorithm *const qnn_math_algorithms[] = {
	QNN_ALGORITHM("pool", QNN_OP_POOL, .pack = qnn_pack_pool),
	QNN_ALGORITHM("reduce", QNN_OP_REDUCE, .pack = qnn_pack_reduce),
	QNN_ALGORITHM("softmax", QNN_OP_SOFTMAX, .pack = qnn_pack_softmax),
	QNN_ALGORITHM("normalize", QNN_OP_NORMALIZE, .pack = qnn_pack_normalize),
	QNN_ALGORITHM("unary", QNN_OP_UNARY, .pack = qnn_pack_unary),
	QNN_ALGORITHM("binary", QNN_OP_BINARY, .pack = qnn_pack_binary),
	QNN_ALGORITHM("scale", QNN_OP_SCALE, .pack = qnn_pack_scale),
	QNN_ALGORITHM("convert", QNN_OP_CONVERT, .pack = qnn_pack_convert),
	QNN_ALGORITHM("select", QNN_OP_SELECT, .pack = qnn_pack_evaluate),
	QNN_ALGORITHM("top_k", QNN_OP_TOP_K, .pack = qnn_pack_evaluate),
	QNN_ALGORITHM("cumsum", QNN_OP_CUMSUM, .pack = qnn_pack_evaluate),
	NULL,
};
