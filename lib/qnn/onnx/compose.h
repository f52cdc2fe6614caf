/* SPDX-License-Identifier: BSD-3-Clause */

/* Terms from which ONNX's many operators are composed. Errors are sticky, as in graph.h. */

#ifndef QNN_ONNX_COMPOSE_H
#define QNN_ONNX_COMPOSE_H

#include "graph/compose.h"
#include "graph/compose_math.h"

static inline bool
onnx_is_float(const struct qnn_node *x)
{
	return !qnn_type_is_integer(x->type);
}

/* The mask of the axes from first up to, but not including, end. */
static inline uint32_t
onnx_axis_run(uint32_t first, uint32_t end)
{
	return (1U << end) - (1U << first);
}

/* A constant of rank 1. */
struct qnn_node *qnn_onnx_vector(struct qnn_graph *graph, enum qdev_io_type type,
				 const void *values, size_t count);

struct qnn_node *qnn_onnx_to_float(struct qnn_graph *graph, struct qnn_node *x);

/* The stored integers of a quantized tensor, or any other tensor as it is. */
struct qnn_node *qnn_onnx_plain(struct qnn_graph *graph, struct qnn_node *x);

/* x * scale + offset */
struct qnn_node *qnn_onnx_affine(struct qnn_graph *graph, struct qnn_node *x, float scale,
				 float offset);

struct qnn_node *qnn_onnx_square(struct qnn_graph *graph, struct qnn_node *x);
struct qnn_node *qnn_onnx_sign(struct qnn_graph *graph, struct qnn_node *x);

/* For floats. */
struct qnn_node *qnn_onnx_clip(struct qnn_graph *graph, struct qnn_node *x, float min, float max);

/* 1 where x is above the threshold, else 0, in the type of x. */
struct qnn_node *qnn_onnx_is_above(struct qnn_graph *graph, struct qnn_node *x, float threshold);

/* Along the last axis. */
struct qnn_node *qnn_onnx_softmax(struct qnn_graph *graph, struct qnn_node *x, bool is_log);
struct qnn_node *qnn_onnx_normalize(struct qnn_graph *graph, struct qnn_node *x,
				    enum qnn_norm norm);

/* Keeps the reduced axes, and the type. */
struct qnn_node *qnn_onnx_reduce(struct qnn_graph *graph, enum qnn_reduce kind, struct qnn_node *x,
				 uint32_t axes);

/* The bias may be NULL. */
struct qnn_node *qnn_onnx_dense(struct qnn_graph *graph, struct qnn_node *x,
				struct qnn_node *weights, struct qnn_node *bias);

/* x * scale + offset, where the offset may be NULL. */
struct qnn_node *qnn_onnx_scale(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *scale,
				struct qnn_node *offset);

#define ONNX_RESHAPE(graph, x, ...) \
	qnn_build_reshape_dims(graph, x, (const int64_t[]){__VA_ARGS__}, \
			       sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

#define ONNX_UNARY(graph, kind, x) qnn_build_unary(graph, QNN_UNARY_##kind, x)
#define ONNX_BINARY(graph, kind, a, b) qnn_build_binary(graph, QNN_BINARY_##kind, a, b)
#define ONNX_WITH(graph, kind, x, value) qnn_build_with_scalar(graph, QNN_BINARY_##kind, x, value)

#endif /* QNN_ONNX_COMPOSE_H */
