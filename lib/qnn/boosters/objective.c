/* SPDX-License-Identifier: BSD-3-Clause */

/* Builds the nodes before and after a tree framework's forest. */

#include "boosters/objective.h"

#include <inttypes.h>
#include <string.h>

#include "graph/check.h"
#include "graph/compose.h"
#include "graph/compose_math.h"

struct qnn_objective
qnn_objective_find(struct qnn_graph *graph, const struct qnn_objective *table, const char *name)
{
	while (table->name != NULL && strcmp(table->name, name) != 0)
		table++;
	if (table->name == NULL)
		qnn_graph_fail(graph, -ENOTSUP, "the objective '%s' is not supported", name);
	return *table;
}

struct qnn_node *
qnn_booster_input(struct qnn_graph *graph, enum qnn_format format, int64_t nb_features)
{
	graph->signature.format = format;
	graph->context = NULL;
	if (!QNN_VALID(graph, nb_features > 0 && nb_features <= INT32_MAX,
		       "the model has %" PRId64 " features", nb_features))
		return NULL;

	struct qnn_node *x =
		qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_INPUT,
							.name = "input",
							.type = QDEV_IO_TYPE_FLOAT32,
							.shape = {2, {1, nb_features}}});

	qnn_graph_mark_input(graph, x, "input");
	return x;
}

static struct qnn_node *
side_by_side(struct qnn_graph *graph, struct qnn_node *a, struct qnn_node *b)
{
	return qnn_graph_add(graph,
			     &(struct qnn_node){.op = QNN_OP_CONCAT, QNN_INPUTS(a, b), .axis = 1});
}

static struct qnn_node *
is_above(struct qnn_graph *graph, struct qnn_node *x, float bound, enum qdev_io_type type)
{
	return qnn_build_convert(
		graph, qnn_build_binary(graph, QNN_BINARY_LESS, qnn_build_scalar(graph, bound), x),
		type, NULL);
}

static struct qnn_node *
apply_link(struct qnn_graph *graph, enum qnn_link link, struct qnn_node *margins)
{
	struct qnn_node *part;

	switch (link) {
	case QNN_LINK_SIGMOID:
		return qnn_build_unary(graph, QNN_UNARY_SIGMOID, margins);
	case QNN_LINK_SOFTMAX:
		return qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_SOFTMAX,
							       QNN_INPUTS(margins),
							       .softmax.beta = 1});
	case QNN_LINK_EXP:
		return qnn_build_unary(graph, QNN_UNARY_EXP, margins);
	case QNN_LINK_SOFTPLUS:
		return qnn_build_unary(graph, QNN_UNARY_SOFTPLUS, margins);
	case QNN_LINK_SIGNED_SQUARE:
		return qnn_build_binary(graph, QNN_BINARY_MUL, margins,
					qnn_build_unary(graph, QNN_UNARY_ABS, margins));
	case QNN_LINK_HINGE:
		return is_above(graph, margins, 0, QDEV_IO_TYPE_FLOAT32);
	case QNN_LINK_VARIANCE:
		part = qnn_build_with_scalar(graph, QNN_BINARY_MUL,
					     qnn_build_slice(graph, margins, 1, 1, 1), 2);
		return side_by_side(graph, qnn_build_slice(graph, margins, 1, 0, 1),
				    qnn_build_unary(graph, QNN_UNARY_EXP, part));
	default:
		return margins;
	}
}

/* The first class takes the link of -m, which keeps the digits that 1 - p would lose. */
static struct qnn_node *
two_probabilities(struct qnn_graph *graph, enum qnn_link link, struct qnn_node *margin)
{
	static const float signs[] = {-1, 1};
	struct qnn_node *second;

	if (link == QNN_LINK_SIGMOID)
		return apply_link(
			graph, link,
			qnn_build_binary(graph, QNN_BINARY_MUL, margin,
					 qnn_build_constant(graph, QDEV_IO_TYPE_FLOAT32,
							    &(struct qnn_shape){1, {2}}, signs)));
	second = apply_link(graph, link, margin);
	return side_by_side(
		graph, qnn_build_binary(graph, QNN_BINARY_SUB, qnn_build_scalar(graph, 1), second),
		second);
}

static struct qnn_node *
name_classes(struct qnn_graph *graph, struct qnn_node *index, const int64_t *labels, uint32_t count)
{
	const struct qnn_shape shape = {1, {count}};

	for (uint32_t i = 0; labels != NULL && i < count; i++)
		if (labels[i] != i)
			return qnn_build_gather(
				graph,
				qnn_build_constant(graph, QDEV_IO_TYPE_INT64, &shape, labels),
				index, 0);
	return index;
}

void
qnn_booster_outputs(struct qnn_graph *graph, struct qnn_node *margins,
		    struct qnn_objective objective, struct qnn_classes classes)
{
	struct qnn_node *index, *probabilities;

	if (margins == NULL)
		return;
	graph->context = "objective";
	if (!objective.is_classifier) {
		qnn_graph_mark_output(graph, apply_link(graph, objective.link, margins),
				      "prediction");
		return;
	}
	if (margins->shape.dim[1] == 1) {
		index = qnn_build_flatten(
			graph, is_above(graph, margins, classes.threshold, QDEV_IO_TYPE_INT64));
		probabilities = two_probabilities(graph, objective.link, margins);
	} else {
		index = qnn_build_reduce(graph, QNN_REDUCE_ARGMAX, margins, 1U << 1, false,
					 QDEV_IO_TYPE_INT64, NULL);
		probabilities = apply_link(graph, objective.link, margins);
	}
	qnn_graph_mark_output(
		graph,
		name_classes(graph, index, classes.labels, QNN_MAX(margins->shape.dim[1], 2)),
		"label");
	qnn_graph_mark_output(graph, probabilities, "probabilities");
}
