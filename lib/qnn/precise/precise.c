/* SPDX-License-Identifier: BSD-3-Clause */

/* Keeps a copy of a graph, and runs each node's float64 loop on one sample at a time. */

#include "precise/precise.h"

#include <inttypes.h>
#include <string.h>

#include "fp_state.h"
#include "graph/check.h"
#include "graph/eval.h"
#include "graph/forest.h"
#include "graph/scan.h"
#include "scratch/scratch.h"

/* A node and the place of its values. All of the node's pointers lead to other copies. */
struct tensor {
	struct qnn_node node;
	const union qnn_value *constant;
	struct qnn_buffer *buffer;
	/* A SCAN's buffer holds all its results. Result i ends where i + 1 starts. */
	size_t *result_starts;
	struct qnn_scan body;
};

struct qnn_precise {
	const struct qnn_node *first;
	uint32_t nb_inputs, nb_outputs;
	const struct qnn_node **inputs, **outputs;
	struct qnn_buffer *operands; /* Room for the list that qnn_eval() takes. */
	size_t scratch_size;
	struct tensor tensors[];
};

struct copier {
	struct qnn_graph *graph;
	struct qnn_precise *precise;
	struct qnn_scratch scratch;
};

/* A NULL source gives zeros. */
static void *
copy(const struct copier *copier, const void *source, size_t count, size_t size)
{
	return qnn_graph_copy_in(copier->graph, copier->scratch.arena, source, count, size);
}

static struct qnn_node *
copy_of(const struct copier *copier, const struct qnn_node *source)
{
	return source != NULL ? &copier->precise->tensors[source->id].node : NULL;
}

static const struct qnn_node **
copies_of(const struct copier *copier, struct qnn_node *const *sources, uint32_t count)
{
	const struct qnn_node **copies = copy(copier, NULL, count, sizeof(struct qnn_node *));

	for (uint32_t i = 0; copies != NULL && i < count; i++)
		copies[i] = copy_of(copier, sources[i]);
	return copies;
}

static void
copy_node(const struct copier *copier, const struct qnn_node *source)
{
	struct tensor *tensor = &copier->precise->tensors[source->id];
	struct qnn_node *node = &tensor->node;
	struct qnn_quant *quant = &node->quant;

	*node = *source;
	node->inputs = (struct qnn_node **)copies_of(copier, source->inputs, source->nb_inputs);
	node->next_in_body = copy_of(copier, source->next_in_body);
	quant->scale = copy(copier, quant->scale, quant->count, sizeof(*quant->scale));
	quant->zero_point = copy(copier, quant->zero_point, quant->count, sizeof(int32_t));
	if (node->op == QNN_OP_TREES)
		node->forest = qnn_forest_copy(copier->graph, copier->scratch.arena, node->forest);
	if (node->op == QNN_OP_SCAN) {
		tensor->body = *source->loop.body;
		tensor->body.first = copy_of(copier, tensor->body.first);
	}
	if (qnn_node_is_constant(node)) {
		union qnn_value *values =
			copy(copier, NULL, qnn_node_elements(node), sizeof(*values));

		if (values != NULL)
			qnn_values_of_constant(source, 0, qnn_node_elements(node), values);
		tensor->constant = values;
	}
}

static struct tensor *
tensor_of(const struct qnn_node *node)
{
	return (struct tensor *)node;
}

static void
add_buffer(struct copier *copier, const struct qnn_node *node, size_t nb_values)
{
	tensor_of(node)->buffer =
		qnn_scratch_add(&copier->scratch, 0, nb_values * sizeof(union qnn_value));
}

static void
use(struct copier *copier, const struct qnn_node *node)
{
	if (tensor_of(node)->buffer != NULL)
		qnn_scratch_use(&copier->scratch, tensor_of(node)->buffer);
}

static void
add_results(struct copier *copier, const struct qnn_node *loop)
{
	struct tensor *tensor = tensor_of(loop);
	const uint32_t nb_carried = loop->loop.nb_carried, nb_results = qnn_scan_nb_results(loop);
	size_t *starts = copy(copier, NULL, nb_results + 1, sizeof(*starts));

	if (starts == NULL)
		return;
	for (uint32_t i = 0; i < nb_results; i++)
		starts[i + 1] = starts[i] + qnn_node_elements(loop->inputs[nb_carried + i]) *
						    (i < nb_carried ? 1 : tensor->body.nb_trips);
	tensor->result_starts = starts;
	add_buffer(copier, loop, starts[nb_results]);
}

static void
add_buffers(struct copier *copier, const struct qnn_node *first)
{
	for (const struct qnn_node *node = first; node != NULL; node = node->next_in_body) {
		struct qnn_scratch_mark start = {UINT32_MAX, UINT32_MAX};

		copier->scratch.now++;
		if (node->op == QNN_OP_SCAN) {
			add_results(copier, node);
			for (uint32_t i = 0; i < node->loop.nb_carried; i++)
				add_buffer(copier, node->inputs[i],
					   qnn_node_elements(node->inputs[i]));
			start = qnn_scratch_begin_loop(&copier->scratch);
			add_buffers(copier, tensor_of(node)->body.first);
			use(copier, node);
		} else if (node->nb_inputs > 0 && node->op != QNN_OP_CARRY) {
			add_buffer(copier, node, qnn_node_elements(node));
		}
		for (uint32_t i = 0; i < node->nb_inputs; i++)
			use(copier, node->inputs[i]);
		qnn_scratch_end_loop(&copier->scratch, start);
	}
}

static void
place_buffers(struct copier *copier, size_t max_operands)
{
	struct qnn_precise *precise = copier->precise;

	precise->operands = qnn_scratch_add(&copier->scratch, 0, max_operands * sizeof(void *));
	for (uint32_t i = 0; i < precise->nb_inputs; i++)
		add_buffer(copier, precise->inputs[i], qnn_node_elements(precise->inputs[i]));
	add_buffers(copier, precise->first);
	for (uint32_t i = 0; i < precise->nb_outputs; i++)
		use(copier, precise->outputs[i]);
	qnn_scratch_use(&copier->scratch, precise->operands);
	if (qnn_scratch_finish(&copier->scratch))
		precise->scratch_size = qnn_scratch_place(&copier->scratch, 1);
}

struct qnn_precise *
qnn_precise_create(struct qnn_graph *graph, struct qnn_arena *arena)
{
	struct copier copier = {graph, .scratch = {.graph = graph, .arena = arena}};
	struct qnn_precise *precise = copier.precise =
		copy(&copier, NULL, 1, sizeof(*precise) + graph->nb_nodes * sizeof(struct tensor));
	size_t max_operands = 0;

	if (precise == NULL)
		return NULL;
	precise->first = copy_of(&copier, qnn_graph_list_bodies(graph));
	precise->nb_inputs = graph->signature.nb_inputs;
	precise->nb_outputs = graph->signature.nb_outputs;
	precise->inputs = copies_of(&copier, graph->inputs, precise->nb_inputs);
	precise->outputs = copies_of(&copier, graph->outputs, precise->nb_outputs);
	for (uint32_t id = 0; id < graph->nb_nodes && graph->status == 0; id++) {
		copy_node(&copier, graph->nodes[id]);
		max_operands = QNN_MAX(max_operands, graph->nodes[id]->nb_inputs);
	}
	if (graph->status == 0)
		place_buffers(&copier, max_operands);
	(void)QNN_SUPPORTED(graph, precise->scratch_size <= QNN_MAX_SCRATCH,
			    "float64 tensors need %zu bytes, past the limit of %" PRIu64,
			    precise->scratch_size, QNN_MAX_SCRATCH);
	return graph->status == 0 ? precise : NULL;
}

size_t
qnn_precise_scratch_size(const struct qnn_precise *precise)
{
	return precise->scratch_size;
}

struct run {
	char *scratch;
	const void **operands;
};

static union qnn_value *
values_of(const struct run *run, const struct qnn_node *node)
{
	const struct tensor *tensor = tensor_of(node);

	return (union qnn_value *)(tensor->constant != NULL ?
					   (const char *)tensor->constant :
					   run->scratch + tensor->buffer->offset);
}

static void
copy_values(union qnn_value *to, const union qnn_value *from, const struct qnn_node *like)
{
	memcpy(to, from, qnn_node_elements(like) * sizeof(*to));
}

static union qnn_value *
result_of(const struct run *run, const struct qnn_node *loop, uint32_t result)
{
	return values_of(run, loop) + tensor_of(loop)->result_starts[result];
}

static bool run_body(const struct run *run, const struct qnn_node *first, uint32_t position);

/* Next values wait among the results, since one may be another carry's present value. */
static bool
run_loop(const struct run *run, const struct qnn_node *loop)
{
	const struct qnn_scan *body = &tensor_of(loop)->body;
	const uint32_t nb_carried = loop->loop.nb_carried;

	for (uint32_t trip = 0; trip < body->nb_trips; trip++) {
		const uint32_t position = qnn_scan_position(body, trip);

		for (uint32_t i = 0; i < nb_carried; i++) {
			const struct qnn_node *carry = loop->inputs[i];

			copy_values(values_of(run, carry),
				    trip == 0 ? values_of(run, carry->inputs[0]) :
						result_of(run, loop, i),
				    carry);
		}
		if (!run_body(run, body->first, position))
			return false;
		for (uint32_t i = 0; i < qnn_scan_nb_results(loop); i++) {
			const struct qnn_node *x = loop->inputs[nb_carried + i];

			copy_values(result_of(run, loop, i) +
					    (i < nb_carried ? 0 : position * qnn_node_elements(x)),
				    values_of(run, x), x);
		}
	}
	return true;
}

static bool
run_node(const struct run *run, const struct qnn_node *node, uint32_t position)
{
	switch (node->op) {
	case QNN_OP_INPUT:
	case QNN_OP_CONSTANT:
	case QNN_OP_CARRY:
		return true;
	case QNN_OP_ITEM:
		copy_values(values_of(run, node),
			    values_of(run, node->inputs[0]) + position * qnn_node_elements(node),
			    node);
		return true;
	case QNN_OP_RESULT:
		copy_values(values_of(run, node), result_of(run, node->inputs[0], node->result),
			    node);
		return true;
	case QNN_OP_SCAN:
		return run_loop(run, node);
	default:
		for (uint32_t i = 0; i < node->nb_inputs; i++)
			run->operands[i] = values_of(run, node->inputs[i]);
		return qnn_eval(node, run->operands, values_of(run, node));
	}
}

static bool
run_body(const struct run *run, const struct qnn_node *first, uint32_t position)
{
	for (const struct qnn_node *node = first; node != NULL; node = node->next_in_body)
		if (!run_node(run, node, position))
			return false;
	return true;
}

static bool
run_sample(const struct qnn_precise *precise, const struct run *run, const struct qnn_batch *batch,
	   uint32_t sample)
{
	for (uint32_t i = 0; i < precise->nb_inputs; i++)
		qnn_values_load(precise->inputs[i], batch->inputs[i][sample], 0,
				qnn_node_elements(precise->inputs[i]),
				values_of(run, precise->inputs[i]));
	if (!run_body(run, precise->first, 0))
		return false;
	for (uint32_t i = 0; i < precise->nb_outputs; i++)
		qnn_values_store(precise->outputs[i], values_of(run, precise->outputs[i]), 0,
				 qnn_node_elements(precise->outputs[i]), batch->outputs[i][sample]);
	return true;
}

uint64_t
qnn_precise_run(const struct qnn_precise *precise, void *scratch, const struct qnn_batch *batch)
{
	const struct run run = {scratch,
				(const void **)((char *)scratch + precise->operands->offset)};
	simd_fp_state saved = simd_fp_enter(false);
	uint64_t failed = 0;

	for (uint32_t sample = 0; sample < batch->nb_samples; sample++)
		if (!run_sample(precise, &run, batch, sample))
			failed |= UINT64_C(1) << sample;
	simd_fp_leave(saved);
	return failed;
}
