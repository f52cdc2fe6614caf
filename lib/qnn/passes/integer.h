/* SPDX-License-Identifier: BSD-3-Clause */

/* Brings quantized nodes to the form that the int8 kernels take. */

#ifndef QNN_INTEGER_H
#define QNN_INTEGER_H

#include "graph/graph.h"

/*
 * The int8 node for a draft whose operands and result are quantized to 8 bits, with a CONVERT
 * back if the draft's type is uint8. NULL if no integer kernel computes it.
 */
struct qnn_node *qnn_integer_form(struct qnn_graph *graph, const struct qnn_node *draft);

/*
 * A DENSE, CONV or MATMUL of plain integers or of float64, as nodes whose kernels give its sums
 * without rounding them to float32. NULL for any other node.
 */
struct qnn_node *qnn_exact_product_form(struct qnn_graph *graph, const struct qnn_node *node);

/* The same real values, exactly, of a tensor that is quantized to int8 or uint8. */
struct qnn_node *qnn_to_int8(struct qnn_graph *graph, struct qnn_node *x);

/* Whether the node is a CONVERT between int8 and uint8 that only shifts the zero point. */
bool qnn_is_sign_shift(const struct qnn_node *node);

#endif /* QNN_INTEGER_H */
