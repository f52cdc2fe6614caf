/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads the elements of a constant, and converts them to another type. */

#include "graph/constant.h"

#include "graph/value.h"

/* Elements converted at once: few enough to stay in the first cache. */
#define CHUNK 512

void *
qnn_constant_convert(struct qnn_graph *graph, const struct qnn_node *from,
		     const struct qnn_node *to)
{
	size_t count = qnn_node_elements(to);
	void *data = qnn_graph_alloc(graph, count, qdev_io_type_size(to->type));
	union qnn_value values[CHUNK];

	for (size_t first = 0; data != NULL && first < count; first += CHUNK) {
		size_t length = QNN_MIN(count - first, CHUNK);

		qnn_values_of_constant(from, first, length, values);
		qnn_values_cast(from, to, length, values);
		qnn_values_store(to, values, first, length, data);
	}
	return data;
}

const void *
qnn_constant_data(struct qnn_graph *graph, struct qnn_node *constant)
{
	if (graph->status != 0)
		return NULL;
	if (constant->data == NULL)
		constant->data = qnn_constant_convert(graph, constant->quantized, constant);
	return constant->data;
}

double
qnn_constant_real(const struct qnn_node *constant, size_t index)
{
	union qnn_value value;

	if (constant->type == QDEV_IO_TYPE_FLOAT32 && constant->data != NULL)
		return ((const float *)constant->data)[index];
	qnn_values_of_constant(constant, index, 1, &value);
	return qnn_value_real(constant, value);
}

int64_t
qnn_constant_integer(const struct qnn_node *constant, size_t index)
{
	union qnn_value value;

	qnn_values_load(&(struct qnn_node){.type = constant->type}, constant->data, index, 1,
			&value);
	return value.integer;
}
