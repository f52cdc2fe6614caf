/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads a layer's geometry from its node, and states the costs that all its algorithms share. */

#include "ops/layers/layer.h"

struct qnn_layer
qnn_layer_describe_image(const struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0], *weights = node->inputs[1];
	const struct qnn_window point = {.size = 1, .stride = 1, .dilation = 1};
	const bool is_conv = node->op == QNN_OP_CONV;
	const uint32_t nb_rows = qnn_shape_span(&x->shape, 0, x->shape.rank - 1);
	struct qnn_layer layer = {
		.node = node,
		.kernels = builder->kernels,
		.is_float = !qnn_node_is_quantized(x),
		.is_depthwise = is_conv && node->conv.groups > 1,
		.nb_images = is_conv ? x->shape.dim[0] : 1,
		.height = is_conv ? x->shape.dim[1] : 1,
		.width = is_conv ? x->shape.dim[2] : nb_rows,
		.channels = x->shape.dim[x->shape.rank - 1],
		.out_height = is_conv ? node->shape.dim[1] : 1,
		.out_width = is_conv ? node->shape.dim[2] : nb_rows,
		.out_channels = weights->shape.dim[0],
		.y = is_conv ? node->conv.y : point,
		.x = is_conv ? node->conv.x : point,
		.nb_weights = qnn_shape_span(&weights->shape, 1, weights->shape.rank),
		.group = qnn_node_is_quantized(x) ? builder->kernels->dot_group : 1,
	};

	if (layer.x.size == 1)
		layer.x.dilation = 1;
	return layer;
}

struct qnn_layer
qnn_layer_describe(const struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_layer layer = qnn_layer_describe_image(builder, node);

	if (qnn_layer_is_pointwise(&layer)) {
		layer.width = layer.out_width = qnn_layer_out_pixels(&layer);
		layer.nb_images = layer.height = layer.out_height = 1;
	}
	return layer;
}

const struct qnn_node *
qnn_pooled_convolution(const struct qnn_node *pool)
{
	const struct qnn_node *conv = pool->inputs[0];

	if (pool->pool.kind != QNN_POOL_MAX || pool->pool.y.dilation > 1 ||
	    pool->pool.x.dilation > 1 || conv->op != QNN_OP_CONV || conv->conv.groups > 1 ||
	    conv->scan != pool->scan || qnn_node_is_integer(conv))
		return NULL;
	return conv;
}

uint32_t
qnn_pooled_position(const struct qnn_window *window, uint32_t position, uint32_t tap,
		    uint32_t length)
{
	const int64_t at = (int64_t)position * window->stride + tap - window->pad_before;

	return QNN_MIN(QNN_MAX(at, 0), length - 1);
}

/* A core starts two multiply-adds in a cycle, but some products need an addition of their own. */
double
qnn_term_cost(const struct qnn_layer *layer)
{
	const bool is_fused =
		layer->is_float ? layer->kernels->fuses_multiply_add : layer->group == 4;

	return is_fused ? 0.515 : 0.68;
}

double
qnn_finish_cost(const struct qnn_layer *layer)
{
	return (layer->is_float ? 2 : 4) * qnn_term_cost(layer);
}
