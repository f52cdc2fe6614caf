/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Operators that move, pick or multiply elements, which both readers compose from the nodes of the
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

/* 0 to count - 1 in int64, along the first of 1 + nb_axes_after axes. */
struct qnn_node *qnn_build_positions(struct qnn_graph *graph, uint32_t count,
				     uint32_t nb_axes_after);

/* Gathers along the first axis by a constant list. A run of neighbours becomes a slice. */
struct qnn_node *qnn_build_pick_rows(struct qnn_graph *graph, struct qnn_node *x,
				     struct qnn_node *rows);

/* The lengths in int32. One that is below 0 or above the limit fails its sample. */
struct qnn_node *qnn_build_checked_lengths(struct qnn_graph *graph, struct qnn_node *lengths,
					   uint32_t limit);

/* Reverses the first elements of each sequence of a batch, as many as its length says. */
struct qnn_node *qnn_build_reverse_sequences(struct qnn_graph *graph, struct qnn_node *x,
					     struct qnn_node *lengths, uint32_t time_axis,
					     uint32_t batch_axis);

/* Each element of the result takes its place along one axis from the index at its own place. */
struct qnn_node *qnn_build_gather_elements(struct qnn_graph *graph, struct qnn_node *x,
					   struct qnn_node *indices, uint32_t axis);

/*
 * The last axis of the indices holds the coordinates of one slice of x. The first nb_batch_axes
 * axes are the same in both, and the coordinates start after them.
 */
struct qnn_node *qnn_build_gather_slices(struct qnn_graph *graph, struct qnn_node *x,
					 struct qnn_node *indices, int64_t nb_batch_axes);

/* The operand of a RESHAPE that keeps the type and quantization, or any other node itself. */
struct qnn_node *qnn_before_reshape(struct qnn_node *x);

/* One entry of a list of indices, as the scalar that it was joined from if there is one. */
struct qnn_node *qnn_build_entry(struct qnn_graph *graph, struct qnn_node *indices,
				 uint32_t position);

/* Of two such entries: k if the second is the first plus the constant k, and else 0. */
int64_t qnn_known_distance(struct qnn_node *from, struct qnn_node *to);

/* A slice of count elements from a computed start. One that leaves the axis fails its sample. */
struct qnn_node *qnn_build_run(struct qnn_graph *graph, struct qnn_node *x, uint32_t axis,
			       struct qnn_node *start, int64_t count);

/* Whether the lengths are constant, and all equal to the limit. */
bool qnn_are_full_lengths(const struct qnn_node *lengths, uint32_t limit);

/* The leading axes broadcast, and both have rank 2 or more. A constant matrix b makes a layer. */
struct qnn_node *qnn_build_matmul(struct qnn_graph *graph, struct qnn_node *a, struct qnn_node *b);

/* x [..., K] times weights [N, K], plus a bias [N] unless that is NULL. Any may be computed. */
struct qnn_node *qnn_build_projection(struct qnn_graph *graph, struct qnn_node *x,
				      struct qnn_node *weights, struct qnn_node *bias);

#endif /* QNN_COMPOSE_H */
