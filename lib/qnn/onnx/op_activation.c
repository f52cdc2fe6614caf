/* SPDX-License-Identifier: BSD-3-Clause */

/* Activations that take parameters, or that are composed of several nodes. */

#include <math.h>

#include "onnx/operator.h"

static struct qnn_node *
with_alpha(struct qnn_graph *graph, enum qnn_unary kind, struct qnn_node *x, float alpha)
{
	return qnn_graph_add(
		graph,
		&(struct qnn_node){.op = QNN_OP_UNARY, QNN_INPUTS(x), .unary = {kind, alpha}});
}

static struct qnn_node *
relu(struct qnn_graph *graph, struct qnn_node *x)
{
	return onnx_is_float(x) ? qnn_onnx_clip(graph, x, 0, INFINITY) :
				  ONNX_WITH(graph, MAX, x, 0);
}

static struct qnn_node *
read_relu(struct onnx_call *call)
{
	return relu(call->graph, call->inputs[0]);
}

/* Whether a bound is left out, or is one that a node's range can hold. */
static bool
read_fixed_bound(const struct qnn_node *bound, float *value)
{
	if (bound == NULL)
		return true;
	if (!qnn_node_is_constant(bound) || qnn_node_elements(bound) != 1)
		return false;
	*value = (float)qnn_constant_real(bound, 0);
	return *value == qnn_constant_real(bound, 0);
}

static struct qnn_node *
read_clip(struct onnx_call *call)
{
	struct qnn_node *low = qnn_onnx_input(call, 1), *high = qnn_onnx_input(call, 2);
	float min = qnn_onnx_float(call, "min", -INFINITY);
	float max = qnn_onnx_float(call, "max", INFINITY);
	struct qnn_node *x = call->inputs[0];

	if (onnx_is_float(x) && read_fixed_bound(low, &min) && read_fixed_bound(high, &max))
		return qnn_onnx_clip(call->graph, x, min, max);
	if (low != NULL)
		x = ONNX_BINARY(call->graph, MAX, x, low);
	return high != NULL ? ONNX_BINARY(call->graph, MIN, x, high) : x;
}

static struct qnn_node *
read_leaky_relu(struct onnx_call *call)
{
	return with_alpha(call->graph, QNN_UNARY_LEAKY_RELU, call->inputs[0],
			  qnn_onnx_float(call, "alpha", 0.01F));
}

static struct qnn_node *
read_prelu(struct onnx_call *call)
{
	struct qnn_node *x = call->inputs[0], *slope = call->inputs[1];
	struct qnn_graph *graph = call->graph;

	if (x->type == QDEV_IO_TYPE_FLOAT32 && qnn_node_is_constant(slope) &&
	    qnn_node_elements(slope) == 1)
		return with_alpha(graph, QNN_UNARY_LEAKY_RELU, x,
				  (float)qnn_constant_real(slope, 0));
	/* Before operator set 7, a list of slopes ran along the channels. */
	if (call->opset < 7 && slope->shape.rank == 1 && x->shape.rank > 2)
		slope = qnn_build_add_axes(graph, slope, 0, x->shape.rank - 2);
	return ONNX_BINARY(graph, LEAKY, x, slope);
}

static struct qnn_node *
read_elu(struct onnx_call *call)
{
	return with_alpha(call->graph, QNN_UNARY_ELU, call->inputs[0],
			  qnn_onnx_float(call, "alpha", 1));
}

static struct qnn_node *
read_selu(struct onnx_call *call)
{
	struct qnn_node *elu = with_alpha(call->graph, QNN_UNARY_ELU, call->inputs[0],
					  qnn_onnx_float(call, "alpha", 1.67326319F));

	return ONNX_WITH(call->graph, MUL, elu, qnn_onnx_float(call, "gamma", 1.05070102F));
}

/* max(x, 0) + min(alpha * (exp(x / alpha) - 1), 0) */
static struct qnn_node *
read_celu(struct onnx_call *call)
{
	float alpha = qnn_onnx_float(call, "alpha", 1);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0], *power, *below;

	if (alpha == 1)
		return with_alpha(graph, QNN_UNARY_ELU, x, 1);
	if (alpha > 0) {
		/* A large x over a small alpha overflows, so that side keeps x itself. */
		below = with_alpha(graph, QNN_UNARY_ELU, ONNX_WITH(graph, DIV, x, alpha), alpha);
		return qnn_build_where(graph, ONNX_WITH(graph, LESS, x, 0), below, x);
	}
	if (alpha == 0)
		return relu(graph, x);
	/* The power p is positive here. exp(p) - 1 is -ELU(-p) * exp(p), which loses no digits. */
	power = ONNX_WITH(graph, DIV, qnn_onnx_clip(graph, x, -INFINITY, 0), alpha);
	below = with_alpha(graph, QNN_UNARY_ELU, ONNX_WITH(graph, MUL, power, -1), -alpha);
	below = ONNX_BINARY(graph, MUL, below, ONNX_UNARY(graph, EXP, power));
	return ONNX_BINARY(graph, ADD, relu(graph, x), below);
}

static struct qnn_node *
read_hard_sigmoid(struct onnx_call *call)
{
	float alpha = qnn_onnx_float(call, "alpha", 0.2F);
	float beta = qnn_onnx_float(call, "beta", 0.5F);

	return qnn_onnx_clip(call->graph,
			     qnn_onnx_affine(call->graph, call->inputs[0], alpha, beta), 0, 1);
}

static struct qnn_node *
read_thresholded_relu(struct onnx_call *call)
{
	float alpha = qnn_onnx_float(call, "alpha", 1);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];
	struct qnn_node *is_above = ONNX_BINARY(graph, LESS, qnn_build_like(graph, x, alpha), x);

	return qnn_build_where(graph, is_above, x, qnn_build_like(graph, x, 0));
}

/* Zero near zero, and elsewhere x moved toward zero by the bias. */
static struct qnn_node *
read_shrink(struct onnx_call *call)
{
	const float bias = qnn_onnx_float(call, "bias", 0),
		    bound = qnn_onnx_float(call, "lambd", 0.5F);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0], *is_above, *y;

	if (!onnx_is_float(x))
		x = qnn_build_convert(graph, x, QDEV_IO_TYPE_FLOAT64, NULL);
	is_above = ONNX_BINARY(graph, LESS, qnn_build_like(graph, x, bound), x);
	y = qnn_build_where(graph, is_above, qnn_onnx_affine(graph, x, 1, -bias),
			    qnn_build_like(graph, x, 0));
	y = qnn_build_where(graph, ONNX_WITH(graph, LESS, x, -bound),
			    qnn_onnx_affine(graph, x, 1, bias), y);
	return qnn_build_convert(graph, y, call->inputs[0]->type, NULL);
}

static struct qnn_node *
read_gelu(struct onnx_call *call)
{
	static const char *const approximations[] = {"none", "tanh", NULL};
	bool is_exact = qnn_onnx_choice(call, "approximate", approximations) == 0;

	return qnn_build_unary(call->graph, is_exact ? QNN_UNARY_GELU : QNN_UNARY_GELU_TANH,
			       call->inputs[0]);
}

static struct qnn_node *
read_swish(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];
	struct qnn_node *gate = qnn_onnx_affine(graph, x, qnn_onnx_float(call, "alpha", 1), 0);

	return ONNX_BINARY(graph, MUL, x, ONNX_UNARY(graph, SIGMOID, gate));
}

static struct qnn_node *
read_mish(struct onnx_call *call)
{
	return ONNX_BINARY(
		call->graph, MUL, call->inputs[0],
		ONNX_UNARY(call->graph, TANH, ONNX_UNARY(call->graph, SOFTPLUS, call->inputs[0])));
}

static struct qnn_node *
read_softsign(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x = call->inputs[0];

	return ONNX_BINARY(graph, DIV, x, ONNX_WITH(graph, ADD, ONNX_UNARY(graph, ABS, x), 1));
}

const struct onnx_operator qnn_onnx_activation_operators[] = {
	{"Relu", read_relu, 1, 0, 0},
	{"Clip", read_clip, 1, 0, 0},
	{"LeakyRelu", read_leaky_relu, 1, 0, 0},
	{"PRelu", read_prelu, 2, ONNX_WIDENS, 0},
	{"Elu", read_elu, 1, 0, 0},
	{"Selu", read_selu, 1, ONNX_WIDENS, 0},
	{"Celu", read_celu, 1, ONNX_WIDENS, 0},
	{"HardSigmoid", read_hard_sigmoid, 1, ONNX_WIDENS, 0},
	{"ThresholdedRelu", read_thresholded_relu, 1, ONNX_WIDENS, 0},
	{"Gelu", read_gelu, 1, 0, 0},
	{"com.microsoft.Gelu", read_gelu, 1, 0, 0},
	{"Swish", read_swish, 1, ONNX_WIDENS, 0},
	{"Shrink", read_shrink, 1, ONNX_WIDENS, 0},
	{"Mish", read_mish, 1, ONNX_WIDENS, 0},
	{"Softsign", read_softsign, 1, ONNX_WIDENS, 0},
	{0},
};
