/* SPDX-License-Identifier: BSD-3-Clause */

/* Chooses an algorithm for each node. */

#ifndef QNN_PLAN_CHOOSE_H
#define QNN_PLAN_CHOOSE_H

#include "plan/planner.h"

/* Counts each node's readers and fills in the choices. Fails the graph if no algorithm applies. */
void qnn_choose(struct qnn_planner *planner);

/* Every algorithm in turn, and then NULL. */
const struct qnn_algorithm *qnn_algorithm_at(size_t index);

#endif /* QNN_PLAN_CHOOSE_H */
