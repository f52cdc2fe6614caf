/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Runs a graph in float64 with plain loops, with no rounding between layers. A quantized tensor
 * still saturates, since that is how exporters write a ReLU before it.
 */

#ifndef QNN_PRECISE_H
#define QNN_PRECISE_H

#include "graph/graph.h"

struct qnn_precise;

/* Takes a pruned graph, and copies what it keeps into the arena. Fails the graph on error. */
struct qnn_precise *qnn_precise_create(struct qnn_graph *graph, struct qnn_arena *arena);

size_t qnn_precise_scratch_size(const struct qnn_precise *precise);

/* As qnn_model_run(). */
uint64_t qnn_precise_run(const struct qnn_precise *precise, void *scratch,
			 const struct qnn_batch *batch);

#endif /* QNN_PRECISE_H */
