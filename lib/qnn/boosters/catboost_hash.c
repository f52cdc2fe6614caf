/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * CatBoost hashes an integer category as its decimal digits, and keeps the low half of CityHash64
 * 1.0. No hash can be undone, so this tries the integers in turn. Most models' codes are small,
 * and the search ends once it has them all.
 */

#include "boosters/catboost_hash.h"

/* CityHash's constants. */
#define SHORT_FACTOR_1 UINT64_C(0x9ae16a3b2f90404f)
#define SHORT_FACTOR_2 UINT64_C(0xc949d7c7509e6557)
#define PAIR_FACTOR UINT64_C(0x9ddfea08eb382d69)
#define MIX_SHIFT 47

#define FILTER_SIZE (1 << 16)

static uint64_t
mix(uint64_t x)
{
	return x ^ x >> MIX_SHIFT;
}

/* A text of 1 to 8 characters, with the first in the lowest byte. */
struct digits {
	uint64_t bytes;
	uint64_t length;
};

static uint8_t
byte_at(struct digits text, uint64_t index)
{
	return text.bytes >> 8 * index;
}

static uint32_t
hash_text(struct digits text)
{
	if (text.length < sizeof(uint32_t)) {
		uint64_t y = byte_at(text, 0) + (byte_at(text, text.length / 2) << 8);
		uint64_t z = text.length + (byte_at(text, text.length - 1) << 2);

		return mix(y * SHORT_FACTOR_1 ^ z * SHORT_FACTOR_2) * SHORT_FACTOR_1;
	}

	uint64_t head = (uint32_t)text.bytes;
	uint64_t tail = text.bytes >> 8 * (text.length - sizeof(uint32_t));
	uint64_t inner = mix(((text.length + (head << 3)) ^ tail) * PAIR_FACTOR);

	return mix((tail ^ inner) * PAIR_FACTOR) * PAIR_FACTOR;
}

static struct digits
prepend(char first, struct digits text)
{
	return (struct digits){text.bytes << 8 | (uint8_t)first, text.length + 1};
}

/* Counting in the text itself is several times quicker than writing each number anew. */
static struct digits
count_up(struct digits text)
{
	for (uint64_t at = text.length; at-- > 0;) {
		if (byte_at(text, at) != '9')
			return (struct digits){text.bytes + (UINT64_C(1) << 8 * at), text.length};
		text.bytes -= UINT64_C(9) << 8 * at;
	}
	return prepend('1', text);
}

/* The categories that are still wanted, in chains by the low bits of their hashes. */
struct search {
	struct qnn_graph *graph;
	struct qnn_catboost_category *categories;
	uint32_t *heads, *next; /* Indices plus 1. */
	size_t nb_wanted;
};

static void
try_code(struct search *search, int32_t code, struct digits text)
{
	uint32_t hash = hash_text(text), *link = &search->heads[hash % FILTER_SIZE];

	while (*link != 0 && qnn_graph_spend(search->graph, 1)) {
		struct qnn_catboost_category *category = &search->categories[*link - 1];

		if (category->hash != hash) {
			link = &search->next[*link - 1];
			continue;
		}
		*category = (struct qnn_catboost_category){hash, true, code};
		*link = search->next[*link - 1];
		search->nb_wanted--;
	}
}

void
qnn_catboost_find_codes(struct qnn_graph *graph, struct qnn_catboost_category *categories,
			size_t count)
{
	if (count == 0)
		return;

	struct search search = {
		.graph = graph,
		.categories = categories,
		.heads = qnn_graph_alloc(graph, FILTER_SIZE, sizeof(*search.heads)),
		.next = qnn_graph_alloc(graph, count, sizeof(*search.next)),
		.nb_wanted = count,
	};
	struct digits text = {'0', 1};

	for (size_t i = 0; i < count && graph->status == 0; i++) {
		search.next[i] = search.heads[categories[i].hash % FILTER_SIZE];
		search.heads[categories[i].hash % FILTER_SIZE] = i + 1;
	}
	for (int32_t code = 0;
	     code <= QNN_CATBOOST_MAX_CODE && search.nb_wanted > 0 && graph->status == 0; code++) {
		try_code(&search, code, text);
		if (code > 0 && -code >= QNN_CATBOOST_MIN_CODE)
			try_code(&search, -code, prepend('-', text));
		text = count_up(text);
	}
}
