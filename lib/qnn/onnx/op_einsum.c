/* SPDX-License-Identifier: BSD-3-Clause */

/* Einsum, as transposes, sums and matrix products of one pair of operands after another. */

#include <errno.h>
#include <string.h>

#include "graph/check.h"
#include "onnx/operator.h"

/*
 * An axis has a number for its label: first the capital letters, then the small ones, then the axes
 * of an ellipsis from the right. A set of labels is a mask.
 */
#define NB_LETTERS 52
#define BIT(label) (UINT64_C(1) << (label))
#define ELLIPSIS_LABELS ((BIT(QNN_MAX_RANK) - 1) << NB_LETTERS)

struct term {
	struct qnn_node *node;
	uint32_t rank;
	uint8_t labels[QNN_MAX_RANK];
};

static uint64_t
labels_of(const struct term *term)
{
	uint64_t mask = 0;

	for (uint32_t axis = 0; axis < term->rank; axis++)
		mask |= BIT(term->labels[axis]);
	return mask;
}

static void
append_label(struct qnn_graph *graph, struct term *term, uint32_t label)
{
	if (QNN_SUPPORTED(graph, term->rank < QNN_MAX_RANK, "a term has more than %d axes",
			  QNN_MAX_RANK))
		term->labels[term->rank++] = label;
}

static void
append_ellipsis(struct qnn_graph *graph, struct term *term, uint32_t count)
{
	while (count-- > 0)
		append_label(graph, term, NB_LETTERS + count);
}

/* Reads the labels up to the next comma or arrow, and returns where they end. */
static const char *
parse_term(struct qnn_graph *graph, const char *text, uint32_t nb_in_ellipsis, struct term *term)
{
	for (; *text != '\0' && *text != ',' && *text != '-' && graph->status == 0; text++) {
		if (*text >= 'A' && *text <= 'Z') {
			append_label(graph, term, *text - 'A');
		} else if (*text >= 'a' && *text <= 'z') {
			append_label(graph, term, NB_LETTERS / 2 + *text - 'a');
		} else if (QNN_VALID(graph, strncmp(text, "...", 3) == 0, "the equation holds '%c'",
				     *text)) {
			append_ellipsis(graph, term, nb_in_ellipsis);
			text += 2;
		}
	}
	return text;
}

static const char *
parse_operand(struct qnn_graph *graph, const char *text, struct qnn_node *x, struct term *term)
{
	struct term letters = {0};

	parse_term(graph, text, 0, &letters);
	*term = (struct term){.node = x};
	text = parse_term(graph, text, x->shape.rank - QNN_MIN(letters.rank, x->shape.rank), term);
	if (term->rank != x->shape.rank)
		qnn_graph_fail(graph, -EINVAL, "a term of the equation does not fit shape %s",
			       qnn_shape_text(&x->shape).text);
	return text;
}

/* Without an arrow, the result has the ellipsis and then the letters that occur once, in order. */
static void
parse_result(struct qnn_graph *graph, const char *text, const struct term *terms, uint32_t count,
	     struct term *result)
{
	uint64_t seen = 0, repeated = 0;

	for (uint32_t i = 0; i < count; i++) {
		for (uint32_t axis = 0; axis < terms[i].rank; axis++) {
			repeated |= seen & BIT(terms[i].labels[axis]);
			seen |= BIT(terms[i].labels[axis]);
		}
	}

	uint32_t nb_in_ellipsis = __builtin_popcountll(seen & ELLIPSIS_LABELS);

	if (strncmp(text, "->", 2) == 0) {
		text = parse_term(graph, text + 2, nb_in_ellipsis, result);
	} else {
		append_ellipsis(graph, result, nb_in_ellipsis);
		for (uint32_t label = 0; label < NB_LETTERS; label++)
			if ((seen & ~repeated & BIT(label)) != 0)
				append_label(graph, result, label);
	}
	if (*text != '\0' || (labels_of(result) & ~seen) != 0 ||
	    __builtin_popcountll(labels_of(result)) != (int)result->rank)
		qnn_graph_fail(graph, -EINVAL, "the equation does not fit its %u inputs", count);
}

static const char *
equation_without_spaces(const struct onnx_call *call)
{
	const Onnx__AttributeProto *equation = ONNX_ATTRIBUTE(call, "equation", STRING);
	size_t length = 0;

	if (equation == NULL)
		return qnn_graph_fail(call->graph, -EINVAL, "'equation' is missing");

	char *text = qnn_graph_alloc(call->graph, equation->s.len + 1, 1);

	for (size_t i = 0; text != NULL && i < equation->s.len; i++)
		if (equation->s.data[i] != ' ')
			text[length++] = (char)equation->s.data[i];
	return text;
}

static uint32_t
axis_of(const struct term *term, uint32_t label)
{
	return (const uint8_t *)memchr(term->labels, (int)label, term->rank) - term->labels;
}

/* Puts the axes in another order. */
static struct qnn_node *
arranged(struct qnn_graph *graph, const struct term *term, const struct term *order)
{
	uint32_t perm[QNN_MAX_RANK] = {0};
	bool moves = false;

	for (uint32_t axis = 0; axis < order->rank && graph->status == 0; axis++) {
		perm[axis] = axis_of(term, order->labels[axis]);
		moves |= perm[axis] != axis;
	}
	return moves ? qnn_build_transpose(graph, term->node, perm) : term->node;
}

static void
remove_labels(struct term *term, uint32_t axes)
{
	uint32_t rank = 0;

	for (uint32_t axis = 0; axis < term->rank; axis++)
		if ((axes >> axis & 1) == 0)
			term->labels[rank++] = term->labels[axis];
	term->rank = rank;
}

/* A label that a term has twice stands for the diagonal of those axes. */
static void
take_diagonals(struct qnn_graph *graph, struct term *term)
{
	for (uint32_t axis = term->rank; axis-- > 0 && graph->status == 0;) {
		uint32_t first = axis_of(term, term->labels[axis]),
			 length = term->node->shape.dim[axis];

		if (first == axis || !QNN_VALID(graph, term->node->shape.dim[first] == length,
						"a diagonal's axes differ in size"))
			continue;

		struct qnn_node *x = qnn_build_move_axis(graph, term->node, axis, first + 1);
		struct qnn_shape shape = {0};

		for (uint32_t i = 0; i < term->rank; i++)
			if (i != axis)
				shape.dim[shape.rank++] =
					term->node->shape.dim[i] * (i == first ? length : 1);
		term->node = qnn_build_gather(
			graph, qnn_build_reshape(graph, x, &shape),
			qnn_build_sequence(graph, &(struct qnn_shape){1, {length}}, 0, length + 1),
			first);
		remove_labels(term, 1U << axis);
	}
}

/* Sums over the axes whose labels are not to be kept. */
static void
sum_others(struct qnn_graph *graph, struct term *term, uint64_t kept)
{
	uint32_t axes = 0;

	for (uint32_t axis = 0; axis < term->rank; axis++)
		axes |= (uint32_t)((kept & BIT(term->labels[axis])) == 0) << axis;
	term->node = qnn_build_drop_axes(
		graph, qnn_onnx_reduce(graph, QNN_REDUCE_SUM, term->node, axes), axes);
	remove_labels(term, axes);
}

/* The labels whose axes have size 1 in this term and are longer in the other, and so broadcast. */
static uint64_t
broadcast_labels(const struct term *term, const struct term *other)
{
	uint64_t mask = 0;

	for (uint32_t axis = 0; axis < term->rank; axis++) {
		uint32_t label = term->labels[axis];

		if ((labels_of(other) & BIT(label)) != 0 && term->node->shape.dim[axis] == 1 &&
		    other->node->shape.dim[axis_of(other, label)] != 1)
			mask |= BIT(label);
	}
	return mask;
}

/* Appends those labels of a term that are in a set, and their sizes. Returns the sizes' product. */
static int64_t
append_group(struct qnn_graph *graph, const struct term *from, uint64_t set, struct term *to,
	     int64_t *sizes)
{
	int64_t product = 1;

	for (uint32_t axis = 0; axis < from->rank && graph->status == 0; axis++) {
		if ((set & BIT(from->labels[axis])) == 0)
			continue;
		append_label(graph, to, from->labels[axis]);
		sizes[to->rank - 1] = from->node->shape.dim[axis];
		product *= from->node->shape.dim[axis];
	}
	return product;
}

/* Multiplies b into a, and sums over the labels that are not to be kept. */
static void
contract(struct qnn_graph *graph, struct term *a, struct term *b, uint64_t kept)
{
	sum_others(graph, a, (kept | labels_of(b)) & ~broadcast_labels(a, b));
	if (graph->status == 0)
		sum_others(graph, b, (kept | labels_of(a)) & ~broadcast_labels(b, a));
	if (graph->status != 0)
		return;

	uint64_t shared = labels_of(a) & labels_of(b);
	struct term left = {0}, right = {0}, result = {0};
	int64_t sizes[QNN_MAX_RANK], ignored[QNN_MAX_RANK];

	for (uint32_t axis = 0; axis < a->rank; axis++)
		if ((shared & BIT(a->labels[axis])) != 0 &&
		    a->node->shape.dim[axis] != b->node->shape.dim[axis_of(b, a->labels[axis])])
			qnn_graph_fail(graph, -EINVAL, "axes with the same label differ in size");

	int64_t count = append_group(graph, a, shared & kept, &result, sizes);

	right = result;
	int64_t rows = append_group(graph, a, ~shared, &result, sizes);

	left = result;
	int64_t depth = append_group(graph, a, shared & ~kept, &left, ignored);
	int64_t columns = append_group(graph, b, ~shared, &result, sizes);

	append_group(graph, a, shared & ~kept, &right, ignored);
	append_group(graph, b, ~shared, &right, ignored);

	/* Without a leading axis, constant weights make a layer. */
	size_t skipped = count == 1;
	struct qnn_node *x = qnn_build_reshape_dims(
		graph, arranged(graph, a, &left), &((const int64_t[]){count, rows, depth})[skipped],
		3 - skipped);
	struct qnn_node *y = qnn_build_reshape_dims(
		graph, arranged(graph, b, &right),
		&((const int64_t[]){count, depth, columns})[skipped], 3 - skipped);

	result.node =
		qnn_build_reshape_dims(graph, qnn_build_matmul(graph, x, y), sizes, result.rank);
	*a = result;
}

static struct qnn_node *
read_einsum(struct onnx_call *call)
{
	struct qnn_graph *graph = call->graph;
	const char *text = equation_without_spaces(call);
	uint32_t count = call->nb_inputs;
	struct term *terms = qnn_graph_alloc(graph, count, sizeof(*terms)), result = {0};
	/* For each term, the labels that later terms or the result have. */
	uint64_t *later = qnn_graph_alloc(graph, count, sizeof(*later));

	for (uint32_t i = 0; i < count && graph->status == 0; i++)
		if (QNN_VALID(graph, call->inputs[i] != NULL && (i == 0 || *text++ == ','),
			      "the equation does not fit its %u inputs", count) &&
		    QNN_SUPPORTED(graph, count == 1 || onnx_is_float(call->inputs[i]),
				  "only floats can be multiplied"))
			text = parse_operand(graph, text, call->inputs[i], &terms[i]);
	if (graph->status != 0)
		return NULL;
	parse_result(graph, text, terms, count, &result);
	for (uint32_t i = count; i-- > 0;) {
		later[i] = i == count - 1 ? labels_of(&result) :
					    later[i + 1] | labels_of(&terms[i + 1]);
		take_diagonals(graph, &terms[i]);
	}
	for (uint32_t i = 1; i < count && graph->status == 0; i++)
		contract(graph, &terms[0], &terms[i], later[i]);
	sum_others(graph, &terms[0], labels_of(&result));
	return arranged(graph, &terms[0], &result);
}

const struct onnx_operator qnn_onnx_einsum_operators[] = {
	{"Einsum", read_einsum, 1, ONNX_WIDENS, 0},
	{0},
};
