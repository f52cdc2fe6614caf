/* SPDX-License-Identifier: BSD-3-Clause */

/* The motifs of random graphs that multiply matrices or slide windows. */

#include "random_motifs.h"

static struct qnn_node *
random_weights(const struct qnn_node *x, struct qnn_shape shape)
{
	double size = 1.5 / sqrt((double)qnn_shape_span(&shape, 1, shape.rank));
	struct qnn_node *weights = random_floats(shape, -size, size);
	enum qdev_io_type type = x->type == UINT8 || one_in(8) ? UINT8 : INT8;

	if (!qnn_node_is_quantized(x) && !generator.is_qdq && !one_in(5))
		return convert(weights, x->type, PLAIN);
	weights = convert(weights, type, random_quant(type, size, one_in(2) ? shape.dim[0] : 1, 0));
	return generator.is_qdq && x->type == FLOAT32 ? convert(weights, FLOAT32, PLAIN) : weights;
}

static struct tensor
layer(struct tensor x, struct qnn_node node, struct qnn_shape shape)
{
	struct qnn_node *weights = random_weights(x.node, shape);
	struct qnn_node *bias = random_floats(SHAPE(shape.dim[0]), -0.5, 0.5);
	size_t depth = qnn_shape_span(&shape, 1, shape.rank);
	struct qnn_node *inputs[] = {x.node, weights, bias};
	double gain = 0;

	for (size_t n = 0; n < shape.dim[0]; n++) {
		double sum = 0;

		for (size_t k = 0; k < depth; k++)
			sum += fabs(qnn_constant_real(weights, n * depth + k));
		gain = fmax(gain, sum);
	}
	if (qnn_node_is_quantized(x.node)) {
		float unit = x.node->quant.scale[0] * weights->quant.scale[0];

		inputs[2] = qnn_build_relabel(graph, convert(bias, INT32, QUANT(unit, 0)), NULL);
	}
	node.inputs = inputs;
	node.nb_inputs = one_in(4) ? 2 : 3;
	return compute(node, gain * x.size + 1, gain * x.error);
}

static struct tensor
motif_dense(struct tensor x)
{
	if (one_in(2))
		x = moved(x,
			  qnn_build_reshape_dims(graph, x.node,
						 (const int64_t[]){x.node->shape.dim[0], -1}, 2));

	uint32_t depth = x.node->shape.dim[x.node->shape.rank - 1];

	return layer(x, (struct qnn_node){.op = QNN_OP_DENSE}, SHAPE(random_length(), depth));
}

static struct qnn_window
random_window(uint32_t length, bool is_pool)
{
	struct qnn_window window = {1 + random_below(4), PICK(uint32_t, 1, 1, 2, 3), 1, 0, 0};

	if (one_in(4) && length > 2)
		window.dilation = 2;
	if (one_in(2)) {
		window.pad_before = random_below(window.size + !is_pool);
		window.pad_after = random_below(window.size + !is_pool);
	}
	if ((window.size - 1) * window.dilation >= length + window.pad_before + window.pad_after ||
	    (length < 10 && one_in(8)))
		return (struct qnn_window){length, 1, 1, 0, 0};
	return window;
}

static struct tensor
convolve(struct tensor x)
{
	const uint32_t *dim = x.node->shape.dim;
	uint32_t groups = PICK(uint32_t, 1, 1, dim[3], dim[3] % 2 == 0 ? 2 : 1);
	uint32_t width = groups == 1 ? random_length() : groups * PICK(uint32_t, 1, 1, 2, 3);
	struct qnn_node node = {.op = QNN_OP_CONV, .conv.groups = groups};

	node.conv.y = random_window(dim[1], false);
	node.conv.x = random_window(dim[2], false);
	return layer(x, node, SHAPE(width, node.conv.y.size, node.conv.x.size, dim[3] / groups));
}

static struct tensor
pool(struct tensor x)
{
	struct qnn_node node = {
		.op = QNN_OP_POOL, QNN_INPUTS(x.node), .pool.kind = random_below(3)};

	node.pool.y = random_window(x.node->shape.dim[1], true);
	node.pool.x = random_window(x.node->shape.dim[2], true);
	return compute(node, x.size, x.error);
}

/* In ONNX, between the changes of layout that its reader writes. */
static struct tensor
motif_image(struct tensor x)
{
	const uint32_t *dim = x.node->shape.dim;
	bool is_1d = x.node->shape.rank == 3;
	bool is_nchw = graph->signature.format == QNN_FORMAT_ONNX && !one_in(5);

	if (is_1d)
		x = moved(x, RESHAPE(x.node, dim[0], dim[1], 1, dim[2]));
	if (x.node->shape.rank != 4)
		return (struct tensor){0};
	if (is_nchw)
		x = moved(x, TRANSPOSE(x.node, 0, 2, 3, 1));
	x = one_in(3) ? pool(x) : convolve(x);
	if (is_nchw)
		x = moved(x, TRANSPOSE(x.node, 0, 3, 1, 2));
	dim = x.node->shape.dim;
	return is_1d ? moved(x, RESHAPE(x.node, dim[0], dim[1], dim[2] * dim[3])) : x;
}

static struct tensor
motif_matmul(struct tensor x)
{
	struct qnn_shape shape = x.node->shape;

	if (shape.rank < 2)
		return (struct tensor){0};
	for (uint32_t axis = 0; axis < shape.rank - 2; axis++)
		shape.dim[axis] = one_in(2) ? 1 : shape.dim[axis];
	shape.dim[shape.rank - 2] = shape.dim[shape.rank - 1];
	shape.dim[shape.rank - 1] = random_length();

	struct tensor b = operand_like(x.node, shape, false);
	double depth = shape.dim[shape.rank - 2];

	return compute((struct qnn_node){.op = QNN_OP_MATMUL, QNN_INPUTS(x.node, b.node)},
		       depth * x.size * b.size, depth * (x.error * b.size + b.error * x.size));
}

/* The pairs of nodes that one algorithm may take: a convolution with a pooling, or with a sum. */
static struct tensor
motif_block(struct tensor x)
{
	const struct qnn_window three = {3, 1, 1, 1, 1};

	if (x.node->shape.rank != 4)
		return (struct tensor){0};

	const uint32_t channels = x.node->shape.dim[3], groups = one_in(3) ? channels : 1;
	const struct tensor y =
		layer(x, (struct qnn_node){.op = QNN_OP_CONV, .conv = {three, three, groups}},
		      SHAPE(channels, 3, 3, channels / groups));

	if (one_in(2))
		return pool(y);
	return compute((struct qnn_node){.op = QNN_OP_BINARY,
					 QNN_INPUTS(x.node, y.node),
					 .binary = QNN_BINARY_ADD},
		       x.size + y.size, x.error + y.error);
}

/* A few layers along a line, which may run as one network. */
static struct tensor
motif_line(struct tensor x)
{
	const uint32_t channels = x.node->shape.dim[x.node->shape.rank - 1];

	x = moved(x,
		  qnn_build_reshape_dims(graph, x.node, (const int64_t[]){1, 1, -1, channels}, 4));
	if (x.node->shape.dim[2] > 40)
		return (struct tensor){0};

	struct qnn_node conv = {
		.op = QNN_OP_CONV,
		.conv = {{1, 1, 1, 0, 0}, random_window(x.node->shape.dim[2], false), 1}};

	x = layer(x, conv, SHAPE(random_length(), 1, conv.conv.x.size, channels));
	if (one_in(2))
		x = compute((struct qnn_node){.op = QNN_OP_POOL,
					      QNN_INPUTS(x.node),
					      .pool = {{1, 1, 1, 0, 0},
						       random_window(x.node->shape.dim[2], true),
						       QNN_POOL_MAX}},
			    x.size, x.error);
	return one_in(2) ? motif_dense(x) : x;
}

/* How an int8 classifier of two classes ends. */
static struct tensor
motif_two_classes(struct tensor x)
{
	const struct qnn_node *logits = x.node;

	if (logits->type != INT8 || logits->quant.count != 1 || qnn_node_elements(logits) % 2 != 0)
		return (struct tensor){0};
	x = moved(x, qnn_build_reshape_dims(graph, x.node, (const int64_t[]){-1, 2}, 2));
	return stored(ADD(SOFTMAX, QNN_INPUTS(x.node), .type = INT8, .quant = QUANT(0x1p-8f, -128),
			  .softmax.beta = 1),
		      1, x.error);
}

const struct motif layer_motifs[] = {
	{motif_two_classes, 2, false},
	{motif_dense, 4, false},
	{motif_image, 10, false},
	{motif_block, 2, false},
	{motif_line, 2, false},
	{motif_matmul, 1, false},
	{0},
};
