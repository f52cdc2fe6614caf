/* SPDX-License-Identifier: BSD-3-Clause */

/* Moves data with plain strided loops, for constant folding and precise mode. */

#include "graph/move.h"

#include <string.h>

/* Columns of a transposition that are done together, so that their lines stay in the cache. */
#define STRIP_WIDTH 16

/* One axis of a copy, with its strides in bytes. */
struct run {
	size_t length;
	ptrdiff_t to, from;
};

struct copy {
	uint32_t rank;
	struct run runs[QNN_MAX_RANK];
	size_t element_size;
};

static inline __attribute__((always_inline)) void
copy_strips(char *to, const char *from, struct run rows, struct run columns, size_t size)
{
	for (size_t first = 0; first < columns.length; first += STRIP_WIDTH) {
		ptrdiff_t end = (ptrdiff_t)QNN_MIN(first + STRIP_WIDTH, columns.length);

		for (ptrdiff_t row = 0; row < (ptrdiff_t)rows.length; row++)
			for (ptrdiff_t column = (ptrdiff_t)first; column < end; column++)
				memcpy(to + (row * rows.to + column * columns.to),
				       from + (row * rows.from + column * columns.from), size);
	}
}

static void
copy_plane(char *to, const char *from, struct run rows, struct run columns, size_t size)
{
	/* A constant size makes each memcpy() one move. */
	if (size == 1)
		copy_strips(to, from, rows, columns, 1);
	else if (size == 4)
		copy_strips(to, from, rows, columns, 4);
	else if (size == 8)
		copy_strips(to, from, rows, columns, 8);
	else
		copy_strips(to, from, rows, columns, size);
}

/*
 * Drops axes of length 1, and joins neighbours that one stride can walk. A last axis without gaps
 * becomes one larger element.
 */
static void
simplify(struct copy *copy)
{
	struct run *runs = copy->runs;
	uint32_t rank = 0;

	for (uint32_t axis = 0; axis < copy->rank; axis++) {
		struct run run = runs[axis];

		if (run.length == 1)
			continue;
		if (rank > 0 && runs[rank - 1].to == run.to * (ptrdiff_t)run.length &&
		    runs[rank - 1].from == run.from * (ptrdiff_t)run.length)
			run.length *= runs[--rank].length;
		runs[rank++] = run;
	}
	if (rank > 0 && runs[rank - 1].to == (ptrdiff_t)copy->element_size &&
	    runs[rank - 1].from == runs[rank - 1].to)
		copy->element_size *= runs[--rank].length;
	copy->rank = rank;
}

static void
run_copy(struct copy *copy, char *to, const char *from)
{
	const struct run unit = {1, 0, 0};
	size_t nb_planes = 1;

	simplify(copy);

	struct run columns = copy->rank > 0 ? copy->runs[--copy->rank] : unit;
	struct run rows = copy->rank > 0 ? copy->runs[--copy->rank] : unit;

	for (uint32_t axis = 0; axis < copy->rank; axis++)
		nb_planes *= copy->runs[axis].length;
	for (size_t plane = 0; plane < nb_planes; plane++) {
		ptrdiff_t to_offset = 0, from_offset = 0;
		size_t rest = plane;

		for (uint32_t axis = copy->rank; axis-- > 0;) {
			const struct run *run = &copy->runs[axis];

			to_offset += (ptrdiff_t)(rest % run->length) * run->to;
			from_offset += (ptrdiff_t)(rest % run->length) * run->from;
			rest /= run->length;
		}
		copy_plane(to + to_offset, from + from_offset, rows, columns, copy->element_size);
	}
}

static ptrdiff_t
stride(const struct qnn_shape *shape, uint32_t axis, size_t size)
{
	return (ptrdiff_t)(qnn_shape_span(shape, axis + 1, shape->rank) * size);
}

/* From a whole tensor into the corner of a tensor that is at least as large. */
static struct copy
describe_copy(const struct qnn_shape *to, const struct qnn_shape *from, size_t size)
{
	struct copy copy = {.rank = from->rank, .element_size = size};

	for (uint32_t axis = 0; axis < from->rank; axis++)
		copy.runs[axis] = (struct run){from->dim[axis], stride(to, axis, size),
					       stride(from, axis, size)};
	return copy;
}

static void
transpose(const struct qnn_node *node, const char *x, size_t size, char *output)
{
	struct copy copy = describe_copy(&node->shape, &node->shape, size);

	for (uint32_t axis = 0; axis < copy.rank; axis++)
		copy.runs[axis].from = stride(&node->inputs[0]->shape, node->perm[axis], size);
	run_copy(&copy, output, x);
}

static void
slice(const struct qnn_node *node, const char *x, size_t size, char *output)
{
	struct copy copy = describe_copy(&node->shape, &node->shape, size);

	for (uint32_t axis = 0; axis < copy.rank; axis++) {
		ptrdiff_t unit = stride(&node->inputs[0]->shape, axis, size);

		x += unit * node->slice.start[axis];
		copy.runs[axis].from = unit * node->slice.step[axis];
	}
	run_copy(&copy, output, x);
}

static void
concat(const struct qnn_node *node, const void *const *inputs, size_t size, char *output)
{
	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		const struct qnn_shape *part = &node->inputs[i]->shape;
		struct copy copy = describe_copy(&node->shape, part, size);

		run_copy(&copy, output, inputs[i]);
		output += stride(&node->shape, node->axis, size) * part->dim[node->axis];
	}
}

static void
pad(const struct qnn_node *node, const void *const *inputs, size_t size, char *output)
{
	struct copy fill = {1, {{qnn_node_elements(node), (ptrdiff_t)size, 0}}, size};
	struct copy copy = describe_copy(&node->shape, &node->inputs[0]->shape, size);

	run_copy(&fill, output, inputs[1]);
	if (qnn_node_elements(node->inputs[0]) == 0)
		return;
	for (uint32_t axis = 0; axis < copy.rank; axis++)
		output += copy.runs[axis].to * node->pad.before[axis];
	run_copy(&copy, output, inputs[0]);
}

static bool
gather(const struct qnn_node *node, const void *const *inputs, size_t size, char *output)
{
	const struct qnn_shape *shape = &node->inputs[0]->shape;
	const union qnn_value *indices = inputs[1];
	size_t nb_indices = qnn_node_elements(node->inputs[1]);
	size_t nb_tables = qnn_shape_span(shape, 0, node->axis);
	size_t row_size = stride(shape, node->axis, size);
	uint32_t length = shape->dim[node->axis];
	const char *table = inputs[0];

	for (size_t t = 0; t < nb_tables; t++, table += length * row_size) {
		for (size_t i = 0; i < nb_indices; i++, output += row_size) {
			int64_t row = qnn_gather_position(indices[i].integer, length,
							  node->arithmetic.fails_on_negative_index);

			if (row < 0)
				return false;
			memcpy(output, table + row * row_size, row_size);
		}
	}
	return true;
}

static bool
scatter(const struct qnn_node *node, const void *const *inputs, size_t size, char *output)
{
	const union qnn_value *indices = inputs[1];
	const size_t inner = qnn_shape_span(&node->shape, node->axis + 1, node->shape.rank);
	const size_t per_table = node->inputs[1]->shape.dim[node->axis] * inner;
	const uint32_t length = node->shape.dim[node->axis];

	memcpy(output, inputs[0], qnn_node_elements(node) * size);
	for (size_t i = 0; i < qnn_node_elements(node->inputs[1]); i++) {
		const int64_t row = qnn_gather_position(indices[i].integer, length,
							node->arithmetic.fails_on_negative_index);

		if (row < 0)
			return false;
		memcpy(output + ((i / per_table * length + row) * inner + i % inner) * size,
		       (const char *)inputs[2] + i * size, size);
	}
	return true;
}

bool
qnn_move(const struct qnn_node *node, const void *const *inputs, size_t element_size, void *output)
{
	if (node->op == QNN_OP_GATHER)
		return gather(node, inputs, element_size, output);
	if (node->op == QNN_OP_SCATTER)
		return scatter(node, inputs, element_size, output);
	if (node->op == QNN_OP_TRANSPOSE)
		transpose(node, inputs[0], element_size, output);
	else if (node->op == QNN_OP_SLICE)
		slice(node, inputs[0], element_size, output);
	else if (node->op == QNN_OP_CONCAT)
		concat(node, inputs, element_size, output);
	else
		pad(node, inputs, element_size, output);
	return true;
}
