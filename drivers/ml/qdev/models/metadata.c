/* SPDX-License-Identifier: BSD-3-Clause */

/* Keeps and finds a model's metadata. */

#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "models/metadata.h"

bool
qdev_metadata_add(struct qdev_metadata *metadata, const char *key, const char *value)
{
	size_t key_size = strlen(key) + 1, value_size = strlen(value) + 1;
	struct qdev_metadata_pair *pairs =
		realloc(metadata->pairs, (metadata->count + 1) * sizeof(*pairs));
	char *block;

	if (pairs == NULL)
		return false;
	metadata->pairs = pairs;
	block = malloc(key_size + value_size);
	if (block == NULL)
		return false;
	pairs[metadata->count++] = (struct qdev_metadata_pair){
		memcpy(block, key, key_size), memcpy(block + key_size, value, value_size)};
	return true;
}

void
qdev_metadata_free(struct qdev_metadata *metadata)
{
	for (size_t i = 0; i < metadata->count; i++)
		free(metadata->pairs[i].key);
	free(metadata->pairs);
}

static struct qdev_metadata_pair *
find_pair(const struct qdev_metadata *metadata, const char *key)
{
	for (size_t i = 0; i < metadata->count; i++)
		if (strcmp(metadata->pairs[i].key, key) == 0)
			return &metadata->pairs[i];
	return NULL;
}

const char *
qdev_metadata_find(const struct qdev_metadata *metadata, const char *key)
{
	const struct qdev_metadata_pair *pair = find_pair(metadata, key);

	return pair != NULL ? pair->value : NULL;
}

void
qdev_metadata_inherit(struct qdev_metadata *new, struct qdev_metadata *old)
{
	for (size_t i = 0; i < new->count; i++) {
		struct qdev_metadata_pair *pair = find_pair(old, new->pairs[i].key);

		if (pair != NULL && strcmp(pair->value, new->pairs[i].value) == 0)
			RTE_SWAP(*pair, new->pairs[i]);
	}
}
