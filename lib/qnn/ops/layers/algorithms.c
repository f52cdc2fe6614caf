/* SPDX-License-Identifier: BSD-3-Clause */

/* The list of the algorithms of layers. */

#include "ops/layers/layers.h"

#define ENTRY(name, op, stem) \
	QNN_ALGORITHM(name, QNN_OP_##op, stem##_applies, stem##_cost, stem##_pack)

const struct qnn_algorithm *const qnn_layer_algorithms[] = {
	ENTRY("dense", DENSE, qnn_plain),
	ENTRY("dense, split sums", DENSE, qnn_split),
	ENTRY("dense, joined rows", DENSE, qnn_joined),
	ENTRY("dense, sparse row", DENSE, qnn_sparse_row),
	ENTRY("dense, short sums", DENSE, qnn_short_sums),
	ENTRY("convolution", CONV, qnn_plain),
	ENTRY("convolution, split sums", CONV, qnn_split),
	ENTRY("convolution, joined pixels", CONV, qnn_joined),
	ENTRY("convolution, sparse row", CONV, qnn_sparse_row),
	ENTRY("convolution, short sums", CONV, qnn_short_sums),
	ENTRY("convolution and max pool", POOL, qnn_pooled),
	ENTRY("depthwise", CONV, qnn_depthwise),
	ENTRY("depthwise 3 x 3", CONV, qnn_stripes),
	ENTRY("winograd", CONV, qnn_winograd),
	ENTRY("winograd and add", BINARY, qnn_winograd),
	ENTRY("network to dense", DENSE, qnn_network),
	ENTRY("network to convolution", CONV, qnn_network),
	ENTRY("network to max pool", POOL, qnn_network),
	ENTRY("matrix product", MATMUL, qnn_matmul),
	ENTRY("wide matrix product", MATMUL, qnn_wide_matmul),
	ENTRY("softmax of two classes", SOFTMAX, qnn_two_classes),
	NULL,
};
