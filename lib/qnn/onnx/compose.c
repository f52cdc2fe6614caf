/* SPDX-License-Identifier: BSD-3-Clause */

/* Short forms for the nodes that ONNX operators are most often composed of. */

#include <errno.h>

#include "onnx/compose.h"
#include "onnx/tensor.h"

struct qnn_node *
qnn_onnx_vector(struct qnn_graph *graph, enum qdev_io_type type, const void *values, size_t count)
{
	return qnn_build_constant(graph, type, &(struct qnn_shape){1, {count}}, values);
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
qnn_onnx_sign(struct qnn_graph *graph, struct qnn_node *x)
{
	return ONNX_UNARY(graph, SIGN, x);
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
qnn_onnx_is_above(struct qnn_graph *graph, struct qnn_node *x, float threshold)
{
	struct qnn_node *is_above =
		ONNX_BINARY(graph, LESS, qnn_build_like(graph, x, threshold), x);

	return is_above != NULL ? qnn_build_convert(graph, is_above, x->type, NULL) : NULL;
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
	return qnn_build_normalize(graph, x, norm, 0);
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
