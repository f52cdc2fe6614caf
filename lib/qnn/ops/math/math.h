/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms that work on single elements, on rows and on windows; see algorithms.c. */

#ifndef QNN_OPS_MATH_MATH_H
#define QNN_OPS_MATH_MATH_H

#include "kernels/math/math.h"
#include "ops/algorithm.h"

typedef bool qnn_applies_fn(const struct qnn_builder *builder, struct qnn_match *match);
typedef void qnn_pack_fn(struct qnn_builder *builder, const struct qnn_node *node);

qnn_pack_fn qnn_pack_unary, qnn_pack_binary, qnn_pack_scale, qnn_pack_convert,
	qnn_pack_dynamic_quantize;
qnn_pack_fn qnn_pack_select, qnn_pack_replace, qnn_pack_one_hot;
qnn_pack_fn qnn_pack_pool, qnn_pack_reduce, qnn_pack_cumsum, qnn_pack_top_k;
qnn_pack_fn qnn_pack_softmax, qnn_pack_normalize, qnn_pack_layer_norm;

qnn_applies_fn qnn_replace_applies, qnn_one_hot_applies, qnn_layer_norm_applies,
	qnn_dynamic_quantize_applies;

/* A call of an elementwise kernel, which writes the node's result. */
struct qnn_map {
	qnn_plane_fn kernel;
	const void *params;
	size_t params_size;
	const struct qnn_node *operands[QNN_PLANE_TENSORS - 1]; /* Unused ones are NULL. */
};

void qnn_pack_map(struct qnn_builder *builder, const struct qnn_node *node,
		  const struct qnn_map *map);

/* Maps each byte of the node's first operand through a table. */
void qnn_pack_lookup(struct qnn_builder *builder, const struct qnn_node *node,
		     const int8_t table[256]);

/* For a quantized POOL or REDUCE. */
struct qnn_quantized_sum qnn_quantized_sum_of(const struct qnn_node *node);

/* A quantized sum or mean along an axis that is not the last, as a pool over that whole axis. */
void qnn_pack_axis_pool(struct qnn_builder *builder, const struct qnn_node *node);

static inline size_t
qnn_row_length(const struct qnn_node *node)
{
	return node->shape.rank > 0 ? node->shape.dim[node->shape.rank - 1] : 1;
}

/* Adds a step that uses qnn_tile_exact(), and is exact if the condition holds. */
static inline void
qnn_add_step_exact_if(struct qnn_builder *builder, bool is_exact, const struct qnn_step *step,
		      size_t size)
{
	if (is_exact)
		qnn_builder_add_exact_step(builder, step, size);
	else
		qnn_builder_add_step(builder, step, size);
}

#endif /* QNN_OPS_MATH_MATH_H */
