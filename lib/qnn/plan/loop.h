/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms that run any loop, by repeating the steps of its body. */

#ifndef QNN_PLAN_LOOP_H
#define QNN_PLAN_LOOP_H

#include "ops/algorithm.h"

extern const struct qnn_algorithm *const qnn_loop_algorithms[];

#endif /* QNN_PLAN_LOOP_H */
