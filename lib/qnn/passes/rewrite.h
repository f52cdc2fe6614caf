/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * What the passes share. A pass is a rule that sees each node once, after its operands, and names
 * the node that takes its place. Rules build new nodes and never change old ones, so a wrong guess
 * about uses can cost time but not correctness.
 */

#ifndef QNN_REWRITE_H
#define QNN_REWRITE_H

#include "graph/build.h"
#include "passes/passes.h"

/* How far a rule looks back, which keeps each pass linear. */
#define QNN_MAX_LOOK_BACK 16

/* Returns the replacement, or NULL to keep the node. */
typedef struct qnn_node *qnn_rule(struct qnn_graph *graph, struct qnn_node *node);

/* Applies a rule, and prunes. An optional rule stops before it can exhaust the graph's budget. */
void qnn_rewrite(struct qnn_graph *graph, qnn_rule *rule, bool is_optional);

qnn_rule qnn_rule_legalize;
qnn_rule qnn_rule_merge_converts;
qnn_rule qnn_rule_recognise_functions;
qnn_rule qnn_rule_recognise_norms;
qnn_rule qnn_rule_look_up_one_hot;
qnn_rule qnn_rule_sink_layout;
qnn_rule qnn_rule_merge_scales;
qnn_rule qnn_rule_fold_into_layers;
qnn_rule qnn_rule_fuse_clip;
qnn_rule qnn_rule_fuse_qdq;
qnn_rule qnn_rule_split_groups;
qnn_rule qnn_rule_drop_dead_channels;
qnn_rule qnn_rule_scale_after_weights;
qnn_rule qnn_rule_simplify_loops;
qnn_rule qnn_rule_fold_lookups;
qnn_rule qnn_rule_hoist;

/* Removes the carried values and collections that no output depends on, and prunes. */
void qnn_drop_unused_results(struct qnn_graph *graph);

/* The most operands of any node but CONCAT. */
#define QNN_MAX_OPERANDS 3

/* A copy of a node whose operands can be changed, in a list that the caller keeps. */
struct qnn_node qnn_draft(const struct qnn_node *node, struct qnn_node *inputs[QNN_MAX_OPERANDS]);

/* Adds a copy of a node with another first operand. The result keeps the node's format. */
struct qnn_node *qnn_with_input(struct qnn_graph *graph, const struct qnn_node *node,
				struct qnn_node *x);

/*
 * Adds a copy of a node that moves data, in the format of its new operands. Each comes from the
 * function, and if that gives NULL so does this.
 */
typedef struct qnn_node *qnn_operand_map(struct qnn_graph *graph, struct qnn_node *operand,
					 const void *context);
struct qnn_node *qnn_map_moved(struct qnn_graph *graph, const struct qnn_node *node,
			       qnn_operand_map *map, const void *context);

/* A CONVERT to the type and quantization of another node, or x itself if it has them. */
struct qnn_node *qnn_convert_like(struct qnn_graph *graph, struct qnn_node *x,
				  const struct qnn_node *like);

/* As qnn_convert_like(), for a result that later nodes may as well take in its working type. */
struct qnn_node *qnn_convert_back(struct qnn_graph *graph, struct qnn_node *x,
				  const struct qnn_node *like);

/* A tensor, perhaps reshaped and then perhaps transposed, with nothing else reading on the way. */
struct qnn_reshaped {
	struct qnn_node *source;
	struct qnn_node *reshape;
	struct qnn_node *transpose;
};

/* False if something else reads x, or a node between it and the source. */
bool qnn_reshaped_find(struct qnn_node *x, struct qnn_reshaped *reshaped);

/* Reshapes and transposes in the same way another tensor of the source's shape. */
struct qnn_node *qnn_reshaped_apply(struct qnn_graph *graph, const struct qnn_reshaped *reshaped,
				    struct qnn_node *x);

static inline bool
qnn_has_one_use(const struct qnn_node *node)
{
	return node->marks.nb_uses <= 1;
}

static inline bool
qnn_is_float32(const struct qnn_node *node)
{
	return node->type == QDEV_IO_TYPE_FLOAT32;
}

static inline bool
qnn_is_max_pool(const struct qnn_node *node)
{
	return node->op == QNN_OP_POOL && node->pool.kind == QNN_POOL_MAX;
}

/* A RESHAPE that does not relabel. */
static inline bool
qnn_is_plain_reshape(const struct qnn_node *node)
{
	return node->op == QNN_OP_RESHAPE && node->quant.count <= 1 &&
	       qnn_node_same_format(node, node->inputs[0]);
}

/* The node whose elements these are, in whatever shape. */
static inline const struct qnn_node *
qnn_skip_reshapes(const struct qnn_node *node)
{
	while (qnn_is_plain_reshape(node))
		node = node->inputs[0];
	return node;
}

/* The quantized tensor that a float32 one was converted from, or NULL. */
static inline struct qnn_node *
qnn_dequantized_from(const struct qnn_node *node)
{
	if (qnn_node_is_constant(node))
		return node->quantized;
	if (node->op == QNN_OP_CONVERT && qnn_is_float32(node) && qnn_is_8bit(node->inputs[0]))
		return node->inputs[0];
	return NULL;
}

#endif /* QNN_REWRITE_H */
