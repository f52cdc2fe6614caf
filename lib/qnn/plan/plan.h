/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The planner turns a lowered graph into a list of steps and a layout of scratch memory. A batch
 * runs in tiles of samples, each small enough to stay in the cache from the first step to the last.
 */

#ifndef QNN_PLAN_H
#define QNN_PLAN_H

#include "graph/graph.h"

struct qnn_plan;

/* Copies all it keeps into the arena, except the signature. Fails the graph on error. */
struct qnn_plan *qnn_plan_create(struct qnn_graph *graph, const struct qnn_signature *signature,
				 enum simd_isa isa, struct qnn_arena *arena);

size_t qnn_plan_scratch_size(const struct qnn_plan *plan);

/* As qnn_model_run(). */
uint64_t qnn_plan_run(const struct qnn_plan *plan, void *scratch, const struct qnn_batch *batch);

#endif /* QNN_PLAN_H */
