/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The planner turns a lowered graph into a list of steps and a layout of scratch memory. A batch
 * runs in tiles of samples, each small enough to stay in the cache from the first step to the last.
 */

#ifndef QNN_PLAN_H
#define QNN_PLAN_H

#include "graph/graph.h"

struct qnn_plan;

/* Copies all it keeps into the arena. Fails the graph on error. */
struct qnn_plan *qnn_plan_create(struct qnn_graph *graph, enum simd_isa isa,
				 struct qnn_arena *arena);

size_t qnn_plan_scratch_size(const struct qnn_plan *plan);

/* As qnn_model_run(). */
uint64_t qnn_plan_run(const struct qnn_plan *plan, void *scratch, const struct qnn_batch *batch);

/* As qnn_model_steps() and qnn_model_run_timed(). */
const struct qnn_step_info *qnn_plan_steps(const struct qnn_plan *plan, uint32_t *count);
uint64_t qnn_plan_run_timed(const struct qnn_plan *plan, void *scratch,
			    const struct qnn_batch *batch, const struct qnn_timer *timer);

#endif /* QNN_PLAN_H */
