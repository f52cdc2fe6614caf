/* SPDX-License-Identifier: BSD-3-Clause */

/* The memory, the steps and the temporary buffers of a plan that is being made. */

#include "ops/builder.h"

void *
qnn_builder_alloc(struct qnn_builder *builder, size_t count, size_t size)
{
	return qnn_graph_alloc_in(builder->graph, builder->scratch.arena, count, size);
}

void *
qnn_builder_add_step(struct qnn_builder *builder, const struct qnn_step *step, size_t size)
{
	struct qnn_step *copy =
		qnn_graph_copy_in(builder->graph, builder->scratch.arena, step, 1, size);

	if (copy == NULL)
		return NULL;
	*builder->next_step = copy;
	builder->next_step = &copy->next;
	builder->nb_inexact_steps++;
	return copy;
}

void
qnn_builder_add_exact_step(struct qnn_builder *builder, const struct qnn_step *step, size_t size)
{
	if (qnn_builder_add_step(builder, step, size) != NULL)
		builder->nb_inexact_steps--;
}

struct qnn_buffer *
qnn_builder_temporary(struct qnn_builder *builder, size_t sample_size, size_t extra_size)
{
	return qnn_scratch_add(&builder->scratch, sample_size, extra_size + QNN_SLACK);
}
