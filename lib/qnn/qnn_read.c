/* SPDX-License-Identifier: BSD-3-Clause */

/* Hands a file to the reader of its format. */

#include "qnn_read.h"

#include "qnn_format.h"

int
qnn_read(struct qnn_graph *graph, const void *file, size_t size)
{
	const struct qnn_reader *reader = qnn_format_find_reader(graph, file, size);

	return reader != NULL ? reader->read(graph, file, size) : graph->status;
}

int
qnn_read_signature(struct qnn_graph *graph, const void *file, size_t size)
{
	const struct qnn_reader *reader = qnn_format_find_reader(graph, file, size);

	return reader != NULL ? reader->read_signature(graph, file, size) : graph->status;
}
