/* SPDX-License-Identifier: BSD-3-Clause */

/* One float64 loop for each operator, written to be plainly right and not to be fast. */

#include "graph/eval.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "graph/coupling.h"
#include "graph/forest.h"
#include "graph/move.h"
#include "graph/scalar.h"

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

/* For a product whose result is a plain integer. Its operands are whole, though maybe quantized. */
static uint64_t
whole_at(const struct eval *e, uint32_t operand, size_t index)
{
	const union qnn_value value = value_at(e, operand, index);

	if (qnn_node_is_integer(e->node->inputs[operand]))
		return value.integer;
	return fabs(value.real) < 0x1p63 ? (int64_t)value.real : 0;
}

/* Adds products of the first two operands to a sum. Plain integers stay exact, and wrap. */
static union qnn_value
add_products(const struct eval *e, union qnn_value sum, size_t a, size_t b, size_t b_stride,
	     size_t length)
{
	if (qnn_node_is_integer(e->node))
		for (size_t k = 0; k < length; k++)
			sum.integer =
				(int64_t)(sum.integer +
					  whole_at(e, 0, a + k) * whole_at(e, 1, b + k * b_stride));
	else
		for (size_t k = 0; k < length; k++)
			sum.real += real_at(e, 0, a + k) * real_at(e, 1, b + k * b_stride);
	return sum;
}

static union qnn_value
bias_at(const struct eval *e, size_t channel)
{
	if (e->node->nb_inputs < 3)
		return (union qnn_value){0};
	if (qnn_node_is_integer(e->node))
		return (union qnn_value){.integer = (int64_t)whole_at(e, 2, channel)};
	return (union qnn_value){.real = real_at(e, 2, channel)};
}

static void
eval_dense(const struct eval *e)
{
	const struct qnn_shape *weights = &e->node->inputs[1]->shape;
	size_t width = weights->dim[0], depth = weights->dim[1];

	for (size_t i = 0; i < e->count; i++)
		e->output[i] = add_products(e, bias_at(e, i % width), i / width * depth,
					    i % width * depth, 1, depth);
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

		e->output[i] = add_products(e, (union qnn_value){0}, a, b, columns, depth);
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
			sums[n] = bias_at(e, n);
		for (size_t tap = 0; tap < nb_taps; tap++) {
			int64_t from = tap_pixel(node, &node->conv.y, &node->conv.x, pixel, tap);

			for (size_t n = 0; from >= 0 && n < width; n++)
				sums[n] = add_products(e, sums[n],
						       (from * groups + n / group_width) * depth,
						       (n * nb_taps + tap) * depth, 1, depth);
		}
	}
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
			max = qnn_scalar_max(max, x);
			nb_inside++;
		}
		e->output[i].real = node->pool.kind == QNN_POOL_MAX	? max :
				    node->pool.kind == QNN_POOL_AVERAGE ? sum / nb_inside :
									  sum / (double)nb_taps;
	}
}

static void
eval_binary(const struct eval *e)
{
	for (size_t i = 0; i < e->count; i++)
		e->output[i] = qnn_scalar_binary(e->node->binary, e->node->inputs[0],
						 value_at(e, 0, broadcast_index(e, 0, i, 0)),
						 value_at(e, 1, broadcast_index(e, 1, i, 0)));
}

static int64_t
find_extreme(const struct eval *e, size_t first, size_t stride, size_t length)
{
	const struct qnn_node *x = e->node->inputs[0];
	size_t best = 0;

	for (size_t k = 1; k < length; k++) {
		union qnn_value held = value_at(e, 0, first + best * stride);
		union qnn_value next = value_at(e, 0, first + k * stride);

		if (e->node->reduce.kind == QNN_REDUCE_ARGMAX ? qnn_scalar_is_less(x, held, next) :
								qnn_scalar_is_less(x, next, held))
			best = k;
	}
	return (int64_t)best;
}

static union qnn_value
accumulate(const struct eval *e, size_t first, size_t stride, size_t length)
{
	const struct qnn_node *x = e->node->inputs[0];
	enum qnn_reduce kind = e->node->reduce.kind;
	enum qnn_binary how = kind == QNN_REDUCE_MAX	 ? QNN_BINARY_MAX :
			      kind == QNN_REDUCE_MIN	 ? QNN_BINARY_MIN :
			      kind == QNN_REDUCE_PRODUCT ? QNN_BINARY_MUL :
							   QNN_BINARY_ADD;
	union qnn_value result = length > 0 ? value_at(e, 0, first) : (union qnn_value){0};
	union qnn_value divisor = qnn_node_is_integer(x) ?
					  (union qnn_value){.integer = (int64_t)length} :
					  (union qnn_value){.real = (double)length};

	for (size_t k = 1; k < length; k++)
		result = qnn_scalar_binary(how, x, result, value_at(e, 0, first + k * stride));
	return kind == QNN_REDUCE_MEAN ? qnn_scalar_binary(QNN_BINARY_DIV, x, result, divisor) :
					 result;
}

/* hypot() keeps the squares from overflowing or vanishing. */
static double
euclidean_length(const struct eval *e, size_t first, size_t stride, size_t length, double centre)
{
	double result = 0;

	for (size_t k = 0; k < length && !isnan(result); k++) {
		double x = real_at(e, 0, first + k * stride) - centre;

		result = isnan(x) ? x : hypot(result, x);
	}
	return result;
}

static void
eval_reduce(const struct eval *e)
{
	const struct qnn_shape *shape = &e->node->inputs[0]->shape;
	size_t length = shape->dim[e->node->reduce.axis];
	size_t stride = qnn_shape_span(shape, e->node->reduce.axis + 1, shape->rank);

	for (size_t i = 0; i < e->count; i++) {
		size_t first = i / stride * length * stride + i % stride;

		if (qnn_node_finds_index(e->node))
			e->output[i].integer = find_extreme(e, first, stride, length);
		else if (e->node->reduce.kind == QNN_REDUCE_L2)
			e->output[i].real = euclidean_length(e, first, stride, length, 0);
		else
			e->output[i] = accumulate(e, first, stride, length);
	}
}

static void
eval_cumsum(const struct eval *e)
{
	const struct qnn_shape *shape = &e->node->shape;
	size_t length = shape->dim[e->node->axis];
	size_t stride = qnn_shape_span(shape, e->node->axis + 1, shape->rank);

	for (size_t i = 0; i < e->count; i++)
		e->output[i] = i / stride % length == 0 ?
				       value_at(e, 0, i) :
				       qnn_scalar_binary(QNN_BINARY_ADD, e->node->inputs[0],
							 e->output[i - stride], value_at(e, 0, i));
}

/* In the order of TOP_K, in which a NaN is the largest value. */
static bool
is_better(const struct eval *e, size_t index, size_t other)
{
	const struct qnn_node *x = e->node->inputs[0];
	union qnn_value high = value_at(e, 0, e->node->top_k.wants_smallest ? other : index);
	union qnn_value low = value_at(e, 0, e->node->top_k.wants_smallest ? index : other);

	if (!qnn_node_is_integer(x) && isnan(high.real))
		return !isnan(low.real);
	return qnn_scalar_is_less(x, low, high);
}

/* Whether one element of a row comes after another in the result. */
static bool
ranks_behind(const struct eval *e, size_t first, int64_t index, int64_t other)
{
	return is_better(e, first + other, first + index) ||
	       (other < index && !is_better(e, first + index, first + other));
}

/* Puts an index in place of the root of a heap that has its worst element on top. */
static void
replace_worst(const struct eval *e, size_t first, union qnn_value *heap, size_t size, size_t root,
	      int64_t index)
{
	for (size_t child = 2 * root + 1; child < size; root = child, child = 2 * root + 1) {
		if (child + 1 < size &&
		    ranks_behind(e, first, heap[child + 1].integer, heap[child].integer))
			child++;
		if (!ranks_behind(e, first, heap[child].integer, index))
			break;
		heap[root] = heap[child];
	}
	heap[root].integer = index;
}

/* A heap sort, which needs no memory but the result's. */
static void
eval_top_k(const struct eval *e)
{
	const struct qnn_shape *shape = &e->node->inputs[0]->shape;
	const size_t length = shape->dim[shape->rank - 1], k = e->node->top_k.k;

	for (size_t row = 0; row * k < e->count; row++) {
		union qnn_value *heap = e->output + row * k;
		const size_t first = row * length;

		for (size_t i = k; i-- > 0;)
			replace_worst(e, first, heap, k, i, (int64_t)i);
		for (size_t i = k; i < length; i++)
			if (ranks_behind(e, first, heap[0].integer, (int64_t)i))
				replace_worst(e, first, heap, k, 0, (int64_t)i);
		for (size_t size = k - 1; size > 0; size--) {
			const int64_t last = heap[size].integer;

			heap[size] = heap[0];
			replace_worst(e, first, heap, size, 0, last);
		}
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
			max = qnn_scalar_max(max, row[k].real);
		}
		for (size_t k = 0; k < length; k++)
			sum += exp(row[k].real - max);
		for (size_t k = 0; k < length; k++)
			row[k].real = e->node->softmax.is_log ? row[k].real - max - log(sum) :
								exp(row[k].real - max) / sum;
	}
}

static double
row_divisor(const struct eval *e, size_t first, size_t length, double centre)
{
	const enum qnn_norm kind = e->node->norm;
	double norm = kind == QNN_NORM_MAX ? -INFINITY : 0;

	if (kind >= QNN_NORM_RMS) {
		norm = euclidean_length(e, first, 1, length, centre) / sqrt((double)length);
		/* Beside so large a square, no float32 epsilon counts. */
		return norm > 0x1p500 ? norm : sqrt(norm * norm + e->node->epsilon);
	}
	if (kind == QNN_NORM_L2)
		norm = qnn_scalar_max(euclidean_length(e, first, 1, length, 0), e->node->epsilon);
	for (size_t k = first; kind != QNN_NORM_L2 && k < first + length; k++)
		norm = kind == QNN_NORM_MAX ? qnn_scalar_max(norm, real_at(e, 0, k)) :
					      norm + fabs(real_at(e, 0, k));
	return norm == 0 ? 1 : norm;
}

static void
eval_normalize(const struct eval *e)
{
	size_t length = e->node->shape.dim[e->node->shape.rank - 1];

	for (size_t first = 0; first < e->count; first += length) {
		double sum = 0;

		for (size_t k = 0; e->node->norm == QNN_NORM_DEVIATION && k < length; k++)
			sum += real_at(e, 0, first + k);

		const double centre = sum / (double)length;
		const double divisor = row_divisor(e, first, length, centre);

		for (size_t k = first; k < first + length; k++)
			e->output[k].real = (real_at(e, 0, k) - centre) / divisor;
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
		return x * (qnn_clamp(x + 3, 0, 6) / 6);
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
		return qnn_scalar_max(x, -DBL_MAX) * (erfc(-x * M_SQRT1_2) / 2);
	case QNN_UNARY_GELU_TANH:
		/* (1 + tanh(y)) / 2 would lose the tail that this form of it keeps. */
		return x / (1 + exp(-2 * x * (QNN_GELU_LINEAR + QNN_GELU_CUBIC * x * x)));
	case QNN_UNARY_SOFTPLUS:
		return qnn_scalar_max(x, 0) + log1p(exp(-fabs(x)));
	case QNN_UNARY_FLOOR:
		return floor(x);
	case QNN_UNARY_CEIL:
		return ceil(x);
	case QNN_UNARY_ROUND:
		return nearbyint(x);
	case QNN_UNARY_SIGN:
		return x > 0 ? 1 : x < 0 ? -1 : x;
	default:
		return x;
	}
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
eval_select(const struct eval *e)
{
	for (size_t i = 0; i < e->count; i++) {
		uint32_t side = value_at(e, 0, broadcast_index(e, 0, i, 0)).integer != 0 ? 1 : 2;

		e->output[i] = value_at(e, side, broadcast_index(e, side, i, 0));
	}
}

static void
eval_trees(const struct eval *e)
{
	qnn_forest_eval(e->node, e->inputs[0], e->output);
}

static void
eval_couple(const struct eval *e)
{
	qnn_coupling_eval(e->node, e->inputs[0], e->output);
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
	[QNN_OP_TREES] = eval_trees,	     [QNN_OP_SELECT] = eval_select,
	[QNN_OP_TOP_K] = eval_top_k,	     [QNN_OP_CUMSUM] = eval_cumsum,
	[QNN_OP_COUPLE] = eval_couple,
};

static const struct qnn_node real_node = {.type = QDEV_IO_TYPE_FLOAT64};

/* A node that holds the kind of value that the operator's loop leaves. */
static const struct qnn_node *
computed_as(const struct qnn_node *node)
{
	if (qnn_node_finds_index(node) || node->op == QNN_OP_SELECT || qnn_is_layer(node) ||
	    node->op == QNN_OP_MATMUL)
		return node;
	if (node->op == QNN_OP_BINARY || node->op == QNN_OP_CUMSUM || node->op == QNN_OP_CONVERT ||
	    (node->op == QNN_OP_REDUCE && node->reduce.kind != QNN_REDUCE_L2) ||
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
