/* SPDX-License-Identifier: BSD-3-Clause */

/* The steps that copy ports, and the decisions that spare them. */

#include "plan/ports.h"

/* Checking for overlap would take longer than copying a smaller port. */
#define MIN_SIZE_IN_PLACE 256

struct port_step {
	struct qnn_step step;
	const struct qnn_kernels *kernels;
	const struct qnn_buffer *buffer;
	size_t start, size; /* Of the tensor within one sample of the buffer. */
	uint32_t port;
	uint8_t bias;
};

static void
run_input(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct port_step *self = (const void *)step;

	if (tile->is_in_place && self->buffer->side == QNN_SIDE_INPUT)
		return;
	self->kernels->gather_rows(&tile->batch->inputs[self->port][tile->first],
				   qnn_tile_exact(tile, self->buffer) + self->start,
				   self->buffer->sample_size, tile->nb_samples, self->size,
				   self->bias);
}

static void
run_output(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct port_step *self = (const void *)step;

	if (tile->is_in_place && self->buffer->side == QNN_SIDE_OUTPUT &&
	    self->buffer->port == self->port)
		return;
	self->kernels->scatter_rows(
		qnn_tile_exact(tile, self->buffer) + self->start, self->buffer->sample_size,
		&tile->batch->outputs[self->port][tile->first], tile->nb_samples, self->size);
}

/* The reshapes between two nodes have nothing left to do. */
static void
skip_reshapes(struct qnn_planner *planner, const struct qnn_node *last,
	      const struct qnn_node *source)
{
	for (; last != source; last = last->inputs[0])
		planner->choices[last->id].algorithm = NULL;
}

static void
grant_input(struct qnn_planner *planner, const struct qnn_node *operand)
{
	const struct qnn_builder *builder = &planner->builder;
	const struct qnn_node *source = qnn_sole_source(builder, operand);
	uint32_t port = 0;

	if (source == NULL || source->op != QNN_OP_INPUT)
		return;
	while (builder->graph->inputs[port] != source)
		port++;
	skip_reshapes(planner, operand, source);
	qnn_builder_tensor(builder, source)->input_port = port + 1;
	qnn_builder_tensor(builder, operand)->input_port = port + 1;
	qnn_builder_tensor(builder, operand)->is_biased = false;
}

/* Only the last step may write a port, since the port may overlap an input that others read. */
static void
grant_output(struct qnn_planner *planner, const struct qnn_node *last)
{
	const struct qnn_builder *builder = &planner->builder;

	for (uint32_t port = 0; port < builder->graph->signature.nb_outputs; port++) {
		const struct qnn_node *output = builder->graph->outputs[port];

		if (qnn_sole_source(builder, output) != last)
			continue;
		skip_reshapes(planner, output, last);
		qnn_builder_tensor(builder, last)->output_port = port + 1;
		qnn_builder_tensor(builder, output)->output_port = port + 1;
	}
}

void
qnn_ports_grant(struct qnn_planner *planner)
{
	const struct qnn_graph *graph = planner->builder.graph;
	const struct qnn_node *last = NULL;

	for (uint32_t id = 0; id < graph->nb_nodes; id++) {
		const struct qnn_node *node = graph->nodes[id];
		const struct qnn_choice *choice = &planner->choices[id];

		if (choice->algorithm == NULL || node->scan != NULL)
			continue;
		if (choice->can_read_port != NULL)
			grant_input(planner, choice->can_read_port);
		if (node->op != QNN_OP_RESHAPE)
			last = node;
	}
	if (last != NULL && planner->choices[last->id].can_write_port)
		grant_output(planner, last);
}

/* Whether the node fills one run of each sample, also as a part of the CONCAT that reads it. */
static bool
stays_in_one_run(const struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *reader = qnn_builder_tensor(builder, node)->reader;

	return reader != NULL && reader->op == QNN_OP_CONCAT &&
	       qnn_shape_span(&node->shape, 0, reader->axis) == 1;
}

void
qnn_pack_input(struct qnn_builder *builder, uint32_t port)
{
	const struct qnn_node *node = builder->graph->inputs[port];

	if (qnn_builder_input_port(builder, node) >= 0)
		return;

	const struct qnn_view view = stays_in_one_run(builder, node) ?
					     qnn_builder_write_view(builder, node, 1) :
					     qnn_view_whole(qnn_builder_write(builder, node), node);
	const struct port_step step = {{.run = run_input},
				       builder->kernels,
				       view.buffer,
				       view.start,
				       qnn_node_size(node),
				       port,
				       qnn_builder_bias(builder, node)};

	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

void
qnn_pack_output(struct qnn_builder *builder, uint32_t port)
{
	const struct qnn_node *node = builder->graph->outputs[port];

	if (qnn_builder_output_port(builder, node) >= 0)
		return;

	struct qnn_view view = qnn_builder_view(builder, node);

	if (qnn_view_run_size(&view, node) < qnn_node_size(node))
		view = qnn_view_whole(qnn_builder_read(builder, node), node);

	const struct port_step step = {{.run = run_output}, builder->kernels,	 view.buffer,
				       view.start,	    qnn_node_size(node), .port = port};

	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

/* Makes the buffer that holds a port the caller's own, if it can be. Returns the bytes saved. */
static size_t
claim_buffer(const struct qnn_builder *builder, const struct qnn_node *node, enum qnn_side side,
	     uint32_t port)
{
	const struct qnn_tensor *tensor = qnn_builder_tensor(builder, node);
	const bool is_whole = qnn_view_is_whole(&tensor->view, node);
	/* An output that is in pieces was put together for its port. */
	const bool is_copy = side == QNN_SIDE_OUTPUT &&
			     qnn_view_run_size(&tensor->view, node) < qnn_node_size(node);
	struct qnn_buffer *buffer = is_whole ? tensor->view.buffer : is_copy ? tensor->whole : NULL;

	if (buffer == NULL || buffer->constant != NULL || buffer->has_inexact_user ||
	    buffer->side != QNN_SIDE_NONE || buffer->sample_size < MIN_SIZE_IN_PLACE)
		return 0;
	buffer->side = side;
	buffer->port = port;
	return buffer->sample_size;
}

void
qnn_ports_finish(struct qnn_builder *builder, struct qnn_ports *ports)
{
	const struct qnn_graph *graph = builder->graph;

	ports->nb_inputs = graph->signature.nb_inputs;
	ports->nb_outputs = graph->signature.nb_outputs;
	ports->input_sizes = qnn_builder_alloc(builder, ports->nb_inputs, sizeof(uint32_t));
	ports->output_sizes = qnn_builder_alloc(builder, ports->nb_outputs, sizeof(uint32_t));
	if (qnn_builder_failed(builder))
		return;
	for (uint32_t port = 0; port < ports->nb_inputs; port++) {
		ports->input_sizes[port] = qnn_node_size(graph->inputs[port]);
		ports->saved_size +=
			claim_buffer(builder, graph->inputs[port], QNN_SIDE_INPUT, port);
	}
	for (uint32_t port = 0; port < ports->nb_outputs; port++) {
		ports->output_sizes[port] = qnn_node_size(graph->outputs[port]);
		ports->saved_size +=
			claim_buffer(builder, graph->outputs[port], QNN_SIDE_OUTPUT, port);
	}
}

bool
qnn_ports_overlap(const struct qnn_ports *ports, const struct qnn_batch *batch, uint32_t sample)
{
	for (uint32_t output = 0; output < ports->nb_outputs; output++) {
		const uintptr_t to = (uintptr_t)batch->outputs[output][sample];

		for (uint32_t input = 0; input < ports->nb_inputs; input++) {
			const uintptr_t from = (uintptr_t)batch->inputs[input][sample];

			if (from < to + ports->output_sizes[output] &&
			    to < from + ports->input_sizes[input])
				return true;
		}
	}
	return false;
}
