/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms of dense layers, convolutions and matrix products. */

#ifndef QNN_OPS_LAYERS_LAYERS_H
#define QNN_OPS_LAYERS_LAYERS_H

#include "kernels/layers/layers.h"
#include "ops/algorithm.h"

extern const struct qnn_algorithm qnn_dense_algorithm, qnn_conv_algorithm, qnn_matmul_algorithm;

#endif /* QNN_OPS_LAYERS_LAYERS_H */
