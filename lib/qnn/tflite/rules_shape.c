/* SPDX-License-Identifier: BSD-3-Clause */

/* Changes of shape, and the arithmetic on shapes that a free batch leaves in a model. */

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "tflite/operator.h"

/* Fields of the options. */
enum {
	RESHAPE_DIMS = 0,
	SQUEEZE_AXES = 0,
	REDUCER_KEEP_DIMS = 0,
};

static struct qnn_node *
constant_ints(const struct qnn_tflite_op *op, const struct qnn_shape *shape,
	      const struct qnn_tflite_ints *list)
{
	int32_t *values;
	struct qnn_node *node = qnn_tflite_new_ints(op->graph, shape, &values);

	for (uint32_t i = 0; node != NULL && i < list->count; i++)
		values[i] = (int32_t)list->at[i];
	return qnn_tflite_to_output(op, node);
}

static struct qnn_shape
shape_input(const struct qnn_tflite_op *op, uint32_t input)
{
	struct qnn_tflite_ints dims = qnn_tflite_ints(op, input);
	struct qnn_shape shape = {0};

	for (uint32_t i = 0; i < dims.count; i++)
		qnn_tflite_insert_dim(op->graph, &shape, i, dims.at[i]);
	return shape;
}

static struct qnn_node *
build_reshape(const struct qnn_tflite_op *op)
{
	const struct qnn_node *input = qnn_tflite_optional(op, 1);
	struct qnn_tflite_ints dims;

	if (input != NULL && input->shape.rank == 1) {
		dims = qnn_tflite_ints(op, 1);
	} else {
		dims = qnn_tflite_option_ints(op, RESHAPE_DIMS);
		/* How old converters wrote a scalar. */
		if (dims.count == 1 && dims.at[0] == 0)
			dims.count = 0;
	}
	return qnn_build_reshape_dims(op->graph, op->in[0], dims.at, dims.count);
}

static struct qnn_node *
build_squeeze(const struct qnn_tflite_op *op)
{
	struct qnn_shape shape = op->in[0]->shape;
	struct qnn_tflite_ints list = qnn_tflite_option_ints(op, SQUEEZE_AXES);
	uint32_t axes = qnn_tflite_axes(op->graph, &list, shape.rank);

	for (uint32_t axis = 0; list.count == 0 && axis < shape.rank; axis++)
		axes |= (uint32_t)(shape.dim[axis] == 1) << axis;
	return qnn_build_drop_axes(op->graph, op->in[0], axes);
}

static struct qnn_node *
build_expand_dims(const struct qnn_tflite_op *op)
{
	struct qnn_shape shape = op->in[0]->shape;
	int64_t axis = qnn_tflite_ints_of(op, 1, 1).at[0];

	qnn_tflite_insert_dim(op->graph, &shape, qnn_build_axis(op->graph, axis, shape.rank + 1),
			      1);
	return qnn_build_reshape(op->graph, op->in[0], &shape);
}

static struct qnn_node *
build_shape(const struct qnn_tflite_op *op)
{
	const struct qnn_shape *shape = &op->in[0]->shape;
	struct qnn_tflite_ints dims = {.count = shape->rank};

	for (uint32_t axis = 0; axis < shape->rank; axis++)
		dims.at[axis] = shape->dim[axis];
	return constant_ints(op, &(struct qnn_shape){1, {dims.count}}, &dims);
}

static struct qnn_node *
build_rank(const struct qnn_tflite_op *op)
{
	return constant_ints(op, &(struct qnn_shape){0},
			     &(struct qnn_tflite_ints){1, {op->in[0]->shape.rank}});
}

static struct qnn_node *
build_product(const struct qnn_tflite_op *op)
{
	struct qnn_tflite_ints factors = qnn_tflite_ints(op, 0), product = {1, {1}};
	struct qnn_shape shape = {qnn_fb_u8(op->options, REDUCER_KEEP_DIMS) != 0, {1}};

	if (op->in[0]->shape.rank != 1 || qnn_tflite_ints(op, 1).count != 1)
		return qnn_graph_fail(op->graph, -ENOTSUP, "only a shape can be multiplied out");
	for (uint32_t i = 0; i < factors.count; i++) {
		product.at[0] *= factors.at[i];
		if (product.at[0] != (int32_t)product.at[0])
			return qnn_graph_fail(op->graph, -ENOTSUP, "the product is too large");
	}
	return constant_ints(op, &shape, &product);
}

static struct qnn_node *
build_floor_divide(const struct qnn_tflite_op *op)
{
	bool wants_remainder = op->variant;
	struct qnn_tflite_ints a, b;

	if (op->out.type != QDEV_IO_TYPE_INT32 && op->out.type != QDEV_IO_TYPE_INT64)
		return qnn_graph_fail(op->graph, -ENOTSUP, "only shapes are supported, not %s",
				      qdev_io_type_name(op->out.type));
	a = qnn_tflite_ints(op, 0);
	b = qnn_tflite_ints(op, 1);
	if (b.count != 1 && b.count != a.count)
		return qnn_graph_fail(op->graph, -ENOTSUP, "only the divisor may broadcast");
	for (uint32_t i = 0; i < a.count; i++) {
		int64_t divisor = b.at[i % b.count], remainder;

		if (divisor == 0)
			return qnn_graph_fail(op->graph, -EINVAL, "it divides by zero");
		remainder = (a.at[i] % divisor + divisor) % divisor;
		a.at[i] = wants_remainder ? remainder : (a.at[i] - remainder) / divisor;
	}
	return constant_ints(op, &op->in[0]->shape, &a);
}

static struct qnn_node *
build_range(const struct qnn_tflite_op *op)
{
	struct qnn_graph *graph = op->graph;
	struct qnn_shape shape = {0};
	struct qnn_node *steps;
	double count;

	for (uint32_t i = 0; i < 3; i++)
		if (!qnn_node_is_constant(op->in[i]) || qnn_node_elements(op->in[i]) != 1)
			return qnn_graph_fail(graph, -ENOTSUP, "input %u must be one constant", i);
	count = ceil((qnn_constant_real(op->in[1], 0) - qnn_constant_real(op->in[0], 0)) /
		     qnn_constant_real(op->in[2], 0));
	if (!(count >= 0 && count <= INT32_MAX))
		return qnn_graph_fail(graph, -EINVAL, "the range has %g values", count);
	qnn_tflite_insert_dim(graph, &shape, 0, (int64_t)count);
	steps = qnn_tflite_to_output(op, qnn_build_sequence(graph, &shape, 0, 1));
	steps = qnn_build_binary(graph, QNN_BINARY_MUL, steps, op->in[2]);
	return qnn_build_binary(graph, QNN_BINARY_ADD, steps, op->in[0]);
}

/* The variant is the input that holds the shape. */
static struct qnn_node *
build_broadcast(const struct qnn_tflite_op *op)
{
	struct qnn_shape shape = shape_input(op, (uint32_t)op->variant);

	return qnn_build_expand(op->graph, op->in[!op->variant], &shape);
}

static struct qnn_node *
build_broadcast_shapes(const struct qnn_tflite_op *op)
{
	struct qnn_tflite_ints a = qnn_tflite_ints(op, 0), b = qnn_tflite_ints(op, 1);
	struct qnn_tflite_ints *longer = a.count > b.count ? &a : &b;
	const struct qnn_tflite_ints *shorter = a.count > b.count ? &b : &a;

	for (uint32_t i = 0; i < shorter->count; i++) {
		int64_t *dim = &longer->at[longer->count - shorter->count + i];

		if (*dim == 1)
			*dim = shorter->at[i];
		else if (shorter->at[i] != 1 && shorter->at[i] != *dim)
			return qnn_graph_fail(op->graph, -EINVAL,
					      "sizes %" PRId64 " and %" PRId64 " do not broadcast",
					      *dim, shorter->at[i]);
	}
	return constant_ints(op, &(struct qnn_shape){1, {longer->count}}, longer);
}

static struct qnn_node *
build_zeros_like(const struct qnn_tflite_op *op)
{
	return qnn_build_expand(op->graph, qnn_build_like(op->graph, op->in[0], 0),
				&op->in[0]->shape);
}

const struct qnn_tflite_rule qnn_tflite_shape_rules[TFLITE_OP_COUNT] = {
	[TFLITE_OP_RESHAPE] = {build_reshape, 1, .options = TFLITE_OPTIONS_RESHAPE},
	[TFLITE_OP_SQUEEZE] = {build_squeeze, 1, .options = TFLITE_OPTIONS_SQUEEZE},
	[TFLITE_OP_EXPAND_DIMS] = {build_expand_dims, .nb_inputs = 2},
	[TFLITE_OP_SHAPE] = {build_shape, .nb_inputs = 1},
	[TFLITE_OP_RANK] = {build_rank, .nb_inputs = 1},
	[TFLITE_OP_REDUCE_PROD] = {build_product, 2, .options = TFLITE_OPTIONS_REDUCER},
	[TFLITE_OP_FLOOR_DIV] = {build_floor_divide, .nb_inputs = 2},
	[TFLITE_OP_FLOOR_MOD] = {build_floor_divide, 2, .variant = true},
	[TFLITE_OP_RANGE] = {build_range, .nb_inputs = 3},
	[TFLITE_OP_FILL] = {build_broadcast, 2, .variant = 0},
	[TFLITE_OP_BROADCAST_TO] = {build_broadcast, 2, .variant = 1},
	[TFLITE_OP_BROADCAST_ARGS] = {build_broadcast_shapes, .nb_inputs = 2},
	[TFLITE_OP_ZEROS_LIKE] = {build_zeros_like, .nb_inputs = 1},
};
