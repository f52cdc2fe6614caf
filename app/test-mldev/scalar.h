/* SPDX-License-Identifier: BSD-3-Clause */

/* Single numbers of any element type, as long double, which holds each of them exactly. */

#ifndef TEST_MLDEV_SCALAR_H
#define TEST_MLDEV_SCALAR_H

#include <stdbool.h>
#include <stdint.h>

enum scalar_kind {
	SCALAR_SIGNED,
	SCALAR_UNSIGNED,
	SCALAR_FLOAT,
	SCALAR_BFLOAT,
};

struct scalar_type {
	enum scalar_kind kind;
	unsigned int size; /* 1, 2, 4 or 8 bytes. */
};

static inline bool
scalar_is_integer(struct scalar_type type)
{
	return type.kind == SCALAR_SIGNED || type.kind == SCALAR_UNSIGNED;
}

static inline bool
scalar_same_type(struct scalar_type a, struct scalar_type b)
{
	return a.kind == b.kind && a.size == b.size;
}

/* The range of an integer type. */
long double scalar_min(struct scalar_type type);
long double scalar_max(struct scalar_type type);

/* Needs no alignment. */
long double scalar_read(struct scalar_type type, const uint8_t *bytes, bool big_endian);

/* Stores little-endian. Returns false if the integer type cannot hold exactly this value. */
bool scalar_write_integer(struct scalar_type type, uint8_t *bytes, long double value);

#endif /* TEST_MLDEV_SCALAR_H */
