/* SPDX-License-Identifier: BSD-3-Clause */

#include <errno.h>

#include "onnx/compose.h"
#include "onnx/tensor.h"

struct qnn_node *
qnn_onnx_vector(struct qnn_graph *graph, enum qdev_io_type type, const void *values, size_t count)
{
	return qnn_build_constant(graph, type, &(struct qnn_shape){1, {count}}, values);
}

struct qnn_node *
qnn_onnx_like(struct qnn_graph *graph, const struct qnn_node *x, float value)
{
	if (x == NULL)
		return NULL;
	return qnn_build_convert(graph, qnn_build_scalar(graph, value), x->type, NULL);
}

struct qnn_node *
qnn_onnx_to_float(struct qnn_graph *graph, struct qnn_node *x)
{
	return qnn_build_convert(graph, x, QDEV_IO_TYPE_FLOAT32, NULL);
}

struct qnn_node *
qnn_onnx_plain(struct qnn_graph *graph, struct qnn_node *x)
{
	if (x == NULL || !qnn_node_is_quantized(x))
		return x;
	return qnn_build_relabel(graph, x, NULL);
}

struct qnn_node *
qnn_onnx_with_scalar(struct qnn_graph *graph, enum qnn_binary kind, struct qnn_node *x, float value)
{
	return qnn_build_binary(graph, kind, x, qnn_onnx_like(graph, x, value));
}

struct qnn_node *
qnn_onnx_affine(struct qnn_graph *graph, struct qnn_node *x, float scale, float offset)
{
	if (scale != 1)
		x = ONNX_WITH(graph, MUL, x, scale);
	return offset != 0 ? ONNX_WITH(graph, ADD, x, offset) : x;
}

struct qnn_node *
qnn_onnx_square(struct qnn_graph *graph, struct qnn_node *x)
{
	return ONNX_BINARY(graph, MUL, x, x);
}

struct qnn_node *
qnn_onnx_abs(struct qnn_graph *graph, struct qnn_node *x)
{
	if (x == NULL || onnx_is_float(x))
		return ONNX_UNARY(graph, ABS, x);
	return ONNX_BINARY(graph, MUL, x, qnn_onnx_sign(graph, x));
}

struct qnn_node *
qnn_onnx_sign(struct qnn_graph *graph, struct qnn_node *x)
{
	struct qnn_node *is_negative = ONNX_WITH(graph, LESS, x, 0);
	struct qnn_node *positive = qnn_onnx_step(graph, x, 0);

	if (positive == NULL)
		return NULL;
	return ONNX_BINARY(graph, SUB, positive,
			   qnn_build_convert(graph, is_negative, x->type, NULL));
}

struct qnn_node *
qnn_onnx_clip(struct qnn_graph *graph, struct qnn_node *x, float min, float max)
{
	/* With the bounds crossed, ONNX gives the upper one. */
	return qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_UNARY,
						       QNN_INPUTS(x),
						       .range = {true, QNN_MIN(min, max), max},
						       .unary.kind = QNN_UNARY_CLIP});
}

struct qnn_node *
qnn_onnx_step(struct qnn_graph *graph, struct qnn_node *x, float threshold)
{
	struct qnn_node *is_above = ONNX_BINARY(graph, LESS, qnn_onnx_like(graph, x, threshold), x);

	return is_above != NULL ? qnn_build_convert(graph, is_above, x->type, NULL) : NULL;
}

/* The index of each element of x, in the shape of x. */
static struct qnn_node *
element_indices(struct qnn_graph *graph, const struct qnn_node *x, size_t first)
{
	return qnn_build_convert(graph, qnn_onnx_sequence(graph, &x->shape, (int64_t)first, 1),
				 QDEV_IO_TYPE_INT32, NULL);
}

/* Lays both sides end to end, and gathers by indices that the condition moves between them. */
struct qnn_node *
qnn_onnx_where(struct qnn_graph *graph, struct qnn_node *condition, struct qnn_node *if_true,
	       struct qnn_node *if_false)
{
	struct qnn_node *sides, *index, *jump;

	if (graph->status != 0)
		return NULL;
	index = element_indices(graph, if_false, 0);
	jump = ONNX_BINARY(graph, SUB, element_indices(graph, if_true, qnn_node_elements(if_false)),
			   index);
	condition = qnn_build_convert(graph, condition, QDEV_IO_TYPE_INT32, NULL);
	index = ONNX_BINARY(graph, ADD, ONNX_BINARY(graph, MUL, condition, jump), index);
	if_false = qnn_onnx_flatten(graph, if_false);
	if_true = qnn_onnx_flatten(graph, if_true);
	sides = qnn_graph_add(
		graph, &(struct qnn_node){.op = QNN_OP_CONCAT, QNN_INPUTS(if_false, if_true)});
	return qnn_onnx_gather(graph, sides, index, 0);
}

struct qnn_node *
qnn_onnx_softmax(struct qnn_graph *graph, struct qnn_node *x, bool is_log)
{
	return qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_SOFTMAX,
						       QNN_INPUTS(x),
						       .softmax = {.beta = 1, .is_log = is_log}});
}

struct qnn_node *
qnn_onnx_normalize(struct qnn_graph *graph, struct qnn_node *x, enum qnn_norm norm)
{
	return qnn_graph_add(
		graph, &(struct qnn_node){.op = QNN_OP_NORMALIZE, QNN_INPUTS(x), .norm = norm});
}

struct qnn_node *
qnn_onnx_reduce(struct qnn_graph *graph, enum qnn_reduce kind, struct qnn_node *x, uint32_t axes)
{
	if (axes == 0)
		return x;
	return qnn_build_reduce(graph, kind, x, axes, true, QDEV_IO_TYPE_UNKNOWN, NULL);
}

static struct qnn_node *
add_with_optional_third(struct qnn_graph *graph, enum qnn_op op, struct qnn_node **inputs)
{
	return qnn_graph_add(graph, &(struct qnn_node){.op = op,
						       .inputs = inputs,
						       .nb_inputs = inputs[2] != NULL ? 3 : 2});
}

struct qnn_node *
qnn_onnx_dense(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *weights,
	       struct qnn_node *bias)
{
	return add_with_optional_third(graph, QNN_OP_DENSE,
				       (struct qnn_node *[]){x, weights, bias});
}

struct qnn_node *
qnn_onnx_scale(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *scale,
	       struct qnn_node *offset)
{
	return add_with_optional_third(graph, QNN_OP_SCALE,
				       (struct qnn_node *[]){x, scale, offset});
}

struct qnn_node *
qnn_onnx_gather(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *indices,
		uint32_t axis)
{
	return qnn_graph_add(
		graph,
		&(struct qnn_node){.op = QNN_OP_GATHER, QNN_INPUTS(x, indices), .axis = axis});
}

struct qnn_node *
qnn_onnx_flatten(struct qnn_graph *graph, struct qnn_node *x)
{
	return x != NULL ? ONNX_RESHAPE(graph, x, qnn_node_elements(x)) : NULL;
}

struct qnn_node *
qnn_onnx_add_axes(struct qnn_graph *graph, struct qnn_node *x, uint32_t before, uint32_t after)
{
	int64_t dims[3 * QNN_MAX_RANK];
	uint32_t rank;

	if (x == NULL || before + after == 0)
		return x;
	rank = before + x->shape.rank + after;
	for (uint32_t axis = 0; axis < rank; axis++)
		dims[axis] =
			axis >= before && axis < rank - after ? x->shape.dim[axis - before] : 1;
	return qnn_build_reshape_dims(graph, x, dims, rank);
}

struct qnn_node *
qnn_onnx_drop_axes(struct qnn_graph *graph, struct qnn_node *x, uint32_t axes)
{
	struct qnn_shape shape = {0};

	for (uint32_t axis = 0; x != NULL && axis < x->shape.rank; axis++) {
		if (((axes >> axis) & 1) == 0)
			shape.dim[shape.rank++] = x->shape.dim[axis];
		else if (x->shape.dim[axis] != 1)
			return qnn_graph_fail(graph, -EINVAL, "axis %u has size %u, not 1", axis,
					      x->shape.dim[axis]);
	}
	return qnn_build_reshape(graph, x, &shape);
}

struct qnn_node *
qnn_onnx_move_axis(struct qnn_graph *graph, struct qnn_node *x, uint32_t from, uint32_t to)
{
	uint32_t perm[QNN_MAX_RANK];

	if (from == to)
		return x;
	for (uint32_t axis = 0; axis < QNN_MAX_RANK; axis++) {
		uint32_t other = axis > to ? axis - 1 : axis;

		perm[axis] = axis == to ? from : other + (other >= from);
	}
	return qnn_build_transpose(graph, x, perm);
}

struct qnn_node *
qnn_onnx_expand(struct qnn_graph *graph, struct qnn_node *x, const struct qnn_shape *shape)
{
	struct qnn_node slice = {.op = QNN_OP_SLICE, .inputs = &x, .nb_inputs = 1};
	bool repeats = false;
	uint32_t lead;

	if (x != NULL && x->shape.rank < shape->rank)
		x = qnn_onnx_add_axes(graph, x, shape->rank - x->shape.rank, 0);
	if (x == NULL)
		return NULL;
	slice.shape = x->shape;
	lead = x->shape.rank - shape->rank;
	for (uint32_t axis = 0; axis < x->shape.rank; axis++) {
		uint32_t wanted = axis < lead ? 1 : shape->dim[axis - lead];
		uint32_t size = x->shape.dim[axis];

		slice.slice.step[axis] = wanted == 1 || wanted == size;
		if (slice.slice.step[axis] != 0)
			continue;
		if (size != 1)
			return qnn_graph_fail(graph, -EINVAL,
					      "an axis of size %u does not broadcast to %u", size,
					      wanted);
		slice.shape.dim[axis] = wanted;
		repeats = true;
	}
	return repeats ? qnn_graph_add(graph, &slice) : x;
}
