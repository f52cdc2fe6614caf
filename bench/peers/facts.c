/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads from a model's graph what the rte_ml API does not tell: its arithmetic and its weights. */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "graph/forest.h"
#include "host.h"
#include "passes/passes.h"
#include "plan/plan.h"
#include "qnn_read.h"

static uint64_t
count_macs(const struct qnn_node *node)
{
	if (node->op == QNN_OP_DENSE || node->op == QNN_OP_CONV) {
		const struct qnn_shape *weights = &node->inputs[1]->shape;

		return qnn_node_elements(node) * qnn_shape_span(weights, 1, weights->rank);
	}
	if (node->op == QNN_OP_MATMUL) {
		const struct qnn_shape *left = &node->inputs[0]->shape;

		return qnn_node_elements(node) * left->dim[left->rank - 1];
	}
	return 0;
}

static size_t
count_weight_bytes(const struct qnn_node *node)
{
	if (node->op == QNN_OP_TREES)
		return node->forest->nb_nodes * sizeof(struct qnn_tree_node) +
		       node->forest->nb_weights * sizeof(struct qnn_tree_weight);
	return qnn_node_is_constant(node) ? qnn_node_size(node) : 0;
}

static void
print_ports(FILE *json, const char *key, const struct qnn_port *ports, uint32_t nb_ports)
{
	fprintf(json, "\"%s\": [", key);
	for (const struct qnn_port *port = ports; port < ports + nb_ports; port++) {
		fprintf(json,
			"%s{\"type\": \"%s\", \"scale\": %.9g, \"zero_point\": %d, \"shape\": [",
			port > ports ? ", " : "", qdev_io_type_name(port->type), port->scale,
			port->zero_point);
		for (uint32_t axis = 0; axis < port->shape.rank; axis++)
			fprintf(json, "%s%u", axis > 0 ? ", " : "", port->shape.dim[axis]);
		fputs("]}", json);
	}
	fputs("], ", json);
}

static void
print_graph(FILE *json, const struct qnn_graph *graph, size_t scratch_size, size_t held_size)
{
	uint64_t f32_macs = 0, int8_macs = 0;
	size_t weight_bytes = 0;

	for (uint32_t i = 0; i < graph->nb_nodes; i++) {
		const struct qnn_node *node = graph->nodes[i];

		*(node->type == QDEV_IO_TYPE_INT8 ? &int8_macs : &f32_macs) +=
			count_macs(node) * (node->scan != NULL ? node->scan->total_trips : 1);
		weight_bytes += count_weight_bytes(node);
	}
	fprintf(json, "{\"format\": \"%s\", \"scratch\": %zu, ",
		qnn_format_name(graph->signature.format), scratch_size);
	fprintf(json, "\"held\": %zu, ", held_size);
	print_ports(json, "inputs", graph->signature.inputs, graph->signature.nb_inputs);
	print_ports(json, "outputs", graph->signature.outputs, graph->signature.nb_outputs);
	/* Lowering may widen weights, which must not raise the memory that a model is allowed. */
	fprintf(json, "\"macs\": {\"f32\": %" PRIu64 ", \"int8\": %" PRIu64 "}, \"weights\": %zu}",
		f32_macs, int8_macs, QNN_MIN(weight_bytes, graph->file_size));
}

static enum simd_isa
default_isa(void)
{
	return simd_isa_best(simd_isa_default_bitwidth());
}

static void
describe(FILE *json, struct qnn_graph *graph, const void *file, struct qnn_arena *arena)
{
	const struct qnn_plan *plan;

	if (qnn_read(graph, file, graph->file_size) != 0 || qnn_passes_lower(graph) != 0)
		return;
	plan = qnn_plan_create(graph, default_isa(), arena);
	if (graph->status == 0)
		print_graph(json, graph, qnn_plan_scratch_size(plan), arena->size);
}

int
bench_describe(const void *file, size_t size, char **text)
{
	struct qnn_arena arena = {0};
	struct qnn_error error;
	struct qnn_graph graph;
	size_t length;
	FILE *stream = open_memstream(text, &length);

	if (stream == NULL)
		return -ENOMEM;
	qnn_graph_init(&graph, size, &error);
	describe(stream, &graph, file, &arena);
	if (graph.status != 0)
		fputs(error.text, stream);
	fclose(stream);
	qnn_arena_free(&arena);
	qnn_graph_free(&graph);
	return graph.status;
}

const char *
bench_isa_name(void)
{
	return simd_isa_name(default_isa());
}
