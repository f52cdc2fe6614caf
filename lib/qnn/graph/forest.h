/* SPDX-License-Identifier: BSD-3-Clause */

/* The form of a tree ensemble, for a TREES node. */

#ifndef QNN_GRAPH_FOREST_H
#define QNN_GRAPH_FOREST_H

#include <math.h>

#include "graph/value.h"

/*
 * A feature that is at most a branch's threshold goes left, and a larger one right. A branch that
 * tests a set also has turns, in rising order, and above each the direction changes once more:
 *
 *     left  |  right  |  left  |  right
 *       threshold   turn 0   turn 1
 *
 * The threshold and the turns are the branch's bounds. Readers bring every test into this form.
 * Children have higher indices than their parent, so a tree has no cycle. Nodes may be shared.
 */
struct qnn_tree_node {
	bool is_leaf;
	bool nan_goes_left;
	union {
		struct {
			uint32_t feature;
			float threshold;
			uint32_t left, right;
			uint32_t first_turn, nb_turns;
		};
		struct {
			uint32_t first_weight, nb_weights;
		};
	};
};

struct qnn_tree_weight {
	uint32_t target;
	float value;
};

/* Each target combines the weights of the leaves reached; one that gets none is 0. */
struct qnn_forest {
	enum qnn_reduce aggregate; /* SUM, MAX or MIN. */
	uint32_t nb_targets;
	uint32_t nb_trees;
	uint32_t nb_nodes;
	uint32_t nb_weights;
	uint32_t nb_turns;
	const uint32_t *roots;
	const struct qnn_tree_node *nodes;
	const struct qnn_tree_weight *weights;
	const float *turns;
};

/* The index goes from 0 to the branch's number of turns. */
static inline float
qnn_forest_bound(const struct qnn_forest *forest, const struct qnn_tree_node *branch,
		 uint32_t index)
{
	return index == 0 ? branch->threshold : forest->turns[branch->first_turn + index - 1];
}

/* A target's value before any weight. fmax() and fmin() pass over NaN. */
static inline double
qnn_forest_start(enum qnn_reduce aggregate)
{
	return aggregate == QNN_REDUCE_SUM ? 0 : NAN;
}

static inline double
qnn_forest_combine(enum qnn_reduce aggregate, double so_far, double weight)
{
	return aggregate == QNN_REDUCE_SUM ? so_far + weight :
	       aggregate == QNN_REDUCE_MAX ? fmax(so_far, weight) :
					     fmin(so_far, weight);
}

static inline double
qnn_forest_finish(enum qnn_reduce aggregate, double value)
{
	return aggregate != QNN_REDUCE_SUM && isnan(value) ? 0 : value;
}

/* Also gives the most operations that one row can take. */
bool qnn_check_forest(struct qnn_graph *graph, const struct qnn_forest *forest,
		      uint32_t nb_features, uint64_t *steps);

/* The float64 loop of a TREES node. */
void qnn_forest_eval(const struct qnn_node *node, const union qnn_value *features,
		     union qnn_value *output);

/* A copy that outlives the graph. */
const struct qnn_forest *qnn_forest_copy(struct qnn_graph *graph, struct qnn_arena *arena,
					 const struct qnn_forest *forest);

#endif /* QNN_GRAPH_FOREST_H */
