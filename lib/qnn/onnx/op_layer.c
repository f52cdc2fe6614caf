/* SPDX-License-Identifier: BSD-3-Clause */

/* Matrix products, convolution and pooling. */

#include <errno.h>
#include <inttypes.h>

#include "onnx/operator.h"

enum auto_pad {
	PAD_EXPLICIT,
	PAD_VALID,
	PAD_SAME_UPPER,
	PAD_SAME_LOWER
};

/* The windows along y and x. A 1-D layer has only x. */
struct windows {
	struct qnn_window axis[2];
};

static struct qnn_node *
transposed(struct qnn_graph *graph, struct qnn_node *matrix)
{
	return qnn_build_move_axis(graph, matrix, 0, 1);
}

/* As in NumPy, a vector is a row on the left and a column on the right, and its axis then goes. */
static struct qnn_node *
read_matmul(struct onnx_call *call)
{
	struct qnn_node *a = call->inputs[0], *b = call->inputs[1];
	bool is_row = a->shape.rank == 1, is_column = b->shape.rank == 1;
	struct qnn_graph *graph = call->graph;
	struct qnn_node *product;
	uint32_t last;

	a = qnn_build_add_axes(graph, a, is_row, 0);
	product = qnn_build_matmul(graph, a, qnn_build_add_axes(graph, b, 0, is_column));
	if (product == NULL || !(is_row || is_column))
		return product;
	last = 1U << (product->shape.rank - 1);
	return qnn_build_drop_axes(graph, product,
				   (is_row ? last >> 1 : 0) | (is_column ? last : 0));
}

static bool
is_bias(const struct qnn_node *c, uint32_t nb_outputs)
{
	return qnn_node_is_constant(c) && qnn_node_elements(c) == nb_outputs &&
	       (c->shape.rank == 0 || c->shape.dim[c->shape.rank - 1] == nb_outputs);
}

static struct qnn_node *
read_gemm(struct onnx_call *call)
{
	struct qnn_node *a = call->inputs[0], *b = call->inputs[1], *c = qnn_onnx_input(call, 2);
	bool b_is_transposed = qnn_onnx_int(call, "transB", 0) != 0;
	float alpha = qnn_onnx_float(call, "alpha", 1);
	float beta = qnn_onnx_float(call, "beta", 1);
	struct qnn_graph *graph = call->graph;
	struct qnn_node *y, *bias = NULL;

	if (a->shape.rank != 2 || b->shape.rank != 2 || (c != NULL && c->shape.rank > 2))
		return qnn_graph_fail(graph, -EINVAL, "its operands must be matrices");
	if (qnn_onnx_int(call, "transA", 0) != 0)
		a = transposed(graph, a);
	c = c != NULL && beta != 0 ? qnn_onnx_affine(graph, c, beta, 0) : NULL;

	if (qnn_node_is_constant(b)) {
		if (c != NULL && alpha == 1 && is_bias(c, b->shape.dim[!b_is_transposed]))
			bias = qnn_build_flatten(graph, c);
		y = qnn_onnx_dense(graph, a, b_is_transposed ? b : transposed(graph, b), bias);
	} else {
		y = qnn_build_matmul(graph, a, b_is_transposed ? transposed(graph, b) : b);
	}
	y = qnn_onnx_affine(graph, y, alpha, 0);
	return c != NULL && bias == NULL ? ONNX_BINARY(graph, ADD, y, c) : y;
}

/* The number of spatial axes, or 0 for a tensor that is no 1-D or 2-D image. */
static uint32_t
spatial_rank(struct qnn_graph *graph, const struct qnn_node *x)
{
	if (x->shape.rank == 3 || x->shape.rank == 4)
		return x->shape.rank - 2;
	qnn_graph_fail(graph, x->shape.rank < 3 ? -EINVAL : -ENOTSUP,
		       "an operand has rank %u; only 1-D and 2-D layers are supported",
		       x->shape.rank);
	return 0;
}

/* [N, C, (H,) W] -> [N, H, W, C]. The transposes are outermost, so that neighbours' cancel. */
static struct qnn_node *
to_channels_last(struct qnn_graph *graph, struct qnn_node *x)
{
	const uint32_t *dim = x->shape.dim;
	uint32_t rank = x->shape.rank;

	x = qnn_build_move_axis(graph, x, 1, rank - 1);
	return rank == 4 ? x : ONNX_RESHAPE(graph, x, dim[0], 1, dim[2], dim[1]);
}

static struct qnn_node *
to_channels_first(struct qnn_graph *graph, struct qnn_node *x, uint32_t rank)
{
	if (rank == 3)
		x = qnn_build_drop_axes(graph, x, 1U << 1);
	return qnn_build_move_axis(graph, x, rank - 1, 1);
}

/* One of the count values of a list attribute. */
static uint32_t
list_item(const struct onnx_call *call, const char *name, size_t index, size_t count,
	  uint32_t fallback)
{
	struct onnx_ints list = qnn_onnx_ints(call, name, ONNX_NO_INPUT);
	int64_t min = QNN_MIN(fallback, 1);

	if (list.count == 0)
		return fallback;
	if (list.count != count)
		qnn_graph_fail(call->graph, -EINVAL, "'%s' has %zu values, not %zu", name,
			       list.count, count);
	else if (list.values[index] < min || (uint64_t)list.values[index] > QNN_MAX_ELEMENTS)
		qnn_graph_fail(call->graph, list.values[index] < min ? -EINVAL : -ENOTSUP,
			       "'%s' holds %" PRId64, name, list.values[index]);
	else
		return list.values[index];
	return fallback;
}

/* The kernel gives the default sizes, and is NULL for a pool. */
static bool
read_windows(const struct onnx_call *call, const struct qnn_shape *kernel, struct windows *windows)
{
	static const char *const modes[] = {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", NULL};
	enum auto_pad mode = qnn_onnx_choice(call, "auto_pad", modes);
	uint32_t count = spatial_rank(call->graph, call->inputs[0]);

	windows->axis[0] = (struct qnn_window){.size = 1, .stride = 1, .dilation = 1};
	for (uint32_t i = 0; i < count; i++) {
		struct qnn_window *window = &windows->axis[2 - count + i];

		*window = (struct qnn_window){
			.size = list_item(call, "kernel_shape", i, count,
					  kernel != NULL ? kernel->dim[2 + i] : 0),
			.stride = list_item(call, "strides", i, count, 1),
			.dilation = list_item(call, "dilations", i, count, 1),
		};
		if (window->size == 0)
			return qnn_graph_fail(call->graph, -EINVAL, "its kernel has no size");
		if (mode == PAD_EXPLICIT) {
			window->pad_before = list_item(call, "pads", i, 2 * (size_t)count, 0);
			window->pad_after =
				list_item(call, "pads", count + i, 2 * (size_t)count, 0);
		} else if (mode != PAD_VALID) {
			qnn_window_pad_same(window, call->inputs[0]->shape.dim[2 + i],
					    mode == PAD_SAME_LOWER);
		}
	}
	return count > 0 && call->graph->status == 0;
}

static struct qnn_node *
read_conv(struct onnx_call *call)
{
	struct qnn_node *x = call->inputs[0], *weights = call->inputs[1];
	int64_t groups = qnn_onnx_int(call, "group", 1);
	struct qnn_node *operands[3] = {[2] = qnn_onnx_input(call, 2)};
	struct qnn_graph *graph = call->graph;
	struct qnn_node *y;
	struct windows windows;

	if (weights->shape.rank != x->shape.rank)
		return qnn_graph_fail(graph, -EINVAL, "the weights have rank %u, the input %u",
				      weights->shape.rank, x->shape.rank);
	if (groups < 1 || groups > UINT32_MAX)
		return qnn_graph_fail(graph, -EINVAL, "'group' is %" PRId64, groups);
	if (!read_windows(call, &weights->shape, &windows))
		return NULL;
	operands[0] = to_channels_last(graph, x);
	operands[1] = to_channels_last(graph, weights);
	y = qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_CONV,
						    .inputs = operands,
						    .nb_inputs = operands[2] != NULL ? 3 : 2,
						    .conv = {windows.axis[0], windows.axis[1],
							     .groups = groups}});
	return to_channels_first(graph, y, x->shape.rank);
}

/* How far ceil_mode's extra window passes the padding. It must start before the padding does. */
static uint32_t
overhang(const struct qnn_window *window, uint32_t length)
{
	int64_t extent = (int64_t)(window->size - 1) * window->dilation + 1;
	int64_t room = (int64_t)length + window->pad_before + window->pad_after - extent;
	int64_t last_start = QNN_ROUND_UP(QNN_MAX(room, 0), window->stride);

	if (last_start >= (int64_t)length + window->pad_before || room <= -(int64_t)window->stride)
		return 0;
	return last_start - room;
}

/* Turns the windows' padding into zeros in the image. */
static struct qnn_node *
pad_image(struct qnn_graph *graph, struct qnn_node *image, struct windows *windows)
{
	struct qnn_node *zero = qnn_build_like(graph, image, 0);
	struct qnn_node pad = {.op = QNN_OP_PAD, QNN_INPUTS(image, zero)};

	for (int i = 0; i < 2; i++) {
		pad.pad.before[1 + i] = windows->axis[i].pad_before;
		pad.pad.after[1 + i] = windows->axis[i].pad_after;
		windows->axis[i].pad_before = 0;
		windows->axis[i].pad_after = 0;
	}
	return qnn_graph_add(graph, &pad);
}

static struct qnn_node *
read_pool(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;
	enum qnn_pool kind = call->variant;
	uint32_t extra[2] = {0};
	struct windows windows;
	struct qnn_node *image;

	if (!read_windows(call, NULL, &windows))
		return NULL;
	image = to_channels_last(graph, call->inputs[0]);
	for (int i = 0; image != NULL && i < 2 && qnn_onnx_int(call, "ceil_mode", 0) != 0; i++)
		extra[i] = overhang(&windows.axis[i], image->shape.dim[1 + i]);
	if (kind == QNN_POOL_AVERAGE && qnn_onnx_int(call, "count_include_pad", 0) != 0) {
		/* The stated padding counts towards the average, but an overhang does not. */
		if (extra[0] + extra[1] > 0)
			image = pad_image(graph, image, &windows);
		else
			kind = QNN_POOL_AVERAGE_PADDED;
	}
	windows.axis[0].pad_after += extra[0];
	windows.axis[1].pad_after += extra[1];
	image = qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_POOL,
							QNN_INPUTS(image),
							.pool = {windows.axis[0], windows.axis[1],
								 .kind = kind}});
	return to_channels_first(graph, image, call->inputs[0]->shape.rank);
}

const struct onnx_operator qnn_onnx_layer_operators[] = {
	{"Gemm", read_gemm, 2, ONNX_WIDENS, 0},
	{"MatMul", read_matmul, 2, 0, 0},
	{"Conv", read_conv, 2, 0, 0},
	/* It only picks among elements, since a larger quantized value is a larger real one. */
	{"MaxPool", read_pool, 1, ONNX_MOVES, QNN_POOL_MAX},
	{"AveragePool", read_pool, 1, 0, QNN_POOL_AVERAGE},
	{0},
};
