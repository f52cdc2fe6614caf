/* SPDX-License-Identifier: BSD-3-Clause */

/* The parts of legalize.c that have a file of their own: plain integers, and float64. */

#ifndef QNN_PASSES_LEGALIZE_H
#define QNN_PASSES_LEGALIZE_H

#include "graph/graph.h"

/* Whether the result is a boolean or an index, whatever the type of the operands. */
static inline bool
qnn_node_has_own_type(const struct qnn_node *node)
{
	return qnn_node_is_comparison(node) || qnn_node_finds_index(node);
}

/* Whether the node takes plain integers to plain integers, and is no matrix product. */
bool qnn_is_plain_arithmetic(const struct qnn_node *node);

/* Such a node in the narrowest type that has a kernel for it and gives the same result. */
struct qnn_node *qnn_plain_integer_form(struct qnn_graph *graph, const struct qnn_node *node);

/* Plain integers as int32, or as int64 if that does not hold them. */
struct qnn_node *qnn_to_wide_integer(struct qnn_graph *graph, struct qnn_node *x);

bool qnn_has_float64_form(const struct qnn_node *node);

/* Adds a draft whose operands are float64, or nodes with float64 kernels that compute the same. */
struct qnn_node *qnn_float64_form(struct qnn_graph *graph, const struct qnn_node *draft);

#endif /* QNN_PASSES_LEGALIZE_H */
