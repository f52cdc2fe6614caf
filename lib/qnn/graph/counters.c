/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds the counters of a loop, and runs them to learn its number of trips. */

#include "graph/counters.h"

#include <math.h>

#include "graph/build.h"
#include "graph/check.h"
#include "graph/eval.h"

/* Enough for a selection, which has the most. */
#define MAX_OPERANDS 3
/* How far below a loop's condition a bound is looked for. */
#define MAX_BOUND_DEPTH 6

struct runner {
	struct qnn_graph *graph;
	const struct qnn_while *loop;
	const struct qnn_trip *trip;
	uint32_t first_id, nb_nodes;
	bool *is_known;		  /* By id less first_id: whether counters alone decide the node. */
	union qnn_value *current; /* Likewise: its value on the trip being run. */
	uint32_t nb_computed;
	const struct qnn_node **computed; /* The known nodes that are computed, in order. */
	union qnn_value *nexts;		  /* For each carried value. */
};

static bool
is_scalar_constant(const struct qnn_node *node)
{
	return qnn_node_is_constant(node) && qnn_node_elements(node) == 1;
}

static bool
is_counted(const struct runner *r, const struct qnn_node *node)
{
	return node->id >= r->first_id && r->is_known[node->id - r->first_id];
}

static bool
is_known(const struct runner *r, const struct qnn_node *node)
{
	return is_scalar_constant(node) || is_counted(r, node);
}

static bool
can_be_run(const struct runner *r, const struct qnn_node *node)
{
	bool can = node->op >= QNN_OP_UNARY && node->op <= QNN_OP_RESHAPE &&
		   node->op != QNN_OP_GATHER && qnn_node_elements(node) == 1 &&
		   node->nb_inputs <= MAX_OPERANDS;

	for (uint32_t i = 0; can && i < node->nb_inputs; i++)
		can = is_known(r, node->inputs[i]);
	return can;
}

static void
list_computed(struct runner *r)
{
	r->nb_computed = 0;
	for (uint32_t i = 0; i < r->nb_nodes; i++) {
		const struct qnn_node *node = r->graph->nodes[r->first_id + i];

		if (node->op == QNN_OP_INPUT)
			continue;
		r->is_known[i] = can_be_run(r, node);
		if (r->is_known[i])
			r->computed[r->nb_computed++] = node;
	}
}

/*
 * Starts from every carried scalar whose initial value is a constant, and drops those whose next
 * value depends on the data. The rest are the counters.
 */
static void
find_counters(struct runner *r)
{
	struct qnn_node *const *values = r->trip->values;
	bool has_changed = true;

	for (uint32_t i = 0; i < r->loop->nb_carried; i++)
		if (r->loop->roles[i] != QNN_WHILE_INVARIANT)
			r->is_known[values[i]->id - r->first_id] =
				is_scalar_constant(r->loop->initial[i]);
	while (has_changed && qnn_graph_spend(r->graph, r->nb_nodes)) {
		has_changed = false;
		list_computed(r);
		for (uint32_t i = 0; i < r->loop->nb_carried; i++) {
			if (is_counted(r, values[i]) && !is_known(r, r->trip->results[i])) {
				r->is_known[values[i]->id - r->first_id] = false;
				has_changed = true;
			}
		}
	}
}

static union qnn_value
value_of(const struct runner *r, const struct qnn_node *node)
{
	union qnn_value value;

	if (!qnn_node_is_constant(node))
		return r->current[node->id - r->first_id];
	qnn_values_of_constant(node, 0, 1, &value);
	return value;
}

static void
compute(const struct runner *r, const struct qnn_node *node)
{
	union qnn_value operands[MAX_OPERANDS], stored;
	union qnn_value *result = &r->current[node->id - r->first_id];
	const void *inputs[MAX_OPERANDS];

	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		operands[i] = value_of(r, node->inputs[i]);
		inputs[i] = &operands[i];
	}
	qnn_eval(node, inputs, result);
	/* A float counter must round as it would in its own type. */
	qnn_values_store(node, result, 0, 1, &stored);
	qnn_values_load(node, &stored, 0, 1, result);
}

static void
set_counters(const struct runner *r, struct qnn_node *const *sources)
{
	struct qnn_node *const *values = r->trip->values;

	for (uint32_t i = 0; i < r->loop->nb_carried; i++)
		if (is_counted(r, values[i]))
			r->nexts[i] = value_of(r, sources[i]);
	for (uint32_t i = 0; i < r->loop->nb_carried; i++)
		if (is_counted(r, values[i]))
			r->current[values[i]->id - r->first_id] = r->nexts[i];
}

static bool
is_binary(const struct qnn_node *node, enum qnn_binary kind)
{
	return node->op == QNN_OP_BINARY && node->binary == kind && qnn_node_elements(node) == 1 &&
	       !node->range.is_set;
}

/* A bound from above on a scalar, whatever the data is. "And" is the minimum of two booleans. */
static double
upper_bound(const struct runner *r, const struct qnn_node *node, unsigned int depth)
{
	if (is_known(r, node))
		return qnn_value_real(node, value_of(r, node));
	if (depth == MAX_BOUND_DEPTH)
		return INFINITY;
	if (node->op == QNN_OP_RESHAPE && qnn_node_same_format(node, node->inputs[0]))
		return upper_bound(r, node->inputs[0], depth + 1);
	if (is_binary(node, QNN_BINARY_MIN))
		return fmin(upper_bound(r, node->inputs[0], depth + 1),
			    upper_bound(r, node->inputs[1], depth + 1));
	if (is_binary(node, QNN_BINARY_LESS) && is_known(r, node->inputs[0]))
		return upper_bound(r, node->inputs[0], depth) <
		       upper_bound(r, node->inputs[1], depth + 1);
	return INFINITY;
}

/* Returns the number of trips, or one more than the limit. Records the values if there is room. */
static uint32_t
run_trips(const struct runner *r, union qnn_value *const *record)
{
	uint32_t trip = 0;
	bool goes_on = true;

	set_counters(r, r->loop->initial);
	for (; goes_on && trip <= QNN_MAX_TRIPS; trip++) {
		if (!qnn_graph_spend(r->graph, record != NULL ?
						       r->nb_nodes :
						       r->nb_computed + r->loop->nb_carried))
			break;
		for (uint32_t i = 0; i < r->nb_computed; i++)
			compute(r, r->computed[i]);
		for (uint32_t i = 0; record != NULL && i < r->nb_nodes; i++)
			if (record[i] != NULL)
				record[i][trip] = r->current[i];
		goes_on = upper_bound(r, r->trip->goes_on, 0) != 0;
		set_counters(r, r->trip->results);
	}
	return trip;
}

bool
qnn_counters_run(struct qnn_graph *graph, const struct qnn_while *loop, const struct qnn_trip *trip,
		 uint32_t first_id, struct qnn_counters *counters)
{
	struct runner r = {graph, loop, trip, first_id, .nb_nodes = graph->nb_nodes - first_id};

	*counters = (struct qnn_counters){.first_id = first_id, .end_id = graph->nb_nodes};
	counters->values = qnn_graph_alloc(graph, r.nb_nodes, sizeof(union qnn_value *));
	r.is_known = qnn_graph_alloc(graph, r.nb_nodes, sizeof(*r.is_known));
	r.current = qnn_graph_alloc(graph, r.nb_nodes, sizeof(*r.current));
	r.computed = qnn_graph_alloc(graph, r.nb_nodes, sizeof(struct qnn_node *));
	r.nexts = qnn_graph_alloc(graph, loop->nb_carried, sizeof(*r.nexts));
	if (graph->status != 0)
		return false;
	find_counters(&r);
	if (graph->status != 0)
		return false;
	counters->nb_trips = run_trips(&r, NULL);
	counters->may_end_early =
		!is_known(&r, trip->goes_on) || !qnn_node_is_constant(loop->starts);
	if (counters->nb_trips > QNN_MAX_TRIPS)
		return qnn_graph_fail(graph, -ENOTSUP,
				      is_known(&r, trip->goes_on) ?
					      "the loop makes more trips than the limit of %d" :
					      "the loop's count depends on the data, and has no "
					      "bound at load that is within the limit of %d trips",
				      QNN_MAX_TRIPS);
	for (uint32_t i = 0; i < r.nb_nodes; i++)
		if (r.is_known[i])
			counters->values[i] =
				qnn_graph_alloc(graph, counters->nb_trips, sizeof(union qnn_value));
	if (graph->status == 0)
		run_trips(&r, counters->values);
	return graph->status == 0;
}
