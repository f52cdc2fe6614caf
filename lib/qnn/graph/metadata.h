/* SPDX-License-Identifier: BSD-3-Clause */

/* What a file says about its model, as text that users look up by key. Errors are sticky. */

#ifndef QNN_GRAPH_METADATA_H
#define QNN_GRAPH_METADATA_H

#include "graph/graph.h"

/*
 * Adds a key, unless the model has it already or the key or the value is empty. Both are copied.
 * A NUL, or a byte that is not part of valid UTF-8, becomes a question mark.
 *
 * The keys that readers share are "producer", "version", "classes", "features" and "categories".
 */
void qnn_graph_set_metadata(struct qnn_graph *graph, const char *key, const void *value,
			    size_t length);

/* The same for a list of names, which becomes a JSON array of strings. */
void qnn_graph_set_metadata_list(struct qnn_graph *graph, const char *key, const char *const *names,
				 size_t count);

#endif /* QNN_GRAPH_METADATA_H */
