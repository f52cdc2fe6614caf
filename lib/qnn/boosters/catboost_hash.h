/* SPDX-License-Identifier: BSD-3-Clause */

/* CatBoost's file holds only a hash of each category. This finds the integers behind them. */

#ifndef QNN_BOOSTERS_CATBOOST_HASH_H
#define QNN_BOOSTERS_CATBOOST_HASH_H

#include "graph/graph.h"

/* Above the last, a float32 input cannot hold every integer. */
#define QNN_CATBOOST_MIN_CODE (-(1 << 16))
#define QNN_CATBOOST_MAX_CODE (1 << 24)

struct qnn_catboost_category {
	uint32_t hash;
	bool is_found;
	int32_t code;
};

/* Finds for each hash the code nearest to 0 that has it, if there is one. */
void qnn_catboost_find_codes(struct qnn_graph *graph, struct qnn_catboost_category *categories,
			     size_t count);

#endif /* QNN_BOOSTERS_CATBOOST_HASH_H */
