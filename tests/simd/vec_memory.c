/* SPDX-License-Identifier: BSD-3-Clause */

/* Loads and stores move the right bytes and touch no others, even next to an unmapped page. */

#include "vec_test.h"

#define AREA_SIZE 65536
#define MARGIN (2 * VEC_BYTES)

/* Runs the statement with at pointing to size bytes: at each end of the area, and misaligned. */
#define FOREACH_PLACE(at, area, size) \
	FOREACH(place, 2 * VEC_BYTES) \
	for (int8_t * (at) = place_in(area, size, place); (at) != NULL; (at) = NULL)

static int8_t *
place_in(void *area, size_t size, int place)
{
	return (int8_t *)area + (place % 2 ? AREA_SIZE - size - place / 2 : (size_t)place / 2);
}

static int
set_up(void **area)
{
	*area = guarded_alloc(AREA_SIZE);
	random_bytes(*area, AREA_SIZE);
	return 0;
}

static int
tear_down(void **area)
{
	guarded_free(*area, AREA_SIZE);
	return 0;
}

/* Both ends of the area, as they should be after a store. */
struct ends {
	int8_t first[MARGIN], last[MARGIN];
};

static struct ends
read_ends(const int8_t *area)
{
	struct ends ends;

	memcpy(ends.first, area, sizeof(ends.first));
	memcpy(ends.last, area + AREA_SIZE - sizeof(ends.last), sizeof(ends.last));
	return ends;
}

static struct ends
ends_after_store(const int8_t *area, const int8_t *at, const void *bytes, size_t size)
{
	struct ends ends = read_ends(area);
	size_t offset = at - area;

	memcpy(offset < sizeof(ends.first) ? ends.first + offset :
					     ends.last + (offset - (AREA_SIZE - sizeof(ends.last))),
	       bytes, size);
	return ends;
}

/* The store is a statement that should write size bytes of value, from first on, to at. */
#define ASSERT_STORES(area, first, size, store) \
	FOREACH_PLACE(at, area, size) \
	{ \
		const vec_i8 value = random_i8(); \
		struct ends expected = \
			ends_after_store(area, at, (const char *)&value + (first), size); \
		store; \
		struct ends found = read_ends(area); \
		assert_memory_equal(&found, &expected, sizeof(found)); \
	}

static void
test_whole_vectors(void **area)
{
	FOREACH_PLACE(at, *area, VEC_BYTES)
	{
		vec_f32 reals = vec_f32_load(at);
		vec_i32 words = vec_i32_load(at);
		vec_i8 bytes = vec_i8_load(at);

		assert_memory_equal(&reals, at, VEC_BYTES);
		assert_memory_equal(&words, at, VEC_BYTES);
		assert_memory_equal(&bytes, at, VEC_BYTES);
	}
	ASSERT_STORES(*area, 0, VEC_BYTES, vec_f32_store(at, (vec_f32)value));
	ASSERT_STORES(*area, 0, VEC_BYTES, vec_i32_store(at, (vec_i32)value));
	ASSERT_STORES(*area, 0, VEC_BYTES, vec_i8_store(at, value));
}

static void
test_every_tail_length(void **area)
{
	for (size_t size = 0; size <= VEC_BYTES; size++) {
		FOREACH_PLACE(at, *area, size)
		{
			vec_i8 bytes = vec_i8_load_partial(at, size);

			FOREACH(i, VEC_BYTES)
			assert_int_equal(bytes[i], i < (int)size ? at[i] : 0);
		}
		ASSERT_STORES(*area, 0, size, vec_i8_store_partial(at, value, size));
	}
}

#define ASSERT_STORES_PART(area, part, nb_parts) \
	ASSERT_STORES(area, (part)*VEC_BYTES / (nb_parts), VEC_BYTES / (nb_parts), \
		      vec_i8_store_part(at, value, part, nb_parts))

static void
test_parts(void **area)
{
	ASSERT_STORES_PART(*area, 0, 1);
	ASSERT_STORES_PART(*area, 0, 2);
	ASSERT_STORES_PART(*area, 1, 2);
	ASSERT_STORES_PART(*area, 0, 4);
	ASSERT_STORES_PART(*area, 1, 4);
	ASSERT_STORES_PART(*area, 2, 4);
	ASSERT_STORES_PART(*area, 3, 4);
}

static void
test_widening_load(void **area)
{
	FOREACH_PLACE(at, *area, VEC_LANES)
	{
		vec_i32 words = vec_i32_load_i8(at);

		FOREACH(lane, VEC_LANES)
		assert_int_equal(words[lane], at[lane]);
	}
}

static void
assert_repeats(vec_i32 words, const int8_t *from, size_t size)
{
	for (size_t at = 0; at < VEC_BYTES; at += size)
		assert_memory_equal((char *)&words + at, from, size);
}

#define ASSERT_BROADCASTS(area, count) \
	FOREACH_PLACE(at, area, (count) * sizeof(int32_t)) \
	assert_repeats(vec_i32_broadcast_words(at, count), at, (count) * sizeof(int32_t))

static void
test_broadcasts(void **area)
{
	FOREACH_PLACE(at, *area, sizeof(int32_t))
	assert_repeats(vec_i32_broadcast(at), at, sizeof(int32_t));
	ASSERT_BROADCASTS(*area, 1);
	ASSERT_BROADCASTS(*area, 2);
	ASSERT_BROADCASTS(*area, 4);
	ASSERT_BROADCASTS(*area, VEC_LANES / 2);
	ASSERT_BROADCASTS(*area, VEC_LANES);
}

int
SIMD_NAME(test_vec_memory)(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_whole_vectors), cmocka_unit_test(test_every_tail_length),
		cmocka_unit_test(test_parts),	      cmocka_unit_test(test_widening_load),
		cmocka_unit_test(test_broadcasts),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
