/* SPDX-License-Identifier: BSD-3-Clause */

/* Normalization layers. */

#include <errno.h>
#include <inttypes.h>

#include "onnx/operator.h"

static struct qnn_node *
inverse_deviation(const struct onnx_call *call, struct qnn_node *variance)
{
	struct qnn_graph *graph = call->graph;

	variance = ONNX_WITH(graph, ADD, variance, qnn_onnx_float(call, "epsilon", 1e-5F));
	return ONNX_UNARY(graph, RSQRT, variance);
}

static struct qnn_node *
mean(struct qnn_graph *graph, struct qnn_node *x, uint32_t axes)
{
	return qnn_onnx_reduce(graph, QNN_REDUCE_MEAN, x, axes);
}

/* Lines a parameter up with axis 1 of x. */
static struct qnn_node *
along_channels(struct qnn_graph *graph, struct qnn_node *parameter, const struct qnn_node *x)
{
	if (parameter == NULL || x == NULL || parameter->shape.rank + 1 >= x->shape.rank)
		return parameter;
	return qnn_build_add_axes(graph, parameter, 0, x->shape.rank - 1 - parameter->shape.rank);
}

static struct qnn_node *
scale_channels(struct qnn_graph *graph, struct qnn_node *x, struct qnn_node *scale,
	       struct qnn_node *offset)
{
	scale = along_channels(graph, scale, x);
	offset = along_channels(graph, offset, x);
	return qnn_onnx_scale(graph, x, scale, offset);
}

static struct qnn_node *
read_batch_norm(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *scale, *offset;

	if (qnn_onnx_int(call, "training_mode", 0) != 0 ||
	    (call->proto->n_output > 1 && call->proto->output[1][0] != '\0'))
		return qnn_graph_fail(graph, -ENOTSUP,
				      "it is in training mode; export the model for inference");
	scale = ONNX_BINARY(graph, MUL, call->inputs[1], inverse_deviation(call, call->inputs[4]));
	offset = ONNX_BINARY(graph, SUB, call->inputs[2],
			     ONNX_BINARY(graph, MUL, call->inputs[3], scale));
	return scale_channels(graph, call->inputs[0], scale, offset);
}

/* Over the axes from first on, which become one row for it. */
static struct qnn_node *
normalize_from(const struct onnx_call *call, struct qnn_node *x, uint32_t first, enum qnn_norm norm)
{
	struct qnn_graph *graph = call->graph;

	if (x == NULL || first >= x->shape.rank)
		return qnn_graph_fail(graph, -EINVAL, "its input has too few axes");

	struct qnn_shape rows = x->shape;

	rows.rank = first + 1;
	rows.dim[first] = qnn_shape_span(&x->shape, first, x->shape.rank);
	return qnn_build_reshape(graph,
				 qnn_build_normalize(graph, qnn_build_reshape(graph, x, &rows),
						     norm, qnn_onnx_float(call, "epsilon", 1e-5F)),
				 &x->shape);
}

/* The outputs that only training needs. */
static void
add_statistics(const struct onnx_call *call, struct qnn_node *x, uint32_t axes)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *centre = mean(graph, x, axes);
	struct qnn_node *squares = ONNX_BINARY(graph, SQUARED_DIFFERENCE, x, centre);

	qnn_onnx_set_output(call, 1, centre);
	qnn_onnx_set_output(call, 2, inverse_deviation(call, mean(graph, squares, axes)));
}

static struct qnn_node *
read_layer_norm(struct onnx_call *call)
{
	struct qnn_node *x = call->inputs[0];
	const uint32_t first = qnn_onnx_axis(call, -1, x->shape.rank);

	if (call->proto->n_output > 1)
		add_statistics(call, x, onnx_axis_run(first, x->shape.rank));
	return qnn_onnx_scale(call->graph, normalize_from(call, x, first, call->variant),
			      call->inputs[1], qnn_onnx_input(call, 2));
}

static struct qnn_node *
read_instance_norm(struct onnx_call *call)
{
	return scale_channels(call->graph,
			      normalize_from(call, call->inputs[0], 2, QNN_NORM_DEVIATION),
			      call->inputs[1], call->inputs[2]);
}

static struct qnn_node *
read_group_norm(struct onnx_call *call)
{
	int64_t groups = qnn_onnx_int(call, "num_groups", 0);
	const struct qnn_shape *shape = &call->inputs[0]->shape;
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x;

	if (shape->rank < 2 || groups <= 0 || shape->dim[1] % groups != 0)
		return qnn_graph_fail(graph, -EINVAL,
				      "%" PRId64 " groups do not divide the channels", groups);
	x = normalize_from(call, ONNX_RESHAPE(graph, call->inputs[0], shape->dim[0], groups, -1), 2,
			   QNN_NORM_DEVIATION);
	/* Before operator set 21, the parameters were for each group. */
	if (qnn_node_elements(call->inputs[1]) == shape->dim[1])
		x = qnn_build_reshape(graph, x, shape);
	return qnn_build_reshape(graph, scale_channels(graph, x, call->inputs[1], call->inputs[2]),
				 shape);
}

static struct qnn_node *
read_lp_norm(struct onnx_call *call)
{
	int64_t p = qnn_onnx_int(call, "p", 2);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];
	uint32_t axis = qnn_onnx_axis(call, -1, x->shape.rank);
	uint32_t last = x->shape.rank - 1;

	if (p != 1 && p != 2)
		return qnn_graph_fail(graph, -EINVAL, "'p' is %" PRId64 ", not 1 or 2", p);
	x = qnn_onnx_normalize(graph, qnn_build_move_axis(graph, x, axis, last),
			       p == 1 ? QNN_NORM_L1 : QNN_NORM_L2);
	return qnn_build_move_axis(graph, x, last, axis);
}

const struct onnx_operator qnn_onnx_norm_operators[] = {
	{"BatchNormalization", read_batch_norm, 5, ONNX_WIDENS, 0},
	{"LayerNormalization", read_layer_norm, 2, ONNX_WIDENS, QNN_NORM_DEVIATION},
	{"RMSNormalization", read_layer_norm, 2, ONNX_WIDENS, QNN_NORM_RMS},
	{"InstanceNormalization", read_instance_norm, 3, ONNX_WIDENS, 0},
	{"GroupNormalization", read_group_norm, 3, ONNX_WIDENS, 0},
	{"LpNormalization", read_lp_norm, 1, 0, 0},
	{0},
};
