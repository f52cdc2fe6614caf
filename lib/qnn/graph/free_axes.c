/* SPDX-License-Identifier: BSD-3-Clause */

/* Gives the free axes of a model's inputs their lengths, and keeps a list of them. */

#include "graph/free_axes.h"

#include <stdio.h>
#include <string.h>

uint32_t
qnn_free_axes_fixed_length(const struct qnn_graph *graph, const char *name)
{
	const struct qnn_config *config = graph->config;

	for (uint32_t i = 0; i < config->nb_dims; i++)
		if (strcmp(config->dims[i].name, name) == 0)
			return config->dims[i].length;
	return 0;
}

static uint32_t
configured_length(const struct qnn_graph *graph, const char *name, uint32_t axis)
{
	uint32_t length = qnn_free_axes_fixed_length(graph, name);
	char number[sizeof("4294967295")];

	snprintf(number, sizeof(number), "%u", axis);
	return length != 0 ? length : qnn_free_axes_fixed_length(graph, number);
}

struct qnn_node *
qnn_free_axes_add_input(struct qnn_graph *graph, const struct qnn_node *input,
			const char *const *names)
{
	struct qnn_free_axes *list = graph->free_axes;
	struct qnn_node sized = *input;
	uint32_t mask = 0;

	for (uint32_t axis = 0; axis < sized.shape.rank; axis++) {
		if (names[axis] == NULL)
			continue;
		sized.shape.dim[axis] = configured_length(graph, names[axis], axis);
		if (sized.shape.dim[axis] == 0) {
			sized.shape.dim[axis] = list->length;
			mask |= 1U << axis;
		}
	}

	struct qnn_node *node = qnn_graph_add(graph, &sized);

	for (uint32_t order = 0; mask != 0; mask &= mask - 1, order++) {
		uint32_t axis = __builtin_ctz(mask);
		const char *name = qnn_graph_name(graph, names[axis], strlen(names[axis]));

		list->axes = qnn_graph_grow(graph, list->axes, list->count, sizeof(*list->axes));
		if (graph->status != 0)
			return NULL;
		list->axes[list->count++] = (struct qnn_free_axis){node, axis, order, name};
	}
	return node;
}

void
qnn_free_axes_excuse(struct qnn_graph *graph, uint32_t first_id)
{
	struct qnn_free_axes *list = graph->free_axes;

	for (uint32_t id = first_id; id < graph->nb_nodes; id++) {
		if (graph->nodes[id]->op != QNN_OP_REDUCE)
			continue;
		list->excused = qnn_graph_grow(graph, list->excused, list->nb_excused,
					       sizeof(struct qnn_node *));
		if (graph->status == 0)
			list->excused[list->nb_excused++] = graph->nodes[id];
	}
}
