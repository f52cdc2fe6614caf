/* SPDX-License-Identifier: BSD-3-Clause */

/* The motifs of random graphs that move data. */

#include "graph/compose.h"
#include "random_motifs.h"

static struct tensor
motif_transpose(struct tensor x)
{
	uint32_t perm[QNN_MAX_RANK] = {0};

	for (uint32_t axis = 0; axis < x.node->shape.rank; axis++) {
		uint32_t other = random_below(axis + 1);

		perm[axis] = perm[other];
		perm[other] = axis;
	}
	return moved(x, qnn_build_transpose(graph, x.node, perm));
}

static struct tensor
motif_quantize_per_axis(struct tensor x)
{
	uint32_t axis = random_below(x.node->shape.rank);

	x = converted(x, INT8, random_quant(INT8, x.size, x.node->shape.dim[axis], axis));
	return converted(one_in(2) ? motif_transpose(x) : x, FLOAT32, PLAIN);
}

static struct tensor
motif_slice(struct tensor x)
{
	struct qnn_node node = {.op = QNN_OP_SLICE, QNN_INPUTS(x.node), .shape = x.node->shape};

	for (uint32_t axis = 0; axis < node.shape.rank; axis++) {
		uint32_t length = node.shape.dim[axis];
		uint32_t start = one_in(2) ? 0 : random_below(length);
		int32_t step = PICK(int32_t, 1, 1, 1, 1, 2, -1, -3, 0);

		node.slice.start[axis] = start;
		node.slice.step[axis] = step;
		node.shape.dim[axis] =
			step == 0 ? 1 + random_below(3) :
				    1 + (step > 0 ? (length - 1 - start) / step : start / -step);
	}
	return moved(x, qnn_graph_add(graph, &node));
}

static struct tensor
motif_concat(struct tensor x)
{
	struct qnn_shape shape = x.node->shape;
	uint32_t axis = random_below(shape.rank);

	if (one_in(2))
		shape.dim[axis] = 1 + random_below(5);

	struct tensor y = operand_like(x.node, shape, true);
	struct qnn_node node = {
		.op = QNN_OP_CONCAT, QNN_INPUTS(x.node, y.node, x.node), .axis = axis};

	node.nb_inputs -= !one_in(4);
	return (struct tensor){qnn_graph_add(graph, &node), fmax(x.size, y.size),
			       fmax(x.error, y.error)};
}

static struct tensor
motif_pad(struct tensor x)
{
	double value = one_in(3) ? 1 : 0;
	struct tensor fill = constant_like(x.node, (struct qnn_shape){0}, value, value, true);
	struct qnn_node node = {.op = QNN_OP_PAD, QNN_INPUTS(x.node, fill.node)};

	for (int i = 0; i < 2; i++) {
		uint32_t axis =
			x.node->shape.rank - 1 - random_below(QNN_MIN(x.node->shape.rank, 3));

		node.pad.before[axis] = random_below(3);
		node.pad.after[axis] = random_below(3);
	}
	x.size = fmax(x.size, fill.size);
	return moved(x, qnn_graph_add(graph, &node));
}

static struct tensor
motif_gather(struct tensor x)
{
	uint32_t axis = random_below(x.node->shape.rank);
	float last = (float)x.node->shape.dim[axis] - 1;
	float first = graph->signature.format == QNN_FORMAT_ONNX ? -last - 1 : 0;
	struct qnn_shape shape = SHAPE(1 + random_below(5));
	enum qdev_io_type type = PICK(int, INT32, INT64, INT16);
	struct qnn_node *indices = one_in(2) ?
					   convert(random_floats(shape, first, last), type, PLAIN) :
					   clip(typed_input(type, PLAIN, shape), first, last);

	return moved(x, ADD(GATHER, QNN_INPUTS(x.node, indices), .axis = axis));
}

/* Joins two axes, splits one, or adds one. */
static struct tensor
motif_reshape(struct tensor x)
{
	const struct qnn_shape *old = &x.node->shape;
	uint32_t at = random_below(old->rank), part = 1 + random_below(3);
	bool joins = at + 1 < old->rank && (one_in(2) || old->rank > 4);
	struct qnn_shape shape = {0};

	for (uint32_t axis = 0; axis < old->rank; axis++) {
		uint32_t length = old->dim[axis];

		if (axis == at && joins) {
			length *= old->dim[++axis];
		} else if (axis == at && length % part == 0 && old->rank < 6) {
			shape.dim[shape.rank++] = part;
			length /= part;
		}
		shape.dim[shape.rank++] = length;
	}
	return moved(x, qnn_build_reshape(graph, x.node, &shape));
}

/* Views of a tensor that is large enough for whole vectors of any type, and with ragged ends. */
static struct tensor
motif_large_view(struct tensor x)
{
	if (graph->signature.nb_inputs > 4 || x.node->quant.count > 1)
		return (struct tensor){0};
	x = (struct tensor){typed_input(x.node->type, x.node->quant,
					SHAPE(1 + random_below(2), 14 + random_below(20),
					      14 + random_below(30))),
			    2.1, 0};
	return one_in(2) ? motif_transpose(x) : motif_slice(x);
}

/* One index along the axis for each element of a tensor with a new length there. */
static struct qnn_node *
element_indices(const struct qnn_node *x, uint32_t axis)
{
	struct qnn_shape shape = x->shape;

	shape.dim[axis] = 1 + random_below(4);
	return clip(typed_input(PICK(int, INT32, INT64), PLAIN, shape), 0,
		    (float)x->shape.dim[axis] - 1);
}

static struct tensor
motif_gather_elements(struct tensor x)
{
	const uint32_t axis = random_below(x.node->shape.rank);

	return moved(x,
		     qnn_build_gather_elements(graph, x.node, element_indices(x.node, axis), axis));
}

static struct tensor
motif_scatter(struct tensor x)
{
	const uint32_t axis = random_below(x.node->shape.rank);
	struct qnn_node *indices = element_indices(x.node, axis);
	const struct tensor updates = operand_like(x.node, indices->shape, true);

	return (struct tensor){
		ADD(SCATTER, QNN_INPUTS(x.node, indices, updates.node), .axis = axis),
		fmax(x.size, updates.size), fmax(x.error, updates.error)};
}

const struct motif move_motifs[] = {
	{motif_scatter, 1, true},
	{motif_gather_elements, 1, true},
	{motif_large_view, 1, true},
	{motif_quantize_per_axis, 1, false},
	{motif_transpose, 3, true},
	{motif_slice, 3, true},
	{motif_concat, 3, true},
	{motif_pad, 2, true},
	{motif_gather, 1, true},
	{motif_reshape, 2, true},
	{0},
};
