/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The readers of the files that LightGBM, XGBoost and CatBoost save. Each reading function returns
 * the graph's status.
 */

#ifndef QNN_BOOSTERS_H
#define QNN_BOOSTERS_H

#include "graph/graph.h"

bool qnn_lightgbm_matches(const void *file, size_t size);
int qnn_lightgbm_read(struct qnn_graph *graph, const void *file, size_t size);

/* JSON or UBJSON. */
bool qnn_xgboost_matches(const void *file, size_t size);
int qnn_xgboost_read(struct qnn_graph *graph, const void *file, size_t size);

bool qnn_catboost_matches(const void *file, size_t size);
int qnn_catboost_read(struct qnn_graph *graph, const void *file, size_t size);

#endif /* QNN_BOOSTERS_H */
