/* SPDX-License-Identifier: BSD-3-Clause */

/* The native operators. Each plans one node of a lowered graph; see passes/passes.h. */

#ifndef QNN_OPS_H
#define QNN_OPS_H

#include "ops/builder.h"

typedef void qnn_plan_fn(struct qnn_builder *builder, const struct qnn_node *node);

qnn_plan_fn qnn_plan_layer;				      /* layer.c */
qnn_plan_fn qnn_plan_pool, qnn_plan_reduce;		      /* pool.c */
qnn_plan_fn qnn_plan_softmax, qnn_plan_normalize;	      /* softmax.c */
qnn_plan_fn qnn_plan_unary, qnn_plan_binary, qnn_plan_scale;  /* elementwise.c */
qnn_plan_fn qnn_plan_matmul;				      /* matmul.c */
qnn_plan_fn qnn_plan_convert;				      /* convert.c */
qnn_plan_fn qnn_plan_transpose, qnn_plan_slice, qnn_plan_pad; /* move.c */
qnn_plan_fn qnn_plan_concat, qnn_plan_reshape;		      /* move.c */
qnn_plan_fn qnn_plan_gather, qnn_plan_argmax;		      /* index.c */
qnn_plan_fn qnn_plan_trees;				      /* trees.c */

/* evaluate.c: the graph's own evaluator, for the odd node on plain integers. */
qnn_plan_fn qnn_plan_evaluate;

/* port.c: between the caller's buffers and scratch. */
void qnn_plan_input(struct qnn_builder *builder, uint32_t port);
void qnn_plan_output(struct qnn_builder *builder, uint32_t port);

/* elementwise.c: maps each byte of the node's first operand through a table. */
void qnn_plan_lookup(struct qnn_builder *builder, const struct qnn_node *node,
		     const int8_t table[256]);

#endif /* QNN_OPS_H */
