/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Operators that move, repeat or pick elements, which both readers compose from the nodes of the
 * graph. Errors are sticky, as in graph.h.
 */

#ifndef QNN_COMPOSE_H
#define QNN_COMPOSE_H

#include "graph/build.h"

/* How an axis a b c goes on to the left. */
enum qnn_extend {
	QNN_EXTEND_EDGE,      /* a a | a b c */
	QNN_EXTEND_REFLECT,   /* c b | a b c */
	QNN_EXTEND_SYMMETRIC, /* b a | a b c */
	QNN_EXTEND_WRAP,      /* b c | a b c */
};

/* The int64 constant first, first + step, ... in the given shape. */
struct qnn_node *qnn_build_sequence(struct qnn_graph *graph, const struct qnn_shape *shape,
				    int64_t first, int64_t step);

struct qnn_node *qnn_build_gather(struct qnn_graph *graph, struct qnn_node *x,
				  struct qnn_node *indices, uint32_t axis);

struct qnn_node *qnn_build_flatten(struct qnn_graph *graph, struct qnn_node *x);

/* Inserts axes of size 1 before and after those of x. */
struct qnn_node *qnn_build_add_axes(struct qnn_graph *graph, struct qnn_node *x, uint32_t before,
				    uint32_t after);

/* Removes the axes of a mask, which all have size 1. */
struct qnn_node *qnn_build_drop_axes(struct qnn_graph *graph, struct qnn_node *x, uint32_t axes);

/* Broadcasts x against a shape, as in NumPy. */
struct qnn_node *qnn_build_expand(struct qnn_graph *graph, struct qnn_node *x,
				  const struct qnn_shape *shape);

/* The other axes keep their order. */
struct qnn_node *qnn_build_move_axis(struct qnn_graph *graph, struct qnn_node *x, uint32_t from,
				     uint32_t to);

/* Transposes the matrices of a tensor of rank 2 or more. */
struct qnn_node *qnn_build_swap_last_axes(struct qnn_graph *graph, struct qnn_node *x);

/* Reverses the axes of a mask. */
struct qnn_node *qnn_build_reverse(struct qnn_graph *graph, struct qnn_node *x, uint32_t axes);

struct qnn_node *qnn_build_concat(struct qnn_graph *graph, struct qnn_node **parts, uint32_t count,
				  uint32_t axis);

/* Repeats the whole of x along each axis, as often as its entry says. */
struct qnn_node *qnn_build_tile(struct qnn_graph *graph, struct qnn_node *x,
				const int64_t *repeats);

/* Pads one axis with its own elements. */
struct qnn_node *qnn_build_extend(struct qnn_graph *graph, struct qnn_node *x, enum qnn_extend mode,
				  uint32_t axis, uint32_t before, uint32_t after);

#endif /* QNN_COMPOSE_H */
