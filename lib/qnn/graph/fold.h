/* SPDX-License-Identifier: BSD-3-Clause */

/* Constant folding, for qnn_graph_add(). */

#ifndef QNN_FOLD_H
#define QNN_FOLD_H

#include "graph/graph.h"

/* Turns a checked node whose operands are all constant into a constant, or fails the graph. */
void qnn_fold(struct qnn_graph *graph, struct qnn_node *node, uint64_t work);

#endif /* QNN_FOLD_H */
