/* SPDX-License-Identifier: BSD-3-Clause */

/* Decides which steps flush subnormals, and switches the CPU's mode between them. */

#include "plan/subnormals.h"

#include "fp_state.h"

struct mode_step {
	struct qnn_step step;
	bool flushes;
};

static void
run_mode(const struct qnn_step *step, struct qnn_tile *tile)
{
	(void)tile;
	simd_fp_write(SIMD_FP_STANDARD |
		      (((const struct mode_step *)step)->flushes ? SIMD_FP_FLUSH : 0));
}

static bool
is_product(const struct qnn_node *node)
{
	return qnn_is_layer(node) || node->op == QNN_OP_MATMUL;
}

/* Whether a change of 2^-126 in an operand leaves the node's result as good as it was. */
static bool
tolerates_flushing(const struct qnn_node *node)
{
	switch (node->op) {
	case QNN_OP_UNARY:
		return qnn_unary_is_gentle(node->unary.kind);
	case QNN_OP_BINARY:
		return qnn_binary_is_gentle(node->binary);
	case QNN_OP_NORMALIZE:
		return node->norm >= QNN_NORM_RMS && node->epsilon >= 0x1p-60f;
	case QNN_OP_SELECT:
	case QNN_OP_CUMSUM:
	case QNN_OP_POOL:
	case QNN_OP_REDUCE:
	case QNN_OP_SOFTMAX:
	case QNN_OP_SCALE:
	case QNN_OP_CONVERT:
		return true;
	default:
		return is_product(node) || qnn_node_moves_data(node) || qnn_node_shapes_loop(node);
	}
}

void
qnn_subnormals_decide(struct qnn_planner *planner)
{
	struct qnn_graph *graph = planner->builder.graph;
	bool *must_keep = qnn_graph_alloc(graph, graph->nb_nodes, sizeof(*must_keep));

	for (uint32_t id = graph->nb_nodes; must_keep != NULL && id-- > 0;) {
		const struct qnn_node *node = graph->nodes[id];

		must_keep[id] |= !tolerates_flushing(node);
		for (uint32_t i = 0; must_keep[id] && !is_product(node) && i < node->nb_inputs; i++)
			must_keep[node->inputs[i]->id] |=
				!qnn_type_is_integer(node->inputs[i]->type);
	}
	for (uint32_t id = 0; must_keep != NULL && id < graph->nb_nodes; id++) {
		const struct qnn_node *node = graph->nodes[id];
		struct qnn_choice *choice = &planner->choices[id];
		bool flushes = is_product(node);

		for (uint32_t i = 0; i < node->nb_inputs; i++)
			flushes |= planner->choices[node->inputs[i]->id].flushes;
		choice->flushes = flushes && !must_keep[id];
	}
}

void
qnn_subnormals_switch(struct qnn_planner *planner, enum qnn_fp_mode mode)
{
	const struct mode_step step = {{.run = run_mode}, mode == QNN_FP_FLUSHES_SUBNORMALS};

	if (planner->first_mode == QNN_FP_UNKNOWN)
		planner->first_mode = mode;
	else if (mode != planner->mode)
		qnn_builder_add_step(&planner->builder, &step.step, sizeof(step));
	planner->mode = mode;
}

static bool
computes_floats(const struct qnn_node *node)
{
	return !qnn_node_moves_data(node) && !qnn_node_shapes_loop(node) &&
	       (!qnn_type_is_integer(node->type) || !qnn_type_is_integer(node->inputs[0]->type));
}

void
qnn_subnormals_prepare(struct qnn_planner *planner, const struct qnn_node *node)
{
	const struct qnn_choice *choice = &planner->choices[node->id];
	bool has_floats = computes_floats(node);

	for (uint32_t i = 0; i < choice->nb_absorbed; i++)
		has_floats |= computes_floats(choice->absorbed[i]);
	if (has_floats)
		qnn_subnormals_switch(planner, choice->flushes ? QNN_FP_FLUSHES_SUBNORMALS :
								 QNN_FP_KEEPS_SUBNORMALS);
}
