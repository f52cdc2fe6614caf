/* SPDX-License-Identifier: BSD-3-Clause */

/* Has the chosen algorithms pack their steps, sizes the tile, and runs the result. */

#include "plan/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "fp_state.h"
#include "graph/check.h"
#include "graph/scan.h"
#include "plan/choose.h"
#include "plan/ports.h"
#include "plan/subnormals.h"

/* The activations of one tile: a safe share of a second-level cache. */
#define TILE_SIZE ((size_t)256 * 1024)
/* And of a tile that an algorithm wants larger: a share of a third-level cache. */
#define LARGE_TILE_SIZE (16 * TILE_SIZE)
/* A copy of this many bytes takes about as long as calling a step. */
#define STEP_AS_COPY_SIZE 512

struct qnn_plan {
	const struct qnn_step *steps;
	uint32_t tile_samples;
	bool starts_flushing;
	size_t scratch_size;
	struct qnn_ports ports;
	/* Only if the configuration asks. Each describes the steps up to and including its last. */
	uint32_t nb_infos;
	struct qnn_step_info *infos;
	const struct qnn_step **last_steps;
};

/* Describes the steps that were added since the last description, if there are any. */
static struct qnn_step_info *
describe_new_steps(struct qnn_plan *plan, const char *algorithm, const struct qnn_node *node)
{
	const struct qnn_step *last =
		plan->nb_infos > 0 ? plan->last_steps[plan->nb_infos - 1]->next : plan->steps;

	if (plan->infos == NULL || last == NULL)
		return NULL;
	while (last->next != NULL)
		last = last->next;
	plan->last_steps[plan->nb_infos] = last;
	plan->infos[plan->nb_infos] =
		(struct qnn_step_info){.algorithm = algorithm, .shape = node->shape};
	return &plan->infos[plan->nb_infos++];
}

static void
add_layer_name(struct qnn_step_info *info, const char *name)
{
	const size_t length = info != NULL ? strlen(info->layers) : 0;

	if (info != NULL && strstr(info->layers, name) == NULL)
		snprintf(info->layers + length, sizeof(info->layers) - length, "%s%s",
			 length > 0 ? ", " : "", name);
}

static void
describe_node(struct qnn_plan *plan, const struct qnn_choice *choice, const struct qnn_node *node)
{
	/* A SCAN has no shape of its own, so that of its last result stands in. */
	const struct qnn_node *shaped =
		node->op == QNN_OP_SCAN ? node->inputs[node->nb_inputs - 1] : node;
	struct qnn_step_info *info = describe_new_steps(plan, choice->algorithm->name, shaped);

	for (uint32_t i = choice->nb_absorbed; node->op != QNN_OP_SCAN && i-- > 0;)
		add_layer_name(info, choice->absorbed[i]->name);
	add_layer_name(info, node->name);
}

static void
pack_node(struct qnn_planner *planner, const struct qnn_node *node)
{
	const struct qnn_algorithm *algorithm = planner->choices[node->id].algorithm;
	struct qnn_scratch *scratch = &planner->builder.scratch;

	if (algorithm == NULL || qnn_builder_failed(&planner->builder))
		return;
	scratch->now++;
	planner->builder.graph->context = node->name;
	qnn_subnormals_prepare(planner, node);

	const uint32_t nb_inexact_steps = planner->builder.nb_inexact_steps,
		       nb_uses = scratch->nb_uses;

	algorithm->pack(&planner->builder, node);
	for (uint32_t i = nb_uses;
	     planner->builder.nb_inexact_steps > nb_inexact_steps && i < scratch->nb_uses; i++)
		scratch->uses[i]->has_inexact_user = true;
}

static void
pack_body(struct qnn_planner *planner, const struct qnn_node *first)
{
	for (const struct qnn_node *node = first; node != NULL; node = node->next_in_body)
		pack_node(planner, node);
}

static void
pack_steps(struct qnn_planner *planner, struct qnn_plan *plan, const struct qnn_node *first)
{
	struct qnn_builder *builder = &planner->builder;
	struct qnn_graph *graph = builder->graph;
	const struct qnn_signature *signature = &graph->signature;

	builder->next_step = &plan->steps;
	for (uint32_t port = 0; port < signature->nb_inputs; port++) {
		qnn_pack_input(builder, port);
		add_layer_name(describe_new_steps(plan, "copy in", graph->inputs[port]),
			       signature->inputs[port].name);
	}
	for (const struct qnn_node *node = first; node != NULL; node = node->next_in_body) {
		pack_node(planner, node);
		if (planner->choices[node->id].algorithm != NULL)
			describe_node(plan, &planner->choices[node->id], node);
	}
	graph->context = NULL;
	builder->scratch.now++;
	for (uint32_t port = 0; port < signature->nb_outputs && graph->status == 0; port++) {
		qnn_pack_output(builder, port);
		add_layer_name(describe_new_steps(plan, "copy out", graph->outputs[port]),
			       signature->outputs[port].name);
	}
	plan->starts_flushing = planner->first_mode == QNN_FP_FLUSHES_SUBNORMALS;
}

/*
 * Running samples one by one in place saves copies, and costs a call of each step for each sample.
 * It never suits an algorithm whose constants or trips all samples of a tile share.
 */
static bool
prefers_single_samples(const struct qnn_graph *graph, const struct qnn_plan *plan)
{
	size_t nb_steps = 0;

	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		if (qnn_is_layer(graph->nodes[id]) || graph->nodes[id]->op == QNN_OP_TREES ||
		    graph->nodes[id]->op == QNN_OP_SCAN)
			return false;
	for (const struct qnn_step *step = plan->steps; step != NULL; step = step->next)
		nb_steps++;
	return plan->ports.saved_size > nb_steps * STEP_AS_COPY_SIZE;
}

/* A tile that is not a whole burst is a whole number of the tallest blocks that kernels work in. */
static uint32_t
choose_tile_samples(const struct qnn_builder *builder, const struct qnn_plan *plan)
{
	const uint32_t rows = builder->kernels->nb_registers == 32 ? 8 : 6;
	const size_t sample_size = QNN_MAX(qnn_scratch_sample_size(&builder->scratch), 1);
	const size_t count = TILE_SIZE / sample_size;

	if (builder->tile_multiple > 0)
		return QNN_MAX(QNN_MIN(count, QNN_MAX_BATCH) / builder->tile_multiple, 1) *
		       builder->tile_multiple;
	if (prefers_single_samples(builder->graph, plan))
		return 1;
	if (count < builder->least_tile_samples)
		return QNN_MAX(QNN_MIN(builder->least_tile_samples, LARGE_TILE_SIZE / sample_size),
			       1);
	if (count >= QNN_MAX_BATCH)
		return QNN_MAX_BATCH;
	return count > rows ? count / rows * rows : QNN_MAX(count, 1);
}

struct qnn_plan *
qnn_plan_create(struct qnn_graph *graph, enum simd_isa isa, struct qnn_arena *arena)
{
	struct qnn_planner planner = {
		.builder = {graph, isa, SIMD_TABLE(qnn_kernels, isa),
			    .scratch = {.graph = graph, .arena = arena}},
		.choices = qnn_graph_alloc(graph, graph->nb_nodes, sizeof(*planner.choices)),
		.pack_body = pack_body,
	};
	struct qnn_builder *builder = &planner.builder;
	struct qnn_plan *plan = qnn_builder_alloc(builder, 1, sizeof(*plan));
	const struct qnn_node *first = qnn_graph_list_bodies(graph);

	builder->tensors = qnn_graph_alloc(graph, graph->nb_nodes, sizeof(*builder->tensors));
	if (graph->status != 0)
		return NULL;
	if (graph->config->describes_steps) {
		const size_t most = (size_t)graph->nb_nodes + graph->signature.nb_outputs;

		plan->last_steps = qnn_builder_alloc(builder, most, sizeof(struct qnn_step *));
		plan->infos = qnn_builder_alloc(builder, most, sizeof(*plan->infos));
		if (graph->status != 0)
			return NULL;
	}
	qnn_choose(&planner);
	qnn_subnormals_decide(&planner);
	if (graph->status != 0)
		return NULL;
	qnn_ports_grant(&planner);
	pack_steps(&planner, plan, first);
	qnn_ports_finish(builder, &plan->ports);
	if (!qnn_scratch_finish(&builder->scratch))
		return NULL;
	plan->tile_samples = choose_tile_samples(builder, plan);
	plan->scratch_size = qnn_scratch_place(&builder->scratch, plan->tile_samples);
	return QNN_SUPPORTED(graph, plan->scratch_size <= QNN_MAX_SCRATCH,
			     "needs %zu bytes of scratch memory, past the limit of %" PRIu64,
			     plan->scratch_size, QNN_MAX_SCRATCH) ?
		       plan :
		       NULL;
}

size_t
qnn_plan_scratch_size(const struct qnn_plan *plan)
{
	return plan->scratch_size;
}

const struct qnn_step_info *
qnn_plan_steps(const struct qnn_plan *plan, uint32_t *count)
{
	*count = plan->nb_infos;
	return plan->infos;
}

static void
run_timed_steps(const struct qnn_plan *plan, struct qnn_tile *tile, const struct qnn_timer *timer)
{
	uint64_t start = timer->clock();
	uint32_t info = 0;

	for (const struct qnn_step *step = plan->steps; step != NULL; step = step->next) {
		step->run(step, tile);
		if (info == plan->nb_infos || step != plan->last_steps[info])
			continue;

		const uint64_t end = timer->clock();

		timer->totals[info++] += end - start;
		start = end;
	}
}

static inline uint64_t
run_tiles(const struct qnn_plan *plan, void *scratch, const struct qnn_batch *batch,
	  const struct qnn_timer *timer)
{
	struct qnn_tile tile = {.scratch = scratch, .batch = batch};
	const simd_fp_state saved = simd_fp_enter(plan->starts_flushing);

	for (; tile.first < batch->nb_samples; tile.first += tile.nb_samples) {
		/* The last tile may have ended in the other mode. */
		if (tile.first > 0)
			simd_fp_enter(plan->starts_flushing);
		tile.nb_samples = QNN_MIN(plan->tile_samples, batch->nb_samples - tile.first);
		tile.is_in_place = tile.nb_samples == 1 && plan->ports.saved_size > 0 &&
				   !qnn_ports_overlap(&plan->ports, batch, tile.first);
		if (timer != NULL)
			run_timed_steps(plan, &tile, timer);
		else
			qnn_steps_run(plan->steps, &tile);
	}
	simd_fp_leave(saved);
	return tile.failed;
}

uint64_t
qnn_plan_run(const struct qnn_plan *plan, void *scratch, const struct qnn_batch *batch)
{
	return run_tiles(plan, scratch, batch, NULL);
}

uint64_t
qnn_plan_run_timed(const struct qnn_plan *plan, void *scratch, const struct qnn_batch *batch,
		   const struct qnn_timer *timer)
{
	return run_tiles(plan, scratch, batch, timer);
}
