/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Folds the constant SCALE before or after a DENSE or CONV into its weights, and padding too. A
 * product with constant weights on the left becomes a layer first.
 */

#include <math.h>

#include "graph/check.h"
#include "graph/compose.h"
#include "passes/channels.h"
#include "passes/rewrite.h"
#include "passes/scales.h"

/* Fewer columns than this would leave lanes of a MATMUL idle, on the widest vectors. */
#define MIN_COLUMNS 16

/* A SCALE as one factor and one offset for each channel of a layer. */
struct channels {
	uint32_t count;
	float *scale;
	float *offset;
	bool has_scale;	 /* Any that is not 1. */
	bool has_offset; /* Any that is not 0. */
};

/* Element i of the node belongs to channel i / run % count. False if the operand does not. */
static bool
read_channels(const struct qnn_node *node, const struct qnn_node *operand, size_t run,
	      uint32_t count, float *values)
{
	const struct qnn_shape *shape = &node->shape;
	uint32_t axes = qnn_varying_axes(operand, shape->rank);
	uint32_t first = axes != 0 ? (uint32_t)__builtin_ctz(axes) : 0;
	uint32_t end = axes != 0 ? 32 - (uint32_t)__builtin_clz(axes) : 0;
	size_t period = qnn_shape_span(shape, first, shape->rank);
	size_t repeats = qnn_shape_span(shape, end, shape->rank);

	if (axes != 0 && (run * count % period != 0 || repeats % run != 0 ||
			  period / repeats != qnn_node_elements(operand)))
		return false;
	for (uint32_t channel = 0; channel < count; channel++)
		values[channel] =
			(float)qnn_constant_real(operand, channel * run % period / repeats);
	return true;
}

static bool
channels_of(struct qnn_graph *graph, const struct qnn_node *node, size_t run, uint32_t count,
	    struct channels *channels)
{
	*channels = (struct channels){
		.count = count,
		.scale = qnn_graph_alloc(graph, count, sizeof(float)),
		.offset = qnn_graph_alloc(graph, count, sizeof(float)),
	};
	if (graph->status != 0 ||
	    !read_channels(node, node->inputs[1], run, count, channels->scale) ||
	    (node->nb_inputs > 2 &&
	     !read_channels(node, node->inputs[2], run, count, channels->offset)))
		return false;
	for (uint32_t channel = 0; channel < count; channel++) {
		channels->has_scale |= channels->scale[channel] != 1;
		channels->has_offset |= channels->offset[channel] != 0;
	}
	return true;
}

static float *
copy_bias(struct qnn_graph *graph, const struct qnn_node *layer)
{
	uint32_t width = layer->inputs[1]->shape.dim[0];
	float *bias = qnn_graph_alloc(graph, width, sizeof(*bias));

	for (uint32_t n = 0; bias != NULL && layer->nb_inputs > 2 && n < width; n++)
		bias[n] = (float)qnn_constant_real(layer->inputs[2], n);
	return bias;
}

static struct qnn_node *
add_layer(struct qnn_graph *graph, const struct qnn_node *like, struct qnn_node *x,
	  struct qnn_node *weights, const float *bias, struct qnn_range range)
{
	const struct qnn_shape shape = {1, {like->inputs[1]->shape.dim[0]}};
	struct qnn_node *inputs[] = {x, weights,
				     qnn_build_constant(graph, QDEV_IO_TYPE_FLOAT32, &shape, bias)};
	struct qnn_node layer = *like;

	layer.nb_inputs = QNN_DIM(inputs);
	layer.inputs = inputs;
	layer.range = range;

	struct qnn_node *added = qnn_graph_add(graph, &layer);

	if (added != NULL)
		added->marks.nb_folds = like->marks.nb_folds + 1;
	return added;
}

/* Positive factors go into the scales of quantized weights, which so stay integers. */
static struct qnn_node *
scale_quantized_rows(struct qnn_graph *graph, struct qnn_node *weights,
		     const struct channels *channels)
{
	const struct qnn_quant *old = &weights->quant;
	float *scale = qnn_graph_alloc(graph, channels->count, sizeof(*scale));
	int32_t *zero_point = qnn_graph_alloc(graph, channels->count, sizeof(*zero_point));

	if (graph->status != 0 || (old->count > 1 && old->axis != 0))
		return NULL;
	for (uint32_t n = 0; n < channels->count; n++) {
		scale[n] = old->scale[n % old->count] * channels->scale[n];
		zero_point[n] = old->zero_point[n % old->count];
		if (!isnormal(scale[n]) || scale[n] < 0)
			return NULL;
	}
	weights = qnn_build_relabel(graph, weights,
				    &(struct qnn_quant){channels->count, 0, scale, zero_point});
	return qnn_build_convert(graph, weights, QDEV_IO_TYPE_FLOAT32, NULL);
}

static struct qnn_node *
scale_rows(struct qnn_graph *graph, struct qnn_node *weights, const struct channels *channels)
{
	if (!channels->has_scale)
		return weights;

	struct qnn_node *quantized =
		weights->quantized != NULL ?
			scale_quantized_rows(graph, weights->quantized, channels) :
			NULL;

	if (quantized != NULL)
		return quantized;

	size_t depth = qnn_node_elements(weights) / channels->count;
	const float *from = qnn_constant_data(graph, weights);
	float *to = qnn_graph_alloc(graph, qnn_node_elements(weights), sizeof(*to));

	for (size_t n = 0; to != NULL && n < channels->count; n++)
		for (size_t k = n * depth; k < (n + 1) * depth; k++)
			to[k] = from[k] * channels->scale[n];
	return qnn_build_constant(graph, QDEV_IO_TYPE_FLOAT32, &weights->shape, to);
}

static struct qnn_node *
fold_scale_after(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct channels channels;
	struct qnn_reshaped reshaped;

	if (!qnn_reshaped_find(node->inputs[0], &reshaped) || reshaped.transpose != NULL ||
	    !qnn_is_layer(reshaped.source) || reshaped.source->range.is_set ||
	    reshaped.source->marks.nb_folds == QNN_MAX_FOLDS || !qnn_is_movable_scale(node))
		return NULL;

	struct qnn_node *layer = reshaped.source, *weights = layer->inputs[1];
	float *bias = copy_bias(graph, layer);

	if (!channels_of(graph, node, 1, weights->shape.dim[0], &channels))
		return NULL;
	for (uint32_t n = 0; n < channels.count; n++)
		bias[n] = (float)((double)bias[n] * channels.scale[n] + channels.offset[n]);
	weights = scale_rows(graph, weights, &channels);
	return qnn_reshaped_apply(
		graph, &reshaped,
		add_layer(graph, layer, layer->inputs[0], weights, bias, node->range));
}

/* Also adds what the offsets contribute to the bias. NULL if too much of that might cancel. */
static struct qnn_node *
scale_columns(struct qnn_graph *graph, const struct qnn_node *layer,
	      const struct channels *channels, float *bias)
{
	const struct qnn_shape *shape = &layer->inputs[1]->shape;
	size_t depth = shape->dim[shape->rank - 1];
	size_t nb_taps = qnn_shape_span(shape, 1, shape->rank - 1);
	size_t group_width = shape->dim[0] / (channels->count / depth);
	const float *from = qnn_constant_data(graph, layer->inputs[1]);
	float *to = qnn_graph_alloc(graph, qnn_node_elements(layer->inputs[1]), sizeof(*to));

	for (size_t n = 0, i = 0; to != NULL && n < shape->dim[0]; n++) {
		const float *scale = channels->scale + n / group_width * depth;
		const float *offset = channels->offset + n / group_width * depth;
		double sum = bias[n], size = 0;

		for (size_t tap = 0; tap < nb_taps; tap++) {
			for (size_t k = 0; k < depth; k++, i++) {
				to[i] = from[i] * scale[k];
				sum += (double)from[i] * offset[k];
				size += fabs((double)from[i] * offset[k]);
			}
		}
		if (!(size <= QNN_MAX_CANCELLATION))
			return NULL;
		bias[n] = (float)sum;
	}
	return qnn_build_constant(graph, QDEV_IO_TYPE_FLOAT32, shape, to);
}

static struct qnn_node *
fold_scale_before(struct qnn_graph *graph, const struct qnn_node *layer,
		  const struct qnn_reshaped *reshaped)
{
	const struct qnn_shape *x = &layer->inputs[0]->shape;
	const struct qnn_node *node = reshaped->source;
	struct channels channels;
	size_t run = 1;

	if (reshaped->transpose != NULL)
		run = qnn_shape_span(&reshaped->transpose->inputs[0]->shape,
				     reshaped->transpose->perm[x->rank - 1] + 1, x->rank);
	/* Padding is added after the offset, and would not get it. */
	if (node->range.is_set || !qnn_is_movable_scale(node) ||
	    !channels_of(graph, node, run, x->dim[x->rank - 1], &channels) ||
	    (channels.has_offset && qnn_pads_input(layer)))
		return NULL;

	float *bias = copy_bias(graph, layer);
	struct qnn_node *weights = scale_columns(graph, layer, &channels, bias);

	if (weights == NULL)
		return NULL;
	return add_layer(graph, layer, qnn_reshaped_apply(graph, reshaped, node->inputs[0]),
			 weights, bias, layer->range);
}

static struct qnn_node *
fold_pad(struct qnn_graph *graph, const struct qnn_node *layer, const struct qnn_reshaped *reshaped)
{
	const struct qnn_node *pad = reshaped->source;
	const struct qnn_shape *padded =
		reshaped->reshape != NULL ? &reshaped->reshape->shape : &pad->shape;
	struct qnn_node reshape = {.shape = *padded}, conv = *layer;

	if (qnn_constant_real(pad->inputs[1], 0) != 0 || qnn_node_is_constant(pad->inputs[0]))
		return NULL;
	for (uint32_t axis = 0; axis < pad->shape.rank; axis++) {
		if (pad->pad.before[axis] == 0 && pad->pad.after[axis] == 0)
			continue;

		int at = qnn_shape_follow_axis(&pad->shape, axis, padded);
		int y_axis = reshaped->transpose != NULL ? (int)reshaped->transpose->perm[1] : 1;
		int x_axis = reshaped->transpose != NULL ? (int)reshaped->transpose->perm[2] : 2;
		struct qnn_window *window = at == y_axis ? &conv.conv.y : &conv.conv.x;

		if (at != y_axis && at != x_axis)
			return NULL;
		window->pad_before += pad->pad.before[axis];
		window->pad_after += pad->pad.after[axis];
		reshape.shape.dim[at] = pad->inputs[0]->shape.dim[axis];
	}

	struct qnn_reshaped unpadded = {.reshape = &reshape, .transpose = reshaped->transpose};

	return qnn_with_input(graph, &conv, qnn_reshaped_apply(graph, &unpadded, pad->inputs[0]));
}

/* Constant weights on the left are a layer on the columns of the other operand. */
static struct qnn_node *
dense_on_columns(struct qnn_graph *graph, const struct qnn_node *node)
{
	struct qnn_node *weights = node->inputs[0], *inputs[QNN_MAX_OPERANDS];
	struct qnn_node dense = qnn_draft(node, inputs);
	const uint32_t rank = node->shape.rank, *dim = weights->shape.dim;

	if (!qnn_node_is_constant(weights) || qnn_shape_span(&weights->shape, 0, rank - 2) != 1 ||
	    node->shape.dim[rank - 1] >= QNN_MIN(MIN_COLUMNS, dim[rank - 2]) ||
	    !(qnn_is_float32(weights) || qnn_is_8bit(weights)))
		return NULL;
	dense.op = QNN_OP_DENSE;
	inputs[0] = qnn_build_swap_last_axes(graph, node->inputs[1]);
	inputs[1] = qnn_build_reshape(graph, weights,
				      &(struct qnn_shape){2, {dim[rank - 2], dim[rank - 1]}});
	return qnn_build_swap_last_axes(graph, qnn_graph_add(graph, &dense));
}

struct qnn_node *
qnn_rule_fold_into_layers(struct qnn_graph *graph, struct qnn_node *node)
{
	struct qnn_reshaped reshaped;

	if (node->op == QNN_OP_SCALE)
		return fold_scale_after(graph, node);
	if (node->op == QNN_OP_MATMUL)
		return dense_on_columns(graph, node);
	if (!qnn_is_layer(node) || !qnn_reshaped_find(node->inputs[0], &reshaped))
		return NULL;
	if (reshaped.source->op == QNN_OP_SCALE)
		return fold_scale_before(graph, node, &reshaped);
	if (reshaped.source->op == QNN_OP_PAD && node->op == QNN_OP_CONV)
		return fold_pad(graph, node, &reshaped);
	return NULL;
}
