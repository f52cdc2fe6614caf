/* SPDX-License-Identifier: BSD-3-Clause */

/* Makes one forest of the trees that an exporter has written as a subgraph each. */

#ifndef QNN_PASSES_FORESTS_H
#define QNN_PASSES_FORESTS_H

#include "graph/graph.h"

/* Goes before the other passes, on a pruned graph, and prunes. */
void qnn_join_forests(struct qnn_graph *graph);

#endif /* QNN_PASSES_FORESTS_H */
