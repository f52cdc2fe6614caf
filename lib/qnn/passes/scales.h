/* SPDX-License-Identifier: BSD-3-Clause */

/* When a constant scale and offset may be moved into other constants. */

#ifndef QNN_SCALES_H
#define QNN_SCALES_H

#include "graph/graph.h"

/*
 * Centring an input with a large mean is exact, but once the mean is multiplied into an offset,
 * large terms must cancel. Up to this size, that costs a result of size 1 under 1e-5.
 */
#define QNN_MAX_CANCELLATION 64

/* Each fold copies the constants, so a long chain must not all go into one node. */
#define QNN_MAX_FOLDS 6

/* Whether the node is a SCALE by constants far enough from overflow and underflow to combine. */
bool qnn_is_movable_scale(const struct qnn_node *node);

/* A bit for each axis of a tensor of the given rank that a broadcast operand varies along. */
uint32_t qnn_varying_axes(const struct qnn_node *operand, uint32_t rank);

#endif /* QNN_SCALES_H */
