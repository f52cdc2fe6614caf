/* SPDX-License-Identifier: BSD-3-Clause */

#include "random_graph.h"

#include <math.h>

#include "graph/value.h"
#include "harness.h"

#define MAX_STEPS 8
#define MAX_TRIES 24
#define MAX_ELEMENTS 3000

/* Past this share of a tensor's size, its error bound would hide a fault. */
#define MAX_RELATIVE_ERROR 0.12

/* What float32 kernels may lose in one operator, relative to the size of its terms. */
#define KERNEL_ERROR 4e-6

/* A NULL node says that a step does not apply. */
struct tensor {
	struct qnn_node *node;
	double size;  /* Bounds its values. */
	double error; /* Bounds how far rounding has moved them. */
};

static struct generator {
	bool is_qdq; /* Float operators between conversions, as ONNX writes them. */
	uint32_t nb_earlier;
	struct tensor earlier[MAX_STEPS + 1];
} generator;

/* Mostly small, but also past one or two vectors of any instruction set. */
static uint32_t
random_length(void)
{
	return 1 + random_below(PICK(uint32_t, 2, 5, 5, 9, 20, 70));
}

static struct qnn_shape
random_shape(void)
{
	struct qnn_shape shape = {.rank = PICK(uint32_t, 1, 2, 2, 3, 4, 4, 4, 4, 5)};

	do {
		for (uint32_t axis = 0; axis < shape.rank; axis++)
			shape.dim[axis] =
				axis == 0 && shape.rank > 1 && !one_in(4) ? 1 : random_length();
	} while (qnn_shape_span(&shape, 0, shape.rank) > MAX_ELEMENTS / 3);
	return shape;
}

/* Covers about the given size, and so sometimes saturates. */
static struct qnn_quant
random_quant(enum qdev_io_type type, double size, uint32_t count, uint32_t axis)
{
	struct qnn_limits limits = qnn_type_limits(type);
	double half = (limits.max - limits.min + 1) / 2;
	float *scale = qnn_graph_alloc(graph, count, sizeof(*scale));
	int32_t *zero_point = qnn_graph_alloc(graph, count, sizeof(*zero_point));
	double spread = one_in(2) ? 0.3 : 0;

	for (uint32_t i = 0; i < count; i++) {
		scale[i] = (float)(qnn_clamp(size, 0.05, 3) * random_between(0.7, 1.3) / half);
		zero_point[i] =
			(int32_t)floor(limits.min + half * (1 + random_between(-spread, spread)));
	}
	return (struct qnn_quant){count, axis, scale, zero_point};
}

static double
largest(const struct qnn_node *constant)
{
	double size = 0;

	for (size_t i = 0; i < qnn_node_elements(constant); i++)
		size = fmax(size, fabs(qnn_constant_real(constant, i)));
	return size;
}

/* Adds the error of storing the node's result. */
static struct tensor
stored(struct qnn_node *node, double size, double error)
{
	assert_built();
	if (qnn_node_is_integer(node))
		return (struct tensor){node, 1, 0};
	error += size * KERNEL_ERROR;
	if (node->type == FLOAT16 || node->type == QDEV_IO_TYPE_BFLOAT16)
		error += fmax(size, 1e-4) * (node->type == FLOAT16 ? 0x1p-10 : 0x1p-7);
	if (node->range.is_set)
		size = fmin(size, fmaxf(fabsf(node->range.min), fabsf(node->range.max)));
	if (qnn_node_is_quantized(node)) {
		struct qnn_limits limits = qnn_type_limits(node->type);
		double step = 0;

		for (uint32_t i = 0; i < node->quant.count; i++)
			step = fmax(step, node->quant.scale[i]);
		size = fmin(size + step, step * (limits.max - limits.min));
		error += step;
	}
	return (struct tensor){node, size, error};
}

static struct tensor
converted(struct tensor x, enum qdev_io_type type, struct qnn_quant quant)
{
	return stored(convert(x.node, type, quant), x.size, x.error);
}

static struct tensor
through_8_bits(struct tensor x)
{
	enum qdev_io_type type = one_in(3) ? UINT8 : INT8;

	return converted(converted(x, type, random_quant(type, x.size, 1, 0)), FLOAT32, PLAIN);
}

/* Adds an arithmetic node, in a new quantization if its operand has one. */
static struct tensor
compute(struct qnn_node node, double size, double error)
{
	const struct qnn_node *x = node.inputs[0];
	bool takes_range = node.op == QNN_OP_DENSE || node.op == QNN_OP_CONV ||
			   node.op == QNN_OP_POOL || node.op == QNN_OP_BINARY ||
			   node.op == QNN_OP_SCALE;

	if (takes_range && one_in(4))
		node.range = PICK(struct qnn_range, RANGE(0, INFINITY), RANGE(0, 6), RANGE(-1, 1));
	if (qnn_node_is_quantized(x) && node.type == QDEV_IO_TYPE_UNKNOWN &&
	    !one_in(node.op == QNN_OP_POOL ? 1 + random_below(2) : 4)) {
		node.type = x->type;
		node.quant = random_quant(x->type, size, 1, 0);
	}

	struct tensor y = stored(qnn_graph_add(graph, &node), size, error);

	return generator.is_qdq && y.node->type == FLOAT32 && !one_in(4) ? through_8_bits(y) : y;
}

/* A constant of the type of x, in its quantization or in another. */
static struct tensor
constant_like(const struct qnn_node *x, struct qnn_shape shape, double min, double max,
	      bool is_same)
{
	struct qnn_node *values = random_floats(shape, min, max);
	struct qnn_quant quant = x->quant;

	if (qnn_node_is_integer(x))
		values = BINARY(MUL, values, qnn_build_scalar(graph, 4));
	if (qnn_node_is_quantized(x) && !is_same)
		quant = random_quant(x->type, max, 1, 0);
	if (generator.is_qdq && x->type == FLOAT32 && !one_in(4))
		values = convert(values, INT8, random_quant(INT8, max, 1, 0));
	values = convert(values, x->type, quant);
	return (struct tensor){values, largest(values), 0};
}

static struct tensor
new_input(enum qdev_io_type type, struct qnn_quant quant, struct qnn_shape shape)
{
	struct tensor x = {typed_input(type, quant, shape), 2.1, 0};

	return generator.is_qdq && type == FLOAT32 ? through_8_bits(x) : x;
}

/* An earlier tensor, a new input or a constant. */
static struct tensor
operand_like(const struct qnn_node *x, struct qnn_shape shape, bool is_same)
{
	struct tensor earlier = generator.earlier[random_below(generator.nb_earlier)];

	if (qnn_shape_equal(&earlier.node->shape, &shape) && earlier.node->type == x->type &&
	    earlier.node->quant.count == x->quant.count &&
	    (!is_same || qnn_node_same_format(earlier.node, x)) && !one_in(3))
		return earlier;
	if (!one_in(3) || graph->signature.nb_inputs > 4)
		return constant_like(x, shape, -1.5, 1.5, is_same);
	return new_input(x->type,
			 qnn_node_is_quantized(x) && !is_same ? random_quant(x->type, 2, 1, 0) :
								x->quant,
			 shape);
}

static struct qnn_shape
broadcastable(struct qnn_shape shape)
{
	struct qnn_shape result = {0};
	uint32_t kept = PICK(uint32_t, 0, UINT32_MAX, UINT32_MAX, 1u << (shape.rank - 1), 2,
			     random_below(32));

	for (uint32_t axis = 0; axis < shape.rank; axis++)
		if (result.rank > 0 || (kept >> axis & 1) != 0 || one_in(3))
			result.dim[result.rank++] = (kept >> axis & 1) != 0 ? shape.dim[axis] : 1;
	return result;
}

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
moved(struct tensor x, struct qnn_node *node)
{
	assert_built();
	return (struct tensor){node, x.size, x.error};
}

static struct tensor
step_dense(struct tensor x)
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
step_image(struct tensor x)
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
step_matmul(struct tensor x)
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

static struct tensor
clipped(struct tensor x, float min, float max)
{
	struct qnn_node node = {.op = QNN_OP_UNARY, QNN_INPUTS(x.node), .range = RANGE(min, max)};

	return compute(node, fmax(x.size, min), x.error);
}

/* Safely above zero, whatever the quantization. */
static struct tensor
positive(struct tensor x)
{
	x.size = 4;
	x = converted(x, x.node->type,
		      qnn_node_is_quantized(x.node) ? random_quant(x.node->type, 3, 1, 0) : PLAIN);
	return clipped(x, 0.55f, 4);
}

static struct tensor
step_clip(struct tensor x)
{
	return one_in(2) ? clipped(x, 0, INFINITY) : clipped(x, -1, PICK(float, 0, 1, 6));
}

static struct tensor
step_unary(struct tensor x)
{
	enum qnn_unary kind =
		qnn_node_is_integer(x.node) ? QNN_UNARY_ABS : 1 + random_below(QNN_UNARY_GELU_TANH);
	bool is_steep = kind == QNN_UNARY_LOG || kind == QNN_UNARY_SQRT ||
			kind == QNN_UNARY_RSQRT || kind == QNN_UNARY_EXP;

	if (is_steep)
		x = kind == QNN_UNARY_EXP ? clipped(x, -8, 0.5f) : positive(x);

	struct qnn_node node = {.op = QNN_OP_UNARY, QNN_INPUTS(x.node), .unary = {kind, 0.3f}};

	return compute(node, fmax(x.size, is_steep ? 2 : 1), x.error * (is_steep ? 2 : 1.5));
}

static struct tensor
step_binary(struct tensor x)
{
	enum qnn_binary kind = PICK(int, QNN_BINARY_ADD, random_below(QNN_BINARY_EQUAL));
	struct qnn_shape shape = broadcastable(x.node->shape);

	if (shape.rank == x.node->shape.rank && x.node->shape.dim[0] == 1 && one_in(4))
		shape.dim[0] = 3;

	struct tensor y = kind == QNN_BINARY_DIV ? constant_like(x.node, shape, 0.55, 2, false) :
						   operand_like(x.node, shape, false);
	struct qnn_node node = {.op = QNN_OP_BINARY, QNN_INPUTS(x.node, y.node), .binary = kind};

	if (kind == QNN_BINARY_DIV)
		return compute(node, 2 * x.size, 2 * x.error);
	if (one_in(3)) {
		node.inputs[0] = y.node;
		node.inputs[1] = x.node;
	}
	if (kind == QNN_BINARY_MUL)
		return compute(node, x.size * y.size, x.error * y.size + y.error * x.size);

	double size = x.size + y.size, error = x.error + y.error;

	if (kind == QNN_BINARY_SQUARED_DIFFERENCE)
		return compute(node, size * size, 2 * size * error);
	return compute(node, size, error);
}

static struct tensor
step_scale(struct tensor x)
{
	struct qnn_shape shape = broadcastable(x.node->shape);
	struct tensor scale = operand_like(x.node, shape, false);
	struct tensor offset =
		operand_like(x.node, one_in(4) ? broadcastable(x.node->shape) : shape, false);
	struct qnn_node node = {.op = QNN_OP_SCALE, QNN_INPUTS(x.node, scale.node, offset.node)};

	node.nb_inputs -= one_in(4);
	return compute(node, x.size * scale.size + offset.size,
		       x.error * scale.size + scale.error * x.size + offset.error);
}

static struct tensor
step_reduce(struct tensor x)
{
	struct qnn_node node = {.op = QNN_OP_REDUCE, QNN_INPUTS(x.node)};

	node.reduce.kind = random_below(QNN_REDUCE_MIN + 1);
	node.reduce.axis = random_below(x.node->shape.rank);

	double gain = node.reduce.kind == QNN_REDUCE_SUM ? x.node->shape.dim[node.reduce.axis] : 1;

	return compute(node, gain * x.size, gain * x.error);
}

static struct tensor
step_softmax(struct tensor x)
{
	struct qnn_node node = {.op = QNN_OP_SOFTMAX, QNN_INPUTS(x.node)};
	const struct qnn_quant tflite = QUANT(0x1p-8f, x.node->type == INT8 ? -128 : 0);

	node.softmax.beta = PICK(float, 1, 1, 0.5f);
	node.softmax.is_log = one_in(4);
	if (node.softmax.is_log)
		return compute(node, 2 * x.size + 8, 2 * x.error);
	if (qdev_io_type_size(x.node->type) == 1 && !one_in(4)) {
		node.type = x.node->type;
		node.quant = tflite;
	}
	return compute(node, 1, x.error + x.size * KERNEL_ERROR);
}

static struct tensor
step_normalize(struct tensor x)
{
	x = positive(x);

	struct qnn_node node = {
		.op = QNN_OP_NORMALIZE, QNN_INPUTS(x.node), .norm = random_below(3)};

	return compute(node, 1, 4 * x.error);
}

static struct tensor
step_convert(struct tensor x)
{
	enum qdev_io_type type = PICK(int, INT8, UINT8, INT16, FLOAT16, QDEV_IO_TYPE_BFLOAT16,
				      FLOAT32, FLOAT32, FLOAT32, QDEV_IO_TYPE_FLOAT64);

	if (qnn_node_is_integer(x.node)) {
		if (one_in(2))
			return converted(x, INT8 + random_below(INT64 - INT8 + 1), PLAIN);
		x = (struct tensor){clip(x.node, -2, 2), 2, 0};
	}
	return converted(x, type,
			 qnn_type_is_integer(type) ? random_quant(type, x.size, 1, 0) : PLAIN);
}

static struct tensor
step_transpose(struct tensor x)
{
	uint32_t perm[QNN_MAX_RANK] = {0};

	for (uint32_t axis = 0; axis < x.node->shape.rank; axis++) {
		uint32_t other = random_below(axis + 1);

		perm[axis] = perm[other];
		perm[other] = axis;
	}
	return moved(x, qnn_build_transpose(graph, x.node, perm));
}

static struct tensor
step_quantize_per_axis(struct tensor x)
{
	uint32_t axis = random_below(x.node->shape.rank);

	x = converted(x, INT8, random_quant(INT8, x.size, x.node->shape.dim[axis], axis));
	return converted(one_in(2) ? step_transpose(x) : x, FLOAT32, PLAIN);
}

/* ONNX's integer tensors are plain until a DequantizeLinear gives them a meaning. */
static struct tensor
step_relabel(struct tensor x)
{
	if (x.error > 0 || !qnn_type_is_integer(x.node->type) ||
	    qdev_io_type_size(x.node->type) > 1)
		return (struct tensor){0};

	struct qnn_quant quant = one_in(3) ? PLAIN : random_quant(x.node->type, 1, 1, 0);

	return stored(qnn_build_relabel(graph, x.node, &quant), 2, 0);
}

static struct tensor
step_slice(struct tensor x)
{
	struct qnn_node node = {.op = QNN_OP_SLICE, QNN_INPUTS(x.node), .shape = x.node->shape};

	for (uint32_t axis = 0; axis < node.shape.rank; axis++) {
		uint32_t length = node.shape.dim[axis];
		uint32_t start = one_in(2) ? 0 : random_below(length);
		int32_t step = PICK(int32_t, 1, 1, 1, 1, 2, -1, -3, 0);

		node.slice.start[axis] = start;
		node.slice.step[axis] = step;
		node.shape.dim[axis] =
			step == 0 ? 1 + random_below(3) :
				    1 + (step > 0 ? (length - 1 - start) / step : start / -step);
	}
	return moved(x, qnn_graph_add(graph, &node));
}

static struct tensor
step_concat(struct tensor x)
{
	struct qnn_shape shape = x.node->shape;
	uint32_t axis = random_below(shape.rank);

	if (one_in(2))
		shape.dim[axis] = 1 + random_below(5);

	struct tensor y = operand_like(x.node, shape, true);
	struct qnn_node node = {
		.op = QNN_OP_CONCAT, QNN_INPUTS(x.node, y.node, x.node), .axis = axis};

	node.nb_inputs -= !one_in(4);
	return (struct tensor){qnn_graph_add(graph, &node), fmax(x.size, y.size),
			       fmax(x.error, y.error)};
}

static struct tensor
step_pad(struct tensor x)
{
	double value = one_in(3) ? 1 : 0;
	struct tensor fill = constant_like(x.node, (struct qnn_shape){0}, value, value, true);
	struct qnn_node node = {.op = QNN_OP_PAD, QNN_INPUTS(x.node, fill.node)};

	for (int i = 0; i < 2; i++) {
		uint32_t axis =
			x.node->shape.rank - 1 - random_below(QNN_MIN(x.node->shape.rank, 3));

		node.pad.before[axis] = random_below(3);
		node.pad.after[axis] = random_below(3);
	}
	x.size = fmax(x.size, fill.size);
	return moved(x, qnn_graph_add(graph, &node));
}

static struct tensor
step_gather(struct tensor x)
{
	uint32_t axis = random_below(x.node->shape.rank);
	float last = (float)x.node->shape.dim[axis] - 1;
	float first = graph->signature.format == QNN_FORMAT_ONNX ? -last - 1 : 0;
	struct qnn_shape shape = SHAPE(1 + random_below(5));
	enum qdev_io_type type = PICK(int, INT32, INT64, INT16);
	struct qnn_node *indices = one_in(2) ?
					   convert(random_floats(shape, first, last), type, PLAIN) :
					   clip(typed_input(type, PLAIN, shape), first, last);

	return moved(x, ADD(GATHER, QNN_INPUTS(x.node, indices), .axis = axis));
}

/* Joins two axes, splits one, or adds one. */
static struct tensor
step_reshape(struct tensor x)
{
	const struct qnn_shape *old = &x.node->shape;
	uint32_t at = random_below(old->rank), part = 1 + random_below(3);
	bool joins = at + 1 < old->rank && (one_in(2) || old->rank > 4);
	struct qnn_shape shape = {0};

	for (uint32_t axis = 0; axis < old->rank; axis++) {
		uint32_t length = old->dim[axis];

		if (axis == at && joins) {
			length *= old->dim[++axis];
		} else if (axis == at && length % part == 0 && old->rank < 6) {
			shape.dim[shape.rank++] = part;
			length /= part;
		}
		shape.dim[shape.rank++] = length;
	}
	return moved(x, qnn_build_reshape(graph, x.node, &shape));
}

static struct tensor
trees(struct tensor x)
{
	const uint32_t nb_features = x.node->shape.dim[x.node->shape.rank - 1];
	const struct qnn_forest forest = random_forest(nb_features);

	x.node = qnn_build_reshape_dims(graph, x.node, (const int64_t[]){-1, nb_features}, 2);
	return stored(ADD(TREES, QNN_INPUTS(x.node), .type = FLOAT32, .forest = &forest),
		      0.4 * forest.nb_trees, 0);
}

/* Operators that jump have an error bound only where their operands have no error. */
static struct tensor
step_decide(struct tensor x)
{
	struct tensor y = constant_like(x.node, broadcastable(x.node->shape), -1, 1, true);
	struct qnn_node index = {
		.op = QNN_OP_REDUCE, QNN_INPUTS(x.node), .type = PICK(int, INT32, INT64)};

	if (x.error > 0)
		return (struct tensor){0};
	index.reduce.kind = PICK(int, QNN_REDUCE_ARGMAX, QNN_REDUCE_ARGMIN);
	index.reduce.axis = random_below(x.node->shape.rank);
	switch (random_below(4)) {
	case 0:
		return stored(qnn_graph_add(graph, &index), 1, 0);
	case 1:
		return stored(one_in(2) ? BINARY(LESS, x.node, y.node) :
					  BINARY(EQUAL, y.node, x.node),
			      1, 0);
	case 2:
		return converted(x, PICK(int, INT8, UINT8, INT32, INT64), PLAIN);
	default:
		return trees(x);
	}
}

static const struct step {
	struct tensor (*add)(struct tensor x);
	uint32_t weight;
	bool takes_integers;
} steps[] = {
	{step_dense, 4, false},	    {step_image, 10, false}, {step_matmul, 1, false},
	{step_clip, 3, true},	    {step_unary, 2, true},   {step_binary, 6, true},
	{step_scale, 3, false},	    {step_reduce, 2, true},  {step_softmax, 1, false},
	{step_normalize, 1, false}, {step_convert, 1, true}, {step_quantize_per_axis, 1, false},
	{step_transpose, 3, true},  {step_slice, 1, true},   {step_concat, 2, true},
	{step_pad, 2, true},	    {step_gather, 1, true},  {step_reshape, 2, true},
	{step_decide, 3, true},	    {step_relabel, 1, true},
};

static const struct step *
random_step(void)
{
	for (;;) {
		const struct step *step = &steps[random_below(QNN_DIM(steps))];

		if (random_below(10) < step->weight)
			return step;
	}
}

static struct tensor
first_input(void)
{
	enum qdev_io_type type = PICK(int, FLOAT32, FLOAT32, FLOAT32, FLOAT32, INT8, INT8, INT8,
				      UINT8, FLOAT16, INT8 + random_below(QDEV_IO_TYPE_FLOAT64));
	bool is_quantized = type <= INT16 && !one_in(8);

	if (type >= QDEV_IO_TYPE_UINT64 && type < FLOAT16)
		type = INT64;
	generator.is_qdq =
		type == FLOAT32 && one_in(graph->signature.format == QNN_FORMAT_ONNX ? 2 : 10);
	return new_input(type, is_quantized ? random_quant(type, 2, 1, 0) : PLAIN, random_shape());
}

static void
mark_output(struct tensor y, double *tolerances)
{
	/* The exact result is rounded to the output's type as well. */
	tolerances[graph->signature.nb_outputs] =
		y.error > 0 ? stored(y.node, y.size, y.error).error : 0;
	qnn_graph_mark_output(graph, y.node, "y");
}

void
random_graph(uint64_t seed, double *tolerances)
{
	seed_random(seed);
	restart(one_in(3) ? QNN_FORMAT_TFLITE : QNN_FORMAT_ONNX, 1 << 20);

	uint32_t nb_steps = 1 + random_below(MAX_STEPS);
	struct tensor x = first_input();

	generator.earlier[0] = x;
	generator.nb_earlier = 1;
	for (int i = 0; i < MAX_TRIES && generator.nb_earlier <= nb_steps; i++) {
		const struct step *step = random_step();

		if (qnn_node_is_integer(x.node) && !step->takes_integers)
			continue;

		struct tensor y = step->add(x);

		assert_built();
		if (y.node == NULL || qnn_node_elements(y.node) > MAX_ELEMENTS ||
		    y.error > MAX_RELATIVE_ERROR * fmin(y.size, 3))
			continue;
		if (one_in(12))
			mark_output(x, tolerances);
		x = generator.earlier[generator.nb_earlier++] = y;
	}
	mark_output(x, tolerances);
}
