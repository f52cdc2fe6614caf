/* SPDX-License-Identifier: BSD-3-Clause */

/* The operators that work on single elements, on rows and on windows. Each packs one node. */

#ifndef QNN_OPS_MATH_MATH_H
#define QNN_OPS_MATH_MATH_H

#include "kernels/math/math.h"
#include "ops/algorithm.h"

typedef void qnn_pack_fn(struct qnn_builder *builder, const struct qnn_node *node);

qnn_pack_fn qnn_pack_pool, qnn_pack_reduce, qnn_pack_argmax;
qnn_pack_fn qnn_pack_softmax, qnn_pack_normalize;
qnn_pack_fn qnn_pack_unary, qnn_pack_binary, qnn_pack_scale;
qnn_pack_fn qnn_pack_convert, qnn_pack_evaluate;

/* Maps each byte of the node's first operand through a table. */
void qnn_pack_lookup(struct qnn_builder *builder, const struct qnn_node *node,
		     const int8_t table[256]);

#endif /* QNN_OPS_MATH_MATH_H */
