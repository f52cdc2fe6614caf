/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms for sequence models. */

#include "ops/algorithm.h"

const struct qnn_algorithm *const qnn_sequence_algorithms[] = {NULL};
