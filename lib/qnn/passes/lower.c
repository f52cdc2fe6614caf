/* SPDX-License-Identifier: BSD-3-Clause */

/* The order of the passes. */

#include "passes/distances.h"
#include "passes/forests.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

static void
optimize(struct qnn_graph *graph, qnn_rule *rule)
{
	qnn_rewrite(graph, rule, true);
}

/* Gives each lazy constant that a node reads its data, and lets go of the quantized sources. */
static void
materialize_constants(struct qnn_graph *graph)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++) {
		struct qnn_node *node = graph->nodes[id];

		if (qnn_node_is_constant(node) && qnn_constant_data(graph, node) != NULL)
			node->quantized = NULL;
	}
}

int
qnn_passes_lower(struct qnn_graph *graph)
{
	qnn_passes_prune(graph);
	qnn_drop_unused_results(graph);
	qnn_join_forests(graph);
	optimize(graph, qnn_rule_batch_distances);
	qnn_rewrite(graph, qnn_rule_legalize, false);
	optimize(graph, qnn_rule_merge_converts);
	optimize(graph, qnn_rule_recognise_functions);
	optimize(graph, qnn_rule_recognise_norms);
	optimize(graph, qnn_rule_look_up_one_hot);
	optimize(graph, qnn_rule_sink_layout);
	optimize(graph, qnn_rule_merge_scales);
	optimize(graph, qnn_rule_fold_into_layers);
	optimize(graph, qnn_rule_fuse_clip);

	optimize(graph, qnn_rule_fuse_qdq);
	/* Fusing has brought together nodes that were apart. */
	optimize(graph, qnn_rule_sink_layout);
	optimize(graph, qnn_rule_merge_converts);
	optimize(graph, qnn_rule_fold_into_layers);
	optimize(graph, qnn_rule_fuse_clip);

	optimize(graph, qnn_rule_simplify_loops);
	qnn_drop_unused_results(graph);
	optimize(graph, qnn_rule_fold_lookups);
	optimize(graph, qnn_rule_hoist);

	qnn_rewrite(graph, qnn_rule_split_groups, false);
	optimize(graph, qnn_rule_drop_dead_channels);
	optimize(graph, qnn_rule_scale_after_weights);
	materialize_constants(graph);
	return qnn_passes_prune(graph);
}
