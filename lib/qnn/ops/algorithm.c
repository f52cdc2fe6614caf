/* SPDX-License-Identifier: BSD-3-Clause */

/* The costs that many algorithms share. */

#include "ops/algorithm.h"

/* Calling a step, shared among the samples of a burst. */
#define STEP_COST 1

double
qnn_cost_of_traffic(const struct qnn_builder *builder, const struct qnn_node *node)
{
	double size = (double)qnn_node_size(node);

	for (uint32_t i = 0; i < node->nb_inputs; i++)
		size += (double)qnn_node_size(node->inputs[i]);
	return STEP_COST + size / (double)qnn_builder_vector_size(builder);
}

double
qnn_cost_of_nothing(const struct qnn_builder *builder, const struct qnn_match *match)
{
	(void)builder;
	(void)match;
	return 0;
}
