/* SPDX-License-Identifier: BSD-3-Clause */

/* The reader of ONNX files. */

#ifndef QNN_ONNX_H
#define QNN_ONNX_H

#include "graph/graph.h"

/* Whether the file starts as this format does. */
bool qnn_onnx_matches(const void *file, size_t size);

/* Fills an empty graph, which may point into the file. Returns the graph's status. */
int qnn_onnx_read(struct qnn_graph *graph, const void *file, size_t size);

/* Fills only the graph's signature, as the file declares it. An output of unknown shape has size 0.
 */
int qnn_onnx_read_signature(struct qnn_graph *graph, const void *file, size_t size);

#endif /* QNN_ONNX_H */
