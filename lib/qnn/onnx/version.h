/* SPDX-License-Identifier: BSD-3-Clause */

/* The operator sets of an ONNX file, and what the reader knows of them. */

#ifndef QNN_ONNX_VERSION_H
#define QNN_ONNX_VERSION_H

#include "onnx/decode.h"

#define ONNX_DEFAULT_DOMAIN "ai.onnx"

/* Whether a field of the file names this domain. An empty one names the default. */
bool qnn_onnx_is_domain(const char *field, const char *domain);

/* 0 if the file does not import the domain. */
int64_t qnn_onnx_imported_version(const Onnx__ModelProto *model, const char *domain);

/* Fails the graph if a node belongs to a newer set than the reader knows. Unused sets are free. */
void qnn_onnx_check_operator_sets(struct qnn_graph *graph, const Onnx__ModelProto *model);

/* The same if the node has an attribute that its operator is not known to have. */
void qnn_onnx_check_attributes(struct qnn_graph *graph, const char *operator_name,
			       const Onnx__NodeProto *node);

#endif /* QNN_ONNX_VERSION_H */
