/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms for sequence models. */

#ifndef QNN_OPS_SEQUENCE_SEQUENCE_H
#define QNN_OPS_SEQUENCE_SEQUENCE_H

#include "graph/move.h"
#include "ops/algorithm.h"

extern const struct qnn_algorithm qnn_cell_algorithm, qnn_cell_with_input_algorithm;
extern const struct qnn_algorithm qnn_symbol_conv_algorithm, qnn_symbol_conv_max_algorithm;

/* How the indices of an embedding are read. */
struct qnn_symbols {
	uint32_t count;
	bool is_wide; /* They are int64. */
	bool fails_if_negative;
};

static inline struct qnn_symbols
qnn_symbols_of(const struct qnn_node *gather)
{
	return (struct qnn_symbols){gather->inputs[0]->shape.dim[0],
				    gather->inputs[1]->type == QDEV_IO_TYPE_INT64,
				    gather->arithmetic.fails_on_negative_index};
}

/* A symbol that is out of range fails its sample, and reads as 0. */
static inline uint32_t
qnn_symbol_read(const struct qnn_symbols *symbols, const char *index, struct qnn_tile *tile,
		uint32_t sample)
{
	int64_t symbol = symbols->is_wide ? *(const int64_t *)index : *(const int32_t *)index;

	if (__builtin_expect((uint64_t)symbol < symbols->count, 1))
		return (uint32_t)symbol;
	symbol = qnn_gather_position(symbol, symbols->count, symbols->fails_if_negative);
	tile->failed |= (uint64_t)(symbol < 0) << (tile->first + sample);
	return (uint32_t)QNN_MAX(symbol, 0);
}

#endif /* QNN_OPS_SEQUENCE_SEQUENCE_H */
