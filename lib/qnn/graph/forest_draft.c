/* SPDX-License-Identifier: BSD-3-Clause */

/* Brings a reader's trees, with any comparison and in any order, into the graph's form. */

#include "graph/forest_draft.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/check.h"

/* Besides these, draft->placed holds a node's index plus 1. */
#define UNSEEN 0
#define ON_PATH UINT32_MAX

struct qnn_tree_node *
qnn_draft_sketch(struct qnn_forest_draft *draft, size_t nb_nodes)
{
	struct qnn_graph *graph = draft->graph;

	if (!qnn_graph_spend(graph, nb_nodes) ||
	    !QNN_VALID(graph, nb_nodes > 0 && nb_nodes < INT32_MAX, "it has %zu nodes", nb_nodes))
		return NULL;
	if (nb_nodes > draft->sketch_room) {
		draft->sketch_room = QNN_MAX(nb_nodes, 2 * draft->sketch_room);
		draft->sketch = qnn_graph_alloc(graph, draft->sketch_room, sizeof(*draft->sketch));
		draft->placed = qnn_graph_alloc(graph, draft->sketch_room, sizeof(*draft->placed));
		if (graph->status != 0)
			return NULL;
	}
	draft->sketch_size = nb_nodes;
	memset(draft->placed, 0, nb_nodes * sizeof(*draft->placed));
	return memset(draft->sketch, 0, nb_nodes * sizeof(*draft->sketch));
}

void
qnn_draft_weight(struct qnn_forest_draft *draft, struct qnn_tree_node *leaf, uint32_t target,
		 double value)
{
	draft->weights = qnn_graph_grow(draft->graph, draft->weights, draft->nb_weights,
					sizeof(*draft->weights));
	if (draft->graph->status != 0)
		return;
	if (!leaf->is_leaf || leaf->nb_weights == 0)
		*leaf = (struct qnn_tree_node){.is_leaf = true, .first_weight = draft->nb_weights};
	draft->weights[draft->nb_weights++] = (struct qnn_tree_weight){target, (float)value};
	leaf->nb_weights++;
}

void
qnn_draft_swap_children(struct qnn_tree_node *branch)
{
	uint32_t left = branch->left;

	branch->left = branch->right;
	branch->right = left;
	branch->nan_goes_left = !branch->nan_goes_left;
}

void
qnn_draft_at_most(struct qnn_tree_node *branch, double threshold)
{
	branch->threshold = (float)threshold;
	/* No number is at most NaN, while every number is at most infinity. */
	if (isnan(threshold)) {
		branch->threshold = INFINITY;
		qnn_draft_swap_children(branch);
	} else if (branch->threshold > threshold) {
		branch->threshold = nextafterf(branch->threshold, -INFINITY);
	}
}

void
qnn_draft_below(struct qnn_tree_node *branch, double threshold)
{
	qnn_draft_at_most(branch, threshold == -INFINITY ? NAN : nextafter(threshold, -INFINITY));
}

struct qnn_interval
qnn_draft_category(int64_t code)
{
	struct qnn_tree_node end = {0};

	/* Past 2^24, a code may lie between two floats. */
	if ((double)(float)code != (double)code)
		return (struct qnn_interval){1, 0};
	qnn_draft_below(&end, (double)code + 1);
	return (struct qnn_interval){(float)code, end.threshold};
}

static int
compare_intervals(const void *left, const void *right)
{
	const struct qnn_interval *a = left, *b = right;

	return (a->low > b->low) - (a->low < b->low);
}

/* Sorts the intervals, drops the empty ones and joins those that touch. Returns how many remain. */
static size_t
tidy_intervals(struct qnn_interval *intervals, size_t count)
{
	size_t nb_filled = 0, nb_apart = 0;

	for (size_t i = 0; i < count; i++)
		if (intervals[i].low <= intervals[i].high)
			intervals[nb_filled++] = intervals[i];
	if (nb_filled > 1)
		qsort(intervals, nb_filled, sizeof(*intervals), compare_intervals);
	for (size_t i = 0; i < nb_filled; i++) {
		float *reach = nb_apart > 0 ? &intervals[nb_apart - 1].high : NULL;

		if (reach != NULL && intervals[i].low <= nextafterf(*reach, INFINITY))
			*reach = fmaxf(*reach, intervals[i].high);
		else
			intervals[nb_apart++] = intervals[i];
	}
	return nb_apart;
}

static void
add_turn(struct qnn_forest_draft *draft, struct qnn_tree_node *branch, float turn)
{
	draft->turns =
		qnn_graph_grow(draft->graph, draft->turns, draft->nb_turns, sizeof(*draft->turns));
	if (draft->graph->status != 0)
		return;
	draft->turns[draft->nb_turns++] = turn;
	branch->nb_turns++;
}

void
qnn_draft_within(struct qnn_forest_draft *draft, struct qnn_tree_node *branch,
		 struct qnn_interval *intervals, size_t count)
{
	if (draft->graph->status != 0)
		return;
	count = tidy_intervals(intervals, count);
	if (count == 0) {
		qnn_draft_at_most(branch, NAN);
		return;
	}
	branch->first_turn = draft->nb_turns;
	if (intervals[0].low == -INFINITY) {
		branch->threshold = intervals[0].high;
	} else {
		branch->threshold = nextafterf(intervals[0].low, -INFINITY);
		qnn_draft_swap_children(branch);
		add_turn(draft, branch, intervals[0].high);
	}
	for (size_t i = 1; i < count; i++) {
		add_turn(draft, branch, nextafterf(intervals[i].low, -INFINITY));
		add_turn(draft, branch, intervals[i].high);
	}
}

static bool
may_enter(const struct qnn_forest_draft *draft, uint32_t index, uint32_t depth)
{
	struct qnn_graph *graph = draft->graph;

	return graph->status == 0 &&
	       QNN_VALID(graph, index < draft->sketch_size, "a branch leads to a missing node") &&
	       QNN_VALID(graph, draft->placed[index] != ON_PATH, "a tree has a cycle") &&
	       QNN_VALID(graph, draft->placed[index] == UNSEEN || draft->may_share_nodes,
			 "two branches lead to the same node") &&
	       QNN_VALID(graph,
			 draft->sketch[index].is_leaf ||
				 draft->sketch[index].feature < draft->nb_features,
			 "a branch tests feature %u of %u", draft->sketch[index].feature,
			 draft->nb_features) &&
	       QNN_SUPPORTED(graph, depth <= QNN_MAX_TREE_DEPTH,
			     "a tree is deeper than the limit of %d", QNN_MAX_TREE_DEPTH);
}

/* Stores a node after its children, and returns its index. A node of an earlier tree is copied. */
static uint32_t
place(struct qnn_forest_draft *draft, uint32_t index, uint32_t depth, uint32_t tree_start)
{
	if (!may_enter(draft, index, depth))
		return 0;
	if (draft->placed[index] > tree_start)
		return draft->placed[index] - 1;

	struct qnn_tree_node node = draft->sketch[index];

	draft->placed[index] = ON_PATH;
	if (!node.is_leaf) {
		node.right = place(draft, node.right, depth + 1, tree_start);
		node.left = place(draft, node.left, depth + 1, tree_start);
	}
	draft->nodes = qnn_graph_grow(draft->graph, draft->nodes, draft->nb_nodes, sizeof(node));
	if (draft->graph->status != 0)
		return 0;
	draft->nodes[draft->nb_nodes] = node;
	draft->placed[index] = ++draft->nb_nodes;
	return draft->nb_nodes - 1;
}

/* Turns the last tree's nodes round, so that each comes before its children. */
static void
reverse_tree(struct qnn_forest_draft *draft, uint32_t start)
{
	struct qnn_tree_node *nodes = draft->nodes;
	uint32_t mirror = start + draft->nb_nodes - 1;

	for (uint32_t i = start; i < mirror - i; i++) {
		struct qnn_tree_node node = nodes[i];

		nodes[i] = nodes[mirror - i];
		nodes[mirror - i] = node;
	}
	for (uint32_t i = start; i < draft->nb_nodes; i++) {
		if (nodes[i].is_leaf)
			continue;
		nodes[i].left = mirror - nodes[i].left;
		nodes[i].right = mirror - nodes[i].right;
	}
}

void
qnn_draft_add_tree(struct qnn_forest_draft *draft, uint32_t root)
{
	uint32_t start = draft->nb_nodes;

	place(draft, root, 0, start);
	draft->roots =
		qnn_graph_grow(draft->graph, draft->roots, draft->nb_trees, sizeof(*draft->roots));
	if (draft->graph->status != 0)
		return;
	reverse_tree(draft, start);
	draft->roots[draft->nb_trees++] = start;
}

void
qnn_draft_add_constant(struct qnn_forest_draft *draft, uint32_t target, double value)
{
	struct qnn_tree_node *leaf = value != 0 ? qnn_draft_sketch(draft, 1) : NULL;

	if (leaf == NULL)
		return;
	qnn_draft_weight(draft, leaf, target, value);
	qnn_draft_add_tree(draft, 0);
}

struct qnn_node *
qnn_draft_finish(struct qnn_forest_draft *draft, struct qnn_node *x, enum qnn_reduce aggregate,
		 uint32_t nb_targets)
{
	const struct qnn_forest forest = {
		.aggregate = aggregate,
		.nb_targets = nb_targets,
		.nb_trees = draft->nb_trees,
		.nb_nodes = draft->nb_nodes,
		.nb_weights = draft->nb_weights,
		.nb_turns = draft->nb_turns,
		.roots = draft->roots,
		.nodes = draft->nodes,
		.weights = draft->weights,
		.turns = draft->turns,
	};

	return qnn_graph_add(draft->graph, &(struct qnn_node){.op = QNN_OP_TREES,
							      QNN_INPUTS(x),
							      .type = QDEV_IO_TYPE_FLOAT32,
							      .forest = &forest});
}
