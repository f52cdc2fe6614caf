/* SPDX-License-Identifier: BSD-3-Clause */

/* The driver's copy of a model file's keys and values, whose strings applications point to. */

#ifndef QDEV_METADATA_H
#define QDEV_METADATA_H

#include <stdbool.h>
#include <stddef.h>

struct qdev_metadata_pair {
	char *key; /* One block holds both strings. */
	char *value;
};

/* Empty when zeroed. */
struct qdev_metadata {
	size_t count;
	struct qdev_metadata_pair *pairs;
};

/* Copies a pair whose key is new. Returns false without memory. */
bool qdev_metadata_add(struct qdev_metadata *metadata, const char *key, const char *value);

void qdev_metadata_free(struct qdev_metadata *metadata);

/* Returns a key's value, or NULL. */
const char *qdev_metadata_find(const struct qdev_metadata *metadata, const char *key);

/* Moves the strings of unchanged pairs from old to new, so that pointers to them stay valid. */
void qdev_metadata_inherit(struct qdev_metadata *new, struct qdev_metadata *old);

#endif /* QDEV_METADATA_H */
