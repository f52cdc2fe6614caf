/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Arithmetic and logic that both readers compose from the nodes of the graph. Errors are sticky,
 * as in graph.h. A boolean is 0 or 1 in a uint8.
 */

#ifndef QNN_COMPOSE_MATH_H
#define QNN_COMPOSE_MATH_H

#include "graph/build.h"

enum qnn_compare {
	QNN_COMPARE_EQUAL,
	QNN_COMPARE_NOT_EQUAL,
	QNN_COMPARE_LESS,
	QNN_COMPARE_LESS_EQUAL,
	QNN_COMPARE_GREATER,
	QNN_COMPARE_GREATER_EQUAL,
};

/* A constant of rank 0 in the type of x, without quantization. */
struct qnn_node *qnn_build_like(struct qnn_graph *graph, const struct qnn_node *x, double value);

/* A constant of rank 0 whose real value is 0, in the type and quantization of x. */
struct qnn_node *qnn_build_zero(struct qnn_graph *graph, const struct qnn_node *x);

/* x (kind) value */
struct qnn_node *qnn_build_with_scalar(struct qnn_graph *graph, enum qnn_binary kind,
				       struct qnn_node *x, double value);

/* With a NaN, only NOT_EQUAL is true. */
struct qnn_node *qnn_build_compare(struct qnn_graph *graph, enum qnn_compare kind,
				   struct qnn_node *a, struct qnn_node *b);

/* Whether x is zero, and whether it is not. */
struct qnn_node *qnn_build_not(struct qnn_graph *graph, struct qnn_node *x);
struct qnn_node *qnn_build_to_bool(struct qnn_graph *graph, struct qnn_node *x);

/* Selects exactly, so a NaN or infinity on the other side does no harm. */
struct qnn_node *qnn_build_where(struct qnn_graph *graph, struct qnn_node *condition,
				 struct qnn_node *if_true, struct qnn_node *if_false);

/* A new axis of the given depth, which is on at each index and off elsewhere. */
struct qnn_node *qnn_build_one_hot(struct qnn_graph *graph, struct qnn_node *indices, int64_t depth,
				   uint32_t axis, struct qnn_node *on, struct qnn_node *off);

/* The indices of the k best elements of each row, and those elements unless values is NULL. */
struct qnn_node *qnn_build_top_k(struct qnn_graph *graph, struct qnn_node *x, int64_t k,
				 bool wants_smallest, enum qdev_io_type index_type,
				 struct qnn_node **values);

/* An exclusive sum leaves out the element itself, and a reversed one starts at the axis's end. */
struct qnn_node *qnn_build_cumsum(struct qnn_graph *graph, struct qnn_node *x, uint32_t axis,
				  bool is_exclusive, bool is_reversed);

/* Along the last axis. */
struct qnn_node *qnn_build_normalize(struct qnn_graph *graph, struct qnn_node *x,
				     enum qnn_norm norm, float epsilon);

struct qnn_node *qnn_build_reciprocal(struct qnn_graph *graph, struct qnn_node *x);

/* In the type of x. */
struct qnn_node *qnn_build_power(struct qnn_graph *graph, struct qnn_node *x,
				 struct qnn_node *exponent);

/* start, start + step, ... up to but not including the limit. Each is one constant. */
struct qnn_node *qnn_build_range(struct qnn_graph *graph, struct qnn_node *start,
				 struct qnn_node *limit, struct qnn_node *step);

#endif /* QNN_COMPOSE_MATH_H */
