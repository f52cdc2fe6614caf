/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Which steps treat subnormal floats as zero.
 *
 * Many CPUs take a hundred times longer over a subnormal, and a matrix product would meet one again
 * for every weight. So products flush them, and so do the steps that go on from a product, which
 * saves switching back. That moves a result by less than 2^-126, and matters only to an operator
 * that magnifies it, such as a logarithm or a comparison. The steps that lead to one of those keep
 * subnormals, back to and including the nearest product.
 */

#ifndef QNN_PLAN_SUBNORMALS_H
#define QNN_PLAN_SUBNORMALS_H

#include "plan/planner.h"

/* Sets flushes in each choice. */
void qnn_subnormals_decide(struct qnn_planner *planner);

/* Adds a step that changes the mode, if the node computes with floats and needs another. */
void qnn_subnormals_prepare(struct qnn_planner *planner, const struct qnn_node *node);

/* The same, for any mode but QNN_FP_UNKNOWN. */
void qnn_subnormals_switch(struct qnn_planner *planner, enum qnn_fp_mode mode);

#endif /* QNN_PLAN_SUBNORMALS_H */
