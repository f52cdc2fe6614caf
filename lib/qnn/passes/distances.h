/* SPDX-License-Identifier: BSD-3-Clause */

/* Replaces a loop over training samples with their distances, all at once. */

#ifndef QNN_PASSES_DISTANCES_H
#define QNN_PASSES_DISTANCES_H

#include "passes/rewrite.h"

qnn_rule qnn_rule_batch_distances;

#endif /* QNN_PASSES_DISTANCES_H */
