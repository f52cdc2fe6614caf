/* SPDX-License-Identifier: BSD-3-Clause */

/* The vector layer's integer operations, lane by lane against 64-bit arithmetic. */

#include <sys/param.h>

#include "vec_layers.h"
#include "vec_test.h"

#define SATURATE(x, low, high) MIN(MAX(x, low), high)

#define ASSERT_LANES(vector, expected) \
	do { \
		const __auto_type result = (vector); \
		FOREACH(i, sizeof(result) / sizeof(result[0])) \
		assert_int_equal(result[i], expected); \
	} while (0)

static void
test_words(void **state)
{
	(void)state;
	ASSERT_LANES(vec_i32_lane_index(), i);
	FOREACH_TRIAL
	{
		vec_i32 a = random_i32(), b = random_i32(), mask = random_i32() < 0;

		ASSERT_LANES(vec_i32_splat(a[0]), a[0]);
		ASSERT_LANES(vec_i32_add(a, b), (int32_t)((int64_t)a[i] + b[i]));
		ASSERT_LANES(vec_i32_min(a, b), MIN(a[i], b[i]));
		ASSERT_LANES(vec_i32_max(a, b), MAX(a[i], b[i]));
		ASSERT_LANES(vec_i32_select(mask, a, b), mask[i] ? a[i] : b[i]);
		ASSERT_LANES(vec_i32_permute(a, b), a[(uint32_t)b[i] % VEC_LANES]);
	}
}

static void
test_narrow_lanes(void **state)
{
	(void)state;
	FOREACH_TRIAL
	{
		vec_i8 a = random_i8(), b = random_i8();
		vec_u16 x = (vec_u16)a, y = (vec_u16)random_i32();

		ASSERT_LANES(vec_i8_splat(a[0]), a[0]);
		ASSERT_LANES(vec_i8_min(a, b), MIN(a[i], b[i]));
		ASSERT_LANES(vec_i8_max(a, b), MAX(a[i], b[i]));
		ASSERT_LANES(vec_u16_min(x, y), MIN(x[i], y[i]));
	}
}

static void
test_any(void **state)
{
	(void)state;
	assert_false(vec_i32_any((vec_i32){0}));
	FOREACH(lane, VEC_LANES)
	{
		assert_true(vec_i32_any(vec_i32_lane_index() == lane));
		assert_true(vec_i32_any(vec_i32_lane_index() != lane));
	}
}

static void
test_lookup(void **state)
{
	int8_t table[256];

	(void)state;
	/* An odd factor makes all entries differ. */
	FOREACH(i, 256)
	table[i] = (int8_t)(i * 167 + 13);
	FOREACH_TRIAL
	{
		vec_i8 index = random_i8();

		ASSERT_LANES(vec_i8_lookup(table, index), table[(uint8_t)index[i]]);
	}
}

static void
test_packs(void **state)
{
	(void)state;
	FOREACH_TRIAL
	{
		const vec_i32 x[4] = {random_i32(), random_i32(), random_i32(), random_i32()};
		int32_t words[VEC_BYTES];

		memcpy(words, x, sizeof(x));
		ASSERT_LANES(vec_i8_pack(x[0], x[1], x[2], x[3]), SATURATE(words[i], -128, 127));
		ASSERT_LANES(vec_u8_pack(x[0], x[1], x[2], x[3]), SATURATE(words[i], 0, 255));
		ASSERT_LANES(vec_i8_pack_high(x), SATURATE(words[i] >> 16, -128, 127));
	}
}

static void
test_q31_product(void **state)
{
	(void)state;
	FOREACH_TRIAL
	{
		vec_i32 a = random_i32(), b = random_i32();

		FOREACH(lane, VEC_LANES)
		b[lane] += a[lane] == INT32_MIN && b[lane] == INT32_MIN;
		ASSERT_LANES(vec_i32_mul_q31(a, b), ((int64_t)a[i] * b[i] + (1 << 30)) >> 31);
	}
}

/* Checks the first VEC_LANES words of operands, which stand for the given activations. */
static void
assert_dot(const void *operands, const int8_t *activations)
{
	int8_t narrow[VEC_BYTES];
	int16_t wide[VEC_BYTES];
	const vec_i32 start = random_i32();
	int64_t sums[VEC_LANES] = {0};

	random_bytes(narrow, sizeof(narrow));
	FOREACH(i, VEC_LANES * VEC_DOT_GROUP)
	{
		/* Wide weights have had their zero point taken off, and so span twice the range. */
		wide[i] = (int16_t)(VEC_DOT_GROUP == 2 ? narrow[i] * 2 + 1 : narrow[i]);
		sums[i / VEC_DOT_GROUP] += (int64_t)(activations[i] + VEC_DOT_BIAS) * wide[i];
	}
	ASSERT_LANES(vec_dot(start, vec_i32_load(operands),
			     vec_i32_load(VEC_DOT_GROUP == 2 ? (void *)wide : (void *)narrow)),
		     (int32_t)(start[i] + sums[i]));
}

static void
test_dot_of_staged_row(void **state)
{
	int32_t words[VEC_BYTES / VEC_DOT_GROUP];
	int8_t row[VEC_BYTES];

	(void)state;
	FOREACH_TRIAL
	{
		random_bytes(row, sizeof(row));
		vec_dot_stage(words, row);
		for (size_t at = 0; at < COUNT_OF(words); at += VEC_LANES)
			assert_dot(words + at, row + at * VEC_DOT_GROUP);
	}
}

static void
test_dot_of_interleaved_rows(void **state)
{
	int8_t image[VEC_DOT_GROUP][2 * VEC_BYTES], columns[VEC_BYTES][VEC_DOT_GROUP];
	const int8_t *rows[VEC_DOT_GROUP];
	int32_t words[VEC_BYTES];

	(void)state;
	FOREACH(row, VEC_DOT_GROUP)
	rows[row] = image[row];
	FOREACH(first, VEC_BYTES)
	{
		random_bytes(image, sizeof(image));
		FOREACH(column, VEC_BYTES)
		FOREACH(row, VEC_DOT_GROUP)
		columns[column][row] = image[row][first + column];
		vec_dot_interleave(words, rows, first);
		for (size_t at = 0; at < COUNT_OF(words); at += VEC_LANES)
			assert_dot(words + at, (const int8_t *)columns + at * VEC_DOT_GROUP);
	}
}

static void
test_signs_and_pairs(void **state)
{
	(void)state;
	FOREACH_TRIAL
	{
		const vec_i32 words = random_i32();
		const vec_u8 a = (vec_u8)random_i8();
		const vec_i8 b = random_i8();
		const vec_s16 pairs = (vec_s16)vec_multiply_pairs((vec_i32)a, (vec_i32)b);
		uint32_t signs = 0;

		for (int lane = 0; lane < VEC_LANES; lane++)
			signs |= (uint32_t)(words[lane] < 0) << lane;
		assert_int_equal(vec_i32_signs(words), signs);
		for (int i = 0; i < VEC_BYTES; i += 2) {
			const int32_t sum = a[i] * b[i] + a[i + 1] * b[i + 1];

			if (sum == (int16_t)sum)
				assert_int_equal(pairs[i / 2], sum);
		}
	}
}

int
SIMD_NAME(test_vec_integer)(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_words),
		cmocka_unit_test(test_narrow_lanes),
		cmocka_unit_test(test_any),
		cmocka_unit_test(test_signs_and_pairs),
		cmocka_unit_test(test_lookup),
		cmocka_unit_test(test_packs),
		cmocka_unit_test(test_q31_product),
		cmocka_unit_test(test_dot_of_staged_row),
		cmocka_unit_test(test_dot_of_interleaved_rows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
