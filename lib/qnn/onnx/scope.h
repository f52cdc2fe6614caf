/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The named tensors of one ONNX graph. Each is built when it is first asked for, so the file's
 * nodes may come in any order, and unused weights cost nothing.
 */

#ifndef QNN_ONNX_SCOPE_H
#define QNN_ONNX_SCOPE_H

#include "onnx/decode.h"

struct onnx_scope;

/* Indexes the names of the model's main graph. */
struct onnx_scope *qnn_onnx_scope_open(struct qnn_graph *graph, const Onnx__ModelProto *model);

/* The same for the body of a loop. What it uses of the scopes around it has been built. */
struct onnx_scope *qnn_onnx_scope_open_body(const struct onnx_scope *outer,
					    const Onnx__GraphProto *body);

/* Fails the graph with a list of all the operators that the reader lacks, if there are any. */
void qnn_onnx_scope_check_operators(const struct onnx_scope *scope);

/* Whether the name has a default value in the file, which makes it no input of the model. */
bool qnn_onnx_scope_is_initializer(const struct onnx_scope *scope, const char *name);

/* The node of the file that gives this name, or NULL. */
const Onnx__NodeProto *qnn_onnx_scope_producer(const struct onnx_scope *scope, const char *name);

/* Gives an input of the graph its node. */
void qnn_onnx_scope_bind(const struct onnx_scope *scope, const char *name, struct qnn_node *node);

/* Builds the tensor, and all that it needs. */
struct qnn_node *qnn_onnx_scope_build(const struct onnx_scope *scope, const char *name);

/* Makes "KIND 'NAME'" the graph's context. */
void qnn_onnx_set_context(struct qnn_graph *graph, const char *kind, const char *name);

#endif /* QNN_ONNX_SCOPE_H */
