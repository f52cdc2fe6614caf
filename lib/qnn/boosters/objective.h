/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * What the three frameworks share around their trees: the input, and the way from the trees' sums,
 * called margins, to the outputs. Errors are sticky, as in graph.h.
 */

#ifndef QNN_BOOSTERS_OBJECTIVE_H
#define QNN_BOOSTERS_OBJECTIVE_H

#include "graph/graph.h"

/* What is done to each margin m. */
enum qnn_link {
	QNN_LINK_IDENTITY,
	QNN_LINK_SIGMOID,
	QNN_LINK_SOFTMAX,
	QNN_LINK_EXP,
	QNN_LINK_SOFTPLUS,
	QNN_LINK_SIGNED_SQUARE, /* m * |m| */
	QNN_LINK_HINGE,		/* 1 if m is above 0, else 0. */
	QNN_LINK_VARIANCE,	/* Of two margins, the second becomes exp(2 m). */
};

/* A row of a reader's table. A NULL name ends the table. */
struct qnn_objective {
	const char *name;
	enum qnn_link link;
	bool is_classifier; /* With one margin, that of the second of two classes. */
};

/* The row of that name. If there is none, fails the graph and returns the table's end. */
struct qnn_objective qnn_objective_find(struct qnn_graph *graph, const struct qnn_objective *table,
					const char *name);

/* Starts the graph with its one input, [1, features]. */
struct qnn_node *qnn_booster_input(struct qnn_graph *graph, enum qnn_format format,
				   int64_t nb_features);

/* How a classifier picks and names its classes. */
struct qnn_classes {
	const int64_t *labels; /* One for each class, or NULL for their indices. */
	float threshold;       /* The second of two classes wins if its margin is above this. */
};

/* Gives the graph "label" and "probabilities", or "prediction". */
void qnn_booster_outputs(struct qnn_graph *graph, struct qnn_node *margins,
			 struct qnn_objective objective, struct qnn_classes classes);

#endif /* QNN_BOOSTERS_OBJECTIVE_H */
