/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms that work on single elements, on rows and on windows. */

#include "ops/math/math.h"

static bool
finds_index(const struct qnn_builder *builder, struct qnn_match *match)
{
	(void)builder;
	return qnn_node_finds_index(match->node);
}

static bool
finds_value(const struct qnn_builder *builder, struct qnn_match *match)
{
	return !finds_index(builder, match);
}

/* A one-hot encoding fills its result, and then sets one element for each index. */
static double
one_hot_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_node *node = match->node;

	return 1 + (double)qnn_node_size(node) / (double)qnn_builder_vector_size(builder) +
	       2 * (double)qnn_node_elements(node) / (double)qnn_row_length(node);
}

const struct qnn_algorithm *const qnn_math_algorithms[] = {
	QNN_ALGORITHM("unary", QNN_OP_UNARY, .pack = qnn_pack_unary),
	QNN_ALGORITHM("binary", QNN_OP_BINARY, .pack = qnn_pack_binary),
	QNN_ALGORITHM("scale", QNN_OP_SCALE, .pack = qnn_pack_scale),
	QNN_ALGORITHM("convert", QNN_OP_CONVERT, .pack = qnn_pack_convert),
	QNN_ALGORITHM("dynamic quantization", QNN_OP_CONVERT, qnn_dynamic_quantize_applies,
		      .pack = qnn_pack_dynamic_quantize),
	QNN_ALGORITHM("select", QNN_OP_SELECT, .pack = qnn_pack_select),
	QNN_ALGORITHM("compare and replace", QNN_OP_SELECT, qnn_replace_applies,
		      .pack = qnn_pack_replace),
	QNN_ALGORITHM("one-hot", QNN_OP_CONVERT, qnn_one_hot_applies, one_hot_cost,
		      qnn_pack_one_hot),
	QNN_ALGORITHM("one-hot of two values", QNN_OP_SELECT, qnn_one_hot_applies, one_hot_cost,
		      qnn_pack_one_hot),
	QNN_ALGORITHM("pool", QNN_OP_POOL, .pack = qnn_pack_pool),
	QNN_ALGORITHM("reduce", QNN_OP_REDUCE, finds_value, .pack = qnn_pack_reduce),
	QNN_ALGORITHM("argmax", QNN_OP_REDUCE, finds_index, .pack = qnn_pack_reduce),
	QNN_ALGORITHM("running sum", QNN_OP_CUMSUM, .pack = qnn_pack_cumsum),
	QNN_ALGORITHM("top-k", QNN_OP_TOP_K, .pack = qnn_pack_top_k),
	QNN_ALGORITHM("softmax", QNN_OP_SOFTMAX, .pack = qnn_pack_softmax),
	QNN_ALGORITHM("normalize", QNN_OP_NORMALIZE, .pack = qnn_pack_normalize),
	QNN_ALGORITHM("layer normalization", QNN_OP_SCALE, qnn_layer_norm_applies,
		      .pack = qnn_pack_layer_norm),
	NULL,
};
