/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * skl2onnx writes an isolation forest or AdaBoost as one subgraph for each tree: a choice of
 * features, the tree, and arithmetic on its result. That arithmetic depends only on the leaf, so it
 * is done at load, for all leaves at once. The trees whose results are then added up or put side by
 * side become one forest.
 */

#include "passes/forests.h"

#include <string.h>

#include "graph/forest.h"
#include "passes/rewrite.h"

/* A lone tree is left alone: with two results that depend on it, it would be run twice. */
#define MIN_TREES 4
/* Of one sample's result. A wider one costs less to compute than to store in each leaf. */
#define MAX_WIDTH 64

static bool
is_lone_tree(const struct qnn_node *node)
{
	return node->op == QNN_OP_TREES && node->forest->nb_trees == 1 && node->shape.dim[0] == 1 &&
	       node->forest->aggregate == QNN_REDUCE_SUM && node->forest->nb_targets <= MAX_WIDTH &&
	       qnn_is_float32(node);
}

static struct qnn_node *
add_forest(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_forest *forest)
{
	return qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_TREES,
						       QNN_INPUTS(x),
						       .type = QDEV_IO_TYPE_FLOAT32,
						       .forest = forest});
}

static struct qnn_tree_node *
copy_nodes(struct qnn_graph *graph, const struct qnn_forest *forest)
{
	return qnn_graph_copy_in(graph, &graph->arena, forest->nodes, forest->nb_nodes,
				 sizeof(*forest->nodes));
}

/* A tree on a constant choice of columns tests the columns themselves. */
static struct qnn_node *
skip_choice_of_features(struct qnn_graph *graph, const struct qnn_node *tree)
{
	const struct qnn_node *choice = tree->inputs[0];
	struct qnn_forest forest = *tree->forest;
	struct qnn_tree_node *nodes;

	if (choice->op != QNN_OP_GATHER || choice->axis != 1 ||
	    choice->inputs[0]->shape.rank != 2 || !qnn_node_is_constant(choice->inputs[1]))
		return NULL;
	forest.nodes = nodes = copy_nodes(graph, &forest);
	for (uint32_t i = 0; i < forest.nb_nodes && nodes != NULL; i++) {
		int64_t column = nodes[i].is_leaf ?
					 0 :
					 qnn_constant_integer(choice->inputs[1], nodes[i].feature);

		if (column < 0 || column >= choice->inputs[0]->shape.dim[1])
			return NULL;
		if (!nodes[i].is_leaf)
			nodes[i].feature = column;
	}
	return add_forest(graph, choice->inputs[0], &forest);
}

/* The lone tree whose result this is, perhaps converted and then perhaps reshaped. */
static const struct qnn_node *
find_tree(const struct qnn_node *node)
{
	node = qnn_skip_reshapes(node);
	if (node->op == QNN_OP_CONVERT && !qnn_node_is_quantized(node))
		node = qnn_skip_reshapes(node->inputs[0]);
	return is_lone_tree(node) ? node : NULL;
}

/* Trees that this pass derives from one another keep their list of roots. */
static bool
have_same_leaves(const struct qnn_node *a, const struct qnn_node *b)
{
	return a->forest->roots == b->forest->roots && a->inputs[0] == b->inputs[0];
}

static uint32_t
count_leaves(const struct qnn_forest *forest)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < forest->nb_nodes; i++)
		count += forest->nodes[i].is_leaf;
	return count;
}

/* A constant with the operand's value for each leaf: a first axis, and then the given rank. */
static struct qnn_node *
tabulate(struct qnn_graph *graph, const struct qnn_node *operand, uint32_t rank)
{
	const struct qnn_forest *forest = find_tree(operand)->forest;
	struct qnn_shape shape = {rank + 1, {count_leaves(forest)}};
	float *values = qnn_graph_alloc(graph, shape.dim[0], forest->nb_targets * sizeof(*values));
	float *row = values;

	for (uint32_t i = 0; i < forest->nb_nodes && values != NULL; i++) {
		const struct qnn_tree_node *leaf = &forest->nodes[i];

		if (!leaf->is_leaf)
			continue;
		for (uint32_t w = leaf->first_weight; w < leaf->first_weight + leaf->nb_weights;
		     w++)
			row[forest->weights[w].target] += forest->weights[w].value;
		row += forest->nb_targets;
	}
	for (uint32_t back = 0; back < rank; back++)
		shape.dim[rank - back] =
			back < operand->shape.rank ?
				operand->shape.dim[operand->shape.rank - 1 - back] :
				1;
	return qnn_build_convert(graph,
				 qnn_build_constant(graph, QDEV_IO_TYPE_FLOAT32, &shape, values),
				 operand->type, NULL);
}

/* The tree that all computed operands come from, if the node can be applied to its leaves. */
static const struct qnn_node *
find_common_tree(const struct qnn_node *node)
{
	const bool broadcasts = qnn_node_is_elementwise(node);
	const struct qnn_node *common = NULL;

	if (!(broadcasts || node->op == QNN_OP_REDUCE || node->op == QNN_OP_CONCAT ||
	      node->op == QNN_OP_TREES) ||
	    node->nb_inputs > QNN_MAX_OPERANDS || node->shape.rank >= QNN_MAX_RANK ||
	    qnn_node_elements(node) > MAX_WIDTH || qnn_node_is_quantized(node))
		return NULL;
	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		const struct qnn_node *tree = find_tree(node->inputs[i]);

		if (broadcasts && qnn_node_is_constant(node->inputs[i]))
			continue;
		if (tree == NULL || (common != NULL && !have_same_leaves(common, tree)))
			return NULL;
		common = tree;
	}
	return common;
}

/* A constant with the node's result for each leaf. */
static const struct qnn_node *
apply_to_leaves(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *inputs[QNN_MAX_OPERANDS];
	struct qnn_node draft = qnn_draft(node, inputs);
	/* A forest takes the leaves as its rows. */
	uint32_t rank = node->op == QNN_OP_TREES ? 1 : node->shape.rank;

	for (uint32_t i = 0; i < node->nb_inputs; i++)
		if (!qnn_node_is_constant(inputs[i]))
			inputs[i] = tabulate(graph, inputs[i], rank);
	if (node->op == QNN_OP_REDUCE)
		draft.reduce.axis++;
	else if (node->op == QNN_OP_CONCAT)
		draft.axis++;
	return qnn_graph_add(graph, &draft);
}

static struct qnn_node *
fold_into_leaves(struct qnn_graph *graph, struct qnn_node *node)
{
	/* A conversion of a tree is already in the form that this rule leaves. */
	const struct qnn_node *tree = node->op == QNN_OP_CONVERT && find_tree(node) != NULL ?
					      NULL :
					      find_common_tree(node);
	const struct qnn_node *table =
		tree != NULL && (node->op != QNN_OP_TREES || is_lone_tree(node)) ?
			apply_to_leaves(graph, node) :
			NULL;

	if (table == NULL || !qnn_node_is_constant(table))
		return NULL;

	struct qnn_forest forest = *tree->forest;
	struct qnn_tree_weight *weights =
		qnn_graph_alloc(graph, qnn_node_elements(table), sizeof(*weights));
	struct qnn_tree_node *nodes = copy_nodes(graph, &forest);

	forest.nb_targets = qnn_node_elements(node);
	forest.nb_weights = 0;
	forest.nodes = nodes;
	forest.weights = weights;
	for (uint32_t i = 0; i < forest.nb_nodes && nodes != NULL; i++) {
		if (!nodes[i].is_leaf)
			continue;
		nodes[i].first_weight = forest.nb_weights;
		nodes[i].nb_weights = forest.nb_targets;
		for (uint32_t target = 0; target < forest.nb_targets; target++) {
			double value = qnn_constant_real(table, forest.nb_weights);

			if (!qnn_is_float32(node) &&
			    !((float)value == value && fabs(value) < 0x1p53))
				return NULL;
			weights[forest.nb_weights++] =
				(struct qnn_tree_weight){target, (float)value};
		}
	}
	return qnn_build_reshape(graph,
				 qnn_build_convert(graph,
						   add_forest(graph, tree->inputs[0], &forest),
						   node->type, NULL),
				 &node->shape);
}

static struct qnn_node *
simplify_tree(struct qnn_graph *graph, struct qnn_node *node)
{
	struct qnn_node *folded = fold_into_leaves(graph, node);

	return folded == NULL && is_lone_tree(node) ? skip_choice_of_features(graph, node) : folded;
}

/* A forest that is being put together. Without its arrays, only the counts grow. */
struct joined {
	struct qnn_forest forest;
	uint32_t *roots;
	struct qnn_tree_node *nodes;
	struct qnn_tree_weight *weights;
	float *turns;
};

static void
copy_part(const struct joined *joined, const struct qnn_forest *part, uint32_t first_target)
{
	const struct qnn_forest *whole = &joined->forest;

	for (uint32_t i = 0; i < part->nb_trees; i++)
		joined->roots[whole->nb_trees + i] = whole->nb_nodes + part->roots[i];
	for (uint32_t i = 0; i < part->nb_nodes; i++) {
		struct qnn_tree_node node = part->nodes[i];

		if (node.is_leaf) {
			node.first_weight += whole->nb_weights;
		} else {
			node.left += whole->nb_nodes;
			node.right += whole->nb_nodes;
			node.first_turn += whole->nb_turns;
		}
		joined->nodes[whole->nb_nodes + i] = node;
	}
	for (uint32_t i = 0; i < part->nb_weights; i++)
		joined->weights[whole->nb_weights + i] = (struct qnn_tree_weight){
			first_target + part->weights[i].target, part->weights[i].value};
	for (uint32_t i = 0; i < part->nb_turns; i++)
		joined->turns[whole->nb_turns + i] = part->turns[i];
}

/* What is known of a node that is a forest, or a sum or a row of forests on the same features. */
struct member {
	struct qnn_node *features;
	struct qnn_node *top; /* The last such node that it is a part of. */
	uint32_t first_target;
	struct joined *joined; /* Of a top. */
};

static struct qnn_node *
find_shared_features(const struct member *members, const struct qnn_node *node)
{
	const bool is_sum =
		node->op == QNN_OP_BINARY && node->binary == QNN_BINARY_ADD && !node->range.is_set;

	if (!qnn_is_float32(node) || node->shape.rank != 2)
		return NULL;
	if (node->op == QNN_OP_TREES)
		return node->forest->aggregate == QNN_REDUCE_SUM ? node->inputs[0] : NULL;
	if (!is_sum && !(node->op == QNN_OP_CONCAT && node->axis == 1))
		return NULL;
	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		const struct qnn_node *part = node->inputs[i];

		if (!qnn_has_one_use(part) ||
		    (is_sum && !qnn_shape_equal(&part->shape, &node->shape)) ||
		    members[part->id].features != members[node->inputs[0]->id].features)
			return NULL;
	}
	return members[node->inputs[0]->id].features;
}

/* Goes from the last node to the first, so that each part learns its top and its targets. */
static void
find_tops(struct qnn_graph *graph, struct member *members)
{
	for (uint32_t id = graph->nb_nodes; id-- > 0;) {
		struct qnn_node *node = graph->nodes[id];
		struct member *member = &members[id];
		uint32_t target = member->first_target;

		if (member->features == NULL || node->op == QNN_OP_TREES)
			continue;
		if (member->top == NULL) {
			member->top = node;
			member->joined = qnn_graph_alloc(graph, 1, sizeof(*member->joined));
		}
		for (uint32_t i = 0; i < node->nb_inputs; i++) {
			members[node->inputs[i]->id].top = member->top;
			members[node->inputs[i]->id].first_target = target;
			target += node->op == QNN_OP_CONCAT ? node->inputs[i]->shape.dim[1] : 0;
		}
	}
}

static void
append_parts(const struct qnn_graph *graph, const struct member *members)
{
	for (uint32_t id = 0; id < graph->nb_nodes && graph->status == 0; id++) {
		if (graph->nodes[id]->op != QNN_OP_TREES || members[id].top == NULL)
			continue;

		const struct qnn_forest *part = graph->nodes[id]->forest;
		struct joined *joined = members[members[id].top->id].joined;

		if (joined->nodes != NULL)
			copy_part(joined, part, members[id].first_target);
		joined->forest.nb_trees += part->nb_trees;
		joined->forest.nb_nodes += part->nb_nodes;
		joined->forest.nb_weights += part->nb_weights;
		joined->forest.nb_turns += part->nb_turns;
	}
}

static void
make_room(struct qnn_graph *graph, struct joined *joined, uint32_t nb_targets)
{
	const struct qnn_forest counts = joined->forest;

	joined->roots = qnn_graph_alloc(graph, counts.nb_trees, sizeof(*joined->roots));
	joined->nodes = qnn_graph_alloc(graph, counts.nb_nodes, sizeof(*joined->nodes));
	joined->weights = qnn_graph_alloc(graph, counts.nb_weights, sizeof(*joined->weights));
	joined->turns = qnn_graph_alloc(graph, counts.nb_turns, sizeof(*joined->turns));
	joined->forest = (struct qnn_forest){
		.aggregate = QNN_REDUCE_SUM,
		.nb_targets = nb_targets,
		.roots = joined->roots,
		.nodes = joined->nodes,
		.weights = joined->weights,
		.turns = joined->turns,
	};
}

/*
 * A rule would build a new forest at each link of a chain of sums, which takes quadratic time. So
 * this turns the last node of each chain into the forest, in place.
 */
static void
join_parts(struct qnn_graph *graph)
{
	struct member *members = qnn_graph_alloc(graph, graph->nb_nodes, sizeof(*members));

	if (members == NULL)
		return;
	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		members[id].features = find_shared_features(members, graph->nodes[id]);
	find_tops(graph, members);
	append_parts(graph, members);
	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		if (members[id].joined != NULL)
			make_room(graph, members[id].joined, graph->nodes[id]->shape.dim[1]);
	append_parts(graph, members);
	for (uint32_t id = 0; id < graph->nb_nodes && graph->status == 0; id++) {
		struct qnn_node *node = graph->nodes[id];

		if (members[id].joined == NULL)
			continue;
		node->op = QNN_OP_TREES;
		node->nb_inputs = 1;
		node->inputs[0] = members[id].features;
		node->forest = &members[id].joined->forest;
	}
}

void
qnn_join_forests(struct qnn_graph *graph)
{
	uint32_t nb_trees = 0;

	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		nb_trees += is_lone_tree(graph->nodes[id]);
	if (nb_trees < MIN_TREES)
		return;
	qnn_rewrite(graph, simplify_tree, true);
	join_parts(graph);
	qnn_passes_prune(graph);
}
