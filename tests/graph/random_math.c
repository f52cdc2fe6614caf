/* SPDX-License-Identifier: BSD-3-Clause */

/* The motifs of random graphs that compute on single elements or on rows. */

#include "graph/compose_math.h"
#include "random_graph.h"
#include "random_motifs.h"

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
motif_clip(struct tensor x)
{
	return one_in(2) ? clipped(x, 0, INFINITY) : clipped(x, -1, PICK(float, 0, 1, 6));
}

static struct tensor
motif_unary(struct tensor x)
{
	enum qnn_unary kind =
		qnn_node_is_integer(x.node) ? QNN_UNARY_ABS : 1 + random_below(QNN_UNARY_SOFTPLUS);
	bool is_steep = kind == QNN_UNARY_LOG || kind == QNN_UNARY_SQRT ||
			kind == QNN_UNARY_RSQRT || kind == QNN_UNARY_EXP;

	if (is_steep)
		x = kind == QNN_UNARY_EXP ? clipped(x, -8, 0.5f) : positive(x);

	struct qnn_node node = {.op = QNN_OP_UNARY, QNN_INPUTS(x.node), .unary = {kind, 0.3f}};

	return compute(node, fmax(x.size, is_steep ? 2 : 1) + (kind == QNN_UNARY_SOFTPLUS),
		       x.error * (is_steep ? 2 : 1.5));
}

static struct tensor
motif_binary(struct tensor x)
{
	enum qnn_binary kind = PICK(int, QNN_BINARY_ADD, random_below(QNN_BINARY_POWER));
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
motif_scale(struct tensor x)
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
motif_reduce(struct tensor x)
{
	struct qnn_node node = {.op = QNN_OP_REDUCE, QNN_INPUTS(x.node)};

	node.reduce.kind = random_below(QNN_REDUCE_MIN + 1);
	node.reduce.axis = random_below(x.node->shape.rank);

	const double length = x.node->shape.dim[node.reduce.axis];
	double gain = node.reduce.kind == QNN_REDUCE_SUM ? length : 1;

	if (one_in(4) && (length <= 4 || qnn_node_is_integer(x.node))) {
		node.reduce.kind = QNN_REDUCE_PRODUCT;
		gain = length * pow(x.size + x.error, length - 1);
	} else if (one_in(4) && !qnn_node_is_integer(x.node)) {
		node.reduce.kind = QNN_REDUCE_L2;
		gain = sqrt(length);
	}

	return compute(node, gain * x.size, gain * x.error);
}

static struct tensor
motif_softmax(struct tensor x)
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
motif_normalize(struct tensor x)
{
	x = positive(x);

	struct qnn_node node = {
		.op = QNN_OP_NORMALIZE, QNN_INPUTS(x.node), .norm = random_below(3)};

	return compute(node, 1, 4 * x.error);
}

static struct tensor
motif_layer_norm(struct tensor x)
{
	const uint32_t length = x.node->shape.dim[x.node->shape.rank - 1];
	struct qnn_node node = {.op = QNN_OP_NORMALIZE,
				QNN_INPUTS(x.node),
				.norm = PICK(int, QNN_NORM_RMS, QNN_NORM_DEVIATION),
				.epsilon = 1};
	const double size = fmin(2 * x.size, sqrt(length));

	x = compute(node, size, (2 + 2 * size) * (x.error + x.size * KERNEL_ERROR));
	if (one_in(3))
		return x;

	struct tensor gain = constant_like(x.node, SHAPE(length), -1, 1, false);
	struct tensor bias = constant_like(x.node, SHAPE(one_in(2) ? length : 1), -1, 1, false);

	return compute(
		(struct qnn_node){.op = QNN_OP_SCALE, QNN_INPUTS(x.node, gain.node, bias.node)},
		x.size * gain.size + bias.size, x.error * gain.size);
}

/* Functions that jump, on operands without error. */
static struct tensor
motif_jump(struct tensor x)
{
	if (x.error > 0 || qnn_node_is_quantized(x.node))
		return (struct tensor){0};
	if (!qnn_node_is_integer(x.node) && one_in(2))
		return stored(qnn_build_unary(graph, QNN_UNARY_FLOOR + random_below(4), x.node),
			      x.size + 1, 0);

	struct tensor y = constant_like(x.node, broadcastable(x.node->shape), 0.55, 2, true);
	const uint32_t nb_kinds = x.node->type == INT32 ? 7 : 5;
	const enum qnn_binary kind = QNN_BINARY_POWER + random_below(nb_kinds);

	if (kind == QNN_BINARY_POWER && !qnn_node_is_integer(x.node)) {
		x = clipped(x, -2, 2);
		return stored(BINARY(POWER, y.node, x.node), 4.1, 3 * x.error);
	}
	if (one_in(2) && qnn_node_is_constant(y.node))
		y.node = qnn_build_with_scalar(graph, QNN_BINARY_MUL, y.node, -1);
	return stored(qnn_build_binary(graph, kind, x.node, y.node), 2 * x.size + 2, 0);
}

/* Dividing by a power of two is exact, so even a tie is rounded as in float64. */
static struct tensor
motif_dynamic_quantize(struct tensor x)
{
	if (x.error > 0 || x.node->type != FLOAT32)
		return (struct tensor){0};

	struct qnn_node *y = qnn_build_with_scalar(graph, QNN_BINARY_DIV, x.node, 0x1p-6);
	struct qnn_node *zero_point = typed_input(INT8, PLAIN, broadcastable(x.node->shape));

	y = BINARY(ADD, qnn_build_unary(graph, QNN_UNARY_ROUND, y),
		   convert(zero_point, FLOAT32, PLAIN));
	return stored(convert(y, UINT8, PLAIN), 1, 0);
}

static struct tensor
motif_one_hot(struct tensor x)
{
	const uint32_t rank = x.node->shape.rank, depth = 1 + random_length();
	struct qnn_node *y;

	if (x.error > 0 || rank == QNN_MAX_RANK || qnn_node_elements(x.node) * depth > MAX_ELEMENTS)
		return (struct tensor){0};
	y = qnn_build_one_hot(graph, convert(x.node, PICK(int, INT32, INT64), PLAIN), depth,
			      one_in(4) ? random_below(rank + 1) : rank,
			      qnn_build_scalar(graph, 0.75f),
			      qnn_build_scalar(graph, PICK(float, 0, -0.125f)));
	assert_built();
	if (one_in(2))
		y = convert(y->inputs[0], PICK(int, FLOAT32, FLOAT32, INT16, INT64), PLAIN);
	if (y->type != FLOAT32 || one_in(2))
		return (struct tensor){y, 1, 0};

	const uint32_t length = y->shape.dim[rank];
	const uint32_t width = random_length();

	y = ADD(DENSE,
		QNN_INPUTS(y, random_floats(SHAPE(width, length), -1.0 / length, 1.0 / length),
			   random_floats(SHAPE(width), -1, 1)));
	return stored(y, 2, 0);
}

static struct tensor
motif_convert(struct tensor x)
{
	enum qdev_io_type type = PICK(int, INT8, UINT8, INT16, FLOAT16, QDEV_IO_TYPE_BFLOAT16,
				      FLOAT32, FLOAT32, FLOAT32, FLOAT64);

	if (qnn_node_is_integer(x.node)) {
		if (one_in(2))
			return converted(x, INT8 + random_below(INT64 - INT8 + 1), PLAIN);
		x = (struct tensor){clip(x.node, -2, 2), 2, 0};
	}
	return converted(x, type,
			 qnn_type_is_integer(type) ? random_quant(type, x.size, 1, 0) : PLAIN);
}

/* A file's integers may be plain until a later operator gives them a scale. */
static struct tensor
motif_relabel(struct tensor x)
{
	if (x.error > 0 || !qnn_type_is_integer(x.node->type) ||
	    qdev_io_type_size(x.node->type) > 1)
		return (struct tensor){0};

	struct qnn_quant quant = one_in(3) ? PLAIN : random_quant(x.node->type, 1, 1, 0);

	return stored(qnn_build_relabel(graph, x.node, &quant), 2, 0);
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
motif_decide(struct tensor x)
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

static struct tensor
motif_select(struct tensor x)
{
	struct tensor y = operand_like(x.node, broadcastable(x.node->shape), true);
	struct tensor test =
		one_in(2) ? x : operand_like(x.node, broadcastable(x.node->shape), true);
	struct tensor bound = constant_like(x.node, broadcastable(x.node->shape), -1, 1, true);

	if (test.error > 0 || x.node->quant.count > 1)
		return (struct tensor){0};

	const bool x_is_first = one_in(2);
	struct qnn_node *condition = qnn_build_compare(
		graph, random_below(QNN_COMPARE_GREATER_EQUAL + 1), test.node, bound.node);

	x.size = fmax(x.size, y.size);
	x.error = fmax(x.error, y.error);
	return moved(x, qnn_build_where(graph, condition, x_is_first ? x.node : y.node,
					x_is_first ? y.node : x.node));
}

static struct tensor
motif_top_k(struct tensor x)
{
	const uint32_t k = 1 + random_below(x.node->shape.dim[x.node->shape.rank - 1]);
	const bool wants_smallest = one_in(2);
	struct qnn_node *values;

	if (x.node->quant.count > 1)
		return (struct tensor){0};

	struct qnn_node *indices =
		qnn_build_top_k(graph, x.node, k, wants_smallest, PICK(int, INT32, INT64), &values);

	/* Rounding may swap two near elements, which changes the indices but hardly the values. */
	return x.error == 0 && one_in(2) ? stored(indices, 1, 0) : moved(x, values);
}

static struct tensor
motif_cumsum(struct tensor x)
{
	struct qnn_node node = {
		.op = QNN_OP_CUMSUM, QNN_INPUTS(x.node), .axis = random_below(x.node->shape.rank)};
	const double gain = x.node->shape.dim[node.axis];

	return compute(node, gain * x.size, gain * x.error);
}

const struct motif math_motifs[] = {
	{motif_dynamic_quantize, 1, false},
	{motif_layer_norm, 1, false},
	{motif_jump, 2, true},
	{motif_one_hot, 1, true},
	{motif_select, 2, true},
	{motif_top_k, 1, true},
	{motif_cumsum, 1, true},
	{motif_clip, 3, true},
	{motif_unary, 2, true},
	{motif_binary, 6, true},
	{motif_scale, 3, false},
	{motif_reduce, 2, true},
	{motif_softmax, 1, false},
	{motif_normalize, 1, false},
	{motif_convert, 1, true},
	{motif_decide, 3, true},
	{motif_relabel, 1, true},
	{0},
};
