/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * COUPLE: from the probability that i beats j, for each pair of classes i < j in order, to one
 * probability for each class. This is the second method of Wu, Lin and Weng (2004), as LIBSVM
 * iterates it. It stops well short of convergence, so an equal result needs the same steps.
 */

#ifndef QNN_GRAPH_COUPLING_H
#define QNN_GRAPH_COUPLING_H

#include "graph/value.h"

#define QNN_COUPLING_MAX_CLASSES 64
#define QNN_COUPLING_MAX_ROUNDS 100
/*
 * A row is done once every class's gradient is within this tolerance, divided by the number of
 * classes, of their mean.
 */
#define QNN_COUPLING_TOLERANCE 0.005

/* Sets the shape of the node, and gives the operations that it may take. */
bool qnn_check_coupling(struct qnn_graph *graph, struct qnn_node *node, uint64_t *work);

/* The float64 loop of a COUPLE node. */
void qnn_coupling_eval(const struct qnn_node *node, const union qnn_value *pairs,
		       union qnn_value *output);

#endif /* QNN_GRAPH_COUPLING_H */
