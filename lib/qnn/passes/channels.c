/* SPDX-License-Identifier: BSD-3-Clause */

/* Picks some of a layer's output channels out of its constants. */

#include "passes/channels.h"

#include <string.h>

#include "graph/build.h"

void *
qnn_keep_items(struct qnn_graph *graph, const void *runs, size_t nb_runs, size_t nb_items,
	       size_t item_size, const uint32_t *kept, uint32_t count)
{
	char *items = qnn_graph_alloc(graph, nb_runs * count, item_size), *to = items;

	for (size_t run = 0; items != NULL && run < nb_runs; run++)
		for (uint32_t i = 0; i < count; i++, to += item_size)
			memcpy(to, (const char *)runs + (run * nb_items + kept[i]) * item_size,
			       item_size);
	return items;
}

static struct qnn_node *
keep_rows(struct qnn_graph *graph, struct qnn_node *constant, const uint32_t *rows, uint32_t count)
{
	const uint32_t nb_rows = constant->shape.dim[0];
	struct qnn_node kept = {.op = QNN_OP_CONSTANT,
				.type = constant->type,
				.quant = constant->quant,
				.shape = constant->shape};
	struct qnn_quant *quant = &kept.quant;

	kept.shape.dim[0] = count;
	kept.data = qnn_keep_items(graph, qnn_constant_data(graph, constant), 1, nb_rows,
				   qnn_node_size(constant) / nb_rows, rows, count);
	if (quant->count > 1) {
		quant->count = count;
		quant->scale =
			qnn_keep_items(graph, quant->scale, 1, nb_rows, sizeof(float), rows, count);
		quant->zero_point = qnn_keep_items(graph, quant->zero_point, 1, nb_rows,
						   sizeof(int32_t), rows, count);
	}
	return qnn_graph_add(graph, &kept);
}

void
qnn_keep_channels(struct qnn_graph *graph, struct qnn_node *draft, const uint32_t *channels,
		  uint32_t count)
{
	const struct qnn_fixed_point *fixed = draft->arithmetic.fixed;

	for (uint32_t i = 1; i < draft->nb_inputs && graph->status == 0; i++)
		draft->inputs[i] = keep_rows(graph, draft->inputs[i], channels, count);
	if (fixed == NULL || fixed->nb_multipliers == 1)
		return;

	const struct qnn_fixed_point kept = {
		count,
		.multipliers = qnn_keep_items(graph, fixed->multipliers, 1, fixed->nb_multipliers,
					      sizeof(*fixed->multipliers), channels, count)};

	draft->arithmetic.fixed = qnn_graph_copy_in(graph, &graph->arena, &kept, 1, sizeof(kept));
}
