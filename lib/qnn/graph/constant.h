/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The data of a constant node. One that was dequantized is lazy: it keeps its quantized source, and
 * has no bytes of its own until they are asked for.
 */

#ifndef QNN_CONSTANT_H
#define QNN_CONSTANT_H

#include "graph/graph.h"

/* The bytes of a constant, which are made now if it is lazy. NULL if the graph has failed. */
const void *qnn_constant_data(struct qnn_graph *graph, struct qnn_node *constant);

/* The real value of one element of a constant. */
double qnn_constant_real(const struct qnn_node *constant, size_t index);

/* The stored value of one element of a constant of an integer type. */
int64_t qnn_constant_integer(const struct qnn_node *constant, size_t index);

/* The elements of a constant in the type and quantization of another node, or NULL. */
void *qnn_constant_convert(struct qnn_graph *graph, const struct qnn_node *from,
			   const struct qnn_node *to);

#endif /* QNN_CONSTANT_H */
