/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Finds the kind of a cell, its gates and its mask. The arithmetic between the activations and the
 * next state is multiplied out into a polynomial, which is the same however it was written.
 */

#include <string.h>

#include "graph/scan.h"
#include "ops/sequence/cell_trace.h"
#include "passes/rewrite.h"

#define MAX_FACTORS 4
#define NB_TERMS (1 << MAX_FACTORS)

/* Term i is the product of the factors whose bits are set in i. No factor is squared. */
struct polynomial {
	double coefficients[NB_TERMS];
};

struct formula {
	uint32_t nb_factors;
	struct qnn_span factors[MAX_FACTORS];
	struct polynomial value;
};

static bool
add_factor(struct formula *formula, struct qnn_span span, struct polynomial *result)
{
	uint32_t i = 0;

	while (i < formula->nb_factors && !qnn_span_equal(formula->factors[i], span))
		i++;
	if (i == MAX_FACTORS)
		return false;
	formula->factors[i] = span;
	formula->nb_factors = QNN_MAX(formula->nb_factors, i + 1);
	result->coefficients[1 << i] = 1;
	return true;
}

static bool
multiply_out(const struct polynomial *a, const struct polynomial *b, struct polynomial *result)
{
	for (uint32_t i = 0; i < NB_TERMS; i++) {
		for (uint32_t j = 0; j < NB_TERMS; j++) {
			if (a->coefficients[i] == 0 || b->coefficients[j] == 0)
				continue;
			if ((i & j) != 0)
				return false;
			result->coefficients[i | j] += a->coefficients[i] * b->coefficients[j];
		}
	}
	return true;
}

/* The result starts as zero. */
static bool
expand(struct qnn_cell_form *form, struct formula *formula, struct qnn_span span,
       struct polynomial *result, int depth)
{
	const struct qnn_node *node = span.node;
	struct polynomial operands[3] = {0};

	if (node == NULL || depth == 0 || (node->range.is_set && node != form->new_c) ||
	    !qnn_is_float32(node))
		return false;
	if (node->scan != form->loop->loop.body)
		return qnn_span_is_uniform(form, span, &result->coefficients[0]);
	if (node->op != QNN_OP_SCALE &&
	    (node->op != QNN_OP_BINARY || node->binary > QNN_BINARY_MUL))
		return add_factor(formula, span, result);
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		if (!qnn_span_visit(form, span) ||
		    !expand(form, formula, qnn_span_operand(form, span, i), &operands[i],
			    depth - 1))
			return false;
	if (node->op == QNN_OP_SCALE || node->binary == QNN_BINARY_MUL) {
		*result = operands[2];
		return multiply_out(&operands[0], &operands[1], result);
	}
	for (uint32_t i = 0; i < NB_TERMS; i++)
		result->coefficients[i] =
			operands[0].coefficients[i] +
			operands[1].coefficients[i] * (node->binary == QNN_BINARY_SUB ? -1 : 1);
	return true;
}

static bool
find_formula(struct qnn_cell_form *form, struct qnn_span span, struct formula *formula)
{
	*formula = (struct formula){0};
	return expand(form, formula, span, &formula->value, QNN_MAX_LOOK_BACK / 2);
}

/* The bit of a formula's factor that is this function of something, apart from some. Or 0. */
static uint32_t
find_activation(struct qnn_cell_form *form, const struct formula *formula, enum qnn_unary kind,
		uint32_t excluded)
{
	for (uint32_t i = 0; i < formula->nb_factors; i++)
		if ((excluded >> i & 1) == 0 &&
		    qnn_span_argument(form, formula->factors[i], kind).node != NULL)
			return 1u << i;
	return 0;
}

static uint32_t
find_carry(const struct formula *formula, const struct qnn_node *carry)
{
	for (uint32_t i = 0; i < formula->nb_factors; i++)
		if (formula->factors[i].node == carry)
			return 1u << i;
	return 0;
}

/* Whether a formula is the sum of two terms, less a third. A term of 0 is left out. */
static bool
equals(const struct formula *formula, uint32_t first, uint32_t second, uint32_t subtracted)
{
	for (uint32_t i = 0; i < NB_TERMS; i++)
		if (formula->value.coefficients[i] !=
		    (i == 0 ? 0 : (i == first) + (i == second) - (i == subtracted)))
			return false;
	return true;
}

static struct qnn_span
argument_of(struct qnn_cell_form *form, const struct formula *formula, uint32_t bit)
{
	return qnn_span_operand(form, formula->factors[__builtin_ctz(bit)], 0);
}

/* c = forget * c + input * candidate, perhaps held to a range. */
static bool
find_lstm_memory(struct qnn_cell_form *form, struct qnn_span new_c)
{
	struct formula formula;

	form->new_c = new_c.node;
	if (!find_formula(form, new_c, &formula) || formula.nb_factors != MAX_FACTORS)
		return false;

	const uint32_t candidate = find_activation(form, &formula, QNN_UNARY_TANH, 0);
	const uint32_t one = find_activation(form, &formula, QNN_UNARY_SIGMOID, 0);
	const uint32_t other = find_activation(form, &formula, QNN_UNARY_SIGMOID, one);
	const uint32_t c = (NB_TERMS - 1) & ~(candidate | one | other);

	if (candidate == 0 || other == 0)
		return false;

	const uint32_t forget = formula.value.coefficients[c | one] != 0 ? one : other;
	const uint32_t input = (one | other) & ~forget;

	form->c = formula.factors[__builtin_ctz(c)].node;
	return form->c->op == QNN_OP_CARRY && form->c != form->h &&
	       qnn_node_elements(form->c) == form->nb_units &&
	       equals(&formula, forget | c, input | candidate, 0) &&
	       qnn_gate_find(form, argument_of(form, &formula, input), &form->gates[QNN_GATE_INPUT],
			     false) &&
	       qnn_gate_find(form, argument_of(form, &formula, forget),
			     &form->gates[QNN_GATE_FORGET], false) &&
	       qnn_gate_find(form, argument_of(form, &formula, candidate),
			     &form->gates[QNN_GATE_OUTPUT + 1], false);
}

/* Finds the gates behind a new h. For an LSTM it also gives the new c. */
static bool
find_gates(struct qnn_cell_form *form, struct qnn_span new_h, struct qnn_span *new_c)
{
	struct formula formula;

	if (!find_formula(form, new_h, &formula))
		return false;

	const uint32_t tanh = find_activation(form, &formula, QNN_UNARY_TANH, 0);
	const uint32_t gate = find_activation(form, &formula, QNN_UNARY_SIGMOID, 0);
	const uint32_t h = find_carry(&formula, form->h);

	if (tanh == 0)
		return false;

	const struct qnn_span argument = argument_of(form, &formula, tanh);

	if (equals(&formula, tanh, 0, 0)) {
		form->kind = QNN_CELL_SIMPLE;
		form->nb_gates = 1;
		return qnn_gate_find(form, argument, &form->gates[0], false);
	}
	if (gate != 0 && equals(&formula, gate | tanh, 0, 0)) {
		form->kind = QNN_CELL_LSTM;
		form->nb_gates = 4;
		*new_c = argument;
		return find_lstm_memory(form, argument) &&
		       qnn_gate_find(form, argument_of(form, &formula, gate),
				     &form->gates[QNN_GATE_OUTPUT], false);
	}
	form->kind = QNN_CELL_GRU;
	form->nb_gates = 3;
	return gate != 0 && h != 0 && equals(&formula, gate | h, tanh, gate | tanh) &&
	       qnn_gate_find(form, argument, &form->gates[QNN_GATE_RESET + 1], true) &&
	       qnn_gate_find(form, form->reset, &form->gates[QNN_GATE_RESET], false) &&
	       qnn_gate_find(form, argument_of(form, &formula, gate), &form->gates[QNN_GATE_UPDATE],
			     false);
}

/* A value of the body as "this on an active trip, and else that". */
struct masked {
	struct qnn_span active;
	struct qnn_span idle; /* Its node is NULL if the value has no mask. */
};

/* The one truth for each trip that a condition repeats for all units. */
static struct qnn_span
find_mask(const struct qnn_cell_form *form, const struct qnn_node *x)
{
	const struct qnn_scan *body = form->loop->loop.body;

	while (x->scan == body && (x->op == QNN_OP_SLICE || x->op == QNN_OP_RESHAPE))
		x = x->inputs[0];
	if (qnn_node_elements(x) != 1 || (x->scan == body && x->op != QNN_OP_ITEM))
		return (struct qnn_span){0};
	return x->scan == body ? (struct qnn_span){x->inputs[0], 0, true} :
				 (struct qnn_span){.node = x};
}

static bool
is_new_value(const struct qnn_cell_form *form, struct qnn_span span)
{
	return span.node != NULL && span.node->scan == form->loop->loop.body &&
	       span.node->op != QNN_OP_CARRY;
}

/* All masks of a body must be the same one. */
static bool
split_mask(struct qnn_cell_form *form, const struct qnn_node *x, struct masked *masked)
{
	const struct qnn_span span = qnn_span_of(form, x);

	*masked = (struct masked){.active = span};
	if (qnn_node_elements(x) != form->nb_units)
		return false;
	if (span.node->op != QNN_OP_SELECT || span.node->scan != form->loop->loop.body)
		return true;

	const struct qnn_span mask = find_mask(form, span.node->inputs[0]);
	const bool truth = is_new_value(form, qnn_span_operand(form, span, 1));

	if (mask.node == NULL || qdev_io_type_size(mask.node->type) != 1 ||
	    (form->mask.node != NULL &&
	     (!qnn_span_equal(form->mask, mask) || form->active_truth != truth)))
		return false;
	form->mask = mask;
	form->active_truth = truth;
	masked->active = qnn_span_operand(form, span, truth ? 1 : 2);
	masked->idle = qnn_span_operand(form, span, truth ? 2 : 1);
	if (masked->active.node == NULL || masked->idle.node == NULL)
		return false;

	/* An output is often masked again, after the state. */
	struct masked inner;

	if (masked->active.node->op == QNN_OP_SELECT && qnn_span_visit(form, span) &&
	    split_mask(form, masked->active.node, &inner))
		masked->active = inner.active;
	return true;
}

/* Keras carries its output beside h. With the same start, the two are always equal. */
static bool
stands_for_h(const struct qnn_cell_form *form, const struct qnn_node *carry)
{
	if (carry->op != QNN_OP_CARRY || carry->scan != form->h->scan || carry == form->c)
		return false;

	const struct qnn_node *start = carry->inputs[0], *h = form->h->inputs[0];

	return start == h || (qnn_node_is_constant(start) && qnn_node_is_constant(h) &&
			      start->type == h->type && qnn_node_size(start) == qnn_node_size(h) &&
			      memcmp(start->data, h->data, qnn_node_size(h)) == 0);
}

/* Whether the cell gives one result of the loop, and as what. */
static bool
explain_result(struct qnn_cell_form *form, uint32_t result, struct qnn_span new_h,
	       struct qnn_span new_c, bool is_masked)
{
	const struct qnn_node *loop = form->loop;
	const struct qnn_node *carry = result < loop->loop.nb_carried ? loop->inputs[result] : NULL;
	struct masked value;
	double constant;

	if (!split_mask(form, loop->inputs[loop->loop.nb_carried + result], &value) ||
	    (value.idle.node != NULL) != is_masked)
		return false;
	if (qnn_span_equal(value.active, new_c)) {
		form->results[result] = QNN_CELL_RESULT_C;
		return (carry == NULL || carry == form->c) &&
		       (!is_masked || value.idle.node == form->c);
	}
	if (!qnn_span_equal(value.active, new_h) || (carry != NULL && carry == form->c))
		return false;
	form->results[result] = QNN_CELL_RESULT_H;
	if (!is_masked)
		return true;
	if (carry == NULL && qnn_span_is_uniform(form, value.idle, &constant)) {
		form->results[result] = QNN_CELL_RESULT_H_OR_ZERO;
		return constant == 0;
	}
	return stands_for_h(form, value.idle.node) && (carry == NULL || stands_for_h(form, carry));
}

static bool
find_with_h(struct qnn_cell_form *form, uint32_t carried)
{
	const struct qnn_node *loop = form->loop;
	struct qnn_span new_c = {0};
	struct masked next;

	form->h = loop->inputs[carried];
	form->nb_units = qnn_node_elements(form->h);
	for (const struct qnn_node *node = loop->loop.body->first; node != NULL;
	     node = node->next_in_body)
		if (node->op == QNN_OP_SCAN || !qnn_match_absorb(form->match, node))
			return false;
	if (!split_mask(form, qnn_scan_next(loop, carried), &next) ||
	    !find_gates(form, next.active, &new_c))
		return false;
	for (uint32_t i = 0; i < qnn_scan_nb_results(loop); i++)
		if (!explain_result(form, i, next.active, new_c, next.idle.node != NULL))
			return false;
	return true;
}

bool
qnn_cell_form_find(struct qnn_cell_form *form, struct qnn_match *match, bool takes_input_layer)
{
	const struct qnn_node *loop = match->node;

	if (qnn_scan_nb_results(loop) > QNN_MAX_CELL_RESULTS)
		return false;
	for (uint32_t i = 0; i < loop->loop.nb_carried; i++) {
		*form = (struct qnn_cell_form){loop, .takes_input_layer = takes_input_layer,
					       .match = match};
		match->nb_absorbed = 0;
		if (find_with_h(form, i))
			return true;
	}
	return false;
}
