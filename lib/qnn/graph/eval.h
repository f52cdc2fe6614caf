/* SPDX-License-Identifier: BSD-3-Clause */

/* What each operator means, as plain float64 loops. Constant folding and precise mode run these. */

#ifndef QNN_EVAL_H
#define QNN_EVAL_H

#include "graph/value.h"

/*
 * Computes a node from the values of its operands, which the output must not overlap. A real result
 * is held to the node's range, but not rounded. Returns false for an index that is out of range.
 */
bool qnn_eval(const struct qnn_node *node, const void *const *inputs, union qnn_value *output);

/* Before any range is applied. */
double qnn_eval_unary(enum qnn_unary kind, double alpha, double x);

#endif /* QNN_EVAL_H */
