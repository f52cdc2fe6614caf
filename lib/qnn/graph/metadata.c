/* SPDX-License-Identifier: BSD-3-Clause */

/* Collects a model's metadata in its signature. */

#include "graph/metadata.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>

/* Further keys are left out, which keeps the search for a repeated one short. */
#define MAX_KEYS 1024

/* The bytes of the UTF-8 character that starts here, or 0 if there is none. */
static size_t
character_size(struct qnn_graph *graph, const char *text, size_t length)
{
	const unsigned char lead = text[0];
	const size_t size = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

	if (size == 1)
		return lead != 0;
	errno = 0;

	json_t *valid = size <= length ? json_stringn(text, size) : NULL;

	if (valid == NULL && errno == ENOMEM)
		qnn_graph_fail(graph, -ENOMEM, "out of memory");
	json_decref(valid);
	return valid != NULL ? size : 0;
}

static const char *
copy_text(struct qnn_graph *graph, const char *bytes, size_t length)
{
	char *text = qnn_graph_alloc(graph, length + 1, 1);

	if (text == NULL)
		return "";
	memcpy(text, bytes, length);
	for (size_t at = 0, size; at < length; at += QNN_MAX(size, 1)) {
		size = character_size(graph, text + at, length - at);
		if (size == 0)
			text[at] = '?';
	}
	return text;
}

void
qnn_graph_set_metadata(struct qnn_graph *graph, const char *key, const void *value, size_t length)
{
	struct qnn_signature *signature = &graph->signature;

	if (graph->status != 0 || key[0] == '\0' || length == 0 ||
	    signature->nb_metadata == MAX_KEYS)
		return;
	key = copy_text(graph, key, strlen(key));
	if (qnn_signature_metadata(signature, key) != NULL)
		return;
	value = copy_text(graph, value, length);
	signature->metadata = qnn_graph_grow(graph, signature->metadata, signature->nb_metadata,
					     sizeof(*signature->metadata));
	if (graph->status == 0)
		signature->metadata[signature->nb_metadata++] = (struct qnn_metadata){key, value};
}

void
qnn_graph_set_metadata_list(struct qnn_graph *graph, const char *key, const char *const *names,
			    size_t count)
{
	json_t *list = json_array();
	int status = 0;

	for (size_t i = 0; i < count && status == 0 && graph->status == 0; i++)
		status = json_array_append_new(
			list, json_string(copy_text(graph, names[i], strlen(names[i]))));

	char *text = status == 0 ? json_dumps(list, 0) : NULL;

	if (text == NULL)
		qnn_graph_fail(graph, -ENOMEM, "out of memory");
	else if (count > 0)
		qnn_graph_set_metadata(graph, key, text, strlen(text));
	free(text);
	json_decref(list);
}

const char *
qnn_signature_metadata(const struct qnn_signature *signature, const char *key)
{
	for (uint32_t i = 0; i < signature->nb_metadata; i++)
		if (strcmp(signature->metadata[i].key, key) == 0)
			return signature->metadata[i].value;
	return NULL;
}
