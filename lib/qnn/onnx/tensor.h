/* SPDX-License-Identifier: BSD-3-Clause */

/* ONNX's element types and stored tensors. */

#ifndef QNN_ONNX_TENSOR_H
#define QNN_ONNX_TENSOR_H

#include "onnx/decode.h"

#define ONNX_BOOL ONNX__TENSOR_PROTO__DATA_TYPE__BOOL
#define ONNX_STRING ONNX__TENSOR_PROTO__DATA_TYPE__STRING

/* Booleans are uint8, and strings int64 indices. Fails the graph for a type that it lacks. */
enum qdev_io_type qnn_onnx_type(struct qnn_graph *graph, int64_t data_type);

/* Fails the graph for a negative dimension, or a shape past the limits. */
bool qnn_onnx_shape(struct qnn_graph *graph, const int64_t *dims, size_t rank,
		    struct qnn_shape *shape);

/* A constant. Each string of a string tensor becomes its own index. */
struct qnn_node *qnn_onnx_tensor(struct qnn_graph *graph, const Onnx__TensorProto *tensor);

#endif /* QNN_ONNX_TENSOR_H */
