/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A tile's inputs are copied in first and its outputs copied out last. So only these steps have to
 * stay exactly inside the caller's buffers, and an output may overwrite an input.
 */

#include "plan/ports.h"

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

	self->kernels->gather_rows(&tile->batch->inputs[self->port][tile->first],
				   qnn_tile_at(tile, self->buffer) + self->start,
				   self->buffer->sample_size, tile->nb_samples, self->size,
				   self->bias);
}

static void
run_output(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct port_step *self = (const void *)step;

	self->kernels->scatter_rows(
		qnn_tile_operand(tile, self->buffer) + self->start, self->buffer->sample_size,
		&tile->batch->outputs[self->port][tile->first], tile->nb_samples, self->size);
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
	struct qnn_view view = qnn_builder_view(builder, node);

	if (qnn_view_run_size(&view, node) < qnn_node_size(node))
		view = qnn_view_whole(qnn_builder_read(builder, node), node);

	const struct port_step step = {{.run = run_output}, builder->kernels,	 view.buffer,
				       view.start,	    qnn_node_size(node), .port = port};

	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
