/* SPDX-License-Identifier: BSD-3-Clause */

/* For the tests of the vector layer, each of which is compiled once per instruction set. */

#ifndef VEC_TEST_H
#define VEC_TEST_H

#include "../io/harness.h"
#include "vec.h"

#define FOREACH(index, count) for (int(index) = 0; (index) < (int)(count); (index)++)
#define FOREACH_TRIAL FOREACH(trial, 5000)

int SIMD_NAME(test_vec_float)(void);
int SIMD_NAME(test_vec_integer)(void);
int SIMD_NAME(test_vec_memory)(void);

/* Words of every magnitude, often at or next to the limit of a narrower type. */
static inline vec_i32
random_i32(void)
{
	static const uint32_t edges[] = {0, 1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 30, 1U << 31};
	vec_i32 x = {0};

	FOREACH(lane, VEC_LANES)
	{
		uint32_t bits = (uint32_t)random_bits() >> random_bits() % 32;

		if (random_bits() % 3 == 0)
			bits = edges[random_bits() % COUNT_OF(edges)] + random_bits() % 3 - 1;
		x[lane] = (int32_t)(random_bits() % 2 ? bits : -bits);
	}
	return x;
}

/* Half of the bytes are extreme, since neighbouring extremes are what makes a sum saturate. */
static inline void
random_bytes(void *to, size_t count)
{
	FOREACH(i, count)
	{
		uint64_t bits = random_bits();

		((int8_t *)to)[i] = (int8_t)(bits & 1 ? (int)(bits >> 56) : bits & 2 ? -128 : 127);
	}
}

static inline vec_i8
random_i8(void)
{
	vec_i8 x;

	random_bytes(&x, sizeof(x));
	return x;
}

#endif /* VEC_TEST_H */
