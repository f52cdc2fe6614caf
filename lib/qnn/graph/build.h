/* SPDX-License-Identifier: BSD-3-Clause */

/* Shorthand that readers and passes share for building nodes. Errors are sticky, as in graph.h. */

#ifndef QNN_BUILD_H
#define QNN_BUILD_H

#include "graph/constant.h"
#include "graph/graph.h"

struct qnn_node *qnn_build_constant(struct qnn_graph *graph, enum qdev_io_type type,
				    const struct qnn_shape *shape, const void *data);

/* A float32 constant of rank 0. */
struct qnn_node *qnn_build_scalar(struct qnn_graph *graph, float value);

struct qnn_node *qnn_build_reshape(struct qnn_graph *graph, struct qnn_node *x,
				   const struct qnn_shape *shape);

/* Resolves one -1 among the dimensions. */
struct qnn_node *qnn_build_reshape_dims(struct qnn_graph *graph, struct qnn_node *x,
					const int64_t *dims, size_t rank);

struct qnn_node *qnn_build_transpose(struct qnn_graph *graph, struct qnn_node *x,
				     const uint32_t *perm);

/* Elements start to start + count - 1 of one axis. */
struct qnn_node *qnn_build_slice(struct qnn_graph *graph, struct qnn_node *x, uint32_t axis,
				 uint32_t start, uint32_t count);

/* A NULL quant gives a plain type. Returns x itself if nothing changes. */
struct qnn_node *qnn_build_convert(struct qnn_graph *graph, struct qnn_node *x,
				   enum qdev_io_type type, const struct qnn_quant *quant);

/* The same bytes under another quantization, or under none if quant is NULL. */
struct qnn_node *qnn_build_relabel(struct qnn_graph *graph, struct qnn_node *x,
				   const struct qnn_quant *quant);

struct qnn_node *qnn_build_unary(struct qnn_graph *graph, enum qnn_unary kind, struct qnn_node *x);

struct qnn_node *qnn_build_binary(struct qnn_graph *graph, enum qnn_binary kind, struct qnn_node *a,
				  struct qnn_node *b);

/*
 * Reduces the axes whose bits are set, in one REDUCE node. The result has the given type and
 * quantization, or those of x if the type is unknown.
 */
struct qnn_node *qnn_build_reduce(struct qnn_graph *graph, enum qnn_reduce kind, struct qnn_node *x,
				  uint32_t axes, bool keep_dims, enum qdev_io_type type,
				  const struct qnn_quant *quant);

/* Pads for ceil(length / stride) positions. An odd element goes last or first. */
void qnn_window_pad_same(struct qnn_window *window, uint32_t length, bool odd_goes_first);

/* Maps an axis in [-rank, rank) to [0, rank). Fails the graph and returns 0 for any other. */
uint32_t qnn_build_axis(struct qnn_graph *graph, int64_t axis, uint32_t rank);

#endif /* QNN_BUILD_H */
