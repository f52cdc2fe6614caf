/* SPDX-License-Identifier: BSD-3-Clause */

/* Plans the walk of some of a forest's trees. Costs are rough counts of cycles for one row. */

#ifndef QNN_OPS_TREES_WALK_H
#define QNN_OPS_TREES_WALK_H

#include "kernels/trees/walk.h"
#include "ops/trees/crown.h"

/* For one tree, from where its walks have so many hops left. */
double qnn_walk_hops_cost(const struct qnn_survey *survey, uint32_t tree, uint32_t max_hops,
			  double mean_hops);
double qnn_walk_tree_cost(const struct qnn_survey *survey, uint32_t tree);

/* Of all that a walk of these trees does, the keys included. */
double qnn_walk_cost(const struct qnn_survey *survey, const uint32_t *trees, uint32_t count);

/*
 * Packs the trees in their order, QNN_GROVE_SIZE to a grove. QNN_NO_TREE leaves a place empty.
 * The first trees may have crowns. Returns the bytes of work that the walk needs.
 */
#define QNN_NO_TREE UINT32_MAX
size_t qnn_walk_pack(const struct qnn_survey *survey, const uint32_t *trees, uint32_t nb_groves,
		     const struct qnn_crown *crowns, uint32_t nb_crowns, struct qnn_walk *walk);

#endif /* QNN_OPS_TREES_WALK_H */
