/* SPDX-License-Identifier: BSD-3-Clause */

#include "graph/eval.h"

#include <math.h>
#include <string.h>

#include "graph/forest.h"
#include "graph/move.h"

struct eval {
	const struct qnn_node *node;
	const void *const *inputs;
	union qnn_value *output;
	size_t count; /* Of the result. */
};

static inline union qnn_value
value_at(const struct eval *e, uint32_t operand, size_t index)
{
	return ((const union qnn_value *)e->inputs[operand])[index];
}

static inline double
real_at(const struct eval *e, uint32_t operand, size_t index)
{
	return qnn_value_real(e->node->inputs[operand], value_at(e, operand, index));
}

/* The element of an operand that broadcasts to an index of the result, without some last axes. */
static size_t
broadcast_index(const struct eval *e, uint32_t operand, size_t index, uint32_t nb_skipped)
{
	const struct qnn_shape *from = &e->node->inputs[operand]->shape, *to = &e->node->shape;
	size_t result = 0, stride = 1;

	for (uint32_t back = nb_skipped + 1; back <= from->rank && index > 0; back++) {
		uint32_t length = to->dim[to->rank - back];

		if (from->dim[from->rank - back] > 1) {
			result += index % length * stride;
			stride *= length;
		}
		index /= length;
	}
	return result;
}

static double
dot(const struct eval *e, size_t a, size_t b, size_t b_step, size_t length)
{
	double sum = 0;

	for (size_t k = 0; k < length; k++)
		sum += real_at(e, 0, a + k) * real_at(e, 1, b + k * b_step);
	return sum;
}

static double
bias_at(const struct eval *e, size_t channel)
{
	return e->node->nb_inputs > 2 ? real_at(e, 2, channel) : 0;
}

static void
eval_dense(const struct eval *e)
{
	const struct qnn_shape *weights = &e->node->inputs[1]->shape;
	size_t width = weights->dim[0], depth = weights->dim[1];

	for (size_t i = 0; i < e->count; i++)
		e->output[i].real = dot(e, i / width * depth, i % width * depth, 1, depth) +
				    bias_at(e, i % width);
}

static void
eval_matmul(const struct eval *e)
{
	const struct qnn_shape *shape = &e->node->shape;
	size_t rows = shape->dim[shape->rank - 2], columns = shape->dim[shape->rank - 1];
	size_t depth = e->node->inputs[0]->shape.dim[shape->rank - 1];

	for (size_t i = 0; i < e->count; i++) {
		size_t matrix = i / (rows * columns);
		size_t a = (broadcast_index(e, 0, matrix, 2) * rows + i / columns % rows) * depth;
		size_t b = broadcast_index(e, 1, matrix, 2) * depth * columns + i % columns;

		e->output[i].real = dot(e, a, b, columns, depth);
	}
}

/* The input pixel under one tap of the window of an output pixel, or -1 in the padding. */
static int64_t
tap_pixel(const struct qnn_node *node, const struct qnn_window *y, const struct qnn_window *x,
	  size_t pixel, size_t tap)
{
	const uint32_t *in = node->inputs[0]->shape.dim, *out = node->shape.dim;
	size_t image = pixel / out[2] / out[1];
	/* A position before the image wraps around to a huge one. */
	uint64_t row = (uint64_t)(pixel / out[2] % out[1]) * y->stride +
		       (uint64_t)(tap / x->size) * y->dilation - y->pad_before;
	uint64_t column = (uint64_t)(pixel % out[2]) * x->stride +
			  (uint64_t)(tap % x->size) * x->dilation - x->pad_before;

	if (row >= in[1] || column >= in[2])
		return -1;
	return (int64_t)((image * in[1] + row) * in[2] + column);
}

static void
eval_conv(const struct eval *e)
{
	const struct qnn_node *node = e->node;
	const struct qnn_shape *weights = &node->inputs[1]->shape;
	size_t width = weights->dim[0], depth = weights->dim[3], groups = node->conv.groups;
	size_t nb_taps = qnn_shape_span(weights, 1, 3), group_width = width / groups;

	for (size_t pixel = 0; pixel < e->count / width; pixel++) {
		union qnn_value *sums = e->output + pixel * width;

		for (size_t n = 0; n < width; n++)
			sums[n].real = bias_at(e, n);
		for (size_t tap = 0; tap < nb_taps; tap++) {
			int64_t from = tap_pixel(node, &node->conv.y, &node->conv.x, pixel, tap);

			for (size_t n = 0; from >= 0 && n < width; n++)
				sums[n].real += dot(e, (from * groups + n / group_width) * depth,
						    (n * nb_taps + tap) * depth, 1, depth);
		}
	}
}

/* As ONNX and NumPy have them: NaN wins. */
static double
max_of(double a, double b)
{
	return a > b || isnan(a) ? a : b;
}

static double
min_of(double a, double b)
{
	return a < b || isnan(a) ? a : b;
}

static void
eval_pool(const struct eval *e)
{
	const struct qnn_node *node = e->node;
	size_t channels = node->shape.dim[3];
	size_t nb_taps = (size_t)node->pool.y.size * node->pool.x.size;

	for (size_t i = 0; i < e->count; i++) {
		double sum = 0, max = -INFINITY, nb_inside = 0;

		for (size_t tap = 0; tap < nb_taps; tap++) {
			int64_t from =
				tap_pixel(node, &node->pool.y, &node->pool.x, i / channels, tap);

			if (from < 0)
				continue;

			double x = real_at(e, 0, from * channels + i % channels);

			sum += x;
			max = max_of(max, x);
			nb_inside++;
		}
		e->output[i].real = node->pool.kind == QNN_POOL_MAX	? max :
				    node->pool.kind == QNN_POOL_AVERAGE ? sum / nb_inside :
									  sum / (double)nb_taps;
	}
}

static bool
is_less(const struct qnn_node *operand, union qnn_value a, union qnn_value b)
{
	if (!qnn_node_is_integer(operand))
		return a.real < b.real;
	return operand->type == QDEV_IO_TYPE_UINT64 ? (uint64_t)a.integer < (uint64_t)b.integer :
						      a.integer < b.integer;
}

/* Sums, differences and products wrap, and dividing by zero gives zero. */
static int64_t
integer_binary(enum qnn_binary kind, const struct qnn_node *operand, union qnn_value a,
	       union qnn_value b)
{
	uint64_t bits_a = a.integer, bits_b = b.integer;

	switch (kind) {
	case QNN_BINARY_ADD:
		return (int64_t)(bits_a + bits_b);
	case QNN_BINARY_SUB:
		return (int64_t)(bits_a - bits_b);
	case QNN_BINARY_MUL:
		return (int64_t)(bits_a * bits_b);
	case QNN_BINARY_DIV:
		if (b.integer == 0)
			return 0;
		if (operand->type == QDEV_IO_TYPE_UINT64)
			return (int64_t)(bits_a / bits_b);
		return b.integer == -1 ? (int64_t)-bits_a : a.integer / b.integer;
	case QNN_BINARY_MAX:
		return is_less(operand, a, b) ? b.integer : a.integer;
	case QNN_BINARY_MIN:
		return is_less(operand, a, b) ? a.integer : b.integer;
	case QNN_BINARY_SQUARED_DIFFERENCE:
		return (int64_t)((bits_a - bits_b) * (bits_a - bits_b));
	case QNN_BINARY_EQUAL:
		return a.integer == b.integer;
	case QNN_BINARY_LESS:
		break;
	}
	return is_less(operand, a, b);
}

static double
real_binary(enum qnn_binary kind, double a, double b)
{
	switch (kind) {
	case QNN_BINARY_ADD:
		return a + b;
	case QNN_BINARY_SUB:
		return a - b;
	case QNN_BINARY_MUL:
		return a * b;
	case QNN_BINARY_DIV:
		return a / b;
	case QNN_BINARY_MAX:
		return max_of(a, b);
	case QNN_BINARY_MIN:
		return min_of(a, b);
	case QNN_BINARY_SQUARED_DIFFERENCE:
		return (a - b) * (a - b);
	case QNN_BINARY_EQUAL:
		return a == b;
	case QNN_BINARY_LESS:
		break;
	}
	return a < b;
}

static union qnn_value
combine(enum qnn_binary kind, const struct qnn_node *operand, union qnn_value a, union qnn_value b)
{
	if (qnn_node_is_integer(operand))
		return (union qnn_value){.integer = integer_binary(kind, operand, a, b)};
	return (union qnn_value){.real = real_binary(kind, a.real, b.real)};
}

static void
eval_binary(const struct eval *e)
{
	for (size_t i = 0; i < e->count; i++)
		e->output[i] = combine(e->node->binary, e->node->inputs[0],
				       value_at(e, 0, broadcast_index(e, 0, i, 0)),
				       value_at(e, 1, broadcast_index(e, 1, i, 0)));
}

static int64_t
find_extreme(const struct eval *e, size_t first, size_t step, size_t length)
{
	const struct qnn_node *x = e->node->inputs[0];
	size_t best = 0;

	for (size_t k = 1; k < length; k++) {
		union qnn_value held = value_at(e, 0, first + best * step);
		union qnn_value next = value_at(e, 0, first + k * step);

		if (e->node->reduce.kind == QNN_REDUCE_ARGMAX ? is_less(x, held, next) :
								is_less(x, next, held))
			best = k;
	}
	return (int64_t)best;
}

static union qnn_value
accumulate(const struct eval *e, size_t first, size_t step, size_t length)
{
	const struct qnn_node *x = e->node->inputs[0];
	enum qnn_reduce kind = e->node->reduce.kind;
	enum qnn_binary how = kind == QNN_REDUCE_MAX ? QNN_BINARY_MAX :
			      kind == QNN_REDUCE_MIN ? QNN_BINARY_MIN :
						       QNN_BINARY_ADD;
	union qnn_value result = length > 0 ? value_at(e, 0, first) : (union qnn_value){0};
	union qnn_value divisor = qnn_node_is_integer(x) ?
					  (union qnn_value){.integer = (int64_t)length} :
					  (union qnn_value){.real = (double)length};

	for (size_t k = 1; k < length; k++)
		result = combine(how, x, result, value_at(e, 0, first + k * step));
	return kind == QNN_REDUCE_MEAN ? combine(QNN_BINARY_DIV, x, result, divisor) : result;
}

static void
eval_reduce(const struct eval *e)
{
	const struct qnn_shape *shape = &e->node->inputs[0]->shape;
	size_t length = shape->dim[e->node->reduce.axis];
	size_t step = qnn_shape_span(shape, e->node->reduce.axis + 1, shape->rank);

	for (size_t i = 0; i < e->count; i++) {
		size_t first = i / step * length * step + i % step;

		if (qnn_node_finds_index(e->node))
			e->output[i].integer = find_extreme(e, first, step, length);
		else
			e->output[i] = accumulate(e, first, step, length);
	}
}

static void
eval_softmax(const struct eval *e)
{
	size_t length = e->node->shape.dim[e->node->shape.rank - 1];

	for (size_t first = 0; first < e->count; first += length) {
		union qnn_value *row = e->output + first;
		double max = -INFINITY, sum = 0;

		for (size_t k = 0; k < length; k++) {
			row[k].real = real_at(e, 0, first + k) * e->node->softmax.beta;
			max = max_of(max, row[k].real);
		}
		for (size_t k = 0; k < length; k++)
			sum += exp(row[k].real - max);
		for (size_t k = 0; k < length; k++)
			row[k].real = e->node->softmax.is_log ? row[k].real - max - log(sum) :
								exp(row[k].real - max) / sum;
	}
}

static void
eval_normalize(const struct eval *e)
{
	size_t length = e->node->shape.dim[e->node->shape.rank - 1];
	enum qnn_norm kind = e->node->norm;

	for (size_t first = 0; first < e->count; first += length) {
		double norm = kind == QNN_NORM_MAX ? -INFINITY : 0;

		for (size_t k = first; k < first + length; k++) {
			double x = real_at(e, 0, k);

			norm = kind == QNN_NORM_MAX ?
				       max_of(norm, x) :
				       norm + (kind == QNN_NORM_L1 ? fabs(x) : x * x);
		}
		if (kind == QNN_NORM_L2)
			norm = sqrt(norm);
		for (size_t k = first; k < first + length; k++)
			e->output[k].real = real_at(e, 0, k) / (norm == 0 ? 1 : norm);
	}
}

double
qnn_eval_unary(enum qnn_unary kind, double alpha, double x)
{
	switch (kind) {
	case QNN_UNARY_LEAKY_RELU:
		return x < 0 ? alpha * x : x;
	case QNN_UNARY_ELU:
		return x < 0 ? alpha * expm1(x) : x;
	case QNN_UNARY_HARD_SWISH:
		return x * qnn_clamp(x + 3, 0, 6) / 6;
	case QNN_UNARY_SIGMOID:
		return 1 / (1 + exp(-x));
	case QNN_UNARY_TANH:
		return tanh(x);
	case QNN_UNARY_EXP:
		return exp(x);
	case QNN_UNARY_LOG:
		return log(x);
	case QNN_UNARY_ERF:
		return erf(x);
	case QNN_UNARY_SQRT:
		return sqrt(x);
	case QNN_UNARY_RSQRT:
		return 1 / sqrt(x);
	case QNN_UNARY_ABS:
		return fabs(x);
	case QNN_UNARY_GELU:
		return x * erfc(-x * M_SQRT1_2) / 2;
	case QNN_UNARY_GELU_TANH:
		return x * (1 + tanh(x * (QNN_GELU_LINEAR + QNN_GELU_CUBIC * x * x))) / 2;
	case QNN_UNARY_CLIP:
		break;
	}
	return x;
}

static bool
is_exact_unary(const struct qnn_node *node)
{
	return node->op == QNN_OP_UNARY && qnn_node_is_integer(node->inputs[0]) &&
	       (node->unary.kind == QNN_UNARY_CLIP || node->unary.kind == QNN_UNARY_ABS);
}

static void
eval_unary(const struct eval *e)
{
	const struct qnn_node *node = e->node;

	for (size_t i = 0; i < e->count; i++) {
		double x = real_at(e, 0, i);

		if (!is_exact_unary(node))
			e->output[i].real = qnn_eval_unary(node->unary.kind, node->unary.alpha, x);
		else if (node->unary.kind == QNN_UNARY_ABS && x < 0)
			e->output[i].integer = (int64_t)(0 - (uint64_t)value_at(e, 0, i).integer);
		else
			e->output[i] = value_at(e, 0, i);
	}
}

static void
eval_scale(const struct eval *e)
{
	for (size_t i = 0; i < e->count; i++) {
		e->output[i].real = real_at(e, 0, i) * real_at(e, 1, broadcast_index(e, 1, i, 0));
		if (e->node->nb_inputs > 2)
			e->output[i].real += real_at(e, 2, broadcast_index(e, 2, i, 0));
	}
}

static void
eval_trees(const struct eval *e)
{
	qnn_forest_eval(e->node, e->inputs[0], e->output);
}

static void
eval_copy(const struct eval *e)
{
	memcpy(e->output, e->inputs[0], e->count * sizeof(*e->output));
}

static void (*const loops[QNN_OP_COUNT])(const struct eval *e) = {
	[QNN_OP_DENSE] = eval_dense,	     [QNN_OP_CONV] = eval_conv,
	[QNN_OP_MATMUL] = eval_matmul,	     [QNN_OP_POOL] = eval_pool,
	[QNN_OP_REDUCE] = eval_reduce,	     [QNN_OP_SOFTMAX] = eval_softmax,
	[QNN_OP_NORMALIZE] = eval_normalize, [QNN_OP_UNARY] = eval_unary,
	[QNN_OP_BINARY] = eval_binary,	     [QNN_OP_SCALE] = eval_scale,
	[QNN_OP_CONVERT] = eval_copy,	     [QNN_OP_RESHAPE] = eval_copy,
	[QNN_OP_TREES] = eval_trees,
};

static const struct qnn_node real_node = {.type = QDEV_IO_TYPE_FLOAT64};

/* A node that holds the kind of value that the operator's loop leaves. */
static const struct qnn_node *
computed_as(const struct qnn_node *node)
{
	if (qnn_node_finds_index(node))
		return node;
	if (node->op == QNN_OP_BINARY || node->op == QNN_OP_REDUCE || node->op == QNN_OP_CONVERT ||
	    is_exact_unary(node))
		return node->inputs[0];
	return &real_node;
}

static void
apply_range(const struct qnn_node *node, union qnn_value *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		double real = qnn_value_real(node, values[i]);

		if (real < node->range.min || real > node->range.max) {
			values[i].real = qnn_clamp(real, node->range.min, node->range.max);
			qnn_values_cast(&real_node, node, 1, &values[i]);
		}
	}
}

bool
qnn_eval(const struct qnn_node *node, const void *const *inputs, union qnn_value *output)
{
	struct eval e = {node, inputs, output, qnn_node_elements(node)};

	if (loops[node->op] == NULL)
		return qnn_move(node, inputs, sizeof(*output), output);
	loops[node->op](&e);
	if (node->op == QNN_OP_RESHAPE) {
		if (node->quant.count > 1 || !qnn_node_same_format(node, node->inputs[0]))
			qnn_values_relabel(node->inputs[0], node, output);
		return true;
	}
	qnn_values_cast(computed_as(node), node, e.count, output);
	if (node->range.is_set)
		apply_range(node, output, e.count);
	if (qnn_node_is_quantized(node))
		qnn_values_saturate(node, output);
	return true;
}
