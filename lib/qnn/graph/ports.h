/* SPDX-License-Identifier: BSD-3-Clause */

/* A model's inputs and outputs as a file declares them. Errors are sticky, as in graph.h. */

#ifndef QNN_PORTS_H
#define QNN_PORTS_H

#include "graph/graph.h"

/*
 * Adds and marks an input with the declared node's type, quantization and shape, and returns its
 * value. free_names is as for qnn_free_axes_add_input().
 */
struct qnn_node *qnn_ports_add_input(struct qnn_graph *graph, const struct qnn_node *declared,
				     const char *const *free_names, const char *name);

void qnn_ports_add_output(struct qnn_graph *graph, struct qnn_node *node, const char *name);

#endif /* QNN_PORTS_H */
