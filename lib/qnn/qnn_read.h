/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads a file of any format into an empty graph. Both return the graph's status. */

#ifndef QNN_READ_H
#define QNN_READ_H

#include "graph/graph.h"

int qnn_read(struct qnn_graph *graph, const void *file, size_t size);

/* Fills in only the signature, which works also when the engine lacks some operators. */
int qnn_read_signature(struct qnn_graph *graph, const void *file, size_t size);

#endif /* QNN_READ_H */
