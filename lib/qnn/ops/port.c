/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A tile's inputs are copied in first and its outputs copied out last. So only these steps have to
 * stay exactly inside the caller's buffers, and an output may overwrite an input.
 */

#include "ops/ops.h"

struct port_step {
	struct qnn_step step;
	const struct qnn_kernels *kernels;
	const struct qnn_buffer *buffer;
	size_t size;
	uint32_t port;
};

static void
run_input(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct port_step *self = (const void *)step;

	self->kernels->gather_rows(&tile->batch->inputs[self->port][tile->first],
				   qnn_tile_at(tile, self->buffer), tile->nb_samples, self->size,
				   self->buffer->flip);
}

static void
run_output(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct port_step *self = (const void *)step;

	self->kernels->scatter_rows(qnn_tile_operand(tile, self->buffer), self->buffer->sample_size,
				    &tile->batch->outputs[self->port][tile->first],
				    tile->nb_samples, self->size);
}

void
qnn_plan_input(struct qnn_builder *builder, uint32_t port)
{
	const struct qnn_node *node = builder->graph->inputs[port];
	struct qnn_buffer *buffer = qnn_builder_write(builder, node);
	struct port_step step = {
		{.run = run_input}, builder->kernels, buffer, qnn_node_size(node), port};

	if (buffer == NULL)
		return;
	buffer->can_flip = true;
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

void
qnn_plan_output(struct qnn_builder *builder, uint32_t port)
{
	const struct qnn_node *node = builder->graph->outputs[port];
	struct port_step step = {{.run = run_output},
				 builder->kernels,
				 qnn_builder_read(builder, node),
				 qnn_node_size(node),
				 port};

	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
