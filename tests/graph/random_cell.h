/* SPDX-License-Identifier: BSD-3-Clause */

/* Seeded recurrent cells, in the many arrangements that exporters write. */

#ifndef RANDOM_CELL_H
#define RANDOM_CELL_H

#include "harness.h"

/* A new input of symbols, half of them 0, looked up in a table: [length, depth] within [-1, 1]. */
struct qnn_node *random_embedding(uint32_t length, uint32_t depth);

/* A loop over new inputs that is an LSTM, a GRU or a simple cell. Returns one of its results. */
struct qnn_node *random_cell(void);

#endif /* RANDOM_CELL_H */
