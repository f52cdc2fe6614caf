/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Going forwards, each node gets the algorithm that adds least to the cost of the nodes before it.
 * Going backwards, a chosen algorithm then takes over the nodes that it absorbs.
 */

#include "plan/choose.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "plan/loop.h"

static const struct qnn_algorithm *const *const families[] = {
	qnn_layer_algorithms,	 qnn_math_algorithms, qnn_move_algorithms,
	qnn_sequence_algorithms, qnn_tree_algorithms, qnn_loop_algorithms,
};

const struct qnn_algorithm *
qnn_algorithm_at(size_t index)
{
	for (size_t family = 0; family < QNN_DIM(families); family++)
		for (const struct qnn_algorithm *const *entry = families[family]; *entry != NULL;
		     entry++)
			if (index-- == 0)
				return *entry;
	return NULL;
}

static void
count_readers(const struct qnn_builder *builder)
{
	const struct qnn_graph *graph = builder->graph;

	for (uint32_t id = 0; id < graph->nb_nodes; id++) {
		for (uint32_t i = 0; i < graph->nodes[id]->nb_inputs; i++) {
			struct qnn_tensor *operand =
				qnn_builder_tensor(builder, graph->nodes[id]->inputs[i]);

			operand->nb_readers++;
			operand->reader = graph->nodes[id];
		}
	}
	for (uint32_t port = 0; port < graph->signature.nb_outputs; port++)
		qnn_builder_tensor(builder, graph->outputs[port])->nb_readers++;
}

static uint32_t
count_reads(const struct qnn_node *reader, const struct qnn_node *operand)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < reader->nb_inputs; i++)
		count += reader->inputs[i] == operand;
	return count;
}

/* Whether only nodes of the match read the absorbed ones, which then need never be stored. */
static bool
is_closed(const struct qnn_builder *builder, const struct qnn_match *match)
{
	for (uint32_t i = 0; i < match->nb_absorbed; i++) {
		uint32_t nb_reads = count_reads(match->node, match->absorbed[i]);

		for (uint32_t reader = 0; reader < match->nb_absorbed; reader++)
			nb_reads += count_reads(match->absorbed[reader], match->absorbed[i]);
		if (nb_reads != qnn_builder_tensor(builder, match->absorbed[i])->nb_readers)
			return false;
	}
	return true;
}

static double
added_cost(const struct qnn_planner *planner, const struct qnn_algorithm *algorithm,
	   const struct qnn_match *match)
{
	const struct qnn_builder *builder = &planner->builder;
	double cost = (double)qnn_node_trips(match->node) *
		      (algorithm->cost != NULL ? algorithm->cost(builder, match) :
						 qnn_cost_of_traffic(builder, match->node));

	for (uint32_t i = 0; i < match->nb_absorbed; i++)
		cost -= planner->choices[match->absorbed[i]->id].added_cost;
	return cost;
}

/* Returns the rank of the choice after this offer: its added cost, unless it is forced. */
static double
consider(struct qnn_planner *planner, const struct qnn_algorithm *algorithm,
	 const struct qnn_node *node, double best)
{
	struct qnn_graph *graph = planner->builder.graph;
	const char *forced = graph->config->forced_algorithm;
	struct qnn_match match;

	match.node = node;
	match.nb_absorbed = 0;
	match.can_bias_result = false;
	match.wants_biased = NULL;
	match.can_read_port = NULL;
	match.can_write_port = false;
	if ((algorithm->applies != NULL && !algorithm->applies(&planner->builder, &match)) ||
	    !is_closed(&planner->builder, &match))
		return best;

	const double cost = added_cost(planner, algorithm, &match);
	const double rank =
		forced != NULL && strcmp(forced, algorithm->name) == 0 ? -INFINITY : cost;

	if (!(rank < best))
		return best;
	planner->choices[node->id] = (struct qnn_choice){
		.algorithm = algorithm,
		/* A forced algorithm must not look so dear that a later node absorbs it. */
		.added_cost = rank,
		.nb_absorbed = match.nb_absorbed,
		.absorbed = qnn_graph_copy_in(graph, &graph->arena, match.absorbed,
					      match.nb_absorbed, sizeof(struct qnn_node *)),
		.can_bias_result = match.can_bias_result,
		.wants_biased = match.wants_biased,
		.can_read_port = match.can_read_port,
		.can_write_port = match.can_write_port,
	};
	return rank;
}

static void
choose_for(struct qnn_planner *planner, const struct qnn_node *node)
{
	double best = INFINITY;

	planner->builder.graph->context = node->name;
	for (size_t family = 0; family < QNN_DIM(families); family++)
		for (const struct qnn_algorithm *const *entry = families[family]; *entry != NULL;
		     entry++)
			if ((*entry)->op == node->op)
				best = consider(planner, *entry, node, best);
	if (best == INFINITY)
		qnn_graph_fail(planner->builder.graph, -ENOTSUP, "no algorithm computes it in %s",
			       qdev_io_type_name(node->type));
}

/* Grants the wish for a biased operand, if its writer can oblige and nothing else reads it. */
static void
grant_bias(const struct qnn_planner *planner, const struct qnn_node *operand)
{
	const struct qnn_builder *builder = &planner->builder;
	const struct qnn_node *writer = qnn_sole_source(builder, operand);

	if (writer != NULL &&
	    (writer->op == QNN_OP_INPUT || planner->choices[writer->id].can_bias_result))
		qnn_builder_tensor(builder, writer)->is_biased =
			qnn_builder_tensor(builder, operand)->is_biased = true;
}

void
qnn_choose(struct qnn_planner *planner)
{
	struct qnn_graph *graph = planner->builder.graph;

	count_readers(&planner->builder);
	for (uint32_t id = 0; id < graph->nb_nodes && graph->status == 0; id++)
		if (graph->nodes[id]->nb_inputs > 0)
			choose_for(planner, graph->nodes[id]);
	for (uint32_t id = graph->nb_nodes; id-- > 0 && graph->status == 0;) {
		const struct qnn_choice *choice = &planner->choices[id];

		graph->nodes[id]->marks.algorithm =
			choice->algorithm != NULL ? choice->algorithm->name : NULL;
		for (uint32_t i = 0; i < choice->nb_absorbed; i++)
			planner->choices[choice->absorbed[i]->id] = (struct qnn_choice){0};
		if (choice->wants_biased != NULL)
			grant_bias(planner, choice->wants_biased);
	}
}
