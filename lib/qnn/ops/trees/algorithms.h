/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms beside those of trees that scikit-learn's models need. */

#ifndef QNN_OPS_TREES_ALGORITHMS_H
#define QNN_OPS_TREES_ALGORITHMS_H

#include "ops/algorithm.h"

extern const struct qnn_algorithm qnn_distances_algorithm, qnn_gaussians_algorithm;
extern const struct qnn_algorithm qnn_coupling_algorithm;

#endif /* QNN_OPS_TREES_ALGORITHMS_H */
