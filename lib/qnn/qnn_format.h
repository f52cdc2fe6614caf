/* SPDX-License-Identifier: BSD-3-Clause */

/* Tells what kind of file a model is. */

#ifndef QNN_FORMAT_H
#define QNN_FORMAT_H

#include "graph/graph.h"

struct qnn_reader {
	bool (*matches)(const void *file, size_t size);
	int (*read)(struct qnn_graph *graph, const void *file, size_t size);
	int (*read_signature)(struct qnn_graph *graph, const void *file, size_t size);
};

/* If there is none, fails the graph with a message that says what to do. */
const struct qnn_reader *qnn_format_find_reader(struct qnn_graph *graph, const void *file,
						size_t size);

#endif /* QNN_FORMAT_H */
