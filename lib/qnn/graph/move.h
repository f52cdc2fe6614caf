/* SPDX-License-Identifier: BSD-3-Clause */

/* The operators that only move data, on elements of any size. */

#ifndef QNN_MOVE_H
#define QNN_MOVE_H

#include "graph/value.h"

/*
 * Runs a TRANSPOSE, SLICE, CONCAT, PAD, GATHER or SCATTER with a result that is not empty.
 * Indices come as values, whatever the size. Returns false if one is out of range.
 */
bool qnn_move(const struct qnn_node *node, const void *const *inputs, size_t element_size,
	      void *output);

/* Where an index points in a dimension, or -1. */
static inline int64_t
qnn_gather_position(int64_t index, uint32_t length, bool fails_if_negative)
{
	if (index < 0 && !fails_if_negative)
		index += length;
	return index >= 0 && index < length ? index : -1;
}

#endif /* QNN_MOVE_H */
