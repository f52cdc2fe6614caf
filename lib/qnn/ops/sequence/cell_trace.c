/* SPDX-License-Identifier: BSD-3-Clause */

/* Follows the values of a cell's units back through slices, joins and reshapes. */

#include "ops/sequence/cell_trace.h"

#include "passes/rewrite.h"

#define MAX_VISITS 2048

static size_t
nb_rows(const struct qnn_cell_form *form, struct qnn_span span)
{
	return span.is_sequence ? form->loop->loop.body->nb_trips : 1;
}

size_t
qnn_span_row_length(const struct qnn_cell_form *form, struct qnn_span span)
{
	return qnn_node_elements(span.node) / nb_rows(form, span);
}

bool
qnn_span_visit(struct qnn_cell_form *form, struct qnn_span span)
{
	struct qnn_match *match = form->match;

	if (++form->nb_visits > MAX_VISITS)
		return false;
	for (uint32_t i = 0; i < match->nb_absorbed; i++)
		if (match->absorbed[i] == span.node)
			return true;
	return qnn_match_absorb(match, span.node);
}

/* Where in each row of its operand a slice starts, or -1 if it takes more than a run of each. */
static int64_t
slice_start(const struct qnn_node *slice, size_t rows)
{
	const struct qnn_shape *whole = &slice->inputs[0]->shape;
	int64_t start = 0;

	for (uint32_t axis = 0; axis < whole->rank; axis++) {
		const uint32_t length = slice->shape.dim[axis];

		if (length > 1 && slice->slice.step[axis] != 1)
			return -1;
		if (length == whole->dim[axis])
			continue;
		if (qnn_shape_span(whole, 0, axis) != rows)
			return -1;
		start += (int64_t)(slice->slice.start[axis] *
				   qnn_shape_span(whole, axis + 1, whole->rank));
	}
	return start;
}

/* One node further back, or the span itself. */
static struct qnn_span
step_back(const struct qnn_cell_form *form, struct qnn_span span)
{
	const struct qnn_node *node = span.node;
	const struct qnn_scan *body = form->loop->loop.body;
	const size_t rows = nb_rows(form, span);

	if (node->op == QNN_OP_ITEM && node->scan == body)
		return (struct qnn_span){node->inputs[0], span.first, true};
	if (node->scan != body && !(span.is_sequence && form->takes_input_layer))
		return span;
	if (qnn_is_plain_reshape(node))
		return (struct qnn_span){node->inputs[0], span.first, span.is_sequence};
	if (node->op == QNN_OP_SLICE && slice_start(node, rows) >= 0)
		return (struct qnn_span){node->inputs[0], span.first + slice_start(node, rows),
					 span.is_sequence};
	if (node->op != QNN_OP_CONCAT || node->scan != body ||
	    qnn_shape_span(&node->shape, 0, node->axis) != 1)
		return span;
	for (size_t i = 0, first = span.first; i < node->nb_inputs;
	     first -= qnn_node_elements(node->inputs[i++]))
		if (first < qnn_node_elements(node->inputs[i]))
			return first + form->nb_units <= qnn_node_elements(node->inputs[i]) ?
				       (struct qnn_span){node->inputs[i], first, false} :
				       span;
	return span;
}

struct qnn_span
qnn_span_resolve(struct qnn_cell_form *form, struct qnn_span span)
{
	for (;;) {
		const struct qnn_span before = step_back(form, span);

		if (before.node == span.node || !qnn_span_visit(form, span))
			return span;
		span = before;
	}
}

struct qnn_span
qnn_span_of(struct qnn_cell_form *form, const struct qnn_node *node)
{
	return qnn_span_resolve(form, (struct qnn_span){.node = node});
}

struct qnn_span
qnn_span_operand(struct qnn_cell_form *form, struct qnn_span span, uint32_t operand)
{
	const struct qnn_node *x = span.node->inputs[operand];
	const size_t count = qnn_node_elements(x);
	const struct qnn_shape *shape = &span.node->shape;

	if (count == qnn_node_elements(span.node))
		return qnn_span_resolve(form, (struct qnn_span){x, span.first, span.is_sequence});
	if (count == 1 && qnn_node_is_constant(x))
		return (struct qnn_span){.node = x};
	/* One row that all trips share. */
	if (count == qnn_span_row_length(form, span) && count == shape->dim[shape->rank - 1] &&
	    count == x->shape.dim[x->shape.rank - 1])
		return (struct qnn_span){x, span.first, false};
	return (struct qnn_span){0};
}

struct qnn_span
qnn_span_argument(struct qnn_cell_form *form, struct qnn_span span, enum qnn_unary kind)
{
	if (span.node == NULL || span.node->scan != form->loop->loop.body ||
	    span.node->op != QNN_OP_UNARY || span.node->unary.kind != kind ||
	    span.node->range.is_set)
		return (struct qnn_span){0};
	return qnn_span_operand(form, span, 0);
}

double
qnn_span_constant(struct qnn_span span, size_t unit)
{
	return qnn_constant_real(span.node,
				 qnn_node_elements(span.node) == 1 ? 0 : span.first + unit);
}

bool
qnn_span_is_uniform(const struct qnn_cell_form *form, struct qnn_span span, double *value)
{
	if (span.node == NULL || span.is_sequence || !qnn_node_is_constant(span.node))
		return false;
	*value = qnn_span_constant(span, 0);
	for (size_t unit = 1; unit < form->nb_units; unit++)
		if (qnn_span_constant(span, unit) != *value)
			return false;
	return true;
}
