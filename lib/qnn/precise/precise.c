/* SPDX-License-Identifier: BSD-3-Clause */

#include "precise/precise.h"

#include <inttypes.h>
#include <string.h>

#include "fp_state.h"
#include "graph/check.h"
#include "graph/eval.h"
#include "graph/forest.h"

/* Scratch is handed out in powers of two, so that a freed slot fits any tensor of its class. */
#define NB_SIZE_CLASSES 32

struct step {
	struct qnn_node node; /* Its inputs point to the nodes of earlier steps. */
	const union qnn_value *constant;
	size_t offset; /* In the scratch, in values. */

	/* Only while slots are handed out. */
	uint32_t last_use;
	struct step *next_free;
};

struct qnn_precise {
	struct qnn_signature signature;
	const struct step **inputs, **outputs;
	size_t nb_values; /* In the scratch. The list of a node's operands follows them. */
	size_t max_operands;
	uint32_t nb_steps;
	struct step steps[];
};

struct copier {
	struct qnn_graph *graph;
	struct qnn_arena *arena;
};

/* A NULL source gives zeros. */
static void *
copy(const struct copier *copier, const void *source, size_t size)
{
	void *memory = qnn_graph_alloc_in(copier->graph, copier->arena, 1, size);

	return memory != NULL && source != NULL ? memcpy(memory, source, size) : memory;
}

static const union qnn_value *
copy_constant(const struct copier *copier, const struct qnn_node *constant)
{
	union qnn_value *values = copy(copier, NULL, qnn_node_elements(constant) * sizeof(*values));

	if (values != NULL)
		qnn_values_of_constant(constant, 0, qnn_node_elements(constant), values);
	return values;
}

static void
copy_step(const struct copier *copier, struct qnn_precise *precise, const struct qnn_node *source)
{
	struct step *step = &precise->steps[source->id];
	struct qnn_node *node = &step->node;
	struct qnn_quant *quant = &node->quant;

	*node = *source;
	node->name = "";
	node->inputs = copy(copier, NULL, node->nb_inputs * sizeof(struct qnn_node *));
	for (uint32_t i = 0; node->inputs != NULL && i < node->nb_inputs; i++) {
		struct step *operand = &precise->steps[source->inputs[i]->id];

		node->inputs[i] = &operand->node;
		operand->last_use = node->id;
	}
	quant->scale = copy(copier, quant->scale, quant->count * sizeof(*quant->scale));
	quant->zero_point = copy(copier, quant->zero_point, quant->count * sizeof(int32_t));
	if (node->op == QNN_OP_TREES)
		node->forest = qnn_forest_copy(copier->graph, copier->arena, node->forest);
	if (qnn_node_is_constant(node))
		step->constant = copy_constant(copier, source);
	precise->max_operands = QNN_MAX(precise->max_operands, node->nb_inputs);
}

static uint32_t
size_class(const struct step *step)
{
	size_t count = qnn_node_elements(&step->node);

	return count > 1 ? 64 - __builtin_clzll(count - 1) : 0;
}

static void
take_slot(struct qnn_precise *precise, struct step **free_slots, struct step *step)
{
	struct step **free_slot = &free_slots[size_class(step)];

	if (*free_slot != NULL) {
		step->offset = (*free_slot)->offset;
		*free_slot = (*free_slot)->next_free;
	} else {
		step->offset = precise->nb_values;
		precise->nb_values += (size_t)1 << size_class(step);
	}
}

static void
assign_slots(struct qnn_precise *precise)
{
	struct step *free_slots[NB_SIZE_CLASSES] = {0};

	/* Inputs are all read before the first step. */
	for (uint32_t id = 0; id < precise->nb_steps; id++)
		if (precise->steps[id].node.op == QNN_OP_INPUT)
			take_slot(precise, free_slots, &precise->steps[id]);

	for (uint32_t id = 0; id < precise->nb_steps; id++) {
		const struct qnn_node *node = &precise->steps[id].node;

		if (node->nb_inputs > 0)
			take_slot(precise, free_slots, &precise->steps[id]);
		for (uint32_t i = 0; i < node->nb_inputs; i++) {
			struct step *operand = &precise->steps[node->inputs[i]->id];

			if (operand->last_use != id || operand->constant != NULL)
				continue;
			operand->last_use = UINT32_MAX;
			operand->next_free = free_slots[size_class(operand)];
			free_slots[size_class(operand)] = operand;
		}
	}
}

struct qnn_precise *
qnn_precise_create(struct qnn_graph *graph, struct qnn_arena *arena)
{
	const struct copier copier = {graph, arena};
	struct qnn_precise *precise =
		copy(&copier, NULL, sizeof(*precise) + graph->nb_nodes * sizeof(struct step));

	if (precise == NULL)
		return NULL;
	precise->inputs = copy(&copier, NULL, graph->signature.nb_inputs * sizeof(struct step *));
	precise->outputs = copy(&copier, NULL, graph->signature.nb_outputs * sizeof(struct step *));
	for (uint32_t id = 0; id < graph->nb_nodes && graph->status == 0; id++)
		copy_step(&copier, precise, graph->nodes[id]);
	if (graph->status != 0)
		return NULL;

	precise->signature = graph->signature;
	precise->nb_steps = graph->nb_nodes;
	for (uint32_t i = 0; i < graph->signature.nb_inputs; i++)
		precise->inputs[i] = &precise->steps[graph->inputs[i]->id];
	for (uint32_t i = 0; i < graph->signature.nb_outputs; i++) {
		struct step *step = &precise->steps[graph->outputs[i]->id];

		step->last_use = UINT32_MAX;
		precise->outputs[i] = step;
	}
	assign_slots(precise);
	if (!QNN_SUPPORTED(graph, qnn_precise_scratch_size(precise) <= QNN_MAX_SCRATCH,
			   "float64 tensors need %zu bytes, past the limit of %" PRIu64,
			   qnn_precise_scratch_size(precise), QNN_MAX_SCRATCH))
		return NULL;
	return precise;
}

size_t
qnn_precise_scratch_size(const struct qnn_precise *precise)
{
	return QNN_ROUND_UP(precise->nb_values * sizeof(union qnn_value) +
				    precise->max_operands * sizeof(void *),
			    QNN_ALIGN);
}

static const union qnn_value *
values_of(const struct step *step, const union qnn_value *scratch)
{
	return step->constant != NULL ? step->constant : scratch + step->offset;
}

static bool
run_sample(const struct qnn_precise *precise, union qnn_value *scratch,
	   const struct qnn_batch *batch, uint32_t sample)
{
	const struct qnn_signature *signature = &precise->signature;
	const void **operands = (const void **)(scratch + precise->nb_values);

	for (uint32_t i = 0; i < signature->nb_inputs; i++)
		qnn_values_load(&precise->inputs[i]->node, batch->inputs[i][sample], 0,
				qnn_node_elements(&precise->inputs[i]->node),
				scratch + precise->inputs[i]->offset);

	for (uint32_t id = 0; id < precise->nb_steps; id++) {
		const struct step *step = &precise->steps[id];
		const struct qnn_node *node = &step->node;

		for (uint32_t i = 0; i < node->nb_inputs; i++)
			operands[i] = values_of(&precise->steps[node->inputs[i]->id], scratch);
		if (node->nb_inputs > 0 && !qnn_eval(node, operands, scratch + step->offset))
			return false;
	}

	for (uint32_t i = 0; i < signature->nb_outputs; i++)
		qnn_values_store(
			&precise->outputs[i]->node, values_of(precise->outputs[i], scratch), 0,
			qnn_node_elements(&precise->outputs[i]->node), batch->outputs[i][sample]);
	return true;
}

uint64_t
qnn_precise_run(const struct qnn_precise *precise, void *scratch, const struct qnn_batch *batch)
{
	simd_fp_state saved = simd_fp_enter(false);
	uint64_t failed = 0;

	for (uint32_t sample = 0; sample < batch->nb_samples; sample++)
		if (!run_sample(precise, scratch, batch, sample))
			failed |= UINT64_C(1) << sample;
	simd_fp_leave(saved);
	return failed;
}
