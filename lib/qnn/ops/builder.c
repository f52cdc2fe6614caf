/* SPDX-License-Identifier: BSD-3-Clause */

#include "ops/builder.h"

#include <string.h>

void *
qnn_builder_alloc(struct qnn_builder *builder, size_t count, size_t size)
{
	return qnn_graph_alloc_in(builder->graph, builder->arena, count, size);
}

void
qnn_builder_add_step(struct qnn_builder *builder, const struct qnn_step *step, size_t size)
{
	struct qnn_step *copy = qnn_builder_alloc(builder, 1, size);

	if (copy == NULL)
		return;
	memcpy(copy, step, size);
	*builder->next_step = copy;
	builder->next_step = &copy->next;
}

static struct qnn_buffer *
copy_constant(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_buffer *buffer = qnn_builder_alloc(builder, 1, sizeof(*buffer));
	char *data = qnn_builder_alloc(builder, 1, qnn_node_size(node) + QNN_SLACK);

	if (data == NULL)
		return NULL;
	if (qnn_node_size(node) > 0)
		memcpy(data, node->data, qnn_node_size(node));
	buffer->constant = data;
	return buffer;
}

struct qnn_buffer *
qnn_builder_read(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_buffer **buffer = &builder->buffer_of[node->id];

	if (*buffer == NULL && qnn_node_is_constant(node))
		*buffer = copy_constant(builder, node);
	if (*buffer == NULL)
		return NULL;
	(*buffer)->last_use = builder->now;
	(*buffer)->can_flip &= builder->nb_readers[node->id] == 1;
	return *buffer;
}

struct qnn_buffer *
qnn_builder_temporary(struct qnn_builder *builder, size_t sample_size, size_t extra_size)
{
	struct qnn_buffer *buffer = qnn_builder_alloc(builder, 1, sizeof(*buffer));

	if (buffer == NULL)
		return NULL;
	buffer->sample_size = sample_size;
	buffer->extra_size = extra_size + QNN_SLACK;
	buffer->first_use = builder->now;
	buffer->last_use = builder->now;
	*builder->next_buffer = buffer;
	builder->next_buffer = &buffer->next;
	return buffer;
}

struct qnn_buffer *
qnn_builder_write(struct qnn_builder *builder, const struct qnn_node *node)
{
	return builder->buffer_of[node->id] =
		       qnn_builder_temporary(builder, qnn_node_size(node), 0);
}
