/* SPDX-License-Identifier: BSD-3-Clause */

/* GATHER. */

#ifndef QNN_OPS_MOVE_GATHER_H
#define QNN_OPS_MOVE_GATHER_H

#include "ops/algorithm.h"

extern const struct qnn_algorithm qnn_gather_algorithm;

#endif /* QNN_OPS_MOVE_GATHER_H */
