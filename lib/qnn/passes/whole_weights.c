/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Lets a float32 dense layer whose weights were stored as bytes multiply by those whole numbers,
 * and scale its sums afterwards. Float16 holds whole weights exactly, which halves what a lone
 * sample has to read.
 */

#include "passes/rewrite.h"

/* Fewer weights stay in the first-level cache, and shorter sums would not pay for the scaling. */
#define MIN_WEIGHTS 6144
#define MIN_INPUTS 32
#define MIN_OUTPUTS 32

static bool
is_worth_it(const struct qnn_node *layer)
{
	const struct qnn_shape *shape = &layer->inputs[1]->shape;

	return layer->scan == NULL && qnn_has_one_use(layer->inputs[1]) &&
	       qnn_node_elements(layer) == shape->dim[0] && shape->dim[0] >= MIN_OUTPUTS &&
	       shape->dim[1] >= MIN_INPUTS && qnn_node_elements(layer->inputs[1]) >= MIN_WEIGHTS;
}

struct qnn_node *
qnn_rule_scale_after_weights(struct qnn_graph *graph, struct qnn_node *node)
{
	if (node->op != QNN_OP_DENSE || !qnn_is_float32(node) || !is_worth_it(node))
		return NULL;

	struct qnn_node *bytes = qnn_dequantized_from(node->inputs[1]);

	if (bytes == NULL || qdev_io_type_size(bytes->type) > 1 ||
	    (bytes->quant.count > 1 && bytes->quant.axis != 0))
		return NULL;

	struct qnn_quant unscaled = bytes->quant;
	float *ones = qnn_graph_alloc(graph, unscaled.count, sizeof(*ones));

	if (ones == NULL)
		return NULL;
	for (uint32_t i = 0; i < unscaled.count; i++)
		ones[i] = 1;
	unscaled.scale = ones;

	struct qnn_node *whole =
		qnn_convert_like(graph, qnn_build_relabel(graph, bytes, &unscaled), node);
	struct qnn_node sums = {.op = QNN_OP_DENSE, QNN_INPUTS(node->inputs[0], whole)};
	struct qnn_node *inputs[] = {
		qnn_graph_add(graph, &sums),
		qnn_build_constant(graph, QDEV_IO_TYPE_FLOAT32,
				   &(struct qnn_shape){1, {unscaled.count}}, bytes->quant.scale),
		node->nb_inputs > 2 ? node->inputs[2] : NULL,
	};

	return qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_SCALE,
						       .nb_inputs = node->nb_inputs,
						       .inputs = inputs,
						       .range = node->range});
}
