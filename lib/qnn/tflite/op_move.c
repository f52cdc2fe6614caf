/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that keep all of their data and rearrange, join, repeat or pad it. */

#include <errno.h>
#include <inttypes.h>

#include "tflite/operator.h"

/* Fields of the options. */
enum {
	CONCAT_ACTIVATION = 1,
	PACK_AXIS = 1,
	BLOCK_SIZE = 0,
};

static struct qnn_node *
read_transpose(const struct tflite_call *call)
{
	uint32_t rank = call->inputs[0]->shape.rank, perm[QNN_MAX_RANK] = {0};
	struct tflite_ints axes = qnn_tflite_ints_of(call, 1, rank);

	for (uint32_t i = 0; i < rank; i++)
		perm[i] = qnn_build_axis(call->graph, axes.values[i], rank);
	return qnn_build_transpose(call->graph, call->inputs[0], perm);
}

/* In float32 and in this order, which is how TFLite brings a part to the result's scale. */
static struct qnn_node *
rescale_part(const struct tflite_call *call, struct qnn_node *part)
{
	struct qnn_graph *graph = call->graph;
	struct qnn_quant steps = call->out.quant;

	if (part->quant.count != 1 || steps.count != 1 || qnn_quant_equal(&part->quant, &steps))
		return qnn_build_relabel(graph, part, &steps);

	float ratio = part->quant.scale[0] * (1 / steps.scale[0]);
	float offset = -(float)part->quant.zero_point[0] * ratio;

	part = qnn_build_convert(graph, qnn_build_relabel(graph, part, NULL), QDEV_IO_TYPE_FLOAT32,
				 NULL);
	part = qnn_build_with_scalar(graph, QNN_BINARY_MUL, part, ratio);
	part = qnn_build_with_scalar(graph, QNN_BINARY_ADD, part, offset);
	steps.scale = &(const float){1};
	return qnn_build_relabel(graph, qnn_build_convert(graph, part, call->out.type, &steps),
				 &call->out.quant);
}

static struct qnn_node *
join(const struct tflite_call *call, uint32_t axis)
{
	struct qnn_node concat = {.op = QNN_OP_CONCAT, .inputs = call->inputs, .axis = axis};

	for (uint32_t i = 0; i < call->nb_inputs && call->graph->status == 0; i++) {
		struct qnn_node *part = call->inputs[i];

		if (part->type != call->out.type)
			return qnn_graph_fail(
				call->graph, -EINVAL, "input %u is %s, but the result %s", i,
				qdev_io_type_name(part->type), qdev_io_type_name(call->out.type));
		call->inputs[i] = rescale_part(call, part);
	}
	concat.nb_inputs = call->nb_inputs;
	return qnn_graph_add(call->graph, &concat);
}

static struct qnn_node *
read_concat(const struct tflite_call *call)
{
	int32_t axis = qnn_fb_i32(call->options, TFLITE_CONCAT_AXIS, 0);

	/* TFLite refuses this too. */
	if (qnn_tflite_activation(call, CONCAT_ACTIVATION).is_set)
		return qnn_graph_fail(call->graph, -ENOTSUP, "a fused activation is not supported");
	return join(call, qnn_build_axis(call->graph, axis, call->inputs[0]->shape.rank));
}

static struct qnn_node *
read_pack(const struct tflite_call *call)
{
	uint32_t rank = call->inputs[0]->shape.rank;
	uint32_t axis =
		qnn_build_axis(call->graph, qnn_fb_i32(call->options, PACK_AXIS, 0), rank + 1);

	for (uint32_t i = 0; i < call->nb_inputs && call->graph->status == 0; i++) {
		struct qnn_shape shape = call->inputs[i]->shape;

		if (shape.rank != rank)
			return qnn_graph_fail(call->graph, -EINVAL, "input %u has rank %u, not %u",
					      i, shape.rank, rank);
		qnn_tflite_insert_dim(call->graph, &shape, axis, 1);
		call->inputs[i] = qnn_build_reshape(call->graph, call->inputs[i], &shape);
	}
	return join(call, axis);
}

/* The amounts are pairs of before and after, for the axes from the first given one on. */
static struct qnn_node *
pad(const struct tflite_call *call, const struct tflite_ints *amounts, uint32_t first,
    struct qnn_node *fill)
{
	struct qnn_node *x = qnn_build_relabel(call->graph, call->inputs[0], &call->out.quant);
	struct qnn_node node = {.op = QNN_OP_PAD, QNN_INPUTS(x, NULL)};

	fill = fill != NULL ? qnn_build_relabel(call->graph, fill, &call->out.quant) :
			      qnn_build_zero(call->graph, x);
	node.inputs[1] = qnn_build_reshape(call->graph, fill, &(struct qnn_shape){0});
	for (uint32_t i = 0; i < amounts->count && call->graph->status == 0; i++) {
		uint32_t *side = i % 2 == 0 ? node.pad.before : node.pad.after;

		if (amounts->values[i] < 0)
			return qnn_graph_fail(call->graph, -EINVAL, "the padding is %" PRId64,
					      amounts->values[i]);
		side[first + i / 2] = (uint32_t)amounts->values[i];
	}
	return qnn_graph_add(call->graph, &node);
}

static struct qnn_node *
read_pad(const struct tflite_call *call)
{
	struct tflite_ints amounts = qnn_tflite_ints_of(call, 1, 2 * call->inputs[0]->shape.rank);

	return pad(call, &amounts, 0, qnn_tflite_input(call, 2));
}

static struct qnn_node *
read_tile(const struct tflite_call *call)
{
	struct tflite_ints repeats = qnn_tflite_ints_of(call, 1, call->inputs[0]->shape.rank);

	return qnn_build_tile(call->graph, call->inputs[0], repeats.values);
}

/* Reshapes x to six dimensions, permutes those, and reshapes the result to four. */
static struct qnn_node *
shuffle(struct qnn_graph *graph, struct qnn_node *x, const int64_t *from, const uint32_t *perm,
	const int64_t *to)
{
	x = qnn_build_transpose(graph, qnn_build_reshape_dims(graph, x, from, 6), perm);
	return qnn_build_reshape_dims(graph, x, to, 4);
}

/* An image and the blocks that it is cut into. A sequence is an image of width 1. */
struct blocks {
	int64_t batch, height, width, channels;
	int64_t y, x;
};

static struct blocks
describe_blocks(struct qnn_graph *graph, const struct qnn_node *image, int64_t y, int64_t x)
{
	if (y < 1 || x < 1 || y * x > (int64_t)QNN_MAX_ELEMENTS)
		qnn_graph_fail(graph, -EINVAL, "the block is %" PRId64 " by %" PRId64, y, x);
	if (graph->status != 0)
		return (struct blocks){.y = 1, .x = 1};

	const uint32_t *dim = image->shape.dim;
	uint32_t rank = image->shape.rank;

	return (struct blocks){dim[0], dim[1], rank == 4 ? dim[2] : 1, dim[rank - 1], y, x};
}

/* The block's size along each spatial axis. */
static struct tflite_ints
read_block(const struct tflite_call *call)
{
	uint32_t rank = call->inputs[0]->shape.rank;
	struct tflite_ints block = {0};

	if (rank == 3 || rank == 4)
		block = qnn_tflite_ints_of(call, 1, rank - 2);
	else
		qnn_graph_fail(call->graph, -EINVAL, "the input has rank %u, not 3 or 4", rank);
	if (rank == 3)
		block.values[1] = 1;
	return block;
}

/* Drops the width that a sequence was given. */
static struct qnn_node *
restore_rank(const struct tflite_call *call, struct qnn_node *image)
{
	return call->inputs[0]->shape.rank == 4 ? image :
						  qnn_build_drop_axes(call->graph, image, 1U << 2);
}

static struct qnn_node *
read_space_to_batch(const struct tflite_call *call)
{
	struct tflite_ints block = read_block(call);
	struct tflite_ints amounts = qnn_tflite_ints_of(call, 2, 2 * block.count);
	struct qnn_node *image = pad(call, &amounts, 1, NULL);
	struct blocks b = describe_blocks(call->graph, image, block.values[0], block.values[1]);
	int64_t from[] = {b.batch, b.height / b.y, b.y, b.width / b.x, b.x, b.channels};
	int64_t to[] = {-1, from[1], from[3], b.channels};

	return restore_rank(call,
			    shuffle(call->graph, image, from, (uint32_t[]){2, 4, 0, 1, 3, 5}, to));
}

static struct qnn_node *
read_batch_to_space(const struct tflite_call *call)
{
	struct tflite_ints block = read_block(call);
	struct tflite_ints crops = qnn_tflite_ints_of(call, 2, 2 * block.count);
	struct blocks b =
		describe_blocks(call->graph, call->inputs[0], block.values[0], block.values[1]);
	int64_t from[] = {b.y, b.x, -1, b.height, b.width, b.channels};
	int64_t to[] = {-1, b.height * b.y, b.width * b.x, b.channels};
	struct qnn_node *image =
		shuffle(call->graph, call->inputs[0], from, (uint32_t[]){2, 3, 0, 4, 1, 5}, to);

	for (size_t i = 0; i < QNN_MIN(block.count, 2) && image != NULL; i++) {
		int64_t before = crops.values[2 * i], after = crops.values[2 * i + 1];
		int64_t count = to[1 + i] - before - after;

		if (before < 0 || after < 0 || count < 0)
			return qnn_graph_fail(call->graph, -EINVAL,
					      "it cannot crop %" PRId64 " and %" PRId64, before,
					      after);
		image = qnn_build_slice(call->graph, image, (uint32_t)(1 + i), (uint32_t)before,
					(uint32_t)count);
	}
	return restore_rank(call, image);
}

static struct qnn_node *
read_space_and_depth(const struct tflite_call *call)
{
	static const uint32_t perm[] = {0, 1, 3, 2, 4, 5};
	int64_t n = qnn_fb_i32(call->options, BLOCK_SIZE, 0);
	bool to_depth = call->variant;

	if (call->inputs[0]->shape.rank != 4)
		return qnn_graph_fail(call->graph, -EINVAL, "the input's rank is not 4");

	struct blocks b = describe_blocks(call->graph, call->inputs[0], n, n);

	if (to_depth)
		return shuffle(
			call->graph, call->inputs[0],
			(int64_t[]){b.batch, b.height / b.y, n, b.width / b.x, n, b.channels}, perm,
			(int64_t[]){b.batch, b.height / b.y, b.width / b.x, -1});
	return shuffle(call->graph, call->inputs[0],
		       (int64_t[]){b.batch, b.height, b.width, n, n, -1}, perm,
		       (int64_t[]){b.batch, b.height * n, b.width * n, -1});
}

const struct tflite_operator qnn_tflite_move_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_TRANSPOSE] = {read_transpose, .nb_required = 2},
	[TFLITE_OP_CONCATENATION] = {read_concat, TFLITE_ALL_INPUTS,
				     .options = TFLITE_OPTIONS_CONCAT},
	[TFLITE_OP_PACK] = {read_pack, TFLITE_ALL_INPUTS, .options = TFLITE_OPTIONS_PACK},
	[TFLITE_OP_PAD] = {read_pad, .nb_required = 2},
	[TFLITE_OP_PADV2] = {read_pad, .nb_required = 2},
	[TFLITE_OP_TILE] = {read_tile, .nb_required = 2},
	[TFLITE_OP_SPACE_TO_BATCH_ND] = {read_space_to_batch, .nb_required = 3},
	[TFLITE_OP_BATCH_TO_SPACE_ND] = {read_batch_to_space, .nb_required = 3},
	[TFLITE_OP_SPACE_TO_DEPTH] = {read_space_and_depth, 1, TFLITE_OPTIONS_SPACE_TO_DEPTH,
				      .variant = true},
	[TFLITE_OP_DEPTH_TO_SPACE] = {read_space_and_depth, 1,
				      .options = TFLITE_OPTIONS_DEPTH_TO_SPACE},
};
