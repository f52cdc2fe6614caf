/* SPDX-License-Identifier: BSD-3-Clause */

/* Composes comparisons, powers, remainders and the like from the nodes of the graph. */

#include "graph/compose_math.h"

#include <inttypes.h>
#include <math.h>

#include "graph/check.h"
#include "graph/compose.h"

#define BINARY(kind, a, b) qnn_build_binary(graph, QNN_BINARY_##kind, a, b)
#define WITH(kind, x, value) qnn_build_with_scalar(graph, QNN_BINARY_##kind, x, value)

/* Exponents up to this are a few multiplications, whose rounding errors stay small. */
#define MAX_SQUARING_EXPONENT 16

struct qnn_node *
qnn_build_like(struct qnn_graph *graph, const struct qnn_node *x, double value)
{
	if (x == NULL)
		return NULL;

	const double *data = qnn_graph_copy_in(graph, &graph->arena, &value, 1, sizeof(value));

	return qnn_build_convert(
		graph,
		qnn_build_constant(graph, QDEV_IO_TYPE_FLOAT64, &(struct qnn_shape){0}, data),
		x->type, NULL);
}

struct qnn_node *
qnn_build_with_scalar(struct qnn_graph *graph, enum qnn_binary kind, struct qnn_node *x,
		      double value)
{
	return qnn_build_binary(graph, kind, x, qnn_build_like(graph, x, value));
}

struct qnn_node *
qnn_build_zero(struct qnn_graph *graph, const struct qnn_node *x)
{
	if (graph->status != 0)
		return NULL;
	return qnn_build_convert(graph, qnn_build_scalar(graph, 0), x->type,
				 qnn_node_is_quantized(x) ? &x->quant : NULL);
}

struct qnn_node *
qnn_build_not(struct qnn_graph *graph, struct qnn_node *x)
{
	return BINARY(EQUAL, x, qnn_build_zero(graph, x));
}

struct qnn_node *
qnn_build_to_bool(struct qnn_graph *graph, struct qnn_node *x)
{
	if (x != NULL && qnn_node_is_comparison(x))
		return x;
	return BINARY(NOT_EQUAL, x, qnn_build_zero(graph, x));
}

struct qnn_node *
qnn_build_compare(struct qnn_graph *graph, enum qnn_compare kind, struct qnn_node *a,
		  struct qnn_node *b)
{
	static const enum qnn_binary kinds[] = {
		[QNN_COMPARE_EQUAL] = QNN_BINARY_EQUAL,
		[QNN_COMPARE_NOT_EQUAL] = QNN_BINARY_NOT_EQUAL,
		[QNN_COMPARE_LESS] = QNN_BINARY_LESS,
		[QNN_COMPARE_LESS_EQUAL] = QNN_BINARY_LESS_EQUAL,
		[QNN_COMPARE_GREATER] = QNN_BINARY_LESS,
		[QNN_COMPARE_GREATER_EQUAL] = QNN_BINARY_LESS_EQUAL,
	};

	return kind >= QNN_COMPARE_GREATER ? qnn_build_binary(graph, kinds[kind], b, a) :
					     qnn_build_binary(graph, kinds[kind], a, b);
}

struct qnn_node *
qnn_build_where(struct qnn_graph *graph, struct qnn_node *condition, struct qnn_node *if_true,
		struct qnn_node *if_false)
{
	return qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_SELECT,
						       QNN_INPUTS(condition, if_true, if_false)});
}

struct qnn_node *
qnn_build_one_hot(struct qnn_graph *graph, struct qnn_node *indices, int64_t depth, uint32_t axis,
		  struct qnn_node *on, struct qnn_node *off)
{
	if (graph->status != 0 ||
	    !QNN_VALID(graph, depth > 0 && depth <= UINT32_MAX,
		       "a depth of %" PRId64 " is no number of classes", depth))
		return NULL;

	const uint32_t rank = indices->shape.rank;
	/* The classes must not wrap around in the type that they are compared in. */
	const enum qdev_io_type type =
		indices->type <= QDEV_IO_TYPE_INT32 ? QDEV_IO_TYPE_INT32 : QDEV_IO_TYPE_INT64;
	struct qnn_node *classes =
		qnn_build_sequence(graph, &(struct qnn_shape){1, {(uint32_t)depth}}, 0, 1);

	classes = qnn_build_add_axes(graph, qnn_build_convert(graph, classes, type, NULL), 0,
				     rank - axis);
	indices = qnn_build_add_axes(graph, qnn_build_convert(graph, indices, type, NULL), 0, 1);
	if (indices == NULL)
		return NULL;

	struct qnn_shape shape = indices->shape;

	for (uint32_t i = rank; i > axis; i--)
		shape.dim[i] = shape.dim[i - 1];
	shape.dim[axis] = 1;
	indices = qnn_build_reshape(graph, indices, &shape);
	return qnn_build_where(graph, BINARY(EQUAL, indices, classes), on, off);
}

/* The elements of each row of x that the same row of indices names. */
static struct qnn_node *
pick_from_rows(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *indices)
{
	struct qnn_shape rows = x->shape;
	const uint32_t length = rows.dim[rows.rank - 1];

	rows.dim[rows.rank - 1] = 1;
	if (qnn_node_elements(x) > length)
		indices =
			BINARY(ADD, indices,
			       qnn_build_convert(graph, qnn_build_sequence(graph, &rows, 0, length),
						 indices->type, NULL));
	return qnn_build_gather(graph, qnn_build_flatten(graph, x), indices, 0);
}

struct qnn_node *
qnn_build_top_k(struct qnn_graph *graph, struct qnn_node *x, int64_t k, bool wants_smallest,
		enum qdev_io_type index_type, struct qnn_node **values)
{
	struct qnn_node node = {.op = QNN_OP_TOP_K,
				QNN_INPUTS(x),
				.type = index_type,
				.top_k = {(uint32_t)k, wants_smallest}};
	struct qnn_node *indices = NULL;

	if (QNN_VALID(graph, k >= 0 && k <= UINT32_MAX, "a row has no top %" PRId64, k))
		indices = qnn_graph_add(graph, &node);
	if (values != NULL)
		*values = indices != NULL ? pick_from_rows(graph, x, indices) : NULL;
	return indices;
}

/* Moves the elements one place on along an axis, and puts a zero first. */
static struct qnn_node *
delay(struct qnn_graph *graph, struct qnn_node *x, uint32_t axis)
{
	struct qnn_node pad = {.op = QNN_OP_PAD, QNN_INPUTS(x, qnn_build_zero(graph, x))};

	if (graph->status != 0)
		return NULL;
	pad.pad.before[axis] = 1;
	return qnn_build_slice(graph, qnn_graph_add(graph, &pad), axis, 0, x->shape.dim[axis]);
}

struct qnn_node *
qnn_build_cumsum(struct qnn_graph *graph, struct qnn_node *x, uint32_t axis, bool is_exclusive,
		 bool is_reversed)
{
	if (is_reversed)
		x = qnn_build_reverse(graph, x, 1U << axis);
	x = qnn_graph_add(graph,
			  &(struct qnn_node){.op = QNN_OP_CUMSUM, QNN_INPUTS(x), .axis = axis});
	if (is_exclusive)
		x = delay(graph, x, axis);
	return is_reversed ? qnn_build_reverse(graph, x, 1U << axis) : x;
}

struct qnn_node *
qnn_build_normalize(struct qnn_graph *graph, struct qnn_node *x, enum qnn_norm norm, float epsilon)
{
	struct qnn_node node = {
		.op = QNN_OP_NORMALIZE, QNN_INPUTS(x), .norm = norm, .epsilon = epsilon};

	return qnn_graph_add(graph, &node);
}

struct qnn_node *
qnn_build_reciprocal(struct qnn_graph *graph, struct qnn_node *x)
{
	return BINARY(DIV, qnn_build_like(graph, x, 1), x);
}

/* By repeated squaring. The exponent is at least 1. */
static struct qnn_node *
whole_power(struct qnn_graph *graph, struct qnn_node *x, unsigned int exponent)
{
	struct qnn_node *result = x;

	for (int bit = 30 - __builtin_clz(exponent); bit >= 0; bit--) {
		result = BINARY(MUL, result, result);
		if ((exponent >> bit) & 1)
			result = BINARY(MUL, result, x);
	}
	return result;
}

/* For an exponent that is a multiple of a half. */
static struct qnn_node *
power_by_products(struct qnn_graph *graph, struct qnn_node *x, double exponent)
{
	unsigned int whole = (unsigned int)fabs(exponent);
	struct qnn_node *result = NULL;

	if (exponent == 0)
		return qnn_build_expand(graph, qnn_build_like(graph, x, 1), &x->shape);
	if (exponent == -0.5)
		return qnn_build_unary(graph, QNN_UNARY_RSQRT, x);
	/* The reciprocal comes first, so that no step overflows where the result does not. */
	if (exponent < 0)
		x = qnn_build_reciprocal(graph, x);
	if (exponent != trunc(exponent))
		result = qnn_build_unary(graph, QNN_UNARY_SQRT, x);
	if (whole > 0)
		result = result != NULL ? BINARY(MUL, result, whole_power(graph, x, whole)) :
					  whole_power(graph, x, whole);
	return result;
}

struct qnn_node *
qnn_build_power(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *exponent)
{
	if (graph->status != 0)
		return NULL;

	const bool is_integer = qnn_node_is_integer(x);

	if (qnn_node_is_constant(exponent) && qnn_node_elements(exponent) == 1) {
		const double value = qnn_constant_real(exponent, 0);
		const double steps = is_integer ? value : 2 * value;

		if (fabs(value) <= MAX_SQUARING_EXPONENT && steps == trunc(steps))
			return qnn_build_expand(graph, power_by_products(graph, x, value),
						&exponent->shape);
	}

	const enum qdev_io_type type =
		is_integer && !qnn_node_is_integer(exponent) ? QDEV_IO_TYPE_FLOAT64 : x->type;
	struct qnn_node *base = qnn_build_convert(graph, x, type, NULL);

	exponent = qnn_build_convert(graph, exponent, type, NULL);
	return qnn_build_convert(graph, BINARY(POWER, base, exponent), x->type, NULL);
}

static double
range_operand(struct qnn_graph *graph, const struct qnn_node *x)
{
	if (!QNN_SUPPORTED(graph, qnn_node_is_constant(x),
			   "the range must be a constant, but depends on the model's input"))
		return NAN;
	return qnn_node_elements(x) == 1 ? qnn_constant_real(x, 0) : NAN;
}

struct qnn_node *
qnn_build_range(struct qnn_graph *graph, struct qnn_node *start, struct qnn_node *limit,
		struct qnn_node *step)
{
	if (graph->status != 0)
		return NULL;

	double count = ceil((range_operand(graph, limit) - range_operand(graph, start)) /
			    range_operand(graph, step));

	if (!QNN_VALID(graph, isfinite(count), "its operands give no finite range, but %g values",
		       count))
		return NULL;

	struct qnn_shape list = {1, {(uint32_t)fmin(fmax(count, 0), UINT32_MAX)}};

	if (!qnn_check_shape(graph, &list))
		return NULL;

	struct qnn_node *positions =
		qnn_build_convert(graph, qnn_build_sequence(graph, &list, 0, 1), start->type, NULL);

	return BINARY(ADD, BINARY(MUL, positions, step), start);
}
