/* SPDX-License-Identifier: BSD-3-Clause */

/* A model's life: read the file into a graph, hand that to the planner or to precise mode, run. */

#include "qnn.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "fp_state.h"
#include "passes/passes.h"
#include "plan/plan.h"
#include "precise/precise.h"
#include "qnn_read.h"

struct qnn_model {
	/* One of these two, unless the model was only inspected. */
	const struct qnn_plan *plan;
	const struct qnn_precise *precise;
	struct qnn_arena arena;
	struct qnn_signature signature;
};

/* Takes a model from its file to whatever form its caller wants. */
typedef void load_fn(struct qnn_graph *graph, const void *file, size_t size,
		     struct qnn_model *model);

static const char *
keep_text(struct qnn_graph *graph, struct qnn_model *model, const char *text)
{
	return qnn_graph_copy_in(graph, &model->arena, text, strlen(text) + 1, 1);
}

static void
keep_signature(struct qnn_graph *graph, struct qnn_model *model)
{
	struct qnn_signature *kept = &model->signature;

	*kept = graph->signature;
	kept->inputs = qnn_graph_copy_in(graph, &model->arena, kept->inputs, kept->nb_inputs,
					 sizeof(*kept->inputs));
	kept->outputs = qnn_graph_copy_in(graph, &model->arena, kept->outputs, kept->nb_outputs,
					  sizeof(*kept->outputs));
	kept->metadata = qnn_graph_copy_in(graph, &model->arena, kept->metadata, kept->nb_metadata,
					   sizeof(*kept->metadata));
	for (uint32_t i = 0; i < kept->nb_metadata && graph->status == 0; i++) {
		kept->metadata[i].key = keep_text(graph, model, kept->metadata[i].key);
		kept->metadata[i].value = keep_text(graph, model, kept->metadata[i].value);
	}
}

static void
load_signature(struct qnn_graph *graph, const void *file, size_t size, struct qnn_model *model)
{
	if (qnn_read_signature(graph, file, size) == 0)
		keep_signature(graph, model);
}

static void
load_precise(struct qnn_graph *graph, const void *file, size_t size, struct qnn_model *model)
{
	if (qnn_read(graph, file, size) != 0 || qnn_passes_prune(graph) != 0)
		return;
	keep_signature(graph, model);
	model->precise = qnn_precise_create(graph, &model->arena);
}

static void
load_plan(struct qnn_graph *graph, const void *file, size_t size, struct qnn_model *model)
{
	if (qnn_read(graph, file, size) != 0 || qnn_passes_lower(graph) != 0)
		return;
	keep_signature(graph, model);
	model->plan = qnn_plan_create(graph, graph->config->isa, &model->arena);
}

static int
create(load_fn *load, const void *file, size_t size, const struct qnn_config *config,
       struct qnn_model **model, struct qnn_error *error)
{
	/* Scales and folded constants must not depend on the caller's rounding mode. */
	simd_fp_state saved = simd_fp_enter(false);
	struct qnn_graph graph;

	qnn_graph_init(&graph, size, error);
	graph.config = config;
	*model = calloc(1, sizeof(**model));
	if (*model == NULL) {
		qnn_graph_fail(&graph, -ENOMEM, "out of memory");
	} else {
		(*model)->arena.allocator = config->allocator;
		load(&graph, file, size, *model);
	}
	if (graph.status != 0) {
		qnn_model_free(*model);
		*model = NULL;
	}
	qnn_graph_free(&graph);
	simd_fp_leave(saved);
	return graph.status;
}

int
qnn_model_inspect(const void *file, size_t size, const struct qnn_config *config,
		  struct qnn_model **model, struct qnn_error *error)
{
	return create(load_signature, file, size, config, model, error);
}

int
qnn_model_load(const void *file, size_t size, const struct qnn_config *config,
	       struct qnn_model **model, struct qnn_error *error)
{
	return create(config->precise ? load_precise : load_plan, file, size, config, model, error);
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

const struct qnn_step_info *
qnn_model_steps(const struct qnn_model *model, uint32_t *count)
{
	*count = 0;
	return model->plan != NULL ? qnn_plan_steps(model->plan, count) : NULL;
}

uint64_t
qnn_model_run_timed(const struct qnn_model *model, void *scratch, const struct qnn_batch *batch,
		    const struct qnn_timer *timer)
{
	return model->plan != NULL ? qnn_plan_run_timed(model->plan, scratch, batch, timer) :
				     qnn_precise_run(model->precise, scratch, batch);
}
