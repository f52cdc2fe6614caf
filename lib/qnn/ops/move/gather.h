/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms that move data by indices. */

#ifndef QNN_OPS_MOVE_GATHER_H
#define QNN_OPS_MOVE_GATHER_H

#include <string.h>

#include "ops/algorithm.h"

extern const struct qnn_algorithm qnn_gather_algorithm, qnn_gather_elements_algorithm;
extern const struct qnn_algorithm qnn_scatter_algorithm;

/* From a list of int64 or of int32, at any alignment. */
static inline int64_t
qnn_index_at(const char *indices, size_t i, bool is_wide)
{
	int64_t wide;
	int32_t narrow;

	if (is_wide)
		return *(int64_t *)memcpy(&wide, indices + i * sizeof(wide), sizeof(wide));
	return *(int32_t *)memcpy(&narrow, indices + i * sizeof(narrow), sizeof(narrow));
}

#endif /* QNN_OPS_MOVE_GATHER_H */
