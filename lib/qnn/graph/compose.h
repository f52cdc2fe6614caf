/* SPDX-License-Identifier: BSD-3-Clause */

/* Terms from which both readers compose operators. Errors are sticky, as in graph.h. */

#ifndef QNN_COMPOSE_H
#define QNN_COMPOSE_H

#include "graph/build.h"

/* A constant of rank 0 in the type of x. */
struct qnn_node *qnn_build_like(struct qnn_graph *graph, const struct qnn_node *x, float value);

/* x (kind) value */
struct qnn_node *qnn_build_with_scalar(struct qnn_graph *graph, enum qnn_binary kind,
				       struct qnn_node *x, float value);

/* The int64 constant first, first + step, ... in the given shape. */
struct qnn_node *qnn_build_sequence(struct qnn_graph *graph, const struct qnn_shape *shape,
				    int64_t first, int64_t step);

struct qnn_node *qnn_build_gather(struct qnn_graph *graph, struct qnn_node *x,
				  struct qnn_node *indices, uint32_t axis);

struct qnn_node *qnn_build_flatten(struct qnn_graph *graph, struct qnn_node *x);

/* Selects exactly, so a NaN or infinity on the other side does no harm. */
struct qnn_node *qnn_build_where(struct qnn_graph *graph, struct qnn_node *condition,
				 struct qnn_node *if_true, struct qnn_node *if_false);

/* Inserts axes of size 1 before and after those of x. */
struct qnn_node *qnn_build_add_axes(struct qnn_graph *graph, struct qnn_node *x, uint32_t before,
				    uint32_t after);

/* Removes the axes of a mask, which all have size 1. */
struct qnn_node *qnn_build_drop_axes(struct qnn_graph *graph, struct qnn_node *x, uint32_t axes);

/* Broadcasts x against a shape, as in NumPy. */
struct qnn_node *qnn_build_expand(struct qnn_graph *graph, struct qnn_node *x,
				  const struct qnn_shape *shape);

#endif /* QNN_COMPOSE_H */
