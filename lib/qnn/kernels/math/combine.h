/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Sums, products and extremes of many elements.
 *
 * A row first becomes one vector of partial results. To combine that vector's lanes would be a long
 * chain of shuffles for each row, so as many rows as there are lanes share one tree of shuffles,
 * which leaves each row's result in a lane of its own:
 *
 *     a0 a1 a2 a3 --+
 *                   +--> a01 a23 b01 b23 --+
 *     b0 b1 b2 b3 --+                      +--> a b c d
 *     c0 c1 c2 c3 --+                      |
 *                   +--> c01 c23 d01 d23 --+
 *     d0 d1 d2 d3 --+
 *
 * Every row meets the same order of operations, so its result does not depend on its neighbours.
 */

#ifndef QNN_KERNELS_MATH_COMBINE_H
#define QNN_KERNELS_MATH_COMBINE_H

#include "kernels/math/typed.h"

/* Partial results that are kept apart along a long row, to hide the latency of each step. */
#define NB_CHAINS 4

/* How elements are combined. All but the centre are constants. */
struct reduction {
	enum qdev_io_type type;
	enum qnn_reduce kind; /* SUM, PRODUCT, MAX or MIN. */
	enum term {
		TERM_ITSELF,
		TERM_SIZE, /* Of a float32. */
		TERM_SQUARE,
		TERM_CENTRED_SQUARE,
		TERM_NO_NAN,	    /* For a caller to whom a NaN's effect does not matter. */
		TERM_UNLESS_NAN,    /* A NaN is passed over. */
		TERM_QUANTIZED_SUM, /* Each int32 lane gets the sum of its four int8. */
	} term;
	vec_i32 centre;
};

VEC_INLINE vec_i32
identity(enum qdev_io_type type, enum qnn_reduce kind)
{
	return splat(type, kind == QNN_REDUCE_MAX ? -INFINITY :
			   kind == QNN_REDUCE_MIN ? INFINITY :
						    kind == QNN_REDUCE_PRODUCT);
}

VEC_INLINE vec_i32
combine(enum qdev_io_type type, enum qnn_reduce kind, vec_i32 so_far, vec_i32 x)
{
	return kind == QNN_REDUCE_SUM	  ? add(type, so_far, x) :
	       kind == QNN_REDUCE_PRODUCT ? multiply(type, so_far, x) :
					    extreme(type, kind == QNN_REDUCE_MAX, x, so_far);
}

/* The type in which rows go through the tree of shuffles. Bytes are widened for it. */
VEC_INLINE enum qdev_io_type
tree_type(enum qdev_io_type type)
{
	return size_of(type) == 1 ? I32 : type;
}

/* One of the four bytes of each lane. */
VEC_INLINE vec_i32
byte_of_lanes(enum qdev_io_type type, vec_i32 x, int byte)
{
	const vec_u32 on_top = (vec_u32)x << (24 - 8 * byte);

	return type == I8 ? (vec_i32)on_top >> 24 : (vec_i32)(on_top >> 24);
}

VEC_INLINE vec_i32
sum_of_bytes(vec_i32 x)
{
	const vec_i16 pairs = ((vec_i16)((vec_u16)x << 8) >> 8) + ((vec_i16)x >> 8);

	return ((vec_i32)((vec_u32)pairs << 16) >> 16) + ((vec_i32)pairs >> 16);
}

/* Takes in a vector of elements, of which only those under the mask count. */
VEC_INLINE vec_i32
take_in(struct reduction how, vec_i32 so_far, vec_i32 x, vec_i32 mask)
{
	if (how.term == TERM_CENTRED_SQUARE)
		x = subtract(how.type, x, how.centre);
	x = vec_i32_select(mask, x, identity(how.type, how.kind));
	if (how.term == TERM_QUANTIZED_SUM)
		return add(I32, so_far, sum_of_bytes(x));
	if (how.term == TERM_UNLESS_NAN && is_real(how.type))
		return vec_i32_select(how.kind == QNN_REDUCE_MAX ? less(how.type, so_far, x) :
								   less(how.type, x, so_far),
				      x, so_far);
	if (how.term == TERM_NO_NAN)
		return extreme_of_numbers(how.type, how.kind == QNN_REDUCE_MAX, so_far, x);
	if (how.term == TERM_SIZE)
		x &= INT32_MAX;
	if (how.term == TERM_SQUARE || how.term == TERM_CENTRED_SQUARE)
		x = multiply(how.type, x, x);
	return combine(how.type, how.kind, so_far, x);
}

/* Sets up to VEC_BYTES bytes. */
VEC_INLINE vec_i32
first_bytes(size_t count)
{
	const vec_i8 byte_index = (vec_i8)(vec_i32_lane_index() * 0x04040404 + 0x03020100);

	return (vec_i32)(byte_index < (int8_t)count);
}

/*
 * Up to as many rows as the tree's type has lanes. The last vector of a row overlaps the one before
 * it, so only a row of less than a vector is read beyond its end.
 */
struct rows {
	const char *first;
	ptrdiff_t stride;
	size_t count;
	size_t size;	   /* Of one, in bytes. */
	size_t last;	   /* Where the last vector starts, */
	vec_i32 last_mask; /* and the bytes that only it holds. */
};

VEC_INLINE struct rows
rows_of(size_t size, ptrdiff_t stride)
{
	return (struct rows){
		.stride = stride,
		.size = size,
		.last = QNN_MAX(size, VEC_BYTES) - VEC_BYTES,
		.last_mask = size < VEC_BYTES ? first_bytes(size) : ~first_bytes(-size % VEC_BYTES),
	};
}

/* A row as one vector of partial results, in the tree's type. */
VEC_INLINE vec_i32
gather_row(struct reduction how, const struct rows *rows, const char *row)
{
	const size_t last = rows->last;
	const enum qdev_io_type type = how.term == TERM_QUANTIZED_SUM ? I32 : how.type;
	const vec_i32 all = vec_i32_splat(-1), none = identity(type, how.kind);
	vec_i32 result = take_in(how, none, vec_i32_load(row + last), rows->last_mask);
	size_t at = 0;

	if (last >= 2 * NB_CHAINS * VEC_BYTES) {
		vec_i32 chains[NB_CHAINS] = {result, none, none, none};

		for (; at + NB_CHAINS * VEC_BYTES <= last; at += NB_CHAINS * VEC_BYTES) {
			VEC_UNROLL
			for (int i = 0; i < NB_CHAINS; i++)
				chains[i] = take_in(how, chains[i],
						    vec_i32_load(row + at + i * VEC_BYTES), all);
		}
		result = combine(type, how.kind, combine(type, how.kind, chains[0], chains[1]),
				 combine(type, how.kind, chains[2], chains[3]));
	}
	for (; at < last; at += VEC_BYTES)
		result = take_in(how, result, vec_i32_load(row + at), all);
	if (size_of(type) > 1)
		return result;
	result = combine(type, how.kind, result, (vec_i32)((vec_u32)result >> 16));
	return byte_of_lanes(type, combine(type, how.kind, result, (vec_i32)((vec_u32)result >> 8)),
			     0);
}

/* Every other word, pair of words or block of four, of a and of b. The first two stay in their
 * block. */
#define EVEN_WORD(i) ((i) / 4 * 4 + (i) % 2 * 2 + (i) % 4 / 2 * VEC_LANES)
#define ODD_WORD(i) (EVEN_WORD(i) + 1)
#define EVEN_PAIR(i) ((i) / 4 * 4 + (i) % 2 + (i) % 4 / 2 * VEC_LANES)
#define ODD_PAIR(i) (EVEN_PAIR(i) + 2)
#define EVEN_BLOCK(i) ((i) / 4 * 8 + (i) % 4)
#define ODD_BLOCK(i) (EVEN_BLOCK(i) + 4)
#define PICK_LANES(a, b, which) \
	((vec_i32)__builtin_shufflevector((vec_f32)(a), (vec_f32)(b), VEC_FOR_LANES(which)))

/* One branch of the tree. Each operand holds the given number of rows. */
VEC_INLINE vec_i32
join_rows(enum qdev_io_type type, enum qnn_reduce kind, vec_i32 a, vec_i32 b, int nb_rows)
{
	if (nb_rows * size_of(type) >= 16)
		return combine(type, kind, PICK_LANES(a, b, EVEN_BLOCK),
			       PICK_LANES(a, b, ODD_BLOCK));
	if (size_of(type) == 8)
		return combine(type, kind, PICK_LANES(a, b, EVEN_PAIR), PICK_LANES(a, b, ODD_PAIR));
	return combine(type, kind, PICK_LANES(a, b, EVEN_WORD), PICK_LANES(a, b, ODD_WORD));
}

/* The result of each row, in its lane. There is a vector of partial results for every lane. */
VEC_INLINE vec_i32
finish_rows(enum qdev_io_type type, enum qnn_reduce kind, const vec_i32 *partial)
{
	const int lanes = (int)lanes_of(type);
	vec_i32 joined[VEC_LANES / 2];

	VEC_UNROLL
	for (int i = 0; i < lanes / 2; i++)
		joined[i] = join_rows(type, kind, partial[2 * i], partial[2 * i + 1], 1);
	VEC_UNROLL
	for (int level = 1; level < __builtin_ctz(lanes); level++) {
		VEC_UNROLL
		for (int i = 0; i < lanes >> (level + 1); i++)
			joined[i] =
				join_rows(type, kind, joined[2 * i], joined[2 * i + 1], 1 << level);
	}
	return joined[0];
}

/* Lanes without a row hold the identity. Centred squares take each row's centre from its lane. */
VEC_INLINE vec_i32
reduce_rows(struct reduction how, const struct rows *rows)
{
	const enum qdev_io_type type = tree_type(how.type);
	const vec_i32 centres = how.centre;
	vec_i32 partial[VEC_LANES];

	VEC_UNROLL
	for (size_t row = 0; row < lanes_of(type); row++)
		partial[row] = identity(type, how.kind);
	for (size_t row = 0; row < rows->count; row++) {
		if (how.term == TERM_CENTRED_SQUARE)
			how.centre = vec_i32_splat(centres[row]);
		partial[row] = gather_row(how, rows, rows->first + (ptrdiff_t)row * rows->stride);
	}
	return finish_rows(type, how.kind, partial);
}

/* The result of a single vector of 4 or 8-byte lanes, in all of them. */
VEC_INLINE vec_i32
combine_lanes(enum qdev_io_type type, enum qnn_reduce kind, vec_i32 x)
{
	VEC_UNROLL
	for (int level = 0; level < __builtin_ctz(lanes_of(type)); level++)
		x = join_rows(type, kind, x, x, 1 << level);
	return x;
}

/* The index of the first element that equals the one in all lanes, or 0. It takes no branch. */
VEC_INLINE size_t
find_first(enum qdev_io_type type, const char *row, size_t row_size, vec_i32 wanted)
{
	size_t found = 0;

	for (size_t end = row_size, at = 1; at > 0; end = at) {
		at = QNN_MAX(end, VEC_BYTES) - VEC_BYTES;

		const size_t byte = vec_first_set_byte(equal(type, vec_i32_load(row + at), wanted));

		found = byte < VEC_BYTES ? at + byte : found;
	}
	return found / size_of(type);
}

#endif /* QNN_KERNELS_MATH_COMBINE_H */
