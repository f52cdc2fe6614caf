/* SPDX-License-Identifier: BSD-3-Clause */

/* The reader of TFLite files. */

#ifndef QNN_TFLITE_H
#define QNN_TFLITE_H

#include "graph/graph.h"

/* Whether the file starts as this format does. */
bool qnn_tflite_matches(const void *file, size_t size);

/* Fills an empty graph, which may point into the file. Returns the graph's status. */
int qnn_tflite_read(struct qnn_graph *graph, const void *file, size_t size);

/* Fills only the graph's signature, as the file declares it. */
int qnn_tflite_read_signature(struct qnn_graph *graph, const void *file, size_t size);

#endif /* QNN_TFLITE_H */
