/* SPDX-License-Identifier: BSD-3-Clause */

/* Applies a rule to every node, keeps count of uses, and drops what nothing uses. */

#include "passes/rewrite.h"

#include <stdlib.h>
#include <string.h>

#include "graph/check.h"

#include "passes/passes.h"

static bool
makes_decision(const struct qnn_node *node)
{
	return node->op == QNN_OP_TREES || qnn_node_jumps(node) ||
	       (node->op == QNN_OP_CONVERT && qnn_type_is_integer(node->type));
}

static void
mark_uses(struct qnn_graph *graph)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++) {
		struct qnn_pass_marks *marks = &graph->nodes[id]->marks;

		*marks = (struct qnn_pass_marks){.is_implicit = marks->is_implicit};
	}
	for (uint32_t i = 0; i < graph->signature.nb_inputs; i++)
		graph->inputs[i]->marks.nb_uses++;
	for (uint32_t i = 0; i < graph->signature.nb_outputs; i++)
		graph->outputs[i]->marks.nb_uses++;

	for (uint32_t id = graph->nb_nodes; id-- > 0;) {
		const struct qnn_node *node = graph->nodes[id];
		/* A layer's sums round in their own way, so what comes before it need not match. */
		bool decides =
			makes_decision(node) || (node->marks.feeds_decision && !qnn_is_layer(node));

		if (node->marks.nb_uses == 0)
			continue;
		if (qnn_node_is_constant(node) && node->quantized != NULL)
			node->quantized->marks.nb_uses++;
		for (uint32_t i = 0; i < node->nb_inputs; i++) {
			node->inputs[i]->marks.nb_uses++;
			node->inputs[i]->marks.feeds_decision |= decides;
		}
	}
}

int
qnn_passes_prune(struct qnn_graph *graph)
{
	uint32_t nb_nodes = graph->nb_nodes;

	if (graph->status != 0)
		return graph->status;
	qnn_graph_complete(graph);
	graph->context = NULL;
	mark_uses(graph);
	graph->nb_nodes = 0;
	for (uint32_t id = 0; id < nb_nodes; id++)
		if (graph->nodes[id]->marks.nb_uses > 0)
			qnn_graph_append(graph, graph->nodes[id]);
	return graph->status;
}

/* A count that stays too high only hides a chance until the next pass. */
static void
release_operands(const struct qnn_node *node, int depth)
{
	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		struct qnn_node *operand = node->inputs[i];

		if (operand->marks.nb_uses > 0 && --operand->marks.nb_uses == 0 && depth > 0)
			release_operands(operand, depth - 1);
	}
}

/* Hands a node's uses to its replacement, which was built from the nodes that follow it. */
static void
replace(struct qnn_graph *graph, struct qnn_node *node, struct qnn_node *replacement)
{
	node->marks.replacement = replacement;
	replacement->marks.nb_uses += node->marks.nb_uses;
	for (uint32_t id = graph->nb_nodes - 1; id > node->id; id--) {
		struct qnn_node *added = graph->nodes[id];

		added->marks.feeds_decision = node->marks.feeds_decision;
		for (uint32_t i = 0; added->marks.nb_uses > 0 && i < added->nb_inputs; i++)
			added->inputs[i]->marks.nb_uses++;
	}
	node->marks.nb_uses = 0;
	release_operands(node, QNN_MAX_LOOK_BACK);
}

static void
follow_replacements(struct qnn_node **nodes, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (nodes[i]->marks.replacement != NULL)
			nodes[i] = nodes[i]->marks.replacement;
}

void
qnn_rewrite(struct qnn_graph *graph, qnn_rule *rule, bool is_optional)
{
	struct qnn_node **old_nodes = graph->nodes;
	uint32_t nb_old_nodes = graph->nb_nodes;
	uint64_t reserve = is_optional ? graph->pass_reserve : 0;

	if (graph->status != 0)
		return;
	graph->nodes = NULL;
	graph->nb_nodes = 0;
	graph->max_nodes = 0;
	for (uint32_t id = 0; id < nb_old_nodes; id++) {
		struct qnn_node *node = old_nodes[id], *replacement = NULL;

		follow_replacements(node->inputs, node->nb_inputs);
		graph->context = node->name;
		/* New operands may have freed the node from its loop. */
		qnn_check_scope(graph, node);
		graph->arithmetic = node->arithmetic;
		if (qnn_graph_append(graph, node) != NULL && node->nb_inputs > 0 &&
		    graph->budget >= reserve)
			replacement = rule(graph, node);
		if (graph->status != 0)
			break;
		if (replacement != NULL && replacement != node)
			replace(graph, node, replacement);
	}
	free(old_nodes);
	follow_replacements(graph->outputs, graph->signature.nb_outputs);
	qnn_passes_prune(graph);
}

struct qnn_node
qnn_draft(const struct qnn_node *node, struct qnn_node *inputs[QNN_MAX_OPERANDS])
{
	struct qnn_node draft = *node;

	memcpy(inputs, node->inputs, node->nb_inputs * sizeof(struct qnn_node *));
	draft.inputs = inputs;
	return draft;
}

struct qnn_node *
qnn_with_input(struct qnn_graph *graph, const struct qnn_node *node, struct qnn_node *x)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS];
	struct qnn_node draft = qnn_draft(node, inputs);

	inputs[0] = x;
	return qnn_graph_add(graph, &draft);
}

struct qnn_node *
qnn_map_moved(struct qnn_graph *graph, const struct qnn_node *node, qnn_operand_map *map,
	      const void *context)
{
	struct qnn_node draft = *node;

	draft.type = QDEV_IO_TYPE_UNKNOWN;
	draft.inputs = qnn_graph_alloc(graph, node->nb_inputs, sizeof(struct qnn_node *));
	for (uint32_t i = 0; i < node->nb_inputs && graph->status == 0; i++) {
		draft.inputs[i] = qnn_operand_is_index(node, i) ?
					  node->inputs[i] :
					  map(graph, node->inputs[i], context);
		if (draft.inputs[i] == NULL)
			return NULL;
	}
	return qnn_graph_add(graph, &draft);
}

struct qnn_node *
qnn_convert_like(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_node *like)
{
	if (graph->status != 0)
		return NULL;
	return qnn_build_convert(graph, x, like->type, &like->quant);
}

struct qnn_node *
qnn_convert_back(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_node *like)
{
	struct qnn_node *converted = qnn_convert_like(graph, x, like);

	if (converted != NULL && converted != x && converted->op == QNN_OP_CONVERT)
		converted->marks.is_implicit = true;
	return converted;
}

bool
qnn_reshaped_find(struct qnn_node *x, struct qnn_reshaped *reshaped)
{
	*reshaped = (struct qnn_reshaped){0};
	if (x->op == QNN_OP_TRANSPOSE && qnn_has_one_use(x)) {
		reshaped->transpose = x;
		x = x->inputs[0];
	}
	if (qnn_is_plain_reshape(x) && qnn_has_one_use(x)) {
		reshaped->reshape = x;
		x = x->inputs[0];
	}
	reshaped->source = x;
	return qnn_has_one_use(x);
}

struct qnn_node *
qnn_reshaped_apply(struct qnn_graph *graph, const struct qnn_reshaped *reshaped, struct qnn_node *x)
{
	if (reshaped->reshape != NULL)
		x = qnn_build_reshape(graph, x, &reshaped->reshape->shape);
	return reshaped->transpose != NULL ?
		       qnn_build_transpose(graph, x, reshaped->transpose->perm) :
		       x;
}
