/* SPDX-License-Identifier: BSD-3-Clause */

#include "plan/plan.h"

#include <inttypes.h>

#include "fp_state.h"
#include "graph/check.h"
#include "ops/ops.h"
#include "plan/layout.h"

/* The activations of one tile: a safe share of a second-level cache. */
#define TILE_SIZE ((size_t)256 * 1024)

struct qnn_plan {
	const struct qnn_step *steps;
	uint32_t tile_samples;
	bool flushes_subnormals;
	size_t scratch_size;
	struct qnn_kernels kernels;
};

static qnn_plan_fn *const operators[QNN_OP_COUNT] = {
	[QNN_OP_DENSE] = qnn_plan_layer,
	[QNN_OP_CONV] = qnn_plan_layer,
	[QNN_OP_MATMUL] = qnn_plan_matmul,
	[QNN_OP_POOL] = qnn_plan_pool,
	[QNN_OP_REDUCE] = qnn_plan_reduce,
	[QNN_OP_SOFTMAX] = qnn_plan_softmax,
	[QNN_OP_NORMALIZE] = qnn_plan_normalize,
	[QNN_OP_UNARY] = qnn_plan_unary,
	[QNN_OP_BINARY] = qnn_plan_binary,
	[QNN_OP_SCALE] = qnn_plan_scale,
	[QNN_OP_CONVERT] = qnn_plan_convert,
	[QNN_OP_TRANSPOSE] = qnn_plan_transpose,
	[QNN_OP_SLICE] = qnn_plan_slice,
	[QNN_OP_CONCAT] = qnn_plan_concat,
	[QNN_OP_PAD] = qnn_plan_pad,
	[QNN_OP_GATHER] = qnn_plan_gather,
	[QNN_OP_RESHAPE] = qnn_plan_reshape,
	[QNN_OP_TREES] = qnn_plan_trees,
};

static void
count_readers(const struct qnn_graph *graph, uint32_t *nb_readers)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		for (uint32_t i = 0; i < graph->nodes[id]->nb_inputs; i++)
			nb_readers[graph->nodes[id]->inputs[i]->id]++;
	for (uint32_t port = 0; port < graph->signature.nb_outputs; port++)
		nb_readers[graph->outputs[port]->id]++;
}

static void
plan_steps(struct qnn_builder *builder)
{
	struct qnn_graph *graph = builder->graph;

	count_readers(graph, builder->nb_readers);
	for (uint32_t port = 0; port < graph->signature.nb_inputs; port++)
		qnn_plan_input(builder, port);
	for (uint32_t id = 0; id < graph->nb_nodes && !qnn_builder_failed(builder); id++) {
		const struct qnn_node *node = graph->nodes[id];

		builder->now++;
		graph->context = node->name;
		/* Inputs are in place already, and a constant is placed by its first reader. */
		if (operators[node->op] != NULL)
			operators[node->op](builder, node);
	}
	graph->context = NULL;
	for (uint32_t port = 0; port < graph->signature.nb_outputs; port++)
		qnn_plan_output(builder, port);
}

static uint32_t
choose_tile_samples(size_t sample_size, uint32_t rows)
{
	size_t count = TILE_SIZE / QNN_MAX(sample_size, 1);

	if (count >= QNN_MAX_BATCH)
		return QNN_MAX_BATCH;
	return count > rows ? count / rows * rows : QNN_MAX(count, 1);
}

struct qnn_plan *
qnn_plan_create(struct qnn_graph *graph, const struct qnn_signature *signature, enum simd_isa isa,
		struct qnn_arena *arena)
{
	struct qnn_buffer *buffers = NULL;
	struct qnn_builder builder = {
		.graph = graph,
		.arena = arena,
		.signature = signature,
		.isa = isa,
		.buffer_of = qnn_graph_alloc(graph, graph->nb_nodes, sizeof(*builder.buffer_of)),
		.nb_readers = qnn_graph_alloc(graph, graph->nb_nodes, sizeof(*builder.nb_readers)),
		.next_buffer = &buffers,
	};
	struct qnn_plan *plan = qnn_builder_alloc(&builder, 1, sizeof(*plan));

	if (plan == NULL)
		return NULL;
	qnn_kernels_init(&plan->kernels, isa);
	builder.kernels = &plan->kernels;
	builder.next_step = &plan->steps;
	plan_steps(&builder);

	struct qnn_layout *layout = qnn_layout_create(graph, buffers, builder.now);

	if (layout == NULL)
		return NULL;
	plan->flushes_subnormals = builder.wants_flush;
	plan->tile_samples =
		choose_tile_samples(qnn_layout_sample_size(layout), plan->kernels.max_rows);
	plan->scratch_size = qnn_layout_place(layout, plan->tile_samples);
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

uint64_t
qnn_plan_run(const struct qnn_plan *plan, void *scratch, const struct qnn_batch *batch)
{
	struct qnn_tile tile = {.scratch = scratch, .batch = batch};
	simd_fp_state saved = simd_fp_enter(plan->flushes_subnormals);

	for (; tile.first < batch->nb_samples; tile.first += tile.nb_samples) {
		tile.nb_samples = QNN_MIN(plan->tile_samples, batch->nb_samples - tile.first);
		for (const struct qnn_step *step = plan->steps; step != NULL; step = step->next)
			step->run(step, &tile);
	}
	simd_fp_leave(saved);
	return tile.failed;
}
