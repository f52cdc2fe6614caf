/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that keep the elements in their order. */

#include <errno.h>

#include "onnx/operator.h"

static struct qnn_node *
read_identity(struct onnx_call *call)
{
	return call->inputs[0];
}

static struct qnn_node *
read_dropout(struct onnx_call *call)
{
	const struct qnn_node *training = qnn_onnx_constant_input(call, 2, "training_mode");

	if (training != NULL && qnn_node_elements(training) > 0 &&
	    qnn_constant_real(training, 0) != 0)
		return qnn_graph_fail(call->graph, -ENOTSUP,
				      "it is in training mode; export the model for inference");
	return call->inputs[0];
}

static bool
check_rank(struct qnn_graph *graph, size_t rank)
{
	if (rank > QNN_MAX_RANK)
		qnn_graph_fail(graph, -ENOTSUP, "rank %zu is above the limit of %d", rank,
			       QNN_MAX_RANK);
	return graph->status == 0;
}

static struct qnn_node *
read_reshape(struct onnx_call *call)
{
	struct onnx_ints shape = qnn_onnx_ints(call, "shape", 1);
	bool zero_copies = qnn_onnx_int(call, "allowzero", 0) == 0;
	struct qnn_node *x = call->inputs[0];
	int64_t dims[QNN_MAX_RANK];

	if (!shape.is_set)
		return qnn_graph_fail(call->graph, -EINVAL, "'shape' is missing");
	if (!check_rank(call->graph, shape.count))
		return NULL;
	for (size_t axis = 0; axis < shape.count; axis++) {
		dims[axis] = shape.values[axis];
		if (dims[axis] == 0 && zero_copies && axis < x->shape.rank)
			dims[axis] = x->shape.dim[axis];
	}
	return qnn_build_reshape_dims(call->graph, x, dims, shape.count);
}

static struct qnn_node *
read_flatten(struct onnx_call *call)
{
	struct qnn_node *x = call->inputs[0];
	uint32_t rank = x->shape.rank;
	uint32_t axis = qnn_onnx_int(call, "axis", 1) == rank ? rank : qnn_onnx_axis(call, 1, rank);

	return ONNX_RESHAPE(call->graph, x, qnn_shape_span(&x->shape, 0, axis),
			    qnn_shape_span(&x->shape, axis, rank));
}

static struct qnn_node *
read_squeeze(struct onnx_call *call)
{
	struct qnn_node *x = call->inputs[0];
	uint32_t axes = qnn_onnx_axes(call->graph, qnn_onnx_ints(call, "axes", 1), x->shape.rank);
	uint32_t unit_axes = 0;

	for (uint32_t axis = 0; axis < x->shape.rank; axis++)
		unit_axes |= (uint32_t)(x->shape.dim[axis] == 1) << axis;
	return qnn_build_drop_axes(call->graph, x, axes != 0 ? axes : unit_axes);
}

static struct qnn_node *
read_unsqueeze(struct onnx_call *call)
{
	struct onnx_ints list = qnn_onnx_ints(call, "axes", 1);
	struct qnn_node *x = call->inputs[0];
	struct qnn_shape shape = {.rank = x->shape.rank + list.count};
	uint32_t axes, kept = 0;

	if (!check_rank(call->graph, shape.rank))
		return NULL;
	axes = qnn_onnx_axes(call->graph, list, shape.rank);
	for (uint32_t axis = 0; axis < shape.rank; axis++)
		shape.dim[axis] = (axes >> axis) & 1 ? 1 : x->shape.dim[kept++];
	return qnn_build_reshape(call->graph, x, &shape);
}

const struct onnx_operator qnn_onnx_shape_operators[] = {
	{"Identity", read_identity, 1, ONNX_MOVES, 0},
	{"ai.onnx.ml.ZipMap", read_identity, 1, 0, 0},
	{"Dropout", read_dropout, 1, 0, 0},
	{"Reshape", read_reshape, 1, ONNX_MOVES, 0},
	{"Flatten", read_flatten, 1, ONNX_MOVES, 0},
	{"Squeeze", read_squeeze, 1, ONNX_MOVES, 0},
	{"Unsqueeze", read_unsqueeze, 1, ONNX_MOVES, 0},
	{0},
};
