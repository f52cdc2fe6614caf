/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators with weights or windows: dense layers, convolutions, matrix products and pooling. */

#include <errno.h>

#include "tflite/operator.h"

/* Fields of the options. Convolutions and pooling begin alike. */
enum {
	WINDOW_PADDING = 0,
	WINDOW_STRIDE_X = 1,
	CONV_ACTIVATION = 3,
	DEPTHWISE_ACTIVATION = 4,
	POOL_SIZE_X = 3,
	POOL_ACTIVATION = 5,
	DENSE_ACTIVATION = 0,
	DENSE_WEIGHTS_FORMAT = 1,
	DENSE_KEEP_DIMS = 2,
	MATMUL_TRANSPOSE_A = 0,
	MATMUL_TRANSPOSE_B = 1,
};

/* Each field for y follows that for x. */
enum axis {
	AXIS_X,
	AXIS_Y,
};

static bool
has_rank(const struct tflite_call *call, uint32_t input, uint32_t min, uint32_t max)
{
	uint32_t rank = call->inputs[input]->shape.rank;

	if (rank < min || rank > max)
		qnn_graph_fail(call->graph, -EINVAL, "input %u cannot have rank %u", input, rank);
	return call->graph->status == 0;
}

static uint32_t
positive_option(const struct tflite_call *call, uint32_t field, int32_t absent, const char *name)
{
	int32_t value = qnn_fb_i32(call->options, field, absent);

	if (value < 1)
		qnn_graph_fail(call->graph, -EINVAL, "the %s is %d", name, value);
	return (uint32_t)value;
}

static struct qnn_window
read_window(const struct tflite_call *call, enum axis axis, uint32_t size, uint32_t dilation)
{
	uint8_t padding = qnn_fb_u8(call->options, WINDOW_PADDING);
	struct qnn_window window = {
		.size = size,
		.stride = positive_option(call, WINDOW_STRIDE_X + axis, 0, "stride"),
		.dilation = dilation,
	};

	if (padding > TFLITE_PADDING_VALID)
		qnn_graph_fail(call->graph, -EINVAL, "the padding %u is unknown", padding);
	if (padding == TFLITE_PADDING_SAME && call->graph->status == 0)
		qnn_window_pad_same(&window, call->inputs[0]->shape.dim[2 - axis], false);
	return window;
}

/* TFLite adds an integer bias to the raw sum, whatever scale the file gives it. */
static struct qnn_node *
read_bias(const struct tflite_call *call, const struct qnn_node *x, const struct qnn_node *weights)
{
	struct qnn_node *bias = qnn_tflite_input(call, 2);

	if (bias == NULL || qnn_node_elements(bias) == 0)
		return NULL;
	if (!qnn_node_is_quantized(x) || !qnn_node_is_quantized(weights))
		return bias;
	if (bias->type != QDEV_IO_TYPE_INT32 && bias->type != QDEV_IO_TYPE_INT64)
		return qnn_graph_fail(call->graph, -EINVAL, "the bias of a quantized layer is %s",
				      qdev_io_type_name(bias->type));
	return qnn_build_relabel(call->graph, bias, NULL);
}

/* The first converter for dynamic-range models declared their signed weights as uint8. */
static struct qnn_node *
read_weights(const struct tflite_call *call)
{
	struct qnn_node *weights = call->inputs[1];
	struct qnn_node as_int8 = *weights;
	bool is_byte = weights->type == QDEV_IO_TYPE_INT8 || weights->type == QDEV_IO_TYPE_UINT8;

	if (!qnn_node_is_quantized(weights) && (is_byte || qnn_node_is_quantized(call->inputs[0])))
		return qnn_graph_fail(call->graph, -EINVAL, "the %s weights '%s' have no scale",
				      qdev_io_type_name(weights->type), weights->name);
	if (call->inputs[0]->type != QDEV_IO_TYPE_FLOAT32 || weights->type != QDEV_IO_TYPE_UINT8 ||
	    !qnn_node_is_constant(weights) || weights->quant.zero_point[0] != 0)
		return weights;
	as_int8.type = QDEV_IO_TYPE_INT8;
	return qnn_graph_add(call->graph, &as_int8);
}

/* Completes a DENSE or CONV node. */
static struct qnn_node *
add_layer(const struct tflite_call *call, struct qnn_node node, struct qnn_node *x,
	  struct qnn_node *weights)
{
	if (call->graph->status != 0)
		return NULL;

	struct qnn_node *inputs[] = {x, weights, read_bias(call, x, weights)};

	node.inputs = inputs;
	node.nb_inputs = inputs[2] != NULL ? 3 : 2;
	return qnn_tflite_compute(call, &node);
}

/* Transposes weights along with their quantized axis, which becomes the first. */
static struct qnn_node *
channels_first(struct qnn_graph *graph, struct qnn_node *weights, const uint32_t *perm)
{
	if (graph->status != 0)
		return NULL;

	struct qnn_quant quant = weights->quant;

	if (quant.count > 1 && quant.axis != perm[0])
		return qnn_graph_fail(graph, -ENOTSUP,
				      "the weights are quantized along axis %u, not by channel",
				      quant.axis);
	quant.axis = 0;
	weights = qnn_build_transpose(graph, qnn_build_relabel(graph, weights, NULL), perm);
	return qnn_build_relabel(graph, weights, &quant);
}

static struct qnn_node *
add_matmul(const struct tflite_call *call, struct qnn_node *a, struct qnn_node *b)
{
	if (call->graph->status != 0)
		return NULL;

	uint32_t rank = QNN_MAX(a->shape.rank, b->shape.rank);

	a = qnn_build_add_axes(call->graph, a, rank - a->shape.rank, 0);
	b = qnn_build_add_axes(call->graph, b, rank - b->shape.rank, 0);
	return qnn_tflite_compute(call, &(struct qnn_node){.op = QNN_OP_MATMUL, QNN_INPUTS(a, b)});
}

/* The converter also writes the product of two computed matrices as FULLY_CONNECTED. */
static struct qnn_node *
dense_of_computed_weights(const struct tflite_call *call, struct qnn_node *x,
			  struct qnn_range range)
{
	struct qnn_node *y =
		add_matmul(call, x, qnn_build_swap_last_axes(call->graph, call->inputs[1]));
	struct qnn_node *bias = read_bias(call, x, call->inputs[1]);
	struct qnn_node add = {.op = QNN_OP_BINARY, QNN_INPUTS(y, bias), .binary = QNN_BINARY_ADD};
	struct qnn_node clip = {.op = QNN_OP_UNARY, QNN_INPUTS(y), .range = range};

	if (bias != NULL && qnn_node_is_quantized(x))
		return qnn_graph_fail(call->graph, -ENOTSUP,
				      "a quantized layer with a bias needs constant weights");
	add.range = range;
	if (bias != NULL)
		return qnn_tflite_compute(call, &add);
	return range.is_set ? qnn_tflite_compute(call, &clip) : y;
}

static struct qnn_node *
read_dense(const struct tflite_call *call)
{
	struct qnn_range range = qnn_tflite_activation(call, DENSE_ACTIVATION);
	struct qnn_node *x = call->inputs[0];

	if (qnn_fb_u8(call->options, DENSE_WEIGHTS_FORMAT) != 0)
		return qnn_graph_fail(call->graph, -ENOTSUP, "shuffled weights are not supported");
	if (!has_rank(call, 0, 1, QNN_MAX_RANK) || !has_rank(call, 1, 2, 2))
		return NULL;
	if (!qnn_fb_u8(call->options, DENSE_KEEP_DIMS))
		x = qnn_build_reshape_dims(call->graph, x,
					   (int64_t[]){-1, call->inputs[1]->shape.dim[1]}, 2);
	if (x != NULL && !qnn_node_is_constant(call->inputs[1]))
		return dense_of_computed_weights(call, x, range);
	return add_layer(call, (struct qnn_node){.op = QNN_OP_DENSE, .range = range}, x,
			 read_weights(call));
}

static struct qnn_node *
read_matmul(const struct tflite_call *call)
{
	bool transpose_b = qnn_fb_u8(call->options, MATMUL_TRANSPOSE_B);
	struct qnn_node *a = call->inputs[0], *b = call->inputs[1];

	if (!has_rank(call, 0, 2, QNN_MAX_RANK) || !has_rank(call, 1, 2, QNN_MAX_RANK))
		return NULL;
	if (qnn_fb_u8(call->options, MATMUL_TRANSPOSE_A))
		a = qnn_build_swap_last_axes(call->graph, a);
	if (!qnn_node_is_constant(b) || b->shape.rank > 2)
		return add_matmul(call, a,
				  transpose_b ? qnn_build_swap_last_axes(call->graph, b) : b);
	b = read_weights(call);
	if (!transpose_b)
		b = channels_first(call->graph, b, (uint32_t[]){1, 0});
	return qnn_tflite_compute(call, &(struct qnn_node){.op = QNN_OP_DENSE, QNN_INPUTS(a, b)});
}

/* The call's variant is the number of the activation's field. The dilations come next. */
static struct qnn_window
conv_window(const struct tflite_call *call, enum axis axis)
{
	uint32_t dilation =
		positive_option(call, (uint32_t)call->variant + 1 + axis, 1, "dilation");

	return read_window(call, axis, call->inputs[1]->shape.dim[2 - axis], dilation);
}

static struct qnn_node *
read_conv(const struct tflite_call *call)
{
	struct qnn_node conv = {.op = QNN_OP_CONV};
	struct qnn_node *weights = read_weights(call);

	if (!has_rank(call, 0, 4, 4) || !has_rank(call, 1, 4, 4))
		return NULL;
	/* From [1, KH, KW, N] to [N, KH, KW, 1]: one group for each input channel. */
	if (call->variant == DEPTHWISE_ACTIVATION)
		weights = channels_first(call->graph, weights, (uint32_t[]){3, 1, 2, 0});
	if (weights == NULL)
		return NULL;
	if (qnn_node_elements(weights) == 0 ||
	    (call->variant == DEPTHWISE_ACTIVATION && weights->shape.dim[3] != 1))
		return qnn_graph_fail(call->graph, -EINVAL, "the weights '%s' have the wrong shape",
				      call->inputs[1]->name);
	conv.conv.groups = call->inputs[0]->shape.dim[3] / weights->shape.dim[3];
	conv.conv.y = conv_window(call, AXIS_Y);
	conv.conv.x = conv_window(call, AXIS_X);
	conv.range = qnn_tflite_activation(call, (uint32_t)call->variant);
	return add_layer(call, conv, call->inputs[0], weights);
}

/* Padding counts for nothing in a pool, so the part that every window covers need not be walked. */
static void
trim_padding(struct qnn_window *window, uint32_t *padding, uint32_t length)
{
	if (*padding > length) {
		window->size -= *padding - length;
		*padding = length;
	}
}

static struct qnn_window
pool_window(const struct tflite_call *call, enum axis axis)
{
	uint32_t size = positive_option(call, POOL_SIZE_X + axis, 0, "window size");
	uint32_t length = call->inputs[0]->shape.dim[2 - axis];
	struct qnn_window window = read_window(call, axis, size, 1);

	trim_padding(&window, &window.pad_before, length);
	trim_padding(&window, &window.pad_after, length);
	return window;
}

/* TFLite pools the stored values, as if the input had the result's quantization. */
static struct qnn_node *
read_pool(const struct tflite_call *call)
{
	struct qnn_node *x = qnn_build_relabel(call->graph, call->inputs[0], &call->out.quant);
	struct qnn_node pool = {.op = QNN_OP_POOL, QNN_INPUTS(x), .pool.kind = call->variant};

	if (!has_rank(call, 0, 4, 4))
		return NULL;
	pool.pool.y = pool_window(call, AXIS_Y);
	pool.pool.x = pool_window(call, AXIS_X);
	pool.range = qnn_tflite_activation(call, POOL_ACTIVATION);
	return qnn_graph_add(call->graph, &pool);
}

const struct tflite_operator qnn_tflite_layer_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_FULLY_CONNECTED] = {read_dense, 2, .options = TFLITE_OPTIONS_DENSE},
	[TFLITE_OP_BATCH_MATMUL] = {read_matmul, 2, .options = TFLITE_OPTIONS_MATMUL},
	[TFLITE_OP_CONV_2D] = {read_conv, 2, TFLITE_OPTIONS_CONV, .variant = CONV_ACTIVATION},
	[TFLITE_OP_DEPTHWISE_CONV_2D] = {read_conv, 2, TFLITE_OPTIONS_DEPTHWISE,
					 .variant = DEPTHWISE_ACTIVATION},
	[TFLITE_OP_MAX_POOL_2D] = {read_pool, 1, TFLITE_OPTIONS_POOL, .variant = QNN_POOL_MAX},
	[TFLITE_OP_AVERAGE_POOL_2D] = {read_pool, 1, TFLITE_OPTIONS_POOL,
				       .variant = QNN_POOL_AVERAGE},
};
