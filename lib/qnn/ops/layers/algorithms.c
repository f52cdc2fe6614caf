/* SPDX-License-Identifier: BSD-3-Clause */

/* The list of the algorithms of layers. */

#include "ops/layers/layers.h"

const struct qnn_algorithm *const qnn_layer_algorithms[] = {
	&qnn_dense_algorithm,
	&qnn_conv_algorithm,
	&qnn_matmul_algorithm,
	NULL,
};
