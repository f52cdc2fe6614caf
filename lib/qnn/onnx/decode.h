/* SPDX-License-Identifier: BSD-3-Clause */

/* From the bytes of an ONNX file to its protobuf messages. */

#ifndef QNN_ONNX_DECODE_H
#define QNN_ONNX_DECODE_H

#include "graph/graph.h"
#include "onnx/onnx.pb-c.h"

/* Messages within messages. A plain model has 7 levels, and each subgraph adds 3. */
#define ONNX_MAX_NESTING 64

/* The messages live as long as the graph. A model that comes back has a graph of its own. */
const Onnx__ModelProto *qnn_onnx_decode(struct qnn_graph *graph, const void *file, size_t size);

/* A string that the file leaves out reads as empty. */
static inline const char *
onnx_text(const char *field)
{
	return field != NULL ? field : "";
}

#endif /* QNN_ONNX_DECODE_H */
