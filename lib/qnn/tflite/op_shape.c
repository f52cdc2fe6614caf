/* SPDX-License-Identifier: BSD-3-Clause */

/* Changes of shape, and the arithmetic on shapes that a free batch leaves in a model. */

#include <errno.h>
#include <inttypes.h>

#include "tflite/operator.h"

/* Fields of the options. */
enum {
	RESHAPE_DIMS = 0,
	SQUEEZE_AXES = 0,
};

static struct qnn_node *
constant_ints(const struct tflite_call *call, const struct qnn_shape *shape,
	      const struct tflite_ints *list)
{
	int32_t *values;
	struct qnn_node *node = qnn_tflite_new_ints(call->graph, shape, &values);

	for (uint32_t i = 0; node != NULL && i < list->count; i++)
		values[i] = (int32_t)list->values[i];
	return qnn_tflite_to_output(call, node);
}

static struct qnn_shape
shape_input(const struct tflite_call *call, uint32_t input)
{
	struct tflite_ints dims = qnn_tflite_ints(call, input);
	struct qnn_shape shape = {0};

	for (uint32_t i = 0; i < dims.count; i++)
		qnn_tflite_insert_dim(call->graph, &shape, i, dims.values[i]);
	return shape;
}

static struct qnn_node *
read_reshape(const struct tflite_call *call)
{
	const struct qnn_node *input = qnn_tflite_input(call, 1);
	struct tflite_ints dims;

	if (input != NULL && input->shape.rank == 1) {
		dims = qnn_tflite_ints(call, 1);
	} else {
		dims = qnn_tflite_option_ints(call, RESHAPE_DIMS);
		/* How old converters wrote a scalar. */
		if (dims.count == 1 && dims.values[0] == 0)
			dims.count = 0;
	}
	return qnn_build_reshape_dims(call->graph, call->inputs[0], dims.values, dims.count);
}

static struct qnn_node *
read_squeeze(const struct tflite_call *call)
{
	struct qnn_shape shape = call->inputs[0]->shape;
	struct tflite_ints list = qnn_tflite_option_ints(call, SQUEEZE_AXES);
	uint32_t axes = qnn_tflite_axes(call->graph, &list, shape.rank);

	for (uint32_t axis = 0; list.count == 0 && axis < shape.rank; axis++)
		axes |= (uint32_t)(shape.dim[axis] == 1) << axis;
	return qnn_build_drop_axes(call->graph, call->inputs[0], axes);
}

static struct qnn_node *
read_expand_dims(const struct tflite_call *call)
{
	struct qnn_shape shape = call->inputs[0]->shape;
	int64_t axis = qnn_tflite_ints_of(call, 1, 1).values[0];

	qnn_tflite_insert_dim(call->graph, &shape,
			      qnn_build_axis(call->graph, axis, shape.rank + 1), 1);
	return qnn_build_reshape(call->graph, call->inputs[0], &shape);
}

static struct qnn_node *
read_shape(const struct tflite_call *call)
{
	const struct qnn_shape *shape = &call->inputs[0]->shape;
	struct tflite_ints dims = {.count = shape->rank};

	for (uint32_t axis = 0; axis < shape->rank; axis++)
		dims.values[axis] = shape->dim[axis];
	return constant_ints(call, &(struct qnn_shape){1, {dims.count}}, &dims);
}

static struct qnn_node *
read_rank(const struct tflite_call *call)
{
	return constant_ints(call, &(struct qnn_shape){0},
			     &(struct tflite_ints){1, {call->inputs[0]->shape.rank}});
}

static struct qnn_node *
read_range(const struct tflite_call *call)
{
	return qnn_build_range(call->graph, call->inputs[0], call->inputs[1], call->inputs[2]);
}

/* The variant is the input that holds the shape. */
static struct qnn_node *
read_broadcast(const struct tflite_call *call)
{
	struct qnn_shape shape = shape_input(call, (uint32_t)call->variant);

	return qnn_build_expand(call->graph, call->inputs[!call->variant], &shape);
}

static struct qnn_node *
read_broadcast_shapes(const struct tflite_call *call)
{
	struct tflite_ints a = qnn_tflite_ints(call, 0), b = qnn_tflite_ints(call, 1);
	struct tflite_ints *longer = a.count > b.count ? &a : &b;
	const struct tflite_ints *shorter = a.count > b.count ? &b : &a;

	for (uint32_t i = 0; i < shorter->count; i++) {
		int64_t *dim = &longer->values[longer->count - shorter->count + i];

		if (*dim == 1)
			*dim = shorter->values[i];
		else if (shorter->values[i] != 1 && shorter->values[i] != *dim)
			return qnn_graph_fail(call->graph, -EINVAL,
					      "sizes %" PRId64 " and %" PRId64 " do not broadcast",
					      *dim, shorter->values[i]);
	}
	return constant_ints(call, &(struct qnn_shape){1, {longer->count}}, longer);
}

static struct qnn_node *
read_zeros_like(const struct tflite_call *call)
{
	return qnn_build_expand(call->graph, qnn_build_like(call->graph, call->inputs[0], 0),
				&call->inputs[0]->shape);
}

const struct tflite_operator qnn_tflite_shape_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_RESHAPE] = {read_reshape, 1, .options = TFLITE_OPTIONS_RESHAPE},
	[TFLITE_OP_SQUEEZE] = {read_squeeze, 1, .options = TFLITE_OPTIONS_SQUEEZE},
	[TFLITE_OP_EXPAND_DIMS] = {read_expand_dims, .nb_required = 2},
	[TFLITE_OP_SHAPE] = {read_shape, .nb_required = 1},
	[TFLITE_OP_RANK] = {read_rank, .nb_required = 1},
	[TFLITE_OP_RANGE] = {read_range, .nb_required = 3},
	[TFLITE_OP_FILL] = {read_broadcast, 2, .variant = 0},
	[TFLITE_OP_BROADCAST_TO] = {read_broadcast, 2, .variant = 1},
	[TFLITE_OP_BROADCAST_ARGS] = {read_broadcast_shapes, .nb_required = 2},
	[TFLITE_OP_ZEROS_LIKE] = {read_zeros_like, .nb_required = 1},
};
