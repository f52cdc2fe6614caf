/* SPDX-License-Identifier: BSD-3-Clause */

/* Recognises a one-hot encoding, which has no node of its own, however an exporter has written it.
 */

#ifndef QNN_GRAPH_ONE_HOT_H
#define QNN_GRAPH_ONE_HOT_H

#include "graph/graph.h"

/* A SELECT or CONVERT of the comparison of indices [..., 1] with consecutive classes [depth]. */
struct qnn_one_hot_form {
	const struct qnn_node *comparison;
	struct qnn_node *indices; /* Plain int32 or int64. */
	int64_t first_class;
	uint32_t depth;
	struct qnn_node *on, *off; /* Constants of one element, or NULL for 1 and 0. */
};

bool qnn_one_hot_find(const struct qnn_node *node, struct qnn_one_hot_form *form);

#endif /* QNN_GRAPH_ONE_HOT_H */
