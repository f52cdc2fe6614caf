/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Pruning and weight decay leave channels that do nothing. This pass drops a channel between two
 * layers, and from everything that works channel by channel on the way, in two cases:
 *
 * - the second layer gives it no weight;
 * - the first layer gives it no weight, so that it is a constant, which goes into the second bias.
 */

#include <math.h>

#include "graph/fixed_point.h"
#include "graph/value.h"
#include "passes/channels.h"
#include "passes/rewrite.h"

/*
 * Weight decay takes a float to about 2^-100, and never quite to zero. A weight below this share of
 * its layer's largest could only show beside an activation a trillion times larger than the others.
 */
#define NEGLIGIBLE 0x1p-64f

/* A layer's weights, as [output channel][tap][input channel]. */
struct weights {
	const struct qnn_node *constant;
	size_t nb_rows, nb_taps, nb_channels;
	float negligible;
};

/* The nodes from the first layer on, last one first. */
struct path {
	uint32_t length;
	struct qnn_node *nodes[QNN_MAX_LOOK_BACK];
};

static uint32_t
channels_of(const struct qnn_node *node)
{
	return node->shape.rank > 0 ? node->shape.dim[node->shape.rank - 1] : 1;
}

static bool
is_full_layer(const struct qnn_node *node)
{
	return qnn_is_layer(node) && !qnn_node_is_integer(node) &&
	       (node->op == QNN_OP_DENSE || node->conv.groups == 1);
}

static bool
keeps_channels_apart(const struct qnn_node *node)
{
	if (node->nb_inputs == 0 || channels_of(node) != channels_of(node->inputs[0]))
		return false;
	if (node->op == QNN_OP_REDUCE)
		return node->reduce.axis + 1 < node->shape.rank;
	return node->op == QNN_OP_POOL || node->op == QNN_OP_UNARY || qnn_is_plain_reshape(node) ||
	       (node->op == QNN_OP_CONV && node->conv.groups == channels_of(node));
}

/* A dense layer may also take whole pixels, flattened. */
static bool
flattens(const struct qnn_node *layer, const struct qnn_node *x)
{
	return layer->op == QNN_OP_DENSE && x == layer->inputs[0] && qnn_is_plain_reshape(x) &&
	       channels_of(x) % channels_of(x->inputs[0]) == 0;
}

static bool
follows_layer(const struct qnn_node *layer)
{
	const struct qnn_node *x = layer->inputs[0];

	for (int depth = 0;
	     !qnn_is_layer(x) && keeps_channels_apart(x) && depth < QNN_MAX_LOOK_BACK; depth++)
		x = x->inputs[0];
	return qnn_is_layer(x);
}

static bool
find_path(const struct qnn_node *layer, struct path *path)
{
	path->length = 0;
	for (struct qnn_node *x = layer->inputs[0];
	     qnn_has_one_use(x) && path->length < QNN_MAX_LOOK_BACK; x = x->inputs[0]) {
		path->nodes[path->length++] = x;
		if (is_full_layer(x))
			return true;
		if (!keeps_channels_apart(x) && !flattens(layer, x))
			break;
	}
	return false;
}

static struct weights
read_weights(struct qnn_graph *graph, const struct qnn_node *layer, size_t nb_channels)
{
	struct qnn_node *constant = layer->inputs[1];
	const float *reals = qnn_constant_data(graph, constant);
	const size_t count = qnn_node_elements(constant), nb_rows = constant->shape.dim[0];
	float largest = 0;

	for (size_t i = 0; reals != NULL && qnn_is_float32(constant) && i < count; i++)
		largest = QNN_MAX(largest, fabsf(reals[i]));
	return (struct weights){constant, nb_rows, count / nb_rows / nb_channels, nb_channels,
				isfinite(largest) ? largest * NEGLIGIBLE : 0};
}

/* A float, or an integer less its zero point. */
static double
weight_at(const struct weights *weights, size_t row, size_t tap, size_t channel)
{
	const struct qnn_node *constant = weights->constant;
	const size_t index = (row * weights->nb_taps + tap) * weights->nb_channels + channel;

	if (qnn_is_float32(constant))
		return ((const float *)constant->data)[index];
	return ((const int8_t *)constant->data)[index] -
	       constant->quant.zero_point[constant->quant.count > 1 ? row : 0];
}

/* Whether any tap of a channel has a weight in one of the rows. */
static bool
has_weight(const struct weights *weights, size_t first_row, size_t end_row, size_t channel)
{
	for (size_t row = first_row; row < end_row; row++)
		for (size_t tap = 0; tap < weights->nb_taps; tap++)
			if (!(fabs(weight_at(weights, row, tap, channel)) <= weights->negligible))
				return true;
	return false;
}

/* A real value in steps of an int8 node's scale, from its zero point. */
static double
steps_of(const struct qnn_node *node, double real)
{
	int8_t stored;

	qnn_values_store(node, &(union qnn_value){.real = real}, 0, 1, &stored);
	return stored - node->quant.zero_point[0];
}

/* What a layer gives for a sum of its bias alone: a float, or steps. NaN if that is not known. */
static double
result_of_bias(const struct qnn_node *layer, uint32_t channel)
{
	const struct qnn_node *bias = layer->nb_inputs > 2 ? layer->inputs[2] : NULL;
	const struct qnn_quant *quant = &layer->inputs[1]->quant;
	const double min = layer->range.is_set ? layer->range.min : -INFINITY;
	const double max = layer->range.is_set ? layer->range.max : INFINITY;

	if (qnn_is_float32(layer))
		return qnn_clamp(bias != NULL ? qnn_constant_real(bias, channel) : 0, min, max);

	const int32_t sum = bias != NULL ? (int32_t)qnn_constant_integer(bias, channel) : 0;
	const float scale = layer->inputs[0]->quant.scale[0] *
			    quant->scale[channel % quant->count] / layer->quant.scale[0];
	double steps = nearbyintf((float)sum * scale);

	if (layer->arithmetic.fixed != NULL) {
		const struct qnn_multiplier multiplier =
			qnn_fixed_channel_multiplier(layer->arithmetic.fixed, channel);

		steps = multiplier.left_shift == 0 ? (double)qnn_fixed_apply(sum, multiplier) : NAN;
	}
	return qnn_clamp(steps, steps_of(layer, min), steps_of(layer, max));
}

/* Follows a channel that has one value everywhere to the end of the path, or else gives NaN. */
static double
follow_constant(const struct path *path, uint32_t channel)
{
	double value = result_of_bias(path->nodes[path->length - 1], channel);

	for (uint32_t i = path->length - 1; i-- > 0;) {
		const struct qnn_node *node = path->nodes[i];
		const bool pools_plainly =
			node->op == QNN_OP_POOL && node->pool.kind != QNN_POOL_AVERAGE_PADDED;

		if (node->op == QNN_OP_CONV && value == 0)
			value = result_of_bias(node, channel);
		else if (node->op != QNN_OP_RESHAPE && (!pools_plainly || node->range.is_set))
			return NAN;
	}
	return value;
}

/* Adds what a constant channel contributes to a bias of floats, or of int32 sums that wrap. */
static void
add_to_bias(const struct weights *weights, uint32_t channel, double value, void *bias)
{
	for (size_t row = 0; row < weights->nb_rows; row++) {
		double sum = 0;

		for (size_t tap = 0; tap < weights->nb_taps; tap++)
			sum += weight_at(weights, row, tap, channel) * value;
		if (qnn_is_float32(weights->constant))
			((float *)bias)[row] += (float)sum;
		else
			((uint32_t *)bias)[row] += (uint32_t)(int64_t)sum;
	}
}

/* Lists the channels to keep, which are at least one, and adds the constant ones to the bias. */
static uint32_t
list_live_channels(struct qnn_graph *graph, const struct qnn_node *layer, const struct path *path,
		   uint32_t *live, void *bias)
{
	const struct qnn_node *first = path->nodes[path->length - 1];
	const uint32_t nb_channels = channels_of(first);
	struct weights writes = read_weights(graph, first, 1);
	const struct weights reads = read_weights(graph, layer, nb_channels);
	uint32_t count = 0;

	/* The model's own features may differ in size by any factor. */
	if (!follows_layer(first))
		writes.negligible = 0;
	for (uint32_t channel = 0; graph->status == 0 && channel < nb_channels; channel++) {
		const bool is_last_chance = count == 0 && channel + 1 == nb_channels;

		if (!is_last_chance && !has_weight(&reads, 0, reads.nb_rows, channel))
			continue;

		const double value =
			is_last_chance || has_weight(&writes, channel, channel + 1, 0) ?
				NAN :
				follow_constant(path, channel);

		/* Padding stays zero, and so would differ from any other constant. */
		if (value == 0 || (isfinite(value) && !qnn_pads_input(layer)))
			add_to_bias(&reads, channel, value, bias);
		else
			live[count++] = channel;
	}
	return count;
}

static struct qnn_node *
rebuild_path(struct qnn_graph *graph, const struct path *path, const uint32_t *live, uint32_t count)
{
	const struct qnn_node *first = path->nodes[path->length - 1];
	struct qnn_node *x = first->inputs[0];

	for (uint32_t i = path->length; i-- > 0 && graph->status == 0;) {
		struct qnn_node *inputs[QNN_MAX_OPERANDS];
		struct qnn_node draft = qnn_draft(path->nodes[i], inputs);

		inputs[0] = x;
		graph->arithmetic = draft.arithmetic;
		if (qnn_is_layer(&draft))
			qnn_keep_channels(graph, &draft, live, count);
		if (draft.op == QNN_OP_CONV && path->nodes[i] != first)
			draft.conv.groups = count;
		if (draft.op == QNN_OP_RESHAPE)
			draft.shape.dim[draft.shape.rank - 1] =
				channels_of(&draft) / channels_of(first) * count;
		x = qnn_graph_add(graph, &draft);
	}
	return x;
}

struct qnn_node *
qnn_rule_drop_dead_channels(struct qnn_graph *graph, struct qnn_node *node)
{
	struct path path;

	if (!is_full_layer(node) || !find_path(node, &path))
		return NULL;

	const struct qnn_node *old = node->inputs[1];
	const uint32_t nb_channels = channels_of(path.nodes[path.length - 1]);
	const struct qnn_shape bias_shape = {1, {old->shape.dim[0]}};
	uint32_t *live = qnn_graph_alloc(graph, nb_channels, sizeof(*live));
	void *bias = qnn_graph_copy_in(
		graph, &graph->arena,
		node->nb_inputs > 2 ? qnn_constant_data(graph, node->inputs[2]) : NULL,
		bias_shape.dim[0], sizeof(uint32_t));
	const uint32_t count = list_live_channels(graph, node, &path, live, bias);

	if (graph->status != 0 || count == nb_channels)
		return NULL;

	struct qnn_node weights = {
		.op = QNN_OP_CONSTANT, .type = old->type, .quant = old->quant, .shape = old->shape};
	struct qnn_node *inputs[3], layer = *node;

	weights.shape.dim[old->shape.rank - 1] = channels_of(old) / nb_channels * count;
	weights.data = qnn_keep_items(graph, old->data, qnn_node_elements(old) / nb_channels,
				      nb_channels, qdev_io_type_size(old->type), live, count);
	inputs[0] = rebuild_path(graph, &path, live, count);
	graph->arithmetic = node->arithmetic;
	inputs[1] = qnn_graph_add(graph, &weights);
	inputs[2] = qnn_build_constant(
		graph, qnn_is_float32(node) ? QDEV_IO_TYPE_FLOAT32 : QDEV_IO_TYPE_INT32,
		&bias_shape, bias);
	layer.inputs = inputs;
	layer.nb_inputs = QNN_DIM(inputs);
	return qnn_graph_add(graph, &layer);
}
