/* SPDX-License-Identifier: BSD-3-Clause */

/* A model's life: read the file into a graph, hand that to the planner or to precise mode, run. */

#include "qnn.h"

#include <errno.h>
#include <stdlib.h>

#include "fp_state.h"
#include "passes/passes.h"
#include "plan/plan.h"
#include "precise/precise.h"
#include "qnn_format.h"

struct qnn_model {
	/* One of these two. */
	const struct qnn_plan *plan;
	const struct qnn_precise *precise;
	struct qnn_arena arena;
	struct qnn_signature signature;
};

int
qnn_signature_read(const void *file, size_t size, struct qnn_signature *signature,
		   struct qnn_error *error)
{
	simd_fp_state saved = simd_fp_enter(false);
	struct qnn_graph graph;

	qnn_graph_init(&graph, size, error);

	const struct qnn_reader *reader = qnn_format_find_reader(&graph, file, size);

	if (reader != NULL && reader->read_signature(&graph, file, size) == 0)
		*signature = graph.signature;
	qnn_graph_free(&graph);
	simd_fp_leave(saved);
	return graph.status;
}

static struct qnn_model *
prepare(struct qnn_graph *graph, const struct qnn_config *config)
{
	if ((config->precise ? qnn_passes_prune(graph) : qnn_passes_lower(graph)) != 0)
		return NULL;

	struct qnn_model *model = calloc(1, sizeof(*model));

	if (model == NULL)
		return qnn_graph_fail(graph, -ENOMEM, "out of memory");
	model->signature = graph->signature;
	if (config->precise)
		model->precise = qnn_precise_create(graph, &model->arena);
	else
		model->plan = qnn_plan_create(graph, &model->signature, config->isa, &model->arena);
	if (graph->status == 0)
		return model;
	qnn_model_free(model);
	return NULL;
}

int
qnn_model_load(const void *file, size_t size, const struct qnn_config *config,
	       struct qnn_model **model, struct qnn_error *error)
{
	/* Scales and folded constants must not depend on the caller's rounding mode. */
	simd_fp_state saved = simd_fp_enter(false);
	struct qnn_graph graph;

	qnn_graph_init(&graph, size, error);

	const struct qnn_reader *reader = qnn_format_find_reader(&graph, file, size);

	*model = reader != NULL && reader->read(&graph, file, size) == 0 ? prepare(&graph, config) :
									   NULL;
	qnn_graph_free(&graph);
	simd_fp_leave(saved);
	return graph.status;
}

void
qnn_model_free(struct qnn_model *model)
{
	if (model != NULL)
		qnn_arena_free(&model->arena);
	free(model);
}

const struct qnn_signature *
qnn_model_signature(const struct qnn_model *model)
{
	return &model->signature;
}

size_t
qnn_model_scratch_size(const struct qnn_model *model)
{
	return model->plan != NULL ? qnn_plan_scratch_size(model->plan) :
				     qnn_precise_scratch_size(model->precise);
}

uint64_t
qnn_model_run(const struct qnn_model *model, void *scratch, const struct qnn_batch *batch)
{
	return model->plan != NULL ? qnn_plan_run(model->plan, scratch, batch) :
				     qnn_precise_run(model->precise, scratch, batch);
}
