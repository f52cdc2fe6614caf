/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * CatBoost hashes an integer category as its decimal digits, and keeps the low half of CityHash64
 * 1.0. No hash can be undone, so this tries the integers in turn. Most models' codes are small,
 * and the search ends once it has them all.
 */

#include "boosters/catboost_hash.h"

#include <stdlib.h>
#include <string.h>

/* CityHash's constants. */
#define SHORT_FACTOR_1 UINT64_C(0x9ae16a3b2f90404f)
#define SHORT_FACTOR_2 UINT64_C(0xc949d7c7509e6557)
#define PAIR_FACTOR UINT64_C(0x9ddfea08eb382d69)
#define MIX_SHIFT 47

#define MAX_DIGITS 8
#define FILTER_SIZE (1 << 16)

static uint64_t
mix(uint64_t x)
{
	return x ^ x >> MIX_SHIFT;
}

/* For texts of 1 to 8 bytes. */
static uint32_t
hash_text(const uint8_t *text, uint64_t length)
{
	uint32_t head, tail;

	if (length < sizeof(head)) {
		uint64_t y = text[0] + (text[length / 2] << 8),
			 z = length + (text[length - 1] << 2);

		return mix(y * SHORT_FACTOR_1 ^ z * SHORT_FACTOR_2) * SHORT_FACTOR_1;
	}
	memcpy(&head, text, sizeof(head));
	memcpy(&tail, text + length - sizeof(tail), sizeof(tail));

	uint64_t inner = mix(((length + ((uint64_t)head << 3)) ^ tail) * PAIR_FACTOR);

	return mix((tail ^ inner) * PAIR_FACTOR) * PAIR_FACTOR;
}

static uint32_t
hash_code(int32_t code)
{
	uint8_t text[MAX_DIGITS];
	size_t at = MAX_DIGITS;

	for (uint32_t rest = abs(code); rest > 0 || at == MAX_DIGITS; rest /= 10)
		text[--at] = '0' + rest % 10;
	if (code < 0)
		text[--at] = '-';
	return hash_text(text + at, MAX_DIGITS - at);
}

/* The categories that are still wanted, in chains by the low bits of their hashes. */
struct search {
	struct qnn_graph *graph;
	struct qnn_catboost_category *categories;
	uint32_t *heads, *next; /* Indices plus 1. */
	size_t nb_wanted;
};

static void
try_code(struct search *search, int32_t code)
{
	uint32_t hash = hash_code(code), *link = &search->heads[hash % FILTER_SIZE];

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

	for (size_t i = 0; i < count && graph->status == 0; i++) {
		search.next[i] = search.heads[categories[i].hash % FILTER_SIZE];
		search.heads[categories[i].hash % FILTER_SIZE] = i + 1;
	}
	for (int32_t code = 0;
	     code <= QNN_CATBOOST_MAX_CODE && search.nb_wanted > 0 && graph->status == 0; code++) {
		try_code(&search, code);
		if (code > 0 && -code >= QNN_CATBOOST_MIN_CODE)
			try_code(&search, -code);
	}
}
