/* SPDX-License-Identifier: BSD-3-Clause */

/* The parts of the search for a cell. */

#ifndef QNN_OPS_SEQUENCE_CELL_TRACE_H
#define QNN_OPS_SEQUENCE_CELL_TRACE_H

#include "ops/sequence/cell_form.h"

/* Elements of a span's tensor that belong to one trip. */
size_t qnn_span_row_length(const struct qnn_cell_form *form, struct qnn_span span);

/* Notes that the cell computes a span's node. False once the search has taken too long. */
bool qnn_span_visit(struct qnn_cell_form *form, struct qnn_span span);

/* Follows a span back through the nodes that only move it. */
struct qnn_span qnn_span_resolve(struct qnn_cell_form *form, struct qnn_span span);

/* The same for all of a node of the body. */
struct qnn_span qnn_span_of(struct qnn_cell_form *form, const struct qnn_node *node);

/* What an elementwise node reads of an operand, resolved. Its node is NULL if that is no span. */
struct qnn_span qnn_span_operand(struct qnn_cell_form *form, struct qnn_span span,
				 uint32_t operand);

/* The operand of a span that is the given function of it. Its node is NULL for any other span. */
struct qnn_span qnn_span_argument(struct qnn_cell_form *form, struct qnn_span span,
				  enum qnn_unary kind);

/* Whether a span is a constant with one value throughout. */
bool qnn_span_is_uniform(const struct qnn_cell_form *form, struct qnn_span span, double *value);

static inline bool
qnn_span_equal(struct qnn_span a, struct qnn_span b)
{
	return a.node == b.node && a.first == b.first && a.is_sequence == b.is_sequence;
}

/* The value of one unit in a span of a constant. A constant of one element serves all units. */
double qnn_span_constant(struct qnn_span span, size_t unit);

/* Splits the operand of a gate's activation into the shares of the input and of the state. */
bool qnn_gate_find(struct qnn_cell_form *form, struct qnn_span sum, struct qnn_gate *gate,
		   bool may_reset);

#endif /* QNN_OPS_SEQUENCE_CELL_TRACE_H */
