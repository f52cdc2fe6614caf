/* SPDX-License-Identifier: BSD-3-Clause */

/* Quantization of a model's inputs and outputs. */

#ifndef QNN_ONNX_OP_QUANT_H
#define QNN_ONNX_OP_QUANT_H

#include "graph/graph.h"

/* Reports a per-tensor scale on an integer port that has none yet. The zero point may be NULL. */
void qnn_onnx_quantize_port(struct qnn_port *port, const struct qnn_node *scale,
			    const struct qnn_node *zero_point);

#endif /* QNN_ONNX_OP_QUANT_H */
