/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Reads a TFLite model's named buffers. Most hold text. Two hold flatbuffers of their own: one that
 * the converter writes, and one that a model's author may add with TFLite's support library.
 */

#include "tflite/metadata.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "graph/metadata.h"
#include "tflite/schema.h"
#include "tflite/tensor.h"

enum {
	CONVERSION_ENVIRONMENT = 0,
	ENVIRONMENT_TENSORFLOW_VERSION = 0,
};

/* By their fields in the table ModelMetadata. */
static const char *const author_keys[] = {"name", "description", "version",
					  NULL,	  "author",	 "license"};

static void
set_from_field(struct qnn_graph *graph, const char *key, struct qnn_fb_table table, uint32_t field)
{
	struct qnn_fb_vector text = qnn_fb_vector(table, field, 1);

	qnn_graph_set_metadata(graph, key, table.file->bytes + text.at, text.length);
}

static void
read_author_table(struct qnn_graph *graph, struct qnn_fb_table table)
{
	for (uint32_t field = 0; field < QNN_DIM(author_keys); field++)
		if (author_keys[field] != NULL)
			set_from_field(graph, author_keys[field], table, field);
}

static void
read_conversion_table(struct qnn_graph *graph, struct qnn_fb_table table)
{
	const char *version = qnn_fb_name(qnn_fb_table(table, CONVERSION_ENVIRONMENT),
					  ENVIRONMENT_TENSORFLOW_VERSION);
	char producer[sizeof("TensorFlow ") + QNN_NAME_SIZE];
	int length = snprintf(producer, sizeof(producer), "TensorFlow %s", version);

	if (version[0] != '\0')
		qnn_graph_set_metadata(graph, "producer", producer, length);
}

/* Damage in there does not keep a model from running, so its errors go to a graph of their own. */
static void
read_nested(struct qnn_graph *graph, struct tflite_bytes bytes,
	    void (*read)(struct qnn_graph *, struct qnn_fb_table))
{
	struct qnn_graph *aside = qnn_graph_alloc(graph, 1, sizeof(*aside));
	struct qnn_error ignored;

	if (aside == NULL)
		return;
	qnn_graph_init(aside, bytes.size, &ignored);
	read(graph, qnn_fb_root(&(struct qnn_fb){aside, bytes.data, bytes.size}));
	if (aside->status == -ENOMEM)
		qnn_graph_fail(graph, -ENOMEM, "out of memory");
	qnn_graph_free(aside);
}

/* Text may be padded with NULs. A buffer with other control bytes is binary, and is left out. */
static void
read_text(struct qnn_graph *graph, const char *key, struct tflite_bytes bytes)
{
	const uint8_t *text = bytes.data;
	size_t length = strnlen(bytes.data, bytes.size);

	for (size_t i = 0; i < bytes.size; i++)
		if (i < length ? text[i] < '\t' : text[i] != '\0')
			return;
	qnn_graph_set_metadata(graph, key, text, length);
}

void
qnn_tflite_read_metadata(struct qnn_fb_table model)
{
	struct qnn_fb_vector entries = qnn_fb_list(model, TFLITE_MODEL_METADATA);
	struct qnn_fb_vector buffers = qnn_fb_list(model, TFLITE_MODEL_BUFFERS);
	struct qnn_graph *graph = model.file->graph;

	for (uint32_t i = 0; i < entries.length && graph->status == 0; i++) {
		struct qnn_fb_table entry = qnn_fb_table_at(entries, i);
		const char *name = qnn_fb_name(entry, TFLITE_METADATA_NAME);
		uint32_t buffer = (uint32_t)qnn_fb_i32(entry, TFLITE_METADATA_BUFFER, 0);

		if (buffer >= buffers.length)
			continue;

		struct tflite_bytes bytes =
			qnn_tflite_buffer_bytes(qnn_fb_table_at(buffers, buffer));

		if (!qnn_graph_spend(graph, bytes.size))
			return;
		if (strcmp(name, "TFLITE_METADATA") == 0)
			read_nested(graph, bytes, read_author_table);
		else if (strcmp(name, "CONVERSION_METADATA") == 0)
			read_nested(graph, bytes, read_conversion_table);
		else
			read_text(graph, name, bytes);
	}
	/* Converters name themselves there, as in "MLIR Converted." */
	set_from_field(graph, "producer", model, TFLITE_MODEL_DESCRIPTION);
	set_from_field(graph, "description", model, TFLITE_MODEL_DESCRIPTION);
}
