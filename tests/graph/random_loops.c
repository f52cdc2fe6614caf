/* SPDX-License-Identifier: BSD-3-Clause */

/* The motifs of random graphs that make loops. */

#include "graph/compose_math.h"
#include "graph/scan.h"
#include "random_cell.h"
#include "random_motifs.h"

static struct qnn_node *
scaled_by(struct qnn_node *x, float factor)
{
	return qnn_build_with_scalar(graph, QNN_BINARY_MUL, x, factor);
}

/* The last axis backwards, which makes a next value a view of a carry. */
static struct qnn_node *
mirrored(struct qnn_node *x)
{
	struct qnn_node slice = {.op = QNN_OP_SLICE, QNN_INPUTS(x), .shape = x->shape};

	for (uint32_t axis = 0; axis < x->shape.rank; axis++) {
		slice.slice.start[axis] = axis + 1 == x->shape.rank ? x->shape.dim[axis] - 1 : 0;
		slice.slice.step[axis] = axis + 1 == x->shape.rank ? -1 : 1;
	}
	return qnn_graph_add(graph, &slice);
}

/* Work on the item alone, which a pass may move out of the loop. It enlarges no value or error. */
static struct qnn_node *
prepared(struct qnn_node *item)
{
	const uint32_t width = item->shape.rank > 0 ? item->shape.dim[item->shape.rank - 1] : 0;

	if (width > 0 && one_in(3))
		item = ADD(DENSE, QNN_INPUTS(item, random_floats(SHAPE(width, width), -1.0 / width,
								 1.0 / width)));
	if (one_in(3))
		item = BINARY(MUL, item,
			      random_floats(item->shape.rank > 0 ? broadcastable(item->shape) :
								   item->shape,
					    -1, 1));
	if (one_in(3))
		item = mirrored(item);
	return one_in(3) ? qnn_build_unary(graph, QNN_UNARY_TANH, item) : item;
}

/*
 * Two carries chase the items of x. Each trip averages, so neither values nor errors grow. The
 * result has the shape of x if it is collected, and else that of an item.
 */
static struct qnn_node *
averaging_loop(struct qnn_node *x, bool collects)
{
	struct qnn_scan *scan = qnn_scan_begin(graph, x->shape.dim[0], one_in(3));
	struct qnn_node *item = prepared(qnn_scan_item(graph, scan, x));
	struct qnn_node *first =
		qnn_build_reshape(graph, qnn_build_slice(graph, x, 0, 0, 1), &item->shape);
	struct qnn_node *carries[] = {
		qnn_scan_carry(graph, scan, random_floats(item->shape, -1, 1)),
		qnn_scan_carry(graph, scan, first),
	};
	struct qnn_node *state = PICK(struct qnn_node *, carries[0], carries[1]), *results[4];

	if (item->shape.rank > 0 && scan->depth < 3 && one_in(3))
		state = averaging_loop(state, true);
	state = scaled_by(BINARY(ADD, state, one_in(4) ? BINARY(MAX, item, first) : item), 0.5f);

	struct qnn_node *nexts[] = {state, PICK(struct qnn_node *, carries[0], mirrored(carries[1]),
						mirrored(carries[0]), item, state, first)};
	struct qnn_node *collected[] = {state, PICK(struct qnn_node *, carries[0], item, first)};

	qnn_scan_end(graph, scan, &(struct qnn_scan_ends){2, carries, nexts, 2, collected},
		     results);
	return results[2 * collects + one_in(3)];
}

static struct tensor
motif_loop(struct tensor x)
{
	const double size = fmax(x.size, 1);

	if (x.node->type != FLOAT32)
		return (struct tensor){0};
	return stored(averaging_loop(x.node, x.node->shape.rank == 1 || one_in(2)), size,
		      x.error + 8 * size * KERNEL_ERROR);
}

/* Symbols, their embedding and a convolution. It starts afresh, so that its error is small. */
static struct tensor
motif_symbols(struct tensor x)
{
	const uint32_t length = 4 + random_length(), depth = random_length(),
		       width = random_length();
	const struct qnn_window point = {1, 1, 1, 0, 0};
	const struct qnn_window window = {1 + random_below(2), PICK(uint32_t, 1, 1, 2),
					  PICK(uint32_t, 1, 1, 3), random_below(3),
					  random_below(3)};
	const bool is_tall = one_in(2);
	const struct qnn_shape weights =
		is_tall ? SHAPE(width, window.size, 1, depth) : SHAPE(width, 1, window.size, depth);

	if (graph->signature.nb_inputs > 4)
		return (struct tensor){0};
	x.node = random_embedding(length, depth);
	x.node = ADD(CONV,
		     QNN_INPUTS(is_tall ? RESHAPE(x.node, 1, length, 1, depth) :
					  RESHAPE(x.node, 1, 1, length, depth),
				random_floats(weights, -0.5 / depth, 0.5 / depth),
				random_floats(SHAPE(width), -1, 1)),
		     .conv = {is_tall ? window : point, is_tall ? point : window, 1},
		     .range = one_in(2) ? RANGE(0, 1) : (struct qnn_range){0});
	if (one_in(2))
		x.node = qnn_build_reduce(graph, QNN_REDUCE_MAX, x.node, 6, true, 0, NULL);
	return stored(x.node, 2, 0);
}

static struct tensor
motif_cell(struct tensor x)
{
	if (graph->signature.nb_inputs > 2)
		return (struct tensor){0};
	x.node = random_cell();
	/* The weights are small, so that a trip damps the error of the one before. */
	return stored(x.node, 2, 2 * KERNEL_ERROR);
}

const struct motif loop_motifs[] = {
	{motif_symbols, 1, true},
	{motif_cell, 2, true},
	{motif_loop, 4, false},
	{0},
};
