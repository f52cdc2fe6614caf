/* SPDX-License-Identifier: BSD-3-Clause */

/* Seeded graphs over every operator and type, each with a bound on its rounding error. */

#ifndef RANDOM_GRAPH_H
#define RANDOM_GRAPH_H

#include "graph/forest.h"

/*
 * Restarts the harness's graph and fills it. For inputs from batch_randomize(), an engine that
 * rounds each tensor to its type stays within tolerances[i] of exact arithmetic on output i.
 */
void random_graph(uint64_t seed, double *tolerances);

/* No tree moves a target by more than 0.4. The arrays belong to the graph. */
struct qnn_forest random_forest(uint32_t nb_features);

#endif /* RANDOM_GRAPH_H */
