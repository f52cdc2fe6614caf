/* SPDX-License-Identifier: BSD-3-Clause */

/* Takes the sum under a gate's activation apart into weights, biases and the cell's input. */

#include "ops/sequence/cell_trace.h"
#include "passes/rewrite.h"

struct search {
	struct qnn_cell_form *form;
	struct qnn_gate *gate;
	bool may_reset;
	bool is_reset; /* The terms at hand are multiplied by the reset gate. */
};

static bool
add_bias(const struct search *search, struct qnn_span bias)
{
	struct qnn_gate_share *share =
		search->is_reset ? &search->gate->recurrent : &search->gate->input;

	if (share->nb_biases == QNN_MAX_BIASES)
		return false;
	share->biases[share->nb_biases++] = bias;
	return true;
}

/* All gates must take their input from one source, in one way. */
static bool
add_input(const struct search *search, enum qnn_cell_input input, struct qnn_span source,
	  struct qnn_span term)
{
	struct qnn_cell_form *form = search->form;

	if (search->is_reset || search->gate->input.term.node != NULL ||
	    source.node->scan == form->loop->loop.body ||
	    (form->source.node != NULL &&
	     (form->input != input || !qnn_span_equal(form->source, source))))
		return false;
	form->input = input;
	form->source = source;
	search->gate->input.term = term;
	return true;
}

/* The other factor of a product with the reset gate. Its node is NULL for any other span. */
static struct qnn_span
factor_of_reset(const struct search *search, struct qnn_span product)
{
	struct qnn_cell_form *form = search->form;

	for (uint32_t i = 0; i < 2 && search->may_reset && form->reset.node == NULL; i++) {
		form->reset = qnn_span_argument(form, qnn_span_operand(form, product, i),
						QNN_UNARY_SIGMOID);
		if (form->reset.node != NULL)
			return qnn_span_operand(form, product, 1 - i);
	}
	return (struct qnn_span){0};
}

static bool
is_product(const struct qnn_node *node)
{
	return !node->range.is_set && node->op == QNN_OP_BINARY && node->binary == QNN_BINARY_MUL;
}

/* The whole operand of a layer or a lookup, followed back through reshapes and into a sequence. */
static struct qnn_span
whole_operand(struct qnn_cell_form *form, const struct qnn_node *x, bool is_sequence)
{
	struct qnn_span span = {x, 0, is_sequence};

	while (span.node->scan == form->loop->loop.body &&
	       (span.node->op == QNN_OP_ITEM || qnn_is_plain_reshape(span.node)))
		span = (struct qnn_span){span.node->inputs[0], 0, span.node->op == QNN_OP_ITEM};
	return span;
}

static bool
add_layer(const struct search *search, struct qnn_span span)
{
	struct qnn_cell_form *form = search->form;
	const struct qnn_node *layer = span.node;
	const struct qnn_span rows = {layer->inputs[1], span.first, false};
	struct qnn_span x = whole_operand(form, layer->inputs[0], span.is_sequence);

	if (layer->nb_inputs > 2 &&
	    !add_bias(search, (struct qnn_span){layer->inputs[2], span.first, false}))
		return false;
	if (x.node->scan != form->loop->loop.body)
		return add_input(search, QNN_CELL_INPUT_PRODUCT, x, rows);
	if (qnn_node_elements(x.node) != form->nb_units ||
	    search->gate->recurrent.term.node != NULL)
		return false;
	x = qnn_span_resolve(form, x);
	if (is_product(x.node) && !search->is_reset) {
		x = factor_of_reset(search, x);
		form->kind = QNN_CELL_GRU_RESET_FIRST;
	} else if (search->may_reset && !search->is_reset) {
		return false;
	}
	search->gate->recurrent.term = rows;
	return x.node == form->h;
}

static bool add_terms(const struct search *search, struct qnn_span span);

/* A product is a term only where one factor is 1, or the reset gate. */
static bool
add_product(const struct search *search, struct qnn_span span)
{
	const struct search under_reset = {search->form, search->gate, true, .is_reset = true};
	double factor;

	if (qnn_span_is_uniform(search->form, qnn_span_operand(search->form, span, 1), &factor))
		return factor == 1 && add_terms(search, qnn_span_operand(search->form, span, 0));
	return add_terms(&under_reset, factor_of_reset(search, span));
}

static bool
is_lookup(const struct qnn_cell_form *form, struct qnn_span span)
{
	const struct qnn_node *node = span.node;

	return node->op == QNN_OP_GATHER && node->axis == 0 &&
	       qnn_node_is_constant(node->inputs[0]) &&
	       qnn_node_elements(node->inputs[0]) ==
		       node->inputs[0]->shape.dim[0] * qnn_span_row_length(form, span);
}

/* Whether the cell can compute a node, which otherwise has to be its given input. */
static bool
is_linear(const struct qnn_cell_form *form, struct qnn_span span)
{
	const struct qnn_node *node = span.node;

	if (node->range.is_set ||
	    (node->scan != form->loop->loop.body && !(span.is_sequence && form->takes_input_layer)))
		return false;
	if (node->op == QNN_OP_DENSE)
		return node->inputs[1]->shape.dim[0] == qnn_span_row_length(form, span);
	return is_lookup(form, span) ||
	       (node->op == QNN_OP_BINARY && node->binary == QNN_BINARY_ADD) ||
	       (node->scan == form->loop->loop.body && is_product(node)) ||
	       node->op == QNN_OP_SCALE;
}

static bool
add_terms(const struct search *search, struct qnn_span span)
{
	struct qnn_cell_form *form = search->form;
	const struct qnn_node *node = span.node;

	if (node == NULL || !qnn_is_float32(node))
		return false;
	if (qnn_node_is_constant(node) && !span.is_sequence)
		return add_bias(search, span);
	if (!is_linear(form, span))
		return add_input(search, QNN_CELL_INPUT_GIVEN,
				 (struct qnn_span){node, 0, span.is_sequence}, span);
	if (!qnn_span_visit(form, span))
		return false;
	if (node->op == QNN_OP_DENSE)
		return add_layer(search, span);
	if (node->op == QNN_OP_GATHER) {
		if (form->gather != NULL &&
		    form->gather->inputs[0]->shape.dim[0] != node->inputs[0]->shape.dim[0])
			return false;
		form->gather = node;
		return add_input(search, QNN_CELL_INPUT_LOOKUP,
				 whole_operand(form, node->inputs[1], span.is_sequence),
				 (struct qnn_span){node->inputs[0], span.first, false});
	}
	if (node->op == QNN_OP_SCALE)
		return add_product(search, span) &&
		       (node->nb_inputs == 2 || add_terms(search, qnn_span_operand(form, span, 2)));
	if (is_product(node))
		return add_product(search, span);
	return add_terms(search, qnn_span_operand(form, span, 0)) &&
	       add_terms(search, qnn_span_operand(form, span, 1));
}

bool
qnn_gate_find(struct qnn_cell_form *form, struct qnn_span sum, struct qnn_gate *gate,
	      bool may_reset)
{
	return add_terms(&(struct search){form, gate, .may_reset = may_reset}, sum) &&
	       gate->input.term.node != NULL && gate->recurrent.term.node != NULL;
}
